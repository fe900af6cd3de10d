//! Timers and their cycles.

use super::sketch::*;

fn reminding(cycle: &str) -> Sketch {
    process("start > t; again > remind", &boundary("again", "t", false, &timer("Cycle", cycle)))
}

#[test]
fn an_interrupting_timer_fires_at_its_time_and_not_before() {
    process("start > t; due > late_task", &boundary("due", "t", true, &timer("Duration", "P2D")))
        .passes("start: p \n wait: 47h \n expect: {waiting_at: [t]} \n wait: 1h \n expect: {waiting_at: [late_task]}");
}

#[test]
fn a_bounded_cycle_fires_as_often_as_it_says() {
    reminding("R3/PT1H").passes("start: p \n wait: 10h \n expect: {visited: {remind: 3}}");
}

#[test]
fn firing_a_cycle_early_uses_up_a_turn_only_in_flowable() {
    let steps = "start: p \n timer: again \n timer: again";
    reminding("R2/PT1H")
        .passes_on(CAMUNDA, &format!("{steps} \n timer: again \n expect: {{visited: {{remind: 3}}}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n wait: 5h \n expect: {{visited: {{remind: 2}}}}"));
}

#[test]
fn a_cron_cycle_follows_the_calendar() {
    // The clock starts on a Monday at 09:00.
    let steps = "start: p \n expect: {timers: {again: {due: {$date: '2030-01-08T08:30:00Z'}}}} \n wait: 7d \n expect: {visited: {remind: 5}}";
    reminding("0 30 8 ? * MON-FRI").run(FLOWABLE, steps).exits(0);
    reminding("0 30 8 ? * 2-6 2030").run(CAMUNDA, steps).exits(0);
    reminding("0 30 8 ? * 2-6 2030")
        .sandbox(CAMUNDA)
        .run(&["check"])
        .says("7.24 refuses a cron expression with a year");
}

#[test]
fn a_timer_takes_its_date_from_a_variable_and_fires_at_once_if_it_is_past() {
    process("start > when > w", &catch("when", &timer("Date", "${day}")))
        .passes("start: p, with: {day: {$date: '2020-01-01T00:00:00Z'}} \n expect: {waiting_at: [w]}")
        .passes("start: p, with: {day: '2090-01-01T00:00:00Z'} \n expect: {waiting_at: [when]}")
        .passes("start: p, with: {day: soon}, rejected: true");
}

#[test]
fn the_cycle_of_an_interrupting_event_sub_process_goes_on_only_in_flowable() {
    let steps = "start: p \n wait: 3h";
    process("start > t", &event_sub("nag", true, &timer("Cycle", "R/PT1H"), "again", ""))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{visited: {{again: 1}}}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{visited: {{again: 3}}, waiting_at: [again]}}"));
}

#[test]
fn a_timer_start_event_starts_an_instance_when_a_step_fires_it() {
    process("start > t", &format!("<startEvent id='start'>{}</startEvent>", timer("Cycle", "R/P1D")))
        .run(CAMUNDA, "timer: start \n wait: 3d \n expect: {visited: {t: 1}}")
        .exits(0);
}
