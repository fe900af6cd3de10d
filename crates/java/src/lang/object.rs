//! The methods of every object, and of the few that have little more: classes, exceptions, map
//! entries, characters and booleans.

use crate::class::simple_name;
use crate::{Call, ListKind, Raise, Res, Throwable, Val, compare_text};
use std::rc::Rc;

pub(crate) fn call(call: &Call) -> Res<Val> {
    let this = call.this;
    Ok(match (this, call.name, call.args) {
        (_, "toString", []) => this.text().into(),
        (_, "equals", [other]) => this.equals(other).into(),
        (_, "hashCode", []) => this.hash_code().into(),
        (_, "getClass", []) => Val::Class(this.class()),
        (Val::Char(left), "compareTo", [Val::Char(right)]) => {
            compare_text(&left.to_string(), &right.to_string()).into()
        }
        (_, "compareTo", [other]) if this.is_comparable() => this.compare_to(other)?.into(),
        (Val::Bool(_), "booleanValue", []) | (Val::Char(_), "charValue", []) => this.clone(),
        (Val::Class(class), "getName" | "getCanonicalName", []) => class.clone().into(),
        (Val::Class(class), "getSimpleName", []) => match class.strip_prefix("[L") {
            Some(element) => format!("{}[]", simple_name(element.trim_end_matches(';'))).into(),
            None => simple_name(class).into(),
        },
        (Val::Class(class), "isArray", []) => class.starts_with('[').into(),
        (Val::Class(class), "isInstance", [val]) => {
            crate::class::is_instance(val, class).ok_or(Raise::NoMethod)?.into()
        }
        (Val::Entry(entry), "getKey", []) => entry.key.clone(),
        (Val::Entry(entry), "getValue", []) => entry.value(),
        (Val::Entry(entry), "setValue", [value]) => entry.set_value(value.clone())?,
        (Val::Throwable(throwable), name, []) => match name {
            "getMessage" | "getLocalizedMessage" => throwable.message.clone().into(),
            "getCause" => throwable.cause.clone().map(Val::Throwable).into(),
            "getErrorCode" if throwable.code.is_some() => throwable.code.clone().into(),
            "getStackTrace" => Val::collection(ListKind::OBJECTS, []),
            "printStackTrace" => Val::Null,
            _ => return Err(Raise::NoMethod),
        },
        _ => return Err(Raise::NoMethod),
    })
}

pub(crate) fn new_throwable(class: &str, call: &Call) -> Res<Val> {
    if call.name != "new" {
        return Err(Raise::NoMethod);
    }
    let (texts, cause) = match call.args {
        [texts @ .., Val::Throwable(cause)] => (texts, Some(cause.clone())),
        texts => (texts, None),
    };
    let text = |val: &Val| if val.is_null() { Ok(None) } else { call.text(val).map(Some) };
    let (code, message) = match (texts, class.ends_with("BpmnError")) {
        ([code] | [code, _], true) => {
            let Some(code) = text(code)?.filter(|code| !code.is_empty()) else {
                return Err(Raise::of_engine(crate::Thrown::Exception("Error Code is empty".into()), call.env.dialect));
            };
            (Some(code), texts.get(1).map(text).transpose()?.flatten())
        }
        ([], false) => (None, cause.as_ref().map(|cause| cause.to_string().into())),
        ([message], false) => (None, text(message)?),
        _ => return Err(Raise::NoMethod),
    };
    Ok(Val::Throwable(Rc::new(Throwable { class: class.into(), message, cause, code })))
}
