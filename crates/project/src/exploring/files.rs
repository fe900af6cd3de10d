//! Writing the suites of an exploration, over no file that anybody has edited.

use super::{ExploreOptions, Explored};
use crate::new_suite::{file_names, head};
use runthrough_core::Dice;
use runthrough_source::{Diagnostic, SourceFile};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

const HEADER: &str = "# Written by `runthrough explore`, which replaces this file as long as nobody has edited it: ";

/// Refuses before the search what could not be written after it.
pub(super) fn check_targets(options: &ExploreOptions<'_>) -> Result<(), Diagnostic> {
    if let Some(out) =
        options.out.as_deref().filter(|out| !is_suite_file(out) && !out.is_dir() && out.extension().is_some())
    {
        return Err(Diagnostic::error(out, "this is neither a YAML file nor a folder")
            .remedy("name a file such as `explored.test.yaml`"));
    }
    options
        .out
        .iter()
        .chain(&options.failures)
        .filter(|it| is_suite_file(it) || it.is_file())
        .try_for_each(|it| may_replace(it))?;
    let whole = |file: &Option<PathBuf>| std::path::absolute(file.as_ref()?).ok();
    if let Some(out) = options.out.as_deref().filter(|_| whole(&options.out) == whole(&options.failures)) {
        return Err(Diagnostic::error(out, "--out and --failures name the same file").remedy("give each its own"));
    }
    Ok(())
}

pub(super) fn write_suites(options: &ExploreOptions<'_>, explored: &mut Explored) -> Result<(), Diagnostic> {
    let mut taken = FxHashSet::default();
    for set in &explored.sets {
        let name = set.paths[0].file_name().unwrap_or_default().to_string_lossy();
        let mut names = file_names(name.split('.').next().unwrap_or_default());
        let name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        let out = options.out.as_ref().map(|out| if is_suite_file(out) { out.clone() } else { out.join(&name) });
        let shown = set.exploration.defects.iter().filter(|it| it.scenario.is_some() && it.doubt.is_none()).count();
        let files = [
            (out, set.exploration.scenarios.len(), "as explored"),
            (options.failures.clone(), shown, "where it fails"),
        ];
        for ((file, count, title), body) in files.into_iter().zip(&set.bodies) {
            let Some(file) = file.filter(|_| count > 0) else { continue };
            let head = head(&file, &format!("{} {title}", set.exploration.searches[0].key), &set.paths);
            write(&file, &format!("{head}\n{body}"))?;
            explored.written.push((file, count));
        }
    }
    Ok(())
}

pub(super) fn is_suite_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "yaml" || it == "yml") && !path.is_dir()
}

fn checksum(text: &str) -> String {
    format!("{:08x}", Dice::mix_name(0, &text.replace('\r', "")) as u32)
}

/// A file may be replaced only if that loses nobody's work.
pub(super) fn may_replace(file: &Path) -> Result<(), Diagnostic> {
    if !file.exists() {
        return Ok(());
    }
    let text = SourceFile::read_text(file)?.text;
    let own = text.strip_prefix(HEADER).and_then(|rest| rest.split_once('\n'));
    if text.is_empty() || own.is_some_and(|(sum, rest)| sum.trim() == checksum(rest)) {
        return Ok(());
    }
    let error = Diagnostic::error(file, "the file exists, and is not as `explore` wrote it");
    Err(error.remedy("name another file, and give this one with --suite to get only what it misses"))
}

fn write(file: &Path, text: &str) -> Result<(), Diagnostic> {
    may_replace(file)?;
    let written = file.parent().map_or(Ok(()), std::fs::create_dir_all);
    written
        .and_then(|()| std::fs::write(file, format!("{HEADER}{}\n{text}", checksum(text))))
        .map_err(|error| Diagnostic::unwritable(file, &error))
}
