//! Failures and diagnostics as text, with the line that they point at.

use runthrough_core::{Name, Value};
use runthrough_scenario::{Account, Failure, Place, Situation, shortened};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use std::fmt::Display;
use std::path::{Path, PathBuf};

const WIDTH: usize = 120;
/// The width of the labels beside a failure.
const LABEL: usize = 10;

#[derive(Debug, Clone, Copy)]
pub enum Colour {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

#[derive(Debug, Default)]
pub struct Painter {
    coloured: bool,
    /// The file that was quoted last, in lines.
    quoted: Option<(PathBuf, Vec<String>)>,
}

impl Painter {
    pub fn new(coloured: bool) -> Painter {
        Painter { coloured, quoted: None }
    }

    /// Users' text cannot steer the terminal: control characters are spelt out.
    pub fn plain(&self, text: impl Display) -> String {
        let text = text.to_string();
        let is_control = |it: char| it.is_control() && it != '\n';
        if !text.contains(is_control) {
            return text;
        }
        text.chars().map(|it| if is_control(it) { it.escape_default().to_string() } else { it.into() }).collect()
    }

    pub fn paint(&self, colour: Colour, text: impl Display) -> String {
        let text = self.plain(text);
        if self.coloured { format!("\x1b[{}m{text}\x1b[0m", colour as u8) } else { text }
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> Vec<String> {
        let place = Place { file: diagnostic.file.as_path().into(), line: diagnostic.line, column: diagnostic.column };
        let severity = match diagnostic.severity {
            Severity::Error => self.paint(Colour::Red, "error"),
            Severity::Unsupported => self.paint(Colour::Yellow, "unsupported"),
            Severity::Warning => self.paint(Colour::Yellow, "warning"),
        };
        let mut lines = vec![format!("{}: {severity}: {}", self.plain(&place), self.message(&diagnostic.message))];
        self.quote(&place, &mut lines);
        self.labelled("help", &diagnostic.remedy, &mut lines);
        lines
    }

    /// All that is known of a failed run.
    pub fn account(&mut self, account: &Account<'_>) -> Vec<String> {
        const MOST_FAILURES: usize = 20;
        let mut lines = Vec::new();
        account.failures.iter().take(MOST_FAILURES).for_each(|failure| self.failure(failure, &mut lines));
        if account.failures.len() > MOST_FAILURES {
            lines.push(format!("and {} more failures", account.failures.len() - MOST_FAILURES));
        }
        let enclosing = account.steps.iter().rev().filter(|it| !it.passed).skip_while(|it| it.step.inner().is_empty());
        let enclosing = enclosing.filter(|it| !it.step.inner().is_empty());
        self.labelled("within", enclosing.map(|it| format!("`{}` at {}", it.step, it.step.place)), &mut lines);
        if let Some(situation) = &account.situation {
            self.situation(situation, &mut lines);
        }
        lines
    }

    fn failure(&mut self, failure: &Failure, lines: &mut Vec<String>) {
        lines.push(format!("{}: {}", self.plain(&failure.place), self.message(&failure.message)));
        self.quote(&failure.place, lines);
        for (label, text) in &failure.details {
            self.labelled(label, [text], lines);
        }
        self.labelled("help", &failure.remedy, lines);
    }

    /// A long message loses its middle, since the cause comes after what it quotes.
    fn message(&self, message: &str) -> String {
        let end = message.char_indices().nth_back(400).map_or(0, |(at, _)| at);
        let message = shortened(&message[..end], 800) + &message[end..];
        self.paint(Colour::Bold, message.replace('\n', "\n  "))
    }

    fn situation(&self, situation: &Situation, lines: &mut Vec<String>) {
        let path = |nodes: &[Name]| wrapped(nodes.iter().map(Name::to_string), " >");
        self.labelled("path", path(&situation.path), lines);
        self.labelled("undone", path(&situation.undone), lines);
        self.labelled("why", &situation.reasons, lines);
        self.labelled("now", &situation.state, lines);
        const MOST_VARIABLES: usize = 20;
        let shown = |(name, value): (&Name, &Value)| format!("{name} = {}", shortened(&value.to_string(), 80));
        let more = situation.variables.len().checked_sub(MOST_VARIABLES).filter(|more| *more > 0);
        let variables = situation.variables.iter().take(MOST_VARIABLES).map(shown);
        self.labelled("variables", wrapped(variables.chain(more.map(|more| format!("and {more} more"))), ","), lines);
    }

    /// Texts in a column, with the label beside the first.
    pub fn labelled(&self, label: &str, texts: impl IntoIterator<Item = impl Display>, lines: &mut Vec<String>) {
        let mut label = label;
        for text in texts {
            for line in self.plain(text).lines().map(|line| shortened(line, 2000)) {
                let padded = format!("{:LABEL$}", std::mem::take(&mut label));
                lines.push(format!("  {} {line}", self.paint(Colour::Faint, padded)));
            }
        }
    }

    /// The line of the file, with a mark under the word at the column.
    fn quote(&mut self, place: &Place, lines: &mut Vec<String>) {
        let Some(line) = self.line(&place.file, place.line) else { return };
        let all: Vec<char> = line.trim_end().chars().map(|it| if it.is_control() { ' ' } else { it }).collect();
        let indent = all.iter().take_while(|it| **it == ' ').count();
        let column = (place.column as usize).saturating_sub(1).clamp(indent, all.len());
        let room = WIDTH - LABEL - 10;
        let start = if column - indent > room - 30 { column - 30 } else { indent };
        let end = all.len().min(start + room);
        let (before, after) = (if start > indent { "..." } else { "" }, if end < all.len() { "..." } else { "" });
        let text: String = all[start..end].iter().collect();
        let gutter = |number: &str| self.paint(Colour::Faint, format!("{number:>8} |"));
        lines.push(format!("  {} {before}{text}{after}", gutter(&place.line.to_string())));
        if place.column > 0 {
            let word = all[column..end].iter().take_while(|it| !it.is_whitespace() && !",:]}".contains(**it)).count();
            let mark = self.paint(Colour::Red, "^".repeat(word.max(1)));
            lines.push(format!("  {} {}{mark}", gutter(""), " ".repeat(before.len() + column - start)));
        }
    }

    fn line(&mut self, file: &Path, number: u32) -> Option<&str> {
        let index = (number as usize).checked_sub(1)?;
        if self.quoted.as_ref().is_none_or(|(quoted, _)| quoted != file) {
            let text = SourceFile::read_text(file).map(|file| file.text).unwrap_or_default();
            self.quoted = Some((file.to_owned(), text.lines().map(String::from).collect()));
        }
        self.quoted.as_ref()?.1.get(index).map(String::as_str).filter(|line| !line.trim().is_empty())
    }
}

/// Joins items into lines that fit beside a label.
pub(crate) fn wrapped(items: impl IntoIterator<Item = String>, separator: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() < WIDTH - LABEL - 10 => *line += &format!("{separator} {item}"),
            Some(line) => {
                *line += separator;
                lines.push(item);
            }
            None => lines.push(item),
        }
    }
    lines
}
