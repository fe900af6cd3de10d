//! The surveys of one model, each under other assumptions, and what is kept of them.

use crate::act::{Act, Deed, reference};
use crate::defects::{DefectKind, Sighting, Symptom};
use crate::moves::MOST_SETTINGS;
use crate::scenario::{Scenario, entries};
use crate::shape::Item;
use crate::stage::{Cast, Policy, Stage};
use crate::survey::{Deadline, Keys, Survey};
use crate::trail::{Standing, Trail};
use crate::write::Expecting;
use crate::{Defect, Exploration, Explorer, Search, Settings};
use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};
use runthrough_core::{Fault, FaultKind, FlowId, ModelId, ModelKind, NodeId, NodeKind, Value, Vars};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::time::Instant;

const MOST_ROUNDS: usize = 12;
const SHRINKING: usize = 300;
/// How many steps are tried in search of an end: with time to spare, and without.
const PATIENCE: [usize; 2] = [1500, 200];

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

pub(crate) struct Draft {
    pub covers: FixedBitSet,
    pub is_whole: bool,
    /// With all that it may expect, and with less in case that fails.
    pub scenarios: [Scenario; 2],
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

    /// Says whether another one, with more mocks, might get further.
    fn survey(&mut self, policy: Policy, begins_anywhere: bool, ledger: &mut Ledger) -> Result<bool, Fault> {
        let (explorer, cast) = (self.explorer, self.cast.clone());
        let stage = Stage::new(explorer, &cast, self.model, policy)?;
        let is_first = self.states == 0;
        let is_for_coverage =
            !self.settings.seeks_defects && !self.settings.keeps_samples || policy == Policy::Liberal && !self.has_trap;
        let wanted = Some(self.missed(ledger)).filter(|missed| is_for_coverage && !missed.is_clear());
        let mut survey = Survey::new(&stage, self.settings, wanted);
        let tasks = explorer.shape.places[explorer.shape.nodes_of(self.model)]
            .iter()
            .filter(|it| begins_anywhere && it.parent.is_none());
        for task in tasks.filter(|it| {
            matches!(
                it.kind,
                NodeKind::UserTask | NodeKind::WorkerTask | NodeKind::ReceiveTask | NodeKind::Task | NodeKind::Call
            )
        }) {
            survey.begin_with(Act::new(Deed::Start(self.model), Some(task.id)));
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
        for (at, obstacle) in survey.obstacles.iter().filter(|(_, it)| it.fault == Some(FaultKind::Unsupported)) {
            let place = at.map(|at| format!(" at {}", explorer.catalog[at].id)).unwrap_or_default();
            self.bounds.insert(format!("what cannot be run{place}: {}", obstacle.reason));
        }
        let defect = survey.sightings.all.values().find_map(|it| it.trail.obstacle().map(|_| it.message.clone()));
        self.hindrance =
            defect.or(survey.obstacles.values().last().map(|it| it.reason.clone())).or(self.hindrance.take());
        let has_time = self.began.elapsed() < self.settings.time;
        self.has_trap = policy == Policy::Steady && self.settings.seeks_defects && survey.trap().is_some();
        Ok(has_time
            && !missed.is_clear()
            && (survey.stand_in_for_failures(&mut self.cast)
                || policy == Policy::Liberal
                    && ledger.dead.iter().all(|flow| flow.model != self.model)
                    && survey.stand_in_for_sources(&mut self.cast, &missed)))
    }

    fn judge(&self, survey: &mut Survey<'_, '_>, ledger: &mut Ledger) {
        let stage = survey.stage;
        let is_liberal = stage.policy == Policy::Liberal;
        survey.note_closed_loops();
        if is_liberal {
            survey.note_trap();
            let dead: Vec<_> = survey.dead_flows().into_iter().filter(|flow| !ledger.dead.contains(flow)).collect();
            ledger.dead.extend(dead);
        } else {
            ledger.exploration.held |= survey.sightings.held;
            ledger.exploration.judged |= survey.sightings.judged;
            ledger.exploration.problems.extend(survey.sightings.problems.drain());
        }
        if !self.settings.seeks_defects {
            return;
        }
        let is_called = self.explorer.is_called(self.model);
        for (symptom, sighting) in &survey.sightings.all {
            let is_structural = symptom.0 == DefectKind::NeverEnds;
            let doubt = match () {
                _ if is_called && symptom.0 == DefectKind::UncaughtError => continue,
                // The steady survey has seen all that happens without far-fetched data.
                _ if is_liberal
                    && !is_structural
                    && (symptom.0 == DefectKind::UnsetVariable || symptom.0 == DefectKind::Always) =>
                {
                    continue;
                }
                _ if is_liberal && !is_structural => {
                    Some("a task or mock sets variables that the model does not say it does")
                }
                _ if is_called && symptom.0 != DefectKind::Always => {
                    Some("it is started with other data than its callers give it")
                }
                _ => None,
            };
            let doubt = sighting.doubt.clone().or(doubt.map(Into::into));
            if ledger.defects.get(symptom).is_none_or(|known| known.doubt.is_some() && doubt.is_none()) {
                ledger.defects.insert(symptom.clone(), Defect { doubt, ..self.defect(stage, symptom, sighting) });
            }
        }
    }

    fn defect<'a>(&self, stage: &Stage<'a>, symptom: &Symptom, sighting: &Sighting<'a>) -> Defect {
        let (catalog, (kind, at, name)) = (self.explorer.catalog, symptom);
        let trail = stage.shrunk(&sighting.trail, SHRINKING, |it| stage.shows(it, symptom));
        let mut scenario = stage.scenario(&trail, Expecting::Nothing);
        let node = at.map(|at| reference(catalog, at));
        let count = |node: &str, count: Value| Value::map(Vars::from_iter([(node, count)]));
        let property = self.explorer.watches.iter().map(|it| &it.property).find(|it| it.text == *name);
        scenario.expect(match (kind, node.as_deref(), property) {
            _ if matches!(trail.standing, Standing::Failed(_)) => Vars::new(),
            _ if trail.obstacle().is_some() => entries([("incident", false.into())]),
            (DefectKind::Always, _, Some(property)) => match (&property.expression, &property.after) {
                (Some(expression), _) => entries([("that", expression.as_str().into())]),
                _ => entries([(
                    "visited",
                    Value::list(property.names().map(Value::text).collect::<Vec<_>>().into_iter().rev()),
                )]),
            },
            (DefectKind::UncaughtError, Some(node), _) => entries([("visited", count(node, 0.into()))]),
            _ => entries([("ended", true.into())]),
        });
        scenario.name = sighting.message.replace('<', "\u{2039}").replace('>', "\u{203a}");
        let has_jobs = trail.back().filter_map(Trail::act).any(|act| act.deed == Deed::Job);
        scenario.skip = (stage.policy == Policy::Racing).then(|| {
            if has_jobs {
                "it takes an order of jobs that a suite cannot ask for"
            } else {
                "it takes a step before a job has run, which a suite cannot ask for"
            }
            .into()
        });
        let outline = &catalog[at.map_or(self.model, |at| at.model)];
        Defect {
            kind: *kind,
            key: outline.key.clone(),
            at: at.map_or(&outline.key, |at| &catalog[at].id).clone(),
            file: outline.file.clone(),
            line: at.map_or(outline.line, |at| catalog[at].line),
            message: sighting.message.clone(),
            doubt: None,
            scenario: Some(scenario),
            escapes: *kind == DefectKind::UncaughtError,
        }
    }

    /// Drafts scenarios for all that is wanted and that the survey has reached.
    fn write<'a>(&mut self, survey: &mut Survey<'_, 'a>, is_first: bool, ledger: &mut Ledger) {
        let (stage, mut keys) = (survey.stage, Keys::default());
        let (mut open, nothing) = (ledger.wanted.clone(), FixedBitSet::new());
        let mut ways: Vec<_> =
            open.ones().filter_map(|item| Some((Some(item), survey.witnesses[item].clone()?))).collect();
        if stage.kind() != ModelKind::Decision {
            ways.sort_by_key(|(_, trail)| (trail.obstacle().is_some(), trail.detours, std::cmp::Reverse(trail.depth)));
        }
        let is_bare = self.explorer.shape.items_of(self.model).next().is_none();
        if is_first && (stage.kind() != ModelKind::Decision && !open.is_clear() || is_bare) {
            ways.insert(0, (None, stage.origin.clone()));
        }
        self.has_ended |= survey.states.iter().any(|state| state.trail.is_over());
        for (item, way) in ways {
            if item.is_some_and(|item| !open.contains(item)) {
                continue;
            }
            // The first way takes the first of all choices, which is mostly the way that all goes well.
            let patience = PATIENCE[usize::from(self.began.elapsed() > self.settings.time.mul_f64(0.7))];
            let trail = survey.chooser.finish(&way, if item.is_some() { &open } else { &nothing }, &mut keys, patience);
            let new = &stage.coverage(&trail) & &open;
            if trail.depth == 0 || new.is_clear() && !is_bare {
                continue;
            }
            let is_alike = |it: &Trail<'a>| it.is_over() == trail.is_over() && it.obstacle() == trail.obstacle();
            let tries = if self.began.elapsed() < self.settings.time.mul_f64(0.85) { SHRINKING } else { 0 };
            let trail = stage.shrunk(&trail, tries, |it| {
                is_alike(it) && it.undone.len() <= trail.undone.len() && new.is_subset(&stage.coverage(it))
            });
            self.has_ended |= trail.is_over();
            ledger.drafts.push(self.draft(stage, &trail, &new));
            open.difference_with(&new);
            if trail.is_over() {
                ledger.wanted.difference_with(&stage.coverage(&trail));
            }
            survey.samples.extend(self.settings.keeps_samples.then_some(trail));
        }

        for sample in
            std::mem::take(&mut survey.samples).iter().rev().take_while(|_| self.began.elapsed() < self.settings.time)
        {
            let trail = survey.chooser.finish(sample, &nothing, &mut keys, PATIENCE[1]);
            let name = stage.title(&trail, &stage.coverage(&trail));
            ledger.exploration.samples.push(Scenario { name, ..stage.scenario(&trail, Expecting::All) });
        }
    }

    fn draft<'a>(&self, stage: &Stage<'a>, trail: &Rc<Trail<'a>>, new: &FixedBitSet) -> Draft {
        let name = stage.title(trail, new);
        let scenario = |expecting| {
            let mut scenario = Scenario { name: name.clone(), ..stage.scenario(trail, expecting) };
            if !trail.is_over() {
                scenario.remark = Some("No way on was found from its last step.".into());
            }
            scenario
        };
        let scenarios = [Expecting::Results, Expecting::Way].map(scenario);
        Draft { covers: stage.coverage(trail), is_whole: trail.is_over(), scenarios }
    }
}
