//! Semantic colours: what each name turned out to be, and which text is inactive.

use td_eval::facts::{Role, Target};
use td_eval::{Evaluation, File, Unit};
use td_sema::{RootView, Statement};
use td_syntax::TextRange;

use crate::completion::NameKind;
use crate::reuse::Reuse;

/// What [`colours`] keeps of a file, by the version of each statement's evaluation and a digest of its text.
pub type KeptColours = Reuse<(u64, u64), Vec<Coloured>>;

/// A stretch of text with its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coloured {
    /// The text.
    pub range: TextRange,
    /// `None` for text that a directive has switched off, which may span lines.
    pub kind: Option<NameKind>,
    /// Whether the name is declared here.
    pub declares: bool,
}

/// The colour of a name that means this.
pub fn kind_of(target: Target) -> NameKind {
    match target {
        Target::Def(_) | Target::OwnDef(_) => NameKind::Record,
        Target::Class(_) => NameKind::Class,
        Target::Multiclass(_) => NameKind::Multiclass,
        Target::Global(_) | Target::Local(_) => NameKind::Variable,
        Target::Alias(_) => NameKind::Type,
        Target::Param(..) => NameKind::Argument,
        Target::Field(..) => NameKind::Field,
    }
}

/// In order, and without overlaps.
pub fn colours(
    view: &RootView,
    file: File,
    range: TextRange,
    kept: &mut KeptColours,
) -> Vec<Coloured> {
    let eval = view.evaluated_through(file, range.end());
    let inactive = view.db.regions(&eval.walk().variant_of(file)).inactive;
    let mut all: Vec<_> = inactive
        .iter()
        .map(|&range| Coloured {
            range,
            kind: None,
            declares: false,
        })
        .collect();
    let has_formats = eval.name(td_mlir::format::FORMAT_FIELD).is_some();
    for unit in eval
        .units_in(file)
        .filter(|unit| unit.range().intersect(range).is_some())
    {
        let text = td_eval::digest(&unit.statement.text(unit.statement.stmt.span));
        let own = kept.part((eval.version_of(unit.id), text), || {
            of_unit(&eval, unit, has_formats)
        });
        all.extend(own.iter().map(|own| Coloured {
            range: own.range + unit.offset,
            ..*own
        }));
    }
    kept.finish();
    all.retain(|coloured| coloured.range.intersect(range).is_some());
    all.sort_by_key(|coloured| coloured.range.start());
    all.dedup_by(|later, earlier| later.range.start() < earlier.range.end());
    all
}

/// The colours of a top-level statement, from its start.
fn of_unit(eval: &Evaluation, unit: &Unit, has_formats: bool) -> Vec<Coloured> {
    let mut all = Vec::new();
    let mut add = |range: TextRange, kind: NameKind, declares: bool| {
        all.push(Coloured {
            range: range - unit.offset,
            kind: Some(kind),
            declares,
        })
    };
    let whole = Statement::of(eval, unit);
    for (name, fact) in whole.code.names() {
        add(
            name.range(),
            kind_of(fact.target),
            fact.role == Role::Declares,
        );
    }
    // The place of these names says what they are: those of defs, and the fields of outer `let`s.
    for statement in whole.descendants() {
        if has_formats {
            for (range, kind) in crate::dialect::formats::colours(statement) {
                add(range, kind, false);
            }
        }
        if let (Some(_), Some(name)) = (statement.syntax.as_def(), statement.syntax.name()) {
            add(whole.code.part(name).range(), NameKind::Record, true);
        }
        for field in statement
            .syntax
            .let_items()
            .iter()
            .filter_map(|item| item.field)
        {
            add(whole.code.part(field).range(), NameKind::Field, false);
        }
    }
    all.sort_by_key(|coloured| coloured.range.start());
    all
}
