//! Sending requests, and telling an engine's own "no" from a server that does not answer properly.

mod auth;
mod request;

pub use request::{Part, Request};

use crate::LogLevel;
use crate::settings::{Settings, Text};
use auth::Identity;
use runthrough_core::limits::Limit;
use runthrough_core::{Fault, FaultKind};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

static RESPONSE_BYTES: Limit = Limit::new("RUNTHROUGH_MAX_RESPONSE_BYTES", 64 << 20);
/// A cold server compiles scripts and schemas during its first requests.
static REQUEST_SECONDS: Limit = Limit::new("RUNTHROUGH_MAX_REQUEST_SECONDS", 60);

pub struct Client {
    agent: ureq::Agent,
    identity: Identity,
    users: BTreeMap<String, Identity>,
    pub log: LogLevel,
}

/// Why a request had no effect.
#[derive(Debug)]
pub enum Failed {
    Refused(Box<Refused>),
    Fault(Fault),
}

/// The engine's own error.
#[derive(Debug)]
pub struct Refused {
    pub status: u16,
    pub reason: String,
    pub curl: String,
}

pub type Sent<T = ()> = Result<T, Failed>;

impl Failed {
    /// A refusal that no request has met, since we know the answer.
    pub fn refusal(status: u16, reason: impl Into<String>) -> Failed {
        Failed::Refused(Box::new(Refused { status, reason: reason.into(), curl: String::new() }))
    }
}

impl From<Fault> for Failed {
    fn from(fault: Fault) -> Failed {
        Failed::Fault(fault)
    }
}

/// For a request that no engine in good order refuses.
impl From<Failed> for Fault {
    fn from(failed: Failed) -> Fault {
        match failed {
            Failed::Fault(fault) => fault,
            Failed::Refused(it) => unreachable(format!("the engine answered with status {}: {}", it.status, it.reason))
                .remedy(format!("the request was  {}", it.curl)),
        }
    }
}

pub fn unreachable(message: impl Into<String>) -> Fault {
    Fault::new(FaultKind::Unreachable, message)
}

/// A setting's URL, without a slash at its end.
pub fn address(text: &Text) -> Result<String, Fault> {
    let url = text.get()?;
    let url = url.trim().trim_end_matches('/');
    let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"));
    let misuse = |message: &str| Fault::new(FaultKind::Misuse, message);
    match rest {
        _ if url.contains('@') => Err(misuse("an engine's address must not hold a user or password")
            .remedy("set RUNTHROUGH_USER and RUNTHROUGH_PASSWORD, or use `auth` in runthrough.toml")),
        Some(rest) if !rest.is_empty() && !rest.contains(['?', '#', ' ']) => Ok(url.to_owned()),
        _ => Err(misuse("an engine's address begins with http:// or https:// and has no query")
            .remedy("write one such as http://localhost:8080/engine-rest")),
    }
}

impl Client {
    pub fn new(settings: &Settings, log: LogLevel) -> Result<Client, Fault> {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(provider()));
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect leads to a login page, and could carry our headers to another host.
            .max_redirects(0)
            .max_idle_connections_per_host(32)
            .max_idle_connections(32)
            // Below the time after which servers close an idle connection.
            .max_idle_age(Duration::from_secs(4))
            .timeout_global(Some(settings.patience().max(Duration::from_secs(REQUEST_SECONDS.get()))))
            .tls_config(tls.build());
        let users = settings.users.iter().map(|(name, credentials)| Ok((name.clone(), Identity::new(credentials)?)));
        let users = users.collect::<Result<_, Fault>>()?;
        Ok(Client { agent: config.build().into(), identity: Identity::new(&settings.auth)?, users, log })
    }

    pub fn knows(&self, user: &str) -> bool {
        self.users.contains_key(user)
    }

    /// The answer as JSON; null if it is empty.
    pub fn send(&self, request: Request) -> Sent<Json> {
        let bytes = self.bytes(&request)?;
        match serde_json::from_slice(&bytes) {
            _ if bytes.is_empty() => Ok(Json::Null),
            Ok(json) => Ok(json),
            Err(_) => Err(self.fault(&request, &format!("answered with {}", self.excerpt(&request, &bytes))).into()),
        }
    }

    /// The answer to a request that makes something. Later requests name its `id`, so that must be there.
    pub fn create(&self, request: Request) -> Sent<Json> {
        let answer = self.send(request.clone())?;
        match answer["id"].as_str() {
            Some(id) if !id.is_empty() => Ok(answer),
            _ => Err(self.fault(&request, "answered without an id").into()),
        }
    }

    pub fn bytes(&self, request: &Request) -> Sent<Vec<u8>> {
        let identity = self.identity(request);
        let (mut status, mut bytes) = self.exchange(request)?;
        if status == 401 && identity.renew() {
            (status, bytes) = self.exchange(request)?;
        }
        if (200..300).contains(&status) {
            return Ok(bytes);
        }
        let is_personal = request.user.as_ref().is_some_and(|user| self.knows(user));
        let problem = match (status, engine_error(&bytes)) {
            (401, _) => "wants other credentials (status 401): check `auth` in runthrough.toml, or RUNTHROUGH_USER and RUNTHROUGH_PASSWORD".to_owned(),
            // Camunda also gives this status for a transition that a case does not allow.
            (403, reason) if reason.as_ref().is_none_or(|it| !is_personal && !it.contains("ENGINE-050")) => {
                format!("does not allow this (status 403): {}", identity.redact(&reason.unwrap_or_default()))
            }
            (300..400, _) => format!("redirects (status {status}), perhaps to a login page"),
            (400 | 403 | 404 | 409 | 500, Some(reason)) => {
                let curl = request.curl(identity);
                self.log.write(LogLevel::Warn, || format!("status {status}: {}\n  {curl}", identity.redact(&reason)));
                let reason = identity.redact_reason(&reason);
                return Err(Failed::Refused(Box::new(Refused { status, reason, curl })));
            }
            _ => format!("answered with status {status} and {}", self.excerpt(request, &bytes)),
        };
        Err(self.fault(request, &problem).into())
    }

    fn exchange(&self, request: &Request) -> Result<(u16, Vec<u8>), Fault> {
        let mut head = ureq::http::Request::builder().method(request.method).uri(&request.url);
        for (name, value) in self.identity(request).headers(&self.agent)? {
            head = head.header(name, value);
        }
        let began = Instant::now();
        let response = match request.content() {
            Some((kind, bytes)) => head.header("Content-Type", kind).body(bytes).map(|it| self.agent.run(it)),
            None => head.body(()).map(|it| self.agent.run(it)),
        };
        let answer = response.map_err(ureq::Error::from).flatten().and_then(|mut response| {
            let bytes = response.body_mut().with_config().limit(RESPONSE_BYTES.get()).read_to_vec()?;
            Ok((response.status().as_u16(), bytes))
        });
        let answer = answer.map_err(|error| self.fault(request, &transport_problem(&error)))?;
        self.log.write(LogLevel::Debug, || {
            format!("{} in {} ms: {}", answer.0, began.elapsed().as_millis(), request.curl(self.identity(request)))
        });
        Ok(answer)
    }

    fn identity(&self, request: &Request) -> &Identity {
        request.user.as_ref().and_then(|user| self.users.get(user)).unwrap_or(&self.identity)
    }

    pub fn fault(&self, request: &Request, problem: &str) -> Fault {
        let origin: Vec<_> = request.url.split('/').take(3).collect();
        let fault = unreachable(format!("the server at {} {problem}", origin.join("/")))
            .remedy(format!("the request was  {}", request.curl(self.identity(request))));
        self.log.write(LogLevel::Error, || &fault);
        fault
    }

    fn excerpt(&self, request: &Request, bytes: &[u8]) -> String {
        let text = self.identity(request).redact(&String::from_utf8_lossy(bytes));
        let title = text.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).map(|it| it.0);
        let short = |text: &str| text.trim().chars().take(200).collect::<String>();
        match (text.trim_start().starts_with('<'), title) {
            (true, Some(title)) => format!("an HTML page, {:?}", short(title)),
            (true, None) => "an HTML page".to_owned(),
            _ if text.trim().is_empty() => "no text".to_owned(),
            _ => format!("the text {:?}", short(&text)),
        }
    }
}

#[expect(deprecated, reason = "the provider that rustls prefers takes minutes to build")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The message of an error that one of the engines wrote, not a proxy or a web framework.
fn engine_error(bytes: &[u8]) -> Option<String> {
    let json: Json = serde_json::from_slice(bytes).ok()?;
    let text = |field: &str| json[field].as_str().map(str::to_owned);
    match (text("type"), json.get("exception")) {
        _ if json.get("timestamp").is_some() || json.get("message").is_none() => None,
        (Some(class), _) => text("message").or(Some(class)),
        (None, Some(_)) => text("exception").or(text("message")),
        (None, None) => None,
    }
}

fn transport_problem(error: &ureq::Error) -> String {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match error {
        ureq::Error::Timeout(_) => format!("did not answer in time; {}", REQUEST_SECONDS.how_to_raise()),
        ureq::Error::BodyExceedsLimit(_) => format!("sent too long an answer; {}", RESPONSE_BYTES.how_to_raise()),
        ureq::Error::Io(io)
            if matches!(io.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof) =>
        {
            "dropped the connection".to_owned()
        }
        ureq::Error::Io(io) => format!("cannot be reached: {io}"),
        _ => format!("cannot be reached: {error}"),
    }
}
