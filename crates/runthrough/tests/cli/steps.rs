//! The verbs, and the keys that any step may carry.

use crate::shop::{HEAD, SHIPPING, ordered, shop, suite};

#[test]
fn a_step_on_what_does_not_wait_says_what_does() {
    ordered("{complete: pick}")
        .exits(1)
        .says("it does not wait, and the instance waits at approve")
        .says("`timer: late`");
    ordered("{timer: late}, {complete: approve}").exits(1).says("it was cancelled in the step on line");
    ordered("{complete: late}").exits(1).says("write `timer: late`");
}

#[test]
fn the_clock_fires_what_falls_due_at_its_end() {
    ordered("{wait: 47h 59m}, {expect: {ended: false}}, {wait: 1m}, {expect: {ended: dropped}}").exits(0);
    let steps = "[{start: order}, {expect: {task: {due: 2025-03-02}}}]";
    suite("clock: 2025-03-01", &format!("{{name: a, steps: {steps}}}")).exits(0);
    suite("clock: 2025-03-01", &format!("{{name: a, clock: 2025-04-01, steps: {steps}}}")).exits(1);
}

#[test]
fn a_refusal_passes_only_where_that_one_is_expected() {
    ordered("{complete: approve}").exits(1).says("`complete: approve` was refused").says("undone     verdict");
    ordered("{complete: approve, rejected: {status: 500, reason: approved}}, {expect: {visited: {verdict: 0}}}")
        .exits(0);
    ordered("{complete: approve, rejected: out of stock}").exits(1).says("not as expected");
    ordered("{complete: approve, rejected: {status: 400}}").exits(1).says("status 500");
    ordered("{complete: approve, with: {approved: true}, rejected: true}").exits(1).says("but it went through");
}

#[test]
fn a_task_that_does_not_wait_is_no_plain_refusal() {
    ordered("{complete: pick, rejected: true}").exits(1).says("rejected: {status: 404}");
    ordered("{complete: pick, rejected: {status: 404}}").exits(0);
}

#[test]
fn code_without_a_mock_is_never_taken_for_a_refusal() {
    let suite = "models: [order.bpmn]\nscenarios: [{name: a, steps: [{start: order, rejected: true}]}]";
    shop().file("a.test.yaml", suite).run(&["test"]).exits(1).says("shop.Pricing").says("mocks:");
}

#[test]
fn only_candidates_and_assignees_work_a_task() {
    let approve = "complete: approve, with: {approved: true}";
    ordered(&format!("{{{approve}, as: eve}}")).exits(1).says("the group sales, the group boss, and eve is in stock");
    ordered(&format!("{{user: eve}}, {{{approve}, rejected: true}}, {{{approve}, as: sam}}")).exits(0);
    ordered("{claim: approve, as: sam}, {expect: {task: {assignee: sam}}}, {claim: approve, as: eve, rejected: assigned to sam}").exits(0);
    ordered(&format!("{{group: g, as: eve, steps: [{{{approve}}}]}}")).exits(1).says("within     `group: g`");
    ordered("{claim: approve}").exits(1).says("nobody is there to claim");
    ordered(&format!("{{{approve}, as: sma, rejected: true}}")).exits(2).says("did you mean `sam`?");
}

#[test]
fn workers_throw_and_fail() {
    let approved = "{complete: approve, with: {approved: true}}";
    ordered(&format!("{approved}, {{throw: pick, code: NO_STOCK, with: {{left: 0}}}}, {{expect: {{ended: dropped, vars: {{left: 0}}}}}}")).exits(0);
    ordered(&format!(
        "{approved}, {{fail: pick, reason: jammed}}, {{expect: {{incident: {{at: pick, reason: jam}}}}}}"
    ))
    .exits(0);
    ordered(&format!("{approved}, {{fail: pick, reason: jammed}}, {{expect: {{incident: fire}}}}"))
        .exits(1)
        .says("at pick: jammed");
}

#[test]
fn an_incident_that_nothing_expects_fails_the_scenario() {
    let run = |last: &str| {
        let steps = format!("{{start: order}}, {{complete: approve, with: {{approved: true}}}}, {last}");
        suite("", &format!("{{name: a, mocks: {{picking: {{fail: jammed}}}}, steps: [{steps}]}}"))
    };
    run("{expect: {ended: false}}").exits(1).says("unexpected incident at pick: jammed");
    run("{wait: 1d}, {expect: {incident: jammed}}").exits(0);
    run("{start: order}, {complete: approve, with: {approved: true}}, {expect: {incident: true}}")
        .exits(1)
        .says("unexpected incident");
}

#[test]
fn a_message_needs_a_receiver() {
    ordered("{message: paid}").exits(1).says("was refused");
    ordered(&format!("{SHIPPING}, {{complete: pack}}, {{message: paid, with: {{by: card}}}}, {{expect: {{ended: order/done, vars: {{by: card}}}}}}")).exits(0);
    suite("", "{name: a, steps: [{signal: halt}]}").exits(1).says("has started no instance");
}

#[test]
fn named_instances_are_driven_apart_and_a_signal_reaches_all() {
    let steps = "{start: order, name: first}, {start: order, name: second}, {start: order}, \
                 {complete: approve, on: first, with: {approved: true}}, {expect: {waiting_at: [approve]}}, \
                 {signal: halt}, {expect: {ended: dropped}}, {on: second, expect: {ended: dropped}}, \
                 {on: first, expect: {waiting_at: [pick], visited: {halted: 0}}}";
    suite("", &format!("{{name: a, steps: [{steps}]}}")).exits(0);
}

#[test]
fn where_picks_among_instances_of_an_activity() {
    let run = |steps: &str| {
        let start = "{message: hello, with: {voters: [ann, bob, cy]}}";
        suite(
            "beans: {tally.of: {$each: [{args: [2], result: two}, {result: many}]}}",
            &format!("{{name: a, steps: [{start}, {steps}]}}"),
        )
    };
    let ending = "{expect: {ended: true, vars: {result: many}, visited: {vote: 3}, called: {tally.of: {args: [3]}}}}";
    run(&format!("{{complete: vote, where: {{voter: bob}}}}, {{complete: vote}}, {{expect: {{tasks: [{{assignee: cy}}]}}}}, {{complete: vote}}, {ending}")).exits(0);
    run("{complete: vote, where: {voter: dee}}")
        .exits(1)
        .says("`where` fits none of the 3 candidates")
        .says(r#"{voter: "ann"}"#);
}

#[test]
fn a_start_may_begin_in_the_middle() {
    let steps = "{start: order, from: [pick], business_key: K-1}, {expect: {waiting_at: [pick], visited: {price: 0}, that: execution.processBusinessKey == 'K-1'}}";
    suite("", &format!("{{name: a, steps: [{steps}]}}")).exits(0);
}

#[test]
fn inside_a_call_expectations_see_the_child_also_after_its_end() {
    let inner = "{complete: pack, with: {parcel: 9, tape: red}}, {expect: {ended: true, vars: {tape: red}, visited: {approve: 0}}}";
    ordered(&format!(
        "{SHIPPING}, {{call: ship, steps: [{inner}]}}, {{expect: {{ended: false, vars: {{parcel: 9, tape: null}}}}}}"
    ))
    .exits(0);
    ordered("{call: ship}").exits(1).says("no token has reached ship");
}

#[test]
fn a_childs_own_scenario_brings_its_mocks_and_its_verdict() {
    let child = "models: [shipping.bpmn]\nmocks: {label: {output: {parcel: 4}}}\nscenarios:\n- name: Packed and labelled\n  \
                 steps: [{start: shipping, with: {item: pen}}, {complete: pack}, {expect: {ended: true, vars: {item: pen}}}]";
    let parent = |item: &str| {
        let steps = format!(
            "{{start: order, with: {{item: {item}}}}}, {SHIPPING}, {{call: ship, scenario: 'sub/child.yaml#packed-and-labelled'}}, {{expect: {{vars: {{parcel: 4}}}}}}"
        );
        format!("models: ['*.bpmn']\nmocks: {{price: skip}}\nscenarios: [{{name: a, steps: [{steps}]}}]")
    };
    let sandbox = shop().file("sub/child.yaml", child);
    sandbox.write("a.test.yaml", parent("pen"));
    sandbox.run(&["test"]).exits(0);
    sandbox.write("a.test.yaml", parent("ink"));
    sandbox.run(&["test"]).exits(1).says("sub/child.yaml:5:").says("within     `call: ship`");
}

#[test]
fn setup_fragments_and_anchors_are_run() {
    let top = "data: {yes: &yes {approved: true}}\nsetup: [{start: order}]\n\
               fragments: {decide: [{complete: <task>, with: {<<: *yes, note: 'by <who>', count: <count>}}]}";
    let steps = "{include: '#decide', with: {task: approve, who: sam, count: 2}}, {expect: {waiting_at: [pick], vars: {note: by sam, count: 2}}}";
    suite(top, &format!("{{name: a, steps: [{steps}]}}")).exits(0);
}

#[test]
fn mocks_answer_in_turn_by_condition_or_later() {
    let total = |item: &str, total: u32| {
        format!("{{start: order, with: {{item: {item}}}}}, {{expect: {{vars: {{total: {total}}}}}}}")
    };
    let run = |mock: &str, steps: &[String]| {
        suite("", &format!("{{name: a, mocks: {{Work out the price: {mock}}}, steps: [{}]}}", steps.join(", ")))
    };
    run("[{output: {total: 1}}, {output: {total: 2}}]", &[total("a", 1), total("a", 2), total("a", 2)]).exits(0);
    run(
        "[{when: {item: b}, output: {total: 1}}, {output: {total: {$expr: '${item.length()}'}}}]",
        &[total("abc", 3), total("b", 1)],
    )
    .exits(0);
    let later = "{start: order}, {expect: {visited: {approve: 0}}}, {wait: 1h}, {expect: {waiting_at: [approve], vars: {total: 7}}}";
    run("{after: 1h, output: {total: 7}}", &[later.into()]).exits(0);
    run("wait", &["{start: order}, {complete: price}, {expect: {waiting_at: [approve]}}".into()]).exits(0);
}

#[test]
fn a_file_becomes_a_variable() {
    let steps = "{start: order, with: {scan: {$file: scan.txt}}}, {expect: {vars: {scan: {$file: <file>}}}}";
    let suite = format!(
        "{HEAD}scenarios: [{{name: <file>, examples: [{{file: scan.txt}}, {{file: old/scan.txt}}], steps: [{steps}]}}]"
    );
    let sandbox = shop().file("scan.txt", "new").file("old/scan.txt", "old").file("a.test.yaml", suite);
    sandbox.run(&["test"]).says("1 failed, 1 passed").says("failed: old/scan.txt");
}
