//! Functions of contexts.

use super::{Arguments, Builtin, Outcome, builtin, require, valid};
use runthrough_core::{Value, Vars};

pub(super) static ALL: &[Builtin] = &[
    builtin("get value", "m,key|!context,key|!context,keys", |_, a| get_value(a)),
    builtin("get entries", "m|!context", |_, a| {
        let entry = |(key, value): (_, &Value)| Vars::from_iter([("key", Value::text(key)), ("value", value.clone())]);
        Ok(Value::list(a.context(0)?.iter().map(|(key, value)| entry((key.clone(), value)).into())))
    }),
    builtin("context", "entries", |_, a| context(a)),
    builtin("context put", "context,key,value|context,keys,value", |_, a| put(a)),
    builtin("put", "context,key,value", |_, a| put(a)),
    builtin("context merge", "contexts|!contexts*", |_, a| merge(a)),
    builtin("put all", "contexts*", |_, a| merge(a)),
];

fn get_value(a: Arguments<'_>) -> Outcome {
    let context = a.context(0)?;
    let found = match a.value(1).as_list().filter(|_| a.is_camunda()) {
        Some(keys) if !keys.is_empty() => {
            keys.iter().try_fold(a.value(0), |inner, key| inner.plain().as_map()?.get(key.as_str()?))
        }
        _ => context.get(a.text(1)?),
    };
    Ok(found.map(|value| value.plain().clone()).into())
}

fn context(a: Arguments<'_>) -> Outcome {
    let mut context = Vars::new();
    for entry in a.list(0)? {
        let entry = valid(entry.as_map())?;
        let (key, value) = valid(entry.get("key").and_then(Value::as_str).zip(entry.get("value")))?;
        require(context.insert(key.into(), value.clone()).is_none() || a.is_camunda())?;
    }
    Ok(context.into())
}

fn put(a: Arguments<'_>) -> Outcome {
    const DEEPEST: usize = 200;
    let keys = match a.value(1).as_list() {
        Some(keys) if a.is_camunda() || a.named_form != Some("context,key,value") => keys,
        _ => &a.values[1..2],
    };
    require(keys.len() <= DEEPEST)?;
    put_at(a.context(0)?, keys, a)
}

fn put_at(context: &Vars, keys: &[Value], a: Arguments<'_>) -> Outcome {
    let (key, deeper) = valid(keys.split_first())?;
    let key = valid(key.as_str())?;
    let value = match context.get(key).and_then(Value::as_map) {
        _ if deeper.is_empty() => a.value(2).clone(),
        Some(inner) => put_at(inner, deeper, a)?,
        None => require(a.is_camunda()).and_then(|()| put_at(&Vars::new(), deeper, a))?,
    };
    let mut context = context.clone();
    context.insert(key.into(), value);
    Ok(context.into())
}

fn merge(a: Arguments<'_>) -> Outcome {
    let mut merged = Vars::new();
    for context in a.items() {
        merged.merge(valid(context.plain().as_map())?);
    }
    Ok(merged.into())
}
