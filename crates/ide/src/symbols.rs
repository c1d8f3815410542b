//! Finding things by name, and by their place in the class hierarchy.

use td_eval::facts::Target;
use td_eval::{Class, Database, Evaluation, File, Interrupted, Location, Record, RecordKind, Site};
use td_syntax::{SyntaxKind, TextRange, TextSize, Token};

use crate::completion::{Kind, fit_of_name};
use crate::source::name_site;
use crate::subject::{Subject, records_made_by};
use crate::{Analysis, Workspace};

const MOST: usize = 200;
/// A shorter query is in nearly every file, and is only looked for in the loaded roots.
const SHORTEST_TEXT_QUERY: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    pub place: Location,
    /// Its parents.
    pub detail: String,
}

fn symbol(
    session: &Evaluation,
    name: td_eval::Value,
    kind: Kind,
    site: Site,
    parents: &[td_eval::Value],
) -> Option<Symbol> {
    let detail: String = parents.iter().map(|&parent| session.text(parent)).collect::<Vec<_>>().join(", ");
    Some(Symbol { name: session.text(name).into_owned(), kind, place: session.locate(site)?, detail })
}

fn of_class(session: &Evaluation, class: Class) -> Option<Symbol> {
    symbol(session, class.signature.name, Kind::Class, class.signature.site, session.class_parents(class))
}

/// A record stands at its outermost `defm`, which is what tells it from the others of its `def`.
fn of_record(record: Record) -> Option<Symbol> {
    let found: Symbol = symbol(
        record.session(),
        td_eval::Value::NONE,
        Kind::Record,
        name_site(record.session(), record.origin().site),
        record.parents(),
    )?;
    Some(Symbol { name: record.name().into_owned(), ..found })
}

/// The best matches in the loaded roots, pasted and anonymous names included, and among the
/// declarations that the other files spell.
pub fn search(workspace: &mut Workspace, query: &str) -> Result<Vec<Symbol>, Interrupted> {
    let mut found: Vec<Symbol> = workspace
        .each_loaded(|a| in_root(a, query))
        .into_iter()
        .collect::<Result<Vec<Vec<Symbol>>, Interrupted>>()?
        .concat();
    if query.len() >= SHORTEST_TEXT_QUERY {
        let files = crate::interim(workspace.db(), |db| workspace.project().files_around(db, None).to_vec())?;
        for file in files {
            workspace.check_interrupt()?;
            found.extend(spelled_in(workspace.db(), file, query));
        }
    }
    found.sort_by_key(|symbol| (fit_of_name(query, &symbol.name), symbol.name.len()));
    let mut seen: rustc_hash::FxHashSet<(String, Location)> = Default::default();
    Ok(found.into_iter().filter(|symbol| seen.insert((symbol.name.clone(), symbol.place))).take(MOST).collect())
}

fn in_root(a: &mut Analysis, query: &str) -> Result<Vec<Symbol>, Interrupted> {
    a.session.run(a.db)?;
    let session: &Evaluation = a.session;
    let matches = |name: td_eval::Value| -> bool { fit_of_name(query, &session.text(name)).is_some() };
    let named = session.records().filter(|record| record.kind() == RecordKind::Named);
    let mut records: Vec<((u8, usize), Record)> =
        named.filter_map(|record| Some(((fit_of_name(query, &record.name())?, record.name().len()), record))).collect();
    records.sort_by_key(|&(key, _)| key);
    let records = session
        .record(query)
        .into_iter()
        .chain(records.into_iter().take(MOST).map(|(_, record)| record))
        .map(of_record);
    let classes = session.classes().filter(|class| matches(class.signature.name)).map(|class| of_class(session, class));
    let multiclasses = session.multiclasses().map(|multiclass| (multiclass.name, Kind::Multiclass, multiclass.site));
    let others = multiclasses
        .chain(session.globals().map(|global| (global.name, Kind::Variable, global.site)))
        .filter(|&(name, ..)| matches(name));
    Ok(records
        .chain(classes)
        .chain(others.map(|(name, kind, site)| symbol(session, name, kind, site, &[])))
        .flatten()
        .collect())
}

/// The declarations at the margin whose names hold `query`.
fn spelled_in(db: &Database, file: File, query: &str) -> Vec<Symbol> {
    let text: std::sync::Arc<td_eval::Text> = file.skim(db).unwrap_or_default();
    let declared_on = |line: TextRange| -> Option<Symbol> {
        let mut tokens = td_syntax::tokens(&text.as_str()[line]).filter(|token| !token.kind.is_trivia());
        let (keyword, name): (Token, Token) =
            (tokens.next().filter(|first| first.range.start() == 0.into())?, tokens.next()?);
        let kind: Kind = match (keyword.kind, name.kind) {
            (SyntaxKind::ClassKw, SyntaxKind::Ident) => Kind::Class,
            (SyntaxKind::MulticlassKw, SyntaxKind::Ident) => Kind::Multiclass,
            (SyntaxKind::DefKw | SyntaxKind::DefmKw, SyntaxKind::Ident) => Kind::Record,
            _ => return None,
        };
        let place: Location = Location { file, range: name.range + line.start() };
        Some(Symbol { name: text.as_str()[place.range].to_owned(), kind, place, detail: String::new() })
            .filter(|symbol| symbol.name.contains(query))
    };
    text.as_str()
        .match_indices(query)
        .filter_map(|(at, _)| declared_on(text.line(text.line_of(TextSize::new(at as u32)))))
        .take(MOST)
        .collect()
}

/// The class or record at a cursor, as the start of a type hierarchy.
pub fn hierarchy_item(a: &mut Analysis, file: File, offset: TextSize) -> Result<Option<Symbol>, Interrupted> {
    a.session.run(a.db)?;
    Ok(match a.subject(file, offset)? {
        Some((Subject::Name(_, _, Target::Class(name)), _)) => {
            a.session.class_named(name).and_then(|class| of_class(a.session, class))
        }
        Some((Subject::Name(_, _, Target::Def(def)), _)) => a.session.val(def).as_record().and_then(of_record),
        Some((Subject::Maker(statement), _)) => {
            records_made_by(a.session, statement).first().and_then(|&id| of_record(a.session.by_id(id)))
        }
        _ => None,
    })
}

pub fn supertypes(session: &Evaluation, name: &str, kind: Kind) -> Vec<Symbol> {
    let parents: Option<&[td_eval::Value]> = match kind {
        Kind::Class => session.class(name).map(|class| session.class_parents(class)),
        _ => session.record(name).map(Record::parents),
    };
    parents.unwrap_or_default().iter().filter_map(|&parent| of_class(session, session.class_named(parent)?)).collect()
}

/// The classes, and then the named records, that have this class as a parent.
pub fn subtypes(session: &Evaluation, class: &str, kind: Kind) -> Vec<Symbol> {
    let Some(name) = session.name(class).filter(|_| kind == Kind::Class) else { return Vec::new() };
    let classes = session
        .classes()
        .filter(|class| session.class_parents(*class).contains(&name))
        .map(|class| of_class(session, class));
    let records = session
        .records()
        .filter(|record| record.kind() == RecordKind::Named && record.parents().contains(&name))
        .map(of_record);
    classes.chain(records.take(10 * MOST)).flatten().collect()
}
