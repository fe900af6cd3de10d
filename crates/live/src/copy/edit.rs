//! Changes to an XML text that leave the rest of it, and so its line numbers, as they are.

use roxmltree::{Attribute, Node};
use runthrough_source::xml::escaped;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Editor<'t> {
    text: &'t str,
    /// Those that begin inside an earlier one's range are dropped.
    edits: Vec<(Range<usize>, String)>,
    /// New values of attributes and texts by where they begin, so that changes can build on each other.
    values: FxHashMap<usize, (usize, String)>,
}

/// A decoded text must not name the encoding that it once had.
pub fn without_declaration(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}');
    text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")).map_or(text, |(_, rest)| rest)
}

impl<'t> Editor<'t> {
    pub fn new(text: &'t str) -> Editor<'t> {
        Editor { text, edits: Vec::new(), values: FxHashMap::default() }
    }

    pub fn change(&mut self, attribute: Attribute<'_, '_>, change: impl FnOnce(&str) -> String) {
        self.change_range(attribute.range_value(), attribute.value(), change);
    }

    /// For an element that holds only text.
    pub fn change_text(&mut self, element: Node<'_, '_>, change: impl FnOnce(&str) -> String) {
        if let Some(range) = self.inside(element) {
            self.change_range(range, &runthrough_source::xml::text(element), change);
        }
    }

    fn change_range(&mut self, range: Range<usize>, original: &str, change: impl FnOnce(&str) -> String) {
        let current = self.values.get(&range.start).map_or(original, |(_, value)| value);
        let value = change(current);
        if value != current {
            self.values.insert(range.start, (range.end, value));
        }
    }

    pub fn add(&mut self, element: Node<'_, '_>, name: &str, value: &str) {
        let at = self.name(element).end;
        self.edits.push((at..at, format!(" {name}=\"{}\"", escaped(value))));
    }

    pub fn remove_attributes(&mut self, element: Node<'_, '_>, is_doomed: impl Fn(&Attribute<'_, '_>) -> bool) {
        self.edits.extend(element.attributes().filter(is_doomed).map(|it| (it.range(), String::new())));
    }

    pub fn remove(&mut self, element: Node<'_, '_>) {
        self.edits.push((element.range(), "\n".repeat(self.text[element.range()].matches('\n').count())));
    }

    pub fn retag(&mut self, element: Node<'_, '_>, tag: &str) {
        let (name, length) = (self.name(element), element.tag_name().name().len());
        self.edits.push((name.end - length..name.end, tag.to_owned()));
        if let Some(inside) = self.inside(element) {
            let end = inside.end + 2 + name.len();
            self.edits.push((end - length..end, tag.to_owned()));
        }
    }

    pub fn insert_after(&mut self, element: Node<'_, '_>, xml: String) {
        self.edits.push((element.range().end..element.range().end, xml));
    }

    /// Puts `xml` first in the element, or behind its documentation.
    pub fn insert_into(&mut self, element: Node<'_, '_>, xml: String) {
        let documentation = runthrough_source::xml::children(element, "documentation").last();
        match (documentation, self.inside(element)) {
            (Some(documentation), _) => self.insert_after(documentation, xml),
            (None, Some(inside)) => self.edits.push((inside.start..inside.start, xml)),
            (None, None) => {
                let (name, end) = (self.name(element), element.range().end);
                let retagged = self.edits.iter().rfind(|(range, _)| range.end == name.end && !range.is_empty());
                let name = match retagged {
                    Some((range, tag)) => format!("{}{tag}", &self.text[name.start..range.start]),
                    None => self.text[name].to_owned(),
                };
                self.edits.push((end - 2..end, format!(">{xml}</{name}>")));
            }
        }
    }

    /// The qualified name in the start tag.
    fn name(&self, element: Node<'_, '_>) -> Range<usize> {
        let start = element.range().start + 1;
        start..start + self.text[start..].find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or_default()
    }

    /// What lies between the tags; `None` if there is only one.
    fn inside(&self, element: Node<'_, '_>) -> Option<Range<usize>> {
        let Range { start, end } = element.range();
        let attributes = element.attributes().next_back().map_or(start, |last| last.range().end);
        let opened = attributes + self.text[attributes..end].find('>')? + 1;
        Some(opened..opened + self.text[opened..end].rfind("</")?)
    }

    pub fn finish(mut self) -> String {
        self.edits.extend(self.values.drain().map(|(start, (end, value))| (start..end, escaped(&value))));
        // An insertion comes before what is replaced at its place; of two replacements, the wider wins.
        self.edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let (mut result, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, text) in &self.edits {
            if range.start >= done {
                result.extend([&self.text[done..range.start], text]);
                done = range.end;
            }
        }
        result.push_str(&self.text[done..]);
        without_declaration(&result).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_build_on_each_other_and_yield_to_a_removal() {
        let text = "<?xml version='1.0' encoding='latin1'?><p:a xmlns:p='u' k='1 > 0'><p:b x='y'/><c><d e='f'/></c><t><![CDATA[a<b]]></t></p:a>";
        let document = roxmltree::Document::parse(text).unwrap();
        let named = |name| document.descendants().find(|it| it.has_tag_name(name)).unwrap();
        let mut editor = Editor::new(text);
        editor.retag(named("a"), "root");
        editor.change(named("a").attributes().next().unwrap(), |value| format!("{value}'"));
        editor.change(named("a").attributes().next().unwrap(), |value| format!("{value}!"));
        editor.retag(named("b"), "task");
        editor.insert_into(named("b"), "<i/>".into());
        editor.add(named("d"), "g", "h");
        editor.remove(named("c"));
        editor.change_text(named("t"), |value| value.to_uppercase());
        let expected = "<p:root xmlns:p='u' k='1 &gt; 0&apos;!'><p:task x='y'><i/></p:task><t>A&lt;B</t></p:root>";
        assert_eq!(editor.finish(), expected);
    }
}
