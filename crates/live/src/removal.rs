//! Temporary deployments, which are removed however the run ends.

use crate::driver::Definition;
use crate::http::{Failed, Sent};
use crate::{LogLevel, Server};
use runthrough_core::Fault;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::{Duration, Instant};

pub const PREFIX: &str = "runthrough-";

/// A signal so soon after the first is the same one, sent to the process and to its group.
const ECHO: Duration = Duration::from_secs(2);

/// The names of all deployments of this process that are still on their servers.
static OPEN: Mutex<Vec<(Arc<Server>, String)>> = Mutex::new(Vec::new());
/// Held for reading while a deployment comes or goes, and for writing, for ever, after an interrupt.
static GATE: RwLock<()> = RwLock::new(());

/// A name that no other deployment has, here or on another machine.
pub fn unique_name() -> String {
    let random = RandomState::new().hash_one((std::process::id(), std::time::SystemTime::now()));
    format!("{PREFIX}{random:016x}")
}

pub fn is_ours(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|rest| rest.len() == 16 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Makes Ctrl-C and SIGTERM remove the temporary deployments, then end the process with status 130.
/// A later one ends it at once, for a server that hangs.
pub fn clean_up_on_interrupt() {
    let mut first = None;
    // A second call finds the handler in place.
    _ = ctrlc::set_handler(move || match first {
        None => {
            first = Some(Instant::now());
            std::thread::spawn(remove_all_and_exit);
        }
        Some(first) if first.elapsed() < ECHO => {}
        Some(_) => {
            _ = writeln!(
                std::io::stderr(),
                "error: interrupted again; `runthrough sweep` removes what is left on the server"
            );
            std::process::exit(130);
        }
    });
}

fn remove_all_and_exit() {
    let _closed = GATE.write();
    for (server, name) in OPEN.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
        if let Err(fault) = remove(&server, &name, None) {
            // A closed terminal must not keep the others from being removed.
            _ = writeln!(std::io::stderr(), "error: {}", left_behind(&name, &fault));
        }
    }
    std::process::exit(130);
}

pub struct Temporary {
    server: Arc<Server>,
    name: String,
    id: Option<String>,
    keep: bool,
}

impl Temporary {
    pub fn deploy(
        server: &Arc<Server>,
        (name, tenant): (&str, Option<&str>),
        files: &[(String, String)],
        keep: bool,
    ) -> Sent<(Temporary, Vec<Definition>)> {
        // It comes first, since a deployment whose answer gets lost may be there all the same.
        let mut temporary = Temporary { server: server.clone(), name: name.to_owned(), id: None, keep };
        let gate = GATE.read();
        if !keep {
            OPEN.lock().unwrap_or_else(PoisonError::into_inner).push((server.clone(), name.to_owned()));
        }
        let deployed = server.driver().deploy(name, tenant, files);
        drop(gate);
        let (id, definitions) = deployed?;
        server.log(LogLevel::Info, || format!("deployed {name} as {id}"));
        temporary.id = Some(id);
        Ok((temporary, definitions))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if self.keep {
            return;
        }
        let _gate = GATE.read();
        if let Err(fault) = remove(&self.server, &self.name, self.id.as_deref()) {
            self.server.note_leftover(left_behind(&self.name, &fault));
        }
        OPEN.lock().unwrap_or_else(PoisonError::into_inner).retain(|(_, name)| *name != self.name);
    }
}

fn remove(server: &Server, name: &str, id: Option<&str>) -> Result<(), Fault> {
    let driver = server.driver();
    let by_name = || {
        let found = driver.deployments(name)?;
        found
            .iter()
            .filter(|deployment| deployment.name == name)
            .try_for_each(|deployment| driver.undeploy(&deployment.id))
    };
    let mut removed = id.map_or_else(by_name, |id| driver.undeploy(id));
    // A job that is running makes the removal fail, and a connection may drop once.
    for _ in 0..if matches!(removed, Err(Failed::Refused(_))) { 5 } else { 1 } {
        removed = removed.or_else(|_| by_name());
    }
    removed?;
    server.log(LogLevel::Info, || format!("removed {name}"));
    Ok(())
}

fn left_behind(name: &str, fault: &Fault) -> String {
    format!("the deployment {name} may be left on the server, for `runthrough sweep` to remove: {}", fault.message)
}
