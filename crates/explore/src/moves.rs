//! What can be done in a state.

use crate::act::{Act, Deed};
use crate::clues::{Choices, choose};
use crate::shape::Item;
use crate::stage::{Policy, Stage};
use crate::trail::Trail;
use runthrough_core::{Action, ModelKind, NodeId, NodeKind, Offer, OfferKind, Period, Reply, ScopeId, Trigger, Vars};
use std::sync::Arc;

/// How many ways of setting a condition's variables are tried.
pub(crate) const MOST_SETTINGS: usize = 64;

pub(crate) struct Move {
    pub act: Act,
    /// The token that it moves, where that is one.
    pub token: Option<ScopeId>,
    /// It is a guess that need not fit, and that counts only if something comes of it.
    pub is_guess: bool,
}

impl<'a> Stage<'a> {
    pub fn moves(&self, trail: &Trail<'a>) -> Vec<Move> {
        if trail.root.is_none() {
            let acts = self.openings();
            let is_extra = |at: usize| at > 0 && self.policy == Policy::Liberal;
            return acts
                .into_iter()
                .enumerate()
                .map(|(at, act)| Move { act, token: None, is_guess: is_extra(at) })
                .collect();
        }
        let mut moves: Vec<Move> = Vec::with_capacity(trail.offers.len());
        for offer in &trail.offers {
            let Some(deed) = plain_deed(offer, &trail.offers) else { continue };
            // A step takes the oldest offer that fits it.
            let is_addressed = !matches!(deed, Deed::Message(_) | Deed::Signal(_) | Deed::Event(_));
            if moves.iter().any(|it| (!is_addressed || it.act.node == Some(offer.node)) && it.act.deed == deed) {
                continue;
            }
            let others = self.other_deeds(offer, &deed);
            let step =
                |deed, is_guess| Move { act: Act::new(deed, Some(offer.node)), token: Some(offer.scope), is_guess };
            moves.push(step(deed, false));
            moves.extend(others.into_iter().map(|deed| step(deed, true)));
        }
        if self.kind() == ModelKind::Choreography {
            let due = self.ask(trail, |engine| engine.clock().and_then(|it| Some(it.next_due()?.0 - it.now().0)));
            let wait = due.map(|millis| Act::new(Deed::Wait(Period::millis(millis)), None));
            moves.extend(wait.map(|act| Move { act, token: None, is_guess: true }));
        }
        let sets = self.explorer.settings_to_try.get_or_init(|| self.settings()).0.iter();
        moves.extend(sets.map(|data| Move {
            act: Act { data: data.clone(), ..Act::new(Deed::Set, None) },
            token: None,
            is_guess: true,
        }));
        moves
    }

    fn openings(&self) -> Vec<Act> {
        let outline = &self.explorer.catalog[self.model];
        if outline.kind == ModelKind::Decision {
            return vec![Act::new(Deed::Decide(self.model), None)];
        }
        let starts = (0..).zip(&outline.nodes).filter(|(_, it)| it.kind == NodeKind::StartEvent && it.parent.is_none());
        let starts = starts.filter(|_| outline.kind == ModelKind::Process);
        let opening = |(index, node): (u32, &runthrough_core::Node)| {
            let id = Some(NodeId { model: self.model, index });
            match node.trigger.clone() {
                None => Act::new(Deed::Start(self.model), None),
                Some(Trigger::Message(Some(name))) => Act::new(Deed::Message(name), id),
                Some(Trigger::Signal(Some(name))) => Act::new(Deed::Signal(name), id),
                Some(Trigger::Event(key)) => Act::new(Deed::Event(key), id),
                Some(Trigger::Timer) => Act::new(Deed::Timer, id),
                Some(_) => Act::new(Deed::Start(self.model), id),
            }
        };
        let (mut acts, plain): (Vec<_>, _) = (starts.map(opening).collect(), Act::new(Deed::Start(self.model), None));
        acts.sort_by_key(|act| act.node.is_some());
        if acts.is_empty() || self.policy == Policy::Liberal && acts.len() == 1 && acts[0] != plain {
            acts.push(plain);
        }

        acts
    }

    fn other_deeds(&self, offer: &Offer, plain: &Deed) -> Vec<Deed> {
        if let OfferKind::Action(action) = &offer.kind {
            let responses = self.explorer.clues.responses.beside(action.response.as_ref()).into_iter();
            return responses
                .map(|it| Deed::Action(Arc::new(Action { response: Some(it), ..Action::clone(action) })))
                .collect();
        }
        let shape = &self.explorer.shape;
        let item = shape.item(offer.node);
        if *plain != Deed::Complete || !self.explorer.has_catchers || shape[item].kind == NodeKind::ReceiveTask {
            return Vec::new();
        }
        // People throw only what their own task catches.
        let is_person = matches!(offer.kind, OfferKind::UserTask(_)) && self.policy != Policy::Liberal;
        let guards = || shape.guards(item).filter(|guard| !is_person || shape[*guard].anchor == item);
        let mut deeds: Vec<_> = guards().filter_map(|it| shape[it].escalation.clone()).map(Deed::Escalate).collect();
        if is_person {
            deeds.extend(guards().filter_map(|guard| shape[guard].error.clone()).map(Deed::Throw));
        } else {
            deeds.extend(self.outcomes(offer.node).into_iter().filter_map(|reply| match reply {
                Reply::Throw { code, .. } => Some(Deed::Throw(code)),
                Reply::Fail(_) => Some(Deed::Fail),
                _ => None,
            }));
        }
        deeds
    }

    /// The variables that might trigger a conditional event or a sentry, and whether these are all combinations.
    fn settings(&self) -> (Vec<Vars>, bool) {
        let (catalog, clues, shape) = (self.explorer.catalog, &self.explorer.clues, &self.explorer.shape);
        let events = (0..shape.places.len() as Item)
            .map(|it| shape[it].id)
            .filter(|it| catalog[*it].trigger == Some(Trigger::Condition));
        let has_cases = catalog.models.iter().any(|outline| outline.kind == ModelKind::Case);
        let (mut all, mut are_all) = (Vec::new(), true);
        for note in events.filter_map(|event| clues.note(event)).chain(has_cases.then_some(&clues.anywhere)) {
            let mut read: Vec<_> = clues.variables().filter(|(_, it)| note.tests.contains(it.unknown)).collect();
            read.sort_by_key(|(name, _)| *name);
            let (mut singly, mut together) = (Vec::new(), vec![Vars::new()]);
            for (name, variable) in read {
                let mut values = Vec::new();
                for part in clues.parts(variable.unknown, &Choices::new()) {
                    for candidate in 0..clues.candidates(part).1 {
                        let mut choices = Choices::new();
                        choose(&mut choices, part, candidate);
                        values.extend(clues.value(variable.unknown, &choices));
                    }
                }
                let with = |vars: &Vars, value: &runthrough_core::Value| {
                    let mut vars = vars.clone();
                    vars.insert(name.clone(), value.clone());
                    vars
                };
                singly.extend(values.iter().map(|value| with(&Vars::new(), value)));
                are_all &= together.len() * values.len() <= MOST_SETTINGS;
                together = together
                    .iter()
                    .flat_map(|vars| values.iter().map(|it| with(vars, it)))
                    .take(MOST_SETTINGS)
                    .collect();
            }
            for vars in singly.into_iter().take(MOST_SETTINGS).chain(together) {
                if !vars.is_empty() && !all.contains(&vars) {
                    all.push(vars);
                }
            }
        }
        (all, are_all)
    }

    /// Whether an act fires a timer although one that was set with it is due sooner.
    pub fn is_early(&self, trail: &Trail<'a>, act: &Act) -> bool {
        let due = |offer: &Offer| if let OfferKind::Timer { due } = offer.kind { Some(due) } else { None };
        let shape = &self.explorer.shape;
        let fired = trail
            .offers
            .iter()
            .find(|offer| act.deed == Deed::Timer && Some(offer.node) == act.node && due(offer).is_some());
        fired.is_some_and(|fired| {
            let rivals =
                trail.offers.iter().filter(|it| it.scope == fired.scope && shape[shape.item(it.node)].interrupts);
            rivals.filter_map(due).any(|sooner| Some(sooner) < due(fired))
        })
    }
}

fn plain_deed(offer: &Offer, offers: &[Offer]) -> Option<Deed> {
    let is_message = |it: &Offer| it.node == offer.node && matches!(it.kind, OfferKind::Message { .. });
    Some(match &offer.kind {
        OfferKind::Receive if offers.iter().any(is_message) => return None,
        OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive => Deed::Complete,
        OfferKind::Timer { .. } => Deed::Timer,
        OfferKind::Job { .. } => Deed::Job,
        OfferKind::Message { name, .. } => Deed::Message(name.clone()),
        OfferKind::Signal { name } => Deed::Signal(name.clone()),
        OfferKind::Event { key } => Deed::Event(key.clone()),
        OfferKind::Activation => Deed::Activate,
        OfferKind::Listener => Deed::Occur,
        OfferKind::Exchange(event) => Deed::Exchange(event.clone()),
        OfferKind::Action(action) => Deed::Action(action.clone()),
    })
}
