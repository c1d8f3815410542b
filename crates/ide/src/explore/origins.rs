//! Where a name comes from, and what a `defm` made.

use serde::Serialize;
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, Link, Record, Site};
use td_sema::{Analysis, Call, Code, OrderedSet, Place, Statement};

/// How much of a statement is shown.
const LONGEST_HEAD: usize = 72;

/// One statement on the way to a name.
#[derive(Clone, Debug, Serialize)]
pub struct OriginStep {
    /// Where it is.
    pub place: Place,
    /// The statement without its body.
    pub head: String,
    /// The class or multiclass that it stands in.
    pub within: Option<String>,
}

/// For a record, its def and then each defm outwards. For anything else of the name, its declaration.
pub fn origins(analysis: &Analysis, name: &str) -> Vec<OriginStep> {
    let eval = &*analysis.snapshot;
    let mut found = Vec::new();
    let mut sites = Vec::new();
    if let Some(record) = eval.record(name) {
        sites.extend(record.origin().outwards().map(|link| link.site));
        if record.is_instance() {
            // An instance is written in a class, and made by whichever statement first needs it.
            if sites.iter().all(|site| site.unit != record.unit()) {
                sites.extend(
                    eval.unit(record.unit())
                        .map(|unit| Statement::of(eval, unit).code.site()),
                );
            }
            found.extend(
                Call::at(eval, sites.remove(0)).map(|call| origin(analysis, call.code, true)),
            );
        }
    }
    sites.extend(eval.class(name).map(|class| class.signature.site));
    sites.extend(eval.multiclass(name).map(|multiclass| multiclass.site));
    if let Some(name) = eval.name(name) {
        sites.extend(eval.global(name).map(|global| global.site));
        sites.extend(eval.alias(name).map(|(alias, _)| alias.site));
    }
    if sites.is_empty() && found.is_empty() {
        sites.extend(defms_named(eval, name).map(|defm| defm.code.site()));
    }
    for statement in sites
        .into_iter()
        .filter_map(|site| Statement::around(eval, site))
    {
        found.push(origin(
            analysis,
            head_of(statement),
            !statement.is_top_level(),
        ));
    }
    found
}

fn origin(analysis: &Analysis, head: Code, is_nested: bool) -> OriginStep {
    let outermost = Statement::of(head.eval, head.unit);
    let within = (is_nested && outermost.template().is_some())
        .then(|| format!("{} {}", outermost.keyword(), outermost.heading().text()));
    OriginStep {
        place: Place::of(analysis.db, head.location()),
        head: head.one_line(LONGEST_HEAD),
        within,
    }
}

/// A def up to its last parent, and a template up to its name.
fn head_of(statement: Statement<'_>) -> Code<'_> {
    let last = match statement.syntax.kind {
        StmtKind::Def(_) | StmtKind::Defm(_) => statement
            .parents()
            .next_back()
            .map_or(statement.heading(), |parent| parent.code),
        StmtKind::Class(_) | StmtKind::Multiclass(_) | StmtKind::Defset(_) => statement.heading(),
        _ => statement.code,
    };
    statement
        .code
        .part(statement.code.first().span.through(last.span))
}

/// The names of the multiclasses that one inherits from, directly or not, the last found first.
pub fn multiclass_ancestors(multiclass: Statement<'_>) -> Vec<&str> {
    let mut ancestors = OrderedSet::default();
    let mut pending = vec![multiclass];
    while let Some(heir) = pending.pop() {
        for parent in heir.parents() {
            if ancestors.insert(parent.name().text())
                && let Some(callee) = parent.callee()
            {
                pending.extend(Statement::around(heir.code.eval, callee.site));
            }
        }
    }
    ancestors.into_iter().rev().collect()
}

/// The top-level `defm`s that spell this name.
pub fn defms_named<'a>(eval: &'a Evaluation, name: &str) -> impl Iterator<Item = Statement<'a>> {
    let defms = eval
        .units()
        .filter(|unit| matches!(unit.statement.stmt.kind, StmtKind::Defm(_)));
    defms
        .filter(move |unit| unit.statement.declared_name() == Some(name))
        .map(|unit| Statement::of(eval, unit))
}

/// The records of the `defm` of this name. That may be a name that a loop or an outer `defm` puts
/// together, the name of one of its records, or a multiclass, which stands for every defm of it.
pub fn expansion<'a>(eval: &'a Evaluation, name: &str) -> Vec<Record<'a>> {
    let found: Vec<_> = defms_named(eval, name)
        .flat_map(Statement::records)
        .collect();
    if !found.is_empty() {
        return found;
    }
    let of_defms = eval
        .defs()
        .filter(|record| record.origin().link != Link::Def);
    if let Some(multiclass) = eval.multiclass(name) {
        return of_defms
            .filter(|record| {
                record
                    .origin()
                    .links()
                    .any(|link| link.site.unit == multiclass.site.unit)
            })
            .collect();
    }
    if let Some(record) = eval.record(name) {
        return eval
            .records_of(record.unit())
            .filter(|other| !other.is_instance() && other.origin().site == record.origin().site)
            .collect();
    }
    of_defms
        .filter(|record| {
            record.name().starts_with(name)
                && record
                    .origin()
                    .links()
                    .any(|link| may_be_named(eval, link.site, name))
        })
        .collect()
}

/// Whether the defm at a site can have had this name: one that is computed, or that ends it.
fn may_be_named(eval: &Evaluation, site: Site, name: &str) -> bool {
    let Some(defm) = Statement::around(eval, site)
        .filter(|statement| !statement.is_def() && statement.record_name().is_some())
    else {
        return false;
    };
    defm.syntax.name().is_none() || (!defm.is_top_level() && name.ends_with(defm.heading().text()))
}
