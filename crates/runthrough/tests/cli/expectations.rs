//! Each expectation holds when it is true, and fails with a telling message when it is not.

use crate::shop::{SHIPPING, ordered, suite};

#[track_caller]
fn tells_apart(steps: &str, cases: &[(&str, &str, &str)]) {
    for (right, wrong, message) in cases {
        ordered(&format!("{steps}{{expect: {{{right}}}}}")).exits(0);
        ordered(&format!("{steps}{{expect: {{{wrong}}}}}")).exits(1).says(message);
    }
}

#[test]
fn the_state_of_a_waiting_instance() {
    tells_apart(
        "",
        &[
            (
                "waiting_at: [approve]",
                "waiting_at: [pick]",
                "expected to wait at pick, but the instance waits at approve",
            ),
            ("waiting_at: Approve", "waiting_at: [approve, approve]", "missing    approve"),
            ("waiting_at: [order/approve]", "waiting_at: []", "expected nothing to wait"),
            ("ended: false", "ended: true", "to have ended, but it waits at approve"),
            ("vars: {total: 50.0, hint: null}", "vars: {total: '50'}", r#"expected total to be "50", but it is 50"#),
            ("vars: {item: pen}", "vars: {iten: pen}", "did you mean `item`?"),
            ("that: '${total > 49}'", "that: total > 50", "to be true, but it is false"),
            ("that: [total == 50]", "that: total", "to be true, but it is 50"),
            ("incident: false", "incident: true", "expected an incident, but there is none"),
            ("timers: {late: {due: P2D}}", "timers: {late: {due: {$now: 1d}}}", "due of late"),
            ("timers: [late]", "timers: {}", "expected 0 pending timers, but found 1"),
        ],
    );
}

#[test]
fn tasks_and_jobs() {
    tells_apart(
        "",
        &[
            ("task: approve", "task: pack", "expected the open task pack, but found only approve"),
            (
                "task: {candidate_groups: [boss, sales]}",
                "task: {candidate_groups: sales}",
                "candidate_groups of approve",
            ),
            ("task: {assignee: null, name: Approve}", "task: {assignee: sam}", "but it is not set"),
            ("task: {due: 2030-01-08T09:00:00Z}", "task: {due: 2030-01-08}", "due of approve"),
            ("task: {priority: {$gt: 50}}", "task: {priority: 50}", "but it is 70"),
            ("task: {vars: {hint: look closely}}", "task: {vars: {hint: x}}", "hint of approve"),
            ("tasks: [{id: approve}]", "tasks: [approve, approve]", "expected 2 open tasks, but found 1"),
            ("jobs: []", "job: pick", "but there is none"),
        ],
    );
    let approved = "{complete: approve, with: {approved: true}}, ";
    tells_apart(
        approved,
        &[("job: {topic: picking, vars: {item: pen}}", "job: {id: pick, topic: x}", "topic of pick")],
    );
}

#[test]
fn the_path_that_was_taken() {
    tells_apart(
        "{timer: late}, ",
        &[
            ("ended: dropped", "ended: done", "to have ended at done, but it has ended at dropped"),
            ("visited: [placed, approve]", "visited: [approve, placed]", "placed to be visited after approve"),
            ("visited: Work out the price", "visited: [pick]", "pick to be visited, but it never was"),
            ("visited: {pick: 0, price: 1}", "visited: {price: 0}", "to be never visited, but it was visited once"),
            ("cancelled: [approve]", "completed: [approve]", "approve to be completed"),
            ("completed: {price: {$gte: 1}}", "cancelled: {price: 1}", "price to be cancelled once"),
        ],
    );
}

#[test]
fn called_instances_count_for_paths_but_not_for_variables() {
    let steps = format!("{SHIPPING}, {{call: ship, steps: [{{set: {{box: 3}}}}]}}, ");
    tells_apart(
        &steps,
        &[
            ("waiting_at: [pack], visited: [ship, begun]", "waiting_at: [ship]", "waits at pack"),
            ("vars: {box: {$exists: false}}", "vars: {box: 3}", "but it is not set"),
        ],
    );
    let packed = format!("{SHIPPING}, {{complete: pack}}, ");
    tells_apart(&packed, &[("visited: {shipping/done: 1, order/done: 0}", "visited: {done: 0}", "visited once")]);
}

#[test]
fn calls_of_mocks_go_by_any_of_their_names() {
    tells_apart(
        "",
        &[
            ("called: {shop.Pricing: {times: 1}}", "called: {shop.Pricing: 0}", "never called, but it was called once"),
            ("called: {price: {with: {item: pen}}}", "called: {price: {with: {item: ink}}}", r#"{item: "pen"}"#),
            ("called: {label: {times: 0}}", "called: [label]", "label to be called, but it never was"),
        ],
    );
}

#[test]
fn matchers() {
    let data = "{set: {n: 5, text: Hello, none: null, tags: [a, b, b], at: {$date: 2030-02-01}, \
                doc: {$json: {id: 7, lines: [{sku: x, qty: 2}], note: null}}}}, ";
    for (name, right, wrong) in [
        ("n", "{$gt: 4, $lt: 5.5}", "{$gt: 4, $lt: 5}"),
        ("n", "{$between: [5, 5]}", "{$between: [6, 9]}"),
        ("n", "{$in: [4, 5]}", "{$in: ['5']}"),
        ("n", "{$ne: 4}", "{$not: {$gte: 5}}"),
        ("n", "{$long: 5}", "{$lte: '9'}"),
        ("text", "{$contains: ell}", "{$contains: hello}"),
        ("text", "{$matches: '^H.l+'}", "{$matches: '^ello'}"),
        ("text", "{$size: 5}", "{$size: {$gt: 5}}"),
        ("none", "{$exists: true, $eq: null}", "{$exists: false}"),
        ("absent", "null", "{$size: 0}"),
        ("tags", "{$unordered: [{$in: [a, b]}, a, b]}", "{$unordered: [a, a, b]}"),
        ("tags", "[a, {$ne: a}, b]", "[a, b]"),
        ("tags", "{$subset: [b, a]}", "{$subset: [c]}"),
        ("tags", "{$contains: a}", "{$contains: [a]}"),
        ("at", "{$gt: {$now: 3w}}", "{$gt: {$now: P1M}}"),
        ("at", "{$date: '2030-02-01T01:00:00+01:00'}", "2030-02-01"),
        ("doc", "{id: 7, lines: [{sku: x, qty: 2.0}]}", "{id: 7}"),
        ("doc", "{id: {$gt: 1}, lines: {$size: 1}}", "{id: {$gt: 1}}"),
        ("doc", "{$subset: {lines: {$contains: {$subset: {qty: 2}}}}}", "{$subset: {lines: {$contains: {qty: 2}}}}"),
        ("doc", "{$contains: {id: 7}}", "{$contains: {id: 8}}"),
        ("doc.lines.0.sku", "x", "null"),
    ] {
        tells_apart(data, &[(&format!("vars: {{{name}: {right}}}"), &format!("vars: {{{name}: {wrong}}}"), name)]);
    }
}

#[test]
fn a_large_value_is_compared_part_by_part() {
    let value = |quantity| format!("{{buyer: Ada Lovelace, lines: [{{sku: fountain pen, qty: {quantity}}}]}}");
    ordered(&format!("{{set: {{doc: {}}}}}, {{expect: {{vars: {{doc: {}}}}}}}", value(2), value(3)))
        .exits(1)
        .says("at .lines[0].qty: expected 3, found 2");
}

#[test]
fn every_false_part_of_one_expectation_is_reported() {
    ordered("{expect: {ended: true, vars: {total: 1, item: ink}}}")
        .says("to have ended")
        .says("total to be 1")
        .says("item to be");
}

#[test]
fn nothing_holds_of_an_instance_that_was_never_started() {
    for expectation in ["ended: false", "waiting_at: []", "vars: {a: null}", "visited: {pick: 0}", "incident: false"] {
        suite("", &format!("{{name: it, steps: [{{expect: {{{expectation}}}}}]}}"))
            .exits(1)
            .says("no instance has been started");
    }
}

#[test]
fn a_failure_is_told_in_the_suites_own_words() {
    let fragments = "fragments: {look: [{expect: {task: {candidate_groups: [eve]}}}]}";
    suite(fragments, "{name: it, steps: [{start: order}, {include: '#look'}]}")
        .says(r#"to be ["eve"] in any order"#)
        .says("include: look");
}
