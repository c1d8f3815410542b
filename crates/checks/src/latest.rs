//! The findings of the last run, which move with their statements until the next one.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::{File, Location, Text, Unit};
use td_sema::{Analysis, OrderedMap};

use crate::{Finding, Stage};

/// The findings of one run over one root.
#[derive(Clone, Default)]
pub struct Latest {
    by_file: OrderedMap<File, Vec<Finding>>,
    /// For each place that a finding names.
    anchors: FxHashMap<Location, Anchor>,
}

/// What a place was in, when it was found.
#[derive(Clone)]
enum Anchor {
    Statement(Unit),
    /// A comment, or a C++ header.
    File(Arc<Text>),
}

impl Latest {
    /// Keeps what was found in this analysis.
    pub fn new(analysis: &Analysis, findings: Vec<Finding>) -> Latest {
        let mut latest = Latest::default();
        for finding in findings {
            let related = finding.diagnostic.related.iter().map(|&(place, _)| place);
            let fixes = finding.fixes.iter().map(|fix| fix.location);
            for place in related.chain(fixes).chain([finding.diagnostic.location]) {
                latest
                    .anchors
                    .entry(place)
                    .or_insert_with(|| Anchor::of(analysis, place));
            }
            latest
                .by_file
                .entry(finding.diagnostic.location.file)
                .or_default()
                .push(finding);
        }
        latest
    }

    /// Puts what one stage has found in this analysis in the place of its earlier findings.
    pub fn with_stage(&self, analysis: &Analysis, stage: Stage, fresh: Vec<Finding>) -> Latest {
        let mut all = self.followed(analysis);
        all.retain(|finding| Stage::of(finding.diagnostic.code) != stage);
        all.extend(fresh);
        all.sort_by_key(|finding| finding.diagnostic.location.range.start());
        Latest::new(analysis, all)
    }

    /// The findings of all files; see [`Latest::in_file`].
    pub fn followed(&self, analysis: &Analysis) -> Vec<Finding> {
        self.by_file
            .keys()
            .flat_map(|&file| self.in_file(analysis, file))
            .collect()
    }

    /// The same findings for a fork of the database, whose files are given by `own`.
    pub fn for_fork(&self, own: impl Fn(File) -> File) -> Latest {
        let moved = |place: Location| Location {
            file: own(place.file),
            ..place
        };
        let mut copy = Latest::default();
        for (&file, findings) in &self.by_file {
            let mut findings = findings.clone();
            for Finding {
                diagnostic, fixes, ..
            } in &mut findings
            {
                let related = diagnostic.related.iter_mut().map(|(place, _)| place);
                let fixed = fixes.iter_mut().map(|fix| &mut fix.location);
                for place in related.chain(fixed).chain([&mut diagnostic.location]) {
                    *place = moved(*place);
                }
            }
            copy.by_file.insert(own(file), findings);
        }
        for (&place, anchor) in &self.anchors {
            copy.anchors.insert(moved(place), anchor.clone());
        }
        copy
    }

    /// All the findings, where they were found. Those of one file are in order.
    pub fn as_found(&self) -> impl Iterator<Item = &Finding> {
        self.by_file.values().flatten()
    }

    /// The findings whose statements are unchanged, where those are in a later analysis of the root.
    pub fn in_file(&self, analysis: &Analysis, file: File) -> Vec<Finding> {
        let follow = |place: &mut Location| self.anchors[place].follow(analysis, place);
        let mut findings = self.by_file.get(&file).cloned().unwrap_or_default();
        findings.retain_mut(|finding| follow(&mut finding.diagnostic.location));
        for finding in &mut findings {
            finding
                .diagnostic
                .related
                .retain_mut(|(place, _)| follow(place));
            finding.fixes.retain_mut(|fix| follow(&mut fix.location));
        }
        findings
    }
}

impl Anchor {
    fn of(analysis: &Analysis, Location { file, range }: Location) -> Anchor {
        match analysis.snapshot.unit_at(file, range.start()) {
            Some(unit) if unit.range().contains_range(range) => Anchor::Statement(unit.clone()),
            _ => Anchor::File(analysis.db.text(file)),
        }
    }

    /// Moves `place`, and says whether it is still there.
    fn follow(&self, analysis: &Analysis, place: &mut Location) -> bool {
        let old = match self {
            Anchor::File(text) => return Arc::ptr_eq(text, &analysis.db.text(place.file)),
            Anchor::Statement(old) => old,
        };
        let Some(new) = analysis.snapshot.unit(old.id) else {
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
