//! What the page may ask for.

use crate::edit::{self, Edit};
use crate::files::Workspace;
use crate::lines::Lines;
use crate::running::Job;
use crate::survey;
use runthrough_html::{Feed, model_id};
use runthrough_report::diagnostic_json;
use runthrough_scenario::Reporter;
use runthrough_source::{Diagnostic, SourceFile};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::io;
use std::path::PathBuf;

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
pub enum Request {
    /// All models and suites.
    Survey,
    /// Something that changes whenever a surveyed file does.
    Stamp,
    Open {
        file: PathBuf,
    },
    /// The text of a first suite for the model of this key.
    Starter {
        file: PathBuf,
        key: String,
    },
    Edit {
        file: PathBuf,
        text: String,
        edits: Vec<Edit>,
    },
    /// Those that a suite, or this draft of it, runs on.
    Models {
        file: PathBuf,
        text: Option<String>,
    },
    Run(Job),
    /// Without the version that was opened, the file must be new.
    Save {
        file: PathBuf,
        text: String,
        version: Option<String>,
    },
}

/// Why a request got no answer.
pub enum Trouble {
    Refused(Vec<Diagnostic>),
    Disconnected(io::Error),
}

impl From<Diagnostic> for Trouble {
    fn from(error: Diagnostic) -> Trouble {
        Trouble::Refused(vec![error])
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Trouble {
        Trouble::Disconnected(error)
    }
}

impl Request {
    /// The last line is the answer, or the reasons why there is none.
    pub fn answer(self, workspace: &Workspace, lines: &Lines) -> io::Result<()> {
        lines.tell(&match self.work(workspace, lines) {
            Ok(answer) => json!({"type": "answer", "answer": answer}),
            Err(Trouble::Refused(errors)) => {
                json!({"type": "refusal", "errors": errors.iter().map(diagnostic_json).collect::<Json>()})
            }
            Err(Trouble::Disconnected(error)) => return Err(error),
        })
    }

    fn work(self, workspace: &Workspace, lines: &Lines) -> Result<Json, Trouble> {
        Ok(match self {
            Request::Survey => survey::survey(workspace, lines)?,
            Request::Stamp => workspace.stamp().into(),
            Request::Open { file } => {
                let (text, version) = workspace.text(&file)?;
                json!({"text": text, "version": version})
            }
            Request::Starter { file, key } => {
                let project = workspace.project()?;
                project
                    .find_models()
                    .models
                    .iter()
                    .chain([&file])
                    .try_for_each(|it| workspace.confine(it).map(drop))?;
                let (file, text) = project.starter(&file, &key)?;
                json!({"file": file.to_string_lossy(), "text": text})
            }
            Request::Edit { file, text, edits } => edit::answer(SourceFile::new(file, text), &edits)?,
            Request::Models { file, text } => {
                let project = workspace.project()?;
                let mut suite = workspace.suite(&project, &file, text).map_err(Trouble::Refused)?;
                let Some(set) = project.models_of(&mut suite) else { return Ok(json!([])) };
                Feed::to(lines).models(&set.files.models, set.catalog())?;
                set.catalog().models.iter().map(|outline| model_id(&outline.file, &outline.key)).collect()
            }
            Request::Run(job) => job.run(workspace, lines).map(|()| Json::Null)?,
            Request::Save { file, text, version } => workspace.save(&file, &text, version.as_deref())?.into(),
        })
    }
}
