//! Writing SVG, and keeping track of how far it reaches.

use crate::geometry::{Point, Rect, point};
use crate::text::{self, LINE};
use runthrough_source::xml;

const MARGIN: f64 = 24.0;

#[derive(Default)]
pub struct Canvas {
    body: String,
    reach: Option<Rect>,
}

/// XML has no way to write most control characters.
fn escaped(text: &str) -> String {
    xml::escaped(&text.replace(|letter| matches!(letter, '\0'..' ' | '\u{fffe}' | '\u{ffff}'), " "))
}

impl Canvas {
    pub fn cover(&mut self, area: Rect) {
        self.reach = Some(self.reach.map_or(area, |reach| reach.union(area)));
    }

    /// Begins the group of a model's element. `area` is where a page may put pins.
    pub fn open(&mut self, class: &str, id: &str, area: Rect, tooltip: &str) {
        self.cover(area);
        let Rect { x, y, width, height } = area;
        let (id, tooltip) = (escaped(id), escaped(tooltip));
        self.body += &format!(
            r#"<g class="{class}" data-id="{id}" data-box="{x:.0} {y:.0} {width:.0} {height:.0}"><title>{tooltip}</title>"#
        );
    }

    pub fn close(&mut self) {
        self.body += "</g>";
    }

    pub fn path(&mut self, class: &str, data: &str) {
        self.body += &format!(r#"<path class="{class}" d="{data}"/>"#);
    }

    pub fn polygon(&mut self, class: &str, corners: &[(f64, f64)]) {
        let corners: Vec<_> = corners.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        self.path(class, &format!("M{}Z", corners.join("L")));
    }

    pub fn rect(&mut self, class: &str, area: Rect, radius: f64) {
        self.cover(area);
        let Rect { x, y, width, height } = area;
        self.body += &format!(
            r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius:.1}"/>"#
        );
    }

    /// A symbol's path is drawn around the origin, about 20 wide.
    pub fn symbol(&mut self, class: &str, data: &str, centre: Point, scale: f64) {
        let Point { x, y } = centre;
        self.body +=
            &format!(r#"<path class="{class}" transform="translate({x:.1} {y:.1})scale({scale:.2})" d="{data}"/>"#);
    }

    /// Lines downwards from `top`, which is their left end if the class says `start`, and else their middle.
    pub fn lines(&mut self, lines: &[String], top: Point, class: &str) {
        let width = text::widest(lines);
        let left = if class.contains("start") { top.x } else { top.x - width / 2.0 };
        for (row, line) in lines.iter().enumerate() {
            let (x, y) = (top.x, top.y + row as f64 * LINE);
            self.cover(Rect::new(left, y, width, LINE));
            self.body += &format!(r#"<text class="{class}" x="{x:.1}" y="{:.1}">{}</text>"#, y + 11.0, escaped(line));
        }
    }

    /// Text in the middle of an area, cut off where it would overflow.
    pub fn text_in(&mut self, text: &str, area: Rect, class: &str) {
        let lines = text::clipped(text::wrap(text, area.width - 8.0), (area.height / LINE) as usize);
        self.lines(&lines, point(area.centre().x, area.centre().y - lines.len() as f64 * LINE / 2.0), class);
    }

    /// Like [`text_in`](Self::text_in), but reading upwards.
    pub fn text_upright(&mut self, text: &str, area: Rect) {
        let (centre, reach) = (area.centre(), self.reach);
        self.body += &format!(r#"<g transform="rotate(-90 {:.1} {:.1})">"#, centre.x, centre.y);
        self.text_in(text, Rect::around(centre, area.height, area.width), "");
        self.reach = reach;
        self.close();
    }

    pub fn finish(self) -> String {
        let Rect { x, y, width, height } = self.reach.unwrap_or_default().grown(MARGIN);
        let view = format!("{x:.0} {y:.0} {width:.0} {height:.0}");
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" class="diagram" viewBox="{view}">{}</svg>"#, self.body)
    }
}
