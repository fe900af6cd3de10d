//! What only Camunda 8 does.

use super::sketch::*;

fn job(id: &str, extensions: &str, content: &str) -> String {
    format!(
        "<serviceTask id='{id}'>{}{content}</serviceTask>",
        extend(&format!("<x:taskDefinition type='{id}-job'/>{extensions}"))
    )
}

fn paying() -> Sketch {
    let subscription = extend("<x:subscription correlationKey='=order'/>");
    process("start > t > payment > w", &catch("payment", "<messageEventDefinition messageRef='paid'/>"))
        .declaring(&format!("<message id='paid' name='paid'>{subscription}</message>"))
}

#[test]
fn output_mappings_decide_which_of_a_jobs_variables_are_kept() {
    let mapping = "<x:ioMapping><x:input source='=order.sum' target='sum'/><x:output source='=sum + fee' target='order.total'/></x:ioMapping>";
    process("start > mapped > plain > w", &(job("mapped", mapping, "") + &job("plain", "", ""))).passes_on(
        ZEEBE,
        "start: p, with: {order: {sum: 5}}
         expect: {job: {id: mapped, topic: mapped-job, vars: {sum: 5}}}
         complete: mapped, with: {fee: 2}
         complete: plain, with: {note: kept}
         expect: {vars: {order: {sum: 5, total: 7}, fee: {$exists: false}, note: kept}}",
    );
}

#[test]
fn a_failure_becomes_an_incident_and_nothing_is_undone() {
    process("start > t > g > a ? =n = 1; g > b ? =n = 2", "<exclusiveGateway id='g'/>").passes_on(
        ZEEBE,
        "start: p \n complete: t, with: {n: 3} \n expect: {incident: {at: g}, vars: {n: 3}, waiting_at: []}",
    );
    process("start > s", &job("s", "", ""))
        .passes_on(ZEEBE, "start: p \n throw: s, code: BROKEN \n expect: {incident: was not caught}");
}

#[test]
fn a_message_needs_the_right_key() {
    paying().passes_on(
        ZEEBE,
        "start: p, with: {order: 7}
         complete: t
         message: paid, correlation_key: '8', rejected: true
         message: paid, correlation_key: '7'
         expect: {waiting_at: [w]}",
    );
    paying().passes_on(ZEEBE, "start: p \n complete: t \n expect: {incident: correlation key}");
}

#[test]
fn an_early_message_is_kept_for_its_time_to_live() {
    let early = "start: p, with: {order: A} \n message: paid, correlation_key: A, ttl: 1h";
    paying()
        .passes_on(ZEEBE, &format!("{early} \n complete: t \n expect: {{waiting_at: [w]}}"))
        .passes_on(ZEEBE, &format!("{early} \n wait: 1h \n complete: t \n expect: {{waiting_at: [payment]}}"));
}

#[test]
fn a_loop_counts_from_one_and_collects_its_outputs_in_order() {
    let settings = "<x:loopCharacteristics inputCollection='=items' inputElement='item' outputCollection='prices' outputElement='=price'/>";
    let repetition =
        format!("<multiInstanceLoopCharacteristics>{}</multiInstanceLoopCharacteristics>", extend(settings));
    process("start > quote > w", &job("quote", "", &repetition)).passes_on(
        ZEEBE,
        "start: p, with: {items: [a, b]}
         complete: quote, where: {item: b, loopCounter: 2}, with: {price: 20}
         complete: quote, with: {price: 10}
         expect: {vars: {prices: [10, 20], price: {$exists: false}}}",
    );
}

#[test]
fn a_call_passes_all_variables_both_ways_unless_told_not_to() {
    let model = |attributes| {
        let called = extend(&format!("<x:calledElement processId='q' {attributes}/>"));
        process("start > call > w", &format!("<callActivity id='call'>{called}</callActivity>")).calling(
            "q",
            "start2 > a",
            "",
        )
    };
    let steps = "start: p, with: {n: 1} \n complete: a, before: [{expect: {vars: {n: 1}}}], with: {m: 2}";
    model("").passes_on(ZEEBE, &format!("{steps} \n expect: {{vars: {{m: 2}}}}"));
    model("propagateAllChildVariables='false'").passes_on(ZEEBE, &format!("{steps} \n expect: {{vars: {{m: null}}}}"));
}

#[test]
fn a_script_and_a_user_task_speak_feel() {
    let script = extend("<x:script expression='=sum(items)' resultVariable='total'/>");
    let assignment = extend("<x:assignmentDefinition assignee='=owner' candidateGroups='sales, audit'/>");
    process(
        "start > s > t",
        &format!("<scriptTask id='s'>{script}</scriptTask><userTask id='t'>{assignment}</userTask>"),
    )
    .passes_on(
        ZEEBE,
        "start: p, with: {items: [1, 2], owner: ann}
         expect: {that: total = 3, task: {id: t, assignee: ann, candidate_groups: [sales, audit]}}",
    );
}

#[test]
fn a_connector_makes_variables_or_an_error_of_its_response() {
    let headers = "<x:taskHeaders><x:header key='resultExpression' value='={name: body.name}'/>\
        <x:header key='errorExpression' value='=if status = 404 then bpmnError(\"BROKEN\", \"gone\") else null'/></x:taskHeaders>";
    let model =
        process("start > get > w; caught > mend", &(job("get", headers, "") + &boundary("caught", "get", true, ERROR)));
    model
        .given("mocks: {get: {output: {status: 200, body: {name: ann}}}}")
        .passes_on(ZEEBE, "start: p \n expect: {waiting_at: [w], vars: {name: ann, body: {$exists: false}}}");
    model.given("mocks: {get: {output: {status: 404}}}").passes_on(ZEEBE, "start: p \n expect: {waiting_at: [mend]}");
}

#[test]
fn a_boundary_events_key_does_not_see_the_inputs_of_its_activity() {
    let subscription = extend("<x:subscription correlationKey='=order'/>");
    let task = job("s", "<x:ioMapping><x:input source='=\"inner\"' target='order'/></x:ioMapping>", "");
    process(
        "start > s; stop > w",
        &(task + &boundary("stop", "s", true, "<messageEventDefinition messageRef='paid'/>")),
    )
    .declaring(&format!("<message id='paid' name='paid'>{subscription}</message>"))
    .passes_on(ZEEBE, "start: p, with: {order: A} \n message: paid, correlation_key: A \n expect: {waiting_at: [w]}");
}

#[test]
fn an_interrupted_scope_starts_no_second_event_sub_process() {
    let failing = event_sub("first", true, SIGNAL, "end_badly", &throw("end_badly", ERROR));
    process("start > t", &(failing + &event_sub("second", true, ERROR, "mend", "")))
        .passes_on(ZEEBE, "start: p \n signal: alarm \n expect: {incident: was not caught}");
}

#[test]
fn an_ad_hoc_sub_process_that_a_worker_drives_needs_a_mock() {
    let content = extend("<x:taskDefinition type='agent'/>") + "<task id='a'/>";
    let model = process("start > free > w", &format!("<adHocSubProcess id='free'>{content}</adHocSubProcess>"));
    model.run(ZEEBE, "start: p").exits(1).says("mock the sub-process");
    model.given("mocks: {free: skip}").passes_on(ZEEBE, "start: p \n expect: {waiting_at: [w]}");
}
