//! The order of statements, in which everything must be defined before it is used.

use td_eval::facts::{Role, Target};
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, Unit, UnitId};

use crate::declarations::declaration;
use crate::{Code, Statement};

/// Moving more statements than this is no longer one small step.
const MOST_MOVED: usize = 12;

/// The outermost statement around `code` in its file. What is put above that is out of reach of its `let`s.
pub fn outermost_in_file(code: Code<'_>) -> &Unit {
    code.eval
        .outers(code.unit)
        .take_while(|outer| outer.file == code.unit.file)
        .last()
        .unwrap_or(code.unit)
}

/// Whether all that `code` names is defined above `place`.
pub fn can_stand_above(code: Code, place: &Unit) -> bool {
    needs(code).all(|needed| code.eval.is_before(needed, place.id))
}

/// `moved` and what it needs from below `place`, in order, if all of them can be moved above that.
pub fn statements_to_move<'a>(
    eval: &'a Evaluation,
    moved: UnitId,
    place: &Unit,
) -> Option<Vec<&'a Unit>> {
    let mut found = vec![eval.unit(moved)?];
    let mut next = 0;
    while let Some(&unit) = found.get(next) {
        let is_block = matches!(
            unit.statement.stmt.kind,
            StmtKind::Let(..) | StmtKind::Defset(_)
        );
        if unit.id == place.id || unit.outer != place.outer || is_block || found.len() > MOST_MOVED
        {
            return None;
        }
        for needed in needs(Statement::of(eval, unit).code) {
            if !eval.is_before(needed, place.id) && found.iter().all(|known| known.id != needed) {
                found.push(eval.unit(needed)?);
            }
        }
        next += 1;
    }
    found.sort_by_key(|unit| eval.rank(unit.id));
    Some(found)
}

/// The statements that define the records, classes and global names in `code`.
fn needs(code: Code<'_>) -> impl Iterator<Item = UnitId> {
    code.names()
        .filter(|(_, fact)| fact.role != Role::Declares)
        .filter_map(move |(_, fact)| match fact.target {
            Target::Def(def) => Some(code.eval.def(def)?.unit()),
            Target::Class(_) | Target::Multiclass(_) | Target::Global(_) | Target::Alias(_) => {
                Some(declaration(code.eval, fact.target)?.unit.id)
            }
            _ => None,
        })
}
