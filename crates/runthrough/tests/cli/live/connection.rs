//! Settings, authentication, and servers that do not answer properly. These need no engine.

use crate::bpmn::sketch::*;
use crate::support::{Outcome, Sandbox};
use std::io::Read;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

const SECRET: &str = "s3cret-word";

/// What a stub has been sent: the method and path, the headers, and the body of each request.
type Seen = Arc<Mutex<Vec<String>>>;

fn stub(answer: impl Fn(&str) -> (u16, String) + Send + 'static) -> (String, Seen) {
    let (server, seen) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), Seen::default());
    let (url, log) = (format!("http://{}", server.server_addr()), seen.clone());
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let headers: String = request
                .headers()
                .iter()
                .map(|it| format!("{}: {}\n", it.field.to_string().to_lowercase(), it.value))
                .collect();
            let mut text = format!("{} {}\n{headers}", request.method(), request.url());
            request.as_reader().read_to_string(&mut text).unwrap();
            let (status, body) = answer(&text);
            log.lock().unwrap().push(text);
            _ = request.respond(tiny_http::Response::from_string(body).with_status_code(status));
        }
    });
    (url, seen)
}

/// An engine with no deployments.
fn empty(request: &str) -> (u16, String) {
    let is_probe = request.contains("/version") || request.contains("/management/engine");
    (200, if is_probe { r#"{"version": "7.24.0"}"# } else { "[]" }.to_owned())
}

fn run(settings: &str, arguments: &[&str]) -> Outcome {
    let sandbox: Sandbox =
        process("start > a", "").suite(CAMUNDA, "start: p, rejected: true").file("runthrough.toml", settings);
    let mut command = sandbox.command(&[arguments, &["--engine", "it", "--log", "debug"]].concat());
    let outcome = Outcome::of(command.env("WORD", SECRET));
    outcome.never_says(SECRET);
    outcome
}

fn engine(url: &str, more: &str) -> String {
    format!("[engines.it]\nurl = '{url}/engine-rest'\n{more}")
}

#[test]
fn a_server_that_does_not_answer_properly_gives_status_2_and_the_cause() {
    let closed = format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    run(&engine(&closed, ""), &["test"]).exits(2).says("cannot be reached").says("curl -X GET");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dropping = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(|stream| _ = stream.unwrap().read(&mut [0; 4096])));
    run(&engine(&dropping, ""), &["test"]).exits(2).says("dropped the connection");

    for (status, body, words) in [
        (401, "", "wants other credentials"),
        (502, "<html><title>Bad Gateway</title></html>", "an HTML page, \"Bad Gateway\""),
        (200, "<html>Sign in</html>", "an HTML page"),
        (302, "", "redirects"),
        (404, "{}", "no Camunda 7, Operaton or Flowable answers"),
    ] {
        let (url, _) = stub(move |_| (status, body.to_owned()));
        run(&engine(&url, ""), &["test"]).exits(2).says(words);
    }
}

#[test]
fn an_error_page_is_no_refusal_and_the_deployment_is_still_removed() {
    let (url, seen) = stub(|request| match request.lines().next().unwrap() {
        "POST /engine-rest/deployment/create" => {
            let key =
                request.split("<process").nth(1).unwrap().split("id='").nth(1).unwrap().split('\'').next().unwrap();
            (200, format!(r#"{{"id": "d", "deployedProcessDefinitions": {{"p": {{"id": "p", "key": "{key}"}}}}}}"#))
        }
        line if line.ends_with("/start") => (500, format!("An error, for {request}")),
        _ => empty(request),
    });
    let settings = engine(&url, "auth.headers.X-Key = { env = 'WORD' }");
    run(&settings, &["test"]).exits(2).says("answered with status 500").says(r#"-H 'X-Key: '"$WORD""#);
    assert!(seen.lock().unwrap().iter().any(|it| it.starts_with("DELETE /engine-rest/deployment/d?cascade=true")));
}

#[test]
fn credentials_are_sent_and_never_shown() {
    for (auth, header) in [
        ("{ user = 'ann', password = { env = 'WORD' } }", "authorization: Basic YW5uOnMzY3JldC13b3Jk"),
        ("{ token = { env = 'WORD' } }", "authorization: Bearer s3cret-word"),
        ("{ headers = { X-Key = { env = 'WORD' } } }", "x-key: s3cret-word"),
    ] {
        let (url, _) =
            stub(move |request| if request.contains(header) { empty(request) } else { (401, String::new()) });
        run(&engine(&url, &format!("auth = {auth}")), &["sweep"])
            .exits(0)
            .says("$WORD")
            .never_says("YW5uOnMzY3JldC13b3Jk");
    }
}

#[test]
fn an_oauth_token_is_renewed_when_it_runs_out_or_is_refused() {
    for (life, is_revoked, tokens) in [(3600, false, 1), (0, false, 2), (3600, true, 2)] {
        let issued = Mutex::new(0);
        let (url, seen) = stub(move |request| match request {
            _ if request.starts_with("POST /token")
                && request.ends_with("client_secret=s3cret-word&grant_type=client_credentials") =>
            {
                *issued.lock().unwrap() += 1;
                (200, format!(r#"{{"access_token": "tok-{}", "expires_in": {life}}}"#, issued.lock().unwrap()))
            }
            _ if !request.contains("Bearer tok-")
                || is_revoked && request.contains("/deployment") && request.contains("tok-1") =>
            {
                (401, String::new())
            }
            _ => empty(request),
        });
        let form = "{ grant_type = 'client_credentials', client_secret = { env = 'WORD' } }";
        run(&engine(&url, &format!("auth = {{ token_url = '{url}/token', token_form = {form} }}")), &["sweep"])
            .exits(0)
            .never_says("tok-");
        assert_eq!(seen.lock().unwrap().iter().filter(|request| request.starts_with("POST /token")).count(), tokens);
    }
}

#[test]
fn sweep_removes_only_what_bears_our_name_and_mark_whatever_the_server_lists() {
    let row = |id, name, source| {
        format!(
            r#"{{"id": "{id}", "name": "{name}", "source": "{source}", "deploymentTime": "2020-01-01T00:00:00.000+0100"}}"#
        )
    };
    let rows = [
        row("ours", "runthrough-0123456789abcdef", "runthrough"),
        row("named", "runthrough-0123456789abcdef", "modeler"),
        row("marked", "runthrough-demo", "runthrough"),
    ];
    let (url, seen) =
        stub(
            move |request| {
                if request.contains("/deployment?") { (200, format!("[{}]", rows.join(","))) } else { empty(request) }
            },
        );
    run(&engine(&url, ""), &["sweep"]).exits(0).says("removed");
    let deleted: Vec<_> = seen
        .lock()
        .unwrap()
        .iter()
        .filter_map(|it| Some(it.strip_prefix("DELETE ")?.split('?').next()?.to_owned()))
        .collect();
    assert_eq!(deleted, ["/engine-rest/deployment/ours"]);
}

#[test]
fn bad_settings_are_named_before_any_request() {
    let (url, seen) = stub(empty);
    for (settings, words) in [
        (engine(&url, "auth = { user = 'ann', password = 'plain' }"), "`password` is a secret"),
        (engine(&url, "auth.token = { env = 'UNSET_WORD' }"), "UNSET_WORD is not set"),
        (engine(&url, "auth.user = 'ann'"), "needs a user and a password"),
        (engine(&url, "timout = '1s'"), "did you mean `timeout`"),
        (engine(&url.replace("//", &format!("//ann:{SECRET}@")), ""), "must not hold a user or password"),
        (format!("[engines.its]\nurl = '{url}'"), "did you mean `its`"),
    ] {
        run(&settings, &["test"]).exits(2).says(words);
    }
    assert!(seen.lock().unwrap().is_empty());
}

#[test]
fn a_broken_model_is_reported_and_not_replaced_by_the_deployed_one() {
    let (url, seen) = stub(empty);
    let sandbox = process("start > a", "").suite(CAMUNDA, "start: p").file("p.bpmn", "<definitions");
    sandbox.run(&["test", "--engine", &url]).exits(2).says("not well-formed XML");
    assert!(seen.lock().unwrap().iter().all(|request| !request.contains("-definition")));
}

#[test]
fn an_engines_own_error_and_an_oauth_answer_show_no_secret() {
    let (url, _) = stub(|request| match request.lines().next().unwrap() {
        path if path.ends_with("/token") => (400, format!(r#"{{"error": "no client has {SECRET}"}}"#)),
        path if path.ends_with("/create") => (400, format!(r#"{{"type": "Gate", "message": "{SECRET} may not"}}"#)),
        _ => empty(request),
    });
    run(&engine(&url, "auth.headers.X-Key = { env = 'WORD' }"), &["test"]).says("*** may not");
    let oauth = format!("auth = {{ token_url = '{url}/token', token_form.client_secret = {{ env = 'WORD' }} }}");
    run(&engine(&url, &oauth), &["test"]).exits(2).says("no client has ***");
    run(&engine(&url, "auth.headers.Subscription-Key = 'plain'"), &["test"]).exits(2).says("is a secret");
}

#[test]
fn an_option_that_would_have_no_effect_is_an_error() {
    let (url, seen) = stub(empty);
    let sandbox = process("start > t", "<serviceTask id='t' x:class='Archive'/>").given("mocks: {Archive: skip}");
    let sandbox = sandbox.suite(CAMUNDA, "start: p");
    sandbox.run(&["test", "--engine", &url, "--real", "Archiv"]).exits(2).says("did you mean `Archive`");
    sandbox.run(&["test", "--engine", &url, "--deployed", "--model", "p.bpmn"]).exits(2).says("would not be used");
    assert!(seen.lock().unwrap().iter().all(|request| request.starts_with("GET")));
}

fn scripted(script: &str) -> Sketch {
    process("start > t", "<scriptTask id='t' scriptFormat='groovy' x:resource='deployment://t.groovy'/>")
        .with_file("t.groovy", script)
}

#[test]
fn a_mock_that_the_copy_cannot_hold_sets_the_scenario_aside() {
    let (url, _) = stub(empty);
    let input = "<x:inputParameter name='n'><x:script scriptFormat='groovy'>1</x:script></x:inputParameter>";
    let parameter = extend(&format!("<x:inputOutput>{input}</x:inputOutput>"));
    let parameter = process("start > t", &format!("<userTask id='t'>{parameter}</userTask>"));
    let sending = process("start > t", "<serviceTask id='t' x:expression='${mailer.send()}'/>");
    for (sketch, steps, words) in [
        (scripted("x = mailer.send()").given("beans: {mailer.send: true}"), "start: p", "only in expressions"),
        (scripted("mailer.send()").given("mocks: {'*': skip}"), "start: p", "cannot let `*` answer"),
        (sending.given("mocks: {'*': [skip, {fail: Down}]}"), "start: p", "cannot let `*` answer"),
        (
            sending.given("mocks: {'*': skip}"),
            "start: p \n expect: {called: {'*': {times: 0}}}",
            "cannot let `*` answer",
        ),
        (parameter.given("beans: {t.n: 2}"), "start: p", "only in expressions"),
        (scripted("x = new Date()"), "start: p \n wait: 1d", "needs the virtual clock"),
    ] {
        sketch.suite(CAMUNDA, steps).run(&["test", "--engine", &url]).exits(2).says("set aside").says(words);
    }
}

#[test]
fn a_script_that_calls_the_engine_by_name_cannot_reach_others() {
    let script = "runtimeService.signalEventReceived('go')\nruntimeService.correlateMessage(name, 'key')\nown.correlateMessage(order)";
    let (url, seen) = stub(empty);
    scripted(script).suite(CAMUNDA, "start: p").run(&["test", "--engine", &url]);
    let sent = seen.lock().unwrap().concat();
    assert!(sent.contains("Received('go-") && sent.contains("Message(name.concat('-"), "{sent}");
    assert!(sent.contains("own.correlateMessage(order)"), "{sent}");

    let (url, _) = stub(empty);
    let sketch =
        process("start > t", "<serviceTask id='t' x:expression='${runtimeService.signalEventReceived(\"go\")}'/>");
    let outcome = sketch.suite(FLOWABLE, "start: p").run(&["test", "--engine", &format!("{url}/process-api")]);
    outcome.exits(2).says("would reach others' processes");
}

#[test]
fn flowable_cannot_show_that_an_event_without_a_flow_did_not_occur() {
    let (url, _) = stub(empty);
    let sketch = process("start > a", &boundary("b", "a", false, MESSAGE));
    let sandbox = sketch.suite(FLOWABLE, "start: p \n message: hello \n expect: {visited: {b: 0}}");
    sandbox.run(&["test", "--engine", &format!("{url}/process-api")]).exits(2).says("does not tell whether b occurred");
}

#[test]
fn sweep_goes_on_past_a_deployment_that_it_cannot_remove() {
    let row = |id| format!(r#"{{"id": "{id}", "name": "runthrough-0123456789abcdef", "source": "runthrough"}}"#);
    let (url, _) = stub(move |request| match request {
        _ if request.contains("/deployment?") => (200, format!("[{}, {}]", row("stuck"), row("free"))),
        _ if request.contains("/deployment/stuck") => (500, r#"{"type": "Engine", "message": "in use"}"#.to_owned()),
        _ => empty(request),
    });
    run(&engine(&url, ""), &["sweep", "--older-than", "0s"]).exits(2).says("in use").says("removed");
}

#[test]
#[cfg(unix)]
fn a_later_interrupt_does_not_wait_for_a_server_that_hangs() {
    let (arrived, deploying) = std::sync::mpsc::channel();
    let (url, _) = stub(move |request| {
        while request.starts_with("POST") {
            _ = arrived.send(());
            std::thread::park();
        }
        empty(request)
    });
    let sandbox = process("start > a", "").suite(CAMUNDA, "start: p");
    let mut child = sandbox.command(&["test", "--engine", &url]).stderr(std::process::Stdio::piped()).spawn().unwrap();
    deploying.recv().unwrap();
    while child.try_wait().unwrap().is_none() {
        std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    assert!(std::io::read_to_string(child.stderr.take().unwrap()).unwrap().contains("interrupted again"));
}

#[test]
fn a_deployment_without_an_id_leads_to_no_removal_by_an_empty_one() {
    let (url, seen) = stub(empty);
    run(&engine(&url, ""), &["test"]).exits(2).says("answered without an id");
    assert!(seen.lock().unwrap().iter().all(|request| !request.starts_with("DELETE")));
}

#[test]
fn a_worker_task_cannot_stand_for_code_that_then_waits_for_a_trigger() {
    let (url, _) = stub(empty);
    let sketch = process("start > t > a", "<serviceTask id='t' x:class='Ask' x:triggerable='true'/>");
    let sandbox = sketch.given("mocks: {t: [skip, skip]}").suite(FLOWABLE, "start: p");
    sandbox.run(&["test", "--engine", &format!("{url}/process-api")]).exits(2).says("the triggerable task");
}
