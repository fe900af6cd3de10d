//! `Math`.

use crate::{Call, Language, Raise, Res, Val};
use num_integer::Integer;

/// `Math.round`: halves go up.
pub fn round(number: f64) -> i64 {
    let floor = number.floor();
    (if number - floor >= 0.5 { floor + 1.0 } else { floor }) as i64
}

pub(crate) fn call_static(call: &Call) -> Res<Val> {
    if call.args.iter().all(|arg| matches!(arg, Val::Int(_) | Val::Long(_))) {
        let wholes: Vec<i64> = call.args.iter().filter_map(Val::long_value).collect();
        let whole = match (call.name, &wholes[..]) {
            ("abs", [number]) => Some(number.wrapping_abs()),
            ("max", [left, right]) => Some(*left.max(right)),
            ("min", [left, right]) => Some(*left.min(right)),
            ("floorDiv" | "floorMod", [_, 0]) => return Err(Raise::arithmetic("/ by zero")),
            ("floorDiv", [left, right]) => Some(Integer::div_floor(&i128::from(*left), &i128::from(*right)) as i64),
            ("floorMod", [left, right]) => Some(i128::from(*left).mod_floor(&i128::from(*right)) as i64),
            ("toIntExact", [number]) => {
                return i32::try_from(*number).map(Val::Int).map_err(|_| Raise::arithmetic("integer overflow"));
            }
            _ => None,
        };
        if let Some(whole) = whole {
            let narrow = call.args.iter().all(|arg| matches!(arg, Val::Int(_)));
            return Ok(if narrow { Val::Int(whole as i32) } else { Val::Long(whole) });
        }
    }
    if matches!(
        (call.name, call.args),
        (
            "max" | "min",
            [Val::BigDecimal(_), Val::Int(_) | Val::Long(_)] | [Val::Int(_) | Val::Long(_), Val::BigDecimal(_)]
        )
    ) && call.env.language == Language::Groovy
    {
        let message = format!("Ambiguous method overloading for method java.lang.Math#{}.", call.name);
        return Err(Raise::new("groovy.lang.GroovyRuntimeException", message));
    }
    let doubles = call.args.iter().map(|arg| call.double(arg)).collect::<Res<Vec<_>>>()?;
    let result = match (call.name, &doubles[..]) {
        ("random", []) => call.env.random_fraction(),
        ("round", [number]) if matches!(call.args, [Val::Float(_) | Val::Int(_)]) => {
            return Ok(Val::Int(round(*number) as i32));
        }
        ("round", [number]) => return Ok(round(*number).into()),
        ("max" | "min", [left, right]) if left.is_nan() || right.is_nan() => f64::NAN,
        ("max", [left, right]) => left.max(*right),
        ("min", [left, right]) => left.min(*right),
        ("pow", [base, exponent]) => base.powf(*exponent),
        ("hypot", [x, y]) => x.hypot(*y),
        ("atan2", [y, x]) => y.atan2(*x),
        (name, [number]) => match name {
            "abs" => number.abs(),
            "floor" => number.floor(),
            "ceil" => number.ceil(),
            "rint" => number.round_ties_even(),
            "signum" if *number == 0.0 => *number,
            "signum" => number.signum(),
            "sqrt" => number.sqrt(),
            "cbrt" => number.cbrt(),
            "exp" => number.exp(),
            "log" => number.ln(),
            "log10" => number.log10(),
            "sin" => number.sin(),
            "cos" => number.cos(),
            "tan" => number.tan(),
            "asin" => number.asin(),
            "acos" => number.acos(),
            "atan" => number.atan(),
            "toRadians" => number.to_radians(),
            "toDegrees" => number.to_degrees(),
            _ => return Err(Raise::NoMethod),
        },
        _ => return Err(Raise::NoMethod),
    };
    let stays_float = matches!(call.name, "abs" | "max" | "min" | "signum")
        && call.args.iter().all(|arg| matches!(arg, Val::Float(_)));
    Ok(if stays_float { Val::Float(result as f32) } else { Val::Double(result) })
}
