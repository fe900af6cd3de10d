//! What connects nodes: sequence flows, attachments, associations, links, and a scope's members.

use super::event::definition;
use super::{Reader, bean_key};
use crate::model::{Element, Flow, Node, ScopeKind, Throw, Trigger};
use crate::rules::Rules;
use runthrough_core::{Dialect, Name, format_name};
use runthrough_runtime::{Expr, attribute, content};
use runthrough_source::xml::{self, Node as Xml};
use rustc_hash::FxHashMap;

impl<'a, 'input> Reader<'a, '_, 'input> {
    pub(super) fn connect(&mut self, nodes: &mut [Node]) -> Vec<Flow> {
        let mut flows = Vec::new();
        for xml in std::mem::take(&mut self.flow_elements) {
            let Some(flow) = self.flow(xml, nodes) else { continue };
            let index = flows.len() as u32;
            nodes[flow.source as usize].outgoing.push(index);
            nodes[flow.target as usize].incoming.push(index);
            if attribute(self.element(flow.source), "default") == Some(&flow.id) {
                nodes[flow.source as usize].default = Some(index);
            }
            self.flow_elements.push(xml);
            flows.push(flow);
        }
        for index in 0..nodes.len() as u32 - 1 {
            self.attach(nodes, index);
            self.enrol(nodes, index);
            self.drop_skipped_listeners(nodes, index);
            announce_condition(nodes, index);
        }
        self.associate(nodes);
        self.link(nodes);
        flows
    }

    fn flow(&mut self, xml: Xml<'a, 'input>, nodes: &[Node]) -> Option<Flow> {
        let [source, target] = ["sourceRef", "targetRef"].map(|end| {
            let node = self.named(xml, end);
            if node.is_none() {
                let problem =
                    format!("its {end} `{}` is no node of the process", xml.attribute(end).unwrap_or_default());
                self.reading.refuse(xml, problem, "connect the flow again, or remove it");
            }
            node
        });
        let (source, target) = (source?, target?);
        let made_up = || format_name!("{}>{}", nodes[source as usize].id, nodes[target as usize].id);
        let id = attribute(xml, "id").map_or_else(made_up, Name::from);
        Some(Flow {
            label: attribute(xml, "name").map(Name::from),
            line: self.reading.line(xml),
            source,
            target,
            condition: xml::child(xml, "conditionExpression").and_then(|condition| self.guard(condition)),
            skip: self.skip_expression(xml),
            listeners: self.listeners(xml, &id),
            id,
        })
    }

    /// The condition of a flow or a conditional event.
    pub(super) fn guard(&mut self, xml: Xml<'_, '_>) -> Option<Expr> {
        let (text, resource) = (content(xml), self.reading.attribute(xml, "resource"));
        let language = attribute(xml, "language").filter(|_| self.dialect() != Dialect::Camunda8);
        match (language, text) {
            (Some(language), text) if text.is_some() || resource.is_some() => {
                let text = text.unwrap_or_default();
                Some(
                    self.reading
                        .mockable(bean_key(xml, "condition"), |reading| reading.script(xml, language, &text, resource)),
                )
            }
            (_, Some(text)) => {
                if self.dialect() == Dialect::Camunda8 && !text.starts_with('=') {
                    self.reading.refuse(
                        xml,
                        format!("the condition `{text}` is no FEEL expression"),
                        "begin it with =",
                    );
                }
                Some(self.reading.expression(xml, &text))
            }
            // Camunda 7 keeps an empty condition, and fails on it.
            (_, None) => (self.dialect() == Dialect::Camunda7).then(|| Expr::constant("")),
        }
    }

    fn attach(&mut self, nodes: &mut [Node], index: u32) {
        let Element::Boundary { trigger, .. } = &nodes[index as usize].element else { return };
        let makes_scope = !matches!(trigger, Trigger::Compensation);
        let parent = nodes[index as usize].parent;
        let host = self.named(self.element(index), "attachedToRef");
        let host = host.filter(|host| nodes[*host as usize].is_activity() || self.dialect() == Dialect::Camunda7);
        // Flowable finds the activity in any scope.
        match host.filter(|host| nodes[*host as usize].parent == parent || self.dialect() == Dialect::Flowable) {
            Some(host) => {
                let host = &mut nodes[host as usize];
                host.boundaries.push(index);
                host.is_scope |= makes_scope && host.repetition.is_none();
            }
            None if self.dialect() == Dialect::Flowable => {
                self.reading.warn(self.element(index), "it is attached to nothing", "attach it to an activity");
            }
            None => self.refuse(index, "it is not attached to an activity of its own scope", "attach it again"),
        }
    }

    /// Makes a node known to the scopes that start it.
    fn enrol(&mut self, nodes: &mut [Node], index: u32) {
        let node = &nodes[index as usize];
        let parent = node.parent as usize;
        let is_loose = node.incoming.is_empty() && node.is_activity() && !node.is_event_sub_process();
        let is_loose = is_loose && !node.is_for_compensation;
        let trigger = if let Element::Start(start) = &node.element { Some(&start.trigger) } else { None };
        let is_start = trigger.is_some();
        // Camunda 7 prefers a start event without a trigger or with a timer, Flowable one without.
        let is_preferred = match trigger {
            Some(Trigger::Timer(_)) => self.dialect() == Dialect::Camunda7,
            trigger => matches!(trigger, Some(Trigger::None)),
        };
        let is_event_start = is_start && nodes[parent].is_event_sub_process();
        let outer = nodes[parent].parent as usize;
        let had_preferred = nodes[parent].scope().and_then(|scope| scope.initial).is_some_and(|initial| {
            let trigger = nodes[initial as usize].trigger();
            matches!(trigger, Some(Trigger::None))
                || matches!(trigger, Some(Trigger::Timer(_))) && self.dialect() == Dialect::Camunda7
        });
        if let Element::SubProcess(scope) = &mut nodes[parent].element {
            if is_start {
                scope.starts.push(index);
                scope.initial = match self.dialect() {
                    _ if is_preferred && !had_preferred => Some(index),
                    Dialect::Camunda8 => scope.initial,
                    Dialect::Flowable => scope.initial.or(Some(index)),
                    Dialect::Camunda7 if had_preferred => scope.initial,
                    Dialect::Camunda7 => (scope.starts.len() == 1).then_some(index),
                };
            }
            if let (true, ScopeKind::AdHoc(ad_hoc)) = (is_loose, &mut scope.kind) {
                ad_hoc.activities.push(index);
            }
        }
        if let (true, Element::SubProcess(scope)) = (is_event_start, &mut nodes[outer].element) {
            scope.event_starts.push(index);
        }
    }

    /// Those of the event sub-process that this node starts, if it does.
    fn drop_skipped_listeners(&mut self, nodes: &mut [Node], start: u32) {
        let Element::Start(event) = &nodes[start as usize].element else { return };
        let (is_entered, scope) = (matches!(event.trigger, Trigger::Escalation(_)), nodes[start as usize].parent);
        let is_left = self.element(start).attribute("isInterrupting") != Some("false");
        let node = &mut nodes[scope as usize];
        if !node.is_event_sub_process() || !Rules::of(self.dialect()).event_sub_processes_skip_listeners {
            return;
        }
        for listener in node.listeners.extract_if(.., |it| if it.event == "start" { !is_entered } else { !is_left }) {
            let problem = format!("Flowable never runs its `{}` listener", listener.event);
            self.reading.warn(self.elements[scope as usize].0, problem, "move the listener to an event in it");
        }
    }

    /// Gives each activity the handler that its compensation boundary event points to.
    fn associate(&mut self, nodes: &mut [Node]) {
        let process = self.element(nodes.len() as u32 - 1);
        for association in process.descendants().filter(|element| element.has_tag_name("association")) {
            let (Some(event), Some(handler)) =
                (self.named(association, "sourceRef"), self.named(association, "targetRef"))
            else {
                continue;
            };
            if !matches!(nodes[event as usize].element, Element::Boundary { trigger: Trigger::Compensation, .. }) {
                continue;
            }
            if !nodes[handler as usize].is_for_compensation {
                if self.dialect() != Dialect::Flowable {
                    self.refuse(
                        event,
                        "the activity that it points to is not for compensation",
                        "set isForCompensation on it",
                    );
                }
            } else if let Some(host) = self.named(self.element(event), "attachedToRef") {
                nodes[host as usize].compensation.get_or_insert(handler);
            }
        }
    }

    fn link(&mut self, nodes: &mut [Node]) {
        let mut targets = FxHashMap::default();
        for (index, node) in (0..).zip(&*nodes) {
            if let Element::Catch(Trigger::Link(name)) = &node.element
                && targets.insert(name.clone(), (index, node.parent)).is_some()
            {
                self.refuse(index, format!("another event catches the link `{name}` too"), "rename one of the links");
            }
        }
        for (index, node) in (0..).zip(nodes) {
            let Element::Throw { result: Throw::Link(target), .. } = &mut node.element else { continue };
            let name = definition(self.element(index)).and_then(|(_, link)| link.attribute("name")).unwrap_or_default();
            *target = targets.get(name).filter(|(_, scope)| *scope == node.parent).map(|(target, _)| *target);
            // Camunda 7 leads the flows straight to the catching event, and never runs this one.
            if self.dialect() == Dialect::Camunda7 {
                (node.listeners, node.inputs, node.asynchronous) = Default::default();
            }
            if target.is_none() && !node.incoming.is_empty() {
                self.refuse(
                    index,
                    format!("no event in its scope catches the link `{name}`"),
                    "add a catching link event of that name",
                );
            }
        }
    }
}

/// Tells the scopes around a node that it is a conditional event, if it is one.
fn announce_condition(nodes: &mut [Node], index: u32) {
    if !matches!(nodes[index as usize].trigger(), Some(Trigger::Condition(_))) {
        return;
    }
    let mut around = nodes[index as usize].parent as usize;
    while let Element::SubProcess(scope) = &mut nodes[around].element
        && !std::mem::replace(&mut scope.has_conditions, true)
    {
        around = nodes[around].parent as usize;
    }
}
