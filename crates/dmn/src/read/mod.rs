//! Reads DMN 1.1 to 1.5. Elements go by their local names, which the versions share.

mod boxed;
mod cells;
mod elements;
mod item_definitions;
mod slips;
mod tables;
mod vendor;

use crate::Decisions;
use crate::model::Vendor;
use runthrough_core::{Dialect, ModelId, Name};
use runthrough_feel::Names;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, Severity, SourceFile, check_spelling};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;
use std::sync::Arc;

/// One file, and the names that it declares.
struct Unit<'a> {
    file: &'a SourceFile,
    path: Arc<Path>,
    root: Node<'a, 'a>,
    vendor: Vendor,
    /// The index of each imported unit, with the name that it goes by here, which may be empty.
    imports: Vec<(Name, usize)>,
    /// Indexes of elements by id.
    elements: FxHashMap<&'a str, usize>,
    /// Indexes of definitions by name.
    types: FxHashMap<&'a str, u32>,
    /// Names that any expression may use: those of types, components, columns and imports.
    names: Names,
    /// Names that any path may use.
    properties: Names,
    /// The name of everything in the file.
    declared: FxHashSet<&'a str>,
}

struct Reader<'a> {
    units: &'a [Unit<'a>],
    unit: &'a Unit<'a>,
    /// Every element, with the index of its unit.
    nodes: &'a [(usize, Node<'a, 'a>)],
    /// The names that the element being read sees besides its unit's.
    names: Names,
    decisions: &'a mut Decisions,
    diagnostics: &'a mut Vec<Diagnostic>,
}

pub(crate) fn read(files: &[&SourceFile], dialect: Option<Dialect>, first: ModelId) -> (Decisions, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let parsed = files
        .iter()
        .filter_map(|file| xml::parse(file).map_err(|error| diagnostics.push(error)).ok().map(|tree| (*file, tree)));
    let documents: Vec<_> = parsed.collect();
    let (mut units, mut nodes, mut types) = (Vec::new(), Vec::new(), 0..);
    for (file, document) in &documents {
        let root = document.root_element();
        if root.tag_name().name() != "definitions" {
            let (message, remedy) = match root.tag_name().name() {
                "Definitions" => ("this is DMN 1.0, which current engines refuse too", "save it as DMN 1.1 or later"),
                _ => ("this is not a DMN model", "its root element must be `definitions`"),
            };
            diagnostics.push(file.error(root.range().start, message).remedy(remedy));
            continue;
        }
        diagnostics.extend(check_spelling(file, root, slips::WORDS).err());
        let mut unit = Unit::new(file, root, vendor::vendor(root, dialect));
        unit.types = xml::children(root, "itemDefinition").map(name).zip(&mut types).collect();
        for node in xml::elements(root).filter(|node| elements::is_element(*node)) {
            if let Some(id) = node.attribute("id")
                && unit.elements.insert(id, nodes.len()).is_some()
            {
                diagnostics.push(
                    file.error(node.range().start, format!("the id `{id}` is used twice"))
                        .remedy("give each element its own"),
                );
            }
            nodes.push((units.len(), node));
        }
        units.push(unit);
    }
    for index in 0..units.len() {
        units[index].imports = imports(&units, index, &mut diagnostics);
    }
    let mut decisions =
        Decisions { first, elements: Vec::new(), models: Vec::new(), logic: Vec::new(), definitions: Vec::new() };
    if let Some(unit) = units.first() {
        let (decisions, diagnostics) = (&mut decisions, &mut diagnostics);
        let mut reader = Reader { units: &units, unit, nodes: &nodes, names: Names::default(), decisions, diagnostics };
        reader.item_definitions();
        reader.elements();
    }
    (decisions, diagnostics)
}

fn name<'a>(node: Node<'a, 'a>) -> &'a str {
    node.attribute("name").unwrap_or("")
}

fn imports(units: &[Unit<'_>], importer: usize, diagnostics: &mut Vec<Diagnostic>) -> Vec<(Name, usize)> {
    let unit = &units[importer];
    let is_model = |import: &Node| import.attribute("importType").is_none_or(|kind| kind.contains("/DMN/"));
    let mut found = Vec::new();
    for import in xml::children(unit.root, "import").filter(is_model).filter(|_| unit.vendor == Vendor::Standard) {
        let namespace = import.attribute("namespace").unwrap_or("");
        match (0..units.len()).find(|other| *other != importer && units[*other].namespace() == namespace) {
            Some(index) => found.push((name(import).into(), index)),
            None => diagnostics.push(
                unit.file
                    .error(import.range().start, format!("no model has the imported namespace `{namespace}`"))
                    .remedy("list the imported file among the models too"),
            ),
        }
    }
    found
}

impl<'a> Unit<'a> {
    fn new(file: &'a SourceFile, root: Node<'a, 'a>, vendor: Vendor) -> Unit<'a> {
        let is_inner = |node: &Node| {
            matches!(node.tag_name().name(), "itemDefinition" | "itemComponent" | "column" | "output" | "import")
        };
        let names = root.descendants().filter(is_inner).map(name).collect();
        let properties = root.descendants().filter(|node| node.tag_name().name() == "variable").map(name).collect();
        let named = root.descendants().filter_map(|node| node.attribute("name").or(node.attribute("iteratorVariable")));
        let declared = named.collect();
        let (imports, elements, types) = Default::default();
        Unit {
            file,
            path: file.path.as_path().into(),
            root,
            vendor,
            imports,
            elements,
            types,
            names,
            properties,
            declared,
        }
    }

    fn namespace(&self) -> &'a str {
        self.root.attribute("namespace").unwrap_or("")
    }
}

impl Reader<'_> {
    fn line(&self, node: Node<'_, '_>) -> u32 {
        self.unit.file.line(node.range().start)
    }

    fn report(
        &mut self,
        severity: Severity,
        node: Node<'_, '_>,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) {
        self.diagnostics.push(self.unit.file.error(node.range().start, message).remedy(remedy).severity(severity));
    }

    fn error(&mut self, node: Node<'_, '_>, message: impl Into<String>, remedy: impl Into<String>) {
        self.report(Severity::Error, node, message, remedy);
    }
}
