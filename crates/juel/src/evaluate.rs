//! Walks the tree.

use crate::tree::{Binary, Node, Unary};
use crate::{functions, operators};
use runthrough_java::{Env, ListKind, Raise, Res, Site, Val, coerce};

const NOT_FOUND: &str = "jakarta.el.PropertyNotFoundException";

/// `used` is false where nothing reads the result.
pub(crate) fn evaluate(node: &Node, env: &Env, used: bool) -> Res<Val> {
    Ok(match node {
        Node::Text(text) | Node::String(text) => Val::Str(text.clone()),
        Node::Null => Val::Null,
        Node::Bool(truth) => Val::Bool(*truth),
        Node::Long(number) => Val::Long(*number),
        Node::Double(number) => Val::Double(*number),
        Node::Name(name) => return env.lookup(name)?.ok_or_else(|| unknown(name)),
        Node::Chain(first, rest) => {
            let mut left = evaluate(first, env, true)?;
            for (operator, right) in rest {
                left = match operator {
                    Binary::Or if coerce::to_bool(&left)? => Val::Bool(true),
                    Binary::And if !coerce::to_bool(&left)? => Val::Bool(false),
                    _ => operators::apply(*operator, &left, &evaluate(right, env, true)?, env)?,
                };
            }
            left
        }
        Node::Unary(operator, operand) => {
            let operand = evaluate(operand, env, true)?;
            match operator {
                Unary::Not => Val::Bool(!coerce::to_bool(&operand)?),
                Unary::Negate => operators::negate(&operand)?,
                Unary::Empty => Val::Bool(operators::is_empty(&operand)),
            }
        }
        Node::Choice(nodes) => {
            let chosen = if coerce::to_bool(&evaluate(&nodes[0], env, true)?)? { 1 } else { 2 };
            return evaluate(&nodes[chosen], env, used);
        }
        Node::Composite(parts) => return composite(parts, env, used),
        Node::Property(target, key) => return property(target, key, env),
        Node::Method { target, name, args } => return method(target, name, args, env, used),
        Node::Function(name, args) => return functions::call(name, &arguments(args, env)?, env, used),
    })
}

#[cold]
pub(crate) fn unknown(name: &str) -> Raise {
    Raise::new(NOT_FOUND, format!("Cannot resolve identifier '{name}'"))
}

fn arguments(args: &[Node], env: &Env) -> Res<Vec<Val>> {
    let mut values = Vec::with_capacity(args.len());
    for arg in args {
        values.push(evaluate(arg, env, true)?);
    }
    Ok(values)
}

#[inline(never)]
fn composite(parts: &[Node], env: &Env, used: bool) -> Res<Val> {
    let mut text = String::new();
    for part in parts {
        text.push_str(&coerce::to_text(&evaluate(part, env, used)?));
    }
    env.bulk(text.len())?;
    Ok(text.into())
}

/// The value of what stands before a dot; `None` for a name that nothing defines.
fn base(target: &Node, env: &Env) -> Res<Option<Val>> {
    target.as_name().map_or_else(|| evaluate(target, env, true).map(Some), |name| env.lookup(name))
}

#[inline(never)]
fn property(target: &Node, key: &Node, env: &Env) -> Res<Val> {
    let receiver = target.as_name();
    let Some(base) = base(target, env)? else {
        let bean = receiver.unwrap_or_default();
        let Node::String(name) = key else { return Err(unknown(bean)) };
        return env.mocked_property(bean, name)?.ok_or_else(|| unknown(bean));
    };
    if base.is_null() {
        return Ok(Val::Null);
    }
    Ok(match (&base, evaluate(key, env, true)?) {
        (_, Val::Null) => Val::Null,
        (Val::Map(map), key) => match (map.get(&key), receiver, &key) {
            (None, Some(bean), Val::Str(name)) => env.mocked_property(bean, name)?.into(),
            (value, ..) => value.into(),
        },
        (Val::List(list), _) if list.kind == ListKind::Script => Val::Null,
        (Val::List(list), key) if list.kind.is_list() || list.kind.is_array() => {
            usize::try_from(index(&key, env)?).ok().and_then(|index| list.get(index)).into()
        }
        (Val::Jackson(content), key) if env.is_flowable() => json_member(content.as_deref(), &key),
        (_, key) => env.property(&base, &key.text(), Site { receiver, used: true })?,
    })
}

fn index(key: &Val, env: &Env) -> Res<i32> {
    match key {
        Val::Str(text) => text.parse().map_err(|_| coerce::bad_number(text)),
        Val::Bool(truth) if env.is_flowable() => Ok(i32::from(*truth)),
        _ => key
            .int_value()
            .ok_or_else(|| Raise::illegal_argument(format!("Cannot coerce property to list index: {key}"))),
    }
}

/// Flowable reads JSON as if it were maps and lists, and unwraps what is neither.
fn json_member(content: Option<&Val>, key: &Val) -> Val {
    let member = match (content, key.int_value()) {
        (Some(Val::Map(map)), None) => map.field(&key.text()),
        (Some(Val::List(list)), Some(index)) => {
            let index = if index < 0 { list.len() as i32 + index } else { index };
            usize::try_from(index).ok().and_then(|index| list.get(index))
        }
        _ => None,
    };
    match member.unwrap_or_default() {
        container @ (Val::List(_) | Val::Map(_)) => Val::Jackson(Some(container.into())),
        number @ (Val::Float(_) | Val::BigDecimal(_)) => number.double_value().into(),
        scalar => scalar,
    }
}

#[inline(never)]
fn method(target: &Node, name: &Node, args: &[Node], env: &Env, used: bool) -> Res<Val> {
    let receiver = target.as_name();
    let base = base(target, env)?;
    if let Some(Val::Null) = base {
        let message = format!("Target unreachable, base expression '{}' resolved to null", receiver.unwrap_or("."));
        return if env.is_flowable() { Ok(Val::Null) } else { Err(Raise::new(NOT_FOUND, message)) };
    }
    let computed;
    let name = match name {
        Node::String(name) => name,
        name => {
            computed = evaluate(name, env, true)?.text();
            &computed
        }
    };
    let args = arguments(args, env)?;
    match base {
        Some(base) => env.call(&base, name, &args, Site { receiver, used }),
        None => env.call_out(&format!("{}.{name}", receiver.unwrap_or_default()), &args, used),
    }
}
