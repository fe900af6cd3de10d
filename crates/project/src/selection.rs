//! Which scenarios and rows to run: `--filter`, `--tag` and `--shard`.

use runthrough_core::Name;
use runthrough_scenario::{Scenario, Suite, key_of};
use std::str::FromStr;

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// Parts of a scenario's or suite's name or key, in any letter case, with `*` for any text. Any may fit.
    pub filters: Vec<String>,
    /// A scenario needs one of these tags, and none of those that begin with `!`.
    pub tags: Vec<String>,
    pub shard: Option<Shard>,
}

/// The `index`th, from 1, of `count` equal shares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard.filter(|it| (1..=it.count).contains(&it.index)).ok_or("write I/N, with I from 1 to N, such as 2/4")
    }
}

/// One run of one scenario of a suite.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pick {
    pub scenario: u32,
    pub run: u32,
}

impl Selection {
    /// This shard's runs of a suite; `matched` counts those of all shards and suites.
    pub(crate) fn pick(&self, suite: &Suite, matched: &mut usize) -> Vec<Pick> {
        let whole = self.wants_whole(suite);
        let mut picks = Vec::new();
        for (index, scenario) in (0..).zip(&suite.scenarios) {
            for run in (0..scenario.runs()).filter(|run| self.wants(scenario, *run, whole)) {
                if self.shard.is_none_or(|shard| *matched % shard.count == shard.index - 1) {
                    picks.push(Pick { scenario: index, run: run as u32 });
                }
                *matched += 1;
            }
        }
        picks
    }

    /// Whether a scenario that says `only` will run, in this shard or another.
    pub(crate) fn has_only(&self, suite: &Suite) -> bool {
        let runs = |scenario: &Scenario, run| {
            scenario.run(run).0.skip.is_none() && self.wants(scenario, run, self.wants_whole(suite))
        };
        suite.scenarios.iter().any(|scenario| scenario.only && (0..scenario.runs()).any(|run| runs(scenario, run)))
    }

    fn wants_whole(&self, suite: &Suite) -> bool {
        self.filters.is_empty() || self.fits(&suite.name, suite.key.as_ref())
    }

    fn wants(&self, scenario: &Scenario, run: usize, whole_suite: bool) -> bool {
        let (script, row) = scenario.run(run);
        self.has_tags(&script.tags) && (whole_suite || self.fits(&scenario.name.filled(row), scenario.key.as_ref()))
    }

    fn has_tags(&self, tags: &[Name]) -> bool {
        let has = |wanted: &str| tags.iter().any(|tag| tag.trim_start_matches('@') == wanted.trim_start_matches('@'));
        let mut needed = self.tags.iter().filter(|tag| !tag.starts_with('!')).peekable();
        (needed.peek().is_none() || needed.any(|tag| has(tag)))
            && !self.tags.iter().filter_map(|tag| tag.strip_prefix('!')).any(has)
    }

    fn fits(&self, name: &str, key: Option<&Name>) -> bool {
        let texts = [name.to_lowercase(), key.cloned().unwrap_or_else(|| key_of(name)).to_lowercase()];
        self.filters.iter().map(|filter| filter.to_lowercase()).any(|filter| {
            let holds = |text: &String| {
                filter.split('*').try_fold(text.as_str(), |rest, part| Some(rest.split_once(part)?.1)).is_some()
            };
            texts.iter().any(holds)
        })
    }
}
