//! The report for people: one line a suite, and details only for what failed.

use crate::events;
use crate::paint::{Colour, Painter, wrapped};
use runthrough_core::Catalog;
use runthrough_scenario::{
    Account, Coverage, Place, Reporter, ScenarioResult, Status, Suite, Summary, Tally, Totals, counted,
};
use runthrough_source::Diagnostic;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

/// Of one scenario's failed rows, so many are told in full, and so many in a line each.
const ROWS_IN_FULL: usize = 3;
const ROWS_IN_SHORT: usize = 20;

pub struct TerminalReport<W> {
    out: W,
    painter: Painter,
    /// List every scenario with its steps, and all that is not covered.
    verbose: bool,
    title: String,
    /// What goes under the suite's line.
    details: Vec<String>,
    /// The scenario that failed last, and how many of its rows did.
    failing: Option<(Place, usize)>,
}

impl<W: Write> TerminalReport<W> {
    pub fn new(out: W, coloured: bool, verbose: bool) -> Self {
        let painter = Painter::new(coloured);
        TerminalReport { out, painter, verbose, title: String::new(), details: Vec::new(), failing: None }
    }

    fn failed(&mut self, result: &ScenarioResult<'_>, account: &Account<'_>) {
        if self.failing.as_ref().is_none_or(|(place, _)| *place != result.scenario.place || result.row().is_none()) {
            self.end_failing();
        }
        let rows = &mut self.failing.get_or_insert_with(|| (result.scenario.place.clone(), 0)).1;
        *rows += 1;
        let rows = if self.verbose { 1 } else { *rows };
        if rows > ROWS_IN_SHORT {
            return;
        }
        let row = result.row().map(|row| self.painter.paint(Colour::Faint, format!("  (example at {row})")));
        let name = self.painter.paint(Colour::Bold, result.name());
        let heading = format!("  {} {name}{}", self.painter.paint(Colour::Red, "failed:"), row.unwrap_or_default());
        if rows > ROWS_IN_FULL {
            let first = account.failures.first().and_then(|failure| failure.message.lines().next());
            self.details.push(format!("{heading}: {}", self.painter.plain(first.unwrap_or_default())));
            return;
        }
        self.gap();
        self.details.push(heading);
        self.steps(result, account);
        let mut lines = self.painter.account(account);
        self.painter.labelled("events", events::summary(&events::verdicts(result, account)), &mut lines);
        self.indented(lines);
        self.gap();
    }

    fn end_failing(&mut self) {
        if let Some((_, rows)) = self.failing.take().filter(|(_, rows)| *rows > ROWS_IN_SHORT && !self.verbose) {
            self.details.push(format!("  and {} of this scenario", counted(rows - ROWS_IN_SHORT, "more failed row")));
        }
    }

    fn steps(&mut self, scenario: &ScenarioResult<'_>, account: &Account<'_>) {
        let events = if self.verbose { events::verdicts(scenario, account) } else { Vec::new() };
        if !events.is_empty() {
            return self.indented(events::log(&events, &self.painter));
        }
        for result in account.steps.iter().filter(|_| self.verbose) {
            let mark = if result.passed {
                self.painter.paint(Colour::Green, "ok  ")
            } else {
                self.painter.paint(Colour::Red, "FAIL")
            };
            let (indent, step) = ("  ".repeat(result.depth as usize), self.painter.plain(result.step));
            self.details.push(format!("    {mark} {:>4}  {indent}{step}", result.step.place.line));
        }
    }

    fn gap(&mut self) {
        if self.details.last().is_none_or(|line| !line.is_empty()) {
            self.details.push(String::new());
        }
    }

    fn indented(&mut self, lines: Vec<String>) {
        self.details.extend(lines.iter().flat_map(|line| line.lines()).map(|line| format!("    {line}")));
    }

    fn flush_details(&mut self) -> io::Result<()> {
        self.details.drain(..).try_for_each(|line| writeln!(self.out, "{line}"))?;
        self.out.flush()
    }

    fn counts(&self, totals: &Totals) -> String {
        let counts = [
            (totals.failed, Colour::Red, "failed"),
            (totals.passed, Colour::Green, "passed"),
            (totals.skipped, Colour::Yellow, "skipped"),
        ];
        let counts = counts.iter().filter(|(count, ..)| *count > 0);
        let counts: Vec<_> =
            counts.map(|(count, colour, word)| self.painter.paint(*colour, format!("{count} {word}"))).collect();
        if counts.is_empty() { "no scenario ran".to_owned() } else { counts.join(", ") }
    }

    fn coverage(&mut self, coverage: &Coverage, in_full: bool) {
        for model in coverage.models.iter().filter(|_| in_full) {
            let mut lines = Vec::new();
            for (sort, elements) in model.elements() {
                let missed = elements.iter().filter(|(_, reached)| !reached).map(|(id, _)| id.to_string());
                self.painter.labelled(sort, wrapped(missed, ","), &mut lines);
            }
            if !lines.is_empty() {
                self.details.push(self.painter.plain(format!(
                    "not covered in {} ({})",
                    model.key,
                    model.file.display()
                )));
                self.details.extend(lines);
            }
        }
        let shown =
            |(sort, tally): (&str, Tally)| format!("{}/{} {sort} ({}%)", tally.covered, tally.total, tally.percent());
        let tallies: Vec<_> = coverage.tallies().into_iter().filter(|(_, tally)| tally.total > 0).map(shown).collect();
        if !tallies.is_empty() {
            self.details.push(format!("covered {}", tallies.join(", ")));
        }
    }
}

impl<W: Write> Reporter for TerminalReport<W> {
    fn begin_suite(&mut self, suite: &Suite, _: &Catalog) -> io::Result<()> {
        let file = suite.file.display();
        self.title = match suite.file.ends_with(suite.name.as_str()) {
            true => self.painter.plain(file),
            false => format!(
                "{} {}",
                self.painter.plain(&suite.name),
                self.painter.paint(Colour::Faint, format!("({file})"))
            ),
        };
        for warning in &suite.warnings {
            let lines = self.painter.diagnostic(warning);
            self.indented(lines);
        }
        Ok(())
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        let warnings = result.account.as_ref().map_or(&[][..], |account| &account.warnings);
        match (result.status, &result.account) {
            (Status::Failed, Some(account)) => self.failed(result, account),
            (Status::Skipped(reason), _) if self.verbose => {
                let reason = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
                let name = self.painter.plain(format!("{}{reason}", result.name()));
                self.details.push(format!("  {} {name}", self.painter.paint(Colour::Yellow, "skipped:")));
            }
            (Status::Passed, Some(account)) if self.verbose || !warnings.is_empty() || !account.links.is_empty() => {
                let name = self.painter.plain(result.name());
                self.details.push(format!("  {} {name}", self.painter.paint(Colour::Green, "passed:")));
                self.steps(result, account);
            }
            _ => {}
        }
        for link in result.account.iter().flat_map(|account| &account.links) {
            self.details.push(format!("    {}", self.painter.plain(link)));
        }
        for warning in warnings {
            self.details.push(format!(
                "    {} {}",
                self.painter.paint(Colour::Yellow, "warning:"),
                self.painter.plain(warning)
            ));
        }
        Ok(())
    }

    fn end_suite(&mut self, totals: &Totals) -> io::Result<()> {
        self.end_failing();
        let verdict = match totals {
            Totals { failed: 1.., .. } => self.painter.paint(Colour::Red, "FAIL "),
            Totals { passed: 0, .. } => self.painter.paint(Colour::Yellow, "skip "),
            _ => self.painter.paint(Colour::Green, "ok   "),
        };
        writeln!(self.out, "{verdict} {}: {}", self.title, self.counts(totals))?;
        self.flush_details()
    }

    fn unusable(&mut self, file: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        let verdict = self.painter.paint(Colour::Red, "ERROR");
        writeln!(self.out, "{verdict} {}: could not run", self.painter.plain(file.display()))?;
        for error in errors {
            self.gap();
            let lines = self.painter.diagnostic(error);
            self.indented(lines);
        }
        self.gap();
        self.flush_details()
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let Totals { passed, failed, skipped, time } = summary.totals;
        if passed + failed + skipped + summary.unusable > 0 || summary.errors.is_empty() {
            self.gap();
            if passed + failed > 0 {
                self.coverage(&summary.coverage, self.verbose || summary.shortfall.is_some());
            }
            let unusable = format!("; {} could not run", counted(summary.unusable, "suite"));
            let unusable = if summary.unusable > 0 { self.painter.paint(Colour::Red, unusable) } else { String::new() };
            self.details.push(format!("{} in {}{unusable}", self.counts(&summary.totals), duration(time)));
        }
        for error in summary.shortfall.iter().chain(&summary.errors) {
            self.details.push(format!("{} {}", self.painter.paint(Colour::Red, "error:"), self.painter.plain(error)));
        }
        self.flush_details()
    }
}

fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 0.01 => format!("{:.1} ms", seconds * 1000.0),
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.2} s"),
    }
}
