//! `Pattern` and `Matcher`.

pub mod translate;

use crate::lang::string::length;
use crate::{Call, Env, ListKind, Native, Raise, Res, Val};
use fancy_regex::Regex;
use runthrough_core::{Fault, FaultKind, Name};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

const CACHED: usize = 256;
/// Compiling a pattern takes as long as this many steps of a script.
const COMPILE_STEPS: u64 = 100;

thread_local! {
    static CACHE: RefCell<FxHashMap<(Name, i32), Pattern>> = RefCell::default();
}

#[derive(Clone)]
pub struct Pattern(Rc<Compiled>);

struct Compiled {
    source: Name,
    translated: String,
    anywhere: OnceCell<Regex>,
    whole: OnceCell<Regex>,
}

/// The byte ranges of a match and of its groups.
#[derive(Clone)]
pub struct Found(Vec<Option<Range<usize>>>);

impl Found {
    pub fn range(&self) -> Range<usize> {
        self.0[0].clone().unwrap_or_default()
    }

    /// The match and then each group, null where it took no part.
    pub fn groups(&self, text: &str) -> Vec<Val> {
        self.0.iter().map(|range| range.clone().map(|range| &text[range]).into()).collect()
    }

    /// Where the search for the next match starts.
    fn resume(&self, text: &str) -> usize {
        let Range { start, end } = self.range();
        if start == end { end + text[end..].chars().next().map_or(1, char::len_utf8) } else { end }
    }
}

impl Pattern {
    pub fn compile(source: &str, flags: i32, env: &Env) -> Res<Pattern> {
        let key = (Name::new(source), flags);
        // Charged whether or not it is cached, so that runs repeat.
        env.steps(COMPILE_STEPS.min(source.len() as u64))?;
        if let Some(pattern) = CACHE.with_borrow(|cache| cache.get(&key).cloned()) {
            return Ok(pattern);
        }
        if flags & !(2 | 8 | 32) != 0 {
            return Err(Raise::NoMethod);
        }
        let inline = [(2, "(?i)"), (8, "(?m)"), (32, "(?s)")].into_iter().filter(|(bit, _)| flags & bit != 0);
        let translated = translate::translate(&(inline.map(|(_, flag)| flag).collect::<String>() + source))
            .map_err(|cause| Raise::new("java.util.regex.PatternSyntaxException", format!("{cause}\n{source}")))?;
        let pattern = Pattern(Rc::new(Compiled {
            source: source.into(),
            translated,
            anywhere: OnceCell::new(),
            whole: OnceCell::new(),
        }));
        CACHE.with_borrow_mut(|cache| {
            if cache.len() == CACHED {
                cache.clear();
            }
            cache.insert(key, pattern.clone());
        });
        Ok(pattern)
    }

    fn regex(&self, whole: bool) -> Res<&Regex> {
        let Compiled { source, translated, .. } = &*self.0;
        let cell = if whole { &self.0.whole } else { &self.0.anywhere };
        if let Some(regex) = cell.get() {
            return Ok(regex);
        }
        let regex = if whole { Regex::new(&format!(r"\A(?:{translated})\z")) } else { Regex::new(translated) };
        let regex = regex.map_err(|_| Raise::unsupported(format_args!("the regular expression `{source}`")))?;
        Ok(cell.get_or_init(|| regex))
    }

    fn search(&self, text: &str, from: usize, whole: bool) -> Res<Option<Found>> {
        if from > text.len() {
            return Ok(None);
        }
        let captures = self.regex(whole)?.captures_from_pos(text, from).map_err(|_| {
            let message = format!("the regular expression `{}` backtracks too much", self.0.source);
            Fault::new(FaultKind::Limit, message).remedy("write it without repetitions inside repetitions")
        })?;
        Ok(captures
            .map(|groups| Found((0..groups.len()).map(|index| groups.get(index).map(|group| group.range())).collect())))
    }

    /// The match of the whole text.
    pub fn matches(&self, text: &str) -> Res<Option<Found>> {
        self.search(text, 0, true)
    }

    /// The first `most` matches.
    pub fn find_all(&self, text: &str, most: usize, env: &Env) -> Res<Vec<Found>> {
        let mut all: Vec<Found> = Vec::new();
        while all.len() < most
            && let Some(found) = self.search(text, all.last().map_or(0, |last| last.resume(text)), false)?
        {
            env.step()?;
            all.push(found);
        }
        Ok(all)
    }

    pub fn replace_with(&self, text: &str, most: usize, env: &Env, new: impl Fn(&Found) -> Res<String>) -> Res<String> {
        let (mut out, mut copied) = (String::new(), 0);
        for found in self.find_all(text, most, env)? {
            let before = out.len();
            out.push_str(&text[copied..found.range().start]);
            out.push_str(&new(&found)?);
            copied = found.range().end;
            env.grown(before, out.len())?;
        }
        Ok(out + &text[copied..])
    }

    /// In `new`, `$1` and `${name}` stand for groups, and a backslash escapes.
    pub fn replace(&self, text: &str, new: &str, most: usize, env: &Env) -> Res<String> {
        self.replace_with(text, most, env, |found| {
            let (mut out, mut rest) = (String::new(), new);
            while let Some(at) = rest.find(['\\', '$']) {
                out.push_str(&rest[..at]);
                let (escapes, after) = (rest[at..].starts_with('\\'), &rest[at + 1..]);
                if escapes {
                    let letter = after
                        .chars()
                        .next()
                        .ok_or_else(|| Raise::illegal_argument("character to be escaped is missing"))?;
                    out.push(letter);
                    rest = &after[letter.len_utf8()..];
                } else {
                    let group;
                    (group, rest) = reference(after, found.0.len())?;
                    out.push_str(&text[self.group(found, &group)?.unwrap_or_default()]);
                    env.bulk(out.len())?;
                }
            }
            Ok(out + rest)
        })
    }

    fn group(&self, found: &Found, group: &Val) -> Res<Option<Range<usize>>> {
        let index = match group.as_str() {
            Some(name) => self.regex(false)?.capture_names().position(|own| own == Some(name)),
            None => group.int_value().and_then(|index| index.try_into().ok()),
        };
        index.and_then(|index| found.0.get(index).cloned()).ok_or_else(|| match group.as_str() {
            Some(name) => Raise::illegal_argument(format!("No group with name <{name}>")),
            None => Raise::new("java.lang.IndexOutOfBoundsException", format!("No group {group}")),
        })
    }

    pub fn split(&self, text: &str, limit: i32, env: &Env) -> Res<Val> {
        let all = self.find_all(text, usize::MAX, env)?;
        let cuts = all.iter().map(Found::range).filter(|range| range.end > 0);
        let (mut parts, mut start) = (Vec::new(), 0);
        for cut in cuts.take(usize::try_from(i64::from(limit) - 1).unwrap_or(usize::MAX)) {
            parts.push(&text[start..cut.start]);
            start = cut.end;
        }
        parts.push(&text[start..]);
        while limit == 0 && !text.is_empty() && parts.pop_if(|part| part.is_empty()).is_some() {}
        Ok(Val::collection(ListKind::STRINGS, parts.into_iter().map(Val::str)))
    }
}

/// The group that follows a `$`, and the rest of the replacement.
fn reference(text: &str, groups: usize) -> Res<(Val, &str)> {
    if let Some((name, rest)) = text.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
        return Ok((name.into(), rest));
    }
    let number = |digits: usize| {
        text.get(..digits).filter(|part| !part.starts_with('+'))?.parse::<usize>().ok().map(|group| (group, digits))
    };
    let (group, digits) = number(2)
        .filter(|(group, _)| *group < groups)
        .or(number(1))
        .ok_or_else(|| Raise::illegal_argument("Illegal group reference"))?;
    Ok((Val::count(group), &text[digits..]))
}

impl Native for Pattern {
    fn class(&self) -> &'static str {
        "java.util.regex.Pattern"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match call.shape() {
            ("matcher", [text]) => Matcher::val(self.clone(), call.text(text)?),
            ("pattern", []) => self.text().into(),
            ("split", [text]) => self.split(&call.text(text)?, 0, call.env)?,
            ("split", [text, limit]) => self.split(&call.text(text)?, call.int(limit)?, call.env)?,
            _ => return Err(Raise::NoMethod),
        })
    }

    fn text(&self) -> String {
        self.0.source.to_string()
    }
}

pub struct Matcher {
    pub pattern: Pattern,
    pub text: Name,
    found: RefCell<Option<Found>>,
    next: Cell<usize>,
}

impl Matcher {
    pub fn val(pattern: Pattern, text: Name) -> Val {
        Val::native(Matcher { pattern, text, found: RefCell::new(None), next: Cell::new(0) })
    }

    fn settle(&self, found: Option<Found>) -> bool {
        self.next.set(found.as_ref().map_or(self.next.get(), |found| found.resume(&self.text)));
        self.found.replace(found);
        self.found.borrow().is_some()
    }

    /// Searches anew from a byte offset.
    pub fn find_from(&self, from: usize) -> Res<bool> {
        Ok(self.settle(self.pattern.search(&self.text, from, false)?))
    }

    fn group(&self, group: Option<&Val>) -> Res<Option<Range<usize>>> {
        let found = self.found.borrow();
        let found = found.as_ref().ok_or_else(|| Raise::new("java.lang.IllegalStateException", "No match found"))?;
        self.pattern.group(found, group.unwrap_or(&Val::Int(0)))
    }
}

impl Native for Matcher {
    fn class(&self) -> &'static str {
        "java.util.regex.Matcher"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let Matcher { pattern, text, .. } = self;
        let position = |edge: fn(Range<usize>) -> usize| {
            self.group(call.args.first()).map(|range| Val::position(range.map(|range| length(&text[..edge(range)]))))
        };
        Ok(match call.shape() {
            ("find", []) => self.find_from(self.next.get())?.into(),
            ("matches", []) => self.settle(pattern.matches(text)?).into(),
            ("lookingAt", []) => {
                self.settle(pattern.search(text, 0, false)?.filter(|found| found.range().start == 0)).into()
            }
            ("group", [] | [_]) => self.group(call.args.first())?.map(|range| &text[range]).into(),
            ("start", [] | [_]) => position(|range| range.start)?,
            ("end", [] | [_]) => position(|range| range.end)?,
            ("groupCount", []) => Val::count(pattern.regex(false)?.captures_len() - 1),
            ("replaceAll", [new]) => pattern.replace(text, &call.text(new)?, usize::MAX, call.env)?.into(),
            ("replaceFirst", [new]) => pattern.replace(text, &call.text(new)?, 1, call.env)?.into(),
            ("pattern", []) => Val::native(pattern.clone()),
            ("reset", []) => {
                self.next.set(0);
                self.settle(None);
                call.this.clone()
            }
            _ => return Err(Raise::NoMethod),
        })
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

pub(super) fn call_static(call: &Call) -> Res<Val> {
    let compile = |source: &Val, flags| Pattern::compile(&call.text(source)?, flags, call.env);
    Ok(match call.shape() {
        ("compile", [source]) => Val::native(compile(source, 0)?),
        ("compile", [source, flags]) => Val::native(compile(source, call.int(flags)?)?),
        ("matches", [source, text]) => compile(source, 0)?.matches(&call.text(text)?)?.is_some().into(),
        ("quote", [text]) => format!("\\Q{}\\E", call.text(text)?).into(),
        ("quoteReplacement", [text]) => call.text(text)?.replace('\\', "\\\\").replace('$', "\\$").into(),
        _ => return Err(Raise::NoMethod),
    })
}
