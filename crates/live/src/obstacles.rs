//! What a live engine cannot do, found before a scenario starts.

use crate::facts::{is_computed, plain_period};
use crate::plan::{Obstacle, Plan};
use crate::{Demands, Live};
use runthrough_core::{Dialect, Mocks, ModelKind, Moment, Node, NodeId, NodeKind, Stop};

/// Fails with this reason if the condition holds.
fn bars(condition: bool, reason: impl Into<Obstacle>) -> Result<(), Obstacle> {
    if condition { Err(reason.into()) } else { Ok(()) }
}

impl Live {
    pub(crate) fn feasible(&self, mocks: &Mocks, stops: &[Stop], demands: &Demands) -> Result<Plan, Obstacle> {
        self.can_drive_cases(demands)?;
        self.keeps_time(demands)?;
        stops.iter().try_for_each(|stop| self.can_pause(*stop, demands))?;
        self.has_calls_for(demands)?;
        self.keeps_to_itself(mocks)?;
        let plan = self.plan(mocks, demands)?;
        for (key, _) in &demands.called {
            let is_cast = plan.casts.values().any(|cast| cast.keys.contains(key)) || plan.computed_topics.contains(key);
            let is_counted = is_cast || key == Mocks::ANY && !self.is_real(key);
            bars(!is_counted, format!("a live engine cannot count the calls of `{key}`"))?;
        }
        Ok(plan)
    }

    /// On Flowable only the tenant sets a copy apart, and the engine's own methods know nothing of it.
    fn keeps_to_itself(&self, mocks: &Mocks) -> Result<(), Obstacle> {
        let is_mocked = |method: &&String| mocks.beans.keys().any(|key| key.ends_with(*method) && !self.is_real(key));
        let mut calls = self.facts.iter().flat_map(|model| &model.engine_calls).filter(|method| !is_mocked(method));
        match calls.next().filter(|_| self.is_temporary() && self.server.dialect() == Dialect::Flowable) {
            Some(method) => Err(format!("the models call `{method}`, which on Flowable would reach others' processes")),
            None => Ok(()),
        }
    }

    fn is_in_case(&self, node: NodeId) -> bool {
        self.catalog[node.model].kind == ModelKind::Case
    }

    fn can_drive_cases(&self, demands: &Demands) -> Result<(), Obstacle> {
        let is_stage = |node: &NodeId| self.is_in_case(*node) && self.catalog[*node].kind == NodeKind::Scope;
        let is_plan_model = |node: &NodeId| self.is_in_case(*node) && node.index == 0;
        bars(demands.left.iter().any(is_plan_model), "a live engine does not tell whether a case was terminated")?;
        if self.server.dialect() != Dialect::Flowable {
            return Ok(());
        }
        bars(demands.answered.iter().any(is_stage), "Flowable has no call that completes a stage")?;
        let is_unseen = |(id, node): (NodeId, &Node)| match self.is_in_case(id) {
            true => id.index == 0 && node.trigger.is_some() && demands.sends_events,
            false => self.node(id).calls_case,
        };
        bars(self.catalog.nodes().any(is_unseen), "Flowable does not tell which case an event or a process started")
    }

    fn keeps_time(&self, demands: &Demands) -> Result<(), Obstacle> {
        let needs_clock = |condition, why| bars(condition, format!("needs the virtual clock: {why}"));
        let reads_clock = self.facts.iter().any(|model| model.reads_clock);
        needs_clock(
            reads_clock && (demands.sets_clock || demands.waits || demands.expects_now),
            "the models read the time",
        )?;
        needs_clock(
            demands.uses_now && (demands.sets_clock || demands.expects_due_date),
            "it mixes `$now` with fixed dates",
        )?;
        let follows_calendar = self.catalog.nodes().any(|(id, node)| {
            let cycle = self.node(id).timer.as_ref().filter(|timer| timer.is_cycle && !is_computed(&timer.text));
            let starts_process = node.kind == NodeKind::StartEvent && node.parent.is_none();
            !starts_process && cycle.is_some_and(|cycle| plain_period(&cycle.text).is_none())
        });
        needs_clock(demands.waits && follows_calendar, "a timer's cycle follows the calendar")
    }

    fn can_pause(&self, stop: Stop, demands: &Demands) -> Result<(), Obstacle> {
        let (node, facts) = (&self.catalog[stop.node], self.node(stop.node));
        let cannot = |condition, why| {
            let moment = format!("{:?}", stop.moment).to_lowercase();
            bars(condition, format!("a live engine cannot pause {moment} {}: {why}", node.id))
        };
        cannot(self.is_in_case(stop.node), "it is a plan item")?;
        cannot(!self.is_temporary(), "the model is deployed already")?;
        cannot(demands.expects_refusal, "a pause commits, and the scenario expects a step to be rolled back")?;
        cannot(facts.is_repeated, "it is a multi-instance activity")?;
        cannot(facts.is_for_compensation || facts.link.is_some(), "no sequence flow leads there")?;
        match stop.moment {
            Moment::Before => {
                cannot(facts.gateway.is_some(), "it follows an event-based gateway")?;
                let has_place =
                    matches!(node.kind, NodeKind::StartEvent | NodeKind::BoundaryEvent) || !facts.incoming.is_empty();
                cannot(!has_place || demands.entries.contains(&stop.node), "no sequence flow leads there")?;
                let is_skipped = demands.skipped.contains(&stop.node);
                cannot(facts.has_inputs && !is_skipped, "its input parameters are not mapped before it runs")?;
                let can_skip = !matches!(node.kind, NodeKind::Scope | NodeKind::Gateway) && node.trigger.is_none();
                let is_event = matches!(node.kind, NodeKind::StartEvent | NodeKind::EndEvent | NodeKind::ThrowEvent);
                cannot(is_skipped && (!can_skip || is_event), "only a task can be skipped")
            }
            Moment::After => {
                cannot(facts.outgoing.is_empty() || facts.is_event_gateway, "no token leaves it by a flow")
            }
        }
    }

    /// Whether the REST interface has the calls that the steps need.
    fn has_calls_for(&self, demands: &Demands) -> Result<(), Obstacle> {
        let (is_flowable, is_deployed) = (self.server.dialect() == Dialect::Flowable, !self.is_temporary());
        let kind = |node: &NodeId| self.catalog[*node].kind;
        bars(demands.sends_events && is_deployed, "an event would reach other instances of the deployed models")?;
        let names_rule = demands.visited.iter().chain(&demands.left).any(|node| kind(node) == NodeKind::Rule);
        bars(names_rule && (is_flowable || is_deployed), "this engine does not tell which rules matched")?;
        let reads_user = self.facts.iter().any(|model| model.reads_user)
            || is_deployed && self.facts.iter().flat_map(|model| &model.nodes).any(|node| node.initiator.is_some());
        if let Some(actor) = demands.actors.iter().find(|actor| reads_user && !self.server.client.knows(actor)) {
            return Err(format!("the models ask who acts, and the engine's `users` have no credentials for {actor}"));
        }
        if !is_flowable {
            return Ok(());
        }
        bars(
            demands.thrown.iter().any(|node| kind(node) == NodeKind::UserTask),
            "Flowable cannot end a user task in an error",
        )?;
        let is_nested = demands.entries.iter().any(|node| self.catalog[*node].parent.is_some());
        bars(
            is_nested || is_deployed && !demands.entries.is_empty(),
            "Flowable cannot begin an instance at this activity",
        )?;
        let is_unseen = |node: &&NodeId| {
            let facts = self.node(**node);
            facts.outgoing.is_empty() && (kind(node) == NodeKind::BoundaryEvent || facts.gateway.is_some())
        };
        if let Some(node) = demands.visited.iter().find(is_unseen) {
            return Err(format!("Flowable does not tell whether {} occurred", self.catalog[*node].id));
        }
        let is_unclear = |node: &&NodeId| {
            let facts = self.node(**node);
            !self.is_in_case(**node)
                && (facts.is_repeated || facts.outgoing.is_empty() && kind(node) != NodeKind::EndEvent)
        };
        match demands.left.iter().find(is_unclear) {
            Some(node) => Err(format!("Flowable does not tell whether {} was cancelled", self.catalog[*node].id)),
            None => Ok(()),
        }
    }
}
