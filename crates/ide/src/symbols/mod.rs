//! Finding things by name, and by their place in the class hierarchy.

mod hierarchy;

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use td_eval::{Class, Evaluation, Location, Record, RecordKind, Site};
use td_sema::declarations::{declared_names, outermost};
use td_sema::display::class_names;
use td_sema::{OrderedSet, RootView};
use td_syntax::SyntaxKind;

use crate::completion::{NameKind, NameMatch, fit_of_name};
use crate::{Workspace, dialect};
pub use hierarchy::{hierarchy_item, subtypes, supertypes};

/// How many matches a search gives.
const MOST_MATCHES: usize = 200;
/// For a name in IR or a flag, the roots of this many files are evaluated.
const MOST_FILES_EVALUATED: usize = 6;
/// A shorter query is in nearly every file, and is only looked for in the loaded roots.
const SHORTEST_TEXT_QUERY: usize = 3;

/// Something with a name and a place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorkspaceSymbol {
    /// Its whole name, which may be pasted together.
    pub name: String,
    /// What it is.
    pub kind: NameKind,
    /// Its name in the source.
    pub place: Location,
    /// Its parents.
    pub detail: String,
}

fn declared_at(
    eval: &Evaluation,
    name: Cow<str>,
    kind: NameKind,
    site: Site,
) -> Option<WorkspaceSymbol> {
    Some(WorkspaceSymbol {
        name: name.into_owned(),
        kind,
        place: eval.locate(site)?,
        detail: String::new(),
    })
}

fn of_class(class: Class) -> Option<WorkspaceSymbol> {
    let symbol = declared_at(
        class.eval(),
        class.name(),
        NameKind::Class,
        class.signature.site,
    )?;
    Some(WorkspaceSymbol {
        detail: class_names(class.eval(), class.parents()),
        ..symbol
    })
}

fn of_record(record: Record) -> Option<WorkspaceSymbol> {
    let symbol = declared_at(
        record.eval(),
        record.name(),
        NameKind::Record,
        outermost(record)?.site(),
    )?;
    Some(WorkspaceSymbol {
        detail: class_names(record.eval(), record.parents()),
        ..symbol
    })
}

/// The best matches in the loaded roots, pasted and anonymous names included, and among the
/// declarations that the other files spell.
pub fn search(workspace: &Workspace, query: &str) -> Vec<WorkspaceSymbol> {
    let db = workspace.db();
    let mut found: Vec<_> = db
        .loaded_roots()
        .iter()
        .flat_map(|root| in_root(&db.snapshot(root), query))
        .collect();
    if query.len() >= SHORTEST_TEXT_QUERY {
        found.extend(in_other_dialects(workspace, query));
        for &file in workspace.project().files_around(db, None) {
            for declared in declared_names(db, file, query) {
                let kind = match declared.kind {
                    SyntaxKind::Class => NameKind::Class,
                    SyntaxKind::Multiclass => NameKind::Multiclass,
                    SyntaxKind::Def | SyntaxKind::Defm => NameKind::Record,
                    _ => continue,
                };
                let place = Location {
                    file,
                    range: declared.range,
                };
                found.push(WorkspaceSymbol {
                    name: declared.name.to_string(),
                    kind,
                    place,
                    detail: String::new(),
                });
            }
        }
    }
    found.sort_by_cached_key(|symbol| {
        (
            fit_of_name(query.trim_start_matches('-'), &symbol.name),
            symbol.name.len(),
        )
    });
    let mut seen = FxHashSet::default();
    found
        .into_iter()
        .filter(|symbol| seen.insert((symbol.name.clone(), symbol.place)))
        .take(MOST_MATCHES)
        .collect()
}

/// What a query such as `comb.mux` or `loop-unroll` finds in the roots that are not loaded, and whose text has its last part in a string.
fn in_other_dialects(workspace: &Workspace, query: &str) -> Vec<WorkspaceSymbol> {
    let db = workspace.db();
    let project = workspace.project();
    let bare = query.trim_start_matches(['!', '#', '-']).to_lowercase();
    let (dialect, start) = match bare.split_once('.') {
        Some((dialect, mnemonic)) if !mnemonic.is_empty() => (
            dialect,
            format!("\"{}", mnemonic.rsplit('.').next().unwrap_or(mnemonic)),
        ),
        None if bare.contains('-') => ("pass<", bare.clone()),
        None => ("pass<", format!("Pass<\"{bare}")),
        _ => return Vec::new(),
    };
    let mut files: Vec<_> = project
        .files_around(db, None)
        .iter()
        .filter_map(|&file| {
            td_eval::checkpoint();
            let skimmed = file.skim(db).ok()?;
            let text = skimmed.as_str();
            let mentions = text
                .contains(&start)
                .then(|| text.to_lowercase().matches(dialect).count())?;
            (mentions > 0).then_some((std::cmp::Reverse(mentions), file))
        })
        .collect();
    files.sort_by_key(|&(mentions, _)| mentions);
    let roots: OrderedSet<_> = files
        .iter()
        .take(MOST_FILES_EVALUATED)
        .map(|&(_, file)| project.find_root(db, file).root)
        .collect();
    let roots: Vec<_> = roots
        .into_iter()
        .filter(|root| {
            dialect::is_dialect(&RootView {
                db,
                project,
                root: root.clone(),
            })
        })
        .collect();
    td_sema::in_roots(db, &roots, &|_, _, _| {}, |db, root| {
        by_alias(&db.snapshot(root), query)
    })
    .concat()
}

/// The ops, types, attributes and passes that users call by a name like the query.
fn by_alias(eval: &Evaluation, query: &str) -> Vec<WorkspaceSymbol> {
    let mut found = Vec::new();
    for record in td_mlir::Entity::all(eval)
        .map(|entity| entity.record)
        .chain(eval.derived_from(td_mlir::PASS))
    {
        let fits = |alias: &String| {
            fit_of_name(query.trim_start_matches('-'), alias).is_some()
                && *alias != record.name()
                && (record.is_a(td_mlir::PASS)
                    || fit_of_name(query, &record.name()).is_none_or(|fit| fit > NameMatch::Part))
        };
        if let Some(name) = dialect::aliases(record).into_iter().find(fits) {
            found.extend(of_record(record).map(|symbol| WorkspaceSymbol {
                name,
                detail: symbol.name,
                ..symbol
            }));
        }
    }
    found
}

fn in_root(eval: &Evaluation, query: &str) -> Vec<WorkspaceSymbol> {
    let named = eval
        .records()
        .filter(|record| record.kind() == RecordKind::Named);
    let mut records: Vec<_> = named
        .filter_map(|record| {
            Some((
                (fit_of_name(query, &record.name())?, record.name().len()),
                record,
            ))
        })
        .collect();
    records.sort_by_key(|&(key, _)| key);
    let best = records
        .into_iter()
        .take(MOST_MATCHES)
        .map(|(_, record)| record);
    let mut found: Vec<_> = eval
        .record(query)
        .into_iter()
        .chain(best)
        .filter_map(of_record)
        .collect();
    found.extend(
        eval.classes()
            .filter(|class| fit_of_name(query, &class.name()).is_some())
            .filter_map(of_class),
    );
    found.extend(by_alias(eval, query));
    let multiclasses = eval
        .multiclasses()
        .map(|multiclass| (multiclass.name, NameKind::Multiclass, multiclass.site));
    for (name, kind, site) in multiclasses.chain(
        eval.globals()
            .map(|global| (global.name, NameKind::Variable, global.site)),
    ) {
        if fit_of_name(query, &eval.text(name)).is_some() {
            found.extend(declared_at(eval, eval.text(name), kind, site));
        }
    }
    found
}
