//! Loading a model from text and driving one process of it.

use runthrough_core::*;
use runthrough_letsflow::js::{Js, json};
use runthrough_letsflow::{LetsFlow, yaml_value};
use runthrough_source::{Diagnostic, SourceFile, yaml};
use std::sync::LazyLock;

pub const FIRST: InstanceId = InstanceId(0);

pub fn value(text: &str) -> Value {
    yaml_value(&yaml::parse(&SourceFile::new("", text)).unwrap())
}

pub fn load_with(model: &str, schemas: &[(&str, &str)]) -> (LetsFlow, Vec<Diagnostic>) {
    LetsFlow::load(&[SourceFile::new("model.yaml", model)], &|_, name| {
        schemas.iter().find(|(own, _)| *own == name).map(|(name, text)| Ok(SourceFile::new(name, *text)))
    })
}

pub fn load(model: &str) -> LetsFlow {
    let (platform, findings) = load_with(model, &[]);
    assert!(!findings.iter().any(Diagnostic::is_error), "{findings:?}");
    platform
}

pub struct Run<'a> {
    pub engine: Box<dyn Engine + 'a>,
    pub trace: Vec<What>,
}

pub fn open(platform: &LetsFlow) -> Run<'_> {
    static EMPTY: LazyLock<(Mocks, Users)> = LazyLock::new(Default::default);
    let setup = Setup { clock: Time::START, mocks: &EMPTY.0, users: &EMPTY.1, stops: &[], detail: Detail::Full };
    Run { engine: platform.open(setup).unwrap(), trace: Vec::new() }
}

pub fn start_command() -> Command {
    Verb::Start { model: ModelId(0), entry: Entry::Default, business_key: None }.into()
}

pub fn start(platform: &LetsFlow) -> Run<'_> {
    let mut run = open(platform);
    run.apply(start_command()).unwrap();
    run
}

pub fn action(party: &str, name: &str, user: &str, response: Option<&str>) -> Command {
    let user = value(user).as_map().cloned().unwrap_or_default();
    let delivery = Delivery::Action { to: FIRST, name: name.into(), user, response: response.map(value) };
    Command { actor: Some(party.into()), ..Verb::Deliver(delivery).into() }
}

impl Run<'_> {
    pub fn apply(&mut self, command: impl Into<Command>) -> Result<Outcome, Fault> {
        self.engine.apply(&command.into(), &mut |event| self.trace.push(event.what))
    }

    /// The errors for which the command's action was skipped.
    pub fn errors(&mut self, command: Command) -> Vec<String> {
        self.apply(command).unwrap();
        let errors = self.engine.evaluate(FIRST.scope(), "events[-1].errors").unwrap();
        errors.items().iter().map(|error| error.to_text().into()).collect()
    }

    pub fn act(&mut self, party: &str, name: &str, response: &str) -> Vec<String> {
        self.errors(action(party, name, "", Some(response).filter(|text| !text.is_empty())))
    }

    pub fn wait(&mut self, period: &str) {
        let until = self.engine.clock().unwrap().now().plus(period.parse().unwrap()).unwrap();
        self.apply(Verb::AdvanceTo(until)).unwrap();
    }

    pub fn json(&mut self, query: &str) -> String {
        json::compact(&self.engine.evaluate(FIRST.scope(), query).unwrap())
    }
}
