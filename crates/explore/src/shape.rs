//! The models as a graph: where a token can go, and what it may touch on its way.

use crate::clues::Clues;
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, CodeKind, FlowId, ModelId, ModelKind, Name, NodeId, NodeKind, Trigger};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;

/// A node or a flow of any model, as one number. All nodes come first.
pub(crate) type Item = u32;

/// A model file's XML, with the nodes that its ids mean.
pub(crate) struct Document<'a> {
    pub xml: xml::Document<'a>,
    nodes: FxHashMap<&'a str, NodeId>,
    is_process: bool,
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a SourceFile, catalog: &'a Catalog) -> Option<Document<'a>> {
        let own = catalog.nodes().filter(|(id, _)| catalog[id.model].file == file.path);
        let nodes: FxHashMap<_, _> = own.map(|(id, node)| (node.id.as_str(), id)).collect();
        let is_process = nodes.values().any(|id| catalog[id.model].kind == ModelKind::Process);
        Some(Document { xml: xml::parse(file).ok()?, nodes, is_process })
    }

    /// All but those for people and for pictures.
    pub fn elements(&self) -> impl Iterator<Item = Node<'_, 'a>> {
        let is_drawing =
            |it: &Node<'_, '_>| it.tag_name().namespace().is_some_and(|it| it.ends_with("/DI") || it.ends_with("/DC"));
        self.xml
            .descendants()
            .filter(move |it| it.is_element() && it.tag_name().name() != "documentation" && !is_drawing(it))
    }

    fn named(&self, element: Node<'_, '_>, attribute: &str) -> Option<NodeId> {
        self.nodes.get(element.attribute(attribute)?).copied()
    }

    pub fn node(&self, element: Node<'_, '_>) -> Option<NodeId> {
        self.named(element, "id")
    }

    /// The node of a process that this element is a part of; a flow is a part of its source.
    pub fn owner(&self, element: Node<'_, '_>) -> Option<NodeId> {
        element
            .ancestors()
            .filter(|_| self.is_process)
            .find_map(|it| self.node(it).or_else(|| self.named(it, "sourceRef")))
    }

    /// Its owner, and the activity that the owner is attached to.
    pub fn owners(&self, element: Node<'_, '_>) -> impl Iterator<Item = Option<NodeId>> + use<> {
        let host = element.ancestors().find_map(|it| self.named(it, "attachedToRef"));
        [self.owner(element)].into_iter().chain(host.map(Some))
    }
}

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
    pub fn new(catalog: &Catalog, documents: &[Document<'_>]) -> Shape {
        let (mut places, mut flows, mut first_nodes, mut first_flows) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let count = catalog.nodes().count();
        for (model, outline) in catalog.iter() {
            let first = places.len() as Item;
            first_nodes.push(first);
            first_flows.push((count + flows.len()) as Item);
            flows.extend((0..outline.flows.len() as u32).map(|index| FlowId { model, index }));
            places.extend((0..).zip(&outline.nodes).map(|(index, node)| Place {
                id: NodeId { model, index },
                kind: node.kind,
                parent: node.parent.map(|parent| first + parent),
                next: Vec::new(),
                incoming: 0,
                outgoing: 0,
                anchor: first + index,
                is_parallel: false,
                splits: false,
                is_loud: outline.kind != ModelKind::Process
                    || matches!(node.trigger, Some(Trigger::Signal(_) | Trigger::Event(_))),
                is_trigger: node.kind == NodeKind::BoundaryEvent,
                interrupts: true,
                repeats: false,
                is_marker: false,
                is_entry: node.kind == NodeKind::StartEvent && node.parent.is_none(),
                is_sink: false,
                error: None,
                escalation: None,
            }));
            for flow in &outline.flows {
                places[(first + flow.source) as usize].next.push(first + flow.target);
                places[(first + flow.source) as usize].outgoing += 1;
                places[(first + flow.target) as usize].incoming += 1;
            }
        }
        first_nodes.push(count as Item);
        first_flows.push((count + flows.len()) as Item);
        let footprints = places.iter().map(|_| Default::default()).collect();
        let mut shape = Shape { places, flows, first_nodes, first_flows, has_jobs: false, footprints };
        documents.iter().filter(|document| document.is_process).for_each(|document| shape.read(document));
        shape.connect_scopes();
        shape.find_loud(catalog);
        shape
    }

    fn read(&mut self, document: &Document<'_>) {
        let mut links: FxHashMap<(ModelId, &str), [Vec<Item>; 2]> = FxHashMap::default();
        for element in document.elements() {
            let is_set = |name: &str| element.attribute(name) == Some("true");
            self.has_jobs |= element.attributes().any(|it| it.name().starts_with("async") && it.value() == "true");
            let Some(node) = element.ancestors().find_map(|it| document.node(it)) else { continue };
            let (item, host) = (self.item(node), document.named(element, "attachedToRef").map(|it| self.item(it)));
            let code = |reference: &str, attribute: &str| {
                let id = element.attribute(reference).unwrap_or("ERROR");
                let mut declared =
                    xml::elements(document.xml.root_element()).filter(|it| it.attribute("id") == Some(id));
                Name::new(declared.find_map(|it| it.attribute(attribute)).filter(|it| !it.is_empty()).unwrap_or(id))
            };
            let place = &mut self.places[item as usize];
            let catches = matches!(place.kind, NodeKind::BoundaryEvent | NodeKind::StartEvent);
            let tag = element.tag_name().name();
            if document.node(element).is_some() {
                place.splits = place.outgoing > 1 && !matches!(tag, "exclusiveGateway" | "eventBasedGateway");
                place.interrupts =
                    ["cancelActivity", "isInterrupting"].iter().all(|it| element.attribute(*it) != Some("false"));
                place.splits |= !place.interrupts;
                place.is_entry |= is_set("isForCompensation") || is_set("triggeredByEvent");
                place.is_trigger |= catches
                    && element.parent_element().is_some_and(|it| it.attribute("triggeredByEvent") == Some("true"));
            }
            match tag {
                "parallelGateway" => place.is_parallel = true,
                "multiInstanceLoopCharacteristics" => (place.repeats, place.splits) = (true, true),
                "errorEventDefinition" if catches => place.error = Some(code("errorRef", "errorCode")),
                "escalationEventDefinition" if catches => {
                    place.escalation = Some(code("escalationRef", "escalationCode"))
                }
                "compensateEventDefinition" if place.kind == NodeKind::BoundaryEvent => place.is_marker = true,
                "linkEventDefinition" => {
                    let name = element.attribute("name").unwrap_or_default();
                    links.entry((node.model, name)).or_default()[usize::from(place.kind == NodeKind::CatchEvent)]
                        .push(item);
                }
                "eventBasedGateway" => {
                    place.next.clone().into_iter().for_each(|it| self.places[it as usize].anchor = item)
                }
                "inclusiveGateway"
                | "adHocSubProcess"
                | "completionCondition"
                | "terminateEventDefinition"
                | "errorEventDefinition"
                | "escalationEventDefinition"
                | "compensateEventDefinition"
                | "cancelEventDefinition"
                | "signalEventDefinition" => place.is_loud = true,
                _ => place.is_loud |= element.attributes().any(|it| it.name() == "resource"),
            }
            if let Some(host) = host {
                self.places[item as usize].anchor = host;
                self.places[host as usize].next.push(item);
            }
        }
        for [throwers, catchers] in links.into_values() {
            for thrower in throwers {
                self.places[thrower as usize].next.extend(&catchers);
                self.places[thrower as usize].outgoing += catchers.len();
            }
        }
    }

    /// Leads from each sub-process to where it begins, and from where it ends to what follows it.
    fn connect_scopes(&mut self) {
        let starts = self.places.iter().filter(|place| place.kind == NodeKind::StartEvent);
        let started: FixedBitSet = starts.filter_map(|place| place.parent).map(|it| it as usize).collect();
        for item in 0..self.places.len() as Item {
            let place = &self[item];
            let is_first = place.kind == NodeKind::StartEvent || place.incoming == 0 && place.anchor == item;
            let opens =
                |scope: &Item| is_first && (place.kind == NodeKind::StartEvent || !started.contains(*scope as usize));
            let scope = place.parent.filter(opens);
            let exit = self.lineage(item).find(|it| self[*it].outgoing > 0);
            let after = exit.filter(|exit| *exit != item).map(|exit| self[exit].next[..self[exit].outgoing].to_vec());
            let place = &mut self.places[item as usize];
            place.is_sink = exit.is_none();
            place.next.extend(after.unwrap_or_default());
            scope.into_iter().for_each(|scope| self.places[scope as usize].next.push(item));
        }
    }

    fn find_loud(&mut self, catalog: &Catalog) {
        let mut receivers: FxHashMap<&Trigger, usize> = FxHashMap::default();
        let waits = catalog
            .nodes()
            .filter(|(_, it)| !matches!(it.kind, NodeKind::Task | NodeKind::ThrowEvent | NodeKind::EndEvent));
        waits.filter_map(|(_, node)| node.trigger.as_ref()).for_each(|it| *receivers.entry(it).or_default() += 1);
        let mut loud: FixedBitSet = FixedBitSet::with_capacity(self.places.len());
        for (item, place) in self.places.iter().enumerate() {
            let shares_message = catalog[place.id].trigger.as_ref().is_some_and(|it| match it {
                Trigger::Message(name) => name.is_none() || receivers.get(it).is_some_and(|count| *count > 1),
                _ => false,
            });
            let calls = place.kind == NodeKind::Call && !is_foreign(catalog, place.id);
            if place.is_loud || shares_message || calls || receivers.contains_key(&Trigger::Condition) {
                loud.insert(item);
            }
            // Any mock within its scope may throw what this catches.
            if place.error.is_some() || place.escalation.is_some() {
                match self.guarded_by(item as Item) {
                    Some(scope) if self[scope].kind == NodeKind::Scope => loud.insert(scope as usize),
                    Some(_) => {}
                    None => loud.insert_range(self.nodes_of(place.id.model)),
                }
            }
        }
        for item in 0..self.places.len() {
            let is_loud = self.lineage(item as Item).any(|it| loud.contains(it as usize));
            self.places[item].is_loud = is_loud;
        }
    }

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
