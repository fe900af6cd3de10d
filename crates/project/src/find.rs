//! Finding suites and models in folders.

use crate::{CONFIG_FILE, Project, archive, platforms};
use runthrough_scenario::{FORMATS, Suite};
use runthrough_source::Diagnostic;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What some paths hold, in the order of their names, each file once.
#[derive(Debug, Clone, Default)]
pub struct Found {
    pub suites: Vec<PathBuf>,
    pub models: Vec<PathBuf>,
    /// Files that were named outright, and that are neither by their names.
    pub others: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// Paths that could not be looked at.
    pub errors: Vec<Diagnostic>,
}

impl Project {
    /// What the user's paths hold; with none, the project's.
    pub fn find(&self) -> Found {
        if !self.paths.is_empty() {
            return self.search(&self.paths);
        }
        let mut found = self.search_suites();
        if self.config.suites.is_some() || self.config.models.is_some() {
            let models = self.find_models();
            found.models = models.models;
            found.folders.extend(models.folders);
            found.errors.extend(models.errors);
        }
        found
    }

    pub(crate) fn search_suites(&self) -> Found {
        self.search_setting(&self.config.suites, "suites")
    }

    /// Finds the models of suites that name none.
    pub fn find_models(&self) -> Found {
        self.search_setting(&self.config.models, "models")
    }

    fn search_setting(&self, patterns: &Option<Vec<String>>, setting: &str) -> Found {
        let Some(patterns) = patterns else { return self.search(std::slice::from_ref(&self.root)) };
        let (mut paths, mut errors) = (Vec::new(), Vec::new());
        let root = PathBuf::from(glob::Pattern::escape(&self.root.to_string_lossy()));
        for pattern in patterns {
            let matches = glob::glob(&root.join(pattern.replace('\\', "/")).to_string_lossy());
            let matches: Vec<_> = matches.into_iter().flatten().flatten().collect();
            if matches.is_empty() {
                let message = format!("nothing matches `{pattern}` in `{setting}`");
                let error = Diagnostic::error(&tidy(&self.root.join(CONFIG_FILE)), message);
                errors.push(error.remedy("paths are relative to this file"));
            }
            paths.extend(matches.into_iter().filter(|path| !path.ancestors().any(|it| self.is_excluded(it))));
        }
        let mut found = self.search(&paths);
        found.errors.extend(errors);
        found
    }

    pub fn search(&self, paths: &[PathBuf]) -> Found {
        let (mut found, mut seen) = (Found::default(), FxHashSet::default());
        for path in paths {
            let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
            let wanted =
                |it: &walkdir::DirEntry| it.depth() == 0 || !self.passes_over(it.path(), it.file_type().is_dir());
            for entry in walk.filter_entry(wanted) {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        found.errors.extend(unreadable(path, &error));
                        continue;
                    }
                };
                let path = entry.path().strip_prefix(".").ok().filter(|_| entry.depth() > 0).unwrap_or(entry.path());
                let list = match entry.file_type() {
                    kind if kind.is_dir() => &mut found.folders,
                    kind if !kind.is_file() && entry.depth() > 0 => continue,
                    _ if is_suite(path) => &mut found.suites,
                    _ if platforms::is_model(path) || archive::holds_models(path) => &mut found.models,
                    _ if entry.depth() == 0 => &mut found.others,
                    _ => continue,
                };
                // Only several paths can overlap, and resolving every name would slow a large folder.
                if paths.len() == 1 || seen.insert(tidy(path)) {
                    list.push(path.to_owned());
                }
            }
        }
        found
    }

    fn passes_over(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.')
            || is_folder && (name == "node_modules" || is_build_output(path, &name))
            || self.is_excluded(path)
    }

    fn is_excluded(&self, path: &Path) -> bool {
        if self.config.exclude.is_empty() {
            return false;
        }
        let (Ok(path), Ok(root)) = (path.canonicalize(), self.root.canonicalize()) else { return false };
        path.strip_prefix(root).is_ok_and(|path| self.config.exclude.iter().any(|pattern| pattern.matches_path(path)))
    }
}

/// A folder of this name may also be the user's own, so it takes a sign of a build tool.
fn is_build_output(folder: &Path, name: &str) -> bool {
    let beside: &[&str] = match name {
        "target" | "build" => &["pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml", "package.json", "src"],
        "out" | "bin" => &["pom.xml", "build.gradle", "build.gradle.kts"],
        _ => return false,
    };
    beside.iter().any(|name| folder.with_file_name(name).exists()) || folder.join("classes").is_dir()
}

/// A link that leads nowhere or in a circle hides nothing, unless it has a suite's name.
fn unreadable(start: &Path, error: &walkdir::Error) -> Option<Diagnostic> {
    let (path, cause) = (error.path().unwrap_or(start), error.io_error()?);
    let missing = cause.kind() == std::io::ErrorKind::NotFound || path.is_symlink() && !path.exists();
    (!missing || error.depth() == 0 || is_suite(path)).then(|| {
        let message =
            if missing { "there is no such file or folder".to_owned() } else { format!("cannot read this: {cause}") };
        Diagnostic::error(path, message).remedy("check the path and its permissions")
    })
}

fn is_suite(path: &Path) -> bool {
    FORMATS.iter().any(|format| (format.claims)(path))
}

/// Whether the file's name ends in one of these, in any letter case.
pub(crate) fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn read_suite(project: &Project, path: &Path) -> Result<Suite, Vec<Diagnostic>> {
    match FORMATS.iter().find(|format| (format.claims)(path)) {
        Some(_) if runthrough_scenario::scn::claims(path) => project.read_scn(path),
        Some(format) => (format.read)(path),
        None if ends_in(path, &[".sim.yaml", ".sim.yml"]) => Err(vec![
            Diagnostic::error(path, "this is a simulation, not a suite").remedy("run it with `runthrough simulate`"),
        ]),
        None if ends_in(path, &[".yaml", ".yml", ".json"]) => runthrough_scenario::read_file(path),
        None => Err(vec![Diagnostic::error(path, "this is not a suite").remedy(match platforms::is_model(path) {
            true => "it is a model: `runthrough init` writes a first suite for it, and `runthrough check` checks it",
            false => "name a folder, or a file such as `order.test.yaml`",
        })]),
    }
}

/// The one spelling of a file's path: relative to the working directory if it lies below that.
pub fn tidy(path: &Path) -> PathBuf {
    let Ok(real) = path.canonicalize() else { return path.to_owned() };
    match std::env::current_dir().ok().and_then(|here| real.strip_prefix(here).ok().map(Path::to_owned)) {
        Some(relative) if relative.as_os_str().is_empty() => PathBuf::from("."),
        Some(relative) => relative,
        None => real,
    }
}

/// Whether a folder that held this file would count it as a suite or a model.
pub fn is_suite_or_model(path: &Path) -> bool {
    is_suite(path) || platforms::is_model(path)
}
