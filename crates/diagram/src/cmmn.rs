//! CMMN's cases, from their diagram interchange.

use crate::geometry::Point;
use crate::interchange::{self, Element, Elements, attribute, child_text, is_set, tag};
use crate::scene::{Edge, Form, Scene, Shape};
use crate::symbols;
use runthrough_core::Outline;
use runthrough_source::xml;

pub fn scenes(elements: &Elements<'_>, outline: &Outline) -> Vec<(String, Scene)> {
    // A diagram refers to plan items, which an outline may know by their definitions.
    let own = |id: &str| outline.nodes.iter().find(|node| node.id == id || node.alias.as_deref() == Some(id));
    let scenes = elements
        .named("CMMNDiagram")
        .map(|diagram| scene(elements, diagram, &|id| own(&id).map_or(id, |node| node.id.to_string())));
    let is_own = |scene: &Scene| outline.nodes.is_empty() || scene.ids().any(|id| own(id).is_some());
    let mut scenes: Vec<_> = scenes.filter(is_own).collect();
    // Coverage counts each on-part, so one that the diagram lacks gets a straight line.
    for flow in &outline.flows {
        if !scenes.iter().any(|scene| scene.edges.iter().any(|edge| edge.id == flow.id)) {
            let ends = [flow.source, flow.target].map(|end| outline.nodes[end as usize].id.to_string());
            for scene in &mut scenes {
                let points = straight(&scene.shapes, &ends);
                scene.edges.extend(points.map(|points| connector(flow.id.to_string(), points)));
            }
        }
    }
    scenes.into_iter().map(|scene| ("Diagram".to_owned(), scene)).collect()
}

fn connector(id: String, points: Vec<Point>) -> Edge {
    Edge { id, class: "chained", points, ..Edge::default() }
}

fn straight(shapes: &[Shape], ends: &[String; 2]) -> Option<Vec<Point>> {
    let [source, target] = ends.each_ref().map(|id| shapes.iter().find(|shape| shape.id == *id));
    Some(interchange::between(source?, target?))
}

fn scene<'a>(elements: &Elements<'a>, diagram: Element<'a>, known_as: &dyn Fn(String) -> String) -> Scene {
    let placed = |drawn| {
        let shape = shape(elements, elements.referred(drawn, "cmmnElementRef")?, !is_set(drawn, "isCollapsed"));
        let (area, label_area) = (interchange::bounds(drawn)?, interchange::label_bounds(drawn));
        Some(Shape { id: known_as(shape.id), area, label_area, ..shape })
    };
    let shapes: Vec<_> = xml::children(diagram, "CMMNShape").filter_map(placed).collect();
    let routed = |drawn| {
        let id = on_part(elements, drawn, known_as).unwrap_or_else(|| attribute(drawn, "id"));
        let ends = ["cmmnElementRef", "targetCMMNElementRef"].map(|end| known_as(attribute(drawn, end)));
        let points = Some(interchange::waypoints(drawn, [None, None])).filter(|points| points.len() > 1);
        Some(connector(id, points.or_else(|| straight(&shapes, &ends))?))
    };
    let edges = xml::children(diagram, "CMMNEdge").filter_map(routed).collect();
    Scene { shapes, edges }
}

/// The id of the flow that an edge shows. Camunda's edges refer to the on-part, and Flowable's to its two ends.
fn on_part<'a>(elements: &Elements<'a>, drawn: Element<'a>, known_as: &dyn Fn(String) -> String) -> Option<String> {
    let referred = elements.referred(drawn, "cmmnElementRef")?;
    if tag(referred).ends_with("OnPart") {
        return Some(attribute(referred, "id"));
    }
    let mut ends = [referred, elements.referred(drawn, "targetCMMNElementRef")?];
    ends.sort_by_key(|end| end.has_attribute("sentryRef"));
    let [source, criterion] = ends;
    let mut parts = xml::elements(elements.referred(criterion, "sentryRef")?);
    let part = parts.find(|part| elements.referred(*part, "sourceRef") == Some(source))?;
    let unnamed = [source, criterion.parent()?].map(|end| known_as(attribute(end, "id"))).join("->");
    Some(part.attribute("id").map_or(unnamed, str::to_owned))
}

/// An element as it looks, but without a place.
pub fn shape<'a>(elements: &Elements<'a>, element: Element<'a>, is_expanded: bool) -> Shape {
    let definition = elements.referred(element, "definitionRef").unwrap_or(element);
    let mut label = element.attribute("name").or(definition.attribute("name")).unwrap_or_default().to_owned();
    let task = |symbol| Shape { symbol, ..Shape::new(Form::Rounded, &[]) };
    let listener = |symbol| Shape { symbol, is_double: true, ..Shape::new(Form::Circle, &[]) };
    let mut shape = match tag(definition) {
        "casePlanModel" => Shape { is_container: true, ..Shape::new(Form::Folder, &[]) },
        "stage" => Shape { is_container: is_expanded, ..Shape::new(Form::Octagon, &[]) },
        "planFragment" => Shape { is_container: is_expanded, ..Shape::new(Form::Rounded, &["dashed"]) },
        "milestone" => Shape::new(Form::Stadium, &[]),
        "entryCriterion" => Shape::new(Form::Diamond, &["criterion"]),
        "exitCriterion" => Shape::new(Form::Diamond, &["criterion", "exit"]),
        "timerEventListener" => listener(Some(symbols::TIMER)),
        "userEventListener" => listener(Some(symbols::USER)),
        "eventListener" => listener(None),
        "caseFileItem" => Shape::new(Form::Document, &["data"]),
        "textAnnotation" => {
            label = child_text(element, "text");
            Shape::new(Form::Bracket, &["note"])
        }
        "humanTask" if definition.attribute("isBlocking") == Some("false") => task(Some(symbols::HAND)),
        "humanTask" => task(Some(symbols::USER)),
        "processTask" => task(Some(symbols::CHEVRON)),
        "caseTask" => task(Some(symbols::FOLDER)),
        "decisionTask" => task(Some(symbols::TABLE)),
        _ => task(definition.attributes().any(|it| it.name() == "type").then_some(symbols::GEAR)),
    };
    let control = xml::child(element, "itemControl").or_else(|| xml::child(definition, "defaultControl"));
    let rules = [
        ("requiredRule", symbols::REQUIRED),
        ("manualActivationRule", symbols::MANUAL),
        ("repetitionRule", symbols::REPETITION),
    ];
    if shape.form != Form::Circle {
        let has = |rule| control.is_some_and(|control| xml::child(control, rule).is_some());
        shape.markers.extend(rules.into_iter().filter(|(rule, _)| has(rule)).map(|(_, marker)| marker));
    }
    shape.markers.extend(is_set(definition, "autoComplete").then_some(symbols::AUTO_COMPLETE));
    shape.classes.extend((tag(element) == "discretionaryItem").then_some("dashed"));
    Shape { id: attribute(element, "id"), label, ..shape }
}
