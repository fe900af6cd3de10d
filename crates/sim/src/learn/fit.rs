//! The generator that best explains a sample, spelt in the simulation format.

use crate::calendar::{Calendar, DAY, Hours, WEEKDAYS};
use crate::notation::{of_value, spell_duration};
use indexmap::IndexMap;
use jiff::tz::TimeZone;
use runthrough_core::{Time, Value};
use serde_json::{Value as Json, json};

/// Up to so many different values are listed rather than described.
const FEW: usize = 12;

pub(super) fn delay(millis: Vec<f64>) -> Json {
    distribution(millis, &|millis| spell_duration(millis.round() as i64).into())
}

/// The sample is not empty.
fn distribution(mut sample: Vec<f64>, spell: &dyn Fn(f64) -> Json) -> Json {
    sample.sort_by(f64::total_cmp);
    let (count, low, high) = (sample.len() as f64, sample[0], sample[sample.len() - 1]);
    let mean = sample.iter().sum::<f64>() / count;
    let deviation = (sample.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count).sqrt();
    if deviation <= mean.abs() * 0.01 || spell(low) == spell(high) {
        return spell(mean);
    }
    let normal = |z: f64| libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0;
    let variance = libm::log1p((deviation / mean) * (deviation / mean));
    // Kolmogorov and Smirnov's distance.
    let distance = |share: &dyn Fn(f64) -> f64| {
        (0..).zip(&sample).map(|(rank, it)| (share(*it) - (f64::from(rank) + 0.5) / count).abs()).fold(0.0, f64::max)
    };
    let mut candidates = vec![
        (distance(&|it| (it - low) / (high - low)), json!({"$uniform": [spell(low), spell(high)]})),
        (distance(&|it| normal((it - mean) / deviation)), json!({"$normal": [spell(mean), spell(deviation)]})),
    ];
    if low >= 0.0 && mean >= 0.001 && spell(mean) != spell(0.0) {
        let lognormal = |it: f64| normal((libm::log(it / mean) + variance / 2.0) / variance.sqrt());
        candidates.push((distance(&lognormal), json!({"$lognormal": [spell(mean), spell(deviation)]})));
        // With one parameter less, it wins unless another is clearly nearer.
        candidates.push((
            distance(&|it| -libm::expm1(-it / mean)) - 0.5 / count.sqrt(),
            json!({"$exponential": spell(mean)}),
        ));
    }
    candidates.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, json)| json).unwrap_or_default()
}

/// Each value comes with the time at which it was set. The sample is not empty.
pub(super) fn value(name: &str, sample: &[(&Value, i64)]) -> Json {
    let ahead =
        |(value, time): &(&Value, i64)| if let Value::Date(date) = value { Some((date.0 - time) as f64) } else { None };
    match sample.iter().map(ahead).collect::<Option<Vec<_>>>() {
        Some(ahead) if ahead.iter().all(|millis| *millis >= 0.0) && sample.iter().any(|it| it.0 != sample[0].0) => {
            json!({"$now": delay(ahead)})
        }
        _ => timeless(name, &sample.iter().map(|(value, _)| *value).collect::<Vec<_>>()),
    }
}

fn timeless(name: &str, sample: &[&Value]) -> Json {
    let mut counts = IndexMap::<String, (&Value, u64)>::new();
    sample.iter().for_each(|value| counts.entry(value.to_string()).or_insert((value, 0)).1 += 1);
    counts.sort_by(|one, (_, first), other, (_, second)| (second, one).cmp(&(first, other)));
    let numbers: Option<Vec<_>> =
        sample.iter().map(|value| value.as_f64().filter(|number| number.abs() < 1e99)).collect();
    let integers: Option<Vec<_>> = sample.iter().map(|value| value.as_i64()).collect();
    let is_varied = counts.len() > FEW || counts.len() * 2 > sample.len();
    match (numbers, integers) {
        _ if counts.len() == 1 => of_value(sample[0]),
        _ if sample.iter().all(|value| value.as_bool().is_some()) => {
            json!({"$chance": rounded(counts["true"].1 as f64 / sample.len() as f64)})
        }
        (_, Some(integers)) if let Some(range) = even_range(&integers, counts.values().map(|it| it.1)) => {
            json!({"$int": range})
        }
        (_, Some(mut integers)) if counts.len() > FEW => {
            integers.sort_unstable();
            match distribution(integers.iter().map(|it| *it as f64).collect(), &|it| it.into()).get("$uniform") {
                Some(_) => json!({"$int": [integers[0], integers[integers.len() - 1]]}),
                // Only `$int` gives whole numbers, so these are picked among their quantiles.
                None => {
                    json!({"$pick": (0..20).map(|at| integers[(2 * at + 1) * integers.len() / 40]).collect::<Json>()})
                }
            }
        }
        (Some(numbers), None) if is_varied => distribution(numbers, &|number| rounded(number).into()),
        _ if counts.len() > FEW && counts.len() == sample.len() && sample[0].as_str().is_some() => {
            json!({"$serial": format!("{name}-")})
        }
        _ => pick(&counts.values().take(50).copied().collect::<Vec<_>>()),
    }
}

/// The lowest and the highest, if all between them occur about equally often.
fn even_range(integers: &[i64], mut counts: impl ExactSizeIterator<Item = u64>) -> Option<[i64; 2]> {
    let (low, high, kinds) = (*integers.iter().min()?, *integers.iter().max()?, counts.len());
    let even = integers.len() as f64 / kinds as f64;
    let is_even = counts.all(|count| (count as f64 - even).abs() <= 3.0 * even.sqrt());
    (is_even && high.abs_diff(low) == kinds as u64 - 1).then_some([low, high])
}

/// Only a text that spells nothing else keeps its type as the key of a JSON map.
fn pick(counts: &[(&Value, u64)]) -> Json {
    let weighted: Option<Json> = counts.iter().map(|(value, count)| Some((value.as_str()?, *count))).collect();
    let total: u64 = counts.iter().map(|(_, count)| count).sum();
    let repeated = || {
        counts.iter().flat_map(|(value, count)| {
            vec![of_value(value); (count * 20 + total / 2).div_euclid(total).max(1) as usize]
        })
    };
    json!({"$pick": weighted.unwrap_or_else(|| repeated().collect())})
}

/// To four significant digits.
pub(super) fn rounded(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

/// The weekdays and hours that hold all these times, if chance cannot explain the gaps. Times count from `clock`.
pub(super) fn calendar(times: &[i64], clock: Time, span: i64) -> Option<(Json, Hours)> {
    let (mut days, mut hours) = ([span < 7 * DAY; 7], (24, 0));
    for civil in times.iter().filter_map(|time| Time(clock.0 + time).civil()) {
        days[civil.weekday().to_monday_zero_offset() as usize] = true;
        hours = (hours.0.min(i64::from(civil.hour())), hours.1.max(i64::from(civil.hour()) + 1));
    }
    let open = Calendar { days, shifts: vec![(hours.0 * 60, hours.1 * 60)], holidays: Vec::new(), zone: TimeZone::UTC }
        .hours(clock, span);
    let chance = libm::pow(open.open_until(span) as f64 / span as f64, times.len() as f64);
    let days: Json = WEEKDAYS.iter().zip(days).filter(|(_, is_open)| *is_open).map(|(name, _)| &name[..3]).collect();
    (span >= 2 * DAY && chance < 1e-6)
        .then(|| (json!({"days": days, "hours": format!("{:02}:00-{:02}:00", hours.0, hours.1)}), open))
}
