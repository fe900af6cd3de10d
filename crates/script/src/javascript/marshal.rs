//! Values between QuickJS and Java. Only primitives cross as they are. For any other the prelude
//! has an array that starts with a tag: a Java object goes by its number.

use super::survey::Survey;
use rquickjs::{Array, Ctx, IntoJs, Type, Value};
use runthrough_java::{Call, Language, ListKind, MapKind, Native, Raise, Res, Val};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(super) struct Marshal {
    nashorn: bool,
    /// The script's whole-number literals, if it computes numbers at all.
    literals: Option<FxHashSet<i32>>,
    objects: RefCell<Vec<Val>>,
    /// The objects' numbers by address, so that one object is one for `===` too.
    numbers: RefCell<FxHashMap<*const (), usize>>,
    /// The whole numbers that came from Java, which keep their class if they go back unchanged.
    given: RefCell<FxHashMap<i64, Val>>,
    has_doubles: Cell<bool>,
}

/// What Nashorn hands to Java for `undefined`.
pub(super) struct Undefined;

impl Native for Undefined {
    fn class(&self) -> &'static str {
        "undefined"
    }

    fn call(&self, _: &Call) -> Res<Val> {
        Err(Raise::NoMethod)
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

fn address(val: &Val) -> Option<*const ()> {
    Some(match val {
        Val::List(list) => Rc::as_ptr(list).cast(),
        Val::Map(map) => Rc::as_ptr(map).cast(),
        Val::Date(date) => Rc::as_ptr(date).cast(),
        Val::Spin(node) => Rc::as_ptr(node).cast(),
        Val::Native(native) => Rc::as_ptr(native).cast(),
        _ => return None,
    })
}

impl Marshal {
    pub fn new(language: Language, survey: &Survey) -> Marshal {
        let nashorn = language == Language::Nashorn;
        let literals = (nashorn && survey.computes).then(|| survey.integers.clone());
        Marshal {
            nashorn,
            literals,
            objects: RefCell::default(),
            numbers: RefCell::default(),
            given: RefCell::default(),
            has_doubles: Cell::new(false),
        }
    }

    pub fn to_script<'js>(&self, ctx: &Ctx<'js>, val: Val) -> rquickjs::Result<Value<'js>> {
        let tag = match &val {
            Val::Null => return Ok(Value::new_null(ctx.clone())),
            Val::Bool(truth) => return truth.into_js(ctx),
            Val::Str(_) | Val::GString(_) | Val::Char(_) => return val.text().as_str().into_js(ctx),
            Val::Long(_) if self.nashorn => "number",
            Val::Int(_) | Val::Long(_) if !self.nashorn && val.long_value() == val.int_value().map(i64::from) => {
                return val.int_value().into_js(ctx);
            }
            Val::Int(_) | Val::Long(_) | Val::Float(_) | Val::Double(_) => {
                let number = val.double_value().unwrap_or(0.0);
                self.has_doubles.set(self.has_doubles.get() || !val.is_integral());
                if number.fract() == 0.0 {
                    self.given.borrow_mut().insert(number as i64, val);
                }
                return rquickjs::convert::List(("float", number)).into_js(ctx);
            }
            Val::Date(_) if !self.nashorn => "date",
            Val::BigDecimal(_) | Val::BigInteger(_) if self.nashorn => "number",
            Val::List(list) if list.kind.is_list() || list.kind.is_array() => "list",
            Val::Class(_) => "class",
            Val::Mock(_) => "mock",
            _ if val.as_native::<Undefined>().is_some() => return Ok(Value::new_undefined(ctx.clone())),
            _ => "object",
        };
        let mut objects = self.objects.borrow_mut();
        let number = address(&val)
            .map_or(objects.len(), |address| *self.numbers.borrow_mut().entry(address).or_insert(objects.len()));
        if number == objects.len() {
            objects.push(val);
        }
        rquickjs::convert::List((tag, number)).into_js(ctx)
    }

    /// What the prelude throws for an exception or a fault.
    pub fn thrown<'js>(&self, ctx: &Ctx<'js>, thrown: Val) -> rquickjs::Result<Value<'js>> {
        rquickjs::convert::List(("throw", self.to_script(ctx, thrown)?)).into_js(ctx)
    }

    pub fn to_java(&self, value: &Value) -> rquickjs::Result<Val> {
        Ok(match (value.type_of(), value.as_number(), value.as_array()) {
            (Type::Undefined, ..) if self.nashorn => Val::native(Undefined),
            (Type::Bool, ..) => value.as_bool().into(),
            (Type::String, ..) => value.as_string().map(|text| text.to_string_lossy()).transpose()?.into(),
            (kind, Some(number), _) => self.number(number, kind == Type::Float),
            (.., Some(tagged)) => self.tagged(tagged)?,
            _ => Val::Null,
        })
    }

    /// GraalJS gives an `Integer` where one fits, unless it was computed from a `Double`. Nashorn gives
    /// one for a literal or for what Java gave, and a `Double` for what is computed. QuickJS keeps a
    /// number that it got as a float in that form through arithmetic, which tells most cases apart.
    fn number(&self, number: f64, is_float: bool) -> Val {
        let whole = Some(number as i64).filter(|whole| *whole as f64 == number);
        let given = whole.filter(|_| is_float).and_then(|whole| self.given.borrow().get(&whole).cloned());
        let is_integer = |whole: &i32| match self.nashorn {
            true => !is_float && self.literals.as_ref().is_none_or(|literals| literals.contains(whole)),
            false => !is_float || !self.has_doubles.get(),
        };
        given
            .or_else(|| whole.and_then(|whole| whole.try_into().ok()).filter(is_integer).map(Val::Int))
            .unwrap_or(Val::Double(number))
    }

    fn tagged(&self, tagged: &Array) -> rquickjs::Result<Val> {
        let rest =
            || tagged.iter::<Value>().skip(1).map(|part| self.to_java(&part?)).collect::<rquickjs::Result<Vec<_>>>();
        Ok(match tagged.get::<String>(0)?.as_str() {
            "java" => self.objects.borrow().get(tagged.get::<usize>(1)?).cloned().into(),
            "array" => Val::collection(ListKind::Script, rest()?),
            "function" => super::host::function(tagged.get(1)?, tagged.get(2)?),
            _ => Val::map_of(MapKind::Script, rest()?.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()))),
        })
    }
}
