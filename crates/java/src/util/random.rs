//! `Random` and `UUID`, which draw from the engine's repeatable sequence.

use crate::convert::Stored;
use crate::{Call, Native, Raise, Res, Val};
use runthrough_core::Value;

struct Random;

impl Native for Random {
    fn class(&self) -> &'static str {
        "java.util.Random"
    }

    fn call(&self, call: &Call) -> Res<Val> {
        let between = |low: i32, high: i32| match u64::try_from(i64::from(high) - i64::from(low)) {
            Ok(span @ 1..) => Ok(low.wrapping_add((call.env.random() % span) as i32)),
            _ => Err(Raise::illegal_argument("bound must be positive")),
        };
        Ok(match call.shape() {
            ("nextInt", []) => (call.env.random() as i32).into(),
            ("nextInt", [high]) => between(0, call.int(high)?)?.into(),
            ("nextInt", [low, high]) => between(call.int(low)?, call.int(high)?)?.into(),
            ("nextLong", []) => (call.env.random() as i64).into(),
            ("nextBoolean", []) => (call.env.random() & 1 == 1).into(),
            ("nextDouble", []) => call.env.random_fraction().into(),
            ("nextFloat", []) => Val::Float((call.env.random() >> 40) as f32 / (1 << 24) as f32),
            _ => return Err(Raise::NoMethod),
        })
    }
}

#[derive(Clone)]
struct Uuid(u128);

impl Native for Uuid {
    fn class(&self) -> &'static str {
        "java.util.UUID"
    }

    fn call(&self, _: &Call) -> Res<Val> {
        Err(Raise::NoMethod)
    }

    fn text(&self) -> String {
        let hex = format!("{:032x}", self.0);
        [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-")
    }

    fn is_value(&self) -> bool {
        true
    }

    fn freeze(&self) -> Option<Value> {
        Stored::copy(self, self.text().into())
    }
}

pub(super) fn call_static(class: &str, call: &Call) -> Res<Val> {
    Ok(match (class, call.name, call.args) {
        ("Random", "new", []) | ("ThreadLocalRandom", "current", []) => Val::native(Random),
        ("UUID", "randomUUID", []) => {
            // The fixed bits say: version 4, variant 1.
            let (high, low) = (call.env.random() & !0xf000 | 0x4000, call.env.random() >> 2 | 1 << 63);
            Val::native(Uuid(u128::from(high) << 64 | u128::from(low)))
        }
        ("UUID", "fromString", [text]) => {
            let text = call.text(text)?;
            let padded: String =
                text.split('-').zip([8, 4, 4, 4, 12]).map(|(part, width)| format!("{part:0>width$}")).collect();
            let bits = u128::from_str_radix(&padded, 16).ok().filter(|_| text.split('-').count() == 5);
            Val::native(Uuid(bits.ok_or_else(|| Raise::illegal_argument(format!("Invalid UUID string: {text}")))?))
        }
        _ => return Err(Raise::NoMethod),
    })
}
