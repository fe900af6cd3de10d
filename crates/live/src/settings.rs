//! How to reach one engine: an `[engines.NAME]` table of `runthrough.toml`.

use runthrough_core::{Fault, FaultKind, Period};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The base of the REST interface, such as `http://localhost:8080/engine-rest`.
    pub url: Text,
    pub tenant: Option<String>,
    /// How long a step waits for what it needs.
    #[serde(default, deserialize_with = "duration")]
    pub timeout: Option<Duration>,
    /// The address of an instance's page, with `{id}` for the instance.
    pub link: Option<String>,
    /// Always drive what is on the server, also for suites that have models.
    #[serde(default)]
    pub deployed: bool,
    /// Keys of `mocks` whose real code is to run on this engine; `*` for all.
    #[serde(default)]
    pub real: Vec<String>,
    #[serde(default)]
    pub auth: Credentials,
    /// For steps that act as these users.
    #[serde(default)]
    pub users: BTreeMap<String, Credentials>,
    /// Flowable's other servlets, where they do not lie beside `url`.
    #[serde(default)]
    pub servlets: BTreeMap<Servlet, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Servlet {
    #[serde(rename = "cmmn-api")]
    Cmmn,
    #[serde(rename = "dmn-api")]
    Dmn,
    #[serde(rename = "event-registry-api")]
    EventRegistry,
    #[serde(rename = "external-job-api")]
    ExternalJob,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Credentials {
    pub user: Option<Text>,
    pub password: Option<Text>,
    /// Sent as a bearer token.
    pub token: Option<Text>,
    /// Where OAuth tokens come from.
    pub token_url: Option<Text>,
    /// The fields of the request for a token.
    pub token_form: BTreeMap<String, Text>,
    pub headers: BTreeMap<String, Text>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a text, or `{ env = \"NAME\" }`")]
pub enum Text {
    Plain(String),
    /// The value of an environment variable.
    Hidden {
        env: String,
    },
}

impl Default for Text {
    fn default() -> Text {
        Text::Plain(String::new())
    }
}

impl Text {
    pub(crate) fn get(&self) -> Result<String, Fault> {
        match self {
            Text::Plain(text) => Ok(text.clone()),
            Text::Hidden { env } => std::env::var(env).ok().filter(|text| !text.is_empty()).ok_or_else(|| {
                Fault::new(FaultKind::Misuse, format!("the environment variable {env} is not set"))
                    .remedy("set it, since the engine's settings name it")
            }),
        }
    }
}

impl Settings {
    /// For an engine that is named by its address. Its credentials, if any, come from the environment.
    pub fn of_url(url: &str) -> Settings {
        let given = |env: &str| Some(Text::Hidden { env: env.to_owned() }).filter(|text| text.get().is_ok());
        let auth = Credentials {
            user: std::env::var("RUNTHROUGH_USER").ok().filter(|user| !user.is_empty()).map(Text::Plain),
            password: given("RUNTHROUGH_PASSWORD"),
            token: given("RUNTHROUGH_TOKEN"),
            ..Credentials::default()
        };
        Settings { url: Text::Plain(url.to_owned()), auth, ..Settings::default() }
    }

    pub(crate) fn patience(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(10))
    }
}

fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    match String::deserialize(input)?.parse::<Period>().map_err(Error::custom)? {
        Period { months: 0, millis: millis @ 1..=86_400_000 } => Ok(Some(Duration::from_millis(millis as u64))),
        _ => Err(Error::custom("a timeout lies between a millisecond and a day")),
    }
}
