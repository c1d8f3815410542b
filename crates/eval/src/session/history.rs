//! Which assignments a field went through, and which of them win. Nothing of this is stored: it is
//! read off the source, for the one record that is asked about.

use rustc_hash::FxHashSet;

use super::{Evaluation, Holder, Record, Unit};
use crate::hir::{self, ClassRef, Declaration, Expr, ExprKind, LetMode, Member, StmtKind};
use crate::{AssignedBits, ClassId, Link, Name, Origin, Site, Type};

/// How many assignments a history lists. Diamonds can make it exponentially long.
const LONGEST: usize = 2000;

/// Where an assignment is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenIn {
    /// The body of this class.
    Class(ClassId),
    /// The body of the def.
    Def,
    /// A `let ... in` around a class, a def or a defm.
    OuterLet,
}

/// How a field is given a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    /// With its type.
    Declaration,
    /// With `let`.
    Let(LetMode),
}

impl How {
    /// What stands before the field's name, unless that is a type.
    pub fn keyword(self) -> Option<&'static str> {
        match self {
            How::Declaration => None,
            How::Let(LetMode::Replace) => Some("let"),
            How::Let(LetMode::Append) => Some("let append"),
            How::Let(LetMode::Prepend) => Some("let prepend"),
        }
    }
}

/// One step in the history of a field.
#[derive(Clone, Debug)]
pub struct Assigned {
    /// The field's name.
    pub name: Site,
    /// None for a declaration without a value, which sets `?`.
    pub value: Option<Site>,
    /// Whether it declares, replaces or extends.
    pub how: How,
    /// Where it stands.
    pub written_in: WrittenIn,
    /// The bits that it sets.
    pub bits: AssignedBits,
    /// The parents through which it arrives, outermost first.
    pub through: Vec<Site>,
    /// Some of the final value comes from it, or may if the bits of a later one are unknown.
    pub wins: bool,
}

/// Something that sets fields when a class, a def or a defm is carried out.
#[derive(Clone, Copy)]
pub enum Setter<'a> {
    /// A parent class, which sets all of its fields.
    Parent(&'a Unit, &'a ClassRef),
    /// An item of a `let ... in` around the statement.
    OuterLet(&'a Unit, &'a hir::Assignment),
    /// A `let` in the body.
    Let(&'a Unit, &'a hir::Assignment),
    /// A field's declaration in the body.
    Declaration(&'a Unit, &'a Declaration),
}

impl Assigned {
    /// From the field's name to the end of the value.
    pub fn site(&self) -> Site {
        Site {
            span: self.name.span.through(self.value.unwrap_or(self.name).span),
            ..self.name
        }
    }
}

impl Record<'_> {
    /// Every assignment to the field, in the order in which they are carried out.
    pub fn history(self, field: Name) -> Vec<Assigned> {
        match self.parents() {
            &[class] if self.is_instance() => self.eval().class_history(class, field),
            _ => self.eval().origin_history(
                self.origin(),
                field,
                self.field(field).map(|(own, _)| own.ty),
            ),
        }
    }
}

impl Holder<'_> {
    /// Every assignment to the field, in the order in which they are carried out.
    pub fn history(self, field: Name) -> Vec<Assigned> {
        match self {
            Holder::Class(class) => class.eval().class_history(class.id(), field),
            Holder::Record(record) => record.history(field),
        }
    }
}

impl Evaluation {
    /// What the class, def or defm around `site` carries out, in order, so that a later one wins:
    /// its parent classes, the `let`s around it from the outermost in, and then its body.
    pub fn setters(&self, site: Site) -> Vec<Setter<'_>> {
        let enclosing = self.enclosing(site);
        let Some(&(unit, stmt)) = enclosing.last() else {
            return Vec::new();
        };
        let mut setters = Vec::new();
        for (position, parent) in stmt.parents().iter().enumerate() {
            if self
                .callee(unit, stmt, position)
                .is_some_and(|callee| !callee.is_multiclass)
            {
                setters.push(Setter::Parent(unit, parent));
            }
        }
        for (outer, stmt) in enclosing {
            if let StmtKind::Let(items, _) = &stmt.kind {
                setters.extend(items.iter().map(|item| Setter::OuterLet(outer, item)));
            }
        }
        for member in stmt.members() {
            match member {
                Member::Let(item) => setters.push(Setter::Let(unit, item)),
                Member::Field(field) => setters.push(Setter::Declaration(unit, field)),
                Member::Defvar(_) | Member::Check(_) => {}
            }
        }
        setters
    }

    /// The bits that the ranges of a `let` or a slice name.
    pub fn bits_of(&self, unit: &Unit, ranges: &[hir::Range]) -> AssignedBits {
        let number = |end: &Expr| {
            let value = match end.kind {
                ExprKind::Int(number) | ExprKind::Binary(number) => number,
                _ => self
                    .val(self.facts(unit.id).value_at(end.span)?.value)
                    .as_int()?,
            };
            u32::try_from(value)
                .ok()
                .filter(|&bit| bit <= crate::limits::BITS_WIDTH)
        };
        let mut bits = Vec::new();
        for range in ranges {
            match number(&range.start).zip(number(range.end.as_ref().unwrap_or(&range.start))) {
                Some((first, last)) if first <= last => bits.extend(first..=last),
                Some((first, last)) => bits.extend((last..=first).rev()),
                None => return AssignedBits::Unknown,
            }
        }
        if bits.is_empty() {
            AssignedBits::Whole
        } else {
            AssignedBits::Known(bits)
        }
    }

    pub(super) fn class_history(&self, class: ClassId, field: Name) -> Vec<Assigned> {
        let mut search = HistorySearch {
            eval: self,
            field,
            through: Vec::new(),
            found: Vec::new(),
        };
        search.class(class);
        let declared = self.class_named(class).and_then(|class| class.field(field));
        search.finish(declared.map(|(own, _)| own.ty))
    }

    pub(super) fn origin_history(
        &self,
        origin: &Origin,
        field: Name,
        ty: Option<Type>,
    ) -> Vec<Assigned> {
        let mut search = HistorySearch {
            eval: self,
            field,
            through: Vec::new(),
            found: Vec::new(),
        };
        for link in origin
            .outwards()
            .filter(|link| link.link != Link::Inherited)
        {
            search.statement(link.site, WrittenIn::Def);
        }
        search.finish(ty)
    }
}

struct HistorySearch<'a> {
    eval: &'a Evaluation,
    field: Name,
    through: Vec<Site>,
    found: Vec<Assigned>,
}

impl HistorySearch<'_> {
    /// Marks the winners, from the last assignment back to one that leaves nothing of the earlier ones.
    fn finish(mut self, ty: Option<Type>) -> Vec<Assigned> {
        let width = ty.and_then(|ty| self.eval.m.store.width(ty));
        let mut covered = FxHashSet::default();
        for assigned in self.found.iter_mut().rev() {
            if !covered.is_empty()
                && width.is_some_and(|width| (0..width).all(|bit| covered.contains(&bit)))
            {
                break;
            }
            let bits = assigned.bits.written();
            assigned.wins = bits.is_empty() || bits.iter().any(|bit| !covered.contains(bit));
            covered.extend(bits.iter().copied());
            if assigned.bits == AssignedBits::Whole
                && matches!(assigned.how, How::Declaration | How::Let(LetMode::Replace))
            {
                break;
            }
        }
        self.found
    }

    fn class(&mut self, id: ClassId) {
        if let Some(class) = self.eval.class_named(id)
            && class.field(self.field).is_some()
            && self.found.len().max(self.through.len()) < LONGEST
        {
            crate::deeper(|| self.statement(class.signature.site, WrittenIn::Class(id)));
        }
    }

    fn statement(&mut self, site: Site, body: WrittenIn) {
        for setter in self.eval.setters(site) {
            match setter {
                Setter::Parent(unit, parent) => {
                    self.through.push(unit.site(parent.span));
                    if let Some(class) = self.eval.class(unit.statement.word(parent.name())) {
                        self.class(class.id());
                    }
                    self.through.pop();
                }
                Setter::OuterLet(unit, item) => self.assignment(unit, item, WrittenIn::OuterLet),
                Setter::Let(unit, item) => self.assignment(unit, item, body),
                Setter::Declaration(unit, field) => {
                    self.add(
                        unit,
                        field.name,
                        field.value.as_ref(),
                        How::Declaration,
                        body,
                        &[],
                    );
                }
            }
        }
    }

    fn assignment(&mut self, unit: &Unit, item: &hir::Assignment, written_in: WrittenIn) {
        self.add(
            unit,
            item.field,
            Some(&item.value),
            How::Let(item.mode),
            written_in,
            &item.bits,
        );
    }

    fn add(
        &mut self,
        unit: &Unit,
        name: Option<hir::Span>,
        value: Option<&Expr>,
        how: How,
        written_in: WrittenIn,
        ranges: &[hir::Range],
    ) {
        if let Some(name) = name
            && unit.statement.word(name).as_bytes() == self.eval.m.store.bytes(self.field.0)
        {
            self.found.push(Assigned {
                name: unit.site(name),
                value: value.map(|value| unit.site(value.span)),
                how,
                written_in,
                bits: self.eval.bits_of(unit, ranges),
                through: self.through.clone(),
                wins: false,
            });
        }
    }
}
