//! Flowable's event definitions: which fields an event's payload has, and their types.

use runthrough_core::{Fault, FaultKind, Name, Vars};
use runthrough_runtime::{Step, convert};
use runthrough_source::{Diagnostic, SourceFile, nearest};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

#[derive(Debug, Default)]
pub struct Registry {
    /// The names and types of each event's fields.
    events: FxHashMap<Name, Vec<(Name, Name)>>,
}

impl Registry {
    /// Reads an `.event` file. A channel says only how events travel, which no scenario sees.
    pub fn read(&mut self, file: &SourceFile) -> Result<(), Diagnostic> {
        let json: Json = serde_json::from_str(&file.text).map_err(|error| {
            Diagnostic::error(&file.path, format!("this is not JSON: {error}"))
                .at(error.line() as u32, error.column() as u32)
                .remedy("mend the file, or export the event again")
        })?;
        let Some(key) = json["key"].as_str() else {
            return Err(file
                .error(0, "this is no event definition: it has no `key`")
                .remedy("leave it out of `models`"));
        };
        if json.get("channelType").is_none() {
            let lists =
                ["payload", "correlationParameters", "headers"].into_iter().filter_map(|list| json[list].as_array());
            let field = |field: &Json| {
                Some((field["name"].as_str()?.into(), field["type"].as_str().unwrap_or_default().into()))
            };
            self.events.insert(key.into(), lists.flatten().filter_map(field).collect());
        }
        Ok(())
    }

    /// Without a definition, the payload is taken as it is given.
    pub fn payload(&self, key: &str, data: &Vars) -> Step<Vars> {
        let Some(fields) = self.events.get(key) else { return Ok(data.clone()) };
        let typed =
            |(name, value): (&Name, &runthrough_core::Value)| match fields.iter().find(|(field, _)| field == name) {
                Some((_, kind)) => Ok((name.clone(), convert(value.clone(), kind)?)),
                None => {
                    let meant = nearest(name, fields.iter().map(|(field, _)| field.as_str()));
                    let remedy = meant
                        .map_or("add it to the event's definition".to_owned(), |it| format!("did you mean `{it}`?"));
                    Err(Fault::new(FaultKind::Misuse, format!("the event `{key}` has no field `{name}`"))
                        .remedy(remedy)
                        .into())
                }
            };
        data.iter().map(typed).collect()
    }
}
