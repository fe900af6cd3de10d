//! Messages, signals and the other events.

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

#[test]
fn flowable_runs_no_start_listener_of_an_event_sub_process_and_an_end_listener_only_if_it_interrupts() {
    let listeners = extend(&(listener("start", &log("s")) + &listener("end", &log("e"))));
    let model = |interrupting| {
        let aside = event_sub("aside", interrupting, MESSAGE, "a", "").replacen('>', &format!(">{listeners}"), 1);
        process("start > inner > w", &sub("inner", "start2 > t", &aside))
    };
    let steps = |log| {
        format!("start: p, with: {{log: ''}} \n message: hello \n complete: a \n expect: {{vars: {{log: '{log}'}}}}")
    };
    model(true).passes_on(CAMUNDA, &steps("se")).passes_on(FLOWABLE, &steps("e"));
    model(false).passes_on(CAMUNDA, &steps("se")).passes_on(FLOWABLE, &steps(""));
}

#[test]
fn flowable_never_ends_after_an_event_sub_process_without_an_id_has_outlasted_the_main_flow() {
    process("start > t > end", &event_sub("aside", false, MESSAGE, "a", "").replace(" id='aside'", ""))
        .passes_on(FLOWABLE, "start: p \n message: hello \n complete: t \n complete: a \n expect: {ended: false}");
}

#[test]
fn a_boundary_event_on_an_event_based_gateway_is_none_of_its_events() {
    let events = catch("c", SIGNAL) + &boundary("stop", "g", true, MESSAGE);
    process("start > g > c; stop > w", &format!("<eventBasedGateway id='g'/>{events}"))
        .passes_on(CAMUNDA, "start: p \n message: hello \n expect: {waiting_at: [w]}");
}

#[test]
fn the_key_of_a_registry_event_may_be_computed() {
    process("start > payment > w", &catch("payment", &extend("<x:eventType>${kind}</x:eventType>")))
        .run(FLOWABLE, "start: p, with: {kind: paid} \n event: paid \n expect: {waiting_at: [w]}")
        .exits(0);
}

#[test]
fn an_event_starts_one_instance_for_each_unique_reference_and_none_without_its_subscription() {
    let definition =
        r#"{"key": "paid", "payload": [{"name": "order", "type": "string", "correlationParameter": true}]}"#;
    let run = |configuration: &str, times: u32| {
        let tag = "x:startEventCorrelationConfiguration";
        let start = extend(&format!("<x:eventType>paid</x:eventType><{tag}>{configuration}</{tag}>"));
        let events = ["A", "A", "B"].map(|order| format!("event: paid, with: {{order: {order}}} \n")).concat();
        process("start > t", "")
            .calling(
                "q",
                "start2 > s > a",
                &format!("<startEvent id='start2'>{start}</startEvent><serviceTask id='s' x:class='A'/>"),
            )
            .with_file("paid.event", definition)
            .given("mocks: {A: skip}")
            .run(FLOWABLE, &format!("start: p \n {events} expect: {{called: {{A: {{times: {times}}}}}}}"))
    };
    run("", 3).exits(0);
    run("storeAsUniqueReferenceId", 2).exits(0);
    run("manualSubscription", 0).exits(0);
}

#[test]
fn a_flow_into_an_event_sub_process_begins_at_its_start_event() {
    process("start > t > aside", &event_sub("aside", true, MESSAGE, "a", ""))
        .run(FLOWABLE, "start: p \n complete: t \n expect: {waiting_at: [a]}")
        .exits(0);
}
