//! Turning what a survey has sighted into defects.

use super::{Campaign, Ledger, SHRINKING};
use crate::Defect;
use crate::act::{Deed, reference};
use crate::defects::{DefectKind, Sighting, Symptom};
use crate::scenario::entries;
use crate::stage::{Policy, Stage};
use crate::survey::Survey;
use crate::trail::{Standing, Trail};
use crate::write::Expecting;
use runthrough_core::{Value, Vars};

impl Campaign<'_> {
    pub(super) fn judge(&self, survey: &mut Survey<'_, '_>, ledger: &mut Ledger) {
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
}
