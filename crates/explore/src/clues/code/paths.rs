//! Following a path such as `order.lines[0].sku` to the unknown that it names.

use super::{Scanner, is_keyword};
use crate::clues::UnknownId;
use crate::clues::tokens::Token::{Literal, Sign, Word};
use crate::clues::unknown::DEEPEST;
use runthrough_core::{Name, Value, format_name};

impl Scanner<'_, '_> {
    /// The unknown that the path beginning here leads to, and where the path ends.
    pub(super) fn chain(&mut self, start: usize, depth: usize) -> Option<(UnknownId, usize)> {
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
}
