//! The sentences of `@letsflow/testing`.

use super::cases::Case;
use super::layout::Layout;
use super::parse::{Argument, Line};
use super::sentence::{Sentences, Words};
use crate::{Action, Claim, Deed, Expected, Place, Play, Step, suggestion};
use runthrough_core::{Name, Value, Vars};
use runthrough_letsflow::js::{self, Js};
use runthrough_letsflow::{Data, yaml_value};
use runthrough_source::{Diagnostic, SourceFile, did_you_mean, yaml};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Create,
    Bind,
    Do,
    Pass,
    /// Made from the sentence's blanks and its value, table or doc string.
    Claim(Saying),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saying {
    In,
    Ended,
    NotEnded,
    Result,
    Variable,
    Tagged(bool),
    HasActor,
    Actor,
    Instructions,
    Current,
    Notified,
    NotNotified,
    Skipped,
    NotSkipped,
    NothingSkipped,
    TimedOut,
    Predicted,
}

use Meaning::Claim as Says;

pub static SENTENCES: Sentences<Meaning> = Sentences::new(&[
    ("the[ {process}] process is created from the {scenario} scenario", Meaning::Create),
    ("{person} is the[ {actor}] actor[ in the {process} process][ with:]", Meaning::Bind),
    ("({person}|the {service} service) does {action}[ in the {process} process][ with {value}| with:]", Meaning::Do),
    ("{time} pass[es][ for the {process} process]", Meaning::Pass),
    ("the[ {process}] process is in {state}", Says(Saying::In)),
    ("the[ {process}] process ended[ in {state}][ with {value}| with:]", Says(Saying::Ended)),
    ("the[ {process}] process has not ended[ in {state}]", Says(Saying::NotEnded)),
    ("the[ {process} process] result is( {value}|:)", Says(Saying::Result)),
    ("variable {name}[ in the {process} process] is( {value}|:)", Says(Saying::Variable)),
    ("the[ {process}] process has[ the] tag {tag}", Says(Saying::Tagged(true))),
    ("the[ {process}] process doesn't have[ the] tag {tag}", Says(Saying::Tagged(false))),
    ("the[ {process}] process has actor {actor}", Says(Saying::HasActor)),
    ("actor {actor}[ in the {process} process] has {name}( is {value}| is:|:)", Says(Saying::Actor)),
    ("actor {actor}[ in the {process} process] has[ the] instruction[s]( {text}|:)", Says(Saying::Instructions)),
    ("the state {word}[ of the {process} process[ has {name}]] (is|are)( {text}|:)", Says(Saying::Current)),
    ("service {service}[ in the {process} process] is notified[ with:]", Says(Saying::Notified)),
    ("service {service}[ in the {process} process] is not notified", Says(Saying::NotNotified)),
    ("the last event[ of the {process} process] is skipped[ with {text}| with:]", Says(Saying::Skipped)),
    ("the last event[ of the {process} process] is not skipped", Says(Saying::NotSkipped)),
    ("the last event[ (of|in) the {process} process] is a timeout", Says(Saying::TimedOut)),
    ("nothing is skipped[ (of|from) the {process} process]", Says(Saying::NothingSkipped)),
    ("the predicted states[ of the {process} process] are:", Says(Saying::Predicted)),
]);

/// A message and its remedy.
type Fault = (String, String);

#[derive(Default)]
struct Process {
    file: PathBuf,
    /// Each person's party and properties as a user.
    people: Vec<(Name, Name, Vars)>,
    created: bool,
}

/// What the steps so far have set up.
struct Stage<'a> {
    layout: &'a mut Layout,
    processes: FxHashMap<Name, Process>,
    /// In the order of their creation.
    created: Vec<Name>,
}

pub fn steps(file: &Arc<Path>, case: &Case, layout: &mut Layout) -> Result<Vec<Step>, Diagnostic> {
    let mut stage = Stage { layout, processes: FxHashMap::default(), created: Vec::new() };
    let step = |line: &Line| {
        let place = Place { file: file.clone(), line: line.at.line, column: line.at.column };
        let play = stage.play(line).map_err(|(message, remedy)| place.error(message).remedy(remedy))?;
        Ok(Step { title: Some(super::title(line)), ..Step::new(place, Action::Play(Box::new(play))) })
    };
    case.lines.iter().map(step).collect()
}

impl Stage<'_> {
    fn play(&mut self, line: &Line) -> Result<Play, Fault> {
        let (meaning, words) = SENTENCES.read(line)?;
        let name = words.get("process").map_or(Name::new_static("main"), Name::from);
        let play = |creates, deed| Ok(Play { process: name.clone(), creates, deed });
        match meaning {
            Meaning::Create => {
                let file = self.layout.model(&words.text("scenario"))?;
                self.processes.entry(name.clone()).or_default().file.clone_from(&file);
                return play(None, Deed::Load(file));
            }
            // A process that no step has needed yet does not exist, so no time passes for it.
            Meaning::Pass if words.raw("process").is_none() => {
                return play(None, Deed::Pass(words.seconds(), self.created.clone()));
            }
            _ => {}
        }
        let Some(process) = self.processes.get_mut(&name) else {
            let remedy = match self.processes.is_empty() {
                true => "begin with: the process is created from the \"name\" scenario".into(),
                false => suggestion(&name, self.processes.keys().map(Name::as_str), "processes"),
            };
            return Err((format!("there is no process called `{name}`"), remedy));
        };
        let deed = match meaning {
            Meaning::Bind => return process.bind(line, &words).and_then(|()| play(None, Deed::Bind)),
            Meaning::Do => process.action(line, &words)?,
            Meaning::Claim(saying) => Deed::Claim(claim(saying, line, &words)?),
            _ => Deed::Pass(words.seconds(), vec![name.clone()]),
        };
        if std::mem::replace(&mut process.created, true) {
            return play(None, deed);
        }
        self.created.push(name.clone());
        let mut cast = Vars::new();
        for (_, party, user) in &process.people {
            let given = user.iter().filter(|(key, _)| *key != "roles").map(|(key, value)| (key.clone(), value.clone()));
            cast.insert(party.clone(), Value::map(given.collect()));
        }
        play(Some((process.file.clone(), cast)), deed)
    }
}

impl Process {
    fn bind(&mut self, line: &Line, words: &Words) -> Result<(), Fault> {
        let person = Name::from(words.text("person"));
        if self.created {
            return Err((
                "the process has already begun".into(),
                "name all actors before its first action or check".into(),
            ));
        }
        if self.people.iter().any(|(known, ..)| *known == person) {
            return Err((
                format!("`{person}` is already an actor of this process"),
                "give each actor its own name".into(),
            ));
        }
        let mut user = match data(line, words)? {
            None | Some(Value::Null) => Vars::new(),
            Some(Value::Map(properties)) => Vars::clone(&properties),
            Some(_) => {
                return Err((
                    "a person's properties must be a map".into(),
                    "give names and values in two columns".into(),
                ));
            }
        };
        let party = user.remove("key").map(|key| key.to_text()).or(words.get("actor").map(Name::from));
        self.people.push((person, party.unwrap_or("actor".into()), user));
        Ok(())
    }

    fn action(&self, line: &Line, words: &Words) -> Result<Deed, Fault> {
        let person = words.get("person").unwrap_or_else(|| format!("service:{}", words.text("service")));
        let (party, user) = match self.people.iter().find(|(known, ..)| *known == person) {
            _ if person.starts_with("service:") => (person.into(), Vars::new()),
            Some((_, party, user)) => (party.clone(), user.clone()),
            None => {
                let near = runthrough_source::nearest(&person, self.people.iter().map(|(known, ..)| known.as_str()));
                let remedy = near.map_or(format!("add: \"{person}\" is the \"key\" actor"), did_you_mean);
                return Err((format!("`{person}` is not an actor in this process"), remedy));
            }
        };
        Ok(Deed::Do { action: words.text("action").into(), party, user, response: data(line, words)? })
    }
}

fn parsed(text: &str) -> Option<Value> {
    yaml::parse(&SourceFile::new("", text)).ok().map(|tree| yaml_value(&tree))
}

/// The step's value, table or doc string. Cells are always strings, and so is a bare `null`.
fn data(line: &Line, words: &Words) -> Result<Option<Value>, Fault> {
    Ok(Some(match (&line.argument, words.raw("value")) {
        (None, None) => return Ok(words.get("text").map(Value::from)),
        (None, Some(truth @ ("true" | "false"))) => (truth == "true").into(),
        (None, Some(text)) if text.starts_with('"') => text[1..text.len() - 1].into(),
        (None, Some(text)) => js::parse_number(text).map_or(text.into(), js::number),
        (Some(Argument::Text(_, text)), _) => parsed(text).unwrap_or_else(|| text.as_str().into()),
        (Some(Argument::Table(rows)), _) => match rows[0].cells.len() {
            1 => Value::list(rows.iter().map(|row| row.cells[0].as_str().into())),
            2 => Value::map(rows.iter().map(|row| (row.cells[0].as_str(), row.cells[1].as_str().into())).collect()),
            _ => return Err((super::TABLE_SHAPE.into(), "write anything else as YAML in a doc string".into())),
        },
    }))
}

fn claim(saying: Saying, line: &Line, words: &Words) -> Result<Claim, Fault> {
    let name = |blank: &str| Name::from(words.text(blank));
    let end = words.get("state").map(|key| match key.len() > 2 && key.starts_with('(') && key.ends_with(')') {
        true => Name::from(key),
        false => format!("({key})").into(),
    });
    let given = data(line, words)?;
    let written = match &line.argument {
        Some(Argument::Text(_, text)) => Some(text.as_str()),
        _ => None,
    };
    let optional = || given.as_ref().map(|value| Expected::from(Data::new(value)));
    let expected = || optional().expect("the sentence has a value");
    // Where a doc string is not YAML, or its functions raise, these steps take it for a template.
    let or_template = || match written.map(|text| (parsed(text), Data::template(text))) {
        Some((Some(value), template)) => Some(Expected { data: Data::new(&value), otherwise: Some(template) }),
        Some((None, template)) => Some(template.into()),
        None => optional(),
    };
    Ok(match saying {
        Saying::In => Claim::In(name("state")),
        Saying::Ended => Claim::Ended { state: end, result: or_template() },
        Saying::NotEnded => end.map_or(Claim::Running, Claim::NotIn),
        Saying::Result => Claim::Result(expected()),
        Saying::Variable => Claim::Variable(name("name"), expected()),
        Saying::Tagged(has) => Claim::Tagged(name("tag"), has),
        Saying::HasActor => Claim::HasActor(name("actor")),
        Saying::Actor => Claim::Actor(name("actor"), name("name"), expected()),
        Saying::Instructions => {
            let text = written.or(given.as_ref().and_then(Value::as_str));
            let text = text.ok_or(("instructions are a text, not a table".into(), "write a doc string".into()))?;
            Claim::Instructions(name("actor"), Data::template(text).into())
        }
        Saying::Current => {
            let path = [words.get("word"), words.get("name")].into_iter().flatten().collect::<Vec<_>>().join(".");
            let template = given.as_ref().and_then(Value::as_str).map(|text| Data::template(text).into());
            Claim::Current(path.into(), template.unwrap_or_else(expected))
        }
        Saying::Notified => Claim::Notified(name("service"), or_template()),
        Saying::NotNotified => Claim::NotNotified(name("service")),
        Saying::Skipped => Claim::Skipped(optional()),
        Saying::NotSkipped => Claim::NotSkipped,
        Saying::NothingSkipped => Claim::NothingSkipped,
        Saying::TimedOut => Claim::TimedOut,
        Saying::Predicted => Claim::Predicted(expected()),
    })
}
