//! Errors as they are found: without positions, and with the trail of what was being made.

use std::sync::Arc;

use super::Machine;
use super::records::Origin;
use super::shapes::ShapeId;
use super::symbols::NameTable;
use crate::operators::Op;
use crate::value::{Type, Value, ValueKind};
use crate::{Severity, Site};

/// How many errors one statement may keep. A loop can make the same one without end.
const ERRORS_KEPT: usize = 200;
const NOTES_KEPT: usize = 100_000;
const FRAMES_KEPT: usize = 24;

/// What was being worked on when an error came up.
#[derive(Clone, Debug)]
pub(crate) enum ErrorFrame {
    Field(Value),
    /// A parent whose arguments were being put in.
    Class(Value),
    Instance(Value, Site),
    Record(Arc<Origin>),
}

/// What the final wording and placing of an error need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ErrorDetail {
    Nothing,
    /// A name that is not in this table. `Global` stands for all values.
    Unknown(NameTable, Value),
    Field(ShapeId, Value),
    /// A name that does not exist, and the one that was meant, if that is known.
    Misspelt(Value, Option<Value>),
    /// The innermost part of a field that did not fold.
    Stuck(Value),
    /// The `assert`, `dump`, loop or defset that objects.
    Check(Site),
    /// An earlier def that is in the way.
    Def(Value),
    /// An earlier declaration that is in the way.
    Declared(NameTable, Value),
}

#[derive(Clone, Debug)]
pub(crate) struct EvalProblem {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub site: Site,
    pub about: ErrorDetail,
    /// Innermost first.
    pub trail: Vec<ErrorFrame>,
}

/// A number that was written where it does not fit. That is an error only if it ends up in a def.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misfit {
    pub site: Site,
    pub number: i64,
    /// The argument or field that is too narrow, and the type that it asked for.
    pub name: Value,
    pub ty: Type,
    /// It is given to some of the field's bits.
    pub is_for_range: bool,
}

/// What one statement has to report.
#[derive(Clone, Debug, Default)]
pub(crate) struct EvalProblems {
    pub list: Vec<EvalProblem>,
    errors: usize,
    pub misfits: Vec<Misfit>,
    /// For defs that an error lost: the pieces that their names would have held, in order.
    pub gaps: Vec<Vec<Value>>,
}

impl EvalProblems {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty() && self.misfits.is_empty() && self.gaps.is_empty()
    }
}

impl Machine {
    #[cold]
    pub(crate) fn fail(&mut self, code: &'static str, message: impl Into<String>) -> Value {
        self.fail_about(code, message.into(), ErrorDetail::Nothing)
    }

    #[cold]
    pub(crate) fn fail_about(
        &mut self,
        code: &'static str,
        message: String,
        about: ErrorDetail,
    ) -> Value {
        self.report(Severity::Error, code, message, about);
        Value::POISON
    }

    /// Warns of input that has a meaning here, but that ends llvm-tblgen with a crash.
    #[cold]
    pub(crate) fn warn_of_crash(&mut self, what: &str) {
        let is_told =
            |problem: &EvalProblem| problem.code == "tblgen-crash" && problem.site == self.place;
        if !self
            .problems
            .list
            .iter()
            .rev()
            .take(ERRORS_KEPT)
            .any(is_told)
        {
            self.report(
                Severity::Warning,
                "tblgen-crash",
                format!("llvm-tblgen crashes on {what}"),
                ErrorDetail::Nothing,
            );
        }
    }

    pub(crate) fn report(
        &mut self,
        severity: Severity,
        code: &'static str,
        message: String,
        about: ErrorDetail,
    ) {
        let room = if severity == Severity::Error {
            self.problems.errors < ERRORS_KEPT
        } else {
            self.problems.len() < NOTES_KEPT
        };
        if self.store.spend(100 + message.len()) && room {
            self.problems.errors += usize::from(severity == Severity::Error);
            self.problems.list.push(EvalProblem {
                severity,
                code,
                message,
                site: self.place,
                about,
                trail: Vec::new(),
            });
        }
    }

    /// Adds a frame to the problems that came up after the first `since`.
    #[inline]
    pub(crate) fn blame(&mut self, since: usize, frame: impl Fn() -> ErrorFrame) {
        if self.problems.len() > since {
            let recent = self.problems.list[since..]
                .iter_mut()
                .rev()
                .take(ERRORS_KEPT);
            for problem in recent.filter(|problem| problem.trail.len() < FRAMES_KEPT) {
                problem.trail.push(frame());
            }
        }
    }

    #[inline]
    pub(crate) fn note_misfit(&mut self, value: Value, ty: Type, name: Value, is_for_range: bool) {
        if let Some(number) = self.store.as_int(value)
            && (self
                .store
                .width(ty)
                .is_some_and(|width| !super::fits(number, width))
                || (ty == Type::BIT && !matches!(number, 0 | 1)))
            && self.problems.misfits.len() < ERRORS_KEPT
        {
            self.problems.misfits.push(Misfit {
                site: self.place,
                number,
                name,
                ty,
                is_for_range,
            });
        }
    }

    /// Notes that defs are missing whose names held the known pieces of `name`.
    pub(crate) fn note_gap(&mut self, name: Value) {
        let mut pieces = Vec::new();
        let mut rest = vec![name];
        while let Some(part) = rest.pop() {
            match self.store.operands_of(part, Op::StrConcat) {
                Some(operands) => rest.extend(operands.iter().rev()),
                None if matches!(
                    self.store.kind(part),
                    ValueKind::Anonymous | ValueKind::Poison
                ) =>
                {
                    return;
                }
                None => pieces.extend(Some(part).filter(|part| part.is_string())),
            }
        }
        if self.problems.gaps.len() < ERRORS_KEPT && !self.problems.gaps.contains(&pieces) {
            self.problems.gaps.push(pieces);
        }
    }

    /// The innermost part of a symbolic value that is symbolic itself.
    pub(super) fn stuck_part(&self, mut value: Value) -> Value {
        loop {
            let mut parts = self.store.children(value);
            if self.store.kind(value) == ValueKind::Op
                && !self.store.node(value).op.bound_variables(&parts).is_empty()
            {
                parts.pop();
            }
            // In an encoding, a reference to a field's bits is fine; look for what else there is.
            let is_bits = self.store.kind(value) == ValueKind::Bits;
            let symbolic = || {
                parts
                    .iter()
                    .copied()
                    .filter(|&part| !self.store.is_concrete(part))
            };
            match symbolic()
                .find(|&part| !is_bits || self.store.kind(part) != ValueKind::Var)
                .or(symbolic().next())
            {
                Some(part) => value = part,
                None => return value,
            }
        }
    }

    /// The number in a `!cast` to `bit` or `bits` that cannot fold.
    pub(crate) fn misfit_in(&self, stuck: Value) -> Option<i64> {
        let narrow = self.store.type_of(stuck) == Type::BIT
            || self.store.width(self.store.type_of(stuck)).is_some();
        self.store
            .as_int(self.store.operands_of(stuck, Op::Cast).filter(|_| narrow)?[0])
    }

    pub(crate) fn misfit_message(&self, number: i64, name: &str, ty: Type) -> String {
        let needed = super::convert::bits_needed(number);
        match self.store.width(ty) {
            Some(width) => format!("{number} needs {needed} bits, but {name} is `bits<{width}>`"),
            None => format!("{number} is neither 0 nor 1, but {name} is a `bit`"),
        }
    }

    /// Reports a value that did not fold. An encoding's references to fields are as good as it gets.
    pub(crate) fn require_concrete(&mut self, value: Value) {
        let stuck = self.stuck_part(value);
        if !self.store.is_concrete(stuck) && self.store.kind(stuck) != ValueKind::Field {
            self.fail("unresolved", self.why_stuck("this", stuck));
        }
    }

    pub(super) fn why_stuck(&self, what: &str, stuck: Value) -> String {
        let shown = self.show(stuck);
        if let Some(number) = self.misfit_in(stuck) {
            return self.misfit_message(
                number,
                &format!("its place in {what}"),
                self.store.type_of(stuck),
            );
        }
        let reason = match (
            self.store.kind(stuck),
            self.store.children(stuck).as_slice(),
        ) {
            (ValueKind::Var, _) => format!("`{shown}` is unset, or depends on itself"),
            (ValueKind::Field, &[record, _]) if record != Value::UNSET => {
                format!("`{shown}` has no plain value")
            }
            (ValueKind::Op, &[list, index])
                if matches!(self.store.node(stuck).op, Op::Element | Op::Slice)
                    && self.store.as_list(list).is_some() =>
            {
                format!(
                    "the index {} is out of range for a list of {}",
                    self.show(index),
                    self.store.words(list).len()
                )
            }
            (_, parts) if parts.contains(&Value::UNSET) => {
                format!("`{shown}` has an unset operand")
            }
            _ => format!("`{shown}` cannot be worked out"),
        };
        format!("{what} does not get a value: {reason}")
    }
}
