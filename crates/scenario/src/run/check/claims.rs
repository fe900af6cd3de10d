//! What LetsFlow's features claim about a process.

use crate::{Claim, Expected, Failure, Place, listed, shortened, suggestion};
use runthrough_core::{Fault, FaultKind, Value};
use runthrough_letsflow::js::{Js, path};

/// Why the claim does not hold for the process, as its expressions see it.
pub(in crate::run) fn refute(claim: &Claim, process: &Value, predicted: &Value, place: &Place) -> Option<Failure> {
    Judge { process, place }.judge(claim, predicted).err().map(|failure| *failure)
}

type Verdict<T = ()> = Result<T, Box<Failure>>;

struct Judge<'a> {
    process: &'a Value,
    place: &'a Place,
}

fn shown(value: Option<&Value>) -> String {
    value.map_or("nothing".into(), |value| shortened(&value.to_string(), 2000))
}

fn trimmed(value: Value) -> Value {
    value.as_str().map(|text| text.trim().into()).unwrap_or(value)
}

/// The path to the first part in which two values differ, and those parts.
fn difference(expected: Option<&Value>, actual: Option<&Value>) -> Option<(String, String, String)> {
    match expected.zip(actual) {
        Some((a, b)) if a.same(b) => None,
        Some((a, b)) if a.kind() == b.kind() && matches!(a, Value::Map(_) | Value::List(_)) => {
            let (a, b) = (path::spread(a), path::spread(b));
            let inside = |key| difference(a.get(key), b.get(key)).map(|(path, a, b)| (format!(".{key}{path}"), a, b));
            a.keys().chain(b.keys()).map(|key| key.as_str()).find_map(inside)
        }
        _ => Some((String::new(), shown(expected), shown(actual))),
    }
}

impl Judge<'_> {
    fn holds(&self, holds: bool, message: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(Failure::new(self.place, message()).into()) }
    }

    fn value(&self, expected: &Expected) -> Verdict<Value> {
        let instead = |cause| expected.otherwise.as_ref().map_or(Err(cause), |data| data.evaluate(self.process));
        let value = expected.data.evaluate(self.process).or_else(instead);
        value.map_err(|cause| Failure::of_fault(self.place, Fault::new(FaultKind::Misuse, cause)).into())
    }

    fn equal(&self, subject: &str, expected: &Value, actual: Option<&Value>) -> Verdict {
        let Some((path, wanted, found)) = difference(Some(expected), actual) else { return Ok(()) };
        let at = path.strip_prefix('.').map(|path| format!(" at `{path}`")).unwrap_or_default();
        let failure = Failure::new(self.place, format!("{subject} is not as expected{at}"));
        let only_type = wanted.trim_matches('"') == found.trim_matches('"');
        let remedy = only_type.then(|| "a table's cells are always strings; a doc string keeps types".into());
        Err(Failure { remedy, ..failure.detail("expected", wanted).detail("actual", found) }.into())
    }

    fn state(&self, wanted: &str) -> Verdict {
        let actual = self.process.at("current").at("key").to_text();
        let states = self.process.at("scenario").at("states");
        if actual == wanted {
            return Ok(());
        }
        let failure =
            Failure::new(self.place, format!("expected the process to be in `{wanted}`, but it is in `{actual}`"));
        Err(Box::new(match states.has(wanted) {
            true => failure,
            false => {
                let known = suggestion(wanted, states.members().into_iter().map(|(key, _)| key.as_str()), "states");
                failure.remedy(format!("the model has no state `{wanted}`; {known}"))
            }
        }))
    }

    fn actor(&self, key: &str) -> Verdict<&Value> {
        let actors = self.process.at("actors");
        actors.get(key).ok_or_else(|| {
            let known = suggestion(key, actors.members().into_iter().map(|(key, _)| key.as_str()), "actors");
            Failure::new(self.place, format!("the process has no actor `{key}`")).remedy(known).into()
        })
    }

    fn judge(&self, claim: &Claim, predicted: &Value) -> Verdict {
        let (process, current) = (self.process, self.process.at("current"));
        let (state, running) = (current.at("key").to_text(), process.at("isRunning").truthy());
        let events = process.at("events").items();
        let last = events.last().expect("a process begins with an event");
        let notification =
            |to: &str| current.at("notify").items().iter().find(|it| it.at("service").as_str() == Some(to));
        match claim {
            Claim::In(wanted) => self.state(wanted),
            Claim::NotIn(end) => self.holds(state != *end, || format!("the process has ended in `{end}`")),
            Claim::Running => self.holds(running, || format!("the process has ended, in `{state}`")),
            Claim::Ended { state: wanted, result } => {
                self.holds(!running, || format!("the process has not ended; it is in `{state}`"))?;
                wanted.iter().try_for_each(|wanted| self.state(wanted))?;
                result
                    .iter()
                    .try_for_each(|result| self.equal("the result", &self.value(result)?, process.get("result")))
            }
            Claim::Result(expected) => self.equal("the result", &self.value(expected)?, process.get("result")),
            Claim::Variable(name, expected) => {
                let actual = path::get(process, &format!("vars.{name}"));
                self.equal(&format!("the variable `{name}`"), &self.value(expected)?, actual.as_ref())
            }
            Claim::Tagged(tag, wanted) => {
                let tags = process.at("tags");
                let has = tags.items().iter().any(|it| it.as_str() == Some(tag));
                let relation = if *wanted { "to have" } else { "not to have" };
                self.holds(has == *wanted, || {
                    format!("expected the process {relation} the tag `{tag}`, but it has {tags}")
                })
            }
            Claim::HasActor(key) => self.actor(key).map(drop),
            Claim::Actor(key, name, expected) => {
                let actual = path::get(self.actor(key)?, name);
                self.equal(&format!("`{name}` of the actor `{key}`"), &self.value(expected)?, actual.as_ref())
            }
            Claim::Instructions(key, expected) => {
                let actual = current.at("instructions").at(key);
                self.holds(actual.truthy(), || format!("the state `{state}` has no instructions for `{key}`"))?;
                let subject = format!("the instruction for `{key}`");
                self.equal(&subject, &trimmed(self.value(expected)?), Some(&trimmed(actual.clone())))
            }
            Claim::Current(name, expected) => {
                let actual = path::get(current, name).map(trimmed);
                self.equal(&format!("the state's {name}"), &trimmed(self.value(expected)?), actual.as_ref())
            }
            Claim::Notified(service, message) => {
                let entry = notification(service);
                self.holds(entry.is_some(), || format!("the state `{state}` does not notify `{service}`"))?;
                let (subject, actual) = (format!("the message to `{service}`"), entry.map(|it| it.at("message")));
                message.iter().try_for_each(|message| self.equal(&subject, &self.value(message)?, actual))
            }
            Claim::NotNotified(service) => {
                self.holds(notification(service).is_none(), || format!("the state `{state}` notifies `{service}`"))
            }
            Claim::Skipped(expected) => self.skipped(last, expected.as_ref()),
            Claim::NotSkipped => self.holds(!last.at("skipped").truthy(), || {
                format!("the last event is skipped: {}", listed(last.at("errors").items().iter().map(Js::to_text), 10))
            }),
            Claim::NothingSkipped => {
                let skipped = || events.iter().filter(|event| event.at("skipped").truthy()).map(|it| it.at("action"));
                self.holds(skipped().next().is_none(), || format!("actions were skipped: {}", listed(skipped(), 10)))
            }
            Claim::TimedOut => self.holds(!last.has("action") && !last.has("scenario"), || {
                let what =
                    last.get("action").map_or("the start of the process".into(), |it| format!("the action {it}"));
                format!("the last event is not a timeout, but {what}")
            }),
            Claim::Predicted(expected) => self.equal("the prediction", &self.value(expected)?, Some(predicted)),
        }
    }

    fn skipped(&self, last: &Value, expected: Option<&Expected>) -> Verdict {
        self.holds(last.at("skipped").truthy(), || "the last event is not skipped".into())?;
        let Some(expected) = expected.map(|it| self.value(it)).transpose()? else { return Ok(()) };
        let wanted = expected.as_list().unwrap_or(std::slice::from_ref(&expected));
        let Some(missing) = wanted.iter().find(|it| !last.at("errors").items().contains(it)) else {
            return Ok(());
        };
        let mut failure = Failure::new(self.place, "the last event is skipped, but not with this whole error");
        failure.remedy = missing.as_map().map(|_| "quote a text that holds `: `, or YAML takes it for a map".into());
        Err(failure.detail("expected", missing).detail("actual", last.at("errors")).into())
    }
}
