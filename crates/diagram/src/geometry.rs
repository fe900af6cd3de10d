//! Points and rectangles, with y growing downwards.

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn distance(self, other: Point) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The point that lies so far from this one in the direction of the other.
    pub fn towards(self, other: Point, length: f64) -> Point {
        let share = length / self.distance(other).max(f64::EPSILON);
        point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Rect {
        Rect { x, y, width, height }
    }

    pub fn around(centre: Point, width: f64, height: f64) -> Rect {
        Rect::new(centre.x - width / 2.0, centre.y - height / 2.0, width, height)
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        point(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn grown(self, margin: f64) -> Rect {
        Rect::around(self.centre(), (self.width + 2.0 * margin).max(0.0), (self.height + 2.0 * margin).max(0.0))
    }

    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Rect::new(x, y, self.right().max(other.right()) - x, self.bottom().max(other.bottom()) - y)
    }

    pub fn contains(self, point: Point) -> bool {
        (self.x..=self.right()).contains(&point.x) && (self.y..=self.bottom()).contains(&point.y)
    }

    /// Where the line from the centre to this point crosses the border.
    pub fn border_towards(self, other: Point) -> Point {
        let centre = self.centre();
        let (across, down) = (other.x - centre.x, other.y - centre.y);
        let share = (self.width / 2.0 / across.abs()).min(self.height / 2.0 / down.abs()).min(1.0);
        point(centre.x + across * share, centre.y + down * share)
    }
}
