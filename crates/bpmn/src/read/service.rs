//! The implementations of service, send, script and business rule tasks and of message throw events.

use super::Reader;
use crate::model::{Decision, ResultVariable, Service, Trigger, Work, Worker};
use runthrough_core::{Dialect, Name, format_name};
use runthrough_runtime::{Binding, Expr, Parameter, RegistryEvent, attribute, content, delegate, raw_attribute};
use runthrough_source::xml::{self, Node as Xml};

const MAPPERS: [&str; 4] = ["singleEntry", "singleResult", "collectEntries", "resultList"];

impl<'a, 'input> Reader<'a, '_, 'input> {
    /// `holder` carries the implementation: the task itself, or an event's definition.
    pub(super) fn service(&mut self, xml: Xml<'a, 'input>, holder: Xml<'a, 'input>, binding: &mut Binding) -> Service {
        let tag = xml.tag_name().name();
        let sends = (tag == "sendTask" || xml != holder).then(|| self.sent_message(holder));
        let work = match (tag, self.dialect()) {
            ("task" | "manualTask", _) => Work::Nothing,
            (_, Dialect::Camunda8) => self.zeebe_work(xml, binding),
            ("scriptTask", _) => self.script_task(xml),
            _ => self.implementation(holder, binding).unwrap_or_else(|| {
                // An empty attribute is enough for Camunda 7 to want an implementation of an event.
                let is_there = |name| raw_attribute(self.dialect(), holder, name).is_some();
                if xml == holder || ["class", "expression", "type"].into_iter().any(is_there) {
                    let remedy = "give it a class, a delegate expression, an expression or a type";
                    self.reading.refuse(xml, "it has no implementation", remedy);
                }
                Work::Nothing
            }),
        };
        let zeebe = self.reading.extension(xml, "script").or_else(|| self.reading.extension(xml, "calledDecision"));
        let named =
            self.reading.attribute(holder, "resultVariable").or(self.reading.attribute(holder, "resultVariableName"));
        let result = named.or_else(|| attribute(zeebe?, "resultVariable")).map(|name| ResultVariable {
            name: name.into(),
            is_local: self.reading.flag(xml, "useLocalScopeForResultVariable"),
            is_transient: self.reading.flag(xml, "storeResultVariableAsTransient"),
        });
        let is_delegate =
            ["class", "delegateExpression"].iter().any(|name| self.reading.attribute(holder, name).is_some());
        if result.is_some()
            && is_delegate
            && matches!(work, Work::Foreign)
            && self.reading.attribute(xml, "type").is_none()
        {
            self.reading.refuse(
                xml,
                "a class or delegate expression has no result variable",
                "remove the result variable",
            );
        }
        let then_waits_for =
            (self.dialect() == Dialect::Flowable && self.reading.flag(xml, "triggerable")).then(|| {
                RegistryEvent::read_answer(self.reading, xml)
                    .map_or(Trigger::None, |event| Trigger::Event(Box::new(event)))
            });
        Service { work, result, then_waits_for, sends }
    }

    fn implementation(&mut self, xml: Xml<'a, 'input>, binding: &mut Binding) -> Option<Work> {
        if let Some(connector) =
            self.reading.extension(xml, "connector").filter(|_| self.dialect() == Dialect::Camunda7)
        {
            let id = xml::child(connector, "connectorId").and_then(content).unwrap_or_default();
            *binding = Binding { foreign: Some(format!("the connector `{id}`")), keys: vec![id.into()] };
            let (inputs, outputs) =
                xml::child(connector, "inputOutput").map(|it| self.parameters(it)).unwrap_or_default();
            return Some(Work::Connector { inputs, outputs });
        }
        let (camunda, is_rule_task) = (self.dialect() == Dialect::Camunda7, xml.has_tag_name("businessRuleTask"));
        if let Some(key) = self.reading.attribute(xml, "decisionRef").filter(|_| camunda && is_rule_task) {
            let mapper = self.reading.attribute(xml, "mapDecisionResult");
            if let Some(mapper) = mapper.filter(|mapper| !MAPPERS.contains(mapper)) {
                let remedy = format!("use one of {}", MAPPERS.join(", "));
                self.reading.refuse(xml, format!("there is no decision result mapper `{mapper}`"), remedy);
            }
            return Some(self.decision(xml, key, mapper, binding));
        }
        if let Some(kind) = self.reading.attribute(xml, "type") {
            return Some(self.typed(xml, &kind.to_ascii_lowercase(), binding));
        }
        let (class, expression) =
            (self.reading.attribute(xml, "class"), self.reading.attribute(xml, "delegateExpression"));
        // Given both, Camunda 7 takes the delegate expression and Flowable the expression.
        let expression = expression.filter(|_| camunda || self.reading.attribute(xml, "expression").is_none());
        if let Some(delegate) = delegate(class, expression) {
            *binding = delegate;
            return Some(Work::Foreign);
        }
        if let Some(text) = self.reading.attribute(xml, "expression") {
            binding.keys.push(text.trim().into());
            return Some(Work::Expression(self.reading.expression(xml, text)));
        }
        let what = match self.dialect() {
            Dialect::Camunda7 if raw_attribute(Dialect::Camunda7, xml, "delegateExpression").is_some() => {
                self.reading.warn(xml, "its delegate expression is empty", "name a bean");
                "the empty delegate expression"
            }
            Dialect::Flowable if is_rule_task => "the Drools rules",
            Dialect::Flowable if attribute(xml, "operationRef").is_some() => "the web service",
            _ => return None,
        };
        binding.foreign = Some(what.to_owned());
        Some(Work::Foreign)
    }

    fn typed(&mut self, xml: Xml<'a, 'input>, kind: &str, binding: &mut Binding) -> Work {
        let flowable = self.dialect() == Dialect::Flowable;
        // Of each group, one field must be there.
        let required: &[&[&str]] = match kind {
            "external" if !flowable => {
                return self.worker(xml, raw_attribute(Dialect::Camunda7, xml, "topic"), binding);
            }
            "external-worker" | "external" if flowable => {
                return self.worker(xml, self.reading.attribute(xml, "topic"), binding);
            }
            "dmn" if flowable => {
                let field = |name| self.reading.field(xml, name);
                let key = field("decisionTableReferenceKey").or_else(|| field("decisionServiceReferenceKey"));
                if key.is_none() {
                    self.reading.refuse(xml, "it names no decision", "add the field decisionTableReferenceKey");
                }
                return self.decision(xml, &key.unwrap_or_default(), None, binding);
            }
            "mail" if flowable => &[&["to", "cc", "bcc"], &["text", "html", "textVar", "htmlVar"]],
            "mail" => &[&["to"], &["text", "html"]],
            "shell" => &[&["command"]],
            "http" if flowable => &[&["requestMethod"], &["requestUrl"]],
            "camel" | "send-event" if flowable => &[],
            // The commercial products write their own types with the bean that does the work.
            _ if flowable && (kind == "mule" || self.reading.attribute(xml, "delegateExpression").is_some()) => {
                let problem = format!("open-source Flowable 7.2 refuses the task type `{kind}`");
                self.reading.warn(xml, problem, "mock the task, and deploy to an edition that has the type");
                &[]
            }
            _ => {
                self.reading.refuse(
                    xml,
                    format!("`{kind}` is no type of task in {}", self.dialect()),
                    "choose another type",
                );
                &[]
            }
        };
        let fields = self.reading.extensions(xml, "field");
        let is_there = |name: &&str| fields.iter().any(|field| field.attribute("name") == Some(*name));
        for group in required.iter().filter(|group| !group.iter().any(is_there)) {
            self.reading.refuse(xml, format!("the {kind} task lacks the field `{}`", group[0]), "add the field");
        }
        *binding = Binding { keys: vec![kind.into()], foreign: Some(format!("the work of the {kind} task")) };
        Work::Foreign
    }

    fn worker(&mut self, xml: Xml<'a, 'input>, topic: Option<&str>, binding: &mut Binding) -> Work {
        if topic.is_none() {
            self.reading.refuse(xml, "the worker's task has no topic or job type", "give it one");
        }
        let topic = topic.unwrap_or_default();
        let keys = vec![format_name!("topic:{topic}"), topic.into()];
        *binding = Binding { keys, foreign: Some(format!("the worker of `{topic}`")) };
        let errors = self.reading.extensions(xml, "errorEventDefinition").into_iter().filter_map(|definition| {
            Some((self.reading.plain_expression(definition, "expression")?, self.code(definition, "error")?.into()))
        });
        let errors = errors.collect();
        let headers = self.reading.extensions(xml, "taskHeaders");
        let header = |key| {
            let mut headers = headers.iter().flat_map(|headers| xml::children(*headers, "header"));
            attribute(headers.find(|header| header.attribute("key") == Some(key))?, "value")
        };
        let mut feel = |text: &str| self.reading.expression(xml, &format!("={}", text.trim().trim_start_matches('=')));
        let result_expression = header("resultExpression").map(&mut feel);
        // The connectors' two functions take any number of arguments, as only built-in ones can.
        let as_list =
            |text: &str| text.replace("bpmnError(", "append([true], ").replace("jobError(", "append([false], ");
        let error_expression = header("errorExpression").map(|text| feel(&as_list(text)));
        Work::Worker(Box::new(Worker {
            topic: self.reading.expression(xml, topic),
            errors,
            inputs: Parameter::read_all(self.reading, xml, "externalWorkerInParameter"),
            results: Parameter::read_all(self.reading, xml, "externalWorkerOutParameter"),
            result_variable: header("resultVariable").map(Name::from),
            result_expression,
            error_expression,
        }))
    }

    fn decision(&mut self, xml: Xml<'_, '_>, key: &str, mapper: Option<&str>, binding: &mut Binding) -> Work {
        binding.keys.extend([format_name!("call:{key}"), key.into()]);
        let fails_without_hit = self.reading.field(xml, "decisionTaskThrowErrorOnNoHits");
        let fails_without_hit = fails_without_hit.map(|text| match text.eq_ignore_ascii_case("true") {
            true => Expr::constant(true),
            false => self.reading.expression(xml, &text),
        });
        let key = self.reading.expression(xml, key);
        Work::Decision(Box::new(Decision { key, mapper: mapper.map(Name::from), fails_without_hit }))
    }

    fn script_task(&mut self, xml: Xml<'_, '_>) -> Work {
        let element = xml::child(xml, "script");
        let (text, resource) = (element.map(xml::text).unwrap_or_default(), self.reading.attribute(xml, "resource"));
        let is_missing = if self.dialect() == Dialect::Flowable { text.trim().is_empty() } else { element.is_none() };
        if is_missing && resource.is_none() {
            self.reading.refuse(xml, "the script task has no script", "write one, or name a resource");
        }
        let format = attribute(xml, "scriptFormat").unwrap_or("juel");
        let is_plain_text = format.eq_ignore_ascii_case("juel") && !text.contains("${") && !text.contains("#{");
        let script = match self.dialect() {
            Dialect::Flowable if is_plain_text && !is_missing => {
                let finding = self.reading.diagnostic(
                    xml,
                    "its script is taken as JUEL, and holds no expression",
                    "set scriptFormat",
                );
                self.reading.findings.push(finding);
                Expr::failing(format!("Error evaluating juel script: \"{}\"", text.trim()))
            }
            _ => self.reading.script(xml, format, &text, resource),
        };
        let inputs =
            if self.dialect() == Dialect::Flowable { Parameter::read_all(self.reading, xml, "in") } else { Vec::new() };
        let inputs = (!inputs.is_empty() || self.reading.flag(xml, "doNotIncludeVariables")).then_some(inputs);
        Work::Script { script, stores_globals: self.reading.flag(xml, "autoStoreVariables"), inputs }
    }

    fn zeebe_work(&mut self, xml: Xml<'a, 'input>, binding: &mut Binding) -> Work {
        if let Some(script) = self.reading.extension(xml, "script") {
            let script = self.reading.expression(script, script.attribute("expression").unwrap_or_default());
            return Work::Script { script, stores_globals: false, inputs: None };
        }
        if let Some(called) = self.reading.extension(xml, "calledDecision") {
            return self.decision(xml, called.attribute("decisionId").unwrap_or_default(), None, binding);
        }
        let definition = self.reading.extension(xml, "taskDefinition");
        self.worker(xml, definition.and_then(|definition| attribute(definition, "type")), binding)
    }
}
