//! The verdict on each event of a scenario of messages, as a log and as JSON.

use crate::paint::{Colour, Painter};
use runthrough_scenario::{Account, Action, ScenarioResult, StepResult, listed};
use serde_json::{Value as Json, json};

pub(crate) struct Verdict<'a> {
    /// The file's own id, or the scenario's name and the position in each enclosing group, from 1.
    id: String,
    /// Counts from 1 through all but groups.
    number: Option<usize>,
    result: &'a StepResult<'a>,
    /// Why it failed, or what became of its session.
    remark: Option<&'a str>,
}

/// Empty unless the scenario talks to a choreography.
pub(crate) fn verdicts<'a>(scenario: &ScenarioResult<'_>, account: &'a Account<'a>) -> Vec<Verdict<'a>> {
    if scenario.scenario.run(scenario.run).0.conversation.is_none() {
        return Vec::new();
    }
    let (name, mut positions, mut count) = (scenario.name(), Vec::<usize>::new(), 0);
    let mut remarks = account.remarks.iter().peekable();
    let verdict = |(index, result): (usize, &'a StepResult<'a>)| {
        positions.resize(result.depth as usize + 1, 0);
        positions[result.depth as usize] += 1;
        let by_position = || positions.iter().fold(name.to_string(), |id, position| format!("{id}/{position}"));
        let is_group = matches!(&result.step.action, Action::Group { steps, .. } if !steps.is_empty());
        count += usize::from(!is_group);
        while remarks.next_if(|(position, _)| *position < index).is_some() {}
        let remark = remarks.next_if(|(position, _)| *position == index).map(|(_, remark)| remark.as_str());
        let failure = account.failures.get(result.first_failure).filter(|_| !result.passed && !is_group);
        Verdict {
            id: result.step.id.as_ref().map_or_else(by_position, ToString::to_string),
            number: (!is_group).then_some(count),
            result,
            remark: failure.map(|failure| failure.message.as_str()).or(remark),
        }
    };
    account.steps.iter().enumerate().map(verdict).collect()
}

impl Verdict<'_> {
    pub fn json(&self) -> Json {
        let (step, status) = (self.result.step, if self.result.passed { "passed" } else { "failed" });
        json!({
            "id": self.id, "number": self.number, "event": step.to_string(), "status": status, "message": self.remark,
            "file": step.place.file.to_string_lossy(), "line": step.place.line,
        })
    }
}

/// Each event and group opens with `processing`, and closes with `completed` or `failed`.
pub(crate) fn log(verdicts: &[Verdict<'_>], painter: &Painter) -> Vec<String> {
    let line = |word: String, verdict: &Verdict<'_>, text: Option<String>| {
        let text = painter.plain(text.map_or_else(|| verdict.id.clone(), |text| format!("{}: {text}", verdict.id)));
        format!("{}{word} {}", "  ".repeat(verdict.result.depth as usize), text.replace('\n', " "))
    };
    let close = |verdict: &Verdict<'_>| {
        let word = if verdict.result.passed {
            painter.paint(Colour::Green, "completed ")
        } else {
            painter.paint(Colour::Red, "failed    ")
        };
        line(word, verdict, verdict.remark.map(String::from))
    };
    let (mut lines, mut open) = (Vec::new(), Vec::<&Verdict<'_>>::new());
    for verdict in verdicts {
        lines.extend(open.drain((verdict.result.depth as usize).min(open.len())..).rev().map(close));
        lines.push(line(painter.paint(Colour::Faint, "processing"), verdict, Some(verdict.result.step.to_string())));
        open.push(verdict);
    }
    lines.extend(open.into_iter().rev().map(close));
    lines
}

/// Such as `9 completed, 3 failed: 7, 10, 11`.
pub(crate) fn summary(verdicts: &[Verdict<'_>]) -> Option<String> {
    let numbers = |passed: bool| {
        verdicts.iter().filter(move |verdict| verdict.result.passed == passed).filter_map(|verdict| verdict.number)
    };
    let failed = numbers(false).count();
    (failed > 0)
        .then(|| format!("{} completed, {failed} failed: {}", numbers(true).count(), listed(numbers(false), 30)))
}
