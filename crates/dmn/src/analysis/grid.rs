//! A table's inputs as a grid of classes, and searches over it.

use super::probe::Probe;
use super::rule_set::RuleSet;
use super::samples;
use runthrough_core::Value;
use rustc_hash::{FxHashMap, FxHashSet};

/// The analysis has used up its steps.
pub(super) struct Exhausted;

/// The index of a class in each dimension.
pub(super) type Point = Vec<usize>;

pub(super) struct Grid {
    pub dimensions: Vec<Dimension>,
    /// The rule and column of each cell that cannot be analysed.
    pub unknown: Vec<(usize, usize)>,
    /// The rules without such a cell.
    certain: RuleSet,
    rules: usize,
    steps: u64,
}

/// The columns that share one input expression.
pub(super) struct Dimension {
    pub columns: Vec<usize>,
    /// Null's comes last.
    pub classes: Vec<Class>,
}

pub(super) struct Class {
    pub sample: Value,
    /// The rules that may take it: a cell that cannot be analysed is counted as passed.
    rules: RuleSet,
}

impl Grid {
    pub fn new(probe: &Probe<'_>, steps: u64) -> Result<Grid, Exhausted> {
        let (table, rules) = (probe.table, probe.table.rules.len());
        let mut grid =
            Grid { dimensions: Vec::new(), unknown: Vec::new(), certain: RuleSet::of(rules, |_| true), rules, steps };
        let text = |column: usize| table.inputs[column].expression.text.trim();
        for first in (0..table.inputs.len()).filter(|first| (0..*first).all(|earlier| text(earlier) != text(*first))) {
            let columns = (first..table.inputs.len()).filter(|column| text(*column) == text(first)).collect();
            let dimension = grid.dimension(probe, columns)?;
            grid.dimensions.push(dimension);
        }
        let uncertain: FxHashSet<usize> = grid.unknown.iter().map(|(rule, _)| *rule).collect();
        grid.certain = RuleSet::of(rules, |rule| !uncertain.contains(&rule));
        Ok(grid)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Exhausted)?;
        Ok(())
    }

    fn dimension(&mut self, probe: &Probe<'_>, columns: Vec<usize>) -> Result<Dimension, Exhausted> {
        let (table, is_free) = (probe.table, probe.is_free(columns[0]));
        // Cells with the same text are tried once.
        let (mut distinct, mut by_text, mut named) = (Vec::new(), FxHashMap::default(), Vec::new());
        let mut cells_of: Vec<Vec<usize>> = vec![Vec::new(); self.rules];
        for column in &columns {
            for (index, rule) in table.rules.iter().enumerate() {
                let Some(cell) = rule.conditions.get(*column).filter(|cell| !cell.is_empty()) else { continue };
                match samples::named_by(cell, table.inputs[*column].expression.text.trim()).filter(|_| is_free) {
                    None => self.unknown.push((index, *column)),
                    Some(values) => cells_of[index].push(*by_text.entry((*column, &cell.text)).or_insert_with(|| {
                        named.extend(values);
                        distinct.push((*column, cell));
                        distinct.len() - 1
                    })),
                }
            }
        }
        let orders_text = distinct.iter().any(|(_, cell)| {
            cell.text.contains(['"', '\'']) && (cell.text.contains(['<', '>']) || cell.text.contains(".."))
        });
        let (mut classes, mut seen) = (Vec::new(), FxHashSet::default());
        for sample in probe.samples(columns[0], named, orders_text) {
            self.spend(distinct.len() * 4 + self.rules / 2)?;
            let Some(verdicts) = probe.verdicts(&columns, &sample, &distinct) else { continue };
            let rules = RuleSet::of(self.rules, |rule| cells_of[rule].iter().all(|cell| verdicts[*cell]));
            if seen.insert(rules.clone()) || sample.is_null() {
                classes.push(Class { sample, rules });
            }
        }
        Ok(Dimension { columns, classes })
    }

    pub fn has_null(&self, point: &Point) -> bool {
        self.dimensions.iter().zip(point).any(|(dimension, class)| dimension.classes[*class].sample.is_null())
    }

    /// The dimension and class at which the last rule drops out.
    pub fn cause(&self, point: &Point) -> Option<(usize, usize)> {
        let mut alive = RuleSet::of(self.rules, |_| true);
        point.iter().copied().enumerate().find(|(dimension, class)| {
            alive = alive.and(&self.dimensions[*dimension].classes[*class].rules);
            alive.is_empty()
        })
    }

    /// A point that the rule may match, or the columns in which it matches nothing.
    pub fn inside(&self, rule: usize) -> Result<Point, &[usize]> {
        let class = |dimension: &Dimension| dimension.classes.iter().position(|class| class.rules.contains(rule));
        self.dimensions.iter().map(|dimension| class(dimension).ok_or(&dimension.columns[..])).collect()
    }

    /// The later rules that certainly share a point with this one, each with such a point.
    pub fn overlapping(&mut self, rule: usize) -> Result<Vec<(usize, Point)>, Exhausted> {
        if !self.certain.contains(rule) {
            return Ok(Vec::new());
        }
        let (mut others, mut steps) = (self.certain.clone(), self.rules / 8);
        for dimension in &self.dimensions {
            let mut own = dimension.classes.iter().map(|class| &class.rules).filter(|rules| rules.contains(rule));
            let Some(first) = own.next() else { return Ok(Vec::new()) };
            steps += dimension.classes.len() + own.clone().count() * others.cost();
            others = others.and(&own.fold(first.clone(), RuleSet::or));
        }
        let shared = |other: usize| {
            let takes_both = |class: &Class| class.rules.contains(rule) && class.rules.contains(other);
            Some((
                other,
                self.dimensions
                    .iter()
                    .map(|dimension| dimension.classes.iter().position(takes_both))
                    .collect::<Option<_>>()?,
            ))
        };
        let found: Vec<_> = (rule + 1..self.rules).filter(|other| others.contains(*other)).filter_map(shared).collect();
        self.spend(
            steps + found.len() * self.dimensions.iter().map(|dimension| dimension.classes.len()).sum::<usize>(),
        )?;
        Ok(found)
    }

    /// Up to `most` points that none of `rules` matches. With `within`, only points that this rule may
    /// match, and only the certain among `rules` count.
    pub fn escapes(
        &mut self,
        rules: &RuleSet,
        within: Option<usize>,
        with_null: bool,
        most: usize,
    ) -> Result<Vec<Point>, Exhausted> {
        let usable = |class: &Class| {
            (with_null || !class.sample.is_null()) && within.is_none_or(|rule| class.rules.contains(rule))
        };
        let choices: Vec<Vec<usize>> = self
            .dimensions
            .iter()
            .map(|dimension| (0..dimension.classes.len()).filter(|at| usable(&dimension.classes[*at])).collect())
            .collect();
        // The rules that take every choice from each dimension on: one of those ends the search below it.
        let mut total = vec![RuleSet::of(self.rules, |_| true)];
        for (dimension, choices) in self.dimensions.iter().zip(&choices).rev() {
            let later = total[total.len() - 1].clone();
            total.push(choices.iter().fold(later, |rules, class| rules.and(&dimension.classes[*class].rules)));
        }
        total.reverse();
        self.spend(choices.iter().map(Vec::len).sum::<usize>() * rules.cost() + self.rules / 8)?;

        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(Point::new(), if within.is_some() { rules.and(&self.certain) } else { rules.clone() })];
        while let Some((point, alive)) = pending.pop().filter(|_| found.len() < most) {
            let depth = point.len();
            if alive.meets(&total[depth]) || (depth < choices.len() && !seen.insert((depth, alive.clone()))) {
                continue;
            }
            let Some(choices) = choices.get(depth) else {
                found.push(point);
                continue;
            };
            if self.spend(choices.len() * alive.cost() * 4).is_err() {
                self.steps = 0;
                return if found.is_empty() { Err(Exhausted) } else { Ok(found) };
            }
            // Where no rule is left, one example stands for all that follows.
            let choices = if !alive.is_empty() || depth == 0 { &choices[..] } else { &choices[..choices.len().min(1)] };
            for class in choices.iter().rev() {
                pending
                    .push(([&point[..], &[*class]].concat(), alive.and(&self.dimensions[depth].classes[*class].rules)));
            }
        }
        Ok(found)
    }
}
