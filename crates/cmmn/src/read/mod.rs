//! Compiles the cases of a CMMN 1.0 or 1.1 file.

mod control;
mod item;
mod listener;
mod sentry;
mod task;

use crate::check;
use crate::model::{Case, Element, Item, PLAN_MODEL, Sentry, Trigger};
use crate::rules::{LifeCycle, Rules};
use runthrough_core::limits::Limit;
use runthrough_core::{CodeKind, Dialect, ModelId, Name, Outline};
use runthrough_runtime::{Expr, Reading, RegistryEvent, attribute, content};
use runthrough_source::Diagnostic;
use runthrough_source::xml::{self, Node as Xml};
use rustc_hash::FxHashMap;

const NAMESPACES: [&str; 2] =
    ["http://www.omg.org/spec/CMMN/20131201/MODEL", "http://www.omg.org/spec/CMMN/20151109/MODEL"];

/// The names of the objects and functions that an engine gives to expressions.
const LENT: [&str; 7] = [
    "caseInstance",
    "planItemInstance",
    "planItemInstances",
    "variableContainer",
    "caseExecution",
    "cmmn:isStageCompletable",
    "cmmn:isPlanItemCompleted",
];

/// The engines recurse over stages, which a file can nest by reference, however flat its XML is.
static STAGE_DEPTH: Limit = Limit::new("RUNTHROUGH_MAX_STAGE_DEPTH", 100);

pub fn is_cmmn(root: Xml<'_, '_>) -> bool {
    NAMESPACES.iter().any(|namespace| root.has_tag_name((*namespace, "definitions")))
}

pub(crate) fn is_lent(name: &str) -> bool {
    LENT.contains(&name.split('.').next().unwrap_or(name))
}

/// The file's cases, with ids that count up from `first`; none if the engine would refuse the file.
pub fn read(reading: &mut Reading<'_>, root: Xml<'_, '_>, first: ModelId) -> Vec<(Case, Outline)> {
    if reading.dialect == Dialect::Camunda8 {
        reading.refuse(root, "Camunda 8 runs no cases", "set the suite's `dialect` to flowable or camunda7");
        return Vec::new();
    }
    let mut named = FxHashMap::default();
    for element in root.descendants().filter(|it| it.tag_name().namespace() == root.tag_name().namespace()) {
        if let Some(id) = element.attribute("id")
            && named.insert(id, element).is_some()
        {
            reading.refuse(element, format!("the id `{id}` is used twice"), "give each element an id of its own");
        }
    }
    let mut cases = Vec::new();
    for element in xml::children(root, "case") {
        let id = ModelId(first.0 + cases.len() as u32);
        cases.extend(Reader::read(reading, &named, element, id));
    }
    if xml::child(root, "case").is_none() {
        reading.warn(root, "the file holds no case", "add one, or leave the file out of `models`");
    }
    if reading.diagnostics.iter().any(Diagnostic::is_error) { Vec::new() } else { cases }
}

/// A plan item before it is read.
#[derive(Clone)]
struct Planned<'a, 'input> {
    xml: Xml<'a, 'input>,
    definition: Xml<'a, 'input>,
    parent: u32,
    children: Vec<u32>,
    /// How many stages deep it and its children go; 0 while they are being collected.
    height: u64,
}

struct Reader<'a, 'r, 'input> {
    reading: &'a mut Reading<'r>,
    rules: Rules,
    case: Xml<'a, 'input>,
    key: Name,
    named: &'a FxHashMap<&'a str, Xml<'a, 'input>>,
    planned: Vec<Planned<'a, 'input>>,
    sentries: Vec<Sentry>,
    /// The index of each plan item and sentry, by where its element begins. Camunda 7 leaves some out.
    indexes: FxHashMap<usize, Option<u32>>,
    /// How many plan items each definition has, by where its element begins.
    uses: FxHashMap<usize, u32>,
    parts: u32,
    flows: u32,
}

impl<'a, 'r, 'input> Reader<'a, 'r, 'input> {
    fn read(
        reading: &'a mut Reading<'r>,
        named: &'a FxHashMap<&'a str, Xml<'a, 'input>>,
        xml: Xml<'a, 'input>,
        id: ModelId,
    ) -> Option<(Case, Outline)> {
        let (Some(key), Some(plan_model)) = (attribute(xml, "id"), xml::child(xml, "casePlanModel")) else {
            reading.refuse(xml, "a case needs an id and a casePlanModel", "add what is missing");
            return None;
        };
        let (dialect, key, rules) = (reading.dialect, Name::from(key), Rules::of(reading.dialect));
        let first =
            xml.parent().and_then(|file| xml::children(file, "case").find_map(|it| xml::child(it, "casePlanModel")));
        let first = first.filter(|first| rules.runs_first_plan_model && *first != plan_model);
        if first.is_some() {
            let problem = "Flowable runs the plan model of the file's first case in the place of this one's";
            reading.warn(xml, problem, "give each case a file of its own");
        }
        let plan_model = first.unwrap_or(plan_model);
        let (planned, sentries, indexes, uses, parts, flows) = Default::default();
        let mut reader =
            Reader { reading, rules, case: xml, key, named, planned, sentries, indexes, uses, parts, flows };
        reader.collect(plan_model, plan_model, PLAN_MODEL, 0)?;
        let mut items: Vec<Item> = (0..reader.planned.len() as u32).map(|index| reader.item(index)).collect();
        reader.reading.node = None;
        reader.connect(&mut items);
        let hears_variables = |item: &Item| {
            !item.variable_listeners.is_empty()
                || matches!(&item.element, Element::Listener(it) if matches!(it.trigger, Trigger::Variable(..)))
        };
        let has_nested_sentries = rules.life_cycle == LifeCycle::Nested && !reader.sentries.is_empty();
        let case = Case {
            id,
            dialect,
            rules,
            initiator: reader.reading.attribute(xml, "initiatorVariableName").map(Name::from),
            start_event: RegistryEvent::read(reader.reading, xml),
            watches_variables: has_nested_sentries || items.iter().any(hears_variables),
            reads_history: reader.text().contains("planItemInstances"),
            items,
            key: reader.key,
            sentries: reader.sentries,
        };
        let (reading, elements) = (reader.reading, reader.planned.iter().map(|it| it.xml).collect::<Vec<_>>());
        check::case(reading, &case, &elements);
        let mut code = std::mem::take(&mut reading.code);
        code.retain(|code| code.kind != CodeKind::Bean || !is_lent(&code.keys[0]));
        let outline = case.outline(&reading.file.path, attribute(xml, "name").map(Name::from), reading.line(xml), code);
        Some((case, outline))
    }

    /// The plan model's XML.
    fn text(&self) -> &'r str {
        &self.reading.file.text[self.planned[PLAN_MODEL as usize].xml.range()]
    }

    /// Numbers a plan item and those in it before any is read, so that they can name each other.
    fn collect(&mut self, xml: Xml<'a, 'input>, definition: Xml<'a, 'input>, parent: u32, depth: u64) -> Option<u32> {
        let known = self.indexes.get(&xml.range().start).copied().flatten();
        let height = known.map(|index| self.planned[index as usize].height);
        if height == Some(0) {
            self.reading.refuse(xml, "the stage contains itself", "let the plan item name another definition");
            return None;
        } else if depth + height.unwrap_or(0) > STAGE_DEPTH.get() {
            let problem = format!("stages are nested more than {} deep", STAGE_DEPTH.get());
            self.reading.refuse(xml, problem, STAGE_DEPTH.how_to_raise());
            return None;
        } else if known.is_some() {
            return known;
        }
        let index = self.planned.len() as u32;
        self.indexes.insert(xml.range().start, Some(index));
        *self.uses.entry(definition.range().start).or_default() += 1;
        self.planned.push(Planned { xml, definition, parent, children: Vec::new(), height: 0 });
        let mut children = Vec::new();
        for (child, definition) in self.plan_items(definition, true) {
            children.push(self.collect(child, definition, index, depth + 1)?);
        }
        let height = children.iter().map(|child| self.planned[*child as usize].height).max().unwrap_or(0) + 1;
        (self.planned[index as usize].children, self.planned[index as usize].height) = (children, height);
        Some(index)
    }

    /// The plan items of a stage, with their definitions. Those of a plan fragment count as its stage's.
    fn plan_items(&mut self, stage: Xml<'a, 'input>, opens_fragments: bool) -> Vec<(Xml<'a, 'input>, Xml<'a, 'input>)> {
        for item in xml::children(stage, "planningTable").flat_map(|it| xml::children(it, "discretionaryItem")) {
            let problem = format!("{} ignores discretionary items", self.reading.dialect);
            self.reading.warn(item, problem, "use a plan item with manual activation");
        }
        let mut items = Vec::new();
        for xml in xml::children(stage, "planItem") {
            let Some(definition) = self.referenced(xml, "definitionRef", "definition", item::is_definition) else {
                continue;
            };
            let tag = definition.tag_name().name();
            let is_human_aside = tag == "humanTask" && definition.attribute("isBlocking") == Some("false");
            if !self.rules.runs_every_item && (tag.ends_with("istener") || tag == "planFragment" || is_human_aside) {
                let problem = format!("Camunda 7 leaves this {tag} out of the case");
                self.reading.warn(xml, problem, "use a blocking human task, or a sentry on a variable");
                self.indexes.insert(xml.range().start, None);
            } else if tag != "planFragment" {
                items.push((xml, definition));
            } else if opens_fragments {
                items.extend(self.plan_items(definition, false));
            }
        }
        items
    }

    /// The element of a kind that an attribute must name.
    fn referenced(
        &mut self,
        xml: Xml<'_, '_>,
        name: &str,
        kind: &str,
        fits: fn(&str) -> bool,
    ) -> Option<Xml<'a, 'input>> {
        self.find(xml, attribute(xml, name).unwrap_or_default(), kind, fits)
    }

    fn find(&mut self, xml: Xml<'_, '_>, id: &str, kind: &str, fits: fn(&str) -> bool) -> Option<Xml<'a, 'input>> {
        let found = self.named.get(id.trim()).copied().filter(|found| fits(found.tag_name().name()));
        if found.is_none() {
            let problem =
                if id.is_empty() { format!("it names no {kind}") } else { format!("there is no {kind} `{id}`") };
            self.reading.refuse(xml, problem, format!("name a {kind} of this case"));
        }
        found
    }

    /// The expression in an element's `condition`, which in CMMN 1.0 has a `body`.
    fn condition(&mut self, xml: Xml<'_, '_>) -> Option<Expr> {
        let condition = xml::child(xml, "condition")?;
        let text = content(xml::child(condition, "body").unwrap_or(condition))?;
        Some(self.reading.expression(condition, &text))
    }

    /// The meaning of a vendor's attribute. Flowable takes a word that it does not know for none.
    fn choice<T: Copy + Default>(&mut self, xml: Xml<'_, '_>, word: Option<&str>, meanings: &[(&str, T)]) -> T {
        let Some(word) = word.filter(|word| *word != "default") else { return T::default() };
        let meaning = meanings.iter().find(|(known, _)| *known == word).map(|(_, meaning)| *meaning);
        meaning.unwrap_or_else(|| {
            let known: Vec<_> = meanings.iter().map(|(known, _)| *known).collect();
            let problem = format!("Flowable does not know `{word}`, and ignores it");
            self.reading.warn(xml, problem, format!("use one of {}", known.join(", ")));
            T::default()
        })
    }
}
