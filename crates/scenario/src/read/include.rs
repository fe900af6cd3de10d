//! Steps from elsewhere: `include`, and the scenario of a called child.

use super::placeholder::{moved, placeholders, whole};
use super::reader::{Read, Reader};
use crate::{Action, Step, key_of, suggestion};
use runthrough_core::limits::Limit;
use runthrough_core::{Name, format_name};
use runthrough_source::SourceFile;
use runthrough_source::yaml::{self, Entry, Kind, Node};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

static DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_INCLUDE_DEPTH", 30);

/// A suite file as a tree.
pub(super) struct Document {
    pub path: Arc<Path>,
    tree: Node,
    parts: OnceCell<FxHashMap<Name, Part>>,
}

#[derive(Clone)]
enum Part {
    Fragment(Node),
    Scenario(Node),
    /// Several scenarios' names give this key.
    Ambiguous,
}

impl Document {
    pub fn new(path: &Path, tree: Node) -> Document {
        Document { path: path.into(), tree, parts: OnceCell::new() }
    }

    /// Scenarios go by their name, the key made from it, and a given key; the last wins.
    fn parts(&self) -> &FxHashMap<Name, Part> {
        self.parts.get_or_init(|| {
            let mut parts = FxHashMap::default();
            let scenarios = self.tree.get("scenarios").and_then(Node::list).unwrap_or_default();
            for (name, scenario) in scenarios.iter().filter_map(|it| Some((it.get("name")?.text()?, it))) {
                for key in [Some(name.clone()), Some(key_of(name)).filter(|key| key != name)].into_iter().flatten() {
                    parts.entry(key).and_modify(|it| *it = Part::Ambiguous).or_insert(Part::Scenario(scenario.clone()));
                }
            }
            let keyed = scenarios.iter().filter_map(|it| Some((it.get("key")?.text()?.clone(), it)));
            parts.extend(keyed.map(|(key, scenario)| (key, Part::Scenario(scenario.clone()))));
            let fragments = self.tree.get("fragments").and_then(Node::map).unwrap_or_default();
            parts.extend(fragments.iter().map(|entry| (entry.key.clone(), Part::Fragment(entry.value.clone()))));
            parts
        })
    }
}

impl Reader {
    pub(super) fn include(&mut self, target: &Node, arguments: Option<&Node>) -> Read<Action> {
        self.inside(target, arguments, |reader, key, steps, _| {
            Ok(Action::Group { name: key.clone(), steps: reader.some_steps(steps)? })
        })
    }

    /// The steps of a child's own scenario, less the one that starts it; its mocks and users come along.
    pub(super) fn child_steps(&mut self, target: &Node, arguments: Option<&Node>) -> Read<Vec<Step>> {
        let parent = self.file.clone();
        self.inside(target, arguments, |reader, _, steps, scenario| {
            let Some(scenario) = scenario else { return reader.some_steps(steps) };
            let suite = reader.file.tree.clone();
            let mut all = reader.optional(&suite, "setup", Self::steps)?.unwrap_or_default();
            all.extend(reader.some_steps(steps)?);
            drop_start(&mut all);
            if !Rc::ptr_eq(&parent, &reader.file) {
                let mocks = reader.mock_set(&suite)?.unchecked();
                reader.child_mocks[0].overlay(mocks);
                for (user, groups) in reader.optional(&suite, "users", Self::users)?.unwrap_or_default() {
                    reader.users.entry(user).or_insert(groups);
                }
            }
            let mocks = reader.mock_set(scenario)?;
            reader.child_mocks[1].overlay(mocks);
            Ok(all)
        })
    }

    /// Calls `read` in the target's file with its key, its steps and, if it is a scenario, the whole of it.
    fn inside<T>(
        &mut self,
        target: &Node,
        arguments: Option<&Node>,
        read: impl FnOnce(&mut Reader, &Name, &Node, Option<&Node>) -> Read<T>,
    ) -> Read<T> {
        let (document, key, part) = self.find(target)?;
        if self.including.iter().any(|(file, open)| file.path == document.path && *open == key) {
            let circle: Vec<_> = self.including.iter().map(|(_, key)| key.as_str()).chain([key.as_str()]).collect();
            let error = self.error(target, format!("`{key}` includes itself: {}", circle.join(" > ")));
            return Err(error.remedy("remove one of these includes"));
        }
        if self.including.len() as u64 >= DEPTH.get() {
            let message = format!("includes are nested more than {} deep", DEPTH.get());
            return Err(self.error(target, message).remedy(DEPTH.how_to_raise()));
        }
        let arguments = arguments.map(|node| self.entries(node)).transpose()?.unwrap_or_default();
        let mut filler = Filler { used: vec![false; arguments.len()], arguments: &arguments };
        let filled = filler.fill(&part);
        if let Some((entry, _)) = arguments.iter().zip(filler.used).find(|(_, used)| !used) {
            let error = self.at(entry.start).error(format!("`{key}` has no placeholder `<{}>`", entry.key));
            return Err(error.remedy("here `with` fills placeholders; it sets no variables"));
        }
        self.including.push((document.clone(), key.clone()));
        let outer = std::mem::replace(&mut self.file, document);
        let result = match filled.get("steps") {
            Some(steps) => read(self, &key, steps, Some(&filled)),
            None => read(self, &key, &filled, None),
        };
        self.file = outer;
        self.including.pop();
        result
    }

    fn find(&mut self, target: &Node) -> Read<(Rc<Document>, Name, Node)> {
        let remedy = "write `FILE#KEY`, or `\"#KEY\"` in quotes: a bare `#` begins a comment";
        let text = self.text(target).map_err(|error| error.remedy(remedy))?;
        let (file, key) =
            text.split_once('#').ok_or_else(|| self.error(target, format!("`{text}` has no `#`")).remedy(remedy))?;
        let document = if file.is_empty() { self.file.clone() } else { self.document(target, file)? };
        match document.parts().get(key).cloned() {
            Some(Part::Fragment(node) | Part::Scenario(node)) => Ok((document, Name::new(key), node)),
            Some(Part::Ambiguous) => {
                Err(self.error(target, format!("several scenarios go by `{key}`")).remedy("give the right one a `key`"))
            }
            None => {
                let mut keys: Vec<_> = document.parts().keys().map(Name::as_str).collect();
                keys.sort_unstable();
                let message = format!("{} has no fragment or scenario `{key}`", document.path.display());
                Err(self.error(target, message).remedy(suggestion(key, keys, "keys")))
            }
        }
    }

    fn document(&mut self, target: &Node, file: &str) -> Read<Rc<Document>> {
        let path = self.source(target, file)?;
        let real = path.canonicalize().map_err(|_| self.no_file(target, &path))?;
        if let Ok(current) = self.file.path.canonicalize() {
            self.documents.entry(current).or_insert_with(|| self.file.clone());
        }
        if !self.documents.contains_key(&real) {
            let tree = yaml::parse(&SourceFile::read_text(&path)?)?;
            self.documents.insert(real.clone(), Rc::new(Document::new(&path, tree)));
        }
        Ok(self.documents[&real].clone())
    }
}

/// Removes the step that starts the instance, keeping the steps around it; says whether there was one.
fn drop_start(steps: &mut [Step]) -> bool {
    steps.iter_mut().any(|step| match &mut step.action {
        Action::Group { steps, .. } => drop_start(steps),
        Action::Start { .. } | Action::Message { .. } | Action::Signal { .. } | Action::Event { .. } => {
            let steps = step.before.drain(..).chain(step.after.drain(..)).collect();
            *step =
                Step::new(step.place.clone(), Action::Group { name: Name::new_static("started by the call"), steps });
            true
        }
        _ => false,
    })
}

/// Puts the arguments of an include in the place of their placeholders.
struct Filler<'a> {
    arguments: &'a [Entry],
    used: Vec<bool>,
}

impl Filler<'_> {
    fn fill(&mut self, node: &Node) -> Node {
        let kind = match &node.kind {
            _ if self.arguments.is_empty() => node.kind.clone(),
            Kind::Scalar { text, plain } => match whole(text).and_then(|name| self.argument(name)) {
                Some(argument) => return moved(argument, node.start, false),
                None => {
                    let filled = self.fill_text(text);
                    Kind::Scalar { plain: *plain && filled == *text, text: filled }
                }
            },
            Kind::List(items) => Kind::List(items.iter().map(|item| self.fill(item)).collect()),
            Kind::Map(entries) => {
                let fill = |it: &Entry| Entry { key: self.fill_text(&it.key), value: self.fill(&it.value), ..*it };
                Kind::Map(entries.iter().map(fill).collect())
            }
        };
        Node { kind, tag: node.tag.clone(), ..*node }
    }

    fn fill_text(&mut self, text: &str) -> Name {
        let (mut filled, mut done) = (String::new(), 0);
        for (range, name) in placeholders(text) {
            if let Some(argument) = self.argument(name) {
                filled.push_str(&text[done..range.start]);
                filled.push_str(&argument.text().cloned().unwrap_or_else(|| format_name!("{}", argument.value())));
                done = range.end;
            }
        }
        format_name!("{filled}{}", &text[done..])
    }

    fn argument(&mut self, name: &str) -> Option<&Node> {
        let index = self.arguments.iter().position(|entry| entry.key == name)?;
        self.used[index] = true;
        Some(&self.arguments[index].value)
    }
}
