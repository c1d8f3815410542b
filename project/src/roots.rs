//! In which root a file is evaluated. Most files of a back end mean nothing alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use td_eval::{Database, File, Purpose, Root, Session, Walk};

use crate::graph::Graph;
use crate::{Project, cmake};

/// How many of a file's roots are weighed against each other.
const COMPARED: usize = 40;

/// What says that a file is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The user has switched to it.
    Chosen,
    Settings,
    CompileCommands,
    CMake,
    /// It includes the file, and nothing includes it.
    Includer,
    /// The file needs no other.
    StandsAlone,
    /// The file lacks names, but nothing includes it.
    Orphan,
}

impl Found {
    pub fn describe(self) -> &'static str {
        match self {
            Found::Chosen => "chosen by you",
            Found::Settings => "named in tablegen.toml",
            Found::CompileCommands => "named in tablegen_compile_commands.yml",
            Found::CMake => "named in CMakeLists.txt",
            Found::Includer => "it includes this file",
            Found::StandsAlone => "the file stands alone",
            Found::Orphan => "no root includes this file",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub root: Root,
    pub found: Found,
}

impl Project {
    /// The root in which to show `file`.
    pub fn find_root(&self, db: &Database, file: File) -> Choice {
        let path: &Path = db.path(file);
        let nearby =
            |found: Found| -> Option<Choice> { self.cheapest(db, file, self.declared_near(db, path, found), found) };
        if let Some(choice) = [Found::Settings, Found::CompileCommands, Found::CMake].into_iter().find_map(nearby) {
            return choice;
        }
        let alone: Root = self.root(db, path);
        if is_whole(db, &alone) {
            return Choice { root: alone, found: Found::StandsAlone };
        }
        let graph: Graph = self.graph(db, path);
        let above: Vec<&Path> = graph.upwards(path).split_off(1);
        let such = |test: &dyn Fn(&Path) -> bool| -> Vec<PathBuf> {
            above.iter().filter(|path| test(path)).map(|&path| path.to_owned()).collect()
        };
        (self.cheapest(db, file, such(&|path| self.declared_by(db, path).is_some()), Found::CMake))
            .or_else(|| self.cheapest(db, file, such(&|path| !graph.is_included(path)), Found::Includer))
            .unwrap_or(Choice { root: alone, found: Found::Orphan })
    }

    /// The root that the settings give for `file`, which beats even one that is loaded.
    pub fn configured_root(&self, db: &Database, file: File) -> Option<Choice> {
        self.cheapest(db, file, self.declared_near(db, db.path(file), Found::Settings), Found::Settings)
    }

    /// Every root that includes `file`, the nearest first. There is at least one.
    pub fn all_roots(&self, db: &Database, file: File) -> Vec<Choice> {
        let graph: Graph = self.graph(db, db.path(file));
        let choices = graph.upwards(db.path(file)).into_iter().filter_map(|path| self.as_root(db, &graph, path));
        let mut roots: Vec<Choice> =
            choices.filter(|choice| db.walk(&choice.root).inclusion_of(file).is_some()).collect();
        if roots.is_empty() {
            roots.push(self.find_root(db, file));
        }
        roots
    }

    /// Every root of the checkout around `path`: the declared ones, and the files that nothing includes.
    pub fn roots_around(&self, db: &Database, path: &Path) -> Vec<Choice> {
        let graph: Graph = self.graph(db, path);
        self.files_around(path).iter().filter_map(|path| self.as_root(db, &graph, db.path(db.file(path)))).collect()
    }

    fn as_root(&self, db: &Database, graph: &Graph, path: &Path) -> Option<Choice> {
        let found: Found = self.declared_by(db, path).or((!graph.is_included(path)).then_some(Found::Includer))?;
        Some(Choice { root: self.root(db, path), found })
    }

    fn declared_by(&self, db: &Database, path: &Path) -> Option<Found> {
        let declares = |&found: &Found| -> bool { self.declared_near(db, path, found).iter().any(|root| root == path) };
        [Found::Settings, Found::CMake, Found::CompileCommands].into_iter().find(declares)
    }

    /// The roots that one source names in the file's folder, or in one above it.
    fn declared_near(&self, db: &Database, path: &Path, source: Found) -> Vec<PathBuf> {
        let top: PathBuf = self.top_of(path);
        let mut roots: Vec<PathBuf> = match source {
            Found::Settings => self.settings(db, path).roots.into_iter().map(|root| root.path).collect(),
            Found::CompileCommands => {
                let databases = self.compile_commands(db, path);
                let roots = databases.iter().flat_map(|commands| commands.iter()).map(|command| &command.root);
                roots.filter(|root| root.parent().is_some_and(|folder| path.starts_with(folder))).cloned().collect()
            }
            _ => {
                let above = path
                    .ancestors()
                    .skip(1)
                    .enumerate()
                    .take_while(|&(level, folder)| level < 3 || folder.starts_with(&top));
                above
                    .flat_map(|(_, folder)| cmake::roots_in(db, folder))
                    .map(|root| db.path(db.file(&root)).to_owned())
                    .collect()
            }
        };
        roots.dedup();
        roots
    }

    /// Of the candidates that include `file`: the file itself, or else the cheapest, one with all its includes first.
    fn cheapest(&self, db: &Database, file: File, candidates: Vec<PathBuf>, found: Found) -> Option<Choice> {
        if candidates.iter().any(|path| path == db.path(file)) {
            return Some(Choice { root: self.root(db, db.path(file)), found });
        }
        let walks = candidates.iter().map(|path| self.root(db, path)).map(|root| (db.walk(&root), root));
        let holders = walks.filter(|(walk, _): &(Arc<Walk>, Root)| walk.inclusion_of(file).is_some()).take(COMPARED);
        holders
            .min_by_key(|(walk, _)| (walk.missing().next().is_some(), walk.active_bytes))
            .map(|(_, root)| Choice { root, found })
    }
}

/// Whether a root defines every name that it uses.
fn is_whole(db: &Database, root: &Root) -> bool {
    let mut session: Session = Session::new(root.clone(), Purpose::Batch);
    session.run(db).is_ok() && !session.lacks_names() && session.walk().missing().next().is_none()
}
