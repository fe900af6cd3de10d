//! Compensation and transactions.

use super::sketch::*;

/// The handler `undo_TASK`, with the event and the association that tie it to the task.
fn undone(task: &str, handler: &str) -> String {
    let event = boundary(&format!("on_{task}"), task, true, COMPENSATE);
    format!("{event}{handler}\n<association id='to_{task}' sourceRef='on_{task}' targetRef='undo_{task}'/>\n")
}

fn by_hand(task: &str) -> String {
    undone(task, &format!("<userTask id='undo_{task}' isForCompensation='true'/>"))
}

fn logged(task: &str) -> String {
    undone(task, &format!("<serviceTask id='undo_{task}' isForCompensation='true' x:expression='{}'/>", log(task)))
}

#[test]
fn what_has_completed_is_undone_once_and_the_latest_first() {
    let elements = logged("a") + &logged("b") + &logged("c") + &throw("undo", COMPENSATE) + &throw("again", COMPENSATE);
    process("start > a > b > undo > again > c", &elements)
        .passes("start: p, with: {log: ''} \n complete: a \n complete: b \n expect: {vars: {log: ba}}");
}

#[test]
fn only_camunda_waits_for_the_handlers() {
    process("start > a > undo > w", &(by_hand("a") + &throw("undo", COMPENSATE)))
        .passes_on(CAMUNDA, "start: p \n complete: a \n expect: {waiting_at: [undo_a]} \n complete: undo_a \n expect: {waiting_at: [w]}")
        .passes_on(FLOWABLE, "start: p \n complete: a \n expect: {waiting_at: [undo_a, w]}");
}

#[test]
fn a_finished_sub_process_is_undone_with_the_variables_that_it_had() {
    let mapping = extend("<x:inputOutput><x:inputParameter name='room'>12</x:inputParameter></x:inputOutput>");
    let inner = format!("<subProcess id='inner'>{mapping}{}</subProcess>", flow("start2 > a", &by_hand("a")));
    process("start > inner > undo", &(inner + &throw("undo", COMPENSATE)))
        .passes_on(CAMUNDA, "start: p \n complete: a \n expect: {task: {id: undo_a, vars: {room: '12'}}}");
}

#[test]
fn a_cancelled_transaction_undoes_its_work_and_leaves_by_its_boundary_event() {
    let cancel = "<cancelEventDefinition/>";
    let content = flow("start2 > a > end_cancel", &(logged("a") + &throw("end_cancel", cancel)));
    process(
        "start > deal > done; off > w",
        &format!("<transaction id='deal'>{content}</transaction>{}", boundary("off", "deal", true, cancel)),
    )
    .passes("start: p, with: {log: ''} \n complete: a \n expect: {waiting_at: [w], vars: {log: a}}");
}

#[test]
fn in_flowable_undoing_a_sub_process_does_not_reach_those_inside_it() {
    let inner = sub("inner", "start3 > b", &logged("b"));
    let outer = sub("outer", "start2 > a > inner", &(logged("a") + &inner));
    let steps = "start: p, with: {log: ''} \n complete: a \n complete: b";
    process("start > outer > undo > w", &(outer + &throw("undo", COMPENSATE)))
        .passes_on(CAMUNDA, &format!("{steps} \n expect: {{vars: {{log: ba}}}}"))
        .passes_on(FLOWABLE, &format!("{steps} \n expect: {{vars: {{log: a}}}}"));
}
