//! BPMN's tasks, gateways, loops, calls and events.

use crate::support::*;
use runthrough_core::FaultKind;

fn timer(id: &str, duration: &str) -> String {
    format!(
        r#"<intermediateCatchEvent id="{id}"><timerEventDefinition><timeDuration>{duration}</timeDuration></timerEventDefinition></intermediateCatchEvent>"#
    )
}

#[test]
fn monitors_are_independent_and_a_refused_event_changes_nothing() {
    let model = bpmn(&[&task("a", "AB"), &task("b", "BC"), &task("c", "BA")], "s a b c e");
    plays(&model, &["A!a; B?a; -B!c; A?c; B!b; B!c; C?b"]);
}

#[test]
fn a_diagram_is_played_once_unless_sessions_are_named() {
    plays(&bpmn(&[&task("a", "AB")], "s a e"), &["A!a; -A!a", "A!a@1; A!a@2; A!a@1"]);
}

#[test]
fn a_refusal_lists_what_could_have_happened() {
    let model = bpmn(
        &[&task("a", "AB"), r#"<exclusiveGateway id="x"/>"#, &task("yes", "BA"), &task("no", "BA")],
        "s a x yes e, x no e",
    );
    let platform = load(&model);
    let refusal = Talk::new(&platform).plays("B?a").refusal("B?a");
    assert_eq!(refusal, "B cannot receive a here; it could send yes to A, or send no to A");
}

#[test]
fn the_reply_of_a_two_way_task_comes_second_even_if_listed_first() {
    let task = r#"<messageFlow id="back" sourceRef="B" targetRef="A"/><messageFlow id="forth" sourceRef="A" targetRef="B"/>
        <choreographyTask id="t" name="ask&#10;twice" initiatingParticipantRef="A">
        <messageFlowRef>back</messageFlowRef><messageFlowRef>tns:forth</messageFlowRef></choreographyTask>"#;
    plays(&bpmn(&[task], "s t e"), &["-B!ask twice; B?ask twice; B!ask twice; A!t; A?back"]);
}

#[test]
fn interfaces_give_operations_types_and_faults() {
    let types = r#"<itemDefinition id="i1" structureRef="m:Order"/><message id="m1" itemRef="i1"/>
        <itemDefinition id="i2" structureRef="m:Sorry"/><message id="m2" itemRef="i2"/><error id="oops" errorCode="SoldOut" structureRef="i2"/>
        <interface id="shop"><operation name="buy"><inMessageRef>m1</inMessageRef><errorRef>oops</errorRef></operation></interface>"#;
    let tasks = r#"<messageFlow id="f1" sourceRef="A" targetRef="B" messageRef="m1"/><messageFlow id="f2" sourceRef="B" targetRef="A" messageRef="m2"/>
        <choreographyTask id="t" name="Task"><messageFlowRef>f1</messageFlowRef><messageFlowRef>f2</messageFlowRef></choreographyTask>"#;
    let model = definitions(&(choreography(&[tasks], "s t e") + types))
        .replace(r#"name="B"/>"#, r#"name="B"><interfaceRef>shop</interfaceRef></participant>"#);
    plays(&model, &["-B?Task; -B?buy:Sorry; B?buy:Order; -B!buy:Sorry; -B!buy^Other; B!buy^SoldOut", "B?:Order"]);
}

#[test]
fn joins_need_not_match_forks() {
    let gateways = r#"<parallelGateway id="j1"/><parallelGateway id="j2"/>"#;
    let tasks = ["a", "b", "c", "x", "y"].map(|id| task(id, "AB")).concat();
    let model = bpmn(&[&tasks, gateways], "s a j1 x, s b j1, b j2 y, s c j2");
    plays(&model, &["A!a; -A!x; A!c; -A!y; A!b; A!y; A!x"]);
}

#[test]
fn an_inclusive_join_waits_for_the_branches_that_were_taken() {
    let gateways = r#"<inclusiveGateway id="i"/><inclusiveGateway id="j"/>"#;
    let tasks = ["a", "a2", "b", "c", "z"].map(|id| task(id, "AB")).concat();
    let model = bpmn(&[&tasks, gateways], "s i a a2 j z e, i b j, i c j");
    plays(&model, &["-A!z; A!b; A!z; -A!z; -A!a", "A!c; A!a; -A!z; A!b; A!a2; A!z"]);
}

#[test]
fn conditional_flows_from_a_task_are_optional_and_plain_ones_are_not() {
    let maybe = r#"<sequenceFlow id="f" sourceRef="a" targetRef="maybe"><conditionExpression>x</conditionExpression></sequenceFlow>"#;
    let platform = load(&bpmn(&[&task("a", "AB"), &task("maybe", "AB"), &task("must", "AB"), maybe], "s a must"));
    assert!(Talk::new(&platform).plays("B?a; B?must").left_open().is_empty());
    assert_eq!(Talk::new(&platform).plays("B?a; B?maybe").left_open().len(), 1);
}

#[test]
fn loops_run_once_or_more() {
    let sub = |kind: &str| {
        let inner = task("ask", "AB") + &task("reply", "BA") + &flows("ask reply");
        bpmn(
            &[&format!(r#"<subChoreography id="sub" loopType="{kind}">{inner}</subChoreography>"#), &task("z", "AB")],
            "s sub z e",
        )
    };
    for kind in ["Standard", "MultiInstanceSequential"] {
        plays(&sub(kind), &["-A!z; A!ask; -A!ask; A?reply; A!ask; -A!z; A?reply; A!z; -A!ask"]);
    }
    let many = ["A!ask; ".repeat(20), "-A!z; A?reply; ".repeat(20), "-A?reply; A!z".into()].concat();
    plays(&sub("MultiInstanceParallel"), &[&many, "-A!z"]);
}

#[test]
fn a_task_with_one_of_several_participants_may_repeat() {
    let model = bpmn(&[&task("a", "AB")], "s a e")
        .replace(r#"name="B"/>"#, r#"name="B"><participantMultiplicity maximum="2"/></participant>"#);
    plays(&model, &["A!a; A!a; A!a; B#1?a; B#2?a"]);
}

#[test]
fn a_fork_in_a_silent_loop_makes_as_many_tokens_as_events_ask_for() {
    let model =
        bpmn(&[r#"<exclusiveGateway id="x"/><parallelGateway id="p"/>"#, &task("a", "AB")], "s x p x, p a, x e");
    plays(&model, &[&["B?a"; 50].join(";")]);
}

#[test]
fn a_call_runs_in_place_with_its_participants_recast() {
    let called = format!(
        r#"<choreography id="pay"><participant id="X" name="Payer"/><participant id="Y" name="Payee"/>{}</choreography>"#,
        task("pay_1", "XY")
    );
    let call = |id: &str, payer: &str| {
        format!(
            r#"<callChoreography id="{id}" calledChoreographyRef="pay"><participantAssociation innerParticipantRef="X" outerParticipantRef="{payer}"/>
            <participantAssociation innerParticipantRef="Y" outerParticipantRef="B"/></callChoreography>"#
        )
    };
    let model = definitions(&(choreography(&[&call("c1", "A"), &call("c2", "C")], "s c1 c2 e") + &called));
    plays(&model, &["A!pay; -A!pay; C!pay; B?pay; B?pay; -B?pay"]);
}

#[test]
fn a_timer_holds_the_flow_until_its_time() {
    plays(
        &bpmn(&[&task("a", "AB"), &timer("t", "PT1H"), &task("b", "AB")], "s a t b e"),
        &["+PT5H; A!a; +PT59M; -A!b; +PT1M; A!b"],
    );
}

#[test]
fn at_an_event_based_gateway_a_message_races_a_timer() {
    let elements = [
        &task("ask", "AB"),
        r#"<eventBasedGateway id="g"/>"#,
        &task("reply", "BA"),
        &timer("t", "P1D"),
        &task("remind", "AC"),
        &task("thank", "AC"),
    ];
    let model = bpmn(&elements, "s ask g reply thank e, g t remind e");
    plays(&model, &["A!ask; -A!remind; A?reply; +P2D; -A!remind; A!thank", "A!ask; +P1D; -A?reply; A!remind"]);
    // C does not know when the timer began, so either may come late.
    plays(&model, &["-C?remind; +P3D; C?thank", "+P1D; C?remind"]);
}

#[test]
fn a_boundary_timer_interrupts_a_sub_choreography() {
    let sub = format!(
        r#"<subChoreography id="sub">{}{}{}</subChoreography>"#,
        task("b", "AB"),
        task("c", "BA"),
        flows("b c")
    );
    let boundary = timer("t", "PT1H")
        .replace("intermediateCatchEvent", "boundaryEvent")
        .replace(r#"id="t""#, r#"id="t" attachedToRef="sub""#);
    let model = bpmn(&[&task("a", "AB"), &sub, &boundary, &task("cancel", "AB")], "s a sub e, t cancel");
    plays(&model, &["A!a; A!b; +PT1H; -A?c; A!cancel", "A!a; A!b; A?c; +PT1H; -A!cancel"]);
}

#[test]
fn a_terminate_event_ends_the_other_branches_for_those_who_see_it() {
    let stop = r#"<endEvent id="stop"><terminateEventDefinition/></endEvent>"#;
    plays(&bpmn(&[&task("a", "AB"), &task("b", "AC"), stop], "s a stop, s b e"), &["A!b; A!a", "A!a; -A!b; C?b"]);
}

#[test]
fn elements_that_an_editor_has_saved_in_a_process_still_belong_to_the_flow() {
    let process = format!(r#"<process id="p">{}<endEvent id="stray"/>{}</process>"#, task("b", "AB"), flows("b stray"));
    plays(&definitions(&(choreography(&[&task("a", "AB")], "s a b") + &process)), &["-A!b; A!a; A!b"]);
}

#[test]
fn a_boundary_event_that_is_saved_in_a_process_still_waits_on_its_task() {
    let boundary = timer("t", "PT1H")
        .replace("intermediateCatchEvent", "boundaryEvent")
        .replace(r#"id="t""#, r#"id="t" attachedToRef="a""#);
    let process = format!(r#"<process id="p">{boundary}<endEvent id="stray"/></process>"#);
    let model = choreography(&[&task("a", "AB"), &task("late", "AB")], "s a stray, t late") + &process;
    plays(&definitions(&model), &["-A!late; +PT1H; A!late"]);
}

#[test]
fn link_events_carry_the_token() {
    let links = r#"<intermediateThrowEvent id="out"><linkEventDefinition name="L"/></intermediateThrowEvent>
        <intermediateCatchEvent id="in"><linkEventDefinition name="L"/></intermediateCatchEvent>"#;
    plays(&bpmn(&[&task("a", "AB"), &task("b", "AB"), links], "s a out, in b e"), &["-A!b; A!a; A!b"]);
}

#[test]
fn correlation_keys_tell_sessions_apart() {
    let key = r#"<correlationKey id="k"><correlationPropertyRef>no</correlationPropertyRef></correlationKey>
        <messageFlow id="f1" sourceRef="A" targetRef="B" messageRef="m"/><messageFlow id="f2" sourceRef="B" targetRef="A" messageRef="m"/>
        <choreographyTask id="t" initiatingParticipantRef="A"><messageFlowRef>f1</messageFlowRef><messageFlowRef>f2</messageFlowRef></choreographyTask>"#;
    let property = r#"<message id="m"/><correlationProperty id="no"><correlationPropertyRetrievalExpression messageRef="m">
        <messagePath>/m/@no</messagePath></correlationPropertyRetrievalExpression></correlationProperty>"#;
    let model = definitions(&(choreography(&[key], "s t e") + property));
    plays(
        &model,
        &["A!t<m no='1'/>; A!t<m no='2'/>; -A?t<m no='3'/>; A?t<m no='2'/>; -A?t<m no='2'/>; A?t<m no='1'/>"],
    );
}

#[test]
fn an_endless_loop_of_others_leaves_a_parallel_branch_alone() {
    plays(&bpmn(&[&task("a", "AB"), &task("x", "CD"), &task("y", "DC")], "s a e, s x y x"), &["A!a; C!x; C?y; C!x"]);
}

#[test]
fn forty_parallel_choices_do_not_multiply_the_states() {
    let branch =
        |n| format!(r#"<exclusiveGateway id="x{n}"/><exclusiveGateway id="m{n}"/>{}"#, task(&format!("t{n}"), "BA"));
    let paths: String = (0..40).map(|n| format!("s x{n} t{n} m{n} j, x{n} m{n},")).collect();
    let elements = (0..40).map(branch).collect::<String>() + r#"<parallelGateway id="j"/>"# + &task("z", "AB");
    plays(&bpmn(&[&elements], &(paths + "j z e")), &["A?t7; A?t39; -A?t7; A?t0; A!z; -A?t1"]);
}

#[test]
fn too_many_states_are_a_fault_and_not_a_verdict() {
    let tasks: String = (0..40).map(|n| task(&format!("t{n}"), "AB")).collect();
    let paths: String = (0..40).map(|n| format!("i t{n},")).collect();
    let platform = load(&bpmn(&[&tasks, r#"<inclusiveGateway id="i"/>"#], &(paths + "s i")));
    assert_eq!(Talk::new(&platform).event("A!t1").unwrap_err().kind, FaultKind::Limit);
}

#[test]
fn coverage_holds_only_what_is_certain() {
    let gateways = r#"<exclusiveGateway id="x"/>"#;
    let tasks =
        [task("a", "AB"), task("same_1", "BA"), task("same_2", "BA"), task("y", "BA"), task("z", "BA")].concat();
    let platform = load(&bpmn(&[&tasks, gateways], "s a x same_1 y e, x same_2 z e"));
    let mut talk = Talk::new(&platform);
    talk.plays("A!a; B?a; B!same; A?same");
    assert_eq!(talk.covered(), ["s", "s-a", "a", "x", "a-x"]);
    talk.plays("B!z; A?z");
    assert_eq!(talk.covered()[5..], ["same_2", "same_2-z", "x-same_2", "z", "e", "z-e"]);
}

#[test]
fn broken_diagrams_are_refused_with_their_line() {
    for (elements, paths, expected) in [
        ("", "s nowhere", "there is no element with the id `nowhere`"),
        (r#"<userTask id="u"/>"#, "", "a `userTask` cannot stand in a choreography"),
        (r#"<choreographyTask id="t"/>"#, "", "does not say who sends to whom"),
        (r#"<callChoreography id="c" calledChoreographyRef="gone"/>"#, "", "no choreography with the id `gone`"),
        (r#"<endEvent id="s"/>"#, "", "the id `s` is already used"),
    ] {
        let found = findings(&bpmn(&[elements], paths));
        assert!(found.len() == 1 && found[0].starts_with("model:1:") && found[0].contains(expected), "{found:?}");
    }
}
