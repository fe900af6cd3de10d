//! The kinds of task.

use super::Reader;
use crate::model::{Call, Decision, Element, Service, Worker};
use runthrough_core::{ModelKind, Name, format_name};
use runthrough_runtime::{Binding, Expr, Parameter, TaskDefinition, attribute, content, delegate};
use runthrough_source::xml::{self, Node as Xml};

impl Reader<'_, '_, '_> {
    pub(super) fn task(&mut self, item: Xml<'_, '_>, xml: Xml<'_, '_>, id: &str, binding: &mut Binding) -> Element {
        match (xml.tag_name().name(), self.reading.attribute(xml, "type")) {
            ("humanTask", _) => Element::Human(Box::new(self.human_task(item, xml, id))),
            ("processTask", _) => self.call(xml, ModelKind::Process, "process", binding),
            ("caseTask", _) => self.call(xml, ModelKind::Case, "case", binding),
            ("decisionTask", _) => self.decision(xml, binding),
            _ if !self.rules.plain_tasks_block => Element::Plain,
            (_, Some("java")) => Element::Service(Box::new(self.java_task(xml, binding))),
            (_, Some("script")) => Element::Service(Box::new(self.script_task(xml))),
            (_, Some("casePage")) => Element::Page,
            (_, Some("external-worker")) => self.worker_task(xml, binding),
            (_, Some(kind @ ("http" | "mail" | "send-event"))) => {
                *binding = Binding { keys: vec![kind.into()], foreign: Some(format!("the work of the {kind} task")) };
                Element::Service(Box::default())
            }
            (_, kind) => {
                let has_code = ["class", "expression", "delegateExpression"].map(|it| self.reading.attribute(xml, it));
                if kind.is_some() || has_code.iter().any(Option::is_some) {
                    let problem = "it has no type that Flowable knows, so it is a plain task that runs no code";
                    self.reading.warn(xml, problem, "set flowable:type to java, script, http, mail or external-worker");
                }
                Element::Plain
            }
        }
    }

    fn human_task(&mut self, item: Xml<'_, '_>, xml: Xml<'_, '_>, id: &str) -> TaskDefinition {
        let mut task = TaskDefinition::read_attributes(self.reading, xml);
        task.is_strict = true;
        if attribute(item, "name").is_some() {
            // Where the item has evaluated its name already, the task takes that.
            let is_named = self.rules.names_items_at_creation;
            task.name = if is_named { None } else { self.reading.plain_expression(item, "name") };
        }
        if !self.rules.names_items_at_creation {
            let description = self.reading.plain_expression(item, "description");
            let description = description.or_else(|| self.reading.plain_expression(xml, "description"));
            description.into_iter().for_each(|text| task.set_detail("description", text));
            let performer = attribute(xml, "performerRef").and_then(|role| self.named.get(role)).copied();
            task.assignee = performer.and_then(|role| self.reading.plain_expression(role, "name")).or(task.assignee);
        }
        for listener in self.reading.extensions(xml, "taskListener") {
            if self.rules.assigns_before_creating && attribute(listener, "event").is_none() {
                self.reading.refuse(
                    listener,
                    "a task listener has no event",
                    "use create, assignment, complete, delete or all",
                );
            }
        }
        task.listeners = self.listeners(xml, "taskListener", id);
        task
    }

    fn java_task(&mut self, xml: Xml<'_, '_>, binding: &mut Binding) -> Service {
        let [class, expression, delegated] =
            ["class", "expression", "delegateExpression"].map(|name| self.reading.attribute(xml, name));
        let Some(text) = expression.filter(|_| class.is_none()) else {
            let foreign = Some("the missing implementation".to_owned());
            *binding = delegate(class, delegated).unwrap_or(Binding { keys: Vec::new(), foreign });
            return Service::default();
        };
        binding.keys.push(text.trim().into());
        Service {
            code: Some(self.reading.expression(xml, text)),
            result: self.reading.attribute(xml, "resultVariableName").map(Name::from),
            result_is_transient: self.reading.flag(xml, "storeResultVariableAsTransient"),
            ..Service::default()
        }
    }

    fn script_task(&mut self, xml: Xml<'_, '_>) -> Service {
        let format = self.reading.attribute(xml, "scriptFormat").unwrap_or("juel").trim();
        let text = self.reading.field(xml, "script").unwrap_or_default();
        let inputs = Parameter::read_all(self.reading, xml, "in");
        let is_limited = !inputs.is_empty() || self.reading.flag(xml, "doNotIncludeVariables");
        Service {
            code: Some(self.reading.script(xml, format, &text, None)),
            result: self.reading.attribute(xml, "resultVariableName").map(|name| name.trim().into()),
            result_is_transient: false,
            stores_globals: self.reading.flag(xml, "autoStoreVariables"),
            inputs: is_limited.then_some(inputs),
        }
    }

    fn worker_task(&mut self, xml: Xml<'_, '_>, binding: &mut Binding) -> Element {
        let topic = self.reading.attribute(xml, "topic").unwrap_or_default();
        let keys = vec![format_name!("topic:{topic}"), topic.into()];
        *binding = Binding { keys, foreign: Some(format!("the worker of `{topic}`")) };
        let results = Parameter::read_all(self.reading, xml, "externalWorkerOutParameter");
        let inputs = Parameter::read_all(self.reading, xml, "externalWorkerInParameter");
        Element::Worker(Worker { topic: self.reading.expression(xml, topic), inputs, results })
    }

    /// The key of the model that a task calls. Flowable's reference may be to a `process` or `decision`
    /// of the file, which has the key; each engine prefers its own way to name it.
    fn callee(&mut self, xml: Xml<'_, '_>, kind: &str, binding: &mut Binding) -> Expr {
        let is_flowable = self.rules.runs_every_item;
        let reference = attribute(xml, &format!("{kind}Ref")).map(str::trim);
        let declared = reference.and_then(|id| self.named.get(id)).filter(|it| is_flowable && it.has_tag_name(kind));
        let declared = declared.and_then(|it| attribute(*it, "externalRef")).map(str::to_owned);
        let computed = xml::child(xml, &format!("{kind}RefExpression")).and_then(content);
        let plain = reference.map(str::to_owned);
        let key = if is_flowable { declared.or(computed).or(plain) } else { plain.or(computed) }.unwrap_or_default();
        if key.is_empty() {
            let diagnostic =
                self.reading.diagnostic(xml, &format!("it names no {kind}"), &format!("set its {kind}Ref"));
            // The engines notice the others only when a run gets there.
            let is_refused = is_flowable && kind == "decision";
            if is_refused { &mut self.reading.diagnostics } else { &mut self.reading.findings }.push(diagnostic);
        }
        binding.keys.extend([format_name!("call:{key}"), key.as_str().into()]);
        self.reading.expression(xml, &key)
    }

    fn call(&mut self, xml: Xml<'_, '_>, kind: ModelKind, word: &str, binding: &mut Binding) -> Element {
        // Camunda 7 passes the business key as an `in` parameter of its own.
        let passed = self.reading.extensions(xml, "in").into_iter().find_map(|it| attribute(it, "businessKey"));
        let business_key = passed.or(self.reading.attribute(xml, "businessKey"));
        Element::Call(Box::new(Call {
            kind,
            key: self.callee(xml, word, binding),
            inputs: Parameter::read_all(self.reading, xml, "in"),
            outputs: Parameter::read_all(self.reading, xml, "out"),
            business_key: business_key.map(|text| self.reading.expression(xml, text)),
            inherits_business_key: self.reading.flag(xml, "inheritBusinessKey"),
            id_variable: self.reading.vendor_expression(xml, "idVariableName"),
        }))
    }

    fn decision(&mut self, xml: Xml<'_, '_>, binding: &mut Binding) -> Element {
        let fails = self.reading.field(xml, "decisionTaskThrowErrorOnNoHits");
        Element::Decision(Box::new(Decision {
            key: self.callee(xml, "decision", binding),
            result: self.reading.attribute(xml, "resultVariable").map(Name::from),
            mapper: self.reading.attribute(xml, "mapDecisionResult").map(Name::from),
            fails_without_hit: fails.map(|text| self.reading.expression(xml, &text)),
        }))
    }
}
