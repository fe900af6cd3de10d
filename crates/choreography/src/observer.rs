//! A scenario's own expressions, which see the root's variables whoever holds them.

use crate::conversation::Conversation;
use crate::model::{Choreography, ParticipantIx, VariableIx};
use crate::xpath::{Datum, Gap, Knowledge, Names, Status as Performed};
use runthrough_core::Time;

pub struct Observer<'a> {
    pub conversation: &'a Conversation<'a>,
    pub now: Time,
}

impl Names for Choreography {
    fn variable(&self, name: &str) -> Option<VariableIx> {
        self.variables.iter().position(|variable| variable.block == self.root && variable.name == name)
    }

    fn role(&self, _: &str) -> Option<Vec<ParticipantIx>> {
        Some(Vec::new())
    }

    fn is_choreography(&self, _: &str) -> bool {
        false
    }
}

impl Knowledge for Observer<'_> {
    fn plays(&self, _: &[ParticipantIx]) -> bool {
        true
    }

    fn variable(&self, variable: VariableIx) -> Result<&Datum, Gap> {
        self.conversation.variables.get(&variable).ok_or(Gap::Unset)
    }

    fn now(&self) -> Time {
        self.now
    }

    fn since(&self) -> Time {
        self.now
    }

    fn wake_at(&self, _: Time) {}

    fn exception(&self) -> Option<&str> {
        None
    }

    fn status(&self, _: &str, _: Option<&str>) -> Option<Performed> {
        None
    }
}
