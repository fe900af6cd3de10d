//! Tasks and their listeners.

use super::sketch::*;

fn task_listener(event: &str) -> String {
    format!("<x:taskListener event='{event}' expression='${{task.setVariable(\"log\", log.concat(\"{event} \"))}}'/>")
}

#[test]
fn a_user_task_gets_its_people_and_its_name_from_expressions() {
    let task =
        "<userTask id='t' name='Check ${what}' x:candidateGroups='${groups}, audit' x:candidateUsers='ann, bo'/>";
    process("start > t", task).passes(
        "start: p, with: {what: books, groups: sales}
         expect: {task: {id: t, name: Check books, candidate_groups: {$unordered: [sales, audit]}, candidate_users: {$unordered: [ann, bo]}}}",
    );
}

#[test]
fn the_engines_tell_task_listeners_in_different_orders() {
    let listeners = extend(&["create", "assignment", "complete", "delete"].map(task_listener).concat());
    let steps = "start: p, with: {log: ''} \n complete: t";
    process("start > t > w", &format!("<userTask id='t' x:assignee='ann'>{listeners}</userTask>"))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{vars: {{log: 'create assignment complete '}}}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{vars: {{log: 'assignment create complete delete '}}}}"));
}

#[test]
fn a_timeout_listener_runs_while_the_task_stays() {
    let expression = "${task.setAssignee(\"boss\")}";
    let due = timer("Duration", "PT1H");
    let listener =
        format!("<x:taskListener id='slow' event='timeout' expression='{expression}'>{due}</x:taskListener>");
    process("start > t", &format!("<userTask id='t'>{}</userTask>", extend(&listener)))
        .passes_on(CAMUNDA, "start: p \n wait: 1h \n expect: {task: {id: t, assignee: boss}}");
}

#[test]
fn only_camunda_runs_the_end_listeners_of_a_cancelled_activity() {
    let task = format!("<userTask id='t'>{}</userTask>", extend(&listener("end", &log("end"))));
    let steps = "start: p, with: {log: ''} \n message: hello";
    process("start > t; stop > w", &(task + &boundary("stop", "t", true, MESSAGE)))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{vars: {{log: end}}, cancelled: [t]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{vars: {{log: ''}}, cancelled: [t]}}"));
}

#[test]
fn a_failing_job_uses_up_its_retry_cycle_and_becomes_an_incident() {
    let cycle = extend("<x:failedJobRetryTimeCycle>R5/PT1M</x:failedJobRetryTimeCycle>");
    let tasks = format!(
        "<serviceTask id='usual' x:async='true' x:class='A'/><serviceTask id='patient' x:async='true' x:class='B'>{cycle}</serviceTask>"
    );
    process("start > usual > patient > end", &tasks)
        .given("mocks: {A: [{fail: down}, {fail: down}, skip], B: {fail: still down}}")
        .passes(
            "start: p \n expect: {incident: {at: patient, reason: still down}, called: {A: {times: 3}, B: {times: 5}}}",
        );
}

#[test]
fn a_failure_before_the_next_wait_state_refuses_the_step() {
    process("start > t > s > end", "<serviceTask id='s' x:delegateExpression='${billing}'/>")
        .given("mocks: {billing: [{fail: down}, skip]}")
        .passes("start: p \n complete: t, rejected: down \n complete: t \n expect: {ended: end, visited: {s: 1}}");
}

#[test]
fn code_without_a_mock_stops_the_scenario_even_where_a_refusal_is_expected() {
    process("start > s", "<serviceTask id='s' x:class='com.acme.Bill'/>")
        .run(CAMUNDA, "start: p, rejected: true")
        .exits(1)
        .says("com.acme.Bill")
        .says("mocks: { \"s\": skip }");
}

#[test]
fn what_follows_a_worker_fails_the_step_in_camunda_and_a_job_in_flowable() {
    let flows = "start > work > g > a ? ${ok}; g > b ? ${!ok}";
    let worker = |kind| format!("<serviceTask id='work' x:type='{kind}' x:topic='mail'/><exclusiveGateway id='g'/>");
    process(flows, &worker("external")).passes_on(CAMUNDA, "start: p \n complete: work, rejected: true");
    process(flows, &worker("external-worker"))
        .passes_on(FLOWABLE, "start: p \n complete: work \n expect: {incident: {at: work}}");
}

#[test]
fn an_external_task_turns_a_failure_into_the_error_that_it_declares() {
    let definition =
        "<x:errorEventDefinition errorRef='broken' expression='${externalTask.errorMessage == \"gone\"}'/>";
    let task = format!("<serviceTask id='work' x:type='external' x:topic='mail'>{}</serviceTask>", extend(definition));
    process("start > work; caught > mend", &(task + &boundary("caught", "work", true, ERROR)))
        .passes_on(CAMUNDA, "start: p \n fail: work, reason: gone \n expect: {waiting_at: [mend]}")
        .passes_on(CAMUNDA, "start: p \n fail: work, reason: slow \n expect: {incident: slow}");
}

#[test]
fn a_connector_runs_its_own_output_mapping_on_the_mocked_response() {
    let mapping = "<x:inputParameter name='url'>/orders/${id}</x:inputParameter>\
        <x:outputParameter name='accepted'>${statusCode == 200}</x:outputParameter>";
    let connector = format!(
        "<x:connector><x:inputOutput>{mapping}</x:inputOutput><x:connectorId>http</x:connectorId></x:connector>"
    );
    process("start > get > w", &format!("<serviceTask id='get'>{}</serviceTask>", extend(&connector)))
        .given("mocks: {get: {output: {statusCode: 200, extra: 1}}}")
        .passes_on(
            CAMUNDA,
            "start: p, with: {id: 7}
             expect: {vars: {accepted: true, extra: 1, statusCode: {$exists: false}}, called: {get: {with: {url: /orders/7}}}}",
        );
}

#[test]
fn a_mock_may_wait_answer_late_or_answer_by_the_variables() {
    let model = process("start > s > w", "<serviceTask id='s' x:class='A'/>");
    model
        .given("mocks: {s: wait}")
        .passes("start: p \n expect: {waiting_at: [s]} \n complete: s \n expect: {waiting_at: [w]}");
    model
        .given("mocks: {s: {output: {done: true}, after: 2h}}")
        .passes("start: p \n wait: 1h \n expect: {waiting_at: [s]} \n wait: 1h \n expect: {vars: {done: true}}");
    model.given("mocks: {s: [{when: {n: 1}, output: {r: one}}, {output: {r: {$expr: '${n * 2}'}}}]}").passes(
        "start: p, with: {n: 1} \n expect: {vars: {r: one}} \n start: p, with: {n: 4} \n expect: {vars: {r: 8}}",
    );
}

#[test]
fn a_triggerable_task_waits_after_its_code_has_run() {
    process("start > s > w", "<serviceTask id='s' x:expression='${1}' x:resultVariable='r' x:triggerable='true'/>")
        .passes_on(
            FLOWABLE,
            "start: p \n expect: {waiting_at: [s], vars: {r: 1}} \n complete: s \n expect: {waiting_at: [w]}",
        );
}

#[test]
fn a_pause_sees_the_activity_and_a_later_failure_undoes_what_was_set_in_it() {
    let tasks = "<serviceTask id='s' x:expression='${10 / n}' x:resultVariable='r'/><serviceTask id='z' x:class='A'/>";
    let model = process("start > t > s > z > w", tasks);
    model.given("mocks: {A: skip}").passes(
        "start: p
         complete: t
         at: s, before: [{set: {n: 5}}], after: [{expect: {vars: {r: 2}}}]
         expect: {waiting_at: [w]}",
    );
    model.given("mocks: {A: skip}").passes("start: p \n complete: t \n at: s, skip: true \n expect: {vars: {r: null}}");
    model
        .given("mocks: {A: {fail: down}}")
        .run(
            CAMUNDA,
            "start: p \n complete: t, rejected: down \n at: s, before: [{set: {n: 5}}] \n expect: {vars: {n: null}}",
        )
        .exits(0);
}

#[test]
fn an_ad_hoc_sub_process_runs_what_is_activated_until_its_condition_holds() {
    let content = "<userTask id='a'/><userTask id='b'/><completionCondition>${done}</completionCondition>";
    process("start > free > w", &format!("<adHocSubProcess id='free'>{content}</adHocSubProcess>"))
        .run(
            FLOWABLE,
            "start: p, with: {done: false}
             activate: a
             activate: b
             complete: a
             activate: a
             complete: b, with: {done: true}
             expect: {waiting_at: [w], cancelled: {a: 1}}",
        )
        .exits(0);
}

#[test]
fn a_worker_is_mocked_by_the_topic_that_it_computes() {
    process("start > work > w", "<serviceTask id='work' x:type='external' x:topic='${kind}'/>")
        .given("mocks: {mail: {output: {sent: true}}}")
        .run(CAMUNDA, "start: p, with: {kind: mail} \n expect: {vars: {sent: true}} \n start: p, with: {kind: fax} \n expect: {waiting_at: [work]}")
        .exits(0);
}

#[test]
fn a_bean_gives_the_value_of_a_parameter_whose_script_cannot_run() {
    let script = "<x:script scriptFormat='freemarker'>Dear ${name}</x:script>";
    let mapping =
        extend(&format!("<x:inputOutput><x:inputParameter name='body'>{script}</x:inputParameter></x:inputOutput>"));
    let model = process("start > t", &format!("<userTask id='t'>{mapping}</userTask>"));
    model.run(CAMUNDA, "start: p").exits(1).says("beans: { \"t.body\": VALUE }");
    model
        .given("beans: {t.body: Hello}")
        .run(CAMUNDA, "start: p \n expect: {task: {id: t, vars: {body: Hello}}}")
        .exits(0);
}

#[test]
fn flowable_skips_tasks_but_no_call_or_sub_process() {
    let inner = sub("inner", "start2 > a", "").replace("id='inner'", "id='inner' x:skipExpression='${true}'");
    process("start > t > inner > w", &format!("<userTask id='t' x:skipExpression='${{true}}'/>{inner}"))
        .passes_on(FLOWABLE, "start: p, with: {_FLOWABLE_SKIP_EXPRESSION_ENABLED: true} \n expect: {waiting_at: [a]}")
        .passes_on(FLOWABLE, "start: p, with: {_FLOWABLE_SKIP_EXPRESSION_ENABLED: 'true'}, rejected: true");
}

#[test]
fn only_flowable_makes_a_tasks_name_of_a_number_and_neither_a_priority_of_a_fraction() {
    process("start > t", "<userTask id='t' name='${n}'/>")
        .passes_on(CAMUNDA, "start: p, with: {n: 1}, rejected: true")
        .passes_on(FLOWABLE, "start: p, with: {n: 1} \n expect: {task: {id: t, name: '1'}}");
    process("start > t", "<userTask id='t' x:priority='${n}'/>").passes("start: p, with: {n: '1.5'}, rejected: true");
}

#[test]
fn flowable_computes_a_form_key() {
    let listener = extend("<x:taskListener event='create' expression='${task.setVariable(\"key\", task.formKey)}'/>");
    process("start > t", &format!("<userTask id='t' x:formKey='form-${{n}}'>{listener}</userTask>"))
        .passes_on(FLOWABLE, "start: p, with: {n: 1} \n expect: {vars: {key: form-1}}");
}

#[test]
fn a_business_calendar_of_a_task_stops_the_scenario() {
    process("start > t", "<userTask id='t' x:dueDate='P1D' x:businessCalendarName='office'/>")
        .run(FLOWABLE, "start: p")
        .exits(1)
        .says("the business calendar `office`");
}

#[test]
fn a_worker_gets_its_in_parameters_and_the_process_does_not() {
    let input = extend("<x:externalWorkerInParameter sourceExpression='${n + 1}' target='next'/>");
    process(
        "start > work > w",
        &format!("<serviceTask id='work' x:type='external-worker' x:topic='a'>{input}</serviceTask>"),
    )
    .given("mocks: {a: skip}")
    .run(FLOWABLE, "start: p, with: {n: 1} \n expect: {called: {a: {with: {next: 2}}}, vars: {next: {$exists: false}}}")
    .exits(0);
}

#[test]
fn a_listener_for_a_rollback_does_not_hear_of_a_commit() {
    let listener = extend("<x:executionListener event='start' class='Undo' onTransaction='rolled-back'/>");
    process("start > t", &format!("<userTask id='t'>{listener}</userTask>"))
        .given("mocks: {Undo: skip}")
        .run(FLOWABLE, "start: p \n expect: {called: {Undo: {times: 0}}}")
        .exits(0);
}

#[test]
fn the_placeholder_of_a_data_association_makes_no_scope_of_a_service_task() {
    let task = "<serviceTask id='s' x:expression='${execution.setVariableLocal(\"n\", 1)}'><property id='q' name='q'/></serviceTask>";
    process("start > s > w", task).passes_on(CAMUNDA, "start: p \n expect: {vars: {n: 1}}");
}

#[test]
fn a_task_type_of_flowables_commercial_products_is_code_to_mock() {
    let model = process("start > s > w", "<serviceTask id='s' x:type='agent' x:delegateExpression='${agentTask}'/>");
    model.sandbox(FLOWABLE).run(&["check"]).exits(0).says("open-source Flowable 7.2 refuses");
    model.run(FLOWABLE, "start: p").exits(1).says("the work of the agent task");
    model.given("mocks: {s: skip}").run(FLOWABLE, "start: p \n expect: {waiting_at: [w]}").exits(0);
}

#[test]
fn a_tasks_setters_take_only_what_the_language_converts() {
    let listening = |language: &str, code: &str| {
        let listener = match language {
            "juel" => format!("<x:taskListener event='create' expression='${{{code}}}'/>"),
            _ => format!(
                "<x:taskListener event='create'><x:script scriptFormat='{language}'>{code}</x:script></x:taskListener>"
            ),
        };
        process("start > t", &format!("<userTask id='t'>{}</userTask>", extend(&listener)))
    };
    for (language, code) in [
        ("javascript", "task.setAssignee(true)"),
        ("javascript", "task.setPriority(1.5)"),
        ("groovy", "task.addCandidateUser(5)"),
        ("groovy", "task.setPriority(\"5\")"),
        ("juel", "task.addCandidateUsers(\"ann\")"),
        ("juel", "task.setDueDate(\"2030-01-01T00:00:00Z\")"),
    ] {
        listening(language, code).passes_on(CAMUNDA, "start: p, rejected: true");
    }
    for (language, code) in [("juel", "task.setAssignee(5)"), ("groovy", "task.assignee = 5")] {
        listening(language, code).passes_on(CAMUNDA, "start: p \n expect: {task: {id: t, assignee: '5'}}");
    }
}
