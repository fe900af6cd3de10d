//! What Groovy adds to numbers, characters and booleans.

use super::text;
use crate::groovy::closure::Closure;
use crate::groovy::{arithmetic, casts, operators};
use runthrough_java::{Call, Raise, Res, Rounding, Val, lang};

pub(super) fn call(call: &Call) -> Res<Val> {
    let Call { env, this, name, .. } = *call;
    let one = Val::Int(1);
    Ok(match (this, name, call.args) {
        (Val::Bool(left), "and" | "or" | "xor", [right]) => {
            let right = matches!(right, Val::Bool(true));
            (if name == "and" {
                *left && right
            } else if name == "or" {
                *left || right
            } else {
                *left != right
            })
            .into()
        }
        (Val::Bool(_), "toBoolean", []) => this.clone(),
        (Val::Bool(_), ..) | (_, "toString" | "equals" | "hashCode", _) => return Err(Raise::NoMethod),
        (_, "plus", [Val::Str(more) | Val::GString(more)]) => format!("{}{more}", text(this)).into(),
        (Val::Char(_), "next" | "previous", []) => {
            casts::cast(operators::binary(if name == "next" { "+" } else { "-" }, this, &one, env)?, "char", env)?
        }
        (Val::Char(_), _, []) if name != "getClass" && name != "charValue" => {
            env.call_static("java.lang.Character", name, std::slice::from_ref(this), true)?
        }
        (_, "next", []) => arithmetic::apply("plus", this, &one, env)?,
        (_, "previous", []) => arithmetic::apply("minus", this, &one, env)?,
        (_, "plus" | "minus" | "multiply" | "div" | "mod" | "intdiv" | "power" | "and" | "or" | "xor", [other]) => {
            match other {
                Val::Null => {
                    let message = format!("Ambiguous method overloading for method {}#{name}.", this.class());
                    return Err(Raise::new("groovy.lang.GroovyRuntimeException", message));
                }
                _ if other.is_number() => arithmetic::apply(name, this, other, env)?,
                _ => return Err(env.no_such_method(&this.class(), name, call.args)),
            }
        }
        (_, "compareTo", [other]) if other.is_number() => operators::compare(this, other)?.into(),
        (_, "abs", []) if operators::compare(this, &Val::Int(0))?.is_lt() => arithmetic::negate(this).into(),
        (_, "abs", []) => this.clone(),
        (_, "toInteger" | "toLong" | "toFloat" | "toDouble" | "toBigDecimal" | "toBigInteger", []) => {
            casts::cast(this.clone(), &name[2..], env)?
        }
        (Val::Double(number), "round", []) => lang::round(*number).into(),
        (Val::Float(number), "round", []) => (lang::round((*number).into()) as i32).into(),
        (Val::BigDecimal(number), "round" | "trunc", [] | [Val::Int(_)]) => {
            let places = call.args.first().and_then(Val::int_value).unwrap_or(0);
            number.with_scale(places, if name == "round" { Rounding::HalfUp } else { Rounding::Down })?.into()
        }
        (Val::Double(_) | Val::Float(_), "round" | "trunc", [] | [Val::Int(_)]) => {
            let (number, factor) =
                (call.double(this)?, 10f64.powi(call.args.first().and_then(Val::int_value).unwrap_or(0)));
            let scaled = if name == "round" { (number * factor + 0.5).floor() } else { (number * factor).trunc() };
            casts::cast((scaled / factor).into(), &this.class(), env)?
        }
        (_, "times", [action]) => (0..this.int_value().unwrap_or(0))
            .try_for_each(|index| Closure::perform(action, &[index.into()], env))?
            .into(),
        (_, "upto" | "downto", [end, action]) => {
            let step = if name == "upto" { 1 } else { -1 };
            if operators::compare(this, end)? as i32 == step {
                let message = format!(
                    "The argument ({end}) to {name}() lies on the wrong side of the value ({this}) it's called on."
                );
                return Err(Raise::new("groovy.lang.GroovyRuntimeException", message));
            }
            count(call, end, &step.into(), true, action)?
        }
        (_, "step", [end, step, action]) => count(call, end, step, false, action)?,
        _ => return Err(Raise::NoMethod),
    })
}

fn count(call: &Call, end: &Val, step: &Val, inclusive: bool, action: &Val) -> Res<Val> {
    let (mut number, beyond) = (call.this.clone(), operators::compare(step, &Val::Int(0))?);
    while matches!(operators::compare(&number, end)?, side if side != beyond && (inclusive || side.is_ne())) {
        Closure::perform(action, std::slice::from_ref(&number), call.env)?;
        number = arithmetic::apply("plus", &number, step, call.env)?;
    }
    Ok(Val::Null)
}
