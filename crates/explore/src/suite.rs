//! From drafts to a suite that has been run, with an account of what it leaves out.

use crate::campaign::{Draft, Ledger};
use crate::defects::DefectKind;
use crate::shape::Item;
use crate::write::{Scenario, plain, section};
use crate::{Defect, Exploration, Explorer, Missed};
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, CodeKind, Event, ModelId, Name, NodeKind, Value, Vars, What};
use runthrough_scenario::{Coverage, Marks, Names, Record, Runner, Suite, key_of, read_tree, resolve};
use runthrough_source::{SourceFile, yaml};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::time::Duration;

/// A suite's text as `runthrough test` would take it, tied to these models; or else the first error.
pub fn read_text(text: &str, catalog: &Catalog) -> Result<Suite, String> {
    let file = Path::new("explored.test.yaml");
    let tree = yaml::parse(&SourceFile::new(file, text)).map_err(|error| error.message)?;
    let mut suite = read_tree(file, &tree).map_err(|mut errors| errors.swap_remove(0).message)?;
    let errors = resolve(&mut suite, &Names::new(catalog, &|_| true));
    errors.into_iter().next().map_or(Ok(suite), |error| Err(error.message))
}

impl Explorer<'_> {
    /// The `mocks`, `beans` and `scenarios` of a suite. Names that repeat get a number.
    pub fn suite_body<'s>(&self, scenarios: impl IntoIterator<Item = &'s Scenario>) -> String {
        let mut lines = Vec::new();
        for (key, entries) in ["mocks", "beans"].into_iter().zip(self.common_answers()) {
            section(key, &entries, &mut lines);
            lines.extend((!entries.is_empty()).then(String::new));
        }
        let mut keys = FxHashSet::default();
        let scenarios = scenarios.into_iter().map(|scenario| {
            let numbered = (2_u32..).map(|number| format!("{} ({number})", scenario.name));
            let name = [scenario.name.clone()].into_iter().chain(numbered).find(|name| keys.insert(key_of(name)));
            Scenario { name: name.unwrap_or_default(), ..scenario.clone() }.to_yaml()
        });
        lines.push(format!("scenarios:\n{}", scenarios.collect::<Vec<_>>().join("\n")));
        lines.join("\n")
    }

    /// The mocks and the beans without which no scenario runs.
    pub fn common_answers(&self) -> [Vars; 2] {
        let mut mocks = Vars::new();
        for outline in &self.catalog.models {
            let needed = outline.code.iter().filter(|code| code.needs_mock && code.kind != CodeKind::Bean);
            mocks
                .extend(needed.filter_map(|code| outline.mock_key(code)).map(|key| (key.clone(), Value::text("skip"))));
        }
        mocks.extend(
            self.clues.hollow.iter().map(|node| (crate::act::reference(self.catalog, *node), Value::text("skip"))),
        );
        [mocks, self.cast().mocks.beans.iter().map(|(key, turns)| (key.clone(), plain(&turns[0].result))).collect()]
    }

    /// Runs a scenario from its text, and gives what it reached or why it failed.
    fn verify(&self, scenario: &Scenario) -> Result<FixedBitSet, String> {
        let suite = read_text(&self.suite_body([scenario]), self.catalog)?;
        let runner = Runner { platform: self.platform, users: &suite.users, patience: Duration::ZERO };
        let mut record = Record::default();
        if !runner.run(&suite.scenarios[0], 0, &mut record) {
            return Err(record.account.failures.swap_remove(0).message);
        }
        let mut items = FixedBitSet::with_capacity(self.shape.items());
        items.extend(record.trace.events.iter().filter_map(|event| match event.what {
            What::Entered(node, _) | What::Matched(node) => Some(self.shape.item(node) as usize),
            What::Took(flow) => Some(self.shape.flow_item(flow) as usize),
            _ => None,
        }));
        Ok(items)
    }

    pub(crate) fn items_in(&self, coverage: &Coverage) -> FixedBitSet {
        let mut items = FixedBitSet::with_capacity(self.shape.items());
        for (model, outline) in self.catalog.iter() {
            let same = coverage.models.iter().filter(|it| (&it.key, &it.file) == (&outline.key, &outline.file));
            let reached = same.flat_map(|it| it.elements()).flat_map(|(_, elements)| elements);
            let ids: FxHashSet<&Name> = reached.filter(|(_, is_reached)| *is_reached).map(|(id, _)| id).collect();
            items.extend(self.shape.items_of(model).filter(|item| ids.contains(self.describe(*item as Item).0)));
        }
        items
    }

    /// The id and the line of a node or flow.
    fn describe(&self, item: Item) -> (&Name, u32) {
        match self.shape.flow(item) {
            Some(flow) => (&self.catalog[flow].id, self.catalog[flow].line),
            None => (&self.catalog[self.shape[item].id].id, self.catalog[self.shape[item].id].line),
        }
    }

    pub(crate) fn conclude(&self, models: &[ModelId], mut covered: FixedBitSet, mut ledger: Ledger) -> Exploration {
        let mut exploration = std::mem::take(&mut ledger.exploration);
        let (mut passed, mut failures) = (Vec::new(), Vec::new());
        for Draft { covers, is_whole, scenarios } in std::mem::take(&mut ledger.drafts) {
            let [full, short] = scenarios;
            match self
                .verify(&full)
                .map(|items| (items, full))
                .or_else(|_| self.verify(&short).map(|items| (items, short)))
            {
                Ok((items, scenario)) => passed.push((is_whole, items, scenario)),
                Err(failure) => failures.push((covers, failure)),
            }
        }
        // A scenario goes if the others reach all that it does; those that do not end go first, and then the latest.
        let mut uses = vec![0_u32; self.shape.items()];
        let own: FixedBitSet = models.iter().flat_map(|model| self.shape.items_of(*model)).collect();
        covered.ones().chain(passed.iter().flat_map(|it| it.1.ones())).for_each(|item| uses[item] += 1);
        for is_whole in [false, true] {
            for position in (0..passed.len()).rev() {
                let items = &passed[position].1;
                if passed[position].0 == is_whole
                    && !items.is_clear()
                    && items.intersection(&own).all(|item| uses[item] > 1)
                {
                    passed.remove(position).1.ones().for_each(|item| uses[item] -= 1);
                }
            }
        }
        for (_, items, scenario) in passed {
            covered.union_with(&items);
            exploration.scenarios.push(scenario);
        }
        exploration.defects = std::mem::take(&mut ledger.defects).into_values().collect();
        for model in models {
            self.account_for(*model, &covered, (&ledger, &failures), &mut exploration);
        }
        exploration.coverage = self.coverage(models, &covered);
        exploration
    }

    fn coverage(&self, models: &[ModelId], covered: &FixedBitSet) -> Coverage {
        let (marks, mut coverage) = (Marks::new(self.catalog), Coverage::default());
        let event = |item: usize| Event {
            time: runthrough_core::Time::START,
            instance: runthrough_core::InstanceId(0),
            what: self.shape.flow(item as Item).map_or_else(|| What::Matched(self.shape.places[item].id), What::Took),
        };
        marks.note(&covered.ones().map(event).collect::<Vec<_>>());
        coverage.add(self.catalog, &marks);
        let is_explored = |key: &Name, file: &Path| {
            models.iter().any(|it| (&self.catalog[*it].key, &*self.catalog[*it].file) == (key, file))
        };
        let mut explored = Coverage::default();
        explored.models = coverage.models.into_iter().filter(|it| is_explored(&it.key, &it.file)).collect();
        explored
    }

    /// Reports where each part of a model begins that no scenario reaches.
    fn account_for(
        &self,
        model: ModelId,
        covered: &FixedBitSet,
        (ledger, failures): (&Ledger, &[(FixedBitSet, String)]),
        exploration: &mut Exploration,
    ) {
        let (shape, outline, cut) = (&self.shape, &self.catalog[model], self.cut_off(model));
        let is_covered = |item: Item| covered.contains(item as usize);
        let mut explained = FixedBitSet::new();
        let mut items: Vec<_> =
            shape.items_of(model).map(|item| item as Item).filter(|item| !is_covered(*item)).collect();
        items.sort_by_key(|item| {
            shape.flow(*item).is_some()
                || shape[*item].incoming > 0
                || shape[*item].parent.is_some()
                || shape[*item].is_trigger
        });
        for item in items {
            let flow = shape.flow(item);
            let [source, target] = flow.map_or([item; 2], |flow| self.ends(flow));
            let mut unreachable = |at: Item, message: String| {
                let (at, line) = self.describe(at);
                let (key, at, file) = (outline.key.clone(), at.clone(), outline.file.clone());
                let kind = DefectKind::Unreachable;
                if exploration.defects.iter().any(|it| (it.kind, &it.key, &it.at) == (kind, &key, &at)) {
                    return;
                }
                exploration.defects.push(Defect {
                    kind,
                    key,
                    at,
                    file,
                    line,
                    message,
                    doubt: None,
                    scenario: None,
                    escapes: false,
                });
            };
            let ahead = &shape.footprint(target, false, &self.clues).nodes;
            let label = self.label(shape[target].id);
            if cut.contains(source as usize) && !ledger.touched.contains(source as usize) {
                if flow.is_none() && !explained.contains(item as usize) {
                    unreachable(item, format!("no flow leads to {label} from any start"));
                    explained.union_with(ahead);
                }
            } else if flow.is_some_and(|flow| ledger.dead.contains(&flow)) && !ledger.touched.contains(item as usize) {
                let (id, from) = (self.describe(item).0, self.label(shape[source].id));
                match ledger.touched.contains(target as usize) {
                    true => unreachable(item, format!("{from} takes the flow {id} for no data")),
                    false => {
                        unreachable(target, format!("{label} is never reached: {from} takes the flow {id} for no data"))
                    }
                }
            } else if flow.map_or_else(
                || shape[item].incoming == 0 && self.is_within_reach(item, covered),
                |_| is_covered(source),
            ) {
                let failure = failures.iter().find(|(covers, _)| covers.contains(item as usize));
                let near = [source as usize]
                    .into_iter()
                    .chain(ahead.ones().filter(|_| ledger.touched.contains(item as usize)));
                let obstacle =
                    near.filter_map(|node| ledger.obstacles.get_key_value(&Some(shape.places[node].id))).next();
                // Other data than was tried might get further, and what lies behind has not been searched.
                let is_unsolved = obstacle.is_some()
                    || flow.is_some() && !ledger.touched.contains(item as usize) && !self.is_plain(source as usize);
                let mut searches = exploration.searches.iter_mut();
                if let Some(search) = searches.find(|it| (&it.key, &it.file) == (&outline.key, &outline.file))
                    && is_unsolved
                    && search.bounds.is_empty()
                {
                    search
                        .bounds
                        .push(format!("the values tried, of which none gets through {}", self.describe(item).0));
                }
                let reason = match (failure, obstacle.or(ledger.obstacles.get_key_value(&None))) {
                    (Some((_, failure)), _) => format!("its scenario did not pass: {failure}"),
                    (_, Some((at, reason))) => format!(
                        "no data was found that gets past {}: {reason}",
                        at.map_or("the step".into(), |at| self.label(at))
                    ),
                    _ if ledger.touched.contains(item as usize) => "each step that reaches it fails".to_owned(),
                    _ => "no data or step was found that leads there".to_owned(),
                };
                let ((id, line), is_rule) = (self.describe(item), flow.is_none() && shape[item].kind == NodeKind::Rule);
                exploration.missed.push(Missed { id: id.clone(), file: outline.file.clone(), line, is_rule, reason });
            }
        }
    }

    /// Whether all is covered that must be before a node without incoming flows can be.
    fn is_within_reach(&self, item: Item, covered: &FixedBitSet) -> bool {
        let place = &self.shape[item];
        let needed = if place.anchor == item { place.parent } else { Some(place.anchor) };
        !place.is_marker && needed.is_none_or(|needed| covered.contains(needed as usize))
    }
}
