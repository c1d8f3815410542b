//! Which assignments a field went through. Nothing of this is stored: it is read off the source,
//! for the one record that is asked about.

use rustc_hash::FxHashSet;

use super::{Record, Session, Unit};
use crate::hir::{self, ClassRef, Expr, ExprKind, LetMode, Member, Span, Stmt, StmtKind};
use crate::{Link, Origin, RecordKind, Site, Type, Value};

/// Diamonds can make a history exponentially long.
const LONGEST: usize = 2000;

/// Where an assignment is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The body of this class.
    Class(Value),
    /// The body of the def.
    Def,
    /// A `let ... in` around a class, a def or a defm.
    OuterLet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    Declaration,
    Let(LetMode),
}

#[derive(Clone, Debug)]
pub struct Assigned {
    /// The field's name.
    pub name: Site,
    /// None for a declaration without a value, which sets `?`.
    pub value: Option<Site>,
    pub how: How,
    pub holder: Holder,
    /// The bits that it sets, as written; empty for the whole field.
    pub bits: Vec<u32>,
    /// The parents through which it arrives, outermost first.
    pub through: Vec<Site>,
    /// Some of the final value comes from it.
    pub wins: bool,
}

struct Search<'a> {
    session: &'a Session,
    field: Value,
    through: Vec<Site>,
    found: Vec<Assigned>,
}

impl Record<'_> {
    /// Every assignment to the field, in the order in which they are carried out.
    pub fn history(self, field: Value) -> Vec<Assigned> {
        match self.parents() {
            &[class] if self.kind() == RecordKind::Instance => self.session().class_history(class, field),
            _ => self.session().origin_history(self.origin(), field, self.field(field).map(|(own, _)| own.ty)),
        }
    }
}

impl Session {
    /// The same as [`Record::history`], for a class.
    pub fn class_history(&self, class: Value, field: Value) -> Vec<Assigned> {
        let mut search: Search = Search { session: self, field, through: Vec::new(), found: Vec::new() };
        search.class(class);
        let found = self.class_named(class).and_then(|class| self.class_field(class, field));
        search.finish(found.map(|(own, _)| own.ty))
    }

    pub(super) fn origin_history(&self, origin: &Origin, field: Value, ty: Option<Type>) -> Vec<Assigned> {
        let mut search: Search = Search { session: self, field, through: Vec::new(), found: Vec::new() };
        let links: Vec<&Origin> = origin.links().filter(|link| link.link != Link::Inherited).collect();
        links.into_iter().rev().for_each(|link| _ = search.def_or_defm(link.site));
        search.finish(ty)
    }

    /// The numbers that a bit range names, as written, as far as they are known.
    pub fn range_numbers(&self, unit: &Unit, ranges: &[hir::Range]) -> Vec<u32> {
        let number = |end: &Expr| -> Option<u32> {
            let value: i64 = if let ExprKind::Int(number) = end.kind {
                number
            } else {
                self.val(self.facts(unit.id).value_at(end.span)?.value).as_int()?
            };
            u32::try_from(value).ok().filter(|&bit| bit <= crate::limits::BITS_WIDTH)
        };
        let ends = ranges
            .iter()
            .filter_map(|range| number(&range.start).zip(number(range.end.as_ref().unwrap_or(&range.start))));
        ends.flat_map(|(first, last)| {
            (0..=first.abs_diff(last)).map(move |step| if first <= last { first + step } else { first - step })
        })
        .collect()
    }
}

impl Search<'_> {
    fn finish(mut self, ty: Option<Type>) -> Vec<Assigned> {
        let width: Option<u32> = ty.and_then(|ty| self.session.m.store.width(ty));
        let mut covered: FxHashSet<u32> = FxHashSet::default();
        for assigned in self.found.iter_mut().rev() {
            if !covered.is_empty() && width.is_some_and(|width| (0..width).all(|bit| covered.contains(&bit))) {
                break;
            }
            assigned.wins = assigned.bits.is_empty() || assigned.bits.iter().any(|bit| !covered.contains(bit));
            covered.extend(&assigned.bits);
            if assigned.bits.is_empty() && matches!(assigned.how, How::Declaration | How::Let(LetMode::Replace)) {
                break;
            }
        }
        self.found
    }

    fn class(&mut self, name: Value) -> Option<()> {
        let class: &crate::Class = self.session.m.peek_class(name)?;
        self.session.m.shapes[class.shape]
            .layout
            .position(self.field)
            .filter(|_| self.found.len() < LONGEST && self.through.len() < LONGEST)?;
        let unit: &Unit = self.session.unit(class.signature.site.unit)?;
        let StmtKind::Class(written) = &unit.statement.stmt.kind else { return None };
        self.record(unit, class.signature.site.span, &written.parents, &written.body, Holder::Class(name));
        Some(())
    }

    fn def_or_defm(&mut self, site: Site) -> Option<()> {
        let unit: &Unit = self.session.unit(site.unit)?;
        match &unit.statement.stmt.around(site.span).last()?.kind {
            StmtKind::Def(def) => self.record(unit, site.span, &def.parents, &def.members, Holder::Def),
            StmtKind::Defm(defm) => {
                let is_class =
                    |parent: &ClassRef| -> bool { self.session.class(unit.statement.word(parent.name())).is_some() };
                let first_class: usize = 1 + defm.parents.iter().skip(1).take_while(|parent| !is_class(parent)).count();
                self.record(unit, site.span, defm.parents.get(first_class..).unwrap_or_default(), &[], Holder::Def);
            }
            _ => {}
        }
        Some(())
    }

    fn record(&mut self, unit: &Unit, place: Span, parents: &[ClassRef], members: &[Member], holder: Holder) {
        for parent in parents {
            self.through.push(unit.site(parent.span));
            crate::deeper(|| self.session.name(unit.statement.word(parent.name())).and_then(|name| self.class(name)));
            self.through.pop();
        }
        let mut outers: Vec<&Unit> =
            std::iter::successors(Some(unit), |inner| self.session.unit(inner.outer?)).collect();
        outers.reverse();
        let around = outers[..outers.len() - 1].iter().map(|&outer| (outer, &outer.statement.stmt));
        for (unit, stmt) in around.chain(unit.statement.stmt.around(place).map(|stmt: &Stmt| (unit, stmt))) {
            if let StmtKind::Let(items, _) = &stmt.kind {
                items.iter().for_each(|item| self.assignment(unit, item, Holder::OuterLet));
            }
        }
        for member in members {
            match member {
                Member::Let(item) => self.assignment(unit, item, holder),
                Member::Field(field) => self.add(unit, field.name, field.value.as_ref(), How::Declaration, holder, &[]),
                _ => {}
            }
        }
    }

    fn assignment(&mut self, unit: &Unit, item: &hir::Assignment, holder: Holder) {
        self.add(unit, item.field, Some(&item.value), How::Let(item.mode), holder, &item.bits);
    }

    fn add(
        &mut self,
        unit: &Unit,
        name: Option<Span>,
        value: Option<&Expr>,
        how: How,
        holder: Holder,
        bits: &[hir::Range],
    ) {
        if let Some(name) =
            name.filter(|&name| unit.statement.word(name).as_bytes() == self.session.m.store.bytes(self.field))
        {
            let (value, bits): (Option<Site>, Vec<u32>) =
                (value.map(|value| unit.site(value.span)), self.session.range_numbers(unit, bits));
            self.found.push(Assigned {
                name: unit.site(name),
                value,
                how,
                holder,
                bits,
                through: self.through.clone(),
                wins: false,
            });
        }
    }
}
