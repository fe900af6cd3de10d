//! Turns the rows of an instance's history into the events of the trace.
//!
//! Camunda records no flows and no link events, so they are inferred from the nodes around them.
//! Flowable records flows, but not why a node was left, and lists an event as soon as it is listened for.

use super::Session;
use crate::driver::{Activity, Age};
use runthrough_core::{
    Dialect, Exit, Fault, FlowId, InstanceId, NodeId, NodeKind, Outline, Status, Time, VisitId, What,
};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct History {
    pub rows: Vec<Activity>,
    /// Of a root: its family may have changed since it was looked at.
    pub is_stale: bool,
    /// The activities at which the instance began, if not at a start event.
    pub entries: Vec<NodeId>,
    /// The rows of the worker tasks that we have completed. Flowable closes them only in a job.
    pub answered: Vec<String>,
    /// For each row that was reported, its visit if that is still open.
    reported: FxHashMap<String, Option<(NodeId, VisitId)>>,
    visits: u32,
    departures: Vec<Departure>,
    /// When the last token ended, and at which end event.
    end: Option<(Time, Age, Option<NodeId>)>,
}

/// A token has left a node that has flows.
struct Departure {
    node: u32,
    /// The flows that were inferred from there.
    taken: Vec<u32>,
    /// When, if the token may as well have ended there, as it does in Camunda at an error that nothing catches.
    end: Option<(Time, Age)>,
}

impl History {
    pub fn last_end(&self) -> Option<NodeId> {
        let stopped = self.departures.iter().filter(|it| it.taken.is_empty()).filter_map(|it| it.end);
        stopped.map(|(time, age)| (time, age, None)).chain(self.end).max()?.2
    }
}

impl<'a> Session<'a> {
    /// Callees are looked at where they come in their caller's history, so that the trace keeps its order.
    pub(super) fn replay(&mut self, id: InstanceId, rows: Vec<Activity>, has_ended: bool) -> Result<(), Fault> {
        let is_running_child = |child: &InstanceId| {
            self.get(*child).status == Status::Running
                && self.get(*child).parent.is_some_and(|(parent, _)| parent == id)
        };
        let children: Vec<_> = self.family(id).into_iter().filter(is_running_child).collect();
        children.into_iter().try_for_each(|child| self.look_at(child))?;
        let mut open = Vec::new();
        for row in &rows {
            // Those that ended before this one began are left first.
            self.leave_ended(id, &mut open, &rows, |it| {
                it.end.is_some_and(|end| end <= row.age.0) && it.parent == row.parent
            });
            if !self.get(id).history.reported.contains_key(&row.id) {
                let visit = self.arrive(id, row, &rows);
                let sighting = (row.age.0, self.now);
                self.get_mut(id).timers.sightings.push(sighting);
                self.get_mut(id).history.reported.insert(row.id.clone(), visit);
            }
            if self.get(id).history.reported[&row.id].is_some() {
                open.push(row);
            }
            let call = self.node_of(id, &row.element).or(self.get(id).parent.map(|(_, call)| call));
            if let Some((callee, call)) = row.callee.clone().filter(|callee| !self.knows(&callee.id)).zip(call) {
                let child = self.adopt(callee, Some((id, call)))?;
                self.look_at(child)?;
            }
        }
        open.reverse();
        self.leave_ended(id, &mut open, &rows, |row| row.end.is_some() || has_ended);
        self.get_mut(id).history.rows = rows;
        Ok(())
    }

    fn outline(&self, node: NodeId) -> &'a Outline {
        &self.live.catalog[node.model]
    }

    /// Whether Flowable has a row for this node as soon as it listens, so that only its flows show a visit.
    fn is_listed_early(&self, node: NodeId) -> bool {
        let kind = self.live.catalog[node].kind;
        let is_triggered_start = kind == NodeKind::StartEvent
            && self.live.catalog[node]
                .parent
                .is_some_and(|index| self.live.node(NodeId { index, ..node }).is_event_sub_process);
        self.dialect() == Dialect::Flowable
            && (kind == NodeKind::BoundaryEvent || is_triggered_start || self.live.node(node).gateway.is_some())
    }

    /// Returns the visit that the row opens.
    fn arrive(&mut self, id: InstanceId, row: &Activity, rows: &[Activity]) -> Option<(NodeId, VisitId)> {
        let (model, facts) = (self.get(id).model?, self.facts(id)?);
        if row.is_flow {
            let flow = FlowId { model, index: *facts.flow_ids.get(row.element.as_str())? };
            let source = NodeId { model, index: self.live.catalog[flow].source };
            let times = |element: &str| {
                rows.iter().filter(|it| it.is_flow && it.element == element && it.age <= row.age).count()
            };
            let siblings =
                self.live.node(source).outgoing.iter().map(|index| &self.outline(source).flows[*index as usize].id);
            // A node that leaves by several flows at once was visited once.
            let is_first =
                siblings.filter(|other| **other != row.element).all(|other| times(other) < times(&row.element));
            if self.is_listed_early(source) && is_first {
                self.enter_flow_of_gateway(id, source);
                self.pass(id, source);
            }
            self.emit(id, What::Took(flow));
            return None;
        }
        let node = self.node_of(id, &row.element).filter(|node| !self.is_listed_early(*node))?;
        let outline = &self.live.catalog[node];
        let is_bypassed = outline.kind == NodeKind::StartEvent
            && outline.parent.is_none()
            && !self.get(id).history.entries.is_empty();
        if is_bypassed {
            return None;
        }
        if self.dialect() != Dialect::Flowable || row.item.is_some() {
            self.infer_flow(id, node, 0);
        }
        self.note_inline_call(id, node);
        Some((node, self.enter(id, node)))
    }

    fn enter_flow_of_gateway(&mut self, id: InstanceId, event: NodeId) {
        let facts = self.live.node(event);
        if let Some(&index) = facts.incoming.first().filter(|_| facts.gateway.is_some()) {
            self.emit(id, What::Took(FlowId { model: event.model, index }));
        }
    }

    fn enter(&mut self, id: InstanceId, node: NodeId) -> VisitId {
        let history = &mut self.get_mut(id).history;
        history.visits += 1;
        let visit = VisitId(history.visits);
        self.emit(id, What::Entered(node, visit));
        visit
    }

    fn pass(&mut self, id: InstanceId, node: NodeId) {
        let visit = self.enter(id, node);
        self.emit(id, What::Left(node, visit, Exit::Completed));
    }

    /// Of the flows into the node, takes the one whose source was left last and not yet by it.
    fn infer_flow(&mut self, id: InstanceId, node: NodeId, links: u32) -> bool {
        let (live, outline) = (self.live, self.outline(node));
        let incoming = &live.node(node).incoming;
        let source = |flow: &u32| NodeId { index: outline.flows[*flow as usize].source, ..node };
        let mut departures = self.get_mut(id).history.departures.iter_mut().rev();
        let taken = departures.find_map(|Departure { node: left, taken, .. }| {
            let is_used_up = !taken.is_empty() && live.node(NodeId { index: *left, ..node }).takes_one_flow;
            let flow =
                incoming.iter().find(|flow| source(flow).index == *left && !taken.contains(flow) && !is_used_up)?;
            taken.push(*flow);
            Some(*flow)
        });
        let mut linked = incoming.iter().filter(|flow| links < 8 && live.node(source(flow)).link.is_some());
        let taken = taken.or_else(|| linked.find(|flow| self.infer_link(id, source(flow), links)).copied());
        taken.inspect(|index| self.emit(id, What::Took(FlowId { model: node.model, index: *index }))).is_some()
    }

    fn infer_link(&mut self, id: InstanceId, catch: NodeId, links: u32) -> bool {
        let live = self.live;
        let nodes = (0..self.outline(catch).nodes.len() as u32).map(|index| NodeId { index, ..catch });
        let mut throws = nodes.filter(|node| *node != catch && live.node(*node).link == live.node(catch).link);
        let throw = throws.find(|throw| self.infer_flow(id, *throw, links + 1));
        throw.inspect(|throw| [*throw, catch].into_iter().for_each(|node| self.pass(id, node))).is_some()
    }

    fn leave_ended(
        &mut self,
        id: InstanceId,
        open: &mut Vec<&Activity>,
        rows: &[Activity],
        has_ended: impl Fn(&Activity) -> bool,
    ) {
        for row in open.extract_if(.., |row| has_ended(row)).collect::<Vec<_>>() {
            let Some((node, visit)) = self.get_mut(id).history.reported.insert(row.id.clone(), None).flatten() else {
                continue;
            };
            let (kind, facts) = (self.live.catalog[node].kind, self.live.node(node));
            let is_passing =
                matches!(kind, NodeKind::EndEvent | NodeKind::Gateway | NodeKind::StartEvent) && facts.topic.is_none();
            let is_cancelled =
                !is_passing && (row.is_cancelled || row.end.is_none() || self.has_no_flow(node, row, rows));
            self.emit(id, What::Left(node, visit, if is_cancelled { Exit::Cancelled } else { Exit::Completed }));
            let may_stop = self.dialect() != Dialect::Flowable
                && matches!(kind, NodeKind::WorkerTask | NodeKind::UserTask | NodeKind::Task);
            let history = &mut self.get_mut(id).history;
            if !is_cancelled && !facts.outgoing.is_empty() {
                // A loop leaves once, however many instances it had.
                history.departures.retain(|left| left.node != node.index || !facts.is_repeated);
                let end = row.end.filter(|_| may_stop).map(|end| (end, row.age));
                history.departures.push(Departure { node: node.index, taken: Vec::new(), end });
            } else if !is_cancelled && kind != NodeKind::Scope && !facts.is_for_compensation {
                history.end = history.end.max(Some((
                    row.end.unwrap_or(row.age.0),
                    row.age,
                    (kind == NodeKind::EndEvent).then_some(node),
                )));
            }
        }
    }

    /// In Flowable a node was cancelled if no flow out of it follows.
    fn has_no_flow(&self, node: NodeId, row: &Activity, rows: &[Activity]) -> bool {
        let facts = self.live.node(node);
        if self.dialect() != Dialect::Flowable || row.item.is_some() || facts.is_repeated || facts.outgoing.is_empty() {
            return false;
        }
        let flows = &self.live.facts[node.model.0 as usize].flow_ids;
        let leads_out = |flow: &Activity| match flows.get(flow.element.as_str()) {
            Some(index) => facts.outgoing.contains(index),
            None => flow.element.starts_with(crate::copy::MARK),
        };
        let is_its_own =
            |flow: &Activity| flow.execution == row.execution || self.live.catalog[node].kind == NodeKind::Scope;
        !rows.iter().any(|flow| flow.is_flow && flow.age > row.age && is_its_own(flow) && leads_out(flow))
    }
}
