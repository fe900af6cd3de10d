//! `.scn` files, in pi4soa's format and in Savara's. Each is one scenario of sends and receives.

mod content;
mod document;
mod location;
mod pi4soa;
mod savara;

pub(crate) use content::{content_of_file, content_of_text};
pub use location::{Fetch, is_url};

use crate::{
    Action, Conversation, MessageStep, ModelSearch, Place, Rejection, Scenario, Script, Step, Suite, suggestion,
};
use document::{Content, Dialect, Document, Event, any_attribute};
use runthrough_core::limits::Limit;
use runthrough_core::{Given, Name, Period, Value, format_name};
use runthrough_source::xml::{self, Node};
use runthrough_source::{Diagnostic, SourceFile, xmi};
use rustc_hash::FxHashMap;

use std::path::{Path, PathBuf};

/// Scenarios that import each other twice over can stand for billions of events.
static EVENTS: Limit = Limit::new("RUNTHROUGH_MAX_SCENARIO_EVENTS", 500_000);
static NESTING: Limit = Limit::new("RUNTHROUGH_MAX_EVENT_NESTING", 200);

/// Reading stops after this many faults.
const MOST_ERRORS: usize = 50;

/// The attributes of both formats. Their elements are checked where they stand.
const WORDS: &str = "author causeException causesException channelId choreographyDescriptionURL direction duration
    elapsedTime errorExpected evaluateState faultName group groupName id instance isRequest messageType name
    operationName participant participants region regionName role scenario Scenario scenarioURL serviceType sessionId
    source target timeElapsed type url value valueURL";

type Read<T> = Result<T, Diagnostic>;

/// A scenario, or one named group of it.
type Part = (PathBuf, Option<Name>);

pub fn claims(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scn"))
}

/// Reads a scenario that refers to nothing but files.
pub fn read_offline(path: &Path) -> Result<Suite, Vec<Diagnostic>> {
    read(path, &|url| Err((format!("`{url}` cannot be fetched here"), "name a file instead".into())))
}

pub fn read(path: &Path, fetch: Fetch<'_>) -> Result<Suite, Vec<Diagnostic>> {
    let mut reader = Reader {
        fetch,
        importing: vec![(identity(path), None)],
        imported: FxHashMap::default(),
        contents: FxHashMap::default(),
        events: 0,
        depth: 0,
        errors: Vec::new(),
        sources: Vec::new(),
    };
    match reader.suite(path) {
        Ok(suite) if reader.errors.is_empty() => Ok(suite),
        result => Err(crate::distinct(reader.errors.into_iter().chain(result.err()).collect())),
    }
}

/// The one spelling of a location, by which an import cycle shows.
fn identity(location: &Path) -> PathBuf {
    location.canonicalize().unwrap_or_else(|_| location.to_owned())
}

/// The refusal that an event's flags expect.
fn rejection(document: &Document<'_>, node: Node<'_, '_>) -> Read<Option<Rejection>> {
    let mut is_expected = false;
    for flag in ["errorExpected", "causesException", "causeException"] {
        is_expected |= xmi::flag(document.file, node, flag)? == Some(true);
    }
    Ok(is_expected.then(Rejection::default))
}

struct Reader<'f> {
    fetch: Fetch<'f>,
    /// Outermost first.
    importing: Vec<Part>,
    /// With the number of events in each.
    imported: FxHashMap<Part, (Vec<Step>, u64)>,
    contents: FxHashMap<PathBuf, Value>,
    events: u64,
    depth: u64,
    errors: Vec<Diagnostic>,
    sources: Vec<PathBuf>,
}

impl Reader<'_> {
    fn suite(&mut self, path: &Path) -> Read<Suite> {
        let file = SourceFile::read_xml(path)?;
        let (tree, document) = (xml::parse(&file)?, Document::new(&file, path));
        let root = tree.root_element();
        let (place, dialect) = (document.place(root), document.dialect(root)?);
        let mut script = Script::new(self.steps(&document, &*dialect, dialect.events(root)?)?);
        if self.errors.is_empty()
            && !script.steps.iter().any(|step| step.any(&|step| matches!(step.action, Action::Exchange(_))))
        {
            return Err(place
                .error("the scenario has no messages, so it checks nothing")
                .remedy("add a send or a receive"));
        }
        // pi4soa evaluates state on request, and Savara always.
        let evaluate_state = xmi::flag(&file, root, "evaluateState")?.unwrap_or(root.tag_name().name() == "scenario");
        script.conversation =
            Some(Conversation { is_recorded: true, evaluate_state: Some(evaluate_state), model: None });
        let named = xmi::attribute(root, "choreographyDescriptionURL").map(|model| location::resolve(path, model));
        let search =
            ModelSearch { place: place.clone(), location: named.map(|model| Name::new(model.to_string_lossy())) };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let scenario = Scenario::new(xmi::attribute(root, "name").unwrap_or(&stem), place, script);
        let sources = std::mem::take(&mut self.sources);
        Ok(Suite { scenarios: vec![scenario], model_search: Some(search), sources, ..Suite::new(path) })
    }

    fn steps<'a>(
        &mut self,
        document: &Document<'a>,
        dialect: &dyn Dialect<'a>,
        nodes: Vec<Node<'a, 'a>>,
    ) -> Read<Vec<Step>> {
        let mut steps = Vec::new();
        for node in nodes {
            self.depth += 1;
            let step = self.step(document, dialect, node);
            self.depth -= 1;
            match step {
                Ok(step) => steps.push(step),
                Err(error) if self.events > EVENTS.get() || self.errors.len() >= MOST_ERRORS => return Err(error),
                Err(error) => self.errors.push(error),
            }
        }
        Ok(steps)
    }

    fn count(&mut self, events: u64, place: &Place) -> Read<()> {
        self.events += events;
        if self.events > EVENTS.get() {
            let message = format!("the scenario has more than {} events, with all that it imports", EVENTS.get());
            return Err(place.error(message).remedy(EVENTS.how_to_raise()));
        }
        if self.depth > NESTING.get() {
            let message = format!("groups and imports are nested more than {} deep", NESTING.get());
            return Err(place.error(message).remedy(NESTING.how_to_raise()));
        }
        Ok(())
    }

    fn step<'a>(&mut self, document: &Document<'a>, dialect: &dyn Dialect<'a>, node: Node<'a, 'a>) -> Read<Step> {
        let place = document.place(node);
        self.count(1, &place)?;
        let group = |name: Name, steps| (Action::Group { name: name.clone(), steps }, Some(name));
        let event = dialect.event(node)?;
        if !matches!(event, Event::Group { .. }) {
            document.holds_no_events(node)?;
        }
        let (action, title) = match event {
            Event::Message { event, participant, content } => {
                let content = Given::Value(match content {
                    Content::None => Value::Null,
                    Content::Inline(text) => content_of_text(text, &place)?,
                    Content::At(reference, at) => {
                        self.content(location::resolve(&document.path, reference), &document.place(at))?
                    }
                });
                let (session, channel) = (event.session.clone().map(Into::into), event.channel.clone().map(Into::into));
                (
                    Action::Exchange(Box::new(MessageStep { event: *event, content, session, channel, participant })),
                    None,
                )
            }
            Event::Group { name, children } => {
                let name = name.map_or("group".into(), |name| format_name!("group {name}"));
                group(name, self.steps(document, dialect, children)?)
            }
            Event::Import { location, group: part } => {
                let steps = self.import(location::resolve(&document.path, location), part, &place)?;
                group(
                    part.map_or_else(
                        || format_name!("import {location}"),
                        |part| format_name!("import {part} of {location}"),
                    ),
                    steps,
                )
            }
            Event::Elapsed(text) => {
                let period = text.parse::<Period>().ok().filter(|period| !period.is_negative()).ok_or_else(|| {
                    place
                        .error(format!("`{text}` is not a length of time"))
                        .remedy("write it with its unit, such as PT5M or 2 days")
                })?;
                (Action::Wait(period), Some(format_name!("{text} go by")))
            }
            Event::Remark(kind) => {
                let text = any_attribute(node, &["description", "name"]);
                group(text.map_or(kind.into(), |text| format_name!("{kind}: {text}")), Vec::new())
            }
        };
        let rejected = rejection(document, node)?;
        if rejected.is_some() && matches!(action, Action::Group { .. }) {
            return Err(place
                .error("only a message or elapsed time can be refused")
                .remedy("flag the event that is meant"));
        }
        Ok(Step { id: xmi::attribute(node, "id").map(Name::new), title, rejected, ..Step::new(place, action) })
    }

    fn bytes(&mut self, location: &Path, what: &str, place: &Place) -> Read<Vec<u8>> {
        self.sources.extend((!is_url(location)).then(|| location.to_owned()));
        location::bytes(location, what, place, self.fetch)
    }

    fn content(&mut self, location: PathBuf, place: &Place) -> Read<Value> {
        if let Some(content) = self.contents.get(&location) {
            return Ok(content.clone());
        }
        let content = content_of_file(&location, &self.bytes(&location, "message file", place)?)?;
        self.contents.insert(location, content.clone());
        Ok(content)
    }

    fn import(&mut self, location: PathBuf, group: Option<&str>, place: &Place) -> Read<Vec<Step>> {
        let part = (identity(&location), group.map(Name::new));
        if let Some(start) = self.importing.iter().position(|outer| *outer == part) {
            let name = |(path, _): &Part| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let cycle: Vec<_> = self.importing[start..].iter().chain([&part]).map(name).collect();
            return Err(place
                .error(format!("the imports form a cycle: {}", cycle.join(" > ")))
                .remedy("remove one of them"));
        }
        if let Some(events) = self.imported.get(&part).map(|(_, events)| *events) {
            self.count(events, place)?;
            return Ok(self.imported[&part].0.clone());
        }
        let before = self.events;
        self.importing.push(part.clone());
        let steps = self.imported_steps(&location, group, place);
        self.importing.pop();
        self.imported.insert(part, (steps.clone().unwrap_or_default(), self.events - before));
        steps
    }

    fn imported_steps(&mut self, location: &Path, group: Option<&str>, place: &Place) -> Read<Vec<Step>> {
        let file = SourceFile::decode_xml(location, &self.bytes(location, "scenario", place)?)?;
        let (tree, document) = (xml::parse(&file)?, Document::new(&file, location));
        let dialect = document.dialect(tree.root_element())?;
        let mut nodes = dialect.events(tree.root_element())?;
        if let Some(wanted) = group {
            let groups = tree.descendants().filter(|node| xmi::kind(*node).is_some()).filter_map(|node| match dialect
                .event(node)
            {
                Ok(Event::Group { name, children }) => Some((name?, children)),
                _ => None,
            });
            let mut groups: Vec<_> = groups.collect();
            let index = groups.iter().position(|(name, _)| *name == wanted).ok_or_else(|| {
                let remedy = suggestion(wanted, groups.iter().map(|(name, _)| *name), "groups");
                place.error(format!("{} has no group `{wanted}`", location.display())).remedy(remedy)
            })?;
            nodes = groups.swap_remove(index).1;
        }
        self.steps(&document, &*dialect, nodes)
    }
}
