//! A set of choreographies, read once, on which monitors are opened.

use crate::engine::Monitors;
use crate::message::Signature;
use crate::model::{Choreography, ParticipantIx};
use crate::projection::Projection;
use crate::{read, realisability};
use runthrough_core::{Catalog, Engine, Fault, ModelId, NodeKind, Outline, Platform, Setup};
use runthrough_source::{Diagnostic, SourceFile};
use std::sync::OnceLock;

pub struct Choreographies {
    catalog: Catalog,
    prepared: Vec<Prepared>,
    /// Overrules what scenarios say about evaluating variables and guards.
    pub evaluate_state: Option<bool>,
}

pub struct Prepared {
    pub id: ModelId,
    pub model: Choreography,
    /// The outline cut down to its participants, in the model's order.
    pub parties: Outline,
    pub has_identities: bool,
    projections: Vec<OnceLock<Projection>>,
}

impl Prepared {
    pub fn projection(&self, participant: ParticipantIx) -> &Projection {
        self.projections[participant].get_or_init(|| Projection::new(&self.model, participant))
    }
}

impl Choreographies {
    /// A file with an error adds no model.
    pub fn load(files: &[SourceFile]) -> (Choreographies, Vec<Diagnostic>) {
        let mut platform = Choreographies { catalog: Catalog::default(), prepared: Vec::new(), evaluate_state: None };
        let mut diagnostics = Vec::new();
        for file in files {
            match read::read(file, &mut diagnostics) {
                Ok(models) => models.into_iter().for_each(|(model, outline)| platform.add(model, outline)),
                Err(error) => diagnostics.push(error),
            }
        }
        (platform, diagnostics)
    }

    fn add(&mut self, model: Choreography, outline: Outline) {
        let nodes = outline.nodes.iter().filter(|node| node.kind == NodeKind::Participant).cloned().collect();
        self.prepared.push(Prepared {
            id: ModelId(self.prepared.len() as u32),
            parties: Outline { nodes, flows: Vec::new(), ..outline.clone() },
            has_identities: model.messages.iter().any(|message| !message.identities.is_empty()),
            projections: model.participants.iter().map(|_| OnceLock::new()).collect(),
            model,
        });
        self.catalog.models.push(outline);
    }

    /// Warnings where the participants cannot carry a choreography out, or where a part of it is never reached.
    pub fn analyse(&self) -> Vec<Diagnostic> {
        self.prepared.iter().flat_map(|prepared| realisability::check(prepared, &self.catalog[prepared.id])).collect()
    }

    /// The messages of a model, one for each that looks different from outside.
    pub fn signatures(&self, model: ModelId) -> impl Iterator<Item = &Signature> {
        let messages = self.prepared(model).model.messages.iter().enumerate();
        messages.filter(|(index, message)| message.class == *index).map(|(_, message)| &message.signature)
    }

    pub(crate) fn prepared(&self, model: ModelId) -> &Prepared {
        &self.prepared[model.0 as usize]
    }
}

impl Platform for Choreographies {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        Ok(Box::new(Monitors::new(self, setup)))
    }
}
