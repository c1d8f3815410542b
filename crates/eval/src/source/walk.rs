//! A root's include walk: which files it is made of, and which parts of them are active.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_syntax::preprocess::{Directive, Host};
use td_syntax::{SyntaxKind, TextRange};

use super::{Db, File, Text, Unreadable, Variant};
use crate::limits;
use crate::{Database, Diagnostic, DiagnosticKind, Location, Severity};

/// A file that is evaluated from its top, and how.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    /// The file.
    pub path: PathBuf,
    /// Tried in order. As in llvm-tblgen, the including file's folder is not searched unless listed.
    pub include_dirs: Vec<PathBuf>,
    /// The macros that are defined from the start.
    pub defines: Vec<String>,
    /// The major version whose language it is read in.
    pub llvm_version: u32,
    /// Files that are evaluated after it, such as the inputs of a prompt.
    pub appended: Vec<PathBuf>,
}

impl Root {
    /// The version whose behaviour holds where a tree's own is unknown.
    pub const DEFAULT_LLVM_VERSION: u32 = 22;

    /// A root without folders or macros.
    pub fn new(path: impl Into<PathBuf>) -> Root {
        let llvm_version = Root::DEFAULT_LLVM_VERSION;
        Root {
            path: path.into(),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            llvm_version,
            appended: Vec::new(),
        }
    }

    /// Whether it is the same root, which it stays while its include folders change.
    pub fn is_same_as(&self, other: &Root) -> bool {
        self.path == other.path && self.defines == other.defines
    }
}

/// One reading of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inclusion {
    /// The file, and how its directives went.
    pub variant: Variant,
    /// Its text.
    pub text: Arc<Text>,
    /// How much of that is not switched off.
    pub active_bytes: usize,
    /// The last part of the path as it was written.
    pub base_name: String,
    /// Its active includes, in order.
    pub includes: Vec<Include>,
    /// The include that reads it.
    pub included_at: Option<Location>,
    /// The place in [`Walk::inclusions`] of the one that has that include.
    includer: Option<usize>,
}

/// One `include`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    /// The statement.
    pub range: TextRange,
    /// The range of its string.
    pub operand: TextRange,
    /// The path as it is written.
    pub path: String,
    /// The file, if it was found.
    pub file: Option<File>,
    /// Its place in [`Walk::inclusions`], if it could be read.
    pub inclusion: Option<usize>,
}

/// All that a root reads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    /// In the order in which their reading starts.
    pub inclusions: Vec<Inclusion>,
    /// The root's inclusion, then those of the appended files.
    pub tops: Vec<usize>,
    /// Where each macro is first defined; `None` for one of the root's `defines`.
    pub macros: FxHashMap<String, Option<Location>>,
    /// What is wrong with its includes, directives and encodings.
    pub diagnostics: Vec<Diagnostic>,
    /// How much text is evaluated, as a measure of what that costs.
    pub active_bytes: usize,
    /// The places in `inclusions` of each file.
    by_file: FxHashMap<File, Vec<usize>>,
}

impl Walk {
    /// The first inclusion of `file`.
    pub fn inclusion_of(&self, file: File) -> Option<&Inclusion> {
        self.position_of(file)
            .map(|position| &self.inclusions[position])
    }

    /// The place of its first inclusion. A guard leaves the later ones empty.
    pub(crate) fn position_of(&self, file: File) -> Option<usize> {
        self.positions_of(file).first().copied()
    }

    pub(crate) fn positions_of(&self, file: File) -> &[usize] {
        self.by_file.get(&file).map_or(&[], Vec::as_slice)
    }

    /// The file as the root reads it, or else as it is without any macro.
    pub fn variant_of(&self, file: File) -> Variant {
        self.inclusion_of(file).map_or(
            Variant {
                file,
                answers: Vec::new(),
            },
            |read| read.variant.clone(),
        )
    }

    /// Whether the root reads the file.
    pub fn has(&self, file: File) -> bool {
        self.by_file.contains_key(&file)
    }

    /// Forgets a file that was appended last, and read nowhere else, after this many inclusions.
    pub(crate) fn take_back(&mut self, file: File, inclusions: usize) {
        self.tops.pop_if(|top| *top == inclusions);
        for read in self.inclusions.drain(inclusions..) {
            debug_assert_eq!(read.variant.file, file);
            self.active_bytes -= read.active_bytes;
        }
        self.by_file.remove(&file);
        self.macros
            .retain(|_, place| place.is_none_or(|place| place.file != file));
        self.diagnostics.retain(|found| found.location.file != file);
    }

    /// Reads one more file from its top.
    pub(crate) fn append(&mut self, db: &Database, root: &Root, file: File, path: &Path) {
        let mut walker = Walker {
            db,
            root,
            walk: self,
            open: Vec::new(),
            stopped: false,
        };
        match walker.enter(file, path, None) {
            Ok(top) => walker.walk.tops.push(top),
            Err(message) => walker.report(
                Severity::Error,
                "unreadable-file",
                Location {
                    file,
                    range: TextRange::default(),
                },
                message,
            ),
        }
    }

    /// The includes through which `file` is first read, from the one that names it out to the root's.
    pub fn includes_leading_to(&self, file: File) -> Vec<Location> {
        let first = self.inclusion_of(file);
        let chain =
            std::iter::successors(first, |inclusion| self.inclusions.get(inclusion.includer?));
        chain
            .filter_map(|inclusion| inclusion.included_at)
            .collect()
    }

    /// The file of each inclusion.
    pub fn files(&self) -> impl Iterator<Item = File> {
        self.inclusions
            .iter()
            .map(|inclusion| inclusion.variant.file)
    }

    /// The includes for which no file was found.
    pub fn missing(&self) -> impl Iterator<Item = (File, &Include)> {
        let includes = self.inclusions.iter().flat_map(|from| {
            from.includes
                .iter()
                .map(|include| (from.variant.file, include))
        });
        includes.filter(|(_, include)| include.file.is_none())
    }
}

#[salsa::tracked(no_eq, returns(ref))]
pub(super) fn walk(db: &dyn Db, file: File, root: Root) -> Arc<Walk> {
    let macros: FxHashMap<_, _> = root
        .defines
        .iter()
        .map(|name| (name.clone(), None))
        .collect();
    let db = db.database();
    let mut walk = Walk {
        macros,
        ..Walk::default()
    };
    walk.append(db, &root, file, &root.path);
    for path in &root.appended {
        walk.append(db, &root, db.file(path), path);
    }
    Arc::new(walk)
}

struct Walker<'a> {
    db: &'a Database,
    root: &'a Root,
    walk: &'a mut Walk,
    /// The inclusions being read, each with the number of macros that there were at its start.
    open: Vec<(usize, usize)>,
    /// A limit was met, and no further include is followed.
    stopped: bool,
}

impl Walker<'_> {
    fn enter(
        &mut self,
        file: File,
        path: &Path,
        included_at: Option<Location>,
    ) -> Result<usize, String> {
        let text = match file.content(self.db) {
            Ok(text) => text.clone(),
            Err(Unreadable::Absent) => {
                return Err(format!(
                    "cannot read `{}`: there is no such file",
                    path.display()
                ));
            }
            Err(Unreadable::Refused(reason)) => {
                return Err(format!("cannot read `{}`: {reason}", path.display()));
            }
        };
        if included_at.is_some() && is_cpp(path, &text) {
            let meant = path.with_extension("td");
            let hint = if self.find(&meant).is_some() {
                format!("; did you mean `{}`?", meant.display())
            } else {
                String::new()
            };
            return Err(format!(
                "`{}` is C++, and `include` reads it as TableGen{hint}",
                path.display()
            ));
        }
        // A guarded file may come back to itself, since its guard is defined by then.
        let same_state = |&(index, macros): &(usize, usize)| {
            self.walk.inclusions[index].variant.file == file && macros == self.walk.macros.len()
        };
        if self.open.iter().any(same_state) {
            return Err(format!(
                "`{}` includes itself, in a cycle that no `#ifndef` guard ends",
                path.display()
            ));
        }
        let index = self.walk.inclusions.len();
        let size = text.as_str().len();
        self.stopped = self.open.len() >= limits::INCLUDE_DEPTH
            || index >= limits::INCLUSIONS
            || self.walk.active_bytes > limits::ROOT_BYTES;
        if self.stopped {
            return Err(limits::includes_exceeded());
        }
        self.walk.by_file.entry(file).or_default().push(index);
        self.walk.inclusions.push(Inclusion {
            variant: Variant {
                file,
                answers: Vec::new(),
            },
            text: text.clone(),
            active_bytes: 0,
            base_name: super::name_of(path).into_owned(),
            includes: Vec::new(),
            included_at,
            includer: self.open.last().map(|&(index, _)| index),
        });
        self.open.push((index, self.walk.macros.len()));
        let regions = text.directives.run(text.as_str(), self);
        self.open.pop();
        self.walk.inclusions[index].active_bytes = size
            - regions
                .inactive
                .iter()
                .map(|region| usize::from(region.len()))
                .sum::<usize>();
        self.walk.active_bytes += self.walk.inclusions[index].active_bytes;
        self.check_encoding(file, &text, &regions.inactive);
        if let Some(range) = regions.endif_at_end {
            let message =
                "llvm-tblgen fails on an `#endif` that ends the file without a newline; add one";
            self.report(
                Severity::Warning,
                "tblgen-crash",
                Location { file, range },
                message.to_owned(),
            );
        }
        for error in regions.errors {
            self.report(
                Severity::Error,
                "directive",
                Location {
                    file,
                    range: error.range,
                },
                error.message,
            );
        }
        Ok(index)
    }

    fn check_encoding(&mut self, file: File, text: &Text, inactive: &[TextRange]) {
        if let Some(mark) = text.decoding.mark {
            let message = format!(
                "llvm-tblgen refuses this file: it is {mark} with a byte-order mark; save it as UTF-8 without one"
            );
            self.report(
                Severity::Warning,
                "encoding",
                Location {
                    file,
                    range: TextRange::default(),
                },
                message,
            );
        }
        for token in td_syntax::tokens(if text.decoding.lossy {
            text.as_str()
        } else {
            ""
        }) {
            if matches!(token.kind, SyntaxKind::String | SyntaxKind::Code)
                && text.as_str()[token.range].contains(char::REPLACEMENT_CHARACTER)
                && !inactive
                    .iter()
                    .any(|region| region.contains(token.range.start()))
            {
                let message = "this string holds a byte that is not UTF-8; save the file as UTF-8";
                self.report(
                    Severity::Error,
                    "encoding",
                    Location {
                        file,
                        range: token.range,
                    },
                    message.to_owned(),
                );
            }
        }
    }

    fn current(&mut self) -> &mut Inclusion {
        &mut self.walk.inclusions[self.open.last().map_or(0, |&(index, _)| index)]
    }

    fn report(
        &mut self,
        severity: Severity,
        code: &'static str,
        location: Location,
        message: String,
    ) {
        self.walk.diagnostics.push(
            Diagnostic::new(severity, code, location, message).of_kind(DiagnosticKind::Malformed),
        );
    }

    fn find(&self, path: &Path) -> Option<File> {
        let absolute = path.is_absolute().then(|| path.to_owned());
        let candidates = absolute
            .into_iter()
            .chain(self.root.include_dirs.iter().map(|dir| dir.join(path)));
        candidates
            .map(|candidate| self.db.file(&candidate))
            .find(|file| file.is_file(self.db))
    }
}

/// Whether a file is C or C++. A header that is also valid TableGen, as one of only macros, is not.
fn is_cpp(path: &Path, text: &Text) -> bool {
    let is_cpp_line = |line: &str| {
        ["#include", "#pragma", "#undef", "#if ", "namespace "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let looks_like_it = match path.extension().and_then(|ending| ending.to_str()) {
        Some("td") => false,
        Some("h" | "hh" | "hpp" | "hxx" | "c" | "cc" | "cpp" | "cxx") => true,
        _ => text.as_str().lines().any(is_cpp_line),
    };
    looks_like_it
        && !td_syntax::parse_flat(text.as_str(), &super::regions(text, &[]).inactive)
            .1
            .is_empty()
}

impl Host for Walker<'_> {
    fn is_defined(&mut self, name: &str) -> bool {
        let defined = self.walk.macros.contains_key(name);
        self.current().variant.answers.push(defined);
        defined
    }

    fn define(&mut self, name: &str, directive: Directive) {
        let location = Location {
            file: self.current().variant.file,
            range: directive.operand,
        };
        if self.walk.macros.contains_key(name) {
            self.report(
                Severity::Warning,
                "directive",
                location,
                format!("the macro `{name}` is already defined"),
            );
        } else {
            self.walk.macros.insert(name.to_owned(), Some(location));
        }
    }

    fn include(&mut self, path: &str, directive: Directive) {
        let location = Location {
            file: self.current().variant.file,
            range: directive.operand,
        };
        let file = self.find(Path::new(path));
        let inclusion = (!self.stopped).then(|| match file {
            Some(file) => self.enter(file, Path::new(path), Some(location)),
            None => Err(format!("cannot find `{path}` in any include folder")),
        });
        if let Some(Err(message)) = &inclusion {
            let kind = if file.is_none() {
                DiagnosticKind::MissingInclude(path.to_owned())
            } else {
                DiagnosticKind::Malformed
            };
            self.walk
                .diagnostics
                .push(Diagnostic::new(Severity::Error, "include", location, message).of_kind(kind));
        }
        let include = Include {
            range: directive.range,
            operand: directive.operand,
            path: path.to_owned(),
            file,
            inclusion: inclusion.and_then(Result::ok),
        };
        self.current().includes.push(include);
    }
}
