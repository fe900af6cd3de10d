//! `runthrough test --watch`.

use crate::output::{Format, Output};
use crate::test;
use notify::{Event, RecursiveMode, Watcher};
use runthrough::{Diagnostic, Project};
use runthrough_project::{CONFIG_FILE, is_suite_or_model};
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// Editors save in several steps; wait until they are done.
const QUIET: Duration = Duration::from_millis(60);
/// Files that a suite may be waiting for, though it could not be read far enough to say so.
/// JSON is not among them, since that is what our own output may be redirected to.
const DATA: [&str; 8] = ["csv", "tsv", "yaml", "yml", "groovy", "js", "zip", "bar"];

/// Runs the suites, and again whenever a file changes, until the user interrupts.
pub fn run(arguments: &test::Arguments, output: Output) -> io::Result<u8> {
    let cannot_watch = |path: &Path, error: notify::Error| {
        let error = Diagnostic::error(path, format!("cannot watch for changes: {error}"));
        output.give_up(&error.remedy("name a smaller folder, or raise the system's limit of watches"))
    };
    let (sender, changes) = mpsc::channel();
    let mut watcher = match notify::recommended_watcher(sender) {
        Ok(watcher) => watcher,
        Err(error) => return cannot_watch(Path::new("."), error),
    };
    // One by one and not recursively, so that build output and `node_modules` use up no watches.
    let mut watch = |folders: BTreeSet<PathBuf>| {
        let folders = folders.into_iter().filter(|folder| folder.is_dir());
        folders.filter_map(|it| Some((watcher.watch(&it, RecursiveMode::NonRecursive).err()?, it))).next()
    };
    let mut sources = BTreeSet::new();
    loop {
        if output.format == Format::Text && io::stdout().is_terminal() {
            write!(io::stdout(), "\x1b[2J\x1b[H")?;
        }
        // Watching begins before the run, so that no change during it is lost.
        let failure = watch(folders(&arguments.paths));
        let mut read = Vec::new();
        test::once(arguments, output, &mut read)?;
        sources.extend(read.iter().filter_map(|path| path.canonicalize().ok()));
        let parents = sources.iter().filter_map(|path: &PathBuf| path.parent().map(Path::to_owned));
        if let Some((error, folder)) = failure.or_else(|| watch(parents.collect())) {
            return cannot_watch(&folder, error);
        }
        writeln!(io::stderr(), "\nwatching for changes; Ctrl-C stops")?;
        // An error means that events were lost, and any of them may have mattered.
        changes.iter().find(|change| change.as_ref().map_or(true, |event| matters(event, &sources)));
        std::thread::sleep(QUIET);
        changes.try_iter().for_each(drop);
    }
}

fn folders(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut folders: Vec<_> =
        paths.iter().filter_map(|path| Some(path.canonicalize().ok()?.parent()?.to_owned())).collect();
    folders.push(PathBuf::from("."));
    if let Ok(project) = Project::open(paths) {
        folders.extend(project.find().folders);
        folders.push(project.root);
    }
    folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect()
}

fn matters(event: &Event, sources: &BTreeSet<PathBuf>) -> bool {
    let is_input = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_data = path.extension().is_some_and(|ending| DATA.iter().any(|it| ending.eq_ignore_ascii_case(it)));
        sources.contains(path)
            || !is_hidden && (is_data || path.is_dir() || path.ends_with(CONFIG_FILE) || is_suite_or_model(path))
    };
    !event.kind.is_access() && event.paths.iter().any(is_input)
}
