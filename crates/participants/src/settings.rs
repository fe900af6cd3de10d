//! How an HTTP service is reached.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

#[derive(Debug, Clone)]
pub struct Service {
    /// `{operation}` stands for the message's operation.
    pub url: String,
    pub format: Format,
    /// Where it sends its own messages.
    pub listen: SocketAddr,
    /// How long to wait for a message from it.
    pub timeout: Duration,
    /// How long it must be silent at the end of a scenario.
    pub quiet: Duration,
    /// By header: the environment variable that holds its value.
    pub headers_from_env: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    #[serde(alias = "XML")]
    Xml,
    /// SOAP 1.1.
    #[serde(alias = "SOAP")]
    Soap,
    #[serde(alias = "JSON")]
    Json,
}
