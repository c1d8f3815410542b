//! Where a change was written.

use std::path::Path;

use rustc_hash::FxHashSet;
use td_eval::{Database, Evaluation, Holder, Location, Name};
use td_sema::origin::Source;
use td_sema::{Code, Place, Statement};

use crate::{Change, FieldChange};

/// The files of the two sides of a diff.
#[derive(Clone, Copy)]
pub struct Files<'f> {
    /// Those of the old side.
    pub old: &'f Database,
    /// Those of the new side.
    pub new: &'f Database,
    /// Picks the files whose changes are wanted. None for all.
    pub only: Option<&'f (dyn Fn(&Path) -> bool + Sync)>,
}

pub(crate) fn heading(holder: Holder<'_>) -> Option<Code<'_>> {
    match holder {
        Holder::Class(class) => Code::at(holder.eval(), class.signature.site),
        Holder::Record(record) => td_sema::declarations::outermost(record),
    }
}

/// The expressions that a field's value is made of, the outermost first.
fn pieces(holder: Holder<'_>, field: Option<Name>) -> Vec<Code<'_>> {
    let sources = field
        .map(|field| Source::of_field(holder, field))
        .unwrap_or_default();
    sources
        .iter()
        .flat_map(Source::contributors)
        .map(|source| source.expr.code)
        .collect()
}

/// The shortest of `own` that none of `others` reads like.
fn first_unlike<'a>(own: &[Code<'a>], others: &[Code]) -> Option<Code<'a>> {
    let digest = |code: &Code| td_eval::digest(&Vec::from_iter(code.words()));
    let known: FxHashSet<_> = others.iter().map(digest).collect();
    own.iter()
        .filter(|code| !known.contains(&digest(code)))
        .min_by_key(|code| code.tokens().len())
        .copied()
}

/// Whether some code is in a class that the old side has word for word, so that a removed `let` only uncovered it.
fn was_there(code: Code, old: &Evaluation) -> bool {
    let class = code
        .unit
        .statement
        .declared_name()
        .and_then(|name| old.class(name));
    let earlier = class.and_then(|class| Code::at(old, class.signature.site));
    earlier.is_some_and(|name| name.statement().code.reads_like(code.statement().code))
}

impl Files<'_> {
    fn wants(self, db: &Database, place: Location) -> bool {
        self.only.is_none_or(|only| only(db.path(place.file)))
    }

    /// The def or class of a record that only one side has, or that is as it was but for its place.
    pub(crate) fn of_holder(self, holder: Holder, is_gone: bool) -> Option<Place> {
        Some(Place::of(
            if is_gone { self.old } else { self.new },
            heading(holder)?.location(),
        ))
    }

    /// The text that differs among all that gives the value, or else the value.
    pub(crate) fn of_field(self, change: FieldChange) -> Option<Place> {
        let before = pieces(change.pair.old, change.old.map(|(field, _)| field.name));
        let after = pieces(change.pair.new, change.new.map(|(field, _)| field.name));
        let declared = change.new.and_then(|(field, _)| {
            td_sema::declarations::field_target(change.pair.new, field.name)
        });
        let declared = declared
            .and_then(|target| td_sema::declarations::declaration(change.pair.new.eval(), target));
        let (db, code) = match (first_unlike(&after, &before), first_unlike(&before, &after)) {
            _ if change.old.is_none() => (self.new, declared.or(heading(change.pair.new))?),
            (Some(new), Some(old)) if was_there(new, change.pair.old.eval()) => (self.old, old),
            (Some(new), _) => (self.new, new),
            (None, Some(old)) => (self.old, old),
            (None, None) => (
                self.new,
                after.first().copied().or(heading(change.pair.new))?,
            ),
        };
        Some(Place::of(db, code.location()))
    }

    /// Whether a change is one of the text in the files that are wanted.
    pub(crate) fn keeps(self, change: Change) -> bool {
        if self.only.is_none() {
            return true;
        }
        let db = if matches!(change, Change::Removed(_)) {
            self.old
        } else {
            self.new
        };
        let holder = change.holder();
        let eval = holder.eval();
        let is_wanted = |site| eval.locate(site).is_some_and(|place| self.wants(db, place));
        let is_made_there = match holder {
            Holder::Class(class) => is_wanted(class.signature.site),
            Holder::Record(record) => record.origin().links().any(|link| is_wanted(link.site)),
        };
        match change {
            Change::Added(_) | Change::Removed(_) | Change::Moved(_) | Change::Renamed(_) => {
                is_made_there
            }
            Change::Field(change) => {
                let mut ancestors = holder
                    .ancestors()
                    .into_iter()
                    .filter_map(|class| eval.class_named(class));
                (is_made_there || ancestors.any(|class| is_wanted(class.signature.site)))
                    && self.has_other_text(change)
            }
            Change::Gained(pair, _)
            | Change::Lost(pair, _)
            | Change::AncestorOrder(pair)
            | Change::FieldOrder(pair) => {
                let [old, new] = [pair.old, pair.new].map(|own| heading(own).map(Code::statement));
                let reads_alike =
                    |(old, new): (Statement, Statement)| old.code.reads_like(new.code);
                is_made_there && !old.zip(new).is_some_and(reads_alike)
            }
        }
    }

    /// Whether the wanted files give a field other text than they did.
    fn has_other_text(self, change: FieldChange) -> bool {
        let (holder, db, field) = match (change.old, change.new) {
            (Some((old, _)), Some((new, _))) => {
                let mut before = pieces(change.pair.old, Some(old.name));
                let mut after = pieces(change.pair.new, Some(new.name));
                before.retain(|code| self.wants(self.old, code.location()));
                after.retain(|code| self.wants(self.new, code.location()));
                return first_unlike(&after, &before).is_some()
                    || first_unlike(&before, &after).is_some();
            }
            (_, Some((new, _))) => (change.pair.new, self.new, new),
            (Some((old, _)), None) => (change.pair.old, self.old, old),
            (None, None) => return false,
        };
        // A field that came or went counts where it is declared.
        let owner = field
            .owner
            .and_then(|owner| holder.eval().class_named(owner));
        heading(owner.map_or(holder, Holder::Class))
            .is_some_and(|code| self.wants(db, code.location()))
    }
}
