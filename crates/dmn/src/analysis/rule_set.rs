//! Sets of a table's rules, as bits.

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct RuleSet(Vec<u64>);

impl RuleSet {
    pub fn of(count: usize, mut has: impl FnMut(usize) -> bool) -> RuleSet {
        let mut words = vec![0; count.div_ceil(64)];
        (0..count).filter(|rule| has(*rule)).for_each(|rule| words[rule / 64] |= 1 << (rule % 64));
        RuleSet(words)
    }

    pub fn contains(&self, rule: usize) -> bool {
        self.0[rule / 64] >> (rule % 64) & 1 == 1
    }

    pub fn and(&self, other: &RuleSet) -> RuleSet {
        RuleSet(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub fn or(mut self, other: &RuleSet) -> RuleSet {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a |= b);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }

    pub fn meets(&self, other: &RuleSet) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    /// The steps that one operation on it counts for.
    pub fn cost(&self) -> usize {
        4 + self.0.len() / 4
    }
}
