//! One call of a method, with its arguments converted as the calling language does it.

use crate::{BigDecimal, Env, Language, List, Map, Native, Raise, Res, Val, coerce};
use runthrough_core::Name;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Call<'c, 'e> {
    pub env: &'c Env<'e>,
    pub this: &'c Val,
    pub name: &'c str,
    pub args: &'c [Val],
}

impl<'c> Call<'c, '_> {
    /// What tables of methods match on.
    pub fn shape(&self) -> (&'c str, &'c [Val]) {
        (self.name, self.args)
    }

    pub fn text(&self, val: &Val) -> Res<Name> {
        match (val, self.env.language) {
            (Val::Str(text) | Val::GString(text), _) => Ok(text.clone()),
            (Val::Null, Language::Juel) if !self.env.is_flowable() => Ok(Name::default()),
            (Val::Null, _) => Err(Raise::bare("java.lang.NullPointerException")),
            (Val::Native(native), _) if native.class() == "java.lang.StringBuilder" => Ok(val.text()),
            (Val::Double(number), Language::Nashorn) if number.fract() == 0.0 => Ok(format!("{number}").into()),
            (_, Language::Juel | Language::Nashorn) => Ok(val.text()),
            _ => Err(Raise::Mismatch),
        }
    }

    /// A `CharSequence`, to which JUEL coerces nothing.
    pub fn chars(&self, val: &Val) -> Res<Name> {
        match (val, self.env.language) {
            (Val::Null, _) => Err(Raise::bare("java.lang.NullPointerException")),
            (_, Language::Juel) if val.as_str().is_none() => Err(Raise::Mismatch),
            _ => self.text(val),
        }
    }

    pub fn int(&self, val: &Val) -> Res<i32> {
        match (val, self.env.language) {
            (Val::Int(number), _) => Ok(*number),
            (_, Language::Juel | Language::Nashorn) => coerce::to_int(val),
            (Val::Long(number), Language::Graal) => i32::try_from(*number).map_err(|_| Raise::Mismatch),
            _ => Err(Raise::Mismatch),
        }
    }

    pub fn long(&self, val: &Val) -> Res<i64> {
        match (val, self.env.language) {
            (Val::Int(number), _) => Ok(i64::from(*number)),
            (Val::Long(number), _) => Ok(*number),
            (_, Language::Juel | Language::Nashorn) => coerce::to_long(val),
            (Val::Double(number), Language::Graal) if number.fract() == 0.0 => Ok(*number as i64),
            _ => Err(Raise::Mismatch),
        }
    }

    pub fn double(&self, val: &Val) -> Res<f64> {
        match self.env.language {
            Language::Juel | Language::Nashorn => coerce::to_double(val),
            _ => val.double_value().ok_or(Raise::Mismatch),
        }
    }

    pub fn decimal(&self, val: &Val) -> Res<BigDecimal> {
        match self.env.language {
            Language::Juel => coerce::to_decimal(val),
            _ => val.decimal_value().ok_or(Raise::Mismatch),
        }
    }

    pub fn bool(&self, val: &Val) -> Res<bool> {
        match (val, self.env.language) {
            (Val::Bool(truth), _) => Ok(*truth),
            (_, Language::Juel) => coerce::to_bool(val),
            _ => Err(Raise::Mismatch),
        }
    }

    pub fn list<'v>(&self, val: &'v Val) -> Res<&'v Rc<List>> {
        val.as_list().ok_or_else(|| unfit(val))
    }

    pub fn map<'v>(&self, val: &'v Val) -> Res<&'v Rc<Map>> {
        val.as_map().ok_or_else(|| unfit(val))
    }

    pub fn native<'v, T: Native>(&self, val: &'v Val) -> Res<&'v T> {
        val.as_native().ok_or_else(|| unfit(val))
    }

    /// The arguments of a variable-length parameter, which may come as one array.
    pub fn spread(&self, args: &[Val]) -> Vec<Val> {
        match args {
            [Val::List(array)] if array.kind.is_array() => array.to_vec(),
            _ => args.to_vec(),
        }
    }
}

impl Env<'_> {
    /// Runs a function that was given as an argument.
    pub fn apply(&self, function: &Val, args: &[Val]) -> Res<Val> {
        match function {
            Val::Function(function) => self.nest(|| function.call(self, args)),
            _ => Err(Raise::Mismatch),
        }
    }

    /// Runs a function as a `Predicate`.
    pub fn test(&self, function: &Val, args: &[Val]) -> Res<bool> {
        self.apply(function, args).map(|result| result.is_truthy())
    }
}

fn unfit(val: &Val) -> Raise {
    if val.is_null() { Raise::bare("java.lang.NullPointerException") } else { Raise::Mismatch }
}

impl Val {
    /// Groovy's truth, by which it also turns a closure into a `Predicate`.
    pub fn is_truthy(&self) -> bool {
        match self {
            Val::Null | Val::Jackson(None) => false,
            Val::Bool(truth) => *truth,
            Val::Char(letter) => *letter != '\0',
            Val::Str(text) | Val::GString(text) => !text.is_empty(),
            Val::List(list) => !list.is_empty(),
            Val::Map(map) => !map.is_empty(),
            // Groovy calls a node's own `asBoolean`.
            Val::Jackson(Some(content)) => crate::json::as_boolean(content).unwrap_or(false),
            Val::Native(native) => native.is_truthy(),
            other => other.double_value() != Some(0.0),
        }
    }
}
