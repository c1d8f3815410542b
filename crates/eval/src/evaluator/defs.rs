//! `def` and `defm`.

use super::{Evaluator, OpenRecord};
use crate::hir::{self, ClassRef, Expr, ExprKind, Span};
use crate::machine::expand::BodyEntry;
use crate::machine::records::{Draft, Link, RecordKind};
use crate::machine::resolve::Current;
use crate::machine::symbols::NameTable;
use crate::operators::Op;
use crate::value::{Type, Value, ValueKind};

impl Evaluator<'_> {
    pub(super) fn def(&mut self, span: Span, def: &hir::Def) {
        let (name, kind) = match self.object_name(def.name.as_ref()) {
            Some(name) => (name, RecordKind::Named),
            None => (self.m.next_anonymous_name(), RecordKind::Nameless),
        };
        let name = match def
            .name
            .as_ref()
            .filter(|_| name != Value::POISON && self.m.store.type_of(name) != Type::STRING)
        {
            Some(written) => {
                self.at(written.span);
                self.m.wrong_type("a def's name", Type::STRING, name)
            }
            None => name,
        };
        // llvm-tblgen places a def at its name only if that starts with a word.
        let first = Span::token(span.start + 1);
        let at_name = kind == RecordKind::Named
            && first.end <= span.end
            && td_syntax::is_identifier(self.source.word(first));
        let draft = Draft::new(
            name,
            kind,
            self.site(if at_name {
                first
            } else {
                Span::token(span.start)
            }),
        );
        self.record = Some(OpenRecord { draft, class: None });
        self.record_body(&def.parents, &def.members);
        if let Some(OpenRecord { mut draft, .. }) = self.record.take() {
            draft.shape = self.m.seal(draft.shape);
            self.add_entry(BodyEntry::Record(draft));
        }
    }

    /// The name of a def or defm, unless it has none.
    fn object_name(&mut self, written: Option<&Expr>) -> Option<Value> {
        let written = written.filter(|written| {
            !matches!(written.kind, ExprKind::Unset) || self.multiclass.is_some()
        })?;
        let mut name = self.name_value(written);
        if let Some(prefix) = self
            .own_name()
            .filter(|&prefix| !self.mentions(name, prefix))
        {
            name = self.m.apply(
                Op::StrConcat,
                Type::STRING,
                &[prefix, name],
                Current::NONE,
                false,
            );
        }
        self.note_value(written.span, name);
        if let (Value::POISON, ExprKind::Paste(pieces, _)) = (name, &written.kind) {
            self.leave_gap(pieces);
        }
        (name != Value::UNSET).then_some(name)
    }

    /// Excuses the names that hold the plain pieces of a paste that failed.
    #[cold]
    fn leave_gap(&mut self, pieces: &[Expr]) {
        let plain = pieces
            .iter()
            .filter(|piece| matches!(piece.kind, ExprKind::Name | ExprKind::String));
        let piece = plain
            .map(|piece| self.name_value(piece))
            .find(|value| value.is_string());
        let anything = self.m.store.name("");
        self.add_entry(BodyEntry::Gap(piece.unwrap_or(anything)));
    }

    /// The open multiclass's `NAME`.
    fn own_name(&mut self) -> Option<Value> {
        let (name, mask) = self
            .multiclass
            .as_ref()
            .map(|open| (open.signature.own_name, open.signature.mask))?;
        Some(self.var(name, Type::STRING, mask))
    }

    fn mentions(&mut self, value: Value, variable: Value) -> bool {
        let may =
            self.m.store.mask(value) & self.m.store.mask(variable) & crate::value::mask::VARIABLES
                != 0;
        let inside = |e: &mut Self| {
            e.m.store
                .children(value)
                .iter()
                .any(|&part| e.mentions(part, variable))
        };
        value == variable
            || (may
                && self.m.store.kind(value) != ValueKind::Var
                && self.m.store.spend(8)
                && crate::deeper(|| inside(self)))
    }

    pub(super) fn defm(&mut self, defm: &hir::Def) {
        let name = self.object_name(defm.name.as_ref()).unwrap_or_else(|| {
            let anonymous = self.m.next_anonymous_name();
            self.own_name().map_or(anonymous, |prefix| {
                self.m.apply(
                    Op::StrConcat,
                    Type::STRING,
                    &[prefix, anonymous],
                    Current::NONE,
                    false,
                )
            })
        });
        let mut entries = Vec::new();
        if self.source.damaged {
            entries.push(BodyEntry::Gap(name));
        }
        let mut classes_began = false;
        for (position, parent) in defm.parents.iter().enumerate() {
            let callee = self.intern(parent.name());
            classes_began = classes_began || (position > 0 && self.m.class(callee).is_some());
            if classes_began {
                self.trailing_class(parent, &mut entries);
            } else {
                self.expand_multiclass(parent, name, Link::Defm, &mut entries);
            }
        }
        for mut entry in entries {
            entry.drafts(&mut |draft| self.apply_lets(draft));
            self.at(defm
                .parents
                .first()
                .map_or_else(Span::default, ClassRef::name));
            self.add_entry(entry);
        }
    }

    /// Gives every def of a defm one more parent.
    fn trailing_class(&mut self, parent: &ClassRef, entries: &mut [BodyEntry]) {
        let callee = self.intern(parent.name());
        let Some(class) = self.m.class(callee) else {
            self.unknown_callee(parent, NameTable::Class);
            for entry in entries {
                entry.drafts(&mut |draft| draft.shape = self.m.break_shape(draft.shape));
            }
            return;
        };
        let mut bindings = self.bind(parent, &class.signature, Value::UNSET, true);
        self.at(parent.name());
        if entries.iter().any(BodyEntry::holds_dump) {
            self.m.warn_of_crash(
                "a class after a multiclass that has a `dump` in it; remove the `dump`",
            );
        }
        for entry in entries {
            entry.drafts(&mut |draft| {
                bindings.set(class.signature.own_name, class.signature.mask, draft.name);
                self.m.inherit(draft, &class, &mut bindings);
            });
        }
    }
}
