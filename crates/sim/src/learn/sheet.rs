//! Event logs in CSV, as people and process mining tools save them.

use super::dates::{self, DateOrder};
use super::{Cases, Entry, is_element_type};
use crate::export::FORMULA_STARTS;
use runthrough_core::{Name, Value};
use runthrough_scenario::listed;
use runthrough_scenario::spreadsheet::{Lines, Spelling, column_name, find_header, records};
use runthrough_source::{Diagnostic, SourceFile};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Case,
    Activity,
    Enabled,
    Start,
    End,
    Resource,
    Transition,
    Identity,
    Model,
    Kind,
    /// Known, but of no use.
    Other,
}

/// Letter case, spaces, `_` and `-` do not count. Of several columns for one role, the one named first here has it.
const NAMES: &[(Role, &str)] = &[
    (Role::Case, "case case:concept:name caseid casenumber caseno casekey trace traceid processinstanceid procinstid"),
    (Role::Case, "processinstance instanceid instance businesskey orderid ticketid fallid fall"),
    (Role::Activity, "activity concept:name activityid actid activityname actname task taskid taskdefkey taskname"),
    (Role::Activity, "event eventname step action aktivität"),
    (Role::Enabled, "enabled enabletime enabledtime scheduled"),
    (Role::Start, "start starttime starttimestamp startdate started startedat begin beginn"),
    (
        Role::End,
        "end time:timestamp endtime endtimestamp enddate ended endedat completetimestamp completetime complete",
    ),
    (Role::End, "completed completedat finished finish ende timestamp eventtime datetime zeitstempel time uhrzeit"),
    (Role::End, "date datum"),
    (Role::Resource, "resource org:resource user userid assignee worker performer originator employee bearbeiter"),
    (Role::Transition, "lifecycle:transition lifecycle transition eventtype status"),
    (Role::Identity, "concept:instance activityinstanceid"),
    (Role::Model, "model processdefinitionkey procdefkey"),
    (Role::Kind, "type activitytype acttype"),
    (Role::Other, "id eventid variant variantindex duration org:group org:role"),
];

struct Sheet<'f> {
    file: &'f SourceFile,
    separator: u8,
    header_row: usize,
    roles: Vec<(Role, usize)>,
    /// The columns with the day of a start and of an end, where that stands apart from the time of day.
    days: [Option<usize>; 2],
    variables: Vec<(Name, usize)>,
    width: usize,
}

pub(super) fn read(file: &SourceFile, order: Option<DateOrder>, cases: &mut Cases) -> Result<(), Diagnostic> {
    let sheet = Sheet::new(file)?;
    let spelling = Spelling::of(&file.text, sheet.separator);
    let order = order.map_or_else(|| sheet.date_order(), Ok)?;
    sheet.each_row(|row, line| {
        let error = |message: String| Diagnostic::error(&file.path, message).at(line, 0);
        let text = |role| {
            sheet
                .column(role)
                .map(|column| unguarded(cell(row, column)))
                .filter(|text| !text.is_empty())
                .map(Name::from)
        };
        let time = |role| {
            let Some(text) = sheet.time_text(row, role) else { return Ok(None) };
            let remedy =
                "write it as 2030-01-07 09:00:00, or say with --dates whether the day or the month comes first";
            dates::parse(&text, order).map(Some).ok_or_else(|| error(format!("`{text}` is not a time")).remedy(remedy))
        };
        let mut entry =
            Entry { transition: text(Role::Transition), identity: text(Role::Identity), ..Entry::default() };
        let visit = &mut entry.visit;
        (visit.enabled, visit.start, visit.end) = (time(Role::Enabled)?, time(Role::Start)?, time(Role::End)?);
        let (Some(case), Some(activity), Some(_)) =
            (text(Role::Case), text(Role::Activity), visit.enabled.or(visit.start).or(visit.end))
        else {
            return Err(error("this row lacks its case, its activity or its time".to_owned())
                .remedy("fill it in, or remove the row"));
        };
        if visit.end.is_some_and(|end| end < visit.first_time()) {
            return Err(error("this row ends before it starts".to_owned()).remedy("mend its times"));
        }
        (visit.activity, visit.resource, visit.model, visit.kind) =
            (activity, text(Role::Resource), text(Role::Model), text(Role::Kind));
        for (name, text) in
            sheet.variables.iter().map(|(name, column)| (name, cell(row, *column))).filter(|it| !is_missing(it.1))
        {
            let value = if unguarded(text) == text {
                spelling.node(text).map(|it| it.value())
            } else {
                Some(unguarded(text).into())
            };
            let ambiguous = || {
                error(format!("`{text}` may be a number or a text"))
                    .remedy("write a number as 1234.5, with no grouping or unit")
            };
            let date = text.parse::<jiff::Timestamp>().ok().map(|instant| Value::Date(instant.into()));
            visit.data.push((name.clone(), date.or(value).ok_or_else(ambiguous)?));
        }
        cases.0.entry(case).or_default().push(entry);
        Ok(())
    })
}

impl<'f> Sheet<'f> {
    fn new(file: &'f SourceFile) -> Result<Sheet<'f>, Diagnostic> {
        let known =
            || NAMES.iter().flat_map(|(role, names)| names.split(' ').map(move |name| (*role, Name::new(name))));
        let wanted: Vec<_> = known().map(|(_, name)| name).collect();
        let (separator, header_row) = find_header(&file.text, &wanted);
        let header =
            records(&file.text, separator).into_records().nth(header_row).and_then(Result::ok).unwrap_or_default();
        let names: Vec<_> = header.iter().map(|cell| column_name(cell, &wanted)).collect();
        let position = |name: &str| names.iter().position(|known| known == name);
        let mut roles: Vec<_> = known().filter_map(|(role, name)| Some((role, position(&name)?))).collect();
        // In most logs these two describe the case, as a claim's type or a car's model does.
        let rows = || records(&file.text, separator).into_records().skip(header_row + 1).flatten();
        let has_element_types = |column: usize| {
            rows().all(|row| row == header || is_missing(cell(&row, column)) || is_element_type(cell(&row, column)))
        };
        if !position("type").is_some_and(has_element_types) {
            roles.retain(|(_, column)| !matches!(&*names[*column], "type" | "model"));
        }
        let unknown = header
            .iter()
            .map(str::trim)
            .zip(0..)
            .filter(|(name, column)| !name.is_empty() && roles.iter().all(|it| it.1 != *column));
        let variables = unknown.map(|(name, column)| (variable(name), column)).collect();
        let days = [["startdate", "date", "datum", "enddate"], ["enddate", "date", "datum", "startdate"]];
        let days = days.map(|names| names.into_iter().find_map(position));
        let sheet = Sheet { file, separator, header_row, roles, days, variables, width: header.len() };
        let needed = [
            ("case", sheet.column(Role::Case)),
            ("activity", sheet.column(Role::Activity)),
            ("timestamp", sheet.column(Role::End).or(sheet.column(Role::Start))),
        ];
        match needed.iter().find(|(_, column)| column.is_none()) {
            Some((name, _)) => Err(Diagnostic::error(
                &file.path,
                format!("no column gives the {name}; the columns are: {}", listed(&header, 12)),
            )
            .remedy(format!("name one `{name}`"))),
            None => Ok(sheet),
        }
    }

    fn column(&self, role: Role) -> Option<usize> {
        self.roles.iter().find(|(known, _)| *known == role).map(|(_, column)| *column)
    }

    fn time_text(&self, row: &csv::StringRecord, role: Role) -> Option<String> {
        let text = Some(cell(row, self.column(role)?)).filter(|text| !is_missing(text))?;
        let is_time_of_day = text.split_once(':').is_some_and(|(hours, _)| hours.parse::<u8>().is_ok());
        let day = self.days[usize::from(role == Role::End)].filter(|_| is_time_of_day);
        Some(day.map_or(text.to_owned(), |day| format!("{} {text}", cell(row, day))))
    }

    /// Passes over empty rows, and the header where it is repeated.
    fn each_row(
        &self,
        mut visit: impl FnMut(&csv::StringRecord, u32) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (mut lines, mut header) = (Lines::new(&self.file.text), None);
        for row in records(&self.file.text, self.separator).into_records().skip(self.header_row) {
            let row =
                row.map_err(|error| Diagnostic::error(&self.file.path, format!("this is not valid CSV: {error}")))?;
            if *header.get_or_insert_with(|| row.clone()) == row || row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let line = lines.of(&row);
            if row.iter().skip(self.width).any(|cell| !cell.trim().is_empty()) {
                let message = format!("this row has {} cells, but the header has {}", row.len(), self.width);
                return Err(Diagnostic::error(&self.file.path, message)
                    .at(line, 0)
                    .remedy("quote cells that hold the separator"));
            }
            visit(&row, line)?;
        }
        Ok(())
    }

    /// One date that can be read only one way settles it for all.
    fn date_order(&self) -> Result<DateOrder, Diagnostic> {
        let (mut settled, mut doubtful) = (None, None);
        self.each_row(|row, line| {
            for text in [Role::Enabled, Role::Start, Role::End]
                .into_iter()
                .filter(|_| settled.is_none())
                .filter_map(|role| self.time_text(row, role))
                .collect::<Vec<_>>()
            {
                match [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| dates::parse(&text, order)) {
                    [Some(_), None] => settled = Some(DateOrder::DayFirst),
                    [None, Some(_)] => settled = Some(DateOrder::MonthFirst),
                    [one, other] if one != other => _ = doubtful.get_or_insert((text, line)),
                    _ => {}
                }
            }
            Ok(())
        })?;
        match (settled, doubtful) {
            (None, Some((text, line))) => Err(Diagnostic::error(
                &self.file.path,
                format!("in `{text}` either the day or the month may come first"),
            )
            .at(line, 0)
            .remedy("say which, with `--dates dmy` or `--dates mdy`")),
            (settled, _) => Ok(settled.unwrap_or(DateOrder::DayFirst)),
        }
    }
}

fn cell(row: &csv::StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default().trim()
}

fn is_missing(text: &str) -> bool {
    ["", "null", "n/a", "#n/a", "nan", "-"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Without the apostrophe that keeps a spreadsheet from taking a text for a formula.
fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches([' ', '\'']).starts_with(FORMULA_STARTS))
        .unwrap_or(text)
}

/// The variable that a column or an attribute holds.
pub(super) fn variable(name: &str) -> Name {
    let prefix = ["var:", "case:", "(case) "]
        .into_iter()
        .find(|it| name.get(..it.len()).is_some_and(|own| own.eq_ignore_ascii_case(it)));
    name[prefix.map_or(0, str::len)..].into()
}
