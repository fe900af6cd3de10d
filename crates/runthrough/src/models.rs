//! Models that are loaded once, with the mocks of the code that they call.

use crate::instance::{Instance, data, settled};
use crate::{Error, Json, Project, json};
use runthrough_core::{
    Command, Detail, Engine, Entry, Mocks, ModelId, ModelKind, Outcome, Platform, Setup, Time, Users, Verb,
};
use runthrough_project::{ModelFiles, ModelSet, parallel};
use runthrough_scenario::{Names, Reader, Scenario, resolve, suggestion};
use runthrough_source::{SourceFile, yaml};
use std::path::{Path, PathBuf};

/// Models that run together. Any number of threads may start instances of them.
pub struct Models {
    set: ModelSet,
    mocks: Mocks,
    users: Users,
}

/// Loads model files that run together, or says what a real engine would refuse in them.
pub fn load(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Models, Error> {
    let files: Vec<PathBuf> = files.into_iter().map(|file| file.as_ref().to_owned()).collect();
    let project = Project::open(&files)?;
    let set = parallel::with_deep_stack(|| project.load(ModelFiles::read(&files), None));
    let errors: Vec<_> = set.errors().cloned().collect();
    if !errors.is_empty() {
        return Err(Error::Invalid(errors));
    }
    Ok(Models { set, mocks: Mocks::default(), users: Users::default() })
}

impl Models {
    /// Adds an entry of a suite's `mocks`. A key that stands for nothing in the models is an error.
    ///
    /// ```
    /// # std::env::set_current_dir("../../examples/expenses").unwrap();
    /// use runthrough::{Error, json, load};
    ///
    /// let models = load(["claim.bpmn", "approver.dmn"])?.mock("pay", json!({"fail": "Connection refused"}))?;
    /// let error = models.start("claim", json!({"amount": 20, "category": "books"})).err();
    /// assert!(matches!(error, Some(Error::Incident { at, .. }) if at == "pay"));
    ///
    /// assert!(matches!(models.mock("pya", json!("skip")), Err(Error::Invalid(_))));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn mock(self, key: &str, answer: Json) -> Result<Models, Error> {
        self.with(&json!({"mocks": {key: answer}}))
    }

    /// Adds an entry of a suite's `beans`: the result of a call such as `creditService.isGood`.
    pub fn bean(self, key: &str, result: Json) -> Result<Models, Error> {
        self.with(&json!({"beans": {key: result}}))
    }

    /// Starts a process or case on an engine of its own, and runs it until it waits or ends.
    pub fn start(&self, key: &str, variables: Json) -> Result<Instance<'_>, Error> {
        let start = Verb::Start { model: self.model(key, false)?, entry: Entry::Default, business_key: None };
        let (mut engine, catalog) = (self.engine()?, self.set.catalog());
        let id = settled(&mut *engine, catalog, &Command::with(start, data(&variables)?))?;
        Instance::new(engine, catalog, id.expect("a start that goes through tells of its instance"))
    }

    /// Evaluates a decision. The result has the shape that a suite's `result` has.
    ///
    /// ```
    /// # std::env::set_current_dir("../../examples/expenses").unwrap();
    /// # use runthrough::json;
    /// let models = runthrough::load(["approver.dmn"])?;
    /// assert_eq!(models.decide("approver", json!({"amount": 300, "category": "books"}))?, "managers");
    /// # Ok::<(), runthrough::Error>(())
    /// ```
    pub fn decide(&self, key: &str, inputs: Json) -> Result<Json, Error> {
        let command = Command::with(Verb::Decide(self.model(key, true)?), data(&inputs)?);
        match self.engine()?.apply(&command, &mut |_| {})? {
            Outcome::Refused(refusal) => Err(Error::Refused(refusal)),
            Outcome::Done(Some(result)) => Ok(Json::from(&result)),
            Outcome::Done(None) | Outcome::Paused(_) => Ok(Json::Null),
        }
    }

    /// Opens engines that take any [`Command`].
    pub fn platform(&self) -> &dyn Platform {
        self.set.platform()
    }

    /// Reads and checks these keys as those of a suite would be.
    fn with(mut self, keys: &Json) -> Result<Models, Error> {
        let file = SourceFile::new("mock", keys.to_string());
        let tree = yaml::parse(&file)?;
        let mut reader = Reader::new(&file.path, &tree);
        let (mut suite, script) = reader.setting(&tree)?;
        suite.scenarios.push(Scenario::new("", reader.place(&tree), script));
        let errors = resolve(&mut suite, &Names::new(self.set.catalog(), &|word| self.set.mentions(word)));
        if !errors.is_empty() {
            return Err(Error::Invalid(errors));
        }
        for script in suite.scripts() {
            self.mocks.tasks.extend(script.mocks.tasks.clone());
            self.mocks.beans.extend(script.mocks.beans.clone());
        }
        Ok(self)
    }

    fn model(&self, key: &str, is_decision: bool) -> Result<ModelId, Error> {
        let all = || self.set.catalog().iter().filter(|(_, it)| (it.kind == ModelKind::Decision) == is_decision);
        match all().filter(|(_, outline)| outline.key == key).collect::<Vec<_>>()[..] {
            [(model, _)] => Ok(model),
            [] => {
                let remedy = suggestion(key, all().map(|(_, outline)| outline.key.as_str()), "keys");
                Err(Error::misuse(format!("no model of this kind has the key `{key}`"), remedy))
            }
            _ => Err(Error::misuse(format!("several files define `{key}`"), "load only one of them")),
        }
    }

    fn engine(&self) -> Result<Box<dyn Engine + '_>, Error> {
        let setup =
            Setup { clock: Time::START, mocks: &self.mocks, users: &self.users, stops: &[], detail: Detail::Path };
        Ok(self.platform().open(setup)?)
    }
}
