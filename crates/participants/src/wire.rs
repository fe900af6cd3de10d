//! Messages as HTTP bodies, and which of the model's messages a body is.

use crate::content::{plain, standalone, to_xml};
use crate::settings::Format;
use runthrough_choreography::Signature;
use runthrough_core::{Name, Value, expanded_name, local_part};
use runthrough_source::{SourceFile, xml};
use std::path::Path;

const SOAP: &str = "http://schemas.xmlsoap.org/soap/envelope/";

pub fn content_type(format: Format) -> &'static str {
    match format {
        Format::Xml => "application/xml; charset=utf-8",
        Format::Soap => "text/xml; charset=utf-8",
        Format::Json => "application/json",
    }
}

pub fn encode(format: Format, signature: &Signature, content: &Value) -> Result<String, String> {
    let payload = || match (&signature.message_type, content) {
        (None, Value::Null) => Ok(Name::default()),
        (message_type, _) => to_xml(content, message_type.as_deref().unwrap_or("message")),
    };
    Ok(match format {
        Format::Xml => payload()?.to_string(),
        Format::Soap => {
            let body = match &signature.fault {
                None => payload()?.to_string(),
                Some(fault) => format!(
                    "<soap:Fault><faultcode>soap:Server</faultcode><faultstring>{}</faultstring><detail>{}</detail></soap:Fault>",
                    xml::escaped(local_part(fault)),
                    payload()?
                ),
            };
            format!("<soap:Envelope xmlns:soap=\"{SOAP}\"><soap:Body>{body}</soap:Body></soap:Envelope>")
        }
        Format::Json => {
            let mut json =
                if content.is_null() { serde_json::json!({}) } else { serde_json::Value::from(&plain(content)) };
            if let (Some(fields), Some(fault)) = (json.as_object_mut(), &signature.fault) {
                fields.entry("fault").or_insert(local_part(fault).into());
            }
            json.to_string()
        }
    })
}

#[derive(Default)]
pub struct Body {
    pub content: Value,
    /// The namespace and the name of its root element.
    pub root: Option<(Option<Name>, Name)>,
    /// It says that it is a fault, perhaps which.
    pub fault: Option<Option<Name>>,
}

pub fn decode(format: Format, bytes: &[u8]) -> Result<Body, String> {
    if bytes.trim_ascii().is_empty() {
        return Ok(Body::default());
    }
    if format == Format::Json {
        let json: serde_json::Value =
            serde_json::from_slice(bytes).map_err(|error| format!("a body that is not JSON ({error})"))?;
        let fault = json.get("fault").and_then(|name| name.as_str()).map(|name| Some(name.into()));
        return Ok(Body { content: Value::from(&json), root: None, fault });
    }
    let not_xml = |error: runthrough_source::Diagnostic| format!("a body that is not XML ({})", error.message);
    let file = SourceFile::decode_xml(Path::new(""), bytes).map_err(not_xml)?;
    let document = xml::parse(&file).map_err(not_xml)?;
    let (mut payload, mut fault) = (Some(document.root_element()), None);
    if format == Format::Soap {
        let envelope = payload.filter(|root| root.tag_name().name() == "Envelope");
        let body = envelope.and_then(|envelope| xml::child(envelope, "Body")).ok_or("XML that is no SOAP envelope")?;
        payload = xml::elements(body).next();
        if let Some(found) = payload.filter(|first| {
            first.tag_name().name() == "Fault" && first.tag_name().namespace() == body.tag_name().namespace()
        }) {
            payload = xml::child(found, "detail").and_then(|detail| xml::elements(detail).next());
            // Its words may be prose, so they name the fault only where no detail does.
            let words = xml::child(found, "faultstring").filter(|_| payload.is_none());
            fault = Some(words.map(|words| xml::text(words).trim().into()));
        }
    }
    Ok(Body {
        content: payload.map_or(Value::Null, |payload| Value::Xml(standalone(payload))),
        root: payload.map(|payload| (payload.tag_name().namespace().map(Name::from), payload.tag_name().name().into())),
        fault,
    })
}

impl Body {
    /// Whether its root element is this message's type.
    pub fn is_typed_as(&self, signature: &Signature) -> bool {
        self.root.as_ref().zip(signature.message_type.as_ref()).is_some_and(|((namespace, name), declared)| {
            let declared_namespace = expanded_name(declared).map(|(uri, _)| uri);
            local_part(declared) == name && declared_namespace.is_none_or(|uri| namespace.as_deref() == Some(uri))
        })
    }

    /// The one of these messages that it can be. `what` describes it, for the case that there is none.
    pub fn identify(&self, mut candidates: Vec<&Signature>, is_error: bool, what: String) -> Result<Signature, String> {
        let is_typed = candidates.iter().any(|signature| self.is_typed_as(signature));
        let is_fault = is_error || self.fault.is_some();
        candidates.retain(|signature| {
            let named = self.fault.clone().flatten();
            let type_fits = self.is_typed_as(signature) || !is_typed && (self.root.is_none() || !signature.names_root);
            let fault_fits = match &signature.fault {
                Some(fault) => {
                    (is_fault || is_typed) && named.is_none_or(|named| local_part(&named) == local_part(fault))
                }
                None => !is_fault,
            };
            type_fits && fault_fits
        });
        let what = self.root.iter().fold(what, |what, (_, name)| format!("{what} with <{name}>"));
        match candidates[..] {
            [] => Err(format!("{what}, which is no message of the model")),
            [only] => Ok(only.clone()),
            _ => {
                let names: Vec<_> =
                    candidates.iter().map(|signature| format!("`{}`", signature.event(Default::default()))).collect();
                Err(format!("{what}, which does not say whether it is {}", names.join(" or ")))
            }
        }
    }
}
