//! pi4soa's spelling of WS-CDL.

use crate::support::*;
use runthrough_core::{Direction, Exchange, Outcome};

/// A rider and a shop; the variables are the shop's channel, `booking` and `tries`.
fn cdm(content: &str) -> String {
    format!(
        r#"<org.pi4soa.cdl:Package xmlns:org.pi4soa.cdl="http:///org/pi4soa/cdl.ecore" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="Hire">
        <typeDefinitions><nameSpaces prefix="h" uRI="urn:hire"/>
        <informationTypes name="T0" elementName="h:Booking"/><informationTypes name="T1" typeName="" elementName="h:Sorry"/>
        <roleTypes name="Rider"/><roleTypes name="Shop"/>
        <relationshipTypes firstRoleType="//@typeDefinitions/@roleTypes.1" secondRoleType="//@typeDefinitions/@roleTypes.0"/>
        <participantTypes name="Rider" roleTypes="//@typeDefinitions/@roleTypes.0"/><participantTypes name="h:Shop" roleTypes="//@typeDefinitions/@roleTypes.1"/>
        <channelTypes roleType="//@typeDefinitions/@roleTypes.1"/></typeDefinitions>
        <choreographies name="Main" root="true"><participantDefinitions name="Depot" roleTypes="//@typeDefinitions/@roleTypes.1"/>
        <variableDefinitions name="c" type="//@typeDefinitions/@channelTypes.0"/><variableDefinitions name="booking"/><variableDefinitions name="tries"/>
        {content}</choreographies></org.pi4soa.cdl:Package>"#
    )
}

fn activity(kind: &str, attributes: &str, content: &str) -> String {
    format!(r#"<activities xsi:type="org.pi4soa.cdl:{kind}" {attributes}>{content}</activities>"#)
}

fn exchange(operation: &str, attributes: &str, details: &str) -> String {
    let references = r#"channelVariable="//@choreographies.0/@variableDefinitions.0" relationship="//@typeDefinitions/@relationshipTypes.0""#;
    activity(
        "Interaction",
        &format!(r#"operation="{operation}" {references} {attributes}"#),
        &format!("<exchangeDetails {details}/>"),
    )
}

fn book() -> String {
    exchange(
        "book",
        "",
        r#"type="//@typeDefinitions/@informationTypes.0" receiveVariable="//@choreographies.0/@variableDefinitions.1""#,
    )
}

#[test]
fn direction_follows_from_the_channel_and_the_action() {
    let model =
        cdm(&[book(), exchange("book", "", r#"action="Respond""#), exchange("ready", "", r#"action="Notify""#)]
            .concat());
    plays(&model, &["-Shop!book; Rider!book; Shop?book; Shop!book; Shop!ready; Rider?book; Rider?ready"]);
}

#[test]
fn types_count_with_their_namespace_and_responses_with_their_flag() {
    let platform = load(&cdm(&book()));
    let refusal = |message_type: &str, response| {
        let (participant, operation) = ("Rider".into(), "book".into());
        let event = Exchange {
            direction: Direction::Send,
            participant,
            operation,
            message_type: Some(message_type.into()),
            response,
            ..Default::default()
        };
        match Talk::new(&platform).deliver(event).unwrap() {
            Outcome::Refused(refusal) => refusal.reason,
            _ => String::new(),
        }
    };
    assert_eq!(refusal("{urn:hire}Booking", Some(false)), "");
    assert!(refusal("T0", None).contains("cannot send book(T0)"));
    assert!(refusal("{urn:other}Booking", None).contains("the model has {urn:hire}Booking"));
    assert!(refusal("Booking", Some(true)).contains("it is a request"));
}

#[test]
fn a_fault_needs_no_name_where_its_type_tells_it_from_the_response() {
    let sorry =
        exchange("book", "", r#"action="Respond" faultName="SoldOut" type="//@typeDefinitions/@informationTypes.1""#);
    let never = activity(
        "Conditional",
        r#"expression="false()""#,
        &exchange("book", "", r#"action="Respond" type="//@typeDefinitions/@informationTypes.0""#),
    );
    let model = cdm(&(book() + &activity("Choice", "", &(never + &sorry))));
    plays(&model, &["Shop?book; -Shop!book; -Shop!book^Other; Shop!book:Sorry", "Shop?book; Shop!book<Sorry/>"]);
}

#[test]
fn a_named_participant_takes_the_servers_place() {
    plays(
        &cdm(&exchange("fetch", r#"toParticipant="//@choreographies.0/@participantDefinitions.0""#, "")),
        &["-Shop?fetch; Depot?fetch"],
    );
}

#[test]
fn without_conditions_while_repeats_conditional_may_be_skipped_and_when_may_not() {
    let model = |kind| cdm(&[book(), activity(kind, "", &exchange("x", "", "")), exchange("z", "", "")].concat());
    plays(&model("While"), &["Rider!book; Rider!z", "Rider!book; Rider!x; Rider!x; Rider!z"]);
    plays(&model("Conditional"), &["Rider!book; Rider!z", "Rider!book; Rider!x; -Rider!x; Rider!z"]);
    plays(&model("When"), &["Rider!book; -Rider!z; Rider!x; Rider!z"]);
}

#[test]
fn assignments_feed_the_condition_of_a_while() {
    let set = |source: &str| {
        let copy = format!(r#"<copyDetails {source} targetVariable="//@choreographies.0/@variableDefinitions.2"/>"#);
        activity("Assign", r#"roleType="//@typeDefinitions/@roleTypes.1""#, &copy)
    };
    let first = set(r#"sourceVariable="//@choreographies.0/@variableDefinitions.1" sourceVariablePath="//@tries""#);
    let body =
        exchange("offer", "", r#"action="Notify""#) + &set(r#"sourceExpression="cdl:getVariable('tries','','') - 1""#);
    let model =
        cdm(&[book(), first, activity("While", r#"expression="cdl:getVariable('tries',' ','','Shop') > 0""#, &body)]
            .concat());
    plays(&model, &["Shop?book<Booking tries='2'/>; Shop!offer; Shop!offer; -Shop!offer"]);
}

#[test]
fn a_late_response_gives_way_to_the_handler() {
    let handler = format!(
        "<exceptionHandler><exceptionWorkUnits>{}</exceptionWorkUnits></exceptionHandler>",
        exchange("cancel", "", "")
    );
    let model = cdm(&[handler, book(), exchange("book", r#"timeToComplete="PT1M""#, r#"action="Respond""#)].concat());
    plays(&model, &["Rider!book; -Rider!cancel; +PT1M; -Rider?book; Rider!cancel"]);
}

#[test]
fn faulty_references_and_kinds_are_errors_with_a_position() {
    for (content, expected) in [
        (
            book().replace("informationTypes.0", "informationTypes.7"),
            "refers to `//@typeDefinitions/@informationTypes.7`",
        ),
        (book().replace("informationTypes.0", "roleTypes.0"), "none of this file's `informationTypes`"),
        (activity("Perform", "", ""), "this `Perform` has no `choreography`"),
        (activity("Until", "", ""), "`Until` is not a kind of activity"),
    ] {
        let found = findings(&cdm(&content));
        assert!(found.len() == 1 && found[0].starts_with("model:10:") && found[0].contains(expected), "{found:?}");
    }
}
