//! Makes room in a word: widens some of its ranges, and pushes up those that are then in the way.

use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_eval::{BitRange, Snapshot, WrittenRange};
use td_sema::{Definition, Edit, Member, OrderedSet, Statement, flow};

use super::proof::Moves;

/// One `let` of some bits of a word.
pub(super) struct RangeLet<'a> {
    pub item: Member<'a>,
    /// The class or def whose body has it.
    statement: Statement<'a>,
    word: Target,
    old: BitRange,
    pub new: WrittenRange,
}

/// The ranges that change, from the lowest up.
pub(super) struct Layouts<'a>(pub Vec<RangeLet<'a>>);

impl<'a> Layouts<'a> {
    /// Gives these `let`s a new width. An error says why there is no room.
    pub fn widened(
        snapshot: &'a Snapshot,
        lets: &[&Member<'a>],
        width: u32,
    ) -> Result<Layouts<'a>, String> {
        let mut all = Vec::new();
        for word in lets
            .iter()
            .flat_map(|item| item.targets())
            .collect::<OrderedSet<_>>()
        {
            let assignments = flow::assignments_to(snapshot, word).into_iter();
            all.extend(
                assignments.filter_map(|(statement, item)| RangeLet::of(statement, item, word)),
            );
        }
        for item in lets {
            let Some(placed) = all
                .iter_mut()
                .find(|placed| placed.item.code == item.code && !placed.new.ascends)
            else {
                return Err(format!(
                    "`{}` is no plain range of bits in a body; widen it by hand",
                    item.code.text().trim_end_matches(';')
                ));
            };
            placed.new.bits.width = width;
        }
        all.sort_by_key(|placed| placed.old);
        push_up(snapshot, &mut all)?;
        all.retain(|placed| placed.new.bits != placed.old);
        Ok(Layouts(all))
    }

    pub fn rewrite(&self, edit: &mut Edit) {
        for RangeLet {
            item,
            statement,
            new,
            ..
        } in &self.0
        {
            let range = &item.ranges[0];
            let written = item.code.part(
                range
                    .start
                    .span
                    .through(range.end.as_ref().unwrap_or(&range.start).span),
            );
            // A single bit has no dash of its own, and takes that of its statement.
            let model = if range.end.is_some() {
                written
            } else {
                statement.code
            };
            let dash = if model.words().any(|word| word == "...") {
                "..."
            } else {
                "-"
            };
            edit.replace(written.location(), new.to_string().replace('-', dash));
        }
    }

    pub fn moves(&self) -> Moves {
        let mut moves = Moves::default();
        for placed in &self.0 {
            moves.words.insert(placed.item.field().to_owned());
            moves.bits.insert(
                placed.item.destination().first().location(),
                placed.new.numbers(),
            );
        }
        moves
    }
}

impl<'a> RangeLet<'a> {
    /// None unless it is one range of literal numbers, in a body.
    fn of(statement: Statement<'a>, item: Member<'a>, word: Target) -> Option<RangeLet<'a>> {
        let [range] = item.ranges else { return None };
        let is_literal = range
            .end
            .iter()
            .chain([&range.start])
            .all(|end| matches!(end.kind, ExprKind::Int(_)));
        let new = item.bits.range()?;
        (is_literal && Definition::of(statement).is_some()).then_some(RangeLet {
            item,
            statement,
            word,
            old: new.bits,
            new,
        })
    }

    /// Whether some record can have both.
    fn meets(&self, other: &RangeLet) -> bool {
        self.word == other.word
            && (self.statement.code == other.statement.code
                || self.is_inherited_by(other)
                || other.is_inherited_by(self))
    }

    fn is_inherited_by(&self, other: &RangeLet) -> bool {
        let Some(own) = self
            .statement
            .template()
            .and_then(|template| template.class())
        else {
            return false;
        };
        other
            .statement
            .parents()
            .filter_map(|parent| parent.class())
            .any(|parent| parent.is_or_derives_from(own))
    }
}

/// Moves each range above those that have changed below it. `all` is in the order of the old
/// ranges. A range that overrides part of another keeps its place in that one.
fn push_up(snapshot: &Snapshot, all: &mut [RangeLet]) -> Result<(), String> {
    let mut changed: Vec<usize> = Vec::new();
    for index in 0..all.len() {
        let own = &all[index];
        let mut low = own.old.low;
        for lower in changed
            .iter()
            .map(|&lower| &all[lower])
            .filter(|lower| lower.meets(own))
        {
            if lower.old.high() < own.old.low {
                low = low.max(lower.new.bits.high() + 1);
            } else {
                low = low.max(lower.new.bits.low + own.old.low - lower.old.low);
            }
        }
        all[index].new.bits.low = low;
        let RangeLet {
            item,
            word,
            old,
            new,
            ..
        } = &all[index];
        if new.bits == *old {
            continue;
        }
        if let Some(room) = super::width_of(snapshot, *word).filter(|&room| new.bits.high() >= room)
        {
            let name = item.field();
            return Err(format!(
                "`{name}` is full: it has {room} bits, and `{name}{{{old}}}` would become `{name}{{{}}}`",
                new.bits
            ));
        }
        changed.push(index);
    }
    Ok(())
}
