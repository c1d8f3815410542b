//! The hover of a class or a multiclass.

use td_eval::hir::{ClassRef, Stmt, StmtKind};
use td_eval::{Evaluation, Signature, Unit, Value};

use super::{comment, place, records};
use crate::doc::{Block, Doc, code, text};
use crate::source::one_line;
use crate::{Analysis, render};

fn heading(a: &Analysis, doc: &mut Doc, signature: &Signature) {
    let parents: Vec<String> = a.session.unit(signature.site.unit).map_or_else(Vec::new, |unit| {
        let written: &[ClassRef] = match &unit.statement.stmt.kind {
            StmtKind::Class(class) => &class.parents,
            StmtKind::Multiclass(multiclass) => &multiclass.parents,
            _ => &[],
        };
        records::parents(unit, written)
    });
    doc.push(Block::Source(records::with_parents(render::signature(a.session, signature), &parents)));
    doc.push(comment(a, signature.site));
}

pub(super) fn class(a: &Analysis, doc: &mut Doc, name: Value) {
    let session: &Evaluation = a.session;
    let Some(class) = session.class_named(name) else { return };
    heading(a, doc, &class.signature);
    let own = session.class_fields(class).filter(|(field, _)| field.owner == Some(name));
    let own: Vec<String> =
        own.map(|(field, _)| format!("{} {}", session.type_name(field.ty), session.text(field.name))).collect();
    doc.push(Block::Source(render::wrapped(own.into_iter(), 24)));
    let ancestors: Vec<String> =
        class.ancestors().iter().rev().take(12).map(|&ancestor| session.text(ancestor).into_owned()).collect();
    let lineage = (ancestors.len() > session.class_parents(class).len())
        .then(|| vec![text("derives from "), code(ancestors.join(", "))]);
    let derived: String = render::counted(session.derived_from(&session.text(name)).count(), "record");
    doc.push(Block::Lines(
        lineage
            .into_iter()
            .chain([vec![text(format!("{derived}; defined at ")), place(a, class.signature.site)]])
            .collect(),
    ));
}

pub(super) fn multiclass(a: &Analysis, doc: &mut Doc, name: Value) {
    let Some(multiclass) = a.session.multiclass(&a.session.text(name)) else { return };
    heading(a, doc, &multiclass);
    let mut made: Vec<String> = Vec::new();
    a.session.unit(multiclass.site.unit).into_iter().for_each(|unit| makers(unit, &unit.statement.stmt, &mut made));
    doc.push(Block::Source(render::wrapped(made.into_iter(), 30)));
    let uses: String = render::counted(a.session.calls_of(multiclass.template()).count(), "use");
    doc.push(Block::Lines(vec![vec![text(format!("{uses}; defined at ")), place(a, multiclass.site)]]));
}

/// The named defs and defms in a statement.
fn makers(unit: &Unit, stmt: &Stmt, found: &mut Vec<String>) {
    if let StmtKind::Def(def) | StmtKind::Defm(def) = &stmt.kind {
        found.extend(def.name.as_ref().map(|name| {
            format!("{} {}", unit.statement.word(stmt.span), one_line(unit.statement.text(name.span), 40))
        }));
    }
    stmt.nested().for_each(|inner| makers(unit, inner, found));
}
