//! What we add to the engine's own objects: variables that scripts change in place, and Camunda's
//! typed values.

use crate::{Call, Env, Language, Native, Raise, Res, Val, json, xml};
use runthrough_core::{File, Lent, Name, Value};
use std::cell::RefCell;
use std::sync::Arc;

/// The properties of the engines' objects whose getters start with `is`.
const FLAGS: [&str; 10] = [
    "active",
    "available",
    "canceled",
    "concurrent",
    "enabled",
    "ended",
    "multiInstanceRoot",
    "processInstanceType",
    "scope",
    "suspended",
];

pub(crate) fn is_flag(property: &str) -> bool {
    FLAGS.contains(&property)
}

pub(crate) fn call(lent: Lent, call: &Call) -> Res<Val> {
    let env = call.env;
    let text = |name: &Val| call.text(name).map(Value::Text);
    match call.shape() {
        ("getVariable" | "getVariableLocal" | "getTransientVariable", [name]) => {
            Ok(env.variable(&name.text(), env.invoke(lent, call.name, &[text(name)?])?))
        }
        ("getVariableTyped" | "getVariableLocalTyped", [name, ..]) if !env.is_flowable() => {
            let getter = call.name.trim_end_matches("Typed");
            let exists = env.invoke(lent, &getter.replace("get", "has"), &[text(name)?])? == Value::Bool(true);
            let val = env.variable(&name.text(), env.invoke(lent, getter, &[text(name)?])?);
            Ok(exists.then(|| typed(val)).into())
        }
        ("getVariables" | "getVariablesLocal", []) => Ok(match env.invoke(lent, call.name, &[])? {
            Value::Map(all) => {
                Val::map(all.iter().map(|(name, value)| (name.clone().into(), env.variable(name, value.clone()))))
            }
            other => env.thaw(&other),
        }),
        (
            "setVariable" | "setVariableLocal" | "setTransientVariable" | "setTransientVariableLocal",
            [name, val, rest @ ..],
        ) => {
            let value = if call.name.starts_with("setTransient") { val.freeze() } else { env.storable(val)? };
            let args = [text(name)?, value.clone()];
            match rest {
                [] => env.invoke(lent, call.name, &args)?,
                _ => {
                    env.invoke(lent, call.name, &[&args[..], &Vec::from_iter(rest.iter().map(Val::freeze))].concat())?
                }
            };
            env.hold(&name.text(), value, &val.as_native::<Typed>().map_or_else(|| val.clone(), Typed::val));
            Ok(Val::Null)
        }
        ("setVariables" | "setVariablesLocal", [Val::Map(map)]) => {
            let all =
                map.pairs().iter().map(|(name, val)| Ok((name.text(), env.storable(val)?))).collect::<Res<_>>()?;
            env.invoke(lent, call.name, &[Value::map(all)]).map(|_| Val::Null)
        }
        ("toString" | "equals" | "hashCode", _) => Err(Raise::NoMethod),
        (name, [val]) => Ok(env.thaw(&env.invoke(lent, name, &[argument(call, val)?])?)),
        _ => {
            let args: Vec<Value> = call.args.iter().map(|arg| arg.freeze().plain().clone()).collect();
            Ok(env.thaw(&env.invoke(lent, call.name, &args)?))
        }
    }
}

/// What a setter of a task or an execution takes.
enum Parameter {
    Text,
    Int,
    Collection,
    Date,
}

fn parameter_of(method: &str) -> Option<Parameter> {
    Some(match method {
        "setAssignee"
        | "setOwner"
        | "setName"
        | "setDescription"
        | "setCategory"
        | "setFormKey"
        | "addCandidateUser"
        | "addCandidateGroup"
        | "deleteCandidateUser"
        | "deleteCandidateGroup"
        | "setProcessBusinessKey"
        | "setBusinessKey"
        | "updateProcessBusinessKey"
        | "setBusinessStatus" => Parameter::Text,
        "setPriority" => Parameter::Int,
        "addCandidateUsers" | "addCandidateGroups" => Parameter::Collection,
        "setDueDate" | "setFollowUpDate" => Parameter::Date,
        _ => return None,
    })
}

/// The one argument of a call, as far as the language converts it to what the method takes.
fn argument(call: &Call, val: &Val) -> Res<Value> {
    let value = val.freeze().plain().clone();
    let converted = match parameter_of(call.name) {
        Some(Parameter::Int) => call.int(val).map(Value::Int).ok(),
        Some(Parameter::Text) if !val.is_null() => call.text(val).map(Value::Text).ok(),
        Some(Parameter::Collection) => Some(value).filter(|value| value.as_list().is_some()),
        Some(Parameter::Date) => Some(value).filter(|value| matches!(value, Value::Date(_) | Value::Null)),
        _ => Some(value),
    };
    converted.ok_or_else(|| match val {
        // Groovy would spread the list over the parameters.
        Val::List(_) if call.env.language == Language::Groovy => Raise::Mismatch,
        _ => call.env.no_such_method(&call.this.class(), call.name, call.args),
    })
}

impl Val {
    /// Where Groovy assigns to a property of an engine's object, it casts what a call would not take.
    pub fn cast_for(&self, target: &Val, setter: &str) -> Val {
        match parameter_of(setter).filter(|_| matches!(target, Val::Lent(_)) && !self.is_null()) {
            Some(Parameter::Text) => Val::Str(self.text()),
            Some(Parameter::Int) => self.double_value().map_or_else(|| self.clone(), |number| Val::Int(number as i32)),
            _ => self.clone(),
        }
    }
}

/// A `TypedValue`, and the builder of one: a variable keeps only what it holds.
struct Typed(RefCell<Val>);

fn typed(val: Val) -> Val {
    Val::native(Typed(RefCell::new(val)))
}

impl Typed {
    fn val(&self) -> Val {
        self.0.borrow().clone()
    }

    fn file(&self) -> Option<Arc<File>> {
        let Value::File(file) = self.0.borrow().freeze() else { return None };
        Some(file)
    }

    fn type_name(&self) -> &'static str {
        match self.0.borrow().freeze() {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Int(_) => "integer",
            Value::Long(_) => "long",
            Value::Double(_) => "double",
            Value::Text(_) => "string",
            Value::Date(_) => "date",
            Value::Json(_) => "json",
            Value::Xml(_) => "xml",
            Value::File(_) => "file",
            _ => "object",
        }
    }
}

fn file(name: Name, bytes: Vec<u8>, env: &Env) -> Val {
    env.thaw(&Value::File(Arc::new(File { name, bytes })))
}

impl Native for Typed {
    fn class(&self) -> &'static str {
        "org.camunda.bpm.engine.variable.value.TypedValue"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match (call.shape(), self.file()) {
            (("getValue", []), _) => self.val(),
            (("getType", []), _) => Val::map([("name".into(), self.type_name().into())]),
            (("isTransient", []), _) => false.into(),
            (("getValueSerialized", []), _) if matches!(self.type_name(), "json" | "xml") => self.val().text().into(),
            (("getObjectTypeName", []), _) => self.val().class().into(),
            (("create", []) | ("serializationDataFormat" | "mimeType" | "encoding", [_]), _) => call.this.clone(),
            (("getFilename", []), Some(file)) => file.name.clone().into(),
            (("file", [content]), Some(former)) => {
                self.0.replace(file(former.name.clone(), crate::util::encoding::bytes_of(content)?, call.env));
                call.this.clone()
            }
            _ => return Err(Raise::NoMethod),
        })
    }

    fn freeze(&self) -> Option<Value> {
        Some(self.0.borrow().freeze())
    }
}

/// `Variables` and `SpinValues`.
pub(crate) fn call_static(call: &Call) -> Res<Val> {
    Ok(match call.shape() {
        ("createVariables", []) => Val::map([]),
        ("untypedNullValue", []) => typed(Val::Null),
        ("fileValue", [name]) => typed(file(call.text(name)?, Vec::new(), call.env)),
        (name, [val] | [val, Val::Bool(false)]) => typed(match name {
            "objectValue" | "untypedValue" | "dateValue" | "booleanValue" => val.clone(),
            _ if val.is_null() && name.ends_with("Value") => Val::Null,
            "stringValue" => call.text(val)?.into(),
            "integerValue" => call.int(val)?.into(),
            "longValue" => call.long(val)?.into(),
            "doubleValue" => call.double(val)?.into(),
            "jsonValue" => json::spin::json(val, call.env)?,
            "xmlValue" => xml::parse(&val.text())?,
            _ => return Err(Raise::NoMethod),
        }),
        _ => return Err(Raise::NoMethod),
    })
}

pub(crate) fn data_format(name: &str) -> Option<Val> {
    match name.trim_end_matches("_DATAFORMAT_NAME") {
        "JSON" => Some("application/json".into()),
        "XML" => Some("application/xml".into()),
        "JAVA" => Some("application/x-java-serialized-object".into()),
        _ => None,
    }
}
