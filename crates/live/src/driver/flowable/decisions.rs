//! Evaluating a decision on Flowable, which answers for a table that fails as if no rule had matched.

use super::Flowable;
use super::values::{decode, encode};
use crate::driver::{Definition, Fields};
use crate::http::{Failed, Sent};
use crate::settings::Servlet;
use runthrough_core::{Fault, FaultKind, Vars, format_name};
use serde_json::{Value as Json, json};
use std::hash::{BuildHasher, RandomState};

/// A further input, by which the history's record of an evaluation is told from those of others.
const MARK: &str = "runthroughEvaluation";
/// How many of a decision's latest evaluations are looked through.
const LATEST: usize = 100;

impl Flowable<'_> {
    pub(super) fn evaluate(&self, decision: &Definition, input: &Vars) -> Sent<Vec<Vars>> {
        let (mut input, mark) = (input.clone(), format_name!("{:016x}", RandomState::new().hash_one(())));
        input.insert(MARK.into(), mark.clone().into());
        let body = json!({"decisionKey": decision.key, "tenantId": decision.tenant, "inputVariables": encode(&input)?});
        let answer = self.client.send(self.on(Servlet::Dmn, "POST", "/dmn-rule/execute", &[]).json(body))?;
        let columns = |row: Json| row.items().iter().map(|it| (it.text("name"), decode(it))).collect();
        let rows: Vec<Vars> = answer["resultVariables"].clone().items().into_iter().map(columns).collect();
        match self.audit(decision, &mark) {
            Ok(Some(audit)) => failure(&audit).map_or(Ok(rows), |reason| Err(Failed::refusal(500, reason))),
            Err(Failed::Fault(fault)) => Err(fault.into()),
            _ if !rows.is_empty() && self.is_table(decision)? => Ok(rows),
            _ => {
                let message = "Flowable has no record of this evaluation, and its answer would not show a failed table";
                let remedy =
                    "set `flowable.dmn.history-enabled=true` on the server, and let this user read that history";
                Err(Fault::new(FaultKind::Misuse, message).remedy(remedy).into())
            }
        }
    }

    /// A table that fails gives no rows, but a service may.
    fn is_table(&self, decision: &Definition) -> Sent<bool> {
        let found = self.client.send(self.repository(decision.kind, "/{}", &[&decision.id]))?;
        Ok(found["decisionType"] == "decision_table")
    }

    fn audit(&self, decision: &Definition, mark: &str) -> Sent<Option<Json>> {
        let history = |rest: &str, ids: &[&str]| {
            self.on(Servlet::Dmn, "GET", &format!("/dmn-history/historic-decision-executions{rest}"), ids)
        };
        let latest = history("", &[]).query("decisionDefinitionId", &decision.id).query("size", LATEST);
        for row in self.client.send(latest.query("sort", "startTime").query("order", "desc"))?["data"].take().items() {
            let audit = self.client.send(history("/{}/auditdata", &[&row.text("id")]))?;
            if audit["inputVariables"][MARK] == mark {
                return Ok(Some(audit));
            }
        }
        Ok(None)
    }
}

/// A service goes on after one of its tables has failed, and is not itself marked as failed.
fn failure(audit: &Json) -> Option<String> {
    let tables = audit["childDecisionExecutions"].as_object().into_iter().flat_map(|tables| tables.values());
    [audit].into_iter().chain(tables).find(|it| it["failed"] == true).map(|it| it.text("exceptionMessage"))
}
