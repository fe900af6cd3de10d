//! DMN decisions: read once, then evaluated as the standard, Camunda 7, Camunda 8 or Flowable would.

mod analysis;
mod camunda7;
mod cell;
mod decided;
mod explain;
mod flowable;
mod graph;
mod hit_policy;
mod model;
mod read;
mod sieve;
mod table;

pub use decided::Decided;

use model::{Element, Kind, Logic, Vendor};
use runthrough_core::{Dialect, ModelId, Name, Outline, What};
use runthrough_feel::{Definition, Machine};
use runthrough_java::{Context, Thrown};
use runthrough_source::{Diagnostic, SourceFile};

/// The decisions of some files, which may import one another.
#[derive(Debug)]
pub struct Decisions {
    first: ModelId,
    elements: Vec<Element>,
    /// Each outline, with the index of its element.
    models: Vec<(usize, Outline)>,
    /// What FEEL hands back to us, by index.
    logic: Vec<Logic>,
    definitions: Vec<Definition>,
}

impl Decisions {
    /// Without a `dialect`, each file's namespaces tell whose it is; one that names no vendor follows the standard.
    pub fn read(files: &[&SourceFile], dialect: Option<Dialect>, first: ModelId) -> (Decisions, Vec<Diagnostic>) {
        read::read(files, dialect, first)
    }

    /// Their ids count up from `first`.
    pub fn outlines(&self) -> Vec<Outline> {
        self.models.iter().map(|(_, outline)| outline.clone()).collect()
    }

    fn element_of(&self, model: ModelId) -> usize {
        self.models[(model.0 - self.first.0) as usize].0
    }

    /// The first of a caller's names that the standard computes for this decision, and so never reads from them.
    pub fn computed_among<'n>(&self, model: ModelId, mut names: impl Iterator<Item = &'n Name>) -> Option<&'n Name> {
        let index = self.element_of(model);
        let element = &self.elements[index];
        let is_decision = |index: usize| matches!(self.elements[index].kind, Kind::Decision(_));
        let builds_on_others = element.requirements.iter().any(|it| it.prefix.is_none() && is_decision(it.element));
        if element.vendor != Vendor::Standard || !is_decision(index) || !builds_on_others {
            return None;
        }
        let required = self.in_order(&[index], |_| false);
        names.find(|name| {
            let mut bearers =
                required.iter().filter(|it| **it != index && self.elements[**it].variable == **name).peekable();
            bearers.peek().is_some() && bearers.all(|it| is_decision(*it))
        })
    }

    /// Evaluates a decision and those that it requires. With `explain`, notes tell why each table chose as it did.
    pub fn evaluate(
        &self,
        model: ModelId,
        context: &mut dyn Context,
        explain: bool,
        trace: &mut dyn FnMut(What),
    ) -> Result<Decided<'_>, Thrown> {
        let index = self.element_of(model);
        let vendor = self.elements[index].vendor;
        let machine = &mut Machine::new(vendor.flavour(), context, self, explain, trace);
        match vendor {
            Vendor::Standard | Vendor::Camunda8 => graph::decide(self, index, machine),
            Vendor::Camunda7 => camunda7::decide(self, index, machine),
            Vendor::Flowable => flowable::decide(self, index, machine),
        }
    }

    /// The gaps, overlaps and dead rules of every table.
    pub fn analyse(&self) -> Vec<Diagnostic> {
        analysis::analyse(self)
    }
}
