//! Work that has to see every root, and not only the one that a file is shown in.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;
use td_eval::{Database, File, Inclusion, Interrupted, Purpose, Root, Session, Variant};
use td_project::{Project, RootSearch};

use super::Workspace;
use crate::{Analysis, Cache};

/// Each root that is evaluated at once takes a few hundred megabytes.
const MOST_THREADS: usize = 4;

/// Told how many roots are done, out of how many, and which is next.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &Root) + Sync);

impl Workspace {
    /// Every root that includes one of `files`.
    pub fn roots_of(&self, files: &[File]) -> Result<RootSearch, Interrupted> {
        self.db.interruptibly(&self.interrupt, |db| self.project.roots_of(db, files))
    }

    /// The roots that include one of `homes`, other than the one that `file` is shown in. With
    /// `word`, only as many as it takes to see every file that spells it, with each set of macros.
    pub fn other_roots_with(
        &mut self,
        file: File,
        homes: &[File],
        word: Option<&str>,
    ) -> Result<RootSearch, Interrupted> {
        let own = self.choice(file).root;
        let mut search = self.roots_of(homes)?;
        let mut seen: FxHashSet<Variant> =
            self.db.walk(&own).inclusions.iter().map(|read| read.variant.clone()).collect();
        search.roots.retain(|choice| {
            let walk = self.db.walk(&choice.root);
            let mut unseen = walk.inclusions.iter().filter(|read| !seen.contains(&read.variant));
            let may_use = |read: &Inclusion| {
                let active = || self.db.regions(&read.variant).active_parts(read.text.as_str());
                word.is_none_or(|word| read.text.as_str().contains(word) && active().any(|part| part.contains(word)))
            };
            let adds_a_use = unseen.any(may_use);
            if adds_a_use {
                seen.extend(walk.inclusions.iter().map(|read| read.variant.clone()));
            }
            adds_a_use
        });
        Ok(search)
    }

    /// Runs `work` in each root, in their order. Those that are not in memory are evaluated side by
    /// side and dropped again.
    pub fn in_roots<T: Send>(
        &mut self,
        roots: &[Root],
        progress: Progress,
        work: impl Fn(&mut Analysis) -> Result<T, Interrupted> + Sync,
    ) -> Result<Vec<T>, Interrupted> {
        let mut results: Vec<(usize, T)> = Vec::new();
        let mut cold: Vec<(usize, &Root)> = Vec::new();
        for (position, root) in roots.iter().enumerate() {
            match self.loaded.iter().position(|loaded| loaded.session.root() == root) {
                Some(index) => results.push((position, work(&mut self.analysis_at(index))?)),
                None => cold.push((position, root)),
            }
        }
        let (project, interrupt, next): (&Project, _, AtomicUsize) =
            (&self.project, &self.interrupt, AtomicUsize::new(0));
        let worker = |db: Database| -> Result<Vec<(usize, T)>, Interrupted> {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .map_while(|turn| Some((turn, *cold.get(turn)?)));
            let evaluate = |(turn, (position, root)): (usize, (usize, &Root))| -> Result<(usize, T), Interrupted> {
                progress(turn, cold.len(), root);
                let mut session: Session = Session::new(root.clone(), Purpose::Interactive);
                session.set_interrupt(interrupt.clone());
                Ok((
                    position,
                    work(&mut Analysis { db: &db, project, session: &mut session, cache: &Cache::default() })?,
                ))
            };
            turns.map(evaluate).collect()
        };
        let threads: usize =
            std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(cold.len());
        let databases: Vec<Database> = vec![self.db.clone(); threads];
        std::thread::scope(|scope| {
            let running: Vec<_> = databases.into_iter().map(|db| scope.spawn(|| worker(db))).collect();
            let joined = running
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|fault| std::panic::resume_unwind(fault)));
            joined.into_iter().try_for_each(|done| done.map(|done| results.extend(done)))
        })?;
        results.sort_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
