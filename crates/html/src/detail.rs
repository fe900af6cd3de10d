//! One run of a scenario in full: its steps, their assertions and the trace.

use crate::model_id;
use runthrough_core::limits::Limit;
use runthrough_core::{
    Catalog, Direction, Event, Exchange, Exit, NodeId, Offer, OfferKind, Status, Value, Vars, What, local_part,
};
use runthrough_scenario::{Account, Action, Assertion, Check, Failure, Script, Step, StepResult, Story, shortened};
use serde_json::{Value as Json, json};

/// An endless loop leaves millions, and nobody steps through them.
static EVENTS: Limit = Limit::new("RUNTHROUGH_MAX_REPORT_EVENTS", 20_000);
const MOST_LETTERS: usize = 2000;

/// With the script, the steps that did not run are listed too.
pub fn detail(catalog: &Catalog, script: Option<&Script>, account: &Account<'_>, trace: &[Event]) -> Json {
    let mut steps: Vec<_> = account.steps.iter().map(|result| ran(catalog, result)).collect();
    let begun = account.steps.iter().filter(|result| result.depth == 0).count();
    steps.extend(script.iter().flat_map(|script| script.steps.iter().skip(begun)).map(|it| step(catalog, it)));
    for (index, remark) in &account.remarks {
        steps[*index]["remark"] = remark.as_str().into();
    }
    let failures = account.failures.iter().enumerate().map(|(index, it)| {
        // That of the innermost step that had begun and did not pass.
        let before = account.steps.partition_point(|result| result.first_failure <= index);
        failure(it, account.steps[..before].iter().rposition(|result| !result.passed))
    });
    let shown = &trace[..trace.len().min(EVENTS.get() as usize)];
    let cut = (shown.len() < trace.len())
        .then(|| format!("the trace is cut off after {} events; {}", shown.len(), EVENTS.how_to_raise()));
    let snapshots =
        account.story.snapshots.iter().map(|(position, instance, it)| json!([position, instance.0, spelt(it)]));
    json!({
        "steps": steps,
        "failures": failures.collect::<Json>(),
        "assertions": account.story.assertions.iter().map(assertion).collect::<Json>(),
        "warnings": account.warnings.iter().chain(&cut).collect::<Vec<_>>(),
        "events": shown.iter().map(|it| event(catalog, it)).collect::<Json>(),
        "snapshots": snapshots.collect::<Json>(),
        "ending": ending(catalog, &account.story),
    })
}

fn place(catalog: &Catalog, node: NodeId) -> Json {
    let model = &catalog[node.model];
    json!([model_id(&model.file, &model.key), catalog[node].id.as_str()])
}

fn text(value: &Value) -> String {
    shortened(&value.to_string(), MOST_LETTERS)
}

fn spelt(vars: &Vars) -> Json {
    vars.iter().map(|(name, value)| (name.as_str(), text(value))).collect()
}

fn ran(catalog: &Catalog, result: &StepResult<'_>) -> Json {
    let mut json = step(catalog, result.step);
    json["status"] = if result.passed { "passed" } else { "failed" }.into();
    json["depth"] = result.depth.into();
    json["event"] = result.first_event.into();
    json
}

fn step(catalog: &Catalog, step: &Step) -> Json {
    let mut json = json!({
        "title": step.to_string(), "file": step.place.file.to_string_lossy(), "line": step.place.line,
        "column": step.place.column, "status": "skipped", "depth": 0,
    });
    let mut nodes = step.activity.clone();
    match &step.action {
        Action::Work(node, _)
        | Action::Timer(node)
        | Action::Activate(node)
        | Action::Occur(node)
        | Action::Call { node, .. }
        | Action::At { node, skip: false } => nodes = node.ids.to_vec(),
        Action::At { node, skip: true } => (nodes, json["skips"]) = (node.ids.to_vec(), true.into()),
        Action::Expect(expectations) => expectations.iter().for_each(|it| match &it.check {
            Check::EndedAt(end) => nodes.extend(&end.ids),
            Check::Incident { at: Some(at), .. } => nodes.extend(&at.ids),
            _ => {}
        }),
        Action::Message { name, .. } => json["trigger"] = json!(["message", name.as_str()]),
        Action::Signal { name, .. } => json["trigger"] = json!(["signal", name.as_str()]),
        Action::Event { key, .. } => json["trigger"] = json!(["event", key.as_str()]),
        Action::Start { .. } => json["starts"] = true.into(),
        Action::Exchange(message) => json["exchange"] = exchange(&message.event),
        _ => {}
    }
    json["nodes"] = nodes.into_iter().map(|node| place(catalog, node)).collect();
    json["actor"] = step.actor.as_deref().into();
    json
}

fn exchange(event: &Exchange) -> Json {
    json!({
        "verb": if event.direction == Direction::Send { "send" } else { "receive" },
        "participant": event.participant.as_str(), "instance": event.instance.as_deref(), "peer": event.peer.as_deref(),
        "operation": event.operation.as_str(), "type": event.message_type.as_deref().map(local_part),
        "response": event.response, "fault": event.fault.as_deref().map(local_part),
    })
}

fn failure(Failure { place, message, details, remedy, .. }: &Failure, step: Option<usize>) -> Json {
    json!({
        "step": step, "file": place.file.to_string_lossy(), "line": place.line, "column": place.column,
        "message": message, "details": details, "remedy": remedy,
    })
}

fn assertion(Assertion { step, subject, expected, actual, passed }: &Assertion) -> Json {
    json!({"step": step, "subject": subject, "expected": expected, "actual": actual, "passed": passed})
}

/// Its kind, time and instance, then what the kind needs. Each keeps its position, by which steps refer to it.
fn event(catalog: &Catalog, Event { time, instance, what }: &Event) -> Json {
    let id = |node: &NodeId| Json::from(catalog[*node].id.as_str());
    let (kind, first, second) = match what {
        What::Started { model, parent } => {
            let caller = parent.map(|(instance, node)| json!([instance.0, id(&node)]));
            ("started", model_id(&catalog[*model].file, &catalog[*model].key).into(), caller.into())
        }
        What::Entered(node, _) => ("entered", id(node), Json::Null),
        What::Left(node, _, Exit::Completed) => ("left", id(node), Json::Null),
        What::Left(node, _, Exit::Cancelled) => ("cancelled", id(node), Json::Null),
        What::Took(flow) => ("took", catalog[*flow].id.as_str().into(), Json::Null),
        What::Matched(rule) => ("matched", id(rule), place(catalog, *rule)[0].take()),
        What::Called(call) => ("called", call.key.as_str().into(), Json::Null),
        What::Incident(node, reason) => ("incident", id(node), reason.as_str().into()),
        What::Ended(node) => ("ended", node.as_ref().map(id).into(), Json::Null),
        What::Wrote(scope, written) => {
            return json!(["wrote", time.0, scope.instance.0, written.0.as_str(), text(&written.1), scope.index]);
        }
        What::Note(node, note) => ("note", node.as_ref().map(id).into(), note.as_str().into()),
        _ => return Json::Null,
    };
    Json::Array(vec![kind.into(), time.0.into(), instance.0.into(), first, second])
}

/// What a person who plays the model could do next, and what they could expect now.
fn ending(catalog: &Catalog, story: &Story) -> Json {
    let Some(root) = story.view.instances.first() else { return Json::Null };
    let ended = match root.status {
        Status::Running => Json::Bool(false),
        Status::Ended(end) => end.map_or(Json::Bool(true), |end| place(catalog, end)),
    };
    let is_plain = |value: &Value| match value {
        Value::Text(text) => text.len() <= 200,
        _ => matches!(value, Value::Bool(_) | Value::Int(_) | Value::Long(_) | Value::Double(_)),
    };
    let plain = story.variables.iter().filter(|(_, value)| is_plain(value));
    json!({
        "ended": ended,
        "waiting": story.view.waiting.iter().map(|(_, node)| place(catalog, *node)).collect::<Json>(),
        "offers": story.offers.iter().filter_map(|it| offer(catalog, it)).collect::<Json>(),
        "variables": plain.map(|(name, value)| (name.as_str(), Json::from(value).to_string())).collect::<Json>(),
    })
}

/// With the verb and the object of the step that takes it up; without an object, that is its node.
fn offer(catalog: &Catalog, offer: &Offer) -> Option<Json> {
    let mut json = match &offer.kind {
        OfferKind::UserTask(_) | OfferKind::Worker { .. } | OfferKind::Receive => json!({"verb": "complete"}),
        OfferKind::Timer { .. } => json!({"verb": "timer"}),
        OfferKind::Activation => json!({"verb": "activate"}),
        OfferKind::Listener => json!({"verb": "occur"}),
        OfferKind::Message { name, .. } => json!({"verb": "message", "object": name.as_str()}),
        OfferKind::Signal { name } => json!({"verb": "signal", "object": name.as_str()}),
        OfferKind::Event { key } => json!({"verb": "event", "object": key.as_str()}),
        OfferKind::Exchange(event) => json!({"verb": "exchange", "exchange": exchange(event)}),
        OfferKind::Action(action) => json!({
            "verb": "do", "object": action.name.as_str(), "actor": action.actor.as_str(),
            "response": action.response.as_ref().map(|it| Json::from(it).to_string()),
        }),
        OfferKind::Job { .. } => return None,
    };
    json["node"] = place(catalog, offer.node);
    Some(json)
}
