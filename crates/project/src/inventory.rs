//! Choosing among the project's models for a suite that names none.

use crate::find::{ends_in, tidy};
use crate::platforms::notation_of;
use crate::{ModelFiles, ModelSet, Project};
use runthrough_core::{Code, ModelKind, Name, NodeKind, Outline};
use runthrough_scenario::{Action, Suite};
use runthrough_source::{Diagnostic, yaml};
use rustc_hash::{FxHashMap, FxHashSet};

use std::path::{Path, PathBuf};

/// What each of the project's model files defines, for choosing those of a suite that names none.
pub(crate) struct Inventory {
    usable: Vec<Item>,
    /// Faults of the search itself; they may hide a model.
    errors: Vec<Diagnostic>,
    /// The first error of each file that cannot be used, with the keys that it may define.
    broken: Vec<(Diagnostic, Vec<Name>)>,
}

struct Item {
    path: PathBuf,
    notation: usize,
    keys: Vec<(Name, ModelKind)>,
    /// The keys of the processes and cases that it starts.
    callees: Vec<Name>,
    /// The key of the event that it defines, if it is a file of Flowable's registry.
    event: Option<Name>,
}

impl Item {
    /// How many leading folders it shares with another file.
    fn nearness(&self, to: &Path) -> usize {
        to.components().zip(self.path.components()).take_while(|(a, b)| a == b).count()
    }
}

impl Project {
    pub(crate) fn inventory(&self) -> Inventory {
        let found = self.find_models();
        let mut inventory = Inventory { usable: Vec::new(), errors: found.errors, broken: Vec::new() };
        for path in found.models.iter().map(|path| tidy(path)) {
            let set = self.load_alone(&path);
            let own = set.catalog().models.iter().filter(|outline| outline.file.starts_with(&path));
            let callees = own.clone().flat_map(callees).collect();
            let keys: Vec<_> = own.map(|outline| (outline.key.clone(), outline.kind)).collect();
            match (set.errors().find(|error| error.file.starts_with(&path)), set.files.models.first()) {
                (Some(error), _) => inventory.broken.push((error.clone(), keys.into_iter().map(|it| it.0).collect())),
                (None, Some(file)) => {
                    let definition = ends_in(&path, &[".event"]).then(|| yaml::parse(file).ok()).flatten();
                    let event = definition.and_then(|definition| definition.get("key")?.text().cloned());
                    inventory.usable.push(Item { path, notation: notation_of(file), keys, callees, event });
                }
                (None, None) => {}
            }
        }
        inventory
    }

    /// A file with those that it calls, as far as they can be found and run together with it.
    pub(crate) fn with_callees(&self, path: PathBuf, inventory: &Inventory) -> (Vec<PathBuf>, ModelSet) {
        self.with_all_callees(vec![path], inventory)
    }

    pub(crate) fn with_all_callees(&self, mut paths: Vec<PathBuf>, inventory: &Inventory) -> (Vec<PathBuf>, ModelSet) {
        let mut set = self.load(ModelFiles::read(&paths), None);
        let mut offered = FxHashSet::from_iter(paths.clone());
        while let Some(callee) = inventory.missing_from(&set, &paths[0]).find(|callee| offered.insert(callee.clone())) {
            let more = [paths.clone(), vec![callee]].concat();
            let larger = self.load(ModelFiles::read(&more), None);
            if larger.errors().next().is_none() {
                (paths, set) = (more, larger);
            }
        }
        (paths, set)
    }
}

impl Inventory {
    /// All usable models of the kind that the suite starts. Of two files with one key, the one nearer to it wins.
    pub fn choose(&self, suite: &Suite) -> Result<Vec<PathBuf>, Vec<Diagnostic>> {
        let named = named_models(suite);
        let is_named = |item: &&Item| item.keys.iter().any(|(key, _)| named.contains(key));
        let unusable = self.broken.iter().filter(|(_, keys)| keys.iter().any(|key| named.contains(key)));
        let errors: Vec<_> = self.errors.iter().chain(unusable.map(|(error, _)| error)).cloned().collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let last = self.usable.iter().map(|item| item.notation).max();
        let has_messages = suite.has_messages();
        let talks = |item: &&Item| has_messages && item.keys.iter().any(|(_, kind)| *kind == ModelKind::Choreography);
        let meant = self.usable.iter().find(is_named).or_else(|| self.usable.iter().find(talks));
        let Some(notation) = meant.map(|item| item.notation).or(last) else {
            let error =
                Diagnostic::error(&suite.file, "the suite names no models, and the project has none that can run");
            return Err([error.remedy("list the model files under `models:`")]
                .into_iter()
                .chain(self.passed_over())
                .collect());
        };
        let here = tidy(&suite.file);
        let nearness = |item: &Item| item.nearness(&here);
        let mut items: Vec<_> = self.usable.iter().filter(|item| item.notation == notation).collect();
        items.sort_by_key(|item| std::cmp::Reverse(nearness(item)));
        let mut owners: FxHashMap<&(Name, ModelKind), &Item> = FxHashMap::default();
        let (mut chosen, mut tied) = (Vec::new(), FxHashSet::default());
        for item in items {
            match item.keys.iter().find_map(|key| Some((&key.0, *owners.get(key)?))) {
                Some((key, owner)) if nearness(owner) == nearness(item) && named.contains(key) => {
                    let (first, second) = (owner.path.display(), item.path.display());
                    let error = Diagnostic::error(&suite.file, format!("both {first} and {second} define `{key}`"));
                    return Err(vec![error.remedy("list the one that this suite tests under `models:`")]);
                }
                // Neither is guessed at: a call of that key stops and says that its callee is missing.
                Some((_, owner)) if nearness(owner) == nearness(item) && !is_named(&owner) => {
                    _ = tied.insert(&owner.path)
                }
                Some(_) => {}
                None => {
                    owners.extend(item.keys.iter().map(|key| (key, item)));
                    chosen.push(item.path.clone());
                }
            }
        }
        chosen.retain(|path| !tied.contains(path));
        chosen.sort();
        Ok(chosen)
    }

    /// The files that define what a set calls but lacks; of several, the nearest to `file`.
    pub fn missing_from(&self, set: &ModelSet, file: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let unmet = set.catalog().code().filter(|code| code.needs_mock);
        let callees = unmet.filter_map(Code::callee).filter_map(|callee| {
            let defining = self.usable.iter().rev().filter(|item| item.keys.iter().any(|(key, _)| key == callee));
            defining.max_by_key(|item| item.nearness(file))
        });
        let events = self.usable.iter().filter(|item| item.event.as_ref().is_some_and(|key| set.mentions(key)));
        callees.chain(events).map(|item| item.path.clone()).collect::<Vec<_>>().into_iter()
    }

    /// The files that call the process or case with this key.
    pub fn callers(&self, key: &Name) -> impl Iterator<Item = &PathBuf> {
        self.usable.iter().filter(move |item| item.callees.contains(key)).map(|item| &item.path)
    }

    /// Whether a file defines this key, or one that cannot be read may.
    pub fn may_have(&self, key: &Name) -> bool {
        !self.broken.is_empty() || self.usable.iter().flat_map(|item| &item.keys).any(|(known, _)| known == key)
    }

    /// Why some files were left out; an unknown name may be theirs.
    pub fn passed_over(&self) -> impl Iterator<Item = Diagnostic> {
        self.broken.iter().take(5).map(|(error, _)| Diagnostic {
            severity: runthrough_source::Severity::Warning,
            message: format!("left out of the project's models: {}", error.message),
            ..error.clone()
        })
    }
}

fn callees(outline: &Outline) -> impl Iterator<Item = Name> {
    let is_call = |code: &&Code| code.node.is_some_and(|node| outline.nodes[node as usize].kind == NodeKind::Call);
    outline.code.iter().filter(is_call).filter_map(Code::callee).map(Name::new)
}

/// The keys that the suite's steps start or evaluate.
pub(crate) fn named_models(suite: &Suite) -> FxHashSet<Name> {
    let mut named = FxHashSet::default();
    for step in suite.scripts().flat_map(|script| &script.steps) {
        step.each(&mut |step| {
            if let Action::Start { model, .. } | Action::Decide { model, .. } = &step.action {
                named.insert(model.text.clone());
            }
        });
    }
    named
}
