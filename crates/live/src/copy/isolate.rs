//! Keeps a copy from touching, or being touched by, anything else on the server.

use super::{Copier, Editor, Isolation};
use crate::facts::plain_period;
use regex::{Captures, Regex};
use runthrough_core::{Dialect, ModelKind, NodeId, NodeKind, Time};
use runthrough_source::xml::{self, Node};
use serde_json::{Value as Json, json};
use std::sync::LazyLock;

/// The engine's own calls that take a key or a name, as expressions and scripts make them.
static CALLS: LazyLock<Regex> = LazyLock::new(|| {
    let methods = "createMessageCorrelation|correlateMessage|messageEventReceived|createSignalEvent|signalEventReceived\
        |startProcessInstanceByKey|startProcessInstanceByMessage|createProcessInstanceByKey|evaluateDecision(?:Table)?ByKey";
    Regex::new(&format!(r#"\.(?<method>{methods})\s*\(\s*(?:["'][^"']+|[\w.]+(?<end>\s*[,)]))?"#))
        .expect("a valid pattern")
});

/// The first of the engine's own methods that this code calls with a key or a name.
pub fn engine_call(code: &str) -> Option<&str> {
    Some(CALLS.captures(code)?.name("method")?.as_str())
}

/// Flowable's job executor cannot be held, so a shorter timer could fire before its step.
const SHORT_MILLIS: i64 = 3_600_000;

/// When a start timer of the copy is due: in 2999, and at a second by which its job is known.
pub fn start_date(event: NodeId) -> Time {
    Time((32_472_144_000 + i64::from(event.index)) * 1000)
}

pub fn channel_key(event: &str) -> String {
    format!("{}{event}", super::MARK)
}

pub(super) fn lengthen(editor: &mut Editor<'_>, timer: Node<'_, '_>) {
    if plain_period(&xml::text(timer)).is_some_and(|(period, _)| period.months == 0 && period.millis < SHORT_MILLIS) {
        editor.change_text(timer, |text| format!("{}P1000D", text.split('P').next().unwrap_or_default().trim()));
    }
}

impl Isolation {
    /// Gives the suffix to each key or name in a call of the engine that is a text or a variable.
    pub(super) fn in_calls(&self, code: &str) -> String {
        let suffix = &self.suffix;
        // An application's own method of such a name may take anything.
        let is_engines = |call: &Captures<'_>| {
            let receiver = code[..call.get_match().start()].trim_end().trim_end_matches("()");
            receiver.ends_with("untimeService") || receiver.ends_with("ecisionService")
        };
        let with_suffix = |call: &Captures<'_>| match (&call[0], call.name("end")) {
            (whole, _) if suffix.is_empty() => whole.to_owned(),
            (whole, Some(end)) if is_engines(call) => {
                format!("{}.concat('{suffix}'){}", &whole[..whole.len() - end.len()], end.as_str())
            }
            (whole, None) if whole.contains(['"', '\'']) => format!("{whole}{suffix}"),
            (whole, _) => whole.to_owned(),
        };
        CALLS.replace_all(code, with_suffix).into_owned()
    }
}

impl Copier<'_> {
    pub(super) fn isolate(&self, editor: &mut Editor<'_>, root: Node<'_, '_>, kind: ModelKind) {
        let namespace = match (self.dialect(), kind) {
            (Dialect::Flowable, ModelKind::Case) => "http://flowable.org/cmmn",
            (Dialect::Flowable, _) => "http://flowable.org/bpmn",
            (_, ModelKind::Decision) => "http://camunda.org/schema/1.0/dmn",
            (_, ModelKind::Case) => "http://camunda.org/schema/1.0/cmmn",
            _ => "http://camunda.org/schema/1.0/bpmn",
        };
        editor.add(root, "xmlns:runthrough", namespace);
        if self.dialect() == Dialect::Flowable {
            return;
        }
        let is_model = |it: &Node<'_, '_>| matches!(it.tag_name().name(), "process" | "decision" | "case");
        let mut keys: Vec<_> = xml::elements(root).filter(is_model).filter_map(|it| it.attribute("id")).collect();
        // A file of decisions has a key of its own.
        keys.extend(root.attribute("id").filter(|_| kind == ModelKind::Decision));
        for model in xml::elements(root).filter(is_model) {
            if !model.attributes().any(|it| it.name() == "historyTimeToLive" && !it.value().is_empty()) {
                editor.remove_attributes(model, |it| it.name() == "historyTimeToLive");
                editor.add(model, "runthrough:historyTimeToLive", "1");
            }
        }
        for element in root.descendants().filter(Node::is_element) {
            self.rename(editor, element, &keys);
        }
    }

    fn rename(&self, editor: &mut Editor<'_>, element: Node<'_, '_>, keys: &[&str]) {
        let (tag, suffix) = (element.tag_name().name(), &self.isolation.suffix);
        let in_calls = |code: &str| self.isolation.in_calls(code);
        for attribute in element.attributes().filter(|attribute| !attribute.value().trim().is_empty()) {
            let is_key = keys.contains(&attribute.value().rsplit(['#', ':']).next().unwrap_or_default());
            let is_renamed = match attribute.name() {
                "id" => is_key && matches!(tag, "process" | "decision" | "case" | "definitions"),
                "bpmnElement" | "dmnElementRef" | "href" => is_key,
                "processRef" => is_key || tag == "processTask",
                "name" => matches!(tag, "message" | "signal"),
                "calledElement" | "decisionRef" | "caseRef" => true,
                _ => false,
            };
            // Text after an expression is joined to its value, so computed names get the suffix too.
            editor.change(
                attribute,
                |value| if is_renamed { format!("{}{suffix}", value.trim()) } else { in_calls(value) },
            );
        }
        // The copy has one version of each model, in one tenant.
        let is_pinned = |it: &roxmltree::Attribute<'_, '_>| {
            it.name().ends_with("Binding") && it.name() != "formRefBinding" && it.value().starts_with("version")
        };
        editor
            .remove_attributes(element, |it| self.is_vendors(it) && (it.name().ends_with("TenantId") || is_pinned(it)));
        if xml::elements(element).next().is_none() {
            editor.change_text(element, in_calls);
        }
    }

    /// Sees to it that nothing starts or fires by itself.
    pub(super) fn restrain(&self, editor: &mut Editor<'_>, id: NodeId, element: Node<'_, '_>) {
        let node = &self.live.catalog[id];
        let starts_process = node.kind == NodeKind::StartEvent && node.parent.is_none();
        let definitions = xml::children(element, "timerEventDefinition").flat_map(xml::elements);
        for timer in definitions.filter(|it| it.tag_name().name().starts_with("time")) {
            if starts_process {
                editor.retag(timer, "timeDate");
                editor.remove_attributes(timer, |attribute| attribute.name() == "endDate");
                editor.change_text(timer, |_| start_date(id).to_string());
            } else if self.dialect() == Dialect::Flowable {
                lengthen(editor, timer);
            }
        }
        let conditions =
            xml::children(element, "conditionalEventDefinition").flat_map(|it| xml::children(it, "condition"));
        for condition in conditions.filter(|_| starts_process) {
            editor.remove_attributes(condition, |attribute| matches!(attribute.name(), "language" | "resource"));
            // Camunda wants each start event's condition to be spelt differently.
            editor.change_text(condition, |_| format!("${{{} < 0}}", id.index));
        }
        // Without credentials the engine cannot know who starts, so the session sets the variable.
        if self.live.has_strangers(self.demands) {
            editor.remove_attributes(element, |it| it.name() == "initiator" && self.is_vendors(it));
        }
    }

    /// An event's definition and a channel for it. The user's own channels would read their real queues.
    pub(super) fn event_files(&self, stem: &str, text: &str) -> Vec<(String, String)> {
        let event: Json = serde_json::from_str(text).unwrap_or_default();
        let Some(key) = event["key"].as_str().filter(|_| event.get("channelType").is_none()) else { return Vec::new() };
        let channel = json!({
            "key": channel_key(key), "name": key, "channelType": "inbound", "type": "jms", "deserializerType": "json",
            "destination": format!("{}-{key}", self.isolation.name),
            "channelEventKeyDetection": {"fixedValue": key},
            "channelEventTenantIdDetection": {"fixedValue": self.isolation.tenant},
        });
        let channel = self.demands.sends_events.then(|| (format!("{stem}.channel"), channel.to_string()));
        [(format!("{stem}.event"), text.to_owned())].into_iter().chain(channel).collect()
    }
}
