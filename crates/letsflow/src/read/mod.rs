//! From a file to a model: parse, validate, normalise, compile.

mod aliases;
mod library;
mod normalise;
pub mod tags;
mod validate;

use crate::js::Js;
use crate::model::Model;
use crate::{analyse, outline};
use runthrough_core::{Name, Outline, Value};
use runthrough_source::yaml::{self, Node, Position};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A model's file as it was written, and what has been found wrong in it.
pub struct Document<'a> {
    pub file: &'a Path,
    tree: Node,
    /// The position of each state in the tree's map, which may be long.
    states: FxHashMap<Name, usize>,
    pub value: Value,
    pub findings: Vec<Diagnostic>,
}

/// The keys and positions that lead to a part of a document.
pub type Route = [Name];

pub fn route(parent: &Route, key: impl ToString) -> Vec<Name> {
    parent.iter().cloned().chain([key.to_string().into()]).collect()
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a SourceFile) -> Result<Document<'a>, Diagnostic> {
        // The YAML reader would let pass what LetsFlow's JSON reader refuses, such as a comma too many.
        if file.path.extension().is_some_and(|ending| ending == "json")
            && let Err(error) = serde_json::from_str::<serde_json::Value>(&file.text)
        {
            let message = format!("this is not valid JSON: {error}");
            return Err(Diagnostic::error(&file.path, message).at(error.line() as u32, error.column() as u32));
        }
        let tree = yaml::parse(file)?;
        let states = tree.get("states").and_then(Node::map).unwrap_or_default();
        let states = states.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        Ok(Document { file: &file.path, value: tags::value(&tree), tree, states, findings: Vec::new() })
    }

    /// Where the part stands, or the nearest part above it that is in the file.
    pub fn position(&self, route: &Route) -> Position {
        let (mut node, mut position) = (&self.tree, self.tree.start);
        for (level, key) in route.iter().enumerate() {
            let entry = node.map().and_then(|entries| match level == 1 && route[0] == "states" {
                true => entries.get(*self.states.get(key)?),
                false => entries.iter().find(|entry| entry.key == *key),
            });
            let item = || node.list()?.get(key.parse::<usize>().ok()?);
            // Tags and the one-item spellings of lists make levels that the file does not have.
            (node, position) =
                entry.map(|e| (&e.value, e.start)).or(item().map(|i| (i, i.start))).unwrap_or((node, position));
        }
        position
    }

    pub fn report(&mut self, severity: Severity, route: &Route, message: impl Into<String>, remedy: impl Into<String>) {
        let at = self.position(route);
        let mut finding = Diagnostic::error(self.file, message).at(at.line, at.column).severity(severity);
        finding.remedy = Some(remedy.into()).filter(|remedy| !remedy.is_empty());
        if self.findings.last() != Some(&finding) {
            self.findings.push(finding);
        }
    }

    pub fn error(&mut self, route: &Route, message: impl Into<String>, remedy: impl Into<String>) {
        self.report(Severity::Error, route, message, remedy);
    }

    pub fn warn(&mut self, route: &Route, message: impl Into<String>, remedy: impl Into<String>) {
        self.report(Severity::Warning, route, message, remedy);
    }

    fn is_valid(&self) -> bool {
        !self.findings.iter().any(Diagnostic::is_error)
    }
}

/// Gives the file of a schema, by the model that names it and its path below `schemas/`.
pub type SchemaFiles<'a> = dyn Fn(&Path, &str) -> Option<Result<SourceFile, Diagnostic>> + 'a;

/// The model, unless the findings hold an error. If it is valid, `thorough` gives the
/// findings that only `check` reports in place of the others.
pub fn read(file: &SourceFile, schemas: &SchemaFiles, thorough: bool) -> (Option<(Model, Outline)>, Vec<Diagnostic>) {
    let mut document = match Document::parse(file) {
        Ok(document) => document,
        Err(error) => return (None, vec![error]),
    };
    validate::validate(&mut document);
    if !document.is_valid() {
        return (None, document.findings);
    }
    let (shared, unmarked) = aliases::as_shared(&document);
    let scenario = normalise::normalise(&shared);
    let library = library::load(&mut document, &scenario, schemas);
    library::check_schemas(&mut document, &scenario, &library);
    if !document.is_valid() {
        return (None, document.findings);
    }
    let model = Model::new(scenario, library);
    if thorough {
        document.findings.clear();
        aliases::warn(&mut document, &unmarked);
        analyse::analyse(&mut document, &model);
    }
    let mut dropped = Vec::new();
    tags::dropped(&document.tree, &mut dropped);
    document.findings.extend(dropped.into_iter().map(|(tag, at)| {
        let warning =
            Diagnostic::error(&file.path, format!("LetsFlow drops the tag `{tag}` here, so it has no effect"));
        let remedy = "check its spelling and the kind of value after it; quote a text that begins with `!`";
        warning.at(at.line, at.column).severity(Severity::Warning).remedy(remedy)
    }));
    let outline = outline::outline(&document, &model);
    (Some((model, outline)), document.findings)
}

/// Where the transition at this position of a normalised state was written.
pub fn transition_route(document: &Document, state: &Name, index: usize) -> Vec<Name> {
    let written = document.value.at("states").at(state);
    let own = written.get("transitions").map_or(usize::from(written.has("goto")), |list| list.items().len());
    let (state, index) = if index < own { (state.clone(), index) } else { ("*".into(), index - own) };
    route(&["states".into(), state, "transitions".into()], index)
}
