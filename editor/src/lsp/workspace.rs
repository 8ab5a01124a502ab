//! The open documents, and the programs that they belong to.

use super::Analyse;
use super::project::{Cursor, File, Project};
use super::text::{Encoding, Text};
use crate::paths::{identity, lists_above, lists_within, path_of, uri_of};
use lsp_types::{Position, PublishDiagnosticsParams, TextDocumentContentChangeEvent, Uri};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A folder with more programs than this is a collection, and each waits until a file of it is opened.
const MAX_PRELOADED: usize = 4;

struct Document {
    uri: Uri,
    path: PathBuf,
    version: i32,
    text: Text,
    /// Its diagnostics are due, even if they have not changed.
    is_new: bool,
}

struct Program {
    entry: PathBuf,
    project: Project,
    /// Its files, with those that an error now keeps the compiler from reaching.
    members: FxHashSet<PathBuf>,
    /// No source list names the entry, so it lasts only while that is open.
    is_lone: bool,
    is_stale: bool,
}

pub(super) struct Workspace<'a> {
    analyse: &'a Analyse<'a>,
    roots: Vec<PathBuf>,
    /// By identity.
    documents: BTreeMap<PathBuf, Document>,
    programs: Vec<Program>,
    published: BTreeMap<Uri, Vec<lsp_types::Diagnostic>>,
    /// Holds copies of the built-in files, so that an editor can show them.
    scratch: tempfile::TempDir,
    /// Why programs could not be read, to tell the user.
    pub(super) failures: Vec<String>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(analyse: &'a Analyse<'a>) -> std::io::Result<Self> {
        Ok(Self {
            analyse,
            roots: Vec::new(),
            documents: BTreeMap::new(),
            programs: Vec::new(),
            published: BTreeMap::new(),
            scratch: tempfile::Builder::new().prefix("pegasus-").tempdir()?,
            failures: Vec::new(),
        })
    }

    pub(super) fn add_root(&mut self, uri: &Uri) {
        let Some(root) = path_of(uri) else { return };
        let lists: Vec<_> = lists_within(&root).collect();
        if lists.len() <= MAX_PRELOADED {
            self.programs.extend(lists.into_iter().map(|list| Program::new(list, false)));
        }
        self.roots.push(root);
    }

    /// Text that lies in no folder is given a place in the scratch folder.
    fn path(&self, uri: &Uri) -> PathBuf {
        path_of(uri).filter(|path| path.parent().is_some_and(Path::is_dir)).unwrap_or_else(|| {
            self.scratch.path().join(uri.as_str().replace([':', '/'], "-") + ".qc")
        })
    }

    pub(super) fn open(&mut self, uri: Uri, version: i32, text: &str) {
        let path = self.path(&uri);
        let saved = path.is_file().then(|| std::fs::read(&path).ok()).flatten().unwrap_or_default();
        let encoding = Encoding::of(&pegasus_text::decode(&saved));
        let text = Text::new(encoding.encode(text), encoding);
        self.touch(&identity(&path));
        self.documents.insert(identity(&path), Document { uri, path, version, text, is_new: true });
    }

    pub(super) fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        edits: &[TextDocumentContentChangeEvent],
    ) {
        let file = identity(&self.path(uri));
        self.touch(&file);
        let Some(document) = self.documents.get_mut(&file) else { return };
        (document.version, document.is_new) = (version, true);
        let text = &mut document.text;
        for edit in edits {
            let offsets = edit.range.map(|range| text.offset(range.start)..text.offset(range.end));
            text.replace(
                offsets.unwrap_or(0..text.bytes().len()),
                &text.encoding.encode(&edit.text),
            );
        }
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        let file = identity(&self.path(uri));
        self.touch(&file);
        self.documents.remove(&file);
    }

    fn touch(&mut self, file: &Path) {
        self.programs.iter_mut().for_each(|p| p.is_stale |= p.members.contains(file));
    }

    /// Any file on disk may have changed, and a lone file may have joined a list.
    pub(super) fn forget_disk(&mut self) {
        self.programs.retain(|program| !program.is_lone && program.entry.exists());
        self.programs.iter_mut().for_each(|program| program.is_stale = true);
    }

    /// Compiles what has changed, finds a program for each document, and says whether it did either.
    pub(super) fn refresh(&mut self) -> bool {
        let mut programs = std::mem::take(&mut self.programs);
        let changed = programs.iter().any(|program| program.is_stale);
        // A lone file that was closed may have been deleted too.
        programs.retain(|it| !it.is_lone || self.documents.contains_key(&identity(&it.entry)));
        programs.iter_mut().filter(|program| program.is_stale).for_each(|stale| self.update(stale));
        let (lone, listed) = programs.into_iter().partition::<Vec<_>, _>(|program| program.is_lone);
        self.programs = listed;
        for program in lone {
            if self.program_of(&identity(&program.entry)).is_none() {
                self.programs.push(program);
            }
        }
        let mut found = false;
        while let Some(file) = self.documents.keys().find(|file| self.program_of(file).is_none()) {
            let program = self.discover(&file.clone());
            self.programs.push(program);
            found = true;
        }
        changed || found
    }

    fn program_of(&self, file: &Path) -> Option<&Program> {
        self.programs.iter().find(|program| program.members.contains(file))
    }

    /// The nearest source list that names an open file, or else the file by itself.
    fn discover(&mut self, file: &Path) -> Program {
        let path = self.documents[file].path.clone();
        let roots = self.roots.iter().filter(|root| path.starts_with(root));
        let beside =
            path.ancestors().skip(1).filter(|folder| roots.clone().any(|r| folder.starts_with(r)));
        let lists: Vec<_> =
            lists_above(&path).chain(beside.take(2).flat_map(lists_within)).collect();
        let mut tried: FxHashSet<_> = self.programs.iter().map(|p| p.entry.clone()).collect();
        for list in lists.into_iter().filter(|list| tried.insert(list.clone())) {
            let mut program = Program::new(list, false);
            self.update(&mut program);
            if program.members.contains(file) {
                return program;
            }
        }
        let mut lone = Program::new(path, true);
        self.update(&mut lone);
        // Even if a link has moved since it was opened.
        lone.members.insert(file.to_owned());
        lone
    }

    fn update(&mut self, program: &mut Program) {
        program.is_stale = false;
        match crate::survive(|| self.compile(&program.entry, &|_| None)).flatten() {
            Ok(project) => {
                if project.errors().next().is_none() {
                    program.members.clear();
                }
                program.members.extend(project.files.iter().map(|file| file.identity.clone()));
                program.project = project;
            }
            Err(cause) => self.failures.push(cause),
        }
        program.members.insert(identity(&program.entry));
    }

    /// Compiles a program from the texts that `edited` gives by name, the open documents and the disk.
    pub(super) fn compile(
        &self,
        entry: &Path,
        edited: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Result<Project, String> {
        let mut paths = FxHashMap::default();
        let (output, mut index) = (self.analyse)(entry, &mut |name, path| {
            let file = identity(path);
            let unsaved =
                || self.documents.get(&file).map(|document| document.text.bytes().to_vec());
            let text = edited(name).or_else(unsaved);
            paths.insert(name.to_owned(), (uri_of(path), file));
            text
        })?;
        let files = index.files.drain(..).map(|source| {
            let is_built_in = !paths.contains_key(&source.name);
            let (uri, identity) = paths.get(&source.name).cloned().unwrap_or_else(|| {
                let copy = self.scratch.path().join(source.name.replace([':', '<', '>', '/'], "-"));
                // Without the copy, a jump to one of its names finds no file; nothing else suffers.
                _ = copy.exists() || std::fs::write(&copy, &source.text).is_ok();
                (uri_of(&copy), identity(&copy))
            });
            let (uri, encoding) = match self.documents.get(&identity) {
                Some(document) => (document.uri.clone(), document.text.encoding),
                None => (uri, Encoding::of(&source.text)),
            };
            File {
                name: source.name,
                identity,
                uri,
                text: Text::new(source.text, encoding),
                is_built_in,
            }
        });
        Ok(Project { files: files.collect(), index, diagnostics: output.diagnostics })
    }

    /// The diagnostics of each file for which the editor's are out of date.
    #[allow(clippy::mutable_key_type, reason = "a URI is ordered by its text, which never changes")]
    pub(super) fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut now: BTreeMap<Uri, Vec<_>> = BTreeMap::new();
        for (uri, diagnostic) in self.projects().flat_map(Project::editor_diagnostics) {
            let known = now.entry(uri).or_default();
            if !known.contains(&diagnostic) {
                known.push(diagnostic);
            }
        }
        let all = now.keys().chain(self.published.keys());
        let changed = all.filter(|&uri| now.get(uri) != self.published.get(uri));
        let mut due: BTreeMap<_, _> = changed.map(|uri| (uri.clone(), None)).collect();
        for document in self.documents.values_mut() {
            if std::mem::take(&mut document.is_new) || due.contains_key(&document.uri) {
                due.insert(document.uri.clone(), Some(document.version));
            }
        }
        self.published = now;
        let news = due.into_iter().map(|(uri, version)| {
            let diagnostics = self.published.get(&uri).cloned().unwrap_or_default();
            PublishDiagnosticsParams { uri, diagnostics, version }
        });
        news.collect()
    }

    pub(super) fn projects(&self) -> impl Iterator<Item = &Project> {
        self.programs.iter().map(|program| &program.project)
    }

    /// A place in a file, and the entry of its program.
    pub(super) fn cursor(&self, uri: &Uri, position: Position) -> Option<(Cursor<'_>, &Path)> {
        let wanted = identity(&self.path(uri));
        let Program { project, entry, .. } = self.program_of(&wanted)?;
        let file = project.files.iter().position(|file| file.identity == wanted)? as u32;
        Some((Cursor { project, file, offset: project.text(file).offset(position) }, entry))
    }
}

impl Program {
    fn new(entry: PathBuf, is_lone: bool) -> Self {
        Self {
            entry,
            project: Project::default(),
            members: FxHashSet::default(),
            is_lone,
            is_stale: true,
        }
    }
}
