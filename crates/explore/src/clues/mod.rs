//! What the models' text says about the data that they read.

mod code;
mod machine;
mod model;
mod table;
mod tokens;
mod unknown;

pub(crate) use machine::Responses;
pub(crate) use table::Table;
pub(crate) use unknown::{Basis, Candidate, Choices, Form, UnknownId, choice, choose};

use crate::shape::Document;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use runthrough_core::{Catalog, CodeKind, Name, NodeId, Value};
use runthrough_source::SourceFile;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use unknown::Unknown;

#[derive(Debug, Default)]
pub(crate) struct Clues {
    unknowns: Vec<Unknown>,
    variables: FxHashMap<Name, Variable>,
    /// By their keys in `beans`.
    pub beans: IndexMap<Name, UnknownId>,
    notes: FxHashMap<NodeId, Note>,
    /// What belongs to no node of a process: decisions, cases, script files and properties.
    pub anywhere: Note,
    /// A value, one that is made from it, and whether that is a copy.
    links: Vec<(UnknownId, UnknownId, bool)>,
    phrases: Vec<String>,
    pub tables: Vec<Table>,
    pub responses: Responses,
    /// A name such as `response` that several activities give, each with a content of its own.
    pub results: FxHashMap<(NodeId, Name), UnknownId>,
    /// Scripts that set their variables through the application's functions, and so need a mock to have any effect.
    pub hollow: Vec<NodeId>,
    /// The classes whose values the models work out, so that their candidates say little.
    pub computed: FixedBitSet,
    /// The classes that have more than one telling value.
    pub branching: FixedBitSet,
    /// The classes that the user's properties look at.
    pub watched: FixedBitSet,
    /// Some code takes all variables at once.
    pub reads_all: bool,
    pub needs_initiator: bool,
    pub needs_business_key: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Variable {
    pub unknown: UnknownId,
    /// Only the model gives it a value, as to the element of a loop.
    pub is_internal: bool,
    /// A mapping copies something into it.
    pub is_copy: bool,
    /// The nodes that set it for the instance, without reading it.
    pub setters: Vec<NodeId>,
}

/// What one node does with data, together with the flows that leave it and the events on its border.
#[derive(Debug, Clone, Default)]
pub(crate) struct Note {
    /// The unknowns that it looks at, and those that it only passes on.
    pub reads: FixedBitSet,
    pub copies: FixedBitSet,
    /// By their classes: what its conditions read, all that its text names, and what it may set.
    pub tests: FixedBitSet,
    pub mentions: FixedBitSet,
    pub writes: FixedBitSet,
    /// The variables of its form, if it declares one.
    pub form: Vec<Name>,
    /// The values that its conditions name.
    pub constants: Vec<Value>,
    /// One of its conditions does more than compare variables with constants.
    pub is_opaque: bool,
}

impl Clues {
    /// `others` are scripts and state machines. Also gives the variables that each of `properties` names.
    pub fn gather(
        catalog: &Catalog,
        documents: &[Document<'_>],
        others: &[&SourceFile],
        properties: &[&str],
    ) -> (Clues, Vec<Vec<Name>>) {
        let mut clues = Clues::default();
        let beans = catalog.code();
        for key in beans.filter(|code| code.kind == CodeKind::Bean && code.needs_mock).filter_map(|it| it.keys.first())
        {
            if !clues.beans.contains_key(key) {
                let unknown = clues.fresh(None);
                clues.beans.insert(key.clone(), unknown);
            }
        }
        for text in documents.iter().map(|it| it.xml.input_text()).chain(others.iter().map(|it| it.text.as_str())) {
            clues.needs_initiator |= text.contains("initiator=") || text.contains("authenticatedUserId");
            clues.needs_business_key |= text.contains("BusinessKey");
            clues.reads_all |= text.contains("getVariables") || text.contains("getVariableNames");
        }
        clues.read_models(documents);
        let (machines, scripts): (Vec<&SourceFile>, Vec<_>) =
            others.iter().copied().partition(|file| catalog.models.iter().any(|outline| outline.file == file.path));
        machines.iter().for_each(|file| clues.responses.read(file));
        for script in &scripts {
            let scan = code::scan(&mut clues, &script.text, true);
            scan.touched.iter().for_each(|unknown| clues.anywhere.reads.grow_and_insert(*unknown));
        }
        let named = properties.iter().map(|text| clues.read_property(text)).collect();
        documents.iter().for_each(|document| clues.read_mentions(document));
        for script in &scripts {
            let classes = clues.classes_in(&script.text);
            clues.anywhere.mentions.union_with(&classes);
            clues.computed.union_with(&classes);
        }
        clues.conclude();
        (clues, named)
    }

    fn read_property(&mut self, text: &str) -> Vec<Name> {
        let scan = code::scan(self, text, false);
        scan.bare.iter().for_each(|unknown| self.unknowns[*unknown].uses.flag |= scan.whole.is_some());
        scan.touched.iter().for_each(|unknown| self.anywhere.reads.grow_and_insert(*unknown));
        let classes = self.classes_in(text);
        self.anywhere.mentions.union_with(&classes);
        self.watched.union_with(&classes);
        let is_read = |word: &&str| self.variable(word).is_some_and(|it| scan.touched.contains(&it.unknown));
        words(text).filter(is_read).map(Name::from).collect()
    }

    fn conclude(&mut self) {
        let links = std::mem::take(&mut self.links);
        // Twice over reaches back through most chains of mappings.
        for &(source, target, is_copy) in links.iter().rev().chain(&links).filter(|link| link.0 != link.1) {
            let target = self.unknowns[target].clone();
            self.unknowns[source].feeds(&target, is_copy);
            self.computed.grow_and_insert(target.class);
        }
        // A result that nothing looks at is best left null.
        self.beans.values().for_each(|bean| self.unknowns[*bean].hints.push(Value::Null));
        self.unknowns.iter_mut().for_each(Unknown::list_candidates);
        for (source, ..) in links.into_iter().filter(|link| link.2 && link.0 != link.1) {
            let parts = self.parts(source, &Choices::new());
            for note in self.notes.values_mut().filter(|note| note.reads.contains(source)) {
                parts.iter().for_each(|part| note.reads.grow_and_insert(*part));
            }
        }
        for unknown in &self.unknowns {
            if unknown.telling > 1 {
                self.branching.grow_and_insert(unknown.class);
            }
            if unknown.is_full() {
                self.computed.grow_and_insert(unknown.class);
            }
        }
        // A name that is no single word cannot be looked for in the text.
        for (_, variable) in self.variables.iter().filter(|(name, _)| words(name).next() != Some(name.as_str())) {
            self.anywhere.mentions.grow_and_insert(self.unknowns[variable.unknown].class);
        }
    }

    fn fresh(&mut self, whole: Option<UnknownId>) -> UnknownId {
        let id = self.unknowns.len();
        self.unknowns.push(Unknown { class: whole.map_or(id, |whole| self.class(whole)), ..Unknown::default() });
        id
    }

    fn variable_named(&mut self, name: &str) -> &mut Variable {
        let unknown = self.variable(name).map(|it| it.unknown).unwrap_or_else(|| self.fresh(None));
        self.variables.entry(name.into()).or_insert(Variable { unknown, ..Variable::default() })
    }

    fn field(&mut self, of: UnknownId, name: &str) -> UnknownId {
        let field = self.unknowns[of].fields.get(name).copied().unwrap_or_else(|| self.fresh(Some(of)));
        self.unknowns[of].fields.insert(name.into(), field);
        field
    }

    fn element(&mut self, of: UnknownId) -> UnknownId {
        let element = self.unknowns[of].element.unwrap_or_else(|| self.fresh(Some(of)));
        *self.unknowns[of].element.insert(element)
    }

    fn note_mut(&mut self, node: Option<NodeId>) -> &mut Note {
        match node {
            Some(node) => self.notes.entry(node).or_default(),
            None => &mut self.anywhere,
        }
    }

    fn classes_in(&self, text: &str) -> FixedBitSet {
        words(text).filter_map(|word| Some(self.class(self.variable(word)?.unknown))).collect()
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Name, &Variable)> {
        self.variables.iter()
    }

    pub fn class(&self, unknown: UnknownId) -> UnknownId {
        self.unknowns[unknown].class
    }

    /// Whether a form lists this value.
    pub fn allows(&self, unknown: UnknownId, value: &Value) -> bool {
        self.unknowns[unknown].allowed.contains(value)
    }

    pub fn note(&self, node: NodeId) -> Option<&Note> {
        self.notes.get(&node)
    }

    /// All candidates, and how many of the first are telling.
    pub fn candidates(&self, unknown: UnknownId) -> (&[Candidate], usize) {
        (&self.unknowns[unknown].candidates, self.unknowns[unknown].telling)
    }

    pub fn chosen(&self, unknown: UnknownId, choices: &Choices) -> &Candidate {
        &self.unknowns[unknown].candidates[choice(choices, unknown)]
    }

    /// `None` if the choice is to give no value.
    pub fn value(&self, unknown: UnknownId, choices: &Choices) -> Option<Value> {
        unknown::value(&self.unknowns, unknown, choices, &mut Vec::new(), false)
    }

    /// An unknown and the parts that these choices leave it, each after its whole.
    pub fn parts(&self, unknown: UnknownId, choices: &Choices) -> SmallVec<[UnknownId; 4]> {
        let (mut parts, mut next): (SmallVec<[UnknownId; 4]>, _) = (smallvec![unknown], 0);
        while let Some(&id) = parts.get(next) {
            if matches!(self.chosen(id, choices).form, Form::Composite(_, 1..)) {
                for part in self.unknowns[id].fields.values().chain(&self.unknowns[id].element) {
                    if !parts.contains(part) {
                        parts.push(*part);
                    }
                }
            }
            next += 1;
        }
        parts
    }

    /// The parts of an unknown that this node looks at; all of them, if its text does not tell.
    pub fn parts_read(&self, at: Option<NodeId>, unknown: UnknownId, choices: &Choices) -> SmallVec<[UnknownId; 4]> {
        let (note, mut parts) = (at.and_then(|node| self.note(node)), self.parts(unknown, choices));
        let is_read = |id: UnknownId| note.is_some_and(|it| it.reads.contains(id)) || self.anywhere.reads.contains(id);
        if note.is_some_and(|note| note.copies.contains(unknown)) || parts.iter().any(|part| is_read(*part)) {
            parts.retain(|part| is_read(*part));
        }
        parts
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}
