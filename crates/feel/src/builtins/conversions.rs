//! Conversions, and the functions of truth and null.

use super::{Arguments, Builtin, Outcome, builtin, exception, require, valid};
use crate::ast::Expr;
use crate::range::Range;
use crate::value::write;
use crate::{Machine, Number, Syntax, Type, equal, export, order};
use runthrough_core::Value;

pub(super) static ALL: &[Builtin] = &[
    builtin("string", "from", string),
    builtin("number", "from|!from,grouping separator|from,grouping separator,decimal separator", |_, a| number(a)),
    builtin("range", "from", range).standard_only(),
    builtin("to json", "value", |m, a| {
        m.spend_on_value(a.value(0))?;
        Ok(serde_json::Value::from(&export(a.value(0).clone(), a.flavour)).to_string().into())
    })
    .since_camunda8(),
    builtin("from json", "json|value", |_, a| Ok((&valid(serde_json::from_str::<serde_json::Value>(a.text(0)?).ok())?).into()))
        .since_camunda8(),
    // Marks a value that an AI agent supplies; to an evaluation it is the value itself.
    builtin("fromAi", "value|value,description|value,description,type|value,description,type,schema|value,description,type,schema,options", |_, a| {
        Ok(a.value(0).clone())
    })
    .since_camunda8(),
    builtin("not", "negand", |_, a| Ok((!valid(a.single(0).as_bool())?).into())),
    builtin("is", "value1,value2", |_, a| {
        Ok(Value::Bool(match (a.value(0), a.value(1)) {
            (Value::Temporal(left), Value::Temporal(right)) => left == right,
            (left, right) => equal(left, right, a.flavour) == Some(true),
        }))
    })
    .standard_only(),
    builtin("is defined", "value", |_, a| Ok((!a.value(0).is_null()).into())),
    builtin("get or else", "value,default", |_, a| Ok(a.value(usize::from(a.value(0).is_null())).clone())),
    builtin("assert", "value,condition|value,condition,cause", |_, a| match a.value(1) {
        Value::Bool(true) => Ok(a.value(0).clone()),
        _ => exception(format!("Assertion failure: {}", a.value(2).as_str().unwrap_or("The condition is not fulfilled"))),
    }),
];

fn string(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    if matches!(a.value(0), Value::Null | Value::Text(_)) {
        return Ok(a.value(0).clone());
    }
    m.spend_on_value(a.value(0))?;
    let mut text = String::new();
    write(a.value(0), a.flavour, usize::MAX, &mut text);
    Ok(text.into())
}

fn number(a: Arguments<'_>) -> Outcome {
    if a.len() == 1 && !a.is_camunda() && a.number(0).is_ok() {
        return Ok(a.single(0).clone());
    }
    let (text, grouping, decimal) = (a.text(0)?, a.optional_text(1)?, a.optional_text(2)?);
    require(matches!(grouping, None | Some(" " | "," | ".")) && matches!(decimal, None | Some("," | ".")))?;
    require(grouping.is_none() || grouping != decimal)?;
    let text = grouping.map_or_else(|| text.to_owned(), |grouping| text.replace(grouping, ""));
    valid(Number::parse(&text.replace(decimal.unwrap_or("."), "."))).map(Into::into)
}

/// Its ends must be literals of one type, in order.
fn range(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    m.spend(a.text(0)?.len())?;
    let Ok(Expr::Interval(interval)) = Syntax::new(a.flavour).expression(a.text(0)?) else { return valid(None) };
    let (start, end) = valid(interval.start.as_literal().cloned().zip(interval.end.as_literal().cloned()))?;
    let kind = |value| a.flavour.temporal(value).map(|temporal| Type::of_temporal(&temporal));
    require(kind(&start) == kind(&end) && valid(order(&start, &end, a.flavour))?.is_le())?;
    let (start_included, end_included) = (interval.start_included, interval.end_included);
    Ok(Range { start, end, start_included, end_included, comparison: None }.into())
}
