//! `agents`: their arrivals and states.

use super::{Calendars, hours, read_deeds, required};
use crate::model::{Agents, Deed, Pace, State, Transition};
use runthrough_core::{Delay, Period};
use runthrough_scenario::{Read, Reader, suggestion};
use runthrough_source::yaml::{Entry, Kind, Node};

pub(super) fn read(reader: &mut Reader, entry: &Entry, calendars: &Calendars, deeds: &mut Vec<Deed>) -> Read<Agents> {
    let node = reader.keyed(&entry.value, "an agent", &["calendar", "arrivals", "states", "description"])?;
    let arrivals = required(reader, &node, "arrivals", "arrivals: {rate: 10/h}")?;
    let arrivals = reader.keyed(arrivals, "`arrivals`", &["rate", "every", "count"])?;
    let count = reader.optional(&arrivals, "count", |reader, node| reader.number(node, "a number of agents"))?;
    let pace = match (arrivals.get("rate"), arrivals.get("every"), count) {
        (Some(rate), None, _) => Pace::Rate(ramp(reader, rate)?),
        (None, Some(gap), _) => Pace::Every(reader.delay(gap)?),
        (None, None, Some(_)) => Pace::AllAtOnce,
        _ => {
            let error = reader.error(&arrivals, "arrivals have a `rate` or an `every`, or only a `count`");
            return Err(error.remedy("give one of them"));
        }
    };
    let named = reader.entries(required(reader, &node, "states", "states: {begin: {steps: [{start: KEY}]}}")?)?;
    let (first_deed, mut states) = (deeds.len(), Vec::new());
    for Entry { value, .. } in &named {
        let first = deeds.len();
        if !value.is_null() {
            reader.keyed(value, "a state", &["steps", "next", "description"])?;
        }
        for step in reader.optional(value, "steps", Reader::list)?.unwrap_or_default().iter() {
            deeds.extend(read_deeds(reader, step, &entry.key)?);
        }
        let next = reader.optional(value, "next", |reader, list| transitions(reader, list, &named))?;
        states.push(State { deeds: first..deeds.len(), next: next.unwrap_or_default() });
    }
    if deeds.len() == first_deed {
        return Err(reader.error(&node, format!("`{}` does nothing", entry.key)).remedy("give a state `steps`"));
    }
    if let Some(Entry { key, start, .. }) = first_unreached(&states).map(|state| &named[state]) {
        let error = reader.at(*start).error(format!("no agent gets to the state `{key}`"));
        return Err(error.remedy(format!("agents begin in `{}`; add a `next` that leads here", named[0].key)));
    }
    let hours = hours(reader, &node, calendars)?;
    Ok(Agents { name: entry.key.clone(), place: reader.at(entry.start), hours, pace, count, states })
}

fn first_unreached(states: &[State]) -> Option<usize> {
    let (mut reached, mut ahead) = (vec![false; states.len()], vec![0]);
    while let Some(state) = ahead.pop() {
        if !std::mem::replace(&mut reached[state], true) {
            ahead.extend(states[state].next.iter().map(|transition| transition.to));
        }
    }
    reached.iter().position(|is_reached| !is_reached)
}

fn transitions(reader: &mut Reader, list: &Node, states: &[Entry]) -> Read<Vec<Transition>> {
    let mut transitions = Vec::new();
    for node in reader.one_or_more(list)?.iter() {
        let target = match node.text() {
            Some(_) => node,
            None => reader.keyed(node, "a transition", &["to", "weight", "delay"]).and(required(
                reader,
                node,
                "to",
                "to: STATE",
            ))?,
        };
        let name = reader.text(target)?;
        let to = states.iter().position(|state| state.key == name).ok_or_else(|| {
            let remedy = suggestion(&name, states.iter().map(|state| state.key.as_str()), "states");
            reader.error(target, format!("there is no state `{name}`")).remedy(remedy)
        })?;
        let weight = reader.optional(node, "weight", Reader::weight)?.unwrap_or(1.0);
        let delay = reader.optional(node, "delay", Reader::delay)?.unwrap_or(Delay::Fixed(0));
        transitions.push(Transition { to, weight, delay });
    }
    if !transitions.is_empty() {
        reader.some_weight(list, transitions.iter().map(|transition| transition.weight))?;
    }
    Ok(transitions)
}

fn ramp(reader: &mut Reader, node: &Node) -> Read<Vec<(i64, f64)>> {
    let Some(entries) = node.map().filter(|entries| !entries.is_empty()) else {
        return Ok(vec![(0, rate(reader, node)?)]);
    };
    let mut points: Vec<(i64, f64)> = Vec::new();
    for entry in entries {
        let kind = Kind::Scalar { text: entry.key.clone(), plain: true };
        let key = Node { start: entry.start, end: entry.start, tag: None, kind };
        let time = reader.millis(&key)?;
        if points.last().is_some_and(|(earlier, _)| *earlier >= time) {
            return Err(reader.error(&key, "this is not after the time before it").remedy("list the times in order"));
        }
        points.push((time, rate(reader, &entry.value)?));
    }
    Ok(points)
}

/// `29/h` or `5/10m`, per millisecond.
fn rate(reader: &mut Reader, node: &Node) -> Read<f64> {
    let text = reader.text(node)?;
    let rate = text.split_once('/').and_then(|(count, unit)| {
        let count: f64 = count.trim().parse().ok().filter(|count: &f64| count.is_finite() && *count >= 0.0)?;
        let unit = unit.trim().to_lowercase();
        let period: Period = unit.parse().or_else(|_| format!("1{unit}").parse()).ok()?;
        (period.months == 0 && period.millis > 0).then(|| count / period.millis as f64)
    });
    rate.or((text == "0").then_some(0.0)).ok_or_else(|| {
        reader.error(node, format!("`{text}` is not a rate")).remedy("write it as 29/h, 0.5/s, 200/d or 5/10m")
    })
}
