//! `runthrough.toml`. None of it is needed for the embedded engines.

use runthrough_core::Dialect;
use runthrough_source::{Diagnostic, SourceFile};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;

pub const CONFIG_FILE: &str = "runthrough.toml";

/// Paths are relative to the file's folder, and may be patterns.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The models of suites that name none; by default all that the project holds.
    pub models: Option<Vec<String>>,
    /// Where the suites are, if the command line names none.
    pub suites: Option<Vec<String>>,
    /// Files and folders to pass over in any search.
    #[serde(deserialize_with = "patterns")]
    pub exclude: Vec<glob::Pattern>,
    /// For suites that name none.
    #[serde(deserialize_with = "dialect")]
    pub dialect: Option<Dialect>,
    pub jobs: Option<NonZeroUsize>,
    #[serde(deserialize_with = "percent")]
    pub min_coverage: Option<f64>,
    /// Live engines, by the names that `--engine` takes.
    #[serde(deserialize_with = "engines")]
    pub engines: BTreeMap<String, runthrough_live::Settings>,
    pub choreography: crate::ChoreographySettings,
    /// The participants of choreographies that an implementation plays.
    pub participants: BTreeMap<String, crate::Participant>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Config, Diagnostic> {
        let file = SourceFile::read_text(path)?;
        toml::from_str(&file.text).map_err(|error| {
            let diagnostic = file.error(error.span().map_or(0, |span| span.start), error.message().trim());
            // Serde's message reads "unknown field `x`, expected one of `a`, `b`".
            let mut quoted = error.message().split('`').skip(1).step_by(2);
            match quoted.next().filter(|_| error.message().starts_with("unknown field")) {
                Some(key) => Diagnostic { message: format!("there is no setting `{key}`"), ..diagnostic }
                    .remedy(runthrough_scenario::suggestion(key, quoted, "settings")),
                None if error.message().contains("escape") => {
                    diagnostic.remedy("write paths with `/`, also on Windows")
                }
                None => diagnostic.remedy(r#"write settings as `key = 4`, `key = "text"` or `key = ["a", "b"]`"#),
            }
        })
    }
}

fn dialect<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Dialect>, D::Error> {
    let text = String::deserialize(input)?;
    Dialect::named(&text)
        .map(Some)
        .ok_or_else(|| Error::custom(format!("`{text}` is not one of camunda7, flowable and camunda8")))
}

fn engines<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, runthrough_live::Settings>, D::Error> {
    let engines = BTreeMap::deserialize(input)?;
    match engines.contains_key(crate::live::EMBEDDED) {
        true => Err(Error::custom("`embedded` always means the built-in engine, so a server needs another name")),
        false => Ok(engines),
    }
}

fn percent<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    let percent = f64::deserialize(input)?;
    if (0.0..=100.0).contains(&percent) { Ok(Some(percent)) } else { Err(Error::custom("expected 0 to 100")) }
}

fn patterns<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<glob::Pattern>, D::Error> {
    let pattern = |text: &String| {
        let plain = text.replace('\\', "/");
        glob::Pattern::new(plain.trim_start_matches("./").trim_end_matches('/'))
            .map_err(|error| Error::custom(format!("`{text}` is not a valid pattern: {}", error.msg)))
    };
    Vec::<String>::deserialize(input)?.iter().map(pattern).collect()
}
