//! References and highlights, with the uses of pasted names and those through `!cast`.

use rustc_hash::FxHashSet;
use td_eval::facts::{Role, Target, ValueFact};
use td_eval::hir::Span;
use td_eval::{Evaluation, File, Interrupted, Location, Op, Record, Site, Unit, Value, View};
use td_project::CutShort;
use td_syntax::{SyntaxKind, TextRange, TextSize, preprocess};

use crate::definition::{declaration, outer_let_targets, own_name};
use crate::source::statement_at;
use crate::subject::{Subject, is_record_cast, maker_at, operands_in, records_made_by};
use crate::workspace::Progress;
use crate::{Analysis, Workspace};

/// How many of a cast's values are looked at.
const CAST_VALUES: usize = 200_000;

/// What is searched for, in terms that hold in every root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A class, multiclass, field, argument, variable or type, by its declaration.
    Declared {
        name: String,
        place: Location,
    },
    /// The record of this name that the def at `place` makes.
    Record {
        name: String,
        place: Location,
    },
    /// Whatever the def or defm whose name is at `place` makes.
    Maker {
        place: Location,
    },
    /// A `$name` in the statement at `place`.
    Operand {
        name: String,
        place: Location,
    },
    Macro(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub place: Location,
    pub role: Role,
    /// `place` is a whole `!cast` that finds the record by a computed name.
    pub through_cast: bool,
}

/// The referents at a cursor. An outer `let` can set several fields, and a cast find several records.
pub fn referents(a: &mut Analysis, file: File, offset: TextSize) -> Result<Vec<Referent>, Interrupted> {
    a.session.run(a.db)?;
    let targets: Vec<Target> = match a.subject(file, offset)? {
        Some((Subject::Name(_, _, target), _)) => vec![target],
        Some((Subject::OuterLet(site), _)) => outer_let_targets(a.session, site),
        Some((Subject::Cast(unit, fact), _)) => {
            a.session.values_taken(unit, fact, 100).values.iter().map(|&(def, _)| Target::Def(def)).collect()
        }
        Some((Subject::Macro(name), _)) => return Ok(vec![Referent::Macro(name)]),
        Some((Subject::Maker(statement), _)) => return Ok(maker(a.session, statement).into_iter().collect()),
        Some((Subject::Operand(site, name), _)) => {
            return Ok(statement_at(a.session, site)
                .map(|(unit, stmt)| Referent::Operand { name, place: unit.locate(stmt.span) })
                .into_iter()
                .collect());
        }
        _ => Vec::new(),
    };
    Ok(targets.into_iter().filter_map(|target| referent(a.session, target)).collect())
}

fn maker(session: &Evaluation, statement: Site) -> Option<Referent> {
    session.locate(own_name(session, statement)).map(|place| Referent::Maker { place })
}

pub fn referent(session: &Evaluation, target: Target) -> Option<Referent> {
    let place: Location = session.locate(declaration(session, target)?)?;
    Some(match target {
        Target::Def(def) => Referent::Record { name: session.val(def).as_record()?.name().into_owned(), place },
        Target::OwnDef(_) => Referent::Maker { place },
        Target::Local(site) => Referent::Declared { name: session.source(site).to_owned(), place },
        Target::Class(name)
        | Target::Multiclass(name)
        | Target::Global(name)
        | Target::Alias(name)
        | Target::Param(_, name)
        | Target::Field(_, name) => Referent::Declared { name: session.text(name).into_owned(), place },
    })
}

/// The references in one file, in this root.
pub fn highlights(a: &mut Analysis, file: File, offset: TextSize) -> Result<Vec<Reference>, Interrupted> {
    let mut found: Vec<Reference> = Vec::new();
    for referent in referents(a, file, offset)? {
        found.extend(search(a, &referent, &|other| other == file)?);
    }
    Ok(tidy(a.db, found))
}

/// The references in every root that includes the declaration, and why some roots may be missing.
pub fn references(
    workspace: &mut Workspace,
    file: File,
    offset: TextSize,
    progress: Progress,
) -> Result<(Vec<Reference>, Option<CutShort>), Interrupted> {
    let referents: Vec<Referent> = referents(&mut workspace.analysis(file), file, offset)?;
    let search_all = |a: &mut Analysis| -> Result<Vec<Reference>, Interrupted> {
        referents
            .iter()
            .map(|referent| search(a, referent, &|_| true))
            .collect::<Result<Vec<Vec<Reference>>, Interrupted>>()
            .map(|found| found.concat())
    };
    let mut found: Vec<Reference> = search_all(&mut workspace.analysis(file))?;
    let mut homes: Vec<(File, Option<&str>)> =
        referents.iter().filter_map(|referent| reach(&workspace.analysis(file), referent)).collect();
    homes.dedup();
    let mut cut_short = None;
    for (home, word) in homes {
        let search = workspace.other_roots_with(file, &[home], word)?;
        let roots: Vec<td_eval::Root> = search.roots.into_iter().map(|choice| choice.root).collect();
        found.extend(workspace.in_roots(&roots, progress, search_all)?.concat());
        cut_short = cut_short.or(search.cut_short);
    }
    Ok((tidy(workspace.db(), found), cut_short))
}

/// If other roots can hold references: the file that they must include, and a word that they must spell.
fn reach<'r>(a: &Analysis, referent: &'r Referent) -> Option<(File, Option<&'r str>)> {
    match referent {
        Referent::Declared { name, place } => {
            let site: Site = a.session.site_of(*place)?;
            let is_local: bool =
                matches!(a.session.facts(site.unit).name_at(site.span.start)?.target, Target::Local(_));
            (!is_local).then_some((place.file, Some(name)))
        }
        Referent::Record { place, .. } | Referent::Maker { place } => Some((place.file, None)),
        Referent::Operand { .. } | Referent::Macro(_) => None,
    }
}

fn tidy(db: &td_eval::Database, mut found: Vec<Reference>) -> Vec<Reference> {
    found.sort_by_key(|reference| (db.path(reference.place.file), reference.place.range.start()));
    found.dedup_by_key(|reference| reference.place);
    found
}

/// The references in one root, in the files that `wanted` picks.
pub fn search(
    a: &mut Analysis,
    referent: &Referent,
    wanted: &dyn Fn(File) -> bool,
) -> Result<Vec<Reference>, Interrupted> {
    a.session.run(a.db)?;
    let made_at = |session: &Evaluation, place: Location| -> Option<Vec<Value>> {
        let Subject::Maker(statement) = maker_at(session, session.site_of(place)?)? else { return None };
        Some(records_made_by(session, statement).into_iter().map(|id| session.by_id(id).def().value).collect())
    };
    let (defs, place): (Vec<Value>, Location) = match referent {
        Referent::Declared { name, place } => return Ok(declared(a.session, name, *place, wanted)),
        Referent::Operand { name, place } => return Ok(operand(a, name, *place)),
        Referent::Macro(name) => return Ok(macro_uses(a, name, wanted)),
        Referent::Maker { place } => (made_at(a.session, *place).unwrap_or_default(), *place),
        Referent::Record { name, place } => {
            let def: Option<Value> = a.session.record(name).map(|record| record.def().value);
            (
                def.filter(|&def| self::referent(a.session, Target::Def(def)).as_ref() == Some(referent))
                    .into_iter()
                    .collect(),
                *place,
            )
        }
    };
    let mut found: Vec<Reference> = records(a.session, &defs, place, wanted);
    found.extend(casts(a.session, &defs, wanted)?);
    found.extend(wanted(place.file).then_some(Reference { place, role: Role::Declares, through_cast: false }));
    Ok(found)
}

fn declared(session: &Evaluation, name: &str, place: Location, wanted: &dyn Fn(File) -> bool) -> Vec<Reference> {
    let mut verdicts: rustc_hash::FxHashMap<Target, bool> = Default::default();
    let mut is_it = |site: Site, target: Target| -> bool {
        session.source(site) == name
            && *verdicts
                .entry(target)
                .or_insert_with(|| declaration(session, target).and_then(|site| session.locate(site)) == Some(place))
    };
    let mut found: Vec<(Site, Role)> = Vec::new();
    for unit in session.units() {
        let facts: &td_eval::facts::Facts = session.facts(unit.id);
        let own = facts
            .names
            .iter()
            .take_while(|_| wanted(unit.file))
            .map(|fact| (unit.site(Span::token(fact.token)), fact.role, fact.target));
        let all = own.chain(facts.outer_lets.iter().map(|&(site, target)| (site, Role::Sets, target)));
        found.extend(
            all.filter(|&(site, _, target)| !matches!(target, Target::Def(_)) && is_it(site, target))
                .map(|(site, role, _)| (site, role)),
        );
    }
    let located = found
        .into_iter()
        .filter_map(|(site, role)| Some(Reference { place: session.locate(site)?, role, through_cast: false }));
    located.filter(|reference| wanted(reference.place.file)).collect()
}

fn records(session: &Evaluation, defs: &[Value], place: Location, wanted: &dyn Fn(File) -> bool) -> Vec<Reference> {
    let defs: FxHashSet<Value> = defs.iter().copied().collect();
    let is_it = |target: Target| -> bool {
        match target {
            Target::Def(def) => defs.contains(&def),
            Target::OwnDef(site) => session.locate(site) == Some(place),
            _ => false,
        }
    };
    let in_unit = |unit: &Unit| -> Vec<Reference> {
        let names = session.facts(unit.id).names.iter().filter(|fact| is_it(fact.target));
        names
            .map(|fact| Reference {
                place: unit.locate(Span::token(fact.token)),
                role: Role::Reads,
                through_cast: false,
            })
            .collect()
    };
    session.units().filter(|unit| wanted(unit.file)).flat_map(in_unit).collect()
}

fn casts(
    session: &mut td_eval::Snapshot,
    defs: &[Value],
    wanted: &dyn Fn(File) -> bool,
) -> Result<Vec<Reference>, Interrupted> {
    let named: Vec<Record> = defs
        .iter()
        .filter_map(|&def| session.val(def).as_record())
        .filter(|record| record.name_value().is_some())
        .collect();
    let mut candidates: Vec<(Site, ValueFact)> = Vec::new();
    for unit in session.units().filter(|unit| !named.is_empty() && wanted(unit.file)) {
        let facts = session.facts(unit.id).values.iter().filter(|fact| is_record_cast(session, unit.id, fact));
        candidates.extend(
            facts
                .filter(|fact| named.iter().any(|&record| may_find(session, fact.value, record)))
                .map(|fact| (unit.site(fact.span), *fact)),
        );
    }
    let defs: FxHashSet<Value> = defs.iter().copied().collect();
    let mut found: Vec<Reference> = Vec::new();
    for (site, fact) in candidates {
        if session.values_taken(site.unit, fact, CAST_VALUES).values.iter().any(|(value, _)| defs.contains(value)) {
            found.extend(session.locate(site).map(|place| Reference { place, role: Role::Reads, through_cast: true }));
        }
        session.check_interrupt()?;
    }
    Ok(found)
}

/// Whether the record has the cast's class, and a name with the pieces that the cast spells.
fn may_find(session: &Evaluation, cast: Value, record: Record) -> bool {
    let View::Operation(_, &[name]) = session.val(cast).view() else { return cast == record.def().value };
    let (own, mut parts, mut from): (_, Vec<Value>, usize) = (record.name(), vec![name], 0);
    while let Some(part) = parts.pop() {
        match session.val(part).view() {
            View::Operation(Op::StrConcat, operands) => parts.extend(operands.iter().rev()),
            View::String { .. } => match own[from..].find(&*session.text(part)) {
                Some(at) => from += at + session.text(part).len(),
                None => return false,
            },
            _ => {}
        }
    }
    session.classes_of(session.val(cast).ty()).iter().all(|&class| record.ancestors().any(|ancestor| ancestor == class))
}

fn operand(a: &Analysis, name: &str, statement: Location) -> Vec<Reference> {
    let text: std::sync::Arc<td_eval::Text> = a.db.text(statement.file);
    let source: &str = &text.as_str()[statement.range];
    let tokens = td_syntax::tokens(source)
        .filter(|token| matches!(token.kind, SyntaxKind::DagName | SyntaxKind::String | SyntaxKind::Code));
    let ranges = tokens.flat_map(|token| {
        operands_in(&source[token.range])
            .filter(|&(_, found)| found == name)
            .map(move |(range, _)| range + token.range.start())
    });
    ranges
        .map(|range| Reference {
            place: Location { range: range + statement.range.start(), ..statement },
            role: Role::Reads,
            through_cast: false,
        })
        .collect()
}

fn macro_uses(a: &Analysis, name: &str, wanted: &dyn Fn(File) -> bool) -> Vec<Reference> {
    let mut found: Vec<Reference> = Vec::new();
    for inclusion in a
        .session
        .walk()
        .inclusions
        .iter()
        .filter(|inclusion| wanted(inclusion.variant.file) && inclusion.text.as_str().contains(name))
    {
        let text: &str = inclusion.text.as_str();
        let directives = td_syntax::tokens(text).filter(|token| token.kind == SyntaxKind::Directive);
        for directive in directives.filter_map(|token| preprocess::directive_at(text, token.range.start().into())) {
            let (range, defines): (TextRange, bool) =
                (directive.operand, directive.kind == preprocess::DirectiveKind::Define);
            let role: Role = if defines { Role::Declares } else { Role::Reads };
            found.extend((&text[range] == name).then_some(Reference {
                place: Location { file: inclusion.variant.file, range },
                role,
                through_cast: false,
            }));
        }
    }
    found
}
