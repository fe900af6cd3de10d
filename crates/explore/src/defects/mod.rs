//! Recognising defects in the states and steps that a search comes upon.

mod symptoms;

use crate::act::Deed;
use crate::clues::{Basis, Form};
use crate::shape::Item;
use crate::stage::{Policy, Stage};
use crate::trail::{Standing, Trail};
use indexmap::IndexMap;
use runthrough_core::{FaultKind, ModelKind, Name, NodeId, NodeKind, Observed};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use symptoms::{missing, stuck_at};

/// So many tokens at one node are cause to ask whether there can be any number.
const CROWD: usize = 3;
const ROUNDS: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DefectKind {
    Deadlock,
    NeverEnds,
    Unbounded,
    NoFlow,
    UncaughtError,
    UnsetVariable,
    Unreachable,
    Always,
    Sometimes,
}

impl DefectKind {
    pub fn word(self) -> &'static str {
        match self {
            DefectKind::Deadlock => "deadlock",
            DefectKind::NeverEnds => "never-ends",
            DefectKind::Unbounded => "unbounded-tokens",
            DefectKind::NoFlow => "no-flow",
            DefectKind::UncaughtError => "uncaught-error",
            DefectKind::UnsetVariable => "unset-variable",
            DefectKind::Unreachable => "unreachable",
            DefectKind::Always => "always",
            DefectKind::Sometimes => "sometimes",
        }
    }
}

/// What tells one defect from another: its kind, its node, and its variable, error code or property.
pub(crate) type Symptom = (DefectKind, Option<NodeId>, Name);

pub(crate) struct Sighting<'a> {
    pub trail: Rc<Trail<'a>>,
    pub message: String,
    /// What must be so for it to happen, where the model does not say that it can be.
    pub doubt: Option<String>,
}

#[derive(Default)]
pub(crate) struct Sightings<'a> {
    pub all: IndexMap<Symptom, Sighting<'a>>,
    /// For each property, a bit: whether it was ever true, and whether it was ever true or false.
    pub held: u64,
    pub judged: u64,
    pub problems: FxHashMap<usize, String>,
    /// How often tokens at a node looked like growing for ever and did not, or the bound for one where they do.
    growth: FxHashMap<Item, Result<String, u8>>,
}

impl<'a> Sightings<'a> {
    pub fn add(
        &mut self,
        symptom: Symptom,
        trail: &Rc<Trail<'a>>,
        doubt: Option<String>,
        message: impl FnOnce() -> String,
    ) {
        let doubt = doubt.or(trail.doubt.map(Into::into));
        let cost = (doubt.is_some(), trail.depth);
        if self.all.get(&symptom).is_none_or(|known| cost < (known.doubt.is_some(), known.trail.depth)) {
            self.all.insert(symptom, Sighting { trail: trail.clone(), message: message(), doubt });
        }
    }

    /// Looks at a trail's last act; true if a defect accounts for its failure.
    pub fn note(&mut self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>, unset: &[Name]) -> bool {
        self.note_properties(stage, trail);
        let catalog = stage.explorer.catalog;
        let uncaught = trail
            .observed
            .iter()
            .find_map(|it| if let Observed::Uncaught(at, code) = it { Some((*at, code)) } else { None });
        if let Some((at, code)) = uncaught {
            let message = || format!("nothing catches the error `{code}` that {} throws", stage.explorer.label(at));
            // Without a caller, Camunda 7 takes an error at the top for an end like any other.
            let is_mere_end = at.model == stage.model && catalog[at].parent.is_none() && trail.obstacle().is_none();
            let doubt = is_mere_end
                .then(|| "the process is not meant simply to end there, and no caller catches it".to_owned());
            self.add((DefectKind::UncaughtError, Some(at), code.clone()), trail, doubt, message);
            return true;
        }
        if trail.obstacle().is_none() {
            return false;
        }
        if let Some((name, at)) = missing(trail).filter(|(name, _)| unset.contains(name)) {
            let clues = &stage.explorer.clues;
            let is_object = clues
                .variable(name)
                .is_some_and(|it| matches!(clues.candidates(it.unknown).0[0].form, Form::Composite(..)));
            let message = || {
                format!(
                    "{} reads `{name}`, which no form, mapping or code before it can have set",
                    stage.explorer.label(at)
                )
            };
            let doubt = is_object.then(|| format!("`{name}` is no bean of the application"));
            self.add((DefectKind::UnsetVariable, Some(at), name.clone()), trail, doubt, message);
            return true;
        }
        let Some(at) = stuck_at(trail) else { return self.note_spin(stage, trail) };
        let (basis, values) = stage.basis(trail, at);
        let message = || format!("{} has no flow to take{values}", stage.explorer.label(at));
        let doubt = (basis == Basis::Invented).then(|| "such a value can occur; the model does not name it".to_owned());
        if basis != Basis::Arbitrary {
            self.add((DefectKind::NoFlow, Some(at), Name::default()), trail, doubt, message);
        }
        basis != Basis::Arbitrary
    }

    pub fn note_premature(&mut self, stage: &Stage<'a>, trail: Rc<Trail<'a>>) {
        if let Some((name, at)) = missing(&trail) {
            let message = || format!("{} reads `{name}`, which the model sets only later", stage.explorer.label(at));
            self.add((DefectKind::UnsetVariable, Some(at), name.clone()), &trail, None, message);
        }
    }

    fn note_properties(&mut self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>) {
        for (bit, watch) in stage.explorer.watches.iter().enumerate() {
            let Some(verdict) = stage.holds(bit, trail) else { continue };
            self.held |= u64::from(verdict == Ok(true)) << bit;
            self.judged |= u64::from(verdict.is_ok()) << bit;
            if stage.breaks(bit, trail) {
                let at = watch.arrival(trail).map(|position| stage.explorer.shape[trail.reached[position]].id);
                let why = verdict.as_ref().err().map(|problem| format!(": {problem}")).unwrap_or_default();
                let symptom = (DefectKind::Always, at, watch.property.text.as_str().into());
                self.add(symptom, trail, None, || format!("{} does not hold{why}", watch.property));
            }
            verdict.err().into_iter().for_each(|problem| _ = self.problems.entry(bit).or_insert(problem));
        }
    }

    /// A step that never comes to rest, although it looks at no data.
    fn note_spin(&mut self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>) -> bool {
        let (shape, clues) = (&stage.explorer.shape, &stage.explorer.clues);
        if trail.obstacle().is_none_or(|it| it.fault != Some(FaultKind::Limit)) || stage.kind() != ModelKind::Process {
            return false;
        }
        let nodes = || trail.undone.iter().rev().take(100).copied().filter(|item| shape.flow(*item).is_none());
        let is_blind = trail
            .observed
            .iter()
            .all(|it| matches!(it, Observed::Called { is_bean: false, .. } | Observed::RolledBack(_)))
            && nodes().all(|it| shape.lineage(it).all(|it| !shape[it].repeats) && shape[it].kind != NodeKind::Call)
            && nodes().all(|it| clues.note(shape[it].id).is_none_or(|note| !note.is_opaque));
        let looping = nodes().filter(|it| shape.is_on_cycle(*it, clues));
        let Some(at) = looping.filter(|it| stage.is_trapped(*it) || is_blind && !stage.explorer.has_catchers).min()
        else {
            return false;
        };
        let at = shape[at].id;
        let message = || format!("a token goes round through {} for ever, without waiting", stage.explorer.label(at));
        self.add((DefectKind::NeverEnds, Some(at), Name::default()), trail, None, message);
        true
    }

    pub fn note_deadlock(&mut self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>) -> bool {
        let Some(at) = stage.deadlock(trail) else { return false };
        let message = || match (stage.kind(), at) {
            (ModelKind::Process, Some(at)) => {
                format!("a token waits at {} for others that can never come", stage.explorer.label(at))
            }
            (_, Some(at)) => {
                format!("nothing can happen any more after {}, and that is no end", stage.explorer.label(at))
            }
            (_, None) => "nothing can happen, and that is no end".to_owned(),
        };
        let has_way_out = at.is_some_and(|at| stage.explorer.shape[stage.explorer.shape.item(at)].outgoing > 0);
        let doubt = (stage.kind() == ModelKind::StateMachine && has_way_out)
            .then(|| "no actor or response opens one of its actions".into());
        self.add((DefectKind::Deadlock, at, Name::default()), trail, doubt, message);
        true
    }

    /// If the last acts can be repeated for ever and leave more tokens each time, says why the search stops here.
    pub fn note_growth(&mut self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>) -> Option<String> {
        let count = |trail: &Trail<'_>, item: Item| trail.tokens.iter().filter(|token| **token == item).count();
        let crowds = trail.tokens.chunk_by(|one, other| one == other).filter(|crowd| crowd.len() >= CROWD);
        let before = trail.back().nth(1)?;
        let item = crowds.into_iter().find(|crowd| crowd.len() > count(before, crowd[0]))?[0];
        let is_part = |it: &&Trail<'_>| {
            it.root.is_some()
                && count(it, item) < count(trail, item)
                && it.tokens.iter().all(|token| count(it, *token) <= count(trail, *token))
        };
        let since = trail.back().skip(1).find(is_part)?.depth as usize;
        match self.growth.entry(item).or_insert(Err(0)) {
            Ok(bound) => return Some(bound.clone()),
            Err(3..) => return None,
            Err(tries) => *tries += 1,
        }
        let round = trail.acts().split_off(since);
        let last = (0..ROUNDS).try_fold(trail.clone(), |trail, _| stage.replay(&trail, &round))?;
        if last.standing != Standing::Waits || count(&last, item) < count(trail, item) + ROUNDS {
            return None;
        }
        let (shape, at) = (&stage.explorer.shape, stage.explorer.shape[item].id);
        let is_meant = |act: &crate::act::Act| {
            act.deed == Deed::Activate || act.node.is_some_and(|it| !shape[shape.item(it)].interrupts)
        };
        let label = stage.explorer.label(at);
        let bound = format!("any number of tokens can wait at {label}; {CROWD} were followed");
        self.growth.insert(item, Ok(bound.clone()));
        if stage.kind() == ModelKind::Process && stage.policy != Policy::Racing && !round.iter().any(is_meant) {
            let vars =
                |trail: &Trail<'a>| stage.ask(trail, |engine| trail.root.map(|root| engine.variables(root.scope())));
            let doubt = match round.iter().all(|act| act.deed == Deed::Complete) {
                _ if vars(trail) != vars(&last) => Some("no variable that changes in each round ends the loop"),
                false => Some("one for each message or timer is not what is meant"),
                true => None,
            };
            let message = || format!("each round of a loop leaves one more token at {label}, without limit");
            self.add((DefectKind::Unbounded, Some(at), Name::default()), trail, doubt.map(Into::into), message);
        }
        Some(bound)
    }
}
