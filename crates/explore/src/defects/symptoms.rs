//! Whether one trail shows a defect.

use super::{CROWD, DefectKind, Symptom};
use crate::shape::Item;
use crate::stage::Stage;
use crate::trail::{Standing, Trail};
use runthrough_core::{ModelKind, Name, NodeId, NodeKind, Observed, Trigger};

/// The variable for want of which a trail's last act failed, and the node that read it.
pub(super) fn missing<'t>(trail: &'t Trail<'_>) -> Option<(&'t Name, NodeId)> {
    let obstacle = trail.obstacle().filter(|obstacle| obstacle.fault.is_none())?;
    let mut reads = trail.observed.iter().rev().filter_map(|it| match it {
        Observed::Read { name, at, is_set } => Some((name, at.or(obstacle.at)?, *is_set)),
        _ => None,
    });
    let (name, at, is_set) = reads.next()?;
    let is_blamed = obstacle.reason.contains(&format!("'{name}'"))
        || obstacle.reason.contains(&format!("{name} "))
        || stuck_at(trail) == Some(at);
    (!is_set && is_blamed).then_some((name, at))
}

pub(super) fn stuck_at(trail: &Trail<'_>) -> Option<NodeId> {
    trail.observed.iter().rev().find_map(|it| if let Observed::NoFlow(at) = it { Some(*at) } else { None })
}

impl<'a> Stage<'a> {
    /// Whether a shorter or simpler trail still has this defect.
    pub fn shows(&self, trail: &Trail<'a>, (kind, at, name): &Symptom) -> bool {
        let item = at.map(|at| self.explorer.shape.item(at));
        match kind {
            DefectKind::Deadlock => self.deadlock(trail) == Some(*at),
            DefectKind::NoFlow => stuck_at(trail) == *at,
            DefectKind::UnsetVariable => missing(trail) == at.map(|at| (name, at)),
            DefectKind::UncaughtError => {
                at.is_some_and(|at| trail.observed.contains(&Observed::Uncaught(at, name.clone())))
            }
            DefectKind::Always => {
                let mut watches = self.explorer.watches.iter().enumerate();
                watches.any(|(bit, watch)| watch.property.text == *name && self.breaks(bit, trail))
            }
            DefectKind::Unbounded => trail.tokens.iter().filter(|token| Some(**token) == item).count() >= CROWD,
            DefectKind::NeverEnds => item.is_some_and(|it| {
                self.is_trapped(it) && trail.reached.iter().chain(&trail.undone).any(|seen| *seen == it)
            }),
            DefectKind::Unreachable | DefectKind::Sometimes => false,
        }
    }

    /// Where a property has no node, it does not apply until its variables are there.
    pub(super) fn breaks(&self, bit: usize, trail: &Trail<'a>) -> bool {
        let property = &self.explorer.watches[bit].property;
        property.is_always && self.holds(bit, trail).is_some_and(|verdict| !verdict.unwrap_or(property.at.is_none()))
    }

    /// Whether nothing caught an error that came from a mock or a step.
    pub fn leaks_error(&self, trail: &Trail<'a>) -> bool {
        trail
            .observed
            .iter()
            .any(|it| matches!(it, Observed::Uncaught(at, _) if self.explorer.catalog[*at].kind != NodeKind::EndEvent))
    }

    /// Where an instance is stuck for good, if it is.
    pub(super) fn deadlock(&self, trail: &Trail<'a>) -> Option<Option<NodeId>> {
        let (shape, catalog) = (&self.explorer.shape, self.explorer.catalog);
        let is_trigger = |node: NodeId| shape[shape.item(node)].is_trigger;
        if trail.standing != Standing::Waits
            || trail.root.is_none()
            || !trail.offers.iter().all(|offer| is_trigger(offer.node))
        {
            return None;
        }
        match self.kind() {
            ModelKind::Process => {
                let is_conditional = |it: &Item| catalog[shape[*it].id].trigger == Some(Trigger::Condition);
                let is_parked = |it: &Item| {
                    shape[*it].kind == NodeKind::Gateway
                        && !shape[*it].next.iter().any(|next| shape[*next].anchor == *it && is_conditional(next))
                };
                let is_idle = |it: &Item| is_parked(it) || matches!(shape[*it].kind, NodeKind::Scope | NodeKind::Call);
                let is_process = |it: &Item| catalog[shape[*it].id.model].kind == ModelKind::Process;
                let is_still =
                    trail.offers.iter().all(|offer| !matches!(offer.kind, runthrough_core::OfferKind::Job { .. }));
                let parked = trail.tokens.iter().find(|it| is_parked(it));
                parked
                    .filter(|_| is_still && trail.tokens.iter().all(|it| is_idle(it) && is_process(it)))
                    .map(|it| Some(shape[*it].id))
            }
            ModelKind::StateMachine | ModelKind::Choreography => {
                let mut reached =
                    trail.back().flat_map(|it| it.reached.iter().rev()).filter(|it| shape.flow(**it).is_none());
                let is_timeless =
                    self.ask(trail, |engine| engine.clock().is_none_or(|clock| clock.next_due().is_none()));
                is_timeless.then(|| reached.next().map(|it| shape[*it].id))
            }
            ModelKind::Case | ModelKind::Decision => None,
        }
    }

    /// Whether no flow leads from this node to any end, and nothing can take a token away from it.
    pub fn is_trapped(&self, item: Item) -> bool {
        let (shape, clues) = (&self.explorer.shape, &self.explorer.clues);
        let may_interrupt = |it: usize| {
            let place = &shape.places[it];
            place.is_loud && place.kind == NodeKind::EndEvent
                || place.is_trigger && place.interrupts && shape.guards(item).any(|guard| guard as usize == it)
        };
        shape[item].id.model == self.model
            && !shape.footprint(item, false, clues).ends
            && !shape.nodes_of(self.model).any(may_interrupt)
    }
}
