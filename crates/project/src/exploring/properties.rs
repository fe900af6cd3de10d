//! The properties of an exploration: whether they fit the models, and which of them no search has met.

use super::{Explored, Group, bare};
use runthrough_explore::{Defect, DefectKind, MOST_PROPERTIES, Property, is_named};
use runthrough_scenario::suggestion;
use runthrough_source::Diagnostic;

pub(super) fn check(properties: &[Property], groups: &[Group]) -> Result<(), Diagnostic> {
    let error = |message: String| Diagnostic::error(&groups[0].paths[0], message);
    if properties.len() > MOST_PROPERTIES {
        return Err(
            error(format!("there are more than {MOST_PROPERTIES} properties")).remedy("check them in several runs")
        );
    }
    let nodes = || groups.iter().flat_map(|group| group.set.catalog().nodes()).map(|(_, node)| node);
    let mut names = properties.iter().flat_map(|property| property.names().map(move |name| (property, name)));
    names.find(|(_, name)| !nodes().any(|node| is_named(node, name))).map_or(Ok(()), |(property, name)| {
        let remedy = suggestion(name, nodes().map(|node| node.id.as_str()), "element");
        Err(error(format!("{property} names `{name}`, which the models do not have")).remedy(remedy))
    })
}

pub(super) fn unmet(properties: &[Property], explored: &Explored) -> Vec<Defect> {
    let all = || explored.sets.iter().map(|set| &set.exploration);
    let unmet = |(bit, property): (usize, &Property)| {
        let [held, judged] = [all().any(|it| it.held >> bit & 1 == 1), all().any(|it| it.judged >> bit & 1 == 1)];
        let is_reported = all().flat_map(|it| &it.defects).any(|it| it.message.starts_with(&property.to_string()));
        let problem = all().flat_map(|it| &it.problems).find(|(at, _)| *at == bit);
        let message = match problem {
            _ if held || is_reported || judged && property.is_always => return None,
            Some((_, problem)) if !judged => format!("{property} could not be judged in any state: {problem}"),
            _ if property.is_always => format!("{property} says nothing, since no way was found to where it applies"),
            _ if explored.is_complete() => format!("{property} holds in no state"),
            _ => format!("{property} holds in none of the states that were searched"),
        };
        let kind = if property.is_always { DefectKind::Always } else { DefectKind::Sometimes };
        Some(Defect {
            at: property.at.as_deref().unwrap_or_default().into(),
            ..bare(kind, &explored.sets[0].paths[0], message)
        })
    };
    properties.iter().enumerate().filter_map(unmet).collect()
}
