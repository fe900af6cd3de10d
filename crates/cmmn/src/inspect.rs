//! Questions about an instance that change nothing.

use crate::life_cycle::Phase;
use crate::model::Case;
use crate::state::{Id, ROOT, State};
use runthrough_core::{InstanceId, Time, Vars, View};
use runthrough_runtime::{Digest, Job, Ledger, WaitKind};
use std::collections::BTreeSet;

impl State {
    /// Adds what `waiting_at` and `states` list and, if it `explains`, the reasons for the states.
    pub fn describe(&self, case: &Case, ledger: &Ledger, instance: InstanceId, explains: bool, view: &mut View) {
        for (id, it) in self.instances.iter().filter(|(_, it)| it.phase != Phase::New) {
            let node = case.node_id(it.item);
            let mut waits = it.waits.iter().filter_map(|serial| ledger.waits.get(*serial));
            let is_waiting =
                waits.any(|wait| wait.takes_answers() || matches!(wait.kind, WaitKind::Job { job: Job::Reply(_), .. }));
            if is_waiting && case.item(it.item).is_task() {
                view.waiting.push((instance, node));
            }
            view.states.push((instance, node, it.phase.name()));
            if explains {
                view.reasons.extend(self.reason(case, id).map(|reason| (instance, node, reason)));
            }
        }
        if explains {
            view.reasons.extend(self.unborn(case).map(|(item, reason)| (instance, case.node_id(item), reason)));
        }
    }

    /// Equal for instances that behave alike. `callee` gives the fingerprint of a called instance.
    pub fn fingerprint(&self, case: &Case, ledger: &Ledger, now: Time, callee: &dyn Fn(InstanceId) -> u128) -> u128 {
        let all = || self.instances.iter().map(|(_, it)| it);
        let history = all().filter(|_| case.reads_history).map(|it| Digest::of((it.item, it.phase)));
        // A sentry in another stage creates an item only if there has been no instance of it.
        let is_reached_into = |item: &u32| {
            let item = case.item(*item);
            case.on_parts(&item.entry).any(|part| part.source.is_some_and(|it| !case.is_within(it, item.parent)))
        };
        let born: BTreeSet<_> = all().map(|it| it.item).filter(is_reached_into).collect();
        Digest::of((Print { state: self, case, ledger, now, callee }.of(ROOT), Digest::unordered(history), born))
    }
}

struct Print<'p> {
    state: &'p State,
    case: &'p Case,
    ledger: &'p Ledger,
    now: Time,
    callee: &'p dyn Fn(InstanceId) -> u128,
}

impl Print<'_> {
    fn of(&self, id: Id) -> u128 {
        let it = &self.state.instances[id];
        let children = Digest::unordered(it.children.iter().map(|child| self.of(*child)));
        let waits = it.waits.iter().filter_map(|serial| self.ledger.waits.get(*serial));
        let waits = Digest::unordered(waits.map(|wait| wait.fingerprint(self.now)));
        let unread = self.case.item(it.item).repetition().filter(|rule| !rule.counter_is_read);
        let unread = unread.and_then(|rule| rule.counter.as_ref());
        let vars = it.vars.iter().flat_map(|vars| vars.iter()).filter(|(name, _)| Some(*name) != unread);
        let vars: Vars = vars.map(|(name, value)| (name.clone(), value.clone())).collect();
        let rare = it.rare.as_deref().cloned().unwrap_or_default();
        let callees = Digest::unordered(rare.callee.iter().chain(&rare.detached).map(|id| (self.callee)(*id)));
        let rare = (callees, rare.business_status, rare.task_vars, rare.leaving, rare.gathered);
        let parts = [&it.parts, &it.completed].map(|numbers| Digest::unordered(numbers.iter().map(Digest::of)));
        Digest::of((it.item, it.phase, children, waits, vars, rare, parts, it.is_completable, it.is_required))
    }
}
