//! What an anonymous record is, for a reader. Its number says nothing, and differs from root to root.

use td_eval::{Database, Holder, Record};
use td_sema::declarations::outermost;
use td_sema::display::{class_names, compact, label_within};
use td_sema::words::joined;
use td_sema::{Reach, Statement, place_label};
use td_syntax::text::one_line;

/// How long the text for one record may be, and how many of its fields may be in it.
const WIDTH: usize = 160;
const SKETCHED_FIELDS: usize = 3;

/// `SImmAsmOperand<7>`, `(add $a, $b) -> ADD [HasAdd]`, or else the def's parents.
pub fn identity(record: Record) -> String {
    if record.is_instance() {
        return label_within(record.def(), WIDTH);
    }
    if let Some(gist) = td_llvm::gist(record).or_else(|| td_mlir::gist(record)) {
        return one_line(&gist, WIDTH);
    }
    let is_literal = |def: &Statement| {
        def.is_def() && def.members().next().is_none() && def.code.reach() == Reach::Anywhere
    };
    match Statement::around(record.eval(), record.origin().site).filter(is_literal) {
        Some(def) if def.parents().len() > 0 => {
            one_line(&joined(def.parents().map(|call| call.code.text())), WIDTH)
        }
        _ => format!(
            "{} {}",
            class_names(record.eval(), record.parents()),
            sketch(Holder::Record(record))
        )
        .trim()
        .to_owned(),
    }
}

/// Its name, or if it is anonymous, what it is.
pub fn called(record: Record) -> String {
    if record.is_anonymous() {
        identity(record)
    } else {
        record.name().into_owned()
    }
}

/// The same, with the place before an anonymous def.
pub fn told(db: &Database, record: Record) -> String {
    let place = outermost(record).filter(|_| !record.is_instance());
    match place {
        Some(place) if record.is_anonymous() => {
            format!("{} {}", place_label(db, place.location()), identity(record))
        }
        _ => called(record),
    }
}

/// The start of a record's body.
pub(crate) fn sketch(holder: Holder) -> String {
    let mut body = String::new();
    for (field, val) in holder.fields().take(SKETCHED_FIELDS) {
        body += &format!(
            "{} = {}; ",
            holder.eval().text(field.name),
            one_line(&compact(val), WIDTH)
        );
    }
    if body.is_empty() {
        "{}".to_owned()
    } else {
        format!("{{ {} }}", one_line(&body, WIDTH))
    }
}
