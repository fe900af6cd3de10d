//! The text of Flowable's cells: the JUEL that it makes of them, and the plain forms that its editor writes.

use crate::cell::{Cell, Code};
use runthrough_core::Value;
use runthrough_feel::ast::{Comparison, Expr};
use runthrough_feel::{Flavour, Number, Syntax};

const OPERATORS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

/// The JUEL for an input entry.
pub(crate) fn condition_text(input: &str, is_date_or_number: bool, entry: &str) -> String {
    let entry = ["date:toDate", "date:subtractDate", "date:addDate", "date:now"]
        .into_iter()
        .zip(["fn_date", "fn_subtractDate", "fn_addDate", "fn_now"])
        .fold(entry.to_owned(), |entry, (new, old)| entry.replace(old, new));
    if is_wrapped(&entry) {
        entry
    } else if entry.starts_with('.') && !is_date_or_number {
        format!("#{{{input}{entry}}}")
    } else if entry.len() >= 2 && OPERATORS.iter().any(|(symbol, _)| entry.starts_with(symbol)) {
        format!("#{{{input} {entry}}}")
    } else {
        format!("#{{{input} == {entry}}}")
    }
}

pub(crate) fn is_wrapped(text: &str) -> bool {
    (text.contains("#{") || text.contains("${")) && text.contains('}')
}

/// What stands between the braces of a cell that is one JUEL expression.
pub(crate) fn body(cell: &Cell) -> Option<&str> {
    let Code::Juel(expression) = &cell.code else { return None };
    Some(expression.text().strip_prefix(['#', '$'])?.strip_prefix('{')?.strip_suffix('}')?.trim())
}

/// The operator and the operand of `input > operand`.
pub(crate) fn comparison<'a>(body: &'a str, input: &str) -> Option<(Comparison, &'a str)> {
    let rest = body.strip_prefix(input)?.trim_start();
    OPERATORS.iter().find_map(|(symbol, comparison)| Some((*comparison, rest.strip_prefix(symbol)?.trim())))
}

/// A number, text or truth value that is written out.
pub(crate) fn constant(text: &str) -> Option<Value> {
    let text = Some(text.trim()).filter(|text| !text.contains('\\'))?;
    if let Some(inner) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return (!inner.contains('\'')).then(|| inner.into());
    }
    match Syntax::new(Flavour::Standard).expression(text) {
        Ok(Expr::Literal(value @ (Value::Text(_) | Value::Bool(_) | Value::Long(_)))) => Some(value),
        Ok(Expr::Literal(value)) => Number::of(&value).map(|number| number.to_f64().into()),
        _ => None,
    }
}

/// A cell that compares a variable with a constant. Where both are of one kind, JUEL's coercions change nothing,
/// and comparing them directly is many times faster.
#[derive(Debug)]
pub(crate) struct Shortcut(Comparison, Value);

impl Shortcut {
    pub fn of(cell: &Cell, input: &str) -> Option<Shortcut> {
        let (comparison, operand) = comparison(body(cell)?, input)?;
        Some(Shortcut(comparison, constant(operand)?))
    }

    /// `None` leaves it to JUEL.
    #[inline]
    pub fn verdict(&self, value: &Value) -> Option<bool> {
        let exact = |value: &Value| match value {
            Value::Int(number) => Some(f64::from(*number)),
            Value::Long(_) | Value::Double(_) => value.as_f64().filter(|number| number.abs() < 1e15),
            _ => None,
        };
        let wants_equal = self.0 == Comparison::Equal;
        match (value, &self.1) {
            (Value::Text(_), Value::Text(_)) | (Value::Bool(_), Value::Bool(_)) => {
                (wants_equal || self.0 == Comparison::NotEqual).then(|| wants_equal == (*value == self.1))
            }
            _ => exact(value)?.partial_cmp(&exact(&self.1)?).map(|order| self.0.accepts(order)),
        }
    }
}
