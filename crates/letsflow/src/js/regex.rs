//! JavaScript's regular expressions.

use crate::Raised;
use fancy_regex::Regex;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// Patterns can be computed, so the cache is emptied when it has this many.
const CACHED: usize = 256;
const WORD: &str = "0-9A-Za-z_";

thread_local! {
    static CACHE: RefCell<FxHashMap<String, Rc<Regex>>> = RefCell::default();
}

/// `flags` may hold `i`, `m` and `s`; others are left to the caller.
pub fn compile(pattern: &str, flags: &str) -> Raised<Rc<Regex>> {
    let modes: String = flags.matches(['i', 'm', 's']).map(|flag| format!("(?{flag})")).collect();
    let translated = modes + &translate(pattern);
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(&translated) {
            return Ok(regex.clone());
        }
        let regex = Regex::new(&translated).map_err(|error| format!("invalid regular expression /{pattern}/: {error}"));
        let regex = Rc::new(regex?);
        if cache.len() == CACHED {
            cache.clear();
        }
        cache.insert(translated, regex.clone());
        Ok(regex)
    })
}

pub fn test(pattern: &str, text: &str) -> Raised<bool> {
    compile(pattern, "")?.is_match(text).map_err(|error| format!("cannot match /{pattern}/: {error}"))
}

/// Respells what the two syntaxes read differently. JavaScript's `\d`, `\w` and `\b` know only ASCII.
fn translate(pattern: &str) -> String {
    let mut out = String::new();
    let mut in_class = false;
    let mut rest = pattern;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '\\' => {
                let escaped = rest.chars().next();
                rest = &rest[escaped.map_or(0, char::len_utf8)..];
                out += &escaped.map_or("\\".into(), |escaped| escape(escaped, in_class));
                if let (Some('p' | 'P' | 'u'), true, Some(end)) = (escaped, rest.starts_with('{'), rest.find('}')) {
                    out += &rest[..=end];
                    rest = &rest[end + 1..];
                } else if in_class && escaped.is_some_and(|c| "dDwWsS".contains(c)) && rest.starts_with('-') {
                    out.push('\\');
                }
            }
            '[' if !in_class && rest.starts_with("^]") => {
                out += "[\\s\\S]";
                rest = &rest[2..];
            }
            '[' | '&' | '~' if in_class => out.extend(['\\', c]),
            '{' if !in_class && !is_repetition(rest) => out += "\\{",
            c => {
                in_class = (in_class || c == '[') && c != ']';
                out.push(c);
            }
        }
    }
    out
}

fn escape(c: char, in_class: bool) -> String {
    match c {
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'w' => format!("[{WORD}]"),
        'W' => format!("[^{WORD}]"),
        'b' if in_class => "\\x08".into(),
        'b' => format!("(?:(?<![{WORD}])(?=[{WORD}])|(?<=[{WORD}])(?![{WORD}]))"),
        '0' => "\\x00".into(),
        '1'..='9' | 'B' | 'f' | 'k' | 'n' | 'p' | 'P' | 'r' | 's' | 'S' | 't' | 'u' | 'v' | 'x' => format!("\\{c}"),
        c => format!("\\x{{{:x}}}", u32::from(c)),
    }
}

/// Whether the text after a brace counts repetitions; if not, JavaScript takes the brace literally.
fn is_repetition(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_ascii_digit())
        && rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',').starts_with('}')
}
