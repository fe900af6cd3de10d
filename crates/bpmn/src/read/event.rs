//! Events: what they wait for, and what they throw.

use super::Reader;
use crate::model::{Catcher, Change, Condition, Element, Reach, SignalThrow, StartEvent, Throw, Trigger};
use runthrough_core::{Dialect, Name};
use runthrough_runtime::{Binding, Expr, Form, Parameter, RegistryEvent, Timer, attribute};
use runthrough_source::xml::{self, Node as Xml};

/// An event's definition, and its kind without the ending `EventDefinition`.
pub fn definition<'a, 'input>(event: Xml<'a, 'input>) -> Option<(&'a str, Xml<'a, 'input>)> {
    xml::elements(event).find_map(|child| Some((child.tag_name().name().strip_suffix("EventDefinition")?, child)))
}

impl<'a, 'input> Reader<'a, '_, 'input> {
    pub(super) fn start_event(&mut self, xml: Xml<'a, 'input>) -> Element {
        let trigger = self.trigger(xml);
        // Flowable ignores the flag: an error always interrupts, and an escalation never does.
        let interrupting = match (&trigger, self.dialect()) {
            (Trigger::Error(_), Dialect::Flowable) => true,
            (Trigger::Escalation(_), Dialect::Flowable) => false,
            _ => xml.attribute("isInterrupting") != Some("false"),
        };
        let initiator = self.reading.attribute(xml, "initiator").map(Name::from);
        Element::Start(Box::new(StartEvent { trigger, interrupting, form: Form::read(self.reading, xml), initiator }))
    }

    pub(super) fn boundary_event(&mut self, xml: Xml<'a, 'input>) -> Element {
        let trigger = self.trigger(xml);
        let always = matches!(trigger, Trigger::Error(_) | Trigger::Cancel);
        Element::Boundary { interrupting: xml.attribute("cancelActivity") != Some("false") || always, trigger }
    }

    pub(super) fn receive_trigger(&mut self, xml: Xml<'a, 'input>) -> Option<Trigger> {
        match self.dialect() {
            Dialect::Flowable => self.registry_event(xml),
            Dialect::Camunda7 => attribute(xml, "messageRef").map(|_| self.message(xml, xml)),
            Dialect::Camunda8 => Some(self.message(xml, xml)),
        }
    }

    pub(super) fn trigger(&mut self, xml: Xml<'a, 'input>) -> Trigger {
        let Some((kind, definition)) = definition(xml) else {
            let event = self.registry_event(xml);
            return event.or_else(|| self.variable_listener(xml)).unwrap_or(Trigger::None);
        };
        match kind {
            "timer" => Timer::read(self.reading, definition).map_or(Trigger::Cancel, |it| Trigger::Timer(Box::new(it))),
            "message" => self.message(xml, definition),
            "signal" => Trigger::Signal {
                name: self.signal_name(definition),
                is_private: self.is_private(definition),
                parameters: self.event_inputs(xml),
            },
            "conditional" => Trigger::Condition(Box::new(self.condition(definition))),
            "error" => Trigger::Error(self.catcher(xml, definition, "error")),
            "escalation" => Trigger::Escalation(self.catcher(xml, definition, "escalation")),
            "compensate" => Trigger::Compensation,
            "cancel" => Trigger::Cancel,
            "link" => Trigger::Link(attribute(definition, "name").unwrap_or_default().into()),
            _ => {
                self.reading.refuse(
                    xml,
                    format!("it cannot wait for a `{kind}` event"),
                    "choose another kind of event",
                );
                Trigger::Cancel
            }
        }
    }

    /// Flowable maps a message's or signal's payload with `in` parameters, where the event has some.
    fn event_inputs(&mut self, xml: Xml<'_, '_>) -> Vec<Parameter> {
        if self.dialect() == Dialect::Flowable { Parameter::read_all(self.reading, xml, "in") } else { Vec::new() }
    }

    fn message(&mut self, event: Xml<'a, 'input>, definition: Xml<'a, 'input>) -> Trigger {
        let parameters = self.event_inputs(event);
        let computed =
            self.reading.attribute(definition, "messageExpression").filter(|_| self.dialect() == Dialect::Flowable);
        if let Some(text) = computed.filter(|_| attribute(definition, "messageRef").is_none()) {
            return Trigger::Message { name: self.reading.expression(event, text), correlation_key: None, parameters };
        }
        let message = self.declared(definition, "message");
        let name = message.and_then(|message| attribute(message, "name"));
        if message.is_some() && name.is_none() && self.dialect() != Dialect::Flowable {
            self.reading.refuse(event, "its message has no name", "name the message");
        }
        let subscription = message.and_then(|message| self.reading.extension(message, "subscription"));
        let correlation_key = subscription.and_then(|it| self.reading.plain_expression(it, "correlationKey"));
        let name = name.or(attribute(definition, "messageRef")).unwrap_or_default();
        Trigger::Message {
            name: self.reading.expression(event, name),
            correlation_key: correlation_key.map(Box::new),
            parameters,
        }
    }

    /// The message, signal or escalation that a definition must refer to.
    fn declared(&mut self, definition: Xml<'a, 'input>, tag: &'static str) -> Option<Xml<'a, 'input>> {
        let reference = attribute(definition, &format!("{tag}Ref"));
        let declared = reference.and_then(|reference| self.declarations.get(tag, reference));
        if declared.is_none() {
            let problem = match reference {
                Some(reference) => format!("it names the {tag} `{reference}`, which the file does not declare"),
                None => format!("it names no {tag}"),
            };
            self.reading.refuse(definition, problem, format!("choose or create its {tag} in the editor"));
        }
        declared
    }

    pub(super) fn sent_message(&self, definition: Xml<'a, 'input>) -> Option<Name> {
        attribute(self.declarations.get("message", attribute(definition, "messageRef")?)?, "name").map(Name::from)
    }

    fn signal_name(&mut self, definition: Xml<'a, 'input>) -> Expr {
        let computed =
            self.reading.attribute(definition, "signalExpression").filter(|_| self.dialect() == Dialect::Flowable);
        let name = match computed.filter(|_| attribute(definition, "signalRef").is_none()) {
            Some(text) => Some(text),
            None => self.declared(definition, "signal").and_then(|signal| signal.attribute("name")),
        };
        self.reading.expression(definition, name.unwrap_or_default())
    }

    fn is_private(&self, definition: Xml<'a, 'input>) -> bool {
        let signal = attribute(definition, "signalRef").and_then(|it| self.declarations.get("signal", it));
        let scope = signal.and_then(|signal| self.reading.attribute(signal, "scope"));
        self.dialect() == Dialect::Flowable && scope == Some("processInstance")
    }

    fn registry_event(&mut self, xml: Xml<'_, '_>) -> Option<Trigger> {
        RegistryEvent::read(self.reading, xml).map(|event| Trigger::Event(Box::new(event)))
    }

    fn variable_listener(&mut self, xml: Xml<'_, '_>) -> Option<Trigger> {
        let listener = self.reading.extension(xml, "variableListenerEventDefinition")?;
        let variables: Vec<Name> = attribute(listener, "variableName").map(Name::from).into_iter().collect();
        if variables.is_empty() {
            self.reading.refuse(xml, "its variable listener names no variable", "set variableName");
        }
        let changes = changes(attribute(listener, "variableChangeType").unwrap_or_default());
        Some(Trigger::Condition(Box::new(Condition { expression: None, variables, changes })))
    }

    fn condition(&mut self, definition: Xml<'_, '_>) -> Condition {
        let expression = xml::child(definition, "condition").and_then(|condition| self.guard(condition));
        if expression.is_none() && self.dialect() != Dialect::Flowable && xml::child(definition, "condition").is_none()
        {
            self.reading.refuse(definition, "the conditional event has no condition", "give it one");
        }
        let filter = self.reading.extension(definition, "conditionalFilter");
        let list = |vendor, zeebe| {
            let text = self.reading.attribute(definition, vendor).or_else(|| attribute(filter?, zeebe));
            text.unwrap_or_default()
        };
        let variables = list("variableName", "variableNames").split(',').map(str::trim).filter(|name| !name.is_empty());
        Condition {
            expression: Some(expression.unwrap_or_else(|| Expr::constant(self.dialect() == Dialect::Flowable))),
            variables: variables.map(Name::from).collect(),
            changes: changes(list("variableEvents", "variableEvents")),
        }
    }

    /// The code of the error or escalation that a definition names. Camunda 7 and Flowable take a
    /// reference to an error that is not declared as the code itself.
    pub(super) fn code(&mut self, definition: Xml<'a, 'input>, tag: &'static str) -> Option<&'a str> {
        let reference = attribute(definition, &format!("{tag}Ref"))?;
        let must_be_declared = match self.dialect() {
            Dialect::Camunda7 => tag == "escalation",
            Dialect::Flowable => false,
            Dialect::Camunda8 => true,
        };
        let declared =
            if must_be_declared { self.declared(definition, tag) } else { self.declarations.get(tag, reference) };
        let Some(declared) = declared else { return Some(reference) };
        declared.attribute(&*format!("{tag}Code")).filter(|code| !code.is_empty())
    }

    fn catcher(&mut self, event: Xml<'_, '_>, definition: Xml<'a, 'input>, tag: &'static str) -> Catcher {
        let variable = |name: &str| self.reading.attribute(definition, name).map(Name::from);
        let (code_variable, message_variable) = match self.dialect() {
            Dialect::Flowable => (variable("errorVariableName"), None),
            _ => (variable(&format!("{tag}CodeVariable")), variable("errorMessageVariable")),
        };
        let flag = |name| self.reading.flag(definition, name);
        let (is_local, is_transient) = (flag("errorVariableLocalScope"), flag("errorVariableTransient"));
        let (code, parameters) = (self.code(definition, tag).map(Name::from), self.event_inputs(event));
        let is_named = tag == "error" && self.dialect() == Dialect::Flowable;
        let id = attribute(definition, "errorRef").filter(|_| is_named).map(Name::from);
        Catcher { code, id, code_variable, message_variable, is_local, is_transient, parameters }
    }

    pub(super) fn throw(&mut self, xml: Xml<'a, 'input>, binding: &mut Binding) -> Throw {
        let Some((kind, definition)) = definition(xml) else { return Throw::None };
        let (is_end, flowable) = (xml.has_tag_name("endEvent"), self.dialect() == Dialect::Flowable);
        match kind {
            // Flowable sends neither messages nor, from an end event, signals.
            "message" | "signal" if flowable && is_end => {
                self.reading.warn(
                    xml,
                    format!("Flowable throws no {kind} from an end event"),
                    "throw it in an earlier step",
                );
                Throw::None
            }
            "message" if !flowable => Throw::Message(Box::new(self.service(xml, definition, binding))),
            "signal" => Throw::Signal(Box::new(self.signal_throw(xml, definition))),
            "error" if is_end => {
                let declared = attribute(definition, "errorRef").and_then(|it| self.declarations.get("error", it));
                let message = declared.and_then(|error| self.reading.vendor_expression(error, "errorMessage"));
                let parameters = Parameter::read_all(self.reading, xml, "out");
                Throw::Error { code: self.thrown_code(definition, "error"), message: message.map(Box::new), parameters }
            }
            "escalation" => Throw::Escalation(self.thrown_code(definition, "escalation")),
            "compensate" if flowable && is_end => Throw::None,
            "compensate" => {
                let activity = self.named(definition, "activityRef");
                if let Some(reference) = attribute(definition, "activityRef").filter(|_| activity.is_none()) {
                    self.reading.refuse(
                        xml,
                        format!("there is no activity `{reference}` to compensate"),
                        "mend activityRef",
                    );
                }
                Throw::Compensation(activity)
            }
            "cancel" if is_end => Throw::Cancel,
            "terminate" if is_end => Throw::Terminate(match () {
                () if flowable && self.reading.flag(definition, "terminateAll") => Reach::All,
                () if flowable && self.reading.flag(definition, "terminateMultiInstance") => Reach::Loop,
                () => Reach::Scope,
            }),
            "link" if !is_end && !flowable => Throw::Link(None),
            _ if self.dialect() == Dialect::Camunda7 || flowable && kind == "link" => Throw::None,
            _ => {
                self.reading.refuse(xml, format!("it cannot throw a `{kind}` event"), "choose another kind of event");
                Throw::None
            }
        }
    }

    fn thrown_code(&mut self, definition: Xml<'a, 'input>, tag: &'static str) -> Expr {
        match self.code(definition, tag) {
            Some(code) if self.dialect() == Dialect::Camunda8 => self.reading.expression(definition, code),
            Some(code) => Expr::constant(code),
            None => {
                if self.dialect() != Dialect::Flowable {
                    self.reading.refuse(
                        definition,
                        format!("the {tag} that it throws has no code"),
                        format!("name an {tag} with a code"),
                    );
                }
                Expr::constant(None::<Name>)
            }
        }
    }

    fn signal_throw(&mut self, event: Xml<'_, '_>, definition: Xml<'a, 'input>) -> SignalThrow {
        let flowable = self.dialect() == Dialect::Flowable;
        let (holder, tag) = if flowable { (event, "out") } else { (definition, "in") };
        SignalThrow {
            name: self.signal_name(definition),
            parameters: Parameter::read_all(self.reading, holder, tag),
            business_key: self.business_key(definition),
            asynchronous: self.reading.flag(definition, "async"),
            stays_in_instance: self.is_private(definition),
        }
    }
}

/// Empty for all.
fn changes(text: &str) -> Vec<Change> {
    let words = [("create", Change::Create), ("update", Change::Update), ("delete", Change::Delete)];
    words.into_iter().filter(|(word, _)| text.contains(word)).map(|(_, change)| change).collect()
}
