//! A model as states and transitions, for coverage and pictures.

use crate::js::Js;
use crate::model::{Model, Trigger};
use crate::read::{Document, transition_route};
use runthrough_core::{Flow, ModelKind, Name, Node, NodeKind, Outline, format_name};

pub fn outline(document: &Document, model: &Model) -> Outline {
    let line = |key: &Name| document.position(&["states".into(), key.clone()]).line;
    let mut nodes: Vec<Node> = (model.states.iter())
        .map(|state| Node {
            id: state.key.clone(),
            alias: state.key.strip_prefix('(').and_then(|key| key.strip_suffix(')')).map(Name::from),
            label: document.value.at("states").at(&state.key).at("title").as_str().map(Name::from),
            kind: NodeKind::State,
            parent: None,
            trigger: (state.transitions.iter().any(|each| matches!(each.trigger, Trigger::After(_))))
                .then_some(runthrough_core::Trigger::Timer),
            line: if document.value.at("states").has(&state.key) { line(&state.key) } else { 0 },
        })
        .collect();
    let mut flows = Vec::new();
    for (source, state) in model.states.iter().enumerate() {
        for (index, transition) in state.transitions.iter().enumerate() {
            let target = transition.goto.unwrap_or(source);
            let line = document.position(&transition_route(document, &state.key, index)).line;
            // An end state that is not declared stands where it is first named.
            if nodes[target].line == 0 {
                nodes[target].line = line;
            }
            let label = match &transition.trigger {
                Trigger::Action(action) => action.clone(),
                Trigger::Automatic => "(automatic)".into(),
                Trigger::After(seconds) => format_name!("(after {})", period(*seconds)),
            };
            let id = format_name!("{}#{}", state.key, index + 1);
            flows.push(Flow { id, label: Some(label), source: source as u32, target: target as u32, line });
        }
    }
    Outline {
        // Features name a model by its file.
        key: document.file.file_stem().unwrap_or_default().to_string_lossy().into(),
        label: document.value.at("title").as_str().map(Name::from),
        kind: ModelKind::StateMachine,
        file: document.file.to_owned(),
        line: 1,
        nodes,
        flows,
        code: Vec::new(),
        vocabulary: model.actors.keys().chain(&model.services).cloned().collect(),
    }
}

fn period(seconds: u64) -> String {
    let units = [(604_800, 'w'), (86_400, 'd'), (3600, 'h'), (60, 'm')];
    let (length, unit) = units.into_iter().find(|(n, _)| seconds > 0 && seconds.is_multiple_of(*n)).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / length)
}
