//! What every flow node has, whatever its kind.

use super::{Reader, scope};
use crate::model::{Asynchronous, Element, ExceptionMap, Gateway, Node, Throw, Trigger, Work};
use runthrough_core::{CodeKind, Dialect, Name, format_name};
use runthrough_runtime::{Binding, Expr, Listener, TaskDefinition, attribute, content, delegate, is_set, split_list};
use runthrough_source::xml::{self, Node as Xml};

pub fn is_flow_node(tag: &str) -> bool {
    const TAGS: [&str; 19] = [
        "startEvent",
        "endEvent",
        "intermediateCatchEvent",
        "intermediateThrowEvent",
        "boundaryEvent",
        "exclusiveGateway",
        "parallelGateway",
        "inclusiveGateway",
        "eventBasedGateway",
        "complexGateway",
        "task",
        "manualTask",
        "userTask",
        "receiveTask",
        "serviceTask",
        "sendTask",
        "scriptTask",
        "businessRuleTask",
        "callActivity",
    ];
    TAGS.contains(&tag) || scope::is_scope(tag)
}

impl<'a, 'input> Reader<'a, '_, 'input> {
    pub(super) fn node(&mut self, index: u32) -> Node {
        let (xml, parent) = self.elements[index as usize];
        let is_process = index == parent;
        self.reading.node = (!is_process).then_some(index);
        let id = Name::from(xml.attribute("id").unwrap_or_default());
        let mut binding = Binding::default();
        let element = self.kind(xml, &mut binding);
        let (inputs, outputs) = self.mappings(xml);
        let mut node = Node {
            label: attribute(xml, "name").map(Name::from),
            line: self.reading.line(xml),
            parent,
            element,
            outgoing: Vec::new(),
            incoming: Vec::new(),
            default: None,
            boundaries: Vec::new(),
            listeners: self.listeners(xml, &id),
            is_scope: self.reading.extension(xml, "inputOutput").is_some()
                || xml.has_tag_name("userTask") && xml::child(xml, "property").is_some(),
            inputs,
            outputs,
            asynchronous: self.asynchronous(xml),
            retry_cycle: self.retry_cycle(xml),
            repetition: None,
            compensation: None,
            is_bare: false,
            onward: None,
            is_for_compensation: is_set(xml, "isForCompensation"),
            skip: self.skip_expression(xml),
            exception_maps: self.exception_maps(xml),
            binding,
            id,
        };
        node.is_scope |= is_always_scope(&node);
        let sends_event = self.reading.attribute(xml, "type") == Some("send-event");
        node.asynchronous.before |= sends_event && self.reading.extension(xml, "sendSynchronously").is_none();
        if node.is_activity() && !is_process {
            node.repetition = self.repetition(xml, &mut node).map(Box::new);
        }
        if !is_process && (node.is_activity() || node.service().is_some()) {
            node.binding.keys.splice(0..0, [format_name!("{}/{}", self.key, node.id), node.id.clone()]);
            let needs_mock = node.service().is_some_and(|it| matches!(it.work, Work::Foreign | Work::Connector { .. }));
            self.reading.declare(CodeKind::Activity, &node.binding, needs_mock);
        }
        node
    }

    fn kind(&mut self, xml: Xml<'a, 'input>, binding: &mut Binding) -> Element {
        match xml.tag_name().name() {
            "startEvent" => self.start_event(xml),
            "intermediateCatchEvent" => Element::Catch(self.trigger(xml)),
            "boundaryEvent" => self.boundary_event(xml),
            "intermediateThrowEvent" => Element::Throw { result: self.throw(xml, binding), is_end: false },
            "endEvent" => Element::Throw { result: self.throw(xml, binding), is_end: true },
            // Only Flowable takes a complex gateway, and as an exclusive one.
            "exclusiveGateway" | "complexGateway" => Element::Gateway(Gateway::Exclusive),
            "parallelGateway" => Element::Gateway(Gateway::Parallel),
            "inclusiveGateway" => Element::Gateway(Gateway::Inclusive),
            "eventBasedGateway" => Element::Gateway(Gateway::EventBased),
            "userTask" => Element::User(Box::new(self.user_task(xml))),
            "receiveTask" => Element::Receive(self.receive_trigger(xml)),
            "callActivity" => Element::Call(Box::new(self.call(xml, binding))),
            "serviceTask"
                if self.dialect() == Dialect::Flowable && self.reading.attribute(xml, "type") == Some("case") =>
            {
                Element::Call(Box::new(self.call(xml, binding)))
            }
            tag if tag == "process" || scope::is_scope(tag) => Element::SubProcess(Box::new(self.scope(xml))),
            _ => Element::Service(Box::new(self.service(xml, xml, binding))),
        }
    }

    /// Adds the standard's own ways to assign a task, and its lane.
    fn user_task(&mut self, xml: Xml<'a, 'input>) -> TaskDefinition {
        let mut task = TaskDefinition::read(self.reading, xml);
        if let Some(lane) = xml.attribute("id").and_then(|id| self.lanes.get(id)) {
            task.set_detail("lane", Expr::constant(*lane));
        }
        if self.dialect() == Dialect::Camunda8 {
            return task;
        }
        let roles = |tag| {
            let assignments =
                xml::children(xml, tag).filter_map(|role| xml::child(role, "resourceAssignmentExpression"));
            assignments.filter_map(|assignment| content(xml::elements(assignment).next()?)).collect::<Vec<_>>()
        };
        for performer in roles("humanPerformer") {
            if task.assignee.is_some() && self.dialect() == Dialect::Camunda7 {
                self.reading.refuse(xml, "it has two assignees", "keep one humanPerformer or the assignee attribute");
            }
            task.assignee = Some(self.reading.expression(xml, &performer));
        }
        let resources =
            xml::children(xml, "potentialOwner").filter_map(|role| content(xml::child(role, "resourceRef")?));
        let resources = resources.filter(|_| self.dialect() == Dialect::Flowable).collect::<Vec<_>>();
        let named = resources.iter().filter_map(|id| attribute(self.declarations.get("resource", id)?, "name"));
        for owners in named.map(str::to_owned).chain(roles("potentialOwner")).collect::<Vec<_>>() {
            for owner in split_list(&owners) {
                let inside = |prefix| owner.strip_prefix(prefix)?.strip_suffix(')').map(str::trim);
                match inside("user(") {
                    Some(user) => task.candidate_users.push(self.reading.expression(xml, user)),
                    None => task.candidate_groups.push(self.reading.expression(xml, inside("group(").unwrap_or(owner))),
                }
            }
        }
        task
    }

    pub(super) fn listeners(&mut self, xml: Xml<'a, 'input>, owner: &str) -> Vec<Listener> {
        let is_flow = xml.has_tag_name("sequenceFlow");
        let groups = self.reading.extensions(xml, "executionListeners");
        let nested = groups.into_iter().flat_map(|group| xml::children(group, "executionListener"));
        let mut listeners = Vec::new();
        for listener in self.reading.extensions(xml, "executionListener").into_iter().chain(nested) {
            let event = attribute(listener, "event").or(attribute(listener, "eventType")).unwrap_or_default();
            let event = if is_flow && self.dialect() == Dialect::Camunda7 { "take" } else { event };
            if !is_flow && self.dialect() != Dialect::Flowable && !matches!(event, "start" | "end") {
                self.reading.refuse(listener, "an execution listener has no valid event", "use start or end");
            }
            listeners.push(Listener::read(self.reading, listener, owner, event));
        }
        for listener in self.reading.extensions(xml, "eventListener") {
            listeners.push(self.event_listener(listener));
        }
        listeners
    }

    /// Flowable tells such a listener of the engine's events; its mock is asked once, at the start.
    fn event_listener(&mut self, xml: Xml<'a, 'input>) -> Listener {
        let binding = delegate(attribute(xml, "class"), attribute(xml, "delegateExpression"));
        let code = binding.is_none().then(|| {
            let problem = "an event listener that throws a signal, message or error is not supported";
            self.reading.unsupported(xml, problem, "run this model on a live engine")
        });
        let binding = binding.unwrap_or_default();
        self.reading.declare(CodeKind::Listener, &binding, code.is_none());
        Listener { event: "start".into(), code, binding, result_variable: None, timer: None }
    }

    pub(super) fn asynchronous(&self, xml: Xml<'_, '_>) -> Asynchronous {
        let flag = |name| self.reading.flag(xml, name);
        match self.dialect() {
            Dialect::Camunda7 => {
                Asynchronous { before: flag("async") || flag("asyncBefore"), after: flag("asyncAfter") }
            }
            Dialect::Flowable => Asynchronous { before: flag("async"), after: flag("asyncLeave") },
            Dialect::Camunda8 => Asynchronous::default(),
        }
    }

    pub(super) fn retry_cycle(&mut self, xml: Xml<'_, '_>) -> Option<Expr> {
        let cycle = self.reading.extension(xml, "failedJobRetryTimeCycle")?;
        content(cycle).map(|text| self.reading.expression(cycle, &text))
    }

    pub(super) fn skip_expression(&mut self, xml: Xml<'_, '_>) -> Option<Expr> {
        let text = self.reading.attribute(xml, "skipExpression").filter(|_| self.dialect() == Dialect::Flowable)?;
        let is_read = match xml.tag_name().name() {
            "serviceTask" => !matches!(self.reading.attribute(xml, "type"), Some("dmn" | "case" | "shell" | "camel")),
            tag => matches!(tag, "sequenceFlow" | "userTask" | "receiveTask" | "scriptTask"),
        };
        if !is_read {
            self.reading.warn(xml, "Flowable ignores a skip expression here", "lead a flow around it");
        }
        is_read.then(|| self.reading.expression(xml, text))
    }

    fn exception_maps(&mut self, xml: Xml<'_, '_>) -> Vec<ExceptionMap> {
        let entries = self.reading.extensions(xml, "mapException").into_iter();
        let read = |entry: Xml<'_, '_>| {
            let Some(code) = attribute(entry, "errorCode") else {
                self.reading.refuse(entry, "its mapException has no errorCode", "give it one");
                return None;
            };
            Some(ExceptionMap {
                class: content(entry).map(Name::from),
                takes_subclasses: is_set(entry, "includeChildExceptions"),
                root_cause: attribute(entry, "rootCause").map(Name::from),
                code: code.into(),
            })
        };
        entries.filter_map(read).collect()
    }
}

/// Boundary events make an activity a scope too; that is settled when they are attached.
fn is_always_scope(node: &Node) -> bool {
    match &node.element {
        Element::SubProcess(_) | Element::Call(_) | Element::Gateway(Gateway::EventBased) => true,
        Element::Catch(trigger) => !matches!(trigger, Trigger::Link(_)),
        Element::Receive(trigger) => trigger.is_some(),
        Element::Throw { result: Throw::Compensation(_) | Throw::Cancel, .. } => true,
        Element::User(task) => task.listeners.iter().any(|listener| listener.timer.is_some()),
        _ => node.service().is_some_and(|service| matches!(service.work, Work::Worker(_) | Work::Decision(_))),
    }
}
