//! Decimal128 arithmetic: 34 digits, rounded once, half to even.
//!
//! Core's `Decimal` stores these numbers, but rounds to 38 digits; rounding its results again would
//! now and then differ from Java in the last digit.

use fastnum::decimal::{Context, Sign};
use runthrough_core::{Decimal, Value};
use runthrough_java::Rounding;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

const DIGITS: u32 = 34;
const LARGEST_EXPONENT: i32 = 6144;
const SMALLEST_EXPONENT: i32 = -6176;

/// `coefficient × 10^exponent`. Trailing zeros are kept, as Java keeps them, and do not count in comparisons.
#[derive(Debug, Clone, Copy)]
pub struct Number {
    coefficient: i128,
    exponent: i32,
}

fn ten_to(power: u32) -> u128 {
    10u128.pow(power)
}

fn width(magnitude: u128) -> u32 {
    magnitude.checked_ilog10().map_or(0, |log| log + 1)
}

/// Drops the last `count` digits; `inexact` says that something non-zero followed them.
fn shorten(magnitude: u128, count: u32, inexact: bool, negative: bool, rounding: Rounding) -> u128 {
    let (kept, dropped, half) = match 10u128.checked_pow(count) {
        Some(unit) => (magnitude / unit, magnitude % unit, unit / 2),
        None => (0, magnitude, u128::MAX),
    };
    let against_half = dropped.cmp(&half).then(inexact.cmp(&false));
    let away = (dropped != 0 || inexact) && rounding.goes_away(negative, against_half, kept % 2 == 1) == Some(true);
    kept + u128::from(away)
}

impl Number {
    pub const ZERO: Number = Number { coefficient: 0, exponent: 0 };
    pub const ONE: Number = Number { coefficient: 1, exponent: 0 };

    /// `None` if it is too large. An `inexact` magnitude has more than 34 digits.
    fn new(negative: bool, mut magnitude: u128, mut exponent: i32, inexact: bool) -> Option<Number> {
        let excess = (width(magnitude) as i32 - DIGITS as i32).max(SMALLEST_EXPONENT - exponent);
        if excess > 0 {
            magnitude = shorten(magnitude, excess as u32, inexact, negative, Rounding::HalfEven);
            exponent += excess;
            if magnitude == ten_to(DIGITS) {
                (magnitude, exponent) = (magnitude / 10, exponent + 1);
            }
        }
        if magnitude == 0 {
            exponent = exponent.min(0);
        }
        let coefficient = if negative { -(magnitude as i128) } else { magnitude as i128 };
        (exponent + width(magnitude) as i32 <= LARGEST_EXPONENT + 1).then_some(Number { coefficient, exponent })
    }

    pub(crate) fn scaled(coefficient: i128, exponent: i32) -> Option<Number> {
        Number::new(coefficient < 0, coefficient.unsigned_abs(), exponent, false)
    }

    /// Any of the value types that hold a finite number.
    pub fn of(value: &Value) -> Option<Number> {
        match value {
            Value::Int(number) => Some(i64::from(*number).into()),
            Value::Long(number) => Some((*number).into()),
            Value::Double(number) => Number::from_f64(*number),
            Value::Decimal(number) => Number::from_decimal(**number),
            _ => None,
        }
    }

    /// The shortest decimal that reads back as this double.
    pub fn from_f64(number: f64) -> Option<Number> {
        Number::parse(&runthrough_core::format_name!("{number:?}"))
    }

    fn from_decimal(number: Decimal) -> Option<Number> {
        let magnitude = number.digits().to_u128().ok().filter(|_| number.is_finite())?;
        Number::new(number.is_sign_negative(), magnitude, -i32::from(number.fractional_digits_count()), false)
    }

    pub fn parse(text: &str) -> Option<Number> {
        let negative = text.starts_with('-');
        let text = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut exponent = i64::from(power.parse::<i32>().ok()?) - fraction.len() as i64;
        let (mut magnitude, mut inexact) = (0, false);
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = digit.to_digit(10)?;
            if magnitude < ten_to(DIGITS) {
                magnitude = magnitude * 10 + u128::from(digit);
            } else {
                (exponent, inexact) = (exponent + 1, inexact || digit != 0);
            }
        }
        Number::new(negative, magnitude, exponent.clamp(-100_000, 100_000) as i32, inexact)
    }

    fn to_decimal(self) -> Decimal {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        let digits = fastnum::U128::from_u128(self.magnitude()).unwrap_or_default();
        Decimal::from_parts(digits, self.exponent, sign, Context::default().without_traps())
    }

    pub fn to_f64(self) -> f64 {
        // With both parts exact in a double, one division rounds correctly.
        if self.magnitude() < 1 << 53 && (-15..=0).contains(&self.exponent) {
            return self.coefficient as f64 / ten_to(self.exponent.unsigned_abs()) as f64;
        }
        format!("{}e{}", self.coefficient, self.exponent).parse().unwrap_or(f64::NAN)
    }

    /// Without its fraction.
    pub(crate) fn truncated(self) -> Option<i128> {
        let whole = self.round(0, Rounding::Down)?;
        whole.coefficient.checked_mul(10i128.checked_pow(whole.exponent as u32)?)
    }

    /// `None` unless it is whole and fits.
    pub fn to_i64(self) -> Option<i64> {
        self.truncated().filter(|_| self.is_whole())?.try_into().ok()
    }

    pub fn is_whole(self) -> bool {
        self.exponent >= 0 || self.trimmed().exponent >= 0
    }

    pub(crate) fn is_negative(self) -> bool {
        self.coefficient < 0
    }

    pub(crate) fn is_zero(self) -> bool {
        self.coefficient == 0
    }

    fn magnitude(self) -> u128 {
        self.coefficient.unsigned_abs()
    }

    /// Without zeros at the end of its fraction.
    pub(crate) fn trimmed(self) -> Number {
        self.trimmed_to(0)
    }

    fn trimmed_to(mut self, exponent: i32) -> Number {
        while self.exponent < exponent && self.coefficient % 10 == 0 {
            self = Number { coefficient: self.coefficient / 10, exponent: self.exponent + 1 };
        }
        self
    }

    pub fn negated(self) -> Number {
        Number { coefficient: -self.coefficient, ..self }
    }

    pub(crate) fn abs(self) -> Number {
        Number { coefficient: self.coefficient.abs(), ..self }
    }

    pub fn plus(self, other: Number) -> Option<Number> {
        let (high, low) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        if high.is_zero() {
            return Some(low);
        }
        let gap = (high.exponent - low.exponent) as u32;
        let raised = gap.min(37 - width(high.magnitude()));
        let mut sum = high.coefficient * ten_to(raised) as i128;
        // What does not fit in 37 digits only nudges the rounding.
        let unit = ten_to((gap - raised).min(38)) as i128;
        let rest = low.coefficient % unit;
        sum += low.coefficient / unit;
        let magnitude = sum.unsigned_abs() - u128::from(rest != 0 && (rest < 0) != (sum < 0));
        Number::new(sum < 0, magnitude, high.exponent - raised as i32, rest != 0)
    }

    pub fn minus(self, other: Number) -> Option<Number> {
        self.plus(other.negated())
    }

    pub fn times(self, other: Number) -> Option<Number> {
        let (negative, exponent) = (self.is_negative() != other.is_negative(), self.exponent + other.exponent);
        let (a, b) = (self.magnitude(), other.magnitude());
        if let Some(product) = a.checked_mul(b) {
            return Number::new(negative, product, exponent, false);
        }
        let (half, full) = (ten_to(DIGITS / 2), ten_to(DIGITS));
        let middle = (a / half) * (b % half) + (a % half) * (b / half);
        let low = (a % half) * (b % half) + middle % half * half;
        let (high, low) = ((a / half) * (b / half) + middle / half + low / full, low % full);
        let taken = 36 - width(high);
        let unit = ten_to(DIGITS - taken);
        Number::new(negative, high * ten_to(taken) + low / unit, exponent + (DIGITS - taken) as i32, low % unit != 0)
    }

    pub fn over(self, other: Number) -> Option<Number> {
        let (divisor, preferred) = (other.magnitude(), self.exponent - other.exponent);
        let (mut quotient, mut rest) = (self.magnitude().checked_div(divisor)?, self.magnitude() % divisor);
        let mut exponent = preferred;
        while rest != 0 && width(quotient) <= DIGITS {
            let step = (38 - width(divisor)).min(37 - width(quotient));
            rest *= ten_to(step);
            (quotient, rest, exponent) =
                (quotient * ten_to(step) + rest / divisor, rest % divisor, exponent - step as i32);
        }
        let number = Number::new(self.is_negative() != other.is_negative(), quotient, exponent, rest != 0)?;
        Some(if rest == 0 { number.trimmed_to(preferred) } else { number })
    }

    /// Has the divisor's sign.
    pub(crate) fn modulo(self, divisor: Number) -> Option<Number> {
        let (mut rest, exponent) = (self.magnitude(), self.exponent.min(divisor.exponent));
        let unit = 10u128.checked_pow((divisor.exponent - exponent) as u32);
        if let Some(modulus) = unit.and_then(|unit| unit.checked_mul(divisor.magnitude())) {
            rest = (exponent..self.exponent).fold(rest.checked_rem(modulus)?, |rest, _| rest * 10 % modulus);
        }
        let rest = Number::new(self.is_negative(), rest, exponent, false).filter(|_| !divisor.is_zero())?;
        if rest.is_zero() || rest.is_negative() == divisor.is_negative() { Some(rest) } else { rest.plus(divisor) }
    }

    pub(crate) fn power(self, exponent: Number) -> Option<Number> {
        let Some(whole) = exponent.to_i64() else {
            return if self.is_zero() && !exponent.is_negative() {
                Some(self)
            } else {
                self.ln()?.times(exponent)?.exp()
            };
        };
        let mut result = Number::ONE;
        for bit in (0..u64::BITS - whole.unsigned_abs().leading_zeros()).rev() {
            result = result.times(result)?;
            if whole.unsigned_abs() >> bit & 1 == 1 {
                result = result.times(self)?;
            }
        }
        if whole < 0 { Number::ONE.over(result) } else { Some(result) }
    }

    pub(crate) fn sqrt(self) -> Option<Number> {
        if self.coefficient <= 0 {
            return self.is_zero().then_some(self);
        }
        let odd = self.exponent.rem_euclid(2);
        let root = Number::from_decimal(Number { exponent: odd, ..self }.to_decimal().sqrt())?;
        Some(Number { exponent: root.exponent + (self.exponent - odd) / 2, ..root }.trimmed())
    }

    pub(crate) fn ln(self) -> Option<Number> {
        (self.coefficient > 0).then(|| Number::from_decimal(self.to_decimal().ln()))?.map(Number::trimmed)
    }

    pub(crate) fn exp(self) -> Option<Number> {
        if self.abs() > Number::from(14_200) {
            return self.is_negative().then_some(Number::ZERO);
        }
        Number::from_decimal(self.to_decimal().exp()).map(Number::trimmed)
    }

    /// As `BigDecimal` prints it.
    pub(crate) fn java_text(self) -> String {
        let digits = self.magnitude().to_string();
        let leading = self.exponent + digits.len() as i32 - 1;
        if self.exponent <= 0 && leading >= -6 {
            return self.to_string();
        }
        format!("{}E{leading:+}", Number { exponent: 1 - digits.len() as i32, ..self })
    }

    /// To `scale` places after the point.
    pub(crate) fn round(self, scale: i32, rounding: Rounding) -> Option<Number> {
        let excess = -scale - self.exponent;
        if excess <= 0 {
            let zeros = excess.unsigned_abs().min(DIGITS - width(self.magnitude()));
            return Number::scaled(self.coefficient * ten_to(zeros) as i128, self.exponent - zeros as i32);
        }
        let magnitude = shorten(self.magnitude(), excess as u32, false, self.is_negative(), rounding);
        Number::new(self.is_negative(), magnitude, -scale, false)
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Number {
        Number { coefficient: number.into(), exponent: 0 }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        match i64::try_from(number.coefficient) {
            Ok(whole) if number.exponent == 0 => Value::Long(whole),
            _ => Value::Decimal(Arc::new(number.to_decimal())),
        }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        if self.exponent < other.exponent {
            return other.cmp(self).reverse();
        }
        let unit = 10i128.checked_pow((self.exponent - other.exponent) as u32);
        match unit.and_then(|unit| unit.checked_mul(self.coefficient)) {
            Some(aligned) => aligned.cmp(&other.coefficient),
            None => self.coefficient.cmp(&0).then(0.cmp(&other.coefficient)),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

/// In plain digits.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, places) = (if self.is_negative() { "-" } else { "" }, self.exponent.unsigned_abs() as usize);
        if self.exponent >= 0 {
            return write!(f, "{}{}", self.coefficient, "0".repeat(places));
        }
        let digits = format!("{:0width$}", self.magnitude(), width = places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        write!(f, "{sign}{whole}.{fraction}")
    }
}
