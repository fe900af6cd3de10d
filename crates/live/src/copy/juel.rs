//! Mocks as JUEL, the one language that every server has.

use crate::facts::is_computed;
use runthrough_core::{Given, Mocks, Name, Reply, Turn, Value};

const FAILURE: &str = "runthrough mock ";

pub fn text(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

/// The code of a text that is one expression and nothing else.
pub fn code(text: &str) -> Option<&str> {
    text.trim().strip_prefix(['$', '#'])?.strip_prefix('{')?.strip_suffix('}').filter(|code| !is_computed(code))
}

/// `None` for what JUEL has no literal for.
pub fn value(given: &Given) -> Option<String> {
    Some(match given {
        Given::Value(Value::Null) | Given::Slot(_) => "null".to_owned(),
        Given::Value(Value::Bool(truth)) => truth.to_string(),
        // A literal is a Long.
        Given::Value(Value::Int(number)) => format!("({number}).intValue()"),
        Given::Value(Value::Long(number)) => format!("({number})"),
        Given::Value(Value::Double(number)) if number.is_finite() => format!("({number:?})"),
        Given::Value(Value::Text(content)) => text(content),
        Given::Expression(expression) if is_computed(expression) => format!("({})", code(expression)?),
        Given::Expression(expression) => format!("({expression})"),
        _ => return None,
    })
}

/// Sets these variables through `object`.
pub fn assignments(entries: &[(Name, Given)], object: &str) -> Option<String> {
    let mut parts = String::from("${null}");
    for (position, (name, given)) in entries.iter().enumerate() {
        // A mock computes all its values before it sets any.
        if matches!(given, Given::Expression(code) if entries[..position].iter().any(|(set, _)| code.contains(set.as_str())))
        {
            return None;
        }
        parts += &match object {
            "task" if name == "assignee" => format!("${{task.setAssignee({})}}", value(given)?),
            _ => format!("${{{object}.setVariable({}, {})}}", text(name), value(given)?),
        };
    }
    Some(parts)
}

/// Asks for a property that is not there, so that the engine's message names the mock.
pub fn failure(mock: usize, reason: &str, object: &str) -> String {
    format!("${{{object}[{}]}}", text(&format!("{FAILURE}{mock}: {reason}")))
}

/// The position of the mock whose [`failure`] an engine's message tells of, and the mock's own words.
pub fn failed_mock<'m>(message: &str, mocks: &'m Mocks) -> Option<(usize, &'m Name)> {
    let mock = message.split_once(FAILURE)?.1.split_once(':')?.0.parse().ok()?;
    match &mocks.tasks.get_index(mock)?.1.first()?.reply {
        Reply::Fail(reason) => Some((mock, reason)),
        _ => None,
    }
}

/// What a listener does in the place of this mock, if it has one plain answer.
pub fn listener(mock: usize, key: &str, turns: &[Turn], object: &str) -> Option<String> {
    let [turn] = turns else { return None };
    match &turn.reply {
        _ if !turn.when.is_empty() || turn.after.is_some() && key != Mocks::ANY => None,
        Reply::Output(output) => assignments(output, object),
        Reply::Fail(reason) => Some(failure(mock, reason, object)),
        Reply::Wait if key == Mocks::ANY => assignments(&[], object),
        Reply::Throw { .. } | Reply::Wait => None,
    }
}

/// Puts `value` in the place of a bean, or of each call of a bean's method or a function.
pub fn with_bean(text: &str, key: &str, value: &str) -> String {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut result, mut rest, mut is_code, mut quote) = (String::new(), text, false, None);
    while let Some(letter) = rest.chars().next() {
        let may_begin = is_code && quote.is_none() && !result.ends_with(|last| is_letter(last) || last == '.');
        if let Some(after) = rest.strip_prefix(key).filter(|after| may_begin && !after.starts_with(is_letter)) {
            result.push_str(value);
            rest = after_arguments(after);
            continue;
        }
        match letter {
            '\'' | '"' if is_code && quote.is_none() => quote = Some(letter),
            _ if quote == Some(letter) && !result.ends_with('\\') => quote = None,
            '{' if result.ends_with(['$', '#']) => is_code = true,
            '}' if quote.is_none() => is_code = false,
            _ => {}
        }
        result.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    result
}

fn after_arguments(text: &str) -> &str {
    let (call, mut depth, mut quote) = (text.trim_start(), 0, None);
    for (at, letter) in call.char_indices().take_while(|_| call.starts_with('(')) {
        match (letter, quote) {
            ('\'' | '"', None) => quote = Some(letter),
            (_, Some(open)) if open == letter && !call[..at].ends_with('\\') => quote = None,
            ('(', None) => depth += 1,
            (')', None) if depth == 1 => return &call[at + 1..],
            (')', None) => depth -= 1,
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bean_is_replaced_only_where_it_is_code() {
        let text = "credit.ok ${credit.ok(f(1), ')') && 'credit.ok' != my.credit.ok && credit.okay()}";
        assert_eq!(
            with_bean(text, "credit.ok", "true"),
            "credit.ok ${true && 'credit.ok' != my.credit.ok && credit.okay()}"
        );
    }

    #[test]
    fn a_text_stays_a_text() {
        let entries = [("a".into(), Given::Value(r"it's ${x} \".into()))];
        assert_eq!(
            assignments(&entries, "execution").unwrap(),
            r"${null}${execution.setVariable('a', 'it\'s ${x} \\')}"
        );
    }
}
