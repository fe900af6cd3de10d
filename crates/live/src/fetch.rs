//! Models that are not among the user's files: those on the server, and the one that tests a worker.

use crate::Server;
use crate::driver::{Definition, Driver};
use crate::facts::is_computed;
use crate::http::{Failed, unreachable};
use runthrough_core::{Dialect, Fault, ModelKind, Name};
use runthrough_runtime::{content, raw_attribute};
use runthrough_source::xml::escaped;
use runthrough_source::{SourceFile, xml};
use std::path::Path;

/// The latest versions of some models on a server.
#[derive(Default)]
pub struct Fetched {
    pub files: Vec<SourceFile>,
    pub(crate) definitions: Vec<Definition>,
}

impl Server {
    /// The models with these keys and all that they call, as far as the server has them and they are not `known`.
    pub fn fetch(&self, keys: &[Name], known: &[Name]) -> Result<Fetched, Fault> {
        let (driver, mut fetched) = (self.driver(), Fetched::default());
        let (mut wanted, mut seen) = (keys.to_vec(), known.to_vec());
        while let Some(key) = wanted.pop() {
            if seen.contains(&key) {
                continue;
            }
            for definition in self.definitions_of(&*driver, &key)? {
                let file = read(&*driver, &definition)?;
                // One file may hold several models, each with a definition of its own.
                if fetched.files.iter().all(|other| other.text != file.text) {
                    wanted.extend(self.keys_in(&file));
                    fetched.files.push(file);
                }
                fetched.definitions.push(definition);
            }
            seen.push(key);
        }
        Ok(fetched)
    }

    /// The keys of the processes that one of these messages, signals or timers starts.
    pub fn started_by(&self, names: &[Name]) -> Result<Vec<Name>, Fault> {
        let (driver, mut keys) = (self.driver(), Vec::new());
        for definition in driver.latest(ModelKind::Process, None, self.tenant())? {
            let file = read(&*driver, &definition)?;
            let Ok(document) = xml::parse(&file) else { continue };
            let root = document.root_element();
            let is_named = |id: &str| {
                let declared = xml::elements(root).find(|it| it.attribute("id") == id.rsplit(':').next());
                names.iter().any(|name| name == id || declared.and_then(|it| it.attribute("name")) == Some(name))
            };
            let process = xml::elements(root).filter(|it| it.attribute("id") == Some(&definition.key));
            let starts = process.flat_map(|process| xml::children(process, "startEvent"));
            if starts
                .flat_map(|start| start.descendants())
                .flat_map(|it| it.attributes())
                .any(|it| is_named(it.value()))
            {
                keys.push(definition.key.into());
            }
        }
        Ok(keys)
    }

    fn definitions_of(&self, driver: &dyn Driver, key: &str) -> Result<Vec<Definition>, Fault> {
        let mut found = Vec::new();
        for kind in [ModelKind::Process, ModelKind::Decision, ModelKind::Case] {
            match driver.latest(kind, Some(key), self.tenant()) {
                Ok(latest) => found.extend(latest.into_iter().take(1)),
                // Not every Flowable serves decisions and cases.
                Err(Failed::Fault(fault)) if kind != ModelKind::Process && fault.message.contains("status 404") => {}
                Err(failed) => return Err(failed.into()),
            }
        }
        Ok(found)
    }

    /// The keys that a file defines or calls.
    fn keys_in(&self, file: &SourceFile) -> Vec<Name> {
        let Ok(document) = xml::parse(file) else { return Vec::new() };
        let mut keys = Vec::new();
        for element in document.descendants().filter(xml::Node::is_element) {
            let vendor = |name| raw_attribute(self.dialect(), element, name);
            let key = match element.tag_name().name() {
                "process" | "decision" | "case" => element.attribute("id").map(str::to_owned),
                "field" if element.attribute("name").is_some_and(|name| name.ends_with("ReferenceKey")) => element
                    .attribute("stringValue")
                    .map(str::to_owned)
                    .or_else(|| xml::elements(element).find_map(content)),
                _ => {
                    let plain =
                        ["calledElement", "processRef", "decisionRef"].iter().find_map(|it| element.attribute(*it));
                    plain
                        .or(vendor("decisionRef"))
                        .or(vendor("caseRef"))
                        .or(vendor("caseDefinitionKey"))
                        .map(str::to_owned)
                }
            };
            keys.extend(key.filter(|key| !key.is_empty() && !is_computed(key)).map(Name::from));
        }
        keys
    }
}

fn read(driver: &dyn Driver, definition: &Definition) -> Result<SourceFile, Fault> {
    let ending = match definition.kind {
        ModelKind::Decision => "dmn",
        ModelKind::Case => "cmmn",
        _ => "bpmn",
    };
    let path = format!("server:{}.{ending}", definition.key);
    SourceFile::decode_xml(Path::new(&path), &driver.xml(definition)?).map_err(|error| unreachable(error.to_string()))
}

/// A process, labelled `topic:TOPIC`, that gives this topic's worker one task. A BPMN error ends it at `error`.
pub fn worker_model(topic: &str, dialect: Dialect) -> SourceFile {
    let (namespace, kind) = match dialect {
        Dialect::Flowable => ("http://flowable.org/bpmn", "external-worker"),
        _ => ("http://camunda.org/schema/1.0/bpmn", "external"),
    };
    let key: String = topic
        .chars()
        .map(|it| if it.is_ascii_alphanumeric() { it.into() } else { format!("_{:x}", it as u32) })
        .collect();
    let name = escaped(topic);
    let text = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="{namespace}" targetNamespace="runthrough">
  <process id="worker-{key}" name="topic:{name}" isExecutable="true">
    <startEvent id="start"/>
    <sequenceFlow id="to-work" sourceRef="start" targetRef="work"/>
    <serviceTask id="work" v:type="{kind}" v:topic="{name}"/>
    <sequenceFlow id="to-done" sourceRef="work" targetRef="done"/>
    <endEvent id="done"/>
    <boundaryEvent id="caught" attachedToRef="work">
      <errorEventDefinition v:errorCodeVariable="errorCode" v:errorMessageVariable="errorMessage" v:errorVariableName="errorCode"/>
    </boundaryEvent>
    <sequenceFlow id="to-error" sourceRef="caught" targetRef="error"/>
    <endEvent id="error"/>
  </process>
</definitions>"#
    );
    SourceFile::new(format!("topic:{topic}.bpmn"), text)
}
