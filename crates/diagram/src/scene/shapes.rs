//! Drawing a shape, with its symbols and its label.

use super::{Edge, Form, LABEL_WIDTH, Shape, outside};
use crate::geometry::{Rect, point};
use crate::svg::Canvas;
use crate::symbols;
use crate::text::{self, LINE};

const HEADER: f64 = 30.0;

impl Shape {
    pub fn new(form: Form, classes: &[&'static str]) -> Shape {
        Shape { form, classes: classes.to_vec(), ..Shape::default() }
    }

    pub fn has_label_outside(&self) -> bool {
        matches!(self.form, Form::Circle | Form::Diamond | Form::Document | Form::Cylinder | Form::Envelope)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, edges: &[Edge]) {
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
