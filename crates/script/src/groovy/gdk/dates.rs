//! What the modules `groovy-dateutil` and `groovy-datetime` add, which the engines' distributions have.

use runthrough_java::time::{Kind, Moment};
use runthrough_java::{Call, Raise, Res, Val};

const DAY: i64 = 86_400_000;

pub(super) fn call(call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let Val::Date(millis) = this else { return on_moment(call) };
    let moved = |days: i64| Val::date(millis.get().saturating_add(days * DAY));
    let converted = |kind| Moment::at_millis(kind, millis.get()).map(Val::native);
    Ok(match call.shape() {
        ("plus", [Val::Int(days)]) => moved((*days).into()),
        ("minus", [Val::Int(days)]) => moved(-i64::from(*days)),
        ("minus", [Val::Date(other)]) => ((millis.get().div_euclid(DAY) - other.get().div_euclid(DAY)) as i32).into(),
        ("next", []) => moved(1),
        ("previous", []) => moved(-1),
        ("clearTime", []) => {
            env.try_call(this, "setTime", &[(millis.get() - millis.get().rem_euclid(DAY)).into()])?;
            this.clone()
        }
        ("format", [pattern, zone @ ..]) => {
            let format = env.construct("java.text.SimpleDateFormat", std::slice::from_ref(pattern))?;
            zone.iter()
                .try_for_each(|zone| env.try_call(&format, "setTimeZone", std::slice::from_ref(zone)).map(drop))?;
            env.try_call(&format, "format", std::slice::from_ref(this))?
        }
        ("toLocalDate", []) => converted(Kind::Date)?,
        ("toLocalDateTime", []) => converted(Kind::DateTime)?,
        ("toZonedDateTime", []) => converted(Kind::Zoned)?,
        _ => return Err(Raise::NoMethod),
    })
}

fn on_moment(call: &Call) -> Res<Val> {
    let Call { env, this, .. } = *call;
    let moment = this.as_native::<Moment>().ok_or(Raise::NoMethod)?;
    let unit = if this.class() == "java.time.LocalDate" { "Days" } else { "Seconds" };
    match call.shape() {
        ("toDate", []) => Ok(Val::date(moment.millis())),
        ("format", [pattern @ (Val::Str(_) | Val::GString(_))]) => {
            let formatter = env.call_static(
                "java.time.format.DateTimeFormatter",
                "ofPattern",
                std::slice::from_ref(pattern),
                true,
            )?;
            env.try_call(this, "format", &[formatter])
        }
        ("plus" | "minus", [Val::Int(_) | Val::Long(_)]) => {
            env.try_call(this, &format!("{}{unit}", call.name), call.args)
        }
        ("next", []) => env.try_call(this, &format!("plus{unit}"), &[1.into()]),
        ("previous", []) => env.try_call(this, &format!("minus{unit}"), &[1.into()]),
        _ => Err(Raise::NoMethod),
    }
}

pub(super) fn call_static(call: &Call) -> Res<Val> {
    let ("parse", [pattern, text]) = call.shape() else { return Err(Raise::NoMethod) };
    let format = call.env.construct("java.text.SimpleDateFormat", std::slice::from_ref(pattern))?;
    call.env.try_call(&format, "parse", std::slice::from_ref(text))
}
