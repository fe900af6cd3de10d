//! Steps. A new verb is one entry of [`VERBS`] and one arm of [`Reader::action`].

use super::placeholder::{each_text, placeholders};
use super::reader::{Read, Reader};
use crate::{Action, Check, NodeRef, Opening, Rejection, Step, suggestion};
use runthrough_core::limits::Limit;
use runthrough_core::{Answer, Name, Period, format_name};
use runthrough_source::yaml::{Entry, Node};

/// Fragments that include each other twice over can stand for billions of steps.
static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_SCENARIO_STEPS", 200_000);

/// Each verb, with the keys that have an effect on it; any step may also carry [`COMMON_KEYS`].
pub(super) const VERBS: &[(&str, &[&str])] = &[
    ("start", &["with", "form", "business_key", "from", "name", "as", "rejected"]),
    ("complete", &["with", "form", "where", "as", "on", "rejected"]),
    ("claim", &["where", "as", "on", "rejected"]),
    ("fail", &["reason", "where", "as", "on", "rejected"]),
    ("throw", &["code", "escalation", "reason", "with", "where", "as", "on", "rejected"]),
    ("message", &["with", "business_key", "correlation_key", "ttl", "starts", "name", "where", "as", "on", "rejected"]),
    ("signal", &["with", "starts", "name", "where", "as", "on", "rejected"]),
    ("event", &["with", "starts", "name", "where", "as", "on", "rejected"]),
    ("timer", &["where", "as", "on", "rejected"]),
    ("wait", &["on"]),
    ("wait_for", &["on"]),
    ("at", &["skip", "on", "rejected"]),
    ("set", &["as", "on", "rejected"]),
    ("user", &[]),
    ("call", &["steps", "scenario", "with", "where", "as", "on"]),
    ("activate", &["with", "where", "as", "on", "rejected"]),
    ("occur", &["with", "where", "as", "on", "rejected"]),
    ("decide", &["with", "result", "as", "rejected"]),
    ("send", super::exchange::KEYS),
    ("receive", super::exchange::KEYS),
    ("do", &["with", "as", "on", "rejected"]),
    ("group", &["steps", "as", "on"]),
    ("include", &["with", "as", "on"]),
    ("expect", &["on"]),
];
pub(super) const COMMON_KEYS: &[&str] = &["before", "after", "description"];

impl Reader {
    pub(super) fn steps(&mut self, node: &Node) -> Read<Vec<Step>> {
        let mut steps = Vec::new();
        for item in self.list(node)?.iter() {
            self.steps_read += 1;
            if self.has_too_many_steps() {
                let message = format!("the scenario has more than {} steps, with all that it includes", STEPS.get());
                return Err(self.error(node, message).remedy(STEPS.how_to_raise()));
            }
            match self.step(item) {
                Ok(step) => steps.push(step),
                Err(error) if self.has_too_many_steps() => return Err(error),
                Err(error) => self.errors.push(error),
            }
        }
        Ok(steps)
    }

    pub(super) fn has_too_many_steps(&self) -> bool {
        self.steps_read > STEPS.get()
    }

    pub(super) fn some_steps(&mut self, node: &Node) -> Read<Vec<Step>> {
        if self.list(node)?.is_empty() { Err(self.checks_nothing(node)) } else { self.steps(node) }
    }

    pub fn step(&mut self, node: &Node) -> Read<Step> {
        let node = &self.fixed(node)?;
        let verb = self.verb(node)?;
        let mut step = Step::new(self.at(verb.start), self.action(verb, node)?);
        match (verb.key.as_str(), node.get("with"), node.get("form")) {
            ("set", ..) => step.data = self.some_entries(&verb.value).and_then(|_| self.data(&verb.value))?,
            ("call" | "do" | "include" | "send" | "receive", ..) | (_, None, None) => {}
            (_, Some(_), Some(form)) => {
                return Err(self.error(form, "a step takes `with` or `form`, not both").remedy("join them in one"));
            }
            (_, Some(data), None) | (_, None, Some(data)) => {
                (step.data, step.as_form) = (self.data(data)?, node.get("form").is_some());
            }
        }
        step.title = self.optional(node, "description", Self::text)?;
        if let ("include", Action::Group { name, .. }) = (verb.key.as_str(), &step.action) {
            step.title.get_or_insert_with(|| format_name!("include: {name}"));
        }
        step.actor = self.unless_null(node, "as", Self::text)?;
        step.on = self.optional(node, "on", Self::text)?;
        step.filter = self.optional(node, "where", Self::tests)?.unwrap_or_default();
        step.before = self.optional(node, "before", Self::steps)?.unwrap_or_default();
        step.after = self.optional(node, "after", Self::steps)?.unwrap_or_default();
        step.rejected = self.unless_null(node, "rejected", Self::rejection)?.flatten();
        self.consistent(&step)?;
        Ok(step)
    }

    /// The step's one verb, once all its other keys are known to suit it.
    fn verb<'n>(&mut self, node: &'n Node) -> Read<&'n Entry> {
        let entries = node.map().filter(|entries| !entries.is_empty());
        let entries = entries.ok_or_else(|| self.misshapen(node, "a step", "write a verb, such as `complete: ID`"))?;
        let own_keys = |entry: &Entry| VERBS.iter().find(|(verb, _)| *verb == entry.key).map(|(_, keys)| *keys);
        let Some((verb, own)) = entries.iter().find_map(|entry| Some((entry, own_keys(entry)?))) else {
            let is_known = |key: &str| COMMON_KEYS.contains(&key) || VERBS.iter().any(|(_, own)| own.contains(&key));
            return Err(match entries.iter().find(|entry| !is_known(&entry.key)) {
                Some(Entry { key, start, .. }) => {
                    let remedy = match super::expect::KEYS.contains(&key.as_str()) {
                        true => format!("write `expect: {{{key}: ...}}`"),
                        false => suggestion(key, VERBS.iter().map(|(verb, _)| *verb), "verbs"),
                    };
                    self.at(*start).error(format!("`{key}` is not a verb")).remedy(remedy)
                }
                None => self
                    .error(node, "this step has no verb")
                    .remedy("if these keys belong to the step above, remove the `- ` before them"),
            });
        };
        let allowed = || own.iter().chain(COMMON_KEYS).copied();
        let Some(stray) = entries.iter().find(|it| it.key != verb.key && !allowed().any(|key| key == it.key)) else {
            return Ok(verb);
        };
        let (place, key) = (self.at(stray.start), &stray.key);
        Err(if own_keys(stray).is_some() {
            let error = place.error(format!("a step has one verb, but this has `{}` and `{key}`", verb.key));
            error.remedy(format!("put `- ` before `{key}` to make it a step of its own"))
        } else if verb.key == "expect" && super::expect::KEYS.contains(&key.as_str()) {
            place.error(format!("`{key}` stands beside `expect`, not inside it")).remedy("indent it further")
        } else {
            place.error(format!("`{}` has no key `{key}`", verb.key)).remedy(suggestion(key, allowed(), "keys"))
        })
    }

    fn action(&mut self, verb: &Entry, step: &Node) -> Read<Action> {
        let object = &verb.value;
        Ok(match verb.key.as_str() {
            "start" => Action::Start {
                model: self.reference(object)?,
                from: self.optional(step, "from", Self::entry_points)?.unwrap_or_default(),
                business_key: self.optional(step, "business_key", Self::wording)?,
                name: self.optional(step, "name", Self::text)?,
            },
            "complete" => Action::Work(self.reference(object)?, Answer::Complete),
            "claim" => Action::Work(self.reference(object)?, Answer::Claim),
            "fail" => {
                let reason = self.optional(step, "reason", Self::text)?;
                let reason = reason.unwrap_or(Name::new_static("failed by the scenario"));
                Action::Work(self.reference(object)?, Answer::Fail { reason })
            }
            "throw" => Action::Work(self.reference(object)?, self.thrown(step)?),
            "timer" => Action::Timer(self.reference(object)?),
            "activate" => Action::Activate(self.reference(object)?),
            "occur" => Action::Occur(self.reference(object)?),
            "message" => Action::Message {
                name: self.text(object)?,
                business_key: self.optional(step, "business_key", Self::wording)?,
                correlation_key: self.optional(step, "correlation_key", Self::wording)?,
                ttl: self.optional(step, "ttl", Self::duration)?,
                opening: self.opening(step)?,
            },
            "signal" => Action::Signal { name: self.text(object)?, opening: self.opening(step)? },
            "event" => Action::Event { key: self.text(object)?, opening: self.opening(step)? },
            "wait" => Action::Wait(self.duration(object)?),
            "wait_for" => Action::WaitFor(self.tests(object)?),
            "at" => Action::At {
                node: self.reference(object)?,
                skip: self.optional(step, "skip", Self::flag)?.unwrap_or(false),
            },
            "set" => Action::Set,
            "user" => Action::User(self.text(object)?),
            "call" => Action::Call { node: self.reference(object)?, steps: self.called(step)? },
            "decide" => {
                let result = step.map().unwrap_or_default().iter().find(|entry| entry.key == "result");
                Action::Decide { model: self.reference(object)?, result: result.map(|it| self.test(it)).transpose()? }
            }
            "do" => Action::Do(self.text(object)?, self.unless_null(step, "with", Self::given)?),
            "group" => {
                let steps = self.optional(step, "steps", Self::some_steps)?;
                let steps = steps.ok_or_else(|| self.error(step, "the group has no steps").remedy("add `steps:`"))?;
                Action::Group { name: self.text(object)?, steps }
            }
            "send" | "receive" => self.exchange(verb, step)?,
            "include" => self.include(object, step.get("with"))?,
            "expect" => Action::Expect(self.expectations(object)?),
            verb => unreachable!("the verb `{verb}` is listed but not read"),
        })
    }

    /// A column of the examples may be empty in the rows that begin at the start.
    fn entry_points(&mut self, node: &Node) -> Read<Vec<NodeRef>> {
        if matches!(node.list(), Some([])) { Err(self.checks_nothing(node)) } else { self.references(node) }
    }

    fn thrown(&mut self, step: &Node) -> Read<Answer> {
        let reason = self.optional(step, "reason", Self::text)?;
        match (self.unless_null(step, "code", Self::text)?, self.unless_null(step, "escalation", Self::text)?) {
            (Some(code), None) => Ok(Answer::Throw { code, reason }),
            (None, Some(code)) if reason.is_none() => Ok(Answer::Escalate { code }),
            (None, Some(_)) => Err(self.error(step, "an escalation carries no `reason`").remedy("remove it")),
            _ => Err(self
                .error(step, "`throw` needs either `code` or `escalation`")
                .remedy("give the code of the error, or that of the escalation")),
        }
    }

    fn opening(&mut self, step: &Node) -> Read<Opening> {
        let starts = self.optional(step, "starts", Self::flag)?.unwrap_or(false);
        let name = self.optional(step, "name", Self::text)?;
        Ok(Opening { starts: starts || name.is_some(), name })
    }

    fn called(&mut self, step: &Node) -> Read<Vec<Step>> {
        match (step.get("steps"), step.get("scenario"), step.get("with")) {
            (Some(steps), None, None) => self.steps(steps),
            (None, Some(scenario), arguments) => self.child_steps(scenario, arguments),
            (None, None, None) => Ok(Vec::new()),
            (_, None, Some(with)) => Err(self
                .error(with, "on `call`, `with` only fills the placeholders of a `scenario`")
                .remedy("the child gets its variables from the model's mappings; use `set` in `steps`")),
            (Some(_), Some(_), _) => {
                Err(self.error(step, "`call` takes `steps` or `scenario`, not both").remedy("remove one"))
            }
        }
    }

    pub fn duration(&mut self, node: &Node) -> Read<Period> {
        let period: Period = self.parsed(node)?;
        if period.is_negative() {
            return Err(self.error(node, "the clock cannot go back").remedy("give a duration without a minus"));
        }
        Ok(period)
    }

    fn rejection(&mut self, node: &Node) -> Read<Option<Rejection>> {
        if let Some(rejected) = node.value().as_bool() {
            return Ok(rejected.then(Rejection::default));
        }
        if node.text().is_some() {
            return Ok(Some(Rejection { reason: Some(self.text(node)?), ..Rejection::default() }));
        }
        let node = self.keyed(node, "`rejected`", &["status", "reason"])?;
        let status = self.unless_null(&node, "status", |reader, node| reader.number(node, "an HTTP status"))?;
        Ok(Some(Rejection { status, reason: self.unless_null(&node, "reason", Self::text)?, is_optional: false }))
    }

    /// Refuses keys that would cancel each other.
    fn consistent(&self, step: &Step) -> Read<()> {
        let clash =
            |a: &str, b: &str| Err(step.place.error(format!("{a} has no effect with {b}")).remedy("remove one"));
        match &step.action {
            // A column of the examples may serve other rows, which are not refused.
            Action::Decide { result: Some(_), .. } if step.rejected.is_some() && self.table.is_none() => {
                clash("`result`", "`rejected`")
            }
            Action::Message { business_key, correlation_key, ttl, .. }
                if !step.filter.is_empty()
                    && (business_key.is_some() || correlation_key.is_some() || ttl.is_some()) =>
            {
                clash("a key or `ttl`", "`where`, which picks the receiver itself")
            }
            Action::Message { opening, .. } | Action::Signal { opening, .. } | Action::Event { opening, .. }
                if opening.starts && (step.on.is_some() || !step.filter.is_empty()) =>
            {
                clash("`on` or `where`", "a step that starts an instance")
            }
            Action::Signal { .. } | Action::Event { .. }
                if step.on.is_some() && step.filter.is_empty() && step.before.is_empty() && step.after.is_empty() =>
            {
                let error = step.place.error("`on` has no effect here: a signal or an event reaches every instance");
                Err(error.remedy("remove `on`, or add `where` to pick one receiver in that instance"))
            }
            Action::Wait(_) if step.on.is_some() && step.before.is_empty() && step.after.is_empty() => {
                let error = step.place.error("`on` has no effect here: all instances share one clock");
                Err(error.remedy("remove `on`, or fire that instance's timer with `timer`"))
            }
            Action::Expect(all) if step.on.is_some() && all.iter().any(|it| matches!(it.check, Check::Called(_))) => {
                let error = step.place.error("`on` has no effect on `called`, which counts the calls of all instances");
                Err(error.remedy("expect it in a step without `on`, and tell the calls apart by `with`"))
            }
            _ => Ok(()),
        }
    }

    /// Reads steps that may never be included here. Those with placeholders or includes are only known in use, so
    /// of them only the verbs and keys are checked.
    pub(super) fn fragment(&mut self, node: &Node) -> Read<()> {
        let node = node.get("steps").unwrap_or(node);
        let mut is_open = false;
        each_text(node, &mut |text| is_open |= placeholders(text).next().is_some() || text.contains('#'));
        if !is_open {
            self.begin_script();
            return self.steps(node).map(drop);
        }
        let is_spelt_out = |step: &&Node| step.map().is_some_and(|keys| !keys.iter().any(|it| it.key.contains('<')));
        for step in node.list().unwrap_or_default().iter().filter(is_spelt_out) {
            self.verb(step)?;
            ["before", "steps", "after"].iter().filter_map(|key| step.get(key)).try_for_each(|it| self.fragment(it))?;
        }
        Ok(())
    }
}
