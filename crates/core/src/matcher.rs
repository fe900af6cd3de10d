//! Tests on values, as suites write them.

use crate::{Cell, Decimal, Given, Name, Temporal, Time, Value, Vars};
use std::cmp::Ordering;
use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub enum Matcher {
    /// Deep equality: numbers by their value, JSON by its content, and null like absence.
    Equal(Value),
    /// The same for a value that depends on the clock or on an example row.
    Later(Given),
    /// The same, but numbers may differ by this much.
    Near(Value, f64),
    /// A list whose elements match these in order.
    List(Vec<Matcher>),
    /// A map whose entries match these, and whose other entries are null.
    Map(Vec<(Name, Matcher)>),
    All(Vec<Matcher>),
    Not(Box<Matcher>),
    In(Vec<Matcher>),
    Compare(Comparison, Given),
    /// An element, a substring or a sub-map.
    Contains(Box<Matcher>),
    /// Some of a map's entries or of a list's elements.
    Subset(Box<Matcher>),
    Unordered(Vec<Matcher>),
    Size(Box<Matcher>),
    Matches(Pattern),
    Exists(bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    AtLeast,
    Greater,
}

/// A regular expression that may match anywhere in a text.
#[derive(Debug, Clone)]
pub struct Pattern(regex::Regex);

impl Pattern {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn new(text: &str) -> Result<Pattern, String> {
        regex::Regex::new(text).map(Pattern).map_err(|error| error.to_string())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Matcher {
    /// `actual` is `None` for a missing variable; `now` is what `$now` counts from.
    pub fn matches(&self, actual: Option<&Value>, now: Time) -> bool {
        let value = actual.map_or(&Value::Null, Value::plain);
        match self {
            Matcher::Equal(expected) => equal(expected, value, 0.0),
            Matcher::Later(given) => known(given, now).is_some_and(|expected| equal(&expected, value, 0.0)),
            Matcher::Near(expected, tolerance) => equal(expected, value, *tolerance),
            Matcher::List(matchers) => value.as_list().is_some_and(|items| {
                items.len() == matchers.len() && matchers.iter().zip(items).all(|(m, item)| m.matches(Some(item), now))
            }),
            Matcher::Map(matchers) => value.as_map().is_some_and(|entries| {
                let named = |name: &Name| matchers.iter().any(|(key, _)| key == name);
                self.is_within(value, now) && entries.iter().all(|(name, item)| item.is_null() || named(name))
            }),
            Matcher::All(matchers) => matchers.iter().all(|matcher| matcher.matches(actual, now)),
            Matcher::Not(matcher) => !matcher.matches(actual, now),
            Matcher::In(matchers) => matchers.iter().any(|matcher| matcher.matches(actual, now)),
            Matcher::Compare(comparison, bound) => {
                known(bound, now).and_then(|bound| order(value, bound.plain())).is_some_and(|it| comparison.allows(it))
            }
            Matcher::Contains(part) => match value {
                Value::List(items) => items.iter().any(|item| part.matches(Some(item), now)),
                Value::Text(text) | Value::Xml(text) => {
                    part.value(now).is_some_and(|part| part.as_str().is_some_and(|part| text.contains(part)))
                }
                Value::Map(_) => part.is_within(value, now),
                _ => false,
            },
            Matcher::Subset(part) => part.is_within(value, now),
            Matcher::Unordered(matchers) => value.as_list().is_some_and(|items| {
                pair_off(matchers.len(), items.len(), &|m, item| matchers[m].matches(Some(&items[item]), now))
            }),
            Matcher::Size(size) => {
                let length = match value {
                    Value::List(items) => items.len(),
                    Value::Map(entries) => entries.len(),
                    Value::Text(text) => text.chars().count(),
                    _ => return false,
                };
                size.matches(Some(&Value::integer(length as i64)), now)
            }
            Matcher::Matches(pattern) => {
                matches!(value, Value::Text(text) | Value::Xml(text) if pattern.0.is_match(text))
            }
            Matcher::Exists(exists) => actual.is_some() == *exists,
        }
    }

    /// The same with this row's cells in its slots.
    pub fn filled(&self, row: &[Cell]) -> Matcher {
        let all = |matchers: &[Matcher]| matchers.iter().map(|matcher| matcher.filled(row)).collect();
        let one = |matcher: &Matcher| Box::new(matcher.filled(row));
        match self {
            Matcher::Later(given) => match given.filled(row) {
                Given::Value(value) => Matcher::Equal(value),
                given => Matcher::Later(given),
            },
            Matcher::List(matchers) => Matcher::List(all(matchers)),
            Matcher::Map(entries) => Matcher::Map(entries.iter().map(|(k, m)| (k.clone(), m.filled(row))).collect()),
            Matcher::All(matchers) => Matcher::All(all(matchers)),
            Matcher::Not(matcher) => Matcher::Not(one(matcher)),
            Matcher::In(matchers) => Matcher::In(all(matchers)),
            Matcher::Compare(comparison, bound) => Matcher::Compare(*comparison, bound.filled(row)),
            Matcher::Contains(matcher) => Matcher::Contains(one(matcher)),
            Matcher::Subset(matcher) => Matcher::Subset(one(matcher)),
            Matcher::Unordered(matchers) => Matcher::Unordered(all(matchers)),
            Matcher::Size(matcher) => Matcher::Size(one(matcher)),
            Matcher::Equal(_) | Matcher::Near(..) | Matcher::Matches(_) | Matcher::Exists(_) => self.clone(),
        }
    }

    /// The one value that this stands for, if it has no operators.
    pub fn value(&self, now: Time) -> Option<Value> {
        match self {
            Matcher::Equal(value) => Some(value.clone()),
            Matcher::Later(given) => known(given, now),
            _ => None,
        }
    }

    /// Whether the entries or elements that this lists are among those of `whole`.
    fn is_within(&self, whole: &Value, now: Time) -> bool {
        match (self, whole) {
            (Matcher::Map(matchers), Value::Map(entries)) => {
                matchers.iter().all(|(name, matcher)| matcher.matches(entries.get(name), now))
            }
            (Matcher::List(matchers), Value::List(items)) => {
                matchers.iter().all(|matcher| items.iter().any(|item| matcher.matches(Some(item), now)))
            }
            _ => self.value(now).is_some_and(|part| match (part.plain(), whole) {
                (Value::Map(part), Value::Map(entries)) => covers(part, entries, 0.0),
                (Value::List(part), Value::List(items)) => {
                    part.iter().all(|expected| items.iter().any(|item| equal(expected, item, 0.0)))
                }
                _ => false,
            }),
        }
    }
}

impl Comparison {
    fn allows(self, ordering: Ordering) -> bool {
        match self {
            Comparison::Less => ordering.is_lt(),
            Comparison::AtMost => ordering.is_le(),
            Comparison::AtLeast => ordering.is_ge(),
            Comparison::Greater => ordering.is_gt(),
        }
    }
}

/// A variable or, if there is none of this name, what the path `order.items.0` leads to.
pub fn lookup<'v>(vars: &'v Vars, name: &str) -> Option<&'v Value> {
    vars.get(name).or_else(|| {
        let (variable, path) = name.split_once('.')?;
        path.split('.').try_fold(vars.get(variable)?, |value, part| match value.plain() {
            Value::List(items) => items.get(part.parse::<usize>().ok()?),
            value => value.as_map()?.get(part),
        })
    })
}

/// Whether each of `wanted` things can have one of `offered` things to itself, with none left over.
pub fn pair_off(wanted: usize, offered: usize, fits: &dyn Fn(usize, usize) -> bool) -> bool {
    // Kuhn's augmenting paths: a greedy choice could take the only thing that a later test accepts.
    fn place(one: usize, owners: &mut [Option<usize>], seen: &mut [bool], fits: &dyn Fn(usize, usize) -> bool) -> bool {
        let free = (0..owners.len()).find(|other| owners[*other].is_none() && fits(one, *other));
        let found = free.or_else(|| {
            (0..owners.len()).find(|&other| {
                !seen[other] && fits(one, other) && {
                    seen[other] = true;
                    owners[other].is_some_and(|owner| place(owner, owners, seen, fits))
                }
            })
        });
        found.map(|other| owners[other] = Some(one)).is_some()
    }
    if wanted != offered {
        return false;
    }
    if (0..wanted).all(|index| fits(index, index)) {
        return true;
    }
    let mut owners = vec![None; offered];
    (0..wanted).all(|one| place(one, &mut owners, &mut vec![false; offered], fits))
}

fn known(given: &Given, now: Time) -> Option<Value> {
    given.resolve(now, &mut |_| Err(())).ok()
}

fn equal(expected: &Value, actual: &Value, tolerance: f64) -> bool {
    match (expected.plain(), actual.plain()) {
        (Value::Text(a) | Value::Xml(a), Value::Text(b) | Value::Xml(b)) => a == b,
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| equal(a, b, tolerance))
        }
        (Value::Map(a), Value::Map(b)) => {
            covers(a, b, tolerance) && b.iter().all(|(name, value)| value.is_null() || a.contains(name))
        }
        // A suite has no other way to spell FEEL's times and durations.
        (Value::Text(text), Value::Temporal(temporal)) => text.parse::<Temporal>().is_ok_and(|it| it == **temporal),
        (Value::Date(time), other @ Value::Temporal(_)) => instant(other) == Some(*time),
        (a, b) => match (a.as_f64(), b.as_f64()) {
            (Some(x), Some(y)) => {
                order(a, b) == Some(Ordering::Equal) || (x - y).abs() < tolerance || (x.is_nan() && y.is_nan())
            }
            _ => a == b,
        },
    }
}

fn covers(part: &Vars, whole: &Vars, tolerance: f64) -> bool {
    part.iter().all(|(name, expected)| equal(expected, whole.get(name).unwrap_or(&Value::Null), tolerance))
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
        (Value::Date(_) | Value::Temporal(_), _) => Some(instant(a)?.cmp(&instant(b)?)),
        (Value::Double(_), _) | (_, Value::Double(_)) => a.as_f64()?.partial_cmp(&b.as_f64()?),
        (Value::Decimal(_), _) | (_, Value::Decimal(_)) => decimal(a)?.partial_cmp(&decimal(b)?),
        _ => Some(a.as_i64()?.cmp(&b.as_i64()?)),
    }
}

fn decimal(value: &Value) -> Option<Decimal> {
    match value {
        Value::Decimal(number) => Some(**number),
        _ => value.as_i64().map(Decimal::from),
    }
}

fn instant(value: &Value) -> Option<Time> {
    match value {
        Value::Date(time) => Some(*time),
        Value::Text(text) => text.parse().ok(),
        Value::Temporal(temporal) => temporal.instant(),
        _ => None,
    }
}

/// The matcher as a suite would spell it, for messages.
impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |matchers: &[Matcher]| matchers.iter().map(Matcher::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Matcher::Equal(value) | Matcher::Near(value, _) => value.fmt(f),
            Matcher::Later(given) => given.fmt(f),
            Matcher::List(matchers) => write!(f, "[{}]", list(matchers)),
            Matcher::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(name, matcher)| format!("{name}: {matcher}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
            Matcher::All(matchers) => {
                f.write_str(&matchers.iter().map(Matcher::to_string).collect::<Vec<_>>().join(" and "))
            }
            Matcher::Not(matcher) => write!(f, "{{$not: {matcher}}}"),
            Matcher::In(matchers) => write!(f, "{{$in: [{}]}}", list(matchers)),
            Matcher::Compare(Comparison::Less, bound) => write!(f, "{{$lt: {bound}}}"),
            Matcher::Compare(Comparison::AtMost, bound) => write!(f, "{{$lte: {bound}}}"),
            Matcher::Compare(Comparison::AtLeast, bound) => write!(f, "{{$gte: {bound}}}"),
            Matcher::Compare(Comparison::Greater, bound) => write!(f, "{{$gt: {bound}}}"),
            Matcher::Contains(matcher) => write!(f, "{{$contains: {matcher}}}"),
            Matcher::Subset(matcher) => write!(f, "{{$subset: {matcher}}}"),
            Matcher::Unordered(matchers) => write!(f, "{{$unordered: [{}]}}", list(matchers)),
            Matcher::Size(matcher) => write!(f, "{{$size: {matcher}}}"),
            Matcher::Matches(pattern) => write!(f, "{{$matches: {:?}}}", pattern.0.as_str()),
            Matcher::Exists(exists) => write!(f, "{{$exists: {exists}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::pair_off;

    #[test]
    fn pairing_off_agrees_with_trying_every_order() {
        fn by_trial(one: usize, taken: u32, fits: &dyn Fn(usize, usize) -> bool) -> bool {
            one == 4
                || (0..4).any(|it| taken >> it & 1 == 0 && fits(one, it) && by_trial(one + 1, taken | 1 << it, fits))
        }
        for table in 0..1_u32 << 16 {
            let fits = |one: usize, other: usize| table >> (one * 4 + other) & 1 == 1;
            assert_eq!(pair_off(4, 4, &fits), by_trial(0, 0, &fits), "{table:016b}");
        }
    }
}
