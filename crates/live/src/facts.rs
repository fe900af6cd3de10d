//! What the models' XML says beyond their outlines, where that matters for driving them.

use crate::copy::{engine_call, juel};
use regex::Regex;
use runthrough_core::{Catalog, Dialect, ModelKind, Name, NodeKind, Outline, Period, Trigger};
use runthrough_runtime::{Expr, Parameter, Reading, attribute, content, is_set};
use runthrough_source::SourceFile;
use runthrough_source::xml::{self, Node};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let calls =
        r"\b(now|today|dateTime|currentTimeMillis)\s*\(|new\s+[\w.]*Date(Time)?\s*\(\s*\)|Calendar\.getInstance";
    Regex::new(calls).expect("a valid pattern")
});

#[derive(Default)]
pub struct ModelFacts {
    /// As in the outline.
    pub nodes: Vec<NodeFacts>,
    pub node_ids: FxHashMap<Name, u32>,
    pub flow_ids: FxHashMap<Name, u32>,
    pub has_jobs: bool,
    pub has_conditions: bool,
    /// Something other than a due date or a timer depends on the time.
    pub reads_clock: bool,
    pub reads_user: bool,
    /// The text of all its scripts and tables.
    pub scripts: String,
    /// The code of its expressions whose result is not used.
    pub effects: Vec<String>,
    /// The engine's own methods that it calls with a key or a name.
    pub engine_calls: Vec<String>,
    /// A decision gives a list, and how many columns each row has.
    pub gives_list: bool,
    pub columns: usize,
}

#[derive(Default)]
pub struct NodeFacts {
    pub incoming: Vec<u32>,
    pub outgoing: Vec<u32>,
    /// How often its own job is tried, if it starts in one.
    pub attempts: Option<u32>,
    pub timer: Option<Timer>,
    /// A user task's due date counts from its creation.
    pub is_due_relative: bool,
    pub is_event_gateway: bool,
    pub is_event_sub_process: bool,
    /// A token leaves it by one flow, never by several.
    pub takes_one_flow: bool,
    /// The event-based gateway before it.
    pub gateway: Option<u32>,
    pub link: Option<Name>,
    /// As the model spells it, for a worker's task.
    pub topic: Option<String>,
    pub is_triggerable: bool,
    /// It sends an event of the registry, and waits for another.
    pub awaits_answer: bool,
    /// Flowable's service task that starts a case.
    pub calls_case: bool,
    pub is_repeated: bool,
    pub is_for_compensation: bool,
    pub has_form: bool,
    pub has_inputs: bool,
    /// A start event's variable for who started the instance.
    pub initiator: Option<Name>,
    pub handover: Handover,
}

pub struct Timer {
    pub text: String,
    pub is_cycle: bool,
    pub is_relative: bool,
}

/// The mappings around a callee or a connector, which its mock must go through.
#[derive(Default)]
pub struct Handover {
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
    pub request: Vec<(Name, Expr)>,
    pub response: Vec<(Name, Expr)>,
}

/// The period of `PT1H`, `R/PT1H` or `R3/PT1H`, and how many times it comes.
pub fn plain_period(text: &str) -> Option<(Period, Option<u32>)> {
    let period = |text: &str| text.starts_with('P').then(|| text.parse().ok())?;
    match text.trim().strip_prefix('R').and_then(|rest| rest.split_once('/')) {
        Some((count, rest)) => Some((period(rest)?, count.parse().ok())),
        None => Some((period(text.trim())?, None)),
    }
}

pub fn is_computed(text: &str) -> bool {
    text.contains("${") || text.contains("#{")
}

/// Whether this attribute is an expression whose result is not used.
pub fn is_for_effect(element: Node<'_, '_>, attribute: &str) -> bool {
    attribute == "expression"
        && !element.has_tag_name("field")
        && !element.attributes().any(|it| it.name().starts_with("resultVariable"))
}

/// The element that defines a model.
pub fn element_of<'a, 'input>(root: Node<'a, 'input>, outline: &Outline) -> Option<Node<'a, 'input>> {
    xml::elements(root).find(|element| element.attribute("id") == Some(outline.key.as_str()))
}

/// The element that carries a node's implementation: the node itself, or an event's message.
pub fn holder<'a, 'input>(node: Node<'a, 'input>) -> Node<'a, 'input> {
    xml::child(node, "messageEventDefinition").unwrap_or(node)
}

impl ModelFacts {
    fn note_code(&mut self, code: &str, may_read_clock: bool) {
        self.reads_clock |= may_read_clock && CLOCK.is_match(code);
        self.reads_user |= code.contains("authenticatedUserId") || code.contains("currentUser");
        self.engine_calls.extend(engine_call(code).map(str::to_owned));
    }
}

pub fn read(catalog: &Catalog, files: &[SourceFile], scripts: &[SourceFile], dialect: Dialect) -> Vec<ModelFacts> {
    let mut all: Vec<_> = catalog.models.iter().map(of_outline).collect();
    // Only all models together are asked about their code, so the first stands for the script files.
    if let Some(first) = all.first_mut() {
        for script in scripts {
            first.note_code(&script.text, true);
            first.scripts.extend([&script.text, "\n"]);
        }
    }
    for file in files {
        let Ok(document) = xml::parse(file) else { continue };
        for (outline, facts) in catalog.models.iter().zip(&mut all).filter(|(outline, _)| outline.file == file.path) {
            let Some(element) = element_of(document.root_element(), outline) else { continue };
            let reading = &mut Reading::new(file, dialect, &|_, _| None);
            read_model(reading, element, outline, facts);
        }
    }
    all
}

fn of_outline(outline: &Outline) -> ModelFacts {
    let mut nodes: Vec<_> = outline.nodes.iter().map(|_| NodeFacts::default()).collect();
    let mut flow_ids = FxHashMap::default();
    for (index, flow) in (0..).zip(&outline.flows) {
        nodes[flow.source as usize].outgoing.push(index);
        nodes[flow.target as usize].incoming.push(index);
        let [source, target] = [flow.source, flow.target].map(|node| &outline.nodes[node as usize].id);
        // The second is Flowable's name for a flow without an id.
        flow_ids.extend([(flow.id.clone(), index), (format!("_flow_{source}__{target}").into(), index)]);
    }
    // Servers know a plan item by its own id and by its definition's.
    let aliases = (0..).zip(&outline.nodes).filter(|_| outline.kind == ModelKind::Case);
    let aliases = aliases.filter_map(|(index, node)| Some((node.alias.clone()?, index)));
    let node_ids = aliases.chain(outline.nodes.iter().map(|node| node.id.clone()).zip(0..)).collect();
    ModelFacts { nodes, node_ids, flow_ids, ..ModelFacts::default() }
}

fn read_model(reading: &mut Reading<'_>, model: Node<'_, '_>, outline: &Outline, facts: &mut ModelFacts) {
    for element in model.descendants().filter(Node::is_element) {
        let (tag, text) = (element.tag_name().name(), xml::text(element));
        let values = element.attributes().filter(|it| !matches!(it.name(), "dueDate" | "followUpDate" | "name"));
        let code = values.map(|it| it.value()).chain([text.as_str()]).filter(|_| tag != "documentation");
        code.for_each(|code| facts.note_code(code, !tag.starts_with("time")));
        let effects = element.attributes().filter(|it| is_for_effect(element, it.name()));
        facts.effects.extend(effects.filter_map(|it| juel::code(it.value())).map(str::to_owned));
        facts.has_jobs |=
            element.attributes().any(|it| it.name().to_lowercase().contains("async") && it.value() != "false");
        facts.has_jobs |= matches!(tag, "timerEventDefinition" | "timerEventListener");
        facts.reads_user |= element.attributes().any(|it| it.name() == "initiatorVariableName");
        // Flowable lets a job decide whether a parallel loop is done.
        facts.has_jobs |= reading.dialect == Dialect::Flowable && tag == "multiInstanceLoopCharacteristics";
        facts.has_conditions |= tag == "conditionalEventDefinition";
        if matches!(tag, "script" | "text") || element.has_attribute("language") {
            facts.scripts.extend([&text, "\n"]);
        }
        let index = element.attribute("id").and_then(|id| facts.node_ids.get(id)).filter(|_| element != model);
        if let Some(&index) = index.filter(|_| outline.kind != ModelKind::Decision && tag != "planItem") {
            read_node(reading, element, &mut facts.nodes[index as usize]);
        }
    }
    for flow in &outline.flows {
        if facts.nodes[flow.source as usize].is_event_gateway {
            facts.nodes[flow.target as usize].gateway = Some(flow.source);
        }
    }
    // Another process's signal may be asynchronous, and a worker's answer in Flowable is.
    let waits_for_signal = |node: &runthrough_core::Node| {
        matches!(node.trigger, Some(Trigger::Signal(_))) && node.kind != NodeKind::ThrowEvent
    };
    facts.has_jobs |= outline.nodes.iter().any(waits_for_signal);
    facts.columns = 1;
    if let Some(table) = xml::child(model, "decisionTable") {
        let policy = table.attribute("hitPolicy").unwrap_or_default();
        facts.gives_list =
            policy.ends_with("ORDER") || policy == "COLLECT" && attribute(table, "aggregation").is_none();
        facts.columns = xml::children(table, "output").count();
    }
}

fn read_node(reading: &mut Reading<'_>, element: Node<'_, '_>, node: &mut NodeFacts) {
    let repetition = xml::child(element, "multiInstanceLoopCharacteristics");
    let owner = repetition.into_iter().chain([element]);
    let job = owner.into_iter().find(|it| reading.flag(*it, "async") || reading.flag(*it, "asyncBefore"));
    node.attempts = job.map(|job| {
        let cycle = reading.extension(job, "failedJobRetryTimeCycle").and_then(content);
        cycle.and_then(|cycle| plain_period(&cycle)?.1).unwrap_or(3)
    });
    node.timer = timer(reading, element);
    node.is_due_relative =
        reading.attribute(element, "dueDate").is_some_and(|it| it.starts_with('P') || CLOCK.is_match(it));
    node.is_event_gateway = element.has_tag_name("eventBasedGateway");
    node.is_event_sub_process = is_set(element, "triggeredByEvent");
    node.takes_one_flow = node.is_event_gateway || element.has_tag_name("exclusiveGateway");
    node.link =
        xml::child(element, "linkEventDefinition").map(|link| link.attribute("name").unwrap_or_default().into());
    let kind = reading.attribute(holder(element), "type").unwrap_or_default().to_lowercase();
    node.topic =
        reading.attribute(holder(element), "topic").filter(|_| kind.starts_with("external")).map(str::to_owned);
    node.is_triggerable = reading.dialect == Dialect::Flowable && reading.flag(element, "triggerable");
    node.awaits_answer = node.is_triggerable
        && ["eventType", "triggerEventType"].iter().any(|it| reading.extension(element, it).is_some());
    node.calls_case = kind == "case";
    node.is_repeated = repetition.is_some();
    node.is_for_compensation = is_set(element, "isForCompensation");
    node.has_form = reading.dialect != Dialect::Flowable || reading.extension(element, "formProperty").is_some();
    node.has_inputs =
        reading.extension(element, "inputOutput").is_some_and(|it| xml::child(it, "inputParameter").is_some());
    node.initiator = reading.attribute(element, "initiator").map(Name::from);
    node.handover = handover(reading, element);
}

/// Of an event, a plan item or a task's timeout listener.
fn timer(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Option<Timer> {
    let listeners = reading.extensions(element, "taskListener");
    let timer = [element].into_iter().chain(listeners).find_map(|it| xml::child(it, "timerEventDefinition"));
    let timer = timer.and_then(|it| xml::elements(it).find(|it| it.tag_name().name().starts_with("time")));
    timer.or(xml::child(element, "timerExpression")).map(|it| {
        let text = content(it).unwrap_or_default();
        let is_relative = it.has_tag_name("timeDuration") || CLOCK.is_match(&text);
        Timer { is_cycle: it.has_tag_name("timeCycle") || text.starts_with('R'), is_relative, text }
    })
}

fn handover(reading: &mut Reading<'_>, element: Node<'_, '_>) -> Handover {
    let mut handover = Handover::default();
    if !element.tag_name().name().ends_with("Event") {
        handover.inputs = Parameter::read_all(reading, element, "in");
        handover.outputs = Parameter::read_all(reading, element, "out");
    }
    if let Some(mappings) = reading.extension(holder(element), "connector").and_then(|it| xml::child(it, "inputOutput"))
    {
        let mut all = |tag| {
            let entry = |it: Node<'_, '_>| (it.attribute("name").unwrap_or_default().into(), mapped(reading, it));
            xml::children(mappings, tag).map(entry).collect()
        };
        (handover.request, handover.response) = (all("inputParameter"), all("outputParameter"));
    }
    handover
}

fn mapped(reading: &mut Reading<'_>, parameter: Node<'_, '_>) -> Expr {
    let inner = xml::elements(parameter).next();
    match inner.map(|inner| (inner.tag_name().name(), inner)) {
        Some(("script", script)) => reading.script_element(script),
        Some(("list", list)) => Expr::list(xml::elements(list).map(|item| mapped(reading, item)).collect()),
        Some((_, map)) => {
            let entry =
                |it: Node<'_, '_>| (Expr::constant(it.attribute("key").unwrap_or_default()), mapped(reading, it));
            Expr::map(xml::elements(map).map(entry).collect())
        }
        None => reading.expression(parameter, &content(parameter).unwrap_or_default()),
    }
}
