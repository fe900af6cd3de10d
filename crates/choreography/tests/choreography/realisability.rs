//! What `check` says of choreographies that participants cannot carry out.

use crate::support::*;

#[track_caller]
fn finds(model: &str, expected: &[&str]) {
    let found = findings(model);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, part)| found.contains(part)),
        "{found:#?}"
    );
}

const CHOICE: &str = r#"<exclusiveGateway id="x"/>"#;

#[test]
fn a_sender_must_have_part_in_the_message_before() {
    finds(&bpmn(&[&task("a", "AB"), &task("b", "CD")], "s a b e"), &["C cannot know that it is its turn to send `b`"]);
    finds(&bpmn(&[&task("a", "AB"), &task("b", "BC"), &task("c", "BD")], "s a b c e"), &[]);
}

#[test]
fn turns_are_followed_into_and_out_of_performed_choreographies() {
    let model = cdl(&format!(
        r#"<choreography name="Inner">{}</choreography>{}<perform choreographyName="Inner"/>{}"#,
        tell("b", "CD"),
        tell("a", "AB"),
        tell("c", "AB")
    ));
    finds(&model, &["C cannot know that it is its turn", "A cannot know that it is its turn"]);
}

#[test]
fn a_choice_needs_one_owner_unless_one_receiver_settles_the_race() {
    let tasks = [task("a", "AB"), task("yes", "AC"), task("no", "BC")].concat();
    finds(&bpmn(&[&tasks, CHOICE], "s a x yes e, x no e"), &["nobody owns the choice `x`"]);
    finds(&bpmn(&[&tasks, r#"<eventBasedGateway id="x"/>"#], "s a x yes e, x no e"), &[]);
}

#[test]
fn who_acts_differently_in_two_branches_must_be_told_them_apart() {
    let model = |second: &str| {
        let tasks = [task("go_1", "AB"), task(second, "AB"), task("left", "BC"), task("right", "BC")].concat();
        bpmn(&[&tasks, CHOICE], &format!("s x go_1 left e, x {second} right e"))
    };
    finds(&model("go_2"), &["B cannot see the choice `x`, so it cannot know whether to send `left`"]);
    finds(&model("stop"), &[]);
}

#[test]
fn one_who_has_asked_must_not_be_left_waiting_but_a_bystander_may_stay_out() {
    let tasks = [task("order", "AB"), task("ship", "BC"), task("confirm", "BA"), task("refuse", "BA")].concat();
    finds(&bpmn(&[&tasks, CHOICE], "s order x ship confirm e, x refuse e"), &[]);
    finds(
        &bpmn(&[&tasks, CHOICE], "s order x ship confirm refuse e, x e"),
        &["A cannot see the choice `x`, so it cannot know whether to wait for `confirm`"],
    );
}

#[test]
fn a_join_in_one_branch_is_no_short_cut() {
    let tasks =
        [task("p", "AB"), task("q", "AC"), task("r", "AB"), task("z", "AC"), task("y", "AB"), task("w", "BA")].concat();
    let gateways = r#"<parallelGateway id="f"/><parallelGateway id="j"/><exclusiveGateway id="m"/>"#;
    finds(&bpmn(&[&tasks, CHOICE, gateways], "s x f p j z m y w e, f q j, x r m"), &[]);
}

#[test]
fn a_guard_that_both_can_evaluate_needs_no_message() {
    let model = |sent: &str| {
        let order =
            interaction("order", "AB", &format!(r#"<exchange><send {sent}/><receive variable="v"/></exchange>"#));
        cdl(&format!(
            r#"{order}<choice><workunit guard="$v/@rush">{}</workunit>{}</choice>"#,
            tell("pay", "AB"),
            tell("bill", "BA")
        ))
    };
    finds(&model(r#"variable="v""#), &[]);
    finds(&model(""), &["nobody owns the choice"]);
}

#[test]
fn a_task_that_nothing_leads_to_is_named() {
    finds(&bpmn(&[&task("a", "AB"), &task("lost", "AB")], "s a e"), &["`lost` is never reached"]);
}
