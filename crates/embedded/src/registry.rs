//! Flowable's event definitions: which fields an event's payload has, and their types.

use runthrough_core::{Fault, FaultKind, Name, Vars};
use runthrough_runtime::{Step, convert, to_text};
use runthrough_source::{Diagnostic, SourceFile, did_you_mean, nearest};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

#[derive(Debug, Default)]
pub struct Registry {
    /// The names and types of each event's fields.
    events: FxHashMap<Name, Vec<(Name, Name)>>,
    /// The fields by which each event is correlated.
    correlations: FxHashMap<Name, Vec<Name>>,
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
            let marked =
                json["payload"].as_array().into_iter().flatten().filter(|it| it["correlationParameter"] == true);
            let fields = marked.chain(json["correlationParameters"].as_array().into_iter().flatten());
            self.correlations.insert(key.into(), fields.filter_map(|it| it["name"].as_str()).map(Name::from).collect());
        }
        Ok(())
    }

    /// Equal for the payloads whose correlation fields are equal.
    pub fn correlation(&self, key: &str, payload: &Vars) -> Step<Name> {
        let Some(fields) = self.correlations.get(key).filter(|fields| !fields.is_empty()) else {
            let message = format!("the event `{key}` starts one instance for each correlation, but none is defined");
            let remedy = "list its `.event` file in `models`, with a correlation parameter";
            return Err(Fault::new(FaultKind::Misuse, message).remedy(remedy).into());
        };
        Ok(format!("{:?}", fields.iter().map(|field| payload.get(field).map(to_text)).collect::<Vec<_>>()).into())
    }

    /// Without a definition, the payload is taken as it is given.
    pub fn payload(&self, key: &str, data: &Vars) -> Step<Vars> {
        let Some(fields) = self.events.get(key) else { return Ok(data.clone()) };
        let typed =
            |(name, value): (&Name, &runthrough_core::Value)| match fields.iter().find(|(field, _)| field == name) {
                Some((_, kind)) => Ok((name.clone(), convert(value.clone(), kind)?)),
                None => {
                    let meant = nearest(name, fields.iter().map(|(field, _)| field.as_str()));
                    let remedy = meant.map_or("add it to the event's definition".to_owned(), did_you_mean);
                    Err(Fault::new(FaultKind::Misuse, format!("the event `{key}` has no field `{name}`"))
                        .remedy(remedy)
                        .into())
                }
            };
        data.iter().map(typed).collect()
    }
}
