//! The reader of Gherkin features, in LetsFlow's sentences or in ours for BPMN, DMN and CMMN.

mod cases;
mod keywords;
mod layout;
mod machine;
mod parse;
mod process;
mod prose;
mod sentence;

use crate::{Place, Scenario, Script, Suite, read_tree};
use cases::Case;
use parse::Line;
use runthrough_core::{Name, format_name};
use runthrough_source::{Diagnostic, Severity, SourceFile};
use std::path::Path;
use std::sync::Arc;

const TABLE_SHAPE: &str = "a table has one column, for a list, or two, for names and values";

pub(crate) fn claims(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("feature"))
}

/// A fault in a step fails only its scenario, as in Cucumber; one in the file's structure makes it unusable.
pub(crate) fn read_file(path: &Path) -> Result<Suite, Vec<Diagnostic>> {
    read(path).map_err(|error| vec![error])
}

fn read(path: &Path) -> Result<Suite, Diagnostic> {
    let source = SourceFile::new(path, SourceFile::read_text(path)?.text.replace("\r\n", "\n").replace('\r', "\n"));
    let (sections, keywords) = parse::parse(&source)?;
    let mut suite = Suite::new(path);
    let cases = cases::cases(path, &sections, &keywords, &mut suite.warnings)?;
    if let Some(feature) = sections.first().filter(|feature| !feature.title.is_empty()) {
        suite.name = feature.title.into();
    }
    if cases.is_empty() {
        suite.warnings.push(Diagnostic::error(path, "the feature has no scenarios").severity(Severity::Warning));
    }
    let file: Arc<Path> = path.into();
    let mut layout = is_letsflow(&cases).then(|| layout::Layout::of(path));
    let mut settled = false;
    for case in cases {
        let script = match (case.lost.clone(), &mut layout) {
            (Some(lost), _) => Err(lost),
            _ if case.lines.is_empty() => Ok(Script::new(Vec::new())),
            (None, Some(layout)) => machine::steps(&file, &case, layout).map(Script::new),
            (None, None) => process_script(&mut suite, &case, &mut settled),
        };
        let script = script.unwrap_or_else(|error| Script { broken: Some(error), ..Script::new(Vec::new()) });
        let place = Place { file: file.clone(), line: case.at.line, column: case.at.column };
        let name = if case.name.is_empty() { format!("line {}", case.at.line) } else { case.name };
        suite.scenarios.push(Scenario::new(name, place, Script { tags: case.tags, ..script }));
    }
    // With nothing to run, the project's models need not be loaded either.
    suite.models = layout.map(layout::Layout::models).or(suite.models).or((!settled).then(Vec::new));
    Ok(suite)
}

/// The two sets of sentences share a few, so a feature is in one or the other: LetsFlow's if it
/// creates a process in their way or, in case that step is misspelt, if more of its steps are theirs.
fn is_letsflow(cases: &[Case]) -> bool {
    let mut lead = 0;
    for line in cases.iter().flat_map(|case| &case.lines) {
        match machine::SENTENCES.find(&line.text) {
            Some((machine::Meaning::Create, _)) => return true,
            found => lead += i64::from(found.is_some()) - i64::from(process::SENTENCES.find(&line.text).is_some()),
        }
    }
    lead > 0
}

/// The first scenario that can be read settles the suite's models and users.
fn process_script(suite: &mut Suite, case: &Case, settled: &mut bool) -> Result<Script, Diagnostic> {
    let tree = process::tree(&suite.file, case)?;
    let mut alone = read_tree(&suite.file, &tree).map_err(|mut errors| errors.swap_remove(0))?;
    if !std::mem::replace(settled, true) {
        (suite.models, suite.users) = (alone.models, alone.users);
    } else if (&suite.models, &suite.users) != (&alone.models, &alone.users) {
        let error = Diagnostic::error(&suite.file, "this scenario has other models or users than the first");
        return Err(error.at(case.at.line, case.at.column).remedy("name them once, in the feature's background"));
    }
    suite.warnings.append(&mut alone.warnings);
    Ok(alone.scenarios.swap_remove(0).scripts.swap_remove(0))
}

fn title(line: &Line) -> Name {
    format_name!("{}{}", line.keyword, line.text)
}
