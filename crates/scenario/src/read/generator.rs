//! Generated values and delays, which only simulations may have.

use super::reader::{Read, Reader};
use runthrough_core::{Delay, Distribution, Generator, Given, Period};
use runthrough_source::yaml::{Entry, Kind, Node};

const DISTRIBUTIONS: &[&str] = &["$uniform", "$exponential", "$normal", "$lognormal"];
const OTHERS: &[&str] = &["$int", "$chance", "$pick", "$serial"];

pub(super) fn names() -> impl Iterator<Item = &'static &'static str> {
    DISTRIBUTIONS.iter().chain(OTHERS)
}

impl Reader {
    /// `None` if the node is no generator.
    pub(super) fn generator(&mut self, node: &Node) -> Read<Option<Generator>> {
        if let Some([Entry { key, value, .. }]) = node.map()
            && key == "$now"
            && self.generator_entry(value)?.is_some()
        {
            return Ok(Some(Generator::Later(self.delay(value)?)));
        }
        let Some(entry @ Entry { key, value, .. }) = self.generator_entry(node)? else { return Ok(None) };
        Ok(Some(match key.as_str() {
            "$int" => {
                let [low, high] = self.pair(entry, "[LOW, HIGH]", |it, node| it.number(node, "a whole number"))?;
                self.demand(low <= high, value, "the first bound is above the second")?;
                Generator::Integer(low, high)
            }
            "$chance" => {
                let probability = self.finite(value)?;
                self.demand((0.0..=1.0).contains(&probability), value, "a probability is a number from 0 to 1")?;
                Generator::Chance(probability)
            }
            "$pick" => Generator::Pick(self.choices(value, Self::given)?),
            "$serial" => Generator::Serial(value.text().cloned().map_or_else(|| self.text(value), Ok)?),
            _ if value.list().unwrap_or(std::slice::from_ref(value)).iter().any(is_duration) => {
                Generator::Duration(self.delay(node)?)
            }
            _ => Generator::Double(self.distribution(entry, Self::finite)?),
        }))
    }

    /// A duration, which may be generated.
    pub fn delay(&mut self, node: &Node) -> Read<Delay> {
        match self.generator_entry(node)? {
            None => self.millis(node).map(Delay::Fixed),
            Some(entry) if entry.key == "$pick" => self.choices(&entry.value, Self::delay).map(Delay::Pick),
            Some(entry) if DISTRIBUTIONS.contains(&entry.key.as_str()) => {
                self.distribution(entry, |reader, node| Ok(reader.millis(node)? as f64)).map(Delay::Drawn)
            }
            Some(entry) => Err(self
                .at(entry.start)
                .error(format!("`{}` gives no duration", entry.key))
                .remedy("use $uniform, $exponential, $normal, $lognormal or $pick")),
        }
    }

    /// A duration of a fixed length.
    pub fn millis(&mut self, node: &Node) -> Read<i64> {
        if node.value().as_f64() == Some(0.0) {
            return Ok(0);
        }
        match self.duration(node)? {
            Period { months: 0, millis } => Ok(millis),
            _ => Err(self.error(node, "months and years differ in length").remedy("write days, such as 30d")),
        }
    }

    pub fn weight(&mut self, node: &Node) -> Read<f64> {
        let weight = self.finite(node)?;
        self.demand(weight >= 0.0, node, "a weight cannot be negative").map(|()| weight)
    }

    /// Refuses a list of choices from which none could be drawn.
    pub fn some_weight(&self, list: &Node, mut weights: impl Iterator<Item = f64>) -> Read<()> {
        match weights.any(|weight| weight > 0.0) {
            true => Ok(()),
            false => Err(self.error(list, "there is nothing to draw").remedy("give a choice with a weight above 0")),
        }
    }

    fn generator_entry<'n>(&self, node: &'n Node) -> Read<Option<&'n Entry>> {
        let entries = node.map().unwrap_or_default();
        let Some(entry) = entries.iter().find(|entry| names().any(|name| entry.key == *name)) else { return Ok(None) };
        let (place, key) = (self.at(entry.start), &entry.key);
        match (self.generates, entries.len()) {
            (true, 1) => Ok(Some(entry)),
            (true, _) => {
                Err(place.error(format!("`{key}` must be the only key of its map")).remedy("remove the others"))
            }
            (false, _) => Err(place
                .error(format!("`{key}` draws a value, which only a simulation's data and delays may do"))
                .remedy("give the value itself")),
        }
    }

    fn distribution(&mut self, entry: &Entry, read: fn(&mut Self, &Node) -> Read<f64>) -> Read<Distribution> {
        let node = &entry.value;
        if entry.key == "$exponential" {
            let mean = read(self, node)?;
            return self
                .demand(mean > 0.0, node, "the mean must be above 0")
                .map(|()| Distribution::Exponential { mean });
        }
        if entry.key == "$uniform" {
            let [low, high] = self.pair(entry, "[LOW, HIGH]", read)?;
            self.demand(low <= high, node, "the first bound is above the second")?;
            return Ok(Distribution::Uniform { low, high });
        }
        let [mean, deviation] = self.pair(entry, "[MEAN, DEVIATION]", read)?;
        self.demand(deviation >= 0.0, node, "a deviation cannot be negative")?;
        match entry.key.as_str() {
            "$normal" => Ok(Distribution::Normal { mean, deviation }),
            _ => self
                .demand(mean > 0.0, node, "the mean must be above 0")
                .map(|()| Distribution::Lognormal { mean, deviation }),
        }
    }

    fn pair<T>(&mut self, entry: &Entry, shape: &str, read: fn(&mut Self, &Node) -> Read<T>) -> Read<[T; 2]> {
        match entry.value.list() {
            Some([first, second]) => Ok([read(self, first)?, read(self, second)?]),
            _ => Err(self
                .error(&entry.value, format!("`{}` takes a list of two", entry.key))
                .remedy(format!("write `{{{}: {shape}}}`", entry.key))),
        }
    }

    /// A list of values, or a map from values to their weights.
    fn choices<T>(&mut self, node: &Node, read: fn(&mut Self, &Node) -> Read<T>) -> Read<Vec<(T, f64)>> {
        let mut choices = Vec::new();
        for entry in node.map().unwrap_or_default() {
            let kind = Kind::Scalar { text: entry.key.clone(), plain: entry.is_plain };
            let value = Node { start: entry.start, end: entry.start, tag: None, kind };
            choices.push((read(self, &value)?, self.weight(&entry.value)?));
        }
        if node.map().is_none() {
            for item in self.list(node)?.iter() {
                choices.push((read(self, item)?, 1.0));
            }
        }
        self.some_weight(node, choices.iter().map(|(_, weight)| *weight)).map(|()| choices)
    }

    /// Small enough that sums and products of such numbers stay finite.
    fn finite(&mut self, node: &Node) -> Read<f64> {
        let number: f64 = self.number(node, "a number")?;
        self.demand(number.abs() <= 1e100, node, "this number is too large").map(|()| number)
    }

    fn demand(&self, holds: bool, node: &Node, message: &str) -> Read<()> {
        if holds { Ok(()) } else { Err(self.error(node, message).remedy("change the number")) }
    }

    /// A text, which may be generated.
    pub fn generated_text(&mut self, node: &Node) -> Read<Given> {
        match node.map() {
            Some(_) => self.given(node),
            None => self.text(node).map(|text| Given::Value(text.into())),
        }
    }
}

fn is_duration(node: &Node) -> bool {
    node.text().is_some_and(|text| text.parse::<Period>().is_ok())
}
