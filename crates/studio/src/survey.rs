//! What the project holds.

use crate::files::Workspace;
use crate::lines::Lines;
use crate::requests::Trouble;
use runthrough_core::{Catalog, ModelKind, Name, Outline};
use runthrough_html::Feed;
use runthrough_project::{CONFIG_FILE, Participant, tidy};
use runthrough_report::diagnostic_json;
use runthrough_scenario::{Reporter, Scenario, is_yaml_suite};
use runthrough_source::SourceFile;
use serde_json::{Value as Json, json};

/// Sends each model, and answers with the suites.
pub fn survey(workspace: &Workspace, lines: &Lines) -> Result<Json, Trouble> {
    let project = workspace.project()?;
    let found = project.find();
    let settings = [project.root.join(CONFIG_FILE)];
    let mut watched = [&found.folders[..], &found.suites, &found.models, &settings].concat();
    let (mut feed, mut errors) = (Feed::to(lines), found.errors);
    let mut suites = Vec::new();
    for file in found.suites.iter().map(|file| tidy(file)) {
        let mut entry = json!({
            "file": file.to_string_lossy(), "name": file.file_name().map(|name| name.to_string_lossy()),
            "editable": is_yaml_suite(&file), "scenarios": [], "errors": [],
        });
        match workspace.suite(&project, &file, None) {
            Ok(suite) => {
                entry["name"] = suite.name.as_str().into();
                entry["scenarios"] = suite.scenarios.iter().map(scenario).collect();
                watched.extend(suite.sources);
            }
            Err(errors) => entry["errors"] = errors.iter().map(diagnostic_json).collect(),
        }
        suites.push(entry);
    }
    workspace.watch(watched);
    let stamp = workspace.stamp();
    for file in &found.models {
        match workspace.confine(file).map(|_| project.load_alone(&tidy(file))) {
            Ok(set) => {
                let sketches = Catalog { models: set.files.models.iter().filter_map(sketch).collect() };
                let is_sketch = set.catalog().models.is_empty() && !sketches.models.is_empty();
                feed.models(&set.files.models, if is_sketch { &sketches } else { set.catalog() })?;
                errors.extend(set.diagnostics.iter().filter(|it| it.is_error() || is_sketch).cloned());
            }
            Err(error) => errors.push(error),
        }
    }
    let has_services = project.config.participants.values().any(|it| matches!(it, Participant::Service(_)));
    Ok(json!({
        "name": workspace.fence.file_name().map(|name| name.to_string_lossy()),
        "stamp": stamp, "suites": suites, "errors": errors.iter().map(diagnostic_json).collect::<Json>(),
        "engines": project.config.engines.keys().collect::<Vec<_>>(), "services": has_services,
    }))
}

/// What stands for a file that defines nothing that can run, so that its diagram is still shown.
fn sketch(file: &SourceFile) -> Option<Outline> {
    let kinds = [("BPMNShape", ModelKind::Process), ("CMMNShape", ModelKind::Case)];
    let (_, kind) = kinds.into_iter().find(|(shape, _)| file.text.contains(shape))?;
    let (key, (nodes, flows, code, vocabulary)) =
        (Name::new(file.path.file_name()?.to_string_lossy()), Default::default());
    Some(Outline { key, label: None, kind, file: file.path.clone(), line: 1, nodes, flows, code, vocabulary })
}

fn scenario(scenario: &Scenario) -> Json {
    let name = if scenario.runs() > 0 { scenario.name.filled(scenario.run(0).1) } else { "".into() };
    let is_skipped = scenario.scripts.iter().all(|script| script.skip.is_some());
    json!({"name": name.as_str(), "line": scenario.place.line, "runs": scenario.runs(), "skipped": is_skipped})
}
