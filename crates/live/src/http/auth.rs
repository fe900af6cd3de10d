//! The headers that say who is calling.

use super::unreachable;
use crate::settings::{Credentials, Text};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use runthrough_core::{Fault, FaultKind};
use serde_json::Value as Json;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub struct Identity {
    /// Each with how a shell command spells it without giving a secret away.
    headers: Vec<(String, String, String)>,
    oauth: Option<OAuth>,
    secrets: Vec<String>,
}

struct OAuth {
    url: String,
    form: String,
    token: Mutex<Option<(String, Option<Instant>)>>,
}

impl Identity {
    pub fn new(credentials: &Credentials) -> Result<Identity, Fault> {
        let Credentials { user, password, token, token_url, token_form, headers } = credentials;
        let mut identity = Identity { headers: Vec::new(), oauth: None, secrets: Vec::new() };
        if [password.is_some(), token.is_some(), token_url.is_some()].iter().filter(|given| **given).count() > 1 {
            return Err(misuse("`password`, `token` and `token_url` exclude each other", "keep one of them"));
        }
        if user.is_some() != password.is_some() {
            let remedy = "give both, or for OAuth put them into `token_form`";
            return Err(misuse("basic authentication needs a user and a password", remedy));
        }
        if token_url.is_some() == token_form.is_empty() {
            return Err(misuse("OAuth needs both `token_url` and `token_form`", "add the one that is missing"));
        }
        if let Some((user, password)) = user.as_ref().zip(password.as_ref()) {
            let pair = BASE64_STANDARD.encode(format!("{}:{}", user.get()?, identity.read("password", password)?));
            let shown = format!("-u {}:{}", shown(user), shown(password));
            identity.headers.push(("Authorization".into(), format!("Basic {pair}"), shown));
            identity.secrets.push(pair);
        }
        if let Some(token) = token {
            let value = format!("Bearer {}", identity.read("token", token)?.trim());
            identity.headers.push(("Authorization".into(), value, format!("--oauth2-bearer {}", shown(token))));
        }
        for (name, text) in headers {
            let value = identity.read(name, text)?.trim().to_owned();
            identity.headers.push((name.clone(), value, format!("-H {}{}", quoted(&format!("{name}: ")), shown(text))));
        }
        if let Some(url) = token_url {
            let mut form = form_urlencoded::Serializer::new(String::new());
            for (name, text) in token_form {
                form.append_pair(name, &identity.read(name, text)?);
            }
            identity.oauth = Some(OAuth { url: super::address(url)?, form: form.finish(), token: Mutex::default() });
        }
        Ok(identity)
    }

    fn read(&mut self, name: &str, text: &Text) -> Result<String, Fault> {
        let words = ["password", "passwd", "secret", "token", "auth", "authorization", "cookie", "key", "assertion"];
        let is_secret = words.iter().any(|word| name.to_lowercase().ends_with(word));
        match text {
            Text::Plain(_) if is_secret => Err(misuse(
                &format!("`{name}` is a secret, which does not belong in a file"),
                &format!("put it into an environment variable, and write `{name} = {{ env = \"NAME\" }}`"),
            )),
            Text::Plain(text) => Ok(text.clone()),
            Text::Hidden { .. } => text.get().inspect(|secret| self.secrets.push(secret.trim().to_owned())),
        }
    }

    pub fn headers(&self, agent: &ureq::Agent) -> Result<Vec<(&str, String)>, Fault> {
        let mut headers: Vec<_> = self.headers.iter().map(|(name, value, _)| (name.as_str(), value.clone())).collect();
        if let Some(oauth) = &self.oauth {
            let token = oauth.token(agent).map_err(|fault| Fault { message: self.redact(&fault.message), ..fault })?;
            headers.push(("Authorization", format!("Bearer {token}")));
        }
        Ok(headers)
    }

    /// Drops a token that the server no longer takes; says whether another can be had.
    pub fn renew(&self) -> bool {
        self.oauth.as_ref().map(|oauth| oauth.token.lock().unwrap_or_else(PoisonError::into_inner).take()).is_some()
    }

    pub fn curl_options(&self) -> impl Iterator<Item = &str> {
        let bearer = self.oauth.as_ref().map(|_| "--oauth2-bearer \"$TOKEN\"");
        self.headers.iter().map(|(.., shown)| shown.as_str()).chain(bearer)
    }

    /// For an error page, which may repeat the request's headers.
    pub fn redact(&self, text: &str) -> String {
        self.without_secrets(text, 1)
    }

    /// For an engine's own message, which scenarios match. A secret as short as `demo` may be a word of it by chance.
    pub fn redact_reason(&self, text: &str) -> String {
        let repeats_header = self.headers.iter().any(|(name, ..)| text.to_lowercase().contains(&name.to_lowercase()));
        self.without_secrets(text, if repeats_header || text.contains("Bearer ") { 1 } else { 8 })
    }

    fn without_secrets(&self, text: &str, shortest: usize) -> String {
        let token = self.oauth.as_ref().and_then(|oauth| oauth.token.lock().ok()?.clone()).map(|(token, _)| token);
        let secrets = token.iter().chain(self.secrets.iter().rev()).filter(|secret| secret.len() >= shortest);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

impl OAuth {
    fn token(&self, agent: &ureq::Agent) -> Result<String, Fault> {
        let mut held = self.token.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((token, _)) = held.as_ref().filter(|(_, until)| until.is_none_or(|until| Instant::now() < until)) {
            return Ok(token.clone());
        }
        let failed = |cause: String| {
            unreachable(format!("cannot get a token from {}: {cause}", self.url))
                .remedy("check `token_url` and `token_form`")
        };
        let request = agent.post(&self.url).header("Content-Type", "application/x-www-form-urlencoded");
        let mut response = request.send(&self.form).map_err(|error| failed(error.to_string()))?;
        let text = response.body_mut().read_to_string().map_err(|error| failed(error.to_string()))?;
        let answer: Json = serde_json::from_str(&text).unwrap_or_default();
        let Some(token) = answer["access_token"].as_str() else {
            let code = answer["error"].as_str().unwrap_or("no token");
            return Err(failed(format!("it answered with status {} and {code}", response.status().as_u16())));
        };
        // Renewed a little early, so that it does not run out on its way.
        let life = answer["expires_in"].as_u64().map(|seconds| Duration::from_secs(seconds) / 10 * 9);
        *held = Some((token.to_owned(), life.and_then(|life| Instant::now().checked_add(life))));
        Ok(token.to_owned())
    }
}

fn shown(text: &Text) -> String {
    match text {
        Text::Plain(text) => quoted(text),
        Text::Hidden { env } => format!("\"${}\"", env.replace(|it: char| !it.is_alphanumeric(), "_")),
    }
}

/// One word of a POSIX shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn misuse(message: &str, remedy: &str) -> Fault {
    Fault::new(FaultKind::Misuse, message).remedy(remedy)
}
