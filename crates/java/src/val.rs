//! A Java object, as one evaluation holds it.

use crate::{BigDecimal, BigInt, Call, Entry, Env, List, ListKind, Map, MapKind, Raise, Res, Throwable};
use num_traits::ToPrimitive;
use runthrough_core::{Lent, Name, Value, format_name};
use std::any::Any;
use std::cell::Cell;
use std::cmp::Ordering;
use std::rc::Rc;

/// Cloning one gives another reference to the same object.
#[derive(Clone, Default)]
pub enum Val {
    #[default]
    Null,
    Bool(bool),
    Char(char),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    BigInteger(Rc<BigInt>),
    BigDecimal(Rc<BigDecimal>),
    Str(Name),
    /// Groovy's interpolated string, which Java's `equals` tells from a `String`.
    GString(Name),
    /// `java.util.Date`, in milliseconds since 1970.
    Date(Rc<Cell<i64>>),
    /// Any collection or array.
    List(Rc<List>),
    Map(Rc<Map>),
    Entry(Rc<Entry>),
    /// A Spin JSON node around the plain value that it holds.
    Spin(Rc<Val>),
    /// A Jackson node around the plain value that it holds; `None` is the missing node.
    Jackson(Option<Rc<Val>>),
    Lent(Lent),
    /// A class, by its full name where that is known.
    Class(Name),
    /// An instance of one of the application's classes, by simple name. Its methods are mocks.
    Mock(Name),
    Throwable(Rc<Throwable>),
    Function(Rc<dyn Callable>),
    Native(Rc<dyn Native>),
}

/// A script's closure or function, which Java methods such as `forEach` call back.
pub trait Callable: Any {
    fn call(&self, env: &Env, args: &[Val]) -> Res<Val>;

    /// How many parameters it declares.
    fn arity(&self) -> usize;
}

struct BuiltIn<F>(usize, F);

impl<F: Fn(&Env, &[Val]) -> Res<Val> + 'static> Callable for BuiltIn<F> {
    fn call(&self, env: &Env, args: &[Val]) -> Res<Val> {
        if args.len() < self.0 { Err(Raise::Mismatch) } else { self.1(env, args) }
    }

    fn arity(&self) -> usize {
        self.0
    }
}

/// An object of a class that has no variant of its own in [`Val`].
pub trait Native: Any {
    fn class(&self) -> &'static str;

    /// Fails with [`Raise::NoMethod`] for a method that we lack.
    fn call(&self, call: &Call) -> Res<Val>;

    /// Java's `toString`.
    fn text(&self) -> String {
        self.class().to_owned()
    }

    /// Whether two with the same class and text are equal.
    fn is_value(&self) -> bool {
        false
    }

    /// Groovy's truth.
    fn is_truthy(&self) -> bool {
        true
    }

    fn is_serializable(&self) -> bool {
        true
    }

    fn compare(&self, _other: &Val) -> Option<Ordering> {
        None
    }

    /// What a variable keeps of it; `None` if that is only its text.
    fn freeze(&self) -> Option<Value> {
        None
    }
}

impl Val {
    pub fn str(text: impl Into<Name>) -> Val {
        Val::Str(text.into())
    }

    /// A size or a position, as Java's `int`.
    pub fn count(count: usize) -> Val {
        Val::Int(count as i32)
    }

    /// A position, or Java's -1 for none.
    pub fn position(position: Option<usize>) -> Val {
        position.map_or(Val::Int(-1), Val::count)
    }

    /// The narrowest of `Integer`, `Long` and `BigInteger` that holds the number.
    pub fn integer(number: BigInt) -> Val {
        match number.to_i64() {
            Some(long) => i32::try_from(long).map_or(Val::Long(long), Val::Int),
            None => number.into(),
        }
    }

    pub fn date(millis: i64) -> Val {
        Val::Date(Rc::new(Cell::new(millis)))
    }

    pub fn list(items: impl IntoIterator<Item = Val>) -> Val {
        Val::collection(ListKind::ArrayList, items)
    }

    pub fn collection(kind: ListKind, items: impl IntoIterator<Item = Val>) -> Val {
        Val::List(Rc::new(List::new(kind, items.into_iter().collect())))
    }

    pub fn map(entries: impl IntoIterator<Item = (Val, Val)>) -> Val {
        Val::map_of(MapKind::Linked, entries)
    }

    pub fn map_of(kind: MapKind, entries: impl IntoIterator<Item = (Val, Val)>) -> Val {
        Val::Map(Rc::new(Map::new(kind, entries)))
    }

    pub fn native(native: impl Native) -> Val {
        Val::Native(Rc::new(native))
    }

    /// A function of at least `arity` arguments.
    pub fn function(arity: usize, body: impl Fn(&Env, &[Val]) -> Res<Val> + 'static) -> Val {
        Val::Function(Rc::new(BuiltIn(arity, body)))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Val::Null)
    }

    pub fn is_number(&self) -> bool {
        self.is_integral() || matches!(self, Val::Float(_) | Val::Double(_) | Val::BigDecimal(_))
    }

    /// A number, a boolean, a date or text.
    pub(crate) fn is_scalar(&self) -> bool {
        self.is_number() || matches!(self, Val::Bool(_) | Val::Date(_) | Val::Str(_) | Val::GString(_))
    }

    pub fn is_integral(&self) -> bool {
        matches!(self, Val::Int(_) | Val::Long(_) | Val::BigInteger(_))
    }

    /// The text of a `String` or a `GString`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Val::Str(text) | Val::GString(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&Rc<List>> {
        match self {
            Val::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Rc<Map>> {
        match self {
            Val::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_native<T: Native>(&self) -> Option<&T> {
        match self {
            Val::Native(native) => (&**native as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// Java's `Number.doubleValue`.
    pub fn double_value(&self) -> Option<f64> {
        match self {
            Val::Int(number) => Some(f64::from(*number)),
            Val::Long(number) => Some(*number as f64),
            Val::Float(number) => Some(f64::from(*number)),
            Val::Double(number) => Some(*number),
            Val::BigInteger(number) => number.to_f64(),
            Val::BigDecimal(number) => Some(number.to_f64()),
            _ => None,
        }
    }

    /// Java's `Number.longValue`: fractions are cut, and big numbers keep their low bits.
    pub fn long_value(&self) -> Option<i64> {
        let low_bits = |number: &BigInt| (number & BigInt::from(u64::MAX)).to_u64().map(|bits| bits as i64);
        match self {
            Val::Int(number) => Some(i64::from(*number)),
            Val::Long(number) => Some(*number),
            Val::BigInteger(number) => low_bits(number),
            Val::BigDecimal(number) => low_bits(&number.to_integer()),
            _ => self.double_value().map(|number| number as i64),
        }
    }

    /// Java's `Number.intValue`.
    pub fn int_value(&self) -> Option<i32> {
        match self {
            Val::Float(_) | Val::Double(_) => self.double_value().map(|number| number as i32),
            _ => self.long_value().map(|number| number as i32),
        }
    }

    /// The decimal that a finite number prints as.
    pub fn decimal_value(&self) -> Option<BigDecimal> {
        match self {
            Val::BigDecimal(number) => Some((**number).clone()),
            Val::BigInteger(number) => Some(BigDecimal::new((**number).clone(), 0)),
            Val::Float(_) | Val::Double(_) => BigDecimal::parse(&self.text()),
            _ => self.long_value().map(BigDecimal::from),
        }
    }

    pub fn big_integer_value(&self) -> Option<BigInt> {
        self.decimal_value().map(|number| number.to_integer())
    }

    /// The full name of its class.
    pub fn class(&self) -> Name {
        Name::new_static(match self {
            Val::Null => "null",
            Val::Bool(_) => "java.lang.Boolean",
            Val::Char(_) => "java.lang.Character",
            Val::Int(_) => "java.lang.Integer",
            Val::Long(_) => "java.lang.Long",
            Val::Float(_) => "java.lang.Float",
            Val::Double(_) => "java.lang.Double",
            Val::BigInteger(_) => "java.math.BigInteger",
            Val::BigDecimal(_) => "java.math.BigDecimal",
            Val::Str(_) => "java.lang.String",
            Val::GString(_) => "org.codehaus.groovy.runtime.GStringImpl",
            Val::Date(_) => "java.util.Date",
            Val::List(list) => list.kind.class(),
            Val::Map(map) => map.kind.class(),
            Val::Entry(_) => "java.util.LinkedHashMap$Entry",
            Val::Spin(_) => "org.camunda.spin.impl.json.jackson.JacksonJsonNode",
            Val::Jackson(content) => {
                return format_name!("com.fasterxml.jackson.databind.node.{}Node", node_class(content.as_deref()));
            }
            Val::Lent(_) => "org.camunda.bpm.engine.delegate.VariableScope",
            Val::Class(_) => "java.lang.Class",
            Val::Mock(class) => return class.clone(),
            Val::Throwable(throwable) => return throwable.class.clone(),
            Val::Function(_) => "groovy.lang.Closure",
            Val::Native(native) => native.class(),
        })
    }
}

fn node_class(content: Option<&Val>) -> &'static str {
    match content {
        None => "Missing",
        Some(Val::Null) => "Null",
        Some(Val::Bool(_)) => "Boolean",
        Some(Val::Int(_)) => "Int",
        Some(Val::Long(_)) => "Long",
        Some(Val::Float(_)) => "Float",
        Some(Val::Double(_)) => "Double",
        Some(Val::BigInteger(_)) => "BigInteger",
        Some(Val::BigDecimal(_)) => "Decimal",
        Some(Val::List(_)) => "Array",
        Some(Val::Map(_)) => "Object",
        Some(_) => "Text",
    }
}

macro_rules! val_from {
    ($($type:ty => $make:expr),* $(,)?) => {
        $(impl From<$type> for Val {
            fn from(value: $type) -> Val {
                $make(value)
            }
        })*
    };
}

val_from! {
    () => |()| Val::Null,
    bool => Val::Bool,
    i32 => Val::Int,
    i64 => Val::Long,
    f64 => Val::Double,
    BigInt => |number| Val::BigInteger(Rc::new(number)),
    BigDecimal => |number| Val::BigDecimal(Rc::new(number)),
    Name => Val::Str,
    &str => Val::str,
    String => Val::str,
    Vec<Val> => Val::list,
    Ordering => |ordering| Val::Int(ordering as i32),
}

impl<T: Into<Val>> From<Option<T>> for Val {
    fn from(value: Option<T>) -> Val {
        value.map_or(Val::Null, Into::into)
    }
}
