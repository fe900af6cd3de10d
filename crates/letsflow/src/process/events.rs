//! The chain of events, in which each holds the hash of the one before.

use super::Process;
use crate::js::{Js, json, object};
use runthrough_core::{Time, Value};
use sha2::{Digest, Sha256};

impl Process<'_> {
    pub(super) fn last_event(&self) -> &Value {
        self.data.at("events").items().last().expect("a process begins with an event")
    }

    /// The start of any event but the first.
    pub(super) fn next_event(&self, now: Time) -> Value {
        object([("previous", self.last_event().at("hash").clone()), ("timestamp", now.into())])
    }

    pub(super) fn record(&mut self, mut event: Value) {
        let hash =
            if self.is_prediction() { String::new() } else { json::hex(&Sha256::digest(json::canonical(&event))) };
        *event.at_mut("hash") = hash.into();
        self.data.at_mut("events").list_mut().push(event);
    }

    /// Marks the last event as skipped. Its new hash covers its old one.
    pub(super) fn skip(&mut self, errors: &[String]) {
        let mut event = self.data.at_mut("events").list_mut().pop().unwrap_or_default();
        *event.at_mut("skipped") = true.into();
        *event.at_mut("errors") = Value::list(errors.iter().map(|error| error.as_str().into()));
        self.record(event);
    }
}
