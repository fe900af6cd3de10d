//! From a BPMN file to processes.

mod call;
mod declarations;
mod event;
mod flow;
mod mapping;
mod node;
mod repetition;
mod scope;
mod service;

use crate::model::{Element, Flow, Gateway, Node, Process, Trigger};
use crate::rules::Rules;
use crate::{check, outline};
use declarations::Declarations;
use runthrough_core::{Dialect, ModelId, Name, Outline};
use runthrough_runtime::{Reading, attribute, content};
use runthrough_source::xml::{self, Node as Xml};
use rustc_hash::FxHashMap;

pub const NAMESPACE: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

/// The executable processes under this `definitions` element, with ids that count up from `first`.
/// As in a deployment, one error in the file refuses them all.
pub fn read(reading: &mut Reading<'_>, definitions: Xml<'_, '_>, first: ModelId) -> Vec<(Process, Outline)> {
    let (executable, drawn): (Vec<_>, Vec<_>) =
        xml::children(definitions, "process").partition(|process| is_executable(*process, reading.dialect));
    if executable.is_empty() {
        for process in drawn {
            reading.warn(
                process,
                "it is not executable, so no suite can start it",
                "set isExecutable=\"true\" to run it",
            );
        }
        return Vec::new();
    }
    let declarations = Declarations::read(reading, definitions);
    check::file(reading, definitions);
    let read_one = |(id, element): (u32, Xml<'_, '_>)| {
        let process = Reader::read(reading, &declarations, element, ModelId(id));
        let outline = process.outline(&reading.file.path, std::mem::take(&mut reading.code));
        (process, outline)
    };
    let mut processes: Vec<_> = (first.0..).zip(executable).map(read_one).collect();
    let drawn = drawn.iter().flat_map(Xml::descendants).filter(|element| node::is_flow_node(element.tag_name().name()));
    processes[0]
        .1
        .nodes
        .extend(drawn.map(|it| outline::drawn(it.attribute("id").unwrap_or_default(), reading.line(it))));
    if reading.diagnostics.iter().any(|diagnostic| diagnostic.is_error()) { Vec::new() } else { processes }
}

/// Only Flowable runs a process that does not say.
fn is_executable(process: Xml<'_, '_>, dialect: Dialect) -> bool {
    let said = attribute(process, "isExecutable");
    said.map_or(dialect == Dialect::Flowable, |text| text.trim().eq_ignore_ascii_case("true"))
}

/// The reading of one process.
pub(crate) struct Reader<'a, 'r, 'input> {
    pub reading: &'a mut Reading<'r>,
    declarations: &'a Declarations<'a, 'input>,
    pub key: Name,
    /// The element of each node and the index of its scope; the process comes last.
    pub elements: Vec<(Xml<'a, 'input>, u32)>,
    pub flow_elements: Vec<Xml<'a, 'input>>,
    indexes: FxHashMap<&'a str, u32>,
    /// The name of the innermost lane of each node, by the node's id.
    lanes: FxHashMap<String, &'a str>,
}

impl<'a, 'r, 'input> Reader<'a, 'r, 'input> {
    fn read(
        reading: &'a mut Reading<'r>,
        declarations: &'a Declarations<'a, 'input>,
        process: Xml<'a, 'input>,
        id: ModelId,
    ) -> Process {
        let (key, dialect) = (Name::from(process.attribute("id").unwrap_or_default()), reading.dialect);
        let (elements, flow_elements, indexes) = Default::default();
        let mut reader =
            Reader { reading, declarations, key: key.clone(), elements, flow_elements, indexes, lanes: lanes(process) };
        reader.collect(process);
        let mut nodes: Vec<Node> = (0..reader.elements.len() as u32).map(|index| reader.node(index)).collect();
        reader.reading.node = None;
        let flows = reader.connect(&mut nodes);
        let watches_variables = nodes.iter().any(|node| match node.trigger() {
            Some(Trigger::Condition(condition)) => dialect != Dialect::Flowable || condition.expression.is_none(),
            _ => false,
        });
        let is_join =
            |node: &Node| matches!(node.element, Element::Gateway(Gateway::Inclusive)) && node.incoming.len() > 1;
        let has_inclusive_join = nodes.iter().any(is_join);
        if !watches_variables {
            mark_short_cuts(&mut nodes, &flows);
        }
        let loops = nodes.iter().filter_map(|node| node.repetition.as_deref());
        let has_overviews = loops.flat_map(|it| &it.aggregations).any(|it| it.has_overview);
        let rules = Rules::of(dialect);
        let process =
            Process { id, key, dialect, rules, nodes, flows, watches_variables, has_inclusive_join, has_overviews };
        check::process(&mut reader, &process);
        process
    }

    /// Numbers the nodes in the order of the file, before any is read, so that they can name each other.
    fn collect(&mut self, process: Xml<'a, 'input>) {
        const PROCESS: u32 = u32::MAX;
        self.collect_scope(process, PROCESS);
        self.elements.push((process, PROCESS));
        let root = self.elements.len() as u32 - 1;
        self.elements.iter_mut().filter(|(_, parent)| *parent == PROCESS).for_each(|(_, parent)| *parent = root);
    }

    fn collect_scope(&mut self, scope: Xml<'a, 'input>, parent: u32) {
        for element in xml::elements(scope).filter(|element| element.tag_name().namespace() == Some(NAMESPACE)) {
            let tag = element.tag_name().name();
            if tag == "sequenceFlow" {
                self.flow_elements.push(element);
            } else if node::is_flow_node(tag) {
                let index = self.elements.len() as u32;
                self.elements.push((element, parent));
                self.indexes.extend(element.attribute("id").map(|id| (id, index)));
                if scope::is_scope(tag) {
                    self.collect_scope(element, index);
                }
            } else {
                check::foreign_element(self.reading, element);
            }
        }
    }

    fn dialect(&self) -> Dialect {
        self.reading.dialect
    }

    /// The node that an attribute names.
    pub fn named(&self, element: Xml<'_, '_>, name: &str) -> Option<u32> {
        self.indexes.get(local_name(attribute(element, name)?)).copied()
    }

    pub fn element(&self, node: u32) -> Xml<'a, 'input> {
        self.elements[node as usize].0
    }

    pub fn refuse(&mut self, node: u32, problem: impl AsRef<str>, remedy: impl AsRef<str>) {
        self.reading.refuse(self.elements[node as usize].0, problem, remedy);
    }
}

fn lanes<'a>(process: Xml<'a, '_>) -> FxHashMap<String, &'a str> {
    let members = process.descendants().filter(|element| element.has_tag_name("flowNodeRef"));
    members.filter_map(|member| Some((content(member)?, attribute(member.parent()?, "name")?))).collect()
}

/// A reference without its namespace prefix.
pub(crate) fn local_name(reference: &str) -> &str {
    reference.rsplit(':').next().unwrap_or(reference).trim()
}

/// The key of the bean that stands for this part of the nearest flow or node.
fn bean_key(element: Xml<'_, '_>, part: &str) -> Name {
    let is_owner = |it: &Xml<'_, '_>| it.has_tag_name("sequenceFlow") || node::is_flow_node(it.tag_name().name());
    format!("{}.{part}", element.ancestors().find(is_owner).and_then(|it| it.attribute("id")).unwrap_or_default())
        .into()
}

fn mark_short_cuts(nodes: &mut [Node], flows: &[Flow]) {
    for index in 0..nodes.len() {
        let is_ad_hoc = nodes.get(nodes[index].parent as usize).is_some_and(|parent| parent.ad_hoc().is_some());
        let node = &mut nodes[index];
        let has_code = !(node.listeners.is_empty() && node.inputs.is_empty() && node.outputs.is_empty());
        let has_parts = node.repetition.is_some() || node.scope().is_some() || node.compensation.is_some();
        node.is_bare = !(has_code || has_parts || node.asynchronous.after);
        if let [only] = node.outgoing[..] {
            let is_plain = node.is_bare && !is_ad_hoc && !node.is_for_compensation;
            node.onward = (is_plain && flows[only as usize].is_open()).then_some(only);
        }
    }
}
