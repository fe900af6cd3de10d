//! Shapes and edges at their places, whatever notation they come from.

mod edges;
mod shapes;

use crate::geometry::{Point, Rect, point};
use crate::svg::Canvas;
use crate::text;

/// How wide a label may grow where the model does not say.
pub const LABEL_WIDTH: f64 = 96.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Form {
    #[default]
    Rounded,
    Square,
    Circle,
    Diamond,
    Stadium,
    Octagon,
    Folder,
    Document,
    Cylinder,
    Bracket,
    Envelope,
    /// A pool or lane, with its name along the left side or the top.
    Lane {
        is_horizontal: bool,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub id: String,
    pub label: String,
    pub form: Form,
    /// For the style sheet: `thick`, `dashed`, `solid` (a filled symbol) and so on.
    pub classes: Vec<&'static str>,
    pub is_double: bool,
    /// Other shapes lie on it.
    pub is_container: bool,
    pub symbol: Option<&'static str>,
    /// Along the lower border.
    pub markers: Vec<&'static str>,
    pub area: Rect,
    pub label_area: Option<Rect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Tip {
    #[default]
    None,
    Arrow,
    OpenArrow,
    HollowArrow,
    Ring,
    Slash,
    Diamond,
}

#[derive(Debug, Clone, Default)]
pub struct Edge {
    pub id: String,
    pub label: String,
    pub class: &'static str,
    pub tail: Tip,
    pub head: Tip,
    pub points: Vec<Point>,
    /// After the first, the points come in threes: two that steer a curve, then its end.
    pub is_curved: bool,
    pub label_area: Option<Rect>,
}

#[derive(Debug, Clone, Default)]
pub struct Scene {
    pub shapes: Vec<Shape>,
    pub edges: Vec<Edge>,
}

impl Scene {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.shapes.iter().map(|shape| shape.id.as_str()).chain(self.edges.iter().map(|edge| edge.id.as_str()))
    }

    /// Takes in another scene, moved by this much.
    pub fn add(&mut self, mut other: Scene, by: Point) {
        let shapes = other.shapes.iter_mut().flat_map(|it| [&mut it.area].into_iter().chain(&mut it.label_area));
        for area in shapes.chain(other.edges.iter_mut().flat_map(|edge| &mut edge.label_area)) {
            (area.x, area.y) = (area.x + by.x, area.y + by.y);
        }
        other.edges.iter_mut().flat_map(|edge| &mut edge.points).for_each(|it| *it = point(it.x + by.x, it.y + by.y));
        self.shapes.append(&mut other.shapes);
        self.edges.append(&mut other.edges);
    }

    pub fn render(&self) -> String {
        let mut canvas = Canvas::default();
        // What is smaller lies on top: a lane on its pool, a boundary event on its task.
        let mut shapes: Vec<_> = self.shapes.iter().collect();
        shapes.sort_by(|a, b| (b.area.width * b.area.height).total_cmp(&(a.area.width * a.area.height)));
        shapes.iter().filter(|shape| shape.is_container).for_each(|shape| shape.draw(&mut canvas, &self.edges));
        self.edges.iter().for_each(|edge| edge.draw(&mut canvas));
        shapes.iter().filter(|shape| !shape.is_container).for_each(|shape| shape.draw(&mut canvas, &self.edges));
        canvas.finish()
    }
}

/// A label that stands by itself. Editors measure with their own fonts, so its width is only a hint.
fn outside(canvas: &mut Canvas, label: &str, area: Rect) {
    let lines = text::clipped(text::wrap(label, (area.width * 1.1 + 6.0).max(72.0)), 8);
    canvas.lines(&lines, point(area.centre().x, area.y), "outside");
}
