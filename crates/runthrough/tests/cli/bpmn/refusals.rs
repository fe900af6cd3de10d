//! What an engine would not deploy.

use super::sketch::*;

#[track_caller]
fn refused(dialect: &str, model: &Sketch, words: &str) {
    model.sandbox(dialect).run(&["check"]).exits(1).says("p.bpmn:").says(words);
    model.run(dialect, "start: p").exits(2).says(words);
}

#[test]
fn what_neither_engine_deploys_is_refused_with_its_element_and_reason() {
    let twice = boundary("one", "t", true, MESSAGE) + &boundary("two", "t", true, MESSAGE);
    for (model, words) in [
        (process("start > s", "<serviceTask id='s'/>"), "serviceTask `s`: it has no implementation"),
        (process("start > g", "<exclusiveGateway id='g'/>"), "`g`: it has no outgoing flow"),
        (process("start > g > t", "<eventBasedGateway id='g'/>"), "it leads to `t`, for which it cannot wait"),
        (process("start > t", &twice), "both catch the message `hello`"),
        (process("start > t", "<task id='t'/><task id='t'/>"), "another element has the same id"),
        (process("start > t", "<usertask id='t'/>"), "did you mean `userTask`?"),
        (process("start > t; start2 > t", ""), "only one start event"),
        (process("start > c", &catch("c", "<signalEventDefinition signalRef='alram'/>")), "the signal `alram`"),
        (process("start > end_off", &throw("end_off", "<cancelEventDefinition/>")), "must stand in a transaction"),
        (process("start > t", "<userTask id='t'><multiInstanceLoopCharacteristics/></userTask>"), "no collection"),
    ] {
        refused(CAMUNDA, &model, words);
        refused(FLOWABLE, &model, words);
    }
}

#[test]
fn each_engine_refuses_what_only_the_other_has() {
    let link = "<linkEventDefinition name='on'/>";
    refused(FLOWABLE, &process("start > from; to > w", &(throw("from", link) + &catch("to", link))), "no link events");
    refused(CAMUNDA, &process("start > free", "<adHocSubProcess id='free'/>"), "camunda7 cannot run");
}

#[test]
fn an_expression_that_does_not_parse_stops_camunda_at_once_and_flowable_when_it_is_reached() {
    let model = process("start > t > a ? ${n ==}", "");
    refused(CAMUNDA, &model, "`${n ==}` does not parse");
    model.passes_on(FLOWABLE, "start: p \n complete: t, rejected: true");
    model.sandbox(FLOWABLE).run(&["check"]).exits(1).says("does not parse");
}

#[test]
fn a_drawing_that_is_not_executable_is_no_error() {
    let sandbox = process("start > s", "<serviceTask id='s'/>").sandbox(CAMUNDA);
    sandbox.write("p.bpmn", sandbox.read("p.bpmn").replace("isExecutable='true'", "isExecutable='false'"));
    sandbox.run(&["check"]).exits(0).says("not executable");
}

#[test]
fn a_timer_that_cannot_start_its_process_is_refused() {
    let model = process("start > t", &format!("<startEvent id='start'>{}</startEvent>", timer("Date", "soon")));
    refused(CAMUNDA, &model, "`soon` does not parse");
    refused(FLOWABLE, &model, "`soon` does not parse");
}

#[test]
fn camunda_7_has_refusals_of_its_own() {
    let delegate = |field| format!("<serviceTask id='s' x:class='A'>{}</serviceTask>", extend(field));
    let rule = "<businessRuleTask id='s' x:decisionRef='d' x:decisionRefBinding='version'/>";
    let link = "<linkEventDefinition name='on'/>";
    let loose = "<diagram:BPMNDiagram xmlns:diagram='http://www.omg.org/spec/BPMN/20100524/DI'>\
        <diagram:BPMNPlane bpmnElement='p'><diagram:BPMNShape bpmnElement='gone'/></diagram:BPMNPlane></diagram:BPMNDiagram>";
    let undone = sub("s", "start2 > a", &event_sub("inside", true, COMPENSATE, "b", ""))
        + &boundary("undo", "s", true, COMPENSATE)
        + "<task id='h' isForCompensation='true'/>\n<association sourceRef='undo' targetRef='h'/>";
    for (model, words) in [
        (process("start > s", &delegate("<x:field name='to'/>")), "its field `to` has no value"),
        (
            process("start > s", &delegate("<x:field name='to' stringValue='a'><x:string>b</x:string></x:field>")),
            "two values",
        ),
        (process("start > s", rule), "decisionRefVersion"),
        (process("start > s", "<serviceTask id='s' x:decisionRef='d'/>"), "no implementation"),
        (process("start > s", &throw("s", "<messageEventDefinition x:class=''/>")), "no implementation"),
        (process("start > t", "\n<association sourceRef='t' targetRef='gone'/>"), "its targetRef `gone` is no element"),
        (process("start > t", "").declaring(loose), "its bpmnElement `gone` is no element"),
        (process("start > t", "").declaring("<import importType='a' location='b' namespace='c'/>"), "cannot import"),
        (
            process("start > s; to > w", &(sub("s", "start2 > from", &throw("from", link)) + &catch("to", link))),
            "in its scope",
        ),
        (process("start > s", &undone), "both catch compensation"),
    ] {
        refused(CAMUNDA, &model, words);
    }
}

#[test]
fn flowable_has_refusals_of_its_own() {
    let typed = |kind, content| format!("<serviceTask id='s' x:type='{kind}'>{}</serviceTask>", extend(content));
    for (task, words) in [
        ("<sendTask id='s' x:class='A'/>".to_owned(), "make it a service task"),
        (typed("send-event", "<x:systemChannel/>"), "it names no event"),
        (typed("dmn", "<x:field name='decisionTableReferenceKey' expression='${key}'/>"), "no `string` field"),
        (typed("Camel", ""), "lower case"),
        (typed("camel", "<x:mapException>A</x:mapException>"), "no errorCode"),
    ] {
        refused(FLOWABLE, &process("start > s", &task), words);
    }
    refused(FLOWABLE, &process("start > t", "").declaring("<message id='m' itemRef='gone'/>"), "no item `gone`");
}

#[test]
fn camunda_8_has_refusals_of_its_own() {
    let looping = |content: &str| {
        format!("<task id='s'><multiInstanceLoopCharacteristics>{content}</multiInstanceLoopCharacteristics></task>")
    };
    let twice = "<task id='s'/>".to_owned() + &boundary("one", "s", true, ERROR) + &boundary("two", "s", true, ERROR);
    for (elements, words) in [
        (catch("s", MESSAGE), "no correlation key"),
        (catch("s", &timer("Cycle", "R/PT1H")), "may have a cycle"),
        ("<eventBasedGateway id='s'/>".to_owned(), "fewer than two"),
        (format!("<scriptTask id='s'>{}</scriptTask>", extend("<x:script expression='=1'/>")), "no result variable"),
        (looping("<loopCardinality>2</loopCardinality>"), "no collection"),
        (looping(&extend("<x:loopCharacteristics inputCollection='=a' outputCollection='b'/>")), "both or neither"),
        (twice, "the same error"),
    ] {
        refused(ZEEBE, &process("start > s", &elements), words);
    }
}
