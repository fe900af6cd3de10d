//! From drafts to a suite that has been run.

use crate::campaign::{Draft, Ledger};
use crate::scenario::{Scenario, section};
use crate::shape::Item;
use crate::write::plain;
use crate::{Exploration, Explorer};
use fixedbitset::FixedBitSet;
use runthrough_core::{Catalog, CodeKind, Event, ModelId, Name, Value, Vars, What};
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
    pub(crate) fn describe(&self, item: Item) -> (&Name, u32) {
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
}
