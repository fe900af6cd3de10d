//! The options for live engines.

use runthrough::{LiveOptions, LogLevel};

#[derive(clap::Args)]
#[command(next_help_heading = "Live engines")]
pub struct Options {
    /// Run on this Camunda 7, Operaton or Flowable: a name from runthrough.toml, or the base of its REST interface
    #[arg(long, value_name = "NAME_OR_URL")]
    engine: Option<String>,
    /// Run each scenario on this engine too, and show where the two first differ
    #[arg(long, value_name = "NAME_OR_URL")]
    against: Option<String>,
    /// Drive the models that are on the server, in place of deploying a temporary copy
    #[arg(long, conflicts_with = "keep")]
    deployed: bool,
    /// Leave the temporary deployments on the server, and print a link to each instance
    #[arg(long)]
    keep: bool,
    /// Run the real code in place of this mock, or with `*` of all; may be repeated
    #[arg(long, value_name = "KEY")]
    real: Vec<String>,
    /// What to tell on standard error: off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "off")]
    log: LogLevel,
}

impl Options {
    pub fn get(&self) -> LiveOptions {
        let Options { engine, against, deployed, keep, real, log } = self;
        LiveOptions {
            engine: engine.clone(),
            against: against.clone(),
            deployed: *deployed,
            keep: *keep,
            real: real.clone(),
            log: *log,
        }
    }
}
