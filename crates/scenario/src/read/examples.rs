//! The rows of a scenario's `examples`, and the scripts that they need.

use super::placeholder::{each_text, placeholders};
use super::reader::{Read, Reader};
use super::spreadsheet;
use crate::{Examples, Row, Script, suggestion};
use runthrough_core::{Cell, Name, Value, format_name};
use runthrough_source::yaml::{Kind, Node, Position};
use runthrough_source::{Diagnostic, Severity};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

pub(super) struct Table {
    pub examples: Examples,
    /// The cells that are lists or maps, by their index.
    trees: FxHashMap<usize, Node>,
    columns: Vec<Column>,
    row: usize,
    /// Grows whenever a placeholder is met.
    pub uses: u64,
}

#[derive(Clone, Default)]
struct Column {
    used: bool,
    /// The script being read depends on the current row's cell.
    fixed: bool,
    /// Some cell is a list or map, which may hold operators or typed values.
    has_trees: bool,
}

impl Table {
    pub fn new(file: Arc<Path>, names: Vec<Name>) -> Table {
        let columns = vec![Column::default(); names.len()];
        let examples = Examples { file, columns: names, rows: Vec::new(), cells: Vec::new() };
        Table { examples, trees: FxHashMap::default(), columns, row: 0, uses: 0 }
    }

    pub fn begin_row(&mut self, line: u32) {
        self.examples.rows.push(Row { line, script: 0 });
    }

    pub fn push(&mut self, node: &Node) {
        let (value, index) = (node.value(), self.examples.cells.len());
        let text = node.text().cloned().unwrap_or_else(|| {
            self.trees.insert(index, node.clone());
            self.columns[index % self.examples.columns.len()].has_trees = true;
            format_name!("{value}")
        });
        self.examples.cells.push(Cell { value, text });
    }

    pub fn use_column(&mut self, name: &str) -> Option<usize> {
        let column = self.examples.columns.iter().position(|column| column == name)?;
        self.columns[column].used = true;
        self.uses += 1;
        Some(column)
    }

    pub fn has_trees(&self, column: usize) -> bool {
        self.columns[column].has_trees
    }

    pub fn current_row(&self) -> &[Cell] {
        &self.examples.cells[self.row * self.columns.len()..][..self.columns.len()]
    }

    /// The current row's cell, on which the script now depends.
    pub fn fix(&mut self, column: usize) -> Node {
        self.columns[column].fixed = true;
        self.trees.get(&(self.row * self.columns.len() + column)).cloned().unwrap_or_else(|| {
            let kind = match &self.current_row()[column] {
                Cell { value: Value::Null, .. } => Kind::Scalar { text: Name::new_static("null"), plain: true },
                Cell { value, text } => Kind::Scalar { text: text.clone(), plain: value.as_str().is_none() },
            };
            Node { start: Position::default(), end: Position::default(), tag: None, kind }
        })
    }

    fn key(&self, columns: &[usize]) -> ShapeKey {
        let row = self.current_row();
        columns.iter().map(|column| (row[*column].text.clone(), row[*column].value.as_str().is_some())).collect()
    }
}

/// The cells of a row's fixed columns: each one's spelling, and whether it is text.
type ShapeKey = Vec<(Name, bool)>;

/// The scripts that fix the same columns.
struct Shape {
    columns: Vec<usize>,
    scripts: FxHashMap<ShapeKey, u32>,
}

impl Reader {
    pub(super) fn table(&mut self, rows: &Node, suite: &Node, scenario: &Node) -> Read<Table> {
        let table = match rows.list() {
            Some(rows) => self.listed(rows)?,
            None if rows.text().is_some() && !rows.is_null() => {
                let path = self.text(rows).and_then(|name| self.source(rows, &name))?;
                let mut wanted = Vec::new();
                let shared = ["setup", "mocks", "beans", "fragments"].iter().filter_map(|key| suite.get(key));
                for part in shared.chain([scenario]) {
                    each_text(part, &mut |text| wanted.extend(placeholders(text).map(|(_, name)| Name::new(name))));
                }
                spreadsheet::read(&path, &wanted)?
            }
            None => return Err(self.misshapen(rows, "a list of rows or a CSV file", "write `- {column: value}`")),
        };
        if table.examples.cells.is_empty() {
            let error = self.error(rows, "the examples have no rows, so the scenario would never run");
            return Err(error.remedy("add a row; a CSV file needs a header and at least one row below it"));
        }
        Ok(table)
    }

    fn listed(&mut self, rows: &[Node]) -> Read<Table> {
        let first = rows.first().map(|row| self.entries(row)).transpose()?.unwrap_or_default();
        let names: Vec<Name> = first.into_iter().map(|entry| entry.key).collect();
        let mut table = Table::new(self.file.path.clone(), names.clone());
        for row in rows {
            if let Some(stray) = self.entries(row)?.iter().find(|entry| !names.contains(&entry.key)) {
                let error = self.at(stray.start).error(format!("the first row has no column `{}`", stray.key));
                return Err(error.remedy(suggestion(&stray.key, names.iter().map(Name::as_str), "columns")));
            }
            table.begin_row(row.start.line);
            for name in &names {
                let cell = row.get(name).ok_or_else(|| {
                    self.error(row, format!("this row has no `{name}`")).remedy(format!("add `{name}: null` for none"))
                })?;
                self.written(name, cell)?;
                table.push(cell);
            }
        }
        Ok(table)
    }

    /// Reads one script for each group of rows that agree in the columns which reading fixes.
    pub(super) fn for_each_shape(
        &mut self,
        scenario: &Node,
        mut read: impl FnMut(&mut Reader) -> Read<Script>,
    ) -> Read<(Vec<Script>, Option<Examples>)> {
        let Some(rows) = self.table.as_ref().map(|table| table.examples.rows.len()) else {
            return Ok((vec![read(self)?], None));
        };
        let (mut scripts, mut shapes) = (Vec::new(), Vec::<Shape>::new());
        for row in 0..rows {
            let table = self.rows();
            table.row = row;
            if let Some(script) = shapes.iter().find_map(|shape| shape.scripts.get(&table.key(&shape.columns))) {
                table.examples.rows[row].script = *script;
                continue;
            }
            table.columns.iter_mut().for_each(|column| column.fixed = false);
            let errors = self.errors.len();
            let script = read(self);
            scripts.extend(self.noting(script));
            if self.errors.len() > errors {
                self.blame_row(errors);
                return Ok((scripts, None));
            }
            let table = self.rows();
            let columns: Vec<_> = (0..table.columns.len()).filter(|column| table.columns[*column].fixed).collect();
            let (key, script) = (table.key(&columns), scripts.len() as u32 - 1);
            table.examples.rows[row].script = script;
            match shapes.iter_mut().find(|shape| shape.columns == columns) {
                Some(shape) => _ = shape.scripts.insert(key, script),
                None => shapes.push(Shape { columns, scripts: [(key, script)].into_iter().collect() }),
            }
        }
        self.report_unused(scenario)?;
        Ok((scripts, self.table.take().map(|table| table.examples)))
    }

    fn rows(&mut self) -> &mut Table {
        self.table.as_mut().expect("the scenario has examples")
    }

    fn blame_row(&mut self, first_error: usize) {
        let table = self.rows();
        if table.row > 0 || table.columns.iter().any(|column| column.fixed) {
            let row = format!("{}:{}", table.examples.file.display(), table.examples.rows[table.row].line);
            self.errors[first_error..].iter_mut().for_each(|it| it.message += &format!(" (with the example at {row})"));
        }
    }

    fn report_unused(&mut self, scenario: &Node) -> Result<(), Diagnostic> {
        let table = self.rows();
        let names = table.examples.columns.iter().zip(&table.columns);
        let unused = names.filter(|(name, column)| !column.used && !name.starts_with('_'));
        let unused: Vec<_> = unused.map(|(name, _)| format!("<{name}>")).collect();
        if table.uses == 0 {
            let error = self.error(scenario, "the scenario uses no column of its examples");
            return Err(error.remedy(format!("write {} where the value belongs", unused.join(" or "))));
        }
        if !unused.is_empty() {
            let warning = self.error(scenario, format!("the scenario never uses {}", unused.join(", ")));
            let remedy = "use it, or begin its name with `_` if it is only a remark";
            self.warnings.push(warning.remedy(remedy).severity(Severity::Warning));
        }
        Ok(())
    }
}
