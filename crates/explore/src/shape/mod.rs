//! The models as a graph: where a token can go, and what it may touch on its way.

mod build;
mod document;

pub(crate) use document::Document;

use crate::clues::Clues;
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, CodeKind, FlowId, ModelId, Name, NodeId, NodeKind};
use std::cell::OnceCell;
use std::ops::Range;

/// A node or a flow of any model, as one number. All nodes come first.
pub(crate) type Item = u32;

#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub id: NodeId,
    pub kind: NodeKind,
    pub parent: Option<Item>,
    pub next: Vec<Item>,
    pub incoming: usize,
    pub outgoing: usize,
    /// The node whose token waits for this one: a boundary event's activity, an event's gateway, or else itself.
    pub anchor: Item,
    pub is_parallel: bool,
    /// It may send more tokens on than came.
    pub splits: bool,
    /// It may affect other tokens, or be affected by them, in other ways than through variables.
    pub is_loud: bool,
    /// A boundary event, or the start of an event sub-process.
    pub is_trigger: bool,
    pub interrupts: bool,
    pub repeats: bool,
    /// A compensation's boundary event, which only marks its handler; some engines never enter it.
    pub is_marker: bool,
    /// A token may appear here without a flow.
    pub is_entry: bool,
    /// A token that gets here ends, and no other goes on in its place.
    pub is_sink: bool,
    /// The code of what it catches.
    pub error: Option<Name>,
    pub escalation: Option<Name>,
}

/// All that a token may touch from some node on.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub nodes: FixedBitSet,
    pub mentions: FixedBitSet,
    pub writes: FixedBitSet,
    pub is_loud: bool,
    pub splits: bool,
    /// The token can end on it.
    pub ends: bool,
    /// The parallel joins at which it was cut short.
    pub joins: Vec<Item>,
}

pub(crate) struct Shape {
    pub places: Vec<Place>,
    pub flows: Vec<FlowId>,
    first_nodes: Vec<Item>,
    first_flows: Vec<Item>,
    pub has_jobs: bool,
    /// For each node, up to the next joins and to the very end.
    footprints: Vec<[OnceCell<Footprint>; 2]>,
}

impl Shape {
    pub fn item(&self, node: NodeId) -> Item {
        self.first_nodes[node.model.0 as usize] + node.index
    }

    pub fn flow_item(&self, flow: FlowId) -> Item {
        self.first_flows[flow.model.0 as usize] + flow.index
    }

    pub fn flow(&self, item: Item) -> Option<FlowId> {
        (item as usize).checked_sub(self.places.len()).map(|index| self.flows[index])
    }

    pub fn items(&self) -> usize {
        self.places.len() + self.flows.len()
    }

    pub fn nodes_of(&self, model: ModelId) -> Range<usize> {
        self.first_nodes[model.0 as usize] as usize..self.first_nodes[model.0 as usize + 1] as usize
    }

    /// What counts towards a model's coverage.
    pub fn items_of(&self, model: ModelId) -> impl Iterator<Item = usize> {
        let nodes =
            self.nodes_of(model).filter(|it| !matches!(self.places[*it].kind, NodeKind::Drawn | NodeKind::Participant));
        nodes.chain(self.first_flows[model.0 as usize] as usize..self.first_flows[model.0 as usize + 1] as usize)
    }

    /// A node and the scopes around it.
    pub fn lineage(&self, item: Item) -> impl Iterator<Item = Item> {
        std::iter::successors(Some(item), |item| self[*item].parent)
    }

    /// The activity or scope that a trigger watches over; `None` for the whole process.
    pub fn guarded_by(&self, trigger: Item) -> Option<Item> {
        match self[trigger].kind {
            NodeKind::BoundaryEvent => Some(self[trigger].anchor),
            _ => self.lineage(trigger).nth(2),
        }
    }

    /// The triggers that watch over a node in its own model.
    pub fn guards(&self, item: Item) -> impl Iterator<Item = Item> {
        let triggers = self.nodes_of(self[item].id.model).map(|it| it as Item).filter(|it| self[*it].is_trigger);
        triggers.filter(move |it| self.guarded_by(*it).is_none_or(|scope| self.lineage(item).any(|it| it == scope)))
    }

    /// With `stops`, the way ends at each parallel join.
    pub fn footprint(&self, from: Item, stops: bool, clues: &Clues) -> &Footprint {
        self.footprints[from as usize][usize::from(stops)].get_or_init(|| {
            let mut print = Footprint { nodes: FixedBitSet::with_capacity(self.places.len()), ..Footprint::default() };
            let mut pending = vec![from];
            while let Some(item) = pending.pop() {
                let place = &self[item];
                if stops && place.is_parallel && place.incoming > 1 {
                    if !print.joins.contains(&item) {
                        print.joins.push(item);
                    }
                } else if !print.nodes.put(item as usize) {
                    print.is_loud |= place.is_loud;
                    print.splits |= place.splits;
                    print.ends |= place.is_sink;
                    pending.extend(&place.next);
                    // A callee may read whatever it is handed.
                    let callees = self
                        .places
                        .iter()
                        .filter(|it| it.id.model != place.id.model)
                        .take(if place.kind == NodeKind::Call { usize::MAX } else { 0 });
                    for note in callees.chain([place]).filter_map(|place| clues.note(place.id)) {
                        print.mentions.union_with(&note.mentions);
                        print.writes.union_with(&note.writes);
                    }
                }
            }
            print
        })
    }

    pub fn is_on_cycle(&self, item: Item, clues: &Clues) -> bool {
        self[item].next.iter().any(|next| self.footprint(*next, false, clues).nodes.contains(item as usize))
    }
}

impl std::ops::Index<Item> for Shape {
    type Output = Place;

    fn index(&self, item: Item) -> &Place {
        &self.places[item as usize]
    }
}

/// Whether only a mock can do this activity's work.
pub(crate) fn is_foreign(catalog: &Catalog, node: NodeId) -> bool {
    catalog[node.model]
        .code
        .iter()
        .any(|it| it.node == Some(node.index) && it.kind == CodeKind::Activity && it.needs_mock)
}
