//! `String.format` and `DecimalFormat`. The default locale is en-US.

use super::string::{length, offset};
use super::{Constant, number};
use crate::{BigDecimal, Call, Env, Native, Raise, Res, Rounding, Val};
use std::cell::Cell;

/// Refuses a locale whose words and numbers we do not have.
pub(crate) fn english(locale: &Val) -> Res<()> {
    match Constant::of("Locale", locale)?.name {
        "US" | "ENGLISH" | "ROOT" | "UK" => Ok(()),
        other => Err(Raise::unsupported(format_args!("formatting in the locale {other}"))),
    }
}

/// Puts a comma between each `size` digits of the whole part.
fn grouped(digits: &str, size: usize) -> String {
    let mut text = digits.to_owned();
    let whole = digits.find('.').unwrap_or(digits.len());
    (1..whole).rev().filter(|at| (whole - at).is_multiple_of(size)).for_each(|at| text.insert(at, ','));
    text
}

fn digits<'a>(rest: &mut &'a str) -> &'a str {
    let (digits, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
    *rest = after;
    digits
}

struct Specifier<'a> {
    decimal_comma: bool,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub fn format(pattern: &str, args: &[Val], env: &Env) -> Res<String> {
    format_with(false, pattern, args, env)
}

pub(crate) fn format_in(locale: &Val, pattern: &str, args: &[Val], env: &Env) -> Res<String> {
    let decimal_comma = matches!(Constant::of("Locale", locale)?.name, "GERMAN" | "GERMANY" | "ITALIAN" | "ITALY");
    if !decimal_comma {
        english(locale)?;
    }
    format_with(decimal_comma, pattern, args, env)
}

fn format_with(decimal_comma: bool, pattern: &str, args: &[Val], env: &Env) -> Res<String> {
    let (mut out, mut rest, mut next) = (String::new(), pattern, 0);
    while let Some((text, after)) = rest.split_once('%') {
        out.push_str(text);
        rest = after;
        let index = digits(&mut rest).parse::<usize>().ok().filter(|_| rest.starts_with('$'));
        rest = if index.is_some() { &rest[1..] } else { after };
        let (flags, after_flags) = rest.split_at(rest.find(|flag| !"-+ 0,(".contains(flag)).unwrap_or(rest.len()));
        rest = after_flags;
        let width = digits(&mut rest).parse::<u32>().unwrap_or(0) as usize;
        let precision = rest.strip_prefix('.').and_then(|after| {
            rest = after;
            digits(&mut rest).parse::<u16>().ok().map(usize::from)
        });
        let mut letters = rest.chars();
        let specifier = Specifier { decimal_comma, flags, width, precision, conversion: letters.next().unwrap_or('%') };
        let unknown = rest.is_empty() || !"%nsSbBcCdoxXeEfgGaAhHtT#<".contains(specifier.conversion);
        rest = letters.as_str();
        env.bulk(out.len() + width)?;
        match specifier.conversion {
            letter if unknown => {
                return Err(Raise::new(
                    "java.util.UnknownFormatConversionException",
                    format!("Conversion = '{letter}'"),
                ));
            }
            '%' => out.push('%'),
            'n' => out.push('\n'),
            letter => {
                next += usize::from(index.is_none());
                let missing =
                    || Raise::new("java.util.MissingFormatArgumentException", format!("Format specifier '%{letter}'"));
                out.push_str(&specifier.apply(args.get(index.unwrap_or(next).wrapping_sub(1)).ok_or_else(missing)?)?);
            }
        }
    }
    Ok(out + rest)
}

impl Specifier<'_> {
    /// Whether its flags, width and precision go together, and with its conversion.
    fn is_legal(&self) -> bool {
        let (flags, takes_precision) = match self.conversion.to_ascii_lowercase() {
            's' | 'b' => ("-", true),
            'c' => ("-", false),
            'd' | 'x' | 'o' => (self.flags, false),
            _ => (self.flags, true),
        };
        let pads = self.flags.matches(['-', '0']).count();
        self.flags.chars().all(|flag| flags.contains(flag))
            && pads <= usize::from(self.width > 0)
            && (takes_precision || self.precision.is_none())
    }

    fn apply(&self, arg: &Val) -> Res<String> {
        if !self.is_legal() {
            let message = format!("the flags, width or precision do not suit the conversion '{}'", self.conversion);
            return Err(Raise::new("java.util.IllegalFormatException", message));
        }
        let fractional = arg.is_number() && !arg.is_integral();
        let mut text = match (self.conversion.to_ascii_lowercase(), arg) {
            ('b', _) => (!matches!(arg, Val::Null | Val::Bool(false))).to_string(),
            ('s', _) | (_, Val::Null) | ('c', Val::Char(_)) => {
                let text = arg.text();
                text[..offset(&text, self.precision.unwrap_or(usize::MAX))].to_owned()
            }
            ('c', Val::Int(code)) => char::from_u32(*code as u32).ok_or(Raise::NoMethod)?.to_string(),
            ('x', Val::Int(number)) => self.signed(false, format!("{number:x}")),
            ('x', Val::Long(number)) => self.signed(false, format!("{number:x}")),
            ('o', Val::Int(number)) => self.signed(false, format!("{number:o}")),
            ('d', _) if arg.is_integral() => self.signed(arg.text().starts_with('-'), arg.text().replace('-', "")),
            ('f' | 'e', _) if fractional => match arg.decimal_value() {
                Some(number) => self.signed(arg.text().starts_with('-'), self.fraction(&number.abs())?),
                None => arg.text().into(),
            },
            ('d' | 'f' | 'e' | 'c', _) => {
                let message = format!("{} != {}", self.conversion, arg.class());
                return Err(Raise::new("java.util.IllegalFormatConversionException", message));
            }
            (letter, _) => return Err(Raise::unsupported(format_args!("the format `%{letter}`"))),
        };
        if self.conversion.is_uppercase() {
            text = text.to_uppercase();
        }
        let padding = " ".repeat(self.width.saturating_sub(length(&text)));
        Ok(if self.flags.contains('-') { text + &padding } else { padding + &text })
    }

    fn fraction(&self, number: &BigDecimal) -> Res<String> {
        let places = self.precision.unwrap_or(6) as i32;
        if self.conversion == 'f' {
            return Ok(number.with_scale(places, Rounding::HalfUp)?.plain());
        }
        let rounded = number.with_precision(places + 1, Rounding::HalfUp)?;
        let exponent = if rounded.is_zero() { 0 } else { rounded.precision() - 1 - rounded.scale };
        let mantissa =
            BigDecimal::new(rounded.unscaled, rounded.scale + exponent).with_scale(places, Rounding::HalfUp)?;
        Ok(format!("{}e{exponent:+03}", mantissa.plain()))
    }

    fn signed(&self, negative: bool, digits: String) -> String {
        let has = |flag: char| self.flags.contains(flag);
        let digits = if has(',') { grouped(&digits, 3) } else { digits };
        let swapped = |letter| match letter {
            '.' if self.decimal_comma => ',',
            ',' if self.decimal_comma => '.',
            other => other,
        };
        let digits: String = digits.chars().map(swapped).collect();
        let (before, after) = match negative {
            true if has('(') => ("(", ")"),
            true => ("-", ""),
            false if has('+') => ("+", ""),
            false => (if has(' ') { " " } else { "" }, ""),
        };
        let zeros = if has('0') { self.width.saturating_sub(before.len() + digits.len() + after.len()) } else { 0 };
        format!("{before}{}{digits}{after}", "0".repeat(zeros))
    }
}

pub(crate) struct DecimalFormat {
    prefix: String,
    whole: String,
    fraction: String,
    suffix: String,
    rounding: Cell<Rounding>,
}

impl DecimalFormat {
    pub fn val(pattern: &str) -> Res<Val> {
        let is_digit = |letter| "#0,.".contains(letter);
        let (Some(start), Some(end), false) =
            (pattern.find(is_digit), pattern.rfind(is_digit), pattern.contains([';', 'E', '\'', '¤', '‰']))
        else {
            return Err(Raise::unsupported(format_args!("the number pattern `{pattern}`")));
        };
        let (whole, fraction) = pattern[start..=end].split_once('.').unwrap_or((&pattern[start..=end], ""));
        // In a pattern the point is always the decimal separator, so `#.##0,00` is none.
        if fraction.contains(['.', ',']) || fraction.contains("#0") || whole.replace(',', "").contains("0#") {
            return Err(Raise::illegal_argument(format!("Malformed pattern \"{pattern}\"")));
        }
        let [prefix, whole, fraction, suffix] =
            [&pattern[..start], whole, fraction, &pattern[end + 1..]].map(str::to_owned);
        Ok(Val::native(DecimalFormat { prefix, whole, fraction, suffix, rounding: Cell::new(Rounding::HalfEven) }))
    }

    fn format(&self, val: &Val) -> Res<String> {
        let factor = if self.prefix.contains('%') || self.suffix.contains('%') { 100 } else { 1 };
        let number = match val {
            Val::Double(number) => BigDecimal::exactly(number * factor as f64),
            _ => val.decimal_value().map(|number| &number * &factor.into()),
        };
        let number = number.ok_or(Raise::NoMethod)?;
        let zeros = |part: &str| part.matches('0').count();
        let rounded = number.with_scale(self.fraction.len() as i32, self.rounding.get())?.abs();
        let plain = rounded.stripped_to(zeros(&self.fraction) as i32).plain();
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        // Java reads `#.##` as `0.##`, but `#.00` as it stands.
        let least = zeros(&self.whole)
            .max(usize::from(fraction.is_empty() || zeros(&self.fraction) == 0 && !self.whole.is_empty()));
        let digits = format!("{:0>least$}{fraction}", whole.trim_start_matches('0'));
        let group = self.whole.rsplit_once(',').map_or(0, |(_, group)| group.len());
        let sign = if number.signum() < 0 { "-" } else { "" };
        Ok(format!("{sign}{}{}{}", self.prefix, grouped(&digits, group), self.suffix))
    }
}

impl Native for DecimalFormat {
    fn class(&self) -> &'static str {
        "java.text.DecimalFormat"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        match call.shape() {
            ("format", [val]) => self.format(val).map(Val::from),
            ("setRoundingMode", [mode]) => number::rounding(mode).map(|mode| self.rounding.set(mode)).map(Val::from),
            _ => Err(Raise::NoMethod),
        }
    }
}
