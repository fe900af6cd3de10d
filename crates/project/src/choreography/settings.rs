//! The settings for choreographies and their participants.

use runthrough_core::Period;
use runthrough_participants::{Format, Service};
use runthrough_scenario::scn::is_url;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(5);

const QUIET: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChoreographySettings {
    /// Overrules what scenarios say.
    pub evaluate_state: Option<bool>,
    /// The hosts from which scenarios may have models, messages and imports fetched.
    pub allow_hosts: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Written")]
pub enum Participant {
    Service(Service),
    /// The process's file, then those that it needs.
    Process(Vec<String>),
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    process: Option<String>,
    models: Vec<String>,
    url: Option<String>,
    format: Option<Format>,
    listen: Option<SocketAddr>,
    timeout: Option<String>,
    quiet: Option<String>,
    headers_from_env: BTreeMap<String, String>,
}

impl TryFrom<Written> for Participant {
    type Error = String;

    fn try_from(mut written: Written) -> Result<Participant, String> {
        let duration = |text: Option<String>, default| match text.map(|text| text.parse::<Period>()).transpose()? {
            None => Ok(default),
            Some(Period { months: 0, millis: millis @ 0..=86_400_000 }) => {
                Ok(Duration::from_millis(millis.unsigned_abs()))
            }
            Some(_) => Err("`timeout` and `quiet` lie between nothing and a day".to_owned()),
        };
        match (written.process.take(), std::mem::take(&mut written.models), written.url.take()) {
            (Some(process), models, None) if written == Written::default() => {
                Ok(Participant::Process([vec![process], models].concat()))
            }
            (None, models, Some(url)) if models.is_empty() && is_url(Path::new(&url)) => {
                Ok(Participant::Service(Service {
                    url,
                    format: written.format.unwrap_or_default(),
                    listen: written.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()),
                    timeout: duration(written.timeout, TIMEOUT)?,
                    quiet: duration(written.quiet, QUIET)?,
                    headers_from_env: written.headers_from_env,
                }))
            }
            _ => {
                Err("a participant has either `process` (and `models`), or an http or https `url` and its settings"
                    .into())
            }
        }
    }
}
