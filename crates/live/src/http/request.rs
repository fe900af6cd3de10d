//! One call of a REST interface, and the curl command that repeats it.

use super::auth::{Identity, quoted};
use serde_json::Value as Json;

#[derive(Clone)]
pub struct Request {
    pub(super) method: &'static str,
    pub(super) url: String,
    pub(super) body: Body,
    /// Whose credentials to send, if the settings have any for them.
    pub(super) user: Option<String>,
}

#[derive(Clone)]
pub(super) enum Body {
    None,
    Json(String),
    Parts(Vec<Part>),
}

/// A field of a multipart form, or with a file's name, a file.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    pub file: Option<String>,
    pub content: Vec<u8>,
}

impl Request {
    /// Each `{}` in `path` stands for one of `ids`, which are escaped.
    pub fn new(method: &'static str, base: &str, path: &str, ids: &[&str]) -> Request {
        let mut url = base.to_owned();
        for (index, piece) in path.split("{}").enumerate() {
            url.push_str(piece);
            url.extend(ids.get(index).map(|id| escaped(id)));
        }
        Request { method, url, body: Body::None, user: None }
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Request {
        let joint = if self.url.contains('?') { '&' } else { '?' };
        self.url.push_str(&format!("{joint}{name}={}", escaped(&value.to_string())));
        self
    }

    pub fn query_if(self, name: &str, value: Option<&str>) -> Request {
        value.into_iter().fold(self, |request, value| request.query(name, value))
    }

    /// The object's own null fields are left out.
    pub fn json(self, mut body: Json) -> Request {
        body.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        Request { body: Body::Json(body.to_string()), ..self }
    }

    pub fn parts(self, parts: Vec<Part>) -> Request {
        Request { body: Body::Parts(parts), ..self }
    }

    pub fn by(self, user: Option<&str>) -> Request {
        Request { user: user.map(str::to_owned), ..self }
    }

    /// The content type and the bytes.
    pub(super) fn content(&self) -> Option<(String, Vec<u8>)> {
        match &self.body {
            Body::None => None,
            Body::Json(text) => Some(("application/json".into(), text.clone().into_bytes())),
            Body::Parts(parts) => {
                let (boundary, mut bytes) = (crate::removal::unique_name(), Vec::new());
                for Part { name, file, content } in parts {
                    let file = file.as_ref().map(|file| file.replace(['"', '\r', '\n'], "_"));
                    let file = file.map(|file| format!("; filename=\"{file}\"")).unwrap_or_default();
                    let head = format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{file}\r\n\r\n");
                    bytes.extend([head.as_bytes(), content, b"\r\n"].concat());
                }
                bytes.extend(format!("--{boundary}--\r\n").bytes());
                Some((format!("multipart/form-data; boundary={boundary}"), bytes))
            }
        }
    }

    pub(super) fn curl(&self, identity: &Identity) -> String {
        let mut words = vec![format!("curl -X {} {}", self.method, quoted(&self.url))];
        words.extend(identity.curl_options().map(str::to_owned));
        match &self.body {
            Body::None => {}
            Body::Json(text) => words.push(format!("-H 'Content-Type: application/json' -d {}", quoted(text))),
            Body::Parts(parts) => words.extend(parts.iter().map(|part| {
                let value = part.file.as_ref().map(|file| format!("@{file}"));
                let value = value.unwrap_or_else(|| String::from_utf8_lossy(&part.content).into_owned());
                format!("-F {}", quoted(&format!("{}={value}", part.name)))
            })),
        }
        words.join(" ")
    }
}

fn escaped(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20").replace("%3A", ":")
}
