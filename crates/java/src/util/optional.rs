//! `Optional`.

use crate::{Call, List, ListKind, Native, Raise, Res, Val};

/// A list of one element or none, which bounds the printing and dropping of nested ones.
struct Optional(List);

pub(crate) fn of(val: Option<Val>) -> Val {
    Val::native(Optional(List::new(ListKind::Immutable, val.into_iter().filter(|val| !val.is_null()).collect())))
}

impl Native for Optional {
    fn class(&self) -> &'static str {
        "java.util.Optional"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let env = call.env;
        let (name, args) = call.shape();
        Ok(match (name, args, self.0.get(0)) {
            ("isPresent", [], val) => val.is_some().into(),
            ("isEmpty", [], val) => val.is_none().into(),
            (
                "get" | "getAsInt" | "getAsLong" | "getAsDouble" | "orElse" | "orElseGet" | "orElseThrow",
                _,
                Some(val),
            ) => val,
            ("get" | "getAsInt" | "getAsLong" | "getAsDouble" | "orElseThrow", [], None) => {
                return Err(Raise::new("java.util.NoSuchElementException", "No value present"));
            }
            ("orElse", [other], None) => other.clone(),
            ("orElseGet", [make], None) | ("ifPresentOrElse", [_, make], None) => env.apply(make, &[])?,
            ("orElseThrow", [make], None) => match env.apply(make, &[])? {
                Val::Throwable(throwable) => return Err(Raise::Exception(throwable)),
                _ => return Err(Raise::NoMethod),
            },
            ("map" | "flatMap" | "filter", [_], None) => call.this.clone(),
            ("map", [change], Some(val)) => of(Some(env.apply(change, &[val])?)),
            ("flatMap", [change], Some(val)) => env.apply(change, &[val])?,
            ("filter", [test], Some(val)) => of(env.test(test, std::slice::from_ref(&val))?.then_some(val)),
            ("ifPresent" | "ifPresentOrElse", [action, ..], val) => {
                val.map(|val| env.apply(action, &[val]).map(drop)).transpose()?.into()
            }
            ("stream", [], _) => super::stream::of(self.0.to_vec()),
            _ => return Err(Raise::NoMethod),
        })
    }

    fn text(&self) -> String {
        if self.0.is_empty() { "Optional.empty".to_owned() } else { format!("Optional{}", Val::list(self.0.to_vec())) }
    }

    fn is_value(&self) -> bool {
        true
    }

    fn is_truthy(&self) -> bool {
        !self.0.is_empty()
    }

    fn is_serializable(&self) -> bool {
        false
    }
}

pub(crate) fn call_static(call: &Call) -> Res<Val> {
    match call.shape() {
        ("empty", []) => Ok(of(None)),
        ("of", [Val::Null]) => Err(Raise::bare("java.lang.NullPointerException")),
        ("of" | "ofNullable", [val]) => Ok(of(Some(val.clone()))),
        _ => Err(Raise::NoMethod),
    }
}
