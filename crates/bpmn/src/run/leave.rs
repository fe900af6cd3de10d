//! A token's way out of a node, along its flows, or to its end.

use super::{Flows, Run, Stage};
use crate::model::{Element, Gateway, Node};
use crate::state::{Phase, ROOT, Role, TokenId};
use runthrough_core::{Exit, FlowId, Moment, Stop, What};
use runthrough_runtime::{Job, Step, Thrown};
use smallvec::SmallVec;

impl Run<'_> {
    /// The node's logic is done.
    pub(crate) fn leave(&mut self, token: TokenId) -> Step {
        let leaving = &mut self.state.tokens[token];
        leaving.phase = Phase::Active;
        let node = self.process.node(leaving.node);
        // A loop hears of its instance's end at once, before the next one has begun.
        if self.process.rules.depth_first || leaving.role == Role::Item {
            return if self.may_hurry(node) { self.finish(token, node) } else { self.proceed(token, Stage::Leave) };
        }
        self.later(token, Stage::Leave);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn finish(&mut self, token: TokenId, node: &Node) -> Step {
        if !self.may_hurry(node) || self.token(token).rare.is_some() {
            return self.finish_in_stages(token);
        }
        self.close_waits(token);
        let Some(flow) = node.onward else { return self.depart(token, None) };
        self.vacate(token, Exit::Completed);
        self.set_out(token, flow);
        Ok(())
    }

    fn finish_in_stages(&mut self, token: TokenId) -> Step {
        if !self.process.rules.depth_first && self.asynchronous(token).after {
            self.close_waits(token);
            self.open_job(token, Job::Leave);
            return Ok(());
        }
        self.finish_now(token)
    }

    pub(super) fn finish_now(&mut self, token: TokenId) -> Step {
        self.close_waits(token);
        self.token_mut(token).phase = Phase::Ending;
        let (node, rules, role) = (self.node_of(token), &self.process.rules, self.token(token).role);
        self.note_finished(token);
        let is_gateway = matches!(node.element, Element::Gateway(_));
        // Where the order cannot show, the choice waits for a pause, so that `after` can sway it.
        let shows = !node.listeners.is_empty() || !node.outputs.is_empty();
        let flows = if is_gateway || rules.chooses_flows_first && shows { Some(self.choose(token)?) } else { None };
        let is_silent = rules.exclusive_gateway_ends_silently && node.is_gateway(Gateway::Exclusive)
            || role == Role::Body && !rules.loop_body_has_listeners
            || rules.empty_loop_ends_silently && self.is_empty_loop(token);
        if rules.outputs_filter_payload {
            self.map_outputs(token)?;
        }
        if !is_silent && !self.notify(token, "end")? {
            return Ok(());
        }
        self.proceed(token, Stage::Close(flows.map(Box::new)))
    }

    pub(super) fn close(&mut self, token: TokenId, flows: Option<Box<Flows>>) -> Step {
        if !self.process.rules.outputs_filter_payload {
            self.map_outputs(token)?;
        }
        let stop = Stop { node: self.process.node_id(self.token(token).node), moment: Moment::After };
        if self.token(token).role != Role::Body && self.host.pauses(stop, token) {
            self.next(token, Stage::Depart(flows));
            return Ok(());
        }
        self.depart(token, flows)
    }

    pub(super) fn depart(&mut self, token: TokenId, flows: Option<Box<Flows>>) -> Step {
        let rules = &self.process.rules;
        let is_item = self.token(token).role == Role::Item;
        if is_item {
            self.gather(token)?;
        } else if !rules.chooses_flows_first && self.token(token).own.is_some() {
            self.token_mut(token).own = None;
        }
        let flows = match flows {
            Some(flows) => *flows,
            None => self.choose(token)?,
        };
        let waits = rules.depth_first && self.asynchronous(token).after;
        self.vacate(token, Exit::Completed);
        if self.complete_ad_hoc_after(token)? {
            return Ok(());
        }
        let Some((first, others)) = flows.split_first() else {
            match (waits, rules.depth_first || is_item) {
                (true, _) => _ = self.open_job(token, Job::End),
                (false, true) => return self.end(token),
                (false, false) => self.later(token, Stage::End),
            }
            return Ok(());
        };
        if others.is_empty() && !waits {
            self.set_out(token, *first);
            return Ok(());
        }
        self.token_mut(token).role = Role::Plain;
        let (parent, node) = (self.token(token).parent, self.token(token).node);
        self.host.ambient.count_branches(others.len()).map_err(Thrown::Fault)?;
        let mut branches: SmallVec<[(TokenId, u32); 4]> = SmallVec::from_slice(&[(token, *first)]);
        branches.extend(others.iter().map(|flow| (self.state.spawn(parent, node, Role::Plain), *flow)));
        for (branch, flow) in branches.iter().copied() {
            if waits {
                self.open_job(branch, Job::Take(flow));
            } else {
                self.token_mut(branch).node = self.process.flow(flow).target;
            }
        }
        if !waits {
            self.later_in_order(branches.into_iter().map(|(branch, flow)| (branch, Stage::Take(flow))));
        }
        Ok(())
    }

    #[inline(always)]
    fn set_out(&mut self, token: TokenId, flow: u32) {
        let moving = &mut self.state.tokens[token];
        (moving.role, moving.node) = (Role::Plain, self.process.flow(flow).target);
        self.later(token, Stage::Take(flow));
    }

    /// Ends the token's visit to its node.
    #[inline(always)]
    pub(crate) fn vacate(&mut self, token: TokenId, exit: Exit) {
        let left = self.token_mut(token);
        let (node, visit) = (left.node, left.visit.take());
        (left.phase, left.own, left.rare) = (Phase::Moving, None, None);
        if left.role != Role::Item {
            left.number = None;
        }
        if let Some(visit) = visit {
            self.host.emit(What::Left(self.process.node_id(node), visit, exit));
        }
    }

    #[inline]
    pub(crate) fn take(&mut self, token: TokenId, index: u32) -> Step {
        let flow = self.process.flow(index);
        self.host.emit(What::Took(FlowId { model: self.process.id, index }));
        if !flow.listeners.is_empty() && !self.notify_flow(token, flow)? {
            return Ok(());
        }
        let moving = self.token_mut(token);
        (moving.node, moving.number) = (flow.target, Some(index));
        if self.process.rules.depth_first && !self.has_changes() && self.plan.next.is_empty() {
            return self.arrive(token);
        }
        self.proceed(token, Stage::Approach)
    }

    /// The token has nowhere to go.
    pub(crate) fn end(&mut self, token: TokenId) -> Step {
        let node = self.node_of(token);
        if self.token(token).role == Role::Item {
            return self.end_item(token);
        }
        let ended = self.state.remove(token);
        let is_main_flow = !node.is_for_compensation && ended.role != Role::Undoing;
        if is_main_flow && node.scope().is_none() {
            self.token_mut(ROOT).number = node.is_end().then_some(ended.node);
        }
        let scope = ended.parent;
        if self.process.rules.first_end_closes_event_sub_process && self.is_in_passing_event_sub_process(scope) {
            self.cancel_children(scope)?;
        }
        if self.token(scope).has_children() {
            self.after_branch_ended(scope, node.is_event_sub_process());
            return Ok(());
        }
        if self.process.rules.subscriptions_keep_scopes_open && self.is_kept_open(scope, node)? {
            return Ok(());
        }

        self.complete_scope(scope)
    }

    /// The last child of this token has ended.
    pub(crate) fn complete_scope(&mut self, scope: TokenId) -> Step {
        let node = self.node_of(scope);
        match &node.element {
            _ if scope == ROOT => self.end_instance(),
            _ if self.token(scope).role == Role::Undoing => self.end(scope),
            Element::Throw { result, .. } => self.compensated(scope, result),
            _ if node.ad_hoc().is_some() => self.ad_hoc_emptied(scope),
            _ => self.leave(scope),
        }
    }
}
