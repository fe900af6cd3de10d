//! Where Flowable and Camunda 7 differ, one name for each difference.

use runthrough_core::Dialect;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LifeCycle {
    /// Flowable queues each transition, and looks at all sentries again after each.
    Queued,
    /// Camunda 7 makes each transition at once, inside the one that causes it, and looks at a
    /// sentry only when one of its sources moves or a variable changes.
    Nested,
}

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    pub life_cycle: LifeCycle,
    /// Camunda 7 completes a plain task as soon as it starts, blocking or not.
    pub plain_tasks_block: bool,
    /// Camunda 7 leaves event listeners, plan fragments and non-blocking human tasks out of a case.
    pub runs_every_item: bool,
    /// Flowable runs the plan model of a file's first case for all of its cases.
    pub runs_first_plan_model: bool,
    /// Flowable's modeler has people name the definition, and makes the plan item's id up; Camunda's
    /// shows the plan item's. Reports use the one that people know.
    pub goes_by_definition: bool,
    /// Flowable ignores a definition's `defaultControl`.
    pub reads_default_control: bool,
    /// Camunda 7 finds a criterion's sentry only in the item's own stage, and tells a sentry only of
    /// that stage's direct children.
    pub sentries_cross_stages: bool,
    /// Flowable takes the text `true` for a rule that holds; Camunda 7 wants a Boolean.
    pub rules_take_text: bool,
    /// Flowable numbers the instances of a repeating item, in a variable of each.
    pub counts_repetitions: bool,
    /// Flowable evaluates a plan item's name when it creates the item, and a task is named by that.
    pub names_items_at_creation: bool,
    /// Flowable tells a new task's listeners of its assignee before its creation, and of a completed
    /// task's deletion. Camunda 7 also tells of an `update` when a task is claimed.
    pub assigns_before_creating: bool,
    /// Camunda 7 lets the callee of a task that exits run on, and a called case outlive its caller.
    pub cancels_callees: bool,
    /// Camunda 7 takes a non-blocking task's outputs if its callee ends at once.
    pub hears_non_blocking_callees: bool,
    /// Camunda 7 calls the objects of expressions `caseExecution` and `execution`; Flowable calls them
    /// `planItemInstance` and `caseInstance`.
    pub lends_executions: bool,
    /// Flowable's decision task sets each output as a variable; Camunda 7's maps one result variable.
    pub decisions_set_outputs: bool,
}

impl Rules {
    pub fn of(dialect: Dialect) -> Rules {
        let flowable = dialect == Dialect::Flowable;
        Rules {
            life_cycle: if flowable { LifeCycle::Queued } else { LifeCycle::Nested },
            plain_tasks_block: flowable,
            runs_every_item: flowable,
            runs_first_plan_model: flowable,
            goes_by_definition: flowable,
            reads_default_control: !flowable,
            sentries_cross_stages: flowable,
            rules_take_text: flowable,
            counts_repetitions: flowable,
            names_items_at_creation: flowable,
            assigns_before_creating: flowable,
            cancels_callees: flowable,
            hears_non_blocking_callees: !flowable,
            lends_executions: !flowable,
            decisions_set_outputs: flowable,
        }
    }
}
