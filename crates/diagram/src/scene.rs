//! Shapes and edges at their places, whatever notation they come from, and how each is drawn.

use crate::geometry::{Point, Rect, point};
use crate::svg::Canvas;
use crate::symbols;
use crate::text::{self, LINE};

/// How wide a label may grow where the model does not say.
pub const LABEL_WIDTH: f64 = 96.0;
const HEADER: f64 = 30.0;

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

impl Shape {
    pub fn new(form: Form, classes: &[&'static str]) -> Shape {
        Shape { form, classes: classes.to_vec(), ..Shape::default() }
    }

    pub fn has_label_outside(&self) -> bool {
        matches!(self.form, Form::Circle | Form::Diamond | Form::Document | Form::Cylinder | Form::Envelope)
    }

    fn draw(&self, canvas: &mut Canvas, edges: &[Edge]) {
        let class = format!("shape {}{}", self.classes.join(" "), if self.is_container { " container" } else { "" });
        let tooltip = if self.label.is_empty() { self.id.clone() } else { format!("{} ({})", self.label, self.id) };
        canvas.open(class.trim_end(), &self.id, self.area, &tooltip);
        self.body(canvas, "body", self.area);
        if self.is_double {
            self.body(canvas, "inner", self.area.grown(-3.0));
        }
        let (area, centre) = (self.area, self.area.centre());
        let size = area.width.min(area.height);
        if let Some(symbol) = self.symbol {
            match self.form {
                Form::Circle => canvas.symbol("symbol", symbol, centre, size / 38.0),
                Form::Diamond => canvas.symbol("symbol", symbol, centre, size / 50.0),
                Form::Document => canvas.symbol("symbol", symbol, point(area.x + 10.0, area.y + 10.0), 0.6),
                _ => canvas.symbol("symbol", symbol, point(area.x + 13.0, area.y + 13.0), 0.8),
            }
        }
        for (index, marker) in self.markers.iter().enumerate() {
            let x = centre.x + (index as f64 - (self.markers.len() - 1) as f64 / 2.0) * 17.0;
            canvas.symbol("marker", marker, point(x, area.bottom() - 10.0), 0.65);
        }
        self.caption(canvas, edges);
        canvas.close();
    }

    fn body(&self, canvas: &mut Canvas, class: &str, area: Rect) {
        let (Rect { x, y, width, height }, right, bottom, centre) = (area, area.right(), area.bottom(), area.centre());
        let size = width.min(height);
        match self.form {
            Form::Rounded => canvas.rect(class, area, 9.0),
            Form::Square | Form::Lane { .. } => canvas.rect(class, area, 0.0),
            Form::Circle => canvas.rect(class, Rect::around(centre, size, size), size / 2.0),
            Form::Stadium => canvas.rect(class, area, size / 2.0),
            Form::Diamond => {
                canvas.polygon(class, &[(centre.x, y), (right, centre.y), (centre.x, bottom), (x, centre.y)])
            }
            Form::Octagon => {
                let cut = (size / 4.0).min(14.0);
                let upper = [(x, y + cut), (x + cut, y), (right - cut, y), (right, y + cut)];
                let lower = [(right, bottom - cut), (right - cut, bottom), (x + cut, bottom), (x, bottom - cut)];
                canvas.polygon(class, &[upper, lower].concat());
            }
            Form::Folder => {
                let end = x + (text::width(&self.label) + 60.0).max(120.0).min(width);
                canvas.cover(Rect::new(x, y - 22.0, 0.0, 0.0));
                canvas.polygon(class, &[(x + 12.0, y), (x + 22.0, y - 22.0), (end - 10.0, y - 22.0), (end, y)]);
                canvas.rect(class, area, 0.0);
            }
            Form::Document => {
                let fold = right - 11.0;
                canvas.polygon(class, &[(x, y), (fold, y), (right, y + 11.0), (right, bottom), (x, bottom)]);
                canvas.path("inner", &format!("M{fold:.1} {y:.1}v11h11"));
            }
            Form::Cylinder => {
                let (arc, side) = (format!("a{:.1} 7 0 0", width / 2.0), height - 14.0);
                let top = format!("M{x:.1} {:.1}", y + 7.0);
                canvas.path(class, &format!("{top}{arc} 1 {width:.1} 0v{side:.1}{arc} 1 -{width:.1} 0Z"));
                canvas.path("inner", &format!("{top}{arc} 0 {width:.1} 0m-{width:.1} 5{arc} 0 {width:.1} 0"));
            }
            Form::Bracket => canvas.path("inner", &format!("M{:.1} {y:.1}h-12v{height:.1}h12", x + 12.0)),
            Form::Envelope => canvas.symbol(class, symbols::MESSAGE, centre, width / 18.0),
        }
    }

    /// For a label that has no place: below the shape, unless an edge leaves there.
    fn free_place(&self, edges: &[Edge]) -> Rect {
        let (area, centre, lines) = (self.area, self.area.centre(), text::wrap(&self.label, LABEL_WIDTH + 8.0));
        let ends = || edges.iter().flat_map(|edge| edge.points.first().into_iter().chain(edge.points.last()));
        let is_free = |y: f64| ends().all(|end| end.distance(point(centre.x, y)) > 6.0);
        let top = if is_free(area.bottom()) {
            point(centre.x, area.bottom() + 5.0)
        } else if self.form == Form::Diamond && is_free(area.y) {
            point(centre.x, area.y - 5.0 - lines.len() as f64 * LINE)
        } else {
            point(centre.x - 7.0 - text::widest(&lines) / 2.0, area.bottom() + 1.0)
        };
        Rect::around(top, LABEL_WIDTH, 0.0)
    }

    fn caption(&self, canvas: &mut Canvas, edges: &[Edge]) {
        let (area, label) = (self.area, &self.label);
        let one_line = |width| text::clipped(text::wrap(&label.replace('\n', " "), width), 1);
        match self.form {
            Form::Lane { is_horizontal } => {
                let (width, height) = if is_horizontal { (HEADER, area.height) } else { (area.width, HEADER) };
                let header = Rect { width, height, ..area };
                if self.classes.contains(&"pool") {
                    canvas.rect("header", header, 0.0);
                }
                if is_horizontal { canvas.text_upright(label, header) } else { canvas.text_in(label, header, "") }
            }
            Form::Folder => canvas.lines(&one_line(area.width - 50.0), point(area.x + 30.0, area.y - 18.0), "start"),
            Form::Bracket => {
                canvas.lines(&text::wrap(label, area.width.max(60.0) - 6.0), point(area.x + 5.0, area.y + 4.0), "start")
            }
            _ if self.is_container => {
                canvas.lines(&one_line(area.width - 24.0), point(area.x + 14.0, area.y + 7.0), "start")
            }
            _ if label.is_empty() => {}
            _ if self.has_label_outside() => {
                outside(canvas, label, self.label_area.unwrap_or_else(|| self.free_place(edges)))
            }
            _ => {
                // A long name moves down a little, to keep clear of the symbol.
                let lines = text::wrap(label, area.width - 8.0).len() as f64;
                let spare = (area.height - lines * LINE) / 2.0;
                let shift = if self.symbol.is_some() { (21.0 - spare).min(spare - 2.0).max(0.0) } else { 0.0 };
                canvas.text_in(label, Rect { y: area.y + shift, ..area }, "");
            }
        }
    }
}

/// A label that stands by itself. Editors measure with their own fonts, so its width is only a hint.
fn outside(canvas: &mut Canvas, label: &str, area: Rect) {
    let lines = text::clipped(text::wrap(label, (area.width * 1.1 + 6.0).max(72.0)), 8);
    canvas.lines(&lines, point(area.centre().x, area.y), "outside");
}

impl Edge {
    fn draw(&self, canvas: &mut Canvas) {
        let mut points = self.points.clone();
        if !self.is_curved {
            points.dedup();
        }
        let ([first, second, ..], [.., before, last]) = (&points[..], &points[..]) else { return };
        let middle = self.middle();
        canvas.open(format!("edge {}", self.class).trim_end(), &self.id, Rect::around(middle, 0.0, 0.0), &self.id);
        points.iter().for_each(|point| canvas.cover(Rect::around(*point, 0.0, 0.0)));
        let at = |point: Point| format!("{:.1} {:.1}", point.x, point.y);
        let mut data = format!("M{}", at(*first));
        if self.is_curved {
            data.extend(points[1..].chunks_exact(3).map(|it| format!("C{} {} {}", at(it[0]), at(it[1]), at(it[2]))));
        } else {
            for bend in points.windows(3) {
                let radius = (bend[1].distance(bend[0]).min(bend[1].distance(bend[2])) / 2.0).min(6.0);
                let [from, to] = [bend[0], bend[2]].map(|other| at(bend[1].towards(other, radius)));
                data += &format!("L{from}Q{} {to}", at(bend[1]));
            }
            data += &format!("L{}", at(*last));
        }
        canvas.path("line", &data);
        self.tail.draw(canvas, *first, *second);
        self.head.draw(canvas, *last, *before);
        let lines = text::wrap(&self.label, LABEL_WIDTH);
        let height = lines.len() as f64 * LINE;
        let beside = match points.windows(2).any(|it| it[0].x == middle.x && it[1].x == middle.x) {
            true => point(middle.x + text::widest(&lines) / 2.0 + 6.0, middle.y - height / 2.0),
            false => point(middle.x, middle.y - height - 3.0),
        };
        outside(canvas, &self.label, self.label_area.unwrap_or(Rect::around(beside, LABEL_WIDTH - 8.0, 0.0)));
        canvas.close();
    }

    /// Half way along its longest stretch.
    fn middle(&self) -> Point {
        let stops: Vec<_> = self.points.iter().step_by(if self.is_curved { 3 } else { 1 }).collect();
        let stretches = stops.windows(2).map(|it| (it[0].distance(*it[1]), it));
        let longest = stretches.max_by(|one, other| one.0.total_cmp(&other.0));
        longest.map_or(*stops[0], |(length, ends)| ends[0].towards(*ends[1], length / 2.0))
    }
}

impl Tip {
    fn draw(self, canvas: &mut Canvas, end: Point, inward: Point) {
        let unit = end.towards(inward, 1.0);
        let (dx, dy) = (unit.x - end.x, unit.y - end.y);
        let at = |along: f64, across: f64| (end.x + dx * along - dy * across, end.y + dy * along + dx * across);
        let arrow = [at(9.0, 4.0), at(0.0, 0.0), at(9.0, -4.0)];
        match self {
            Tip::None => {}
            Tip::Arrow => canvas.polygon("tip", &arrow),
            Tip::HollowArrow => canvas.polygon("tip hollow", &arrow),
            Tip::OpenArrow => canvas.polygon("tip", &[arrow[0], arrow[1], arrow[2], arrow[1]]),
            Tip::Ring => canvas.rect("tip hollow", Rect::around(end.towards(inward, 3.0), 7.0, 7.0), 3.5),
            Tip::Slash => canvas.polygon("tip", &[at(6.0, 5.0), at(13.0, -5.0)]),
            Tip::Diamond => canvas.polygon("tip hollow", &[at(0.0, 0.0), at(7.0, 4.5), at(14.0, 0.0), at(7.0, -4.5)]),
        }
    }
}
