//! Example rows from a CSV file, as people and spreadsheets save one.

use super::examples::Table;
use super::reader::Read;
use runthrough_core::Name;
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
    let mut lines = Lines::new(&file.text);
    let header: Vec<Name> = record.iter().map(|cell| column_name(cell, wanted)).collect();
    let names: Vec<Name> = header.iter().filter(|name| !name.is_empty()).cloned().collect();
    if let Some((_, name)) = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
        let error = Diagnostic::error(path, format!("two columns are named `{name}`")).at(lines.of(&record), 0);
        return Err(error.remedy("rename or remove one"));
    }
    let mut table = Table::new(path.into(), names);
    while next(&mut record)? {
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let line = lines.of(&record);
        let error = |message: String| Diagnostic::error(path, message).at(line, 0);
        let has_stray = record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty());
        if has_stray || header.iter().skip(record.len()).any(|name| !name.is_empty()) {
            let message = format!("this row has {} cells, but the header has {}", record.len(), header.len());
            return Err(error(message).remedy("give each row a cell for each column; quote cells with separators"));
        }
        table.begin_row(line);
        for (_, cell) in header.iter().zip(&record).filter(|(name, _)| !name.is_empty()) {
            table.push(&node(cell.trim(), separator).ok_or_else(|| {
                error(format!("`{cell}` may be a number or a text"))
                    .remedy("write a number as 1234.5, with no grouping, or a text in single quotes")
            })?);
        }
    }
    Ok(table)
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

/// A cell as YAML would read it; `None` if it is ambiguous.
pub fn node(cell: &str, separator: u8) -> Option<Node> {
    let scalar = |text: &str, plain| {
        let kind = Kind::Scalar { text: Name::new(text), plain };
        Some(Node { start: Position::default(), end: Position::default(), tag: None, kind })
    };
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    if digits.starts_with(|first: char| first.is_ascii_digit()) {
        if digits.contains(',') && digits.chars().all(|it| it.is_ascii_digit() || ",. '\u{a0}\u{202f}".contains(it)) {
            let (whole, fraction) = digits.split_once(',')?;
            let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
            let is_decimal = separator != b',' && all_digits(whole) && all_digits(fraction);
            return (is_decimal && (fraction.len() != 3 || whole == "0"))
                .then(|| scalar(&cell.replace(',', "."), true))?;
        }
        // Postcodes, phone numbers and long ids are texts: as numbers they would lose digits.
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_code = is_whole && (digits.len() > 1 && digits.starts_with('0') || cell.parse::<i64>().is_err());
        return scalar(cell, !is_code);
    }
    let enclosed =
        [('[', ']'), ('{', '}'), ('\'', '\'')].iter().any(|it| cell.starts_with(it.0) && cell.ends_with(it.1));
    enclosed.then(|| yaml::parse(&SourceFile::new("", cell)).ok()).flatten().or_else(|| scalar(cell, true))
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
