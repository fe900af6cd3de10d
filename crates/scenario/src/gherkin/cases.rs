//! The scenarios of a feature, each with its backgrounds before it and its example row filled in.

use super::keywords::{Heading, Keywords};
use super::parse::{Argument, Line, Row, Section};
use super::prose;
use runthrough_core::Name;
use runthrough_core::limits::Limit;
use runthrough_source::yaml::Position;
use runthrough_source::{Diagnostic, Severity};
use std::path::Path;

/// Backgrounds and example rows multiply a short file's steps.
static STEPS: Limit = Limit::new("RUNTHROUGH_MAX_FEATURE_STEPS", 1_000_000);
/// A long step counts once more for each so many bytes.
const BYTES_PER_STEP: usize = 256;

pub struct Case {
    pub name: String,
    pub at: Position,
    pub tags: Vec<Name>,
    pub lines: Vec<Line>,
    /// A step that its description has swallowed.
    pub lost: Option<Diagnostic>,
}

pub fn cases(
    file: &Path,
    sections: &[Section],
    keywords: &Keywords,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Case>, Diagnostic> {
    let error = |at: Position, message: &str| Diagnostic::error(file, message).at(at.line, at.column);
    let mut cases = Vec::new();
    let mut weight = 0;
    // What the feature, and then the present rule, give to their scenarios.
    let mut outer: Vec<(&[Name], &[Line])> = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let lost = prose::lost_step(file, section, keywords);
        match section.heading {
            Heading::Scenario => {}
            _ if let Some(lost) = lost => return Err(lost),
            Heading::Feature | Heading::Rule => {
                outer.truncate(1);
                outer.push((&section.tags, &[]));
                continue;
            }
            Heading::Background => {
                outer.last_mut().expect("a feature comes first").1 = &section.steps;
                continue;
            }
            Heading::Examples => continue,
        }
        let mut add = |at: Position, tags: &[Name], columns: &[String], cells: &[String]| {
            let background = outer.iter().flat_map(|(_, lines)| *lines).filter(|_| !section.steps.is_empty());
            let own = section.steps.iter().map(|line| filled_line(line, columns, cells));
            let lines: Vec<Line> = background.cloned().chain(own).collect();
            weight += 1 + lines.iter().map(|line| 1 + length(line) / BYTES_PER_STEP).sum::<usize>();
            if weight as u64 > STEPS.get() {
                let message = format!("with its backgrounds and examples, the feature has over {} steps", STEPS.get());
                return Err(error(at, &message).remedy(STEPS.how_to_raise()));
            }
            let tags = outer.iter().flat_map(|(tags, _)| *tags).chain(&section.tags).chain(tags).cloned().collect();
            cases.push(Case { name: filled(section.title, columns, cells), at, tags, lines, lost: lost.clone() });
            Ok(())
        };
        let tables: Vec<_> = sections[index + 1..].iter().take_while(|it| it.heading == Heading::Examples).collect();
        if tables.is_empty() {
            add(section.at, &[], &[], &[])?;
        }
        let warning = |at, message| error(at, message).severity(Severity::Warning);
        for table in tables {
            match &table.rows[..] {
                [] | [_] => warnings.push(warning(table.at, "these examples have no rows, so nothing runs for them")),
                [header, rows @ ..] => {
                    for line in &section.steps {
                        let unfilled = placeholders(&line.text).find(|name| !header.cells.iter().any(|it| it == name));
                        let message = unfilled.map(|name| format!("the examples have no column `{name}`"));
                        warnings.extend(message.map(|it| error(line.at, &it).severity(Severity::Warning)));
                    }
                    rows.iter().try_for_each(|row| add(row.at, &table.tags, &header.cells, &row.cells))?
                }
            }
        }
        if section.steps.is_empty() {
            warnings.push(warning(section.at, "this scenario has no steps, so it passes without testing anything"));
        }
    }
    Ok(cases)
}

/// Those that are a whole quoted text, which markup hardly is.
fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('"').filter_map(|part| part.strip_prefix('<')?.strip_suffix('>'));
    names.filter(|name| !name.contains(['<', '>', '/']))
}

fn length(line: &Line) -> usize {
    line.text.len()
        + match &line.argument {
            Some(Argument::Text(_, text)) => text.len(),
            Some(Argument::Table(rows)) => rows.iter().flat_map(|row| &row.cells).map(|cell| 24 + cell.len()).sum(),
            None => 0,
        }
}

fn filled_line(line: &Line, columns: &[String], cells: &[String]) -> Line {
    let fill = |text: &String| filled(text, columns, cells);
    let argument = line.argument.as_ref().map(|argument| match argument {
        Argument::Text(at, text) => Argument::Text(*at, fill(text)),
        Argument::Table(rows) => Argument::Table(
            rows.iter().map(|row| Row { at: row.at, cells: row.cells.iter().map(fill).collect() }).collect(),
        ),
    });
    Line { at: line.at, keyword: line.keyword.clone(), text: fill(&line.text), argument }
}

/// The text with each `<column>` replaced by its cell.
fn filled(text: &str, columns: &[String], cells: &[String]) -> String {
    let mut pieces = text.split('<');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after =
            |(column, cell): (&String, _)| Some((cell, piece.strip_prefix(column.as_str())?.strip_prefix('>')?));
        let (value, rest) =
            columns.iter().zip(cells.iter().map(String::as_str)).find_map(after).unwrap_or(("<", piece));
        out.extend([value, rest]);
    }
    out
}
