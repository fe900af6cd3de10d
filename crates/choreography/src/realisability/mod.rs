//! Whether participants who know only their own messages can carry a choreography out.

mod walk;

use crate::message::Message;
use crate::model::{Choreography, Decided, Guard, Kind, LinkIx, MessageIx, ParticipantIx, StepIx, reach};
use crate::platform::Prepared;
use runthrough_core::limits::Limit;
use runthrough_core::{Direction, NodeKind, Outline};
use runthrough_source::{Diagnostic, Severity};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::collections::BTreeSet;
use walk::Seeking;

static WORK: Limit = Limit::new("RUNTHROUGH_MAX_CHECK_STEPS", 20_000_000);

struct Checker<'a> {
    prepared: &'a Prepared,
    model: &'a Choreography,
    outline: &'a Outline,
    callers: Vec<Vec<StepIx>>,
    work: Cell<u64>,
    found: Vec<Diagnostic>,
}

pub fn check(prepared: &Prepared, outline: &Outline) -> Vec<Diagnostic> {
    let model = &prepared.model;
    let mut checker =
        Checker { prepared, model, outline, callers: model.callers(), work: Cell::new(0), found: Vec::new() };
    let reachable = checker.reachable(None);
    checker.unreachable(&reachable);
    for (index, step) in model.steps.iter().enumerate().filter(|(index, _)| reachable.contains(index)) {
        match step.kind {
            Kind::Message(message, Direction::Receive) => checker.turns(&model.messages[message], index),
            Kind::Choice { decided } if decided != Decided::Elsewhere && step.next.len() > 1 => {
                checker.choice(index, decided)
            }
            _ => {}
        }
        if checker.is_spent() {
            let message = "the choreography is too large to check in full";
            checker.found.push(
                Diagnostic::error(&outline.file, message).remedy(WORK.how_to_raise()).severity(Severity::Warning),
            );
            break;
        }
    }
    checker.found.sort_by(|a, b| (a.line, &a.message).cmp(&(b.line, &b.message)));
    checker.found.dedup();
    checker.found
}

impl Checker<'_> {
    fn is_spent(&self) -> bool {
        self.work.get() > WORK.get()
    }

    fn spend(&self, steps: usize) {
        self.work.set(self.work.get() + steps as u64);
    }

    fn warn(&mut self, node: u32, message: String, remedy: String) {
        let line = self.outline.nodes[node as usize].line;
        self.found.push(
            Diagnostic::error(&self.outline.file, message).at(line, 0).remedy(remedy).severity(Severity::Warning),
        );
    }

    fn title(&self, node: u32) -> &str {
        let node = &self.outline.nodes[node as usize];
        node.label.as_ref().unwrap_or(&node.id)
    }

    /// The steps that can be reached from the start without going beyond `until`.
    fn reachable(&self, until: Option<StepIx>) -> FxHashSet<StepIx> {
        let model = self.model;
        let handlers =
            |block: usize| model.blocks[block].handlers.iter().map(|handler| handler.entry).filter(|_| until.is_none());
        let entries = |(block, entry): (usize, LinkIx)| handlers(block).chain([entry]).map(|link| model.links[link].to);
        let onward = |step: StepIx| {
            model
                .successors(step)
                .chain(model.entered(step).into_iter().flat_map(entries))
                .filter(move |_| Some(step) != until)
        };
        let reachable = reach(entries((model.root, model.blocks[model.root].entry)), onward);
        self.spend(reachable.len());
        reachable.into_iter().collect()
    }

    fn unreachable(&mut self, reachable: &FxHashSet<StepIx>) {
        let node = |step: &StepIx| match self.model.steps[*step].kind {
            Kind::Message(message, _) => Some(self.model.messages[message].node),
            _ => self.model.steps[*step].node,
        };
        let reached: FxHashSet<_> = reachable.iter().filter_map(node).collect();
        for (index, node) in (0..).zip(&self.outline.nodes) {
            if matches!(node.kind, NodeKind::Interaction | NodeKind::Scope | NodeKind::Call)
                && !reached.contains(&index)
            {
                self.warn(
                    index,
                    format!("`{}` is never reached", self.title(index)),
                    "connect or perform it, or remove it".into(),
                );
            }
        }
    }

    /// A sender knows that it is its turn only from the message just before.
    fn turns(&mut self, before: &Message, received: StepIx) {
        for (message, _) in
            self.after(received, Seeking::Sends).into_iter().map(|step| self.end(step)).collect::<Vec<_>>()
        {
            let message = &self.model.messages[message];
            if !before.involves(message.from) {
                let (sender, earlier) = (&message.signature.from, &before.signature);
                let text = format!(
                    "cannot be realised: {sender} cannot know that it is its turn to send `{}`, since it has no part in `{}` just before",
                    self.title(message.node),
                    self.title(before.node),
                );
                self.warn(
                    message.node,
                    text,
                    format!("add a message from {} or {} to {sender} between them", earlier.from, earlier.to),
                );
            }
        }
    }

    fn end(&self, step: StepIx) -> (MessageIx, Direction) {
        match self.model.steps[step].kind {
            Kind::Message(message, direction) => (message, direction),
            _ => unreachable!("walks find only messages"),
        }
    }

    fn choice(&mut self, choice: StepIx, decided: Decided) {
        let model = self.model;
        let Some(node) = model.steps[choice].node else { return };
        let branches: Vec<_> = model.steps[choice]
            .next
            .iter()
            .copied()
            .filter(|link| !matches!(model.links[*link].guard, Guard::Otherwise))
            .collect();
        let openers = |link: &LinkIx| {
            self.first(*link, Seeking::Sends).into_iter().map(|step| &model.messages[self.end(step).0]).collect()
        };
        let openers: Vec<Vec<&Message>> =
            branches.iter().map(openers).filter(|found: &Vec<_>| !found.is_empty()).collect();
        let senders: BTreeSet<_> = openers.iter().flatten().map(|message| message.from).collect();
        let in_all =
            |sender: &ParticipantIx| openers.iter().all(|branch| branch.iter().any(|message| message.from == *sender));
        let decider = senders.iter().copied().find(in_all);
        let one_receiver = openers.iter().flatten().map(|message| message.to).collect::<BTreeSet<_>>().len() == 1;
        let is_race = decider.is_none() && decided == Decided::ByRace && one_receiver;
        if decider.is_none() && !is_race && !senders.iter().all(|sender| self.knows_guards(*sender, &branches)) {
            let names: Vec<_> = senders.iter().map(|sender| model.participants[*sender].as_str()).collect();
            let message = format!(
                "cannot be realised: nobody owns the choice `{}`, since its branches begin with messages from {}, who may choose differently",
                self.title(node),
                names.join(" and "),
            );
            return self.warn(node, message, "let one participant send the first message of every branch".into());
        }
        let before = self.before(choice);
        for participant in (0..model.participants.len())
            .filter(|party| decider != Some(*party) && !(is_race && senders.contains(party)))
        {
            let projection = self.prepared.projection(participant);
            let is_engaged = before.iter().any(|step| projection.is_own(*step));
            if self.knows_guards(participant, &branches) || self.is_spent() {
                continue;
            }
            let firsts: Vec<_> = branches.iter().map(|link| self.first(*link, Seeking::Own(participant))).collect();
            let pairs = firsts
                .iter()
                .enumerate()
                .flat_map(|(index, one)| firsts[..index].iter().map(move |other| (one, other)));
            if let Some(doubt) =
                pairs.into_iter().find_map(|(one, other)| self.doubt(participant, is_engaged, one, other))
            {
                let name = &model.participants[participant];
                let message = format!(
                    "cannot be realised: {name} cannot see the choice `{}`, so it cannot know whether to {doubt}",
                    self.title(node)
                );
                self.warn(node, message, format!("send {name} a different message in each branch first"));
            }
        }
    }

    /// The steps on the ways from the start to the first time that a choice is made.
    fn before(&self, choice: StepIx) -> Vec<StepIx> {
        let (model, early) = (self.model, self.reachable(Some(choice)));
        let backward = |step: StepIx| {
            let is_entry = model.steps[step].inputs.iter().any(|link| model.links[*link].from.is_none());
            let callers = self.callers[model.steps[step].block].iter().copied().filter(move |_| is_entry);
            model.predecessors(step).chain(callers).filter(|earlier| early.contains(earlier))
        };
        let around = reach([choice], backward);
        // What is called on the way has happened too.
        let inner = |step: StepIx| model.entered(step).map(|(_, link)| model.links[link].to);
        let called = reach(around.iter().filter_map(|step| inner(*step)), |step| {
            model.successors(step).chain(inner(step)).filter(move |_| step != choice)
        });
        around.into_iter().chain(called).collect()
    }

    /// Whether the participant can work out the choice from its own variables or the clock.
    fn knows_guards(&self, participant: ParticipantIx, branches: &[LinkIx]) -> bool {
        let writes = &self.prepared.projection(participant).writes;
        let guards = branches.iter().map(|link| match &self.model.links[*link].guard {
            Guard::If(guard) | Guard::Eventually(guard) => Some(guard),
            _ => None,
        });
        let knows = |guard: &crate::xpath::Expression| {
            let holds = |(variable, role): &(usize, Option<Vec<_>>)| {
                writes.contains(variable) && role.as_ref().is_none_or(|players| players.contains(&participant))
            };
            guard.problem().is_none()
                && (guard.uses.triggers.contains(&participant) || guard.uses.variables.iter().all(holds))
        };
        guards.clone().filter(Option::is_none).count() <= 1 && guards.flatten().all(|guard| knows(guard))
    }

    /// Follows two branches for as long as they look the same to the participant, until it must act on which is taken.
    fn doubt(
        &self,
        participant: ParticipantIx,
        is_engaged: bool,
        one: &BTreeSet<StepIx>,
        other: &BTreeSet<StepIx>,
    ) -> Option<String> {
        let look = |step: &StepIx| {
            let (message, direction) = self.end(*step);
            (self.model.messages[message].class, direction)
        };
        let mut todo = vec![(one.clone(), other.clone(), is_engaged)];
        let mut seen = FxHashSet::default();
        while let Some((one, other, is_engaged)) = todo.pop().filter(|_| !self.is_spent()) {
            self.spend(one.len() + other.len() + 1);
            if one == other || !seen.insert((one.clone(), other.clone())) {
                continue;
            }
            let looks: [BTreeSet<_>; 2] = [&one, &other].map(|steps| steps.iter().map(look).collect());
            for &(message, direction) in looks[0].symmetric_difference(&looks[1]) {
                let message = &self.model.messages[message];
                match direction {
                    Direction::Send => return Some(format!("send `{}`", self.title(message.node))),
                    Direction::Receive if is_engaged && (one.is_empty() || other.is_empty()) => {
                        return Some(format!("wait for `{}`", self.title(message.node)));
                    }
                    Direction::Receive => {}
                }
            }
            for shared in looks[0].intersection(&looks[1]) {
                let onward = |steps: &BTreeSet<StepIx>| {
                    let taken = steps.iter().filter(|step| look(step) == *shared);
                    taken.flat_map(|step| self.after(*step, Seeking::Own(participant))).collect()
                };
                todo.push((onward(&one), onward(&other), true));
            }
        }
        None
    }
}
