//! The constants of the enums that scripts use, and of `Locale`.

use crate::class::simple_name;
use crate::convert::Stored;
use crate::{Call, Native, Raise, Res, Val, time};
use runthrough_core::Value;
use std::cmp::Ordering;

const ENUMS: [(&str, &str); 7] = [
    ("java.math.RoundingMode", "UP DOWN CEILING FLOOR HALF_UP HALF_DOWN HALF_EVEN UNNECESSARY"),
    ("java.time.DayOfWeek", "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY"),
    ("java.time.Month", "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"),
    ("java.time.temporal.ChronoUnit", "NANOS MICROS MILLIS SECONDS MINUTES HOURS HALF_DAYS DAYS WEEKS MONTHS YEARS"),
    ("java.util.concurrent.TimeUnit", "NANOSECONDS MICROSECONDS MILLISECONDS SECONDS MINUTES HOURS DAYS"),
    ("java.time.format.TextStyle", "FULL FULL_STANDALONE SHORT SHORT_STANDALONE"),
    ("java.util.Locale", "US ENGLISH ROOT UK GERMAN GERMANY FRENCH FRANCE ITALIAN ITALY"),
];

const LOCALE_TAGS: [&str; 10] = ["en_US", "en", "", "en_GB", "de", "de_DE", "fr", "fr_FR", "it", "it_IT"];

#[derive(Clone, Copy)]
pub(crate) struct Constant {
    class: &'static str,
    pub name: &'static str,
    pub ordinal: i32,
}

impl Constant {
    /// Those of the class with this simple name.
    pub fn all(class: &str) -> impl Iterator<Item = Constant> {
        let (class, names) = ENUMS.into_iter().find(|(known, _)| simple_name(known) == class).unwrap_or_default();
        names.split_whitespace().zip(0..).map(move |(name, ordinal)| Constant { class, name, ordinal })
    }

    pub fn named(class: &str, name: &str) -> Option<Constant> {
        Constant::all(class).find(|constant| constant.name == name)
    }

    /// The argument as a constant of this class. JUEL also takes its name.
    pub fn of(class: &str, val: &Val) -> Res<Constant> {
        let constant = match val {
            Val::Str(name) => Constant::named(class, name),
            _ => val.as_native::<Constant>().copied().filter(|constant| constant.kind() == class),
        };
        constant.ok_or(Raise::NoMethod)
    }

    pub fn kind(&self) -> &'static str {
        simple_name(self.class)
    }

    pub fn call_static(class: &str, call: &Call) -> Res<Val> {
        let found = match call.shape() {
            ("values", []) => {
                return Ok(Val::collection(crate::ListKind::OBJECTS, Constant::all(class).map(Val::native)));
            }
            ("valueOf", [name]) => Constant::named(class, &call.text(name)?),
            ("of", [Val::Int(number)]) => Constant::all(class).find(|constant| constant.ordinal + 1 == *number),
            _ => return Err(Raise::NoMethod),
        };
        found
            .map(Val::native)
            .ok_or_else(|| Raise::illegal_argument(format!("No enum constant {class}.{}", call.args[0])))
    }
}

impl Native for Constant {
    fn class(&self) -> &'static str {
        self.class
    }

    fn call(&self, call: &Call) -> Res<Val> {
        Ok(match (self.kind(), call.name, call.args) {
            ("Locale", ..) => return Err(Raise::NoMethod),
            (_, "name", []) => self.name.into(),
            (_, "ordinal", []) => self.ordinal.into(),
            ("DayOfWeek" | "Month", "getValue", []) => (self.ordinal + 1).into(),
            ("DayOfWeek" | "Month", "getDisplayName", [style, locale]) => {
                super::english(locale)?;
                let length =
                    if Constant::of("TextStyle", style)?.name.starts_with("FULL") { self.name.len() } else { 3 };
                crate::accessor("", &self.name[..length].to_lowercase()).into()
            }
            _ => return time::call_unit(*self, call),
        })
    }

    fn text(&self) -> String {
        match self.kind() {
            "ChronoUnit" => crate::accessor("", &self.name.to_lowercase()).into(),
            "Locale" => LOCALE_TAGS[self.ordinal as usize].into(),
            _ => self.name.into(),
        }
    }

    fn is_value(&self) -> bool {
        true
    }

    fn compare(&self, other: &Val) -> Option<Ordering> {
        other
            .as_native::<Constant>()
            .filter(|other| other.class == self.class)
            .map(|other| self.ordinal.cmp(&other.ordinal))
    }

    fn freeze(&self) -> Option<Value> {
        Stored::copy(self, self.name.into())
    }
}
