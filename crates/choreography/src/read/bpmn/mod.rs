//! BPMN 2.0 choreographies. Each `choreography` of a file is a model, and takes in those that it calls.

mod activities;
mod flow;
mod messages;

use super::builder::Builder;
use super::error;
use crate::model::{BlockIx, Choreography, Notation, ParticipantIx};
use runthrough_core::{Name, NodeKind, Outline, local_part};
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, Severity, SourceFile, one_line, xmi};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

type Read<T> = Result<T, Diagnostic>;

/// By the id of a called choreography's participant: the caller's participant that plays it.
type Casting<'a> = BTreeMap<&'a str, ParticipantIx>;

struct Reader<'a, 'd> {
    file: &'a SourceFile,
    root: Node<'a, 'a>,
    by_id: &'d FxHashMap<&'a str, Node<'a, 'a>>,
    diagnostics: &'d mut Vec<Diagnostic>,
    builder: Builder<'a>,
    /// An element has one node or flow, however often its choreography is called.
    nodes: FxHashMap<Node<'a, 'a>, u32>,
    flows: FxHashMap<Node<'a, 'a>, u32>,
    casting: Casting<'a>,
    blocks: FxHashMap<(Node<'a, 'a>, Casting<'a>), BlockIx>,
    /// Choreographies that are called and have yet to be read.
    pending: Vec<(Node<'a, 'a>, Casting<'a>, BlockIx)>,
}

pub fn read<'a>(
    file: &'a SourceFile,
    root: Node<'a, 'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Read<Vec<(Choreography, Outline)>> {
    let mut by_id = FxHashMap::default();
    for node in root.descendants().filter(|node| node.tag_name().namespace() == root.tag_name().namespace()) {
        if let Some(id) = xmi::attribute(node, "id")
            && let Some(first) = by_id.insert(id, node)
        {
            let line = file.line(first.range().start);
            return Err(error(file, node, format!("the id `{id}` is already used on line {line}"))
                .remedy("give each element its own id"));
        }
    }
    let mut models = Vec::new();
    for choreography in xml::children(root, "choreography") {
        let builder =
            Builder::new(file, Notation::Bpmn, id(choreography), label(choreography), choreography.range().start);
        let (nodes, flows, casting, blocks, pending) = Default::default();
        let mut reader =
            Reader { file, root, by_id: &by_id, diagnostics, builder, nodes, flows, casting, blocks, pending };
        for participant in xml::children(choreography, "participant") {
            reader.cast(participant);
        }
        let top = reader.block_of(choreography, Casting::new());
        while let Some((called, casting, block)) = reader.pending.pop() {
            (reader.casting, reader.builder.block) = (casting, block);
            let (entry, first) = reader.builder.entry();
            reader.builder.model.blocks[block].entry = entry;
            match called.tag_name().name() {
                "choreography" => reader.contents(called, first)?,
                _ => _ = reader.task(called, first)?,
            }
            reader.builder.check_size()?;
        }
        models.push(reader.builder.finish(top)?);
    }
    if models.is_empty() {
        return Err(
            error(file, root, "the file holds no choreography").remedy("name a file whose diagram is a choreography")
        );
    }
    Ok(models)
}

impl<'a> Reader<'a, '_> {
    /// The element that a reference names, which must be of one of these kinds.
    fn resolve(&self, at: Node<'a, 'a>, reference: &str, kinds: &[&str]) -> Read<Node<'a, 'a>> {
        let found = self.find(reference).filter(|found| kinds.is_empty() || kinds.contains(&found.tag_name().name()));
        found.ok_or_else(|| {
            let message = format!(
                "there is no {} with the id `{}` in this file",
                kinds.first().unwrap_or(&"element"),
                reference.trim()
            );
            error(self.file, at, message).remedy("mend the reference, or connect the element again in its editor")
        })
    }

    fn find(&self, reference: &str) -> Option<Node<'a, 'a>> {
        self.by_id.get(reference.trim()).or_else(|| self.by_id.get(local_part(reference.trim()))).copied()
    }

    fn referred(&self, node: Node<'a, 'a>, attribute: &str, kinds: &[&str]) -> Read<Node<'a, 'a>> {
        self.resolve(node, xmi::required(self.file, node, attribute)?, kinds)
    }

    /// The elements that the children of this name refer to.
    fn listed(&self, node: Node<'a, 'a>, child: &str, kinds: &[&str]) -> Read<Vec<Node<'a, 'a>>> {
        xml::children(node, child).map(|reference| self.resolve(reference, &xml::text(reference), kinds)).collect()
    }

    fn cast(&mut self, participant: Node<'a, 'a>) -> ParticipantIx {
        let played = xmi::attribute(participant, "id").and_then(|id| self.casting.get(id).copied());
        played.unwrap_or_else(|| {
            self.builder.participant(label(participant).unwrap_or_else(|| id(participant)), participant.range().start)
        })
    }

    fn block_of(&mut self, called: Node<'a, 'a>, casting: Casting<'a>) -> BlockIx {
        *self.blocks.entry((called, casting.clone())).or_insert_with(|| {
            let block = self.builder.new_block(id(called));
            self.pending.push((called, casting, block));
            block
        })
    }

    fn node(&mut self, element: Node<'a, 'a>, kind: NodeKind) -> u32 {
        if let Some(node) = self.nodes.get(&element) {
            return *node;
        }
        let node = self.builder.node(kind, id(element), label(element), element.range().start);
        self.builder.outline.nodes[node as usize].parent =
            element.parent().and_then(|parent| self.nodes.get(&parent).copied());
        self.nodes.insert(element, node);
        node
    }

    fn warn(&mut self, node: Node<'a, 'a>, message: String, remedy: &str) {
        let warning = error(self.file, node, message).remedy(remedy).severity(Severity::Warning);
        if !self.diagnostics.contains(&warning) {
            self.diagnostics.push(warning);
        }
    }
}

fn id(node: Node<'_, '_>) -> Name {
    xmi::attribute(node, "id").unwrap_or(node.tag_name().name()).into()
}

fn label(node: Node<'_, '_>) -> Option<Name> {
    xmi::attribute(node, "name").map(|name| one_line(name).into())
}

/// For messages: its label, or else its id.
fn title(node: Node<'_, '_>) -> Name {
    label(node).unwrap_or_else(|| id(node))
}
