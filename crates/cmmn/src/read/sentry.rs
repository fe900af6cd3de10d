//! Sentries, and the entry and exit criteria that name them.

use super::Reader;
use crate::model::{Criterion, Element, Exit, IfPart, Item, OnPart, Outcome, PLAN_MODEL, Reach, Sentry, VariablePart};
use runthrough_core::Name;
use runthrough_runtime::{attribute, content};
use runthrough_source::xml::{self, Node as Xml};

/// The transitions of CMMN's schema.
const EVENTS: [&str; 18] = [
    "close",
    "complete",
    "create",
    "disable",
    "enable",
    "exit",
    "fault",
    "manualStart",
    "occur",
    "parentResume",
    "parentSuspend",
    "parentTerminate",
    "reactivate",
    "reenable",
    "resume",
    "start",
    "suspend",
    "terminate",
];

const EXIT_TYPES: [(&str, Reach); 2] =
    [("activeInstances", Reach::Active), ("activeAndEnabledInstances", Reach::ActiveAndEnabled)];

const EXIT_EVENT_TYPES: [(&str, Outcome); 3] =
    [("exit", Outcome::Exit), ("complete", Outcome::Complete), ("forceComplete", Outcome::ForceComplete)];

impl<'a, 'input> Reader<'a, '_, 'input> {
    /// The sentries that stand in a stage, whether a criterion names them or not.
    pub(super) fn sentries_of(&mut self, stage: u32) -> Vec<u32> {
        xml::children(self.planned[stage as usize].definition, "sentry").filter_map(|it| self.sentry(it)).collect()
    }

    /// The entry and the exit criteria of an item.
    pub(super) fn criteria(&mut self, index: u32, element: &Element) -> (Vec<Criterion>, Vec<Criterion>) {
        let (xml, definition) = (self.planned[index as usize].xml, self.planned[index as usize].definition);
        let mut entry = self.criteria_named(index, "entryCriterion", "entryCriteriaRefs");
        // Flowable makes a timer's start trigger a criterion, which a listener does not wait for.
        if let Some(trigger) = xml::child(definition, "planItemStartTrigger") {
            self.reading.warn(
                trigger,
                "Flowable starts the timer at once, without its trigger",
                "use an available condition",
            );
            let on_parts = self.on_part(trigger, trigger).into_iter().collect();
            let id = "planItemStartTrigger".into();
            self.sentries.push(Sentry { id, on_parts, variable_parts: Vec::new(), if_part: None, forgets: false });
            entry.push(self.criterion(self.sentries.len() as u32 - 1, Exit::default()));
        }
        let never_exits = !self.rules.runs_every_item && matches!(element, Element::Milestone(_));
        if never_exits && (xml::child(xml, "exitCriterion").is_some() || xml.has_attribute("exitCriteriaRefs")) {
            self.reading.warn(xml, "Camunda 7 ignores a milestone's exit criteria", "remove them");
        }
        (entry, if never_exits { Vec::new() } else { self.criteria_named(index, "exitCriterion", "exitCriteriaRefs") })
    }

    /// CMMN 1.1 has an element for each criterion; 1.0 lists the sentries in an attribute.
    fn criteria_named(&mut self, index: u32, tag: &str, list: &str) -> Vec<Criterion> {
        let (item, parent) = (self.planned[index as usize].xml, self.planned[index as usize].parent);
        let elements = xml::children(item, tag)
            .map(|it| (it, attribute(it, "sentryRef").or(self.reading.attribute(it, "sentryRef")).unwrap_or_default()));
        let listed = item.attribute(list).unwrap_or_default().split_whitespace().map(|id| (item, id));
        let mut criteria = Vec::new();
        for (xml, id) in elements.chain(listed).collect::<Vec<_>>() {
            let Some(sentry) = self.find(xml, id, "sentry", |tag| tag == "sentry") else { continue };
            if !self.rules.sentries_cross_stages && sentry.parent() != Some(self.planned[parent as usize].definition) {
                let problem = format!("Camunda 7 ignores the criterion, since its sentry `{id}` is in another stage");
                self.reading.warn(xml, problem, "move the sentry beside the plan item");
            } else if let Some(sentry) = self.sentry(sentry) {
                let reach = self.choice(xml, self.reading.attribute(xml, "exitType"), &EXIT_TYPES);
                let outcome = self.choice(xml, self.reading.attribute(xml, "exitEventType"), &EXIT_EVENT_TYPES);
                criteria.push(self.criterion(sentry, Exit { reach, outcome }));
            }
        }
        criteria
    }

    fn criterion(&mut self, sentry: u32, exit: Exit) -> Criterion {
        let first_flow = self.flows;
        self.flows += self.sentries[sentry as usize].on_parts.iter().filter(|it| it.source.is_some()).count() as u32;
        Criterion { sentry, first_flow, exit }
    }

    /// `None` for a sentry without parts, which Camunda 7 drops with its criteria.
    fn sentry(&mut self, xml: Xml<'a, 'input>) -> Option<u32> {
        if let Some(known) = self.indexes.get(&xml.range().start) {
            return *known;
        }
        for part in xml::children(xml, "caseFileItemOnPart") {
            let problem = format!("{} ignores a caseFileItemOnPart", self.reading.dialect);
            self.reading.warn(part, problem, "use an if-part on a variable");
        }
        let on_parts: Vec<_> = xml::children(xml, "planItemOnPart").filter_map(|it| self.on_part(it, xml)).collect();
        let variable_parts = self.reading.extensions(xml, "variableOnPart");
        let variable_parts: Vec<_> = variable_parts.into_iter().filter_map(|it| self.variable_part(it)).collect();
        let condition = xml::child(xml, "ifPart").and_then(|part| self.condition(part));
        if let Some(text) = condition.as_ref().and_then(|condition| condition.literal()) {
            let problem = format!("its if-part `{text}` is text, not an expression, so it never holds");
            self.reading.warn(xml, problem, format!("write ${{{text}}}"));
        }
        let if_part = condition.map(|condition| IfPart { part: self.next_part(), condition });
        let is_empty = on_parts.is_empty() && variable_parts.is_empty() && if_part.is_none();
        if is_empty {
            self.reading.warn(xml, "the sentry waits for nothing", "give it an on-part or an if-part");
        }
        let index = (!is_empty || self.rules.sentries_cross_stages).then_some(self.sentries.len() as u32);
        self.indexes.insert(xml.range().start, index);
        let id = attribute(xml, "id").unwrap_or("without an id").into();
        let forgets = self.choice(xml, self.reading.attribute(xml, "triggerMode"), &[("onEvent", true)]);
        self.sentries.extend(index.map(|_| Sentry { id, on_parts, variable_parts, if_part, forgets }));
        index
    }

    fn next_part(&mut self) -> u32 {
        self.parts += 1;
        self.parts
    }

    fn on_part(&mut self, xml: Xml<'_, '_>, sentry: Xml<'a, 'input>) -> Option<OnPart> {
        let event = xml::child(xml, "standardEvent").and_then(content).unwrap_or_default();
        if !self.rules.sentries_cross_stages && (event.is_empty() || attribute(xml, "sourceRef").is_none()) {
            self.reading.warn(xml, "Camunda 7 ignores an on-part without a source or an event", "give it both");
            return None;
        } else if event.is_empty() {
            self.reading.warn(xml, "the on-part has no standardEvent, so it is never satisfied", "give it one");
        } else if !EVENTS.contains(&event.as_str()) {
            self.reading.refuse(
                xml,
                format!("`{event}` is no standard event"),
                format!("use one of {}", EVENTS.join(", ")),
            );
        }
        let named =
            self.referenced(xml, "sourceRef", "plan item", |tag| matches!(tag, "planItem" | "discretionaryItem"))?;
        let mut source = self.indexes.get(&named.range().start).copied().flatten();
        if !self.rules.sentries_cross_stages {
            let stages = |item: u32| {
                std::iter::successors(Some(item), |it| (*it != PLAN_MODEL).then(|| self.planned[*it as usize].parent))
            };
            source =
                source.filter(|it| stages(*it).any(|it| Some(self.planned[it as usize].definition) == sentry.parent()));
        }
        if source.is_none() {
            let problem =
                format!("its source `{}` is not part of the sentry's stage", named.attribute("id").unwrap_or_default());
            let diagnostic =
                self.reading.diagnostic(xml, &problem, "name a plan item that the engine runs in that stage");
            // Camunda 7 fails only when the stage starts.
            if self.rules.sentries_cross_stages { &mut self.reading.diagnostics } else { &mut self.reading.findings }
                .push(diagnostic);
        }
        let (id, line) = (attribute(xml, "id").map(Name::from), self.reading.line(xml));
        Some(OnPart { part: self.next_part(), id, line, source, event: event.into() })
    }

    fn variable_part(&mut self, xml: Xml<'_, '_>) -> Option<VariablePart> {
        let change = xml::child(xml, "variableEvent").and_then(content).unwrap_or_default();
        let name = attribute(xml, "variableName").filter(|_| ["create", "update", "delete"].contains(&change.as_str()));
        if name.is_none() {
            let remedy = "give it a variableName, and a variableEvent of create, update or delete";
            self.reading.refuse(xml, "its variableOnPart is not complete", remedy);
        }
        Some(VariablePart { part: self.next_part(), name: name?.into(), change: change.into() })
    }

    /// Tells each item who waits for it.
    pub(super) fn connect(&self, items: &mut [Item]) {
        let sources = |criteria: &[Criterion]| -> Vec<u32> {
            let parts = criteria.iter().flat_map(|criterion| &self.sentries[criterion.sentry as usize].on_parts);
            parts.filter_map(|part| part.source).collect()
        };
        for index in 1..items.len() {
            for source in sources(&items[index].entry) {
                items[source as usize].entry_dependents.push(index as u32);
            }
            for source in sources(&items[index].exit) {
                items[source as usize].exit_dependents.push(index as u32);
            }
        }
        for source in self.sentries.iter().flat_map(|sentry| &sentry.on_parts).filter_map(|part| part.source) {
            items[source as usize].is_source = true;
        }
    }
}
