//! Participants that a real HTTP service on loopback, or a BPMN process, plays; and URLs in scenarios.

use crate::choreographies::{HIRE, failed};
use crate::support::{Outcome, Sandbox};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use tiny_http::{Header, Request, Response, Server};

const SHOP: &str = include_str!("../../../../examples/hire/shop.bpmn");

/// Serves each request on a thread of its own, until it is dropped.
struct Service {
    server: Arc<Server>,
    requests: Arc<AtomicUsize>,
}

impl Service {
    fn new(serve: impl Fn(&Request, &str) -> (u16, String) + Send + Sync + 'static) -> Service {
        let service = Service { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests, serve) = (service.server.clone(), service.requests.clone(), Arc::new(serve));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                requests.fetch_add(1, Ordering::SeqCst);
                let serve = serve.clone();
                std::thread::spawn(move || {
                    let body = std::io::read_to_string(request.as_reader()).unwrap();
                    let (status, text) = serve(&request, &body);
                    let elsewhere = Header::from_bytes("Location", "/hire.bpmn").unwrap();
                    _ = request.respond(Response::from_string(text).with_status_code(status).with_header(elsewhere));
                });
            }
        });
        service
    }

    fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn header(request: &Request, name: &'static str) -> String {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.to_string())
        .unwrap_or_default()
}

/// Calls whoever plays the other participants.
fn call(request: &Request, path: &str, body: &str) -> (u16, String) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let sent = agent
        .post(header(request, "Runthrough-Reply-To") + path)
        .header("Runthrough-Session", header(request, "Runthrough-Session"))
        .send(body);
    sent.map_or((503, String::new()), |mut reply| (reply.status().as_u16(), reply.body_mut().read_to_string().unwrap()))
}

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    IgnoresRefusals,
    SkipsTheBank,
    Overcharges,
    AsksTwice,
    Crashes,
}

fn json_shop(flaw: Flaw) -> Service {
    Service::new(move |request, body| {
        let booking: serde_json::Value = serde_json::from_str(body).unwrap();
        let amount = booking["days"].as_i64().unwrap() * if flaw == Flaw::Overcharges { 50 } else { 40 };
        let hold = || call(request, "/Bank/hold", &format!(r#"{{"id": {}, "amount": {amount}}}"#, booking["id"])).0;
        let status = match flaw {
            Flaw::Crashes => return (500, "out of memory".into()),
            Flaw::SkipsTheBank => 200,
            _ => hold(),
        };
        if flaw == Flaw::AsksTwice {
            hold();
        }
        (
            if status == 200 || flaw == Flaw::IgnoresRefusals { 200 } else { 402 },
            format!(r#"{{"id": {}}}"#, booking["id"]),
        )
    })
}

const DECLINED: &str = "
  - {receive: book, to: Shop, with: {id: 7, days: 3}}
  - {send: hold, from: Shop, with: {id: 7, amount: 120}}
  - {receive: hold, to: Shop, fault: Declined}
  - {send: book, from: Shop, fault: NoDeposit, with: {id: 7}}";

fn project(settings: &str, steps: &str) -> Sandbox {
    Sandbox::new()
        .file("hire.bpmn", HIRE)
        .file("runthrough.toml", format!("[participants.Shop]\n{settings}"))
        .file("hire.test.yaml", format!("models: hire.bpmn\nscenarios:\n- name: hire\n  steps:{steps}"))
}

fn against(service: &Service, format: &str, steps: &str) -> Outcome {
    let settings =
        format!("url = '{}/{{operation}}'\nformat = '{format}'\ntimeout = '2s'\nquiet = '300ms'", service.url());
    project(&settings, steps).run(&["test", "--format", "json"])
}

#[test]
fn a_correct_service_passes_and_is_called_once() {
    let service = json_shop(Flaw::None);
    against(&service, "json", DECLINED).exits(0);
    assert_eq!(service.requests.load(Ordering::SeqCst), 1);
}

#[test]
fn a_service_that_takes_the_wrong_branch_fails_at_that_event() {
    let service = json_shop(Flaw::IgnoresRefusals);
    let outcome = against(&service, "json", DECLINED);
    assert_eq!(
        failed(
            outcome
                .exits(1)
                .says("did not send this; it sent what the model refuses (Shop cannot send book(Confirmation)")
        ),
        [4]
    );
    assert_eq!(service.requests.load(Ordering::SeqCst), 1);
}

#[test]
fn a_service_that_skips_a_step_repeats_one_or_crashes_fails() {
    assert_eq!(failed(against(&json_shop(Flaw::SkipsTheBank), "json", DECLINED).exits(1))[0], 2);
    against(&json_shop(Flaw::AsksTwice), "json", DECLINED).exits(1).says("Shop cannot send hold(Deposit)");
    against(&json_shop(Flaw::Crashes), "json", DECLINED)
        .exits(1)
        .says("status 500 in reply to book, with a body that is not JSON");
}

#[test]
fn an_empty_map_in_the_scenario_does_not_stand_for_any_field_or_none() {
    for (field, message) in [("amount: {}", r#"amount is \"120\""#), ("terms: {}", "terms is missing")] {
        let outcome = against(&json_shop(Flaw::None), "json", &DECLINED.replace("amount: 120", field));
        assert_eq!(failed(outcome.exits(1).says(message)), [2]);
    }
}

#[test]
fn other_content_fails_its_event_alone() {
    let outcome = against(&json_shop(Flaw::Overcharges), "json", DECLINED);
    assert_eq!(failed(outcome.exits(1).says(r#"amount is \"150\", but the scenario has \"120\""#)), [2]);
}

#[test]
fn a_message_that_the_scenario_does_not_list_fails_it() {
    let steps = "\n  - {receive: book, to: Shop, with: {id: 7, days: 3}}";
    against(&json_shop(Flaw::None), "json", steps)
        .exits(1)
        .says("what the scenario does not list: `Shop sends hold(Deposit) to Bank`");
}

#[test]
fn a_deviation_does_not_pass_for_an_expected_refusal() {
    let steps = DECLINED.replace("amount: 120}", "amount: 120}, rejected: true");
    against(&json_shop(Flaw::Overcharges), "json", &steps).exits(1);
}

#[test]
fn each_response_goes_to_the_request_of_its_session() {
    let steps = "
  - {receive: book, to: Shop, session: a, with: {id: 1, days: 1}}
  - {receive: book, to: Shop, session: b, with: {id: 2, days: 2}}
  - {send: hold, from: Shop, session: a}
  - {send: hold, from: Shop, session: b}
  - {receive: hold, to: Shop, session: b, fault: Declined}
  - {receive: hold, to: Shop, session: a}
  - {send: book, from: Shop, session: a, with: {id: 1}}
  - {send: book, from: Shop, session: b, fault: NoDeposit, with: {id: 2}}";
    against(&json_shop(Flaw::None), "json", steps).exits(0);
}

const IN_XML: &str = r#"
  - {receive: book, to: Shop, with: {"@id": 7, note: "a < b"}}
  - {send: hold, from: Shop, with: '<!-- @IgnoreAttr(at) --><Deposit xmlns="urn:hire" id="7" at="?"><sum>120</sum></Deposit>'}
  - {receive: hold, to: Shop, fault: Declined}
  - {send: book, from: Shop, fault: NoDeposit, with: '<Apology xmlns="urn:hire"/>'}"#;

#[test]
fn xml_is_compared_by_meaning_and_its_root_names_the_message() {
    let shop = |deposit: &'static str| {
        Service::new(move |request, body| {
            assert_eq!(body, r#"<Booking xmlns="urn:hire" id="7"><note>a &lt; b</note></Booking>"#);
            assert_eq!(call(request, "/", deposit), (500, r#"<Refusal xmlns="urn:hire"></Refusal>"#.into()));
            (200, r#"<?xml version="1.0"?><Apology xmlns="urn:hire"/>"#.into())
        })
    };
    against(&shop("<h:Deposit xmlns:h='urn:hire' at='noon' id='7'>\n <h:sum>120</h:sum></h:Deposit>"), "xml", IN_XML)
        .exits(0);
    against(&shop("<Deposit xmlns='urn:hire' id='7'><sum>120</sum><tip/></Deposit>"), "xml", IN_XML)
        .exits(1)
        .says("/Deposit/tip is there, but not in the scenario");
    // Ignoring the attribute `at` does not hide an element of that name.
    against(&shop("<Deposit xmlns='urn:hire' id='7'><sum>120</sum><at/></Deposit>"), "xml", IN_XML)
        .exits(1)
        .says("/Deposit/at is there, but not in the scenario");
}

#[test]
fn soap_has_envelopes_actions_and_faults() {
    let heard = Arc::new(Mutex::new(String::new()));
    let notes = heard.clone();
    let service = Service::new(move |request, body| {
        let envelope = |content: &str| {
            format!(
                "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/' xmlns:h='urn:hire'><s:Body>{content}</s:Body></s:Envelope>"
            )
        };
        let (status, answer) = call(request, "/bank", &envelope("<h:Deposit id='7'><h:sum>120</h:sum></h:Deposit>"));
        *notes.lock().unwrap() = format!("{} {body} {status} {answer}", header(request, "SOAPAction"));
        (500, envelope("<s:Fault><faultstring>So sorry</faultstring><detail><h:Apology/></detail></s:Fault>"))
    });
    against(&service, "soap", IN_XML).exits(0);
    let heard = heard.lock().unwrap();
    assert!(
        heard.starts_with("\"book\" <soap:Envelope")
            && heard.contains("<soap:Body><Booking")
            && heard.contains(" 500 "),
        "{heard}"
    );
    assert!(heard.contains("<faultstring>Declined</faultstring><detail><Refusal"), "{heard}");
}

#[test]
fn a_service_that_is_down_is_not_a_verdict_and_secrets_stay_out_of_the_report() {
    // It accepts the connection and hangs up.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = format!(
        "url = 'http://me:hunter2@{}/shop?key=hunter2'\nheaders_from_env = {{ X-Key = 'SHOP_KEY' }}",
        listener.local_addr().unwrap()
    );
    std::thread::spawn(move || drop(listener.accept()));
    let sandbox = project(&settings, DECLINED);
    sandbox.run(&["test"]).exits(2).says("SHOP_KEY is not set");
    Outcome::of(sandbox.command(&["test"]).env("SHOP_KEY", "hunter2"))
        .exits(2)
        .says("Shop does not answer at http://127.0.0.1")
        .never_says("hunter2");
}

#[test]
fn faulty_bindings_are_errors() {
    let sandbox = project("", DECLINED);
    for (settings, expected) in [
        (
            "[participants.Shopp]\nprocess = 'shop.bpmn'",
            "runthrough.toml:1:15: error: no choreography has the participant `Shopp`",
        ),
        ("[participants.Shop]\nprocess = 'gone.bpmn'", "cannot read the file"),
        ("[participants.Shop]\nprocess = 'hire.bpmn'", "this is a choreography"),
        ("[participants.Shop]\nprocess = 'shop.bpmn'\nformat = 'json'", "either `process`"),
        ("[participants.Shop]\nulr = 'x'", "did you mean `url`?"),
    ] {
        sandbox.write("runthrough.toml", settings);
        sandbox.run(&["test"]).exits(2).says(expected);
    }
}

fn with_process(process: String, steps: &str) -> Outcome {
    project("process = 'shop.bpmn'", steps).file("shop.bpmn", process).run(&["test", "--format", "json"])
}

#[test]
fn a_process_is_held_to_the_scenario_and_the_model() {
    with_process(SHOP.into(), DECLINED).exits(0);
    assert_eq!(failed(with_process(SHOP.replace("* 40", "* 50"), DECLINED).exits(1)), [2]);
    let confirms_anyway = SHOP.replace(r#"targetRef="apologised""#, r#"targetRef="confirmed""#);
    assert_eq!(
        failed(with_process(confirms_anyway, DECLINED).exits(1).says("Shop cannot send book(Confirmation)")),
        [4]
    );
    with_process(SHOP.replace(r#"name="Apology""#, r#"name="Advert""#), DECLINED)
        .exits(1)
        .says("`apologised`, which is no message of the model");
    with_process(SHOP.replace(r#"name="book""#, r#"name="order""#), DECLINED)
        .exits(1)
        .says("does not wait for this message");
}

#[test]
fn a_suite_mocks_the_other_code_of_a_bound_process() {
    let process = SHOP.replace(
        r#"camunda:expression="${days * 40}" camunda:resultVariable="amount""#,
        r#"camunda:class="shop.Price""#,
    );
    with_process(process.clone(), DECLINED).exits(1).says("in the process of Shop, at price");
    with_process(process, &format!("{DECLINED}\n  mocks: {{price: {{output: {{amount: 120}}}}}}")).exits(0);
}

#[test]
fn urls_are_fetched_only_from_allowed_hosts_and_without_redirects() {
    let scenario = |model: &str, event: &str| {
        format!(
            r#"<Scenario xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" choreographyDescriptionURL="{model}"><participants type="Rider"/>
            <scenarioObjects {event}/></Scenario>"#
        )
    };
    let part = scenario(
        "",
        r#"xsi:type="MessageEvent" participant="//@participants.0" operationName="book" valueURL="booking.xml""#,
    );
    let files = Service::new(move |request, _| match request.url() {
        "/hire.bpmn" => (200, HIRE.into()),
        "/parts/book.scn" => (200, part.clone()),
        "/parts/booking.xml" => (200, "<Booking/>".into()),
        _ => (302, String::new()),
    });
    let import = format!(r#"xsi:type="Import" scenarioURL="{}/parts/book.scn""#, files.url());
    let sandbox = Sandbox::new().file("ride.scn", scenario(&format!("{}/hire.bpmn", files.url()), &import));
    sandbox.run(&["test"]).exits(2).says("ride.scn:2:").says("its host is not allowed");
    assert_eq!(files.requests.load(Ordering::SeqCst), 0);
    sandbox.write("runthrough.toml", "[choreography]\nallow_hosts = ['127.0.0.1']");
    sandbox.run(&["test"]).exits(0);
    sandbox.write("ride.scn", scenario(&format!("{}/moved.bpmn", files.url()), &import));
    sandbox.run(&["test"]).exits(2).says("redirects are not followed");
}

#[test]
fn a_process_may_speak_first_and_catch_its_response_later() {
    let rider = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:camunda="http://camunda.org/schema/1.0/bpmn" targetNamespace="urn:hire">
        <message id="yes" name="Confirmation"/><process id="rider" isExecutable="true" camunda:historyTimeToLive="1">
        <startEvent id="s"/><sendTask id="t" name="Book" camunda:class="rider.Book"/>
        <intermediateCatchEvent id="c"><messageEventDefinition messageRef="yes"/></intermediateCatchEvent>
        <sequenceFlow id="f1" sourceRef="s" targetRef="t"/><sequenceFlow id="f2" sourceRef="t" targetRef="c"/></process></definitions>"#;
    let run = |reply: &str| {
        let steps =
            format!("\n  - {{send: book, from: Rider, with: {{days: 3}}}}\n  - {{receive: book, to: Rider{reply}}}");
        let sandbox = project("", &steps).file("rider.bpmn", rider);
        sandbox.file("runthrough.toml", "[participants.Rider]\nprocess = 'rider.bpmn'").run(&["test"])
    };
    run("").exits(0);
    run(", fault: NoDeposit").exits(1).says("does not wait for this message").says("named NoDeposit or Apology");
}

#[test]
fn a_bound_instance_that_the_scenario_never_names_gets_a_warning() {
    let sandbox = project("", "\n  - {receive: book, to: Shop#South}")
        .file("shop.bpmn", include_str!("../../../../examples/hire/shop.bpmn"))
        .file("runthrough.toml", "[participants.'Shop#North']\nprocess = 'shop.bpmn'");
    sandbox.run(&["test"]).exits(0).says("no event names Shop#North");
}
