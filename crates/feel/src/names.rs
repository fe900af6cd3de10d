//! Declared names that the grammar alone would split, such as `Pre-bureau risk` or `days in weekend`.

use runthrough_core::Name;
use rustc_hash::FxHashMap;

/// Words that end a name unless a declaration says otherwise.
pub(crate) const KEYWORDS: [&str; 9] =
    ["and", "or", "in", "then", "else", "return", "satisfies", "between", "instance"];

/// Names by their first word.
#[derive(Debug, Default, Clone)]
pub struct Names(FxHashMap<Name, Vec<Name>>);

pub(crate) fn starts_word(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '?' | '$') || (letter > '\u{2bff}' && !is_space(letter))
}

pub(crate) fn continues_word(letter: char) -> bool {
    starts_word(letter)
        || letter.is_numeric()
        || matches!(letter, '\'' | '’' | '·' | '\u{300}'..='\u{36f}' | '\u{900}'..='\u{dff}')
}

pub(crate) fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}')
}

/// The word that the text begins with, which may be empty.
pub(crate) fn first_word(text: &str) -> &str {
    &text[..text.find(|letter| !continues_word(letter)).unwrap_or(text.len())]
}

impl Names {
    pub fn insert(&mut self, name: &str) {
        let first = first_word(name.trim_start());
        if !first.is_empty() && first.len() < name.len() {
            let names = self.0.entry(first.into()).or_default();
            if !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
    }

    /// The longest name that the text begins with, and the bytes that it takes there.
    pub(crate) fn longest(&self, text: &str) -> Option<(usize, &Name)> {
        let candidates = self.0.get(first_word(text))?;
        candidates.iter().filter_map(|name| Some((spelled(name, text)?, name))).max_by_key(|(length, _)| *length)
    }
}

/// The length of `name` at the start of `text`, however much space stands between its parts.
pub(crate) fn spelled(name: &str, text: &str) -> Option<usize> {
    let (mut name, mut rest) = (name.trim(), text);
    while let Some(letter) = name.chars().next() {
        rest = rest.trim_start_matches(is_space);
        let part = if continues_word(letter) { first_word(name) } else { &name[..letter.len_utf8()] };
        if continues_word(letter) && first_word(rest) != part {
            return None;
        }
        rest = rest.strip_prefix(part)?;
        name = name[part.len()..].trim_start_matches(is_space);
    }
    Some(text.len() - rest.len())
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Names {
        let mut all = Names::default();
        names.into_iter().for_each(|name| all.insert(name));
        all
    }
}
