//! `Collectors`.

use super::collection::without_null;
use crate::{Call, Env, List, ListKind, Map, MapKind, Native, Raise, Res, Val, lang};
use std::rc::Rc;
use std::slice::from_ref;

/// The method of `Collectors` that made it, and that method's arguments.
pub(super) struct Collector {
    name: &'static str,
    args: List,
}

const COLLECTORS: [&str; 17] = [
    "toList",
    "toUnmodifiableList",
    "toSet",
    "toCollection",
    "toMap",
    "joining",
    "counting",
    "mapping",
    "groupingBy",
    "partitioningBy",
    "summingInt",
    "summingLong",
    "summingDouble",
    "averagingInt",
    "averagingLong",
    "averagingDouble",
    "collectingAndThen",
];

pub(super) fn call_static(call: &Call) -> Res<Val> {
    let name = COLLECTORS.into_iter().find(|name| *name == call.name).ok_or(Raise::NoMethod)?;
    Ok(Val::native(Collector { name, args: List::new(ListKind::Immutable, call.args.to_vec()) }))
}

/// Adds numbers in the type of `zero`.
pub(super) fn sum(zero: &Val, numbers: &[Val]) -> Res<Val> {
    numbers.iter().try_fold(zero.clone(), |total, number| {
        let sum = match total {
            Val::Int(total) => number.int_value().map(|number| total.wrapping_add(number).into()),
            Val::Long(total) => number.long_value().map(|number| total.wrapping_add(number).into()),
            _ => total.double_value().zip(number.double_value()).map(|(total, number)| (total + number).into()),
        };
        sum.ok_or_else(|| Raise::cast(number, "java.lang.Number"))
    })
}

pub(super) fn average(numbers: &[Val]) -> Res<Option<Val>> {
    let total = sum(&Val::Double(0.0), numbers)?.double_value();
    Ok(total.filter(|_| !numbers.is_empty()).map(|total| (total / numbers.len() as f64).into()))
}

fn downstream(collector: Option<&Val>, items: Vec<Val>, env: &Env) -> Res<Val> {
    let Some(collector) = collector else { return Ok(items.into()) };
    env.nest(|| collector.as_native::<Collector>().ok_or(Raise::NoMethod)?.collect(items, env))
}

impl Collector {
    pub fn collect(&self, items: Vec<Val>, env: &Env) -> Res<Val> {
        let args = self.args.to_vec();
        let mapped = |change: &Val| items.iter().map(|item| env.apply(change, from_ref(item))).collect::<Res<Vec<_>>>();
        Ok(match (self.name, &args[..]) {
            ("toList", []) => items.into(),
            ("toUnmodifiableList", []) => Val::collection(ListKind::Immutable, without_null(items)?),
            ("toSet", []) => Val::collection(ListKind::Set(MapKind::Hash), items),
            ("toCollection", [make]) => {
                let collection = env.apply(make, &[])?;
                env.try_call(&collection, "addAll", &[items.into()]).map(|_| collection)?
            }
            ("counting", []) => (items.len() as i64).into(),
            ("joining", [] | [_] | [_, _, _]) => {
                let text = |index: usize| args.get(index).map(Val::text).unwrap_or_default();
                let call = Call { env, this: &Val::Null, name: "join", args: &[text(0).into(), items.into()] };
                format!("{}{}{}", text(1), lang::string::call_static("String", &call)?, text(2)).into()
            }
            ("mapping", [change, next]) => downstream(Some(next), mapped(change)?, env)?,
            ("collectingAndThen", [first, finish]) => env.apply(finish, &[downstream(Some(first), items, env)?])?,
            ("summingInt", [number]) => sum(&Val::Int(0), &mapped(number)?)?,
            ("summingLong", [number]) => sum(&Val::Long(0), &mapped(number)?)?,
            ("summingDouble", [number]) => sum(&Val::Double(0.0), &mapped(number)?)?,
            ("averagingInt" | "averagingLong" | "averagingDouble", [number]) => {
                average(&mapped(number)?)?.unwrap_or(Val::Double(0.0))
            }
            ("toMap", [key, value] | [key, value, _]) => {
                let map = Map::new(MapKind::Hash, []);
                for (key, value) in mapped(key)?.into_iter().zip(mapped(value)?) {
                    let value = match (map.get(&key), args.get(2)) {
                        _ if value.is_null() => return Err(Raise::bare("java.lang.NullPointerException")),
                        (None, _) => value,
                        (Some(former), Some(merge)) => env.apply(merge, &[former, value])?,
                        (Some(former), None) => {
                            let message =
                                format!("Duplicate key {key} (attempted merging values {former} and {value})");
                            return Err(Raise::new("java.lang.IllegalStateException", message));
                        }
                    };
                    map.put(key, value)?;
                }
                Val::Map(Rc::new(map))
            }
            ("groupingBy" | "partitioningBy", [key] | [key, _]) => {
                let parts = self.name == "partitioningBy";
                let both = [false, true].into_iter().filter(|_| parts).map(|side| (side.into(), Val::list([])));
                let groups = Map::new(MapKind::Linked, both);
                let keys = if parts { mapped(key)? } else { without_null(mapped(key)?)? };
                for (key, item) in keys.into_iter().zip(&items) {
                    let key = if parts { key.is_truthy().into() } else { key };
                    match groups.get(&key) {
                        Some(Val::List(group)) => _ = group.push(item.clone())?,
                        _ => _ = groups.put(key, Val::list([item.clone()]))?,
                    }
                }
                let finish = |(key, group): (Val, Val)| {
                    Ok((
                        key,
                        downstream(args.get(1), group.as_list().map(|group| group.to_vec()).unwrap_or_default(), env)?,
                    ))
                };
                Val::map_of(
                    if parts { MapKind::Linked } else { MapKind::Hash },
                    groups.pairs().into_iter().map(finish).collect::<Res<Vec<_>>>()?,
                )
            }
            _ => return Err(Raise::unsupported(format_args!("Collectors.{} with these arguments", self.name))),
        })
    }
}

impl Native for Collector {
    fn class(&self) -> &'static str {
        "java.util.stream.Collector"
    }

    fn call(&self, _: &Call) -> Res<Val> {
        Err(Raise::NoMethod)
    }
}
