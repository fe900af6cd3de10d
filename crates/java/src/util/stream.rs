//! Streams, which are lazy: an element passes all stages before the next is drawn.

use super::collectors::{self, Collector};
use super::{function, optional};
use crate::{Call, Env, List, ListKind, MapKind, Native, Raise, Res, Val};
use std::cell::RefCell;
use std::slice::from_ref;

/// Dropping a stream recurses through its stages.
const MAX_STAGES: u32 = 100;

type Source = Box<dyn FnMut(&Env) -> Res<Option<Val>>>;

pub struct Stream {
    source: RefCell<Option<Source>>,
    stages: u32,
    /// The sum of no elements, in the stream's type of number; `None` for a stream of objects.
    zero: Option<Val>,
}

pub fn of(items: Vec<Val>) -> Val {
    from_items(items, None)
}

/// `Arrays.stream`, for which an array of primitives gives a stream of them.
pub(super) fn of_array(array: &List) -> Val {
    let zero = match array.kind {
        ListKind::Array("[I") => Some(Val::Int(0)),
        ListKind::Array("[J") => Some(Val::Long(0)),
        ListKind::Array("[D") => Some(Val::Double(0.0)),
        _ => None,
    };
    from_items(array.to_vec(), zero)
}

/// An `IntStream`.
pub(crate) fn of_ints(items: Vec<Val>) -> Val {
    from_items(items, Some(Val::Int(0)))
}

fn from_items(items: Vec<Val>, zero: Option<Val>) -> Val {
    let mut items = items.into_iter();
    from_source(Box::new(move |_| Ok(items.next())), zero)
}

fn from_source(source: Source, zero: Option<Val>) -> Val {
    Val::native(Stream { source: RefCell::new(Some(source)), stages: 0, zero })
}

fn drain(source: &mut Source, env: &Env) -> Res<Vec<Val>> {
    std::iter::from_fn(|| env.step().and_then(|()| source(env)).transpose()).collect()
}

impl Stream {
    fn take(&self) -> Res<Source> {
        let used = || Raise::new("java.lang.IllegalStateException", "stream has already been operated upon or closed");
        self.source.take().ok_or_else(used)
    }

    /// Runs the stream for its elements.
    pub fn drain(&self, env: &Env) -> Res<Vec<Val>> {
        drain(&mut self.take()?, env)
    }

    /// A stage that turns each element into any number of others.
    fn each(&self, mut stage: impl FnMut(&Env, Val) -> Res<Vec<Val>> + 'static) -> Res<Source> {
        let (mut source, mut ready) = (self.take()?, Vec::new().into_iter());
        Ok(Box::new(move |env| {
            loop {
                if let Some(item) = ready.next() {
                    return Ok(Some(item));
                }
                let Some(item) = source(env)? else { return Ok(None) };
                env.step()?;
                ready = stage(env, item)?.into_iter();
            }
        }))
    }

    fn filter(&self, mut keep: impl FnMut(&Env, &Val) -> Res<bool> + 'static) -> Res<Source> {
        self.each(move |env, item| Ok(if keep(env, &item)? { vec![item] } else { Vec::new() }))
    }

    fn stage(&self, call: &Call) -> Res<Val> {
        let function = call.args.first().cloned().unwrap_or_default();
        let zero = match call.name {
            "mapToInt" => Some(Val::Int(0)),
            "mapToLong" => Some(Val::Long(0)),
            "mapToDouble" => Some(Val::Double(0.0)),
            "boxed" | "mapToObj" => None,
            _ => self.zero.clone(),
        };
        let source: Source = match call.shape() {
            ("boxed" | "sequential" | "parallel", []) => self.take()?,
            ("filter", [_]) => self.filter(move |env, item| env.test(&function, from_ref(item)))?,
            ("peek", [_]) => self.filter(move |env, item| env.apply(&function, from_ref(item)).map(|_| true))?,
            ("map" | "mapToObj", [_]) => self.each(move |env, item| Ok(vec![env.apply(&function, &[item])?]))?,
            ("mapToInt" | "mapToLong" | "mapToDouble", [_]) => {
                let zero = zero.clone().unwrap_or_default();
                self.each(move |env, item| Ok(vec![collectors::sum(&zero, &[env.apply(&function, &[item])?])?]))?
            }
            ("flatMap", [_]) => self.each(move |env, item| {
                let inner = env.apply(&function, &[item])?;
                inner.as_native::<Stream>().ok_or_else(|| Raise::cast(&inner, "java.util.stream.Stream"))?.drain(env)
            })?,
            ("distinct", []) => {
                let seen = List::new(ListKind::Set(MapKind::Linked), Vec::new());
                self.filter(move |_, item| seen.push(item.clone()))?
            }
            ("skip", [count]) => {
                let mut skipped = 0..call.long(count)?;
                self.filter(move |_, _| Ok(skipped.next().is_none()))?
            }
            ("limit", [count]) => {
                let (mut left, mut source) = (0..call.long(count)?, self.take()?);
                Box::new(move |env| left.next().map_or(Ok(None), |_| source(env)))
            }
            ("sorted", [] | [_]) => {
                let (mut source, mut sorted) = (self.take()?, None);
                Box::new(move |env| {
                    if sorted.is_none() {
                        sorted = Some(function::sorted(drain(&mut source, env)?, &function, env)?.into_iter());
                    }
                    Ok(sorted.as_mut().and_then(Iterator::next))
                })
            }
            _ => return Err(Raise::NoMethod),
        };
        if self.stages == MAX_STAGES {
            return Err(Raise::unsupported(format_args!("a stream of more than {MAX_STAGES} stages")));
        }
        Ok(Val::native(Stream { source: RefCell::new(Some(source)), stages: self.stages + 1, zero }))
    }

    /// The first element for which the test gives `wanted`.
    fn find(&self, test: &Val, wanted: bool, env: &Env) -> Res<Option<Val>> {
        let test = test.clone();
        self.filter(move |env, item| Ok(env.test(&test, from_ref(item))? == wanted))?(env)
    }
}

impl Native for Stream {
    fn class(&self) -> &'static str {
        "java.util.stream.Stream"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let env = call.env;
        let all = || self.drain(env);
        let lacking = || env.no_such_method(self.class(), call.name, call.args);
        Ok(match call.shape() {
            ("sum" | "average" | "max" | "min" | "boxed", []) if self.zero.is_none() => return Err(lacking()),
            ("collect" | "max" | "min", [_]) if self.zero.is_some() => return Err(lacking()),
            ("toList", []) => Val::collection(ListKind::Immutable, all()?),
            ("toArray", []) => Val::collection(ListKind::OBJECTS, all()?),
            ("iterator", []) => super::Cursor::over(all()?),
            ("count", []) => (all()?.len() as i64).into(),
            ("collect", [collector]) => call.native::<Collector>(collector)?.collect(all()?, env)?,
            ("forEach" | "forEachOrdered", [action]) => {
                let action = action.clone();
                self.filter(move |env, item| env.apply(&action, from_ref(item)).map(|_| false))?(env)?.into()
            }
            ("findFirst" | "findAny", []) => match self.take()?(env)? {
                Some(Val::Null) => return Err(Raise::bare("java.lang.NullPointerException")),
                first => optional::of(first),
            },
            ("anyMatch", [test]) => self.find(test, true, env)?.is_some().into(),
            ("noneMatch", [test]) => self.find(test, true, env)?.is_none().into(),
            ("allMatch", [test]) => self.find(test, false, env)?.is_none().into(),
            ("max" | "min", [] | [_]) => {
                optional::of(function::extreme(all()?, call.args.first().unwrap_or(&Val::Null), call)?)
            }
            ("sum", []) => collectors::sum(&self.zero.clone().unwrap_or_default(), &all()?)?,
            ("average", []) => optional::of(collectors::average(&all()?)?),
            ("reduce", [first @ .., combine]) if first.len() < 2 => {
                let mut items = first.iter().cloned().chain(all()?);
                let result =
                    items.next().map(|start| items.try_fold(start, |so_far, item| env.apply(combine, &[so_far, item])));
                if first.is_empty() { optional::of(result.transpose()?) } else { result.transpose()?.into() }
            }
            _ => return self.stage(call),
        })
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

pub(crate) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let zero = (class == "IntStream").then_some(Val::Int(0));
    let drained = |stream| call.native::<Stream>(stream)?.drain(call.env);
    Ok(match call.shape() {
        ("of" | "empty", args) => from_items(call.spread(args), zero),
        ("concat", [first, second]) => from_items([drained(first)?, drained(second)?].concat(), zero),
        ("range" | "rangeClosed", [from, to]) => {
            let mut range = call.int(from)?..call.int(to)?.saturating_add((call.name == "rangeClosed").into());
            from_source(Box::new(move |_| Ok(range.next().map(Val::Int))), zero)
        }
        _ => return Err(Raise::NoMethod),
    })
}
