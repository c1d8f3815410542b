//! Work that has to see every root, and not only the one that a file is shown in.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;
use td_eval::{Database, File, Interrupted, Purpose, Root, Session, Walk};
use td_project::Project;

use super::Workspace;
use crate::{Analysis, Cache};

/// Each root that is evaluated at once takes a few hundred megabytes.
const MOST_THREADS: usize = 4;

/// Told how many roots are done, out of how many, and which is next.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &Root) + Sync);

impl Workspace {
    /// The roots that include `home`, other than the one that `file` is shown in. With `word`,
    /// only as many as it takes to see every file that spells it.
    pub fn other_roots_with(&mut self, file: File, home: File, word: Option<&str>) -> Vec<Root> {
        let own: Root = self.choice(file).root;
        let mut seen: FxHashSet<File> =
            self.db.walk(&own).inclusions.iter().map(|inclusion| inclusion.variant.file).collect();
        let mut adds_a_use = |root: &Root| -> bool {
            let walk: Arc<Walk> = self.db.walk(root);
            let unseen = walk.inclusions.iter().filter(|inclusion| !seen.contains(&inclusion.variant.file));
            let adds: bool =
                unseen.clone().any(|inclusion| word.is_none_or(|word| inclusion.text.as_str().contains(word)));
            seen.extend(walk.inclusions.iter().map(|inclusion| inclusion.variant.file).filter(|_| adds));
            adds
        };
        let roots = self.project.all_roots(&self.db, home).into_iter().map(|choice| choice.root);
        roots.filter(|root| root.path != own.path && adds_a_use(root)).collect()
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
