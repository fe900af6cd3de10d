//! Listening, and deciding who may ask.

use crate::files::Workspace;
use crate::lines::Lines;
use crate::requests::Request as Question;
use runthrough_core::limits::Limit;
use runthrough_html::{Asset, assets};
use runthrough_project::parallel::STACK_BYTES;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use tiny_http::{Header, Method, Request, Response, Server};

static BODY_BYTES: Limit = Limit::new("RUNTHROUGH_MAX_STUDIO_REQUEST_BYTES", 64 << 20);

const ASSETS: &[Asset] = assets!("studio":
    "studio.css",
    "actions.js", "api.js", "creating.js", "dialogs.js", "draft.js", "editor.js", "fields.js", "main.js", "messages.js",
    "picking.js", "recorder.js", "scenario.js", "source.js", "steps.js", "workspace.js",
);

/// The address holds the token, so it must reach no cache and no other site; nor may another site frame the page.
pub const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "DENY"),
];

pub struct Studio {
    server: Server,
    port: u16,
    token: String,
    workspace: Workspace,
}

impl Studio {
    /// Listens on the loopback interface; port 0 asks for any that is free.
    pub fn open(paths: &[PathBuf], port: u16) -> Result<Studio, runthrough_source::Diagnostic> {
        let workspace = Workspace::open(paths)?;
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            let mut secret = [0; 16];
            getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
            let port = listener.local_addr()?.port();
            io::Result::Ok((Server::from_listener(listener, None).map_err(io::Error::other)?, port, secret))
        };
        let (server, port, secret) = listen().map_err(|error| {
            runthrough_source::Diagnostic::error(&workspace.fence, format!("cannot listen on port {port}: {error}"))
                .remedy("choose another with `--port`, or leave that out")
        })?;
        Ok(Studio { server, port, token: format!("{:032x}", u128::from_le_bytes(secret)), workspace })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Answers until the process ends. From now on, no reader in it opens a file outside the project.
    pub fn serve(&self) {
        runthrough_source::fence::put_around(&self.workspace.fence);
        std::thread::scope(|scope| {
            for request in self.server.incoming_requests() {
                // A browser that has gone, or a thread that the system refuses, costs only this request.
                _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || self.answer(request));
            }
        });
    }

    fn answer(&self, mut request: Request) -> io::Result<()> {
        let (path, token) = request.url().split_once("?token=").unwrap_or((request.url(), ""));
        if let Some(reason) = self.objection(&request, token) {
            return respond(request, 403, "text/plain", reason.to_owned());
        }
        match (request.method(), path) {
            (Method::Get, "/") => respond(request, 200, "text/html", runthrough_html::head("studio/main.js", ASSETS)),
            (Method::Post, "/api") => {
                if request.body_length().is_none_or(|length| length as u64 > BODY_BYTES.get()) {
                    let message = format!("the request is too large; {}", BODY_BYTES.how_to_raise());
                    return respond(request, 413, "text/plain", message);
                }
                let mut body = Vec::new();
                Read::read_to_end(request.as_reader(), &mut body)?;
                match serde_json::from_slice::<Question>(&body) {
                    Ok(question) => {
                        let lines = Lines::begin(request.into_writer())?;
                        question.answer(&self.workspace, &lines)?;
                        lines.write(b"")
                    }
                    Err(error) => {
                        respond(request, 400, "text/plain", format!("this is no request of the studio: {error}"))
                    }
                }
            }
            _ => respond(request, 404, "text/plain", "there is no such page".to_owned()),
        }
    }

    /// The host's name keeps out a site that has pointed its own name here, and the origin one that posts from afar.
    fn objection(&self, request: &Request, token: &str) -> Option<&'static str> {
        let header = |name| request.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.as_str());
        let is_own = |host: &str| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        // How long this takes must not tell how much of a guess was right.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |sum, (one, other)| sum | (one ^ other));
        if !header("Host").is_some_and(is_own) {
            Some("the studio answers only under the address that it has printed")
        } else if header("Origin").is_some_and(|origin| !origin.strip_prefix("http://").is_some_and(is_own)) {
            Some("the studio answers only its own page")
        } else if difference != 0 || token.len() != self.token.len() {
            Some("the token is wrong or missing; open the address that `runthrough studio` has printed")
        } else {
            None
        }
    }
}

fn respond(request: Request, status: u16, media_type: &str, body: String) -> io::Result<()> {
    let content_type = format!("{media_type}; charset=utf-8");
    let mut response = Response::from_data(body).with_status_code(status);
    for (name, value) in HEADERS.into_iter().chain([("Content-Type", content_type.as_str())]) {
        response.add_header(Header::from_bytes(name, value).expect("these headers are ASCII"));
    }
    request.respond(response)
}
