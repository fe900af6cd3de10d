//! Functions with regular expressions: XPath's in the standard, Java's in Camunda.

use super::strings::scanned;
use super::{Arguments, Builtin, Outcome, builtin, require, valid};
use crate::Machine;
use fancy_regex::{Captures, Regex};
use runthrough_core::{Fault, FaultKind, Value};
use runthrough_java::Thrown;
use runthrough_java::util::regex::translate as java;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub(super) static ALL: &[Builtin] = &[
    builtin("matches", "input,pattern|input,pattern,flags", |m, a| {
        Ok(searched(pattern(m, a, 2)?.is_match(scanned(m, a)?))?.into())
    }),
    builtin("replace", "input,pattern,replacement|input,pattern,replacement,flags", replace),
    builtin("split", "string,delimiter", split),
    builtin("extract", "input,pattern|string,pattern", |m, a| {
        let pattern = pattern(m, a, 2)?;
        let found = pattern.find_iter(scanned(m, a)?).map(|found| Ok(searched(found)?.as_str().into()));
        found.collect::<Outcome<Vec<Value>>>().map(Value::from)
    }),
];

fn searched<T>(result: fancy_regex::Result<T>) -> Outcome<T> {
    result.map_err(|error| {
        let fault = Fault::new(FaultKind::Limit, format!("a pattern takes too long: {error}"));
        Thrown::from(fault.remedy("rewrite it so that it backtracks less")).into()
    })
}

/// The second argument, compiled with the flags at this index.
fn pattern(m: &mut Machine<'_>, a: Arguments<'_>, flags: usize) -> Outcome<Rc<Regex>> {
    const KEPT: usize = 256;
    type Key = (String, String, bool);
    thread_local!(static COMPILED: RefCell<FxHashMap<Key, Rc<Regex>>> = RefCell::default());
    require(!a.is_camunda() || a.len() <= flags || !a.value(flags).is_null())?;
    let key = (a.text(1)?.to_owned(), a.optional_text(flags)?.unwrap_or("").to_owned(), a.is_camunda());
    m.spend(20 + key.0.len())?;
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() >= KEPT {
            compiled.clear();
        }
        if let Some(known) = compiled.get(&key) {
            return Ok(known.clone());
        }
        let regex = Rc::new(compile(&key.0, &key.1, key.2)?);
        compiled.insert(key, regex.clone());
        Ok(regex)
    })
}

fn compile(pattern: &str, flags: &str, is_java: bool) -> Outcome<Regex> {
    require(is_java || flags.chars().all(|flag| "smixq".contains(flag)))?;
    let inline: String = flags.chars().filter(|flag| "smi".contains(*flag)).map(|flag| format!("(?{flag})")).collect();
    let source = inline.clone() + &if flags.contains('x') { without_space(pattern) } else { pattern.to_owned() };
    if !is_java {
        let translated =
            if flags.contains('q') { inline + &fancy_regex::escape(pattern) } else { valid(from_xpath(&source))? };
        return valid(Regex::new(&translated).ok());
    }
    // Java may well take what the engine here does not, so that null would be a guess.
    Regex::new(&valid(java::translate(&source).ok())?).map_err(|_| {
        let fault = Fault::new(FaultKind::Unsupported, format!("the pattern `{pattern}` cannot be run here"));
        Thrown::from(fault.remedy("mend it, or test this decision on a live engine")).into()
    })
}

/// Into the syntax of Rust's patterns; `None` if it is not valid.
fn from_xpath(pattern: &str) -> Option<String> {
    let (mut result, mut rest, mut classes) = (String::new(), pattern, 0);
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        match letter {
            '\\' => rest = escape(rest, classes > 0, &mut result)?,
            '.' if classes == 0 && !pattern.contains("(?s") => result.push_str(r"[^\n\r]"),
            '-' if classes > 0 && rest.starts_with('[') => result.push_str("--"),
            _ => {
                classes += i32::from(letter == '[') - i32::from(letter == ']' && classes > 0);
                result.push(letter);
            }
        }
    }
    Some(result)
}

/// Translates what follows a backslash, and gives the text after it.
fn escape<'t>(text: &'t str, in_class: bool, result: &mut String) -> Option<&'t str> {
    let letter = text.chars().next()?;
    let rest = &text[letter.len_utf8()..];
    let class = |members: &str| format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" });
    match letter {
        '0'..='9' if in_class || letter == '0' => return None,
        's' | 'S' => result.push_str(&class(r" \t\n\r")),
        'p' | 'P' if let Some((name, rest)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) => {
            result.push_str(&match name.strip_prefix("Is").and_then(java::block) {
                Some(members) => class(members),
                None if name.contains(' ') => return None,
                None => format!("\\{letter}{{{name}}}"),
            });
            return Some(rest);
        }
        '<' | '>' => result.push(letter),
        _ => result.extend(['\\', letter]),
    }
    Some(rest)
}

/// For the flag `x`, which leaves character classes alone.
fn without_space(pattern: &str) -> String {
    let (mut classes, mut escaped) = (0, false);
    let keep = |letter: &char| {
        if classes == 0 && letter.is_ascii_whitespace() {
            return false;
        }
        if !escaped {
            classes += i32::from(*letter == '[') - i32::from(*letter == ']' && classes > 0);
        }
        escaped = !escaped && *letter == '\\';
        true
    };
    pattern.chars().filter(keep).collect()
}

fn replace(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let (input, pattern, replacement) = (scanned(m, a)?, pattern(m, a, 3)?, a.text(2)?);
    let is_literal = !a.is_camunda() && a.optional_text(3)?.is_some_and(|flags| flags.contains('q'));
    let (mut result, mut copied) = (String::new(), 0);
    for groups in pattern.captures_iter(input) {
        let groups = searched(groups)?;
        let (whole, before) = (valid(groups.get(0))?, result.len());
        result.push_str(&input[copied..whole.start()]);
        if is_literal {
            result.push_str(replacement)
        } else {
            valid(expand(replacement, &groups, a.is_camunda(), &mut result))?
        }
        copied = whole.end();
        m.spend(1)?;
        m.spend_on_text(result.len() - before)?;
    }
    Ok((result + &input[copied..]).into())
}

fn expand(replacement: &str, groups: &Captures<'_, str>, java: bool, result: &mut String) -> Option<()> {
    let mut letters = replacement.chars().peekable();
    while let Some(letter) = letters.next() {
        let group = match letter {
            '$' if java && letters.next_if_eq(&'{').is_some() => {
                groups.name(&letters.by_ref().take_while(|letter| *letter != '}').collect::<String>())
            }
            '$' => {
                let mut number =
                    letters.next()?.to_digit(10).filter(|number| !java || (*number as usize) < groups.len())? as usize;
                let longer = |number: usize, digit: &char| Some(number * 10 + digit.to_digit(10)? as usize);
                while let Some(next) =
                    letters.peek().and_then(|digit| longer(number, digit)).filter(|next| *next < groups.len())
                {
                    (number, _) = (next, letters.next());
                }
                groups.get(number)
            }
            _ => {
                result.push(if letter == '\\' { letters.next()? } else { letter });
                continue;
            }
        };
        result.push_str(group.map_or("", |group| group.as_str()));
    }
    Some(())
}

fn split(m: &mut Machine<'_>, a: Arguments<'_>) -> Outcome {
    let (input, pattern) = (scanned(m, a)?, pattern(m, a, 2)?);
    let (mut parts, mut start) = (Vec::new(), 0);
    for found in pattern.find_iter(input) {
        let found = searched(found)?;
        m.spend(1)?;
        if found.end() > 0 {
            parts.push(input[start..found.start()].into());
            start = found.end();
        }
    }
    parts.push(input[start..].into());
    Ok(Value::list(parts))
}
