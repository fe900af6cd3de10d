//! One evaluation: its way to the engine, its budget, and the variables that it may change in place.

use crate::convert::{is_mutable, thaw};
use crate::{Context, ListKind, MapKind, Raise, Res, Thrown, Val, changes, walk};
use runthrough_core::limits::Limit;
use runthrough_core::{Dialect, Fault, FaultKind, Lent, Name, Time, Value};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_SCRIPT_STEPS", 2_000_000);
static NESTING: Limit = Limit::new("RUNTHROUGH_MAX_SCRIPT_NESTING", 1000);

/// Handling this many characters or elements in bulk counts as one step.
const BULK: usize = 64;
/// The same for elements that take up new memory.
const KEPT: usize = 4;

/// Who calls: each language converts arguments and words errors in its own way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Juel,
    Groovy,
    /// Camunda's JavaScript.
    Graal,
    /// Flowable's JavaScript.
    Nashorn,
}

pub struct Env<'a> {
    pub language: Language,
    pub dialect: Dialect,
    context: RefCell<&'a mut dyn Context>,
    steps: Cell<u64>,
    nesting: Cell<u64>,
    held: RefCell<Vec<Held>>,
}

/// A variable whose object the script holds.
struct Held {
    name: Name,
    value: Value,
    val: Val,
    /// The count of changes when it was taken.
    changes: u64,
}

fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::List(left), Value::List(right)) => Arc::ptr_eq(left, right),
        (Value::Map(left), Value::Map(right)) => Arc::ptr_eq(left, right),
        (Value::Json(left), Value::Json(right)) => Arc::ptr_eq(left, right),
        _ => left == right,
    }
}

#[cold]
fn too_nested() -> Raise {
    let message = format!("the script's calls and expressions are nested more than {} deep", NESTING.get());
    Fault::new(FaultKind::Limit, message)
        .remedy(format!("look for endless recursion; {}", NESTING.how_to_raise()))
        .into()
}

impl<'a> Env<'a> {
    #[inline]
    pub fn new(context: &'a mut dyn Context, language: Language) -> Env<'a> {
        let dialect = context.dialect();
        Env {
            language,
            dialect,
            context: RefCell::new(context),
            steps: Cell::new(0),
            nesting: Cell::new(0),
            held: RefCell::default(),
        }
    }

    pub fn is_flowable(&self) -> bool {
        self.dialect == Dialect::Flowable
    }

    pub fn now(&self) -> Time {
        self.context.borrow().now()
    }

    pub fn random(&self) -> u64 {
        self.context.borrow_mut().random()
    }

    /// From 0 up to, but not including, 1.
    pub fn random_fraction(&self) -> f64 {
        (self.random() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn thaw(&self, value: &Value) -> Val {
        thaw(value, self.dialect)
    }

    #[inline]
    fn ask<T>(&self, question: impl FnOnce(&mut dyn Context) -> Result<T, Thrown>) -> Res<T> {
        question(*self.context.borrow_mut()).map_err(|thrown| Raise::of_engine(thrown, self.dialect))
    }

    /// What a bare name means to the engine.
    #[inline]
    pub fn lookup(&self, name: &str) -> Res<Option<Val>> {
        Ok(match self.ask(|context| context.lookup(name))? {
            // Each language reads these most, and they need no copy of the whole value.
            Some(Value::Int(number)) => Some(Val::Int(number)),
            Some(Value::Lent(lent)) => Some(Val::Lent(lent)),
            found => found.map(|value| self.variable(name, value)),
        })
    }

    /// A variable's object: the same one each time that it is read.
    #[inline]
    pub fn variable(&self, name: &str, value: Value) -> Val {
        if !is_mutable(&value) {
            return self.thaw(&value);
        }
        if let Some(held) = self.held.borrow().iter().find(|held| held.name == name && is_same(&held.value, &value)) {
            return held.val.clone();
        }
        let val = self.thaw(&value);
        self.hold(name, value, &val);
        val
    }

    /// Notes that `val` is now the object of a variable that has this value.
    pub(crate) fn hold(&self, name: &str, value: Value, val: &Val) {
        let mut held = self.held.borrow_mut();
        held.retain(|held| held.name != name);
        if is_mutable(&value) {
            held.push(Held { name: name.into(), value, val: val.clone(), changes: changes::count() });
        }
    }

    /// The value of an object that is about to become a variable, unless the engine would refuse it.
    pub fn storable(&self, val: &Val) -> Res<Value> {
        let value = val.freeze();
        self.check()?;
        // Camunda writes as JSON what is not `Serializable` itself, but fails on a list or map that holds such.
        let refused = match val {
            Val::List(list) if !self.is_flowable() => matches!(list.kind, ListKind::ArrayList | ListKind::Set(_)),
            Val::Map(map) if !self.is_flowable() => !matches!(map.kind, MapKind::Lazy | MapKind::Script),
            Val::Function(_) => true,
            _ => self.is_flowable(),
        };
        if refused && !val.is_serializable() {
            let message = match self.is_flowable() {
                true => format!("couldn't find a variable type that is able to serialize {val}"),
                false => format!("Cannot serialize object in variable: a part of {val} is not Serializable"),
            };
            return Err(Raise::of_engine(Thrown::Exception(message), self.dialect));
        }
        Ok(value)
    }

    pub fn store(&self, name: &str, val: &Val) -> Res<()> {
        let value = self.storable(val)?;
        self.hold(name, value.clone(), val);
        self.ask(|context| context.store(name, value))
    }

    pub(crate) fn invoke(&self, target: Lent, method: &str, args: &[Value]) -> Res<Value> {
        self.ask(|context| context.invoke(target, method, args))
    }

    /// The mocked result of `bean.method`, `function` or `Class.method`, if it has one.
    pub fn mocked(&self, key: &str, args: &[Val], used: bool) -> Res<Option<Val>> {
        let args: Vec<Value> = args.iter().map(Val::freeze).collect();
        Ok(self.ask(|context| context.mocked(key, &args, used))?.map(|value| self.thaw(&value)))
    }

    /// Calls the application's code, which must have a mock.
    pub fn call_out(&self, key: &str, args: &[Val], used: bool) -> Res<Val> {
        self.mocked(key, args, used)?.ok_or_else(|| Raise::unmocked(key))
    }

    #[inline]
    pub fn step(&self) -> Res<()> {
        self.steps(1)
    }

    #[inline]
    pub fn steps(&self, steps: u64) -> Res<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > STEPS.get() {
            let message = format!("the script has not ended after {} steps", STEPS.get());
            let remedy = format!("look for an endless loop; {}", STEPS.how_to_raise());
            return Err(Fault::new(FaultKind::Limit, message).remedy(remedy).into());
        }
        self.check()
    }

    /// Takes a step that may recurse.
    #[inline]
    pub fn nest<T>(&self, inner: impl FnOnce() -> Res<T>) -> Res<T> {
        self.step()?;
        let nesting = self.nesting.get();
        if nesting >= NESTING.get() {
            return Err(too_nested());
        }
        self.nesting.set(nesting + 1);
        let result = inner();
        self.nesting.set(nesting);
        result
    }

    /// Accounts for making or searching a text or collection of this size.
    pub fn bulk(&self, size: usize) -> Res<()> {
        if size as u64 > walk::SIZE.get() {
            return Err(walk::too_large().into());
        }
        self.steps((size / BULK) as u64)
    }

    /// Accounts for what a method gives. A new collection costs by its memory, which so stays bounded.
    pub fn made(&self, val: Val) -> Res<Val> {
        match &val {
            Val::Str(text) => self.bulk(text.len())?,
            Val::List(list) if Rc::strong_count(list) == 1 => self.steps((list.len() / KEPT) as u64)?,
            _ => {}
        }
        Ok(val)
    }

    /// Accounts for appending to a text or collection.
    pub fn grown(&self, before: usize, after: usize) -> Res<()> {
        self.bulk(if after as u64 > walk::SIZE.get() { after } else { after - before })
    }

    #[inline]
    fn check(&self) -> Res<()> {
        walk::take_fault().map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Ends the evaluation. Changes in place are stored also when it ends in an error, since a
    /// BPMN error rolls nothing back.
    #[inline]
    pub fn finish<T>(&self, result: Res<T>) -> Res<T> {
        if !self.held.borrow().is_empty() {
            self.store_changes()?;
        }
        self.check().and(result)
    }

    fn store_changes(&self) -> Res<()> {
        for Held { name, value, val, .. } in
            self.held.take().into_iter().filter(|held| held.changes != changes::count())
        {
            let changed = val.freeze();
            self.check()?;
            if is_same(&changed, &value) || changed == value {
                continue;
            }
            if self.ask(|context| context.lookup(&name))?.is_some_and(|current| is_same(&current, &value)) {
                // Camunda does not look for changes in Spin's values when it commits.
                let lasts = self.is_flowable() || !matches!(value, Value::Json(_) | Value::Xml(_));
                self.ask(|context| {
                    if lasts { context.store(&name, changed) } else { context.store_until_commit(&name, changed) }
                })?;
            }
        }
        Ok(())
    }
}
