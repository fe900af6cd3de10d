//! Writes mocks into a process.

use super::{BPMN, Copier, Editor, juel};
use crate::facts::{holder, is_computed, is_for_effect};
use crate::plan::Way;
use runthrough_core::{Dialect, Mocks, Name, NodeId};
use runthrough_runtime::{attribute, delegate, extensions};
use runthrough_source::xml::{self, Node, escaped};

/// What an activity keeps when its implementation is replaced.
const KEPT_ATTRIBUTES: [&str; 10] = [
    "id",
    "name",
    "default",
    "isForCompensation",
    "async",
    "asyncBefore",
    "asyncAfter",
    "asyncLeave",
    "skipExpression",
    "triggerable",
];
const KEPT_EXTENSIONS: [&str; 5] =
    ["inputOutput", "executionListener", "failedJobRetryTimeCycle", "mapException", "properties"];

/// Each kind of listener, and the object through which it sets variables.
const LISTENERS: [(&str, &str); 7] = [
    ("executionListener", "execution"),
    ("taskListener", "task"),
    ("eventListener", ""),
    ("caseExecutionListener", "caseExecution"),
    ("variableListener", "caseExecution"),
    ("planItemLifecycleListener", "planItemInstance"),
    ("caseLifecycleListener", "caseInstance"),
];

impl Copier<'_> {
    pub(super) fn cast(&self, editor: &mut Editor<'_>, id: NodeId, element: Node<'_, '_>) {
        let way = self.plan.casts.get(&id).map(|cast| &cast.way);
        // The mock of a task that sends an event stands for the answering event too.
        if way.is_some() && self.live.node(id).awaits_answer {
            editor.remove_attributes(element, |it| it.name() == "triggerable");
        }
        match way {
            _ if self.demands.skipped.contains(&id) => self.inline(editor, element, "${null}", None),
            Some(Way::Inline(expression, code)) => self.inline(editor, element, expression, code.as_ref()),
            Some(Way::StandIn) => {
                let is_flowable = self.dialect() == Dialect::Flowable;
                self.strip(editor, element, true);
                editor.add(
                    holder(element),
                    "runthrough:type",
                    if is_flowable { "external-worker" } else { "external" },
                );
                editor.add(holder(element), "runthrough:topic", &self.isolation.name);
                self.share_instance(editor, element);
            }
            _ => self.hide_topic(editor, id, element),
        }
    }

    fn inline(&self, editor: &mut Editor<'_>, element: Node<'_, '_>, expression: &str, error: Option<&Name>) {
        self.strip(editor, element, error.is_none());
        editor.add(holder(element), "runthrough:expression", expression);
        let Some(code) = error else { return };
        let mapping = format!("<runthrough:mapException errorCode=\"{}\"/>", escaped(code));
        match xml::child(element, "extensionElements") {
            Some(extensions) => editor.insert_into(extensions, mapping),
            None => editor
                .insert_into(element, format!("<extensionElements xmlns=\"{BPMN}\">{mapping}</extensionElements>")),
        }
    }

    /// Leaves a service task, or a message event, without an implementation.
    fn strip(&self, editor: &mut Editor<'_>, element: Node<'_, '_>, keeps_exceptions: bool) {
        let holder = holder(element);
        if holder == element {
            editor.retag(element, "serviceTask");
        }
        editor.remove_attributes(holder, |it| !KEPT_ATTRIBUTES.contains(&it.name()));
        for child in xml::elements(holder) {
            match child.tag_name().name() {
                "script" | "rendering" => editor.remove(child),
                "extensionElements" => {
                    let is_kept =
                        |tag: &str| KEPT_EXTENSIONS.contains(&tag) && (keeps_exceptions || tag != "mapException");
                    xml::elements(child).filter(|it| !is_kept(it.tag_name().name())).for_each(|it| editor.remove(it));
                }
                _ => {}
            }
        }
    }

    fn hide_topic(&self, editor: &mut Editor<'_>, id: NodeId, element: Node<'_, '_>) {
        let Some(topic) = self.vendor_attribute(holder(element), "topic") else { return };
        let suffix = &self.isolation.topic_suffix;
        if self.plan.private.contains(&id) {
            editor.change(topic, |topic| format!("{topic}{suffix}"));
        } else if let Some(code) = juel::code(topic.value()).filter(|_| !self.plan.computed_topics.is_empty()) {
            let topics = self.plan.computed_topics.iter().map(|key| key.trim_start_matches("topic:"));
            let tests: Vec<_> = topics.map(|topic| format!("({code}) == {}", juel::text(topic))).collect();
            editor.change(topic, |_| format!("${{{code}}}${{{} ? '{suffix}' : ''}}", tests.join(" || ")));
        } else {
            return;
        }
        editor.remove_attributes(element, |it| it.name() == "exclusive" && self.dialect() == Dialect::Flowable);
        self.share_instance(editor, element);
    }

    /// Flowable would lock the whole instance for each job that we take.
    fn share_instance(&self, editor: &mut Editor<'_>, element: Node<'_, '_>) {
        if self.dialect() == Dialect::Flowable {
            editor.add(element, "runthrough:exclusive", "false");
        }
    }

    pub(super) fn mock_listeners(&self, editor: &mut Editor<'_>, process: Node<'_, '_>) {
        let mocks = self.setup.mocks;
        for owner in process.descendants().filter(Node::is_element) {
            for (tag, object) in LISTENERS {
                for listener in extensions(self.dialect(), owner, tag) {
                    let Some(expression) = self.listener_mock(owner, listener, object) else { continue };
                    if object.is_empty() {
                        editor.remove(listener);
                        continue;
                    }
                    editor.remove_attributes(listener, |it| {
                        !matches!(it.name(), "event" | "id" | "sourceState" | "targetState")
                    });
                    xml::elements(listener)
                        .filter(|it| !it.has_tag_name("timerEventDefinition"))
                        .for_each(|it| editor.remove(it));
                    editor.add(listener, "expression", &expression);
                }
            }
            let mapper = |name| self.vendor_attribute(owner, name).map(|it| it.value());
            let mapper = delegate(mapper("variableMappingClass"), mapper("variableMappingDelegateExpression"));
            if mapper.is_some_and(|mapper| self.live.mock_of(mocks, &mapper.keys, true).is_some()) {
                editor.remove_attributes(owner, |it| it.name().starts_with("variableMapping"));
            }
        }
    }

    fn listener_mock(&self, owner: Node<'_, '_>, listener: Node<'_, '_>, object: &str) -> Option<String> {
        let binding = delegate(attribute(listener, "class"), attribute(listener, "delegateExpression"));
        let is_foreign = binding.is_some();
        let mut keys = binding.map(|binding| binding.keys).unwrap_or_default();
        keys.extend(attribute(listener, "expression").map(|text| Name::from(text.trim())));
        let event =
            if owner.has_tag_name("sequenceFlow") { "take" } else { attribute(listener, "event").unwrap_or_default() };
        keys.push(format!("{}:{event}", owner.attribute("id").unwrap_or_default()).into());
        keys.extend(self.keys_in_case(owner, listener));
        let mock = self.live.mock_of(self.setup.mocks, &keys, is_foreign)?;
        let (key, turns) = self.setup.mocks.tasks.get_index(mock)?;
        juel::listener(mock, key, turns, object)
    }

    pub(super) fn mock_beans(&self, editor: &mut Editor<'_>, process: Node<'_, '_>) {
        let with_beans = |text: &str| {
            let beans = self.plan.beans.iter().filter(|_| is_computed(text));
            beans.fold(text.to_owned(), |text, (key, value)| juel::with_bean(&text, key, value))
        };
        for element in process.descendants().filter(Node::is_element) {
            for attribute in element.attributes().filter(|attribute| is_computed(attribute.value())) {
                let any = is_for_effect(element, attribute.name())
                    .then(|| self.any_mock_for(attribute.value(), element))
                    .flatten();
                editor.change(attribute, |text| any.unwrap_or_else(|| with_beans(text)));
            }
            if xml::elements(element).next().is_none() {
                editor.change_text(element, with_beans);
            }
        }
    }

    /// `"*"` answers an expression that is one call of an unknown bean.
    fn any_mock_for(&self, text: &str, element: Node<'_, '_>) -> Option<String> {
        let (code, calls) = (juel::code(text)?.trim(), runthrough_juel::Expression::parse(text).ok()?.calls());
        let call = calls.iter().find(|call| juel::with_bean(&format!("${{{code}}}"), call, "") == "${}")?;
        let mocks = self.setup.mocks;
        let is_named = [call.as_str(), call.split('.').next()?].iter().any(|key| mocks.beans.contains_key(*key));
        let mock = self.live.mock_of(mocks, std::slice::from_ref(call), true).filter(|_| !is_named)?;
        let object = if element.has_tag_name("taskListener") { "task" } else { "execution" };
        juel::listener(mock, Mocks::ANY, &mocks.tasks[mock], object)
    }
}
