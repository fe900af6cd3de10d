//! Sentence patterns, and finding the one that a step's text fits.
//!
//! In a pattern, `[a]` is optional, `(a|b)` is a choice, and `{name}` takes a quoted text, except
//! for the names that [`take`] lists. A sentence that ends in a colon takes a table or doc string.

use super::parse::Line;
use runthrough_source::nearest;
use std::sync::OnceLock;

pub struct Sentences<M: 'static> {
    patterns: &'static [(&'static str, M)],
    /// Every way to spell each pattern.
    spellings: OnceLock<Vec<(String, M)>>,
}

/// What stands in a sentence's blanks.
pub struct Words<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Words<'a> {
    /// As written, with any quotes.
    pub fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(blank, _)| *blank == name).map(|(_, text)| *text)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.raw(name).map(unquoted)
    }

    /// A blank that every spelling of the pattern has.
    pub fn text(&self, name: &str) -> String {
        self.get(name).expect("the pattern has this blank")
    }

    pub fn names(&self) -> Vec<String> {
        names(self.raw("names").unwrap_or_default()).0.into_iter().map(unquoted).collect()
    }

    pub fn seconds(&self) -> u64 {
        self.raw("time").and_then(time).map_or(0, |(seconds, _)| seconds)
    }
}

impl<M: Copy> Sentences<M> {
    pub const fn new(patterns: &'static [(&'static str, M)]) -> Self {
        Sentences { patterns, spellings: OnceLock::new() }
    }

    fn spellings(&self) -> &[(String, M)] {
        let spell = |(pattern, meaning): &(&str, M)| spellings(pattern).into_iter().zip(std::iter::repeat(*meaning));
        self.spellings.get_or_init(|| self.patterns.iter().flat_map(spell).collect())
    }

    pub fn find<'a>(&'a self, text: &'a str) -> Option<(M, Words<'a>)> {
        self.spellings().iter().find_map(|(spelling, meaning)| Some((*meaning, fit(spelling, text)?)))
    }

    /// The most similar sentence, with its blanks named.
    pub fn nearest(&self, text: &str) -> Option<String> {
        let blank = |name: &str| match name {
            "time" => "2 days",
            "word" => "title",
            "count" => "2",
            _ => "\"\"",
        };
        let shapes: Vec<String> = self.spellings().iter().map(|(it, _)| fill(it, |name| blank(name).into())).collect();
        let near = nearest(&skeleton(text), shapes.iter().map(String::as_str))?;
        let spelling = &self.spellings()[shapes.iter().position(|shape| shape == near)?].0;
        Some(fill(spelling, |name| match (name, blank(name)) {
            ("value", _) => "VALUE".into(),
            (_, "\"\"") => format!("\"{name}\""),
            (_, example) => example.into(),
        }))
    }

    /// What a step means, or else a message and a remedy.
    pub fn read<'a>(&'a self, line: &'a Line) -> Result<(M, Words<'a>), (String, String)> {
        let Some(found) = self.find(&line.text) else {
            let remedy = match self.nearest(&line.text) {
                _ if line.text.contains(['“', '”', '„', '‘', '’']) => {
                    "write straight quotes, not typographic ones".into()
                }
                Some(near) => format!("the nearest known sentence is: {near}"),
                None => "docs/gherkin.md lists the known sentences".into(),
            };
            return Err((format!("the step `{}` is unknown", crate::shortened(&line.text, 200)), remedy));
        };
        match (line.text.ends_with(':'), line.argument.is_some()) {
            (true, false) => Err(("this step has no table or doc string".into(), "add one below it".into())),
            (false, true) => {
                Err(("this step takes no table or doc string".into(), "those that do end in a colon".into()))
            }
            _ => Ok(found),
        }
    }
}

fn spellings(pattern: &str) -> Vec<String> {
    let Some(open) = pattern.find(['[', '(']) else { return vec![pattern.to_owned()] };
    let optional = pattern[open..].starts_with('[');
    let (mut choices, mut from, mut depth) = (if optional { vec![""] } else { Vec::new() }, open + 1, 0);
    for (at, c) in pattern.char_indices().skip_while(|(at, _)| *at < open) {
        depth += i32::from(matches!(c, '[' | '(')) - i32::from(matches!(c, ']' | ')'));
        if depth == 0 || c == '|' && depth == 1 {
            choices.push(&pattern[std::mem::replace(&mut from, at + 1)..at]);
        }
        if depth == 0 {
            break;
        }
    }
    choices.into_iter().flat_map(|choice| spellings(&[&pattern[..open], choice, &pattern[from..]].concat())).collect()
}

fn fill(spelling: &str, with: impl Fn(&str) -> String) -> String {
    spelling
        .split(['{', '}'])
        .enumerate()
        .map(|(at, part)| if at % 2 == 0 { part.into() } else { with(part) })
        .collect()
}

/// The text with nothing between its quotes.
fn skeleton(text: &str) -> String {
    text.split('"').step_by(2).collect::<Vec<_>>().join("\"\"")
}

fn fit<'a>(mut spelling: &'a str, mut text: &'a str) -> Option<Words<'a>> {
    let mut words = Vec::new();
    loop {
        let same = spelling.bytes().zip(text.bytes()).take_while(|(a, b)| a == b && *a != b'{').count();
        (spelling, text) = (&spelling[same..], &text[same..]);
        if spelling.is_empty() {
            return text.is_empty().then_some(Words(words));
        }
        let (name, rest) = spelling.strip_prefix('{')?.split_once('}')?;
        let (word, after) = text.split_at(take(name, text).filter(|length| *length > 0)?);
        words.push((name, word));
        (spelling, text) = (rest, after);
    }
}

/// How much of the text's beginning fills this blank.
fn take(name: &str, text: &str) -> Option<usize> {
    let run = |belongs: fn(&u8) -> bool| text.bytes().take_while(belongs).count();
    match name {
        "word" => Some(run(|c| c.is_ascii_alphanumeric() || *c == b'_')),
        "count" => Some(run(u8::is_ascii_digit)),
        "time" => time(text).map(|(_, length)| length),
        "names" => Some(names(text).1),
        // It stands last, and a quoted one runs to the last quote.
        "value" => {
            let digits = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
            let number = text.strip_prefix('-').unwrap_or(text).splitn(2, '.').all(digits);
            let quoted = text.len() > 1 && text.starts_with('"') && text.ends_with('"');
            (number || quoted || ["true", "false", "null"].contains(&text)).then_some(text.len())
        }
        _ => quoted(text),
    }
}

fn quoted(text: &str) -> Option<usize> {
    let quote = *text.as_bytes().first().filter(|c| matches!(c, b'"' | b'\''))?;
    let mut at = 1;
    loop {
        match *text.as_bytes().get(at)? {
            c if c == quote => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn unquoted(text: &str) -> String {
    match quoted(text) {
        Some(length) => text[1..length - 1].replace("\\\"", "\"").replace("\\'", "'"),
        None => text.to_owned(),
    }
}

/// Quoted texts with commas or `and` between them, and their length together.
fn names(text: &str) -> (Vec<&str>, usize) {
    let (mut names, mut end, mut from) = (Vec::new(), 0, 0);
    while let Some(length) = quoted(&text[from..]) {
        end = from + length;
        names.push(&text[from..end]);
        let Some(joint) = [", and ", ", ", " and "].iter().find(|joint| text[end..].starts_with(*joint)) else { break };
        from = end + joint.len();
    }
    (names, end)
}

/// The seconds of a period such as `3 days`, and its length.
fn time(text: &str) -> Option<(u64, usize)> {
    let (count, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).filter(|digits| *digits > 0)?);
    let units = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400), ("week", 604_800)];
    let (rest, unit) =
        units.into_iter().find_map(|(word, unit)| Some((rest.trim_start().strip_prefix(word)?, unit)))?;
    let rest = rest.strip_prefix('s').unwrap_or(rest);
    Some((count.parse().unwrap_or(u64::MAX).saturating_mul(unit), text.len() - rest.len()))
}
