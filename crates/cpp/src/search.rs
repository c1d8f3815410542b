//! The search for generated names through a checkout. It keeps no index: each file is read and
//! searched for the words, side by side, and only those that have one are cut into tokens.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{File, Location, Text};
use td_project::{CutShort, is_header};
use td_sema::Analysis;
use td_sema::declarations::declared_names;
use td_sema::usages::{CppForm, CppName, CppScope, Generators};

use crate::meaning::{Certainty, Setting};
use crate::spelled::Spelled;
use crate::strings;
use crate::uses::{CppUse, Sought, UseRole};

/// What the generators write at the top of their files, within this many bytes.
const BANNER: &[u8] = b"TableGen'erated file";
const BANNER_BYTES: usize = 400;
/// A file with a zero among this many first bytes may be UTF-16, whose words cannot be sought in its bytes.
const WIDE_BYTES: usize = 8;
/// How many of a search's names are looked for among the defs of other roots.
const MOST_STEMS: usize = 8;

/// A use, and the file that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UseInFile {
    /// A file of C++, or a `.td` file that has C++ in a string.
    pub file: File,
    /// The use.
    pub usage: CppUse,
}

impl UseInFile {
    /// Where it is shown.
    pub fn place(&self) -> Location {
        Location {
            file: self.file,
            range: self.usage.range,
        }
    }

    /// Whether it is known to mean its name.
    pub fn is_certain(&self) -> bool {
        self.usage.certainty == Certainty::Certain
    }
}

/// A search for some names.
pub struct CppSearch<'a> {
    /// A root that makes them.
    pub analysis: &'a Analysis<'a>,
    /// The `.td` file that they are written in.
    pub origin: File,
    /// The names.
    pub names: &'a [CppName],
}

impl CppSearch<'_> {
    /// The uses in the C++ files of the checkout and the open folders, and in the strings of their `.td` files.
    pub fn everywhere(&self, generators: &[&dyn Generators]) -> Result<Vec<UseInFile>, CutShort> {
        if self.names.is_empty() {
            return Ok(Vec::new());
        }
        let Analysis { db, project, .. } = *self.analysis;
        let sought = Sought::new(self.names);
        let tables = strings::files_spelling(self, &sought);
        let rivals = self.rivals(&tables);
        let setting = Setting {
            has_rival: !rivals.is_empty(),
            ..Setting::default()
        };
        let mut found = self.in_files(&sought, setting, &project.cpp_paths(db, self.origin)?);
        // A name without a namespace is that of the nearest tables that have one.
        let is_public = self.is_public();
        let home = self.home();
        found.retain(|found| {
            let path = db.path(found.file);
            let is_beside_rival = || {
                rivals
                    .iter()
                    .any(|&rival| db.path(rival).parent() == path.parent())
            };
            self.names[found.usage.name].scope != CppScope::Includer
                || ((is_public || path.starts_with(home))
                    && (found.usage.is_qualified || !is_beside_rival()))
        });
        found.extend(strings::uses(self, &sought, setting, &tables, generators));
        self.doubt_namesakes(&mut found);
        Ok(found)
    }

    /// A member is found by its word alone. If the C++ declares that word itself, any use may be of the other.
    fn doubt_namesakes(&self, found: &mut [UseInFile]) {
        let declarations = found
            .iter()
            .filter(|found| found.usage.role >= UseRole::Declares);
        let declared: FxHashSet<_> = declarations.map(|found| found.usage.name).collect();
        for UseInFile { usage, .. } in found {
            if self.names[usage.name].form == CppForm::Member && declared.contains(&usage.name) {
                usage.certainty = Certainty::Possible;
            }
        }
    }

    /// The uses in the C++ of the back end or the dialect, or if it has none, in the headers of the libraries that the root reads.
    pub fn nearby(&self) -> Vec<UseInFile> {
        let db = self.analysis.db;
        let sought = Sought::new(self.names);
        let setting = Setting {
            is_home: true,
            has_rival: true,
            ..Setting::default()
        };
        let in_folders = |folders: &[File]| {
            let files = folders
                .iter()
                .flat_map(|&folder| td_project::cpp_files(db, folder));
            let spelling = files.filter(|&&file| {
                self.names
                    .iter()
                    .any(|name| Spelled::in_file(db, file).has_word(&name.word))
            });
            self.in_files(
                &sought,
                setting,
                &Vec::from_iter(spelling.map(|&file| db.path(file))),
            )
        };
        let own = in_folders(&[db.file(self.home())]);
        if own.is_empty() {
            in_folders(&crate::libraries(self.analysis))
        } else {
            own
        }
    }

    /// Whether the names are for other folders' C++ too.
    fn is_public(&self) -> bool {
        let Analysis { db, project, .. } = *self.analysis;
        db.path(self.origin).parent() != Some(project.cpp_home(db, self.origin))
    }

    /// The folder with the C++ that the names are made for.
    pub(crate) fn home(&self) -> &Path {
        let file = if self.is_public() {
            self.origin
        } else {
            self.analysis.root_file()
        };
        self.analysis.project.cpp_home(self.analysis.db, file)
    }

    /// Those of some `.td` files that the root does not read, and that have a def whose name ends as one of the names does.
    fn rivals(&self, tables: &[File]) -> Vec<File> {
        let db = self.analysis.db;
        let walk = self.analysis.snapshot.walk();
        let mut stems = td_sema::OrderedSet::default();
        for name in self
            .names
            .iter()
            .filter(|name| name.operand.is_none())
            .take(MOST_STEMS)
        {
            stems.insert(
                name.word
                    .split_once('_')
                    .filter(|_| name.scope == CppScope::Includer)
                    .map_or(name.word.as_str(), |(_, stem)| stem),
            );
        }
        let declares = |file: File, stem: &str| {
            let is_it = |own: &str| {
                own.strip_suffix(stem)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
            };
            declared_names(db, file, stem)
                .iter()
                .any(|declared| is_it(&declared.name))
        };
        let has_stems = self
            .names
            .iter()
            .any(|name| name.scope == CppScope::Includer);
        let candidates = if has_stems {
            self.analysis.project.files_around(db, Some(self.origin))
        } else {
            tables
        };
        candidates
            .iter()
            .copied()
            .filter(|&file| {
                walk.inclusion_of(file).is_none() && stems.iter().any(|stem| declares(file, stem))
            })
            .collect()
    }

    fn in_files(&self, sought: &Sought, setting: Setting, paths: &[&Path]) -> Vec<UseInFile> {
        let db = self.analysis.db;
        let home = self.home();
        let open: FxHashMap<PathBuf, _> = db
            .overlays()
            .iter()
            .map(|&file| (db.path(file).to_owned(), db.text(file)))
            .collect();
        let disk = db.disk();
        let interrupt = td_eval::current_interrupt();
        let setting_of = |path: &Path| Setting {
            is_home: setting.is_home || path.starts_with(home),
            is_header: is_header(path),
            // A list such as `Ops.def` is included wherever its names can be seen.
            is_related: path.starts_with(home) && td_project::is_fragment(path),
            ..setting
        };
        let read = |path: &Path| -> Option<Arc<Text>> {
            if let Some(text) = open.get(path) {
                return Some(text.clone());
            }
            let bytes = disk.read(path).ok()?;
            let is_wide = bytes.iter().take(WIDE_BYTES).any(|&byte| byte == 0);
            let is_worth_it = is_wide || sought.may_be_in(&bytes, setting_of(path).is_home);
            let is_generated =
                || memchr::memmem::find(&bytes[..bytes.len().min(BANNER_BYTES)], BANNER).is_some();
            (is_worth_it && !is_generated()).then(|| Text::decode(&bytes).ok())?
        };
        let hits: Vec<_> = paths
            .par_iter()
            .filter(|_| !interrupt.load(Ordering::Relaxed))
            .filter_map(|&path| {
                let text = read(path)?;
                let uses = sought.uses_in(text.as_str(), setting_of(path));
                (!uses.is_empty()).then_some((path, text, uses))
            })
            .collect();
        td_eval::checkpoint();
        let mut found = Vec::new();
        for (path, text, mut uses) in hits {
            let file = db.file(path);
            // The places must be those of the text that the database has.
            if db.borrow_text(file).as_str() != text.as_str() {
                uses = sought.uses_in(db.borrow_text(file).as_str(), setting_of(path));
            }
            found.extend(uses.into_iter().map(|usage| UseInFile { file, usage }));
        }
        found
    }
}
