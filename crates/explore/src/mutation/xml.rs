//! Mutations of BPMN, DMN, CMMN and WS-CDL.

use super::{Mutation, code};
use runthrough_core::Name;
use runthrough_scenario::shortened;
use runthrough_source::SourceFile;
use runthrough_source::one_line;
use runthrough_source::xml::{self, Node, escaped};
use std::ops::Range;

pub(super) const NOBODY: &str = "someone-else";
const NOWHERE: &str = "runthrough-nowhere";

struct Mutator<'f> {
    text: &'f str,
    all: Vec<Mutation>,
}

pub(super) fn mutations(file: &SourceFile) -> Vec<Mutation> {
    let Ok(document) = xml::parse(file) else { return Vec::new() };
    let mut mutator = Mutator { text: &file.text, all: Vec::new() };
    let is_drawn =
        |it: Node<'_, '_>| it.attribute("isExecutable") == Some("false") && it.tag_name().name() == "process";
    document
        .descendants()
        .filter(|it| it.is_element() && !it.ancestors().any(is_drawn))
        .for_each(|it| mutator.visit(it));
    mutator.all
}

fn tag<'a>(element: Node<'a, '_>) -> &'a str {
    element.tag_name().name()
}

fn change(old: &str, new: &str) -> String {
    format!("{} becomes {}", shortened(&one_line(old), 80), shortened(&one_line(new), 80))
}

/// The node, flow or rule that an element is a part of.
fn owner<'a, 'input>(element: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    let endings = ["Task", "Event", "Gateway", "Flow", "Activity", "Process", "EventListener"];
    element.ancestors().find(|it| {
        matches!(tag(*it), "rule" | "task" | "sentry" | "planItem")
            || endings.iter().any(|ending| tag(*it).ends_with(ending))
    })
}

impl Mutator<'_> {
    fn add(
        &mut self,
        kind: &'static str,
        element: Node<'_, '_>,
        description: String,
        edits: Vec<(Range<usize>, String)>,
    ) {
        let owner = owner(element);
        let gate = owner.and_then(|owner| match tag(owner) {
            // A change may let a plan item start in a run in which it never did.
            _ if owner.ancestors().any(|it| tag(it) == "case") => None,
            "sequenceFlow" => owner.attribute("sourceRef"),
            "boundaryEvent" => owner.attribute("attachedToRef"),
            "rule" => owner.attribute("id").filter(|_| kind == "change-output"),
            other if other.ends_with("Event") => None,
            _ => owner.attribute("id"),
        });
        let (gate, element) = (gate.map(Name::new), owner.and_then(|it| it.attribute("id")).map(Name::new));
        self.all.push(Mutation { kind, description, element, gate, offset: edits[0].0.start, edits });
    }

    fn retext(&mut self, kind: &'static str, element: Node<'_, '_>, texts: impl IntoIterator<Item = String>) {
        let whole = element.range();
        let close = whole.start + self.text[whole.clone()].rfind("</").unwrap_or(0);
        let tail = element.attributes().map(|it| it.range().end).max().unwrap_or(whole.start);
        let Some(open) = self.text.get(tail..close).and_then(|it| it.find('>')).map(|length| tail + length + 1) else {
            return;
        };
        for new in texts {
            self.add(kind, element, change(&xml::text(element), &new), vec![(open..close, escaped(&new))]);
        }
    }

    fn visit(&mut self, element: Node<'_, '_>) {
        let (text, parent) = (xml::text(element), element.parent_element().map_or("", tag));
        match (parent, tag(element)) {
            (_, "conditionExpression" | "condition" | "completionCondition") | ("condition", "body") => {
                let language = element.attribute("language").map(str::to_lowercase);
                self.retext("negate-condition", element, code::negated(&text, language.as_deref()));
                self.retext("move-boundary", element, code::boundaries(&text, false));
            }
            ("inputEntry", "text") => self.retext("move-boundary", element, code::boundaries(&text, true)),
            ("outputEntry", "text") => self.retext("change-output", element, code::other(&text)),
            ("literalExpression", "text") => self.retext("move-boundary", element, code::boundaries(&text, false)),
            (_, "timeDuration" | "timeCycle" | "timeDate" | "timerExpression") => {
                self.retext("change-timer", element, code::later(&text))
            }
            ("resourceAssignmentExpression", "formalExpression") => {
                self.retext("change-assignee", element, [NOBODY.to_owned()])
            }
            ("inputOutput" | "ioMapping", name) | ("extensionElements", name @ ("in" | "out")) => {
                let target =
                    ["name", "target", "variables", "businessKey"].iter().find_map(|it| element.attribute(*it));
                let description = format!("the {name} {} is dropped", target.unwrap_or_default());
                self.add("drop-mapping", element, description, vec![(element.range(), String::new())]);
            }
            (_, "exclusiveGateway" | "parallelGateway" | "inclusiveGateway") => self.swap(element),
            (_, "boundaryEvent") => self.drop_boundary(element),
            (_, "intermediateCatchEvent" | "intermediateThrowEvent" | "endEvent") => self.drop_definition(element),
            ("planItem", "entryCriterion" | "exitCriterion") => {
                let description = format!("its {} is dropped", tag(element));
                self.add("drop-event", element, description, vec![(element.range(), String::new())]);
            }
            _ => {}
        }
        for attribute in element.attributes().filter(|it| !it.value().trim().is_empty()) {
            let old = attribute.value();
            let changes: Vec<_> = match attribute.name() {
                "assignee" | "candidateGroups" | "candidateUsers" => vec![("change-assignee", NOBODY.to_owned())],
                "time-to-complete" | "timeToComplete" => {
                    code::later(old).map(|new| ("change-timer", new)).into_iter().collect()
                }
                "guard" | "repeat" | "reevaluateCondition" | "reEvaluateCondition" => {
                    let moved = code::boundaries(old, false).into_iter().map(|new| ("move-boundary", new));
                    code::negated(old, Some("xpath"))
                        .map(|new| ("negate-condition", new))
                        .into_iter()
                        .chain(moved)
                        .collect()
                }
                _ => continue,
            };
            for (kind, new) in changes {
                let description = format!("{} {}", attribute.name(), change(old, &new));
                self.add(kind, element, description, vec![(attribute.range_value(), escaped(&new))]);
            }
        }
    }

    fn flows<'a, 'input>(element: Node<'a, 'input>, end: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
        let siblings = element.parent_element().into_iter().flat_map(|scope| xml::children(scope, "sequenceFlow"));
        siblings.filter(move |flow| flow.attribute(end) == element.attribute("id"))
    }

    /// The edits that give an element another name.
    fn renamed(&self, element: Node<'_, '_>, new: &str) -> Vec<(Range<usize>, String)> {
        let (whole, old) = (element.range(), tag(element));
        let text = &self.text[whole.clone()];
        let places = [text.find(old), text.rfind(old).filter(|_| !text.ends_with("/>"))].into_iter().flatten();
        places.map(|at| (whole.start + at..whole.start + at + old.len(), new.to_owned())).collect()
    }

    /// Swaps that seldom change anything, such as that of a merge for an inclusive one, are left out.
    fn swap(&mut self, gateway: Node<'_, '_>) {
        let [splits, joins] = ["sourceRef", "targetRef"].map(|end| Self::flows(gateway, end).count() > 1);
        let new = match tag(gateway) {
            "exclusiveGateway" if splits => "parallelGateway",
            "parallelGateway" | "inclusiveGateway" if splits || joins => "exclusiveGateway",
            _ => return,
        };
        self.add("swap-gateway", gateway, change(tag(gateway), new), self.renamed(gateway, new));
    }

    /// The event moves to a task that nothing leads to. If it were gone, a suite would fail merely for naming it.
    fn drop_boundary(&mut self, event: Node<'_, '_>) {
        // A cancel event can stand on nothing but its transaction.
        let host =
            event.attribute_node("attachedToRef").filter(|_| xml::child(event, "cancelEventDefinition").is_none());
        let Some(host) = host else { return };
        let (namespace, end) = (event.tag_name().namespace().unwrap_or_default(), event.range().end);
        let task = format!("<userTask xmlns=\"{namespace}\" id=\"{NOWHERE}\"/>");
        let edits = vec![(host.range_value(), NOWHERE.to_owned()), (end..end, task)];
        self.add("drop-event", event, "the boundary event is dropped".into(), edits);
    }

    fn drop_definition(&mut self, event: Node<'_, '_>) {
        let is_definition =
            |it: &Node<'_, '_>| tag(*it).ends_with("EventDefinition") && tag(*it) != "linkEventDefinition";
        let Some(definition) = xml::elements(event).find(is_definition) else { return };
        let is_catch = tag(event) == "intermediateCatchEvent";
        let mut edits = if is_catch { self.renamed(event, "intermediateThrowEvent") } else { Vec::new() };
        edits.push((definition.range(), String::new()));
        let what = tag(definition).trim_end_matches("EventDefinition");
        self.add("drop-event", event, format!("the {what} event becomes a plain one, which does nothing"), edits);
    }
}
