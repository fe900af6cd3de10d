//! Flowable's event listeners: for users, timers, signals, variables and registry events.

use crate::life_cycle::{Phase, Transition};
use crate::model::{EventListener, Trigger};
use crate::run::Run;
use crate::state::Id;
use runthrough_core::Vars;
use runthrough_runtime::{Placement, RegistryEvent, Step, WaitKind};

fn is_subscription(kind: &WaitKind) -> bool {
    matches!(kind, WaitKind::Timer { .. } | WaitKind::Signal { .. } | WaitKind::Event(..) | WaitKind::Condition)
}

impl Run<'_> {
    /// Opens and closes the listener's subscription as it moves. That of a signal or an event is
    /// made only once, whatever the available condition says.
    pub(crate) fn move_subscription(&mut self, id: Id, listener: &EventListener, transition: Transition) -> Step {
        let is_created = transition == Transition::Create;
        let becomes_available = is_created && listener.available.is_none() || transition == Transition::Initiate;
        let kind = match &listener.trigger {
            _ if matches!(transition, Transition::Dismiss | Transition::Exit | Transition::Terminate) => {
                self.close_waits(id, is_subscription);
                return Ok(());
            }
            Trigger::Timer(timer) if becomes_available && self.find_wait(id, is_subscription).is_none() => {
                let (due, cycle) = timer.start(true, &mut self.seen(id))?;
                WaitKind::Timer { due, cycle, listener: None }
            }
            Trigger::Variable(..) if becomes_available => WaitKind::Condition,
            Trigger::Signal(name) if is_created => {
                WaitKind::Signal { name: name.text(&mut self.seen(id))?.unwrap_or_default(), is_private: false }
            }
            Trigger::Event(event) if is_created => event.subscription(&mut self.seen(id))?,
            _ => return Ok(()),
        };
        self.open_wait(id, kind);
        Ok(())
    }

    /// A sentry in another stage has started the listener as if it were a task.
    pub(crate) fn start_listener(&mut self, id: Id, listener: &EventListener) -> Step {
        match listener.trigger {
            Trigger::Signal(_) | Trigger::Variable(..) | Trigger::Event(_) => Ok(()),
            Trigger::Manual | Trigger::Timer(_) | Trigger::Reactivation => self.occur(id),
        }
    }

    /// What the wait with this serial is for has happened.
    pub(crate) fn hear(&mut self, id: Id, serial: u32, data: &Vars) -> Step {
        self.queue_trigger(id);
        let kind = self.ledger.waits.get(serial).map(|wait| wait.kind.clone());
        match (kind, self.item_of(id).listener().map(|listener| &listener.trigger)) {
            (Some(WaitKind::Timer { cycle, .. }), _) => {
                self.close_wait(id, serial);
                // Each turn of a cycle has an instance of its own.
                if let Some((due, cycle)) = cycle.and_then(|cycle| cycle.next_hurried(self.host.ambient.now)) {
                    let next = self.create_next_turn(id)?;
                    self.open_wait(next, WaitKind::Timer { due, cycle: Some(cycle), listener: None });
                }
            }
            (Some(WaitKind::Event(key, _)), Some(Trigger::Event(event))) => self.take_payload(id, event, &key, data)?,
            (Some(WaitKind::Signal { .. }), _) => {
                for (name, value) in data.iter() {
                    self.place(id, name.clone(), value.clone(), Placement { local: false, transient: true });
                }
            }
            _ => self.set_variables(id, data),
        }
        Ok(())
    }

    /// Of a registry event's payload, only what is mapped is kept.
    pub(crate) fn take_payload(&mut self, id: Id, event: &RegistryEvent, key: &str, data: &Vars) -> Step {
        let payload = self.as_source(self.host.surroundings.payload(key, data)?);
        let vars = self.pass_in(id, &event.parameters, &payload)?;
        self.set_variables(id, &vars);
        Ok(())
    }

    pub(crate) fn trigger_listener(&mut self, id: Id) -> Step {
        if !matches!(self.at(id).phase, Phase::Available | Phase::Active) {
            return self
                .host
                .refuse(400, "Can only trigger an event listener plan item that is in the AVAILABLE state");
        }
        self.occur(id)
    }

    /// A listener that repeats stays available, and a copy of it occurs.
    fn occur(&mut self, id: Id) -> Step {
        if self.repeats(id, self.stage_of(id))? {
            return self.occur_as_copy(id);
        }
        self.close_waits(id, is_subscription);
        self.done(id);
        Ok(())
    }

    /// Triggers each variable listener once for each change that it has not heard of yet.
    pub(crate) fn evaluate_variable_listeners(&mut self) {
        let waits = self.ledger.waits.iter().filter(|wait| matches!(wait.kind, WaitKind::Condition));
        for (id, item) in waits.map(|wait| (wait.owner, wait.node)).collect::<Vec<_>>() {
            let Some(EventListener { trigger: Trigger::Variable(name, kinds), .. }) = self.item_of(id).listener()
            else {
                continue;
            };
            let changes = self.fleeting().changes.len();
            self.count_search(changes);
            for position in 0..changes {
                let change = &mut self.fleeting().changes[position];
                if change.name == *name && kinds.contains(&change.kind) && !change.heard.contains(&item) {
                    change.heard.push(item);
                    self.queue_trigger(id);
                }
            }
        }
    }
}
