//! A scenario as data, and its text in a suite.

use crate::yaml::value;
use runthrough_core::{Value, Vars};
use runthrough_source::one_line;
use runthrough_source::yaml::scalar;

/// Longer maps get a line for each entry.
const WIDTH: usize = 90;

/// A scenario, as data in the suite format.
#[derive(Debug, Clone, Default)]
pub struct Scenario {
    pub name: String,
    pub remark: Option<String>,
    pub skip: Option<String>,
    pub mocks: Vars,
    pub beans: Vars,
    /// Each with a comment.
    pub steps: Vec<(Vars, String)>,
}

pub(crate) fn entries<const N: usize>(entries: [(&str, Value); N]) -> Vars {
    entries.into_iter().collect()
}

impl Scenario {
    pub(crate) fn expect(&mut self, checks: Vars) {
        self.steps.extend((!checks.is_empty()).then(|| (entries([("expect", checks.into())]), String::new())));
    }

    /// Its mocks and steps, without indentation.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        section("mocks", &self.mocks, &mut lines);
        section("beans", &self.beans, &mut lines);
        lines.push("steps:".to_owned());
        for (step, comment) in &self.steps {
            if let Some(job) = step.get("job") {
                lines.push(format!("  # Now the job at {} runs, and no other.", value(job)));
                continue;
            }
            for (position, (key, it)) in step.iter().enumerate() {
                let dash = if position == 0 { '-' } else { ' ' };
                let comment =
                    if position == 0 && !comment.is_empty() { format!(" # {comment}") } else { String::new() };
                match (value(it), it.as_map()) {
                    (long, Some(entries)) if long.len() > WIDTH => {
                        lines.push(format!("  {dash} {key}:"));
                        lines.extend(entries.iter().map(|(name, it)| format!("      {}: {}", scalar(name), value(it))));
                    }
                    (short, _) => lines.push(format!("  {dash} {key}: {short}{comment}")),
                }
            }
        }
        lines
    }

    /// As an entry of a suite's `scenarios`.
    pub fn to_yaml(&self) -> String {
        let remark = self.remark.iter().map(|remark| format!("# {}", one_line(remark)));
        let skip = self.skip.iter().map(|reason| format!("skip: {}", scalar(&one_line(reason))));
        let lines: String = remark.chain(skip).chain(self.lines()).map(|line| format!("    {line}\n")).collect();
        format!("  - name: {}\n{lines}", scalar(&self.name))
    }
}

pub(crate) fn section(name: &str, entries: &Vars, lines: &mut Vec<String>) {
    lines.extend((!entries.is_empty()).then(|| format!("{name}:")));
    for (key, answer) in entries.iter() {
        match (value(answer), answer.as_list()) {
            (long, Some(turns)) if long.len() > WIDTH && name == "mocks" => {
                lines.push(format!("  {}:", scalar(key)));
                lines.extend(turns.iter().map(|turn| format!("    - {}", value(turn))));
            }
            (short, _) => lines.push(format!("  {}: {short}", scalar(key))),
        }
    }
}
