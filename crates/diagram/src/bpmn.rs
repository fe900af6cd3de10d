//! BPMN's processes, collaborations and choreographies, from their diagram interchange.

use crate::geometry::Rect;
use crate::interchange::{self, Element, Elements, attribute, child_text, is_set, tag};
use crate::scene::{Edge, Form, Scene, Shape, Tip};
use crate::symbols;
use runthrough_core::{NodeKind, Outline};
use runthrough_source::xml;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each plane that shows a part of the model, with its title; that of the model as a whole comes first.
pub fn scenes(elements: &Elements<'_>, outline: &Outline) -> Vec<(String, Scene)> {
    let own = outline.nodes.iter().filter(|node| node.kind != NodeKind::Drawn);
    let own: FxHashSet<_> = own.map(|node| node.id.as_str()).collect();
    let mut scenes = Vec::new();
    for plane in elements.named("BPMNPlane") {
        let scene = scene(elements, plane, outline);
        if scene.shapes.iter().any(|shape| own.is_empty() || own.contains(shape.id.as_str())) {
            let part = elements.referred(plane, "bpmnElement").filter(|it| it.parent() != elements.root);
            let title = part.and_then(|part| part.attribute("name").or(part.attribute("id")));
            let title = title.or_else(|| plane.parent()?.attribute("name").filter(|name| !name.is_empty()));
            scenes.push((part.is_some(), title.unwrap_or("Diagram").to_owned(), scene));
        }
    }
    scenes.sort_by_key(|(is_part, ..)| *is_part);
    scenes.into_iter().map(|(_, title, scene)| (title, scene)).collect()
}

fn scene<'a>(elements: &Elements<'a>, plane: Element<'a>, outline: &Outline) -> Scene {
    let placed = |drawn| Some((drawn, elements.referred(drawn, "bpmnElement")?, interchange::bounds(drawn)?));
    let placed: Vec<_> = xml::children(plane, "BPMNShape").filter_map(placed).collect();
    let holders: FxHashSet<_> = placed.iter().filter_map(|(_, element, _)| Some(element.parent()?.id())).collect();
    let mut shapes = Vec::new();
    for &(drawn, element, area) in &placed {
        let shape = match elements.referred(drawn, "choreographyActivityShape") {
            Some(task) => band(drawn, element, task),
            None => shape(elements, element, is_set(drawn, "isExpanded") || holders.contains(&element.id())),
        };
        let form = match shape.form {
            Form::Lane { .. } if drawn.has_attribute("isHorizontal") => {
                Form::Lane { is_horizontal: is_set(drawn, "isHorizontal") }
            }
            Form::Lane { .. } => Form::Lane { is_horizontal: area.width >= area.height },
            form => form,
        };
        shapes.push(Shape { area, form, label_area: interchange::label_bounds(drawn), ..shape });
    }
    let by_id: FxHashMap<_, _> = shapes.iter().map(|shape| (shape.id.as_str(), shape)).collect();
    let mut edges = Vec::new();
    for drawn in xml::children(plane, "BPMNEdge") {
        let Some(element) = elements.referred(drawn, "bpmnElement") else { continue };
        let ends = ["sourceRef", "targetRef"].map(|end| by_id.get(element.attribute(end)?).copied());
        let (points, label_area) = (interchange::waypoints(drawn, ends), label_area(drawn));
        edges.extend((points.len() > 1).then(|| Edge { points, label_area, ..edge(elements, element) }));
    }
    let drawn: FxHashSet<_> = edges.iter().map(|edge| edge.id.clone()).collect();
    for flow in outline.flows.iter().filter(|flow| !drawn.contains(flow.id.as_str())) {
        let ends = [flow.source, flow.target].map(|end| by_id.get(outline.nodes[end as usize].id.as_str()));
        if let ([Some(source), Some(target)], Some(element)) = (ends, elements.get(&flow.id)) {
            edges.push(Edge { points: interchange::between(source, target), ..edge(elements, element) });
        }
    }
    Scene { shapes, edges }
}

/// Activiti's designer writes a label's place as an offset, which would put it far from its edge.
fn label_area(drawn: Element<'_>) -> Option<Rect> {
    let points = interchange::waypoints(drawn, [None, None]);
    let reach = points.into_iter().map(|point| Rect::around(point, 0.0, 0.0)).reduce(Rect::union)?;
    interchange::label_bounds(drawn).filter(|area| reach.grown(60.0 + area.width / 2.0).contains(area.centre()))
}

/// A participant's strip on a choreography's task.
fn band(drawn: Element<'_>, participant: Element<'_>, task: Element<'_>) -> Shape {
    let is_passive = attribute(drawn, "participantBandKind").ends_with("non_initiating");
    Shape {
        id: format!("{}/{}", attribute(task, "bpmnElement"), attribute(participant, "id")),
        label: attribute(participant, "name"),
        ..Shape::new(Form::Square, if is_passive { &["band", "shaded"] } else { &["band"] })
    }
}

/// An element as it looks, but without a place.
pub fn shape<'a>(elements: &Elements<'a>, element: Element<'a>, is_expanded: bool) -> Shape {
    let mut label = attribute(element, "name");
    let container = |form, classes| Shape { is_container: true, ..Shape::new(form, classes) };
    let shape = match tag(element) {
        name if name.ends_with("Event") => event(element),
        name if name.ends_with("Gateway") => gateway(name),
        "participant" if !element.has_attribute("processRef") => Shape::new(Form::Square, &["pool", "shaded"]),
        "participant" => container(Form::Lane { is_horizontal: true }, &["pool"]),
        "lane" => container(Form::Lane { is_horizontal: true }, &["lane"]),
        "group" => {
            label = elements.referred(element, "categoryValueRef").map_or(label, |it| attribute(it, "value"));
            container(Form::Rounded, &["group"])
        }
        "textAnnotation" => {
            label = child_text(element, "text");
            Shape::new(Form::Bracket, &["note"])
        }
        "dataStoreReference" | "dataStore" => Shape::new(Form::Cylinder, &["data"]),
        "dataInput" => Shape { symbol: Some(symbols::ARROW), ..Shape::new(Form::Document, &["data"]) },
        "dataOutput" => Shape { symbol: Some(symbols::ARROW), ..Shape::new(Form::Document, &["data", "solid"]) },
        "dataObject" | "dataObjectReference" => {
            let object = elements.referred(element, "dataObjectRef").unwrap_or(element);
            let markers = is_set(object, "isCollection").then_some(symbols::SIDE_BY_SIDE).into_iter().collect();
            Shape { markers, ..Shape::new(Form::Document, &["data"]) }
        }
        "message" => Shape::new(Form::Envelope, &["data"]),
        "conversation" | "subConversation" | "callConversation" => Shape::new(Form::Diamond, &[]),
        _ => activity(element, is_expanded),
    };
    Shape { id: attribute(element, "id"), label, ..shape }
}

fn event(element: Element<'_>) -> Shape {
    let name = tag(element);
    let mut triggers = xml::elements(element).filter_map(|child| tag(child).strip_suffix("EventDefinition"));
    let symbol = triggers.next().map(|first| match first {
        _ if triggers.next().is_some() => {
            if is_set(element, "parallelMultiple") {
                symbols::PLUS
            } else {
                symbols::PENTAGON
            }
        }
        "message" => symbols::MESSAGE,
        "timer" => symbols::TIMER,
        "signal" => symbols::SIGNAL,
        "error" => symbols::ERROR,
        "escalation" => symbols::ESCALATION,
        "compensate" => symbols::COMPENSATION,
        "conditional" => symbols::CONDITION,
        "link" => symbols::LINK,
        "cancel" => symbols::CANCEL,
        "terminate" => symbols::DISC,
        _ => symbols::PENTAGON,
    });
    let goes_on = ["cancelActivity", "isInterrupting"].iter().any(|flag| element.attribute(*flag) == Some("false"));
    let classes: &[_] = match name {
        "endEvent" => &["thick", "solid"],
        "intermediateThrowEvent" => &["solid"],
        _ if goes_on => &["dashed"],
        _ => &[],
    };
    Shape { symbol, is_double: !matches!(name, "startEvent" | "endEvent"), ..Shape::new(Form::Circle, classes) }
}

fn gateway(name: &str) -> Shape {
    let (symbol, classes): (_, &[_]) = match name {
        "parallelGateway" => (symbols::PARALLEL, &["bold"]),
        "inclusiveGateway" => (symbols::DISC, &["bold"]),
        "complexGateway" => (symbols::COMPLEX, &["bold"]),
        "eventBasedGateway" => (symbols::EVENT_BASED, &[]),
        _ => (symbols::EXCLUSIVE, &["bold"]),
    };
    Shape { symbol: Some(symbol), ..Shape::new(Form::Diamond, classes) }
}

fn activity(element: Element<'_>, is_expanded: bool) -> Shape {
    let name = tag(element);
    let (symbol, classes): (_, &[_]) = match name {
        "userTask" => (Some(symbols::USER), &[]),
        "serviceTask" => (Some(symbols::GEAR), &[]),
        "scriptTask" => (Some(symbols::SCRIPT), &[]),
        "businessRuleTask" => (Some(symbols::TABLE), &[]),
        "manualTask" => (Some(symbols::HAND), &[]),
        "receiveTask" => (Some(symbols::MESSAGE), &[]),
        "sendTask" => (Some(symbols::MESSAGE), &["solid"]),
        "callActivity" | "callChoreography" => (None, &["thick"]),
        _ if is_set(element, "triggeredByEvent") => (None, &["dotted"]),
        _ => (None, &[]),
    };
    let has_inside =
        matches!(name, "subProcess" | "adHocSubProcess" | "transaction" | "subChoreography" | "callActivity");
    let instances = xml::child(element, "multiInstanceLoopCharacteristics");
    let markers = [
        xml::child(element, "standardLoopCharacteristics").map(|_| symbols::LOOP),
        instances.map(|it| if is_set(it, "isSequential") { symbols::IN_TURN } else { symbols::SIDE_BY_SIDE }),
        is_set(element, "isForCompensation").then_some(symbols::COMPENSATION),
        (has_inside && !is_expanded).then_some(symbols::COLLAPSED),
        (name == "adHocSubProcess").then_some(symbols::AD_HOC),
    ];
    Shape {
        symbol,
        markers: markers.into_iter().flatten().collect(),
        is_double: name == "transaction",
        is_container: has_inside && is_expanded,
        ..Shape::new(Form::Rounded, classes)
    }
}

/// A connection as it looks, but without a route.
pub fn edge<'a>(elements: &Elements<'a>, element: Element<'a>) -> Edge {
    let source = elements.referred(element, "sourceRef");
    let (class, tail, head) = match (tag(element), element.attribute("associationDirection")) {
        ("sequenceFlow", _) => {
            let tail = match source {
                Some(source) if elements.referred(source, "default") == Some(element) => Tip::Slash,
                Some(source) if tag(source).ends_with("Gateway") => Tip::None,
                _ => xml::child(element, "conditionExpression").map_or(Tip::None, |_| Tip::Diamond),
            };
            ("", tail, Tip::Arrow)
        }
        ("messageFlow", _) => ("dashed", Tip::Ring, Tip::HollowArrow),
        (_, Some("Both")) => ("dotted", Tip::OpenArrow, Tip::OpenArrow),
        ("dataInputAssociation" | "dataOutputAssociation", _) | (_, Some("One")) => {
            ("dotted", Tip::None, Tip::OpenArrow)
        }
        _ => ("dotted", Tip::None, Tip::None),
    };
    Edge { id: attribute(element, "id"), label: attribute(element, "name"), class, tail, head, ..Edge::default() }
}
