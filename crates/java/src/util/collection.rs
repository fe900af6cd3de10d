//! Lists, sets and arrays, their iterators, and `Arrays` and `Collections`.

use super::cursor::{Cursor, for_each};
use super::{function, stream};
use crate::{Call, Language, List, ListKind, MapKind, Raise, Res, Val};
use std::cmp::Ordering;
use std::rc::Rc;

pub fn no_such_element() -> Raise {
    Raise::bare("java.util.NoSuchElementException")
}

pub fn concurrent_change() -> Raise {
    Raise::bare("java.util.ConcurrentModificationException")
}

/// What `List.of` and its kin take: anything but null.
pub(super) fn without_null(items: Vec<Val>) -> Res<Vec<Val>> {
    if items.iter().any(Val::is_null) { Err(Raise::bare("java.lang.NullPointerException")) } else { Ok(items) }
}

/// `Set.of` and `Map.of` take no element or key twice.
pub(super) fn refuse_duplicates(keys: Vec<Val>) -> Res<()> {
    let seen = List::new(ListKind::Set(MapKind::Linked), Vec::new());
    for key in keys {
        if !seen.push(key.clone())? {
            return Err(Raise::illegal_argument(format!("duplicate element: {key}")));
        }
    }
    Ok(())
}

/// An index below `len`.
pub fn index_in(index: i32, len: usize) -> Res<usize> {
    usize::try_from(index).ok().filter(|index| *index < len).ok_or_else(|| {
        Raise::new("java.lang.IndexOutOfBoundsException", format!("Index {index} out of bounds for length {len}"))
    })
}

/// A stable sort that, unlike the standard one, takes an order that fails or contradicts itself.
pub fn sort<T>(mut items: Vec<T>, order: &mut dyn FnMut(&T, &T) -> Res<Ordering>) -> Res<Vec<T>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let right = items.split_off(items.len() / 2);
    let (mut left, right) = (sort(items, order)?.into_iter().peekable(), sort(right, order)?);
    let mut merged = Vec::with_capacity(left.len() + right.len());
    for item in right {
        while let Some(earlier) = left.peek()
            && order(&item, earlier)?.is_ge()
        {
            merged.extend(left.next());
        }
        merged.push(item);
    }
    merged.extend(left);
    Ok(merged)
}

pub fn retain(items: Vec<Val>, mut keep: impl FnMut(&Val) -> Res<bool>) -> Res<Vec<Val>> {
    items.into_iter().filter_map(|item| keep(&item).map(|kept| kept.then_some(item)).transpose()).collect()
}

pub(crate) fn call(list: &Rc<List>, call: &Call) -> Res<Val> {
    let env = call.env;
    if list.kind.is_array() {
        return if call.name == "clone" { Ok(Val::collection(list.kind, list.to_vec())) } else { Err(Raise::NoMethod) };
    }
    let indexed = list.kind.is_list();
    let index = |index: &Val| index_in(call.int(index)?, list.len());
    Ok(match call.shape() {
        ("size", []) => Val::count(list.len()),
        ("isEmpty", []) => list.is_empty().into(),
        ("get", [at]) if indexed => list.get(index(at)?).into(),
        ("set", [at, item]) if indexed => list.set(index(at)?, item.clone())?,
        ("add", [item]) => list.push(item.clone())?.into(),
        ("iterator" | "listIterator", []) => Val::native(Cursor::new(list.clone())),
        ("forEach", [action]) => for_each(&Cursor::new(list.clone()), action, env)?,
        ("contains", [item]) if matches!(list.kind, ListKind::Set(_) | ListKind::Range) => list.contains(item).into(),
        ("remove", [at @ Val::Int(_)]) if indexed => {
            env.bulk(list.len() - index(at)?)?;
            list.remove(index(at)?)?
        }
        ("remove", [at @ Val::Double(_)]) if indexed && env.language == Language::Nashorn => list.remove(index(at)?)?,
        _ => return env.bulk(list.len()).and_then(|()| call_on_all(list, call)),
    })
}

/// The methods whose work grows with the length.
fn call_on_all(list: &Rc<List>, call: &Call) -> Res<Val> {
    let env = call.env;
    let indexed = list.kind.is_list();
    let find = |wanted: &Val| list.items().iter().position(|item| item.equals(wanted));
    let others = |val: &Val| {
        let other = call.list(val)?;
        env.bulk(list.len() + other.len()).map(|()| other.to_vec())
    };
    let members = |val: &Val| others(val).map(|items| List::new(ListKind::Set(MapKind::Linked), items));
    let place = |at: &Val| index_in(call.int(at)?, list.len() + 1);
    Ok(match call.shape() {
        ("contains", [item]) => list.contains(item).into(),
        ("containsAll", [other]) => {
            let own = members(call.this)?;
            others(other)?.iter().all(|item| own.contains(item)).into()
        }
        ("indexOf", [item]) if indexed => Val::position(find(item)),
        ("lastIndexOf", [wanted]) if indexed => {
            Val::position(list.items().iter().rposition(|item| item.equals(wanted)))
        }
        ("add", [at, item]) if indexed => list.insert(place(at)?, vec![item.clone()])?.into(),
        ("addAll", [other]) => {
            others(other)?.into_iter().try_fold(false, |grown, item| Ok::<_, Raise>(list.push(item)? || grown))?.into()
        }
        ("addAll", [at, other]) if indexed => list.insert(place(at)?, others(other)?).map(|()| true)?.into(),
        ("remove", [item]) => find(item).map(|index| list.remove(index)).transpose()?.is_some().into(),
        ("removeAll" | "retainAll", [other]) => {
            let other = members(other)?;
            list.replace(retain(list.to_vec(), |item| Ok(other.contains(item) == (call.name == "retainAll")))?)?.into()
        }
        ("removeIf", [test]) => {
            list.replace(retain(list.to_vec(), |item| Ok(!env.test(test, std::slice::from_ref(item))?))?)?.into()
        }
        ("replaceAll", [change]) if indexed => {
            let changed = list.to_vec().into_iter().map(|item| env.apply(change, &[item])).collect::<Res<_>>()?;
            list.replace(changed).map(drop)?.into()
        }
        ("sort", [order]) if indexed => list.replace(function::sorted(list.to_vec(), order, env)?).map(drop)?.into(),
        ("sort", []) => return Err(Raise::Mismatch),
        ("clear", []) => list.clear()?.into(),
        ("subList", [from, to]) if indexed => {
            let (from, to) = (place(from)?, place(to)?);
            let backwards = || Raise::illegal_argument(format!("fromIndex({from}) > toIndex({to})"));
            Val::collection(ListKind::Part, list.items().get(from..to).ok_or_else(backwards)?.to_vec())
                .view_of(call.this)
        }
        ("toArray", []) => Val::collection(ListKind::OBJECTS, list.to_vec()),
        ("toArray", [Val::List(array)]) => Val::collection(array.kind, list.to_vec()),
        ("clone", []) if matches!(list.kind, ListKind::ArrayList | ListKind::Linked | ListKind::Set(_)) => {
            Val::collection(list.kind, list.to_vec())
        }
        ("stream" | "parallelStream", []) => stream::of(list.to_vec()),
        _ if list.kind == ListKind::Linked => return call_on_queue(list, call),
        _ => return Err(Raise::NoMethod),
    })
}

fn call_on_queue(list: &List, call: &Call) -> Res<Val> {
    let last = list.len().saturating_sub(1);
    match call.shape() {
        ("addFirst" | "push", [item]) => list.insert(0, vec![item.clone()]).map(Val::from),
        ("addLast" | "offer", [item]) => list.push(item.clone()).map(Val::from),
        ("peek" | "poll", []) if list.is_empty() => Ok(Val::Null),
        ("getFirst" | "getLast" | "removeFirst" | "removeLast" | "pop", []) if list.is_empty() => {
            Err(no_such_element())
        }
        ("getFirst" | "peek", []) => Ok(list.get(0).into()),
        ("getLast", []) => Ok(list.get(last).into()),
        ("removeFirst" | "poll" | "pop", []) => list.remove(0),
        ("removeLast", []) => list.remove(last),
        _ => Err(Raise::NoMethod),
    }
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let env = call.env;
    let items = |val: &Val| call.list(val).and_then(|list| env.bulk(list.len()).map(|()| list.to_vec()));
    let kind = match class {
        "ArrayList" => ListKind::ArrayList,
        "LinkedList" => ListKind::Linked,
        "HashSet" => ListKind::Set(MapKind::Hash),
        "LinkedHashSet" => ListKind::Set(MapKind::Linked),
        "TreeSet" => ListKind::Set(MapKind::Tree),
        "Set" => ListKind::Set(MapKind::Immutable),
        _ => ListKind::Immutable,
    };
    Ok(match (class, call.name, call.args) {
        ("List" | "Set", "of", args) => {
            let items = without_null(call.spread(args))?;
            if class == "Set" {
                refuse_duplicates(items.clone())?;
            }
            Val::collection(kind, items)
        }
        ("List" | "Set", "copyOf", [other]) => Val::collection(kind, without_null(items(other)?)?),
        ("Collections", "unmodifiableList", [other]) => Val::collection(kind, items(other)?).view_of(other),
        ("Arrays", "asList", [array @ Val::List(list)]) if list.kind.is_array() => {
            Val::collection(ListKind::Fixed, list.to_vec()).view_of(array)
        }
        ("Arrays", "asList", args) => Val::collection(ListKind::Fixed, call.spread(args)),
        ("Arrays", "toString", [array]) => Val::list(items(array)?).text().into(),
        ("Arrays", "stream", [array]) => stream::of_array(call.list(array)?),
        ("Arrays", "equals", [left, right]) => Val::list(items(left)?).equals(&items(right)?.into()).into(),
        ("Collections", "emptyList", []) | ("Collections", "singletonList", [_]) => {
            Val::collection(kind, call.args.to_vec())
        }
        ("Collections", "emptySet", []) | ("Collections", "singleton", [_]) => {
            Val::collection(ListKind::Set(MapKind::Immutable), call.args.to_vec())
        }
        ("Collections", "emptyMap", []) => Val::map_of(MapKind::Immutable, []),
        ("Collections", "singletonMap", [key, value]) => {
            Val::map_of(MapKind::Immutable, [(key.clone(), value.clone())])
        }
        ("Collections", "unmodifiableMap", [map]) => {
            Val::map_of(MapKind::Immutable, call.map(map)?.pairs()).view_of(map)
        }
        ("Collections", "reverseOrder", []) => function::call_static(call)?,
        ("Arrays" | "Collections", "sort", [list, order @ ..]) => {
            let sorted = function::sorted(items(list)?, order.first().unwrap_or(&Val::Null), env)?;
            call.list(list)?.replace(sorted).map(drop)?.into()
        }
        ("Collections", "reverse", [list]) => {
            call.list(list)?.replace(items(list)?.into_iter().rev().collect()).map(drop)?.into()
        }
        ("Collections", "max" | "min", [list, order @ ..]) => {
            function::extreme(items(list)?, order.first().unwrap_or(&Val::Null), call)?.ok_or_else(no_such_element)?
        }
        ("Collections", "frequency", [list, wanted]) => {
            Val::count(items(list)?.iter().filter(|item| item.equals(wanted)).count())
        }
        ("Collections", "addAll", [list, args @ ..]) => env.try_call(list, "addAll", &[call.spread(args).into()])?,
        (_, "new", [Val::List(array)]) if array.kind == ListKind::Script && env.language == Language::Graal => {
            return Err(env.no_such_method(class, "new", call.args));
        }
        ("Set", ..) => return Err(Raise::NoMethod),
        (_, "new", [] | [Val::Int(_)]) if kind != ListKind::Immutable => Val::collection(kind, []),
        (_, "new", [other]) if kind != ListKind::Immutable => {
            let collection = List::new(kind, Vec::new());
            items(other)?.into_iter().try_for_each(|item| collection.push(item).map(drop))?;
            Val::List(collection.into())
        }
        _ => return Err(Raise::NoMethod),
    })
}
