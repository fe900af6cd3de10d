//! The REST interface of Camunda 7 and its forks.

mod cases;
mod commands;
mod queries;
mod values;

use super::{Definition, Deployment, Fields, PAGE, Repository};
use crate::http::{Client, Part, Request, Sent};
use runthrough_core::ModelKind;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use std::cell::RefCell;
use std::time::Instant;

/// Marks our deployments.
const SOURCE: &str = "runthrough";

pub struct Camunda<'a> {
    client: &'a Client,
    base: &'a str,
    /// The activity of each job definition, and whether it is a timer.
    job_definitions: RefCell<FxHashMap<String, (String, bool)>>,
    /// Since when the job executor has left each job alone.
    unclaimed: RefCell<FxHashMap<String, Instant>>,
}

impl<'a> Camunda<'a> {
    pub fn new(client: &'a Client, base: &'a str) -> Camunda<'a> {
        Camunda { client, base, job_definitions: RefCell::default(), unclaimed: RefCell::default() }
    }

    fn get(&self, path: &str, ids: &[&str]) -> Request {
        Request::new("GET", self.base, path, ids)
    }

    fn post(&self, path: &str, ids: &[&str], body: Json) -> Request {
        Request::new("POST", self.base, path, ids).json(body)
    }

    fn list(&self, request: Request, order: &str) -> Sent<Vec<Json>> {
        let request = request.query("sortBy", order).query("sortOrder", "asc").query("maxResults", PAGE);
        let mut rows = Vec::new();
        loop {
            let Json::Array(page) = self.client.send(request.clone().query("firstResult", rows.len()))? else {
                return Err(self.client.fault(&request, "answered with something other than a list").into());
            };
            let is_last = page.len() != PAGE;
            rows.extend(page);
            if is_last {
                return Ok(rows);
            }
        }
    }

    /// The rows in which this field has this value.
    fn rows(&self, request: Request, (field, value): (&str, &str), order: &str) -> Sent<Vec<Json>> {
        let mut rows = self.list(request.query(field, value), order)?;
        rows.retain(|row| row[field.trim_end_matches("In")] == value);
        Ok(rows)
    }
}

fn resource(kind: ModelKind) -> &'static str {
    match kind {
        ModelKind::Decision => "decision-definition",
        ModelKind::Case => "case-definition",
        _ => "process-definition",
    }
}

fn definition(row: &Json, kind: ModelKind) -> Definition {
    Definition { id: row.text("id"), key: row.text("key"), kind, tenant: row.some("tenantId") }
}

impl Repository for Camunda<'_> {
    fn deploy(&self, name: &str, tenant: Option<&str>, files: &[(String, String)]) -> Sent<(String, Vec<Definition>)> {
        let fields = [("deployment-name", Some(name)), ("deployment-source", Some(SOURCE)), ("tenant-id", tenant)];
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), None, value?)));
        let files = (0..).zip(files).map(|(index, (name, text))| (format!("file{index}"), Some(name.clone()), &**text));
        let parts = fields.chain(files).map(|(name, file, text)| Part { name, file, content: text.into() });
        let answer = self.client.create(self.post("/deployment/create", &[], Json::Null).parts(parts.collect()))?;
        let lists = [("Process", ModelKind::Process), ("Decision", ModelKind::Decision), ("Case", ModelKind::Case)];
        let definitions = lists.into_iter().flat_map(|(word, kind)| {
            let rows = answer[format!("deployed{word}Definitions")].as_object().into_iter().flatten();
            rows.map(move |(_, row)| definition(row, kind))
        });
        Ok((answer.text("id"), definitions.collect()))
    }

    fn undeploy(&self, id: &str) -> Sent {
        let path = "/deployment/{}?cascade=true&skipCustomListeners=true&skipIoMappings=true";
        self.client.send(Request::new("DELETE", self.base, path, &[id])).map(drop)
    }

    fn deployments(&self, prefix: &str) -> Sent<Vec<Deployment>> {
        let request = self.get("/deployment", &[]).query("nameLike", format!("{prefix}%"));
        let rows = self.rows(request, ("source", SOURCE), "id")?.into_iter();
        Ok(rows
            .map(|it| Deployment { id: it.text("id"), name: it.text("name"), time: it.time("deploymentTime") })
            .collect())
    }

    fn latest(&self, kind: ModelKind, key: Option<&str>, tenant: Option<&str>) -> Sent<Vec<Definition>> {
        let request = self.get("/{}?latestVersion=true", &[resource(kind)]).query_if("key", key);
        let mut found: Vec<_> = self.list(request, "id")?.iter().map(|row| definition(row, kind)).collect();
        found.retain(|it| {
            key.is_none_or(|key| it.key == key) && (it.tenant.is_none() || it.tenant.as_deref() == tenant)
        });
        // A tenant's own definition comes before a shared one.
        found.sort_by_key(|it| it.tenant.is_none());
        Ok(found)
    }

    fn xml(&self, definition: &Definition) -> Sent<Vec<u8>> {
        let answer = self.client.send(self.get("/{}/{}/xml", &[resource(definition.kind), &definition.id]))?;
        let text = ["bpmn20Xml", "dmnXml", "cmmnXml"].iter().find_map(|field| answer.some(field)).unwrap_or_default();
        Ok(crate::copy::without_declaration(&text).into())
    }

    fn hold_jobs(&self, definition: &Definition) -> Sent {
        let request = Request::new("PUT", self.base, "/job-definition/suspended", &[]);
        let body = json!({"processDefinitionId": definition.id, "suspended": true, "includeJobs": true});
        self.client.send(request.json(body)).map(drop)
    }
}
