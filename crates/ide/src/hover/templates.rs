//! The hover of a class or a multiclass.

use td_eval::{Class, Signature};
use td_sema::words::{counted, joined};
use td_sema::{Analysis, Statement};

use super::{comment, place, records};
use crate::doc::{Block, Doc, code, text};
use crate::render;

/// How many of a class's fields and ancestors, and of a multiclass's defs, are listed.
const MOST_FIELDS: usize = 24;
const MOST_ANCESTORS: usize = 12;
const MOST_DEFS: usize = 30;

fn heading<'a>(
    analysis: &'a Analysis,
    doc: &mut Doc,
    signature: &Signature,
) -> Option<Statement<'a>> {
    let statement = Statement::around(&analysis.snapshot, signature.site)?;
    doc.push(Block::Source(records::with_parents(
        render::signature(&analysis.snapshot, signature),
        &records::parents(statement),
    )));
    doc.push(comment(analysis, statement.heading()));
    Some(statement)
}

pub(super) fn class(analysis: &Analysis, doc: &mut Doc, class: Class) {
    let eval = class.eval();
    let Some(statement) = heading(analysis, doc, class.signature) else {
        return;
    };
    let own = class
        .fields()
        .filter(|(field, _)| field.owner == Some(class.id()));
    let own: Vec<_> = own
        .map(|(field, _)| format!("{} {}", eval.type_name(field.ty), eval.text(field.name)))
        .collect();
    doc.push(Block::Source(render::wrapped(own.into_iter(), MOST_FIELDS)));
    let mut lines = Vec::new();
    if class.ancestors().len() > class.parents().len() {
        let nearest = class.ancestors().iter().rev().take(MOST_ANCESTORS);
        lines.push(vec![
            text("derives from "),
            code(joined(nearest.map(|&ancestor| eval.text(ancestor.name())))),
        ]);
    }
    let records = counted(eval.derived_from(&class.name()).count(), "record");
    lines.push(vec![
        text(format!("{records}; defined at ")),
        place(statement.heading()),
    ]);
    doc.push(Block::Lines(lines));
}

pub(super) fn multiclass(analysis: &Analysis, doc: &mut Doc, multiclass: &Signature) {
    let Some(statement) = heading(analysis, doc, multiclass) else {
        return;
    };
    let mut defs = Vec::new();
    for inner in statement.descendants() {
        if let Some(name) = inner.record_name() {
            defs.push(format!(
                "{} {}",
                inner.keyword(),
                name.code.one_line(render::PART_WIDTH)
            ));
        }
    }
    doc.push(Block::Source(render::wrapped(defs.into_iter(), MOST_DEFS)));
    let uses = counted(
        analysis.snapshot.calls_of(multiclass.template()).count(),
        "use",
    );
    doc.push(Block::Lines(vec![vec![
        text(format!("{uses}; defined at ")),
        place(statement.heading()),
    ]]));
}
