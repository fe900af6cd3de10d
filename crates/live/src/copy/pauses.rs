//! Splices receive tasks into a process where a scenario pauses, and ways in where Flowable is to begin.

use super::{BPMN, Copier, Editor, MARK};
use runthrough_core::{Dialect, ModelId, Moment, NodeId, NodeKind, Stop};
use runthrough_source::xml::{Node, escaped};

fn pause_id(stop: Stop, number: usize) -> String {
    format!("{MARK}{:?}_{}_{}_{number}", stop.moment, stop.node.model.0, stop.node.index)
}

/// The stop that an element of the copy stands for.
pub fn stop_of(element: &str) -> Option<Stop> {
    let [moment, model, index, _] = element.strip_prefix(MARK)?.split('_').collect::<Vec<_>>()[..] else { return None };
    let moment = [Moment::Before, Moment::After].into_iter().find(|it| format!("{it:?}") == moment)?;
    Some(Stop { node: NodeId { model: ModelId(model.parse().ok()?), index: index.parse().ok()? }, moment })
}

/// Set to begin before this node or, with `None`, anywhere but at the start.
pub fn entry_variable(node: Option<NodeId>) -> String {
    format!("{MARK}from{}", node.map(|node| node.index.to_string()).unwrap_or_default())
}

fn flow(id: &str, source: &str, target: &str, condition: Option<String>) -> String {
    let condition = condition.map(|code| format!("<conditionExpression>${{{code}}}</conditionExpression>"));
    let ends = format!("sourceRef=\"{}\" targetRef=\"{}\"", escaped(source), escaped(target));
    format!("<sequenceFlow xmlns=\"{BPMN}\" id=\"{id}_flow\" {ends}>{}</sequenceFlow>", condition.unwrap_or_default())
}

impl Copier<'_> {
    pub(super) fn splice(&self, editor: &mut Editor<'_>, process: Node<'_, '_>, nodes: &[(NodeId, Node<'_, '_>)]) {
        if self.setup.stops.is_empty() && self.demands.entries.is_empty() {
            return;
        }
        let flows: Vec<_> = process.descendants().filter(|it| it.has_tag_name((BPMN, "sequenceFlow"))).collect();
        let node_at =
            |flow: &Node<'_, '_>, end: &str| nodes.iter().find(|(_, it)| it.attribute("id") == flow.attribute(end));
        for (id, element) in nodes {
            let outgoing = flows.iter().filter(|flow| flow.attribute("sourceRef") == element.attribute("id"));
            self.splice_behind(editor, *id, *element, outgoing.copied());
        }
        for (number, element) in flows.iter().enumerate() {
            let source =
                node_at(element, "sourceRef").filter(|(id, _)| self.live.catalog[*id].kind == NodeKind::Gateway);
            let stops = [(node_at(element, "targetRef"), Moment::Before), (source, Moment::After)];
            let stops = stops.into_iter().filter_map(|(node, moment)| Some(Stop { node: node?.0, moment }));
            let Some(attribute) = element.attribute_node("targetRef") else { continue };
            let mut target = attribute.value().to_owned();
            // Each flow gets a pause of its own, so that a join still counts as many.
            for stop in stops.filter(|stop| self.setup.stops.contains(stop)) {
                let id = pause_id(stop, number + 1);
                editor.insert_after(
                    *element,
                    format!("<receiveTask xmlns=\"{BPMN}\" id=\"{id}\"/>{}", flow(&id, &id, &target, None)),
                );
                target = id;
            }
            editor.change(attribute, |_| target);
        }
    }

    /// What comes behind a node takes over its flows, so that their conditions are looked at after the pause.
    fn splice_behind<'a, 'input: 'a>(
        &self,
        editor: &mut Editor<'_>,
        node: NodeId,
        element: Node<'_, '_>,
        outgoing: impl Iterator<Item = Node<'a, 'input>>,
    ) {
        let outline = &self.live.catalog[node];
        let has_no_way_in = matches!(outline.kind, NodeKind::StartEvent | NodeKind::BoundaryEvent);
        let moments = [(Moment::Before, has_no_way_in), (Moment::After, outline.kind != NodeKind::Gateway)];
        let stops = moments.into_iter().filter(|(_, fits)| *fits).map(|(moment, _)| Stop { node, moment });
        let stops = stops.filter(|stop| self.setup.stops.contains(stop));
        let mut chain: Vec<_> = stops.map(|stop| ("receiveTask", pause_id(stop, 0), None)).collect();
        let is_start =
            self.dialect() == Dialect::Flowable && outline.kind == NodeKind::StartEvent && outline.parent.is_none();
        let mut entries: Vec<_> =
            self.demands.entries.iter().filter(|entry| is_start && entry.model == node.model).collect();
        entries.sort();
        entries.dedup();
        let is_set = |entry| format!("execution.hasVariable('{}')", entry_variable(entry));
        for entry in &entries {
            let (id, target) =
                (format!("{MARK}entry{}-{}-{}", node.model.0, node.index, entry.index), &self.live.catalog[**entry].id);
            editor.insert_after(element, flow(&id, &outline.id, target, Some(is_set(Some(**entry)))));
        }
        if !entries.is_empty() {
            chain.insert(
                0,
                ("task", format!("{MARK}start{}-{}", node.model.0, node.index), Some(format!("!{}", is_set(None)))),
            );
        }
        let (mut source, count) = (outline.id.to_string(), chain.len());
        for (position, (tag, id, condition)) in chain.into_iter().enumerate() {
            let default = element.attribute("default").filter(|_| position + 1 == count);
            let default = default.map(|flow| format!(" default=\"{}\"", escaped(flow))).unwrap_or_default();
            editor.insert_after(
                element,
                format!("<{tag} xmlns=\"{BPMN}\" id=\"{id}\"{default}/>{}", flow(&id, &source, &id, condition)),
            );
            source = id;
        }
        if count > 0 {
            editor.remove_attributes(element, |attribute| attribute.name() == "default");
            outgoing
                .filter_map(|flow| flow.attribute_node("sourceRef"))
                .for_each(|it| editor.change(it, |_| source.clone()));
        }
    }
}
