//! The sentences for BPMN, DMN and CMMN. Each stands for a piece of a YAML suite, which that reader then reads.

use super::cases::Case;
use super::parse::{Argument, Line};
use super::sentence::{Sentences, Words};
use runthrough_core::Name;
use runthrough_source::yaml::{self, Entry, Kind, Node, Position};
use runthrough_source::{Diagnostic, SourceFile};
use std::path::Path;
use std::sync::Arc;

/// Where a sentence's YAML goes.
#[derive(Clone, Copy)]
pub enum Into {
    Suite,
    Scenario,
    Step,
    /// It adds keys to the step before.
    LastStep,
}

/// In the YAML, `_name` is the blank of that name, and `_data` the value, table or doc string.
/// A key whose blank the sentence leaves out is dropped.
pub static SENTENCES: Sentences<(Into, &str)> = Sentences::new(&[
    ("the model[s] {names}", (Into::Suite, "models: _names")),
    ("{user} is in the group[s] {names}", (Into::Suite, "users: {_user: _names}")),
    ("the clock starts at {instant}", (Into::Scenario, "clock: _instant")),
    ("{mock} is mocked to do nothing", (Into::Scenario, "mocks: {_mock: skip}")),
    ("{mock} is mocked to wait", (Into::Scenario, "mocks: {_mock: wait}")),
    ("{mock} is mocked to return:", (Into::Scenario, "mocks: {_mock: {output: _data}}")),
    ("{mock} is mocked to throw {code}", (Into::Scenario, "mocks: {_mock: {throw: _code}}")),
    ("{mock} is mocked to fail with {reason}", (Into::Scenario, "mocks: {_mock: {fail: _reason}}")),
    ("the bean {bean} returns( {value}|:)", (Into::Scenario, "beans: {_bean: _data}")),
    ("the {model} (process|case) is started[ with:]", (Into::Step, "{start: _model, with: _data}")),
    ("{user} starts the {model} (process|case)[ with:]", (Into::Step, "{start: _model, as: _user, with: _data}")),
    ("{task} is completed[ with:]", (Into::Step, "{complete: _task, with: _data}")),
    ("{user} completes {task}[ with:]", (Into::Step, "{complete: _task, as: _user, with: _data}")),
    ("{user} claims {task}", (Into::Step, "{claim: _task, as: _user}")),
    ("{task} fails with {reason}", (Into::Step, "{fail: _task, reason: _reason}")),
    ("{task} throws {code}[ with:]", (Into::Step, "{throw: _task, code: _code, with: _data}")),
    ("the message {name} is sent[ with:]", (Into::Step, "{message: _name, with: _data}")),
    ("the signal {name} is sent[ with:]", (Into::Step, "{signal: _name, with: _data}")),
    ("the timer {timer} fires", (Into::Step, "timer: _timer")),
    ("{time} pass[es]", (Into::Step, "wait: _time")),
    ("variable {name} is set to( {value}|:)", (Into::Step, "set: {_name: _data}")),
    ("the decision {model} is evaluated[ with:]", (Into::Step, "{decide: _model, with: _data}")),
    ("the result is( {value}|:)", (Into::LastStep, "result: _data")),
    ("that is rejected", (Into::LastStep, "rejected: true")),
    ("that is rejected with {reason}", (Into::LastStep, "rejected: _reason")),
    ("the (process|case) waits at {names}", (Into::Step, "expect: {waiting_at: _names}")),
    ("the (process|case) ended", (Into::Step, "expect: {ended: true}")),
    ("the process ended in {end}", (Into::Step, "expect: {ended: _end}")),
    ("the (process|case) has not ended", (Into::Step, "expect: {ended: false}")),
    ("variable {name} is( {value}|:)", (Into::Step, "expect: {vars: {_name: _data}}")),
    ("the variables are:", (Into::Step, "expect: {vars: _data}")),
    ("{expression} is true", (Into::Step, "expect: {that: _expression}")),
    ("{names} (was|were) visited", (Into::Step, "expect: {visited: _names}")),
    ("{activity} was not visited", (Into::Step, "expect: {visited: {_activity: 0}}")),
    ("{task} is assigned to {user}", (Into::Step, "expect: {task: {id: _task, assignee: _user}}")),
    (
        "{task} is offered to the group[s] {names}",
        (Into::Step, "expect: {task: {id: _task, candidate_groups: _names}}"),
    ),
    ("there is an incident", (Into::Step, "expect: {incident: true}")),
    ("there is an incident with {reason}", (Into::Step, "expect: {incident: _reason}")),
    ("{mock} was called {count} time[s]", (Into::Step, "expect: {called: {_mock: {times: _count}}}")),
]);

/// The tree of a suite that holds just this scenario.
pub fn tree(file: &Path, case: &Case) -> Result<Node, Diagnostic> {
    let (mut suite, mut scenario, mut steps) = (Vec::new(), Vec::new(), Vec::<Vec<Entry>>::new());
    for line in &case.lines {
        let error = |message: &str| Diagnostic::error(file, message).at(line.at.line, line.at.column);
        let ((into, text), words) = SENTENCES.read(line).map_err(|(message, remedy)| error(&message).remedy(remedy))?;
        let blanks = Blanks { at: line.at, data: data(file, line, &words)?, words };
        let form = yaml::parse(&SourceFile::new("", text)).expect("the table above holds YAML");
        let mut entries = blanks.entries(form.map().unwrap_or_default());
        match into {
            Into::Suite | Into::Scenario if !steps.is_empty() => {
                return Err(error("this holds for the whole scenario").remedy("move it above the first action"));
            }
            Into::Suite => merge(&mut suite, entries),
            Into::Scenario => merge(&mut scenario, entries),
            Into::Step => {
                entries.push(entry("description", quoted(line.at, &super::title(line))));
                steps.push(entries);
            }
            Into::LastStep => {
                let key = &entries[0].key;
                let suits = |step: &&mut Vec<Entry>| match step[0].key.as_str() {
                    "expect" | "wait" => false,
                    verb => (key != "result" || verb == "decide") && step.iter().all(|entry| entry.key != *key),
                };
                let needed = if key == "result" { "the evaluation of a decision" } else { "an action" };
                let last = steps.last_mut().filter(suits);
                last.ok_or_else(|| error(&format!("this step must directly follow {needed}")))?.append(&mut entries);
            }
        }
    }
    let steps = list(case.at, steps.into_iter().map(|entries| map(entries[0].start, entries)));
    scenario.extend([entry("name", quoted(case.at, "scenario")), entry("steps", steps)]);
    suite.push(entry("scenarios", list(case.at, [map(case.at, scenario)])));
    Ok(map(case.at, suite))
}

/// A later entry of a map wins, so that a scenario can change its background's mock. Lists are joined, and so are
/// a user's groups.
fn merge(into: &mut Vec<Entry>, entries: Vec<Entry>) {
    for mut new in entries {
        let old = into.iter().position(|old| old.key == new.key).map(|at| into.remove(at).value.kind);
        match (old, &mut new.value.kind) {
            (Some(Kind::List(old)), Kind::List(items)) => *items = [old, items.clone()].concat().into(),
            (Some(Kind::Map(old)), Kind::Map(added)) if new.key == "users" => {
                let mut users = old.to_vec();
                merge(&mut users, added.to_vec());
                *added = users.into();
            }
            (Some(Kind::Map(old)), Kind::Map(added)) => {
                *added = old.iter().filter(|it| it.key != added[0].key).chain(added.iter()).cloned().collect();
            }
            _ => {}
        }
        into.push(new);
    }
}

struct Blanks<'a> {
    at: Position,
    words: Words<'a>,
    data: Option<Node>,
}

impl Blanks<'_> {
    fn entries(&self, form: &[Entry]) -> Vec<Entry> {
        let key = |key: &Name| key.strip_prefix('_').map_or(key.clone(), |blank| self.words.text(blank).into());
        form.iter()
            .filter_map(|it| {
                Some(Entry { key: key(&it.key), is_plain: false, start: self.at, value: self.node(&it.value)? })
            })
            .collect()
    }

    fn node(&self, form: &Node) -> Option<Node> {
        let Some(text) = form.text() else { return Some(map(self.at, self.entries(form.map()?))) };
        match text.strip_prefix('_') {
            None => Some(node(self.at, form.kind.clone())),
            Some("data") => self.data.clone(),
            Some("count") => Some(plain(self.at, self.words.raw("count")?)),
            Some("time") => Some(quoted(self.at, &format!("{}s", self.words.seconds()))),
            Some("names") => Some(list(self.at, self.words.names().iter().map(|name| quoted(self.at, name)))),
            Some(blank) => Some(quoted(self.at, &self.words.get(blank)?)),
        }
    }
}

fn data(file: &Path, line: &Line, words: &Words) -> Result<Option<Node>, Diagnostic> {
    let parse = |text: &str, place: &dyn Fn(Position) -> Position| {
        yaml::parse(&SourceFile::new(file, text)).map(|tree| moved(&tree, place)).map_err(|error| {
            let at = place(Position { line: error.line, column: error.column });
            error.at(at.line, at.column)
        })
    };
    let cell = |at: Position, text: &str| match text {
        "" => Ok(plain(at, "null")),
        _ if text.starts_with(['"', '\'', '[', '{']) => parse(text, &|_| at),
        _ => Ok(plain(at, text)),
    };
    Ok(Some(match (&line.argument, words.raw("value")) {
        (None, None) => return Ok(None),
        (None, Some(text)) if text.starts_with('"') => quoted(line.at, &text[1..text.len() - 1].replace("\\\"", "\"")),
        (None, Some(text)) => plain(line.at, text),
        (Some(Argument::Text(top, text)), _) => {
            parse(text, &|at| Position { line: top.line + at.line, column: top.column + at.column.saturating_sub(1) })?
        }
        (Some(Argument::Table(rows)), _) if rows[0].cells.len() == 1 => {
            list(line.at, rows.iter().map(|row| cell(row.at, &row.cells[0])).collect::<Result<Vec<_>, _>>()?)
        }
        (Some(Argument::Table(rows)), _) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let entries = rows.iter().map(|row| match &row.cells[..] {
                [name, value] if seen.insert(name) => Ok(entry(name, cell(row.at, value)?)),
                [name, _] => Err(format!("`{name}` stands twice in this table"))
                    .map_err(|it| Diagnostic::error(file, it).at(row.at.line, row.at.column)),
                _ => Err(Diagnostic::error(file, super::TABLE_SHAPE).at(row.at.line, row.at.column)),
            });
            map(line.at, entries.collect::<Result<_, _>>()?)
        }
    }))
}

/// The tree with its positions in the feature file.
fn moved(tree: &Node, place: &dyn Fn(Position) -> Position) -> Node {
    let entry = |it: &Entry| Entry { start: place(it.start), value: moved(&it.value, place), ..it.clone() };
    let kind = match &tree.kind {
        Kind::List(items) => Kind::List(items.iter().map(|item| moved(item, place)).collect()),
        Kind::Map(entries) => Kind::Map(entries.iter().map(entry).collect()),
        scalar => scalar.clone(),
    };
    Node { tag: tree.tag.clone(), ..node(place(tree.start), kind) }
}

fn node(at: Position, kind: Kind) -> Node {
    Node { start: at, end: at, tag: None, kind }
}

fn plain(at: Position, text: &str) -> Node {
    node(at, Kind::Scalar { text: text.into(), plain: true })
}

fn quoted(at: Position, text: &str) -> Node {
    node(at, Kind::Scalar { text: text.into(), plain: false })
}

fn list(at: Position, items: impl IntoIterator<Item = Node>) -> Node {
    node(at, Kind::List(items.into_iter().collect::<Arc<_>>()))
}

fn map(at: Position, entries: Vec<Entry>) -> Node {
    node(at, Kind::Map(entries.into()))
}

fn entry(key: &str, value: Node) -> Entry {
    Entry { key: key.into(), is_plain: false, start: value.start, value }
}
