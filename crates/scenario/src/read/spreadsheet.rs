//! Example rows from a CSV file, as people and spreadsheets save one.

use super::examples::Table;
use super::reader::Read;
use crate::Examples;
use runthrough_core::{Cell, Name};
use runthrough_source::yaml::{self, Kind, Node, Position};
use runthrough_source::{Diagnostic, SourceFile};
use std::path::Path;

/// How far down the header may stand, below a title and remarks.
const HEADER_WITHIN: usize = 20;

/// `wanted` are the names that the scenario asks for; they tell the header and the separator.
pub(super) fn read(path: &Path, wanted: &[Name]) -> Read<Table> {
    let file = SourceFile::read_text(path)?;
    let (separator, header_row) = find_header(&file.text, wanted);
    let mut records = records(&file.text, separator);
    let mut record = csv::StringRecord::new();
    let mut next = |record: &mut csv::StringRecord| {
        records.read_record(record).map_err(|error| Diagnostic::error(path, format!("this is not valid CSV: {error}")))
    };
    for _ in 0..=header_row {
        next(&mut record)?;
    }
    let (mut lines, heading) = (Lines::new(&file.text), record.clone());
    let header: Vec<Name> = record.iter().map(|cell| column_name(cell, wanted)).collect();
    let names: Vec<Name> = header.iter().filter(|name| !name.is_empty()).cloned().collect();
    if let Some((_, name)) = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
        let error = Diagnostic::error(path, format!("two columns are named `{name}`")).at(lines.of(&record), 0);
        return Err(error.remedy("rename or remove one"));
    }
    let (mut table, spelling) = (Table::new(path.into(), names), Spelling::of(&file.text, separator));
    while next(&mut record)? {
        // Files that were joined, or printed in pages, repeat their header.
        let is_header = || header.len() > 1 && record.iter().eq(&heading);
        if record.iter().all(|cell| cell.trim().is_empty()) || is_header() {
            continue;
        }
        let line = lines.of(&record);
        let error = |message: String| Diagnostic::error(path, message).at(line, 0);
        if record.iter().next_back().is_some_and(|cell| runs_to_the_end(cell, &file.text)) {
            let error = error("a quote opens here and never closes, so the rows below would be lost".into());
            return Err(error.remedy("close it, and double any quote inside the cell"));
        }
        let has_stray = record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        if has_stray || header.iter().skip(record.len()).any(|name| !name.is_empty()) {
            let message = format!("this row has {} cells, but the header has {}", record.len(), header.len());
            return Err(error(message).remedy("give each row a cell for each column; quote cells with separators"));
        }
        table.begin_row(line);
        for (_, cell) in header.iter().zip(&record).filter(|(name, _)| !name.is_empty()) {
            table.push(&spelling.node(cell.trim()).ok_or_else(|| {
                error(format!("`{cell}` may be a number or a text"))
                    .remedy("write a number as 1234.5, with no grouping or unit, or a text in single quotes")
            })?);
        }
    }
    if let Some(cell) = unit(&table.examples).filter(|cell| !file.text.contains(&format!("'{cell}'"))) {
        let error = Diagnostic::error(path, format!("`{cell}` stands above a column of numbers, as a unit would"));
        let remedy = "remove a row of units; if it is an example, put the text in single quotes";
        return Err(error.at(table.examples.rows[0].line, 0).remedy(remedy));
    }
    unify_codes(&mut table.examples);
    Ok(table)
}

/// The CSV reader takes all that follows an unclosed quote for one cell.
fn runs_to_the_end(cell: &str, text: &str) -> bool {
    cell.trim().contains(['\n', '\r']) && text.ends_with(&format!("\"{}", cell.replace('"', "\"\"")))
}

/// In a first row without digits, a text whose column has only numbers below it.
fn unit(examples: &Examples) -> Option<&Name> {
    let width = examples.columns.len();
    let (first, rest) = examples.cells.split_at_checked(width)?;
    if first.iter().any(|cell| cell.text.starts_with(|it: char| it.is_ascii_digit()) || cell.value.as_f64().is_some()) {
        return None;
    }
    let has_numbers = |column: usize| {
        let mut below = rest.iter().skip(column).step_by(width).filter(|cell| !cell.value.is_null()).peekable();
        below.peek().is_some() && below.all(|cell| cell.value.as_f64().is_some())
    };
    let mut units =
        first.iter().enumerate().filter(|(column, cell)| cell.value.as_str().is_some() && has_numbers(*column));
    units.next().map(|(_, cell)| &cell.text)
}

pub fn records(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

/// The separator and the first row with which most of the wanted names are found.
pub fn find_header(text: &str, wanted: &[Name]) -> (u8, usize) {
    let mut best = (0, b',', 0);
    for separator in *b",;\t|" {
        for (row, record) in records(text, separator).into_records().take(HEADER_WITHIN).flatten().enumerate() {
            let found = record.iter().filter(|cell| wanted.contains(&column_name(cell, wanted))).count();
            if found > best.0 {
                best = (found, separator, row);
            }
        }
    }
    (best.1, best.2)
}

/// The wanted name that a header cell spells, in any letter case; else the cell itself.
pub fn column_name(cell: &str, wanted: &[Name]) -> Name {
    let cell = cell.trim();
    let letters = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
    let found = wanted.iter().find(|name| *name == cell).or_else(|| {
        let cell = Some(letters(cell)).filter(|_| !cell.starts_with('_'))?;
        wanted.iter().find(|name| letters(name) == cell)
    });
    found.cloned().unwrap_or_else(|| Name::new(cell))
}

/// How a file spells its cells.
pub struct Spelling {
    separator: u8,
    has_decimal_commas: bool,
}

impl Spelling {
    pub fn of(text: &str, separator: u8) -> Spelling {
        let is_decimal_comma = |it: &[u8]| it[1] == b',' && it[0].is_ascii_digit() && it[2].is_ascii_digit();
        Spelling {
            separator,
            has_decimal_commas: separator != b',' && text.as_bytes().windows(3).any(is_decimal_comma),
        }
    }

    /// A cell as YAML would read it; `None` if it is a number in a form that could be misread.
    pub fn node(&self, cell: &str) -> Option<Node> {
        let scalar = |text: &str, plain| {
            let kind = Kind::Scalar { text: Name::new(text), plain };
            Some(Node { start: Position::default(), end: Position::default(), tag: None, kind })
        };
        let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(cell);
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let fraction = |mark: char| unsigned.split_once(mark).filter(|it| is_digits(it.0) && is_digits(it.1));
        let may_group = |(whole, fraction): (&str, &str)| fraction.len() == 3 && whole != "0";
        if is_digits(unsigned) {
            return scalar(cell, !is_code(cell));
        }
        match (fraction('.'), fraction(',')) {
            (Some(parts), _) if self.has_decimal_commas && may_group(parts) => None,
            (Some(_), _) => scalar(cell, true),
            (_, Some(parts)) if self.separator != b',' && !may_group(parts) => scalar(&cell.replace(',', "."), true),
            _ if is_formatted_number(unsigned) => None,
            _ => {
                let enclosed = |(open, close): &(char, char)| cell.starts_with(*open) && cell.ends_with(*close);
                let is_yaml = [('[', ']'), ('{', '}'), ('\'', '\'')].iter().any(enclosed);
                is_yaml.then(|| yaml::parse(&SourceFile::new("", cell)).ok()).flatten().or_else(|| scalar(cell, true))
            }
        }
    }
}

/// Postcodes, phone numbers and long ids are texts: as numbers they would lose digits.
fn is_code(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0') || digits.parse::<i64>().is_err()
}

/// Such as `1,234`, `$50` or `12 %`, or the error that a spreadsheet shows in the place of a number.
fn is_formatted_number(cell: &str) -> bool {
    let is_mark = |it: char| ",$€£¥%\u{a0}\u{202f}".contains(it) || ('０'..='９').contains(&it);
    let is_part = |it: char| it.is_ascii_digit() || is_mark(it) || ". -".contains(it);
    cell.contains(char::is_numeric) && cell.contains(is_mark) && cell.chars().all(is_part)
        || ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"].contains(&cell)
}

/// Where a column has one code, such as `01067`, its other whole numbers are codes too.
fn unify_codes(examples: &mut Examples) {
    let width = examples.columns.len();
    for column in 0..width {
        let is_digit_code = |cell: &Cell| {
            cell.value
                .as_str()
                .is_some_and(|it| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit()) && is_code(it))
        };
        if examples.cells.iter().skip(column).step_by(width).any(is_digit_code) {
            let numbers =
                examples.cells.iter_mut().skip(column).step_by(width).filter(|it| it.value.as_i64().is_some());
            numbers.for_each(|cell| cell.value = cell.text.clone().into());
        }
    }
}

/// Counts lines as far as each record; the CSV reader's own count is off after empty lines and CRLF.
pub struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl Lines<'_> {
    pub fn new(text: &str) -> Lines<'_> {
        Lines { text: text.as_bytes(), offset: 0, line: 1 }
    }

    pub fn of(&mut self, record: &csv::StringRecord) -> u32 {
        let start = record.position().map_or(self.offset, |position| position.byte() as usize);
        let start = start + self.text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        self.line += self.text[self.offset..start].iter().filter(|byte| **byte == b'\n').count() as u32;
        self.offset = start;
        self.line
    }
}
