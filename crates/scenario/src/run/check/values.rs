//! Matchers on variables and results, and saying where they differ.

use crate::run::{Ran, Run};
use crate::{Failure, Test, shortened};
use runthrough_core::{Matcher, Name, Time, Value, Vars, lookup};
use runthrough_source::{did_you_mean, nearest};
use std::borrow::Cow;

/// Up to this length, expected and actual fit in one sentence.
const SHORT: usize = 60;

impl Run<'_, '_> {
    /// The matcher with the current row's cells.
    pub(in crate::run) fn filled<'m>(&self, matcher: &'m Matcher) -> Cow<'m, Matcher> {
        match matcher {
            Matcher::Equal(_) => Cow::Borrowed(matcher),
            _ if self.row.is_empty() => Cow::Borrowed(matcher),
            _ => Cow::Owned(matcher.filled(self.row)),
        }
    }

    pub(in crate::run) fn holds(&self, matcher: &Matcher, actual: Option<&Value>) -> bool {
        self.filled(matcher).matches(actual, self.now())
    }

    pub(in crate::run) fn all_hold(&self, tests: &[Test], vars: &Vars) -> bool {
        tests.iter().all(|test| self.holds(&test.matcher, lookup(vars, &test.name)))
    }

    pub(in crate::run) fn vars(&mut self, tests: &[Test]) -> Ran {
        let scope = self.scope()?;
        let vars = self.ask(|engine| engine.variables(scope))?;
        let mut verdict = Ok(());
        for test in tests {
            if !self.holds(&test.matcher, lookup(&vars, &test.name)) {
                let mut failure = self.mismatch(test, &test.name, &vars);
                let variable = if vars.contains(&test.name) {
                    &test.name
                } else {
                    test.name.split('.').next().unwrap_or_default()
                };
                if let Some(origin) = self.origin(variable, self.record.trace.events.len()) {
                    failure = failure.detail("origin", origin);
                }
                verdict = Err(self.fail(failure));
            }
        }
        verdict
    }

    pub(in crate::run) fn result(&mut self, test: &Test, result: &Value) -> Ran {
        if self.tells {
            self.tell_test(self.record.account.steps.len() - 1, "result", test, Some(result));
        }
        if self.holds(&test.matcher, Some(result)) {
            return Ok(());
        }
        Err(self.fail(self.unlike(test, "the result", Some(result))))
    }

    /// The failure of a test on one of these values; `subject` is what to call it.
    pub(in crate::run) fn mismatch(&self, test: &Test, subject: &str, vars: &Vars) -> Failure {
        let actual = lookup(vars, &test.name);
        let failure = self.unlike(test, subject, actual);
        match nearest(&test.name, vars.keys().map(Name::as_str)).filter(|_| actual.is_none()) {
            Some(name) => failure.remedy(did_you_mean(name)),
            None => failure,
        }
    }

    fn unlike(&self, test: &Test, subject: &str, actual: Option<&Value>) -> Failure {
        let matcher = self.filled(&test.matcher);
        let found = actual.map_or("not set".to_owned(), Value::to_string);
        let (verb, expected) = match &*matcher {
            // A task's candidates match in this way, though the suite has no operator there.
            Matcher::Unordered(items) => ("be", format!("{} in any order", Matcher::List(items.clone()))),
            _ => (if matcher.value(self.now()).is_some() { "be" } else { "match" }, matcher.to_string()),
        };
        if expected.len() + found.len() <= SHORT {
            return Failure::new(&test.place, format!("expected {subject} to {verb} {expected}, but it is {found}"));
        }
        let failure = Failure::new(&test.place, format!("{subject} is not as expected"))
            .detail("expected", shortened(&expected, 1000))
            .detail("actual", shortened(&found, 1000));
        let mut differences = Vec::new();
        if let Some(actual) = actual {
            compare(&matcher, actual, self.now(), "", &mut differences);
        }
        differences.into_iter().take(8).fold(failure, |failure, difference| failure.detail("differs", difference))
    }

    /// Tests as a suite would spell them.
    pub(in crate::run) fn spelt(&self, tests: &[Test]) -> String {
        let entries: Vec<_> = tests.iter().map(|it| format!("{}: {}", it.name, self.filled(&it.matcher))).collect();
        format!("{{{}}}", entries.join(", "))
    }
}

/// The values that these tests look at.
pub(in crate::run) fn seen(tests: &[Test], vars: &Vars) -> String {
    let entry = |test: &Test| match lookup(vars, &test.name) {
        Some(value) => format!("{}: {}", test.name, shortened(&value.to_string(), 200)),
        None => format!("{} not set", test.name),
    };
    format!("{{{}}}", tests.iter().map(entry).collect::<Vec<_>>().join(", "))
}

/// Lists the places inside a list or map at which it differs from what is expected.
fn compare(matcher: &Matcher, actual: &Value, now: Time, path: &str, differences: &mut Vec<String>) {
    if matcher.matches(Some(actual), now) {
        return;
    }
    let equal = |value: &Value| Matcher::Equal(value.clone());
    let expected = match matcher {
        Matcher::Equal(value) | Matcher::Near(value, _) => match value.plain() {
            Value::List(items) => Cow::Owned(Matcher::List(items.iter().map(equal).collect())),
            Value::Map(entries) => {
                Cow::Owned(Matcher::Map(entries.iter().map(|(k, v)| (k.clone(), equal(v))).collect()))
            }
            _ => Cow::Borrowed(matcher),
        },
        _ => Cow::Borrowed(matcher),
    };
    match (&*expected, actual.plain()) {
        (Matcher::List(matchers), Value::List(items)) if matchers.len() == items.len() => {
            for (index, (matcher, item)) in matchers.iter().zip(items.iter()).enumerate() {
                compare(matcher, item, now, &format!("{path}[{index}]"), differences);
            }
        }
        (Matcher::List(matchers), Value::List(items)) => {
            let at = if path.is_empty() { String::new() } else { format!("at {path}: ") };
            differences.push(format!("{at}expected {} elements, found {}", matchers.len(), items.len()));
        }
        (Matcher::Map(matchers), Value::Map(entries)) => {
            for (name, matcher) in matchers {
                compare(
                    matcher,
                    entries.get(name).unwrap_or(&Value::Null),
                    now,
                    &format!("{path}.{name}"),
                    differences,
                );
            }
            for (name, value) in entries.iter().filter(|(name, _)| matchers.iter().all(|(key, _)| key != *name)) {
                compare(&Matcher::Equal(Value::Null), value, now, &format!("{path}.{name}"), differences);
            }
        }
        _ if path.is_empty() => {}
        _ => differences.push(shortened(&format!("at {path}: expected {matcher}, found {actual}"), 300)),
    }
}
