//! The order of statements, in which everything must be defined before it is used.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::facts::Target;
use td_eval::hir::StmtKind;
use td_eval::{Database, Evaluation, Interrupted, Unit, UnitId};
use td_syntax::TextRange;

use super::{Code, Page, has_directive};
use crate::Analysis;
use crate::definition::declaration;
use crate::refactor::edit::Edit;

/// Moving more than this is no longer one small step.
const MOST_MOVED: usize = 12;

pub struct Order(FxHashMap<UnitId, usize>);

impl Order {
    pub fn of(a: &Analysis) -> Result<Arc<Order>, Interrupted> {
        a.cache.per_pass(a.session, || Ok(Order(a.session.units().map(|unit| unit.id).zip(0..).collect())))
    }

    pub fn is_before(&self, first: UnitId, second: UnitId) -> bool {
        self.0.get(&first) < self.0.get(&second)
    }

    /// The outermost statement around `code` in its file. What is put above it is out of reach of its `let`s.
    pub fn anchor<'a>(code: Code<'a>) -> &'a Unit {
        let outers = std::iter::successors(Some(code.unit), |inner| code.session.unit(inner.outer?));
        outers.take_while(|outer| outer.file == code.unit.file).last().unwrap_or(code.unit)
    }

    /// Whether all that `code` names is defined above `place`.
    pub fn can_stand_above(&self, code: Code, place: &Unit) -> bool {
        needs(code).all(|needed| self.is_before(needed, place.id))
    }

    /// `moved` and what it needs from below `place`, in order, if all can be moved above that.
    pub fn movers<'a>(&self, session: &'a Evaluation, moved: UnitId, place: &Unit) -> Option<Vec<&'a Unit>> {
        let mut found: Vec<&Unit> = vec![session.unit(moved)?];
        let mut next: usize = 0;
        while let Some(&unit) = found.get(next) {
            let is_block: bool = matches!(unit.statement.stmt.kind, StmtKind::Let(..) | StmtKind::Defset(_));
            if unit.id == place.id || unit.outer != place.outer || is_block || found.len() > MOST_MOVED {
                return None;
            }
            for needed in needs(Code::whole(session, unit)).filter(|&needed| !self.is_before(needed, place.id)) {
                found.extend(session.unit(needed).filter(|_| found.iter().all(|known| known.id != needed)));
            }
            next += 1;
        }
        found.sort_by_key(|unit| self.0.get(&unit.id));
        Some(found)
    }

    /// Moves statements, with their comments, above `place`. None if a directive may hide one of the two places.
    pub fn move_above(db: &Database, edit: &mut Edit, movers: &[&Unit], place: &Unit) -> Option<()> {
        let to: Page = Page::new(db, place.file);
        let mut texts: Vec<String> = Vec::new();
        for run in movers.chunk_by(|first, second| stand_together(db, first, second)) {
            let from: Page = Page::new(db, run[0].file);
            let range: TextRange = from.annotated(run[0].range().cover(run[run.len() - 1].range()));
            let passed: TextRange = if from.file == to.file { range.cover(place.range()) } else { range };
            if has_directive(from.slice(passed)) {
                return None;
            }
            texts.push(to.shifted(from.slice(range), from.indent(range.start()), ""));
            edit.delete(from.at(from.removal(range)));
        }
        to.insert_above(edit, place.range(), &texts.join(&to.eol.repeat(2)));
        Some(())
    }
}

fn stand_together(db: &Database, first: &Unit, second: &Unit) -> bool {
    let is_blank = |gap: &str| -> bool { td_syntax::tokens(gap).all(|token| token.kind.is_trivia()) };
    first.file == second.file
        && db.text(first.file).as_str().get(first.range().end().into()..second.offset.into()).is_some_and(is_blank)
}

/// The statements that define the records, classes and global names in `code`.
fn needs(code: Code<'_>) -> impl Iterator<Item = UnitId> {
    code.names().iter().filter_map(move |name| match name.target {
        _ if name.role == td_eval::facts::Role::Declares => None,
        Target::Def(def) => Some(code.session.val(def).as_record()?.unit()),
        Target::Class(_) | Target::Multiclass(_) | Target::Global(_) | Target::Alias(_) => {
            Some(declaration(code.session, name.target)?.unit)
        }
        _ => None,
    })
}
