//! Java's `BigDecimal`, whose scale shows in its text and its equality.

use crate::{BigInt, Raise, Res};
use num_integer::Integer;
use num_traits::{Signed, Zero};
use std::cmp::Ordering;
use std::{fmt, ops};

/// The digits and the scale that a number may have; work on one grows with their square.
const MAX_DIGITS: i32 = 10_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BigDecimal {
    pub unscaled: BigInt,
    pub scale: i32,
}

/// `java.math.RoundingMode`, in its order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

impl Rounding {
    /// Whether a number that loses digits other than zeros moves away from zero; `None` if it must not lose any.
    /// `half` compares what is lost with half a unit, and `is_odd` speaks of what is kept.
    #[inline]
    pub fn goes_away(self, negative: bool, half: Ordering, is_odd: bool) -> Option<bool> {
        Some(match self {
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !negative,
            Rounding::Floor => negative,
            Rounding::HalfUp => half.is_ge(),
            Rounding::HalfDown => half.is_gt(),
            Rounding::HalfEven => half.is_gt() || half.is_eq() && is_odd,
            Rounding::Unnecessary => return None,
        })
    }
}

fn power_of_ten(exponent: i32) -> BigInt {
    BigInt::from(10).pow(exponent.unsigned_abs())
}

fn too_long() -> Raise {
    Raise::unsupported(format_args!("a number of more than {MAX_DIGITS} digits"))
}

fn rounded_quotient(dividend: &BigInt, divisor: &BigInt, rounding: Rounding) -> Res<BigInt> {
    let (quotient, rest) = dividend.div_rem(divisor);
    if rest.is_zero() {
        return Ok(quotient);
    }
    let negative = dividend.is_negative() != divisor.is_negative();
    let half = (rest.abs() * BigInt::from(2)).cmp(&divisor.abs());
    let away = rounding.goes_away(negative, half, quotient.is_odd());
    let away = away.ok_or_else(|| Raise::arithmetic("Rounding necessary"))?;
    Ok(quotient + i32::from(away) * if negative { -1 } else { 1 })
}

impl BigDecimal {
    pub fn new(unscaled: BigInt, scale: i32) -> BigDecimal {
        BigDecimal { unscaled, scale }
    }

    pub fn parse(text: &str) -> Option<BigDecimal> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mut digits = whole.strip_prefix(['+', '-']).unwrap_or(whole).bytes().chain(fraction.bytes());
        let sound = digits.all(|digit| digit.is_ascii_digit())
            && text.len() <= MAX_DIGITS as usize
            && exponent.unsigned_abs() <= MAX_DIGITS as u32;
        let unscaled = sound.then(|| format!("{whole}{fraction}").parse().ok())??;
        Some(BigDecimal::new(unscaled, fraction.len() as i32 - exponent))
    }

    /// `new BigDecimal(double)`: every digit of the binary fraction.
    pub fn exactly(number: f64) -> Option<BigDecimal> {
        BigDecimal::parse(&format!("{number:.1074}")).map(|exact| exact.stripped_to(0))
    }

    /// Refuses a result that has grown too long to work with.
    pub fn checked(self) -> Res<BigDecimal> {
        let fits = self.unscaled.bits() <= MAX_DIGITS as u64 * 10 / 3 && self.scale.unsigned_abs() <= MAX_DIGITS as u32;
        if fits { Ok(self) } else { Err(too_long()) }
    }

    pub fn is_zero(&self) -> bool {
        self.unscaled.is_zero()
    }

    pub fn signum(&self) -> i32 {
        self.unscaled.cmp(&BigInt::zero()) as i32
    }

    pub fn precision(&self) -> i32 {
        self.unscaled.magnitude().to_string().len() as i32
    }

    pub fn to_f64(&self) -> f64 {
        format!("{}e{}", self.unscaled, -self.scale).parse().unwrap_or(f64::NAN)
    }

    /// The whole part.
    pub fn to_integer(&self) -> BigInt {
        if self.scale > 0 { &self.unscaled / power_of_ten(self.scale) } else { self.widened(0) }
    }

    fn widened(&self, scale: i32) -> BigInt {
        &self.unscaled * power_of_ten(scale - self.scale)
    }

    fn aligned(&self, other: &BigDecimal) -> (BigInt, BigInt, i32) {
        let scale = self.scale.max(other.scale);
        (self.widened(scale), other.widened(scale), scale)
    }

    /// By value: 2.50 and 2.5 are equal here, though not by `==`.
    pub fn compare(&self, other: &BigDecimal) -> Ordering {
        let (left, right, _) = self.aligned(other);
        left.cmp(&right)
    }

    pub fn abs(&self) -> BigDecimal {
        BigDecimal::new(self.unscaled.abs(), self.scale)
    }

    pub fn with_scale(&self, scale: i32, rounding: Rounding) -> Res<BigDecimal> {
        self.divide(&1.into(), scale, rounding)
    }

    /// Rounds to so many significant digits; 0 stands for all.
    pub fn with_precision(&self, precision: i32, rounding: Rounding) -> Res<BigDecimal> {
        match self.precision() - precision {
            excess if excess > 0 && precision > 0 => {
                self.with_scale(self.scale - excess, rounding)?.with_precision(precision, rounding)
            }
            _ => Ok(self.clone()),
        }
    }

    /// Drops trailing zeros, down to the given scale at most.
    pub fn stripped_to(&self, scale: i32) -> BigDecimal {
        if self.is_zero() {
            return BigDecimal::new(BigInt::zero(), if scale == i32::MIN { 0 } else { scale.min(self.scale) });
        }
        let digits = self.unscaled.to_string();
        let zeros = (digits.len() - digits.trim_end_matches('0').len()) as i32;
        let dropped = zeros.min(self.scale.saturating_sub(scale)).max(0);
        BigDecimal::new(&self.unscaled / power_of_ten(dropped), self.scale - dropped)
    }

    fn check_divisor(&self, divisor: &BigDecimal) -> Res<()> {
        match (divisor.is_zero(), self.is_zero()) {
            (false, _) => Ok(()),
            (true, true) => Err(Raise::arithmetic("Division undefined")),
            (true, false) => Err(Raise::arithmetic("Division by zero")),
        }
    }

    pub fn divide(&self, divisor: &BigDecimal, scale: i32, rounding: Rounding) -> Res<BigDecimal> {
        if divisor.is_zero() {
            return Err(Raise::arithmetic("/ by zero"));
        }
        if scale.unsigned_abs() > 5 * MAX_DIGITS as u32 {
            return Err(too_long());
        }
        let quotient = match scale + divisor.scale - self.scale {
            shift @ 0.. => rounded_quotient(&(&self.unscaled * power_of_ten(shift)), &divisor.unscaled, rounding),
            shift => rounded_quotient(&self.unscaled, &(&divisor.unscaled * power_of_ten(shift)), rounding),
        };
        Ok(BigDecimal::new(quotient?, scale))
    }

    /// `None` if the quotient has no end.
    pub fn divide_exactly(&self, divisor: &BigDecimal) -> Res<Option<BigDecimal>> {
        self.check_divisor(divisor)?;
        // A quotient that ends needs a digit for each factor 2 or 5 of the divisor, at most.
        let preferred = self.scale - divisor.scale;
        match self.divide(divisor, preferred + divisor.unscaled.bits() as i32, Rounding::Unnecessary) {
            Err(Raise::Exception(_)) => Ok(None),
            quotient => Ok(Some(quotient?.stripped_to(preferred))),
        }
    }

    /// Divides to so many significant digits.
    pub fn divide_to(&self, divisor: &BigDecimal, precision: i32, rounding: Rounding) -> Res<BigDecimal> {
        if let Some(exact) = self.divide_exactly(divisor)? {
            return exact.with_precision(precision, rounding);
        }
        let scale = precision.min(MAX_DIGITS) + 1 + self.scale - divisor.scale + divisor.precision() - self.precision();
        let cut = self.divide(divisor, scale, Rounding::Down)?;
        // A last digit of 1 stands for the endless rest.
        BigDecimal::new(&cut.unscaled * 10 + cut.signum(), scale + 1).with_precision(precision, rounding)
    }

    pub fn remainder(&self, divisor: &BigDecimal) -> Res<BigDecimal> {
        self.check_divisor(divisor)?;
        let (left, right, scale) = self.aligned(divisor);
        Ok(BigDecimal::new(left % right, scale))
    }

    pub fn pow(&self, exponent: u32) -> Res<BigDecimal> {
        let size = (self.unscaled.bits().saturating_sub(1) / 4).max(self.scale.unsigned_abs().into());
        if size.max(1) * u64::from(exponent) > MAX_DIGITS as u64 {
            return Err(too_long());
        }
        BigDecimal::new(self.unscaled.pow(exponent), self.scale * exponent as i32).checked()
    }

    /// The text without an exponent.
    pub fn plain(&self) -> String {
        let sign = if self.unscaled.is_negative() { "-" } else { "" };
        let Ok(scale @ 1..) = usize::try_from(self.scale) else { return self.widened(0).to_string() };
        let digits = format!("{:0>1$}", self.unscaled.magnitude().to_string(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        format!("{sign}{whole}.{fraction}")
    }
}

impl From<i64> for BigDecimal {
    fn from(number: i64) -> BigDecimal {
        BigDecimal::new(number.into(), 0)
    }
}

impl ops::Add for &BigDecimal {
    type Output = BigDecimal;

    fn add(self, other: Self) -> BigDecimal {
        let (left, right, scale) = self.aligned(other);
        BigDecimal::new(left + right, scale)
    }
}

impl ops::Sub for &BigDecimal {
    type Output = BigDecimal;

    fn sub(self, other: Self) -> BigDecimal {
        let (left, right, scale) = self.aligned(other);
        BigDecimal::new(left - right, scale)
    }
}

impl ops::Mul for &BigDecimal {
    type Output = BigDecimal;

    fn mul(self, other: Self) -> BigDecimal {
        BigDecimal::new(&self.unscaled * &other.unscaled, self.scale.saturating_add(other.scale))
    }
}

impl ops::Neg for &BigDecimal {
    type Output = BigDecimal;

    fn neg(self) -> BigDecimal {
        BigDecimal::new(-&self.unscaled, self.scale)
    }
}

impl fmt::Display for BigDecimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exponent = self.precision() - 1 - self.scale;
        if self.scale >= 0 && exponent >= -6 {
            return f.write_str(&self.plain());
        }
        write!(f, "{}E{exponent:+}", BigDecimal::new(self.unscaled.clone(), self.precision() - 1).plain())
    }
}
