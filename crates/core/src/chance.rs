//! Generated values and delays, which come out the same on every machine.
//!
//! The generator is SplitMix64. Logarithms and the like come from `libm`, not from the platform.

use crate::{Given, Name, Period, Value, format_name};

#[derive(Debug, Clone)]
pub struct Dice {
    state: u64,
    /// How many serials have been given, where they can be counted; otherwise they are drawn.
    pub serials: Option<u64>,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice { state: seed, serials: None }
    }

    /// A seed that depends on both, and on nothing else.
    pub fn mix(seed: u64, number: u64) -> u64 {
        Dice::new(Dice::new(seed).roll() ^ number).roll()
    }

    /// Like [`mix`](Self::mix), with the name's FNV-1a hash.
    pub fn mix_name(seed: u64, name: &str) -> u64 {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        Dice::mix(seed, name.bytes().fold(0xCBF2_9CE4_8422_2325, step))
    }

    pub fn roll(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// At least 0 and below `bound`, which must be small beside 2^64 for all to be equally likely.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.roll() % bound as u64) as usize
    }

    /// At least 0 and below 1.
    pub fn fraction(&mut self) -> f64 {
        (self.roll() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A position, drawn in proportion to the weights, of which one must be above 0.
    pub fn choose(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let (mut left, mut chosen) = (self.fraction() * weights.clone().sum::<f64>(), 0);
        for (position, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
            (chosen, left) = (position, left - weight);
            if left < 0.0 {
                break;
            }
        }
        chosen
    }

    /// The standard normal distribution, by Box and Muller's method.
    fn normal(&mut self) -> f64 {
        (-2.0 * libm::log(1.0 - self.fraction())).sqrt() * libm::cos(std::f64::consts::TAU * self.fraction())
    }
}

/// The seeds of one instance. Each depends only on its purpose and on how often that was asked for.
#[derive(Debug, Clone)]
pub struct Luck {
    seed: u64,
    asked: Vec<(u64, u64)>,
}

impl Luck {
    pub fn new(seed: u64) -> Luck {
        Luck { seed, asked: Vec::new() }
    }

    pub fn seed_for(&mut self, purpose: &str, name: &str) -> u64 {
        let key = Dice::mix_name(Dice::mix_name(self.seed, purpose), name);
        let position = self.asked.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.asked.push((key, 0));
            self.asked.len() - 1
        });
        self.asked[position].1 += 1;
        Dice::mix(key, self.asked[position].1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distribution {
    Uniform {
        low: f64,
        high: f64,
    },
    Exponential {
        mean: f64,
    },
    Normal {
        mean: f64,
        deviation: f64,
    },
    /// The mean and the deviation are those of the values, not of their logarithms.
    Lognormal {
        mean: f64,
        deviation: f64,
    },
}

impl Distribution {
    pub fn draw(self, dice: &mut Dice) -> f64 {
        match self {
            Distribution::Uniform { low, high } => low + (high - low) * dice.fraction(),
            Distribution::Exponential { mean } => mean * libm::log(1.0 - dice.fraction()).abs(),
            Distribution::Normal { mean, deviation } => mean + deviation * dice.normal(),
            Distribution::Lognormal { mean, deviation } => {
                let variance = libm::log1p((deviation / mean) * (deviation / mean));
                mean * libm::exp(variance.sqrt() * dice.normal() - variance / 2.0)
            }
        }
    }
}

/// A length of time in milliseconds.
#[derive(Debug, Clone, PartialEq)]
pub enum Delay {
    Fixed(i64),
    Drawn(Distribution),
    Pick(Vec<(Delay, f64)>),
}

impl Delay {
    /// Never below 0.
    pub fn draw(&self, dice: &mut Dice) -> f64 {
        match self {
            Delay::Fixed(millis) => *millis as f64,
            Delay::Drawn(distribution) => distribution.draw(dice).max(0.0),
            Delay::Pick(choices) => choices[dice.choose(choices.iter().map(|it| it.1))].0.draw(dice),
        }
    }

    pub fn millis(&self, dice: &mut Dice) -> i64 {
        self.draw(dice).round() as i64
    }

    /// Near enough to judge the size of a simulation.
    pub fn mean(&self) -> f64 {
        match self {
            Delay::Fixed(millis) => *millis as f64,
            Delay::Drawn(Distribution::Uniform { low, high }) => (low + high) / 2.0,
            Delay::Drawn(Distribution::Exponential { mean } | Distribution::Lognormal { mean, .. }) => *mean,
            Delay::Drawn(Distribution::Normal { mean, deviation }) => mean.max(0.4 * deviation),
            Delay::Pick(choices) => {
                let total: f64 = choices.iter().map(|(_, weight)| weight).sum();
                choices.iter().map(|(delay, weight)| delay.mean() * weight / total).sum()
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Generator {
    Double(Distribution),
    /// From the first to the second, inclusive.
    Integer(i64, i64),
    Chance(f64),
    Pick(Vec<(Given, f64)>),
    Serial(Name),
    /// As ISO 8601 text, which timers take.
    Duration(Delay),
    /// The clock's time plus this.
    Later(Delay),
}

impl Generator {
    pub fn draw(&self, dice: &mut Dice) -> Given {
        Given::Value(match self {
            Generator::Double(distribution) => Value::Double(distribution.draw(dice)),
            Generator::Integer(low, high) => {
                let offset = (u128::from(dice.roll()) * (u128::from(high.abs_diff(*low)) + 1)) >> 64;
                Value::integer(low.wrapping_add_unsigned(offset as u64))
            }
            Generator::Chance(probability) => Value::Bool(dice.fraction() < *probability),
            Generator::Pick(choices) => return choices[dice.choose(choices.iter().map(|it| it.1))].0.drawn(dice),
            Generator::Serial(prefix) => Value::Text(match &mut dice.serials {
                Some(count) => {
                    *count += 1;
                    format_name!("{prefix}{count}")
                }
                None => format_name!("{prefix}{:016x}", dice.roll()),
            }),
            Generator::Duration(delay) => jiff::SignedDuration::from_millis(delay.millis(dice)).to_string().into(),
            Generator::Later(delay) => return Given::Now(Period::millis(delay.millis(dice))),
        })
    }
}

impl Given {
    pub fn is_generated(&self) -> bool {
        match self {
            Given::Drawn(_) => true,
            Given::List(items) => items.iter().any(Given::is_generated),
            Given::Map(entries) => entries.iter().any(|(_, item)| item.is_generated()),
            _ => false,
        }
    }

    /// The same with a draw in the place of each generator.
    pub fn drawn(&self, dice: &mut Dice) -> Given {
        match self {
            Given::Drawn(generator) => generator.draw(dice),
            Given::List(items) => Given::List(items.iter().map(|item| item.drawn(dice)).collect()),
            Given::Map(entries) => {
                Given::Map(entries.iter().map(|(name, it)| (name.clone(), it.drawn(dice))).collect())
            }
            other => other.clone(),
        }
    }

    /// Each variable has dice of its own, so that adding one changes no other.
    pub fn draw_all(entries: &[(Name, Given)], seed: u64, serials: &mut Option<u64>) -> Vec<(Name, Given)> {
        let draw = |(name, given): &(Name, Given)| {
            let mut dice = Dice { state: Dice::mix_name(seed, name), serials: *serials };
            let drawn = given.drawn(&mut dice);
            *serials = dice.serials;
            (name.clone(), drawn)
        };
        entries.iter().map(draw).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_split_mix_64() {
        let mut dice = Dice::new(0);
        assert_eq!([dice.roll(), dice.roll()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }

    #[test]
    fn distributions_have_their_mean_and_deviation() {
        for (distribution, mean, deviation) in [
            (Distribution::Uniform { low: 2.0, high: 14.0 }, 8.0, 12f64.sqrt()),
            (Distribution::Exponential { mean: 5.0 }, 5.0, 5.0),
            (Distribution::Normal { mean: 10.0, deviation: 3.0 }, 10.0, 3.0),
            (Distribution::Lognormal { mean: 10.0, deviation: 4.0 }, 10.0, 4.0),
        ] {
            let mut dice = Dice::new(1);
            let draws: Vec<f64> = (0..50_000).map(|_| distribution.draw(&mut dice)).collect();
            let found = draws.iter().sum::<f64>() / 50_000.0;
            let spread = (draws.iter().map(|draw| (draw - found) * (draw - found)).sum::<f64>() / 50_000.0).sqrt();
            assert!((found / mean - 1.0).abs() < 0.02 && (spread / deviation - 1.0).abs() < 0.03, "{distribution:?}");
        }
    }
}
