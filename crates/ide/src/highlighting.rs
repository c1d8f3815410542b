//! Semantic colours: what each name turned out to be, and which text is inactive.

use td_eval::facts::{Role, Target};
use td_eval::hir::{Span, Stmt, StmtKind};
use td_eval::{File, Interrupted};
use td_syntax::TextRange;

use crate::Analysis;
use crate::completion::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coloured {
    pub range: TextRange,
    /// `None` for text that a directive has switched off, which may span lines.
    pub kind: Option<Kind>,
    pub declares: bool,
}

pub fn kind_of(target: Target) -> Kind {
    match target {
        Target::Def(_) | Target::OwnDef(_) => Kind::Record,
        Target::Class(_) => Kind::Class,
        Target::Multiclass(_) => Kind::Multiclass,
        Target::Global(_) | Target::Local(_) => Kind::Variable,
        Target::Alias(_) => Kind::Type,
        Target::Param(..) => Kind::Argument,
        Target::Field(..) => Kind::Field,
    }
}

/// In order, and without overlaps.
pub fn colours(a: &mut Analysis, file: File, range: TextRange) -> Result<Vec<Coloured>, Interrupted> {
    a.session.run_through(a.db, file, range.end())?;
    let inactive: Vec<TextRange> = a.db.regions(&a.variant(file)).inactive;
    let mut all: Vec<Coloured> =
        inactive.iter().map(|&range| Coloured { range, kind: None, declares: false }).collect();
    for unit in a.session.units_in(file).filter(|unit| unit.range().intersect(range).is_some()) {
        let mut add = |span: Span, kind: Kind, declares: bool| {
            all.push(Coloured { range: unit.locate(span).range, kind: Some(kind), declares })
        };
        a.session
            .facts(unit.id)
            .names
            .iter()
            .for_each(|fact| add(Span::token(fact.token), kind_of(fact.target), fact.role == Role::Declares));
        by_position(&unit.statement.stmt, &mut add);
    }
    all.retain(|coloured| coloured.range.intersect(range).is_some());
    all.sort_by_key(|coloured| coloured.range.start());
    all.dedup_by(|later, earlier| later.range.start() < earlier.range.end());
    Ok(all)
}

/// The names whose place says what they are: those of defs, and the fields of outer `let`s.
fn by_position(stmt: &Stmt, add: &mut dyn FnMut(Span, Kind, bool)) {
    match &stmt.kind {
        StmtKind::Def(_) | StmtKind::Defm(_) => stmt.name().into_iter().for_each(|name| add(name, Kind::Record, true)),
        StmtKind::Let(items, _) => {
            items.iter().filter_map(|item| item.field).for_each(|field| add(field, Kind::Field, false))
        }
        _ => {}
    }
    stmt.nested().for_each(|inner| by_position(inner, add));
}
