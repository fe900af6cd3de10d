//! The wording of messages, and the keys that are made from names.

use runthrough_core::Name;
use runthrough_source::{Diagnostic, did_you_mean, nearest};
use rustc_hash::FxHashSet;

pub use runthrough_source::shortened;

/// A remedy for an unknown name: the nearest known one, or else the first few.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, what: &str) -> String {
    let mut seen = FxHashSet::default();
    let known: Vec<_> = known.into_iter().filter(|name| seen.insert(*name)).collect();
    match nearest(typed, known.iter().copied()) {
        Some(name) => did_you_mean(name),
        None if known.is_empty() => format!("there are no {what}"),
        None => format!("the {what} are {}", listed(known, 30)),
    }
}

/// At most `most` of the items, with commas between them.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The key that a suite or scenario has unless it gives one: its name in lower case, with dashes.
pub fn key_of(name: &str) -> Name {
    let lower = name.to_lowercase();
    lower.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").into()
}

/// Each fault once, though many scenarios share the setup or fragment that has it.
pub fn distinct(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    errors.retain(|error| seen.insert((error.file.clone(), error.line, error.column, error.message.clone())));
    errors
}
