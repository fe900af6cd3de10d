//! What the OMG's notations share: elements by id, bounds and waypoints.

use crate::geometry::{Point, Rect, point};
use crate::scene::{Form, Shape};
use runthrough_source::xml::{self, Document, Node};
use rustc_hash::FxHashMap;

pub type Element<'a> = Node<'a, 'a>;

#[derive(Default)]
pub struct Elements<'a> {
    pub root: Option<Element<'a>>,
    by_id: FxHashMap<&'a str, Element<'a>>,
}

impl<'a> Elements<'a> {
    pub fn of(document: Option<&'a Document<'a>>) -> Elements<'a> {
        let Some(document) = document else { return Elements::default() };
        // Where a shape has its element's id, the element comes first and wins.
        let by_id = document.descendants().rev().filter_map(|node| Some((node.attribute("id")?, node))).collect();
        Elements { root: Some(document.root_element()), by_id }
    }

    /// By an id, which may have a prefix or be the fragment of an address.
    pub fn get(&self, reference: &str) -> Option<Element<'a>> {
        self.by_id.get(reference).or_else(|| self.by_id.get(reference.rsplit([':', '#']).next()?)).copied()
    }

    pub fn referred(&self, from: Element<'a>, attribute: &str) -> Option<Element<'a>> {
        self.get(from.attribute(attribute)?)
    }

    pub fn named(&self, name: &'a str) -> impl Iterator<Item = Element<'a>> + use<'a> {
        self.root.into_iter().flat_map(|root| root.descendants()).filter(move |node| tag(*node) == name)
    }
}

pub fn tag(element: Element<'_>) -> &str {
    element.tag_name().name()
}

pub fn attribute(element: Element<'_>, name: &str) -> String {
    element.attribute(name).unwrap_or_default().to_owned()
}

pub fn is_set(element: Element<'_>, name: &str) -> bool {
    matches!(element.attribute(name), Some("true" | "1"))
}

pub fn child_text(element: Element<'_>, name: &str) -> String {
    xml::child(element, name).map(xml::text).unwrap_or_default()
}

fn number(element: Element<'_>, name: &str) -> Option<f64> {
    element.attribute(name)?.trim().parse().ok().filter(|number: &f64| number.abs() < 1e7)
}

pub fn bounds(shape: Element<'_>) -> Option<Rect> {
    let bounds = xml::child(shape, "Bounds")?;
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(bounds, name));
    Some(Rect::new(x?, y?, width?.max(0.0), height?.max(0.0)))
}

pub fn label_bounds(shape: Element<'_>) -> Option<Rect> {
    let label = xml::elements(shape).find(|child| tag(*child).ends_with("Label"))?;
    bounds(label).filter(|area| area.width > 0.0 && (area.x, area.y) != (0.0, 0.0))
}

/// Some editors let an edge run to the centres of its shapes; it is cut off at their borders.
pub fn waypoints(edge: Element<'_>, ends: [Option<&Shape>; 2]) -> Vec<Point> {
    let read = |waypoint| Some(point(number(waypoint, "x")?, number(waypoint, "y")?));
    let mut points: Vec<_> = xml::children(edge, "waypoint").filter_map(read).collect();
    for end in ends {
        if let (Some(shape), [first, second, ..]) = (end, &mut points[..])
            && first.distance(shape.area.centre()) < 3.0
            && !matches!(shape.form, Form::Lane { .. })
            && !shape.area.contains(*second)
        {
            *first = shape.area.border_towards(*second);
        }
        points.reverse();
    }
    points
}

/// A straight line, for an edge that has no waypoints.
pub fn between(source: &Shape, target: &Shape) -> Vec<Point> {
    vec![source.area.border_towards(target.area.centre()), target.area.border_towards(source.area.centre())]
}
