//! The HTTP client, and fetching what a scenario refers to.

use std::sync::Arc;
use std::time::Duration;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::TlsConfig;

const FETCH_TIMEOUT: Duration = Duration::from_secs(30);

/// It follows no redirect, since that could lead to a host that nobody has allowed.
#[expect(deprecated, reason = "the provider that rustls prefers takes minutes to build")]
pub fn agent(uri: &Uri, timeout: Duration) -> Agent {
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).timeout_global(Some(timeout));
    let is_local = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let config = if is_local { config.proxy(None) } else { config };
    config.tls_config(tls.build()).build().into()
}

/// A URL without its user, password and query, which may be secret.
pub fn shown(uri: &Uri) -> String {
    let port = uri.port_u16().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{}{port}{}", uri.scheme_str().unwrap_or("http"), uri.host().unwrap_or_default(), uri.path())
}

pub fn shown_url(url: &str) -> String {
    url.replace(' ', "%20").parse().map_or_else(|_| "a URL that is not valid".into(), |uri| shown(&uri))
}

/// The body of a URL whose host is listed as `host` or `host:port`. An error comes with its remedy.
pub fn fetch(url: &str, allowed_hosts: &[String]) -> Result<Vec<u8>, (String, String)> {
    let uri: Uri = (url.replace(' ', "%20").parse())
        .map_err(|error| (format!("this URL is not valid: {error}"), "mend it, or name a file".to_owned()))?;
    let host = uri.host().unwrap_or_default();
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
    let is_allowed = |allowed: &String| {
        allowed.eq_ignore_ascii_case(host) || allowed.eq_ignore_ascii_case(&format!("{host}:{port}"))
    };
    if !allowed_hosts.iter().any(is_allowed) {
        let remedy = format!("to allow it, add \"{host}\" to `allow_hosts` under [choreography] in runthrough.toml");
        return Err((format!("{} is not fetched, because its host is not allowed", shown(&uri)), remedy));
    }
    let failed =
        |cause: String| (format!("cannot fetch {}: {cause}", shown(&uri)), "check the URL, or name a file".to_owned());
    let mut response = agent(&uri, FETCH_TIMEOUT).get(&uri).call().map_err(|error| failed(error.to_string()))?;
    match response.status() {
        status if status.is_success() => response.body_mut().read_to_vec().map_err(|error| failed(error.to_string())),
        status if status.is_redirection() => {
            Err(failed(format!("it redirects ({status}), and redirects are not followed")))
        }
        status => Err(failed(format!("the server answers {status}"))),
    }
}
