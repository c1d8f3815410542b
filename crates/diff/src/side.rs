//! One evaluation's records and classes, each with its digests.

use std::borrow::Cow;

use td_eval::anonymous::number_in;
use td_eval::{Class, Field, Holder, Record, RecordKind, Val, digest};

use crate::Item;
use crate::digest::{Digester, PartDigests};

pub(crate) struct DigestedItem<'a> {
    pub item: Item<'a>,
    pub name: Cow<'a, str>,
    /// The digest of its name without any anonymous number.
    pub label: u64,
    pub parts: PartDigests,
    /// Its place among the records, if that shows in generated code.
    pub rank: Option<usize>,
}

pub(crate) struct Side<'a> {
    pub classes: Vec<DigestedItem<'a>>,
    pub named: Vec<DigestedItem<'a>>,
    /// In the order of their numbers.
    pub anonymous: Vec<DigestedItem<'a>>,
}

impl<'a> Side<'a> {
    /// Some of an evaluation's records and classes.
    pub fn of(
        digester: &mut Digester<'a>,
        records: impl Iterator<Item = Record<'a>>,
        classes: impl Iterator<Item = Class<'a>>,
    ) -> Side<'a> {
        let in_back_end = td_llvm::roles::order_shows(digester.eval);
        let in_dialect = td_mlir::order_shows(digester.eval);
        let mut side = Side {
            classes: Vec::new(),
            named: Vec::new(),
            anonymous: Vec::new(),
        };
        for (rank, record) in records.enumerate() {
            td_eval::checkpoint();
            let name = record.name();
            let entry = DigestedItem {
                item: Item {
                    holder: Holder::Record(record),
                    is_anonymous: record.is_anonymous(),
                },
                label: if record.kind() == RecordKind::Named {
                    digester.masked(&name)
                } else {
                    0
                },
                rank: (!record.is_instance() && (in_back_end(record) || in_dialect(record)))
                    .then_some(rank),
                name,
                parts: digester.record(record),
            };
            if entry.item.is_anonymous {
                side.anonymous.push(entry)
            } else {
                side.named.push(entry)
            }
        }
        side.anonymous
            .sort_by_cached_key(|entry| number_in(&entry.name));
        for class in classes {
            side.classes.push(class_entry(digester, class));
        }
        side
    }
}

fn class_entry<'a>(digester: &mut Digester<'a>, class: Class<'a>) -> DigestedItem<'a> {
    let mut parts = PartDigests {
        parents: digester.class_names(class.parents().iter().copied()),
        ancestors: digester.class_names(class.ancestors().iter().copied()),
        ..PartDigests::default()
    };
    for slot in fields(Holder::Class(class)) {
        parts.fields = parts.fields.wrapping_add(digester.field(slot));
        parts.field_order = digest(&(parts.field_order, digester.head(slot.0)));
    }
    DigestedItem {
        item: Item {
            holder: Holder::Class(class),
            is_anonymous: false,
        },
        name: class.name(),
        label: 0,
        parts,
        rank: None,
    }
}

/// Its fields. A class's template arguments count as its first ones, named `Class:argument`.
pub(crate) fn fields(holder: Holder<'_>) -> Vec<(Field, Val<'_>)> {
    let params = if let Holder::Class(class) = holder {
        &class.signature.params[..]
    } else {
        &[]
    };
    let as_field = |param: &td_eval::Param| {
        (
            Field {
                name: param.qualified,
                ty: param.ty,
                owner: None,
                loose: false,
            },
            holder.eval().val(param.default),
        )
    };
    params.iter().map(as_field).chain(holder.fields()).collect()
}

impl<'a> Item<'a> {
    /// Whether it is a class used as a value.
    pub fn is_instance(self) -> bool {
        self.holder
            .as_record()
            .is_some_and(|record| record.is_instance())
    }

    /// The text of the top-level statement that made it.
    pub(crate) fn statement(self) -> &'a str {
        let unit = self
            .holder
            .as_record()
            .and_then(|record| record.eval().unit(record.unit()));
        unit.map_or("", |unit| unit.statement.text(unit.statement.stmt.span))
    }
}
