//! Where the members of YAML's lists and maps stand in a text that is known to be valid.
//!
//! The parser's tree has its aliases resolved and its comments dropped, so it cannot say. What is found here
//! need not be right for every corner of YAML, since each edit is checked by parsing its result.

use runthrough_source::{SourceFile, yaml};
use std::ops::Range;

#[derive(Debug)]
pub struct Member {
    /// From its dash or key to the end of its value; in a block, to the end of that line.
    pub span: Range<usize>,
    pub key: Option<String>,
    /// Just after its dash or colon.
    pub value: usize,
}

#[derive(Debug)]
pub struct Collection {
    /// The column of a block's dashes or keys; `None` between brackets.
    pub column: Option<usize>,
    pub members: Vec<Member>,
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

/// Where a value itself begins, after any space, comments, anchor and tag; and whether it has an anchor.
pub fn content(text: &str, within: Range<usize>) -> (usize, bool) {
    let (mut at, mut is_anchored) = (within.start, false);
    loop {
        at = within.end - text[at..within.end].trim_start().len();
        let rest = &text[at..within.end];
        if rest.starts_with(['#', '%']) {
            at = line_end(text, at).min(within.end);
        } else if rest.starts_with(['&', '!']) || rest.starts_with("---") && line_start(text, at) == at {
            is_anchored |= rest.starts_with('&');
            at += rest.find(char::is_whitespace).unwrap_or(rest.len());
        } else {
            return (at, is_anchored);
        }
    }
}

fn quote_end(text: &str, start: usize) -> usize {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    while at < bytes.len() {
        match (bytes[start], bytes[at]) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (open, byte) if open == byte => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

/// The key that begins here, if one does, and the position after its colon.
fn key(text: &str, start: usize) -> Option<(String, usize)> {
    if text[start..].starts_with(['"', '\'']) {
        let end = quote_end(text, start);
        let rest = text[end..].trim_start_matches(' ').strip_prefix(':')?;
        let key = yaml::parse(&SourceFile::new("", &text[start..end])).ok()?.text()?.to_string();
        return Some((key, text.len() - rest.len()));
    }
    let line = text[start..line_end(text, start)].split(" #").next()?;
    let ends_key = |at: &usize| line[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let colon = line.match_indices(':').map(|(at, _)| at).find(ends_key)?;
    Some((line[..colon].trim_end().to_owned(), start + colon + 1))
}

fn is_dash(text: &str) -> bool {
    text.strip_prefix('-').is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

/// The spans between the commas of the brackets that open here, and where those close.
fn bracketed(text: &str, open: usize) -> (Vec<Range<usize>>, usize) {
    let (bytes, mut spans, mut current) = (text.as_bytes(), Vec::new(), None::<Range<usize>>);
    let (mut at, mut depth, mut previous) = (open + 1, 0, b',');
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b'#' if bytes[at - 1].is_ascii_whitespace() => next = line_end(text, at),
            _ if byte.is_ascii_whitespace() => {}
            b']' | b'}' if depth == 0 => break,
            b',' if depth == 0 => {
                spans.extend(current.take());
                previous = byte;
            }
            _ => {
                match byte {
                    b'"' | b'\'' if b"[{,:".contains(&previous) => next = quote_end(text, at),
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth -= 1,
                    _ => {}
                }
                current = Some(current.map_or(at, |span| span.start)..next);
                previous = byte;
            }
        }
        at = next;
    }
    spans.extend(current);
    (spans, (at + 1).min(text.len()))
}

/// The list or map that stands here; `None` for a scalar or an alias.
pub fn collection(text: &str, within: Range<usize>) -> Option<Collection> {
    let (start, _) = content(text, within.clone());
    let rest = &text[start..within.end];
    if rest.starts_with(['[', '{']) {
        let member =
            |span: Range<usize>| match key(text, span.start).filter(|it| rest.starts_with('{') && it.1 <= span.end) {
                Some((key, value)) => Member { span, key: Some(key), value },
                None => Member { value: span.start, span, key: None },
            };
        return Some(Collection { column: None, members: bracketed(text, start).0.into_iter().map(member).collect() });
    }
    if rest.is_empty() || rest.starts_with('*') {
        return None;
    }
    let (is_list, column) = (is_dash(rest), start - line_start(text, start));
    let (mut members, mut offset) = (Vec::<Member>::new(), start);
    for line in rest.split_inclusive('\n') {
        let (trimmed, is_first) = (line.trim_start(), offset == start);
        let at = offset + line.len() - trimmed.len();
        let is_aligned = is_first || at - offset == column;
        offset += line.len();
        if trimmed.is_empty() || trimmed.starts_with('#') || trimmed.trim_end() == "..." {
            continue;
        }
        let begins = match (is_aligned, is_list, is_dash(trimmed)) {
            (true, true, true) => Some((None, at + 1)),
            (true, false, false) => key(text, at).map(|(key, value)| (Some(key), value)),
            _ => None,
        };
        members.extend(begins.map(|(key, value)| Member { span: at..at, key, value }));
        members.last_mut()?.span.end = line_end(text, at).min(within.end);
    }
    Some(Collection { column: Some(column), members })
}

/// What a new value takes the place of: the old one, without its anchor and without a comment after it.
pub fn value_span(text: &str, member: &Member) -> Range<usize> {
    let (start, _) = content(text, member.value..member.span.end);
    let old = &text[start..member.span.end];
    if old.is_empty() {
        return member.value..member.value;
    }
    let end = match old.as_bytes()[0] {
        b'[' | b'{' => bracketed(text, start).1,
        b'"' | b'\'' if key(text, start).is_none() => quote_end(text, start),
        _ if old.contains('\n') => member.span.end,
        _ => start + old.split(" #").next().unwrap_or(old).trim_end().len(),
    };
    start..end
}

/// Where the comments begin that stand right above a member of a block.
pub fn with_comments(text: &str, member: &Member) -> usize {
    let mut start = line_start(text, member.span.start);
    while start > 0 && text[line_start(text, start - 1)..start].trim_start().starts_with('#') {
        start = line_start(text, start - 1);
    }
    start
}
