//! The words that a query compares columns with. One that the column never holds finds no rows, and so would pass.

use regex::Regex;
use runthrough_core::Catalog;
use runthrough_scenario::{Place, suggestion};
use runthrough_source::Diagnostic;
use std::sync::LazyLock;

const STATUSES: &str = "ok refused skipped open completed cancelled passed failed error";
const TYPES: &str = "startEvent endEvent catchEvent throwEvent boundaryEvent userTask workerTask receiveTask task call \
                     scope gateway state other";

/// Comments and other texts are matched too, so that nothing is found inside them.
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    let (column, text) = (r"\b(status|type|activity|outcome)\b", r"'(?:[^']|'')*'");
    let operand = format!(r"(?:=|<>|!=)\s*{text}(?:\s*\|\|)?|(?:not\s+)?in\s*\((?:\s*{text}\s*,?)+\s*\)");
    Regex::new(&format!(r"(?i)--.*|/\*(?s:.*?)\*/|{text}|{column}\s*({operand})")).expect("a valid pattern")
});

/// Where a query names columns of its own.
static NAMING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\bas\s+"?\w+|\([\w\s,"]*\)\s*as\b"#).expect("a valid pattern"));

/// Each column of the views, in lower case, with a text that it is compared with.
fn comparisons(sql: &str) -> Vec<(String, String)> {
    let own = NAMING.find_iter(sql).flat_map(|it| it.as_str().split(|it: char| !it.is_alphanumeric() && it != '_'));
    let (own, mut found): (Vec<_>, _) = (own.map(str::to_lowercase).collect(), Vec::new());
    for comparison in COMPARISON.captures_iter(sql) {
        let (Some(column), Some(operand)) = (comparison.get(1), comparison.get(2)) else { continue };
        let (column, operand) = (column.as_str().to_lowercase(), operand.as_str());
        if !own.contains(&column) && !operand.ends_with("||") && !operand.contains("''") {
            found.extend(operand.split('\'').skip(1).step_by(2).map(|text| (column.clone(), text.to_owned())));
        }
    }
    found
}

pub(super) fn names_elements(sql: &str) -> bool {
    comparisons(sql).iter().any(|(column, _)| column == "activity" || column == "outcome")
}

pub(super) fn unknown(sql: &str, place: &Place, catalog: &Catalog) -> Vec<Diagnostic> {
    let fault = |(column, text): (String, String)| {
        let known: Vec<_> = match column.as_str() {
            "status" => STATUSES.split(' ').collect(),
            "type" => TYPES.split(' ').collect(),
            _ => catalog.nodes().map(|(_, node)| node.id.as_str()).collect(),
        };
        let error = place.error(format!("the column `{column}` never holds `{text}`"));
        (!known.contains(&text.as_str())).then(|| error.remedy(suggestion(&text, known, "values")))
    };
    comparisons(sql).into_iter().filter_map(fault).collect()
}
