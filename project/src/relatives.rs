//! The files that may be evaluated together with a file, in any root.
//!
//! Finding them reads the whole checkout. That happens on a thread of its own and keeps no text, so
//! that it neither holds up an edit nor fills the database.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Disk, Interrupted, Session};

use crate::graph::{LIFE_PER_COST, SHORTEST_LIFE, written_includes};
use crate::{Overrides, Project, RealDisk, lock};

/// By the top of their checkout. An empty one is still being made.
pub(crate) type Surveys = FxHashMap<PathBuf, Arc<OnceLock<Survey>>>;

/// An include counts for every file whose path ends in it.
pub(crate) struct Survey {
    files: Vec<PathBuf>,
    includes: Vec<Vec<usize>>,
    includers: Vec<Vec<usize>>,
    expires: Instant,
}

impl Project {
    /// Whatever includes `path` on disk, and all that those files include. It waits until `session` is interrupted.
    pub fn relatives(&self, session: &Session, path: &Path) -> Result<Vec<PathBuf>, Interrupted> {
        let pending: Arc<OnceLock<Survey>> = self.survey(path);
        loop {
            if let Some(survey) = pending.get() {
                return Ok(survey.relatives(path));
            }
            session.check_interrupt()?;
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn survey(&self, path: &Path) -> Arc<OnceLock<Survey>> {
        let mut surveys: std::sync::MutexGuard<Surveys> = lock(&self.surveys);
        surveys.retain(|_, survey| survey.get().is_none_or(|survey| survey.expires > Instant::now()));
        let start = || -> Arc<OnceLock<Survey>> {
            let survey: Arc<OnceLock<Survey>> = Arc::default();
            let (result, folders, near): (_, Vec<PathBuf>, PathBuf) =
                (survey.clone(), self.folders.clone(), path.into());
            if std::thread::Builder::new().spawn(move || _ = result.set(Survey::around(&folders, &near))).is_err() {
                _ = survey.set(Survey::around(&self.folders, path));
            }
            survey
        };
        surveys.entry(self.top_of(path)).or_insert_with(start).clone()
    }
}

impl Survey {
    fn around(folders: &[PathBuf], path: &Path) -> Survey {
        let started: Instant = Instant::now();
        let files: Vec<PathBuf> = Project::new(folders, Overrides::default()).files_around(path);
        let mut by_name: FxHashMap<Option<&OsStr>, Vec<usize>> = FxHashMap::default();
        files.iter().enumerate().for_each(|(place, file)| by_name.entry(file.file_name()).or_default().push(place));
        let [mut includes, mut includers]: [Vec<Vec<usize>>; 2] = [(); 2].map(|()| vec![Vec::new(); files.len()]);
        for (from, file) in files.iter().enumerate() {
            for ending in written_includes(RealDisk::default().read(file).unwrap_or_default().as_str()).map(ending) {
                let namesakes = by_name.get(&ending.file_name()).into_iter().flatten();
                includes[from].extend(namesakes.filter(|&&to| files[to].ends_with(&ending)));
            }
            includes[from].iter().for_each(|&to| includers[to].push(from));
        }
        let expires: Instant = Instant::now() + SHORTEST_LIFE.max(started.elapsed() * LIFE_PER_COST);
        Survey { files, includes, includers, expires }
    }

    fn relatives(&self, path: &Path) -> Vec<PathBuf> {
        let own: Vec<usize> = self.files.binary_search_by(|file| file.as_path().cmp(path)).into_iter().collect();
        let all: Vec<usize> = reachable(&self.includes, reachable(&self.includers, own));
        all.into_iter().map(|place| self.files[place].clone()).collect()
    }
}

fn ending(written: &str) -> PathBuf {
    Path::new(written)
        .components()
        .skip_while(|part| matches!(part, Component::ParentDir | Component::CurDir))
        .collect()
}

fn reachable(edges: &[Vec<usize>], mut found: Vec<usize>) -> Vec<usize> {
    let mut seen: FxHashSet<usize> = found.iter().copied().collect();
    let mut next: usize = 0;
    while let Some(&from) = found.get(next) {
        found.extend(edges[from].iter().filter(|&&to| seen.insert(to)));
        next += 1;
    }
    found
}
