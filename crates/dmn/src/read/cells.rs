//! Compiles the text of cells and literal expressions, and points at their syntax errors.

use super::Reader;
use super::item_definitions::defined;
use crate::cell::{Cell, Code};
use crate::flowable::forms;
use crate::model::Vendor;
use runthrough_feel::Syntax;
use runthrough_feel::ast::Tests;
use runthrough_script::Script;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Severity, one_line};

/// The text of an expression's element.
pub(super) fn text(node: Node<'_, '_>) -> String {
    xml::child(node, "text").map(xml::text).unwrap_or_default()
}

/// The place in the XML of a byte of an element's text, past entities, CDATA marks and carriage returns.
fn locate(xml: &str, element: usize, mut offset: usize) -> usize {
    let mut at = xml[element..].find('>').map_or(element, |end| element + end + 1);
    let mut in_cdata = false;
    loop {
        let rest = &xml[at..];
        let through = |end: &str| rest.find(end).map_or(1, |found| found + end.len());
        let (raw, decoded) = match rest.chars().next() {
            _ if rest.starts_with(if in_cdata { "]]>" } else { "<![CDATA[" }) && (offset > 0 || !in_cdata) => {
                in_cdata = !in_cdata;
                (if in_cdata { 9 } else { 3 }, 0)
            }
            _ if !in_cdata && rest.starts_with("<!--") => (through("-->"), 0),
            _ if rest.starts_with("\r\n") => (1, 0),
            Some('&') if !in_cdata && offset > 0 => (through(";"), 1),
            Some(letter) if offset > 0 && (in_cdata || letter != '<') => (letter.len_utf8(), letter.len_utf8()),
            _ => return at,
        };
        (at, offset) = (at + raw, offset.saturating_sub(decoded));
    }
}

/// Why a text does not compile, and at which byte.
type Mistake = (usize, String);

impl<'a> Reader<'a> {
    fn with_syntax<T>(&self, parse: impl FnOnce(Syntax<'_>) -> T) -> T {
        let (units, unit) = (self.units, self.unit);
        let seen = || unit.imports.iter().map(|(_, index)| &units[*index]).chain([unit]);
        let names: Vec<_> = seen().map(|unit| &unit.names).chain([&self.names]).collect();
        let properties: Vec<_> = seen().map(|unit| &unit.properties).collect();
        parse(Syntax {
            flavour: unit.vendor.flavour(),
            names: &names,
            properties: &properties,
            types: &|name| defined(units, unit, name),
        })
    }

    /// A list of allowed values. The vendors do not enforce theirs, so a mistake there is none.
    pub(super) fn tests(&mut self, node: Node<'a, 'a>) -> Option<Tests> {
        let text = Some(text(node)).filter(|text| !text.trim().is_empty())?;
        let parsed = self.with_syntax(|syntax| syntax.tests(&text));
        if let (Err(error), Vendor::Standard) = (&parsed, self.unit.vendor) {
            self.compiled(node, &text, "the allowed values", Err((error.offset, error.message.clone())));
        }
        parsed.ok()
    }

    /// `what` names the cell for a message. An input entry is unary tests if it is in FEEL.
    pub(super) fn cell(&mut self, node: Node<'a, 'a>, what: &dyn Fn() -> String, is_input_entry: bool) -> Cell {
        let text = text(node);
        let language = node.attribute("expressionLanguage").or(self.unit.root.attribute("expressionLanguage"));
        let language = language.unwrap_or("feel").to_lowercase();
        let code = match language.as_str() {
            _ if text.trim().is_empty() => Ok(Code::Empty),
            _ if language.contains("feel") || self.unit.vendor == Vendor::Camunda8 => self
                .with_syntax(|syntax| {
                    if is_input_entry {
                        syntax.tests(&text).map(Code::Tests)
                    } else {
                        syntax.expression(&text).map(Code::Feel)
                    }
                })
                .map(|code| if let Code::Tests(Tests::Any) = code { Code::Empty } else { code })
                .map_err(|error| (error.offset, error.message)),
            "juel" if text.trim().starts_with("${") || text.trim().starts_with("#{") => juel(&text, 0),
            "juel" => juel(&format!("${{{text}}}"), 2),
            "groovy" | "javascript" | "js" | "ecmascript" => self.script(node, &language, &text),
            "python" | "jython" | "ruby" | "jruby" | "graal.js" => Ok(self.foreign(node, &language)),
            _ if self.unit.vendor == Vendor::Standard => Ok(self.foreign(node, &language)),
            _ => Err((0, format!("Unable to find script engine for expression language '{language}'"))),
        };
        code.iter().for_each(|code| self.check_names(node, code));
        let what = if code.is_err() { what() } else { String::new() };
        self.compiled(node, &text, &what, code)
    }

    /// `source` is the JUEL that Flowable makes of the cell, which ends in the cell's text or is that text.
    pub(super) fn flowable_cell(&mut self, node: Node<'a, 'a>, what: &str, source: Option<String>) -> Cell {
        let text = text(node);
        let added =
            |source: &str| if forms::is_wrapped(&text) { 0 } else { source.len().saturating_sub(text.len() + 1) };
        self.compiled(node, &text, what, source.map_or(Ok(Code::Empty), |source| juel(&source, added(&source))))
    }

    fn script(&mut self, node: Node<'a, 'a>, language: &str, text: &str) -> Result<Code, Mistake> {
        let script = Script::new(language, text);
        match script.problem() {
            Some(problem) if !problem.unsupported => {
                return Err((
                    text.split_inclusive('\n').take(problem.line.saturating_sub(1) as usize).map(str::len).sum(),
                    problem.message,
                ));
            }
            Some(problem) => {
                self.report(Severity::Unsupported, node, problem.message, "test this decision on a live engine")
            }
            None => {}
        }
        Ok(Code::Script(Box::new(script)))
    }

    fn foreign(&mut self, node: Node<'a, 'a>, language: &str) -> Code {
        let message = format!("expressions in `{language}` cannot be run here");
        self.report(Severity::Unsupported, node, message, "write it in FEEL, or test this decision on a live engine");
        Code::Foreign(language.into())
    }

    fn compiled(&mut self, node: Node<'a, 'a>, text: &str, what: &str, code: Result<Code, Mistake>) -> Cell {
        let (file, holder) = (self.unit.file, xml::child(node, "text").unwrap_or(node).range().start);
        let code = code.unwrap_or_else(|(offset, message)| {
            let shown = one_line(text);
            let shown = &shown[..shown.floor_char_boundary(60)];
            let error =
                file.error(locate(&file.text, holder, offset), format!("cannot read `{shown}` in {what}: {message}"));
            let words = format!("failed to parse expression at {error}");
            self.diagnostics.push(match self.unit.vendor {
                Vendor::Standard | Vendor::Camunda8 => error.remedy("mend the expression"),
                _ => error
                    .severity(Severity::Warning)
                    .remedy("mend it: the engine deploys the model, but fails whenever it reaches this cell"),
            });
            Code::Broken(words)
        });
        Cell { code, text: text.into(), line: file.line(holder) }
    }
}

/// The first `added` bytes are not the user's.
fn juel(source: &str, added: usize) -> Result<Code, Mistake> {
    runthrough_juel::Expression::parse(source)
        .map(Code::Juel)
        .map_err(|error| (error.offset.saturating_sub(added), error.message))
}
