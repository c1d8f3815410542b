//! `--print-records`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Evaluation, Record};
use crate::Class;
use crate::machine::print::{Printer, in_print_order};

/// How much text is gathered before it is written.
pub(super) const CHUNK: usize = 1 << 16;

/// Pieces of text that many records repeat. It forgets them all when it has grown large.
pub(super) struct Snippets<Key> {
    text: Vec<u8>,
    known: FxHashMap<Key, Range<usize>>,
}

impl<Key: Eq + std::hash::Hash> Snippets<Key> {
    pub(super) fn new() -> Snippets<Key> {
        Snippets {
            text: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    /// Prints what `print` printed for this key before, or else calls it.
    #[inline]
    pub(super) fn print(
        &mut self,
        printer: &mut Printer,
        key: Key,
        print: impl FnOnce(&mut Printer),
    ) {
        if let Some(known) = self.known.get(&key) {
            return printer.out.extend_from_slice(&self.text[known.clone()]);
        }
        if self.text.len() > 16 << 20 {
            *self = Snippets::new();
        }
        let printed = printer.out.len();
        let start = self.text.len();
        print(printer);
        self.text.extend_from_slice(&printer.out[printed..]);
        self.known.insert(key, start..self.text.len());
    }
}

pub(super) fn flush(printer: &mut Printer, out: &mut dyn Write, at_least: usize) -> io::Result<()> {
    if printer.out.len() >= at_least {
        out.write_all(&printer.out)?;
        printer.out.clear();
    }
    Ok(())
}

impl Evaluation {
    pub(super) fn sorted_classes(&self) -> Vec<Class<'_>> {
        let mut classes: Vec<_> = self.classes().collect();
        classes.sort_unstable_by_key(|class| self.m.store.bytes(class.signature.name.0));
        classes
    }

    /// In the byte order of their names.
    pub(super) fn sorted_records(&self) -> Vec<(Cow<'_, [u8]>, Record<'_>)> {
        let name = |record: Record| -> Cow<[u8]> {
            record.name_value().map_or_else(
                || record.name().into_owned().into_bytes().into(),
                |name| self.m.store.bytes(name.0).into(),
            )
        };
        let mut records: Vec<_> = self
            .records()
            .map(|record| (name(record), record))
            .collect();
        records.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        records
    }

    /// Writes every class and def as llvm-tblgen's `--print-records` does.
    pub fn print_records(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut printer = self.m.printer(usize::MAX);
        printer.text("------------- Classes -----------------\n");
        for class in self.sorted_classes() {
            printer.text("class ");
            printer.class(class.data, &|_| None);
            flush(&mut printer, out, CHUNK)?;
        }
        printer.text("------------- Defs -----------------\n");
        let mut headers = Snippets::new();
        let mut lines = Snippets::new();
        for (name, record) in self.sorted_records() {
            let data = &self.m.records[record.id];
            let shape = &self.m.shapes[data.shape];
            printer.text("def ");
            printer.out.extend_from_slice(&name);
            headers.print(&mut printer, record.shape_id(), |printer| {
                printer.header(&shape.parents)
            });
            for position in in_print_order(&shape.layout.fields) {
                let field = shape.layout.fields[position];
                let value = data.values[position];
                lines.print(
                    &mut printer,
                    (field.name, field.ty, field.loose, value),
                    |printer| printer.line(field, value, None),
                );
                flush(&mut printer, out, CHUNK)?;
            }
            printer.text("}\n");
            flush(&mut printer, out, CHUNK)?;
        }
        flush(&mut printer, out, 0)
    }
}
