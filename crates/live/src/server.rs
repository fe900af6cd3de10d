//! A server that has answered, and what can be asked of it outside any scenario.

use crate::driver::{Camunda, Deployment, Driver, Flowable};
use crate::http::{Client, Failed, Request, address, unreachable};
use crate::removal::{PREFIX, is_ours};
use crate::settings::Text;
use crate::{LogLevel, Settings};
use runthrough_core::{Dialect, Fault, FaultKind};
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Server {
    pub(crate) client: Client,
    pub(crate) settings: Settings,
    url: String,
    dialect: Dialect,
    /// The name in the path of its web application.
    product: &'static str,
    leftovers: Mutex<Vec<String>>,
}

impl Server {
    /// Finds out by asking which engine serves there.
    pub fn connect(settings: Settings, log: LogLevel) -> Result<Arc<Server>, Fault> {
        let (url, client) = (address(&settings.url)?, Client::new(&settings, log)?);
        settings.servlets.values().try_for_each(|url| address(&Text::Plain(url.clone())).map(drop))?;
        let (dialect, product) = probe(&client, &url)?;
        if dialect != Dialect::Flowable && !settings.servlets.is_empty() {
            return Err(Fault::new(FaultKind::Misuse, "only Flowable has `servlets`").remedy("remove the setting"));
        }
        log.write(LogLevel::Info, || format!("{url} is {product}"));
        Ok(Arc::new(Server { client, settings, url, dialect, product, leftovers: Mutex::default() }))
    }

    /// Whether it is still there.
    pub fn answers(&self) -> bool {
        probe(&self.client, &self.url).is_ok()
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn driver(&self) -> Box<dyn Driver + '_> {
        match self.dialect {
            Dialect::Flowable => Box::new(Flowable::new(&self.client, &self.url, &self.settings.servlets)),
            _ => Box::new(Camunda::new(&self.client, &self.url)),
        }
    }

    pub(crate) fn tenant(&self) -> Option<&str> {
        self.settings.tenant.as_deref().filter(|tenant| !tenant.is_empty())
    }

    pub(crate) fn log<T: Display>(&self, level: LogLevel, line: impl FnOnce() -> T) {
        self.client.log.write(level, line);
    }

    /// Where a person can look at an instance. Open-source Flowable has no page for it.
    pub(crate) fn link(&self, instance: &str) -> String {
        let (url, product) = (&self.url, self.product);
        match (&self.settings.link, self.dialect) {
            (Some(template), _) => template.replace("{id}", instance),
            (None, Dialect::Flowable) => format!("{url}/history/historic-process-instances/{instance}"),
            (None, _) => {
                let (root, engine) = url.rsplit_once("/engine/").unwrap_or((url, "default"));
                let root = root.rsplit_once('/').map_or(root, |(parent, _)| parent);
                format!("{root}/{product}/app/cockpit/{engine}/#/process-instance/{instance}")
            }
        }
    }

    /// The temporary deployments of any run, the oldest first.
    pub fn temporary_deployments(&self) -> Result<Vec<Deployment>, Fault> {
        let mut found = self.driver().deployments(PREFIX)?;
        found.retain(|deployment| is_ours(&deployment.name));
        found.sort_by_key(|deployment| deployment.time);
        Ok(found)
    }

    /// Removes one of [`temporary_deployments`](Self::temporary_deployments), with its instances.
    pub fn remove(&self, deployment: &Deployment) -> Result<(), Fault> {
        Ok(self.driver().undeploy(&deployment.id)?)
    }

    pub(crate) fn note_leftover(&self, message: String) {
        self.leftovers.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    }

    /// Tells of each deployment that could not be removed since the last call.
    pub fn take_leftovers(&self) -> Vec<String> {
        std::mem::take(&mut self.leftovers.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn probe(client: &Client, url: &str) -> Result<(Dialect, &'static str), Fault> {
    let mut paths = ["/version", "/management/engine"];
    if url.ends_with("/process-api") || url.ends_with("/service") {
        paths.reverse();
    }
    let mut problem = None;
    for path in paths {
        // A named engine's calls lie below its name, but the version does not.
        let root = url.rsplit_once("/engine/").filter(|_| path == "/version").map_or(url, |(root, _)| root);
        match client.send(Request::new("GET", root, path, &[])) {
            Ok(answer) => match (path, answer["version"].as_str()) {
                ("/version", Some(version)) if version.starts_with("7.") => return Ok((Dialect::Camunda7, "camunda")),
                ("/version", Some(_)) => return Ok((Dialect::Camunda7, "operaton")),
                (_, Some(_)) => return Ok((Dialect::Flowable, "flowable")),
                (_, None) => {}
            },
            Err(Failed::Fault(fault)) if !fault.message.contains("status 404") => problem = problem.or(Some(fault)),
            Err(_) => {}
        }
        if problem.as_ref().is_some_and(|fault| !fault.message.contains("answered with")) {
            break;
        }
    }
    Err(problem.unwrap_or_else(|| {
        unreachable(format!("no Camunda 7, Operaton or Flowable answers at {url}"))
            .remedy("give the base of the REST interface, which usually ends in /engine-rest or /process-api")
    }))
}
