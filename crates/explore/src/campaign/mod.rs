//! The surveys of one model, each under other assumptions, and what is kept of them.

mod drafts;
mod findings;

pub(crate) use drafts::Draft;

use crate::act::{Act, Deed};
use crate::defects::Symptom;
use crate::moves::MOST_SETTINGS;
use crate::shape::Item;
use crate::stage::{Cast, Policy, Stage};
use crate::survey::{Deadline, Survey};
use crate::{Defect, Exploration, Explorer, Search, Settings};
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use runthrough_core::{Fault, FaultKind, FlowId, ModelId, ModelKind, NodeId, NodeKind};
use rustc_hash::FxHashMap;
use std::time::Instant;

const MOST_ROUNDS: usize = 12;
const SHRINKING: usize = 300;

/// What the surveys of all models have found.
#[derive(Default)]
pub(crate) struct Ledger {
    /// What no whole scenario covers yet.
    pub wanted: FixedBitSet,
    pub touched: FixedBitSet,
    pub drafts: Vec<Draft>,
    pub defects: IndexMap<Symptom, Defect>,
    pub dead: Vec<FlowId>,
    pub obstacles: FxHashMap<Option<NodeId>, String>,
    pub exploration: Exploration,
}

struct Campaign<'c> {
    explorer: &'c Explorer<'c>,
    model: ModelId,
    settings: &'c Settings<'c>,
    began: Instant,
    cast: Cast,
    states: usize,
    bounds: IndexSet<String>,
    /// Why the way that got furthest went no further.
    hindrance: Option<String>,
    has_started: bool,
    has_ended: bool,
    has_trap: bool,
}

pub(crate) fn run<'c>(explorer: &'c Explorer<'c>, model: ModelId, settings: &'c Settings<'c>, ledger: &mut Ledger) {
    let mut campaign = Campaign {
        explorer,
        model,
        settings,
        began: Instant::now(),
        cast: explorer.cast().clone(),
        states: 0,
        bounds: IndexSet::new(),
        hindrance: None,
        has_started: false,
        has_ended: false,
        has_trap: false,
    };
    if let Err(fault) = campaign.run(ledger) {
        campaign.bounds.insert(fault.to_string());
        campaign.hindrance = Some(fault.to_string());
    }
    if explorer.settings_to_try.get().is_some_and(|(_, are_all)| !are_all) {
        campaign.bounds.insert(format!("the ways to set a condition's variables; {MOST_SETTINGS} were tried"));
    }
    let outline = &explorer.catalog[model];
    ledger.exploration.searches.push(Search {
        key: outline.key.clone(),
        file: outline.file.clone(),
        states: campaign.states,
        bounds: campaign.bounds.into_iter().collect(),
        hindrance: (!campaign.has_ended)
            .then(|| campaign.hindrance.unwrap_or_else(|| "no way to an end was found".into())),
    });
}

impl Campaign<'_> {
    fn run(&mut self, ledger: &mut Ledger) -> Result<(), Fault> {
        let kind = self.explorer.catalog[self.model].kind;
        let mut rounds = 1;
        while self.survey(Policy::Steady, false, ledger)? && rounds < MOST_ROUNDS {
            rounds += 1;
        }
        let is_due = |it: &Self, ledger: &Ledger| !it.missed(ledger).is_clear() || it.has_trap;
        if matches!(kind, ModelKind::Process | ModelKind::Case) {
            while is_due(self, ledger) && self.survey(Policy::Liberal, false, ledger)? && rounds < 2 * MOST_ROUNDS {
                rounds += 1;
            }
        }
        if !self.has_started && kind == ModelKind::Process {
            self.survey(Policy::Liberal, true, ledger)?;
            self.has_ended = false;
            self.hindrance =
                Some(format!("no way from the start was found: {}", self.hindrance.take().unwrap_or_default()));
        }
        let has_rivals = self.explorer.shape.places.iter().any(|place| place.splits || place.is_trigger);
        if self.settings.seeks_defects && self.explorer.shape.has_jobs && has_rivals && kind == ModelKind::Process {
            self.cast = self.explorer.cast().clone();
            self.survey(Policy::Racing, false, ledger)?;
        }
        Ok(())
    }

    /// What is wanted of this model, and may yet be reached.
    fn missed(&self, ledger: &Ledger) -> FixedBitSet {
        let (shape, cut) = (&self.explorer.shape, self.explorer.cut_off(self.model));
        let is_hopeless = |item: usize| match shape.flow(item as Item) {
            Some(flow) => ledger.dead.contains(&flow) || cut.contains(self.explorer.ends(flow)[0] as usize),
            None => cut.contains(item) || shape.places[item].is_marker,
        };
        let mut missed = FixedBitSet::with_capacity(shape.items());
        missed.extend(shape.items_of(self.model).filter(|item| ledger.wanted.contains(*item) && !is_hopeless(*item)));
        missed
    }

    /// Each survey leaves time for those after it, and for writing.
    fn deadline(&self) -> Deadline {
        let (now, end) = (Instant::now(), self.began + self.settings.time.mul_f64(0.8));
        let left = end.saturating_duration_since(now).max(self.settings.time / 50);
        Deadline(now + left / 2, now + left)
    }

    /// The activities of the top level, at which an instance can begin.
    fn tasks(&self) -> impl Iterator<Item = NodeId> {
        use NodeKind::{Call, ReceiveTask, Task, UserTask, WorkerTask};
        let shape = &self.explorer.shape;
        let top = shape.places[shape.nodes_of(self.model)].iter().filter(|it| it.parent.is_none());
        top.filter(|it| matches!(it.kind, UserTask | WorkerTask | ReceiveTask | Task | Call)).map(|it| it.id)
    }

    fn note_hindrances(&mut self, survey: &Survey<'_, '_>) {
        for (at, obstacle) in survey.obstacles.iter().filter(|(_, it)| it.fault == Some(FaultKind::Unsupported)) {
            let place = at.map(|at| format!(" at {}", self.explorer.catalog[at].id)).unwrap_or_default();
            self.bounds.insert(format!("what cannot be run{place}: {}", obstacle.reason));
        }
        let defect = survey.sightings.all.values().find_map(|it| it.trail.obstacle().map(|_| it.message.clone()));
        self.hindrance =
            defect.or(survey.obstacles.values().last().map(|it| it.reason.clone())).or(self.hindrance.take());
    }

    /// Says whether another one, with more mocks, might get further.
    fn survey(&mut self, policy: Policy, begins_anywhere: bool, ledger: &mut Ledger) -> Result<bool, Fault> {
        let (explorer, cast) = (self.explorer, self.cast.clone());
        let stage = Stage::new(explorer, &cast, self.model, policy)?;
        let is_first = self.states == 0;
        let is_for_coverage =
            !self.settings.seeks_defects && !self.settings.keeps_samples || policy == Policy::Liberal && !self.has_trap;
        let wanted = Some(self.missed(ledger)).filter(|missed| is_for_coverage && !missed.is_clear());
        let mut survey = Survey::new(&stage, self.settings, wanted);
        if begins_anywhere {
            self.tasks().for_each(|task| survey.begin_with(Act::new(Deed::Start(self.model), Some(task))));
        }
        // Where some code blocks the way, the time is better spent with a mock in its place.
        let (deadline, glance) = (self.deadline(), Instant::now() + self.settings.time / 25);
        survey.run(Deadline(glance, deadline.0));
        let is_blocked =
            !survey.is_drained && policy != Policy::Racing && survey.stand_in_for_failures(&mut self.cast.clone());
        let is_blocked = is_blocked && survey.has_nothing_new();
        if !survey.is_drained && !is_blocked {
            survey.run(deadline);
        }
        self.states += survey.states.len();
        self.has_started |= survey.states.len() > 1;
        if !begins_anywhere {
            ledger.touched.union_with(&survey.touched);
            self.judge(&mut survey, ledger);
            for (at, obstacle) in &survey.obstacles {
                ledger.obstacles.entry(*at).or_insert_with(|| obstacle.reason.clone());
            }
        }
        if policy == Policy::Racing {
            self.bounds.extend(survey.bounds.iter().cloned());
            return Ok(false);
        }
        self.write(&mut survey, is_first, ledger);
        let missed = self.missed(ledger);
        if policy == Policy::Steady || !missed.is_clear() || self.has_trap {
            self.bounds.extend(survey.bounds.iter().cloned());
        }
        self.note_hindrances(&survey);
        let has_time = self.began.elapsed() < self.settings.time;
        self.has_trap = policy == Policy::Steady && self.settings.seeks_defects && survey.trap().is_some();
        Ok(has_time
            && !missed.is_clear()
            && (survey.stand_in_for_failures(&mut self.cast)
                || policy == Policy::Liberal
                    && ledger.dead.iter().all(|flow| flow.model != self.model)
                    && survey.stand_in_for_sources(&mut self.cast, &missed)))
    }
}
