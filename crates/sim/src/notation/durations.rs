//! Lengths of time as suites and people spell them.

use runthrough_core::Period;

/// Exactly, and as a suite would: `2d 3h 1500ms` is `2d 3h 1s 500ms`.
pub(crate) fn spell_period(Period { months, millis }: Period) -> String {
    let mut left = millis.unsigned_abs();
    let mut parts: Vec<_> = (months != 0).then(|| format!("{}mo", months.unsigned_abs())).into_iter().collect();
    for (unit, length) in [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)] {
        parts.extend((left >= length).then(|| format!("{}{unit}", left / length)));
        left %= length;
    }
    let sign = if months < 0 || millis < 0 { "-" } else { "" };
    if parts.is_empty() { "0s".to_owned() } else { format!("{sign}{}", parts.join(" ")) }
}

/// Rounded to its two largest units, for people.
pub fn spell_duration(millis: i64) -> String {
    let units = [86_400_000, 3_600_000, 60_000, 1000, 1];
    let unit = units.windows(2).find(|pair| millis.abs() >= pair[0]).map_or(1, |pair| pair[1]);
    spell_period(Period::millis(millis.saturating_add(millis.signum() * unit / 2) / unit * unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_spelt_so_that_they_read_back() {
        for period in [Period::millis(0), Period::millis(-90_061_001), Period { months: 14, millis: 500 }] {
            assert_eq!(spell_period(period).parse(), Ok(period));
        }
        assert_eq!([spell_duration(3_599_700), spell_duration(95_400_001)], ["1h", "1d 3h"]);
    }
}
