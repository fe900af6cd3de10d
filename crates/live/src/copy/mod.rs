//! The copy of the models that one scenario deploys: isolated, with its mocks and pauses written in.

mod cases;
mod edit;
mod isolate;
pub mod juel;
mod mocks;
mod pauses;

pub use edit::without_declaration;
pub use isolate::{channel_key, engine_call, start_date};
pub use pauses::{entry_variable, stop_of};

use crate::facts::element_of;
use crate::plan::Plan;
use crate::{Demands, Live};
use edit::Editor;
use runthrough_core::{Dialect, Fault, FaultKind, ModelKind, NodeId, Setup};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};

/// Begins the names of all elements and variables that we add.
pub const MARK: &str = "runthrough_";
const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

/// What sets one copy apart from everything else on the server.
#[derive(Default)]
pub struct Isolation {
    pub name: String,
    pub tenant: Option<String>,
    /// Ends each private topic.
    pub topic_suffix: String,
    /// Ends each key and each name of a message or signal. Flowable needs none: its tenants keep all apart.
    pub suffix: String,
}

pub struct Copier<'a> {
    pub live: &'a Live,
    pub setup: Setup<'a>,
    pub demands: &'a Demands,
    pub plan: &'a Plan,
    pub isolation: &'a Isolation,
}

impl Copier<'_> {
    /// The name and text of each file to deploy.
    pub fn files(
        &self,
        models: &[SourceFile],
        scripts: &[SourceFile],
        keep: bool,
    ) -> Result<Vec<(String, String)>, Fault> {
        let mut files = Vec::new();
        for (number, file) in models.iter().enumerate() {
            let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
            let stem = format!("{number}-{}", stem.replace(|it: char| !it.is_ascii_alphanumeric(), "-"));
            if file.text.trim_start().starts_with('{') {
                files.extend(self.event_files(&stem, &file.text));
                continue;
            }
            let document = xml::parse(file).map_err(|error| Fault::new(FaultKind::Misuse, error.to_string()))?;
            let (root, mut editor) = (document.root_element(), Editor::new(&file.text));
            let Some((_, outline)) = self.live.catalog.iter().find(|(_, outline)| outline.file == file.path) else {
                continue;
            };
            let ending = match outline.kind {
                ModelKind::Decision => "dmn",
                ModelKind::Case => "cmmn",
                _ => "bpmn",
            };
            self.isolate(&mut editor, root, outline.kind);
            match outline.kind {
                ModelKind::Process => self.write_processes(&mut editor, root, file),
                ModelKind::Case => self.write_cases(&mut editor, root, file),
                _ => {}
            }
            bring_scripts(&mut editor, root, scripts, self.isolation, &mut files);
            // Flowable would draw a picture of each.
            let pictures =
                xml::elements(root).filter(|it| matches!(it.tag_name().name(), "BPMNDiagram" | "DMNDI" | "CMMNDI"));
            pictures.filter(|_| !keep).for_each(|picture| editor.remove(picture));
            files.push((format!("{stem}.{ending}"), editor.finish()));
        }
        Ok(files)
    }

    fn write_processes(&self, editor: &mut Editor<'_>, root: Node<'_, '_>, file: &SourceFile) {
        for (model, outline) in self.live.catalog.iter().filter(|(_, outline)| outline.file == file.path) {
            let Some(process) = element_of(root, outline) else { continue };
            let ids = &self.live.facts[model.0 as usize].node_ids;
            let elements = process.descendants().skip(1).filter(|it| it.tag_name().namespace() == Some(BPMN));
            let nodes: Vec<_> =
                elements.filter_map(|it| Some((NodeId { model, index: *ids.get(it.attribute("id")?)? }, it))).collect();
            for (id, element) in &nodes {
                self.restrain(editor, *id, *element);
                self.cast(editor, *id, *element);
            }
            self.mock_listeners(editor, process);
            self.mock_beans(editor, process);
            self.splice(editor, process, &nodes);
        }
    }

    fn dialect(&self) -> Dialect {
        self.live.server.dialect()
    }

    fn is_vendors(&self, attribute: &roxmltree::Attribute<'_, '_>) -> bool {
        runthrough_runtime::reads(self.dialect(), attribute.namespace())
    }

    fn vendor_attribute<'a, 'input>(
        &self,
        element: Node<'a, 'input>,
        name: &str,
    ) -> Option<roxmltree::Attribute<'a, 'input>> {
        element.attributes().find(|it| it.name() == name && self.is_vendors(it))
    }
}

/// Deploys the script files that a model names, under the names that it gives them.
fn bring_scripts(
    editor: &mut Editor<'_>,
    root: Node<'_, '_>,
    scripts: &[SourceFile],
    isolation: &Isolation,
    files: &mut Vec<(String, String)>,
) {
    for resource in root.descendants().flat_map(|element| element.attributes()).filter(|it| it.name() == "resource") {
        let name = resource.value().rsplit(':').next().unwrap_or_default().trim_start_matches('/');
        let Some(script) = scripts.iter().find(|script| !name.is_empty() && script.path.ends_with(name)) else {
            continue;
        };
        editor.change(resource, |_| format!("deployment://{name}"));
        if files.iter().all(|(known, _)| known != name) {
            files.push((name.to_owned(), isolation.in_calls(&script.text)));
        }
    }
}
