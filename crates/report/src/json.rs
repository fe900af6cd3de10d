//! The report for programs: one JSON document, written as the results come.

use runthrough_core::{Catalog, Name, Value};
use runthrough_scenario::{
    Account, Coverage, Failure, Reporter, ScenarioResult, Status, Suite, Summary, Tally, Totals, key_of,
};
use runthrough_source::Diagnostic;
use serde_json::{Map, Value as Json, json};
use std::io::{self, Write};
use std::path::Path;

pub struct JsonReport<W> {
    out: W,
    /// How each scenario of the current suite begins, up to its name.
    opening: String,
    /// Spares each scenario an allocation.
    name: String,
    is_empty: bool,
    suites: Vec<Json>,
    errors: Vec<Json>,
    warnings: Vec<Json>,
}

impl<W: Write> JsonReport<W> {
    pub fn new(out: W) -> Self {
        let (suites, errors, warnings) = Default::default();
        JsonReport { out, opening: String::new(), name: String::new(), is_empty: true, suites, errors, warnings }
    }

    fn field(&mut self, name: &str, value: &Json) -> io::Result<()> {
        write!(self.out, ",\"{name}\":")?;
        Ok(serde_json::to_writer(&mut self.out, value)?)
    }

    fn account(&mut self, result: &ScenarioResult<'_>, account: &Account<'_>) -> io::Result<()> {
        self.field("line", &result.scenario.place.line.into())?;
        if let Some(row) = result.row() {
            self.field("example", &json!({"file": path(&row.file), "line": row.line}))?;
        }
        if let Some(first) = account.failures.first() {
            self.field("message", &format!("{}: {}", first.place, first.message).into())?;
            self.field("failures", &account.failures.iter().map(failure).collect())?;
        }
        if !account.links.is_empty() {
            self.field("links", &json!(account.links))?;
        }
        if !account.warnings.is_empty() {
            self.field("warnings", &json!(account.warnings))?;
        }
        let events = crate::events::verdicts(result, account);
        if !events.is_empty() {
            // One at a time: there may be a hundred thousand.
            for (index, event) in events.iter().enumerate() {
                write!(self.out, "{}{}", if index == 0 { ",\"events\":[" } else { "," }, event.json())?;
            }
            return self.out.write_all(b"]");
        }
        let steps = account.steps.iter().map(|it| {
            let status = if it.passed { "passed" } else { "failed" };
            json!({"step": it.step.to_string(), "line": it.step.place.line, "depth": it.depth, "status": status})
        });
        self.field("steps", &steps.collect())?;
        let Some(situation) = &account.situation else { return Ok(()) };
        self.field("path", &situation.path.iter().map(Name::as_str).collect())?;
        self.field("undone", &situation.undone.iter().map(Name::as_str).collect())?;
        self.field("why", &json!(situation.reasons))?;
        self.field("now", &json!(situation.state))?;
        self.field("variables", &Json::from(&Value::map(situation.variables.clone())))
    }
}

impl<W: Write> Reporter for JsonReport<W> {
    fn begin_suite(&mut self, suite: &Suite, _: &Catalog) -> io::Result<()> {
        self.opening = format!("{{\"file\":{},\"name\":", path(&suite.file));
        let key = suite.key.clone().unwrap_or_else(|| key_of(&suite.name));
        self.suites.push(json!({"file": path(&suite.file), "name": suite.name.as_str(), "key": key.as_str()}));
        self.warnings.extend(suite.warnings.iter().map(diagnostic_json));
        Ok(())
    }

    fn scenario(&mut self, result: &ScenarioResult<'_>) -> io::Result<()> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"{\"scenarios\":[\n" } else { b",\n" })?;
        self.out.write_all(self.opening.as_bytes())?;
        self.name.clear();
        result.write_name(&mut self.name);
        serde_json::to_writer(&mut self.out, &self.name)?;
        for part in [",\"status\":\"", result.status.word(), "\""] {
            self.out.write_all(part.as_bytes())?;
        }
        if let Some(key) = &result.scenario.key {
            self.field("key", &key.as_str().into())?;
        }
        if let Status::Skipped(reason) = result.status {
            self.field("reason", &reason.into())?;
        }
        if let Some(account) = &result.account {
            self.account(result, account)?;
        }
        self.out.write_all(b"}")
    }

    fn end_suite(&mut self, totals: &Totals) -> io::Result<()> {
        if let Some(Json::Object(suite)) = self.suites.last_mut() {
            suite.extend(counts(totals));
        }
        Ok(())
    }

    fn unusable(&mut self, _: &Path, errors: &[Diagnostic]) -> io::Result<()> {
        for error in errors {
            if error.is_error() { &mut self.errors } else { &mut self.warnings }.push(diagnostic_json(error));
        }
        Ok(())
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.out.write_all(if self.is_empty { b"{\"scenarios\":[]" } else { b"\n]" })?;
        self.errors.extend(summary.errors.iter().chain(&summary.shortfall).map(|error| json!({"message": error})));
        let mut totals = counts(&summary.totals);
        totals.insert("unusable".into(), summary.unusable.into());
        totals.insert("seconds".into(), summary.totals.time.as_secs_f64().into());
        let [suites, errors, warnings] = [&mut self.suites, &mut self.errors, &mut self.warnings].map(std::mem::take);
        let (totals, coverage) = (Json::Object(totals), coverage(&summary.coverage));
        let fields = [
            ("suites", suites.into()),
            ("errors", errors.into()),
            ("warnings", warnings.into()),
            ("coverage", coverage),
            ("summary", totals),
        ];
        for (name, value) in &fields {
            self.field(name, value)?;
        }
        self.out.write_all(b"}\n")?;
        self.out.flush()
    }
}

pub fn diagnostic_json(diagnostic: &Diagnostic) -> Json {
    let Diagnostic { file, line, column, message, remedy, .. } = diagnostic;
    json!({"file": path(file), "line": line, "column": column, "message": message, "remedy": remedy})
}

fn failure(failure: &Failure) -> Json {
    let Failure { place, fault, message, details, remedy } = failure;
    let kind = fault.map_or("expectation".to_owned(), |kind| format!("{kind:?}").to_lowercase());
    let details: Vec<_> = details.iter().map(|(label, text)| json!({"label": label, "text": text})).collect();
    json!({
        "file": path(&place.file), "line": place.line, "column": place.column,
        "kind": kind, "message": message, "details": details, "remedy": remedy,
    })
}

fn path(path: &Path) -> Json {
    path.to_string_lossy().into()
}

fn counts(totals: &Totals) -> Map<String, Json> {
    let counts = [("passed", totals.passed), ("failed", totals.failed), ("skipped", totals.skipped)];
    counts.into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect()
}

fn coverage(coverage: &Coverage) -> Json {
    let tally = |tally: Tally| json!({"covered": tally.covered, "total": tally.total});
    let models = coverage.models.iter().map(|model| {
        let mut json = json!({"key": model.key.as_str(), "file": path(&model.file)});
        for (sort, elements) in model.elements().into_iter().filter(|(_, elements)| !elements.is_empty()) {
            json[sort] = tally(Tally::of(elements));
            json[sort]["missed"] = elements.iter().filter(|(_, reached)| !reached).map(|(id, _)| id.as_str()).collect();
        }
        json
    });
    let totals = coverage.tallies().map(|(sort, total)| (sort, tally(total)));
    totals.into_iter().chain([("models", models.collect())]).collect()
}
