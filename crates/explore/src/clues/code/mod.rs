//! What a piece of code reads and writes, and how it uses that. This only guesses; the engine is the judge.

mod paths;
mod uses;

use super::tokens::{OPERATORS, Token, tokens};
use super::{Clues, UnknownId};
use Token::{Literal, Sign, Word};
use runthrough_core::{Name, Value};
use rustc_hash::FxHashMap;

const KEYWORDS: &str = "and or not eq ne lt gt le ge empty div mod if then else for in some every satisfies return between \
    instance of def var let const new function import try catch throw while it this println print switch case is \
    execution task connector delegateTask caseExecution planItemInstance authenticatedUserId loopCounter \
    nrOfInstances nrOfActiveInstances nrOfCompletedInstances variableContainer externalTask console cellInput";

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

/// Whether the code here depends on something that no candidate steers, or that is not read as the engine reads it.
fn is_obscure(code: &[Token<'_>]) -> bool {
    match code {
        [Word("execution"), Sign("."), Word("getVariable"), Sign("("), Literal(_), ..] => false,
        // Such as `loopCounter`, the business key, or `empty`, which holds for several values.
        [Word(word), ..] => is_keyword(word) && !OPERATORS.contains(word) && *word != "not",
        [Sign("?"), ..] | [Sign("."), Literal(_), ..] => true,
        [Literal(Value::Text(text)), ..] => text.contains('\\'),
        // A number with an exponent or a suffix.
        [Literal(_), Word(word), ..] if !is_keyword(word) => true,
        // Beyond this, a number's neighbours are worked out inexactly.
        [Literal(number), ..] => number.as_f64().is_some_and(|number| number.abs() >= 1e15),
        _ => false,
    }
}

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// Every unknown on the paths that it follows.
    pub touched: Vec<UnknownId>,
    /// The ends of paths that it uses as they are, in no comparison.
    pub bare: Vec<UnknownId>,
    /// The ends of all paths.
    pub read: Vec<UnknownId>,
    /// The one path that it consists of.
    pub whole: Option<UnknownId>,
    pub written: Vec<Name>,
    /// It sets a variable by a function of the application's.
    pub is_hollow: bool,
    pub constants: Vec<Value>,
    /// It does more than compare variables with constants, so that their candidates may miss a way through it.
    pub is_opaque: bool,
    /// The candidates may miss a way through it for one of its words or constants.
    pub is_obscure: bool,
}

pub(super) fn scan(clues: &mut Clues, code: &str, is_script: bool) -> Scan {
    let tokens = tokens(code, &clues.phrases);
    let mut scanner = Scanner { clues, tokens, is_script, locals: FxHashMap::default(), scan: Scan::default() };
    scanner.run();
    Scan { is_obscure: (0..scanner.tokens.len()).any(|at| is_obscure(&scanner.tokens[at..])), ..scanner.scan }
}

struct Scanner<'c, 'a> {
    clues: &'c mut Clues,
    tokens: Vec<Token<'a>>,
    is_script: bool,
    /// Names that a script assigns, with the unknown that each stands for, if any.
    locals: FxHashMap<&'a str, Option<UnknownId>>,
    scan: Scan,
}

impl Scanner<'_, '_> {
    fn run(&mut self) {
        // The variable whose new value is being given, and where that ends; and what a `switch` looks at.
        let (mut target, mut switched) = (None::<(UnknownId, usize, usize)>, None::<UnknownId>);
        for start in 0..self.tokens.len() {
            match &self.tokens[start..] {
                [Word(setter), Sign("("), Literal(Value::Text(name)), ..]
                    if setter.starts_with("set") && setter.contains("ariable") =>
                {
                    self.scan.is_hollow |= self.clues.beans.contains_key(*setter);
                    let name = name.clone();
                    target = Some((self.clues.variable_named(&name).unknown, start + 4, self.after_call(start + 1)));
                    self.scan.written.push(name);
                }
                [Literal(value), ..] => self.scan.constants.push(value.clone()),
                [Word("case"), Literal(value), ..] => {
                    switched.into_iter().for_each(|id| self.clues.unknowns[id].compared_with(value));
                }
                [Word("not" | "and" | "or" | "if" | "getVariable" | "equals"), ..] => {}
                [Word(_), Sign("("), ..] | [Sign("+" | "-" | "*" | "/" | "%" | "[") | Word("div" | "mod"), ..] => {
                    self.scan.is_opaque = true;
                }
                _ => {}
            }
            let assigned = match self.tokens[..start] {
                [.., Word(name), Sign("=")] if self.is_script => Some(name),
                _ => None,
            };
            let is_assigned = self.is_script && self.tokens.get(start + 1) == Some(&Sign("="));
            let read = if is_assigned { None } else { self.chain(start, 0) };
            if let Some((unknown, end)) = read {
                self.note_use(unknown, start, end);
                self.scan.read.push(unknown);
                if (start, end) == (0, self.tokens.len()) {
                    self.scan.whole = Some(unknown);
                }
                if let [.., Word("some" | "every" | "for") | Sign("(" | ","), Word(name), Word("in")] =
                    self.tokens[..start]
                {
                    let element = self.clues.element(unknown);
                    self.locals.insert(name, Some(element));
                }
                if matches!(self.tokens[..start], [.., Word("switch"), Sign("(")]) {
                    switched = Some(unknown);
                }
                if let Some((target, from, until)) = target.filter(|(.., until)| start < *until) {
                    self.clues.links.push((unknown, target, (start, end + 1) == (from, until)));
                }
            }
            self.locals.extend(assigned.map(|name| (name, read.map(|(unknown, _)| unknown))));
        }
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
}
