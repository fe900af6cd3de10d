//! Where the engines' syntax is not QuickJS's: what Nashorn lacks, and what both have beyond the standard.

use super::tokens::{Kind, Token, Tokens};
use crate::Problem;

/// The first syntax that Nashorn lacks.
pub(super) fn after_es5(tokens: &Tokens) -> Option<Problem> {
    // For each bracket that is open, whether it is an object literal's.
    let mut open: Vec<bool> = Vec::new();
    let (_, token) = tokens.all.iter().enumerate().find(|&(at, token)| {
        let in_object = open.last() == Some(&true);
        match (token.text, tokens.text(at, -1)) {
            ("{", "=" | "(" | "," | "[" | "?" | "return") => open.push(true),
            ("{", ":") => open.push(in_object),
            ("{" | "[" | "(", _) => open.push(false),
            ("}" | "]" | ")", _) => _ = open.pop(),
            _ => {}
        }
        let begins_entry = matches!(token.text, "{" | ",") && open.last() == Some(&true);
        begins_entry && is_later_entry(tokens, at + 1) || is_later_literal(tokens, at) || is_later_construct(tokens, at)
    })?;
    Some(Problem::syntax(token.line, format!("Nashorn has ECMAScript 5.1, which lacks this use of `{}`", token.text)))
}

/// A computed key, a method, or a name that stands for its own value.
fn is_later_entry(tokens: &Tokens, at: usize) -> bool {
    tokens.text(at, 0) == "[" || tokens.is_word(at) && matches!(tokens.text(at, 1), "," | "}" | "(")
}

fn is_later_literal(tokens: &Tokens, at: usize) -> bool {
    let Token { kind, text, start, .. } = tokens.all[at];
    let unescaped = || text.replace(r"\\", "");
    match kind {
        Kind::Number => {
            let rest = text.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == '.');
            rest == "n" || rest.starts_with('_') || ["0b", "0o"].iter().any(|prefix| text.starts_with(prefix))
        }
        Kind::Quoted if text.starts_with('/') => {
            let flags =
                tokens.all.get(at + 1).filter(|next| next.kind == Kind::Word && next.start == start + text.len());
            unescaped().replace(r"\(", "").contains("(?<")
                || flags.is_some_and(|flags| flags.text.contains(['d', 's', 'u', 'v', 'y']))
        }
        Kind::Quoted => unescaped().contains(r"\u{"),
        Kind::Word | Kind::Symbol => false,
    }
}

fn is_later_construct(tokens: &Tokens, at: usize) -> bool {
    let next = tokens.text(at, 1);
    match tokens.text(at, 0) {
        _ if tokens.is_member(at) => false,
        "=>" | "`" | "..." | "??" | "**" => true,
        "?." => tokens.all.get(at + 1).is_none_or(|token| token.kind != Kind::Number),
        half @ ("|" | "&") => next == half && tokens.text(at, 2) == "=",
        "," => next == ")",
        "[" if matches!(tokens.text(at, -1), "" | ";" | "{") => {
            let end = (at + 1..).find(|at| !tokens.is_word(*at) && tokens.text(*at, 0) != ",").unwrap_or(at);
            tokens.text(end, 0) == "]" && tokens.text(end, 1) == "="
        }
        "let" | "const" | "class" => tokens.is_word(at + 1) || matches!(next, "{" | "["),
        "var" => matches!(next, "{" | "["),
        "of" => at > 0 && tokens.is_word(at - 1) && matches!(tokens.text(at, -2), "var" | "("),
        "catch" => next == "{",
        "async" => next == "function",
        "function" => {
            let open = at + 1 + usize::from(tokens.is_word(at + 1));
            next == "*"
                || (open..tokens.partners.get(&open).copied().unwrap_or(open)).any(|at| tokens.text(at, 0) == "=")
        }
        _ => false,
    }
}

/// Rewrites `for each (x in list)`, and `.length()`, which Nashorn takes for Java's method of a string.
pub(super) fn standard(source: &str, tokens: &Tokens, nashorn: bool) -> String {
    let mut edits = Vec::new();
    for at in 0..tokens.all.len() {
        match [0, 1, 2].map(|offset| tokens.text(at, offset)) {
            ["for", "each", "("] => {
                let close = tokens.partners.get(&(at + 2)).copied().unwrap_or(at);
                if let Some(of) = (at..close).find(|at| tokens.text(*at, 0) == "in") {
                    edits.extend([(at + 1, ""), (of, "of $each("), (close, "))")]);
                }
            }
            [".", "length", "("] if nashorn => edits.push((at + 1, "$length")),
            _ => {}
        }
    }
    edits.sort_unstable();
    edits.dedup_by_key(|(at, _)| *at);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (at, new) in edits {
        rewritten.extend([&source[copied..tokens.all[at].start], new]);
        copied = tokens.all[at].start + tokens.all[at].text.len();
    }
    rewritten + &source[copied..]
}
