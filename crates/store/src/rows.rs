//! The rows of a run's record. Times are milliseconds from its start.
//!
//! A `step` is one action or one move of the clock. Activities, changes and facts take their ids from
//! one counter, so that within a root instance these give the order of all that happened.

use crate::Cell;
use runthrough_core::Name;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Table {
    pub name: &'static str,
    pub width: usize,
}

/// Rows of one run, to be added together.
#[derive(Debug)]
pub struct Batch {
    run: i64,
    cells: [Vec<Cell>; TABLES.len()],
}

impl Batch {
    pub fn new(run: i64) -> Batch {
        Batch { run, cells: Default::default() }
    }

    pub fn cells(&self) -> usize {
        self.cells.iter().map(Vec::len).sum()
    }

    /// Hands the rows over, and keeps room for as many.
    pub fn take(&mut self) -> Batch {
        let room = self.cells.each_ref().map(|cells| Vec::with_capacity(cells.len() * 9 / 8));
        Batch { run: self.run, cells: std::mem::replace(&mut self.cells, room) }
    }

    pub(crate) fn tables(&self) -> impl Iterator<Item = (Table, &[Cell])> {
        TABLES.iter().zip(&self.cells).filter(|(_, cells)| !cells.is_empty()).map(|(table, cells)| (*table, &**cells))
    }
}

/// The fields stand in the order of the table's columns, after `run`.
macro_rules! rows {
    ($($(#[$doc:meta])* $row:ident in $table:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {
        #[expect(non_camel_case_types)]
        enum Position { $($table,)* }

        const TABLES: &[Table] = &[$(Table { name: stringify!($table), width: 1 + [$(stringify!($field)),*].len() },)*];

        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Default)]
            pub struct $row { $($(#[$note])* pub $field: $type,)* }

            impl $row {
                pub fn add_to(self, batch: &mut Batch) {
                    batch.cells[Position::$table as usize].extend([batch.run.into(), $(self.$field.into(),)*]);
                }
            }
        )*
    };
}

rows! {
    ActionRow in rt_actions {
        id: i64,
        step: i64,
        actor: Name,
        verb: Name,
        target: Option<Name>,
        instance: Option<i64>,
        /// The step as a suite would have it, in JSON.
        request: Name,
        response: Option<Name>,
        due: i64,
        started: i64,
        /// In real milliseconds.
        latency: i64,
        status: Name,
    }
    InstanceRow in rt_instances {
        id: i64,
        root: i64,
        parent: Option<i64>,
        /// The activity of the parent that called it.
        caller: Option<Name>,
        model: Name,
        agent: Option<Name>,
        business_key: Option<Name>,
        started: i64,
        ended: Option<i64>,
        outcome: Option<Name>,
        step: i64,
        end_step: Option<i64>,
    }
    ActivityRow in rt_activities {
        instance: i64,
        id: i64,
        activity: Name,
        kind: Name,
        pool: Option<Name>,
        worker: Option<Name>,
        started: i64,
        taken: Option<i64>,
        ended: Option<i64>,
        status: Name,
        step: i64,
        end_step: Option<i64>,
        end_id: Option<i64>,
    }
    VariableRow in rt_variables {
        instance: i64,
        name: Name,
        text: Name,
        number: Option<f64>,
    }
    ChangeRow in rt_changes {
        instance: i64,
        id: i64,
        /// 0 for the instance's own variables.
        scope: i64,
        name: Name,
        text: Option<Name>,
        number: Option<f64>,
        /// `text`, `json`, `exact` or `removed`: how to get the value back.
        kind: Name,
        exact: Option<Name>,
        time: i64,
        action: Option<i64>,
        step: i64,
    }
    /// Whatever else expectations and replays need. Readers pass over kinds that they do not know.
    FactRow in rt_facts {
        instance: i64,
        id: i64,
        kind: Name,
        activity: Option<Name>,
        detail: Option<Name>,
        time: i64,
        ended: Option<i64>,
        step: i64,
        end_step: Option<i64>,
    }
    FlowRow in rt_flows {
        /// Tells the engines of one run apart.
        part: i64,
        model: Name,
        flow: Name,
        taken: i64,
    }
    PoolRow in rt_pools {
        shard: i64,
        pool: Name,
        workers: Option<i64>,
        /// The open time of its calendar.
        available: i64,
        busy: i64,
    }
    QueueRow in rt_queues {
        shard: i64,
        pool: Name,
        model: Name,
        activity: Name,
        taken: i64,
        /// By all that were taken.
        waited: i64,
        longest: i64,
        remaining: i64,
    }
}
