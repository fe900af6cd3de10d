//! A participant played by an HTTP service.
//!
//! We post what it receives to its URL, and its reply is its response. It posts its own messages to an address on which
//! we listen, and each request stays open until the scenario answers it.

use crate::client::{agent, shown};
use crate::implementation::{Accepted, Implementation, Origin, Sent, Session, deviation};
use crate::settings::{Format, Service};
use crate::wire::{self, Body};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use runthrough_choreography::Signature;
use runthrough_core::{Fault, FaultKind, InstanceId, Name, Time, Value, local_part};
use std::collections::BTreeMap;
use std::io::Read;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use tiny_http::{Header, Request, Response, Server};
use ureq::http::Uri;

const REPLY_TO: &str = "Runthrough-Reply-To";
const SESSION: &str = "Runthrough-Session";
const LARGEST_BODY: u64 = 10 << 20;
/// How long we listen for a request before we look for a reply.
const TURN: Duration = Duration::from_millis(2);
/// A call stays open while the scenario serves the calls that it causes, so it may take many timeouts.
const TIMEOUTS_PER_CALL: u32 = 100;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// By participant and configured address. They stay open, since a port is not free again at once.
pub type Listeners = BTreeMap<(Name, SocketAddr), Arc<Server>>;

pub struct Endpoint<'a> {
    participant: Name,
    service: &'a Service,
    server: Arc<Server>,
    replies: (Sender<Reply>, Receiver<Reply>),
    /// A reply that has been waited for, and is yet to be read.
    early: Option<Reply>,
    open_calls: usize,
    /// Its requests that await an answer, by ticket.
    held: BTreeMap<usize, Held>,
    tickets: usize,
    /// That of the last event, which a request is taken to share unless it names its session.
    origin: Origin,
}

struct Reply {
    request: Signature,
    origin: Origin,
    session: Session,
    /// The status and the body.
    outcome: Result<(u16, Vec<u8>), Fault>,
}

struct Held {
    request: Request,
    signature: Signature,
    session: Option<Session>,
}

impl<'a> Endpoint<'a> {
    pub fn new(
        participant: Name,
        instance: Option<Name>,
        service: &'a Service,
        listeners: &mut Listeners,
    ) -> Result<Endpoint<'a>, Fault> {
        let key = (format!("{participant}#{}", instance.as_deref().unwrap_or_default()).into(), service.listen);
        if !listeners.contains_key(&key) {
            let server = Server::http(service.listen).map_err(|error| {
                Fault::new(
                    FaultKind::Unreachable,
                    format!("cannot listen for {participant} on {}: {error}", service.listen),
                )
                .remedy("give each participant a free address as `listen`")
            })?;
            listeners.insert(key.clone(), Arc::new(server));
        }
        let server = listeners[&key].clone();
        // What came after the last scenario's end belongs to none.
        while let Ok(Some(_)) = server.try_recv() {}
        let origin = Origin { within: InstanceId(0), instance, session: None, channel: None };
        let (replies, held) = (mpsc::channel(), BTreeMap::new());
        Ok(Endpoint { participant, service, server, replies, early: None, open_calls: 0, held, tickets: 0, origin })
    }

    fn post(&mut self, accepted: &Accepted<'_>, body: String) -> Result<(), Fault> {
        let operation = utf8_percent_encode(&accepted.signature.operation, RESERVED).to_string();
        let uri: Uri = self.service.url.replace("{operation}", &operation).parse().map_err(|error| {
            Fault::new(FaultKind::Unreachable, format!("the URL of {} is not valid: {error}", self.participant))
        })?;
        let mut request = agent(&uri, self.service.timeout.saturating_mul(TIMEOUTS_PER_CALL)).post(&uri);
        request = request.content_type(wire::content_type(self.service.format));
        request = request.header(REPLY_TO, format!("http://{}", self.server.server_addr()));
        if self.service.format == Format::Soap {
            request = request.header("SOAPAction", format!("\"{operation}\""));
        }
        if let Some(session) = &accepted.event.session {
            request = request.header(SESSION, utf8_percent_encode(session, RESERVED).to_string());
        }
        for (header, variable) in &self.service.headers_from_env {
            let value = std::env::var(variable).map_err(|_| {
                Fault::new(FaultKind::Unreachable, format!("the environment variable {variable} is not set"))
                    .remedy(format!("it holds the header {header} for {}", self.participant))
            })?;
            request = request.header(header, value);
        }
        let (replies, participant) = (self.replies.0.clone(), self.participant.clone());
        let (signature, origin, session) = (accepted.signature.clone(), self.origin.clone(), accepted.session.clone());
        self.open_calls += 1;
        std::thread::spawn(move || {
            let outcome =
                request.send(body).and_then(|mut reply| Ok((reply.status().as_u16(), reply.body_mut().read_to_vec()?)));
            let outcome = outcome.map_err(|error| {
                Fault::new(FaultKind::Unreachable, format!("{participant} does not answer at {}: {error}", shown(&uri)))
                    .remedy("start the service, or mend its `url`")
            });
            // The scenario may be over by now.
            _ = replies.send(Reply { request: signature, origin, session, outcome });
        });
        // Nothing will wait for the acknowledgement of a one-way message, and the next must not overtake it.
        if self.early.is_none() && !accepted.all.iter().any(|other| other.answers(accepted.signature)) {
            self.early = self.replies.1.recv_timeout(self.service.quiet).ok();
        }
        Ok(())
    }

    /// `None` for a mere acknowledgement.
    fn reply(&mut self, reply: Reply, all: &[&Signature]) -> Result<Option<Sent>, Fault> {
        self.open_calls -= 1;
        let Reply { request, origin, session, outcome } = reply;
        let (status, bytes) = outcome?;
        let (is_error, what) =
            (!(200..300).contains(&status), format!("status {status} in reply to {}", request.operation));
        let answers: Vec<_> = all.iter().copied().filter(|signature| signature.answers(&request)).collect();
        let body = wire::decode(self.service.format, &bytes);
        let is_typed = |signature: &&Signature| body.as_ref().is_ok_and(|body| body.is_typed_as(signature));
        let back =
            all.iter().copied().filter(|signature| (&signature.from, &signature.to) == (&request.to, &request.from));
        let candidates = if answers.is_empty() { back.filter(is_typed).collect() } else { answers };
        if !is_error && (candidates.is_empty() || status == 202) {
            return Ok(None);
        }
        let (signature, content) = identified(body, candidates, is_error, what);
        Ok(Some(Sent { signature, content, origin, session: Some(session), session_id: None, ticket: None }))
    }

    fn request(&mut self, mut request: Request, all: &[&Signature]) -> Sent {
        let decoded = |text: &str| Name::from(percent_decode_str(text).decode_utf8_lossy());
        let header = |name: &'static str| {
            request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        let path = request.url().split('?').next().unwrap_or_default().to_owned();
        let action = header("SOAPAction").and_then(|action| action.trim_matches('"').rsplit(['/', '#', ':']).next());
        let words: Vec<_> = path.split('/').chain(action).map(decoded).collect();
        let session_id = header(SESSION).filter(|id| !id.is_empty()).map(decoded);
        let origin = Origin {
            session: session_id.clone().or(self.origin.session.clone()),
            channel: None,
            ..self.origin.clone()
        };
        let mut bytes = Vec::new();
        let read = request
            .as_reader()
            .take(LARGEST_BODY)
            .read_to_end(&mut bytes)
            .map_err(|error| format!("a broken body ({error})"));
        let body = read.and_then(|_| wire::decode(self.service.format, &bytes));

        // The path or the action may name the operation and the receiver; failing that, the content's type must tell.
        let own = all.iter().copied().filter(|signature| signature.from == self.participant);
        let is_named = |signature: &&Signature| words.iter().any(|word| signature.is_named(word));
        let is_typed = |signature: &&Signature| body.as_ref().is_ok_and(|body| body.is_typed_as(signature));
        let names_any = all.iter().any(is_named);
        let mut candidates: Vec<_> =
            own.filter(|signature| if names_any { is_named(signature) } else { is_typed(signature) }).collect();
        let is_addressed = |name: &str| words.iter().any(|word| word == local_part(name));
        if all.iter().any(|signature| signature.to != self.participant && is_addressed(&signature.to)) {
            candidates.retain(|signature| is_addressed(&signature.to));
        }
        let (signature, content) = identified(body, candidates, false, format!("a request to {path}"));
        let ticket = match &signature {
            Ok(asked) if all.iter().any(|other| other.answers(asked)) => {
                self.tickets += 1;
                self.held.insert(self.tickets, Held { request, signature: asked.clone(), session: None });
                Some(self.tickets)
            }
            known => {
                // A service that has hung up has still sent its message.
                _ = request.respond(Response::empty(if known.is_ok() { 202 } else { 404 }));
                None
            }
        };
        Sent { signature, content, origin, session: None, session_id, ticket }
    }
}

fn identified(
    body: Result<Body, String>,
    candidates: Vec<&Signature>,
    is_error: bool,
    what: String,
) -> (Result<Signature, String>, Value) {
    match body {
        Ok(body) => (body.identify(candidates, is_error, what), body.content),
        Err(problem) => (Err(format!("{what}, with {problem}")), Value::Null),
    }
}

impl Implementation for Endpoint<'_> {
    fn origin(&self, Accepted { event, session, .. }: &Accepted<'_>) -> Origin {
        Origin {
            within: session.within,
            instance: event.instance.clone(),
            session: event.session.clone(),
            channel: event.channel.clone(),
        }
    }

    fn deliver(&mut self, accepted: &Accepted<'_>) -> Result<(), Fault> {
        let Accepted { signature, event, session, .. } = accepted;
        self.origin = self.origin(accepted);
        let body = wire::encode(self.service.format, signature, &event.content)
            .map_err(|problem| Fault::new(FaultKind::Misuse, format!("cannot deliver the message: {problem}")))?;
        let is_asked = |held: &Held| signature.answers(&held.signature) && held.session.as_ref() == Some(session);
        let ticket = self.held.iter().find(|(_, held)| is_asked(held)).map(|(ticket, _)| *ticket);
        match ticket.and_then(|ticket| self.held.remove(&ticket)) {
            Some(held) => {
                let kind = Header::from_bytes("Content-Type", wire::content_type(self.service.format))
                    .expect("a fixed header");
                let response = Response::from_data(body)
                    .with_header(kind)
                    .with_status_code(if signature.fault.is_some() { 500 } else { 200 });
                let hung_up = |error| deviation(format!("{} did not wait for the response: {error}", self.participant));
                held.request.respond(response).map_err(hung_up)
            }
            None if accepted.all.iter().any(|request| signature.answers(request)) => {
                Err(deviation(format!("{} has no open request that this could answer", self.participant)))
            }
            None => self.post(accepted, body),
        }
    }

    fn expect(&mut self, accepted: &Accepted<'_>) -> Result<(), Fault> {
        if self.open_calls == 0 && self.tickets == 0 {
            self.origin = self.origin(accepted);
        }
        Ok(())
    }

    fn next(&mut self, all: &[&Signature], until: Instant) -> Result<Option<Sent>, Fault> {
        loop {
            if let Some(reply) = self.early.take().or_else(|| self.replies.1.try_recv().ok()) {
                match self.reply(reply, all)? {
                    None => continue,
                    sent => return Ok(sent),
                }
            }
            let left = until.saturating_duration_since(Instant::now());
            let request =
                if left.is_zero() { self.server.try_recv() } else { self.server.recv_timeout(left.min(TURN)) };
            match request.map_err(|error| {
                Fault::new(FaultKind::Unreachable, format!("cannot listen for {}: {error}", self.participant))
            })? {
                Some(request) => return Ok(Some(self.request(request, all))),
                None if left.is_zero() => return Ok(None),
                None => {}
            }
        }
    }

    fn adopt(&mut self, ticket: usize, session: &Session) {
        self.held.entry(ticket).and_modify(|held| held.session = Some(session.clone()));
    }

    /// A service keeps its own time.
    fn advance(&mut self, _: Time) -> Result<(), Fault> {
        Ok(())
    }

    fn deadline(&self, is_patient: bool) -> Instant {
        Instant::now() + if is_patient { self.service.timeout } else { self.service.quiet }
    }

    fn is_busy(&self) -> bool {
        self.open_calls > 0 && self.held.is_empty()
    }
}
