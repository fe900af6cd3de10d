//! A choreography as one participant sees it: which steps are its own, and what it can make of the rest.

use crate::coverage::Mark;
use crate::model::{BlockIx, Choreography, Guard, Kind, LinkIx, MessageIx, ParticipantIx, StepIx, VariableIx, reach};
use runthrough_core::{Direction, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// A choice whose routes are longer than this is made at once instead of being left open.
const LONGEST_ROUTES: usize = 64;

#[derive(Debug)]
pub struct Projection {
    pub participant: ParticipantIx,
    /// By step.
    pub views: Vec<View>,
    /// The messages that it sends or receives, by each name of their operation.
    pub named: FxHashMap<(Direction, Name), Vec<MessageIx>>,
    /// The variables that it ever gets a value for.
    pub writes: FxHashSet<VariableIx>,
    /// By block: the handlers that it may find itself in without having seen a cause.
    pub surprises: Vec<Vec<LinkIx>>,
    /// By block: whether tokens may be in several places at once.
    pub forks: Vec<bool>,
    /// For each input of an inclusive join, the steps from which a token can still come.
    pub upstream: FxHashMap<LinkIx, FxHashSet<StepIx>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum View {
    /// One of its own sends or receives.
    Own(MessageIx, Direction),
    /// It follows the step without seeing it.
    Silent,
    /// A call of a block in which it has no part.
    Skipped,
    /// A choice that can stay open until an event or a join settles it. Parallel choices would
    /// otherwise multiply the states.
    Open(Vec<Route>),
    /// A fork in a loop that needs no event to go round, and the steps that it so fills with tokens.
    Pump(FxHashSet<StepIx>),
    /// The others go on for ever without it.
    Endless,
}

/// A silent way from a choice to one of the participant's own steps, or to a join.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    pub end: LinkIx,
    pub marks: Vec<Mark>,
}

impl Projection {
    pub fn new(model: &Choreography, participant: ParticipantIx) -> Projection {
        let view = |kind: &Kind| match kind {
            Kind::Message(message, end) if model.messages[*message].end(*end) == participant => {
                View::Own(*message, *end)
            }
            _ => View::Silent,
        };
        let mut forks = vec![false; model.blocks.len()];
        model.steps.iter().filter(|step| is_fork(step)).for_each(|step| forks[step.block] = true);
        let mut projection = Projection {
            participant,
            views: model.steps.iter().map(|step| view(&step.kind)).collect(),
            named: named(model, participant),
            writes: writes(model, participant),
            surprises: Vec::new(),
            forks,
            upstream: upstream(model),
        };
        projection.skip_calls(model);
        projection.find_endless(model);
        projection.surprises = (0..model.blocks.len()).map(|block| projection.surprises_in(model, block)).collect();
        projection.find_pumps(model);
        projection.leave_choices_open(model);
        projection
    }

    pub fn is_own(&self, step: StepIx) -> bool {
        matches!(self.views[step], View::Own(..))
    }

    fn skip_calls(&mut self, model: &Choreography) {
        let matters = |step: &StepIx| match &model.steps[*step].kind {
            Kind::Raise(_) | Kind::Timer(_) | Kind::Wait(_) => true,
            Kind::Assign { at, .. } => at.contains(&self.participant),
            _ => self.is_own(*step),
        };
        let callers = model.callers();
        let remembered = (0..model.blocks.len()).filter(|block| model.blocks[*block].remembered);
        let seeds = (0..model.steps.len()).filter(matters).map(|step| model.steps[step].block).chain(remembered);
        let mattering = reach(seeds, |block| callers[block].iter().map(|step| model.steps[*step].block));
        for (step, view) in self.views.iter_mut().enumerate() {
            if model
                .call(step)
                .is_some_and(|call| model.steps[step].next.len() <= 1 && !mattering.contains(&call.block))
            {
                *view = View::Skipped;
            }
        }
    }

    fn find_endless(&mut self, model: &Choreography) {
        let is_goal = |step: &StepIx| {
            model.steps[*step].next.is_empty()
                || self.is_own(*step)
                || match model.steps[*step].kind {
                    Kind::Call(_) => self.views[*step] != View::Skipped,
                    Kind::Finalize { .. } | Kind::Raise(_) => true,
                    _ => false,
                }
        };
        let leading_somewhere = reach((0..model.steps.len()).filter(is_goal), |step| model.predecessors(step));
        for (step, view) in self.views.iter_mut().enumerate() {
            if !leading_somewhere.contains(&step) {
                *view = View::Endless;
            }
        }
    }

    fn surprises_in(&self, model: &Choreography, block: BlockIx) -> Vec<LinkIx> {
        let handlers = model.blocks[block].handlers.iter().filter(|handler| {
            let sees_a_cause = model.steps.iter().any(|step| {
                matches!(&step.kind, Kind::Raise(raise)
                    if (raise.witnesses.is_empty() || raise.witnesses.contains(&self.participant))
                        && (handler.catches(&raise.name) || raise.causes.iter().any(|(_, name)| handler.catches(name))))
            });
            let onward = |step| model.successors(step).chain(model.entered(step).map(|(_, link)| model.links[link].to));
            !sees_a_cause && reach([model.links[handler.entry].to], onward).iter().any(|step| self.is_own(*step))
        });
        handlers.map(|handler| handler.entry).collect()
    }

    fn find_pumps(&mut self, model: &Choreography) {
        let looping = in_or_between_loops(model);
        for fork in (0..model.steps.len()).filter(|step| looping[*step] && is_fork(&model.steps[*step])) {
            let silently = |step: StepIx| model.successors(step).take(if self.is_own(step) { 0 } else { usize::MAX });
            let filled: FxHashSet<_> = reach(model.successors(fork), silently).into_iter().collect();
            if filled.contains(&fork) && self.views[fork] == View::Silent {
                self.views[fork] = View::Pump(filled);
            }
        }
    }

    fn leave_choices_open(&mut self, model: &Choreography) {
        // An inclusive join must know whether a token is still coming.
        let inclusive: FxHashSet<_> = self.upstream.keys().map(|link| model.step_at(*link).block).collect();
        let choices = model.steps.iter().enumerate().filter(|(index, step)| {
            matches!(step.kind, Kind::Choice { .. })
                && self.views[*index] == View::Silent
                && !inclusive.contains(&step.block)
        });
        let open: Vec<_> = choices.filter_map(|(choice, _)| Some((choice, self.routes(model, choice)?))).collect();
        open.into_iter().for_each(|(choice, routes)| self.views[choice] = View::Open(routes));
    }

    /// `None` if a branch does anything on its way, or meets another.
    fn routes(&self, model: &Choreography, choice: StepIx) -> Option<Vec<Route>> {
        let (mut routes, mut seen, mut todo) = (Vec::new(), FxHashSet::default(), vec![(choice, Vec::new())]);
        while let Some((index, mut marks)) = todo.pop() {
            let step = &model.steps[index];
            let is_plain = match &step.kind {
                Kind::Choice { .. } => step.next.iter().all(|link| matches!(model.links[*link].guard, Guard::Open)),
                Kind::Pass | Kind::Unseen | Kind::Message(..) => step.next.len() == 1,
                _ => self.views[index] == View::Skipped && step.next.len() == 1,
            };
            if !is_plain || !seen.insert(index) || seen.len() > LONGEST_ROUTES {
                return None;
            }
            marks.extend(step.node.map(Mark::node));
            for &link in &step.next {
                let (target, mut marks) = (model.links[link].to, marks.clone());
                marks.extend(model.links[link].flow.map(|flow| Mark::flow(model, flow)));
                match self.is_own(target) || matches!(model.steps[target].kind, Kind::Join) {
                    true => routes.push(Route { end: link, marks }),
                    false => todo.push((target, marks)),
                }
            }
        }
        Some(routes)
    }
}

fn is_fork(step: &crate::model::Step) -> bool {
    step.next.len() > 1 && !matches!(step.kind, Kind::Choice { .. } | Kind::Call(_))
}

/// By step: false for those that no loop leads to, which are all in most models.
fn in_or_between_loops(model: &Choreography) -> Vec<bool> {
    let mut waiting: Vec<usize> = (0..model.steps.len()).map(|step| model.predecessors(step).count()).collect();
    let mut free: Vec<StepIx> = (0..waiting.len()).filter(|step| waiting[*step] == 0).collect();
    while let Some(step) = free.pop() {
        for next in model.successors(step) {
            waiting[next] -= 1;
            free.extend((waiting[next] == 0).then_some(next));
        }
    }
    waiting.into_iter().map(|count| count > 0).collect()
}

fn named(model: &Choreography, participant: ParticipantIx) -> FxHashMap<(Direction, Name), Vec<MessageIx>> {
    let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, message) in model.messages.iter().enumerate() {
        for direction in
            [Direction::Send, Direction::Receive].into_iter().filter(|end| message.end(*end) == participant)
        {
            // An event with no operation goes by its type alone.
            let nameless = message.signature.message_type.as_ref().map(|_| Name::default());
            for name in [&message.signature.operation].into_iter().chain(&message.signature.aliases).chain(&nameless) {
                let messages = named.entry((direction, name.clone())).or_default();
                messages.extend((messages.last() != Some(&index)).then_some(index));
            }
        }
    }
    named
}

fn writes(model: &Choreography, participant: ParticipantIx) -> FxHashSet<VariableIx> {
    let (mut written, mut bound) = (Vec::new(), vec![Vec::new(); model.variables.len()]);
    for message in &model.messages {
        written.extend(message.send_variable.filter(|_| message.from == participant));
        written.extend(message.receive_variable.filter(|_| message.to == participant));
    }
    for step in &model.steps {
        match &step.kind {
            Kind::Assign { at, target, .. } if at.contains(&participant) => written.push(*target),
            Kind::Call(call) => call.bindings.iter().for_each(|&(free, outer)| {
                bound[free].push(outer);
                bound[outer].push(free);
            }),
            _ => {}
        }
    }
    reach(written, |variable| bound[variable].iter().copied()).into_iter().collect()
}

fn upstream(model: &Choreography) -> FxHashMap<LinkIx, FxHashSet<StepIx>> {
    let joins = model.steps.iter().enumerate().filter(|(_, step)| matches!(step.kind, Kind::InclusiveJoin));
    let inputs = joins.flat_map(|(join, step)| step.inputs.iter().map(move |link| (join, *link)));
    let before = |join: StepIx, link: LinkIx| {
        let source = model.links[link].from.filter(|step| *step != join);
        reach(source, |step| model.predecessors(step).filter(move |earlier| *earlier != join)).into_iter().collect()
    };
    inputs.map(|(join, link)| (link, before(join, link))).collect()
}
