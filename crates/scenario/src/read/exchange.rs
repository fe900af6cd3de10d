//! The steps `send` and `receive`.

use super::reader::{Read, Reader};
use crate::scn::{content_of_file, content_of_text};
use crate::{Action, MessageStep};
use runthrough_core::{Direction, Exchange, Given, Name, Value};
use runthrough_source::SourceFile;
use runthrough_source::yaml::{Entry, Node};

pub(super) const KEYS: &[&str] =
    &["from", "to", "with", "file", "type", "fault", "response", "session", "channel", "on", "rejected"];

impl Reader {
    pub(super) fn exchange(&mut self, verb: &Entry, step: &Node) -> Read<Action> {
        let (direction, own, other) = match verb.key.as_str() {
            "send" => (Direction::Send, "from", "to"),
            _ => (Direction::Receive, "to", "from"),
        };
        let named = step.get(own).ok_or_else(|| {
            let error = self.at(verb.start).error(format!("`{}` needs `{own}`", verb.key));
            error.remedy(format!("add `{own}: PARTICIPANT`, who {}s the message", verb.key))
        })?;
        let (participant, instance) = with_instance(self.text(named)?);
        // A monitor cannot tell its peer's instances apart.
        let peer = self.unless_null(step, other, Self::text)?.map(|peer| with_instance(peer).0);
        let event = Exchange {
            direction,
            participant,
            instance,
            peer,
            operation: self.text(&verb.value)?,
            message_type: self.unless_null(step, "type", Self::text)?,
            response: self.unless_null(step, "response", Self::flag)?,
            fault: self.unless_null(step, "fault", Self::text)?,
            ..Exchange::default()
        };
        Ok(Action::Exchange(Box::new(MessageStep {
            event,
            content: self.content(step)?,
            session: self.optional(step, "session", Self::wording)?,
            channel: self.optional(step, "channel", Self::wording)?,
            participant: self.place(named),
        })))
    }

    fn content(&mut self, step: &Node) -> Read<Given> {
        match (step.get("with"), step.get("file")) {
            (Some(_), Some(file)) => {
                Err(self.error(file, "a message takes `with` or `file`, not both").remedy("remove one"))
            }
            (Some(with), None) => match self.given(with)? {
                Given::Value(Value::Text(text) | Value::Xml(text)) => {
                    content_of_text(&text, &self.place(with)).map(Given::Value)
                }
                given => Ok(given),
            },
            (None, Some(file)) => {
                let path = self.text(file).and_then(|name| self.source(file, &name))?;
                content_of_file(&path, &SourceFile::bytes(&path)?).map(Given::Value)
            }
            (None, None) => Ok(Given::Value(Value::Null)),
        }
    }
}

/// `Bank#North` is an instance of `Bank`; `Bank #2` is a name.
fn with_instance(text: Name) -> (Name, Option<Name>) {
    match text.rsplit_once('#') {
        Some((name, instance)) if !name.ends_with(' ') && !instance.is_empty() => (name.into(), Some(instance.into())),
        _ => (text, None),
    }
}
