//! The REST interface of open-source Flowable, which has a servlet for each of its engines.

mod cases;
mod commands;
mod decisions;
mod queries;
mod values;

use super::{Definition, Deployment, Fields, PAGE, Repository};
use crate::http::{Client, Failed, Part, Request, Sent, unreachable};
use crate::settings::Servlet;
use runthrough_core::ModelKind;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

pub struct Flowable<'a> {
    client: &'a Client,
    base: &'a str,
    servlets: &'a BTreeMap<Servlet, String>,
}

impl<'a> Flowable<'a> {
    pub fn new(client: &'a Client, base: &'a str, servlets: &'a BTreeMap<Servlet, String>) -> Flowable<'a> {
        Flowable { client, base, servlets }
    }

    fn get(&self, path: &str, ids: &[&str]) -> Request {
        Request::new("GET", self.base, path, ids)
    }

    fn on(&self, servlet: Servlet, method: &'static str, path: &str, ids: &[&str]) -> Request {
        let name = match servlet {
            Servlet::Cmmn => "cmmn-api",
            Servlet::Dmn => "dmn-api",
            Servlet::EventRegistry => "event-registry-api",
            Servlet::ExternalJob => "external-job-api",
        };
        let beside = || format!("{}/{name}", self.base.rsplit_once('/').map_or(self.base, |(parent, _)| parent));
        let base = self.servlets.get(&servlet).map_or_else(beside, |url| url.trim_end_matches('/').to_owned());
        Request::new(method, &base, path, ids)
    }

    fn list(&self, request: Request) -> Sent<Vec<Json>> {
        let (request, mut rows) = (request.query("size", PAGE), Vec::new());
        loop {
            let mut answer = self.client.send(request.clone().query("start", rows.len()))?;
            let Some(Json::Array(page)) = answer.get_mut("data").map(Json::take) else {
                return Err(self.client.fault(&request, "answered with something other than a list").into());
            };
            let is_last = page.is_empty() || answer["total"].as_u64() <= Some((rows.len() + page.len()) as u64);
            rows.extend(page);
            if is_last {
                return Ok(rows);
            }
        }
    }

    /// The rows in which this field has this value.
    fn rows(&self, request: Request, (field, value): (&str, &str)) -> Sent<Vec<Json>> {
        let mut rows = self.list(request.query(field, value))?;
        rows.retain(|row| row[field] == value);
        Ok(rows)
    }

    fn repository(&self, kind: ModelKind, rest: &str, ids: &[&str]) -> Request {
        match kind {
            ModelKind::Decision => self.on(Servlet::Dmn, "GET", &format!("/dmn-repository/decisions{rest}"), ids),
            ModelKind::Case => self.on(Servlet::Cmmn, "GET", &format!("/cmmn-repository/case-definitions{rest}"), ids),
            _ => self.get(&format!("/repository/process-definitions{rest}"), ids),
        }
    }

    fn definitions(&self, kind: ModelKind, query: impl Fn(Request) -> Request) -> Sent<Vec<Definition>> {
        let rows = self.list(query(self.repository(kind, "", &[])))?.into_iter();
        Ok(rows
            .map(|it| Definition { id: it.text("id"), key: it.text("key"), kind, tenant: it.some("tenantId") })
            .collect())
    }
}

fn zipped(files: &[(String, String)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

impl Repository for Flowable<'_> {
    fn deploy(&self, name: &str, tenant: Option<&str>, files: &[(String, String)]) -> Sent<(String, Vec<Definition>)> {
        let content = zipped(files).map_err(|error| unreachable(format!("cannot pack the models: {error}")))?;
        let part = Part { name: "file".into(), file: Some(format!("{name}.zip")), content };
        let request = Request::new("POST", self.base, "/repository/deployments", &[]).query("deploymentName", name);
        let id = self.client.create(request.query_if("tenantId", tenant).parts(vec![part]))?.text("id");
        let mut definitions = Vec::new();
        for (ending, kind) in [(".bpmn", ModelKind::Process), (".dmn", ModelKind::Decision), (".cmmn", ModelKind::Case)]
        {
            if files.iter().any(|(name, _)| name.ends_with(ending)) {
                definitions.extend(self.definitions(kind, |request| request.query_if("tenantId", tenant))?);
            }
        }
        definitions.retain(|definition| definition.tenant.as_deref() == tenant);
        Ok((id, definitions))
    }

    fn undeploy(&self, id: &str) -> Sent {
        let delete = |path, id: &str| self.client.send(Request::new("DELETE", self.base, path, &[id])).map(drop);
        let cascade = || delete("/repository/deployments/{}?cascade=true", id);
        match cascade() {
            Err(Failed::Refused(_)) => {}
            other => return other,
        }
        // The cascade leaves out a start timer's job that has fired but not got through.
        for definition in self.rows(self.repository(ModelKind::Process, "", &[]), ("deploymentId", id))? {
            for (list, one) in [
                ("/management/jobs", "/management/jobs/{}"),
                ("/management/deadletter-jobs", "/management/deadletter-jobs/{}"),
            ] {
                let jobs = self.rows(self.get(list, &[]), ("processDefinitionId", &definition.text("id")))?;
                jobs.iter().try_for_each(|job| delete(one, &job.text("id")))?;
            }
        }
        cascade()
    }

    fn deployments(&self, prefix: &str) -> Sent<Vec<Deployment>> {
        let rows = self.list(self.get("/repository/deployments", &[]).query("nameLike", format!("{prefix}%")))?;
        let ours = rows.iter().filter(|row| row["name"] == row["tenantId"]);
        Ok(ours
            .map(|it| Deployment { id: it.text("id"), name: it.text("name"), time: it.time("deploymentTime") })
            .collect())
    }

    fn latest(&self, kind: ModelKind, key: Option<&str>, tenant: Option<&str>) -> Sent<Vec<Definition>> {
        let mut found = self.definitions(kind, |request| request.query("latest", true).query_if("key", key))?;
        found.retain(|it| key.is_none_or(|key| it.key == key) && it.tenant.as_deref() == tenant);
        Ok(found)
    }

    fn xml(&self, definition: &Definition) -> Sent<Vec<u8>> {
        self.client.bytes(&self.repository(definition.kind, "/{}/resourcedata", &[&definition.id]))
    }

    fn hold_jobs(&self, _: &Definition) -> Sent {
        Ok(())
    }
}
