//! A set of models, read and compiled once.

use crate::registry::Registry;
use crate::world::World;
use runthrough_bpmn::{self as bpmn, Process, Starter};
use runthrough_cmmn::{self as cmmn, Case};
use runthrough_core::{
    Catalog, CodeKind, Dialect, Engine, Fault, FaultKind, ModelId, ModelKind, Name, NodeId, Platform, Setup, Time,
    Value, Vars,
};
use runthrough_dmn::Decisions;
use runthrough_runtime::{Reading, RegistryEvent, Resources, dialect_of};
use runthrough_source::{Diagnostic, SourceFile, xml};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Embedded {
    catalog: Catalog,
    /// By their ids; the decisions' ids follow.
    pub(crate) models: Vec<Model>,
    pub(crate) decisions: Decisions,
    pub(crate) registry: Registry,
    pub(crate) starters: FxHashMap<Starter, Vec<NodeId>>,
    /// That of a decision evaluated by itself.
    pub(crate) dialect: Dialect,
    keys: FxHashMap<(ModelKind, Name), Vec<ModelId>>,
    findings: Vec<Diagnostic>,
}

pub(crate) enum Model {
    Process(Process),
    Case(Case),
}

impl Model {
    /// Each node that calls another model, with the model's kind and, unless it is computed, its key.
    fn callees(&self) -> Vec<(u32, ModelKind, Option<&str>)> {
        match self {
            Model::Process(process) => process.callees().collect(),
            Model::Case(case) => case.callees().collect(),
        }
    }

    fn starters(&self) -> Vec<(Starter, NodeId)> {
        match self {
            Model::Process(process) => process.starters().collect(),
            Model::Case(case) => case.starter().map(|(key, node)| (Starter::Event(key), node)).into_iter().collect(),
        }
    }
}

impl Embedded {
    /// Reads BPMN, CMMN, DMN and Flowable's event definitions, told apart by their content. The models of
    /// a file with an error are left out. Without a `dialect`, each file's namespaces decide.
    pub fn load(
        files: &[SourceFile],
        dialect: Option<Dialect>,
        resources: Resources<'_>,
    ) -> (Embedded, Vec<Diagnostic>) {
        let (mut diagnostics, mut registry) = (Vec::new(), Registry::default());
        let (mut documents, mut decision_files) = (Vec::new(), Vec::new());
        for file in files {
            if file.text.trim_start().starts_with('{') {
                diagnostics.extend(registry.read(file).err());
                continue;
            }
            match xml::parse(file) {
                Ok(document) if is_decision(document.root_element()) => decision_files.push(file),
                Ok(document) => {
                    documents.push((file, dialect.or_else(|| dialect_of(document.root_element())), document))
                }
                Err(diagnostic) => diagnostics.push(diagnostic),
            }
        }
        let common = dialect.or_else(|| documents.iter().find_map(|(_, dialect, _)| *dialect));
        let (mut models, mut catalog, mut findings) = (Vec::new(), Catalog::default(), Vec::new());
        for (file, dialect, document) in &documents {
            let mut reading = Reading::new(file, dialect.or(common).unwrap_or_default(), resources);
            let (root, first) = (document.root_element(), ModelId(models.len() as u32));
            if root.has_tag_name((bpmn::NAMESPACE, "definitions")) {
                for (process, outline) in bpmn::read(&mut reading, root, first) {
                    models.push(Model::Process(process));
                    catalog.models.push(outline);
                }
            } else if cmmn::is_cmmn(root) {
                for (case, outline) in cmmn::read(&mut reading, root, first) {
                    models.push(Model::Case(case));
                    catalog.models.push(outline);
                }
            } else {
                let message =
                    format!("this is no BPMN 2.0, CMMN or DMN model: its root element is `{}`", root.tag_name().name());
                diagnostics.push(file.error(root.range().start, message).remedy("leave the file out of `models`"));
            }
            reading.diagnostics.sort_by_key(|diagnostic| diagnostic.line);
            reading.diagnostics.dedup();
            diagnostics.append(&mut reading.diagnostics);
            findings.append(&mut reading.findings);
        }
        let of_processes = common.or((!documents.is_empty()).then(Dialect::default));
        let (decisions, problems) = Decisions::read(&decision_files, of_processes, ModelId(models.len() as u32));
        diagnostics.extend(problems);
        catalog.models.extend(decisions.outlines());
        let mut keys: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, outline) in catalog.iter() {
            keys.entry((outline.kind, outline.key.clone())).or_default().push(id);
        }
        mock_missing_callees(&models, &keys, &mut catalog);
        let mut starters: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (starter, node) in models.iter().flat_map(Model::starters) {
            starters.entry(starter).or_default().push(node);
        }
        let dialect = common.unwrap_or_default();
        (Embedded { catalog, models, decisions, registry, starters, dialect, keys, findings }, diagnostics)
    }

    /// What a real engine would deploy, though it is wrong or likely to be.
    pub fn analyse(&self) -> Vec<Diagnostic> {
        self.findings.iter().cloned().chain(self.decisions.analyse()).collect()
    }

    /// Why a suite's expression parses in the language of none of the models.
    pub fn syntax_error(&self, expression: &str) -> Option<String> {
        let error = |dialect| match runthrough_runtime::Expr::of_suite(expression, dialect) {
            Err(runthrough_runtime::Thrown::Fault(fault)) => Some(fault.message),
            _ => None,
        };
        let mut others = self.catalog.iter().map(|(model, _)| self.dialect_of(model)).filter(|it| *it != self.dialect);
        error(self.dialect).filter(|_| others.all(|dialect| error(dialect).is_some()))
    }

    pub(crate) fn find(&self, kind: ModelKind, key: &str) -> Result<Option<ModelId>, Fault> {
        match self.keys.get(&(kind, key.into())).map(Vec::as_slice) {
            Some([first, second, ..]) => Err(self.ambiguous(&format!("define `{key}`"), *first, *second)),
            found => Ok(found.and_then(|models| models.first()).copied()),
        }
    }

    pub(crate) fn ambiguous(&self, what: &str, first: ModelId, second: ModelId) -> Fault {
        let [first, second] = [first, second].map(|model| self.catalog[model].file.display());
        Fault::new(FaultKind::Misuse, format!("both {first} and {second} {what}"))
            .remedy("list only one of them in the suite's `models`")
    }

    /// The registry event that starts an instance here.
    pub(crate) fn start_event(&self, start: NodeId) -> Option<&RegistryEvent> {
        match self.models.get(start.model.0 as usize)? {
            Model::Process(process) => process.start_event(start.index),
            Model::Case(case) => case.start_event(),
        }
    }

    pub(crate) fn dialect_of(&self, model: ModelId) -> Dialect {
        match self.models.get(model.0 as usize) {
            Some(Model::Process(process)) => process.dialect,
            Some(Model::Case(case)) => case.dialect,
            None => self.dialect,
        }
    }
}

fn is_decision(root: xml::Node<'_, '_>) -> bool {
    root.tag_name().namespace().is_some_and(|namespace| namespace.to_ascii_uppercase().contains("/DMN"))
}

impl Platform for Embedded {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn open<'a>(&'a self, setup: Setup<'a>) -> Result<Box<dyn Engine + 'a>, Fault> {
        Ok(Box::new(World::new(self, setup)))
    }

    fn evaluate_recorded(&self, vars: &Vars, now: Time, expression: &str) -> Result<Value, Fault> {
        crate::simulation::evaluate_recorded(self.dialect, vars, now, expression)
    }
}

/// A call of a model that is not among these needs a mock.
fn mock_missing_callees(models: &[Model], keys: &FxHashMap<(ModelKind, Name), Vec<ModelId>>, catalog: &mut Catalog) {
    for (model, outline) in models.iter().zip(&mut catalog.models) {
        let is_missing = |kind, key: Option<&str>| key.is_some_and(|key| !keys.contains_key(&(kind, key.into())));
        let missing: FxHashSet<_> =
            model.callees().into_iter().filter(|it| is_missing(it.1, it.2)).map(|it| it.0).collect();
        for code in outline.code.iter_mut().filter(|code| code.kind == CodeKind::Activity) {
            code.needs_mock |= code.node.is_some_and(|node| missing.contains(&node));
        }
    }
}
