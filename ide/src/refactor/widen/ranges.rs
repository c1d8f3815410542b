//! Makes room in a word: widens some of its ranges, and pushes up those that are then in the way.

use td_eval::facts::Target;
use td_eval::hir::{Assignment, ExprKind, Stmt, StmtKind};
use td_eval::{Session, Val, Value};
use td_isa::{BitRange, number_in};

use super::flows;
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
}

pub struct Layouts<'a>(pub Vec<Placed<'a>>);

/// A range that has changed, in the records of a class.
pub struct Move {
    pub word: String,
    class: Option<String>,
    old: BitRange,
    new: BitRange,
}

impl<'a> Layouts<'a> {
    /// An error says why there is no room.
    pub fn widened(session: &'a Session, lets: &[Code<'a>], width: u32) -> Result<Layouts<'a>, String> {
        let mut words: Vec<Target> = Vec::new();
        for word in lets.iter().filter_map(|code| code.target(code.span.start + 1)) {
            words.extend((!words.contains(&word)).then_some(word));
        }
        let mut all: Vec<Placed> = words.into_iter().flat_map(|word| ranges_of(session, word)).collect();
        for code in lets {
            let placed: Option<&mut Placed> = all.iter_mut().find(|placed| placed.code.location() == code.location());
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
        for Placed { code, item, new, .. } in &self.0 {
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
            edit.replace(written.location(), new.to_string().replace('-', dash));
        }
    }

    pub fn moves(&self, session: &Session) -> Vec<Move> {
        let each = |placed: &Placed| -> Move {
            let class: Option<String> = placed.class.map(|class| session.text(class).into_owned());
            Move { word: placed.name().to_owned(), class, old: placed.old, new: placed.new }
        };
        self.0.iter().map(each).collect()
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

fn ranges_of(session: &Session, word: Target) -> Vec<Placed<'_>> {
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
    let session: &Session = whole.session;
    let [range]: &[td_eval::hir::Range; 1] = (*item.bits).try_into().ok()?;
    let is_literal: bool =
        [Some(&range.start), range.end.as_ref()].into_iter().flatten().all(|end| matches!(end.kind, ExprKind::Int(_)));
    let old: BitRange = BitRange::of_written(&session.range_numbers(whole.unit, &item.bits)).filter(|_| is_literal)?;
    let holder: Written = Written::of(session, whole.unit, stmt)?;
    let parents = holder.parents.iter().filter_map(|call| session.class(call.name));
    let ancestors: Vec<Value> =
        parents.flat_map(|class| class.ancestors().iter().copied().chain([class.signature.name])).collect();
    let class: Option<Value> =
        matches!(stmt.kind, StmtKind::Class(_)).then(|| session.name(holder.label().text())).flatten();
    Some(Placed { code: whole.part(item.span), item, word, class, ancestors, holder: holder.code, old, new: old })
}

/// `all` is in the order of the old ranges. A range that overrides part of another keeps its place in that one.
fn push_up(session: &Session, all: &mut [Placed]) -> Result<(), String> {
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

/// Holds each widened field, and each range that has moved, to the number that it had.
pub fn keep_their_numbers(old: &Session, new: &Session, fields: &[String], moves: &[Move]) -> Result<(), String> {
    for before in old.records().filter(|record| record.name_value().is_some()) {
        let Some(after) = new.record(&before.name()) else { continue };
        let changed =
            |field: &str| -> String { format!("it would change the number in `{field}` of {}", before.name()) };
        for field in fields {
            let number: Option<i64> = before.get(field).and_then(Val::as_int);
            (number.is_none() || number == after.get(field).and_then(Val::as_int))
                .then_some(())
                .ok_or_else(|| changed(field))?;
        }
        for each in moves.iter().filter(|each| {
            before.get(&each.word).is_some() && each.class.as_ref().is_some_and(|class| before.is_a(class))
        }) {
            let number: Option<u64> = before.get(&each.word).and_then(|word| number_in(word, each.old));
            let kept: bool =
                number.is_none() || number == after.get(&each.word).and_then(|word| number_in(word, each.new));
            kept.then_some(()).ok_or_else(|| changed(&format!("{}{{{}}}", each.word, each.old)))?;
        }
    }
    Ok(())
}
