//! A feature file's lines as headings, steps, tables and doc strings.

use super::keywords::{Heading, Keywords, languages};
use crate::suggestion;
use runthrough_core::Name;
use runthrough_source::yaml::Position;
use runthrough_source::{Diagnostic, SourceFile, did_you_mean};
use std::borrow::Cow;
use std::iter::Peekable;

/// A heading and all that follows it up to the next one.
pub struct Section<'a> {
    pub heading: Heading,
    pub at: Position,
    pub title: &'a str,
    pub tags: Vec<Name>,
    /// The free text below the heading.
    pub description: Vec<(Position, &'a str)>,
    pub steps: Vec<Line>,
    /// The rows of `Examples`.
    pub rows: Vec<Row>,
}

/// A step as it is written.
#[derive(Debug, Clone)]
pub struct Line {
    pub at: Position,
    pub keyword: Name,
    pub text: String,
    pub argument: Option<Argument>,
}

#[derive(Debug, Clone)]
pub enum Argument {
    Table(Vec<Row>),
    /// With the place of its opening quotes.
    Text(Position, String),
}

#[derive(Debug, Clone)]
pub struct Row {
    pub at: Position,
    pub cells: Vec<String>,
}

type Lines<'a> = Peekable<std::iter::Zip<std::ops::RangeFrom<u32>, std::str::Lines<'a>>>;

struct Parser<'a> {
    file: &'a SourceFile,
    lines: Lines<'a>,
    keywords: Keywords,
    sections: Vec<Section<'a>>,
    /// Those that wait for their heading, and where the last of them stands.
    tags: (Vec<Name>, Position),
}

pub fn parse(file: &SourceFile) -> Result<(Vec<Section<'_>>, Keywords), Diagnostic> {
    let keywords = Keywords::of("en").expect("the table has English");
    let lines = (1..).zip(file.text.lines()).peekable();
    let mut parser = Parser { file, lines, keywords, sections: Vec::new(), tags: Default::default() };
    while let Some((line, whole)) = parser.lines.next() {
        let text = whole.trim_start();
        let column = whole[..whole.len() - text.len()].chars().count() as u32 + 1;
        parser.line(Position { line, column }, text.trim_end())?;
    }
    if !parser.tags.0.is_empty() {
        return Err(parser.error(parser.tags.1, "no heading follows these tags").remedy("the file looks cut off"));
    }
    Ok((parser.sections, parser.keywords))
}

/// Text that is pasted from a page has no-break spaces; within quotes they are kept.
fn with_plain_blanks(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{a0}') {
        return text.into();
    }
    let plain = |(at, part): (usize, &str)| if at % 2 == 0 { part.replace('\u{a0}', " ") } else { part.into() };
    text.split('"').enumerate().map(plain).collect::<Vec<_>>().join("\"").into()
}

impl<'a> Parser<'a> {
    fn error(&self, at: Position, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.file.path, message).at(at.line, at.column)
    }

    fn line(&mut self, at: Position, text: &'a str) -> Result<(), Diagnostic> {
        if let Some(comment) = text.strip_prefix('#') {
            return self.language(at, comment);
        }
        if text.is_empty() {
            return Ok(());
        }
        if text.starts_with('@') {
            return self.add_tags(at, text);
        }
        let heading = self.keywords.heading(text).find(|(heading, _)| self.may_follow(*heading));
        if let Some((heading, title)) = heading {
            let tags = std::mem::take(&mut self.tags.0);
            let (description, steps, rows) = Default::default();
            self.sections.push(Section { heading, at, title, tags, description, steps, rows });
            return Ok(());
        }
        let Some(mut section) = self.sections.pop_if(|_| self.tags.0.is_empty()) else {
            return Err(self.stray(at, text));
        };
        let takes_steps = section.heading.takes_steps();
        let spaced = with_plain_blanks(text);
        match (self.keywords.step(&spaced).filter(|_| takes_steps), section.steps.last_mut()) {
            (Some(sentence), _) => {
                let keyword = spaced[..spaced.len() - sentence.len()].into();
                section.steps.push(Line { at, keyword, text: sentence.into(), argument: None });
            }
            (None, Some(Line { argument: argument @ (None | Some(Argument::Table(_))), .. }))
                if text.starts_with('|') =>
            {
                if let Argument::Table(rows) = argument.get_or_insert(Argument::Table(Vec::new())) {
                    self.add_row(at, text, rows)?;
                }
            }
            (None, Some(Line { argument: argument @ None, .. }))
                if text.starts_with("\"\"\"") || text.starts_with("```") =>
            {
                *argument = Some(Argument::Text(at, self.doc_string(at, &text[..3])?));
            }
            (None, None) if section.heading == Heading::Examples && text.starts_with('|') => {
                self.add_row(at, text, &mut section.rows)?;
            }
            (None, None) if section.rows.is_empty() => section.description.push((at, text)),
            _ => {
                self.sections.push(section);
                return Err(self.stray(at, text));
            }
        }
        self.sections.push(section);
        Ok(())
    }

    fn may_follow(&self, heading: Heading) -> bool {
        match (self.sections.last().map(|section| section.heading), heading) {
            (None, _) | (_, Heading::Feature) => self.sections.is_empty() && heading == Heading::Feature,
            (Some(last), Heading::Background) => {
                matches!(last, Heading::Feature | Heading::Rule) && self.tags.0.is_empty()
            }
            (Some(last), Heading::Examples) => matches!(last, Heading::Scenario | Heading::Examples),
            _ => true,
        }
    }

    fn stray(&self, at: Position, text: &str) -> Diagnostic {
        let first = text.split_whitespace().next().unwrap_or_default();
        let feature = self.keywords.word(Heading::Feature);
        let remedy = match self.keywords.heading(text).next().map(|(heading, _)| heading) {
            _ if self.sections.is_empty() => {
                format!("begin with `{feature}:`, or with `# language: xx` for other keywords")
            }
            Some(Heading::Feature) => "put each feature in a file of its own".into(),
            Some(Heading::Background) => {
                "a feature or rule has one background, before its scenarios and without tags".into()
            }
            Some(_) => "examples belong below a scenario".into(),
            None if let Some(near) = self.keywords.near_heading(text) => format!("did you mean `{near}:`?"),
            None if !self.tags.0.is_empty() => "tags stand directly above a heading".into(),
            None if self.keywords.step(text).is_some() => "steps go before the examples".into(),
            None if let Some(near) = self.keywords.near_step(first) => did_you_mean(near),
            None => {
                "a step begins with a keyword and has at most one table or doc string; a comment begins with #".into()
            }
        };
        self.error(at, format!("`{}` cannot stand here", crate::shortened(text, 80))).remedy(remedy)
    }

    fn language(&mut self, at: Position, comment: &str) -> Result<(), Diagnostic> {
        let named = comment.trim_start().strip_prefix("language").and_then(|rest| rest.trim_start().strip_prefix(':'));
        if let Some(language) = named.map(str::trim).filter(|it| self.sections.is_empty() && !it.contains(' ')) {
            self.keywords = Keywords::of(language).ok_or_else(|| {
                let remedy = suggestion(language, languages(), "languages");
                self.error(at, format!("Gherkin has no language `{language}`")).remedy(remedy)
            })?;
        }
        Ok(())
    }

    fn add_tags(&mut self, at: Position, text: &str) -> Result<(), Diagnostic> {
        let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
        for word in words {
            if !word.starts_with('@') {
                return Err(self
                    .error(at, "a tag cannot hold a blank")
                    .remedy(format!("write @{word} or join the words")));
            }
            self.tags.0.extend(word.split('@').filter(|tag| !tag.is_empty()).map(Name::from));
        }
        self.tags.1 = at;
        Ok(())
    }

    fn add_row(&self, at: Position, text: &str, rows: &mut Vec<Row>) -> Result<(), Diagnostic> {
        let (mut cells, mut cell) = (Vec::new(), String::new());
        let mut chars = text[1..].chars();
        while let Some(c) = chars.next() {
            match (c, if c == '\\' { chars.next() } else { None }) {
                ('|', _) => cells.push(std::mem::take(&mut cell).trim_matches([' ', '\t', '\u{a0}']).to_owned()),
                (_, Some('n')) => cell.push('\n'),
                (_, Some(escaped @ ('|' | '\\'))) => cell.push(escaped),
                (c, next) => cell.extend([c].into_iter().chain(next)),
            }
        }
        if !cell.trim().is_empty() && !cell.trim_start().starts_with('#') {
            return Err(self.error(at, "this row's last cell is not closed").remedy("end each cell with |"));
        }
        if rows.first().is_some_and(|first| first.cells.len() != cells.len()) {
            let message = format!("this row has {} cells, but the first has {}", cells.len(), rows[0].cells.len());
            return Err(self.error(at, message).remedy("end each cell with |, and write \\| for a bar inside one"));
        }
        rows.push(Row { at, cells });
        Ok(())
    }

    /// Each line loses as much of its indentation as the opening quotes have.
    fn doc_string(&mut self, at: Position, quotes: &str) -> Result<String, Diagnostic> {
        let escaped: String = quotes.chars().flat_map(|quote| ['\\', quote]).collect();
        let mut lines = Vec::new();
        while let Some((number, line)) = self.lines.next() {
            if let Some(rest) = line.trim_start().strip_prefix(quotes) {
                let rest = rest.trim_start_matches(['"', '`']).trim();
                if !rest.is_empty() && !rest.starts_with('#') {
                    let message = format!("this ends the doc string of line {}, so the rest would be lost", at.line);
                    let error = self.error(Position { line: number, column: 1 }, message);
                    return Err(error.remedy(format!("put each {quotes} on a line of its own")));
                }
                return Ok(lines.join("\n"));
            }
            let blanks = line.chars().take(at.column as usize - 1).take_while(|c| c.is_whitespace());
            lines.push(line[blanks.map(char::len_utf8).sum()..].replace(&escaped, quotes));
        }
        Err(self.error(at, "this doc string never ends").remedy(format!("close it with a line of {quotes}")))
    }
}
