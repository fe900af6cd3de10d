//! A model file's XML, tied to the nodes of its outlines.

use runthrough_core::{Catalog, ModelKind, NodeId};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};
use rustc_hash::FxHashMap;

pub(crate) struct Document<'a> {
    pub xml: xml::Document<'a>,
    pub(super) nodes: FxHashMap<&'a str, NodeId>,
    pub(super) is_process: bool,
}

impl<'a> Document<'a> {
    pub fn parse(file: &'a SourceFile, catalog: &'a Catalog) -> Option<Document<'a>> {
        let own = catalog.nodes().filter(|(id, _)| catalog[id.model].file == file.path);
        let nodes: FxHashMap<_, _> = own.map(|(id, node)| (node.id.as_str(), id)).collect();
        let is_process = nodes.values().any(|id| catalog[id.model].kind == ModelKind::Process);
        Some(Document { xml: xml::parse(file).ok()?, nodes, is_process })
    }

    /// All but those for people and for pictures.
    pub fn elements(&self) -> impl Iterator<Item = Node<'_, 'a>> {
        let is_drawing =
            |it: &Node<'_, '_>| it.tag_name().namespace().is_some_and(|it| it.ends_with("/DI") || it.ends_with("/DC"));
        self.xml
            .descendants()
            .filter(move |it| it.is_element() && it.tag_name().name() != "documentation" && !is_drawing(it))
    }

    pub(super) fn named(&self, element: Node<'_, '_>, attribute: &str) -> Option<NodeId> {
        self.nodes.get(element.attribute(attribute)?).copied()
    }

    pub fn node(&self, element: Node<'_, '_>) -> Option<NodeId> {
        self.named(element, "id")
    }

    /// The node of a process that this element is a part of; a flow is a part of its source.
    pub fn owner(&self, element: Node<'_, '_>) -> Option<NodeId> {
        element
            .ancestors()
            .filter(|_| self.is_process)
            .find_map(|it| self.node(it).or_else(|| self.named(it, "sourceRef")))
    }

    /// Its owner, and the activity that the owner is attached to.
    pub fn owners(&self, element: Node<'_, '_>) -> impl Iterator<Item = Option<NodeId>> + use<> {
        let host = element.ancestors().find_map(|it| self.named(it, "attachedToRef"));
        [self.owner(element)].into_iter().chain(host.map(Some))
    }
}
