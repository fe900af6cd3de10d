//! Turning the ways that a survey has found into scenarios.

use super::{Campaign, Ledger, SHRINKING};
use crate::scenario::Scenario;
use crate::stage::Stage;
use crate::survey::{Keys, Survey};
use crate::trail::Trail;
use crate::write::Expecting;
use fixedbitset::FixedBitSet;
use runthrough_core::ModelKind;
use std::rc::Rc;

/// How many steps are tried in search of an end: with time to spare, and without.
const PATIENCE: [usize; 2] = [1500, 200];

pub(crate) struct Draft {
    pub covers: FixedBitSet,
    pub is_whole: bool,
    /// With all that it may expect, and with less in case that fails.
    pub scenarios: [Scenario; 2],
}

impl Campaign<'_> {
    /// Drafts scenarios for all that is wanted and that the survey has reached.
    pub(super) fn write<'a>(&mut self, survey: &mut Survey<'_, 'a>, is_first: bool, ledger: &mut Ledger) {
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
