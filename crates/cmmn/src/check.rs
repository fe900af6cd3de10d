//! What an engine deploys, though it cannot be what the modeller meant.

use crate::model::{Case, Element, Item, OnPart, PLAN_MODEL};
use crate::rules::LifeCycle;
use runthrough_runtime::{Expr, Reading};
use runthrough_source::xml::Node as Xml;

/// `elements` has the XML element of each item.
pub(crate) fn case(reading: &mut Reading<'_>, case: &Case, elements: &[Xml<'_, '_>]) {
    let can_enter = can_enter(case);
    for ((index, item), xml) in (0..).zip(&case.items).zip(elements) {
        let holder = if index == PLAN_MODEL { index } else { item.parent };
        for part in case.on_parts(&item.entry).chain(case.on_parts(&item.exit)) {
            if let Some((problem, remedy)) = why_never_heard(case, holder, part) {
                reading.warn(*xml, problem, remedy);
            }
        }
        let is_cause = !can_enter[index as usize] && can_enter[item.parent as usize];
        if is_cause && case.on_parts(&item.entry).all(|part| why_never_heard(case, holder, part).is_none()) {
            let problem = "it can never start: each of its entry sentries waits for an item that never gets there";
            reading.warn(*xml, problem, "give one of the items that wait for each other another way in");
        }
        if repeats_for_ever(case, item) {
            let remedy = "give the repetition rule a condition, or the item an entry criterion or manual activation";
            reading.warn(*xml, "it never waits and always repeats, so the case never comes to rest", remedy);
        }
    }
}

/// The transitions that the engine makes of this kind of item; `None` for what only its API causes.
fn makes(case: &Case, source: &Item, event: &str) -> Option<bool> {
    let is_queued = case.rules.life_cycle == LifeCycle::Queued;
    let is_milestone = matches!(source.element, Element::Milestone(_));
    Some(match event {
        "create" | "terminate" => true,
        "occur" => source.occurs(),
        "complete" => !source.occurs(),
        "start" => !source.occurs() || is_queued && is_milestone,
        "exit" => is_queued || !source.occurs(),
        "enable" => source.control.manual.is_some(),
        "manualStart" => !is_queued && source.control.manual.is_some(),
        "parentTerminate" => !is_queued && source.occurs(),
        "fault" | "close" => false,
        _ => return None,
    })
}

fn why_never_heard(case: &Case, holder: u32, part: &OnPart) -> Option<(String, &'static str)> {
    let source = case.item(part.source?);
    if makes(case, source, &part.event) == Some(false) {
        let problem =
            format!("its sentry waits for `{}` of `{}`, which {} never signals", part.event, source.id, case.dialect);
        return Some((problem, "milestones and listeners `occur`; tasks and stages `start`, `complete` or `exit`"));
    }
    (!case.rules.sentries_cross_stages && source.parent != holder).then(|| {
        let problem =
            format!("its sentry never hears of `{}`, since Camunda 7 tells only that item's stage", source.id);
        (problem, "let the sentry wait for the stage, or for a variable that the item sets")
    })
}

/// Which items can get past their entry criteria, if every condition may hold.
fn can_enter(case: &Case) -> Vec<bool> {
    let mut can_enter = vec![false; case.items.len()];
    let mut open: Vec<u32> = (0..case.items.len() as u32).rev().collect();
    while let Some(index) = open.pop() {
        let item = case.item(index);
        let may_happen = |part: &OnPart| {
            let needs_entry = matches!(part.event.as_str(), "complete" | "occur" | "start" | "manualStart" | "enable");
            part.source.is_none_or(|source| !needs_entry || can_enter[source as usize])
        };
        let is_let_in = item.entry.iter().any(|it| case.sentry(it.sentry).on_parts.iter().all(may_happen));
        // In Flowable an item that enters starts the stages around it.
        let is_forced =
            case.rules.sentries_cross_stages
                && item.stage().into_iter().flat_map(|it| &it.children).any(|child| {
                    can_enter[*child as usize] && case.on_parts(&case.item(*child).entry).next().is_some()
                });
        if !can_enter[index as usize] && (item.entry.is_empty() || item.listener().is_some() || is_let_in || is_forced)
        {
            can_enter[index as usize] = true;
            open.extend(item.entry_dependents.iter().chain([&item.parent]));
        }
    }
    can_enter
}

fn repeats_for_ever(case: &Case, item: &Item) -> bool {
    let says = |expression: &Expr, word: &str| {
        ["", "${", "#{"].iter().any(|open| {
            expression.source.strip_prefix(open).is_some_and(|rest| rest.trim_end_matches('}').trim() == word)
        })
    };
    let waits = match &item.element {
        Element::Plain if !case.rules.plain_tasks_block => false,
        Element::Plain | Element::Human(_) | Element::Call(_) => !says(&item.blocking, "false"),
        Element::Service(service) => service.code.is_none(),
        Element::Decision(_) => false,
        _ => true,
    };
    let always = item.repetition().is_some_and(|rule| {
        rule.collection.is_none() && says(&rule.condition, "true") && rule.after.iter().any(|it| it == "complete")
    });
    always && !waits && item.entry.is_empty() && item.control.manual.is_none() && !item.starts_in_job
}
