//! The ways in which the engines differ, one named rule each.

use runthrough_core::Dialect;

#[derive(Debug, Clone, Copy)]
pub struct Rules {
    /// Camunda 7 follows one token until it waits; the others take one step of each in turn.
    pub depth_first: bool,
    /// Camunda 8 rolls nothing back: what fails becomes an incident at its element.
    pub failures_become_incidents: bool,

    // Variables
    /// In Camunda 7 only some activities have variables of their own, and a local variable of any
    /// other lands on the branch or the enclosing scope. Flowable keeps it on the branch. In
    /// Camunda 8 every element is a scope.
    pub locals: Locals,
    /// Camunda 7 evaluates the outgoing conditions before it runs end listeners and output mappings.
    pub chooses_flows_first: bool,
    /// Camunda 7 runs end listeners and output mappings also when an activity is cancelled.
    pub cancelling_ends: bool,
    /// In Camunda 8, the output mappings decide which of a job's or message's variables are kept.
    pub outputs_filter_payload: bool,
    /// An ended instance has only its history, where Camunda 7 files under the instance itself the
    /// inputs of a top-level sub-process, and the variables that it kept to compensate one, or a
    /// loop, that ended beside other branches.
    pub history_lifts_variables: bool,
    /// Flowable writes to a transient variable that hides a stored one. In Camunda 7 only a Spin value
    /// that was changed in place hides its stored self, and a write replaces both.
    pub transients_take_writes: bool,

    // Flows and gateways
    /// Camunda 8 looks at conditions only behind exclusive and inclusive gateways.
    pub conditions_on_any_flow: bool,
    /// Camunda 7 and Flowable count the tokens at a parallel join, whichever flows they came by.
    /// Camunda 8 wants one from each flow, as the specification does.
    pub joins_by_count: bool,
    /// Camunda 7 decides an inclusive join only when a token arrives; the others look again when
    /// everything has come to rest.
    pub revisits_inclusive_joins: bool,
    /// Flowable chooses at an exclusive gateway as it enters it, and runs no end listeners there.
    pub exclusive_gateway_ends_silently: bool,
    /// An inclusive join goes on when it has as many tokens as incoming flows, even if more could
    /// come. Flowable does not count, and waits for those too.
    pub inclusive_join_counts: bool,

    // Events
    /// Flowable creates boundary events after the activity's own logic has run.
    pub boundaries_after_work: bool,
    /// Flowable 7.2 pairs an activity's boundary events with the executions that it made for all but the
    /// compensating one, and so fails if another follows that.
    pub compensation_boundary_must_be_last: bool,
    /// Flowable goes on from a triggered event at once, without the event's asynchronous start.
    pub triggered_events_enter_at_once: bool,
    /// Flowable puts a trigger on the agenda, behind what is planned already; so it does with the
    /// sweep of a sub-process that a terminate end event ends.
    pub triggers_wait_their_turn: bool,
    /// In Camunda 7, interrupting a sub-process from inside also drops its boundary events.
    pub interruption_drops_boundaries: bool,
    /// Flowable stops listening for event sub-processes once a token ends and the scope's own flow has
    /// none left, or only loops and tokens that wait at a join.
    pub event_sub_processes_end_with_main_flow: bool,
    /// Flowable enters an event sub-process past its start listeners, unless an escalation starts it,
    /// and drops one that does not interrupt without its end listeners.
    pub event_sub_processes_skip_listeners: bool,
    /// Flowable ends a non-interrupting event sub-process with the first token that ends in it.
    pub first_end_closes_event_sub_process: bool,
    /// In Flowable, an event sub-process catches an error or escalation that it throws itself.
    pub catches_own_throws: bool,
    /// In Flowable the cycle of an interrupting event sub-process goes on, and interrupts it in turn.
    pub interrupting_start_timer_repeats: bool,
    /// Camunda evaluates conditional events whenever a variable changes; Flowable only on request.
    pub conditions_follow_variables: bool,
    /// Camunda 7 ends the token, as at a none end event; the others fail.
    pub uncaught_error_ends_token: bool,
    /// In Flowable, the error of a listener passes by the boundary events of its own activity.
    pub listener_errors_skip_own_boundary: bool,
    /// Camunda 7 catches a Java exception where the error code is the name of its class.
    pub catches_exceptions_by_class: bool,
    /// In Camunda 7 and Flowable an event sub-process catches what a process that it called throws.
    pub catches_callees_again: bool,
    /// In Camunda 8, once an event sub-process has interrupted its scope, no other in it catches.
    pub interrupts_scope_once: bool,
    /// In Flowable, an error event sub-process in a sub-process removes only the branch that failed.
    pub nested_error_start_spares_siblings: bool,
    /// Camunda runs a call's output mappings also when an error or escalation leaves the callee.
    pub raising_passes_outputs: bool,
    /// Flowable goes on from a compensation throw event without waiting for the handlers.
    pub waits_for_compensation: bool,
    /// In Flowable, a finished sub-process is remembered by the instance, not by its own scope, and
    /// only for the tasks directly in it. So undoing one does not reach those inside it, a throw
    /// event reaches other instances of its scope, and a cancelled transaction undoes all that the
    /// instance remembers.
    pub compensation_nests: bool,
    /// Camunda 7 starts a compensation handler at once and without making its scope, so it is
    /// never asynchronous, and no event sub-process in it listens.
    pub handlers_subscribe: bool,

    // Tasks and loops
    /// Flowable tells a new task's assignment before its creation, and deletes it after completion.
    pub assigns_before_creating: bool,
    /// Flowable carries out an external worker's answer in a job, so its failure is an incident.
    pub worker_answers_in_job: bool,
    /// Camunda 7 sets no result variable when a script gives null.
    pub script_null_is_no_result: bool,
    /// Flowable runs a multi-instance activity's listeners once more for the loop as a whole.
    pub loop_body_has_listeners: bool,
    /// Flowable leaves a loop without instances before it gets to the end listeners.
    pub empty_loop_ends_silently: bool,
    /// Flowable 7.2 counts an event sub-process's subscription as a token in a sub-process that
    /// is multi-instance or has boundary events, so that such a one never completes while it listens.
    pub subscriptions_keep_scopes_open: bool,
    /// Flowable computes a parallel loop's size again after each instance, and leaves if it is 0.
    pub recounts_parallel_loop: bool,
    /// Camunda 8 counts `loopCounter` from 1, and shows the other counters only to the completion
    /// condition, under its own names.
    pub counts_loops_from_one: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Locals {
    ScopeOrBranch,
    Branch,
    Element,
}

const CAMUNDA_7: Rules = Rules {
    depth_first: true,
    failures_become_incidents: false,
    locals: Locals::ScopeOrBranch,
    chooses_flows_first: true,
    cancelling_ends: true,
    outputs_filter_payload: false,
    history_lifts_variables: true,
    transients_take_writes: false,
    conditions_on_any_flow: true,
    joins_by_count: true,
    revisits_inclusive_joins: false,
    exclusive_gateway_ends_silently: false,
    inclusive_join_counts: true,
    boundaries_after_work: false,
    compensation_boundary_must_be_last: false,
    triggered_events_enter_at_once: false,
    triggers_wait_their_turn: false,
    interruption_drops_boundaries: true,
    event_sub_processes_end_with_main_flow: false,
    event_sub_processes_skip_listeners: false,
    first_end_closes_event_sub_process: false,
    catches_own_throws: false,
    interrupting_start_timer_repeats: false,
    conditions_follow_variables: true,
    uncaught_error_ends_token: true,
    listener_errors_skip_own_boundary: false,
    catches_exceptions_by_class: true,
    catches_callees_again: true,
    interrupts_scope_once: false,
    nested_error_start_spares_siblings: false,
    raising_passes_outputs: true,
    waits_for_compensation: true,
    compensation_nests: true,
    handlers_subscribe: false,
    assigns_before_creating: false,
    worker_answers_in_job: false,
    script_null_is_no_result: true,
    loop_body_has_listeners: false,
    empty_loop_ends_silently: false,
    subscriptions_keep_scopes_open: false,
    recounts_parallel_loop: false,
    counts_loops_from_one: false,
};

const FLOWABLE: Rules = Rules {
    depth_first: false,
    failures_become_incidents: false,
    locals: Locals::Branch,
    chooses_flows_first: false,
    cancelling_ends: false,
    outputs_filter_payload: false,
    history_lifts_variables: false,
    transients_take_writes: true,
    conditions_on_any_flow: true,
    joins_by_count: true,
    revisits_inclusive_joins: true,
    exclusive_gateway_ends_silently: true,
    inclusive_join_counts: false,
    boundaries_after_work: true,
    compensation_boundary_must_be_last: true,
    triggered_events_enter_at_once: true,
    triggers_wait_their_turn: true,
    interruption_drops_boundaries: false,
    event_sub_processes_end_with_main_flow: true,
    event_sub_processes_skip_listeners: true,
    first_end_closes_event_sub_process: true,
    catches_own_throws: true,
    interrupting_start_timer_repeats: true,
    conditions_follow_variables: false,
    uncaught_error_ends_token: false,
    listener_errors_skip_own_boundary: true,
    catches_exceptions_by_class: false,
    catches_callees_again: true,
    interrupts_scope_once: false,
    nested_error_start_spares_siblings: true,
    raising_passes_outputs: false,
    waits_for_compensation: false,
    compensation_nests: false,
    handlers_subscribe: true,
    assigns_before_creating: true,
    worker_answers_in_job: true,
    script_null_is_no_result: false,
    loop_body_has_listeners: true,
    empty_loop_ends_silently: true,
    subscriptions_keep_scopes_open: true,
    recounts_parallel_loop: true,
    counts_loops_from_one: false,
};

const CAMUNDA_8: Rules = Rules {
    depth_first: false,
    failures_become_incidents: true,
    locals: Locals::Element,
    chooses_flows_first: false,
    cancelling_ends: false,
    outputs_filter_payload: true,
    conditions_on_any_flow: false,
    joins_by_count: false,
    revisits_inclusive_joins: true,
    interruption_drops_boundaries: false,
    uncaught_error_ends_token: false,
    catches_exceptions_by_class: false,
    raising_passes_outputs: false,
    script_null_is_no_result: false,
    counts_loops_from_one: true,
    history_lifts_variables: false,
    handlers_subscribe: true,
    catches_callees_again: false,
    interrupts_scope_once: true,
    ..CAMUNDA_7
};

impl Rules {
    pub fn of(dialect: Dialect) -> Rules {
        match dialect {
            Dialect::Camunda7 => CAMUNDA_7,
            Dialect::Flowable => FLOWABLE,
            Dialect::Camunda8 => CAMUNDA_8,
        }
    }
}
