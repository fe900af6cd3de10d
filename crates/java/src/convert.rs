//! Between the engine's immutable values and an evaluation's objects.

use crate::walk::share;
use crate::{BigDecimal, Call, List, ListKind, Map, MapKind, Native, Raise, Res, Val, nested};
use runthrough_core::{Decimal, Dialect, Name, Object, Time, Value, Vars};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

/// Java's `String.valueOf`.
pub fn to_text(value: &Value) -> Name {
    match value {
        Value::Text(text) => text.clone(),
        other => thaw(other, Dialect::default()).text(),
    }
}

/// A Java object in a variable, of a class that `Value` has no variant for.
pub(crate) struct Stored {
    pub class: &'static str,
    pub text: Name,
    /// What suites match it against, and the engine reads it as.
    pub plain: Option<Value>,
    pub thaw: Box<dyn Fn(Dialect) -> Val + Send + Sync>,
}

impl Stored {
    pub fn value(
        val: &Val,
        class: &'static str,
        plain: Option<Value>,
        thaw: impl Fn(Dialect) -> Val + Send + Sync + 'static,
    ) -> Value {
        let text = plain.as_ref().map_or_else(|| val.text(), |plain| plain.to_string().into());
        Value::Object(Arc::new(Stored { class, text, plain, thaw: Box::new(thaw) }))
    }

    /// For an immutable object.
    pub fn copy<T: Native + Clone + Send + Sync>(native: &T, plain: Value) -> Option<Value> {
        let (class, text, native) = (native.class(), native.text().into(), native.clone());
        let thaw = Box::new(move |_| Val::native(native.clone()));
        Some(Value::Object(Arc::new(Stored { class, text, plain: Some(plain), thaw })))
    }
}

impl Object for Stored {
    fn type_name(&self) -> &'static str {
        self.class
    }

    fn plain(&self) -> Option<&Value> {
        self.plain.as_ref()
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plain {
            Some(_) => f.write_str(&self.text),
            None => write!(f, "{} ({})", self.text, self.class),
        }
    }
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A value that passes through scripts whole; we know none of its methods.
pub(crate) struct Opaque(pub Value);

impl Native for Opaque {
    fn class(&self) -> &'static str {
        match &self.0 {
            Value::Object(object) => object.type_name(),
            Value::File(_) => "java.io.ByteArrayInputStream",
            _ => "java.lang.Object",
        }
    }

    fn call(&self, _: &Call) -> Res<Val> {
        Err(Raise::NoMethod)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn is_value(&self) -> bool {
        true
    }

    fn freeze(&self) -> Option<Value> {
        Some(self.0.clone())
    }
}

/// Whether a script can change its object in place.
#[inline]
pub(crate) fn is_mutable(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Map(_) | Value::Json(_) | Value::Xml(_) | Value::Object(_))
}

#[inline]
pub(crate) fn thaw(value: &Value, dialect: Dialect) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(truth) => Val::Bool(*truth),
        Value::Int(number) => Val::Int(*number),
        Value::Long(number) => Val::Long(*number),
        Value::Double(number) => Val::Double(*number),
        Value::Text(text) => Val::Str(text.clone()),
        Value::Lent(lent) => Val::Lent(*lent),
        _ => thaw_object(value, dialect),
    }
}

fn thaw_object(value: &Value, dialect: Dialect) -> Val {
    let thawed = match value {
        Value::Decimal(number) => BigDecimal::parse(&number.to_string()).map(Val::from),
        Value::Date(time) => Some(Val::date(time.0)),
        Value::List(items) => Some(Val::List(Rc::new(List::of_frozen(items.clone(), dialect)))),
        Value::Map(entries) => Some(Val::Map(Rc::new(Map::of_frozen(entries.clone(), dialect)))),
        Value::Json(content) if dialect == Dialect::Flowable => Some(Val::Jackson(Some(thaw(content, dialect).into()))),
        Value::Json(content) => Some(Val::Spin(thaw(content, dialect).into())),
        Value::Xml(text) => crate::xml::parse(text).ok(),
        _ => value.as_object::<Stored>().map(|stored| (stored.thaw)(dialect)),
    };
    thawed.unwrap_or_else(|| Val::native(Opaque(value.clone())))
}

impl Val {
    /// The value that a variable keeps of it.
    #[inline]
    pub fn freeze(&self) -> Value {
        match self {
            Val::Null => Value::Null,
            Val::Bool(truth) => Value::Bool(*truth),
            Val::Int(number) => Value::Int(*number),
            Val::Long(number) => Value::Long(*number),
            Val::Double(number) => Value::Double(*number),
            Val::Str(text) | Val::GString(text) => Value::Text(text.clone()),
            _ => self.freeze_object().unwrap_or_else(|| self.freeze_opaque()),
        }
    }

    fn freeze_object(&self) -> Option<Value> {
        Some(match self {
            Val::Char(_) => Value::Text(self.text()),
            Val::Float(_) => Value::Double(self.text().parse().ok()?),
            Val::BigInteger(_) | Val::BigDecimal(_) => self.freeze_big_number()?,
            Val::Date(millis) => Value::Date(Time(millis.get())),
            Val::List(list) => self.freeze_list(list),
            Val::Map(map) => self.freeze_map(map),
            Val::Spin(content) | Val::Jackson(Some(content)) => Value::Json(Arc::new(freeze_json(content))),
            Val::Jackson(None) => Value::Null,
            Val::Lent(lent) => Value::Lent(*lent),
            Val::Mock(class) => {
                let class = class.clone();
                Stored::value(self, "an object of the application", None, move |_| Val::Mock(class.clone()))
            }
            Val::Native(native) => native.freeze()?,
            _ => return None,
        })
    }

    fn freeze_opaque(&self) -> Value {
        let class = if let Val::Native(native) = self { native.class() } else { "java.lang.Object" };
        let text = Value::Text(self.text());
        Stored::value(self, class, None, move |_| Val::native(Opaque(text.clone())))
    }

    fn freeze_big_number(&self) -> Option<Value> {
        let number = self.decimal_value()?;
        let decimal = self.text().parse::<Decimal>().ok().filter(|_| number.precision() <= 34);
        let plain = decimal.map_or_else(|| number.to_f64().into(), |decimal| Value::Decimal(Arc::new(decimal)));
        Some(match self {
            Val::BigInteger(_) => {
                Stored::value(self, "java.math.BigInteger", Some(plain), move |_| number.unscaled.clone().into())
            }
            _ if decimal.is_some() && number.scale >= 0 => plain,
            _ => Stored::value(self, "java.math.BigDecimal", Some(plain), move |_| number.clone().into()),
        })
    }

    fn freeze_list(&self, list: &List) -> Value {
        let items = list
            .frozen()
            .inspect(|items| share(&Value::List(items.clone())))
            .unwrap_or_else(|| nested(list.len(), || Arc::new(list.items().iter().map(Val::freeze).collect())));
        let (kind, plain) = (list.kind, Value::List(items.clone()));
        let thaw = move |dialect| Val::collection(kind, items.iter().map(|item| thaw(item, dialect)));
        match kind {
            ListKind::Script => Stored::value(self, kind.class(), None, thaw),
            ListKind::Array(_) | ListKind::Set(_) => Stored::value(self, kind.class(), Some(plain), thaw),
            _ => plain,
        }
    }

    fn freeze_map(&self, map: &Map) -> Value {
        if let Some(entries) = map.frozen().map(Value::Map) {
            share(&entries);
            return entries;
        }
        let pairs: Vec<_> =
            nested(map.len(), || map.pairs().iter().map(|(key, value)| (key.freeze(), value.freeze())).collect());
        let plain = Value::map(pairs.iter().map(|(key, value)| (to_text(key), value.clone())).collect::<Vars>());
        let kind = map.kind;
        if !matches!(kind, MapKind::Script | MapKind::Tree) && pairs.iter().all(|(key, _)| key.as_str().is_some()) {
            return plain;
        }
        Stored::value(self, kind.class(), Some(plain).filter(|_| kind != MapKind::Script), move |dialect| {
            Val::map_of(kind, pairs.iter().map(|(key, value)| (thaw(key, dialect), thaw(value, dialect))))
        })
    }

    /// Whether Java's serialization takes it, with all that it contains.
    pub(crate) fn is_serializable(&self) -> bool {
        match self {
            Val::List(list) => {
                !matches!(list.kind, ListKind::Part | ListKind::Keys | ListKind::Values | ListKind::Script)
                    && (list.frozen().is_some() || nested(list.len(), || list.items().iter().all(Val::is_serializable)))
            }
            Val::Map(map) => {
                !matches!(map.kind, MapKind::Lazy | MapKind::Script)
                    && (map.frozen().is_some()
                        || nested(map.len(), || map.values().all(|value| value.is_serializable())))
            }
            Val::Entry(_) | Val::Function(_) | Val::Spin(_) | Val::Lent(_) => false,
            Val::Native(native) => native.is_serializable(),
            _ => true,
        }
    }
}

/// JSON text does not tell a float or a decimal from a double.
fn freeze_json(content: &Val) -> Value {
    match content {
        Val::List(list) if list.frozen().is_none() => {
            nested(list.len(), || Value::list(list.items().iter().map(freeze_json)))
        }
        Val::Map(map) if map.frozen().is_none() => nested(map.len(), || {
            Value::map(map.pairs().iter().map(|(key, value)| (key.text(), freeze_json(value))).collect())
        }),
        Val::Long(number) => Value::integer(*number),
        Val::BigDecimal(number) if number.scale != 0 => Value::Double(number.to_f64()),
        other => other.freeze(),
    }
}
