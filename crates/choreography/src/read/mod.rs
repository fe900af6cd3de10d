//! Telling the notations apart by their root element, and reading each into the one form.

mod bpmn;
mod builder;
mod cdl;

use crate::model::Choreography;
use runthrough_core::Outline;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile};

const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

/// Whether this is a choreography's file. BPMN that is too broken to parse counts if it seems to hold one.
pub fn holds_choreography(file: &SourceFile) -> bool {
    let extension = file.path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("cdm") || extension.eq_ignore_ascii_case("cdl") {
        return true;
    }
    let opens_one = |(at, _): (usize, &str)| {
        let before = file.text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || "_-.:".contains(c));
        before.ends_with('<')
    };
    // Most BPMN files hold processes, and need not be parsed twice.
    (file.text.match_indices("choreograph").any(opens_one))
        && xml::parse(file).map_or(true, |document| {
            let root = document.root_element();
            let has = |name| xml::child(root, name).is_some();
            has("choreography") || has("choreographies")
        })
}

/// Warnings go to `diagnostics`; the first error ends the reading.
pub fn read(file: &SourceFile, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<(Choreography, Outline)>, Diagnostic> {
    let document = xml::parse(file)?;
    let root = document.root_element();
    match (root.tag_name().name(), root.tag_name().namespace()) {
        ("definitions", Some(BPMN)) => bpmn::read(file, root, diagnostics),
        ("Package", _) => Ok(vec![cdl::compile(file, &cdl::read_cdm(file, root)?, diagnostics)?]),
        ("package", _) => Ok(vec![cdl::compile(file, &cdl::read_w3c(file, root)?, diagnostics)?]),
        (name, _) => Err(error(file, root, format!("`{name}` is not the root of a choreography"))
            .remedy("expected BPMN 2.0 `definitions`, a pi4soa `Package` or a WS-CDL `package`")),
    }
}

fn error(file: &SourceFile, node: Node<'_, '_>, message: impl Into<String>) -> Diagnostic {
    file.error(node.range().start, message)
}

/// `{namespace}local`, or the local part alone where the prefix stands for nothing.
fn expanded<'a>(name: &str, namespace_of: impl Fn(Option<&str>) -> Option<&'a str>) -> runthrough_core::Name {
    let (prefix, local) = name.split_once(':').map_or((None, name), |(prefix, local)| (Some(prefix), local));
    match namespace_of(prefix) {
        _ if name.starts_with('{') => name.into(),
        Some(namespace) => runthrough_core::format_name!("{{{namespace}}}{local}"),
        None => local.into(),
    }
}

/// The prefixes that are declared around an element.
fn namespaces_at(node: Node<'_, '_>) -> crate::xpath::Namespaces {
    node.namespaces().filter_map(|namespace| Some((namespace.name()?.into(), namespace.uri().into()))).collect()
}
