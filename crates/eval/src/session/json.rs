//! `--dump-json`. Keys are in byte order, as llvm-tblgen writes them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::dump::{CHUNK, Snippets, flush};
use super::{Evaluation, Record, Val, View};
use crate::machine::print::Printer;
use crate::{Link, RecordKind, Run, Value};

fn string(p: &mut Printer, bytes: &[u8]) {
    p.text("\"");
    for &byte in String::from_utf8_lossy(bytes).as_bytes() {
        match byte {
            b'"' | b'\\' => p.out.extend([b'\\', byte]),
            b'\n' => p.text("\\n"),
            b'\t' => p.text("\\t"),
            b'\r' => p.text("\\r"),
            ..0x20 => p.text(&format!("\\u{byte:04x}")),
            _ => p.out.push(byte),
        }
    }
    p.text("\"");
}

/// What `print` prints, as a string.
fn quoted(p: &mut Printer, print: impl FnOnce(&mut Printer)) {
    let start = p.out.len();
    print(p);
    let text = p.out.split_off(start);
    string(p, &text);
}

fn array<T>(
    p: &mut Printer,
    items: impl Iterator<Item = T>,
    mut print: impl FnMut(&mut Printer, T),
) {
    p.text("[");
    for (index, item) in items.enumerate() {
        p.text(if index > 0 { "," } else { "" });
        print(p, item);
    }
    p.text("]");
}

/// The keys that every object for a value ends with.
fn close(
    p: &mut Printer,
    kind: &str,
    printable: impl FnOnce(&mut Printer),
    variable: Option<Value>,
) {
    p.text(kind);
    p.text("\"printable\":");
    quoted(p, printable);
    if let Some(name) = variable {
        p.text(",\"var\":");
        quoted(p, |p| p.bare(name));
    }
    p.text("}");
}

impl Evaluation {
    /// Writes every def as llvm-tblgen's `--dump-json` does.
    pub fn dump_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let records = self.sorted_records();
        let mut p = self.m.printer(usize::MAX);
        let mut keys: BTreeMap<_, _> = records
            .iter()
            .map(|(name, record)| (&**name, Some(*record)))
            .collect();
        keys.insert(b"!instanceof", None);
        keys.entry(b"!tablegen_json_version").or_insert(None);
        let mut values = Snippets::new();
        let mut orders: rustc_hash::FxHashMap<usize, Vec<usize>> = Default::default();
        for (index, (key, record)) in keys.into_iter().enumerate() {
            p.text(if index == 0 { "{" } else { "," });
            string(&mut p, key);
            p.text(":");
            match record {
                Some(record) => self.json_record(
                    &mut p,
                    key,
                    record,
                    orders.entry(record.shape_id()).or_default(),
                    &mut values,
                ),
                None if key == b"!instanceof" => self.json_instances(&mut p, &records, out)?,
                None => p.text("1"),
            }
            flush(&mut p, out, CHUNK)?;
        }
        p.text("}\n");
        flush(&mut p, out, 0)
    }

    fn json_instances(
        &self,
        p: &mut Printer,
        records: &[(Cow<[u8]>, Record)],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut by_class: rustc_hash::FxHashMap<Value, Vec<u32>> = Default::default();
        for (index, (_, record)) in records.iter().enumerate() {
            for class in record.ancestors() {
                by_class.entry(class.0).or_default().push(index as u32);
            }
        }
        p.text("{");
        for (index, class) in self.sorted_classes().into_iter().enumerate() {
            p.text(if index > 0 { "," } else { "" });
            string(p, self.m.store.bytes(class.signature.name.0));
            p.text(":");
            array(
                p,
                by_class.get(&class.signature.name.0).into_iter().flatten(),
                |p, &index| string(p, &records[index as usize].0),
            );
            flush(p, out, CHUNK)?;
        }
        p.text("}");
        Ok(())
    }

    /// `order` is empty at first, and then holds the positions of the shape's fields by name.
    fn json_record(
        &self,
        p: &mut Printer,
        name: &[u8],
        record: Record,
        order: &mut Vec<usize>,
        values: &mut Snippets<(Value, Value)>,
    ) {
        let fields = &self.m.shapes[self.m.records[record.id].shape].layout.fields;
        p.text(if record.kind() == RecordKind::Named {
            "{\"!anonymous\":false,\"!fields\":"
        } else {
            "{\"!anonymous\":true,\"!fields\":"
        });
        array(p, fields.iter().filter(|field| field.loose), |p, field| {
            string(p, self.m.store.bytes(field.name))
        });
        p.text(",\"!locs\":");
        let listed: Vec<_> = record
            .origin()
            .links()
            .filter(|link| matches!(link.link, Link::Def | Link::Defm))
            .collect();
        array(
            p,
            listed
                .into_iter()
                .rev()
                .filter_map(|link| self.unit(link.site.unit).map(|unit| (unit, link.site.span))),
            |p, (unit, span)| {
                let inclusion = &self.walk.inclusions[unit.inclusion];
                string(
                    p,
                    format!(
                        "{}:{}",
                        inclusion.base_name,
                        inclusion.text.line_of(unit.locate(span).range.start()) + 1
                    )
                    .as_bytes(),
                );
            },
        );
        p.text(",\"!name\":");
        string(p, name);
        p.text(",\"!superclasses\":");
        array(p, record.ancestors(), |p, class| {
            string(p, self.m.store.bytes(class.0))
        });
        if order.is_empty() {
            order.extend(0..fields.len());
            order.sort_unstable_by_key(|&position| self.m.store.bytes(fields[position].name));
        }
        for &position in &*order {
            let field = fields[position].name;
            let value = self.m.records[record.id].values[position];
            values.print(p, (field, value), |p| {
                p.text(",");
                string(p, self.m.store.bytes(field));
                p.text(":");
                self.json_value(p, self.val(value));
            });
        }
        p.text("}");
    }

    /// A value as it stands in `--dump-json`.
    pub fn to_json(&self, value: Value) -> String {
        let mut p = self.m.printer(usize::MAX);
        self.json_value(&mut p, self.val(value));
        String::from_utf8_lossy(&p.out).into_owned()
    }

    fn json_value(&self, p: &mut Printer, val: Val) {
        let printable = |p: &mut Printer| p.value(val.value);
        crate::deeper(|| match val.view() {
            View::Unset => p.text("null"),
            View::Bit(_) | View::Int(_) => p.value(val.value),
            View::String { bytes, .. } => string(p, bytes),
            View::List(_) => array(p, val.items(), |p, item| self.json_value(p, item)),
            View::Bits => array(
                p,
                val.runs()
                    .flat_map(|run| (0..run.width()).map(move |bit| run.part(bit, 1))),
                |p, bit| match bit {
                    Run::Known { bits, .. } => p.number(bits.into()),
                    Run::Unset { .. } => p.text("null"),
                    Run::Slice { base, start, .. } => self.json_bit(p, base, start),
                    Run::Single(bit) => self.json_value(p, self.val(bit)),
                },
            ),
            View::Def(_) => {
                p.text("{\"def\":");
                quoted(p, printable);
                close(p, ",\"kind\":\"def\",", printable, None);
            }
            View::Dag(dag) => {
                p.text("{\"args\":");
                array(p, dag.args(), |p, (arg, name)| {
                    p.text("[");
                    self.json_value(p, arg);
                    p.text(if name.is_some() { "," } else { ",null" });
                    if let Some(name) = name {
                        string(p, name.as_bytes());
                    }
                    p.text("]");
                });
                p.text(",\"kind\":\"dag\",");
                if let Some(name) = dag.operator_name() {
                    p.text("\"name\":");
                    string(p, name.as_bytes());
                    p.text(",");
                }
                p.text("\"operator\":");
                self.json_value(p, dag.operator());
                close(p, ",", printable, None);
            }
            View::Var(name) => close(p, "{\"kind\":\"var\",", printable, Some(name.0)),
            View::VarBit(base, index) => self.json_bit(p, base, index),
            _ => close(p, "{\"kind\":\"complex\",", printable, None),
        })
    }

    fn json_bit(&self, p: &mut Printer, base: Value, index: u32) {
        let printable = |p: &mut Printer| p.bit_of(base, index);
        match self.val(base).view() {
            View::Var(name) => close(
                p,
                &format!("{{\"index\":{index},\"kind\":\"varbit\","),
                printable,
                Some(name.0),
            ),
            _ => close(p, "{\"kind\":\"complex\",", printable, None),
        }
    }
}
