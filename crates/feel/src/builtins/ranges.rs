//! How points and ranges lie to one another.

use super::{Arguments, Builtin, Outcome, builtin, require, valid};
use crate::range::Range;
use crate::{Flavour, order};
use runthrough_core::Value;
use std::cmp::Ordering;

const ANY: &str = "point1,point2|point,range|range,point|range1,range2";
const RANGES: &str = "range1,range2";
const INSIDE: &str = "point,range|range1,range2";
const AROUND: &str = "range,point|range1,range2";

pub(super) static ALL: &[Builtin] = &[
    builtin("before", ANY, |_, a| lie(a, 0).map(|l| l.end_start.is_lt().into())),
    builtin("after", ANY, |_, a| lie(a, 1).map(|l| l.end_start.is_lt().into())),
    builtin("meets", RANGES, |_, a| ranges(a, 0).map(|l| l.end_start.is_eq().into())),
    builtin("met by", RANGES, |_, a| ranges(a, 1).map(|l| l.end_start.is_eq().into())),
    builtin("overlaps", RANGES, |_, a| ranges(a, 0).map(|l| (l.end_start.is_ge() && l.start_end.is_le()).into())),
    builtin("overlaps before", RANGES, |_, a| ranges(a, 0).map(overlaps_before)),
    builtin("overlaps after", RANGES, |_, a| ranges(a, 1).map(overlaps_before)),
    builtin("finishes", INSIDE, |_, a| inside(a, 0).map(|l| (l.ends.is_eq() && l.starts.is_ge()).into())),
    builtin("finished by", AROUND, |_, a| inside(a, 1).map(|l| (l.ends.is_eq() && l.starts.is_ge()).into())),
    builtin("during", INSIDE, |_, a| inside(a, 0).map(|l| (l.starts.is_ge() && l.ends.is_le()).into())),
    builtin("includes", AROUND, |_, a| inside(a, 1).map(|l| (l.starts.is_ge() && l.ends.is_le()).into())),
    builtin("starts", INSIDE, |_, a| inside(a, 0).map(|l| (l.starts.is_eq() && l.ends.is_le()).into())),
    builtin("started by", AROUND, |_, a| inside(a, 1).map(|l| (l.starts.is_eq() && l.ends.is_le()).into())),
    builtin("coincides", "point1,point2|range1,range2", |_, a| {
        require(is_range(a, 0) == is_range(a, 1))?;
        lie(a, 0).map(|l| (l.starts.is_eq() && l.ends.is_eq()).into())
    }),
];

/// An end of a range. One that is not included lies a hair inside its value.
#[derive(Clone, Copy)]
struct End<'a> {
    /// `None` where the range has no end on this side.
    value: Option<&'a Value>,
    /// Which way the range lies from here, if the value is not included.
    nudge: i8,
}

/// The order of the first argument's ends to the second's.
struct Lie {
    starts: Ordering,
    ends: Ordering,
    end_start: Ordering,
    start_end: Ordering,
}

fn is_range(a: Arguments<'_>, index: usize) -> bool {
    a.value(index).as_object::<Range>().is_some()
}

/// A point is a range of one value.
fn ends(value: &Value) -> [End<'_>; 2] {
    let Some(range) = value.as_object::<Range>() else { return [End { value: Some(value), nudge: 0 }; 2] };
    [(&range.start, range.start_included, 1), (&range.end, range.end_included, -1)].map(|(value, included, inward)| {
        End {
            value: Some(value).filter(|value| !value.is_null() || range.comparison.is_none()),
            nudge: if included { 0 } else { inward },
        }
    })
}

fn order_ends(left: End<'_>, right: End<'_>, flavour: Flavour) -> Outcome<Ordering> {
    let far = |end: End<'_>| if end.value.is_some() { 0 } else { -end.nudge };
    match left.value.zip(right.value) {
        Some((a, b)) => Ok(valid(order(a, b, flavour))?.then(left.nudge.cmp(&right.nudge))),
        None => Ok(far(left).cmp(&far(right))),
    }
}

/// Takes the argument at `first` for the first, and the other for the second.
fn lie(a: Arguments<'_>, first: usize) -> Outcome<Lie> {
    let ([start, end], [other_start, other_end]) = (ends(a.value(first)), ends(a.value(1 - first)));
    Ok(Lie {
        starts: order_ends(start, other_start, a.flavour)?,
        ends: order_ends(end, other_end, a.flavour)?,
        end_start: order_ends(end, other_start, a.flavour)?,
        start_end: order_ends(start, other_end, a.flavour)?,
    })
}

fn inside(a: Arguments<'_>, first: usize) -> Outcome<Lie> {
    require(is_range(a, 1 - first)).and_then(|()| lie(a, first))
}

fn ranges(a: Arguments<'_>, first: usize) -> Outcome<Lie> {
    require(is_range(a, first)).and_then(|()| inside(a, first))
}

fn overlaps_before(lie: Lie) -> Value {
    (lie.starts.is_lt() && lie.end_start.is_ge() && lie.ends.is_le()).into()
}
