//! A line of a body, an item of a `let ... in`, or a template argument.

use td_eval::facts::Target;
use td_eval::hir::{self, LetMode, Span};
use td_eval::{AssignedBits, Evaluation, Setter};

use super::{Code, Expression};
use crate::declarations::outer_let_targets;

/// What a member does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// It replaces a field, or known bits of one.
    Let,
    /// It declares a field or a template argument.
    Declaration,
    /// `let append`, a `let` of bits that are not known yet, `defvar`, `assert` or `dump`.
    Other,
}

/// Something that may set a field.
#[derive(Clone)]
pub struct Member<'a> {
    /// Its tokens, in a body with the `;`.
    pub code: Code<'a>,
    /// What it does.
    pub kind: MemberKind,
    /// The name of the field or argument that it sets.
    pub name: Option<Code<'a>>,
    /// The type of a declaration.
    pub ty: Option<Code<'a>>,
    /// What stands after the `=`.
    pub value: Option<Expression<'a>>,
    /// The part of the field that it sets.
    pub bits: AssignedBits,
    /// What stands between the braces of `F{7-4}`.
    pub ranges: &'a [hir::Range],
}

impl<'a> Member<'a> {
    fn other(code: Code<'a>) -> Member<'a> {
        Member {
            code,
            kind: MemberKind::Other,
            name: None,
            ty: None,
            value: None,
            bits: AssignedBits::Whole,
            ranges: &[],
        }
    }

    pub(super) fn of(within: Code<'a>, member: &'a hir::Member) -> Member<'a> {
        match member {
            hir::Member::Field(field) => Member::of_declaration(within, field),
            hir::Member::Let(item) => Member::of_let(within, item),
            hir::Member::Defvar(_) | hir::Member::Check(_) => {
                Member::other(within.part(member.span()))
            }
        }
    }

    pub(super) fn of_declaration(within: Code<'a>, declared: &'a hir::Declaration) -> Member<'a> {
        Member {
            kind: MemberKind::Declaration,
            name: declared.name.map(|name| within.part(name)),
            ty: Some(within.part(declared.ty.span)),
            value: declared
                .value
                .as_ref()
                .map(|value| Expression::new(within, value)),
            ..Member::other(within.part(declared.span))
        }
    }

    pub(super) fn of_let(within: Code<'a>, item: &'a hir::Assignment) -> Member<'a> {
        let bits = within.eval.bits_of(within.unit, &item.bits);
        let is_plain = item.mode == LetMode::Replace && bits != AssignedBits::Unknown;
        Member {
            code: within.part(item.span),
            kind: if is_plain {
                MemberKind::Let
            } else {
                MemberKind::Other
            },
            name: item.field.map(|name| within.part(name)),
            ty: None,
            value: (!item.value.span.is_empty()).then(|| Expression::new(within, &item.value)),
            bits,
            ranges: &item.bits,
        }
    }

    /// The member that a setter is, unless it is a parent.
    pub fn of_setter(eval: &'a Evaluation, setter: Setter<'a>) -> Option<Member<'a>> {
        match setter {
            Setter::Parent(..) => None,
            Setter::OuterLet(unit, item) | Setter::Let(unit, item) => Some(Member::of_let(
                Code {
                    eval,
                    unit,
                    span: item.span,
                },
                item,
            )),
            Setter::Declaration(unit, field) => Some(Member::of_declaration(
                Code {
                    eval,
                    unit,
                    span: field.span,
                },
                field,
            )),
        }
    }

    /// The name of the field that it sets, or nothing.
    pub fn field(&self) -> &'a str {
        self.name.map_or("", Code::text)
    }

    /// Whether it is any kind of `let`.
    pub fn is_let(&self) -> bool {
        self.name.is_some() && self.ty.is_none()
    }

    /// What stands before the `=`: `let Inst{7-4}` or `bits<4> Inst`.
    pub fn head(&self) -> Code<'a> {
        let end = match (self.value, self.name) {
            (Some(value), _) => value.code.previous().span.start,
            (None, Some(name)) => name.span.end,
            (None, None) => self.code.span.end,
        };
        self.code.part(Span {
            end,
            ..self.code.span
        })
    }

    /// What it sets, as it is written: `Inst{7-4}`.
    pub fn destination(&self) -> Code<'a> {
        self.code.part(
            self.name
                .unwrap_or(self.code)
                .span
                .through(self.head().span),
        )
    }

    /// The fields or the argument that it sets. An outer `let` can set several fields of one name.
    pub fn targets(&self) -> Vec<Target> {
        let Some(name) = self.name else {
            return Vec::new();
        };
        name.target()
            .map_or_else(|| outer_let_targets(name), |target| vec![target])
    }

    /// Whether both may set the same bit of a field.
    pub fn overlaps(&self, other: &Member) -> bool {
        self.name.is_some() && self.field() == other.field() && self.bits.overlaps(&other.bits)
    }

    /// Whether it leaves nothing of what `earlier` has set.
    pub fn replaces(&self, earlier: &Member) -> bool {
        self.kind != MemberKind::Other
            && self.field() == earlier.field()
            && self.bits.covers(&earlier.bits)
    }

    /// Whether both set the same bits of the same field, in the same way.
    pub fn sets_same_place(&self, other: &Member) -> bool {
        (self.kind, self.field(), &self.bits) == (other.kind, other.field(), &other.bits)
            && (self.kind == MemberKind::Let || self.head().reads_like(other.head()))
    }

    /// Whether both set the same place to the same tokens.
    pub fn reads_like(&self, other: &Member) -> bool {
        self.sets_same_place(other)
            && match (self.value, other.value) {
                (Some(own), Some(other)) => own.code.reads_like(other.code),
                (own, other) => own.is_none() && other.is_none(),
            }
    }
}
