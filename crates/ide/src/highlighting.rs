//! Semantic colours: what each name turned out to be, and which text is inactive.

use td_eval::File;
use td_eval::facts::{Role, Target};
use td_sema::{RootView, Statement};
use td_syntax::TextRange;

use crate::completion::Kind;

/// A stretch of text with its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coloured {
    /// The text.
    pub range: TextRange,
    /// `None` for text that a directive has switched off, which may span lines.
    pub kind: Option<Kind>,
    /// Whether the name is declared here.
    pub declares: bool,
}

/// The colour of a name that means this.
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
pub fn colours(view: &RootView, file: File, range: TextRange) -> Vec<Coloured> {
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
    let mut add = |range: TextRange, kind: Kind, declares: bool| {
        all.push(Coloured {
            range,
            kind: Some(kind),
            declares,
        })
    };
    for unit in eval
        .units_in(file)
        .filter(|unit| unit.range().intersect(range).is_some())
    {
        let whole = Statement::of(&eval, unit);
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
                add(whole.code.part(name).range(), Kind::Record, true);
            }
            for field in statement
                .syntax
                .let_items()
                .iter()
                .filter_map(|item| item.field)
            {
                add(whole.code.part(field).range(), Kind::Field, false);
            }
        }
    }
    all.retain(|coloured| coloured.range.intersect(range).is_some());
    all.sort_by_key(|coloured| coloured.range.start());
    all.dedup_by(|later, earlier| later.range.start() < earlier.range.end());
    all
}
