//! The constructors and static methods that make a date or time.

use super::methods::{compose, fields, numbers, zone};
use super::moment::{Kind, Moment};
use super::zone::Zone;
use super::{Formatter, out_of_range, parse};
use crate::{Call, Raise, Res, Val};
use jiff::Timestamp;
use jiff::civil::{self, DateTime};

pub(super) fn call_static(kind: Kind, call: &Call) -> Res<Val> {
    let now = || Moment::at_millis(Kind::Instant, call.env.now().0);
    let in_zone = |moment: &Moment, id: &Val| Moment::absolute(kind, moment.at.timestamp(), zone(id, call)?);
    let moment = match call.shape() {
        ("new", _) if !kind.is_joda() => Err(Raise::NoMethod),
        ("now" | "new", []) => now()?.to(kind),
        ("now" | "new", [id]) if id.as_native::<Zone>().is_some() => in_zone(&now()?, id),
        ("new", [Val::Date(millis)]) => Moment::at_millis(kind, millis.get()),
        ("parse" | "new", [Val::Str(text) | Val::GString(text)]) => parse::iso(text, kind),
        ("parse", [text, formatter]) => call.native::<Formatter>(formatter)?.parse(&call.text(text)?, kind),
        ("parse", [text]) => parse::iso(&call.text(text)?, kind),
        ("new" | "ofEpochMilli", [millis]) => Moment::at_millis(kind, call.long(millis)?),
        ("ofEpochSecond", [seconds]) => {
            Moment::absolute(kind, Timestamp::from_second(call.long(seconds)?).map_err(out_of_range)?, Zone::utc())
        }
        ("ofEpochDay", [days]) => Moment::at_millis(kind, call.long(days)?.saturating_mul(86_400_000)),
        ("ofInstant", [instant, id]) => in_zone(call.native(instant)?, id),
        ("from", [other]) => call.native::<Moment>(other)?.holding(kind)?.to(kind),
        ("of" | "new", args) => {
            let (id, args) = match args.split_last() {
                Some((last, rest)) if last.as_native::<Zone>().is_some() => (zone(last, call)?, rest),
                _ => (Zone::utc(), args),
            };
            Moment::civil(kind, from_parts(kind, args, call)?, id)
        }
        _ => Err(Raise::NoMethod),
    };
    moment.map(Val::native)
}

/// From numbers, or from a local date and a local time.
fn from_parts(kind: Kind, args: &[Val], call: &Call) -> Res<DateTime> {
    if let (Some(date), Some(time)) =
        (args.first().and_then(Val::as_native::<Moment>), args.last().and_then(Val::as_native::<Moment>))
    {
        return Ok(date.at.date().to_datetime(time.at.time()));
    }
    let (mut all, given) = (fields(civil::date(1970, 1, 1).into()), numbers(args, call)?);
    let (place, counts) = match kind {
        Kind::YearMonth => (0, 2..=2),
        Kind::Date | Kind::JodaDate => (0, 3..=3),
        Kind::Time => (3, 2..=4),
        Kind::Offset | Kind::Zoned => (0, 7..=7),
        _ => (0, 5..=7),
    };
    if !counts.contains(&given.len()) {
        return Err(Raise::Mismatch);
    }
    all[place..][..given.len()].copy_from_slice(&given);
    all[6] = all[6].saturating_mul(if kind.is_joda() { 1_000_000 } else { 1 });
    compose(all)
}
