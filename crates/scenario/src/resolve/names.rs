//! All that a suite may name in one set of models.

use crate::{MockKey, ModelRef, NodeRef, Place, listed, suggestion};
use runthrough_core::{Catalog, Code, CodeKind, Mocks, ModelId, ModelKind, Name, NodeId, NodeKind, Reply, Trigger};
use runthrough_source::{Diagnostic, did_you_mean, nearest, one_line};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

pub struct Names<'a> {
    pub catalog: &'a Catalog,
    ids: FxHashMap<&'a str, Vec<NodeId>>,
    labels: OnceLock<FxHashMap<String, Vec<NodeId>>>,
    /// By each key of `mocks` or `beans` that stands for it.
    code: FxHashMap<&'a str, Vec<(ModelId, &'a Code)>>,
    /// Whether the models or their scripts have this word anywhere.
    pub(super) mentions: &'a (dyn Fn(&str) -> bool + Sync),
}

impl<'a> Names<'a> {
    pub fn new(catalog: &'a Catalog, mentions: &'a (dyn Fn(&str) -> bool + Sync)) -> Names<'a> {
        let (mut ids, mut code) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (id, node) in catalog.nodes() {
            let alias = node.alias.as_ref().filter(|alias| **alias != node.id);
            [&node.id].into_iter().chain(alias).for_each(|name| ids.entry(name.as_str()).or_default().push(id));
        }
        for (model, outline) in catalog.iter() {
            for used in &outline.code {
                used.keys.iter().for_each(|key| code.entry(key.as_str()).or_default().push((model, used)));
            }
        }
        Names { catalog, ids, labels: OnceLock::new(), code, mentions }
    }

    pub(super) fn node(&self, reference: &mut NodeRef) -> Result<(), Diagnostic> {
        reference.ids = self.nodes(&reference.text, &reference.place)?.into();
        Ok(())
    }

    fn nodes(&self, text: &str, place: &Place) -> Result<Vec<NodeId>, Diagnostic> {
        let (key, name) = text.split_once('/').unwrap_or_default();
        let within = |nodes: &[NodeId]| nodes.iter().copied().filter(|id| self.catalog[id.model].key == key).collect();
        let ways: [&dyn Fn() -> Vec<NodeId>; 4] = [
            &|| self.with_id(text).to_vec(),
            &|| within(self.with_id(name)),
            &|| self.with_label(text).to_vec(),
            &|| within(self.with_label(name)),
        ];
        let Some((way, nodes)) = ways.iter().map(|way| way()).enumerate().find(|(_, nodes)| !nodes.is_empty()) else {
            return Err(self.unknown_node(text, place));
        };
        if way >= 2 && nodes.iter().any(|node| self.catalog[*node].id != self.catalog[nodes[0]].id) {
            let ids = listed(nodes.iter().map(|node| &self.catalog[*node].id), 10);
            return Err(place
                .error(format!("several elements have the label `{text}`"))
                .remedy(format!("use an id: {ids}")));
        }
        Ok(nodes)
    }

    fn with_id(&self, id: &str) -> &[NodeId] {
        self.ids.get(id).map_or(&[], Vec::as_slice)
    }

    fn with_label(&self, label: &str) -> &[NodeId] {
        let labels = self.labels.get_or_init(|| {
            let mut labels = FxHashMap::<_, Vec<_>>::default();
            for (id, label) in self.catalog.nodes().filter_map(|(id, node)| Some((id, node.label.as_ref()?))) {
                labels.entry(one_line(label)).or_default().push(id);
            }
            labels.remove("");
            labels
        });
        labels.get(&one_line(label)).map_or(&[], Vec::as_slice)
    }

    fn unknown_node(&self, text: &str, place: &Place) -> Diagnostic {
        let error = place.error(format!("the models have no element `{text}`"));
        let mut flows = self.catalog.models.iter().flat_map(|it| it.flows.iter().map(move |flow| (it, flow)));
        if let Some((outline, flow)) = flows.find(|(_, flow)| flow.id == text) {
            let target = &outline.nodes[flow.target as usize].id;
            return place
                .error(format!("`{text}` is a flow, not an activity"))
                .remedy(format!("it leads to `{target}`"));
        }
        if let Some((_, id)) = text.split_once('/').filter(|(_, id)| self.ids.contains_key(id)) {
            return error.remedy(format!("did you mean `{}/{id}`?", self.catalog[self.with_id(id)[0].model].key));
        }
        let labels: Vec<_> = self.catalog.nodes().filter_map(|(_, node)| node.label.as_deref()).map(one_line).collect();
        let ids = || self.catalog.nodes().map(|(_, node)| node.id.as_str());
        error.remedy(match nearest(text, ids().chain(labels.iter().map(String::as_str))) {
            Some(name) => did_you_mean(name),
            None => suggestion(text, ids(), "ids"),
        })
    }

    /// Resolves a decision, or else a model that can be started.
    pub(super) fn model(&self, reference: &mut ModelRef, decision: bool) -> Result<(), Diagnostic> {
        let (text, place) = (&reference.text, &reference.place);
        let fitting = || self.catalog.iter().filter(|(_, outline)| (outline.kind == ModelKind::Decision) == decision);
        reference.ids = fitting().filter(|(_, outline)| outline.key == *text).map(|(id, _)| id).collect();
        if reference.ids.is_empty() {
            reference.ids = fitting().filter(|(_, it)| it.label.as_ref() == Some(text)).map(|(id, _)| id).collect();
        }
        let (what, other_verb) = if decision { ("decision", "start") } else { ("process", "decide") };
        match reference.ids.as_slice() {
            [_] => Ok(()),
            [] => Err(place.error(format!("the models have no {what} `{text}`")).remedy(
                match self.catalog.models.iter().any(|outline| outline.key == *text) {
                    true => format!("write `{other_verb}: {text}`"),
                    false => suggestion(text, fitting().map(|(_, it)| it.key.as_str()), &format!("{what} keys")),
                },
            )),
            several => {
                let places = several
                    .iter()
                    .map(|id| &self.catalog[*id])
                    .map(|it| format!("{} in {}", it.key, it.file.display()));
                let error = place.error(format!("`{text}` may mean {}", listed(places, 5)));
                Err(error.remedy("use the key, and list only one file that has it under `models`"))
            }
        }
    }

    /// The nodes that may wait for this message, signal or event; `name_of` tells those that wait for that sort.
    pub(super) fn receivers(
        &self,
        (name, sort): (&str, &str),
        place: &Place,
        name_of: fn(&Trigger) -> Option<Option<&Name>>,
    ) -> Result<Vec<NodeId>, Diagnostic> {
        let all = || self.catalog.nodes().filter_map(|(id, node)| Some((id, name_of(node.trigger.as_ref()?)?)));
        let nodes: Vec<_> = all().filter(|(_, it)| it.is_none_or(|it| it == name)).map(|(id, _)| id).collect();
        if nodes.is_empty() {
            let remedy = suggestion(name, all().filter_map(|(_, it)| it).map(Name::as_str), &format!("{sort}s"));
            return Err(place.error(format!("nothing in the models waits for the {sort} `{name}`")).remedy(remedy));
        }
        Ok(nodes)
    }

    /// The key by which engines know what a key of `mocks` stands for: itself, or the id behind a label.
    pub(super) fn mock(&self, key: &Name, place: &Place) -> Result<Name, Diagnostic> {
        let is_task = |key: &str| self.code_of(key).iter().any(|(_, code)| code.kind != CodeKind::Bean);
        if key == Mocks::ANY || is_task(key) {
            return Ok(key.clone());
        }
        if let Ok(nodes) = self.nodes(key, place) {
            let id = &self.catalog[nodes[0]].id;
            let error = place.error(format!("`{key}` runs nothing that a mock could stand for"));
            let same_nodes = self.with_id(id) == nodes;
            let id = if same_nodes { id.clone() } else { format!("{}/{id}", self.catalog[nodes[0].model].key).into() };
            return if is_task(&id) { Ok(id) } else { Err(error.remedy("a listener goes by its class or `${bean}`")) };
        }
        let error = place.error(format!("the models have no activity, topic, class or delegate `{key}`"));
        if self.code.contains_key(key.as_str()) {
            return Err(error.remedy("this is a call of a bean: move it to `beans`"));
        }
        let known = self.keys(|code| code.kind != CodeKind::Bean);
        match self.has_computed_binding() && !is_slip(key, &known) {
            true => Ok(key.clone()),
            false => Err(error.remedy(suggestion(key, known, "keys that can be mocked"))),
        }
    }

    /// A topic or callee that an expression computes may turn out to be anything.
    fn has_computed_binding(&self) -> bool {
        let mut bound = self.code.keys().filter_map(|key| key.strip_prefix("topic:").or(key.strip_prefix("call:")));
        bound.any(|it| it.starts_with('=') || it.contains("${") || it.contains("#{"))
    }

    /// A listener returns at once, so a mock that waits would have no effect on it.
    pub(super) fn can_wait(&self, key: &Name, place: &Place, mocks: &Mocks) -> Result<(), Diagnostic> {
        let waits = mocks.tasks.get(key).into_iter().flatten().any(|it| it.after.is_some() || it.reply == Reply::Wait);
        let uses = self.code_of(key);
        if waits && !uses.is_empty() && uses.iter().all(|(_, code)| code.kind != CodeKind::Activity) {
            return Err(place
                .error(format!("`{key}` is a listener, which cannot wait"))
                .remedy("remove `wait` and `after`"));
        }
        Ok(())
    }

    /// An id wins over a binding, so a suite's mock can leave a scenario's with no call to answer.
    /// Two that stand side by side are a default and its exception, even if the default is not needed.
    pub(super) fn can_answer(&self, mock: &MockKey, all: &[MockKey]) -> Result<(), Diagnostic> {
        let of_suite =
            |key: &Name| all.iter().rfind(|it| !it.is_bean && it.key == *key).is_some_and(|it| !it.in_scenario);
        let uses = self.code_of(&mock.key).iter().filter(|_| mock.in_scenario);
        let winners =
            uses.map(|(_, code)| code.keys.iter().take_while(|key| **key != mock.key).find(|key| of_suite(key)));
        match winners.collect::<Option<Vec<_>>>().as_deref() {
            Some([winner, ..]) if !self.has_computed_binding() => Err(mock
                .place
                .error(format!("this mock would never answer, since the suite's `{winner}` is more specific"))
                .remedy(format!("write `{winner}` here too"))),
            _ => Ok(()),
        }
    }

    /// Scripts and plain names are too loose for a complete list, so it is enough that the models have the words.
    pub(super) fn bean(&self, key: &str, place: &Place) -> Result<(), Diagnostic> {
        let uses = self.code_of(key);
        if uses.iter().any(|(_, code)| code.kind == CodeKind::Bean) {
            return Ok(());
        }
        let error = place.error(format!("the models never use the bean `{key}`"));
        if !uses.is_empty() && (key.contains('{') || self.ids.contains_key(key)) {
            return Err(error.remedy("this is an activity or a delegate: move it to `mocks`"));
        }
        let mentioned = |word: &str| (self.mentions)(word) || property_of(word).is_some_and(|it| (self.mentions)(&it));
        match key.split(['.', ':']).all(mentioned) {
            true => Ok(()),
            false => Err(error.remedy(suggestion(key, self.keys(|code| code.kind == CodeKind::Bean), "beans"))),
        }
    }

    /// The key of a `called` expectation. Only mocks report their calls, so any other would count none.
    pub(super) fn called(&self, key: &Name, place: &Place, mocks: &Mocks) -> Result<Name, Diagnostic> {
        let is_mocked = |key: &str| mocks.tasks.contains_key(key) || mocks.beans.contains_key(key);
        if is_mocked(key) {
            return Ok(key.clone());
        }
        let key = match self.code.contains_key(key.as_str()) {
            true => key.clone(),
            false => self.mock(key, place).map_err(|error| {
                let known = mocks.tasks.keys().chain(mocks.beans.keys()).map(Name::as_str);
                error.remedy(suggestion(key, known.chain(self.keys(|_| true)), "mocks"))
            })?,
        };
        let is_worker = |model: ModelId, index: u32| self.catalog[NodeId { model, index }].kind == NodeKind::WorkerTask;
        let reports = |(model, code): &(ModelId, &Code)| {
            let foreign = code.needs_mock || code.node.is_some_and(|index| is_worker(*model, index));
            let (has_own, has_any) = (code.keys.iter().any(|key| is_mocked(key)), foreign && is_mocked(Mocks::ANY));
            match code.kind {
                // A bean and its methods are counted apart, and `"*"` answers only a method.
                CodeKind::Bean => has_any && !has_own && code.keys.first() == Some(&key),
                _ => has_own || has_any,
            }
        };
        if self.code_of(&key).iter().any(reports) {
            return Ok(key);
        }
        let error = place.error(format!("`{key}` has no mock in this scenario, so its calls are not counted"));
        Err(error.remedy("mock it by this key, or use `visited`"))
    }

    fn code_of(&self, key: &str) -> &[(ModelId, &'a Code)] {
        self.code.get(key).map_or(&[], Vec::as_slice)
    }

    /// In the models' order, without the spelling `PROCESS/ID`.
    fn keys(&self, wanted: fn(&Code) -> bool) -> Vec<&'a str> {
        let mut seen = FxHashSet::default();
        let keys = self.catalog.models.iter().flat_map(|outline| {
            let keys = outline.code.iter().filter(move |code| wanted(code)).flat_map(|code| &code.keys);
            keys.filter(|key| key.split_once('/').is_none_or(|(process, _)| process != outline.key))
        });
        keys.map(Name::as_str).filter(|key| seen.insert(*key)).collect()
    }
}

/// Whether a name is so like a known one that it is more likely a slip of the keys than another name.
pub(super) fn is_slip(name: &str, known: &[&str]) -> bool {
    runthrough_source::slip(name, known.iter().copied()).is_some()
}

/// `total` for `getTotal`.
fn property_of(getter: &str) -> Option<String> {
    let mut rest = getter.strip_prefix("get").or(getter.strip_prefix("is"))?.chars();
    Some(rest.next()?.to_lowercase().chain(rest).collect())
}
