//! A suite with a slip is refused before anything runs, with the place and a remedy.

use crate::shop::{HEAD, ordered, shop, suite};

#[test]
fn a_misspelt_name_gets_the_nearest_known_one() {
    for (step, meant) in [
        ("{compete: approve}", "complete"),
        ("{complete: aprove}", "approve"),
        ("{complete: approve, wiht: {a: 1}}", "with"),
        ("{start: ordre}", "order"),
        ("{message: payd}", "paid"),
        ("{signal: hlat}", "halt"),
        ("{expect: {visted: [pick]}}", "visited"),
        ("{expect: {visited: {pcik: 0}}}", "pick"),
        ("{expect: {cancelled: {poll/pick: 0}}}", "order/pick"),
        ("{expect: {task: {asignee: null}}}", "assignee"),
        ("{expect: {vars: {a: {$exist: false}}}}", "$exists"),
        ("{expect: {called: {shop.Prizing: {times: 0}}}}", "shop.Pricing"),
        ("{at: price, after: [{expect: {ended: droped}}]}", "dropped"),
    ] {
        ordered(step).exits(2).says("a.test.yaml:5:").says(&format!("did you mean `{meant}`?"));
    }
    for (keys, meant) in [
        ("mocks: {pickin: skip}", "picking"),
        ("beans: {taly.of: 1}", "tally.of"),
        ("mocks: {price: skp}", "skip"),
        ("tag: a", "tags"),
    ] {
        suite("", &format!("{{name: a, {keys}, steps: [{{start: order}}]}}"))
            .exits(2)
            .says(&format!("did you mean `{meant}`?"));
    }
}

#[test]
fn a_step_that_would_check_less_than_it_seems_to_is_refused() {
    for (step, cause) in [
        ("{expect: {}}", "checks nothing"),
        ("{expect: {vars: {}}}", "checks nothing"),
        ("{expect: {visited: []}}", "checks nothing"),
        ("{group: g, steps: []}", "checks nothing"),
        ("{expect: {vars: {total:51}}}", "put a space after the colon"),
        ("{expect: {vars: {item: pen, blue}}}", "`blue` has no value"),
        ("{expect: {vars: {a: <amount>}}}", "nothing fills `<amount>`"),
        ("{expect: {vars: {a: {$not: {$gt: [1]}}}}}", "only those have an order"),
        ("{expect: {vars: {a: {$ne: 1, b: 2}}}}", "cannot stand beside operators"),
        ("{expect: {that: !approved true}}", "is a YAML tag"),
        ("{expect: {visited: {placed-price: 0}}}", "is a flow"),
        ("{expect: {called: {picking: {times: 0}}}}", "has no mock in this scenario"),
        ("{expect: {ended: false}, vars: {a: 1}}", "stands beside `expect`"),
        ("{complete: approve, expect: {ended: true}}", "a step has one verb"),
        ("{expect: {ended: false}, rejected: true}", "`expect` has no key `rejected`"),
        ("{claim: approve, with: {a: 1}}", "`claim` has no key `with`"),
        ("{complete: approve, with: {a: 1}, form: {b: 1}}", "not both"),
        ("{complete: approve, on: other}", "no earlier step starts an instance named `other`"),
        ("{start: order, from: [pack]}", "`pack` is not in `order`"),
        ("{throw: pick}", "needs either `code` or `escalation`"),
        ("{wait: -1h}", "cannot go back"),
        ("{set: {a: {$now: 9000y}}}", "beyond the year 9999"),
        ("{wait: 5}", "is not a duration"),
        ("{with: {a: 1}}", "has no verb"),
    ] {
        ordered(step).exits(2).says(cause);
    }
}

#[test]
fn a_scenario_that_would_do_less_than_it_seems_to_is_refused() {
    for (keys, cause) in [
        ("mocks: {verdict: skip}", "runs nothing that a mock could stand for"),
        ("mocks: {tally.of: skip}", "move it to `beans`"),
        ("mocks: {price: {output: {a: 1}, fail: x}}", "a mock gives one of"),
        ("mocks: {price: {with: {a: 1}}}", "write `output`"),
        ("mocks: {price: [skip, {when: {a: 1}, fail: x}]}", "never given"),
        ("mocks: {price: []}", "is empty"),
        ("examples: []", "would never run"),
        ("examples: [{a: 1}]", "uses no column"),
        ("examples: [{a: 1}, {b: 1}]", "no column `b`"),
        ("skip: no", "write `skip: false`"),
        ("clock: tomorrow", "ISO 8601"),
    ] {
        suite("", &format!("{{name: a, {keys}, steps: [{{start: order}}]}}")).exits(2).says(cause);
    }
}

#[test]
fn a_listener_cannot_be_told_to_wait() {
    let elements = r#"<startEvent id="s"><extensionElements><c:executionListener event="end" class="a.Audit"/></extensionElements></startEvent>"#;
    let suite = "mocks: {a.Audit: {after: 1h}}\nscenarios: [{name: a, steps: [{start: p}]}]";
    shop()
        .file("p.bpmn", crate::shop::process("p", elements, ""))
        .file("a.test.yaml", suite)
        .run(&["test"])
        .exits(2)
        .says("cannot wait");
}

#[test]
fn includes_that_cannot_end_or_have_no_effect_are_refused() {
    let run = |fragments: &str, step: &str| {
        suite(&format!("fragments: {{{fragments}}}"), &format!("{{name: a, steps: [{step}]}}"))
    };
    run("x: [{include: '#y'}], y: [{include: 'a.test.yaml#x'}]", "{include: '#x'}").exits(2).says("x > y > x");
    run("x: [{start: order}]", "{include: '#x', with: {item: pen}}").exits(2).says("it sets no variables");
    run("begin: [{start: order}]", "{include: '#begun'}").exits(2).says("did you mean `begin`?");
    let doubling: String =
        (0..25).map(|i| format!("f{}: [{{include: '#f{i}'}}, {{include: '#f{i}'}}], ", i + 1)).collect();
    let text = format!(
        "{HEAD}fragments: {{{doubling} f0: [{{user: sam}}]}}\nscenarios: [{{name: a, steps: [{{include: '#f25'}}]}}]"
    );
    let sandbox = shop().file("a.test.yaml", text);
    crate::support::Outcome::of(sandbox.command(&["test"]).env("RUNTHROUGH_MAX_SCENARIO_STEPS", "1000"))
        .exits(2)
        .says("more than 1000 steps");
}

#[test]
fn all_faults_of_a_suite_are_shown_at_once_and_each_once() {
    let outcome =
        suite("setup: [{start: ordre}]", "{name: a, steps: [{complete: aprove}]}, {name: b, steps: [{timer: lat}]}");
    outcome.exits(2).says("`aprove`").says("`lat`");
    assert_eq!(outcome.stdout.matches("no process `ordre`").count(), 1);
}

#[test]
fn a_file_that_is_empty_or_cut_off_anywhere_never_crashes_the_reader() {
    let whole = std::fs::read_to_string(crate::support::example("expenses/claim.test.yaml")).unwrap();
    let sandbox = shop().file("0.test.yaml", "");
    for length in (1..whole.len()).step_by(7) {
        sandbox.write(&format!("{length}.test.yaml"), &whole[..length]);
    }
    sandbox.run(&["test"]).exits(2).says("the file is empty").says("no scenario ran");
}

#[test]
fn swapping_the_words_of_a_suite_never_crashes_the_reader_or_the_runner() {
    let read = |name: &str| std::fs::read_to_string(crate::support::example(&format!("expenses/{name}"))).unwrap();
    let sandbox = crate::support::Sandbox::new();
    ["claim.bpmn", "approver.dmn", "approvers.csv"].iter().for_each(|name| sandbox.write(name, read(name)));
    let suite = read("claim.test.yaml");
    let words: Vec<_> = suite.split_inclusive([' ', ':', '\n']).collect();
    let extras = ["at:", "call:", "before:", "after:", "set:", "[] ", "{} ", "null ", "<amount> ", "$not:", "é "];
    let mut dice = runthrough_core::Dice::new(7);
    let solid: Vec<_> = (0..words.len()).filter(|index| words[*index].starts_with(char::is_alphanumeric)).collect();
    for number in 0..400 {
        let mut changed = words.clone();
        let at = solid[dice.below(solid.len())];
        let pool = solid.iter().map(|index| words[*index]).chain(extras.repeat(10));
        let alike: Vec<_> = pool.filter(|word| word.ends_with(':') == words[at].ends_with(':')).collect();
        let word = format!(
            "{}{}",
            alike[dice.below(alike.len())].trim_end_matches([' ', ':', '\n']),
            &words[at][words[at].len() - 1..]
        );
        changed[at] = &word;
        sandbox.write(&format!("{number}.test.yaml"), changed.concat());
    }
    let summary = &sandbox.run(&["test", "--format", "json"]).exits(2).json()["summary"];
    assert!(summary["unusable"].as_u64() > Some(100) && summary["failed"].as_u64() > Some(20), "{summary}");
}

#[test]
fn a_suite_reads_alike_in_json_with_crlf_and_in_utf16() {
    let yaml = format!(
        "{HEAD}scenarios:\n- name: Größe\n  steps:\n  - start: order\n  - expect:\n      waiting_at: [approve]\n"
    );
    let utf16: Vec<u8> = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let json = r#"{"mocks": {"*": "skip"}, "scenarios": [{"name": "Größe", "steps": [{"start": "order"}]}]}"#;
    let sandbox = shop()
        .file("a.test.yaml", utf16)
        .file("b.TEST.yml", format!("\u{feff}{}", yaml.replace('\n', "\r\n")))
        .file("c.test.json", json);
    assert_eq!(sandbox.run(&["test", "-v"]).exits(0).stdout.matches("passed: Größe").count(), 3);
}

#[test]
fn json_may_spell_a_character_in_two_halves() {
    let json =
        r#"{"mocks": {"*": "skip"}, "scenarios": [{"name": "\ud83d\ude00 \\ud83d", "steps": [{"start": "order"}]}]}"#;
    shop().file("a.test.json", json).run(&["test", "-v"]).exits(0).says(r"passed: 😀 \ud83d");
}
