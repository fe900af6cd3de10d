//! Drawing an edge, with its tips and its label.

use super::{Edge, LABEL_WIDTH, Tip, outside};
use crate::geometry::{Point, Rect, point};
use crate::svg::Canvas;
use crate::text::{self, LINE};

impl Edge {
    pub(super) fn draw(&self, canvas: &mut Canvas) {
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
    pub(super) fn draw(self, canvas: &mut Canvas, end: Point, inward: Point) {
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
