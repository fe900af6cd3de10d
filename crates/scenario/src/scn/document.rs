//! A `.scn` file, and what its two formats have in common.

use super::{Read, WORDS, pi4soa, savara};
use crate::{Place, suggestion};
use runthrough_core::Exchange;
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile, check_spelling, xmi};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

/// One element of either format, in the words of both.
pub(super) enum Event<'a> {
    Message {
        event: Box<Exchange>,
        participant: Place,
        content: Content<'a>,
    },
    Group {
        name: Option<&'a str>,
        children: Vec<Node<'a, 'a>>,
    },
    Import {
        location: &'a str,
        group: Option<&'a str>,
    },
    Elapsed(&'a str),
    /// A remark on the state, which checks nothing.
    Remark(&'static str),
}

pub(super) enum Content<'a> {
    None,
    Inline(&'a str),
    /// With the element that names it.
    At(&'a str, Node<'a, 'a>),
}

pub(super) trait Dialect<'a> {
    /// The children of the root or of a group that are events.
    fn events(&self, parent: Node<'a, 'a>) -> Read<Vec<Node<'a, 'a>>>;
    fn event(&self, node: Node<'a, 'a>) -> Read<Event<'a>>;
}

/// One file that is being read.
pub(super) struct Document<'a> {
    pub(super) file: &'a SourceFile,
    pub(super) path: Arc<Path>,
    /// The last offset that was asked for, with its line and column.
    cursor: Cell<(usize, u32, u32)>,
}

impl<'a> Document<'a> {
    pub(super) fn new(file: &'a SourceFile, path: &Path) -> Document<'a> {
        Document { file, path: path.into(), cursor: Cell::default() }
    }

    /// Counts on from the last place, since a generated file may be one long line.
    pub(super) fn place(&self, node: Node<'_, '_>) -> Place {
        let (offset, (last, line, column)) = (node.range().start, self.cursor.get());
        let (line, column) = match last <= offset && self.file.line(offset) == line {
            true => (line, column + self.file.text[last..offset].chars().count() as u32),
            false => self.file.position(offset),
        };
        self.cursor.set((offset, line, column));
        Place { file: self.path.clone(), line, column }
    }

    pub(super) fn dialect(&'a self, root: Node<'a, 'a>) -> Read<Box<dyn Dialect<'a> + 'a>> {
        check_spelling(self.file, root, WORDS)?;
        let mut ids = FxHashSet::default();
        let events = root.descendants().filter(|node| xmi::kind(*node).is_some());
        if let Some((node, id)) =
            events.filter_map(|it| Some((it, xmi::attribute(it, "id")?))).find(|(_, id)| !ids.insert(*id))
        {
            return Err(self.place(node).error(format!("another event has the id `{id}`")).remedy("give each its own"));
        }
        match root.tag_name().name() {
            "Scenario" => Ok(Box::new(pi4soa::Pi4soa::new(self, root)?)),
            "scenario" => Ok(Box::new(savara::Savara::new(self, root)?)),
            other => Err(self
                .place(root)
                .error(format!("`{other}` is not the root of a scenario"))
                .remedy("expected pi4soa's `Scenario` or Savara's `scenario`")),
        }
    }

    /// Nothing is passed over: a child is an event, or one of `others`.
    pub(super) fn events(
        &self,
        parent: Node<'a, 'a>,
        is_event: impl Fn(Node<'a, 'a>) -> bool,
        others: &[&str],
    ) -> Read<Vec<Node<'a, 'a>>> {
        let (events, rest): (Vec<_>, Vec<_>) = xml::elements(parent).partition(|child| is_event(*child));
        rest.iter().try_for_each(|other| self.holds_no_events(*other))?;
        match rest.into_iter().find(|child| !others.contains(&child.tag_name().name())) {
            Some(stray) => Err(self
                .place(stray)
                .error(format!("a scenario has no element `{}` here", stray.tag_name().name()))
                .remedy(format!("beside events, it may hold {}", others.join(", ")))),
            None => Ok(events),
        }
    }

    pub(super) fn holds_no_events(&self, node: Node<'a, 'a>) -> Read<()> {
        let is_event = |inner: &Node| matches!(inner.tag_name().name(), "event" | "events" | "scenarioObjects");
        node.descendants().skip(1).find(is_event).map_or(Ok(()), |inner| {
            Err(self.place(inner).error("only a group can hold events").remedy("move this one out, or into a group"))
        })
    }

    pub(super) fn unknown_kind(&self, node: Node<'_, '_>, kinds: &[&str]) -> Diagnostic {
        match xmi::kind(node) {
            Some(kind) => {
                let remedy = suggestion(kind, kinds.iter().copied(), "kinds");
                self.place(node).error(format!("`{kind}` is not a kind of event")).remedy(remedy)
            }
            None => self
                .place(node)
                .error("this event has no xsi:type")
                .remedy(format!("give it one of {}", kinds.join(", "))),
        }
    }

    /// The first of these spellings that the element has.
    pub(super) fn required(&self, node: Node<'a, 'a>, names: &[&str]) -> Read<&'a str> {
        any_attribute(node, names).map_or_else(|| xmi::required(self.file, node, names[0]), Ok)
    }
}

pub(super) fn any_attribute<'a>(node: Node<'a, 'a>, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| xmi::attribute(node, name))
}
