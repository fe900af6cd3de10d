//! Explaining a failure: the path, the reasons for it, and what waits now.

use super::Run;
use super::family::of_family;
use crate::{Action, Failure, NodeRef, Situation, Step, listed};
use runthrough_core::{Event, Exit, Name, NodeId, NodeKind, Offer, OfferKind, Status, View, What};
use rustc_hash::FxHashSet;

/// A long run is explained by its end.
const MOST_NODES: usize = 60;
const MOST_REASONS: usize = 12;

impl<'s> Run<'s, '_> {
    pub(super) fn situation(&mut self) -> Situation {
        let trace = &self.record.trace;
        let mut situation = Situation {
            path: self.path(self.own_events().into_iter().map(|(_, event)| event)),
            undone: self.path(trace.undone.iter()),
            reasons: self.reasons(&trace.undone),
            ..Situation::default()
        };
        // After a fault the engine's state is anyone's guess.
        if self.record.account.failures.iter().all(|failure| failure.fault.is_none())
            && let Some(instance) = self.current()
        {
            let view = self.engine.view(instance).unwrap_or_default();
            let offers = self.engine.offers(instance).unwrap_or_default();
            situation.state = self.state(&view, &offers);
            let scope = self.frame.scope.or(self.lingering_scope()).unwrap_or(instance.scope());
            situation.variables = self.engine.variables(scope).unwrap_or_default();
        }
        situation
    }

    /// The events of the instance that the step acts on, with their positions; all, if there is none.
    fn own_events(&self) -> Vec<(usize, &Event)> {
        let trace = &self.record.trace;
        let family: FxHashSet<_> =
            of_family(trace.events.iter(), [self.current(), self.decision]).map(|it| it.instance).collect();
        trace
            .events
            .iter()
            .enumerate()
            .filter(|(_, it)| self.current().is_none() || family.contains(&it.instance))
            .collect()
    }

    fn path<'e>(&self, events: impl DoubleEndedIterator<Item = &'e Event>) -> Vec<Name> {
        let entered = events.rev().filter_map(|event| match event.what {
            What::Entered(node, _) => Some(self.catalog[node].id.clone()),
            _ => None,
        });
        let mut path: Vec<_> = entered.take(MOST_NODES + 1).collect();
        if let Some(cut) = path.get_mut(MOST_NODES) {
            *cut = Name::new_static("...");
        }
        path.reverse();
        path
    }

    fn reasons(&self, undone: &[Event]) -> Vec<String> {
        let events = &self.record.trace.events;
        // Of several decisions only the last can be the one that failed.
        let decide = self.record.account.steps.last().filter(|it| matches!(it.step.action, Action::Decide { .. }));
        let decided = decide.is_some() || self.current().is_none();
        // Within a process, the rule that came nearest matters only if none matched.
        let has_match = |rule: NodeId| {
            events.iter().chain(undone).any(|event| matches!(event.what, What::Matched(it) if it.model == rule.model))
        };
        let standing = match decide {
            Some(step) => (step.first_event..).zip(self.record.trace.since(step.first_event)).collect(),
            None => self.own_events(),
        };
        let notes = standing.into_iter().chain(undone.iter().map(|event| (events.len(), event))).rev();
        let notes = notes.filter_map(|(position, event)| match &event.what {
            What::Note(Some(rule), note) if self.catalog[*rule].kind == NodeKind::Rule => {
                (decided || !has_match(*rule)).then(|| self.reason(None, note, position))
            }
            What::Note(node, note) => Some(self.reason(*node, note, position)),
            _ => None,
        });
        let mut reasons: Vec<_> = notes.take(MOST_REASONS).collect();
        reasons.reverse();
        reasons.extend(self.notes.iter().cloned());
        reasons
    }

    /// An engine's note, with the origin of each variable that it shows as `name = value`.
    fn reason(&self, node: Option<NodeId>, note: &str, position: usize) -> String {
        let mut origins: Vec<String> = Vec::new();
        for (at, _) in note.match_indices(" = ") {
            let name = note[..at].rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
            let origin = self.origin(name, position).map(|origin| format!("{name} was {origin}"));
            origins.extend(origin.filter(|origin| !origins.contains(origin)));
        }
        let id = node.map(|node| &self.catalog[node].id).filter(|id| !note.contains(id.as_str()));
        let note = id.map_or_else(|| note.to_owned(), |id| format!("{id}: {note}"));
        if origins.is_empty() || note.contains('\n') { note } else { format!("{note}; {}", origins.join(", ")) }
    }

    /// What last set a variable before this position of the trace, if the trace tells.
    pub(super) fn origin(&self, variable: &str, before: usize) -> Option<String> {
        let events = &self.record.trace.events[..before];
        let position =
            events.iter().rposition(|it| matches!(&it.what, What::Wrote(_, entry) if entry.0 == variable))?;
        let step = self.step_of(position)?;
        if step.data.iter().any(|(name, _)| name == variable) {
            let first = self
                .record
                .account
                .steps
                .iter()
                .rfind(|it| std::ptr::eq(it.step, step) && it.first_event <= position)?;
            let written = |it: &Event| matches!(&it.what, What::Wrote(_, entry) if entry.0 == variable);
            if !events[first.first_event..position].iter().any(written) {
                return Some(format!("set on line {}", step.place.line));
            }
        }
        Some(match self.working_at(&events[..position]) {
            Some(node) => format!("set at {}", self.catalog[node].id),
            None => format!("set during the step on line {}", step.place.line),
        })
    }

    /// The node that was entered last and has not been left.
    fn working_at(&self, events: &[Event]) -> Option<NodeId> {
        let mut left = FxHashSet::default();
        events.iter().rev().find_map(|event| match event.what {
            What::Left(_, visit, _) => {
                left.insert((event.instance, visit));
                None
            }
            What::Entered(node, visit) if !left.contains(&(event.instance, visit)) => Some(node),
            _ => None,
        })
    }

    /// The step during which this event of the trace came.
    pub(super) fn step_of(&self, event: usize) -> Option<&'s Step> {
        let steps = &self.record.account.steps;
        let mut index = steps.iter().rposition(|result| result.first_event <= event)?;
        // An event that follows a `before` or `after` belongs to the step that has it.
        while matches!(steps[index].step.action, Action::Expect(_))
            && let Some(outer) = steps[..index].iter().rposition(|result| result.depth < steps[index].depth)
        {
            index = outer;
        }
        Some(steps[index].step)
    }

    fn state(&self, view: &View, offers: &[Offer]) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(held) = &self.held {
            let moment = format!("{:?}", held.paused.stop.moment).to_lowercase();
            lines.push(format!("paused {moment} {}", self.catalog[held.paused.stop.node].id));
        }
        let has_ended = view.instances.first().is_some_and(|instance| instance.status != Status::Running);
        if has_ended || offers.is_empty() && view.incidents.is_empty() && self.held.is_none() {
            lines.push(self.whereabouts(view));
        }
        if !offers.is_empty() {
            let (timers, others): (Vec<_>, Vec<_>) =
                offers.iter().partition(|it| matches!(it.kind, OfferKind::Timer { .. }));
            let steps = others.into_iter().chain(timers).map(|offer| format!("`{}`", self.step_for(offer)));
            lines.push(format!("ready for {}", listed(steps, 12)));
        }
        let incidents = view.incidents.iter().take(5);
        lines.extend(incidents.map(|it| format!("incident at {}: {}", self.catalog[it.node].id, it.reason)));
        lines
    }

    /// Such as "the instance waits at a, b".
    pub(super) fn whereabouts(&self, view: &View) -> String {
        match view.instances.first().map(|instance| instance.status) {
            Some(Status::Ended(Some(end))) => format!("the instance has ended at {}", self.catalog[end].id),
            Some(Status::Ended(None)) => "the instance has ended, at no end event".to_owned(),
            _ if !view.waiting.is_empty() => {
                format!(
                    "the instance waits at {}",
                    listed(view.waiting.iter().map(|(_, it)| &self.catalog[*it].id), 12)
                )
            }
            _ if self.held.is_some() => "the instance is paused".to_owned(),
            _ => match view.incidents.first() {
                Some(incident) => format!("the instance is stuck in an incident at {}", self.catalog[incident.node].id),
                None => "the instance runs, but waits at no task or event".to_owned(),
            },
        }
    }

    /// Adds why the plan items that fit are in their states.
    pub(super) fn with_reasons(&self, mut failure: Failure, view: &View, fits: impl Fn(NodeId) -> bool) -> Failure {
        let mut reasons: Vec<_> =
            view.reasons.iter().rev().filter(|(_, node, _)| fits(*node)).map(|it| &it.2).collect();
        reasons.dedup();
        failure.details.extend(reasons.into_iter().take(MOST_REASONS).rev().map(|it| ("because", it.clone())));
        failure
    }

    pub(super) fn why_not_waiting(&mut self, node: &NodeRef) -> String {
        let view = self.current().and_then(|instance| self.engine.view(instance).ok()).unwrap_or_default();
        let events = &self.record.trace.events;
        let left = events.iter().enumerate().rev().find_map(|(position, event)| match event.what {
            What::Left(at, _, exit) if node.means(at) => Some((self.step_of(position)?.place.line, exit)),
            _ => None,
        });
        let past = match left {
            Some((line, Exit::Completed)) => format!("it was completed in the step on line {line}"),
            Some((line, Exit::Cancelled)) => format!("it was cancelled in the step on line {line}"),
            None => "it does not wait".to_owned(),
        };
        format!("{past}, and {}", self.whereabouts(&view))
    }

    /// The step that would take an offer up.
    pub(super) fn step_for(&self, offer: &Offer) -> String {
        let id = &self.catalog[offer.node].id;
        match &offer.kind {
            OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive => format!("complete: {id}"),
            OfferKind::Timer { .. } => format!("timer: {id}"),
            OfferKind::Job { due } => format!("wait: {}s", ((due.0 - self.now().0).max(0) + 999) / 1000),
            OfferKind::Message { name, .. } => format!("message: {name}"),
            OfferKind::Signal { name } => format!("signal: {name}"),
            OfferKind::Event { key } => format!("event: {key}"),
            OfferKind::Activation => format!("activate: {id}"),
            OfferKind::Listener => format!("occur: {id}"),
            OfferKind::Exchange(exchange) => exchange.to_string(),
            OfferKind::Action(action) => format!("do: {}, as: {}", action.name, action.actor),
        }
    }
}
