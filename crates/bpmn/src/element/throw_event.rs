//! Intermediate throw events and end events.

use crate::model::{SignalThrow, Throw};
use crate::run::{Run, Stage};
use crate::state::{Role, TokenId};
use runthrough_core::{Exit, Vars};
use runthrough_runtime::{Broadcast, Raised, RaisedKind, Step, Work};

impl Run<'_> {
    pub(crate) fn throw(&mut self, token: TokenId, result: &Throw) -> Step {
        match result {
            Throw::None | Throw::Link(None) => self.leave(token),
            Throw::Message(service) => self.serve(token, service),
            Throw::Signal(signal) => self.throw_signal(token, signal),
            Throw::Error { code, message, parameters } => {
                let code = code.text(&mut self.seen(token))?;
                let message = message.as_ref().map(|it| it.text(&mut self.seen(token))).transpose()?.flatten();
                let data = self.pass_out(token, parameters)?;
                let message = message.or_else(|| Some(data.get("errorMessage")?.as_str()?.into()));
                self.raise_error(token, &Raised { kind: RaisedKind::Error, code, message }, false, &data)
            }
            Throw::Escalation(code) => {
                let code = code.text(&mut self.seen(token))?;
                self.throw_escalation(token, code)
            }
            Throw::Compensation(activity) => self.throw_compensation(token, *activity),
            Throw::Cancel => self.cancel_transaction(token),
            Throw::Terminate(reach) => self.terminate(token, *reach),
            Throw::Link(Some(target)) => {
                self.vacate(token, Exit::Completed);
                let moved = self.token_mut(token);
                (moved.node, moved.role) = (*target, Role::Plain);
                self.later(token, Stage::Arrive);
                Ok(())
            }
        }
    }

    fn throw_signal(&mut self, token: TokenId, signal: &SignalThrow) -> Step {
        let business_key =
            signal.business_key.as_ref().map(|key| key.text(&mut self.seen(token))).transpose()?.flatten();
        let data = match self.token(token).own.as_deref() {
            // Camunda 8 sends what the input mappings made.
            Some(own) if self.process.rules.outputs_filter_payload => Vars::clone(own),
            _ => self.pass_out(token, &signal.parameters)?,
        };
        let name = self.event_name(token, &signal.name)?;
        let within = signal.stays_in_instance.then_some(self.host.instance);
        let broadcast =
            Broadcast { name, data, business_key, within, asynchronous: signal.asynchronous, is_from_outside: false };
        self.plan.next.push(Work::Broadcast(Box::new(broadcast)));
        self.next(token, Stage::Done);
        Ok(())
    }
}
