//! A set of models on a server.

use crate::driver::Definition;
use crate::facts::{self, ModelFacts, NodeFacts};
use crate::session::Session;
use crate::{Demands, Fetched, Server};
use runthrough_core::{Catalog, Engine, Fault, Mocks, NodeId, Platform, Setup, Stop};
use runthrough_source::SourceFile;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub struct Live {
    pub(crate) server: Arc<Server>,
    pub(crate) catalog: Catalog,
    pub(crate) facts: Vec<ModelFacts>,
    pub(crate) source: Source,
}

pub(crate) enum Source {
    /// Each engine that is opened deploys a copy of its own.
    Temporary {
        files: Vec<SourceFile>,
        scripts: Vec<SourceFile>,
        keep: bool,
    },
    Deployed(Vec<Definition>),
}

impl Live {
    /// `catalog` is that of `files`. With `keep`, the copies stay on the server.
    pub fn temporary(
        server: Arc<Server>,
        catalog: Catalog,
        files: &[SourceFile],
        scripts: &[SourceFile],
        keep: bool,
    ) -> Live {
        let facts = facts::read(&catalog, files, scripts, server.dialect());
        Live {
            server,
            catalog,
            facts,
            source: Source::Temporary { files: files.to_vec(), scripts: scripts.to_vec(), keep },
        }
    }

    /// `catalog` is that of the fetched files.
    pub fn deployed(server: Arc<Server>, catalog: Catalog, fetched: Fetched) -> Live {
        let facts = facts::read(&catalog, &fetched.files, &[], server.dialect());
        Live { server, catalog, facts, source: Source::Deployed(fetched.definitions) }
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Why a scenario with these needs cannot run here, if so.
    pub fn obstacle(&self, mocks: &Mocks, stops: &[Stop], demands: &Demands) -> Option<String> {
        self.feasible(mocks, stops, demands).err()
    }

    /// How long it is worth looking again for what a step needs. Only real code and workers act by themselves.
    pub fn patience(&self, mocks: &Mocks, demands: &Demands) -> Duration {
        let is_lively = self.plan(mocks, demands).is_ok_and(|plan| plan.is_lively);
        if is_lively { self.server.settings.patience() } else { Duration::ZERO }
    }

    /// The platform for one scenario.
    pub fn rehearsal(&self, demands: Demands) -> Rehearsal<'_> {
        Rehearsal { live: self, demands, notes: Mutex::default() }
    }

    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self.source, Source::Temporary { .. })
    }

    /// Whether steps act as users whose credentials we do not have.
    pub(crate) fn has_strangers(&self, demands: &Demands) -> bool {
        demands.actors.iter().any(|actor| !self.server.client.knows(actor))
    }

    pub(crate) fn node(&self, id: NodeId) -> &NodeFacts {
        &self.facts[id.model.0 as usize].nodes[id.index as usize]
    }
}

/// For a caller that cannot say what it will do: it may answer any worker task of a temporary deployment.
impl Platform for Live {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        let answered = self.catalog.nodes().map(|(id, _)| id).filter(|_| self.is_temporary()).collect();
        Ok(Box::new(Session::open(self, setup, Demands { answered, ..Demands::default() }, None)?))
    }
}

pub struct Rehearsal<'l> {
    live: &'l Live,
    demands: Demands,
    notes: Mutex<Notes>,
}

/// What a report can add to the verdict.
#[derive(Debug, Default)]
pub struct Notes {
    /// A link to each instance that stays on the server.
    pub links: Vec<String>,
    /// The last command, as a curl command, if the engine refused it.
    pub refused: Option<String>,
}

impl Rehearsal<'_> {
    pub fn take_notes(&self) -> Notes {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Platform for Rehearsal<'_> {
    fn catalog(&self) -> &Catalog {
        &self.live.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        Ok(Box::new(Session::open(self.live, setup, self.demands.clone(), Some(&self.notes))?))
    }
}
