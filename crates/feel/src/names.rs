//! Declared names that the grammar alone would split, such as `Pre-bureau risk` or `days in weekend`.

use runthrough_core::Name;
use rustc_hash::FxHashMap;

/// Words that end a name unless a declaration says otherwise.
pub(crate) const KEYWORDS: [&str; 9] =
    ["and", "or", "in", "then", "else", "return", "satisfies", "between", "instance"];

/// A tree of names by their parts. Node 0 is the root.
#[derive(Debug, Default, Clone)]
pub struct Names {
    next: FxHashMap<(usize, Name), usize>,
    /// The name that ends at a node.
    complete: FxHashMap<usize, Name>,
}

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

/// Each word or symbol, with where it ends. Space between them does not count.
fn parts(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_space);
        let part;
        (part, rest) = rest.split_at(first_word(rest).len().max(rest.chars().next()?.len_utf8()));
        Some((part, text.len() - rest.len()))
    })
}

impl Names {
    pub fn insert(&mut self, name: &str) {
        if !first_word(name.trim_start()).is_empty() && first_word(name) != name {
            let node = parts(name).fold(0, |node, (part, _)| {
                let new = self.next.len() + 1;
                *self.next.entry((node, part.into())).or_insert(new)
            });
            self.complete.insert(node, name.into());
        }
    }

    /// The longest name that the text begins with, and the bytes that it takes there.
    pub(crate) fn longest(&self, text: &str) -> Option<(usize, &Name)> {
        let walk = parts(text).scan(0, |node, (part, end)| {
            *node = *self.next.get(&(*node, part.into()))?;
            Some((end, *node))
        });
        walk.filter_map(|(end, node)| Some((end, self.complete.get(&node)?))).last()
    }
}

/// The length of `name` at the start of `text`.
pub(crate) fn spelled(name: &str, text: &str) -> Option<usize> {
    let mut found = parts(text);
    parts(name).try_fold(0, |_, (wanted, _)| found.next().filter(|(part, _)| *part == wanted).map(|(_, end)| end))
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Names {
        let mut all = Names::default();
        names.into_iter().for_each(|name| all.insert(name));
        all
    }
}
