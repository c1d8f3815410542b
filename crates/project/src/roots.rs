//! In which roots a file is evaluated. Most files of a back end mean nothing alone.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Db, File, Purpose, Root};

use crate::checkout::Effort;
use crate::graph::Graph;
use crate::includes::reach;
use crate::{CutShort, Project};

/// How many of a file's roots are weighed against each other.
const COMPARED: usize = 40;

/// What says that a file is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RootReason {
    /// The user has switched to it.
    Chosen,
    /// `tablegen.toml` names it.
    Settings,
    /// A build's `tablegen_compile_commands.yml` names it.
    CompileCommands,
    /// A CMake file names it.
    CMake,
    /// A Bazel file names it.
    Bazel,
    /// It includes the file, and nothing includes it.
    Includer,
    /// It is the file itself, which nothing includes.
    Unincluded,
}

impl RootReason {
    /// The reason, for the user to read.
    pub fn describe(self) -> &'static str {
        match self {
            RootReason::Chosen => "chosen by you",
            RootReason::Settings => "named in tablegen.toml",
            RootReason::CompileCommands => "named in tablegen_compile_commands.yml",
            RootReason::CMake => "named in CMakeLists.txt",
            RootReason::Bazel => "named in a Bazel BUILD file",
            RootReason::Includer => "it includes this file",
            RootReason::Unincluded => "no other file includes it",
        }
    }

    /// Whether the settings or a build name the root.
    pub fn is_declared(self) -> bool {
        matches!(
            self,
            RootReason::Settings
                | RootReason::CompileCommands
                | RootReason::CMake
                | RootReason::Bazel
        )
    }
}

/// A root, and why it is taken for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The root.
    pub root: Root,
    /// How it was found.
    pub found: RootReason,
}

impl Choice {
    /// Whether the root reads `file`.
    pub fn includes(&self, db: &Database, file: File) -> bool {
        reach(db, &self.root).files.contains(&file)
    }
}

/// The roots that a search found. Whatever claims to have seen them all must look at `cut_short`.
pub struct RootSearch {
    /// The roots that were found.
    pub roots: Vec<Choice>,
    /// Why there may be more.
    pub cut_short: Option<CutShort>,
}

impl RootSearch {
    /// The roots, if they are all that there are.
    pub fn complete(self) -> Result<Vec<Choice>, CutShort> {
        self.cut_short.map_or(Ok(self.roots), Err)
    }
}

impl Project {
    /// The root that must be used for `file`: one that the settings give, or the file itself if a build names it.
    pub fn fixed_root(&self, db: &Database, file: File) -> Option<Choice> {
        if let Some(own) = self.as_declared(db, file, None).into_iter().next() {
            if own.found == RootReason::Settings {
                return Some(own);
            }
            return self.configured_root(db, file).or(Some(own));
        }
        self.configured_root(db, file)
    }

    fn configured_root(&self, db: &Database, file: File) -> Option<Choice> {
        let roots = self.settings(db, file).roots.iter();
        cheapest(
            db,
            file,
            roots.flat_map(|root| self.as_declared(db, root.file, None)),
        )
    }

    /// The root in which to show `file`: one that includes it, or else the file itself.
    pub fn find_root(&self, db: &Database, file: File) -> Choice {
        self.nearby_root(db, file)
            .unwrap_or_else(|| distant_root(db, self.clone(), file).clone())
    }

    /// The root in which to explore `file`. Unlike [`Project::find_root`], it takes a file that
    /// defines all the names that it uses as it is, unless a root near it includes it.
    pub fn root_to_load(&self, db: &Database, file: File) -> Choice {
        self.nearby_root(db, file).unwrap_or_else(|| {
            let alone = self.root(db, db.path(file));
            if is_whole(db, &alone) {
                Choice {
                    root: alone,
                    found: RootReason::Unincluded,
                }
            } else {
                self.find_root(db, file)
            }
        })
    }

    /// A root that is declared in the file's folder or above it, which takes no search of the checkout.
    fn nearby_root(&self, db: &Database, file: File) -> Option<Choice> {
        let among = |roots: Vec<File>| {
            let mut seen = FxHashSet::default();
            cheapest(
                db,
                file,
                roots
                    .into_iter()
                    .filter(|&root| seen.insert(root))
                    .flat_map(|root| self.as_declared(db, root, None)),
            )
        };
        (self.fixed_root(db, file))
            .or_else(|| among(self.compiled_near(db, file)))
            .or_else(|| among(self.builds_near(db, file).map(|build| build.root).collect()))
    }

    /// Every root that includes one of `files`, the nearest first. A file that no root includes is its own.
    pub fn roots_of(&self, db: &Database, files: &[File]) -> RootSearch {
        self.search(db, files, Effort::Thorough)
    }

    fn search(&self, db: &Database, files: &[File], effort: Effort) -> RootSearch {
        // Files of different checkouts have different graphs.
        let mut groups: Vec<(&Graph, Vec<File>)> = Vec::new();
        let mut by_folder: FxHashMap<_, &Graph> = FxHashMap::default();
        for &file in files {
            let graph = *by_folder
                .entry(db.path(file).parent())
                .or_insert_with(|| self.graph(db, Some(file), effort));
            match groups
                .iter_mut()
                .find(|(known, _)| std::ptr::eq(*known, graph))
            {
                Some((_, group)) => group.push(file),
                None => groups.push((graph, vec![file])),
            }
        }
        let mut search = RootSearch {
            roots: Vec::new(),
            cut_short: None,
        };
        let mut seen = FxHashSet::default();
        for (graph, files) in groups {
            search.roots.extend(
                self.roots_in(db, graph, &files)
                    .into_iter()
                    .filter(|choice| seen.insert(choice.root.clone())),
            );
            search.cut_short = search.cut_short.or_else(|| graph.cut_short.clone());
        }
        search
    }

    /// The graph has too many edges to say that a file is included. So each candidate, the
    /// outermost first, is a root if it is declared or no earlier root's walk has read it.
    fn roots_in(&self, db: &Database, graph: &Graph, files: &[File]) -> Vec<Choice> {
        let wanted: FxHashSet<_> = files.iter().copied().collect();
        let mut roots = Vec::new();
        // For each file, the last root other than itself that reads it.
        let mut read_by = FxHashMap::default();
        for candidate in graph.outermost_first(files) {
            td_eval::checkpoint();
            let mut choices = self.as_declared(db, candidate, Some(graph));
            let may_be_root = graph.is_own(candidate) || wanted.contains(&candidate);
            if choices.is_empty() && may_be_root && !read_by.contains_key(&candidate) {
                let found = if wanted.contains(&candidate) {
                    RootReason::Unincluded
                } else {
                    RootReason::Includer
                };
                choices.push(Choice {
                    root: self.built(db, candidate, None),
                    found,
                });
            }
            for choice in choices {
                let others = reach(db, &choice.root)
                    .files
                    .iter()
                    .filter(|&&file| file != candidate);
                read_by.extend(others.map(|&file| (file, roots.len())));
                roots.push((candidate, choice));
            }
        }
        let distance: FxHashMap<_, _> = graph.upwards(files).into_iter().zip(0..).collect();
        let mut kept = Vec::new();
        for (index, (file, choice)) in roots.into_iter().enumerate() {
            // A cycle in the graph can put a file before the root that includes it.
            let is_included = !choice.found.is_declared()
                && read_by.get(&file).is_some_and(|&reader| reader > index);
            let is_wanted = wanted.contains(&file)
                || reach(db, &choice.root)
                    .files
                    .iter()
                    .any(|read| wanted.contains(read));
            if is_wanted && !is_included {
                kept.push((distance.get(&file).copied(), choice));
            }
        }
        kept.sort_by_key(|&(distance, _)| distance);
        kept.into_iter().map(|(_, choice)| choice).collect()
    }

    /// The ways in which the settings and the builds evaluate `file` as a root. With `graph`, build
    /// files anywhere in the checkout count, and not only those above the file.
    fn as_declared(&self, db: &Database, file: File, graph: Option<&Graph>) -> Vec<Choice> {
        let mut builds = self.builds_of(db, file);
        if builds.is_empty() {
            builds.extend(
                graph
                    .and_then(|graph| graph.builds.get(&file))
                    .into_iter()
                    .flatten()
                    .take(1)
                    .cloned(),
            );
        }
        let found = if self
            .settings(db, file)
            .roots
            .iter()
            .any(|root| root.file == file)
        {
            RootReason::Settings
        } else if let Some(build) = builds.first() {
            build.source
        } else if self.compiled_with(db, file).is_some() {
            RootReason::CompileCommands
        } else {
            return Vec::new();
        };
        if builds.is_empty() {
            return vec![Choice {
                root: self.built(db, file, None),
                found,
            }];
        }
        builds
            .into_iter()
            .map(|build| Choice {
                root: self.built(db, file, Some(build)),
                found,
            })
            .collect()
    }
}

/// The size of some files as they are saved, so that typing does not move a file to another root.
fn saved_size(db: &Database, files: impl IntoIterator<Item = File>) -> u64 {
    files.into_iter().map(|file| file.stamp(db).length).sum()
}

/// Of the roots that include `file`, the one with the least text. One with all its includes comes first.
fn cheapest(db: &Database, file: File, roots: impl Iterator<Item = Choice>) -> Option<Choice> {
    roots
        .filter(|choice| choice.includes(db, file))
        .take(COMPARED)
        .min_by_key(|choice| {
            let reach = reach(db, &choice.root);
            (
                reach.missing().next().is_some(),
                saved_size(db, reach.files.iter().copied()),
            )
        })
}

/// The roots that build files declare and that may include `file`, the smallest first. The graph
/// gives their sizes, so that an edit walks only the chosen root again, and not all of them.
#[salsa::tracked(returns(deref))]
fn declared_includers(db: &dyn Db, project: Project, file: File) -> Vec<File> {
    let db = db.database();
    let graph = project.graph(db, Some(file), Effort::Quick);
    let above = graph.upwards(&[file]).into_iter();
    let mut roots: Vec<_> = above
        .filter(|root| graph.builds.contains_key(root))
        .take(COMPARED)
        .collect();
    roots.sort_by_cached_key(|&root| (root != file, saved_size(db, graph.downwards(&[root]))));
    roots
}

/// The root for a file that none near it includes.
#[salsa::tracked(returns(ref))]
fn distant_root(db: &dyn Db, project: Project, file: File) -> Choice {
    let db = db.database();
    let graph = project.graph(db, Some(file), Effort::Quick);
    for &root in declared_includers(db, project.clone(), file) {
        for choice in project.as_declared(db, root, Some(graph)) {
            if choice.includes(db, file) && reach(db, &choice.root).missing().next().is_none() {
                return choice;
            }
        }
    }
    let roots = project.search(db, &[file], Effort::Quick).roots;
    let (declared, others): (Vec<Choice>, Vec<Choice>) = roots
        .into_iter()
        .partition(|choice| choice.found.is_declared());
    (cheapest(db, file, declared.into_iter()))
        .or_else(|| cheapest(db, file, others.into_iter()))
        .unwrap_or_else(|| Choice {
            root: project.built(db, file, None),
            found: RootReason::Unincluded,
        })
}

/// Whether a root defines every name that it uses.
fn is_whole(db: &Database, root: &Root) -> bool {
    let snapshot = td_eval::Session::new(Purpose::Batch).run(db, root);
    !snapshot.lacks_names() && snapshot.walk().missing().next().is_none()
}
