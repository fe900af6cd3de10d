//! `at`, `before` and `after`.

use crate::shop::{SHIPPING, ordered, suite};

#[test]
fn before_a_task_sees_its_local_variables() {
    let step = |hint| {
        format!("{{complete: approve, with: {{approved: true}}, before: [{{expect: {{vars: {{hint: {hint}}}}}}}]}}")
    };
    ordered(&step("look closely")).exits(0);
    ordered(&step("null")).exits(1);
}

#[test]
fn after_a_task_runs_before_the_token_moves_on() {
    let after = "[{expect: {vars: {approved: true}, visited: {verdict: 0}}}, {set: {approved: false}}]";
    ordered(&format!(
        "{{complete: approve, with: {{approved: true}}, after: {after}}}, {{expect: {{ended: dropped}}}}"
    ))
    .exits(0);
}

#[test]
fn a_bare_at_holds_for_the_steps_that_only_look_or_set() {
    let steps =
        "{complete: approve}, {at: verdict}, {expect: {ended: false, visited: {dropped: 0}}}, {set: {approved: false}}";
    ordered(&format!("{steps}, {{expect: {{ended: dropped}}}}")).exits(0);
    ordered("{at: price}, {expect: {vars: {total: null}}}, {expect: {waiting_at: [approve], vars: {total: 50}}}")
        .exits(0);
}

#[test]
fn at_may_skip_an_activity_or_look_at_both_its_sides() {
    ordered("{at: price, skip: true}, {expect: {vars: {total: null}, called: {price: 0}, waiting_at: [approve]}}")
        .exits(0);
    let both = |total| {
        format!(
            "{{at: price, before: [{{expect: {{vars: {{total: null}}}}}}], after: [{{expect: {{vars: {{total: {total}}}}}}}]}}"
        )
    };
    ordered(&both(50)).exits(0);
    ordered(&both(51)).exits(1).says("paused after price");
}

#[test]
fn a_pause_may_come_while_the_clock_moves() {
    let steps = "{wait: 3d}, {at: dropped, before: [{set: {seen: {$now: 0s}}}]}";
    ordered(&format!("{steps}, {{expect: {{ended: true, vars: {{seen: {{$now: -1d}}}}}}}}")).exits(0);
}

#[test]
fn a_refusal_after_a_pause_belongs_to_the_step_that_opened_the_transaction() {
    let pause = "{at: verdict, before: [{set: {note: 1}}]}";
    ordered(&format!(
        "{{complete: approve, rejected: true}}, {pause}, {{expect: {{waiting_at: [approve], vars: {{note: null}}}}}}"
    ))
    .exits(0);
    ordered(&format!("{{complete: approve}}, {pause}")).exits(1).says("`complete: approve` was refused");
    ordered("{complete: approve}, {at: verdict}").exits(1).says("was refused");
    ordered("{complete: approve}, {at: verdict, rejected: true}").exits(0);
    ordered("{complete: approve, rejected: true}, {at: verdict, before: [{set: {approved: true}}]}")
        .exits(1)
        .says("went through");
}

#[test]
fn a_pause_that_never_comes_fails_the_step() {
    ordered("{at: verdict}").exits(1).says("no token has reached verdict");
    ordered("{at: late}").exits(1).says("no token has reached late");
    ordered("{wait: 1h}, {at: price}").exits(1).says("the token has already passed price");
    ordered(&format!("{SHIPPING}, {{call: ship, after: [{{expect: {{ended: false}}}}]}}"))
        .exits(1)
        .says("has not finished");
}

#[test]
fn a_paused_engine_takes_no_step_that_acts() {
    ordered("{at: price, before: [{wait: 1h}]}").exits(1).says("the engine is paused here");
}

#[test]
fn starts_calls_and_messages_have_a_before_and_an_after() {
    let start =
        "{start: order, before: [{set: {early: 1}}], after: [{expect: {vars: {early: 1}, visited: {price: 0}}}]}";
    let call = "{call: ship, before: [{set: {box: 3}}], steps: [{expect: {vars: {box: 3}}}, {complete: pack, with: {parcel: 1}}, \
                {expect: {ended: true}}], after: [{expect: {vars: {parcel: 1}, visited: {payment: 0}}}]}";
    let message = "{message: paid, with: {by: card}, before: [{expect: {vars: {by: null}}}], after: [{expect: {vars: {by: card}, ended: false}}]}";
    suite("", &format!("{{name: a, steps: [{start}, {SHIPPING}, {call}, {message}, {{expect: {{ended: true}}}}]}}"))
        .exits(0);
}
