//! Giving places to a model that has none.

use crate::geometry::{Point, Rect, point};
use crate::interchange::{Elements, tag};
use crate::layers::{self, Link, Room};
use crate::scene::{Edge, Form, LABEL_WIDTH, Scene, Shape, Tip};
use crate::text::{self, LINE};
use crate::{bpmn, cmmn};
use runthrough_core::{Flow, ModelKind, Node, NodeKind, Outline};
use rustc_hash::FxHashMap;

const PADDING: f64 = 28.0;
const LOOP_HEIGHT: f64 = 20.0;
const EDGE_LABEL_WIDTH: f64 = 130.0;

/// A shape of a known size, with all that moves along with it.
#[derive(Default)]
struct Item {
    shape: Shape,
    inside: Scene,
    /// Its boundary events.
    attached: Vec<Shape>,
    loops: Vec<Edge>,
}

struct Connection {
    source: usize,
    /// Which of the source's boundary events it leaves from.
    attached: Option<usize>,
    target: usize,
    edge: Edge,
}

/// Shapes that have their sizes, and edges between their positions in the list.
pub fn graph(shapes: Vec<Shape>, edges: Vec<(usize, usize, Edge)>) -> Scene {
    let items = shapes.into_iter().map(|shape| Item { shape, ..Item::default() });
    let connections =
        edges.into_iter().map(|(source, target, edge)| Connection { source, attached: None, target, edge });
    place(items.collect(), connections.collect()).0
}

pub fn outline(elements: &Elements<'_>, outline: &Outline) -> Scene {
    Model { elements, outline }.level(None).0
}

struct Model<'m, 'a> {
    elements: &'m Elements<'a>,
    outline: &'m Outline,
}

impl Model<'_, '_> {
    /// The children of one node, or the top level; with the size that they take.
    fn level(&self, parent: Option<u32>) -> (Scene, Point) {
        let is_shown =
            |node: &Node| node.parent == parent && !matches!(node.kind, NodeKind::Participant | NodeKind::Drawn);
        let nodes = (0u32..).zip(&self.outline.nodes).filter(|(_, node)| is_shown(node));
        let host = |node: &Node| self.elements.get(&node.id)?.attribute("attachedToRef");
        let (boundary, free): (Vec<_>, Vec<_>) = nodes.partition(|(_, node)| host(node).is_some());
        let (mut items, mut places) = (Vec::new(), FxHashMap::default());
        for (index, node) in free.into_iter().chain(boundary) {
            let item = self.item(index, node);
            match host(node).and_then(|host| items.iter().position(|item: &Item| item.shape.id == host)) {
                Some(host) => {
                    places.insert(index, (host, Some(items[host].attached.len())));
                    items[host].attached.push(item.shape);
                }
                None => {
                    places.insert(index, (items.len(), None));
                    items.push(item);
                }
            }
        }
        // A case's on-part may cross the borders of stages; it is drawn between those that hold its ends.
        let here = |node| {
            std::iter::successors(Some(node), |it| self.outline.nodes[*it as usize].parent)
                .find_map(|it| places.get(&it))
        };
        let mut connections = Vec::new();
        for flow in &self.outline.flows {
            let (Some(&(source, attached)), Some(&(target, _))) = (here(flow.source), here(flow.target)) else {
                continue;
            };
            if source != target || places.contains_key(&flow.source) && places.contains_key(&flow.target) {
                connections.push(Connection { source, attached, target, edge: self.edge(flow) });
            }
        }
        place(items, connections)
    }

    fn item(&self, index: u32, node: &Node) -> Item {
        let has_children = self.outline.nodes.iter().any(|child| child.parent == Some(index));
        let plan_item = node.alias.as_ref().and_then(|id| self.elements.get(id)).filter(|it| tag(*it) == "planItem");
        let mut shape = match (plan_item.or_else(|| self.elements.get(&node.id)), self.outline.kind) {
            (Some(element), ModelKind::Case) => cmmn::shape(self.elements, element, has_children),
            (Some(element), _) if tag(element) != "messageFlow" => bpmn::shape(self.elements, element, has_children),
            _ => self.plain(index, node),
        };
        shape.id = node.id.to_string();
        if shape.label.is_empty() && (!shape.has_label_outside() || node.kind == NodeKind::EndEvent) {
            shape.label = node.label.as_ref().unwrap_or(&node.id).to_string();
        }
        let (mut inside, lines) = (Scene::default(), text::wrap(&shape.label, 140.0));
        let (width, height) = match shape.form {
            _ if has_children => {
                let (scene, size) = self.level(Some(index));
                inside.add(scene, point(PADDING, PADDING + 6.0));
                shape.is_container = true;
                (size.x + 2.0 * PADDING, size.y + 2.0 * PADDING + 6.0)
            }
            Form::Circle => (36.0, 36.0),
            Form::Diamond => (50.0, 50.0),
            _ => {
                let least = if shape.symbol.is_some() || !shape.markers.is_empty() { 44.0 } else { 28.0 };
                ((text::widest(&lines) + 28.0).max(100.0), lines.len().min(6) as f64 * LINE + least)
            }
        };
        shape.area = Rect::new(0.0, 0.0, width, height);
        Item { shape, inside, ..Item::default() }
    }

    /// For a notation that has no pictures of its own.
    fn plain(&self, index: u32, node: &Node) -> Shape {
        match node.kind {
            NodeKind::StartEvent | NodeKind::BoundaryEvent => Shape::new(Form::Circle, &[]),
            NodeKind::EndEvent => Shape::new(Form::Circle, &["thick"]),
            NodeKind::Gateway => Shape::new(Form::Diamond, &[]),
            NodeKind::State if self.outline.flows.iter().all(|flow| flow.source != index) => {
                Shape { is_double: true, ..Shape::new(Form::Stadium, &[]) }
            }
            _ => Shape::new(Form::Rounded, &[]),
        }
    }

    fn edge(&self, flow: &Flow) -> Edge {
        let edge = match self.elements.get(&flow.id) {
            _ if self.outline.kind == ModelKind::Case => {
                Edge { class: "chained", head: Tip::Diamond, ..Edge::default() }
            }
            Some(element) => bpmn::edge(self.elements, element),
            None => Edge { head: Tip::Arrow, ..Edge::default() },
        };
        Edge { id: flow.id.to_string(), label: flow.label.as_deref().unwrap_or_default().to_owned(), ..edge }
    }
}

fn label_size(label: &str, most: f64) -> (f64, f64) {
    let lines = text::clipped(text::wrap(label, most), 8);
    (text::widest(&lines), lines.len() as f64 * LINE)
}

impl Item {
    fn room(&self) -> Room {
        let Rect { width, height, .. } = self.shape.area;
        let label =
            if self.shape.has_label_outside() { label_size(&self.shape.label, LABEL_WIDTH + 8.0) } else { (0.0, 0.0) };
        let loops = self.loops.iter().map(|edge| text::width(&edge.label)).fold(0.0, f64::max);
        Room {
            width: width.max(label.0).max(loops),
            above: height / 2.0
                + self.loops.len() as f64 * LOOP_HEIGHT
                + if self.loops.is_empty() { 0.0 } else { LINE },
            below: height / 2.0 + label.1 + if self.attached.is_empty() { 0.0 } else { 36.0 },
        }
    }

    fn move_to(&mut self, centre: Point) {
        let area = Rect::around(centre, self.shape.area.width, self.shape.area.height);
        self.shape.area = area;
        for (index, event) in self.attached.iter_mut().enumerate() {
            event.area = Rect::around(point(area.right() - 26.0 - index as f64 * 42.0, area.bottom()), 36.0, 36.0);
            let width = label_size(&event.label, LABEL_WIDTH).0;
            event.label_area = Some(Rect::new(event.area.x + 10.0 - width, event.area.bottom() + 2.0, width, 0.0));
        }
        let count = self.loops.len() as f64;
        for (index, edge) in self.loops.iter_mut().enumerate() {
            let (reach, y) = (
                (area.width / 2.0 - 10.0) * (index as f64 + 3.0) / (count + 2.0),
                area.y - (index + 1) as f64 * LOOP_HEIGHT,
            );
            let (left, right) = (centre.x - reach, centre.x + reach);
            edge.points = vec![point(right, area.y), point(right, y), point(left, y), point(left, area.y)];
            edge.label_area = Some(Rect::around(point(centre.x, y - LINE - 1.0), text::width(&edge.label), 0.0));
        }
    }

    /// Where an edge that comes from this point meets the shape. Edges spread along a straight side.
    fn port(&self, from: Point) -> Point {
        let (area, centre) = (self.shape.area, self.shape.area.centre());
        let spread =
            if matches!(self.shape.form, Form::Rounded | Form::Square) { area.height / 2.0 - 10.0 } else { 0.0 };
        point(
            if from.x < centre.x { area.x } else { area.right() },
            centre.y + ((from.y - centre.y) / 4.0).clamp(-spread, spread),
        )
    }
}

impl Connection {
    /// Its edge, through the cells that the layout has given it.
    fn along(self, route: &[(Point, f64)], items: &[Item]) -> Edge {
        let (source, target, cells) = (&items[self.source], &items[self.target], &route[1..route.len() - 1]);
        let heading = (route[1].0.x - route[0].0.x).signum();
        let across = |(centre, width): &(Point, f64)| {
            [-heading, heading].map(|side| point(centre.x + side * width / 2.0, centre.y))
        };
        let event = self.attached.map(|index| source.attached[index].area);
        let start = event.map_or_else(|| source.port(cells[0].0), |area| point(area.centre().x, area.bottom()));
        let mut points = vec![start];
        for stop in cells.iter().flat_map(across).chain([target.port(cells[cells.len() - 1].0)]) {
            let last = points[points.len() - 1];
            let middle = (last.x + stop.x) / 2.0;
            let leaves_downwards = event.is_some() && points.len() == 1;
            let first = if leaves_downwards { point(last.x, stop.y.max(last.y + 20.0)) } else { point(middle, last.y) };
            points.extend([first, point(middle, stop.y), stop]);
        }
        let (width, height) = label_size(&self.edge.label, EDGE_LABEL_WIDTH);
        let label_area = Some(Rect::around(point(cells[0].0.x, cells[0].0.y - height - 2.0), width, 0.0));
        Edge { points, is_curved: true, label_area, ..self.edge }
    }
}

fn place(mut items: Vec<Item>, connections: Vec<Connection>) -> (Scene, Point) {
    let (loops, connections): (Vec<_>, Vec<_>) = connections.into_iter().partition(|it| it.source == it.target);
    loops.into_iter().for_each(|it| items[it.source].loops.push(it.edge));
    for item in &mut items {
        item.shape.area.width = item.shape.area.width.max(item.attached.len() as f64 * 42.0 + 10.0);
    }
    // A wide shape that nothing leads to or from, such as an event sub-process, goes below all else.
    let is_apart = |index: usize, item: &Item| {
        item.shape.is_container
            && !connections.is_empty()
            && connections.iter().all(|it| it.source != index && it.target != index)
    };
    let apart: Vec<_> = items.iter().enumerate().map(|(index, item)| is_apart(index, item)).collect();
    let rooms: Vec<_> =
        items.iter().zip(&apart).map(|(item, apart)| if *apart { Room::default() } else { item.room() }).collect();
    let link = |it: &Connection| {
        let (width, above) = label_size(&it.edge.label, EDGE_LABEL_WIDTH);
        let drop = it.attached.map_or(0.0, |index| rooms[it.source].below + 40.0 * (index + 1) as f64);
        Link { source: it.source, target: it.target, label: Room { width, above, below: 0.0 }, drop }
    };
    let mut layout = layers::lay_out(&rooms, &connections.iter().map(link).collect::<Vec<_>>());
    let (mut x, top) = (0.0, layout.size.y + PADDING);
    for index in (0..items.len()).filter(|index| apart[*index]) {
        let room = items[index].room();
        layout.centres[index] = point(x + room.width / 2.0, top + room.above);
        layout.size = point(layout.size.x.max(x + room.width), layout.size.y.max(top + room.above + room.below));
        x += room.width + PADDING;
    }
    items.iter_mut().zip(&layout.centres).for_each(|(item, centre)| item.move_to(*centre));

    let mut scene = Scene::default();
    for (connection, route) in connections.into_iter().zip(&layout.routes) {
        scene.edges.push(connection.along(route, &items));
    }
    for item in items {
        scene.add(item.inside, point(item.shape.area.x, item.shape.area.y));
        scene.shapes.extend([item.shape].into_iter().chain(item.attached));
        scene.edges.extend(item.loops);
    }
    (scene, layout.size)
}
