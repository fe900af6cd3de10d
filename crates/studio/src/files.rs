//! The project's files: none outside it is opened, and none that has changed is overwritten.

use runthrough_project::{Project, read_suite};
use runthrough_scenario::{Suite, is_yaml_suite, read_tree};
use runthrough_source::{Diagnostic, SourceFile, yaml};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub struct Workspace {
    paths: Vec<PathBuf>,
    /// The real path of the project's folder.
    pub fence: PathBuf,
    /// The files and folders of the last survey.
    watched: Mutex<Vec<PathBuf>>,
    /// Held from looking at a file until it is replaced.
    saving: Mutex<()>,
}

fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

impl Workspace {
    pub fn open(paths: &[PathBuf]) -> Result<Workspace, Diagnostic> {
        let missing = |path: &Path| Diagnostic::error(path, "there is no such file or folder").remedy("check the path");
        paths.iter().find(|path| !path.exists()).map_or(Ok(()), |path| Err(missing(path)))?;
        let root = Project::open(paths)?.root;
        let fence = root.canonicalize().map_err(|_| missing(&root))?;
        Ok(Workspace { paths: paths.to_vec(), fence, watched: Mutex::default(), saving: Mutex::default() })
    }

    /// With its settings as they are now.
    pub fn project(&self) -> Result<Project, Diagnostic> {
        Project::open(&self.paths)
    }

    /// The real path of a file in the project, which need not exist yet.
    pub fn confine(&self, file: &Path) -> Result<PathBuf, Diagnostic> {
        let whole = Path::new(".").join(file);
        let new = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
        whole.canonicalize().ok().or_else(new).filter(|real| real.starts_with(&self.fence)).ok_or_else(|| {
            Diagnostic::error(file, "this lies outside the project")
                .remedy("start the studio in a folder that holds it too")
        })
    }

    fn editable(&self, file: &Path) -> Result<PathBuf, Diagnostic> {
        let real = self.confine(file)?;
        if is_yaml_suite(&real) {
            return Ok(real);
        }
        Err(Diagnostic::error(file, "the studio edits only YAML and JSON suites")
            .remedy("name it like `order.test.yaml`"))
    }

    /// A suite's text, and the version that saving asks for.
    pub fn text(&self, file: &Path) -> Result<(String, String), Diagnostic> {
        let bytes = SourceFile::bytes(&self.editable(file)?)?;
        Ok((SourceFile::decode_text(file, &bytes)?.text, digest(&bytes)))
    }

    /// The suite in a file, or in this draft of it.
    pub fn suite(&self, project: &Project, file: &Path, draft: Option<String>) -> Result<Suite, Vec<Diagnostic>> {
        self.confine(file)?;
        let suite = if is_yaml_suite(file) {
            let source = draft.map_or_else(|| SourceFile::read_text(file), |text| Ok(SourceFile::new(file, text)));
            let tree = source.and_then(|source| yaml::parse(&source))?;
            read_tree(file, &tree)?
        } else {
            read_suite(project, file)?
        };
        let searched = suite.model_search.as_ref().map(|search| search.location.as_deref().map(PathBuf::from));
        let models = match (&suite.models, searched) {
            (Some(paths), _) => [paths.clone(), project.search(paths).models].concat(),
            (None, Some(location)) => location.into_iter().filter(|path| path.exists()).collect(),
            (None, None) => project.find_models().models,
        };
        match models.iter().find_map(|path| self.confine(path).err()) {
            Some(error) => Err(vec![error]),
            None => Ok(suite),
        }
    }

    /// Replaces the file in one move, in the encoding that it had; gives the new version.
    pub fn save(&self, file: &Path, text: &str, version: Option<&str>) -> Result<String, Diagnostic> {
        let real = self.editable(file)?;
        let _alone = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        let old = real.symlink_metadata().is_ok().then(|| SourceFile::bytes(&real)).transpose()?;
        if old.as_ref().map(digest).as_deref() != version {
            let cause = if version.is_some() { "has changed on disk since it was opened" } else { "exists already" };
            return Err(Diagnostic::error(file, format!("not saved: the file {cause}"))
                .remedy("copy what you need from the draft's text, then discard the draft"));
        }
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match old.as_deref() {
            Some([0xef, 0xbb, 0xbf, ..]) => marked.into_bytes(),
            Some([0xff, 0xfe, ..]) => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some([0xfe, 0xff, ..]) => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.as_bytes().to_vec(),
        };
        replace(&real, &bytes).map_err(|error| {
            Diagnostic::error(file, format!("not saved: {error}"))
                .remedy("check the permissions of the file and its folder")
        })?;
        Ok(digest(&bytes))
    }

    pub fn watch(&self, paths: Vec<PathBuf>) {
        *self.watched.lock().unwrap_or_else(PoisonError::into_inner) = paths;
    }

    /// A folder's time tells of files that have come or gone.
    pub fn stamp(&self) -> String {
        let state = |path: &PathBuf| Path::new(".").join(path).metadata().ok().map(|it| (it.modified().ok(), it.len()));
        digest(self.watched.lock().unwrap_or_else(PoisonError::into_inner).iter().map(state).collect::<Vec<_>>())
    }
}

fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = file.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    // Created as any new file is, so that it is not its owner's alone.
    let create = |path: &Path| fs::File::create_new(path);
    let mut temporary = tempfile::Builder::new().make_in(file.parent().unwrap_or(file), create)?;
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    match permissions {
        Some(permissions) => {
            temporary.as_file().set_permissions(permissions)?;
            temporary.persist(file)?
        }
        None => temporary.persist_noclobber(file)?,
    };
    Ok(())
}
