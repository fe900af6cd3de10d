//! What can be said only once a search is over: what nothing reaches, and what never ends.

use crate::defects::DefectKind;
use crate::shape::Item;
use crate::survey::Survey;
use crate::trail::Standing;
use crate::{Explorer, act::reference, stage::Cast, stage::Role};
use fixedbitset::FixedBitSet;
use runthrough_core::{CodeKind, FaultKind, FlowId, ModelId, ModelKind, Name, NodeId, NodeKind};

impl Explorer<'_> {
    /// The nodes of a process to which no flow leads from any start.
    pub(crate) fn cut_off(&self, model: ModelId) -> FixedBitSet {
        let (shape, mut cut) = (&self.shape, FixedBitSet::with_capacity(self.shape.items()));
        let is_machine = self.catalog[model].kind == ModelKind::StateMachine;
        if self.catalog[model].kind == ModelKind::Process || is_machine {
            cut.extend(shape.nodes_of(model).filter(|it| shape.places[*it].kind != NodeKind::Drawn));
            let is_entry = |it: &usize| {
                shape.places[*it].is_entry || is_machine && self.catalog[shape.places[*it].id].id == "initial"
            };
            shape
                .nodes_of(model)
                .filter(is_entry)
                .for_each(|it| cut.difference_with(&shape.footprint(it as Item, false, &self.clues).nodes));
        }
        cut
    }

    pub(crate) fn ends(&self, flow: FlowId) -> [Item; 2] {
        [self.catalog[flow].source, self.catalog[flow].target]
            .map(|index| self.shape.item(NodeId { model: flow.model, index }))
    }

    fn leads_to(&self, from: usize, to: Item) -> bool {
        self.shape.footprint(from as Item, false, &self.clues).nodes.contains(to as usize)
    }

    /// Whether the candidates are sure to take every way that this node's conditions allow.
    pub(crate) fn is_plain(&self, node: usize) -> bool {
        let id = self.shape.places[node].id;
        // A bean may set any variable, and its mock sets none.
        let mut beans = self.catalog[id.model].code.iter().filter(|it| it.kind == CodeKind::Bean && it.needs_mock);
        self.clues.note(id).is_none_or(|note| !note.is_opaque && note.tests.is_disjoint(&self.clues.computed))
            && beans.all(|bean| bean.node.is_some_and(|index| index != id.index))
    }
}

impl Survey<'_, '_> {
    /// The flows that leave a node which was reached, and that are sure never to be taken.
    pub fn dead_flows(&self) -> Vec<FlowId> {
        let (explorer, model) = (self.stage.explorer, self.stage.model);
        let shape = &explorer.shape;
        if !self.is_drained || !self.bounds.is_empty() || self.stage.kind() != ModelKind::Process {
            return Vec::new();
        }
        let flows = || shape.flows.iter().copied().filter(|flow| flow.model == model);
        let is_taken = |flow: FlowId| self.touched.contains(shape.flow_item(flow) as usize);
        let is_dead = |flow: &FlowId| {
            let [source, _] = explorer.ends(*flow);
            let is_before = |node: usize| explorer.leads_to(node, source);
            let blocks =
                |at: &Option<NodeId>| at.is_none_or(|at| at.model != model || is_before(shape.item(at) as usize));
            let is_closed = |node: usize| {
                shape.places[node].kind != NodeKind::Call
                    || crate::shape::is_foreign(explorer.catalog, shape.places[node].id)
            };
            !is_taken(*flow)
                && flows().any(|other| explorer.ends(other)[0] == source && is_taken(other))
                && !self.obstacles.keys().any(blocks)
                && shape.nodes_of(model).filter(|it| is_before(*it)).all(|it| explorer.is_plain(it) && is_closed(it))
        };
        flows().filter(is_dead).collect()
    }

    /// Notes the loops that have no flow out of them.
    pub fn note_closed_loops(&mut self) {
        let (stage, explorer) = (self.stage, self.stage.explorer);
        let (shape, mut reported) = (&explorer.shape, Vec::<usize>::new());
        let nodes = shape
            .nodes_of(stage.model)
            .filter(|_| matches!(stage.kind(), ModelKind::Process | ModelKind::StateMachine));
        let has_end = shape.nodes_of(stage.model).any(|it| shape.places[it].is_sink);
        let mut reached: Vec<_> = nodes.filter_map(|node| Some((node, self.witnesses[node].clone()?))).collect();
        reached.sort_by_key(|(node, trail)| (shape.places[*node].kind == NodeKind::Gateway, trail.depth));
        for (node, trail) in reached {
            let is_reported =
                reported.iter().any(|it| explorer.leads_to(node, *it as Item) || explorer.leads_to(*it, node as Item));
            if !is_reported && stage.is_trapped(node as Item) && shape.is_on_cycle(node as Item, &explorer.clues) {
                let at = shape.places[node].id;
                let doubt =
                    (!has_end).then(|| "it is not meant to run for ever; the model has no end at all".to_owned());
                let message = || format!("no flow leads from the loop through {} to any end", explorer.label(at));
                self.sightings.add((DefectKind::NeverEnds, Some(at), Name::default()), &trail, doubt, message);
                reported.push(node);
            }
        }
    }

    /// A state from which the instance goes round for ever, whatever is done.
    pub fn trap(&self) -> Option<usize> {
        let is_known = self.sightings.all.keys().any(|symptom| symptom.0 == DefectKind::NeverEnds);
        if !self.is_drained || is_known || self.stage.kind() != ModelKind::Process {
            return None;
        }
        let mut goes_on = FixedBitSet::with_capacity(self.states.len());
        goes_on.extend(self.edges.iter().map(|(from, _)| *from as usize));
        let free = self.leading_to(|state| state.is_open || state.trail.offers.is_empty());
        let trapped = (0..self.states.len()).filter(|state| !free.contains(*state) && goes_on.contains(*state));
        // The last one found lies in the loop, and not merely before it.
        trapped.max_by_key(|state| self.states[*state].trail.depth)
    }

    /// Notes a trap, if the conditions around it are plain enough to be sure of it.
    pub fn note_trap(&mut self) {
        let Some(trail) = self.trap().map(|state| self.states[state].trail.clone()) else { return };
        let (explorer, model) = (self.stage.explorer, self.stage.model);
        let (shape, clues) = (&explorer.shape, &explorer.clues);
        let waiting = || trail.offers.iter().map(|offer| shape[shape.item(offer.node)].anchor);
        let Some(at) = waiting().find(|it| shape.is_on_cycle(*it, clues)).or(waiting().next()) else { return };
        let is_sure = shape[at].id.model == model
            && trail.standing == Standing::Waits
            && trail
                .tokens
                .iter()
                .all(|it| explorer.catalog[shape[*it].id].trigger != Some(runthrough_core::Trigger::Condition))
            && shape.nodes_of(model).all(|it| explorer.is_plain(it));
        if is_sure && !self.stage.is_trapped(at) {
            let at = shape[at].id;
            let message = || format!("a token that gets to {} can never end, whatever is done", explorer.label(at));
            self.sightings.add((DefectKind::NeverEnds, Some(at), Name::default()), &trail, None, message);
        }
    }

    /// Adds a mock for each piece of the model's own code that no data got past; says whether there was any.
    pub fn stand_in_for_failures(&self, cast: &mut Cast) -> bool {
        let (explorer, mut added) = (self.stage.explorer, false);
        let shape = &explorer.shape;
        for (at, obstacle) in self.obstacles.iter().filter(|(_, it)| it.fault != Some(FaultKind::Limit)) {
            let model = at.map_or(self.stage.model, |at| at.model);
            let was_left = |flow: &FlowId| {
                at.is_some_and(|at| explorer.ends(*flow)[0] == shape.item(at))
                    && self.witnesses[shape.flow_item(*flow) as usize].is_some()
            };
            let is_passed = at.is_some_and(|at| {
                shape[shape.item(at)].outgoing == 0
                    && self.witnesses[shape.item(at) as usize].as_ref().is_some_and(|it| it.obstacle().is_none())
            });
            if is_passed || shape.flows.iter().any(was_left) {
                continue;
            }
            let own = || {
                explorer.catalog[model]
                    .code
                    .iter()
                    .filter(|code| code.node == at.map(|at| at.index) || code.node.is_none())
            };
            let runs_code = at.filter(|at| matches!(explorer.catalog[*at].kind, NodeKind::Task | NodeKind::Call));
            let listeners = |cast: &mut Cast| {
                let listeners = own().filter(|code| code.kind == CodeKind::Listener && !code.needs_mock);
                let role = Role { activity: None, is_stand_in: true };
                listeners
                    .filter_map(|code| code.keys.last())
                    .filter(|key| cast.add(Name::clone(key), role.clone()))
                    .count()
                    > 0
            };
            let is_missing = obstacle.fault == Some(FaultKind::Unmocked);
            added |= runs_code.is_some_and(|node| explorer.stand_in(cast, node, !is_missing))
                || listeners(cast)
                || at.is_some_and(|at| explorer.stand_in_for_source(cast, shape.item(at)));
        }
        added
    }

    /// Adds mocks for the code that keeps these flows and events from being reached; says whether there was any.
    pub fn stand_in_for_sources(&self, cast: &mut Cast, missed: &FixedBitSet) -> bool {
        let (explorer, mut added) = (self.stage.explorer, false);
        let (shape, is_reached) = (&explorer.shape, |item: Item| self.touched.contains(item as usize));
        for item in missed.ones().map(|item| item as Item).filter(|item| !is_reached(*item)) {
            match shape.flow(item).map(|flow| explorer.ends(flow)[0]) {
                Some(source) if is_reached(source) => added |= explorer.stand_in_for_source(cast, source),
                None if shape[item].is_trigger => {
                    let within = shape.nodes_of(shape[item].id.model).map(|it| it as Item);
                    let mut within =
                        within.filter(|it| is_reached(*it) && shape.guards(*it).any(|guard| guard == item));
                    let host = within.find(|it| matches!(shape[*it].kind, NodeKind::Task | NodeKind::Call));
                    added |= host.is_some_and(|host| explorer.stand_in(cast, shape[host].id, true));
                }
                _ => {}
            }
        }
        added
    }
}

impl Explorer<'_> {
    fn stand_in(&self, cast: &mut Cast, node: NodeId, is_stand_in: bool) -> bool {
        let is_mockable =
            |code: &runthrough_core::Code| code.kind == CodeKind::Activity && code.node == Some(node.index);
        self.catalog[node.model].code.iter().any(is_mockable)
            && cast.add(reference(self.catalog, node), Role { activity: Some(node), is_stand_in })
    }

    /// Mocks the nearest activity before a node that may make what the node reads.
    fn stand_in_for_source(&self, cast: &mut Cast, reader: Item) -> bool {
        let (shape, clues) = (&self.shape, &self.clues);
        let Some(read) = clues.note(shape[reader].id).map(|note| &note.mentions) else { return false };
        let is_before = |it: &usize| {
            matches!(shape.places[*it].kind, NodeKind::Task | NodeKind::Call) && self.leads_to(*it, reader)
        };
        let makes = |it: &usize| {
            let mut calls = self.catalog[shape.places[*it].id.model]
                .code
                .iter()
                .filter(|code| code.node == Some(shape.places[*it].id.index));
            clues.note(shape.places[*it].id).is_some_and(|note| !note.writes.is_disjoint(read))
                || !read.is_disjoint(&clues.computed) && calls.any(|code| code.callee().is_some())
        };
        let mut makers: Vec<_> = shape.nodes_of(shape[reader].id.model).filter(is_before).filter(makes).collect();
        makers.sort_by_key(|it| shape.footprint(*it as Item, false, clues).nodes.count_ones(..));
        makers.into_iter().any(|it| self.stand_in(cast, shape.places[it].id, true))
    }
}
