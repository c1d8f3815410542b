//! A root's include folders: those that are given, and then whichever its includes turn out to need.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File, Root};

use crate::builds::Build;
use crate::checkout::{Effort, folder_of};
use crate::installed::{self, Installation, PROJECTS, is_on_system};
use crate::listing::{self, ListedFile, ending, is_td};
use crate::{Project, version};

/// How many folders may be found for one root.
const MOST_FOUND: usize = 32;

/// What a root's walk comes to, without the texts. An edit seldom changes it, so what rests on it seldom runs again.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct WalkSummary {
    pub files: FxHashSet<File>,
    /// Each include: the file that has it, its path, and the file that it found.
    pub includes: Vec<(File, String, Option<File>)>,
}

impl WalkSummary {
    /// The paths of the includes that found no file.
    pub(crate) fn missing(&self) -> impl Iterator<Item = &str> {
        self.includes
            .iter()
            .filter(|(.., found)| found.is_none())
            .map(|(_, path, _)| path.as_str())
    }
}

pub(crate) fn reach<'db>(db: &'db Database, root: &Root) -> &'db WalkSummary {
    reach_of(db, db.file(&root.path), root.clone())
}

#[salsa::tracked(returns(ref))]
fn reach_of(db: &dyn Db, _file: File, root: Root) -> WalkSummary {
    let walk = db.database().walk(&root);
    let mut includes = Vec::new();
    for inclusion in &walk.inclusions {
        let from = inclusion.variant.file;
        includes.extend(
            inclusion
                .includes
                .iter()
                .map(|include| (from, include.path.clone(), include.file)),
        );
    }
    WalkSummary {
        files: walk.files().collect(),
        includes,
    }
}

/// A root, and where its LLVM comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setup {
    pub root: Root,
    /// The LLVM that supplies what the checkout lacks.
    pub installation: Option<Installation>,
    /// The version that the checkout is, or says that it is written for.
    pub tree_version: Option<u32>,
    /// The root's version comes from the tree or its LLVM, and is not just the default.
    pub is_version_known: bool,
    /// The include folders that nothing but a search for a file's name has led to.
    pub guessed_folders: Vec<PathBuf>,
}

impl Project {
    /// The file at `path` as a root, with its folders, macros and LLVM version.
    pub fn root(&self, db: &Database, path: &Path) -> Root {
        self.root_with(db, path, Vec::new())
    }

    /// The same, with files evaluated after it, whose includes are to be found as well.
    pub fn root_with(&self, db: &Database, path: &Path, appended: Vec<PathBuf>) -> Root {
        let file = db.file(path);
        let build = if self.overrides.is_exact {
            None
        } else {
            self.builds_of(db, file).into_iter().next()
        };
        Root {
            path: path.to_owned(),
            ..setup(db, self.clone(), file, build, appended).root.clone()
        }
    }

    /// The root as one build evaluates it, or as it is without one.
    pub(crate) fn built(&self, db: &Database, file: File, build: Option<Build>) -> Root {
        setup(
            db,
            self.clone(),
            file,
            build.filter(|_| !self.overrides.is_exact),
            Vec::new(),
        )
        .root
        .clone()
    }

    /// How `root` is set up as the database has it now. Of several builds, it takes the one with the same macros.
    pub(crate) fn setup_of<'db>(&self, db: &'db Database, root: &Root) -> &'db Setup {
        let file = db.file(&root.path);
        let mut builds = if self.overrides.is_exact {
            Vec::new()
        } else {
            self.builds_of(db, file)
        };
        builds.retain(|build| build.defines.iter().all(|name| root.defines.contains(name)));
        let build = builds.into_iter().max_by_key(|build| build.defines.len());
        setup(db, self.clone(), file, build, root.appended.clone())
    }

    /// The same root with the same macros, and with its folders found anew in `db`.
    pub fn root_again(&self, db: &Database, root: &Root) -> Root {
        Root {
            path: root.path.clone(),
            ..self.setup_of(db, root).root.clone()
        }
    }

    /// The files that an include in `from` may mean, other than by the name of a listed file.
    /// If no listed file fits it, the search goes wherever that of a root would.
    pub(crate) fn unlisted_targets(
        &self,
        db: &Database,
        from: File,
        written: &str,
        is_listed: bool,
    ) -> Vec<File> {
        let settings = self.settings(db, from);
        let mut folders = self.overrides.include_dirs.clone();
        folders.extend(
            settings
                .include_dirs
                .iter()
                .chain(settings.roots.iter().flat_map(|root| &root.include_dirs))
                .cloned(),
        );
        if !is_listed || ending(written) != Path::new(written) {
            let home = self.home(db, from);
            folders.push(folder_of(db.path(from)).to_owned());
            folders.extend(self.compiled_with(db, from).into_iter().flatten().cloned());
            folders.extend(
                self.builds_of(db, from)
                    .into_iter()
                    .flat_map(|build| build.include_dirs),
            );
            folders.extend(self.own_folder(db, &home, db.path(from), written));
            for installation in installed::candidates(db, self.clone(), folder_of(&home).to_owned())
            {
                if !crate::is_installed(db, from) {
                    folders.extend_from_slice(&installation.include_dirs);
                }
            }
            // An installed file finds the others of its own installation.
            if crate::is_installed(db, from) {
                folders.extend(installed::beside(db, from));
            }
        }
        let mut targets: Vec<_> = folders
            .iter()
            .map(|folder| db.file(&folder.join(written)))
            .filter(|file| file.is_file(db))
            .collect();
        targets.dedup();
        targets
    }

    /// The folder of the user's own under which `wanted` is, for an include in the file `from` of the root at `home`.
    fn own_folder(&self, db: &Database, home: &Path, from: &Path, wanted: &str) -> Option<PathBuf> {
        self.usual_folder(db, home, from, wanted)
            .or_else(|| self.guessed_folder(db, home, wanted))
    }

    /// Looks beside `from`, and in the folders above the root and their `include` folders.
    pub(crate) fn usual_folder(
        &self,
        db: &Database,
        home: &Path,
        from: &Path,
        wanted: &str,
    ) -> Option<PathBuf> {
        let is_own = |folder: &Path| has_own_file(db, home, &folder.join(wanted));
        if is_own(folder_of(from)) {
            return Some(folder_of(from).to_owned());
        }
        let top = self.top_of(db, folder_of(home));
        let project = wanted.split('/').next().unwrap_or_default();
        for above in home
            .ancestors()
            .skip(1)
            .filter(|above| above.parent().is_some())
        {
            let mut near = vec![above.join("include"), above.join(project).join("include")];
            if above.starts_with(&top) {
                near.push(above.to_owned());
            }
            if let Some(folder) = near.into_iter().find(|folder| is_own(folder)) {
                return Some(folder);
            }
        }
        None
    }

    /// Looks through the checkout for a file of that name.
    fn guessed_folder(&self, db: &Database, home: &Path, wanted: &str) -> Option<PathBuf> {
        if is_on_system(db, db.file(home)) {
            return None;
        }
        let is_own = |folder: &Path| has_own_file(db, home, &folder.join(wanted));
        let name = Path::new(wanted).file_name()?;
        let extents = self.own_extents(db, folder_of(home), Effort::Quick);
        let own = extents.iter().flat_map(|&extent| -> Vec<&ListedFile> {
            if is_td(name) {
                listing::own(db, extent).named(name).collect()
            } else {
                listing::others_named(db, extent, name.to_owned())
                    .iter()
                    .collect()
            }
        });
        // Generated files and fetched dependencies lie in folders that git ignores.
        let ignored = extents
            .iter()
            .flat_map(|&extent| listing::ignored(db, extent).named(name));
        nearest_folder(own, home, wanted, is_own)
            .or_else(|| nearest_folder(ignored, home, wanted, is_own))
    }
}

/// Whether there is a file at `path` that belongs to whoever the root at `home` belongs to.
fn has_own_file(db: &Database, home: &Path, path: &Path) -> bool {
    let file = db.file(path);
    file.is_file(db) && (!is_on_system(db, file) || is_on_system(db, db.file(home)))
}

/// The folder under which one of `namesakes` has the path `wanted`; of several, the nearest to `home`.
fn nearest_folder<'a>(
    namesakes: impl Iterator<Item = &'a ListedFile>,
    home: &Path,
    wanted: &str,
    is_own: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let ending = ending(wanted);
    let fitting = namesakes.filter(|listed| listed.path.ends_with(&ending) && listed.path != home);
    let mut folders: Vec<_> = fitting
        .filter_map(|listed| listed.path.ancestors().nth(ending.iter().count()))
        .collect();
    folders.sort_by_key(|folder| {
        std::cmp::Reverse(
            folder
                .iter()
                .zip(home)
                .take_while(|(left, right)| left == right)
                .count(),
        )
    });
    folders
        .into_iter()
        .find(|folder| is_own(folder))
        .map(Path::to_owned)
}

#[salsa::tracked(returns(ref))]
fn setup(
    db: &dyn Db,
    project: Project,
    file: File,
    build: Option<Build>,
    appended: Vec<PathBuf>,
) -> Setup {
    let db = db.database();
    let overrides = &project.overrides;
    let mut root = Root {
        defines: overrides.defines.clone(),
        appended,
        ..Root::new(db.path(file))
    };
    let mut given = overrides.include_dirs.clone();
    let mut stated_version = overrides.llvm_version;
    let home = if overrides.is_exact {
        db.path(file).to_owned()
    } else {
        project.home(db, file)
    };
    if overrides.is_exact {
        given.insert(0, PathBuf::from("."));
    } else {
        let settings = project.settings(db, file);
        let own = settings.roots.iter().find(|listed| listed.file == file);
        if let Some(own) = own {
            root.defines.extend_from_slice(&own.defines);
            given.extend_from_slice(&own.include_dirs);
        }
        root.defines.extend_from_slice(&settings.defines);
        given.extend_from_slice(&settings.include_dirs);
        if let Some(build) = build {
            root.defines.extend(build.defines);
            given.extend(build.include_dirs);
        }
        if let Some(folders) = project.compiled_with(db, file) {
            given.extend_from_slice(folders);
        }
        given.push(folder_of(db.path(file)).to_owned());
        stated_version = stated_version.or(settings.llvm_version);
    }
    for folder in given.iter().map(|folder| db.real_path(folder).to_owned()) {
        if !root.include_dirs.contains(&folder) {
            root.include_dirs.push(folder);
        }
    }
    let checkout_version = version::of_checkout(db, folder_of(&home));
    let mut setup = Setup {
        root,
        installation: None,
        tree_version: stated_version.or(checkout_version),
        is_version_known: false,
        guessed_folders: Vec::new(),
    };
    if !overrides.is_exact {
        FolderSearch {
            db,
            project: &project,
            home: &home,
            setup: &mut setup,
        }
        .run();
    }
    let included = || {
        setup
            .root
            .include_dirs
            .iter()
            .find_map(|folder| version::of_include_folder(db, folder))
    };
    let installed = setup
        .installation
        .as_ref()
        .and_then(|installation| installation.version);
    if let Some(version) = stated_version
        .or_else(included)
        .or(installed)
        .or(checkout_version)
    {
        setup.root.llvm_version = version;
        setup.is_version_known = true;
    }
    setup
}

/// The missing includes that an installed LLVM may supply. It may not add to a project that the
/// `own` folders hold a whole copy of, since the build does not mix the two either.
fn lacking<'r>(
    db: &Database,
    reach: &'r WalkSummary,
    own: &[PathBuf],
) -> impl Iterator<Item = &'r str> + use<'r> {
    let mut whole = Vec::new();
    for (project, core_file) in installed::CORE_FILES {
        if own
            .iter()
            .any(|folder| db.file(&folder.join(project).join(core_file)).is_file(db))
        {
            whole.push(project);
        }
    }
    reach.missing().filter(move |path| {
        !whole
            .iter()
            .any(|project| Path::new(path).starts_with(project))
    })
}

/// Adds folders to a root until its includes are found, or no folder helps.
struct FolderSearch<'a> {
    db: &'a Database,
    project: &'a Project,
    home: &'a Path,
    setup: &'a mut Setup,
}

impl FolderSearch<'_> {
    fn run(&mut self) {
        let db = self.db;
        let mut own = self.setup.root.include_dirs.clone();
        // The projects, such as `mlir`, whose files the checkout lacks.
        let mut wanted = Vec::new();
        for _ in 0..MOST_FOUND {
            let reach = reach(db, &self.setup.root);
            if let Some(folder) = self.next_own_folder(reach, &own) {
                own.push(folder);
            } else {
                let known = wanted.len();
                for project in PROJECTS {
                    if !wanted.contains(&project)
                        && lacking(db, reach, &own).any(|path| Path::new(path).starts_with(project))
                    {
                        wanted.push(project);
                    }
                }
                if wanted.len() == known && self.setup.installation.is_some() {
                    return;
                }
                self.setup.installation = self.choose_installation(&wanted, reach, &own);
                if self.setup.installation.is_none() {
                    return;
                }
            }
            let installed = self
                .setup
                .installation
                .iter()
                .flat_map(|installation| &installation.include_dirs);
            self.setup.root.include_dirs = own
                .iter()
                .chain(installed.filter(|folder| !own.contains(folder)))
                .cloned()
                .collect();
        }
    }

    /// A further folder of the user's own that holds a file which is missing. Such a file also
    /// beats one that the installation has supplied.
    fn next_own_folder(&mut self, reach: &WalkSummary, own: &[PathBuf]) -> Option<PathBuf> {
        let db = self.db;
        let is_open = |path: &str, found: Option<File>| {
            found.is_none()
                || (self.setup.installation.is_some()
                    && !own
                        .iter()
                        .any(|folder| db.file(&folder.join(path)).is_file(db)))
        };
        let mut tried = FxHashSet::default();
        for (from, path, found) in &reach.includes {
            // An installed file is given no file from beside it, which would bring in a folder of the installation.
            let from = if found.is_some() || is_on_system(db, *from) {
                self.home
            } else {
                db.path(*from)
            };
            if tried.insert((from, path))
                && is_open(path, *found)
                && let Some(folder) = self.project.own_folder(db, self.home, from, path)
                && !own.contains(&folder)
            {
                if self
                    .project
                    .usual_folder(db, self.home, from, path)
                    .is_none()
                {
                    self.setup.guessed_folders.push(folder.clone());
                }
                return Some(folder);
            }
        }
        None
    }

    /// The one LLVM that has the most of the `wanted` projects. Of equals, that of the tree's version, or else the likeliest.
    fn choose_installation(
        &mut self,
        wanted: &[&str],
        reach: &WalkSummary,
        own: &[PathBuf],
    ) -> Option<Installation> {
        let db = self.db;
        lacking(db, reach, own).next()?;
        let folder = folder_of(self.home);
        self.setup.tree_version = (self.setup.tree_version)
            .or_else(|| {
                own.iter()
                    .find_map(|folder| version::of_include_folder(db, folder))
            })
            .or_else(|| version::required(db, folder, &self.project.top_of(db, folder)));
        let is_tree_version = |candidate: &Installation| {
            candidate.version.is_some() && candidate.version == self.setup.tree_version
        };
        let supplies = |candidate: &Installation| {
            lacking(db, reach, own).any(|path| {
                candidate
                    .include_dirs
                    .iter()
                    .any(|folder| db.file(&folder.join(path)).is_file(db))
            })
        };
        let holds_root = |candidate: &Installation| installed::holds(db, candidate, self.home);
        let candidates = installed::candidates(db, self.project.clone(), folder.to_owned());
        let rank = |candidate: &&Installation| {
            let projects = wanted
                .iter()
                .filter(|project| candidate.has(db, project))
                .count();
            (
                holds_root(candidate),
                projects,
                is_tree_version(candidate),
                wanted.is_empty() && supplies(candidate),
            )
        };
        // Of equals, `max_by_key` gives the last.
        let best = candidates.iter().rev().max_by_key(rank)?;
        if !wanted.iter().any(|project| best.has(db, project)) && !supplies(best) {
            return None;
        }
        let mut chosen = best.clone();
        if is_tree_version(best) && candidates.first() != Some(best) {
            chosen.reason = "that is the version of this tree".to_owned();
        }
        Some(chosen)
    }
}
