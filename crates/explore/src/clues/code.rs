//! What a piece of code reads, and how it uses that. This only guesses; the engine is the judge.

use super::tokens::{Token, tokens};
use super::{Clues, Role, Root, UnknownId};
use Token::{Literal, Sign, Word};
use runthrough_core::{Name, Value, format_name};
use rustc_hash::{FxHashMap, FxHashSet};

/// Paths deeper than this are cut, which also bounds the recursion over them.
const DEEPEST: usize = 12;

const KEYWORDS: &str = "and or not eq ne lt gt le ge empty div mod if then else for in some every satisfies return between \
    instance of def var let const new function import try catch throw while it this println print \
    execution task connector delegateTask caseExecution planItemInstance authenticatedUserId loopCounter \
    nrOfInstances nrOfActiveInstances nrOfCompletedInstances";

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

pub(super) struct Scanner<'a> {
    clues: &'a mut Clues,
    tokens: Vec<Token<'a>>,
    /// Names that a script assigns, with the unknown that each stands for, if any.
    locals: FxHashMap<&'a str, Option<UnknownId>>,
    pub roots: Vec<Root>,
    /// The unknowns that the code uses as they are, in no comparison.
    pub bare: Vec<UnknownId>,
    seen: FxHashSet<Root>,
}

impl<'a> Scanner<'a> {
    pub fn scan(clues: &'a mut Clues, code: &'a str, is_script: bool) -> Scanner<'a> {
        let (locals, roots, bare, seen) = Default::default();
        let mut scanner = Scanner { clues, tokens: tokens(code), locals, roots, bare, seen };
        for start in 0..scanner.tokens.len() {
            let assigned = match scanner.tokens[..start] {
                [.., Word(name), Sign("=")] if is_script => Some(name),
                _ => None,
            };
            let is_assigned = is_script && scanner.tokens.get(start + 1) == Some(&Sign("="));
            let read = if is_assigned { None } else { scanner.chain(start, 0) };
            if let Some((unknown, end)) = read {
                scanner.note_use(unknown, start, end);
            }
            scanner.locals.extend(assigned.map(|name| (name, read.map(|(unknown, _)| unknown))));
        }
        scanner
    }

    /// The unknown that the path beginning here leads to, and where the path ends.
    fn chain(&mut self, start: usize, depth: usize) -> Option<(UnknownId, usize)> {
        if depth > DEEPEST || start > 0 && self.tokens[start - 1] == Sign(".") {
            return None;
        }
        let (mut unknown, mut at) = self.root(start, depth)?;
        for _ in 0..DEEPEST {
            let Some((next, end)) = self.member(unknown, at) else { break };
            (unknown, at) = (next, end);
        }
        Some((unknown, at))
    }

    fn root(&mut self, at: usize, depth: usize) -> Option<(UnknownId, usize)> {
        let bean = |key: Name| self.clues.bean_keys.contains(&key).then_some(key);
        let (key, open) = match self.tokens.get(at..)? {
            [Word(_), Sign("."), Word(getter), Sign("("), Literal(Value::Text(name)), ..]
                if getter.starts_with("getVariable") =>
            {
                let name = name.clone();
                return Some((self.variable(name), self.after_call(at + 3)));
            }
            [Word("S" | "JSON" | "readTree"), Sign("("), ..]
            | [Word(_), Sign("."), Word("parse" | "parseText"), Sign("("), ..] => {
                let open = at + if self.tokens[at + 1] == Sign("(") { 1 } else { 3 };
                let (text, _) = self.chain(open + 1, depth + 1)?;
                self.clues.unknowns[text].is_json_text = true;
                return Some((text, self.after_call(open)));
            }
            [Word(name), Sign(sign @ ("." | ":")), Word(method), Sign("("), ..] => {
                (bean(format_name!("{name}{sign}{method}")), at + 3)
            }
            [Word(name), Sign("("), ..] => (Some(bean(Name::new(name))?), at + 1),
            _ => (None, 0),
        };
        if let Some(key) = key {
            let root = self.clues.root(key, Role::Bean);
            return Some((self.note_root(root), self.after_call(open)));
        }
        let Word(name) = self.tokens[at] else { return None };
        let is_prefix = matches!(self.tokens[at + 1..], [Sign(":"), Word(_), Sign("("), ..]);
        let unknown = match self.locals.get(name) {
            Some(alias) => (*alias)?,
            None if is_prefix || is_keyword(name) => return None,
            None => self.variable(Name::new(name)),
        };
        Some((unknown, at + 1))
    }

    fn variable(&mut self, name: Name) -> UnknownId {
        match self.clues.elements.get(&name).copied() {
            Some((root, element)) => {
                self.note_root(root);
                element
            }
            None => {
                let root = self.clues.root(name, Role::Variable);
                self.note_root(root)
            }
        }
    }

    fn note_root(&mut self, root: Root) -> UnknownId {
        if self.seen.insert(root) {
            self.roots.push(root);
        }
        self.clues.unknown_of(root)
    }

    /// Follows one `.field`, `[index]` or `.method()`.
    fn member(&mut self, of: UnknownId, at: usize) -> Option<(UnknownId, usize)> {
        let clues = &mut *self.clues;
        let (method, argument) = match &self.tokens[at..] {
            [Sign("["), Literal(Value::Text(name)), Sign("]"), ..] => return Some((clues.field(of, name), at + 3)),
            [Sign("["), _, Sign("]"), ..] => return Some((clues.element(of), at + 3)),
            [Sign("."), Word(method), Sign("("), Literal(argument), ..] => (*method, Some(argument)),
            [Sign("."), Word(method), Sign("(" | "{"), ..] => (*method, None),
            [Sign("."), Word(name), ..] => return Some((clues.field(of, name), at + 2)),
            _ => return None,
        };
        clues.unknowns[of].is_json |= matches!(method, "prop" | "hasProp" | "elements" | "jsonPath" | "path" | "has");
        let property =
            method.strip_prefix("get").or(method.strip_prefix("is")).filter(|it| it.starts_with(char::is_uppercase));
        let next = match (method, argument) {
            ("prop" | "get" | "path", Some(Value::Text(name))) => clues.field(of, name),
            ("get" | "first" | "last", _) => clues.element(of),
            (
                "value" | "stringValue" | "boolValue" | "numberValue" | "asText" | "toString" | "trim" | "getValue",
                _,
            ) => of,
            ("elements" | "size" | "isEmpty" | "each" | "collect" | "forEach" | "stream", _) => {
                clues.element(of);
                if method == "elements" { of } else { return None }
            }
            ("hasProp" | "has" | "containsKey", Some(Value::Text(name))) => {
                clues.field(of, name);
                return None;
            }
            (_, Some(argument)) => {
                clues.unknowns[of].compared_with(argument);
                return None;
            }
            _ => {
                let mut letters = property?.chars();
                clues.field(of, &letters.next()?.to_lowercase().chain(letters).collect::<String>())
            }
        };
        Some((next, self.after_call(at + 2)))
    }

    /// The position after the bracket that closes the one at `open`.
    fn after_call(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |token: &Token<'_>| {
            depth += i32::from(*token == Sign("(")) - i32::from(*token == Sign(")"));
            depth == 0
        };
        self.tokens[open..].iter().position(closes).map_or(self.tokens.len(), |length| open + length + 1)
    }

    fn note_use(&mut self, id: UnknownId, start: usize, end: usize) {
        let compares = |token: &Token<'_>| match token {
            Sign(sign) => sign.starts_with(['=', '<', '>']) || sign.starts_with("!="),
            Word(word) => matches!(*word, "eq" | "ne" | "lt" | "gt" | "le" | "ge" | "between"),
            Literal(_) => false,
        };
        let orders = |token: &Token<'_>| {
            matches!(token, Sign("<" | ">" | "<=" | ">=" | "*" | "/" | "-" | "%") | Word("lt" | "gt" | "le" | "ge"))
        };
        let unknown = &mut self.clues.unknowns[id];
        match (&self.tokens[..start], &self.tokens[end..]) {
            (_, [sign, Literal(value), ..]) | ([.., Literal(value), sign], _) if compares(sign) => {
                unknown.compared_with(value)
            }
            ([.., Literal(value), Sign("."), Word("equals" | "equalsIgnoreCase"), Sign("(")], _) => {
                unknown.compared_with(value)
            }
            (_, [sign, ..]) | ([.., sign], _) if orders(sign) => unknown.hint([1, 2, 0].map(Value::Int)),
            ([.., Word("in")], _) | ([.., Word("count" | "sum"), Sign("(")], _) => _ = self.clues.element(id),
            (_, [Sign("."), ..]) => {}
            (_, [sign, ..]) | ([.., sign], _) if compares(sign) => {}
            _ => self.bare.push(id),
        }
    }
}
