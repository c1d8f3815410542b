//! Values and records as llvm-tblgen prints them.

use std::io::Write;

use super::Machine;
use super::records::Finished;
use super::shapes::FieldSlot;
use super::symbols::ClassData;
use crate::Run;
use crate::operators::{Notation, Op};
use crate::value::{Type, Value, ValueKind};

/// How much of a value a message quotes.
const QUOTED: usize = 120;

pub(crate) struct Printer<'a> {
    machine: &'a Machine,
    pub out: Vec<u8>,
    /// Once the text is longer than this, the rest is left out.
    limit: usize,
}

impl Machine {
    pub(crate) fn printer(&self, limit: usize) -> Printer<'_> {
        Printer {
            machine: self,
            out: Vec::new(),
            limit,
        }
    }

    /// A value for a message.
    pub(crate) fn show(&self, value: Value) -> String {
        self.show_up_to(value, QUOTED)
    }

    pub(crate) fn show_up_to(&self, value: Value, limit: usize) -> String {
        let mut printer = self.printer(limit);
        printer.value(value);
        td_syntax::text::shortened(&String::from_utf8_lossy(&printer.out), limit)
    }

    /// The ancestors of a record with these parents, in llvm-tblgen's order.
    pub(crate) fn ancestors<'a>(
        &'a self,
        parents: &'a [Value],
    ) -> impl Iterator<Item = Value> + 'a {
        let line = |&parent: &Value| {
            self.peek_class(parent)
                .into_iter()
                .flat_map(|class| class.ancestors.iter().copied())
                .chain([parent])
        };
        parents.iter().flat_map(line)
    }
}

impl Printer<'_> {
    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    pub(crate) fn number(&mut self, number: i64) {
        match number {
            0..=9 => self.out.push(b'0' + number as u8),
            _ => _ = write!(self.out, "{number}"),
        }
    }

    /// A string without quotes, or any other value as it is.
    #[inline]
    pub(crate) fn bare(&mut self, value: Value) {
        match self.machine.store.as_bytes(value) {
            Some(bytes) => self.out.extend_from_slice(bytes),
            None => self.value(value),
        }
    }

    fn separated<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.enumerate() {
            if self.out.len() > self.limit {
                return;
            }
            self.text(if index > 0 { ", " } else { "" });
            print(self, item);
        }
    }

    pub(crate) fn value(&mut self, value: Value) {
        let store = &self.machine.store;
        match store.kind(value) {
            ValueKind::Unset => self.text("?"),
            ValueKind::Poison => self.text("<error>"),
            ValueKind::Bit | ValueKind::Int => self.number(store.as_number(value).unwrap_or(0)),
            ValueKind::String => {
                self.text(if value.is_code() { "[{" } else { "\"" });
                self.bare(value);
                self.text(if value.is_code() { "}]" } else { "\"" });
            }
            ValueKind::Var => self.bare(store.words(value)[0]),
            ValueKind::Def => match (
                store.words(value)[1].some(),
                self.machine.peek_record(value),
            ) {
                (Some(name), _) => self.bare(name),
                (None, Some(id)) => self.value(self.machine.records[id].name),
                (None, None) => self.text("anonymous"),
            },
            ValueKind::Anonymous => {
                // The number is not in any cell that the statement has read.
                self.machine.cells.volatile.set(true);
                self.text(super::numbering::ANONYMOUS_PREFIX);
                self.number(self.machine.number_of(value).into());
            }
            kind if self.out.len() <= self.limit => {
                crate::deeper(|| self.compound(value, kind, store.words(value)))
            }
            _ => {}
        }
    }

    fn compound(&mut self, value: Value, kind: ValueKind, words: &[Value]) {
        match kind {
            ValueKind::Bits => self.bits(value),
            ValueKind::List => {
                self.text("[");
                self.separated(words.iter().copied(), Self::value);
                self.text("]");
            }
            ValueKind::Dag => {
                self.text("(");
                self.dag_part(&words[..2]);
                self.text(if words.len() > 2 { " " } else { "" });
                self.separated(words[2..].chunks_exact(2), Self::dag_part);
                self.text(")");
            }
            ValueKind::VarBit => self.bit_of(words[0], words[1].index() as u32),
            ValueKind::Field => {
                self.value(words[0]);
                self.text(".");
                self.bare(words[1]);
            }
            ValueKind::Instance => {
                self.bare(words[0]);
                self.text("<");
                self.separated(words[1..].chunks_exact(2), Self::pair);
                self.text(">");
            }
            _ => self.operation(
                self.machine.store.node(value).op,
                self.machine.store.type_of(value),
                words,
            ),
        }
    }

    fn pair(&mut self, pair: &[Value]) {
        self.value(pair[0]);
        self.text(": ");
        self.value(pair[1]);
    }

    fn dag_part(&mut self, part: &[Value]) {
        self.value(part[0]);
        if part[1] != Value::NONE {
            self.text(":$");
            self.bare(part[1]);
        }
    }

    pub(crate) fn bit_of(&mut self, base: Value, index: u32) {
        self.value(base);
        self.text("{");
        self.number(index.into());
        self.text("}");
    }

    fn bits(&mut self, bits: Value) {
        self.text("{ ");
        let single_bits = self
            .machine
            .store
            .runs(bits)
            .rev()
            .flat_map(|run| (0..run.width()).rev().map(move |bit| run.part(bit, 1)));
        self.separated(single_bits, |printer, bit| match bit {
            Run::Known { bits, .. } => printer.number(bits.into()),
            Run::Unset { .. } => printer.text("?"),
            Run::Slice { base, start, .. } => printer.bit_of(base, start),
            Run::Single(value) => printer.value(value),
        });
        self.text(" }");
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) {
        let (shown_type, operands) = match op.info().notation {
            Notation::Infix(between, after) => {
                self.value(operands[0]);
                self.text(between);
                self.value(operands[1]);
                return self.text(after);
            }
            Notation::ResultType => (Some(ty), operands),
            Notation::TypeOperand => (Some(Type::of_operand(operands[0])), &operands[1..]),
            Notation::Call => (None, operands),
        };
        self.text("!");
        self.text(op.info().name);
        if let Some(ty) = shown_type {
            self.text(&format!("<{}>", self.machine.store.type_name(ty)));
        }
        self.text("(");
        if op == Op::Cond {
            self.separated(operands.chunks_exact(2), Self::pair);
        } else {
            let bound = op.bound_positions();
            self.separated(
                operands.iter().enumerate(),
                |printer, (position, &operand)| {
                    if bound.contains(&position) {
                        printer.bare(operand)
                    } else {
                        printer.value(operand)
                    }
                },
            );
        }
        self.text(")");
    }

    /// `type name = value`. A string's type follows its value.
    pub(crate) fn field(&mut self, field: FieldSlot, value: Value) {
        self.text(if field.loose { "field " } else { "" });
        match field.ty {
            Type::BIT => self.text("bit"),
            Type::STRING => self.text(if value.is_code() { "code" } else { "string" }),
            ty => self.text(&self.machine.store.type_name(ty)),
        }
        self.text(" ");
        self.bare(field.name);
        self.text(" = ");
        self.value(value);
    }

    pub(crate) fn header(&mut self, parents: &[Value]) {
        self.text(if parents.is_empty() { " {" } else { " {\t//" });
        for ancestor in self.machine.ancestors(parents) {
            self.text(" ");
            self.bare(ancestor);
        }
        self.text("\n");
    }

    pub(crate) fn line(&mut self, field: FieldSlot, value: Value, remark: Option<String>) {
        self.text("  ");
        self.field(field, value);
        self.text(";");
        if let Some(remark) = remark {
            self.text("  // ");
            self.text(&remark);
        }
        self.text("\n");
    }

    pub(crate) fn body(
        &mut self,
        parents: &[Value],
        fields: &[FieldSlot],
        values: &[Value],
        remark: Remark,
    ) {
        self.header(parents);
        for position in in_print_order(fields) {
            self.line(fields[position], values[position], remark(values[position]));
        }
        self.text("}\n");
    }

    pub(crate) fn record(&mut self, record: &Finished, remark: Remark) {
        let shape = &self.machine.shapes[record.shape];
        self.bare(record.name);
        self.body(&shape.parents, &shape.layout.fields, &record.values, remark);
    }

    pub(crate) fn class(&mut self, class: &ClassData, remark: Remark) {
        self.bare(class.signature.name.0);
        if !class.signature.params.is_empty() {
            self.text("<");
            self.separated(class.signature.params.iter(), |printer, param| {
                printer.field(
                    FieldSlot {
                        name: param.qualified.0,
                        ty: param.ty,
                        owner: Value::NONE,
                        loose: false,
                    },
                    param.default,
                )
            });
            self.text(">");
        }
        let shape = &self.machine.shapes[class.shape];
        self.body(&shape.parents, &shape.layout.fields, &class.values, remark);
    }
}

/// Gives the comment, if any, to print after a field with some value.
pub(crate) type Remark<'a> = &'a dyn Fn(Value) -> Option<String>;

/// The positions of fields, those declared with `field` first.
pub(crate) fn in_print_order(fields: &[FieldSlot]) -> impl Iterator<Item = usize> {
    [true, false].into_iter().flat_map(move |loose| {
        (0..fields.len()).filter(move |&position| fields[position].loose == loose)
    })
}
