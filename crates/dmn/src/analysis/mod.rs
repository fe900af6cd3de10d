//! Finds the gaps, overlaps and dead rules of tables.
//!
//! The values that a column's cells name cut it into a few classes that no cell tells apart. One
//! sample stands for each class, and the real evaluator says which rules take it. The search is then
//! over sets of rules, and each finding is confirmed by evaluating the table on its example.

mod grid;
mod probe;
mod rule_set;
mod samples;

use crate::Decisions;
use crate::explain::quoted;
use crate::model::Logic;
use crate::table::{HitPolicy, Row, Table};
use grid::{Exhausted, Grid, Point};
use probe::Probe;
use rule_set::RuleSet;
use runthrough_core::limits::Limit;
use runthrough_source::{Diagnostic, Severity};
use rustc_hash::FxHashSet;

static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_ANALYSIS_STEPS", 50_000_000);

/// Of each kind, for each table.
const MOST_FINDINGS: usize = 10;

pub(crate) fn analyse(decisions: &Decisions) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for logic in &decisions.logic {
        let Logic::Table(table) = logic else { continue };
        let mut analysis = Analysis { table, probe: Probe { decisions, table }, findings: &mut findings };
        if analysis.run().is_err() {
            let message =
                format!("the table of {} is too large to analyse in full within {} steps", table.owner, STEPS.get());
            analysis.report(table.line, message, STEPS.how_to_raise());
        }
    }
    findings
}

struct Analysis<'a> {
    table: &'a Table,
    probe: Probe<'a>,
    findings: &'a mut Vec<Diagnostic>,
}

impl Analysis<'_> {
    fn report(&mut self, line: u32, message: String, remedy: impl Into<String>) {
        self.findings
            .push(Diagnostic::error(&self.table.file, message).at(line, 0).remedy(remedy).severity(Severity::Warning));
    }

    fn run(&mut self) -> Result<(), Exhausted> {
        let mut grid = Grid::new(&self.probe, STEPS.get())?;
        self.unknown_cells(&grid);
        let rows: Vec<Option<Row>> = (0..self.table.rules.len()).map(|rule| self.probe.constant_row(rule)).collect();
        self.overlaps(&mut grid, &rows)?;
        self.dead_rules(&mut grid, &rows)?;
        self.gaps(&mut grid)
    }

    fn unknown_cells(&mut self, grid: &Grid) {
        let table = self.table;
        for (column, input) in table.inputs.iter().enumerate() {
            let rules: Vec<usize> =
                grid.unknown.iter().filter(|(_, at)| *at == column).map(|(rule, _)| *rule).collect();
            let Some(cell) = rules.first().map(|rule| &table.rules[*rule].conditions[column]) else { continue };
            let heading = if input.expression.text.trim().is_empty() {
                (column + 1).to_string()
            } else {
                quoted(&input.expression)
            };
            let message = format!(
                "cannot analyse {} of {} in the input {heading}, such as {}",
                Table::rules_named(&rules),
                table.owner,
                quoted(cell)
            );
            self.report(
                cell.line,
                message,
                "gaps and overlaps that depend on these cells are not found; cover them with scenarios",
            );
        }
    }

    fn gaps(&mut self, grid: &mut Grid) -> Result<(), Exhausted> {
        if self.table.has_default() {
            return Ok(());
        }
        let table = self.table;
        let points = grid.escapes(&RuleSet::of(table.rules.len(), |_| true), None, false, 30 * MOST_FINDINGS)?;
        // Gaps that one value causes are alike, so the first of each such family goes ahead.
        let mut causes = FxHashSet::default();
        let (first, alike): (Vec<Point>, Vec<Point>) =
            points.into_iter().partition(|point| causes.insert(grid.cause(point)));
        let mut points = [first, alike].concat();
        points.retain(|point| self.probe.matching(grid, point).is_some_and(|hits| hits.is_empty()));
        for point in points.iter().take(MOST_FINDINGS) {
            let message = format!("gap: no rule of {} matches {}", table.owner, self.probe.example(grid, point));
            self.report(
                table.line,
                message,
                "add a rule, or list the values that can occur as the input's allowed values",
            );
        }
        if points.len() > MOST_FINDINGS {
            self.report(table.line, format!("gap: {} has more gaps than are shown", table.owner), "mend these first");
            return Ok(());
        }
        // The search hands over what it has when its steps run out.
        grid.spend(1)
    }

    fn overlaps(&mut self, grid: &mut Grid, rows: &[Option<Row>]) -> Result<(), Exhausted> {
        let table = self.table;
        let (policy, remedy) = match table.policy {
            HitPolicy::Unique => ("UNIQUE", "narrow one of them, or choose another hit policy"),
            HitPolicy::Any => ("ANY", "narrow one of them, or give both the same outputs"),
            _ => return Ok(()),
        };
        let mut found = 0;
        for rule in 0..table.rules.len() {
            for (other, point) in grid.overlapping(rule)? {
                if table.policy == HitPolicy::Any {
                    let pair =
                        [rule, other].map(|index| rows[index].clone().or_else(|| self.probe.row(grid, &point, index)));
                    if !matches!(&pair, [Some(first), Some(second)] if !table.agree(first, second)) {
                        continue;
                    }
                }
                if !self.probe.matching(grid, &point).is_some_and(|hits| hits.contains(&rule) && hits.contains(&other))
                {
                    continue;
                }
                if found == MOST_FINDINGS {
                    self.report(
                        table.line,
                        format!("overlap: more rules of {} overlap than are shown", table.owner),
                        "mend these first",
                    );
                    return Ok(());
                }
                found += 1;
                let (rules, example) = (Table::rules_named(&[rule, other]), self.probe.example(grid, &point));
                let message = format!(
                    "overlap: {rules} of {} both match {example}, which breaks the hit policy {policy}",
                    table.owner
                );
                self.report(table.rules[other].line, message, remedy);
            }
        }
        Ok(())
    }

    fn dead_rules(&mut self, grid: &mut Grid, rows: &[Option<Row>]) -> Result<(), Exhausted> {
        let (table, count) = (self.table, self.table.rules.len());
        let ranks: Vec<Option<Vec<usize>>> = rows.iter().map(|row| self.probe.rank(row.as_ref()?)).collect();
        for (index, rule) in table.rules.iter().enumerate() {
            let name = format!("rule {} of {}", index + 1, table.owner);
            let point = match grid.inside(index) {
                Ok(point) => point,
                Err(columns) => {
                    let cells: Vec<String> =
                        columns.iter().filter_map(|column| rule.conditions.get(*column)).map(quoted).collect();
                    let input = quoted(&table.inputs[columns[0]].expression);
                    let message =
                        format!("{name} can never win: no value that {input} can have passes {}", cells.join(" and "));
                    self.report(rule.line, message, "mend the cell or the input's type, or remove the rule");
                    continue;
                }
            };
            let stronger = match (table.policy, &ranks[index]) {
                (HitPolicy::First, _) => RuleSet::of(count, |other| other < index),
                (HitPolicy::Priority, Some(rank)) => RuleSet::of(count, |other| {
                    ranks[other].as_ref().is_some_and(|theirs| (theirs, other) < (rank, index))
                }),
                _ => continue,
            };
            grid.spend(count / 8)?;
            if !grid.escapes(&stronger, Some(index), false, 1)?.is_empty() {
                continue;
            }
            let wins_on_null = !grid.escapes(&stronger, Some(index), true, 1)?.is_empty();
            // A rule without conditions, or one that asks for null, is there for missing inputs.
            if wins_on_null && (rule.conditions.iter().all(|cell| cell.is_empty()) || grid.has_null(&point)) {
                continue;
            }
            self.shadowed(
                grid,
                &point,
                index,
                &stronger,
                if wins_on_null { " unless an input is missing" } else { "" },
            );
        }
        Ok(())
    }

    fn shadowed(&mut self, grid: &Grid, point: &Point, rule: usize, stronger: &RuleSet, proviso: &str) {
        let Some(hits) = self.probe.matching(grid, point) else { return };
        let winners: Vec<usize> = hits.into_iter().filter(|hit| stronger.contains(*hit)).collect();
        let (table, example) = (self.table, self.probe.example(grid, point));
        let (reason, remedy) = match table.policy {
            HitPolicy::First => ("earlier rules take", "move it up, narrow the others, or remove it"),
            _ => ("rules of a higher priority take", "narrow the others, or remove it"),
        };
        if !winners.is_empty() {
            let (number, owner, winners) = (rule + 1, &table.owner, Table::rules_named(&winners));
            let message = format!(
                "rule {number} of {owner} can never win{proviso}: {reason} all that it matches, as {winners} for {example}"
            );
            self.report(table.rules[rule].line, message, remedy);
        }
    }
}
