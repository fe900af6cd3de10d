//! Tests on variables that nothing sets. A misspelt name is always missing, so `{$ne: 1}` on it could never fail.

use super::Names;
use crate::{Action, Check, Place, Step, Suite, Test};
use runthrough_core::{Matcher, Name, Reply, Time, Value};
use runthrough_source::{Diagnostic, Severity, did_you_mean, slip};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// What engines set in a multi-instance activity, though no model need name it.
const BUILT_IN: [&str; 4] = ["loopCounter", "nrOfInstances", "nrOfActiveInstances", "nrOfCompletedInstances"];

/// A variable whose absence would not fail the scenario.
struct Tested<'s> {
    name: &'s str,
    matcher: &'s Matcher,
    place: &'s Place,
}

/// An error for a slip of a name that the suite gives. Else a warning, since an expression may compute the name.
pub fn unknown_variables(suite: &Suite, names: &Names<'_>) -> Vec<Diagnostic> {
    let (mut tested, mut seen) = (silently_missed(suite), FxHashSet::default());
    // To say that a variable does not exist is to mean one that nothing sets.
    tested.retain(|it| *it.matcher != Matcher::Exists(false) && !BUILT_IN.contains(&it.name) && seen.insert(it.name));
    let given = if tested.is_empty() { BTreeSet::new() } else { given(suite) };
    let finding = |Tested { name, matcher, place }: Tested<'_>| {
        let is_known = |name: &str| given.contains(name) || (names.mentions)(name);
        let variable = name.split('.').next().filter(|variable| !is_known(name) && !is_known(variable))?;
        let meant = misspelt(variable, given.iter().copied());
        let may_be_meant = meant.is_none() || *matcher == Matcher::Equal(Value::Null);
        let remedy = meant.map_or("if that is the point, write `{$exists: false}`".into(), did_you_mean);
        let error = place.error(format!("neither the models nor the suite have a variable `{variable}`"));
        Some(error.remedy(remedy).severity(if may_be_meant { Severity::Warning } else { Severity::Error }))
    };
    tested.into_iter().filter_map(finding).collect()
}

/// The known name that this is a slip of. Short names, and those that differ in a number, are alike by design.
pub(super) fn misspelt<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let is_sibling = |other: &str| name.trim_end_matches(char::is_numeric) == other.trim_end_matches(char::is_numeric);
    slip(name, known).filter(|meant| name.len() > 2 && !is_sibling(meant))
}

fn silently_missed(suite: &Suite) -> Vec<Tested<'_>> {
    let mut tested = Vec::new();
    suite.each_step(|step| {
        let holds =
            |test: &&Test| !matches!(test.matcher, Matcher::Later(_)) && test.matcher.matches(None, Time::START);
        let picks = step.filter.iter().filter(|test| step.rejected.is_some() || holds(test));
        let all = picks.chain(tests(step).filter(holds));
        tested.extend(all.map(|Test { name, matcher, place }| Tested { name: name.as_str(), matcher, place }));
    });
    for script in suite.scripts().filter(|script| script.skip.is_none()) {
        for mock in script.mock_keys.iter() {
            let turns = script.mocks.tasks.get(&mock.key).into_iter().flatten();
            let all = turns.flat_map(|turn| &turn.when);
            tested.extend(all.map(|(name, matcher)| Tested { name: name.as_str(), matcher, place: &mock.place }));
        }
    }
    tested
}

fn tests(step: &Step) -> impl Iterator<Item = &Test> {
    let (own, expectations) = match &step.action {
        Action::WaitFor(tests) => (&tests[..], &[][..]),
        Action::Expect(expectations) => (&[][..], &expectations[..]),
        _ => Default::default(),
    };
    let expected = expectations.iter().flat_map(|expectation| {
        let (tests, offers) = match &expectation.check {
            Check::Vars(tests) => (&tests[..], &[][..]),
            Check::Called(call) => (&call.vars[..], &[][..]),
            Check::Offer(_, offer) => (&[][..], std::slice::from_ref(offer)),
            Check::Offers(_, offers) => (&[][..], &offers[..]),
            _ => Default::default(),
        };
        tests.iter().chain(offers.iter().flat_map(|offer| &offer.vars))
    });
    own.iter().chain(expected)
}

/// The variables that steps and mocks set.
fn given(suite: &Suite) -> BTreeSet<&str> {
    let mut given = BTreeSet::new();
    suite.each_step(|step| given.extend(step.data.iter().map(|(name, _)| name.as_str())));
    for turn in suite.scripts().flat_map(|script| script.mocks.tasks.values()).flatten() {
        if let Reply::Output(values) | Reply::Throw { with: values, .. } = &turn.reply {
            given.extend(values.iter().map(|(name, _)| Name::as_str(name)));
        }
    }
    given
}
