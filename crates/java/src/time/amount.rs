//! `Duration` and `Period`, and the methods of the enums of units and days.

use super::moment::{Kind, Moment, Unit};
use super::out_of_range;
use crate::convert::Stored;
use crate::lang::Constant;
use crate::{BigDecimal, Call, Native, Raise, Res, Val};
use runthrough_core::Value;
use std::cmp::Ordering;

const SECOND: i128 = 1_000_000_000;

/// The unit that a `ChronoUnit` names.
pub(super) fn unit_of(val: &Val) -> Res<Unit> {
    Unit::named(Constant::of("ChronoUnit", val)?.name).ok_or(Raise::NoMethod)
}

fn nanos_of(unit: &str) -> Res<i128> {
    Unit::named(unit).ok_or(Raise::NoMethod)?.nanos()
}

pub(crate) fn call_unit(this: Constant, call: &Call) -> Res<Val> {
    let converted = |amount: &Val, from: &str, to: &str| {
        let result = i128::from(call.long(amount)?) * nanos_of(from)? / nanos_of(to)?;
        Ok(Val::Long(result.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
    };
    match (this.kind(), call.name, call.args) {
        ("ChronoUnit", "between", [from, to]) => {
            call.native::<Moment>(from)?.until(call.native(to)?, unit_of(call.this)?).map(Val::Long)
        }
        ("TimeUnit", "convert", [amount, unit]) => converted(amount, Constant::of("TimeUnit", unit)?.name, this.name),
        ("TimeUnit", "sleep", [_]) => Ok(Val::Null),
        ("TimeUnit", name, [amount]) if name.starts_with("to") => converted(amount, this.name, &name[2..]),
        (class @ ("DayOfWeek" | "Month"), "plus" | "minus", [amount]) => {
            let count = Constant::all(class).count() as i64;
            let moved = i64::from(this.ordinal) + call.long(amount)? % count * if call.name == "plus" { 1 } else { -1 };
            Ok(Constant::all(class).nth(moved.rem_euclid(count) as usize).map(Val::native).into())
        }
        _ => Err(Raise::NoMethod),
    }
}

/// In nanoseconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Duration(pub i128);

impl Duration {
    fn val(nanos: Option<i128>) -> Res<Val> {
        let nanos = nanos.filter(|nanos| i64::try_from(nanos / SECOND).is_ok());
        nanos.map(|nanos| Val::native(Duration(nanos))).ok_or_else(|| Raise::arithmetic("long overflow"))
    }
}

impl Native for Duration {
    fn class(&self) -> &'static str {
        "java.time.Duration"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let nanos = self.0;
        let sign = if call.name.starts_with("minus") { -1 } else { 1 };
        Ok(match call.shape() {
            ("getSeconds" | "toSeconds", []) => (nanos.div_euclid(SECOND) as i64).into(),
            ("toDaysPart", []) => ((nanos / SECOND / 86_400) as i64).into(),
            ("toHoursPart", []) => ((nanos / SECOND / 3600 % 24) as i32).into(),
            ("toMinutesPart", []) => ((nanos / SECOND / 60 % 60) as i32).into(),
            ("toSecondsPart", []) => ((nanos / SECOND % 60) as i32).into(),
            ("isZero", []) => (nanos == 0).into(),
            ("isNegative", []) => (nanos < 0).into(),
            ("negated", []) => Duration::val(Some(-nanos))?,
            ("abs", []) => Duration::val(Some(nanos.abs()))?,
            ("multipliedBy", [factor]) => Duration::val(nanos.checked_mul(call.long(factor)?.into()))?,
            ("dividedBy", [divisor]) => Duration::val(nanos.checked_div(call.long(divisor)?.into()))?,
            ("plus" | "minus", [other]) => Duration::val(Some(nanos + sign * call.native::<Duration>(other)?.0))?,
            (name, [amount]) if name.starts_with("plus") || sign < 0 => {
                let unit = nanos_of(name.trim_start_matches(char::is_lowercase))?;
                Duration::val(Some(nanos + sign * unit * i128::from(call.long(amount)?)))?
            }
            (name, []) if name.starts_with("to") => ((nanos / nanos_of(&name[2..])?) as i64).into(),
            _ => return Err(Raise::NoMethod),
        })
    }

    fn text(&self) -> String {
        let (hours, minutes, rest) = (self.0 / SECOND / 3600, self.0 / SECOND / 60 % 60, self.0 % (60 * SECOND));
        let seconds = format!("{}S", BigDecimal::new(rest.into(), 9).stripped_to(0).plain());
        format!("PT{}{}{}", part(hours, 'H'), part(minutes, 'M'), if rest == 0 && self.0 != 0 { "" } else { &seconds })
    }

    fn is_value(&self) -> bool {
        true
    }

    fn compare(&self, other: &Val) -> Option<Ordering> {
        other.as_native::<Duration>().map(|other| self.0.cmp(&other.0))
    }

    fn freeze(&self) -> Option<Value> {
        Stored::copy(self, self.text().into())
    }
}

fn part(amount: impl Into<i128>, unit: char) -> String {
    Some(amount.into()).filter(|amount| *amount != 0).map(|amount| format!("{amount}{unit}")).unwrap_or_default()
}

#[derive(Clone, Copy, Default)]
pub(super) struct Period {
    years: i32,
    months: i32,
    pub days: i32,
}

impl Period {
    pub fn total_months(&self) -> i64 {
        i64::from(self.years) * 12 + i64::from(self.months)
    }

    pub fn between(from: &Moment, to: &Moment) -> Res<Period> {
        if from.kind != Kind::Date || to.kind != Kind::Date {
            return Err(Raise::NoMethod);
        }
        let months = from.until(to, Unit::Months(1))?;
        // Backwards, Java counts the days by their numbers, whatever the month's length.
        let days = match i64::from(to.at.day() - from.at.day()) {
            days @ ..=0 if months < 0 => days,
            days if months < 0 => days - i64::from(to.at.days_in_month()),
            _ => from.plus(months, Unit::Months(1))?.until(to, Unit::Days(1))?,
        };
        Ok(Period { years: months as i32 / 12, months: months as i32 % 12, days: days as i32 })
    }
}

impl Native for Period {
    fn class(&self) -> &'static str {
        "java.time.Period"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let parts = [self.years, self.months, self.days];
        Ok(match call.shape() {
            ("getYears", []) => self.years.into(),
            ("getMonths", []) => self.months.into(),
            ("getDays", []) => self.days.into(),
            ("toTotalMonths", []) => self.total_months().into(),
            ("isZero", []) => (parts == [0; 3]).into(),
            ("isNegative", []) => parts.iter().any(|part| *part < 0).into(),
            _ => return Err(Raise::NoMethod),
        })
    }

    fn text(&self) -> String {
        let parts =
            [(self.years, 'Y'), (self.months, 'M'), (self.days, 'D')].map(|(amount, unit)| part(amount, unit)).concat();
        format!("P{}", if parts.is_empty() { "0D" } else { &parts })
    }

    fn is_value(&self) -> bool {
        true
    }

    fn freeze(&self) -> Option<Value> {
        Stored::copy(self, self.text().into())
    }
}

/// The numbers before these letters, which must come in this order.
fn amounts<const N: usize>(mut text: &str, letters: [char; N]) -> Option<[BigDecimal; N]> {
    let amounts = letters.map(|letter| {
        let Some((number, rest)) = text.split_once(letter) else { return Some(0.into()) };
        text = rest;
        BigDecimal::parse(number).filter(|number| (number.scale == 0 || letter == 'S') && !text.contains('E'))
    });
    amounts.into_iter().collect::<Option<Vec<_>>>().filter(|_| text.is_empty())?.try_into().ok()
}

fn parse(class: &str, text: &str) -> Option<Res<Val>> {
    let text = text.to_ascii_uppercase();
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let body = text
        .trim_start_matches(['-', '+'])
        .strip_prefix('P')
        .filter(|body| !body.is_empty() && !body.ends_with('T'))?;
    let whole = |number: BigDecimal, factor: i64| i128::try_from((&number * &(factor * sign).into()).to_integer()).ok();
    if class == "Period" {
        let [years, months, weeks, days] = amounts(body, ['Y', 'M', 'W', 'D'])?;
        let [years, months, days] =
            [years, months, &(&weeks * &7.into()) + &days].map(|part| i32::try_from(whole(part, 1)?).ok());
        return Some(Ok(Val::native(Period { years: years?, months: months?, days: days? })));
    }
    let (date, time) = body.split_once('T').unwrap_or((body, ""));
    let ([days], [hours, minutes, seconds]) = (amounts(date, ['D'])?, amounts(time, ['H', 'M', 'S'])?);
    let parts = [(days, 86_400), (hours, 3600), (minutes, 60), (seconds, 1)];
    Some(Duration::val(
        parts.into_iter().try_fold(0i128, |sum, (amount, unit)| sum.checked_add(whole(amount, unit * SECOND as i64)?)),
    ))
}

pub(super) fn call_static(class: &str, call: &Call) -> Res<Val> {
    let period = |years, months, days| Ok(Val::native(Period { years, months, days }));
    match (class, call.name, call.args) {
        (_, "parse", [text]) => parse(class, &call.text(text)?).unwrap_or_else(|| {
            Err(Raise::new("java.time.format.DateTimeParseException", format!("Text cannot be parsed to a {class}")))
        }),
        ("Period", "between", [from, to]) => Period::between(call.native(from)?, call.native(to)?).map(Val::native),
        ("Period", "of", [years, months, days]) => period(call.int(years)?, call.int(months)?, call.int(days)?),
        ("Period", "ofYears", [years]) => period(call.int(years)?, 0, 0),
        ("Period", "ofMonths", [months]) => period(0, call.int(months)?, 0),
        ("Period", "ofWeeks", [weeks]) => {
            period(0, 0, call.int(weeks)?.checked_mul(7).ok_or_else(|| out_of_range(()))?)
        }
        ("Period", "ofDays", [days]) => period(0, 0, call.int(days)?),
        ("Duration", "between", [from, to]) => {
            let until = |unit: i128| {
                call.native::<Moment>(from)?.until(call.native(to)?, Unit::Nanos(unit as i64)).map(i128::from)
            };
            let seconds = until(SECOND)?;
            // Nanoseconds overflow beyond 292 years.
            Duration::val(Some(if seconds.abs() < 1 << 33 { until(1)? } else { seconds * SECOND }))
        }
        ("Duration", "of", [amount, unit]) => {
            Duration::val(Some(i128::from(call.long(amount)?) * unit_of(unit)?.nanos()?))
        }
        ("Duration", name, [amount]) if name.starts_with("of") => {
            Duration::val(Some(i128::from(call.long(amount)?) * nanos_of(&name[2..])?))
        }
        _ => Err(Raise::NoMethod),
    }
}
