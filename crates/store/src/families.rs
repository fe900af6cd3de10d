//! Reading a record back, one root instance at a time.

use crate::{ActionRow, ActivityRow, Cell, ChangeRow, FactRow, InstanceRow, Run, Store, Stored};

/// The rows of a root instance and of all that it called, each kind in the order of its ids.
#[derive(Debug, Clone, Default)]
pub struct Family {
    /// The root comes first.
    pub instances: Vec<InstanceRow>,
    /// Without their actors, targets, due times and latencies.
    pub actions: Vec<ActionRow>,
    pub activities: Vec<ActivityRow>,
    /// Without their numbers and actions.
    pub changes: Vec<ChangeRow>,
    pub facts: Vec<FactRow>,
}

/// What to read beside the instances.
#[derive(Debug, Clone, Copy, Default)]
pub struct Parts {
    pub actions: bool,
    pub activities: bool,
    pub changes: bool,
    pub facts: bool,
}

impl Parts {
    pub const ALL: Parts = Parts { actions: true, activities: true, changes: true, facts: true };
}

/// So that one sorted query can bring all tables, each fills so many columns of numbers, and then of texts.
const NUMBERS: usize = 8;
const TEXTS: usize = 5;
const TABLES: [(&str, &str, &str); 5] = [
    ("rt_instances", "id step started ended end_step parent", "model outcome caller agent business_key"),
    ("rt_actions", "id step started instance", "verb request response status"),
    ("rt_activities", "id step started ended end_step instance end_id taken", "activity type status pool worker"),
    ("rt_changes", "id step time instance scope", "name text type exact"),
    ("rt_facts", "id step time ended end_step instance", "kind activity detail"),
];

impl Store {
    /// Visits each family of a run, or only the one with this root.
    pub fn families(
        &mut self,
        run: &Run,
        root: Option<i64>,
        parts: Parts,
        mut visit: impl FnMut(&Family) -> Stored,
    ) -> Stored {
        let wanted = [true, parts.actions, parts.activities, parts.changes, parts.facts];
        let only = root.map(|root| format!(" AND i.root = {root}")).unwrap_or_default();
        let selects: Vec<_> = (0..TABLES.len()).filter(|table| wanted[*table]).map(|it| select(it) + &only).collect();
        let mut family = Family::default();
        self.each(&format!("{} ORDER BY 1, 2, 3", selects.join(" UNION ALL ")), &[run.key.into()], |row| {
            if family.instances.first().is_some_and(|first| first.root != row[0].count()) {
                visit(&std::mem::take(&mut family))?;
            }
            family.add(row);
            Ok(())
        })?;
        if family.instances.is_empty() { Ok(()) } else { visit(&family) }
    }
}

fn select(position: usize) -> String {
    let (table, numbers, texts) = TABLES[position];
    let (alias, join) = match position {
        0 => ("i", ""),
        _ => ("t", " t JOIN rt_instances"),
    };
    let padded = |columns: &str, width: usize, kind: &str| {
        let nulls = std::iter::repeat(format!("CAST(NULL AS {kind})"));
        columns
            .split(' ')
            .map(|column| format!("{alias}.{column}"))
            .chain(nulls)
            .take(width)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (numbers, texts) = (padded(numbers, NUMBERS, "BIGINT"), padded(texts, TEXTS, "TEXT"));
    let on = if position == 0 { "" } else { " ON i.run = t.run AND i.id = t.instance" };
    format!("SELECT i.root, {position}, {numbers}, {texts} FROM {table}{join} i{on} WHERE {alias}.run = $1")
}

impl Family {
    fn add(&mut self, row: &[Cell]) {
        let number = |position: usize| row[2 + position].integer();
        let text = |position: usize| row[2 + NUMBERS + position].text().cloned();
        let name = |position| text(position).unwrap_or_default();
        let (id, step, time) = (row[2].count(), row[3].count(), row[4].count());
        match row[1].count() {
            0 => self.instances.push(InstanceRow {
                id,
                root: row[0].count(),
                parent: number(5),
                caller: text(2),
                model: name(0),
                agent: text(3),
                business_key: text(4),
                started: time,
                ended: number(3),
                outcome: text(1),
                step,
                end_step: number(4),
            }),
            1 => self.actions.push(ActionRow {
                id,
                step,
                started: time,
                instance: number(3),
                verb: name(0),
                request: name(1),
                response: text(2),
                status: name(3),
                ..ActionRow::default()
            }),
            2 => self.activities.push(ActivityRow {
                instance: number(5).unwrap_or(0),
                id,
                activity: name(0),
                kind: name(1),
                pool: text(3),
                worker: text(4),
                started: time,
                taken: number(7),
                ended: number(3),
                status: name(2),
                step,
                end_step: number(4),
                end_id: number(6),
            }),
            3 => self.changes.push(ChangeRow {
                instance: number(3).unwrap_or(0),
                id,
                scope: number(4).unwrap_or(0),
                name: name(0),
                text: text(1),
                kind: name(2),
                exact: text(3),
                time,
                step,
                ..ChangeRow::default()
            }),
            _ => self.facts.push(FactRow {
                instance: number(5).unwrap_or(0),
                id,
                kind: name(0),
                activity: text(1),
                detail: text(2),
                time,
                ended: number(3),
                step,
                end_step: number(4),
            }),
        }
    }
}
