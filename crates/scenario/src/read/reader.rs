//! The reader's state, and the plain shapes that all parts of a suite are made of.

use super::examples::Table;
use super::include::Document;
use super::mocks::MockSet;
use crate::{Place, Ref, suggestion};
use runthrough_core::{Name, Users};
use runthrough_source::yaml::{Entry, Kind, Node, Position};
use runthrough_source::{Diagnostic, did_you_mean, files_in, nearest};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

pub type Read<T> = Result<T, Diagnostic>;

/// Reads the parts of suites, which simulations share.
pub struct Reader {
    /// The file that the nodes being read come from.
    pub(super) file: Rc<Document>,
    pub(super) documents: FxHashMap<PathBuf, Rc<Document>>,
    /// The fragments and scenarios that are being included, outermost first.
    pub(super) including: Vec<(Rc<Document>, Name)>,
    pub(super) table: Option<Table>,
    pub(super) users: Users,
    /// The suite's mocks, if they are the same for all scenarios.
    pub(super) common_mocks: Option<MockSet>,
    /// What the scenarios of called children bring: their suites' mocks, and their own.
    pub(super) child_mocks: [MockSet; 2],
    pub(super) steps_read: u64,
    pub errors: Vec<Diagnostic>,
    pub(super) warnings: Vec<Diagnostic>,
    pub sources: Vec<PathBuf>,
    pub(super) expressions: Vec<(Name, Place)>,
    /// Whether values and delays may be generated.
    pub generates: bool,
}

impl Reader {
    pub fn new(path: &Path, tree: &Node) -> Reader {
        Reader {
            file: Rc::new(Document::new(path, tree.clone())),
            documents: FxHashMap::default(),
            including: Vec::new(),
            table: None,
            users: Users::default(),
            common_mocks: None,
            child_mocks: Default::default(),
            steps_read: 0,
            errors: Vec::new(),
            warnings: Vec::new(),
            sources: Vec::new(),
            expressions: Vec::new(),
            generates: false,
        }
    }

    pub fn begin_script(&mut self) {
        self.child_mocks = Default::default();
        self.steps_read = 0;
    }

    /// Keeps an error for later, so that one reading shows all faults.
    pub fn noting<T>(&mut self, result: Read<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub fn at(&self, position: Position) -> Place {
        Place { file: self.file.path.clone(), line: position.line, column: position.column }
    }

    pub fn place(&self, node: &Node) -> Place {
        self.at(node.start)
    }

    pub fn error(&self, node: &Node, message: impl Into<String>) -> Diagnostic {
        self.place(node).error(message)
    }

    /// A path that is relative to the current file.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.file.path.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/"))
    }

    /// The path of a further file that a node names.
    pub fn source(&mut self, node: &Node, name: &str) -> Read<PathBuf> {
        let path = self.fenced(node, self.beside(name))?;
        if !path.is_file() {
            return Err(self.no_file(node, &path));
        }
        if self.sources.last() != Some(&path) {
            self.sources.push(path.clone());
        }
        Ok(path)
    }

    /// The path, unless this process may not read there.
    pub(super) fn fenced(&self, node: &Node, path: PathBuf) -> Read<PathBuf> {
        match runthrough_source::fence::check(&path) {
            Ok(()) => Ok(path),
            Err(error) => Err(Diagnostic { remedy: error.remedy, ..self.error(node, error.message) }),
        }
    }

    pub fn no_file(&self, node: &Node, path: &Path) -> Diagnostic {
        let siblings = files_in(&path.with_file_name(""));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let remedy = match nearest(&name, siblings.iter().filter_map(|it| it.file_name()?.to_str())) {
            Some(sibling) => did_you_mean(sibling),
            None => "paths are relative to the suite's file".to_owned(),
        };
        self.error(node, format!("there is no file `{}`", path.display())).remedy(remedy)
    }

    /// Reads the value of a key, if the map has it.
    pub fn optional<T>(
        &mut self,
        map: &Node,
        key: &str,
        read: impl FnOnce(&mut Self, &Node) -> Read<T>,
    ) -> Read<Option<T>> {
        map.get(key).map(|node| read(self, node)).transpose()
    }

    /// Like [`optional`](Self::optional), but null, such as an empty cell of the examples, counts as absent.
    pub fn unless_null<T>(
        &mut self,
        map: &Node,
        key: &str,
        read: impl FnOnce(&mut Self, &Node) -> Read<T>,
    ) -> Read<Option<T>> {
        let Some(node) = self.optional(map, key, Self::fixed)? else { return Ok(None) };
        self.written(key, &node)?;
        (!node.is_null()).then(|| read(self, &node)).transpose()
    }

    /// Refuses a key that has nothing after it: `{a:1}` and `{a: x, y}` are slips that YAML reads as nulls.
    pub fn written(&self, key: &str, value: &Node) -> Read<()> {
        match &value.kind {
            Kind::Scalar { text, plain: true } if text.is_empty() => {
                let remedy = match key.contains(':') {
                    true => "put a space after the colon",
                    false => "give one (`null` for none), check the indentation below, or quote text that has a comma",
                };
                Err(self.error(value, format!("`{key}` has no value")).remedy(remedy))
            }
            _ => Ok(()),
        }
    }

    /// A map that has none but these keys.
    pub fn keyed(&mut self, node: &Node, what: &str, known: &[&str]) -> Read<Node> {
        let node = self.fixed(node)?;
        let Some(entries) = node.map() else {
            let remedy = format!("its keys are {}", known.join(", "));
            return Err(self.error(&node, format!("{what} must be a map, not {}", shape(&node))).remedy(remedy));
        };
        match entries.iter().find(|entry| !known.contains(&entry.key.as_str())) {
            Some(entry) => Err(self
                .at(entry.start)
                .error(format!("{what} has no key `{}`", entry.key))
                .remedy(suggestion(&entry.key, known.iter().copied(), "keys"))),
            None => Ok(node),
        }
    }

    /// The entries of a map whose keys are the user's.
    pub fn entries(&mut self, node: &Node) -> Read<Vec<Entry>> {
        let node = self.fixed(node)?;
        let entries = node.map().ok_or_else(|| self.misshapen(&node, "a map", "write `{name: value}`"))?;
        entries.iter().map(|entry| Ok(Entry { key: self.fixed_key(entry)?, ..entry.clone() })).collect()
    }

    pub fn list(&mut self, node: &Node) -> Read<Arc<[Node]>> {
        let node = self.fixed(node)?;
        match node.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.misshapen(&node, "a list", "write `[a, b]`, or begin each item's line with `- `")),
        }
    }

    /// A list, or a single item that stands for a list of one.
    pub fn one_or_more(&mut self, node: &Node) -> Read<Arc<[Node]>> {
        let node = self.fixed(node)?;
        Ok(match node.kind {
            Kind::List(items) => items,
            _ => Arc::new([node]),
        })
    }

    pub fn text(&mut self, node: &Node) -> Read<Name> {
        let node = self.fixed(node)?;
        // YAML takes the `!approved` of `!approved && x` for a tag, and what is left may well make sense.
        self.untagged(&node)?;
        match node.text() {
            Some(text) if !node.is_null() && !text.trim().is_empty() => Ok(text.clone()),
            _ => Err(self.misshapen(&node, "a text", "write one, in quotes if it has brackets, braces or `: `")),
        }
    }

    pub fn texts(&mut self, node: &Node) -> Read<Vec<Name>> {
        self.one_or_more(node)?.iter().map(|item| self.text(item)).collect()
    }

    pub fn reference<Id: PartialEq>(&mut self, node: &Node) -> Read<Ref<Id>> {
        Ok(Ref::new(self.text(node)?, self.place(node)))
    }

    pub fn references<Id: PartialEq>(&mut self, node: &Node) -> Read<Vec<Ref<Id>>> {
        self.one_or_more(node)?.iter().map(|item| self.reference(item)).collect()
    }

    pub fn flag(&mut self, node: &Node) -> Read<bool> {
        let node = self.fixed(node)?;
        node.value().as_bool().ok_or_else(|| self.misshapen(&node, "true or false", "write one of the two, unquoted"))
    }

    pub fn parsed<T: FromStr<Err = String>>(&mut self, node: &Node) -> Read<T> {
        self.text(node)?.parse().map_err(|message: String| self.error(node, message))
    }

    pub fn misshapen(&self, node: &Node, expected: &str, remedy: &str) -> Diagnostic {
        self.error(node, format!("expected {expected}, but found {}", shape(node))).remedy(remedy)
    }
}

fn shape(node: &Node) -> String {
    match &node.kind {
        Kind::Scalar { text, .. } if node.is_null() || text.trim().is_empty() => "nothing".to_owned(),
        Kind::Scalar { text, .. } => format!("`{}`", crate::shortened(text, 60)),
        Kind::List(_) => "a list".to_owned(),
        Kind::Map(_) => "a map".to_owned(),
    }
}
