//! What a piece of code reads and writes, and how it uses that. This only guesses; the engine is the judge.

use super::tokens::{OPERATORS, Token, tokens};
use super::unknown::DEEPEST;
use super::{Clues, UnknownId};
use Token::{Literal, Sign, Word};
use runthrough_core::{Name, Value, format_name};
use rustc_hash::FxHashMap;

const LONGEST: i64 = 20;

const KEYWORDS: &str = "and or not eq ne lt gt le ge empty div mod if then else for in some every satisfies return between \
    instance of def var let const new function import try catch throw while it this println print switch case is \
    execution task connector delegateTask caseExecution planItemInstance authenticatedUserId loopCounter \
    nrOfInstances nrOfActiveInstances nrOfCompletedInstances variableContainer externalTask console cellInput";

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

fn compares(token: &Token<'_>) -> bool {
    matches!(token, Sign("=" | "==" | "===" | "!=" | "!==") | Word("eq" | "ne")) || orders(token)
}

fn orders(token: &Token<'_>) -> bool {
    matches!(token, Sign("<" | ">" | "<=" | ">=") | Word("lt" | "gt" | "le" | "ge" | "between"))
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

    /// The unknown that the path beginning here leads to, and where the path ends.
    fn chain(&mut self, start: usize, depth: usize) -> Option<(UnknownId, usize)> {
        if depth > DEEPEST || start > 0 && matches!(self.tokens[start - 1], Sign(".") | Word("new" | "import")) {
            return None;
        }
        let (mut unknown, mut at) = self.root(start, depth)?;
        self.scan.touched.push(unknown);
        let mut parsed = matches!(self.tokens[start], Word("S" | "JSON" | "readTree")).then_some(unknown);
        for _ in 0..DEEPEST {
            // What is called on the parsed value says nothing of the text.
            let was_json = parsed.take().map(|text| (text, self.clues.unknowns[text].uses.json));
            let member = self.member(unknown, at);
            was_json.into_iter().for_each(|(text, json)| self.clues.unknowns[text].uses.json = json);
            let Some((next, end)) = member else { break };
            (unknown, at) = (next, end);
            self.scan.touched.push(unknown);
        }
        Some((unknown, at))
    }

    fn root(&mut self, at: usize, depth: usize) -> Option<(UnknownId, usize)> {
        let bean = |key: Name| self.clues.beans.get(&key).copied();
        let (bean, open) = match self.tokens.get(at..)? {
            [Word(_), Sign(sign @ ("." | ":")), Word(getter), Sign("("), Literal(Value::Text(name)), ..]
                if getter.starts_with("getVariable")
                    || getter.starts_with("hasVariable")
                    || *sign == ":" && matches!(self.tokens[at], Word("var" | "vars" | "variables")) =>
            {
                let (name, only_asks) = (name.clone(), getter.starts_with("has") || *getter == "exists");
                let unknown = self.clues.variable_named(&name).unknown;
                self.clues.unknowns[unknown].uses.optional |= only_asks;
                self.scan.touched.push(unknown);
                return (!only_asks).then(|| (unknown, self.after_call(at + 3)));
            }
            [Word("S" | "JSON" | "readTree"), Sign("("), ..]
            | [Word(_), Sign("."), Word("parse" | "parseText"), Sign("("), ..] => {
                let open = at + if self.tokens[at + 1] == Sign("(") { 1 } else { 3 };
                let (text, _) = self.chain(open + 1, depth + 1)?;
                self.clues.unknowns[text].uses.json_text = true;
                return Some((text, self.after_call(open)));
            }
            [Word(name), Sign(sign @ ("." | ":")), Word(method), Sign("("), ..] => {
                (bean(format_name!("{name}{sign}{method}")), at + 3)
            }
            [Word(name), Sign("("), ..] => (Some(bean(Name::new(name))?), at + 1),
            _ => (None, 0),
        };
        if let Some(bean) = bean {
            return Some((bean, self.after_call(open)));
        }
        let Word(name) = self.tokens[at] else { return None };
        let is_prefix = matches!(self.tokens[at + 1..], [Sign(":"), Word(_), Sign("("), ..]);
        let is_class = self.is_script
            && (name.starts_with(char::is_uppercase) || matches!(name, "java" | "org" | "com" | "groovy"))
            && matches!(self.tokens[at + 1..], [Sign(".") | Word(_), ..]);
        let unknown = match self.locals.get(name) {
            Some(alias) => (*alias)?,
            None if is_prefix || is_class || is_keyword(name) => return None,
            None => self.clues.variable_named(name).unknown,
        };
        Some((unknown, at + 1))
    }

    /// Follows one `.field`, `[index]` or `.method()`.
    fn member(&mut self, of: UnknownId, at: usize) -> Option<(UnknownId, usize)> {
        let (method, argument) = match &self.tokens[at..] {
            [Sign("["), Literal(Value::Text(name)), Sign("]"), ..] => {
                return Some((self.clues.field(of, name), at + 3));
            }
            [Sign("["), _, Sign("]"), ..] => return Some((self.clues.element(of), at + 3)),
            [Sign("."), Word(method), Sign("("), Literal(argument), ..] => (*method, Some(argument.clone())),
            [Sign("."), Word(method), Sign("(" | "{"), ..] => (*method, None),
            [Sign("."), Word("length"), ..] => {
                self.measure(of, at + 2);
                return None;
            }
            [Sign("."), Word(name), ..] => return Some((self.clues.field(of, name), at + 2)),
            _ => return None,
        };
        let end = self.after_call(at + 2);
        self.clues.unknowns[of].uses.json |=
            matches!(method, "prop" | "hasProp" | "elements" | "jsonPath" | "path" | "has");
        match method {
            "numberValue" | "asInt" | "intValue" => self.clues.unknowns[of].hints.push(1.into()),
            "boolValue" | "asBoolean" | "booleanValue" => self.clues.unknowns[of].hints.push(true.into()),
            _ => {}
        }
        let property =
            method.strip_prefix("get").or(method.strip_prefix("is")).filter(|it| it.starts_with(char::is_uppercase));
        let next = match (method, argument) {
            ("prop" | "get" | "path", Some(Value::Text(name))) => self.clues.field(of, &name),
            ("jsonPath", Some(Value::Text(path))) => {
                let names = path.split('.').skip(1).take(DEEPEST);
                names.fold(of, |of, name| self.clues.field(of, name))
            }
            ("get" | "first" | "last", _) => self.clues.element(of),
            (
                "value" | "stringValue" | "boolValue" | "numberValue" | "asText" | "toString" | "trim" | "getValue"
                | "asInt" | "asBoolean" | "intValue" | "booleanValue" | "toLowerCase" | "toUpperCase" | "name",
                _,
            ) => of,
            ("length", _) => {
                if let [_, Literal(Value::Int(length @ 0..=200)), ..] = self.tokens[end..] {
                    let text = |length: i32| Value::text("x".repeat(length.max(0) as usize));
                    [length + 1, length, length - 1]
                        .map(text)
                        .iter()
                        .for_each(|it| self.clues.unknowns[of].compared_with(it));
                }
                return None;
            }
            ("size" | "isEmpty", _) => {
                self.measure(of, end);
                return None;
            }
            ("elements" | "each" | "collect" | "forEach" | "stream", _) => {
                self.clues.element(of);
                if method == "elements" { of } else { return None }
            }
            ("hasProp" | "has" | "containsKey", Some(Value::Text(name))) => {
                let field = self.clues.field(of, &name);
                self.clues.unknowns[field].uses.optional = true;
                self.scan.touched.push(field);
                return None;
            }
            ("equals" | "equalsIgnoreCase" | "contains" | "startsWith" | "endsWith" | "includes", Some(argument)) => {
                self.clues.unknowns[of].compared_with(&argument);
                return None;
            }
            (_, Some(_)) => return None,
            _ => {
                let mut letters = property?.chars();
                self.clues.field(of, &letters.next()?.to_lowercase().chain(letters).collect::<String>())
            }
        };
        Some((next, end))
    }

    /// The size of a list is taken, and perhaps compared with what stands at this position.
    fn measure(&mut self, list: UnknownId, at: usize) {
        let size = match &self.tokens[at.min(self.tokens.len())..] {
            [sign, Literal(size), ..] if compares(sign) => size.as_i64().filter(|size| *size < LONGEST).unwrap_or(0),
            _ => 0,
        };
        self.clues.element(list);
        self.clues.unknowns[list].lengths.extend((size - 1..=size + 1).filter_map(|it| usize::try_from(it).ok()));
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

    fn note_use(&mut self, id: UnknownId, start: usize, mut end: usize) {
        match (&self.tokens[..start], &self.tokens[end..]) {
            ([.., Word("count"), Sign("(")], _) => return self.measure(id, end + 1),
            ([.., Word("list"), Word("contains"), Sign("(")], [Sign(","), Literal(value), ..]) => {
                let element = self.clues.element(id);
                self.scan.touched.push(element);
                return self.clues.unknowns[element].compared_with(value);
            }
            // A default leaves a value that is there as it is.
            (_, [Sign("?"), Sign(":" | "?"), Literal(_), Sign(")"), sign, ..]) if compares(sign) => end += 4,
            // A conversion leaves a value much as it is.
            ([.., Sign("(")], [Sign(")"), sign, ..]) if compares(sign) => end += 1,
            _ => {}
        }
        // In a script, `a || b` mostly gives a default.
        let is_script = self.is_script;
        let joins = |token: &Token<'_>| {
            matches!(token, Sign("&" | "!") | Word("and" | "or" | "not")) || !is_script && *token == Sign("|")
        };
        let unknown = &mut self.clues.unknowns[id];
        let before = match &self.tokens[..start] {
            [.., Sign("=")] if self.is_script => &[],
            before => before,
        };
        match (before, &self.tokens[end..]) {
            (_, [Word("between"), Literal(low), _, Literal(high), ..]) => {
                unknown.uses.ordered = true;
                [low, high].into_iter().for_each(|value| unknown.compared_with(value));
            }
            (_, [sign, Literal(value), ..]) | ([.., Literal(value), sign], _) if compares(sign) => {
                unknown.uses.ordered |= orders(sign);
                self.scan.is_opaque |= orders(sign) && value.as_f64().is_none();
                unknown.compared_with(value);
            }
            (_, [sign, Word("date"), ..]) if compares(sign) => {
                let texts = self.tokens[end..]
                    .iter()
                    .take(6)
                    .filter_map(|it| if let Literal(it) = it { it.as_str() } else { None });
                texts.filter_map(|text| text.parse().ok()).for_each(|time| unknown.compared_with(&Value::Date(time)));
            }
            ([.., Literal(value), Sign("."), Word("equals" | "equalsIgnoreCase"), Sign("(")], _)
            | ([.., Word("contains" | "with" | "equals" | "eq" | "ne"), Sign("(")], [Sign(","), Literal(value), ..]) => {
                unknown.compared_with(value);
            }
            (_, [Word("in"), Sign("(" | "["), rest @ ..]) => {
                self.scan.is_opaque = true;
                for token in rest.iter().take_while(|token| !matches!(token, Sign(")" | "]"))) {
                    match token {
                        Literal(value) => unknown.compared_with(value),
                        other => unknown.uses.ordered |= *other == Sign("."),
                    }
                }
            }
            ([.., Word("setAssignee"), Sign("(")], _) => unknown.uses.text = true,
            ([.., Word("empty")], _) | ([.., Word("empty"), Sign("(")], _) => unknown.uses.nullable = true,
            ([.., Word("defined" | "exists"), Sign("(")], _) => unknown.uses.optional = true,
            (_, [sign, ..]) | ([.., sign], _) if orders(sign) => {
                (unknown.uses.number, unknown.uses.ordered, self.scan.is_opaque) = (true, true, true);
            }
            (_, [Sign("*" | "/" | "-" | "%"), ..] | [Sign("+"), Literal(Value::Int(_) | Value::Double(_)), ..])
            | ([.., Sign("*" | "/" | "-" | "%")], _) => {
                unknown.uses.number = true;
                // What is compared is the result, but its constant is a good guess at the operand.
                let mut rest = self.tokens[end..].windows(2).take(6);
                if let Some([_, Literal(value)]) = rest.find(|pair| compares(&pair[0])) {
                    unknown.borrowed.push(value.clone());
                }
            }
            ([.., Word("in")], _) | ([.., Word("sum"), Sign("(")], _) => _ = self.clues.element(id),
            (_, [Sign("."), Word("equals" | "equalsIgnoreCase"), Sign("("), Word(_), ..])
            | ([.., Word("equals" | "equalsIgnoreCase"), Sign("(")], [Sign(")"), ..]) => {
                (unknown.uses.compared, self.scan.is_opaque) = (true, true);
            }
            (_, [Sign("."), ..]) => {}
            (_, [sign, ..]) | ([.., sign], _) if compares(sign) => {
                (unknown.uses.compared, self.scan.is_opaque) = (true, true)
            }
            ([.., Word("if" | "while" | "not"), Sign("(")], [Sign(")"), ..])
            | ([.., Word("if")], _)
            | (_, [Sign("?"), Literal(_) | Word(_), ..]) => unknown.uses.flag = true,
            (_, [sign, ..]) | ([.., sign], _) if joins(sign) => unknown.uses.flag = true,
            _ => self.scan.bare.push(id),
        }
    }
}
