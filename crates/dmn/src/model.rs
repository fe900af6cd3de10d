//! The elements of a decision requirements graph.

use crate::Decisions;
use crate::cell::Cell;
use crate::table::Table;
use runthrough_core::Name;
use runthrough_feel::ast::Expr;
use runthrough_feel::{Flavour, Type};
use rustc_hash::FxHashSet;

/// Whose engine a file is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vendor {
    Standard,
    Camunda7,
    Camunda8,
    Flowable,
}

#[derive(Debug)]
pub(crate) struct Element {
    pub vendor: Vendor,
    pub key: Name,
    /// The name by which other elements read its value.
    pub variable: Name,
    /// Its name among all files, `namespace#name`, if another file imports it.
    pub qualified: Option<Name>,
    pub declared: Declared,
    pub requirements: Vec<Requirement>,
    pub kind: Kind,
}

/// A `typeRef`: what the standard makes of it, and the text that the vendors go by.
#[derive(Debug, Clone)]
pub(crate) struct Declared {
    pub feel: Type,
    pub text: Name,
}

#[derive(Debug, Clone)]
pub(crate) struct Requirement {
    pub element: usize,
    /// The name of the import through which it is seen.
    pub prefix: Option<Name>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    /// Input data, or a decision without logic, whose value the caller gives.
    Given,
    Decision(Expr),
    /// A business knowledge model: the function.
    Knowledge(Expr),
    /// A decision service: a function whose body is a [`Logic::Service`].
    Service(Expr, Service),
}

#[derive(Debug)]
pub(crate) struct Service {
    /// Input data first, then input decisions, as its parameters are ordered.
    pub inputs: Vec<usize>,
    pub encapsulated: Vec<usize>,
    pub outputs: Vec<usize>,
}

#[derive(Debug)]
pub(crate) enum Logic {
    Table(Box<Table>),
    /// A literal expression in another language than FEEL, or one that does not parse.
    Cell(Cell),
    /// The index of the service's element.
    Service(usize),
}

impl Vendor {
    pub fn flavour(self) -> Flavour {
        match self {
            Vendor::Standard | Vendor::Flowable => Flavour::Standard,
            Vendor::Camunda7 => Flavour::Camunda7,
            Vendor::Camunda8 => Flavour::Camunda8,
        }
    }
}

impl Declared {
    pub const ANY: Declared = Declared { feel: Type::Any, text: Name::new_static("") };
}

impl Decisions {
    /// The table that is the whole of this element's logic.
    pub(crate) fn table_of(&self, element: usize) -> Option<&Table> {
        let Kind::Decision(Expr::Hosted(index)) = &self.elements[element].kind else { return None };
        if let Logic::Table(table) = &self.logic[*index as usize] { Some(table) } else { None }
    }

    /// These elements and all that they require, each once and after its own requirements.
    /// What an element that `is_given` requires is left out.
    pub(crate) fn in_order(&self, roots: &[usize], is_given: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<(usize, bool)> = roots.iter().rev().map(|root| (*root, false)).collect();
        while let Some((element, is_ready)) = pending.pop() {
            if is_ready {
                order.push(element);
            } else if !is_given(element) && seen.insert(element) {
                pending.push((element, true));
                pending
                    .extend(self.elements[element].requirements.iter().rev().map(|required| (required.element, false)));
            }
        }
        order
    }
}
