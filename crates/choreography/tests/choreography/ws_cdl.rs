//! WS-CDL's activities, state, exceptions and time.

use crate::support::*;
use runthrough_core::*;

/// A sends `order`, which B keeps in `v`.
fn order() -> String {
    interaction("order", "AB", r#"<exchange><send/><receive variable="cdl:getVariable('v','','')"/></exchange>"#)
}

fn unit(attributes: &str, body: &str) -> String {
    format!("<workunit {attributes}>{body}</workunit>")
}

fn assign(role: &str, variable: &str, expression: &str) -> String {
    format!(
        r#"<assign roleType="{role}"><copy><source expression="{expression}"/><target variable="cdl:getVariable('{variable}','','')"/></copy></assign>"#
    )
}

fn approval() -> String {
    let small = unit(r#"guard="cdl:getVariable('v','','//@sum','B') &lt; 10""#, &tell("yes", "BA"));
    cdl(&format!("<sequence>{}<choice>{small}{}</choice></sequence>", order(), tell("no", "BA")))
}

#[test]
fn a_guard_binds_only_the_holder_of_its_variables() {
    plays(
        &approval(),
        &["B?order<o sum='5'/>; -B!no; B!yes", "B?order<o sum='50'/>; -B!yes; B!no", "A!order<o sum='5'/>; A?no"],
    );
}

#[test]
fn with_state_off_or_no_content_messages_alone_choose() {
    Talk::with_state(&load(&approval()), false).plays("B?order<o sum='5'/>; B!no");
    plays(&approval(), &["B?order; B!no", "B?order; B!yes"]);
}

#[test]
fn plain_values_serve_as_attributes_and_as_elements() {
    for path in ["//@sum", "/message/tns:sum/text()", "sum"] {
        let platform = load(&approval().replace("//@sum", path));
        let mut talk = Talk::new(&platform);
        let content = Value::map([("sum", 5.into())].into_iter().collect());
        let event = Exchange {
            direction: Direction::Receive,
            participant: "B".into(),
            operation: "order".into(),
            content,
            ..Default::default()
        };
        talk.deliver(event).unwrap();
        talk.plays("-B!no; B!yes");
    }
}

#[test]
fn prefixes_in_paths_stand_for_namespaces() {
    let model = approval().replace("//@sum", "//tns:sum");
    plays(
        &model,
        &[
            "B?order<x:o xmlns:x='urn:m'><x:sum>5</x:sum></x:o>; -B!no",
            "B?order<o xmlns='urn:other'><sum>5</sum></o>; -B!yes",
        ],
    );
}

#[test]
fn a_counter_ends_its_loop() {
    let body =
        format!("<sequence>{}{}</sequence>", tell("ping", "AB"), assign("A", "w", "cdl:getVariable('w','','') + 1"));
    let looping = unit(r#"guard="cdl:getVariable('w','','') &lt; 3" repeat="true()""#, &body);
    let model = cdl(&format!("<sequence>{}{looping}{}</sequence>", assign("A", "w", "0"), tell("done", "AB")));
    plays(&model, &["A!ping; A!ping; -A!done; A!ping; -A!ping; A!done", "B?done"]);
}

#[test]
fn a_repeating_branch_of_a_choice_does_not_reopen_the_choice() {
    let model = cdl(&format!(
        "<choice>{}{}</choice>",
        unit(r#"guard="true" repeat="cdl:getVariable('v','','')""#, &tell("a", "AB")),
        tell("b", "AB")
    ));
    Talk::with_state(&load(&model), false).plays("A!a; A!a; -A!b");
}

#[test]
fn an_assigned_element_can_be_searched_again() {
    let item =
        unit(r#"guard="cdl:getVariable('w','','')/tns:no = cdl:getVariable('v','','/*/@no')""#, &tell("same", "BA"));
    let model = cdl(&[order(), assign("B", "w", "cdl:getVariable('v','','//tns:item')"), item].concat());
    let sent = |no| format!("B?order<x:o xmlns:x='urn:m' no='1'><x:item><x:no>{no}</x:no></x:item></x:o>");
    plays(&model, &[&(sent(1) + "; B!same"), &(sent(2) + "; -B!same")]);
}

#[test]
fn a_blocking_workunit_waits_for_its_variable() {
    let waiting = unit(r#"block="true" guard="cdl:isVariableAvailable('v','B')""#, &tell("ship", "BC"));
    plays(&cdl(&format!("<parallel>{waiting}{}</parallel>", order())), &["-B!ship; B?order; B!ship", "C?ship"]);
}

#[test]
fn each_role_tests_its_own_part_of_a_globalized_trigger() {
    let guarded = unit(r#"guard="cdl:globalizedTrigger('false()','A','true()','B')""#, &tell("x", "AB"));
    plays(
        &cdl(&[tell("hello", "AB"), guarded, tell("bye", "AB")].concat()),
        &["A!hello; -A!x; A!bye; B?hello; -B?bye; B?x"],
    );
}

#[test]
fn guards_read_the_clock() {
    let after =
        |guard: &str| cdl(&(tell("a", "AB") + &unit(&format!(r#"block="true" guard="{guard}""#), &tell("b", "AB"))));
    plays(&after("cdl:hasDurationPassed('PT10M')"), &["+PT1H; A!a; +PT9M; -A!b; +PT1M; A!b"]);
    plays(&after("cdl:hasDeadlinePassed('2030-01-08T00:00:00Z')"), &["A!a; +PT14H; -A!b; +PT1H; A!b"]);
    plays(&after("cdl:getCurrentDate() = '2030-01-07'"), &["A!a; A!b", "+P1D; A!a; -A!b"]);
}

fn handled(cause: &str) -> String {
    let ask = interaction(
        "check",
        "BC",
        &format!(
            r#"<exchange/><exchange action="respond"/><exchange action="respond" faultName="Bad"><receive causeException="{cause}"/></exchange>"#
        ),
    );
    let handlers = unit("", &tell("sorry", "BA"))
        + &unit(r#"guard="cdl:hasExceptionOccurred('tns:Unknown')""#, &tell("who", "BA"));
    cdl(&format!(
        "<sequence>{}{ask}{}</sequence><exceptionBlock>{handlers}</exceptionBlock>",
        order(),
        tell("done", "BA")
    ))
}

#[test]
fn an_exception_leaves_the_main_flow_for_the_handler_that_names_it() {
    let start = "B?order; -B!who; B!check; ";
    plays(
        &handled("Unknown"),
        &[&format!("{start}B?check^Bad; -B!done; -B!sorry; B!who"), &format!("{start}B?check; -B!who; B!done")],
    );
    plays(&handled("Other"), &["B?order; B!check; B?check^Bad; -B!who; B!sorry"]);
}

#[test]
fn who_never_sees_the_cause_follows_into_the_handler() {
    plays(&handled("Unknown"), &["-A?who; A!order; A?who; -A?done", "A!order; A?done"]);
}

#[test]
fn an_unhandled_exception_fails_the_event_that_raises_it() {
    let platform = load(&cdl(&interaction("a", "AB", r#"<exchange><receive causeException="Boom"/></exchange>"#)));
    assert!(
        Talk::new(&platform).plays("A!a").refusal("B?a").contains("raises the exception Boom, which nothing handles")
    );
}

#[test]
fn an_exception_passes_to_the_enclosing_choreography() {
    let inner = interaction("a", "AB", r#"<exchange><receive causeException="Boom"/></exchange>"#);
    let model = cdl(&format!(
        r#"<choreography name="Inner">{inner}</choreography><sequence><perform choreographyName="tns:Inner"/>{}</sequence>
        <exceptionBlock>{}</exceptionBlock>"#,
        tell("next", "BA"),
        unit("", &tell("sorry", "BA"))
    ));
    plays(&model, &["B?a; -B!next; B!sorry"]);
}

fn timed(handlers: &str) -> String {
    let exchanges = r#"<exchange/><exchange action="respond"/><timeout time-to-complete="PT5M" fromRoleTypeRecordRef="late"/>
        <record name="late" when="timeout" causeException="TooLate"><source expression="'late'"/><target variable="w"/></record>"#;
    cdl(&(interaction("ask", "AB", exchanges) + handlers))
}

#[test]
fn a_timeout_runs_its_records_and_raises() {
    let guard = r#"guard="cdl:hasExceptionOccurred('TooLate') and cdl:getVariable('w','','') = 'late'""#;
    let model = timed(&format!("<exceptionBlock>{}</exceptionBlock>", unit(guard, &tell("cancel", "AB"))));
    plays(
        &model,
        &[
            "+PT1H; A!ask; +PT4M; -A!cancel; A?ask; +PT1H; -A!cancel",
            "A!ask; B?ask; +PT5M; -A?ask; -B!ask; A!cancel; B?cancel",
        ],
    );
}

#[test]
fn a_timeout_that_nothing_handles_fails_the_elapsed_time() {
    plays(&timed(""), &["A!ask; -+PT5M; -A?ask", "A!ask; A?ask; +PT5M"]);
}

#[test]
fn a_bound_variable_is_shared_with_the_performed_choreography() {
    let inner = interaction("quote", "AB", r#"<exchange><receive variable="free"/></exchange>"#);
    let model = cdl(&format!(
        r#"<choreography name="Inner"><variableDefinitions><variable name="free" free="true"/></variableDefinitions>{inner}</choreography>
        <perform choreographyName="Inner"><bind><this variable="cdl:getVariable('v','','')"/><free variable="cdl:getVariable('free','','')"/></bind></perform>{}"#,
        unit(r#"guard="cdl:getVariable('v','','//@ok') = 'y'""#, &tell("go", "BA"))
    ));
    plays(&model, &["B?quote<q ok='y'/>; B!go", "B?quote<q ok='n'/>; -B!go"]);
}

#[test]
fn a_perform_that_does_not_block_runs_beside_what_follows() {
    let model = |block: &str| {
        let done = unit(r#"block="true" guard="cdl:hasChoreographyCompleted('Inner')""#, &tell("c", "AB"));
        cdl(&format!(
            r#"<choreography name="Inner">{}</choreography><perform choreographyName="Inner" block="{block}"/>{}{done}"#,
            tell("a", "AB"),
            tell("b", "AB")
        ))
    };
    plays(&model("false"), &["A!b; -A!c; A!a; A!c"]);
    plays(&model("true"), &["-A!b; A!a; A!b; A!c"]);
}

#[test]
fn one_finalizer_runs_after_a_success() {
    let finalizer = |name: &str| format!(r#"<finalizerBlock name="{name}">{}</finalizerBlock>"#, tell(name, "AB"));
    let finalize = |name: &str| format!(r#"<finalize choreographyName="Inner" finalizerName="{name}"/>"#);
    let model = cdl(&format!(
        r#"<choreography name="Inner">{}{}{}</choreography><perform choreographyName="Inner"/><choice>{}{}</choice>{}{}"#,
        tell("book", "AB"),
        finalizer("confirm"),
        finalizer("cancel"),
        finalize("confirm"),
        finalize("cancel"),
        finalize("cancel"),
        tell("z", "AB"),
    ));
    plays(&model, &["-A!confirm; A!book; -A!z; A!confirm; -A!cancel; A!z", "A!book; A!cancel; -A!cancel; A!z"]);
}

#[test]
fn a_completion_condition_ends_a_choreography_early() {
    let inner = format!(
        r#"<choreography name="Inner" complete="cdl:getVariable('v','','//@stop') = 'y'">{}{}</choreography>"#,
        order(),
        tell("more", "BA")
    );
    let model = cdl(&format!(r#"{inner}<perform choreographyName="Inner"/>{}"#, tell("z", "BA")));
    plays(&model, &["B?order<o stop='y'/>; -B!more; B!z", "B?order<o stop='n'/>; -B!z; B!more; B!z"]);
}

#[test]
fn recursion_counts_its_depth_and_a_tail_call_has_none() {
    let recursive = |after: &str| {
        let again = format!(r#"<sequence>{}<perform choreographyName="R"/>{after}</sequence>"#, tell("open", "AB"));
        cdl(&format!(
            r#"<choreography name="R"><choice>{again}{}</choice></choreography><perform choreographyName="R"/>{}"#,
            tell("mid", "AB"),
            tell("z", "AB")
        ))
    };
    plays(&recursive(&tell("close", "AB")), &["A!open; A!open; A!mid; A!close; -A!z; A!close; -A!close; A!z"]);
    plays(&recursive(""), &[&("A!open; ".repeat(500) + "A!mid; A!z")]);
}

#[test]
fn endless_silent_work_is_a_fault() {
    let platform = load(&cdl(&(tell("a", "AB") + &unit(r#"guard="true()" repeat="true()""#, "<noAction/>"))));
    assert_eq!(Talk::new(&platform).event("A!a").unwrap_err().kind, FaultKind::Limit);
}

#[test]
fn an_unreadable_guard_stops_only_runs_that_evaluate_it() {
    for guard in ["credit is good", "creditIsGood", "cdl:getVariable('nope','','')", "cdl:guess()", &"(".repeat(2000)] {
        let model = cdl(&(tell("a", "AB") + &unit(&format!(r#"guard="{guard}""#), &tell("b", "AB"))));
        assert!(findings(&model)[0].contains("cannot be evaluated"), "{guard}");
        let platform = load(&model);
        assert_eq!(Talk::new(&platform).event("A!a").unwrap_err().kind, FaultKind::Unsupported);
        Talk::with_state(&platform, false).plays("A!a; A!b");
    }
}

#[test]
fn a_scenario_can_ask_about_the_roots_variables() {
    let platform = load(&approval());
    let mut talk = Talk::new(&platform);
    talk.plays("B?order<o sum='5'/>");
    assert_eq!(talk.engine.evaluate(ROOT.scope(), "$v/@sum * 2 = 10"), Ok(true.into()));
    assert!(talk.engine.evaluate(ROOT.scope(), "not($w)").is_err());
}

#[test]
fn unknown_references_are_errors_with_a_position() {
    for (body, expected) in [
        (tell("a", "AZ"), "there is no roleType `Z`"),
        (r#"<perform choreographyName="Mian"/>"#.into(), "did you mean `Main`?"),
        (interaction("a", "AB", r#"<exchange informationType="T"/>"#), "there is no informationType `T`"),
        (interaction("a", "AB", r#"<exchange><send variable="x"/></exchange>"#), "there is no variable `x`"),
        (interaction("a", "AB", r#"<exchange action="reply"/>"#), "`action` is `reply`"),
        (r#"<finalize choreographyName="Main"/>"#.into(), "none of the finalizers"),
        ("<loop/>".into(), "`loop` is not an activity"),
    ] {
        let found = findings(&cdl(&body));
        assert!(found.len() == 1 && !found[0].starts_with("model: ") && found[0].contains(expected), "{found:?}");
    }
}
