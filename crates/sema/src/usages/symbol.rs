//! What a search is for, in terms that hold in every root.

use td_eval::facts::{Target, ValueFact};
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, File, Location, Record, Site};
use td_syntax::{TextRange, TextSize};

use super::Lookup;
use super::records::statement_named_by;
use crate::declarations::{declaration, outer_let_targets};
use crate::origin::spelling::{moved, pieces_of_name, placed};
use crate::{Analysis, Code, Expression, Statement, Subject, token_at};

/// How many of the records that a `!cast` finds are taken for what the cursor means.
const CAST_TARGETS: usize = 100;

/// What sort of thing a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A class.
    Class,
    /// A multiclass.
    Multiclass,
    /// A `deftype`.
    Type,
    /// A global `defvar` or a defset.
    Global,
    /// A template argument.
    Param,
    /// A local `defvar`, or the variable of a loop or an operator.
    Local,
    /// A field or a `$name`. An instruction's encoding ties the two by their names.
    Member,
    /// Letters in the name of a def or defm, and so in the name of each record that it makes.
    Piece,
    /// One record whose name is put together.
    Record,
    /// All the records of a statement.
    Statement,
    /// A macro of the preprocessor.
    Macro,
}

/// Something that has uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// What sort of thing it is.
    pub kind: SymbolKind,
    /// How it is spelled.
    pub name: String,
    /// The place that every other one is tied to: its declaration, if it has one.
    pub seed: Location,
}

/// A symbol that is spelled at a cursor.
#[derive(Clone, Debug)]
pub struct SpelledSymbol {
    /// The symbol.
    pub symbol: Symbol,
    /// Its letters there: in `t2ORNri`, either `t2ORN` or `ri`.
    pub range: TextRange,
}

impl SpelledSymbol {
    /// The piece of a def's or defm's name at `seed`, which the cursor spells at `range`.
    fn piece(analysis: &Analysis, seed: Location, range: TextRange) -> SpelledSymbol {
        let symbol = Symbol {
            kind: SymbolKind::Piece,
            name: analysis.text_at(seed).to_owned(),
            seed,
        };
        SpelledSymbol { symbol, range }
    }
}

/// Why no symbol is spelled at a cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoSymbol {
    /// There is no name.
    Nothing,
    /// It is `NAME`.
    BuiltIn,
    /// This part of a record's name is computed.
    Computed,
    /// It is in a `!cast`, and no whole piece of a name that the cast finds.
    PartOfCast,
}

fn subject_at<'a>(
    analysis: &'a Analysis,
    file: File,
    offset: TextSize,
) -> Option<(Subject<'a>, TextRange)> {
    Subject::at(
        &analysis.snapshot,
        file,
        &token_at(&analysis.tree(file), offset)?,
        offset,
    )
}

impl Symbol {
    /// The symbol whose letters the cursor is on, which is what a rename changes.
    pub fn spelled_at(
        analysis: &mut Analysis,
        file: File,
        offset: TextSize,
    ) -> Result<SpelledSymbol, NoSymbol> {
        let (subject, range) = subject_at(analysis, file, offset).ok_or(NoSymbol::Nothing)?;
        let eval = &*analysis.snapshot;
        let found = match subject {
            Subject::Name(name, ..) if name.text() == "NAME" => return Err(NoSymbol::BuiltIn),
            Subject::Name(_, _, Target::Def(def)) => {
                let record = eval.def(def).ok_or(NoSymbol::Nothing)?;
                let (seed, range) = piece_at(record, range, range - range.start(), offset)
                    .ok_or(NoSymbol::Computed)?;
                Some(SpelledSymbol::piece(analysis, seed, range))
            }
            Subject::Name(_, _, Target::OwnDef(site)) => Code::at(eval, site)
                .map(|name| SpelledSymbol::piece(analysis, name.letters(), range)),
            Subject::Name(name, _, target) => {
                Symbol::of(eval, target).map(|symbol| SpelledSymbol {
                    symbol,
                    range: name.letters().range,
                })
            }
            Subject::OuterLet(name) => outer_let_targets(name)
                .first()
                .and_then(|&target| Symbol::of(eval, target))
                .map(|symbol| SpelledSymbol { symbol, range }),
            Subject::Operand(_, name) => {
                let range = TextRange::new(range.end() - TextSize::of(name), range.end());
                Some(SpelledSymbol {
                    symbol: Symbol {
                        kind: SymbolKind::Member,
                        name: name.to_owned(),
                        seed: Location { file, range },
                    },
                    range,
                })
            }
            Subject::DefiningStatement(_) => own_piece(eval, Location { file, range })
                .map(|seed| SpelledSymbol::piece(analysis, seed, seed.range)),
            Subject::Cast(cast) => {
                let site = cast.code.site();
                let fact = cast.fact().ok_or(NoSymbol::Nothing)?;
                let (seed, range) =
                    through_cast(analysis, site, fact, Location { file, range }, offset)
                        .ok_or(NoSymbol::PartOfCast)?;
                Some(SpelledSymbol::piece(analysis, seed, range))
            }
            _ => None,
        };
        found.ok_or(NoSymbol::Nothing)
    }

    /// What the cursor refers to. That is the symbol whose letters it is on, but for a name that is
    /// put together from pieces, where it is the whole record. A cast can find several.
    pub fn referred_to_at(analysis: &mut Analysis, file: File, offset: TextSize) -> Vec<Symbol> {
        let spelled = Symbol::spelled_at(analysis, file, offset).ok();
        let Some((subject, range)) = subject_at(analysis, file, offset) else {
            return Vec::new();
        };
        let eval = &*analysis.snapshot;
        let is_whole_def = |found: &SpelledSymbol| {
            (range.len() == found.range.len()
                || analysis.text_at(Location { file, range }).trim_matches('"')
                    == found.symbol.name)
                && statement_named_by(eval, found.symbol.seed).is_some_and(|def| {
                    def.is_def() && def.is_top_level() && def.heading().tokens().len() == 1
                })
        };
        match (subject, spelled) {
            (Subject::Macro(name), _) => vec![Symbol {
                kind: SymbolKind::Macro,
                name,
                seed: Location { file, range },
            }],
            (Subject::Name(_, _, Target::Def(_)) | Subject::Cast(_), Some(found))
                if is_whole_def(&found) =>
            {
                vec![found.symbol]
            }
            (Subject::Cast(cast), _) => {
                let unit = cast.code.unit.id;
                let Some(fact) = cast.fact() else {
                    return Vec::new();
                };
                let taken = analysis.snapshot.values_taken(unit, fact, CAST_TARGETS);
                let eval = &*analysis.snapshot;
                let records = taken
                    .values
                    .iter()
                    .filter_map(|&(value, _)| eval.val(value).as_record());
                records
                    .filter_map(|record| Symbol::of(eval, Target::Def(record.def_id())))
                    .collect()
            }
            // It has no declaration, so this use stands for one.
            (Subject::Name(name, ..), _) if name.text() == "NAME" => {
                vec![Symbol {
                    kind: SymbolKind::Param,
                    name: name.text().to_owned(),
                    seed: name.location(),
                }]
            }
            (Subject::Name(_, _, target @ Target::Def(_)), _)
            | (Subject::Name(_, _, target), None) => Symbol::of(eval, target).into_iter().collect(),
            (_, Some(found)) => vec![found.symbol],
            (Subject::DefiningStatement(statement), None) => vec![Symbol::of_statement(statement)],
            _ => Vec::new(),
        }
    }

    /// The symbol that a name refers to.
    pub fn of(eval: &Evaluation, target: Target) -> Option<Symbol> {
        let declared = declaration(eval, target)?;
        let (kind, name) = match target {
            Target::Def(def) => (SymbolKind::Record, eval.def(def)?.name()),
            Target::OwnDef(_) => return Some(Symbol::of_statement(declared.statement())),
            Target::Class(class) => (SymbolKind::Class, eval.text(class.name())),
            Target::Multiclass(name) => (SymbolKind::Multiclass, eval.text(name)),
            Target::Alias(name) => (SymbolKind::Type, eval.text(name)),
            Target::Global(name) => (SymbolKind::Global, eval.text(name)),
            Target::Param(_, name) => (SymbolKind::Param, eval.text(name)),
            Target::Field(_, name) => (SymbolKind::Member, eval.text(name)),
            Target::Local(_) => (SymbolKind::Local, declared.text().into()),
        };
        Some(Symbol {
            kind,
            name: name.into_owned(),
            seed: declared.location(),
        })
    }

    fn of_statement(statement: Statement) -> Symbol {
        let heading = statement.heading();
        Symbol {
            kind: SymbolKind::Statement,
            name: heading.text().to_owned(),
            seed: heading.location(),
        }
    }

    /// Whether a token can be a use. An argument or a variable is seen only in its own statement,
    /// but for a `defvar` in an outer `let`.
    pub(super) fn can_reach(&self, eval: &Evaluation, place: Location) -> bool {
        if !matches!(self.kind, SymbolKind::Param | SymbolKind::Local) {
            return true;
        }
        let home = eval.unit_at(self.seed.file, self.seed.range.start());
        place.file == self.seed.file
            && home.is_some_and(|home| {
                home.range().contains_range(place.range)
                    || matches!(home.statement.stmt.kind, StmtKind::Defvar(_))
            })
    }
}

/// The letters of a word or a plain string in the name of a def or defm.
fn own_piece(eval: &Evaluation, token: Location) -> Option<Location> {
    let code = Code::inside(eval, token)?;
    let letters = code.letters();
    let is_plain = !code.text().contains('\\') && !letters.range.is_empty();
    (is_plain && statement_named_by(eval, letters).is_some()).then_some(letters)
}

/// The piece of a record's name at `offset`, where the source at `written` spells `part` of that
/// name. Returns where its def or defm has the piece, and where `written` has it.
fn piece_at(
    record: Record,
    written: TextRange,
    part: TextRange,
    offset: TextSize,
) -> Option<(Location, TextRange)> {
    let pieces = pieces_of_name(record)
        .into_iter()
        .filter(|&(place, _)| statement_named_by(record.eval(), place).is_some());
    let here = pieces.filter_map(|(place, own)| Some((place, moved(own, part, written)?)));
    let distance = |&(_, range): &(Location, TextRange)| {
        let offset = u32::from(offset);
        u32::from(range.start())
            .saturating_sub(offset)
            .max((offset + 1).saturating_sub(range.end().into()))
    };
    here.filter(|(_, range)| !range.is_empty())
        .min_by_key(distance)
}

/// The same for a cursor in the `token` of a cast.
fn through_cast(
    analysis: &mut Analysis,
    cast: Site,
    fact: ValueFact,
    token: Location,
    offset: TextSize,
) -> Option<(Location, TextRange)> {
    let taken = analysis
        .snapshot
        .values_taken(cast.unit, fact, CAST_TARGETS);
    let eval = &*analysis.snapshot;
    let written = Code::inside(eval, token)?.letters();
    let spellings = Lookup::of(Expression::at(eval, cast)?)?.spellings;
    taken
        .values
        .iter()
        .filter_map(|&(value, _)| eval.val(value).as_record())
        .find_map(|record| {
            let parts = spellings
                .iter()
                .flat_map(|spelling| placed(spelling, &record.name()));
            parts
                .filter(|&(place, _)| place == written)
                .find_map(|(_, part)| piece_at(record, written.range, part, offset))
        })
}
