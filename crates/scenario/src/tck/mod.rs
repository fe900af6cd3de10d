//! Reads the test files of the DMN Technology Compatibility Kit: each `testCase` is a scenario.

mod models;
mod values;

use crate::{Action, Place, Ref, Rejection, Scenario, Script, Step, Suite, Test};
use models::Models;
use runthrough_core::{Given, Matcher, Name, Value, Vars, format_name};
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile, did_you_mean, nearest, one_line, xmi};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// The kit writes numbers to eight places or more.
const TOLERANCE: f64 = 1e-8;

pub(crate) fn claims(path: &Path) -> bool {
    let mut head = Vec::new();
    let is_xml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml"));
    if !is_xml || std::fs::File::open(path).and_then(|file| file.take(16 << 10).read_to_end(&mut head)).is_err() {
        return false;
    }
    // Without its zero bytes, UTF-16 spells the tag as the other encodings do.
    let head = String::from_utf8_lossy(&head).replace('\0', "");
    // An empty file with a name like the kit's has lost its tests, which must not go unnoticed.
    let is_lost =
        head.trim().is_empty() && path.file_name().is_some_and(|name| name.to_string_lossy().contains("-test-"));
    is_lost || head.contains("<testCases") || head.contains(":testCases")
}

pub(crate) fn read(path: &Path) -> Result<Suite, Vec<Diagnostic>> {
    let file = SourceFile::read_xml(path)?;
    let document = xml::parse(&file)?;
    let root = document.root_element();
    let models = Models::read(&file, root)?;
    let reader = Reader { file: &file, path: path.into(), models: &models };
    let mut suite = Suite::new(path);
    suite.models = Some(models.paths.clone());
    let tags: Vec<Name> =
        xml::children(root, "labels").flat_map(xml::elements).map(|label| xml::text(label).trim().into()).collect();
    reader.only(root, &["testCasesName", "modelName", "labels", "testCase"])?;
    for (number, case) in (1..).zip(xml::children(root, "testCase")) {
        let mut script =
            reader.script(case).unwrap_or_else(|error| Script { broken: Some(error), ..Script::new(Vec::new()) });
        script.tags = tags.clone();
        let id = case.attribute("id").map_or_else(|| format_name!("{number}"), Name::new);
        let description =
            case.attribute("name").map(str::to_owned).or_else(|| xml::child(case, "description").map(xml::text));
        let name = match one_line(&description.unwrap_or_default()) {
            description if description.is_empty() => id,
            description => format_name!("{id}: {description}"),
        };
        suite.scenarios.push(Scenario::new(name, reader.place(case), script));
    }
    if suite.scenarios.is_empty() {
        return Err(vec![
            file.error(root.range().start, "there is no `testCase` here").remedy("add one, or remove the file"),
        ]);
    }
    Ok(suite)
}

struct Reader<'a> {
    file: &'a SourceFile,
    path: Arc<Path>,
    models: &'a Models,
}

impl Reader<'_> {
    fn place(&self, node: Node<'_, '_>) -> Place {
        Place { file: self.path.clone(), line: self.file.line(node.range().start), column: 0 }
    }

    /// A misspelt element must not drop a check in silence.
    fn only(&self, node: Node<'_, '_>, known: &[&str]) -> Result<(), Diagnostic> {
        let is_known =
            |child: &Node| known.contains(&child.tag_name().name()) || child.tag_name().name() == "extensionElements";
        let Some(child) = xml::elements(node).find(|child| !is_known(child)) else { return Ok(()) };
        let name = child.tag_name().name();
        let remedy =
            nearest(name, known.iter().copied()).map_or_else(|| format!("use {}", known.join(", ")), did_you_mean);
        Err(self.place(child).error(format!("`{name}` cannot stand in `{}`", node.tag_name().name())).remedy(remedy))
    }

    fn name<'n>(&self, node: Node<'n, '_>, attribute: &str) -> Result<&'n str, Diagnostic> {
        node.attribute(attribute).ok_or_else(|| {
            self.place(node)
                .error(format!("this `{}` has no `{attribute}`", node.tag_name().name()))
                .remedy("add the attribute")
        })
    }

    fn script(&self, case: Node<'_, '_>) -> Result<Script, Diagnostic> {
        self.only(case, &["description", "inputNode", "resultNode"])?;
        if let Some(kind) = case.attribute("type").filter(|it| !matches!(*it, "decision" | "bkm" | "decisionService")) {
            let error = self.place(case).error(format!("`{kind}` is not a type of `testCase`"));
            return Err(error.remedy("use decision, bkm or decisionService"));
        }
        let mut inputs = Vars::new();
        for input in xml::children(case, "inputNode") {
            let (name, value) = (self.name(input, "name")?, self.value(input)?);
            let namespace = input.attribute("namespace").filter(|namespace| self.models.is_imported(namespace));
            inputs.insert(namespace.map_or_else(|| name.into(), |namespace| format_name!("{namespace}#{name}")), value);
        }
        let mut script = Script { keep_going: true, ..Script::new(Vec::new()) };
        for result in xml::children(case, "resultNode") {
            self.only(result, &["expected", "computed"])?;
            if let Some(second) = xml::children(result, "expected").nth(1) {
                return Err(self.place(second).error("a `resultNode` has one `expected`").remedy("remove one"));
            }
            let name = self.name(result, "name")?;
            let invoked = case
                .attribute("invocableName")
                .filter(|_| matches!(case.attribute("type"), Some("decisionService" | "bkm")));
            let target = self.models.find(invoked.unwrap_or(name), result.attribute("namespace"));
            if target.is_external {
                script.skip = Some("unsupported: it calls an external function, which needs a JVM".into());
            }
            let is_error = xmi::flag(self.file, result, "errorResult")?.unwrap_or(false);
            let expected = match xml::child(result, "expected") {
                _ if is_error => Value::Null,
                Some(expected) => self.value(expected)?,
                None => {
                    return Err(self
                        .place(result)
                        .error("this `resultNode` expects nothing")
                        .remedy("add `expected`, or errorResult=\"true\""));
                }
            };
            let mut matcher = Matcher::Near(expected, TOLERANCE);
            if target.has_several_outputs && !is_error {
                matcher = Matcher::Subset(Box::new(Matcher::Map(vec![(name.into(), matcher)])));
            }
            let place = self.place(result);
            let test = Test { name: "result".into(), matcher, place: place.clone() };
            script.steps.push(Step {
                title: Some(format_name!("decide: {name}")),
                data: inputs.iter().map(|(name, value)| (name.clone(), Given::Value(value.clone()))).collect(),
                rejected: is_error.then(|| Rejection { is_optional: true, ..Rejection::default() }),
                ..Step::new(place.clone(), Action::Decide { model: Ref::new(target.key, place), result: Some(test) })
            });
        }
        if script.steps.is_empty() {
            return Err(self.place(case).error("this `testCase` checks nothing").remedy("add a `resultNode`"));
        }
        Ok(script)
    }
}
