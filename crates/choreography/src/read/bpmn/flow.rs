//! The sequence flows of a choreography or sub-choreography, and the events and gateways between its activities.
//!
//! Diagrams need not be block-structured, so each element becomes a few steps and tokens do the rest.

use super::{Read, Reader, id, label, title};
use crate::model::{Decided, Kind, StepIx};
use crate::read::error;
use indexmap::{IndexMap, IndexSet};
use runthrough_core::NodeKind;
use runthrough_source::xmi;
use runthrough_source::xml::{self, Node};

/// Children of a choreography that no token visits.
const NOT_FLOW_NODES: &[&str] = &[
    "documentation",
    "extensionElements",
    "participant",
    "messageFlow",
    "sequenceFlow",
    "textAnnotation",
    "association",
    "group",
    "correlationKey",
    "choreographyRef",
    "conversation",
    "subConversation",
    "callConversation",
    "conversationLink",
    "conversationAssociation",
    "participantAssociation",
    "messageFlowAssociation",
    "incoming",
    "outgoing",
    "participantRef",
    "auditing",
    "monitoring",
    "categoryValueRef",
];

#[derive(Default)]
struct Element<'a> {
    node: u32,
    /// Where its incoming flows arrive.
    first: StepIx,
    /// Where its outgoing flows leave.
    last: StepIx,
    incoming: usize,
    /// Each sequence flow, with the index of its target.
    outgoing: Vec<(Node<'a, 'a>, usize)>,
    boundary: Vec<Node<'a, 'a>>,
}

type Elements<'a> = IndexMap<Node<'a, 'a>, Element<'a>>;

impl<'a> Reader<'a, '_> {
    pub(super) fn contents(&mut self, container: Node<'a, 'a>, from: StepIx) -> Read<()> {
        let mut elements = self.elements(container)?;
        for index in 0..elements.len() {
            self.steps(&mut elements, index)?;
        }
        for index in 0..elements.len() {
            self.connect(&elements, index)?;
        }
        let starts: Vec<_> =
            elements.iter().filter(|(node, _)| name(node) == "startEvent").map(|(_, start)| start.first).collect();
        // Start events are alternatives. Without any, all that nothing leads to begins at once.
        let from =
            if starts.len() > 1 { self.builder.then(from, Kind::Choice { decided: Decided::Elsewhere }) } else { from };
        let loose = elements.iter().filter(|(node, element)| {
            element.incoming == 0 && name(node) != "boundaryEvent" && link_name(**node).is_none()
        });
        let loose = loose.map(|(_, element)| element.first).filter(|_| starts.is_empty());
        starts.iter().copied().chain(loose).for_each(|first| _ = self.builder.link(from, first));
        if elements.is_empty() && name(&container) == "subChoreography" {
            let message = format!("the sub-choreography `{}` is empty, so it exchanges no messages", title(container));
            self.warn(container, message, "fill it, or remove it");
        }
        Ok(())
    }

    fn elements(&mut self, container: Node<'a, 'a>) -> Read<Elements<'a>> {
        let mut elements = Elements::new();
        // Eclipse's editor saves some elements in a participant's process, while the flows still lead to them.
        let targets =
            xml::children(container, "sequenceFlow").filter_map(|flow| self.find(flow.attribute("targetRef")?));
        let processes = targets.filter_map(|target| target.parent()).filter(|above| name(above) == "process");
        let homes: IndexSet<_> = [container].into_iter().chain(processes).collect();
        let own = homes.iter().flat_map(|home| xml::elements(*home));
        let own = own.filter(|child| child.tag_name().namespace() == container.tag_name().namespace());
        for child in own.filter(|child| !NOT_FLOW_NODES.contains(&name(child))) {
            let kind = match name(&child) {
                "startEvent" => NodeKind::StartEvent,
                "endEvent" => NodeKind::EndEvent,
                "intermediateCatchEvent" => NodeKind::CatchEvent,
                "intermediateThrowEvent" => NodeKind::ThrowEvent,
                "boundaryEvent" => NodeKind::BoundaryEvent,
                "choreographyTask" => NodeKind::Interaction,
                "subChoreography" => NodeKind::Scope,
                "callChoreography" => NodeKind::Call,
                "exclusiveGateway" | "parallelGateway" | "inclusiveGateway" | "eventBasedGateway"
                | "complexGateway" => NodeKind::Gateway,
                other => {
                    return Err(error(self.file, child, format!("a `{other}` cannot stand in a choreography"))
                        .remedy("use choreography tasks, sub-choreographies, calls, gateways and events"));
                }
            };
            elements.insert(child, Element { node: self.node(child, kind), ..Element::default() });
        }
        let index = |elements: &Elements<'a>, node, attribute| {
            elements.get_index_of(&self.referred(node, attribute, &[])?).ok_or_else(|| {
                error(self.file, node, format!("the `{attribute}` of `{}` is not an element beside it", id(node)))
                    .remedy("connect only elements of the same choreography or sub-choreography")
            })
        };
        for flow in homes.iter().flat_map(|home| xml::children(*home, "sequenceFlow")) {
            let (source, target) = (index(&elements, flow, "sourceRef")?, index(&elements, flow, "targetRef")?);
            elements[source].outgoing.push((flow, target));
            elements[target].incoming += 1;
        }
        for event in elements.keys().copied().filter(|node| name(node) == "boundaryEvent").collect::<Vec<_>>() {
            let activity = index(&elements, event, "attachedToRef")?;
            if !elements.get_index(activity).is_some_and(|(node, _)| name(node).to_lowercase().contains("choreography"))
            {
                return Err(
                    error(self.file, event, "the boundary event is not on an activity").remedy("attach it to a task")
                );
            }
            elements[activity].boundary.push(event);
        }
        Ok(elements)
    }

    /// The steps from where an element's flows arrive to where they leave.
    fn steps(&mut self, elements: &mut Elements<'a>, index: usize) -> Read<()> {
        let (&node, element) = elements.get_index(index).expect("an index in range");
        let first = match name(&node) {
            "boundaryEvent" => return Ok(()),
            "parallelGateway" if element.incoming > 1 => self.builder.step(Kind::Join),
            "inclusiveGateway" | "complexGateway" if element.incoming > 1 => self.builder.step(Kind::InclusiveJoin),
            _ => self.builder.step(Kind::Pass),
        };
        let (mut marked, boundary) = (Some(first), element.boundary.clone());
        let last = match name(&node) {
            "choreographyTask" | "subChoreography" | "callChoreography" => {
                // A task is covered by its messages, not by those who only assume them.
                marked = marked.filter(|_| name(&node) != "choreographyTask");
                let (last, exits) = self.activity(node, &boundary, first)?;
                for (event, exit) in boundary.iter().zip(exits) {
                    (elements[event].first, elements[event].last) = (exit, exit);
                    self.builder.model.steps[exit].node = Some(elements[event].node);
                }
                self.builder.then(last, Kind::Pass)
            }
            "endEvent" if xml::child(node, "terminateEventDefinition").is_some() => {
                self.builder.then(first, Kind::Leave(0));
                self.builder.step(Kind::Pass)
            }
            "intermediateCatchEvent" if link_name(node).is_none() => {
                let trigger = self.trigger(node, first);
                *marked.insert(self.builder.then(trigger, Kind::Pass))
            }
            "complexGateway" => {
                let message = format!("the complex gateway `{}` is taken for an inclusive one", title(node));
                self.warn(node, message, "monitors do not read its activation condition; prefer a plainer gateway");
                first
            }
            _ => first,
        };
        marked.into_iter().for_each(|step| self.builder.model.steps[step].node = Some(elements[index].node));
        (elements[index].first, elements[index].last) = (first, last);
        Ok(())
    }

    fn connect(&mut self, elements: &Elements<'a>, index: usize) -> Read<()> {
        let (&node, element) = elements.get_index(index).expect("an index in range");
        let is_conditional = |flow: &Node<'_, '_>| xml::child(*flow, "conditionExpression").is_some();
        let sources = match name(&node) {
            "intermediateThrowEvent" if let Some(link) = link_name(node) => {
                let catch = elements
                    .iter()
                    .find(|(other, _)| name(other) == "intermediateCatchEvent" && link_name(**other) == Some(link));
                let (_, catch) = catch.ok_or_else(|| {
                    error(self.file, node, format!("no event catches the link `{link}`"))
                        .remedy("add a catching link event of that name")
                })?;
                self.builder.link(element.last, catch.first);
                vec![element.last; element.outgoing.len()]
            }
            _ if element.outgoing.len() < 2 => vec![element.last],
            "eventBasedGateway" => return self.race(elements, element),
            "exclusiveGateway" => vec![self.choice(element, element.last, Decided::BySender); element.outgoing.len()],
            "inclusiveGateway" | "complexGateway" => self.some_of(element, |_| true),
            "parallelGateway" => vec![element.last; element.outgoing.len()],
            _ if !element.outgoing.iter().any(|(flow, _)| is_conditional(flow)) => {
                vec![element.last; element.outgoing.len()]
            }
            _ => self.some_of(element, |flow| {
                is_conditional(flow) || xmi::attribute(node, "default") == xmi::attribute(*flow, "id")
            }),
        };
        for (&(flow, target), source) in element.outgoing.iter().zip(sources) {
            self.sequence_flow(flow, (element, &elements[target]), source, elements[target].first);
        }
        Ok(())
    }

    fn choice(&mut self, gateway: &Element<'a>, from: StepIx, decided: Decided) -> StepIx {
        let choice = self.builder.then(from, Kind::Choice { decided });
        self.builder.model.steps[choice].node = Some(gateway.node);
        choice
    }

    fn sequence_flow(
        &mut self,
        flow: Node<'a, 'a>,
        (source, target): (&Element<'a>, &Element<'a>),
        from: StepIx,
        to: StepIx,
    ) {
        let line = self.file.line(flow.range().start);
        let index = *self
            .flows
            .entry(flow)
            .or_insert_with(|| self.builder.flow(id(flow), label(flow), (source.node, target.node), line));
        let link = self.builder.link(from, to);
        self.builder.model.links[link].flow = Some(index);
    }

    /// The step from which each outgoing flow leaves, where any may be left out that is optional, but not all.
    fn some_of(&mut self, element: &Element<'a>, is_optional: impl Fn(&Node<'a, 'a>) -> bool) -> Vec<StepIx> {
        let choice = || Kind::Choice { decided: Decided::Elsewhere };
        // Two rails run along the flows: one while none is taken yet, and one after that.
        let (mut none_yet, mut some) = (Some(element.last), None);
        let mut sources = Vec::new();
        for (index, (flow, _)) in element.outgoing.iter().enumerate() {
            let (source, taken) = (self.builder.step(Kind::Pass), self.builder.step(Kind::Pass));
            let skipped = (is_optional(flow) && index + 1 < element.outgoing.len() && none_yet.is_some())
                .then(|| self.builder.step(Kind::Pass));
            for (rail, skip) in [(none_yet, skipped), (some, is_optional(flow).then_some(taken))] {
                let Some(mut from) = rail else { continue };
                if let Some(skip) = skip {
                    from = self.builder.then(from, choice());
                    self.builder.link(from, skip);
                }
                let fork = self.builder.then(from, Kind::Pass);
                self.builder.link(fork, source);
                self.builder.link(fork, taken);
            }
            (none_yet, some) = (skipped, Some(taken));
            sources.push(source);
        }
        sources
    }

    /// An event-based gateway is a choice. If it has timers, the first message of each task runs against them.
    fn race(&mut self, elements: &Elements<'a>, gateway: &Element<'a>) -> Read<()> {
        let after = |this: &Self, step: StepIx| this.builder.model.successors(step).next();
        let mut runners = Vec::new();
        for (_, target) in &gateway.outgoing {
            let (node, element) = elements.get_index(*target).expect("an index in range");
            let next =
                after(self, element.first).filter(|_| element.boundary.is_empty() && name(node) != "boundaryEvent");
            runners.push(
                next.filter(|step| matches!(self.builder.model.steps[*step].kind, Kind::Timer(_) | Kind::Message(..))),
            );
        }
        let is_timer = |this: &Self, step: StepIx| matches!(this.builder.model.steps[step].kind, Kind::Timer(_));
        if !runners.iter().flatten().any(|step| is_timer(self, *step)) {
            runners.fill(None);
        }
        let mut from = gateway.last;
        if runners.contains(&None) {
            from = self.choice(gateway, from, Decided::ByRace);
        }
        let mut exits = Vec::new();
        for (&(flow, target), runner) in gateway.outgoing.iter().zip(runners) {
            match runner {
                Some(runner) => exits.push((flow, target, runner)),
                None => self.sequence_flow(flow, (gateway, &elements[target]), from, elements[target].first),
            }
        }
        if exits.is_empty() {
            return Ok(());
        }
        let mut resumes = Vec::new();
        let call = self.nested(from, |this, fork| {
            let mut choice = None;
            for (exit, &(flow, target, runner)) in exits.iter().enumerate() {
                let (end, resume) = match this.builder.model.steps[runner].kind {
                    Kind::Message(message, _) => {
                        let choice = *choice.get_or_insert_with(|| this.choice(gateway, fork, Decided::ByRace));
                        let start = this.builder.step(Kind::Pass);
                        this.sequence_flow(flow, (gateway, &elements[target]), choice, start);
                        (this.builder.exchange(start, message), after(this, runner))
                    }
                    _ => (this.trigger(*elements.get_index(target).expect("an index in range").0, fork), Some(runner)),
                };
                let leave = this.builder.step(Kind::Leave(exit));
                match is_timer(this, runner) {
                    true => this.sequence_flow(flow, (gateway, &elements[target]), end, leave),
                    false => _ = this.builder.link(end, leave),
                }
                resumes.push(resume.and_then(|step| after(this, step)).expect("an element ends in a step of its own"));
            }
            Ok(())
        })?;
        resumes.into_iter().for_each(|resume| _ = self.builder.link(call, resume));
        Ok(())
    }
}

fn name<'a>(node: &Node<'a, 'a>) -> &'a str {
    node.tag_name().name()
}

fn link_name<'a>(event: Node<'a, 'a>) -> Option<&'a str> {
    xml::child(event, "linkEventDefinition")
        .map(|link| xmi::attribute(link, "name").or(xmi::attribute(event, "name")).unwrap_or_default())
}
