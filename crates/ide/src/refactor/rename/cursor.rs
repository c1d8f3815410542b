//! What a rename at the cursor is about.

use td_eval::facts::{Target, ValueFact};
use td_eval::hir::Span;
use td_eval::{Evaluation, File, Location, Record, Site, Taken, Unit, UnitId};
use td_syntax::{SyntaxKind, SyntaxToken, TextRange, TextSize};

use super::Kind;
use super::declared::letters;
use super::records::{Lookup, moved};
use super::spelling::{Spelling, named_by, pieces_of, placed};
use crate::Analysis;
use crate::definition::{declaration, outer_let_targets};
use crate::refactor::proof::Refused;
use crate::subject::Subject;

/// How many of the records that a `!cast` finds are tried.
const CAST_TARGETS: usize = 100;

#[derive(Clone, Debug)]
pub struct Renamable {
    pub name: String,
    /// The letters at the cursor that will change: in `t2ORNri`, either `t2ORN` or `ri`.
    pub range: TextRange,
    pub(super) kind: Kind,
    /// The place that every other one is tied to.
    pub(super) seed: Location,
}

type Found = (Kind, TextRange, Location);

pub fn prepare(a: &mut Analysis, file: File, offset: TextSize) -> Result<Renamable, Refused> {
    a.session.run(a.db)?;
    let (kind, range, seed): Found = found_at(a, file, offset)?;
    if td_project::is_installed(a.db, seed.file) {
        let path: std::path::Display = a.db.path(seed.file).display();
        return Err(Refused::Because(format!("it is defined in {path}, which belongs to an installed LLVM")));
    }
    Ok(Renamable { name: a.db.text(file).as_str()[range].to_owned(), range, kind, seed })
}

fn refused(reason: &str) -> Refused {
    Refused::Because(reason.to_owned())
}

fn found_at(a: &mut Analysis, file: File, offset: TextSize) -> Result<Found, Refused> {
    let nothing = || -> Refused { refused("there is no class, multiclass, def, field, variable or operand here") };
    let computed =
        || -> Refused { refused("this part of the name is computed; rename a part that a def or defm spells") };
    let (subject, range): (Subject, TextRange) = a.subject(file, offset)?.ok_or_else(nothing)?;
    let here: Location = Location { file, range };
    match subject {
        Subject::Name(site, ..) if a.session.source(site) == "NAME" => {
            Err(refused("`NAME` is built in; rename the def or defm that it stands for"))
        }
        Subject::Name(_, _, Target::Def(def)) => {
            let record: Record = a.session.val(def).as_record().ok_or_else(nothing)?;
            piece_at(record, range, range - range.start(), offset).ok_or_else(computed)
        }
        Subject::Name(_, _, Target::OwnDef(site)) => {
            Ok((Kind::Record, range, letters(a.session, site).ok_or_else(nothing)?))
        }
        Subject::Name(site, _, target) => declared(a.session, site, target).ok_or_else(nothing),
        Subject::OuterLet(site) => {
            let first: Option<Target> = outer_let_targets(a.session, site).into_iter().next();
            first.and_then(|target| declared(a.session, site, target)).ok_or_else(nothing)
        }
        Subject::Operand(_, name) => {
            let range: TextRange = TextRange::new(range.end() - TextSize::of(&name), range.end());
            Ok((Kind::Member, range, Location { file, range }))
        }
        Subject::Maker(_) => own_piece(a, here).ok_or_else(nothing),
        Subject::Cast(unit, fact) => through_cast(a.session, unit, fact, here, offset).ok_or_else(|| {
            refused("this is not a whole piece of the name of any def or defm; rename at the def that it finds")
        }),
        _ => Err(nothing()),
    }
}

fn declared(session: &Evaluation, site: Site, target: Target) -> Option<Found> {
    let kind: Kind = match target {
        Target::Class(_) => Kind::Class,
        Target::Multiclass(_) => Kind::Multiclass,
        Target::Alias(_) => Kind::Type,
        Target::Global(_) => Kind::Global,
        Target::Param(..) => Kind::Param,
        Target::Field(..) => Kind::Member,
        _ => Kind::Local,
    };
    Some((kind, letters(session, site)?.range, session.locate(declaration(session, target)?)?))
}

/// A word or a string in the name of a def or defm.
fn own_piece(a: &Analysis, here: Location) -> Option<Found> {
    let token: SyntaxToken = a.token_at(here.file, here.range.start() + here.range.len().min(1.into()))?;
    let piece: Location = letters(a.session, a.session.site_of(here)?)?;
    let is_plain: bool = matches!(token.kind(), SyntaxKind::Ident | SyntaxKind::String) && !token.text().contains('\\');
    named_by(a.session, piece).filter(|_| is_plain && !piece.range.is_empty())?;
    Some((Kind::Record, piece.range, piece))
}

/// The piece of a record's name at `offset`, where the source at `written` spells `part` of that name.
fn piece_at(record: Record, written: TextRange, part: TextRange, offset: TextSize) -> Option<Found> {
    let pieces = pieces_of(record).into_iter().filter(|&(place, _)| named_by(record.session(), place).is_some());
    let here = pieces.filter_map(|(place, own)| Some((Kind::Record, moved(own, part, written)?, place)));
    let distance = |&(_, range, _): &Found| -> u32 {
        u32::from(range.start())
            .saturating_sub(offset.into())
            .max((u32::from(offset) + 1).saturating_sub(range.end().into()))
    };
    here.filter(|(_, range, _)| !range.is_empty()).min_by_key(distance)
}

fn through_cast(
    session: &mut td_eval::Snapshot,
    unit: UnitId,
    fact: ValueFact,
    here: Location,
    offset: TextSize,
) -> Option<Found> {
    let taken: Taken = session.values_taken(unit, fact, CAST_TARGETS);
    let own: &Unit = session.unit(unit)?;
    let token: Span = session.site_of(here)?.span;
    let written: Location = letters(session, own.site(token))?;
    let spellings: Vec<Spelling> = Lookup::of(session, own, &fact)?.spellings(session);
    taken.values.iter().filter_map(|&(value, _)| session.val(value).as_record()).find_map(|record| {
        let parts = spellings.iter().flat_map(|spelling| placed(spelling, &record.name()));
        parts.filter(|&(place, _)| place == written).find_map(|(_, part)| piece_at(record, written.range, part, offset))
    })
}
