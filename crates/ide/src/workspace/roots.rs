//! Work that has to see every root, and not only the one that a file is shown in.

use rustc_hash::FxHashSet;
use td_eval::{File, Inclusion, Interrupted, Root, Variant};
use td_project::RootSearch;

use super::Workspace;
use crate::{Analysis, Cache};

/// Told how many roots are done, out of how many, and which is next.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &Root) + Sync);

impl Workspace {
    /// Every root that includes one of `files`.
    pub fn roots_of(&self, files: &[File]) -> Result<RootSearch, Interrupted> {
        crate::interim(&self.db, |db| self.project.roots_of(db, files))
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
        let mut results = Vec::new();
        for (turn, root) in roots.iter().enumerate() {
            progress(turn, roots.len(), root);
            let was_loaded = self.db.is_loaded(root);
            let session = &mut self.db.snapshot(root);
            results.push(work(&mut Analysis {
                db: &self.db,
                project: &self.project,
                session,
                cache: &Cache::default(),
            })?);
            if !was_loaded {
                self.db.unload(root);
            }
        }
        Ok(results)
    }
}
