//! The parents and the heirs of classes and records.

use td_eval::facts::Target;
use td_eval::{Class, Evaluation, File, Record, RecordKind};
use td_sema::{Analysis, Subject, token_at};
use td_syntax::TextSize;

use super::{WorkspaceSymbol, of_class, of_record};
use crate::completion::NameKind;

/// How many records a class lists.
const MOST_SUBTYPES: usize = 2000;

/// The class or record at a cursor, as the start of a type hierarchy.
pub fn hierarchy_item(
    analysis: &Analysis,
    file: File,
    offset: TextSize,
) -> Option<WorkspaceSymbol> {
    let eval = &*analysis.snapshot;
    match Subject::at(eval, file, &token_at(&analysis.tree(file), offset)?, offset)?.0 {
        Subject::Name(_, _, Target::Class(class)) => of_class(eval.class_named(class)?),
        Subject::Name(_, _, Target::Def(def)) => of_record(eval.def(def)?),
        Subject::DefiningStatement(statement) => of_record(*statement.records().first()?),
        _ => None,
    }
}

/// The parents of the class or record of this name.
pub fn supertypes(eval: &Evaluation, name: &str, kind: NameKind) -> Vec<WorkspaceSymbol> {
    let parents = if kind == NameKind::Class {
        eval.class(name).map(Class::parents)
    } else {
        eval.record(name).map(Record::parents)
    };
    parents
        .unwrap_or_default()
        .iter()
        .filter_map(|&parent| of_class(eval.class_named(parent)?))
        .collect()
}

/// The classes, and then the named records, that have this class as a parent.
pub fn subtypes(eval: &Evaluation, name: &str, kind: NameKind) -> Vec<WorkspaceSymbol> {
    let Some(parent) = eval
        .class(name)
        .filter(|_| kind == NameKind::Class)
        .map(Class::id)
    else {
        return Vec::new();
    };
    let classes = eval
        .classes()
        .filter(|class| class.parents().contains(&parent));
    let records = eval
        .records()
        .filter(|record| record.kind() == RecordKind::Named && record.parents().contains(&parent));
    classes
        .filter_map(of_class)
        .chain(records.take(MOST_SUBTYPES).filter_map(of_record))
        .collect()
}
