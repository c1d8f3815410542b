//! Work in many roots: several side by side, and what they have in common evaluated once.
//!
//! Roots that are mostly the same text, as one that includes another is, form a chain: each takes over
//! the memos of the one before. The first of a chain starts from a loaded root, or else from the file
//! that it and other chains begin with.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use rayon::iter::{ParallelBridge, ParallelIterator};
use rustc_hash::FxHashMap;
use td_eval::{Database, File, Purpose, Root, Session, Walk};

/// Each root that is evaluated at once takes a few hundred megabytes.
const MOST_THREADS: usize = 4;
/// The stack of each of those threads.
const STACK_BYTES: usize = 16 << 20;
/// Less text than this is evaluated faster than its memos are copied and checked.
const LEAST_SHARED_BYTES: usize = if cfg!(debug_assertions) { 0 } else { 100_000 };
/// With how many of the latest chains a root is compared. Alike roots are mostly neighbours.
const CHAINS_TRIED: usize = 64;

/// Is told how many roots have been started, out of how many, and which is next.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &Root) + Sync);

/// Roots, by their places in the list, that one thread takes in turn.
struct Chain {
    roots: Vec<usize>,
    /// What the first starts from: a root, and the session that has it or is to evaluate it.
    start: Option<(Root, Session)>,
}

/// Runs `work` for each job, which is a root or has one, and returns the results in their order. A root that `work`
/// loads is unloaded again.
pub fn in_roots<J: Borrow<Root> + Sync, T: Send>(
    db: &Database,
    jobs: &[J],
    progress: Progress,
    work: impl Fn(&Database, &J) -> T + Sync,
) -> Vec<T> {
    static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .build()
            .ok()
    });
    let roots: Vec<_> = jobs.iter().map(|job| job.borrow().clone()).collect();
    let interrupt = td_eval::current_interrupt();
    let started = AtomicUsize::new(0);
    let in_chain = |db: &mut Database, chain: Chain| {
        td_eval::interruptibly(&interrupt, || {
            chain.run(db, &roots, |index| {
                progress(
                    started.fetch_add(1, Ordering::Relaxed),
                    roots.len(),
                    &roots[index],
                );
                work(db, &jobs[index])
            })
        })
    };
    let chains = chains(db, &roots).into_iter();
    let mut db = db.clone();
    let results: Result<Vec<_>, _> = match POOL.as_ref().filter(|_| chains.len() > 1) {
        Some(pool) => pool.install(|| chains.par_bridge().map_with(db, in_chain).collect()),
        None => chains.map(|chain| in_chain(&mut db, chain)).collect(),
    };
    let results = results.unwrap_or_else(|interrupted| interrupted.unwind());
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Unloads a root, also when an interrupt unwinds.
struct Visit<'a>(&'a Database, &'a Root);

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.0.unload(self.1);
    }
}

impl Chain {
    fn run<T>(self, db: &Database, roots: &[Root], work: impl Fn(usize) -> T) -> Vec<(usize, T)> {
        let mut donor = self.start.map(|(root, session)| {
            session.run(db, &root);
            session
        });
        let mut results = Vec::new();
        for index in self.roots {
            td_eval::checkpoint();
            let root = &roots[index];
            let _visit = (!db.is_loaded(root)).then(|| Visit(db, root));
            if let Some(donor) = donor.take() {
                db.start_from(root, &donor);
            }
            results.push((index, work(index)));
            donor = Some(db.session(root));
        }
        results
    }
}

fn chains(db: &Database, roots: &[Root]) -> Vec<Chain> {
    let walks: Vec<_> = roots.iter().map(|root| db.walk(root)).collect();
    let loaded: Vec<_> = db
        .loaded_roots()
        .into_iter()
        .map(|root| (db.walk(&root), root))
        .collect();
    let mut chains = Vec::<Chain>::new();
    // The loaded roots answer soonest. Of the others the largest come first, so that the threads end together, and
    // so that no small root, which is mostly what all of them include, draws every other into its chain.
    let mut order = Vec::from_iter(0..roots.len());
    order.sort_by_cached_key(|&index| {
        (!db.is_loaded(&roots[index])).then(|| Reverse(walks[index].active_bytes))
    });
    for index in order {
        let root = &roots[index];
        let walk = &walks[index];
        // A loaded root needs no memos of another, and nothing should wait for it.
        if db.is_loaded(root) {
            chains.push(Chain {
                roots: vec![index],
                start: None,
            });
            continue;
        }
        let takes_it = |chain: &&mut Chain| {
            !db.is_loaded(&roots[chain.roots[0]]) && are_alike(&walks[chain.roots[0]], walk)
        };
        if let Some(chain) = chains.iter_mut().rev().take(CHAINS_TRIED).find(takes_it) {
            chain.roots.push(index);
            continue;
        }
        let donor = loaded.iter().find(|(other, _)| are_alike(other, walk));
        let start = donor.map(|(_, donor)| (donor.clone(), db.session(donor)));
        chains.push(Chain {
            roots: vec![index],
            start,
        });
    }
    share_beginnings(db, roots, &walks, &mut chains);
    chains
}

/// Whether one root is better evaluated from the memos of another: they share three quarters of that one's text.
fn are_alike(donor: &Walk, other: &Walk) -> bool {
    let shared = donor
        .inclusions
        .iter()
        .filter(|read| other.has(read.variant.file));
    let bytes: usize = shared.map(|read| read.active_bytes).sum();
    bytes > LEAST_SHARED_BYTES && 4 * bytes >= 3 * donor.active_bytes
}

/// Lets the chains that begin by including one file start from one evaluation of it.
fn share_beginnings(db: &Database, roots: &[Root], walks: &[Arc<Walk>], chains: &mut [Chain]) {
    let mut users = FxHashMap::<File, usize>::default();
    let mut cold: Vec<_> = chains
        .iter_mut()
        .filter(|chain| chain.start.is_none() && !db.is_loaded(&roots[chain.roots[0]]))
        .collect();
    for file in cold
        .iter()
        .flat_map(|chain| beginnings(&walks[chain.roots[0]]))
    {
        *users.entry(file).or_default() += 1;
    }
    let mut starts = FxHashMap::default();
    for chain in &mut cold {
        let Some(file) = beginnings(&walks[chain.roots[0]]).find(|file| users[file] > 1) else {
            continue;
        };
        let start = starts.entry(file).or_insert_with(|| {
            let root = Root {
                path: db.path(file).to_owned(),
                appended: Vec::new(),
                ..roots[chain.roots[0]].clone()
            };
            (db.walk(&root).active_bytes > LEAST_SHARED_BYTES)
                .then(|| (root, Session::new(Purpose::Interactive)))
        });
        chain.start.clone_from(start);
    }
}

/// The root's first include, the first of that, and so on.
fn beginnings(walk: &Walk) -> impl Iterator<Item = File> {
    let first_include =
        |read: &&td_eval::Inclusion| walk.inclusions.get(read.includes.first()?.inclusion?);
    std::iter::successors(walk.inclusions.first(), first_include)
        .skip(1)
        .map(|read| read.variant.file)
}
