//! Getting a session ready: its plan, and its deployment or the definitions that it drives.

use super::Session;
use crate::copy::{Copier, Isolation};
use crate::driver::Definition;
use crate::http::Failed;
use crate::platform::Source;
use crate::removal::{PREFIX, Temporary, unique_name};
use crate::{Demands, Live, Notes};
use runthrough_core::{Dialect, Fault, FaultKind, ModelKind, Setup, Time};
use runthrough_source::SourceFile;
use std::sync::Mutex;

impl<'a> Session<'a> {
    pub fn open(
        live: &'a Live,
        setup: Setup<'a>,
        demands: Demands,
        notes: Option<&'a Mutex<Notes>>,
    ) -> Result<Self, Fault> {
        let plan =
            live.feasible(setup.mocks, setup.stops, &demands).map_err(|it| Fault::new(FaultKind::Unsupported, it))?;
        let mut session = Session {
            live,
            driver: live.server.driver(),
            now: if demands.uses_now && setup.clock == Time::START { Time::real() } else { setup.clock },
            setup,
            demands,
            plan,
            notes,
            isolation: Isolation::default(),
            definitions: Default::default(),
            instances: Vec::new(),
            touched: Vec::new(),
            events: Vec::new(),
            desk: Default::default(),
            armed: Vec::new(),
            paused: None,
            evaluations: Default::default(),
            deployment: None,
        };
        match &live.source {
            Source::Deployed(definitions) => session.adopt_definitions(definitions),
            Source::Temporary { files, scripts, keep } => session.deploy(files, scripts, *keep)?,
        }
        Ok(session)
    }

    fn deploy(&mut self, models: &[SourceFile], scripts: &[SourceFile], keep: bool) -> Result<(), Fault> {
        let (live, name, is_flowable) = (self.live, unique_name(), self.dialect() == Dialect::Flowable);
        let topic_suffix = format!("-{}", &name[PREFIX.len()..][..12]);
        self.isolation = Isolation {
            // A Camunda that checks tenants lets users work only in their own.
            tenant: match live.server.settings.tenant {
                Some(_) if !is_flowable => live.server.tenant().map(str::to_owned),
                _ => Some(name.clone()),
            },
            suffix: if is_flowable { String::new() } else { topic_suffix.clone() },
            topic_suffix,
            name,
        };
        let Session { setup, demands, plan, isolation, .. } = &*self;
        let files = Copier { live, setup: *setup, demands, plan, isolation }.files(models, scripts, keep)?;
        let deployed = Temporary::deploy(&live.server, (&isolation.name, isolation.tenant.as_deref()), &files, keep);
        let (deployment, definitions) = deployed.map_err(|failed| match failed {
            Failed::Refused(refused) => {
                let message = format!("the engine refuses to deploy the models: {}", self.cleaned(&refused.reason));
                Fault::new(FaultKind::Unsupported, message)
            }
            Failed::Fault(fault) => fault,
        })?;
        self.deployment = Some(deployment);
        self.adopt_definitions(&definitions);
        let has_jobs = |model: &runthrough_core::ModelId| live.facts[model.0 as usize].has_jobs;
        let mut busy = self.definitions.iter().filter(|(model, it)| has_jobs(model) && it.kind == ModelKind::Process);
        Ok(busy.try_for_each(|(_, definition)| self.driver.hold_jobs(definition))?)
    }

    fn adopt_definitions(&mut self, definitions: &[Definition]) {
        for (model, outline) in self.live.catalog.iter() {
            let key = format!("{}{}", outline.key, self.isolation.suffix);
            let definition = definitions.iter().find(|it| it.key == key && it.kind == outline.kind);
            self.definitions.extend(definition.map(|definition| (model, definition.clone())));
        }
    }
}
