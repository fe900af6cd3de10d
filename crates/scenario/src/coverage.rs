//! Which nodes, flows and rules the scenarios reached.

use runthrough_core::{Catalog, Event, ModelKind, Name, NodeKind, What};
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What was reached in one catalog. Threads share it, but write each mark only once.
#[derive(Debug)]
pub struct Marks {
    models: Vec<ModelMarks>,
}

#[derive(Debug)]
struct ModelMarks {
    nodes: Box<[AtomicBool]>,
    flows: Box<[AtomicBool]>,
}

impl Marks {
    pub fn new(catalog: &Catalog) -> Marks {
        let unmarked = |count: usize| (0..count).map(|_| AtomicBool::new(false)).collect();
        let models = catalog.models.iter();
        Marks {
            models: models
                .map(|it| ModelMarks { nodes: unmarked(it.nodes.len()), flows: unmarked(it.flows.len()) })
                .collect(),
        }
    }

    pub fn note(&self, trace: &[Event]) {
        for event in trace {
            let mark = match event.what {
                What::Entered(node, _) | What::Matched(node) => {
                    &self.models[node.model.0 as usize].nodes[node.index as usize]
                }
                What::Took(flow) => &self.models[flow.model.0 as usize].flows[flow.index as usize],
                _ => continue,
            };
            if !mark.load(Relaxed) {
                mark.store(true, Relaxed);
            }
        }
    }
}

/// Each model counts once, however many suites load it.
#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub models: Vec<ModelCoverage>,
    positions: FxHashMap<(PathBuf, Name, ModelKind), usize>,
}

/// Each element's id, and whether it was reached.
#[derive(Debug, Clone)]
pub struct ModelCoverage {
    pub key: Name,
    pub file: PathBuf,
    pub nodes: Vec<(Name, bool)>,
    pub flows: Vec<(Name, bool)>,
    pub rules: Vec<(Name, bool)>,
    /// Those of the nodes that are a choreography's messages.
    pub interactions: Vec<(Name, bool)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub covered: usize,
    pub total: usize,
}

impl Tally {
    pub fn of<'a>(elements: impl IntoIterator<Item = &'a (Name, bool)>) -> Tally {
        let count = |sum: Tally, (_, reached): &(Name, bool)| Tally {
            covered: sum.covered + usize::from(*reached),
            total: sum.total + 1,
        };
        elements.into_iter().fold(Tally::default(), count)
    }

    /// Rounded down to a tenth, so that only all is 100.
    pub fn percent(self) -> f64 {
        (self.covered * 1000).checked_div(self.total).unwrap_or(1000) as f64 / 10.0
    }
}

impl Coverage {
    pub fn add(&mut self, catalog: &Catalog, marks: &Marks) {
        for (outline, marks) in catalog.models.iter().zip(&marks.models) {
            let nodes = |wanted: fn(NodeKind) -> bool| {
                let nodes = outline.nodes.iter().zip(&marks.nodes).filter(|(node, _)| wanted(node.kind));
                nodes.map(|(node, mark)| (node.id.clone(), mark.load(Relaxed))).collect()
            };
            let model = ModelCoverage {
                key: outline.key.clone(),
                file: outline.file.clone(),
                nodes: nodes(|kind| !matches!(kind, NodeKind::Rule | NodeKind::Participant | NodeKind::Drawn)),
                flows: outline
                    .flows
                    .iter()
                    .zip(&marks.flows)
                    .map(|(it, mark)| (it.id.clone(), mark.load(Relaxed)))
                    .collect(),
                rules: nodes(|kind| kind == NodeKind::Rule),
                interactions: nodes(|kind| kind == NodeKind::Interaction),
            };
            let identity = (outline.file.clone(), outline.key.clone(), outline.kind);
            let position = *self.positions.entry(identity).or_insert(self.models.len());
            match self.models.get_mut(position) {
                Some(known) => known.join(&model),
                None => self.models.push(model),
            }
        }
    }

    /// The tallies of nodes, flows, rules and interactions, each with its name.
    pub fn tallies(&self) -> [(&'static str, Tally); 4] {
        [0, 1, 2, 3].map(|sort| (SORTS[sort], Tally::of(self.models.iter().flat_map(|model| model.elements()[sort].1))))
    }
}

const SORTS: [&str; 4] = ["nodes", "flows", "rules", "interactions"];

impl ModelCoverage {
    /// Its nodes, flows, rules and interactions, each with their name.
    pub fn elements(&self) -> [(&'static str, &[(Name, bool)]); 4] {
        [(SORTS[0], &self.nodes), (SORTS[1], &self.flows), (SORTS[2], &self.rules), (SORTS[3], &self.interactions)]
    }

    fn join(&mut self, other: &ModelCoverage) {
        for (own, (_, other)) in [&mut self.nodes, &mut self.flows, &mut self.rules, &mut self.interactions]
            .into_iter()
            .zip(other.elements())
        {
            own.iter_mut().zip(other).for_each(|(own, other)| own.1 |= other.1);
        }
    }
}
