//! Scopes of variables, and mappings.

use super::sketch::*;

const SET_LOCAL: &str = "<serviceTask id='s' x:expression='${execution.setVariableLocal(\"mine\", 1)}'/>";

#[test]
fn a_local_variable_lands_on_the_instance_in_camunda_and_on_the_branch_in_flowable() {
    process("start > s > t", SET_LOCAL)
        .passes_on(CAMUNDA, "start: p \n expect: {vars: {mine: 1}}")
        .passes_on(FLOWABLE, "start: p \n expect: {vars: {mine: null}, task: {id: t, vars: {mine: 1}}}");
}

#[test]
fn camunda_merges_the_last_branch_into_its_scope() {
    process("start > fork > s > t; fork > u > end", &format!("<parallelGateway id='fork'/>{SET_LOCAL}"))
        .passes_on(CAMUNDA, "start: p \n expect: {vars: {mine: null}} \n complete: u \n expect: {vars: {mine: 1}}");
}

#[test]
fn inputs_are_local_and_outputs_reach_the_enclosing_scope() {
    let mapping = "<x:inputOutput><x:inputParameter name='n'>${n + 1}</x:inputParameter>\
        <x:outputParameter name='out'><x:map><x:entry key='all'><x:list><x:value>${n}</x:value></x:list></x:entry></x:map></x:outputParameter></x:inputOutput>";
    process("start > t > w", &format!("<userTask id='t'>{}</userTask>", extend(mapping))).passes_on(
        CAMUNDA,
        "start: p, with: {n: 1} \n complete: t, with: {n: 7} \n expect: {vars: {n: 1, out: {all: [7]}}}",
    );
}

#[test]
fn camunda_chooses_a_tasks_flows_before_it_maps_its_outputs() {
    let mapping = extend("<x:inputOutput><x:outputParameter name='go'>${true}</x:outputParameter></x:inputOutput>");
    process("start > t > a ? ${go}; t > b ? ${!go}", &format!("<userTask id='t'>{mapping}</userTask>")).passes_on(
        CAMUNDA,
        "start: p, with: {go: false} \n complete: t \n expect: {waiting_at: [b], vars: {go: true}}",
    );
}

#[test]
fn an_ended_camunda_instance_shows_the_inputs_of_its_sub_processes() {
    let mapping = extend("<x:inputOutput><x:inputParameter name='inner'>x</x:inputParameter></x:inputOutput>");
    process("start > part > t", &format!("<subProcess id='part'>{mapping}{}</subProcess>", flow("start2 > end2", "")))
        .passes_on(
            CAMUNDA,
            "start: p \n expect: {vars: {inner: null}} \n complete: t \n expect: {ended: true, vars: {inner: x}}",
        );
}

#[test]
fn a_transient_variable_ends_with_its_transaction() {
    let tasks = "<serviceTask id='s' x:expression='${5}' x:resultVariable='brief' x:storeResultVariableAsTransient='true'/>\
        <serviceTask id='z' x:expression='${brief + 1}' x:resultVariable='kept'/>";
    process("start > s > z > t", tasks)
        .passes_on(FLOWABLE, "start: p \n expect: {vars: {kept: 6, brief: {$exists: false}}}");
}

#[test]
fn flowable_gives_data_objects_their_first_values() {
    let object = format!(
        "<dataObject id='d' name='limit' itemSubjectRef='xsd:int'>{}</dataObject>",
        extend("<x:value>3</x:value>")
    );
    process("start > t", &object).passes_on(
        FLOWABLE,
        "start: p \n expect: {vars: {limit: 3}} \n start: p, with: {limit: 9} \n expect: {vars: {limit: 9}}",
    );
}

#[test]
fn a_null_script_result_is_kept_only_by_flowable() {
    let task = "<scriptTask id='s' scriptFormat='juel' x:resultVariable='r'><script>${null}</script></scriptTask>";
    process("start > s > t", task)
        .passes_on(CAMUNDA, "start: p, with: {r: 1} \n expect: {vars: {r: 1}}")
        .passes_on(FLOWABLE, "start: p, with: {r: 1} \n expect: {vars: {r: null}}");
}

#[test]
fn the_starter_is_kept_as_the_initiator() {
    process("start > t", "<startEvent id='start' x:initiator='by'/>")
        .run(FLOWABLE, "start: p, as: ann \n expect: {vars: {by: ann}}")
        .exits(0);
}

#[test]
fn a_bean_answers_by_its_arguments_and_a_suites_expression_changes_nothing() {
    process("start > g > a ? ${credit.isGood(n)}; g > b", "<exclusiveGateway id='g' default='g-b'/>")
        .given("beans: {credit.isGood: {$each: [{args: [1], result: true}, {args: [2], result: false}]}}")
        .run(
            CAMUNDA,
            "start: p, with: {n: 2}
             expect: {that: '${execution.setVariable(\"n\", 9) == null}'}
             expect: {waiting_at: [b], vars: {n: 2}}",
        )
        .exits(0);
}

#[test]
fn a_spin_value_changed_in_place_lasts_for_the_transaction_unless_it_is_set() {
    let tasks = "<serviceTask id='change' x:expression='${doc.prop(\"n\", 2)}'/>\
        <serviceTask id='read' x:expression='${doc.prop(\"n\").numberValue()}' x:resultVariable='seen'/>\
        <serviceTask id='keep' x:expression='${execution.setVariable(\"doc\", doc)}'/>";
    let steps =
        |n| format!("start: p, with: {{doc: {{$json: {{n: 1}}}}}} \n expect: {{vars: {{seen: 2, doc: {{n: {n}}}}}}}");
    process("start > change > read > t; t > keep", tasks).passes_on(CAMUNDA, &steps(1));
    process("start > change > read > keep > t", tasks).passes_on(CAMUNDA, &steps(2));
}

#[test]
fn a_refused_step_takes_back_its_business_keys() {
    let rename =
        |id: &str| format!("<serviceTask id='{id}' x:expression='${{execution.setProcessBusinessKey(\"{id}\")}}'/>");
    let check = "<serviceTask id='check' x:expression='${needed}'/>";
    process("start > a > one > two > check > b", &(rename("one") + &rename("two") + check)).passes_on(
        CAMUNDA,
        "start: p, business_key: first \n complete: a, rejected: true
         expect: {that: \"execution.processBusinessKey == 'first'\"}
         complete: a, with: {needed: 1} \n expect: {that: \"execution.processBusinessKey == 'two'\"}",
    );
}
