//! Finishing a record: its fields are put into each other, it is checked, and it gets its name.

use smallvec::{SmallVec, smallvec};

use super::problem::{ErrorDetail, ErrorFrame};
use super::records::{Draft, Finished, PendingCheck, RecordId, RecordKind};
use super::resolve::{Current, Env, FinishingFields, Resolver};
use super::shapes::FieldLayout;
use super::{Machine, numbering};
use crate::limits::{self, Limit};
use crate::value::{Type, Value, ValueKind};
use crate::{Run, Severity};

impl Machine {
    /// Finishes a def and adds it to the root.
    pub(crate) fn add_def(&mut self, mut draft: Draft) {
        let problems = self.problems.len();
        self.place = draft.origin.site;
        let origin = match self.name_and_finish(&mut draft) {
            Some(cell) => {
                let id = self.file(draft, cell, Value::NONE);
                self.check_defsets(id);
                (self.problems.len() > problems).then(|| self.records[id].origin.clone())
            }
            None => Some(draft.origin),
        };
        if let Some(origin) = origin {
            self.blame(problems, || ErrorFrame::Record(origin.clone()));
        }
    }

    /// The cell under which the finished draft goes, unless it has no name of its own.
    fn name_and_finish(&mut self, draft: &mut Draft) -> Option<u32> {
        let mut renamed = None;
        if draft.kind == RecordKind::Nameless && self.is_taken(draft.name) {
            renamed = Some((draft.name, self.next_anonymous_name()));
            draft.name = renamed?.1;
            if self.is_reserved(draft.name) {
                return self.name_is_reserved(draft.name).some().and(None);
            }
        } else if let Some(earlier) = draft
            .name
            .is_string()
            .then(|| self.def(draft.name))
            .flatten()
        {
            self.fail_about(
                "duplicate-def",
                format!("there is already a def `{}`", self.store.text(draft.name)),
                ErrorDetail::Def(earlier),
            );
            return None;
        }
        let named_late = draft.kind == RecordKind::Named && !draft.name.is_string();
        self.resolve_fields(draft, renamed);
        self.check_concrete(draft);
        if draft.kind == RecordKind::Named && !draft.name.is_string() {
            if draft.name != Value::POISON {
                self.fail(
                    "unresolved",
                    format!(
                        "this def's name does not become a string: `{}`",
                        self.show(draft.name)
                    ),
                );
            }
            return None;
        }
        self.run_checks(draft);
        draft.name = if draft.name.is_string() {
            draft.name.formatted(false)
        } else {
            draft.name
        };
        // llvm-tblgen looks for a clash too early to see this one, and keeps the first def.
        if named_late && self.is_taken(draft.name) {
            None
        } else {
            Some(self.cell_for_name(draft.name))
        }
    }

    fn is_taken(&mut self, name: Value) -> bool {
        let cell = self.cell_for_name(name);
        self.cells.read(cell).value != 0 || (!name.is_string() && self.is_reserved(name))
    }

    pub(super) fn name_is_reserved(&mut self, anonymous: Value) -> Value {
        self.fail(
            "duplicate-def",
            format!(
                "this record would be `{}`, but a def already has that name; rename that def",
                self.show(anonymous)
            ),
        )
    }

    /// Runs `work` with the draft's fields as the values of variables.
    fn with_fields(
        &mut self,
        draft: &mut Draft,
        renamed: Option<(Value, Value)>,
        work: impl FnOnce(&mut Machine, &mut Resolver, &mut [PendingCheck]),
    ) {
        let layout = self.shapes[draft.shape].layout.clone();
        let current = self.current(draft);
        let mut states: SmallVec<[Value; 64]> = smallvec![Value::NONE; draft.values.len()];
        let fields = FinishingFields {
            layout: &layout,
            values: &mut draft.values,
            states: &mut states,
            renamed,
        };
        let mut resolver = self.field_resolver(fields, current);
        if draft.kind == RecordKind::Named {
            draft.name = self.resolve(draft.name, &mut resolver);
            resolver.current.name = draft.name;
        }
        work(self, &mut resolver, &mut draft.checks);
    }

    pub(super) fn resolve_fields(&mut self, draft: &mut Draft, renamed: Option<(Value, Value)>) {
        let name_is_open = draft.kind == RecordKind::Named && draft.name.is_open();
        if !name_is_open
            && draft.checks.is_empty()
            && !draft.values.iter().any(|value| value.is_open())
        {
            return;
        }
        let shape = draft.shape;
        self.with_fields(draft, renamed, |machine, r, checks| {
            let mut position = 0;
            while let Env::Fields(fields) = &r.env
                && let Some(skipped) = fields.values[position..]
                    .iter()
                    .position(|value| value.is_open())
            {
                position += skipped;
                let value = machine.resolve_field(fields.values[position], shape, position, r);
                if let Env::Fields(fields) = &mut r.env {
                    fields.values[position] = value;
                }
                position += 1;
            }
            machine.resolve_checks(checks, r);
        });
    }

    /// `value` with the fields of a finished record, and its name, put in.
    pub(crate) fn for_record(&mut self, value: Value, id: RecordId) -> Value {
        let record = &self.records[id];
        let checks = vec![PendingCheck {
            site: self.place,
            condition: Value::NONE,
            message: value,
        }];
        let mut draft = Draft {
            shape: record.shape,
            values: record.values.clone(),
            checks,
            ..Draft::new(record.name, record.kind, self.place)
        };
        let name = self.spell(draft.name);
        draft.checks[0].message =
            self.substitute(value, &[(self.own_name, name)], Current::UNNAMED);
        self.with_fields(&mut draft, None, |machine, r, checks| {
            machine.resolve_checks(checks, r)
        });
        draft.checks[0].message
    }

    fn check_concrete(&mut self, draft: &mut Draft) {
        let mut reported: SmallVec<[Value; 2]> = SmallVec::new();
        for position in 0..draft.values.len() {
            let value = draft.values[position];
            if value.0 <= Value::TRUE.0 || self.store.is_concrete(value) {
                continue;
            }
            let layout = &self.shapes[draft.shape].layout;
            let field = layout.fields[position];
            if field.loose || self.only_refers_to_fields(value, layout) {
                continue;
            }
            let stuck = self.stuck_part(value);
            if !reported.contains(&stuck) && !self.is_broken(self.shapes[draft.shape].ty) {
                reported.push(stuck);
                let problems = self.problems.len();
                self.fail_about(
                    "unresolved",
                    self.why_stuck(
                        &format!("the field `{}`", self.store.text(field.name)),
                        stuck,
                    ),
                    ErrorDetail::Stuck(stuck),
                );
                self.blame(problems, || ErrorFrame::Field(field.name));
            }
            draft.values[position] = Value::POISON;
        }
    }

    /// An encoding may keep references to the bits of other fields.
    fn only_refers_to_fields(&self, bits: Value, layout: &FieldLayout) -> bool {
        let variable = |value: Value| {
            self.store
                .of_kind(value, ValueKind::Var)
                .map(|words| words[0])
        };
        self.store.kind(bits) == ValueKind::Bits
            && self.store.runs(bits).all(|run| match run {
                Run::Slice { base, .. } => {
                    variable(base).is_some_and(|name| layout.position(name).is_some())
                }
                Run::Single(bit) => variable(bit).is_some(),
                _ => true,
            })
    }

    pub(super) fn run_checks(&mut self, draft: &mut Draft) {
        if draft
            .checks
            .iter()
            .any(|check| check.condition.is_open() || check.message.is_open())
        {
            self.with_fields(draft, None, |machine, r, checks| {
                machine.resolve_checks(checks, r)
            });
        }
        for dumps in [false, true] {
            for &check in &draft.checks {
                if dumps == (check.condition == Value::NONE) {
                    self.run_check(check);
                }
            }
        }
    }

    pub(crate) fn run_check(
        &mut self,
        PendingCheck {
            site,
            condition,
            message,
        }: PendingCheck,
    ) {
        let verdict = self.store.as_number(condition);
        if verdict.is_some_and(|holds| holds != 0)
            || condition == Value::POISON
            || (condition == Value::NONE && message == Value::POISON)
        {
            return;
        }
        let text = self.store.as_bytes(message).map_or_else(
            || self.show(message),
            |text| String::from_utf8_lossy(text).into_owned(),
        );
        let (severity, code, text) = match verdict {
            Some(_) if message == Value::POISON => {
                (Severity::Error, "assertion", "assertion failed".to_owned())
            }
            Some(_) => (
                Severity::Error,
                "assertion",
                format!("assertion failed: {text}"),
            ),
            None if condition != Value::NONE => (
                Severity::Error,
                "assertion",
                format!(
                    "an assert needs a known bit or number, but its condition is `{}`",
                    self.show(condition)
                ),
            ),
            None if message.is_string() => (Severity::Note, "dump", text),
            None => (
                Severity::Error,
                "type-mismatch",
                format!("`dump` needs a string, but got `{text}`; wrap it in `!repr`"),
            ),
        };
        self.report(severity, code, text, ErrorDetail::Check(site));
    }

    /// The value that stands for the def under `cell`. It lasts as long as its name and type do.
    pub(crate) fn def_value(&mut self, cell: u32, name: Value, ty: Type) -> Value {
        let last = Value(self.cells.peek(cell + 1).index);
        if last != Value::NONE
            && self.store.type_of(last) == ty
            && self.store.words(last)[1] == name
        {
            return last;
        }
        let def = self
            .store
            .unique(ValueKind::Def, ty, &[Value(cell), name], 0);
        self.cells.write(cell + 1, 0, def.0);
        def
    }

    /// The def that is being finished, if `name` is its name.
    pub(crate) fn own_def(&mut self, name: Value, current: Current) -> Option<Value> {
        let spelled =
            current.name.is_open() && numbering::number_in(self.store.bytes(name)).is_some();
        let own = if spelled {
            self.spell(current.name)
        } else {
            current.name
        };
        (own == name).then(|| {
            let name = if spelled {
                current.name
            } else {
                name.formatted(false)
            };
            let cell = self.cell_for_name(name);
            self.def_value(cell, name, current.ty)
        })
    }

    pub(super) fn file(&mut self, draft: Draft, cell: u32, instance: Value) -> RecordId {
        let Draft {
            name,
            kind,
            shape,
            values,
            origin,
            ..
        } = draft;
        let def = self.def_value(
            cell,
            if kind == RecordKind::Instance {
                Value::NONE
            } else {
                name
            },
            self.shapes[shape].ty,
        );
        self.cells
            .write(cell + 1, self.digest(&(shape, &values)), def.0);
        let record = Finished {
            name,
            def,
            instance,
            kind,
            shape,
            unit: self.records.unit,
            values,
            origin,
        };
        self.store.budget.record_bytes += record.bytes();
        self.store.spend(32 + record.values.len());
        let id = self.records.add(record);
        self.cells.write(cell, def.0.into(), id.0);
        if self.records.order.len() > limits::RECORDS {
            self.store.exceed(Limit::Records);
        }
        id
    }

    fn check_defsets(&mut self, id: RecordId) {
        let ty = self.shapes[self.records[id].shape].ty;
        for index in 0..self.defsets.len() {
            let (element, site, _) = self.defsets[index];
            if element != Type::NONE && !self.is_a(ty, element) {
                let message = format!(
                    "this def is in a defset of `{}`, but does not derive from it",
                    self.store.type_name(element)
                );
                self.fail_about("type-mismatch", message, ErrorDetail::Check(site));
            }
        }
    }

    /// The list of the defs made since the innermost defset opened.
    pub(crate) fn close_defset(&mut self) -> Value {
        let Some((element, _, first)) = self
            .defsets
            .pop()
            .filter(|&(element, ..)| element != Type::NONE)
        else {
            return Value::POISON;
        };
        let members = self.records.order[first..]
            .iter()
            .map(|&id| &self.records[id])
            .filter(|record| record.kind != RecordKind::Instance);
        let defs: Vec<_> = members.map(|record| record.def).collect();
        self.store.list(element, &defs)
    }

    /// `!repr` of the record that `r` is finishing, as it stands.
    pub(super) fn repr_of_unfinished(&mut self, def: Value, r: &Resolver) -> Option<Value> {
        let Env::Fields(fields) = &r.env else {
            return None;
        };
        if self.store.kind(def) != ValueKind::Def || self.record(def).is_some() {
            return None;
        }
        let mut printer = self.printer(limits::STRING_BYTES);
        printer.value(def);
        printer.body(
            self.store.classes(r.current.ty),
            &fields.layout.fields,
            fields.values,
            &|_| None,
        );
        let text = printer.out;
        Some(self.store.string(text))
    }
}
