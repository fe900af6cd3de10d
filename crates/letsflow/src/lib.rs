//! LetsFlow's state machines, as `@letsflow/core` 1.5 runs them.
//!
//! LetsFlow calls a model a scenario and an instance a process. An action that it refuses is
//! *skipped*, which is a normal outcome; where it throws an error, this crate *raises*.

mod analyse;
mod data;
mod engine;
mod instance;
mod jmespath;
pub mod js;
mod limits;
mod model;
mod outline;
mod process;
mod read;
mod schema;
mod template;

pub use data::Data;
pub use read::SchemaFiles;
pub use read::tags::value as yaml_value;

use runthrough_core::{Catalog, Engine, Fault, Platform, Setup};
use runthrough_source::{Diagnostic, SourceFile};

/// The error is the cause for which LetsFlow would throw.
pub type Raised<T> = Result<T, String>;

/// A set of state machines.
#[derive(Debug, Default)]
pub struct LetsFlow {
    models: Vec<model::Model>,
    catalog: Catalog,
}

impl LetsFlow {
    /// A file with an error gives no model.
    pub fn load(files: &[SourceFile], schemas: &SchemaFiles) -> (LetsFlow, Vec<Diagnostic>) {
        let (mut platform, mut findings) = (LetsFlow::default(), Vec::new());
        for file in files {
            let (read, found) = read::read(file, schemas, false);
            findings.extend(found);
            if let Some((model, outline)) = read {
                platform.models.push(model);
                platform.catalog.models.push(outline);
            }
        }
        (platform, findings)
    }

    /// The likely mistakes in a file, beyond what loading finds.
    pub fn analyse(file: &SourceFile, schemas: &SchemaFiles) -> Vec<Diagnostic> {
        let (model, findings) = read::read(file, schemas, true);
        model.map_or(Vec::new(), |_| findings)
    }
}

impl Platform for LetsFlow {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        Ok(Box::new(engine::Machines::new(&self.models, setup.clock, setup.detail)))
    }
}
