//! Why a plan item is in its state, for people.

use crate::life_cycle::Phase;
use crate::model::{Case, Criterion, Item, OnPart, Sentry};
use crate::rules::LifeCycle;
use crate::state::{Cause, Id, ROOT, State};
use runthrough_runtime::Expr;

/// A list is cut off after so many entries.
const MOST: usize = 5;

fn awaited(case: &Case, part: &OnPart) -> String {
    format!("`{}` of {}", part.event, part.source.map_or("an item that is left out", |source| &case.item(source).id))
}

/// The note for a sentry that lets an item enter or exit.
pub(crate) fn firing(case: &Case, item: u32, sentry: &Sentry, verb: &str) -> String {
    let events = sentry.on_parts.iter().map(|part| awaited(case, part));
    let changes = sentry.variable_parts.iter().map(|part| format!("`{}` of the variable {}", part.change, part.name));
    let condition = sentry.if_part.iter().map(|part| part.condition.source.to_string());
    let parts: Vec<_> = events.chain(changes).chain(condition).collect();
    format!("{} {verb} by the sentry {}, on {}", case.item(item).id, sentry.id, parts.join(" and "))
}

impl State {
    pub(crate) fn reason(&self, case: &Case, id: Id) -> Option<String> {
        let (instance, item) = (&self.instances[id], case.item(self.instances[id].item));
        let why = match (instance.phase, instance.cause) {
            (Phase::Available | Phase::WaitingForRepetition, _) => self.why_not_entered(case, id, item)?,
            (Phase::Unavailable, _) => format!("it waits for {}", self.to_hold(id, item.available_condition()?)),
            (Phase::Enabled, _) => format!("its manual activation rule holds, so it waits for `activate: {}`", item.id),
            (Phase::Active, _) if item.stage().is_some() => self.why_not_completed(case, id)?,
            (Phase::Active, _) if !item.exit.is_empty() => self.waiting_sentries(case, id, &item.exit, "exit"),
            (Phase::Terminated, Cause::Sentry(sentry)) => {
                format!("its exit sentry {} was satisfied", case.sentry(sentry).id)
            }
            (Phase::Terminated, Cause::Orphaned) => "no sentry needed it any more".to_owned(),
            (Phase::Terminated, Cause::Spread) => "it made an instance for each element of its collection".to_owned(),
            (Phase::Terminated, Cause::Callee) => "the case that it called was terminated".to_owned(),
            (Phase::Terminated, Cause::Parent) if id != ROOT => {
                format!("{} ended before it", case.item(self.instances[instance.parent].item).id)
            }
            _ => return None,
        };
        Some(format!("{} is {}: {why}", item.id, instance.phase.name()))
    }

    /// The items that have no instance, and why.
    pub(crate) fn unborn<'c>(&'c self, case: &'c Case) -> impl Iterator<Item = (u32, String)> {
        let mut has_instance = vec![false; case.items.len()];
        self.instances.iter().for_each(|(_, instance)| has_instance[instance.item as usize] = true);
        (0..).zip(&case.items).filter(move |(index, _)| !has_instance[*index as usize]).map(|(index, item)| {
            (index, format!("{} does not exist: its stage {} has not started", item.id, case.item(item.parent).id))
        })
    }

    fn why_not_entered(&self, case: &Case, id: Id, item: &Item) -> Option<String> {
        let repetition = item.repetition().filter(|_| case.rules.life_cycle == LifeCycle::Queued);
        let limit = repetition.map(|rule| match (&rule.collection, rule.most) {
            (Some(collection), _) => format!("its collection {} must be set", collection.source.source),
            (None, Some(most)) => format!("it runs at most {most} at once, and while {} holds", rule.condition.source),
            (None, None) => format!("it enters only while {} holds", self.with_values(id, &rule.condition)),
        });
        let is_limited = repetition.is_some_and(|rule| {
            rule.collection.is_some() || rule.most.is_some() || rule.condition.source.contains('{')
        });
        let sentries = (!item.entry.is_empty()).then(|| self.waiting_sentries(case, id, &item.entry, "entry"));
        let reasons: Vec<_> = sentries.into_iter().chain(limit.filter(|_| is_limited)).collect();
        (item.listener().is_none() && !reasons.is_empty()).then(|| reasons.join("; "))
    }

    fn why_not_completed(&self, case: &Case, stage: Id) -> Option<String> {
        let open = self.children(stage).filter(|(_, child)| !child.phase.is_dormant());
        let mut open: Vec<_> = open.map(|(_, child)| (case.item(child.item), child.phase)).collect();
        open.sort_by_key(|(item, phase)| (!phase.is_working(), item.control.required.is_none()));
        let named = open.iter().take(MOST).map(|(item, phase)| {
            let required = if item.control.required.is_some() { ", with a required rule" } else { "" };
            format!("{} ({}{required})", item.id, phase.name())
        });
        let more = if open.len() > MOST { format!(" and {} more", open.len() - MOST) } else { String::new() };
        (!open.is_empty()).then(|| format!("it still holds {}{more}", named.collect::<Vec<_>>().join(", ")))
    }

    fn waiting_sentries(&self, case: &Case, id: Id, criteria: &[Criterion], kind: &str) -> String {
        let holder = match case.rules.life_cycle {
            LifeCycle::Queued => id,
            LifeCycle::Nested => self.instances[id].parent,
        };
        let is_missing = |part: u32| !self.instances[holder].parts.contains(&part);
        let sentence = |criterion: &Criterion| {
            let sentry = case.sentry(criterion.sentry);
            let events = sentry.on_parts.iter().filter(|part| is_missing(part.part));
            let events = events.map(|part| awaited(case, part) + &self.whereabouts(part));
            let changes = sentry.variable_parts.iter().filter(|part| is_missing(part.part));
            let changes = changes.map(|part| format!("`{}` of the variable {}", part.change, part.name));
            let condition = sentry.if_part.iter().filter(|part| is_missing(part.part));
            let parts: Vec<_> =
                events.chain(changes).chain(condition.map(|it| self.to_hold(id, &it.condition))).collect();
            let at_once = if sentry.forgets && parts.len() > 1 { ", all in one step" } else { "" };
            match parts.is_empty() {
                true => format!("its {kind} sentry {} is satisfied", sentry.id),
                false => format!("its {kind} sentry {} waits for {}{at_once}", sentry.id, parts.join(" and for ")),
            }
        };
        criteria.iter().map(sentence).collect::<Vec<_>>().join(", or ")
    }

    /// The state of the newest instance of an on-part's source.
    fn whereabouts(&self, part: &OnPart) -> String {
        let newest = self.instances.iter().filter(|(_, it)| Some(it.item) == part.source).last();
        newest.map_or(" (which does not exist yet)".to_owned(), |(_, it)| format!(" (which is {})", it.phase.name()))
    }

    fn to_hold(&self, id: Id, condition: &Expr) -> String {
        format!("{} to hold", self.with_values(id, condition))
    }

    fn with_values(&self, id: Id, expression: &Expr) -> String {
        let visible = self.visible(id);
        let known = visible.iter().filter(|(name, _)| expression.mentions(name));
        let known = known.map(|(name, value)| format!("{name} = {value}"));
        let unset =
            expression.names().into_iter().filter(|name| !visible.contains(name) && !crate::read::is_lent(name));
        let values: Vec<_> = known.chain(unset.map(|name| format!("{name} is not set"))).take(MOST).collect();
        if values.is_empty() {
            expression.source.to_string()
        } else {
            format!("{} ({})", expression.source, values.join(", "))
        }
    }
}
