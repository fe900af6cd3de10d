//! Telling the model's own refusals from failures that only show what the server lacks.

use super::Session;
use crate::copy::juel;
use crate::http::{Failed, Sent};
use runthrough_core::{Fault, FaultKind, InstanceId, Outcome, Refusal};

const MISSING_CODE: [&str; 6] = [
    "Cannot load class",
    "couldn't instantiate class",
    "Could not load class",
    "Can't find scripting engine",
    "Unable to find script engine",
    "Unsupported value type",
];
const MISSING_MODEL: [&str; 6] = [
    "no processes deployed with key",
    "no decision definition deployed with key",
    "no case definition deployed with key",
    "was not found in sameDeployment",
    "Process definition with key",
    "No decision found for key",
];

impl Session<'_> {
    pub(super) fn outcome(&mut self, sent: Sent<Outcome>) -> Result<Outcome, Fault> {
        let refused = match sent {
            Ok(outcome) => return Ok(outcome),
            Err(Failed::Fault(fault)) => return Err(fault),
            Err(Failed::Refused(refused)) => refused,
        };
        if let Some(mut notes) = self.notes.and_then(|notes| notes.lock().ok()) {
            notes.refused = Some(refused.curl).filter(|curl| !curl.is_empty());
        }
        self.note_failed_call(self.touched.last().copied().unwrap_or(InstanceId(0)), &refused.reason);
        Ok(Outcome::Refused(Refusal { status: refused.status, reason: self.reason(&refused.reason)?, at: None }))
    }

    /// The engine's message in the user's own names. No `rejected` or `incident` may accept missing code.
    pub(super) fn reason(&self, message: &str) -> Result<String, Fault> {
        if let Some((_, reason)) = juel::failed_mock(message, self.setup.mocks) {
            return Ok(reason.to_string());
        }
        let message = self.cleaned(message);
        let codes = || self.live.catalog.code().filter(|code| code.needs_mock);
        let is_unknown = |key: &str| {
            let bean = key.trim_start_matches(['$', '#', '{']).split(['.', '}']).next().unwrap_or_default();
            key.contains(['{', '.']) && message.contains(&format!("Cannot resolve identifier '{bean}'"))
                || message.contains(&format!("Unknown property used in expression: {key}"))
        };
        if MISSING_CODE.iter().any(|words| message.contains(words))
            || codes().flat_map(|it| &it.keys).any(|key| is_unknown(key))
        {
            let fault =
                Fault::new(FaultKind::Unmocked, format!("the server lacks code that the scenario needs: {message}"));
            return Err(fault.remedy("mock it, or run on a server that has it"));
        }
        if MISSING_MODEL.iter().any(|words| message.contains(words)) {
            let fault = Fault::new(FaultKind::Unmocked, format!("a model that is called is not there: {message}"));
            return Err(fault.remedy("add its file to `models`, or mock the call"));
        }
        Ok(message)
    }

    pub(super) fn cleaned(&self, message: &str) -> String {
        match self.isolation.suffix.as_str() {
            "" => message.to_owned(),
            suffix => message.replace(suffix, ""),
        }
    }
}
