//! What a test file needs to know of its model: the files that it imports, and what its names mean.

use runthrough_core::Name;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile, files_in};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// The model first, then those that it imports.
pub(super) struct Models {
    pub paths: Vec<PathBuf>,
    namespaces: Vec<String>,
    /// By namespace and name.
    targets: FxHashMap<(String, String), Target>,
}

/// A decision, service or knowledge model.
#[derive(Clone, Default)]
pub(super) struct Target {
    pub key: Name,
    pub has_several_outputs: bool,
    /// Whether it, or anything that it requires, is a function in Java or PMML.
    pub is_external: bool,
}

fn namespace(file: &SourceFile) -> Option<String> {
    xml::parse(file).ok()?.root_element().attribute("namespace").map(str::to_owned)
}

fn is_external(node: Node<'_, '_>) -> bool {
    let has_external_body = |text: &str| {
        text.split(')').skip(1).any(|rest| {
            rest.trim_start().strip_prefix("external").is_some_and(|body| body.trim_start().starts_with('{'))
        })
    };
    matches!(node.attribute("kind"), Some("Java" | "PMML"))
        || (node.is_text() && node.text().is_some_and(has_external_body))
}

impl Models {
    pub fn read(tests: &SourceFile, root: Node<'_, '_>) -> Result<Models, Diagnostic> {
        let missing = || {
            tests
                .error(root.range().start, "the tests do not name their model")
                .remedy("add <modelName>FILE.dmn</modelName>")
        };
        let named = xml::child(root, "modelName").ok_or_else(missing)?;
        let folder = tests.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(xml::text(named).trim());
        if !path.is_file() {
            let error = tests.error(named.range().start, format!("there is no model {}", path.display()));
            return Err(error.remedy("name a file beside this one"));
        }
        let main = SourceFile::read_xml(&path)?;
        let mut models = Models { paths: Vec::new(), namespaces: Vec::new(), targets: FxHashMap::default() };
        let mut wanted = models.add(&main);
        if !wanted.is_empty() {
            let mut paths = files_in(folder);
            paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dmn")));

            let siblings: Vec<_> = paths
                .iter()
                .filter_map(|path| SourceFile::read_xml(path).ok())
                .filter_map(|file| Some((namespace(&file)?, file)))
                .collect();
            // An import that is not found is reported when the models are read.
            while let Some(namespace) = wanted.pop() {
                if let Some((_, file)) =
                    siblings.iter().find(|(own, _)| *own == namespace && !models.namespaces.contains(own))
                {
                    wanted.extend(models.add(file));
                }
            }
        }
        Ok(models)
    }

    /// Gives the namespaces that it imports.
    fn add(&mut self, file: &SourceFile) -> Vec<String> {
        self.paths.push(file.path.clone());
        let Ok(document) = xml::parse(file) else { return Vec::new() };
        let root = document.root_element();
        let namespace = root.attribute("namespace").unwrap_or("");
        let elements: Vec<Node> = xml::elements(root)
            .filter(|node| matches!(node.tag_name().name(), "decision" | "decisionService" | "businessKnowledgeModel"))
            .collect();
        let mut external: FxHashSet<&str> = FxHashSet::default();
        let reaches = |node: &Node, external: &FxHashSet<&str>| {
            node.descendants().any(|part| {
                is_external(part)
                    || part
                        .attribute("href")
                        .and_then(|href| href.rsplit('#').next())
                        .is_some_and(|id| external.contains(id))
            })
        };
        loop {
            let found: FxHashSet<&str> = elements
                .iter()
                .filter(|node| reaches(node, &external))
                .filter_map(|node| node.attribute("id"))
                .collect();
            if found.len() == external.len() {
                break;
            }
            external = found;
        }
        for node in &elements {
            let name = node.attribute("name").unwrap_or("");
            let target = Target {
                key: node.attribute("id").unwrap_or(name).into(),
                has_several_outputs: xml::children(*node, "outputDecision").count() > 1,
                is_external: reaches(node, &external),
            };
            self.targets.insert((namespace.to_owned(), name.to_owned()), target);
        }
        self.namespaces.push(namespace.to_owned());
        xml::children(root, "import").filter_map(|import| import.attribute("namespace")).map(str::to_owned).collect()
    }

    pub fn is_imported(&self, namespace: &str) -> bool {
        self.namespaces.iter().skip(1).any(|imported| imported == namespace)
    }

    /// A name that the models lack is kept, to be reported like any unknown decision.
    pub fn find(&self, name: &str, namespace: Option<&str>) -> Target {
        let namespace = namespace.or(self.namespaces.first().map(String::as_str)).unwrap_or("");
        let found = self.targets.get(&(namespace.to_owned(), name.to_owned())).cloned();
        found.unwrap_or_else(|| Target { key: name.into(), ..Target::default() })
    }
}
