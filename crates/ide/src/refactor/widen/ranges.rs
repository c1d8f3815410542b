//! Makes room in a word: widens some of its ranges, and pushes up those that are then in the way.

use td_eval::facts::Target;
use td_eval::hir::{Assignment, ExprKind, Stmt, StmtKind};
use td_eval::{Database, Evaluation, Value};
use td_isa::BitRange;

use super::flows;
use super::proof::Moves;
use crate::refactor::edit::Edit;
use crate::refactor::kit::{Code, Written};

/// One `let` of some bits of a word.
pub struct Placed<'a> {
    pub code: Code<'a>,
    item: &'a Assignment,
    word: Target,
    /// The class whose body has it, and all that its class or def derives from.
    class: Option<Value>,
    ancestors: Vec<Value>,
    holder: Code<'a>,
    pub old: BitRange,
    pub new: BitRange,
    /// It is written from its lowest bit up, which turns its value round.
    ascends: bool,
}

pub struct Layouts<'a>(pub Vec<Placed<'a>>);

impl<'a> Layouts<'a> {
    /// An error says why there is no room.
    pub fn widened(session: &'a Evaluation, lets: &[Code<'a>], width: u32) -> Result<Layouts<'a>, String> {
        let mut words: Vec<Target> = Vec::new();
        for word in lets.iter().filter_map(|code| code.target(code.span.start + 1)) {
            words.extend((!words.contains(&word)).then_some(word));
        }
        let mut all: Vec<Placed> = words.into_iter().flat_map(|word| ranges_of(session, word)).collect();
        for code in lets {
            let placed: Option<&mut Placed> =
                all.iter_mut().find(|placed| placed.code.location() == code.location() && !placed.ascends);
            placed
                .ok_or_else(|| format!("`{}` is no plain range of bits in a body; widen it by hand", code.text()))?
                .new
                .width = width;
        }
        all.sort_by_key(|placed| placed.old);
        push_up(session, &mut all)?;
        all.retain(|placed| placed.new != placed.old);
        Ok(Layouts(all))
    }

    pub fn rewrite(&self, edit: &mut Edit) {
        for Placed { code, item, new, ascends, .. } in &self.0 {
            let range: &td_eval::hir::Range = &item.bits[0];
            let written: Code =
                code.between(range.start.span.start, range.end.as_ref().unwrap_or(&range.start).span.end);
            let dash: &str = if written.text().contains("...")
                || (range.end.is_none() && code.unit.statement.text(code.unit.statement.stmt.span).contains("..."))
            {
                "..."
            } else {
                "-"
            };
            let text = if *ascends { format!("{}-{}", new.low, new.high()) } else { new.to_string() };
            edit.replace(written.location(), text.replace('-', dash));
        }
    }

    pub fn moves(&self, db: &Database) -> Moves {
        let mut moves = Moves::default();
        for placed in &self.0 {
            if !moves.words.iter().any(|word| word == placed.name()) {
                moves.words.push(placed.name().to_owned());
            }
            let mut bits: Vec<u32> = (placed.new.low..=placed.new.high()).collect();
            if !placed.ascends {
                bits.reverse();
            }
            let name = placed.code.token(placed.code.span.start + 1).location();
            moves.bits.insert((db.path(name.file).to_owned(), name.range.start()), bits);
        }
        moves
    }
}

impl Placed<'_> {
    fn name(&self) -> &str {
        self.code.word(self.code.span.start + 1)
    }

    /// Whether some record can have both.
    fn meets(&self, other: &Placed) -> bool {
        let is_above = |upper: &Placed, lower: &Placed| -> bool {
            upper.class.is_some_and(|class| lower.ancestors.contains(&class))
        };
        self.word == other.word
            && (self.holder.location() == other.holder.location() || is_above(self, other) || is_above(other, self))
    }
}

fn ranges_of(session: &Evaluation, word: Target) -> Vec<Placed<'_>> {
    let mut found: Vec<Placed> = Vec::new();
    for whole in flows::units_with(session, word).map(|unit| Code::whole(session, unit)) {
        for stmt in flows::statements(whole.unit) {
            let own =
                flows::lets(stmt).filter(|item| item.field.is_some_and(|name| whole.target(name.start) == Some(word)));
            found.extend(own.filter_map(|item| placed(whole, stmt, item, word)));
        }
    }
    found
}

fn placed<'a>(whole: Code<'a>, stmt: &'a Stmt, item: &'a Assignment, word: Target) -> Option<Placed<'a>> {
    let session: &Evaluation = whole.session;
    let [range]: &[td_eval::hir::Range; 1] = (*item.bits).try_into().ok()?;
    let is_literal: bool =
        [Some(&range.start), range.end.as_ref()].into_iter().flatten().all(|end| matches!(end.kind, ExprKind::Int(_)));
    let mut bits = session.range_numbers(whole.unit, &item.bits);
    let ascends = bits.len() > 1 && bits.is_sorted();
    if ascends {
        bits.reverse();
    }
    let old: BitRange = BitRange::of_written(&bits).filter(|_| is_literal)?;
    let holder: Written = Written::of(session, whole.unit, stmt)?;
    let parents = holder.parents.iter().filter_map(|call| session.class(call.name));
    let ancestors: Vec<Value> =
        parents.flat_map(|class| class.ancestors().iter().copied().chain([class.signature.name])).collect();
    let class: Option<Value> =
        matches!(stmt.kind, StmtKind::Class(_)).then(|| session.name(holder.label().text())).flatten();
    Some(Placed {
        code: whole.part(item.span),
        item,
        word,
        class,
        ancestors,
        holder: holder.code,
        old,
        new: old,
        ascends,
    })
}

/// `all` is in the order of the old ranges. A range that overrides part of another keeps its place in that one.
fn push_up(session: &Evaluation, all: &mut [Placed]) -> Result<(), String> {
    let mut changed: Vec<usize> = Vec::new();
    for index in 0..all.len() {
        let own: &Placed = &all[index];
        let least = |&lower: &usize| -> Option<u32> {
            let lower: &Placed = Some(&all[lower]).filter(|lower| lower.meets(own))?;
            Some(if lower.old.high() < own.old.low {
                lower.new.high() + 1
            } else {
                lower.new.low + own.old.low - lower.old.low
            })
        };
        all[index].new.low = changed.iter().filter_map(least).fold(own.old.low, u32::max);
        let own: &Placed = &all[index];
        let room: u32 = flows::width_of(session, own.word).filter(|_| own.new != own.old).unwrap_or(u32::MAX);
        if own.new.high() >= room {
            return Err(format!(
                "`{0}` is full: it has {room} bits, and `{0}{{{1}}}` would become `{0}{{{2}}}`",
                own.name(),
                own.old,
                own.new
            ));
        }
        changed.extend((own.new != own.old).then_some(index));
    }
    Ok(())
}
