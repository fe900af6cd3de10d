//! What the prelude asks of Java and the engine while a script runs.

use super::marshal::{Marshal, Undefined};
use super::survey::Survey;
use crate::Wanted;
use runthrough_core::Name;
use runthrough_java::util::Cursor;
use runthrough_java::{Callable, Env, Language, ListKind, Raise, Res, Site, Throwable, Val, accessor, class};
use scoped_tls_hkt::scoped_thread_local;
use std::cell::RefCell;
use std::rc::Rc;

/// QuickJS asks whether to stop after every 10,000 jumps and calls, each a fraction of a step's work.
const STEPS_PER_POLL: u64 = 2000;

/// A running script, without the lifetimes that QuickJS's callbacks cannot have.
pub(super) trait Host {
    fn marshal(&self) -> &Marshal;

    /// Fails with what the script is to throw.
    fn perform(&self, operation: &str, args: &[Val]) -> Result<Val, Val>;

    fn call_back(&self, args: &[Val]) -> Res<Val>;

    fn must_stop(&self) -> bool;
}

scoped_thread_local!(static HOST: for<'a> &'a (dyn Host + 'a));

pub(super) fn during<T>(host: &dyn Host, work: impl FnOnce() -> T) -> T {
    HOST.set(host, work)
}

pub(super) fn with<T>(work: impl FnOnce(&dyn Host) -> T) -> T {
    HOST.with(|host| work(host))
}

pub(super) fn must_stop() -> bool {
    HOST.is_set() && with(|host| host.must_stop())
}

/// One of the script's functions, by its number in the prelude's list.
struct Callback {
    number: i32,
    arity: usize,
}

pub(super) fn function(number: i32, arity: usize) -> Val {
    Val::Function(Rc::new(Callback { number, arity }))
}

impl Callable for Callback {
    fn call(&self, _: &Env, args: &[Val]) -> Res<Val> {
        with(|host| host.call_back(&[&[self.number.into()], args].concat()))
    }

    fn arity(&self) -> usize {
        self.arity
    }
}

/// What a script's `throw` is to Java. The prelude has made text of all but Java's own exceptions.
pub(super) fn raise_of(thrown: &Val) -> Raise {
    match thrown {
        Val::Throwable(throwable) => Raise::Exception(throwable.clone()),
        Val::Mock(class) => Raise::unsupported(format_args!("throwing the application's own class {class}")),
        Val::Null => super::realm::exhausted(),
        other => Throwable::new(other.text(), None).into(),
    }
}

type CallBack<'a> = &'a dyn Fn(&[Val], &Marshal) -> Res<Val>;

pub(super) struct Session<'a, 'e> {
    env: &'a Env<'e>,
    survey: &'a Survey,
    wanted: Wanted,
    marshal: Marshal,
    call_back: CallBack<'a>,
    /// Once there is one, no `catch` gets the script any further.
    fault: RefCell<Option<Raise>>,
}

impl<'a, 'e> Session<'a, 'e> {
    pub fn new(env: &'a Env<'e>, survey: &'a Survey, wanted: Wanted, call_back: CallBack<'a>) -> Session<'a, 'e> {
        Session {
            env,
            survey,
            wanted,
            marshal: Marshal::new(env.language, survey),
            call_back,
            fault: RefCell::new(None),
        }
    }

    pub fn fault(&self) -> Option<Raise> {
        self.fault.borrow().clone()
    }

    fn is_nashorn(&self) -> bool {
        self.env.language == Language::Nashorn
    }

    fn is_used(&self, method: &str) -> bool {
        if self.survey.last_call.as_deref() == Some(method) {
            self.wanted.result
        } else {
            !self.survey.unused.contains(method)
        }
    }

    fn operate(&self, operation: &str, args: &[Val]) -> Res<Val> {
        let env = self.env;
        let undefined = || Val::native(Undefined);
        Ok(match (operation, args) {
            ("lookup", [Val::Str(name)]) => match env.lookup(name)? {
                None if self.survey.beans.contains(name) => Val::Mock(name.clone()),
                found => found.unwrap_or_else(undefined),
            },
            ("class", [name]) => Val::Class(class::canonical(&name.text())),
            ("new", [Val::Class(class), args @ ..]) => env.construct(class, args)?,
            ("apply", [Val::Mock(function), args @ ..]) => env.call_out(function, args, self.is_used(function))?,
            ("isMethod", [target, Val::Str(name)]) => (self.survey.methods.contains(name)
                || target.as_map().is_none() && env.has_method(target, name) == Some(true))
            .into(),
            ("delete", [Val::Map(map), name]) => map.remove(name).map(drop)?.into(),
            ("values", [Val::Map(map)]) => Val::list(map.values()),
            ("toList", [_]) if !self.is_nashorn() => {
                return Err(Raise::new("TypeError", "Unsupported type: java.util.List"));
            }
            ("call", [Val::Class(class), Val::Str(name), args @ ..]) => {
                env.call_static(class, name, args, self.is_used(name))?
            }
            ("call", [target, Val::Str(name), receiver, args @ ..]) => {
                env.call(target, name, args, Site { receiver: receiver.as_str(), used: self.is_used(name) })?
            }
            ("get", [target, Val::Str(name)]) => self.property(target, name)?.unwrap_or_else(undefined),
            ("set", [target, Val::Str(name), val]) => self.set_property(target, name, val)?.into(),
            ("keys", [Val::Map(map)]) => Val::list(map.keys().map(|key| key.text().into())),
            ("keys", [Val::List(list)]) => Val::list((0..list.len()).map(|index| index.to_string().into())),
            ("has", [Val::Map(map), name]) => map.get(name).is_some().into(),
            ("has", [Val::List(list), name]) => name.text().parse().is_ok_and(|index: usize| index < list.len()).into(),
            ("has", [_, _]) => false.into(),
            ("keys", [_]) => Val::list([]),
            ("elements" | "values" | "toList", [target]) => self.elements(target)?,
            ("toArray", [elements]) => {
                Val::collection(ListKind::OBJECTS, elements.as_list().ok_or(Raise::Mismatch)?.to_vec())
            }
            ("isInstance", [Val::Class(class), val]) => class::is_instance(val, class).ok_or(Raise::Mismatch)?.into(),
            ("text", [val]) => val.text().into(),
            ("now", []) => (env.now().0 as f64).into(),
            ("random", []) => env.random_fraction().into(),
            ("unsupported", [what]) => return Err(Raise::unsupported(what)),
            _ => return Err(Raise::unsupported(format_args!("this use of a Java object (`{operation}`)"))),
        })
    }

    fn elements(&self, target: &Val) -> Res<Val> {
        Ok(match target {
            Val::List(list) => list.to_vec().into(),
            Val::Map(map) if self.is_nashorn() => Val::list(map.values()),
            Val::Map(map) => Val::list(map.pairs().into_iter().map(|(key, value)| Val::list([key, value]))),
            _ if let Some(cursor) = target.as_native::<Cursor>() => {
                std::iter::from_fn(|| cursor.advance().transpose()).collect::<Res<Vec<_>>>()?.into()
            }
            _ => self.elements(&self.env.call(target, "iterator", &[], Site::INNER)?)?,
        })
    }

    /// Nashorn reads a property by its getter; GraalJS does not.
    fn property(&self, target: &Val, name: &Name) -> Res<Option<Val>> {
        Ok(match (target, name.parse::<usize>()) {
            (Val::List(list), Ok(index)) => list.get(index),
            (Val::List(list), _) if name == "length" && !list.kind.is_set() => Some(Val::count(list.len())),
            (Val::Map(map), _) => map.field(name),
            (Val::Class(_), _) if name == "class" => Some(target.clone()),
            (Val::Class(class), _) => Some(self.env.static_field(class, name)?),
            _ if self.is_nashorn() || matches!(target, Val::Mock(_)) => {
                self.env.try_property(target, name, Site::INNER)?
            }
            _ => None,
        })
    }

    fn set_property(&self, target: &Val, name: &Name, val: &Val) -> Res<()> {
        match (target, name.parse::<usize>()) {
            (Val::List(list), Ok(index)) if index < list.len() => list.set(index, val.clone()).map(drop),
            (Val::List(list), Ok(index)) if index == list.len() && !self.is_nashorn() => {
                list.push(val.clone()).map(drop)
            }
            (Val::List(_), Ok(_)) if self.is_nashorn() => Ok(()),
            (Val::Map(map), _) => map.put(name.clone().into(), val.clone()).map(drop),
            (Val::Lent(_) | Val::Mock(_) | Val::Native(_), _) if self.is_nashorn() => self
                .env
                .call(target, &accessor("set", name), std::slice::from_ref(val), Site { receiver: None, used: false })
                .map(drop),
            _ => Err(Raise::unsupported(format_args!("assigning to `{name}` of a {}", target.class()))),
        }
    }
}

impl Host for Session<'_, '_> {
    fn marshal(&self) -> &Marshal {
        &self.marshal
    }

    fn perform(&self, operation: &str, args: &[Val]) -> Result<Val, Val> {
        let result = self.fault().map_or_else(|| self.env.step().and_then(|()| self.operate(operation, args)), Err);
        result.map_err(|raise| match raise {
            Raise::Exception(throwable) if throwable.class == "TypeError" => throwable.message.clone().into(),
            Raise::Exception(throwable) => Val::Throwable(throwable),
            fault => {
                self.fault.replace(Some(fault));
                "the script is stopped".into()
            }
        })
    }

    fn call_back(&self, args: &[Val]) -> Res<Val> {
        let result = (self.call_back)(args, &self.marshal);
        self.fault().map_or(result, Err)
    }

    fn must_stop(&self) -> bool {
        let fault = self.fault().or_else(|| self.env.steps(STEPS_PER_POLL).err());
        self.fault.replace(fault);
        self.fault.borrow().is_some()
    }
}
