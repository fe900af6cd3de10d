//! Building the tree from the parser's events.

use super::{Entry, Kind, Node, Position};
use crate::{Diagnostic, SourceFile};
use runthrough_core::Name;
use runthrough_core::limits::Limit;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput, Tag};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Readers recurse over nodes, so the depth bounds their stack.
static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_YAML_DEPTH", 100);
/// A few aliases of aliases can stand for billions of nodes.
static ALIASED_NODES: Limit = Limit::new("RUNTHROUGH_MAX_YAML_ALIASED_NODES", 5_000_000);

/// The file's one document; an empty file is a null scalar.
pub fn parse(file: &SourceFile) -> Result<Node, Diagnostic> {
    let text = with_whole_escapes(&file.text);
    let parser = Parser::new_from_str(&text);
    let mut builder = Builder { file, parser, anchors: HashMap::new(), nodes: 0, aliased: 0, deepest: 0 };
    let mut document = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd, ..) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, ..) => {}
            (event, start, end) => {
                let node = builder.node(event, start, end, 0)?;
                if document.is_none() {
                    document = Some(node);
                } else if !node.is_null() {
                    let error = builder.error(start, "a second YAML document begins here");
                    return Err(error.remedy("move it to a file of its own, or remove the `---` above it"));
                }
            }
        }
    }
    let start = Position { line: 1, column: 1 };
    let empty = Kind::Scalar { text: Name::default(), plain: true };
    Ok(document.unwrap_or(Node { start, end: start, tag: None, kind: empty }))
}

/// JSON escapes a character such as an emoji in two halves, which YAML has no spelling for.
fn with_whole_escapes(text: &str) -> Cow<'_, str> {
    if !text.trim_start().starts_with(['{', '[']) || !text.contains("\\ud") && !text.contains("\\uD") {
        return Cow::Borrowed(text);
    }
    let escapes = regex::Regex::new(r"\\\\|\\u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})");
    escapes.expect("a valid pattern").replace_all(text, |found: &regex::Captures<'_>| {
        let halves = found.iter().skip(1).flatten().flat_map(|half| u16::from_str_radix(half.as_str(), 16));
        let whole = char::decode_utf16(halves).flatten().next();
        whole.map_or_else(|| found[0].to_owned(), |whole| format!("\\U{:08x}", u32::from(whole)))
    })
}

struct Anchored {
    node: Node,
    nodes: u64,
    height: u64,
}

struct Builder<'a> {
    file: &'a SourceFile,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    /// How many nodes there are so far, and how many of them came by an alias.
    nodes: u64,
    aliased: u64,
    /// The greatest depth within the node that is being built.
    deepest: u64,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Position, Position), Diagnostic> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, position(&span.start), position(&span.end))),
            Some(Err(error)) => Err(self.malformed(&error)),
            None => Ok((Event::StreamEnd, Position::default(), Position::default())),
        }
    }

    fn node(&mut self, event: Event<'a>, start: Position, end: Position, depth: u64) -> Result<Node, Diagnostic> {
        let (nodes_before, deepest_before) = (self.nodes, std::mem::replace(&mut self.deepest, 0));
        self.reach(depth, start)?;
        self.nodes += 1;
        let (anchor, tag, kind, end) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                // Printed, a long text takes the room of many values.
                self.nodes += text.len() as u64 / 32;
                (anchor, tag, Kind::Scalar { text: Name::new(text), plain: style == ScalarStyle::Plain }, end)
            }
            Event::SequenceStart(anchor, tag) => self.list(depth).map(|(kind, end)| (anchor, tag, kind, end))?,
            Event::MappingStart(anchor, tag) => self.map(depth).map(|(kind, end)| (anchor, tag, kind, end))?,
            Event::Alias(anchor) => {
                self.deepest = deepest_before;
                return self.alias(anchor, start, depth);
            }
            _ => return Err(self.error(start, "a value is missing here").remedy("the file looks cut off")),
        };
        let node = Node { start, end, tag: tag.as_deref().map(tag_name), kind };
        if anchor != 0 {
            let (nodes, height) = (self.nodes - nodes_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), nodes, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn reach(&mut self, depth: u64, at: Position) -> Result<(), Diagnostic> {
        self.deepest = self.deepest.max(depth);
        if depth > DEPTH.get() {
            let message = format!("values are nested more than {} deep", DEPTH.get());
            return Err(self.error(at, message).remedy(DEPTH.how_to_raise()));
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, at: Position, depth: u64) -> Result<Node, Diagnostic> {
        let Some(Anchored { node, nodes, height }) = self.anchors.get(&anchor) else {
            return Err(self.error(at, "this alias stands inside its own anchor").remedy("write the value out"));
        };
        let (node, height) = (node.clone(), *height);
        self.nodes += nodes;
        self.aliased += nodes;
        if self.aliased > ALIASED_NODES.get() {
            let message = format!("aliases stand for more than {} values", ALIASED_NODES.get());
            return Err(self.error(at, message).remedy(ALIASED_NODES.how_to_raise()));
        }
        self.reach(depth + height, at)?;
        Ok(node)
    }

    fn list(&mut self, depth: u64) -> Result<(Kind, Position), Diagnostic> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _, end) => return Ok((Kind::List(items.into()), end)),
                (event, start, end) => items.push(self.node(event, start, end, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: u64) -> Result<(Kind, Position), Diagnostic> {
        let mut entries = Vec::new();
        let mut merges = false;
        let end = loop {
            let (event, start, end) = self.next()?;
            if event == Event::MappingEnd {
                break end;
            }
            let Kind::Scalar { text: key, plain } = self.node(event, start, end, depth + 1)?.kind else {
                let error = self.error(start, "a key must be text, not a list or a map");
                return Err(error.remedy("if this is text with brackets or braces, put it in quotes"));
            };
            let (event, value_start, value_end) = self.next()?;
            let value = self.node(event, value_start, value_end, depth + 1)?;
            let merge = plain && key == "<<";
            merges |= merge;
            entries.push((merge, Entry { key, is_plain: plain, start, value }));
        };
        if let Some(again) = repeated(&entries) {
            let error = self.error(again.start, format!("the key `{}` stands twice in this map", again.key));
            return Err(error.remedy("remove one of them; if this begins a new item of a list, put `- ` before it"));
        }
        let entries = if merges { self.merged(entries)? } else { entries.into_iter().map(|(_, it)| it).collect() };
        Ok((Kind::Map(entries), end))
    }

    /// A map's own keys win over merged ones, and earlier merged maps over later ones.
    fn merged(&self, written: Vec<(bool, Entry)>) -> Result<Arc<[Entry]>, Diagnostic> {
        let mut taken: HashSet<Name> = written.iter().map(|(_, entry)| entry.key.clone()).collect();
        let mut entries = Vec::new();
        for (merge, entry) in written {
            if !merge {
                entries.push(entry);
                continue;
            }
            for source in entry.value.list().unwrap_or(std::slice::from_ref(&entry.value)) {
                let source = source.map().ok_or_else(|| {
                    self.error(entry.start, "`<<` takes a map or a list of maps").remedy("write `<<: *anchor`")
                })?;
                entries.extend(source.iter().filter(|entry| taken.insert(entry.key.clone())).cloned());
            }
        }
        Ok(entries.into())
    }

    fn error(&self, at: Position, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(&self.file.path, message).at(at.line, at.column)
    }

    fn malformed(&self, error: &ScanError) -> Diagnostic {
        let at = position(error.marker());
        // The scanner reads ahead through brackets, so it meets its own limit before we meet ours.
        if error.info() == "recursion limit exceeded" {
            let remedy = format!("nest them less deeply than {}; below 255, {}", DEPTH.get(), DEPTH.how_to_raise());
            return self.error(at, "brackets are nested more than 255 deep").remedy(remedy);
        }
        let line = self.file.text.lines().nth(error.marker().line().saturating_sub(1));
        let remedy = match line {
            None => "the file looks cut off; close its brackets and quotes",
            Some(line) if line.trim_start_matches(' ').starts_with('\t') => "indent with spaces, not tabs",
            Some(line) if line.contains('\u{a0}') => "this line has a no-break space; type a plain one in its place",
            Some(line) if line.contains("${") => "put text that holds `${...}` in quotes",
            Some(_) => "check the indentation, brackets and quotes here and just above; quote text that holds `: `",
        };
        self.error(at, format!("this is not valid YAML: {}", error.info())).remedy(remedy)
    }
}

fn repeated(entries: &[(bool, Entry)]) -> Option<&Entry> {
    let mut own = entries.iter().filter(|(merge, _)| !merge).map(|(_, entry)| entry);
    if entries.len() <= 8 {
        let all = own.clone();
        return own.enumerate().find(|(i, entry)| all.clone().take(*i).any(|it| it.key == entry.key)).map(|it| it.1);
    }
    let mut seen = HashSet::new();
    own.find(|entry| !seen.insert(&entry.key))
}

fn position(marker: &Marker) -> Position {
    Position { line: marker.line() as u32, column: marker.col() as u32 + 1 }
}

fn tag_name(tag: &Tag) -> Name {
    let handle = if tag.is_yaml_core_schema() { "!!" } else { &tag.handle };
    runthrough_core::format_name!("{handle}{}", tag.suffix)
}
