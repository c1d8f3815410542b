//! Which file may include which. It errs towards too many edges: an include leads to every file
//! that it could mean, in any root and with any macros. A root's walk then decides.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Database, Db, File};

use crate::builds::{self, Build};
use crate::checkout::{Effort, folder_of};
use crate::listing::{self, CutShort, ListedFile, ListedFolder, ending, is_td};
use crate::{Project, is_installed};

/// Edges run from a file to the paths that it includes, and from those to files. With an edge from
/// file to file, a thousand folders with the same names in them would make a million.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum GraphNode {
    File(File),
    Ending(PathBuf),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Graph {
    nodes: Vec<GraphNode>,
    index: FxHashMap<GraphNode, usize>,
    includes: Vec<Vec<usize>>,
    includers: Vec<Vec<usize>>,
    /// The `.td` files of the project. The others, such as generated and installed ones, only carry edges.
    pub own: Vec<File>,
    own_set: FxHashSet<File>,
    /// What the build files say, by root.
    pub builds: FxHashMap<File, Vec<Build>>,
    pub cut_short: Option<CutShort>,
}

impl Project {
    /// The graph of the checkout around `near`, and of the open folders.
    pub(crate) fn graph<'db>(
        &self,
        db: &'db Database,
        near: Option<File>,
        effort: Effort,
    ) -> &'db Graph {
        let home = near.map(|file| self.home(db, file));
        // An installed file has no checkout, and what includes it is in the open folders.
        let folder = home
            .as_deref()
            .map(folder_of)
            .filter(|_| near.is_none_or(|file| !is_installed(db, file)));
        let quick = graph(db, self.clone(), self.extents(db, folder, Effort::Quick));
        if effort == Effort::Quick || quick.cut_short.is_none() {
            return quick;
        }
        graph(db, self.clone(), self.extents(db, folder, Effort::Thorough))
    }

    /// The `.td` files of the open folders, and of the checkout around `near`.
    pub fn files_around<'db>(&self, db: &'db Database, near: Option<File>) -> &'db [File] {
        &self.graph(db, near, Effort::Quick).own
    }

    /// The files that may be evaluated together with `file`: whatever includes it, and all that those include.
    pub fn relatives(&self, db: &Database, file: File) -> Result<Vec<File>, CutShort> {
        let graph = self.graph(db, Some(file), Effort::Quick);
        match &graph.cut_short {
            Some(cut_short) => Err(cut_short.clone()),
            None => Ok(graph.downwards(&graph.upwards(&[file]))),
        }
    }
}

impl Graph {
    pub(crate) fn is_own(&self, file: File) -> bool {
        self.own_set.contains(&file)
    }

    /// `files`, and all that may include them, directly or not. The nearest come first.
    pub(crate) fn upwards(&self, files: &[File]) -> Vec<File> {
        self.reachable(files, &self.includers)
    }

    /// `files`, and all that they may include, directly or not. The nearest come first.
    pub(crate) fn downwards(&self, files: &[File]) -> Vec<File> {
        self.reachable(files, &self.includes)
    }

    fn reachable(&self, files: &[File], edges: &[Vec<usize>]) -> Vec<File> {
        let mut queue: Vec<_> = files
            .iter()
            .filter_map(|&file| self.index.get(&GraphNode::File(file)).copied())
            .collect();
        let mut seen: FxHashSet<_> = queue.iter().copied().collect();
        let mut found = files.to_vec();
        let mut next = 0;
        while let Some(&from) = queue.get(next) {
            next += 1;
            for &to in edges[from].iter().filter(|&&to| seen.insert(to)) {
                queue.push(to);
                if let GraphNode::File(file) = self.nodes[to] {
                    found.push(file);
                }
            }
        }
        found
    }

    /// The files of [`Graph::upwards`], each after those that may include it, as far as cycles allow.
    pub(crate) fn outermost_first(&self, files: &[File]) -> Vec<File> {
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        for &file in files {
            let Some(&start) = self.index.get(&GraphNode::File(file)) else {
                order.push(file);
                continue;
            };
            if !seen.insert(start) {
                continue;
            }
            let mut path = vec![(start, self.includers[start].iter())];
            while let Some((node, includers)) = path.last_mut() {
                if let Some(&includer) = includers.find(|&&includer| seen.insert(includer)) {
                    path.push((includer, self.includers[includer].iter()));
                    continue;
                }
                if let GraphNode::File(file) = self.nodes[*node] {
                    order.push(file);
                }
                path.pop();
            }
        }
        order
    }

    /// Returns the node's place, and adds it if it is new.
    fn add(&mut self, node: GraphNode) -> usize {
        *self.index.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.includes.push(Vec::new());
            self.includers.push(Vec::new());
            self.nodes.len() - 1
        })
    }

    fn add_edge(&mut self, from: usize, to: GraphNode) {
        let to = self.add(to);
        self.includes[from].push(to);
        self.includers[to].push(from);
    }

    fn add_own(&mut self, db: &Database, file: File) {
        self.add(GraphNode::File(file));
        if !is_installed(db, file) && self.own_set.insert(file) {
            self.own.push(file);
        }
    }
}

#[salsa::tracked(returns(deref))]
fn possible_includes(db: &dyn Db, file: File) -> Vec<String> {
    let mut paths: Vec<_> =
        td_syntax::preprocess::possible_includes(file.skim(db).unwrap_or_default().as_str())
            .collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The open `.td` files that are in no listing, because they are unsaved or ignored.
#[salsa::tracked(returns(deref))]
fn unlisted_buffers(db: &dyn Db, extents: Vec<ListedFolder>, _key: ()) -> Vec<File> {
    let db = db.database();
    let is_listed = |file: File| {
        let name = db.path(file).file_name().unwrap_or_default();
        extents.iter().any(|&extent| {
            listing::own(db, extent)
                .named(name)
                .any(|listed| listed.file == file)
        })
    };
    let mut files: Vec<_> = db
        .overlays()
        .iter()
        .copied()
        .filter(|&file| is_td(db.path(file)) && !is_listed(file))
        .collect();
    files.sort_by_key(|&file| db.path(file));
    files
}

#[salsa::tracked(returns(ref))]
fn graph(db: &dyn Db, project: Project, extents: Vec<ListedFolder>) -> Graph {
    let db = db.database();
    let buffers = unlisted_buffers(db, extents.clone(), ());
    let mut graph = Graph::default();
    for &extent in &extents {
        let listing = listing::own(db, extent);
        graph.cut_short = graph.cut_short.take().or_else(|| listing.cut_short.clone());
        for listed in &listing.files {
            graph.add_own(db, listed.file);
        }
        for &build_file in &listing.build_files {
            td_eval::checkpoint();
            for build in builds::declared_in(db, build_file)
                .iter()
                .filter(|build| build.root.is_file(db))
            {
                graph.add(GraphNode::File(build.root));
                graph
                    .builds
                    .entry(build.root)
                    .or_default()
                    .push(build.clone());
            }
        }
    }
    for &file in buffers {
        graph.add_own(db, file);
    }
    let mut builder = GraphBuilder {
        db,
        project: &project,
        extents: &extents,
        buffers,
        graph,
        matched: FxHashMap::default(),
    };
    // An include can lead to a file outside the listings, whose includes are then read in their turn.
    let mut next = 0;
    while let Some(node) = builder.graph.nodes.get(next) {
        if let GraphNode::File(file) = *node {
            td_eval::checkpoint();
            for written in possible_includes(db, file) {
                builder.add_include(next, file, written);
            }
        }
        next += 1;
    }
    builder.graph
}

struct GraphBuilder<'a> {
    db: &'a Database,
    project: &'a Project,
    extents: &'a [ListedFolder],
    buffers: &'a [File],
    graph: Graph,
    /// For each ending that has been met, whether the path of a listed file ends in it.
    matched: FxHashMap<PathBuf, bool>,
}

impl GraphBuilder<'_> {
    fn add_include(&mut self, from: usize, file: File, written: &str) {
        let ending = ending(written);
        let Some(name) = ending.file_name() else {
            return;
        };
        self.graph.add_edge(from, GraphNode::Ending(ending.clone()));
        if !self.matched.contains_key(&ending) {
            let is_matched = self.add_namesakes(&ending, name);
            self.matched.insert(ending.clone(), is_matched);
        }
        let is_matched = self.matched[&ending];
        for target in self
            .project
            .unlisted_targets(self.db, file, written, is_matched)
        {
            self.graph.add_edge(from, GraphNode::File(target));
        }
    }

    /// Links an ending to the files that it may mean. Says whether the path of one ends in it.
    fn add_namesakes(&mut self, ending: &Path, name: &OsStr) -> bool {
        let db = self.db;
        let mut namesakes = Vec::new();
        let mut has_link = false;
        for &extent in self.extents {
            let listing = listing::own(db, extent);
            has_link |= ending.iter().any(|part| listing.link_names.contains(part));
            if is_td(name) {
                namesakes.extend(listing.named(name).cloned());
            } else {
                namesakes.extend_from_slice(listing::others_named(db, extent, name.to_owned()));
            }
        }
        let buffers = self.buffers.iter().map(|&file| ListedFile {
            path: db.path(file).to_owned(),
            file,
        });
        namesakes.extend(buffers.filter(|listed| listed.path.ends_with(name)));
        let fits = |listed: &ListedFile| {
            listed.path.ends_with(ending) || db.path(listed.file).ends_with(ending)
        };
        let is_matched = namesakes.iter().any(fits);
        // Through a link, even one that is not listed, a file can have any path that ends in its name.
        if is_matched && !has_link {
            namesakes.retain(fits);
        }
        let from = self.graph.add(GraphNode::Ending(ending.to_owned()));
        for listed in namesakes {
            self.graph.add_edge(from, GraphNode::File(listed.file));
        }
        is_matched
    }
}
