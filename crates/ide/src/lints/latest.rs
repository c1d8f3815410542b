//! The findings of the last run, which move with their statements until the next one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use td_eval::hir::Statement;
use td_eval::{File, Interrupted, Location, Text, Unit};
use td_project::Found;

use super::Finding;
use crate::Analysis;

/// What a place was in, when it was found.
enum Anchor {
    Statement(Unit),
    /// A comment, or a C++ header.
    File(Arc<Text>),
}

/// Each finding has an anchor for each of its [`places`].
type ByFile = FxHashMap<File, Vec<(Finding, Vec<Anchor>)>>;

#[derive(Default)]
struct Latest(Mutex<ByFile>);

impl Latest {
    fn lock(&self) -> MutexGuard<'_, ByFile> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs the lints for `files`. A root with errors has no findings.
pub fn update(a: &mut Analysis, found: Found, files: &[File]) -> Result<(), Interrupted> {
    let findings = super::run(a, found, files)?.unwrap_or_default();
    let mut by_file: ByFile = ByFile::default();
    for mut finding in findings {
        let anchors: Vec<Anchor> = places(&mut finding).map(|place| Anchor::of(a, *place)).collect();
        by_file.entry(finding.diagnostic.location.file).or_default().push((finding, anchors));
    }
    *a.cache.lasting::<Latest>().lock() = by_file;
    Ok(())
}

/// The findings of the last [`update`] whose statements are unchanged, where those are now.
pub fn latest(a: &Analysis, file: File) -> Vec<Finding> {
    let moved = |(finding, anchors): &(Finding, Vec<Anchor>)| -> Option<Finding> {
        let mut finding: Finding = finding.clone();
        let kept: Vec<bool> =
            places(&mut finding).zip(anchors).map(|(place, anchor)| anchor.follow(a, place)).collect();
        let mut kept = kept.into_iter();
        kept.next().filter(|&kept| kept)?;
        finding.diagnostic.related.retain(|_| kept.next() == Some(true));
        finding.fixes.retain(|_| kept.next() == Some(true));
        Some(finding)
    };
    a.cache.lasting::<Latest>().lock().get(&file).into_iter().flatten().filter_map(moved).collect()
}

fn places(finding: &mut Finding) -> impl Iterator<Item = &mut Location> {
    let related = finding.diagnostic.related.iter_mut().map(|(place, _)| place);
    let fixes = finding.fixes.iter_mut().map(|fix| &mut fix.location);
    std::iter::once(&mut finding.diagnostic.location).chain(related).chain(fixes)
}

impl Anchor {
    fn of(a: &Analysis, Location { file, range }: Location) -> Anchor {
        let unit: Option<&Unit> = a.session.unit_at(file, range.start()).filter(|it| it.range().contains_range(range));
        unit.map_or_else(|| Anchor::File(a.db.text(file)), |unit| Anchor::Statement(unit.clone()))
    }

    /// Moves `place`, and says whether it is still there.
    fn follow(&self, a: &Analysis, place: &mut Location) -> bool {
        match self {
            Anchor::File(text) => Arc::ptr_eq(text, &a.db.text(place.file)),
            Anchor::Statement(old) => {
                let is_same = |new: &&Unit| -> bool { new.file == old.file && is_same(&new.statement, &old.statement) };
                let new: Option<&Unit> = a.session.unit(old.id).filter(is_same);
                new.inspect(|new| place.range = place.range - old.offset + new.offset).is_some()
            }
        }
    }
}

fn is_same(new: &Arc<Statement>, old: &Arc<Statement>) -> bool {
    Arc::ptr_eq(new, old) || new.text(new.stmt.span) == old.text(old.stmt.span)
}
