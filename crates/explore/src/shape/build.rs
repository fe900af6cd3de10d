//! Making the graph from the models' outlines and their XML.

use super::document::Document;
use super::{Item, Place, Shape, is_foreign};
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, FlowId, ModelId, ModelKind, Name, NodeId, NodeKind, Trigger};
use runthrough_source::xml;
use rustc_hash::FxHashMap;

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
}
