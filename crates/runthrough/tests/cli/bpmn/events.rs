use super::sketch::*;

fn condition(text: &str, attributes: &str) -> String {
    format!("<conditionalEventDefinition {attributes}><condition>{text}</condition></conditionalEventDefinition>")
}

#[test]
fn a_message_starts_an_instance_and_another_moves_it_on() {
    let elements = format!(
        "<startEvent id='start'>{MESSAGE}</startEvent>{}",
        catch("more", "<messageEventDefinition messageRef='next'/>")
    );
    process("start > more > w", &elements).declaring("<message id='next' name='next'/>").passes(
        "message: hello, with: {a: 1}
         message: next, with: {b: 2}
         expect: {waiting_at: [w], vars: {a: 1, b: 2}}
         message: next, rejected: true",
    );
}

#[test]
fn a_thrown_signal_reaches_other_branches_and_other_instances() {
    process(
        "start > fork > t > shout > end; fork > hear > w",
        &format!("<parallelGateway id='fork'/>{}{}", throw("shout", SIGNAL), catch("hear", SIGNAL)),
    )
    .passes(
        "start: p, name: first
             start: p
             complete: t
             expect: {waiting_at: [w]}
             expect: {waiting_at: [t, w]}, on: first",
    );
}

#[test]
fn flowable_keeps_a_signal_of_the_instance_scope_to_its_instance() {
    let signal = "<signalEventDefinition signalRef='own'/>";
    process("start > fork > t > shout; fork > hear > w", &format!("<parallelGateway id='fork'/>{}{}", throw("shout", signal), catch("hear", signal)))
        .declaring("<signal id='own' name='own' x:scope='processInstance'/>")
        .passes_on(
            FLOWABLE,
            "start: p, name: first \n start: p \n complete: t \n expect: {waiting_at: [w]} \n expect: {waiting_at: [t, hear]}, on: first",
        );
}

#[test]
fn camunda_watches_variables_and_flowable_looks_only_when_asked() {
    let elements = format!("<parallelGateway id='fork'/>{}", catch("ready", &condition("${n gt 1}", "")));
    let steps = "start: p, with: {n: 0} \n complete: t, with: {n: 2}";
    process("start > fork > t > u; fork > ready > w", &elements)
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [u, w]}}"))
        .passes_on(
            FLOWABLE,
            &format!(
                "{steps} \n expect: {{waiting_at: [u, ready]}} \n set: {{m: 1}} \n expect: {{waiting_at: [u, w]}}"
            ),
        );
}

#[test]
fn a_conditional_boundary_event_hears_only_the_changes_that_it_names() {
    let event =
        boundary("changed", "t", false, &condition("${n gt 0}", "x:variableName='n' x:variableEvents='update'"));
    process("start > t; changed > w", &event).passes_on(
        CAMUNDA,
        "start: p \n set: {n: 1} \n set: {m: 1} \n expect: {waiting_at: [t]} \n set: {n: 2} \n expect: {waiting_at: [t, w]}",
    );
}

#[test]
fn a_variable_listener_hears_any_change() {
    let listener = extend("<x:variableListenerEventDefinition variableName='n'/>");
    process(
        "start > fork > t > u; fork > heard > w",
        &format!("<parallelGateway id='fork'/>{}", catch("heard", &listener)),
    )
    .passes_on(FLOWABLE, "start: p \n complete: t, with: {n: 2} \n expect: {waiting_at: [u, w]}");
}

#[test]
fn a_link_carries_the_token_without_a_flow() {
    let link = "<linkEventDefinition name='on'/>";
    process("start > from; to > w", &(throw("from", link) + &catch("to", link)))
        .passes_on(CAMUNDA, "start: p \n expect: {waiting_at: [w]}");
}

#[test]
fn a_terminate_end_event_ends_only_its_own_scope() {
    let inner = sub(
        "inner",
        "start2 > split > a > end_all; split > b",
        &format!("<parallelGateway id='split'/>{}", throw("end_all", TERMINATE)),
    );
    process("start > fork > inner > after; fork > other", &format!("<parallelGateway id='fork'/>{inner}"))
        .passes("start: p \n complete: a \n expect: {waiting_at: [after, other], cancelled: [b]}");
}

#[test]
fn flowable_can_terminate_the_callers_too() {
    process("start > call > after", "<callActivity id='call' calledElement='q'/>")
        .calling("q", "start2 > a > end_all", &throw("end_all", "<terminateEventDefinition x:terminateAll='true'/>"))
        .passes_on(FLOWABLE, "start: p \n complete: a \n expect: {ended: true, visited: {after: 0}}");
}

#[test]
fn an_interrupting_event_sub_process_drops_the_boundary_events_only_in_camunda() {
    let inner = sub("inner", "start2 > a", &event_sub("instead", true, MESSAGE, "b", ""));
    let steps = "start: p \n message: hello \n signal: alarm";
    process("start > inner; heard > c", &(inner + &boundary("heard", "inner", true, SIGNAL)))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [b]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [c]}}"));
}

#[test]
fn flowable_stops_listening_when_the_main_flow_has_ended() {
    let steps = "start: p \n message: hello \n complete: t";
    process("start > t > end", &event_sub("beside", false, MESSAGE, "b", ""))
        .passes_on(CAMUNDA, &format!("{steps} \n message: hello \n expect: {{waiting_at: [b, b]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n message: hello, rejected: true"));
}

#[test]
fn flowable_ends_a_passing_event_sub_process_with_its_first_token() {
    let beside = event_sub("beside", false, MESSAGE, "split > a > end_a; split > b", "<parallelGateway id='split'/>");
    let steps = "start: p \n message: hello \n complete: a";
    process("start > t", &beside)
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{waiting_at: [t, b]}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{waiting_at: [t]}}"));
}

#[test]
fn a_registry_event_finds_its_instance_and_gives_only_what_is_mapped() {
    let extensions = "<x:eventType>paid</x:eventType><x:eventCorrelationParameter name='order' value='${order}'/>\
        <x:eventOutParameter source='sum' target='received'/>";
    let definition =
        r#"{"key": "paid", "payload": [{"name": "order", "type": "string"}, {"name": "sum", "type": "integer"}]}"#;
    let model =
        process("start > payment > w", &catch("payment", &extend(extensions))).with_file("paid.event", definition);
    let steps = "start: p, with: {order: A}
                 event: paid, with: {order: B, sum: 1}
                 expect: {waiting_at: [payment]}
                 event: paid, with: {order: A, sum: '5'}
                 expect: {waiting_at: [w], vars: {received: 5, sum: {$exists: false}}}";
    model.run(FLOWABLE, steps).exits(0);
    model
        .run(FLOWABLE, "start: p, with: {order: A} \n event: paid, with: {ordr: A}")
        .exits(1)
        .says("did you mean `order`?");
}
