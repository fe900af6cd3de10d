//! What the models' text says about the data that they read.

mod code;
mod tokens;
mod unknown;

pub(crate) use unknown::{Choices, UnknownId};

use code::Scanner;
use indexmap::IndexMap;
use runthrough_core::{Catalog, CodeKind, Name, Time, Value};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use tokens::{Token, tokens};
use unknown::Unknown;

/// A variable or a bean, by its position among all of them.
pub(crate) type Root = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Variable,
    /// Its name is a key of `beans`.
    Bean,
    /// A mapping copies it to this variable, so it must look like that one.
    SourceOf(Root),
}

#[derive(Debug, Default)]
pub struct Clues {
    unknowns: Vec<Unknown>,
    roots: IndexMap<(Name, Role), UnknownId>,
    bean_keys: FxHashSet<Name>,
    /// The element variables of multi-instance activities, each with its collection.
    elements: FxHashMap<Name, (Root, UnknownId)>,
    /// What each node or flow reads, by its id. A node also has what its flows and boundary events read.
    read_at: FxHashMap<Name, Vec<Root>>,
    /// What decisions, and models as a whole, read.
    read_anywhere: Vec<Root>,
    /// The models look at who started an instance.
    pub(crate) needs_initiator: bool,
    pub(crate) needs_business_key: bool,
}

impl Clues {
    /// `files` are those behind the catalog, with the scripts that they use.
    pub fn gather<'f>(catalog: &Catalog, files: impl IntoIterator<Item = &'f SourceFile>) -> Clues {
        let mut clues = Clues::default();
        let beans = catalog.models.iter().flat_map(|outline| &outline.code);
        for key in beans.filter(|code| code.kind == CodeKind::Bean && code.needs_mock).filter_map(|it| it.keys.first())
        {
            clues.bean_keys.insert(key.clone());
            clues.root(key.clone(), Role::Bean);
        }
        let flows = catalog.models.iter().flat_map(|outline| &outline.flows).map(|flow| flow.id.as_str());
        let ids: FxHashSet<&str> = catalog.nodes().map(|(_, node)| node.id.as_str()).chain(flows).collect();
        for file in files {
            clues.needs_initiator |= file.text.contains("initiator=") || file.text.contains("authenticatedUserId");
            clues.needs_business_key |= file.text.contains("BusinessKey");
            match xml::parse(file) {
                Ok(document) => clues.read_model(document.root_element(), &ids),
                Err(_) => {
                    let roots = Scanner::scan(&mut clues, &file.text, true).roots;
                    clues.read_anywhere.extend(roots);
                }
            }
        }
        for (_, bean) in clues.roots.iter().filter(|((_, role), _)| *role == Role::Bean) {
            // A result that nothing looks at is best left null.
            clues.unknowns[*bean].hint([Value::Null]);
        }
        clues.unknowns.iter_mut().for_each(Unknown::list_candidates);
        clues
    }

    fn read_model(&mut self, root: Node<'_, '_>, ids: &FxHashSet<&str>) {
        let all = || root.descendants().filter(Node::is_element).filter(|it| it.tag_name().name() != "documentation");
        all().for_each(|element| self.read_collection(element));
        all().filter(|element| element.tag_name().name() == "decisionTable").for_each(|table| self.read_table(table));
        for element in all() {
            let name = element.tag_name().name();
            let text = xml::text(element);
            let attributes = element.attributes().filter(|it| it.name() != "name" || name == "message");
            let places = attributes.map(|it| (it.name(), it.value())).chain([(name, text.as_str())]);
            let roots: Vec<_> = match self.read_copy(element, &text) {
                Some(source) => vec![source],
                None => places.flat_map(|(place, text)| self.read_text(element, place, text)).collect(),
            };
            let is_rule = |it: &Node<'_, '_>| it.tag_name().name() == "rule";
            let owner =
                element.ancestors().find(|it| !is_rule(it) && it.attribute("id").is_some_and(|id| ids.contains(id)));
            let Some(owner) = owner else {
                self.read_anywhere.extend(roots);
                continue;
            };
            for id in ["id", "sourceRef", "attachedToRef"].iter().filter_map(|name| owner.attribute(*name)) {
                self.read_at.entry(id.into()).or_default().extend(&roots);
            }
        }
    }

    /// The source of a mapping that only copies one variable to another.
    fn read_copy(&mut self, mapping: Node<'_, '_>, text: &str) -> Option<Root> {
        let (source, target) = match mapping.tag_name().name() {
            "inputParameter" | "outputParameter" if text.contains("${") => (text, mapping.attribute("name")?),
            "in" | "out" | "input" | "output" => {
                (mapping.attribute("source").or(mapping.attribute("sourceExpression"))?, mapping.attribute("target")?)
            }
            _ => return None,
        };
        let source = source.trim().trim_start_matches(['$', '#', '=']).trim_start_matches('{').trim_end_matches('}');
        let [Token::Word(source)] = tokens(source)[..] else { return None };
        if self.elements.contains_key(source) || code::is_keyword(source) {
            return None;
        }
        let target = self.root(target.into(), Role::Variable);
        Some(self.roots.insert_full((source.into(), Role::SourceOf(target)), self.unknown_of(target)).0)
    }

    /// Reads an attribute's value or an element's text; `place` is the name of either.
    fn read_text(&mut self, element: Node<'_, '_>, place: &str, text: &str) -> Vec<Root> {
        let text = text.trim();
        let is_script = place == "script" || place == element.tag_name().name() && element.has_attribute("language");
        let is_cell =
            place == "text" && element.parent_element().is_some_and(|it| it.tag_name().name() != "textAnnotation");
        let code = match text.strip_prefix('=') {
            _ if is_script => text.to_owned(),
            _ if text.contains("${") || text.contains("#{") => expressions(text),
            Some(feel) => feel.to_owned(),
            None if is_cell || matches!(place, "source" | "collection" | "loopDataInputRef") => text.to_owned(),
            None => return Vec::new(),
        };
        let Scanner { roots, bare, .. } = Scanner::scan(self, &code, is_script);
        let later = Time(Time::START.0 + 86_400_000);
        let hints = match place {
            "conditionExpression" | "condition" | "completionCondition" | "skipExpression" => {
                vec![true.into(), false.into()]
            }
            "timeDuration" | "timerExpression" => vec!["PT1H".into(), 1.into()],
            "timeCycle" => vec!["R1/PT1H".into(), "PT1H".into(), 1.into()],
            "timeDate" | "dueDate" | "followUpDate" => vec![later.to_string().into(), later.into(), "PT1H".into()],
            "loopCardinality" | "priority" | "retries" | "jobPriority" | "taskPriority" => vec![1.into()],
            _ => Vec::new(),
        };
        bare.into_iter().for_each(|unknown| self.unknowns[unknown].hint(hints.iter().cloned()));
        roots
    }

    /// What is read of a multi-instance activity's element tells what its collection holds.
    fn read_collection(&mut self, element: Node<'_, '_>) {
        let attribute =
            |names: [&str; 2]| element.attributes().find(|it| names.contains(&it.name())).map(|it| it.value());
        let child = xml::child(element, "loopDataInputRef").and_then(|child| child.text());
        let Some(collection) = attribute(["collection", "inputCollection"]).or(child) else { return };
        let Scanner { roots, bare, .. } = Scanner::scan(self, collection.trim_start_matches('='), false);
        let Some((root, list)) = roots.first().zip(bare.first()) else { return };
        let item = self.element(*list);
        self.elements.extend(attribute(["elementVariable", "inputElement"]).map(|name| (name.into(), (*root, item))));
    }

    /// Each input may be what the cells of its column test for.
    fn read_table(&mut self, table: Node<'_, '_>) {
        let text = |node: Node<'_, '_>| xml::child(node, "text").map(xml::text).unwrap_or_default();
        for (column, input) in xml::children(table, "input").enumerate() {
            let Some(expression) = xml::child(input, "inputExpression") else { continue };
            let Some(&unknown) = Scanner::scan(self, &text(expression), false).bare.first() else { continue };
            let unknown = &mut self.unknowns[unknown];
            let kind = expression.attribute("typeRef").unwrap_or_default();
            let cells = xml::children(table, "rule").filter_map(|rule| xml::children(rule, "inputEntry").nth(column));
            for cell in cells.map(text) {
                for token in tokens(&cell) {
                    match token {
                        Token::Literal(Value::Text(date)) if kind == "date" => {
                            unknown.hint(date.parse().map(Value::Date))
                        }
                        Token::Literal(value) => unknown.compared_with(&value),
                        _ => {}
                    }
                }
            }
            unknown.hint(match kind {
                "boolean" => Some(true.into()),
                "integer" | "long" | "double" | "number" => Some(1.into()),
                "date" => Some(Time::START.into()),
                _ => None,
            });
        }
    }

    fn root(&mut self, name: Name, role: Role) -> Root {
        let entry = self.roots.entry((name, role));
        let root = entry.index();
        entry.or_insert_with(|| fresh(&mut self.unknowns));
        root
    }

    fn field(&mut self, of: UnknownId, name: &str) -> UnknownId {
        let field = self.unknowns[of].fields.get(name).copied().unwrap_or_else(|| fresh(&mut self.unknowns));
        self.unknowns[of].fields.insert(name.into(), field);
        field
    }

    fn element(&mut self, of: UnknownId) -> UnknownId {
        let element = self.unknowns[of].element.unwrap_or_else(|| fresh(&mut self.unknowns));
        *self.unknowns[of].element.insert(element)
    }

    fn unknown_of(&self, root: Root) -> UnknownId {
        self.roots[root]
    }

    pub(crate) fn name(&self, root: Root) -> &Name {
        &self.key(root).0
    }

    pub(crate) fn role(&self, root: Root) -> Role {
        self.key(root).1
    }

    fn key(&self, root: Root) -> &(Name, Role) {
        self.roots.get_index(root).expect("a root that these clues gave").0
    }

    pub(crate) fn all_roots(&self) -> std::ops::Range<Root> {
        0..self.roots.len()
    }

    pub(crate) fn read_at(&self, id: &str) -> &[Root] {
        self.read_at.get(id).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn read_anywhere(&self) -> &[Root] {
        &self.read_anywhere
    }

    pub(crate) fn value(&self, root: Root, choices: &Choices) -> Value {
        unknown::value(&self.unknowns, self.unknown_of(root), choices, false)
    }

    /// Each way to choose anew in one place of a root's value; the likelier candidates of all places first.
    pub(crate) fn alternatives(&self, root: Root) -> Choices {
        let (mut places, mut next) = (vec![self.unknown_of(root)], 0);
        while let Some(unknown) = places.get(next).map(|id| &self.unknowns[*id]) {
            places.extend(unknown.fields.values().chain(&unknown.element));
            next += 1;
        }
        let of = |id: UnknownId| (0..self.unknowns[id].candidates.len()).map(move |choice| (id, choice));
        let mut alternatives: Choices = places.into_iter().flat_map(of).collect();
        alternatives.sort_by_key(|(_, choice)| *choice);
        alternatives
    }
}

fn fresh(unknowns: &mut Vec<Unknown>) -> UnknownId {
    unknowns.push(Unknown::default());
    unknowns.len() - 1
}

/// The insides of a text's `${...}` and `#{...}`.
fn expressions(text: &str) -> String {
    let parts = text.split("${").flat_map(|part| part.split("#{")).skip(1);
    parts.map(|part| part.rsplit_once('}').map_or(part, |(inside, _)| inside)).collect::<Vec<_>>().join(" ; ")
}
