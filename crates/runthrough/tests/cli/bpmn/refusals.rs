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
