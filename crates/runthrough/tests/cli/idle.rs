//! Whatever a suite, a setting or an option says has an effect, or is refused.

use crate::shop::{HEAD, SHIPPING, ordered, process, shop, suite};
use crate::support::{Outcome, Sandbox, example};

#[test]
fn what_could_not_fail_is_refused() {
    for (step, cause) in [
        ("{expect: {vars: {item: {$subset: []}}}}", "checks nothing"),
        ("{expect: {vars: {item: {$subset: {}}}}}", "checks nothing"),
        ("{expect: {vars: {item: {$contains: ''}}}}", "checks nothing"),
        ("{expect: {vars: {item: {$not: {$in: []}}}}}", "checks nothing"),
        ("{expect: {vars: {total: {$not: {$between: [60, 40]}}}}}", "nothing lies between"),
        ("{timer: approve, rejected: {status: 404}}", "can never be done"),
        ("{complete: verdict, rejected: {status: 404}}", "can never be done"),
        ("{occur: approve, rejected: {status: 404}}", "can never be done"),
        ("{activate: approve, rejected: {status: 404}}", "can never be done"),
        ("{expect: {task: {candidate_users: {$exists: true}}}}", "always has a list"),
        ("{start: order, name: x}, {wait: 1h, on: x}", "share one clock"),
        ("{start: order, name: x}, {expect: {called: [price]}, on: x}", "the calls of all instances"),
        ("{start: order, from: []}", "checks nothing"),
        ("{complete: approve, rejected: !Unknown property}", "is a YAML tag"),
        ("{expect: {vars: {iten: {$ne: ink}}}}", "did you mean `item`?"),
        ("{expect: {vars: {totl.net: {$ne: 1}}}}", "did you mean `total`?"),
        ("{expect: {task: {vars: {iten: {$not: {$size: 0}}}}}}", "did you mean `item`?"),
        ("{complete: approve, where: {iten: pen}, rejected: {status: 404}}", "did you mean `item`?"),
    ] {
        ordered(step).exits(2).says(cause);
    }
}

#[test]
fn a_variable_that_nothing_has_is_pointed_out() {
    ordered("{expect: {vars: {discount: null}}}").exits(0).says("have a variable `discount`");
    ordered("{expect: {vars: {iten: null}}}").exits(0).says("did you mean `item`?");
    let meant = "approved: null, item: {$ne: ink}, items: {$exists: false}, loopCounter: null";
    ordered(&format!("{{expect: {{vars: {{{meant}}}}}}}")).exits(0).never_says("warning");
}

#[test]
fn a_mock_that_would_not_answer_as_written_is_refused() {
    let run = |top: &str, own: &str| {
        let text = format!(
            "mocks: {{{top}}}\nscenarios: [{{name: a, mocks: {{{own}}}, steps: [{{start: order, with: {{item: pen}}}}]}}]"
        );
        shop().file("a.test.yaml", text).run(&["test"])
    };
    run("price: skip", "shop.Pricing: {fail: down}").exits(2).says("write `price` here too");
    run("shop.Pricing: skip", "price: {fail: down}").exits(1).says("down");
    run("", "price: skip, shop.Pricing: {fail: down}").exits(0);
    run("price: skip, shop.Pricing: {fail: down}", "").exits(0);
    run("", "price: {skip: false}").exits(2).says("would skip all the same");
    run("", "price: [{when: {iten: pen}, fail: down}, skip]").exits(2).says("did you mean `item`?");
}

#[test]
fn a_mock_looks_inside_variables_as_an_expectation_does() {
    let mocks = "{price: [{when: {cart.size: 2}, fail: too many}, skip]}";
    let steps = "{start: order, with: {cart: {size: 2}}, rejected: too many}, {start: order, with: {cart: {size: 1}}}";
    suite("", &format!("{{name: a, mocks: {mocks}, steps: [{steps}]}}")).exits(0);
}

#[test]
fn the_steps_before_one_that_finds_no_task_still_run() {
    ordered("{complete: pick, rejected: {status: 404}, before: [{expect: {ended: true}}]}")
        .exits(1)
        .says("to have ended");
}

#[test]
fn a_task_without_candidates_has_null_for_them() {
    ordered("{expect: {task: {candidate_users: null}}}").exits(0);
    ordered("{expect: {task: {candidate_groups: null}}}").exits(1);
}

#[test]
fn at_stops_only_the_instance_that_on_names() {
    let start = "{start: order, name: a, with: {who: a}}, {start: order, name: b, with: {who: b}}";
    let run = |steps: &str| suite("", &format!("{{name: it, steps: [{start}, {steps}]}}"));
    run("{complete: approve, on: b, with: {approved: true}}, {at: verdict, on: b}").exits(0);
    run("{complete: approve, on: b, with: {approved: true}}, {at: verdict, on: a}").exits(1);
    run("{signal: halt}, {at: dropped, on: b, before: [{expect: {vars: {who: b}}}]}").exits(0);
}

#[test]
fn many_instances_each_keep_their_own_path() {
    let start = |n| format!("{{start: order, name: o{n}}}, ");
    let work = |n| format!("{{group: g, on: o{n}, steps: [{SHIPPING}]}}, ");
    let check = |n: usize| format!("{{expect: {{visited: {{price: 1, pack: {}}}}}, on: o{n}}}, ", n % 2);
    let steps: String = (0..200).map(start).chain((1..200).step_by(2).map(work)).chain((0..200).map(check)).collect();
    let child = "{call: ship, on: o1, steps: [{expect: {visited: {pack: 1, price: 0}}}]}";
    suite("", &format!("{{name: a, steps: [{steps}{child}]}}")).exits(0);
}

#[test]
fn check_finds_expressions_that_do_not_parse() {
    let text = format!(
        "{HEAD}scenarios:\n- name: a\n  mocks: {{price: {{output: {{a: {{$expr: '${{1 +}}'}}}}}}}}\n  steps: [{{expect: {{that: a ==}}}}]"
    );
    shop().file("a.test.yaml", text).run(&["check"]).exits(1).says("a.test.yaml:6:").says("`a ==` does not parse");
}

#[test]
fn keys_that_a_state_machine_would_pass_over_are_refused() {
    let run = |top: &str, step: &str| {
        let model = example("letsflow/scenarios/expense-claim.yaml");
        let text =
            format!("models: [{model:?}]\n{top}\nscenarios: [{{name: a, steps: [{{start: expense-claim}}, {step}]}}]");
        Sandbox::new().file("a.test.yaml", text).run(&["test"])
    };
    run("", "{wait: 1h}").exits(0);
    for top in ["dialect: flowable", "users: {a: [b]}", "mocks: {'*': skip}", "beans: {amount: 1}"] {
        run(top, "{wait: 1h}").exits(2).says("a.test.yaml:2:").says("has no effect on a state machine");
    }
    for step in ["{expect: {tasks: []}}", "{expect: {incident: false}}", "{start: expense-claim, as: manager}"] {
        run("", step).exits(2).says("has no effect on a state machine");
    }
    run("", "{set: {amount: 1}, as: manager}").exits(2).says("has no effect on a state machine");
    run("", "{complete: initial, rejected: {status: 404}}").exits(2).says("can never be done");
    run("", "{expect: {that: 'vars.'}}").exits(2).says("does not parse");
}

#[test]
fn an_only_that_will_not_run_hides_nothing() {
    let failing = "{name: other, steps: [{start: order}, {expect: {ended: true}}]}";
    suite("", &format!("{{name: a, only: true, skip: true, steps: [{{start: order}}]}}, {failing}")).exits(1);
    let text = format!("{HEAD}scenarios: [{{name: mine, only: true, steps: [{{start: order}}]}}, {failing}]");
    let sandbox = shop().file("a.test.yaml", text);
    sandbox.run(&["test", "--filter", "other"]).exits(1);
    sandbox.run(&["test", "--shard", "2/2"]).exits(0).says("1 skipped");
    sandbox.run(&["test", "--shard", "3/3"]).exits(0).says("no scenario ran");
}

#[test]
fn a_suite_gets_the_settings_nearest_to_it() {
    let model =
        |end: &str| process("p", &format!(r#"<startEvent id="s"/><endEvent id="{end}"/>"#), &format!("s>{end}"));
    let suite = |end: &str| format!("scenarios: [{{name: a, steps: [{{start: p}}, {{expect: {{ended: {end}}}}}]}}]");
    let sandbox = Sandbox::new()
        .file("p.bpmn", model("outer"))
        .file("z.test.yaml", suite("outer"))
        .file("module/runthrough.toml", "models = ['new']")
        .file("module/p.bpmn", model("old"))
        .file("module/new/p.bpmn", model("new"))
        .file("module/a.test.yaml", suite("new"));
    sandbox.run(&["test", "z.test.yaml", "module"]).exits(2).says("both").says("ok    module/a.test.yaml");
    sandbox.write("z.test.yaml", format!("models: p.bpmn\n{}", suite("outer")));
    sandbox.run(&["test"]).exits(0).says("2 passed");
    sandbox.write("module/runthrough.toml", "modles = []");
    sandbox.run(&["test"]).exits(2).says("did you mean `models`?").says("1 passed");
}

#[test]
fn a_limit_that_is_no_number_is_refused() {
    let run = |value| Outcome::of(shop().command(&["check"]).env("RUNTHROUGH_MAX_FILE_BYTES", value));
    run("100MB").exits(2).says("RUNTHROUGH_MAX_FILE_BYTES").says("`100MB` is not a whole number");
    run("1_00").exits(1).says("larger than 100 bytes");
}

#[test]
fn calls_of_a_bean_are_counted_or_cannot_be_asked_for() {
    let elements = r#"<startEvent id="s"/><serviceTask id="a" c:expression="${limits.getDaily()}" c:resultVariable="d"/>
        <serviceTask id="b" c:expression="${audit.log(d)}"/>"#;
    let run = |called: &str| {
        let scenario = format!("{{name: a, steps: [{{start: p}}, {{expect: {{called: {{{called}}}}}}}]}}");
        let text = format!("mocks: {{'*': skip}}\nbeans: {{limits: {{daily: 5}}}}\nscenarios: [{scenario}]");
        Sandbox::new().file("p.bpmn", process("p", elements, "s>a>b")).file("a.test.yaml", text).run(&["test"])
    };
    run("limits: 1, audit.log: {times: 1, args: [5]}").exits(0);
    run("audit.log: {args: []}").exits(1);
    run("limits.getDaily: 0").exits(2).says("its calls are not counted");
    run("audit: 0").exits(2).says("its calls are not counted");
}

#[test]
fn a_windows_path_in_the_settings_gets_a_remedy() {
    shop().file("runthrough.toml", r#"models = ["src\main"]"#).run(&["check"]).exits(2).says("write paths with `/`");
}

#[test]
fn a_scenario_may_mock_a_topic_that_another_task_computes() {
    let elements = r#"<startEvent id="s"/><serviceTask id="fixed" c:type="external" c:topic="mail"/>
        <serviceTask id="any" c:type="external" c:topic="${topic}"/>"#;
    let steps = "{start: p, with: {topic: mail}}, {expect: {vars: {sent: true}}}";
    let scenario = format!("{{name: a, mocks: {{mail: {{output: {{sent: true}}}}}}, steps: [{steps}]}}");
    let text = format!("mocks: {{fixed: skip}}\nscenarios: [{scenario}]");
    Sandbox::new()
        .file("p.bpmn", process("p", elements, "s>fixed>any"))
        .file("a.test.yaml", text)
        .run(&["test"])
        .exits(0);
}

#[test]
fn what_does_not_narrow_or_keep_a_delivery_is_refused() {
    suite("", "{name: a, steps: [{message: hello, ttl: 1h}]}").exits(1).says("only Camunda 8 keeps a message");
    suite("", "{name: a, steps: [{start: order, name: x}, {signal: halt, on: x}]}").exits(2).says("`on` has no effect");
}

#[test]
fn a_fragment_is_checked_though_nothing_includes_it() {
    let with = |steps: &str| suite(&format!("fragments: {{spare: [{steps}]}}"), "{name: a, steps: [{start: order}]}");
    with("{wait: soon}").exits(2).says("soon");
    with("{group: g, steps: [{complet: <task>}]}").exits(2).says("did you mean `complete`?");
    with("{wait: <time>}").exits(0);
    suite(
        "fragments: {f: {steps: [{wait: 1h}], clock: 2031-01-01}}",
        "{name: a, steps: [{start: order}, {include: '#f'}]}",
    )
    .exits(2)
    .says("a fragment has no key `clock`");
}

#[test]
fn a_value_for_a_required_decision_is_refused() {
    let suite = "scenarios: [{name: a, steps: [{decide: Verdict, with: {Instalment: 1}}]}]";
    let sandbox = Sandbox::new().file("a.test.yaml", suite);
    sandbox.run(&["test", "--model", &example("loan/loan.dmn")]).exits(1).says("does not replace its logic");
}

#[test]
fn dates_and_candidates_mean_the_same_under_operators() {
    for (property, code) in [
        ("due: {$ne: 1d}", 1),
        ("due: {$not: {$in: [2030-01-08T09:00:00Z]}}", 1),
        ("due: {$not: {$gt: 2h}}", 1),
        ("due: {$ne: 2d}", 0),
        ("due: {$ne: null}", 0),
        ("due: {$between: [2h, 2030-02-01]}", 0),
        ("due: {$ne: soon}", 2),
        ("candidate_groups: {$ne: [boss, sales]}", 1),
        ("candidate_groups: {$ne: [sales, boss]}", 1),
        ("candidate_users: {$ne: null}", 1),
        ("candidate_groups: {$contains: boss, $ne: boss}", 0),
    ] {
        ordered(&format!("{{expect: {{task: {{{property}}}}}}}")).exits(code);
    }
}

#[test]
fn a_user_for_a_decision_is_seen_or_refused() {
    let run = |expression: &str| {
        let model = format!(
            r#"<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="m" name="m" namespace="urn:m">
               <decision id="d" name="d"><variable name="d"/>
               <literalExpression expressionLanguage="juel"><text>{expression}</text></literalExpression></decision></definitions>"#
        );
        let suite = "dialect: camunda7\nscenarios: [{name: a, steps: [{decide: d, as: sam, result: sam}]}]";
        Sandbox::new().file("d.dmn", model).file("a.test.yaml", suite).run(&["test"])
    };
    run("${currentUser()}").exits(0);
    run("${'sam'}").exits(2).says("no decision asks who the user is");
}

#[test]
fn what_a_choreography_never_reports_cannot_be_expected() {
    for check in ["timers: []", "incident: false", "cancelled: {confirm: 0}"] {
        let suite = format!("scenarios: [{{name: a, steps: [{{send: book, from: Rider}}, {{expect: {{{check}}}}}]}}]");
        let outcome = Sandbox::new().file("a.test.yaml", suite).run(&["test", "--model", &example("hire/hire.bpmn")]);
        outcome.exits(2).says("has no effect on a choreography");
    }
}

#[test]
fn a_feature_s_user_keeps_the_groups_of_each_sentence() {
    let feature = r#"Feature: f
      Scenario: s
        Given "price" is mocked to do nothing
        And "sam" is in the group "sales"
        And "sam" is in the group "stock"
        When the "order" process is started
        And "sam" claims "approve"
        Then that is rejected"#;
    shop().file("a.feature", feature).run(&["test"]).exits(1).says("but it went through");
}

#[test]
fn a_server_cannot_take_the_embedded_engine_s_name() {
    let settings = "[engines.embedded]\nurl = { env = 'URL' }";
    shop().file("runthrough.toml", settings).run(&["check"]).exits(2).says("needs another name");
}

#[test]
fn a_count_that_is_always_0_cannot_be_expected() {
    for (model, steps) in [
        ("hire/hire.bpmn", "{send: book, from: Rider}, {expect: {visited: {Rider: 0}}}"),
        ("expenses/approver.dmn", "{decide: approver, with: {amount: 1}}, {expect: {cancelled: {small: 0}}}"),
    ] {
        let sandbox = Sandbox::new().file("a.test.yaml", format!("scenarios: [{{name: a, steps: [{steps}]}}]"));
        sandbox.run(&["test", "--model", &example(model)]).exits(2).says("is never counted here");
    }
}

#[test]
fn a_scenario_that_touches_no_model_is_refused() {
    suite("", "{name: it, steps: [{user: sam}, {group: later, steps: [{wait: 1d}]}]}").exits(2).says("could not fail");
}
