//! The findings of the last run, which move with their statements until the next one.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::{Database, File, Location, Snapshot, Text, Unit};
use td_sema::RootView;

use crate::{Finding, Stage};

/// What each stage last found in one root.
#[derive(Clone, Default)]
pub struct Latest(Vec<Arc<Anchored>>);

/// A finding where it was found.
#[derive(Clone)]
struct Anchored {
    finding: Finding,
    /// For each place that it names.
    anchors: FxHashMap<Location, Anchor>,
}

/// What a place was in, when it was found.
#[derive(Clone)]
struct Anchor {
    text: Arc<Text>,
    /// None for a comment, a C++ header, or a root that was not loaded.
    statement: Option<Unit>,
}

/// A root as it is now. It is evaluated only for a place whose file has changed.
struct Present<'a> {
    view: &'a RootView<'a>,
    snapshot: OnceCell<Snapshot>,
}

impl Latest {
    /// Keeps what has been found in the root as it is now. One that is not loaded is not evaluated for this, and
    /// then each finding lasts only as long as its file's text.
    pub fn new(view: &RootView, findings: Vec<Finding>) -> Latest {
        let snapshot = view
            .db
            .is_loaded(&view.root)
            .then(|| view.db.snapshot(&view.root));
        let mut all = Vec::new();
        for mut finding in findings {
            let anchors = places(&mut finding)
                .map(|&mut place| (place, Anchor::of(view.db, snapshot.as_ref(), place)));
            let anchors = anchors.collect();
            all.push(Arc::new(Anchored { finding, anchors }));
        }
        Latest(all)
    }

    /// Puts what one stage has found in the place of its earlier findings.
    pub fn with_stage(&self, stage: Stage, fresh: &Latest) -> Latest {
        let others = self
            .0
            .iter()
            .filter(|old| Stage::of(old.finding.diagnostic.code) != stage);
        Latest(others.chain(&fresh.0).cloned().collect())
    }

    /// The same findings for a fork of the database, whose files are given by `own`.
    pub fn for_fork(&self, own: impl Fn(File) -> File) -> Latest {
        let moved = |place: Location| Location {
            file: own(place.file),
            ..place
        };
        let mut all = Vec::new();
        for old in &self.0 {
            let mut finding = old.finding.clone();
            for place in places(&mut finding) {
                *place = moved(*place);
            }
            let anchors = old
                .anchors
                .iter()
                .map(|(&place, anchor)| (moved(place), anchor.clone()));
            all.push(Arc::new(Anchored {
                finding,
                anchors: anchors.collect(),
            }));
        }
        Latest(all)
    }

    /// The findings in the files that `is_wanted` picks whose statements are unchanged, in order, where those are now.
    pub fn followed(&self, view: &RootView, is_wanted: impl Fn(File) -> bool) -> Vec<Finding> {
        let present = Present {
            view,
            snapshot: OnceCell::new(),
        };
        let mut all = Vec::new();
        for old in self
            .0
            .iter()
            .filter(|old| is_wanted(old.finding.diagnostic.location.file))
        {
            let follow = |place: &mut Location| old.anchors[place].follow(&present, place);
            let mut finding = old.finding.clone();
            if follow(&mut finding.diagnostic.location) {
                finding
                    .diagnostic
                    .related
                    .retain_mut(|(place, _)| follow(place));
                finding.fixes.retain_mut(|fix| follow(&mut fix.location));
                all.push(finding);
            }
        }
        all.sort_by_key(|finding| finding.diagnostic.location.range.start());
        all
    }
}

/// Every place that a finding names.
fn places(finding: &mut Finding) -> impl Iterator<Item = &mut Location> {
    let related = finding
        .diagnostic
        .related
        .iter_mut()
        .map(|(place, _)| place);
    let fixes = finding.fixes.iter_mut().map(|fix| &mut fix.location);
    related
        .chain(fixes)
        .chain([&mut finding.diagnostic.location])
}

impl Anchor {
    fn of(
        db: &Database,
        snapshot: Option<&Snapshot>,
        Location { file, range }: Location,
    ) -> Anchor {
        let statement = snapshot.and_then(|snapshot| snapshot.unit_at(file, range.start()));
        Anchor {
            text: db.text(file),
            statement: statement
                .filter(|unit| unit.range().contains_range(range))
                .cloned(),
        }
    }

    /// Moves `place`, and says whether it is still there.
    fn follow(&self, Present { view, snapshot }: &Present, place: &mut Location) -> bool {
        if Arc::ptr_eq(&self.text, &view.db.text(place.file)) {
            return true;
        }
        let Some(old) = &self.statement else {
            return false;
        };
        let Some(new) = snapshot
            .get_or_init(|| view.db.snapshot(&view.root))
            .unit(old.id)
        else {
            return false;
        };
        let [old_text, new_text] =
            [old, new].map(|unit| unit.statement.text(unit.statement.stmt.span));
        if new.file != place.file || new_text != old_text {
            return false;
        }
        place.range = place.range - old.offset + new.offset;
        true
    }
}
