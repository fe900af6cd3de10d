//! What a trail knows of its variables: where each came in, and what of it has been looked at.

use crate::act::Act;
use crate::clues::{Choices, Clues, UnknownId};
use crate::stage::{Policy, Stage};
use crate::trail::Trail;
use runthrough_core::{Answered, Name, NodeId, NodeKind, Observed, Reply};
use smallvec::SmallVec;

/// A mock's later calls in one step give its plain answer, or a loop of them would have no end of choices.
pub(crate) const MOST_CALLS: u32 = 3;

/// The depth of an act, and a position among its observations counted from 1; 0 is its command.
pub(crate) type Moment = (u32, u32);

#[derive(Debug, Clone)]
pub(crate) struct Fact {
    pub name: Name,
    pub is_bean: bool,
    pub unknown: UnknownId,
    /// `None` where the value is the model's own, or where there is none.
    pub source: Option<Carrier>,
    pub choices: Choices,
    /// The parts that have been looked at, and so can change no more.
    pub decided: SmallVec<[UnknownId; 2]>,
    pub read: Moment,
    /// For a bean, which visit to a node of that act asked it.
    pub visit: usize,
    pub readers: SmallVec<[Option<NodeId>; 2]>,
}

/// Something with which variables can come in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Carrier {
    pub moment: Moment,
    /// The mock and which of its calls, unless it is the act itself.
    pub call: Option<(Name, u32)>,
    pub node: Option<NodeId>,
    /// Its form has the variable.
    pub declares: bool,
    pub is_listener: bool,
}

/// The fact that gives a variable its value: its own, or that of what it is a copy or a part of.
pub(crate) fn origin(facts: &[Fact], name: &str, clues: &Clues) -> Option<usize> {
    let variable = clues.variable(name)?;
    let holds = |fact: &Fact| match variable.is_copy {
        true => clues.parts(fact.unknown, &fact.choices).contains(&variable.unknown),
        false => fact.name == name && fact.unknown == variable.unknown,
    };
    let given = facts.iter().enumerate().filter(|(_, fact)| holds(fact));
    given.filter_map(|(at, fact)| Some((fact.source.as_ref()?.moment, at))).max().map(|(_, at)| at)
}

impl<'a> Stage<'a> {
    /// What might have brought this variable after `since`, the latest first. `seen` is what `act` has done so far.
    pub fn carriers(&self, base: &Trail<'a>, act: &Act, seen: &[Observed], name: &Name, since: Moment) -> Vec<Carrier> {
        let earlier = base.back().filter_map(|trail| Some((trail.depth, trail.act()?, &trail.observed[..])));
        let (shape, mut carriers) = (&self.explorer.shape, Vec::new());
        for (depth, act, observed) in [(base.depth + 1, act, seen)].into_iter().chain(earlier) {
            if depth < since.0 {
                break;
            }
            for (position, observed) in observed.iter().enumerate().rev() {
                let Observed::Called { key, call: call @ ..MOST_CALLS, is_bean: false } = observed else { continue };
                if !matches!(act.answer(key, *call, false), Some(Answered::Mock(it)) if matches!(it.reply, Reply::Wait | Reply::Fail(_)))
                {
                    let node = self.cast.roles.get(key).and_then(|role| role.activity);
                    let (moment, call) = ((depth, position as u32 + 1), Some((key.clone(), *call)));
                    carriers.push(Carrier { moment, call, node, declares: false, is_listener: node.is_none() });
                }
            }
            // A plain start submits the form of the start event without a trigger.
            let is_plain_start = |it: &&crate::shape::Place| {
                it.kind == NodeKind::StartEvent && it.parent.is_none() && self.explorer.catalog[it.id].trigger.is_none()
            };
            let start = || shape.places[shape.nodes_of(self.model)].iter().find(is_plain_start).map(|it| it.id);
            let node = act.node.or_else(|| if depth == 1 { start() } else { None });
            let form = node.and_then(|node| self.explorer.clues.note(node)).map_or(&[][..], |note| &note.form);
            let declares = form.contains(name);
            if act.carries() && (declares || form.is_empty() || self.policy == Policy::Liberal) {
                carriers.push(Carrier { moment: (depth, 0), call: None, node, declares, is_listener: false });
            }
        }
        carriers.retain(|carrier| carrier.moment > since);
        carriers.sort_by_key(|carrier| (!carrier.declares, carrier.is_listener));
        carriers
    }
}
