//! `called`.

use crate::run::{Ran, Run};
use crate::{CallTest, Failure, Place};
use runthrough_core::{Call, Value, What};

impl Run<'_, '_> {
    pub(super) fn called(&mut self, place: &Place, test: &CallTest) -> Ran {
        let calls = self.record.trace.events.iter().filter_map(|event| match &event.what {
            What::Called(call) if call.key == test.key || call.aliases.contains(&test.key) => Some(&**call),
            _ => None,
        });
        match self.miscalled(place, test, &calls.collect::<Vec<_>>()) {
            Some(failure) => Err(self.fail(failure)),
            None => Ok(()),
        }
    }

    fn miscalled(&self, place: &Place, test: &CallTest, calls: &[&Call]) -> Option<Failure> {
        let key = &test.key;
        if let Some(unlike) = test.times.as_ref().and_then(|times| self.miscounted(times, calls.len(), "called")) {
            return Some(Failure::new(place, format!("expected {key} {unlike}")));
        }
        if test.times.is_some() && test.vars.is_empty() && test.args.is_none() {
            return None;
        }
        let args = |call: &Call| Value::list(call.args.iter().cloned());
        let fits = |call: &&Call| {
            self.all_hold(&test.vars, &call.vars)
                && test.args.as_ref().is_none_or(|it| self.holds(it, Some(&args(call))))
        };
        if calls.iter().any(fits) {
            return None;
        }
        if calls.is_empty() {
            return Some(Failure::new(place, format!("expected {key} to be called, but it never was")));
        }
        let shown = |args: Option<String>, vars: String| {
            let vars = (!test.vars.is_empty()).then_some(vars);
            args.into_iter().chain(vars).collect::<Vec<_>>().join(" with ")
        };
        let expected = shown(test.args.as_ref().map(|it| self.filled(it).to_string()), self.spelt(&test.vars));
        let failure = Failure::new(place, format!("no call of {key} is as expected")).detail("expected", expected);
        Some(calls.iter().take(5).fold(failure, |failure, call| {
            let args = test.args.as_ref().map(|_| args(call).to_string());
            failure.detail("actual", shown(args, super::seen(&test.vars, &call.vars)))
        }))
    }
}
