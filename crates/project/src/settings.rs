//! `tablegen.toml`, which overrides what is found without it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;
use td_eval::{Database, Db, Diagnostic, File, FileKind, Location, Severity, Text, Unreadable};
use toml::Spanned;

use crate::Project;
use crate::checkout::folder_of;

/// The name of the settings file.
pub const SETTINGS_FILE: &str = "tablegen.toml";

/// How loudly a lint speaks.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Not at all.
    Off,
    /// As a hint.
    Hint,
    /// As a warning.
    Warning,
    /// As an error.
    Error,
}

/// One `[[root]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootSettings {
    /// Its file.
    pub file: File,
    /// Its own include folders.
    pub include_dirs: Vec<PathBuf>,
    /// Its own macros.
    pub defines: Vec<String>,
}

/// The settings for one file. Paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The file that they were read from.
    pub file: Option<File>,
    /// The roots that it names.
    pub roots: Vec<RootSettings>,
    /// The include folders of every root.
    pub include_dirs: Vec<PathBuf>,
    /// The macros of every root.
    pub defines: Vec<String>,
    /// The major version to read the roots in.
    pub llvm_version: Option<u32>,
    /// C++ headers, or folders of them, beside those under a root's folder.
    pub headers: Vec<PathBuf>,
    /// Each lint's level, and where its code is written.
    pub lints: BTreeMap<String, (Level, Location)>,
    /// What is wrong in the file.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenSettings {
    root: Vec<WrittenRoot>,
    include_dirs: Vec<Spanned<String>>,
    defines: Vec<Spanned<String>>,
    llvm_version: Option<u32>,
    headers: Vec<Spanned<String>>,
    lints: BTreeMap<Spanned<String>, Level>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct WrittenRoot {
    path: Spanned<String>,
    #[serde(default)]
    include_dirs: Vec<Spanned<String>>,
    #[serde(default)]
    defines: Vec<Spanned<String>>,
}

impl Project {
    /// The settings in the nearest `tablegen.toml` above `file`.
    pub fn settings<'db>(&self, db: &'db Database, file: File) -> &'db Settings {
        static NONE: LazyLock<Settings> = LazyLock::new(Settings::default);
        if self.overrides.is_exact {
            return &NONE;
        }
        let above = |path: &std::path::Path| nearest(db, folder_of(path).to_owned(), ());
        above(db.path(file))
            .or_else(|| above(&self.home(db, file)))
            .map_or(&NONE, |found| read(db, found))
    }
}

#[salsa::tracked(returns(copy))]
fn nearest(db: &dyn Db, folder: PathBuf, _key: ()) -> Option<File> {
    folder
        .ancestors()
        .map(|above| db.database().file(&above.join(SETTINGS_FILE)))
        .find(|file| file.is_file(db))
}

#[salsa::tracked(returns(ref))]
fn read(db: &dyn Db, file: File) -> Settings {
    SettingsReader {
        db: db.database(),
        file,
        diagnostics: Vec::new(),
    }
    .read()
}

struct SettingsReader<'a> {
    db: &'a Database,
    file: File,
    diagnostics: Vec<Diagnostic>,
}

impl SettingsReader<'_> {
    fn read(mut self) -> Settings {
        let written = match self.file.content(self.db) {
            Ok(text) => self.parse(text),
            Err(Unreadable::Absent) => WrittenSettings::default(),
            Err(Unreadable::Refused(reason)) => {
                self.report(
                    Severity::Error,
                    0..0,
                    format!("cannot read the settings: {reason}"),
                );
                WrittenSettings::default()
            }
        };
        let root = |root: WrittenRoot| RootSettings {
            file: self.db.file(&self.path(&root.path)),
            include_dirs: self.paths(&root.include_dirs),
            defines: self.macros(root.defines),
        };
        Settings {
            roots: written.root.into_iter().map(root).collect(),
            file: Some(self.file),
            include_dirs: self.paths(&written.include_dirs),
            defines: self.macros(written.defines),
            llvm_version: written.llvm_version,
            headers: self.paths(&written.headers),
            lints: written
                .lints
                .into_iter()
                .map(|(code, level)| (code.get_ref().clone(), (level, self.location(code.span()))))
                .collect(),
            diagnostics: self.diagnostics,
        }
    }

    fn parse(&mut self, text: &Arc<Text>) -> WrittenSettings {
        toml::from_str(text.as_str()).unwrap_or_else(|error: toml::de::Error| {
            self.report(
                Severity::Error,
                error.span().unwrap_or_default(),
                format!(
                    "{}; these settings are not used",
                    error.message().trim_end()
                ),
            );
            WrittenSettings::default()
        })
    }

    fn location(&self, span: Range<usize>) -> Location {
        Location {
            file: self.file,
            range: td_syntax::text_range(span),
        }
    }

    fn report(&mut self, severity: Severity, span: Range<usize>, message: String) {
        self.diagnostics.push(Diagnostic {
            kind: Default::default(),
            severity,
            code: "settings",
            message,
            location: self.location(span),
            related: Vec::new(),
        });
    }

    /// A path is relative to the settings file. One that does not exist may be a build folder to come.
    fn path(&mut self, written: &Spanned<String>) -> PathBuf {
        let file = self
            .db
            .file(&folder_of(self.db.path(self.file)).join(written.get_ref()));
        let path = self.db.path(file).to_owned();
        if file.kind(self.db) == FileKind::Absent {
            self.report(
                Severity::Warning,
                written.span(),
                format!("`{}` does not exist", path.display()),
            );
        }
        path
    }

    fn paths(&mut self, written: &[Spanned<String>]) -> Vec<PathBuf> {
        written.iter().map(|path| self.path(path)).collect()
    }

    fn macros(&mut self, written: Vec<Spanned<String>>) -> Vec<String> {
        for name in written
            .iter()
            .filter(|name| !td_syntax::preprocess::is_macro_name(name.get_ref()))
        {
            self.report(
                Severity::Error,
                name.span(),
                format!(
                    "`{}` is not a macro's name; a macro has no value",
                    name.get_ref()
                ),
            );
        }
        written.into_iter().map(Spanned::into_inner).collect()
    }
}
