//! A def or a class as it is written: its parents, and the lines of its body.

use td_eval::hir::{Assignment, ClassRef, Declaration, LetMode, Member, Span, Stmt, StmtKind};
use td_eval::{Class, Evaluation, Field, File, Type, TypeKind, Unit, UnitId};

use super::{Call, Code, comments_in, has_directive};

#[derive(Clone)]
pub struct Written<'a> {
    pub code: Code<'a>,
    pub is_class: bool,
    pub name: Option<Code<'a>>,
    pub params: &'a [Declaration],
    pub parents: Vec<Call<'a>>,
    /// With its braces, or the `;` in their place.
    pub body: Code<'a>,
    pub lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Let,
    Declaration,
    /// `let append`, `defvar`, `assert` or `dump`.
    Other,
}

/// A member of a body.
#[derive(Clone)]
pub struct Line<'a> {
    /// With its `;`.
    pub code: Code<'a>,
    pub kind: LineKind,
    /// Empty if it sets none.
    pub field: &'a str,
    /// What stands before the `=`.
    pub head: Code<'a>,
    pub value: Option<Code<'a>>,
    /// Empty for the whole field.
    pub bits: Vec<u32>,
}

impl<'a> Written<'a> {
    /// None for another statement, for one that is not well formed, and for one with a directive in it.
    pub fn of(session: &'a Evaluation, unit: &'a Unit, stmt: &'a Stmt) -> Option<Written<'a>> {
        let code: Code = Code { session, unit, span: stmt.span };
        let (name, params, parents, members): (Option<Span>, &[Declaration], &[ClassRef], &[Member]) = match &stmt.kind
        {
            StmtKind::Class(class) => (class.name, &class.params, &class.parents, &class.body),
            StmtKind::Def(def) => (def.name.as_ref().map(|name| name.span), &[], &def.parents, &def.members),
            _ => return None,
        };
        let body: Code = body_of(code).filter(|_| !has_directive(code.text()))?;
        let pieces: Vec<Code> = body.between(body.span.start + 1, body.span.end - 1).split(";");
        let lines = members.iter().zip(&pieces).map(|(member, &piece)| Line::of(member, piece));
        Some(Written {
            code,
            is_class: matches!(stmt.kind, StmtKind::Class(_)),
            name: name.map(|name| code.part(name)),
            params,
            parents: parents.iter().map(|parent| code.part(parent.span).as_call()).collect(),
            body,
            lines: lines.collect::<Option<Vec<Line>>>().filter(|_| pieces.len() == members.len())?,
        })
    }

    pub fn class(session: &'a Evaluation, class: Class) -> Option<Written<'a>> {
        let unit: &Unit = session.unit(class.signature.site.unit)?;
        Written::of(session, unit, &unit.statement.stmt)
    }

    /// The def or class that `code` stands in.
    pub fn around(code: Code<'a>) -> Option<Written<'a>> {
        Written::of(code.session, code.unit, code.unit.statement.stmt.around(code.span).last()?)
    }

    /// Every def of a file, in order.
    pub fn defs_in(session: &'a Evaluation, file: File) -> Vec<Written<'a>> {
        let mut defs: Vec<Written> = session.units_in(file).flat_map(|unit| Written::defs_of(session, unit)).collect();
        defs.sort_by_cached_key(|def| def.code.range().start());
        defs.dedup_by_key(|def| def.code.range());
        defs
    }

    pub fn defs_of(session: &'a Evaluation, unit: &'a Unit) -> impl Iterator<Item = Written<'a>> {
        let defs = crate::source::statements_in(unit).filter(|stmt| matches!(stmt.kind, StmtKind::Def(_)));
        defs.filter_map(move |stmt| Written::of(session, unit, stmt))
    }

    /// Its name, or else its keyword.
    pub fn label(&self) -> Code<'a> {
        self.name.unwrap_or(self.code.first())
    }

    pub fn is_top_level(&self) -> bool {
        self.code.span == self.code.unit.statement.stmt.span
    }

    /// Equal for the statements of one block.
    pub fn block(&self) -> (Option<UnitId>, Option<Span>) {
        let around = self.code.unit.statement.stmt.around(self.code.span).filter(|stmt| stmt.span != self.code.span);
        around.last().map_or((self.code.unit.outer, None), |stmt| (Some(self.code.unit.id), Some(stmt.span)))
    }

    /// The items of the `let`s around it, outermost first. They beat its parents, and its body beats them.
    pub fn outer_lets(&self) -> Vec<Line<'a>> {
        let Code { session, unit, span } = self.code;
        let outers = std::iter::successors(Some(unit), |inner| session.unit(inner.outer?)).skip(1);
        let mut around: Vec<(&Unit, &Stmt)> = outers.map(|outer| (outer, &outer.statement.stmt)).collect();
        around.reverse();
        around.extend(unit.statement.stmt.around(span).map(|stmt| (unit, stmt)));
        let items = |(unit, stmt): (&'a Unit, &'a Stmt)| {
            let items: &[Assignment] = if let StmtKind::Let(items, _) = &stmt.kind { items } else { &[] };
            items.iter().filter_map(move |item| Line::of_let(Code { session, unit, span: item.span }, item))
        };
        around.into_iter().flat_map(items).collect()
    }

    /// The field as the last of these parents to have it gives it.
    pub fn inherited(&self, parents: &[Call], field: &str) -> Option<(Field, td_eval::Value)> {
        let session: &Evaluation = self.code.session;
        let mut classes = parents.iter().rev().filter_map(|parent| session.class(parent.name));
        classes
            .find_map(|class| session.class_field(class, session.name(field)?))
            .map(|(field, val)| (field, val.value))
    }

    /// Of the lines that `wanted` picks, those that can be carried out before the body begins, given
    /// that no line of `between` may set the same bits.
    pub fn leading(&self, between: &[Line], wanted: impl Fn(&Line) -> bool) -> Vec<&Line<'a>> {
        let (mut leaving, mut staying): (Vec<&Line>, Vec<&Line>) = (Vec::new(), Vec::new());
        for line in &self.lines {
            let needs = |earlier: &&Line| -> bool {
                earlier.kind == LineKind::Declaration && line.code.words().any(|word| word == earlier.field)
            };
            let can_leave: bool = line.kind != LineKind::Other
                && wanted(line)
                && comments_in(line.code.text()).next().is_none()
                && !between.iter().chain(staying.iter().copied()).any(|other| other.overlaps(line))
                && !staying.iter().any(needs);
            if can_leave { leaving.push(line) } else { staying.push(line) }
        }
        leaving
    }

    /// The type that a line's value has, as it is written.
    pub fn value_type(&self, line: &Line) -> Option<String> {
        let declared = |other: &&Line| -> bool { other.kind == LineKind::Declaration && other.field == line.field };
        let written = |declaration: &Line| -> String {
            let head: Code = declaration.head;
            head.between(head.span.start + u32::from(head.first().text() == "field"), head.span.end - 1).text().into()
        };
        let inherited = || -> Option<String> {
            let ty: Type = self.inherited(&self.parents, line.field)?.0.ty;
            Some(self.code.session.type_name(ty)).filter(|_| self.code.session.type_kind(ty) != TypeKind::Bits(0))
        };
        match line.bits.len() {
            0 => self.lines.iter().find(declared).map(written).or_else(inherited),
            1 => Some("bit".to_owned()),
            width => Some(format!("bits<{width}>")),
        }
    }
}

fn body_of(code: Code<'_>) -> Option<Code<'_>> {
    let mut depth: i32 = 0;
    let opens = |&index: &u32| -> bool {
        depth += i32::from(code.word(index) == "}") - i32::from(code.word(index) == "{");
        depth == 0
    };
    let start: u32 = code.tokens().rev().find(opens).filter(|_| matches!(code.last().text(), ";" | "}"))?;
    Some(code.between(start, code.span.end))
}

impl<'a> Line<'a> {
    /// `piece` is the member without its `;`.
    fn of(member: &Member, piece: Code<'a>) -> Option<Line<'a>> {
        let code: Code = piece.between(piece.span.start, piece.span.end + 1);
        let other: Line = Line { code, kind: LineKind::Other, field: "", head: piece, value: None, bits: Vec::new() };
        match member {
            _ if code.last().text() != ";" => None,
            Member::Let(item) => Line::of_let(code, item),
            Member::Field(declared) => Some(Line {
                kind: LineKind::Declaration,
                field: code.part(declared.name?).text(),
                head: code.between(code.span.start, declared.name?.end),
                value: declared.value.as_ref().map(|value| code.part(value.span)),
                ..other
            }),
            Member::Defvar(_) | Member::Check(_) => Some(other),
        }
    }

    /// A range that is not known yet, as in a loop, counts as no plain `let`.
    pub fn of_let(code: Code<'a>, item: &Assignment) -> Option<Line<'a>> {
        let value: Code = Some(code.part(item.value.span)).filter(|value| !value.is_empty())?;
        let head: Code = code.between(code.span.start, value.span.start.checked_sub(1)?);
        let bits: Vec<u32> = code.session.range_numbers(code.unit, &item.bits);
        let is_plain: bool = item.mode == LetMode::Replace && bits.is_empty() == item.bits.is_empty();
        let kind: LineKind = if is_plain { LineKind::Let } else { LineKind::Other };
        Some(Line { code, kind, field: code.part(item.field?).text(), head, value: Some(value), bits })
    }

    pub fn overlaps(&self, other: &Line) -> bool {
        let share_bits = || -> bool { self.bits.iter().any(|bit| other.bits.contains(bit)) };
        !self.field.is_empty()
            && self.field == other.field
            && (self.bits.is_empty() || other.bits.is_empty() || share_bits())
    }

    /// Whether both set the same bits of the same field, in the same way.
    pub fn same_place(&self, other: &Line) -> bool {
        (self.kind, self.field, &self.bits) == (other.kind, other.field, &other.bits)
            && (self.kind == LineKind::Let || self.head.same(other.head))
    }

    pub fn same(&self, other: &Line) -> bool {
        self.same_place(other)
            && match (self.value, other.value) {
                (Some(own), Some(other)) => own.same(other),
                (own, other) => own.is_none() && other.is_none(),
            }
    }
}
