//! What Groovy iterates over in an object of any class.

use runthrough_java::util::regex::Matcher;
use runthrough_java::util::stream::Stream;
use runthrough_java::util::{Cursor, collection::concurrent_change};
use runthrough_java::{Env, Map, Raise, Res, Val};
use std::rc::Rc;

pub(in crate::groovy) enum Elements {
    /// A collection, which must not change meanwhile.
    Live(Cursor),
    Entries(std::vec::IntoIter<Val>, Rc<Map>, u32),
    Copied(std::vec::IntoIter<Val>),
}

impl Elements {
    pub fn of(val: &Val, env: &Env) -> Res<Elements> {
        Ok(match val {
            Val::List(list) => Elements::Live(Cursor::new(list.clone())),
            Val::Map(map) => Elements::Entries(items(val, env)?.into_iter(), map.clone(), map.changes()),
            _ => Elements::Copied(items(val, env)?.into_iter()),
        })
    }

    /// Hands each element to `work`, and gives the results.
    pub fn map<T>(mut self, mut work: impl FnMut(Val) -> Res<T>) -> Res<Vec<T>> {
        std::iter::from_fn(|| self.next().transpose()).map(|item| work(item?)).collect()
    }

    pub fn next(&mut self) -> Res<Option<Val>> {
        match self {
            Elements::Live(cursor) => cursor.advance(),
            Elements::Entries(entries, map, changes) if entries.len() > 0 && map.changes() != *changes => {
                Err(concurrent_change())
            }
            Elements::Entries(items, ..) | Elements::Copied(items) => Ok(items.next()),
        }
    }
}

/// Whether it has elements of its own, where any other object is its only element.
pub(super) fn is_iterable(val: &Val) -> bool {
    matches!(val, Val::List(_) | Val::Jackson(_)) || val.as_native::<Cursor>().is_some()
}

pub(in crate::groovy) fn items(val: &Val, env: &Env) -> Res<Vec<Val>> {
    let items = match val {
        Val::Null => Vec::new(),
        Val::List(list) => env.bulk(list.len()).map(|()| list.to_vec())?,
        Val::Map(map) => map.entries(),
        Val::Str(text) | Val::GString(text) => text.chars().map(|letter| Val::Char(letter).text().into()).collect(),
        Val::Jackson(_) => items(&env.try_call(val, "iterator", &[])?, env)?,
        Val::Mock(class) => {
            return Err(Raise::unsupported(format_args!("iterating over the application's class {class}")));
        }
        _ if let Some(cursor) = val.as_native::<Cursor>() => {
            std::iter::from_fn(|| cursor.advance().transpose()).collect::<Res<_>>()?
        }
        _ if let Some(stream) = val.as_native::<Stream>() => stream.drain(env)?,
        _ if let Some(Matcher { pattern, text, .. }) = val.as_native() => pattern
            .find_all(text, usize::MAX, env)?
            .iter()
            .map(|found| super::patterns::found_val(found, text))
            .collect(),
        _ => vec![val.clone()],
    };
    env.steps(items.len() as u64 / 16).map(|()| items)
}

/// `target*.member`, which passes over nulls.
pub(in crate::groovy) fn spread(target: &Val, env: &Env, member: impl Fn(&Val) -> Res<Val>) -> Res<Val> {
    let each = |item: &Val| if item.is_null() { Ok(Val::Null) } else { env.step().and_then(|()| member(item)) };
    items(target, env)?.iter().map(each).collect::<Res<Vec<_>>>().map(Val::list)
}
