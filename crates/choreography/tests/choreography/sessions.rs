//! How messages find their sessions.

use crate::support::*;
use runthrough_core::FaultKind;

/// Messages of type `Case` carry `no`, and those of type `Quote` also `ref`.
fn with_identities(identities: &str, body: &str) -> String {
    let types = format!(
        r#"<informationType name="Case" element="case"/><informationType name="Quote" element="quote"/><informationType name="Ref" element="ref"/>
        <token name="No"/><token name="Ref"/>
        <tokenLocator tokenName="No" informationType="Case" query="//@no"/><tokenLocator tokenName="No" informationType="Quote" query="//@no"/>
        <tokenLocator tokenName="Ref" informationType="Quote" query="//@ref"/><tokenLocator tokenName="Ref" informationType="Ref" query="//@ref"/>
        <channelType name="Channel">{identities}</channelType>"#
    );
    cdl_with(&types, body)
}

fn ask(operation: &str, request: &str, response: &str) -> String {
    interaction(
        operation,
        "AB",
        &format!(r#"<exchange informationType="{request}"/><exchange action="respond" informationType="{response}"/>"#),
    )
}

const BY_NO: &str = r#"<identity><token name="No"/></identity>"#;

#[test]
fn sessions_interleave_and_free_their_identity_when_they_end() {
    let model = with_identities(BY_NO, &ask("ask", "Case", "Case"));
    let script = "A!ask<case no='1'/>; A!ask<case no='2'/>; -A!ask<case no='1'/>; A?ask<case no='2'/>; -A?ask<case no='2'/>; A!ask<case no='2'/>";
    plays(&model, &[script]);
}

#[test]
fn a_response_with_an_unknown_identity_is_refused_and_says_so() {
    let platform = load(&with_identities(BY_NO, &ask("ask", "Case", "Case")));
    let refusal = Talk::new(&platform).plays("A!ask<case no='1'/>").refusal("A?ask<case no='9'/>");
    assert!(
        refusal.contains("it has no session with No = 9; to start a session, it could send ask(case) to B"),
        "{refusal}"
    );
}

#[test]
fn content_without_its_token_is_refused_and_none_at_all_is_a_fault() {
    let platform = load(&with_identities(BY_NO, &ask("ask", "Case", "Case")));
    let mut talk = Talk::new(&platform);
    assert!(talk.refusal("A!ask<case/>").contains("its content has no No at //@no"));
    assert_eq!(talk.event("A!ask").unwrap_err().kind, FaultKind::Misuse);
    talk.plays("A!ask@1; -A!ask<quote no='1'/>");
}

#[test]
fn association_ties_channels_to_a_session_but_a_response_needs_its_own_request() {
    let identities = r#"<identity><token name="No"/><token name="Ref"/></identity><identity usage="association"><token name="No"/></identity>"#;
    let quote = ask("quote", "Quote", "Quote");
    let model =
        with_identities(identities, &format!("{}<parallel>{quote}{quote}</parallel>", ask("open", "Case", "Case")));
    let script = "A!open<case no='1'/>; A?open<case no='1'/>; -A!quote<quote no='2' ref='a'/>; A!quote<quote no='1' ref='a'/>;
        A!quote<quote no='1' ref='b'/>; -A?quote<quote no='1' ref='c'/>; A?quote<quote no='1' ref='b'/>; -A?quote<quote no='1' ref='b'/>;
        A?quote<quote no='1' ref='a'/>";
    plays(&model, &[script]);
}

#[test]
fn alternate_and_derived_identities_name_the_session_later() {
    for usage in ["alternate", "derived"] {
        let identities = format!(
            r#"{BY_NO}<identity usage="{usage}"><token name="Ref"/></identity><identity usage="alternate"><token name="Ref"/></identity>"#
        );
        let model = with_identities(&identities, &ask("ask", "Quote", "Ref"));
        plays(
            &model,
            &[
                "A!ask<quote no='1' ref='a'/>; A!ask<quote no='2' ref='b'/>; -A?ask<ref ref='c'/>; A?ask<ref ref='b'/>; A?ask<ref ref='a'/>",
            ],
        );
    }
}

#[test]
fn explicit_ids_serve_where_the_model_has_no_locators() {
    let ask = interaction("ask", "AB", r#"<exchange/><exchange action="respond"/>"#);
    plays(
        &cdl(&ask),
        &[
            "A!ask; -A!ask; A?ask; A!ask",
            "A!ask@1; A!ask@2; -A?ask@3; A?ask@2; A?ask@1",
            "A!ask%x; A!ask%y; -A?ask%z; A?ask%y",
        ],
    );
    plays(
        &cdl(&format!("<parallel>{ask}{ask}</parallel>")),
        &["A!ask@1%x; A!ask@1%y; A!ask@2%x; -A?ask@1%z; A?ask@1%y; -A?ask@2%y; A?ask@2%x"],
    );
}

#[test]
fn each_instance_has_a_monitor_of_its_own() {
    let inner = format!(r#"<choreography name="Inner">{}{}</choreography>"#, tell("ask", "AB"), tell("bid", "BA"));
    let platform = load(&cdl(&format!(
        r#"{inner}<parallel><perform choreographyName="Inner"/><perform choreographyName="Inner"/></parallel>"#
    )));
    let mut talk = Talk::new(&platform);
    talk.plays("A!ask; A!ask; B#x?ask; -B#y!bid; B#y?ask; B#x!bid; A?bid");
    assert_eq!(
        talk.left_open(),
        [
            "the session of A is left open; it could receive bid from B",
            "the session of B#y is left open; it could receive ask from A, or send bid to A"
        ]
    );
}

#[test]
fn a_send_that_is_never_received_is_named() {
    let platform = load(&cdl(&tell("a", "AB")));
    assert_eq!(Talk::new(&platform).plays("A!a").left_open(), ["A sends a to B, but it is never received"]);
}

#[test]
fn only_the_sessions_whose_time_is_up_time_out() {
    let ask =
        interaction("ask", "AB", r#"<exchange/><exchange action="respond"/><timeout time-to-complete="'PT5M'"/>"#);
    let model = cdl(&(ask + "<exceptionBlock><workunit><noAction/></workunit></exceptionBlock>"));
    plays(&model, &["A!ask@1; +PT3M; A!ask@2; +PT3M; -A?ask@1; A?ask@2"]);
}
