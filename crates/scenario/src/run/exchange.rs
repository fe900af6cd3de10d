//! The messages of a choreography, and the beginning and end of their conversation.

use super::{Ran, Run};
use crate::scn::content_of_text;
use crate::{Failure, MessageStep, Step};
use runthrough_core::{
    Command, Delivery, EVALUATE_STATE, Entry, Exchange, Fault, FaultKind, Outcome, Value, Verb, What, Wording,
};

impl<'s> Run<'s, '_> {
    pub(super) fn begin_conversation(&mut self) -> Ran {
        let Some(conversation) = &self.script.conversation else { return Ok(()) };
        let Some(model) = conversation.model else { return Ok(()) };
        let data = conversation.evaluate_state.iter().map(|on| (EVALUATE_STATE, Value::Bool(*on))).collect();
        self.apply(&Command::with(Verb::Start { model, entry: Entry::Default, business_key: None }, data))?;
        self.latest = self.record.trace.events.first().map(|event| event.instance);
        Ok(())
    }

    pub(super) fn exchange(&mut self, step: &'s Step, message: &MessageStep) -> Ran {
        let content = match self.value(&message.content)? {
            // An example row has filled it in, so it could not be checked before.
            Value::Text(text) => content_of_text(&text, &step.place).map_err(|error| {
                self.fault(Fault { remedy: error.remedy, ..Fault::new(FaultKind::Misuse, error.message) })
            })?,
            content => content,
        };
        let filled = |id: &Option<Wording>| id.as_ref().map(|id| id.filled(self.row)).filter(|id| !id.is_empty());
        let (session, channel) = (filled(&message.session), filled(&message.channel));
        let event = Box::new(Exchange { content, session, channel, ..message.event.clone() });
        let within = self.instance()?;
        let outcome = self.apply(&Verb::Deliver(Delivery::Exchange { within, event }).into())?;
        self.judge(step, outcome)
    }

    /// Judges the outcome of an event, whose refusal says by itself what was refused.
    pub(super) fn judge(&mut self, step: &'s Step, outcome: Outcome) -> Ran {
        let position = self.record.account.steps.iter().rposition(|result| std::ptr::eq(result.step, step));
        let remark = match (outcome, &step.rejected) {
            (Outcome::Refused(refusal), None) => return Err(self.fail(Failure::new(&step.place, refusal.reason))),
            (Outcome::Refused(refusal), Some(_)) => {
                let remark = format!("refused, as expected: {}", refusal.reason).into();
                self.refused(Some(step), refusal)?;
                Some(remark)
            }
            (_, Some(_)) => {
                let message = format!("`{step}` is meant to be refused, but it was accepted");
                return Err(self.fail(Failure::new(&step.place, message)));
            }
            (Outcome::Done(Some(Value::Text(remark))), None) => Some(remark),
            (_, None) => None,
        };
        self.record.account.remarks.extend(position.zip(remark));
        Ok(())
    }

    /// Asks each conversation what is left open. A bound implementation may also have said too much.
    pub(super) fn end_conversations(&mut self) -> Ran {
        let has_stopped = || {
            let last = self.record.account.failures.last().and_then(|failure| failure.fault);
            matches!(last, Some(FaultKind::Unreachable | FaultKind::Limit))
        };
        if self.script.conversation.is_none() || has_stopped() {
            return Ok(());
        }
        self.frame.place = self.script.steps.last().map_or(self.frame.place, |step: &'s Step| &step.place);
        let started = self.record.trace.events.iter().filter(|event| matches!(event.what, What::Started { .. }));
        for within in started.map(|event| event.instance).collect::<Vec<_>>() {
            if let Outcome::Done(Some(Value::List(open))) =
                self.apply(&Verb::Deliver(Delivery::Silence { within }).into())?
            {
                self.record.account.warnings.extend(open.iter().filter_map(Value::as_str).map(str::to_owned));
            }
        }
        Ok(())
    }
}
