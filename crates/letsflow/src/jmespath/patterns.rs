//! The functions that take a regular expression, written `/pattern/flags`.

use crate::js::regex;
use crate::{Raised, limits};
use fancy_regex::Captures;
use runthrough_core::Value;

/// The arguments are texts: the expression first and the subject last.
pub fn apply(name: &str, arguments: &[Value]) -> Raised<Value> {
    let text = |index: usize| arguments[index].as_str().unwrap_or_default();
    let (literal, subject) = (text(0), text(arguments.len() - 1));
    let (pattern, flags) = literal
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'))
        .filter(|(_, flags)| flags.chars().all(|flag| "gimsuy".contains(flag)))
        .ok_or_else(|| format!("`{literal}` is not a regular expression of the form /pattern/flags"))?;
    let global = flags.contains('g');
    if !global && matches!(name, "regex_count" | "regex_match_all") {
        return Err(format!("{name}() needs the flag g"));
    }
    let regex = regex::compile(pattern, flags)?;
    let mut matches = Vec::new();
    let mut from = 0;
    while from <= subject.len() && (global || matches.is_empty()) {
        let found =
            regex.captures_from_pos(subject, from).map_err(|error| format!("cannot match {literal}: {error}"))?;
        let Some(found) = found.filter(|found| !flags.contains('y') || whole(found).start == from) else { break };
        // After an empty match the search moves on by a character.
        let range = whole(&found);
        from = range.end
            + if range.is_empty() { subject[range.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
        matches.push(found);
    }
    let groups =
        |found: &Captures<str>| Value::list(found.iter().map(|group| group.map(|group| group.as_str()).into()));
    Ok(match name {
        "regex_test" => (!matches.is_empty()).into(),
        "regex_count" => Value::integer(matches.len() as i64),
        "regex_match" if global => Value::list(matches.iter().map(|found| subject[whole(found)].into())),
        "regex_match" => matches.first().map_or(Value::list([]), groups),
        "regex_match_all" => Value::list(matches.iter().map(groups)),
        _ => {
            let (mut out, mut copied) = (String::new(), 0);
            for found in &matches {
                out += &subject[copied..whole(found).start];
                expand(text(1), subject, found, &mut out)?;
                copied = whole(found).end;
            }
            (out + &subject[copied..]).into()
        }
    })
}

fn whole(found: &Captures<str>) -> std::ops::Range<usize> {
    found.get(0).expect("group 0 is the match").range()
}

/// Appends a replacement with JavaScript's `$` references filled in.
fn expand(replacement: &str, subject: &str, found: &Captures<str>, out: &mut String) -> Raised<()> {
    let mut rest = replacement;
    while let Some((before, after)) = rest.split_once('$') {
        let numbered = |digits: usize| {
            let index: usize = after.get(..digits).filter(|text| !text.starts_with('+'))?.parse().ok()?;
            (1..found.len()).contains(&index).then(|| (found.get(index).map_or("", |group| group.as_str()), digits))
        };
        let (text, length) = match after.chars().next() {
            Some('$') => Some(("$", 1)),
            Some('&') => Some((&subject[whole(found)], 1)),
            Some('`') => Some((&subject[..whole(found).start], 1)),
            Some('\'') => Some((&subject[whole(found).end..], 1)),
            Some('<') => after.find('>').and_then(|end| Some((found.name(&after[1..end])?.as_str(), end + 1))),
            _ => numbered(2).or_else(|| numbered(1)),
        }
        .unwrap_or(("$", 0));
        out.extend([before, text]);
        limits::size(out.len())?;
        rest = &after[length..];
    }
    out.push_str(rest);
    limits::size(out.len())
}
