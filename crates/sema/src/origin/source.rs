//! An expression on its way into one record.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use td_eval::facts::Template;
use td_eval::hir::ExprKind;
use td_eval::{Assigned, Holder, Link, Name, Op, Record, Site};

use crate::declarations::default_of;
use crate::{Binding, Call, Expression};

/// How many expressions are looked at from one source. Variables can double their number at every
/// step, and fields can refer to each other. Past this, a source stands for nothing further.
const MOST_VISITED: usize = 50_000;

/// An expression, with the calls that give its template arguments their values.
#[derive(Clone)]
pub struct Source<'a> {
    /// The expression.
    pub expr: Expression<'a>,
    /// What the fields in it are fields of, if that is known.
    holder: Option<Holder<'a>>,
    /// The parents and defms from the innermost out.
    route: Rc<[Call<'a>]>,
    /// How many of those lie behind it already.
    passed: usize,
    /// Shared with every source that is reached from it.
    visits: Rc<Cell<usize>>,
}

/// The defms of a record from the innermost out, or the call that an instance is.
pub(super) fn calls_outwards(record: Record<'_>) -> impl Iterator<Item = Call<'_>> {
    let links = record
        .origin()
        .outwards()
        .filter(move |link| link.link != Link::Def || record.is_instance());
    links.filter_map(move |link| Call::at(record.eval(), link.site))
}

impl<'a> Source<'a> {
    /// An expression whose template arguments are given by these calls, the innermost first. It
    /// belongs to no one record, so fields lead nowhere.
    pub fn within(expr: Expression<'a>, calls: impl IntoIterator<Item = Call<'a>>) -> Source<'a> {
        Source {
            expr,
            holder: None,
            route: calls.into_iter().collect(),
            passed: 0,
            visits: Rc::default(),
        }
    }

    /// The value of one step in the history of a field.
    pub fn of_step(holder: Holder<'a>, step: &Assigned) -> Option<Source<'a>> {
        Source::of_step_before(
            holder,
            step,
            holder.as_record().into_iter().flat_map(calls_outwards),
        )
    }

    fn of_step_before(
        holder: Holder<'a>,
        step: &Assigned,
        outer: impl Iterator<Item = Call<'a>>,
    ) -> Option<Source<'a>> {
        let eval = holder.eval();
        let parents = step
            .through
            .iter()
            .rev()
            .filter_map(|&site| Call::at(eval, site));
        Some(Source {
            holder: Some(holder),
            ..Source::within(Expression::at(eval, step.value?)?, parents.chain(outer))
        })
    }

    /// The values of the assignments that win in a field.
    pub fn of_field(holder: Holder<'a>, field: Name) -> Vec<Source<'a>> {
        holder
            .history(field)
            .iter()
            .filter(|step| step.wins)
            .filter_map(|step| Source::of_step(holder, step))
            .collect()
    }

    /// The record that the fields in it are fields of.
    pub fn record(&self) -> Option<Record<'a>> {
        self.holder?.as_record()
    }

    /// The calls that are still between it and the record, from the innermost out.
    pub fn calls(&self) -> &[Call<'a>] {
        &self.route[self.passed..]
    }

    /// Another expression of the same template.
    pub fn with(&self, expr: Expression<'a>) -> Source<'a> {
        Source {
            expr,
            ..self.clone()
        }
    }

    /// The expressions directly inside it.
    pub fn children(&self) -> Vec<Source<'a>> {
        self.expr.children().map(|child| self.with(child)).collect()
    }

    /// The call that gives the arguments of a template, and the same source on the caller's side of it.
    pub fn caller(&self, template: Template) -> Option<(Call<'a>, Source<'a>)> {
        let index = self.calls().iter().position(|call| {
            call.callee()
                .is_some_and(|callee| callee.template() == template)
        })?;
        Some((
            self.calls()[index],
            Source {
                passed: self.passed + index + 1,
                ..self.clone()
            },
        ))
    }

    /// What a template argument is given, or else its default.
    pub fn argument(&self, template: Template, name: Name) -> Option<Source<'a>> {
        let (call, outside) = self.caller(template)?;
        if let Some(given) = call.given_for(name) {
            return Some(outside.with(given));
        }
        let callee = call.callee()?;
        let position = callee.position_of(name)?;
        Some(self.with(default_of(call.code.eval, callee, position)?))
    }

    /// One step back: if it is a name, a field or a choice, the sources of which it is one.
    pub fn stands_for(&self) -> Option<Vec<Source<'a>>> {
        if self.visits.replace(self.visits.get() + 1) >= MOST_VISITED {
            return None;
        }
        let sources = td_eval::deeper(|| self.step_back())?;
        Some(
            sources
                .into_iter()
                .map(|source| Source {
                    visits: self.visits.clone(),
                    ..source
                })
                .collect(),
        )
    }

    fn step_back(&self) -> Option<Vec<Source<'a>>> {
        let children = || self.children();
        match (&self.expr.syntax.kind, self.expr.op()) {
            (ExprKind::Name, _) => match self.expr.binding()? {
                Binding::Value(value) => Some(vec![self.with(value)]),
                Binding::Element(list) => self.with(list).elements(),
                Binding::Param(template, name) => Some(vec![self.argument(template, name)?]),
                Binding::Field(name) => self.own_field(name),
                Binding::Def(_) | Binding::Text | Binding::Other => None,
            },
            (ExprKind::Field(_, Some(name)), _) => {
                let name = self
                    .expr
                    .code
                    .eval
                    .name(self.expr.code.part(*name).text())?;
                self.holder.and_then(|_| children()[0].field(name))
            }
            (ExprKind::ListSlice(slice), _)
                if slice.ranges.len() == 1
                    && slice.ranges[0].end.is_none()
                    && !slice.trailing_comma =>
            {
                children()[0].elements()
            }
            (ExprKind::Case(_), _) => Some(children().split_off(1)),
            (_, Some(Op::If)) => match &children()[..] {
                [condition, then, otherwise] => Some(match condition.number() {
                    Some(0) => vec![otherwise.clone()],
                    Some(_) => vec![then.clone()],
                    None => vec![then.clone(), otherwise.clone()],
                }),
                _ => None,
            },
            (_, Some(Op::Cond)) => Some(children()),
            (_, Some(Op::Switch)) => Some(children().into_iter().skip(1).collect()),
            _ => None,
        }
    }

    /// The sources that it may be, none of which stands for another.
    pub fn resolved(&self) -> Vec<Source<'a>> {
        let mut ends = Vec::new();
        self.search(|source| {
            source.stands_for().unwrap_or_else(|| {
                ends.push(source.clone());
                Vec::new()
            })
        });
        ends
    }

    /// Itself and every source whose value can end up in its own. What is only tested is not among them.
    pub fn contributors(&self) -> Vec<Source<'a>> {
        let mut all = Vec::new();
        self.search(|source| {
            all.push(source.clone());
            source.stands_for().unwrap_or_else(|| {
                match (
                    &source.expr.syntax.kind,
                    source.expr.op(),
                    source.expr.binding(),
                ) {
                    (ExprKind::Field(..), ..) | (_, Some(Op::Eq | Op::Ne | Op::Isa), _) => {
                        Vec::new()
                    }
                    (.., Some(Binding::Element(list))) => vec![source.with(list)],
                    _ => source.children(),
                }
            })
        });
        all
    }

    /// Visits itself and, depth first, whatever `next` gives for each source, each once.
    fn search(&self, mut next: impl FnMut(&Source<'a>) -> Vec<Source<'a>>) {
        let mut pending = vec![self.clone()];
        let mut seen: FxHashSet<(*const td_eval::hir::Expr, Option<Site>)> = FxHashSet::default();
        while let Some(source) = pending.pop() {
            if seen.insert((
                source.expr.syntax,
                source.calls().first().map(|call| call.code.site()),
            )) {
                pending.extend(next(&source).into_iter().rev());
            }
        }
    }

    /// The number that it is for this record, if that can be read off the source.
    fn number(&self) -> Option<i64> {
        self.expr.number().or_else(|| match &self.resolved()[..] {
            [only] => only.expr.number(),
            _ => None,
        })
    }

    /// The elements of the list that it is, if that is written out.
    fn elements(&self) -> Option<Vec<Source<'a>>> {
        let lists = self.resolved();
        let is_literal = |list: &Source| matches!(list.expr.syntax.kind, ExprKind::List(..));
        (!lists.is_empty() && lists.iter().all(is_literal))
            .then(|| lists.iter().flat_map(Source::children).collect())
    }

    /// The winning values of a field of the record that is being made.
    fn own_field(&self, name: Name) -> Option<Vec<Source<'a>>> {
        match self.holder? {
            holder @ Holder::Record(_) => Some(Source::of_field(holder, name)),
            holder @ Holder::Class(class) => {
                let own_call = self
                    .calls()
                    .iter()
                    .position(|call| call.class().is_some_and(|callee| callee.id() == class.id()));
                Some(Source::of_class_field(
                    holder,
                    name,
                    own_call.map_or(&[], |index| &self.calls()[index..]),
                ))
            }
        }
    }

    fn of_class_field(class: Holder<'a>, name: Name, calls: &[Call<'a>]) -> Vec<Source<'a>> {
        let history = class.history(name);
        let winners = history.iter().filter(|step| step.wins);
        winners
            .filter_map(|step| Source::of_step_before(class, step, calls.iter().copied()))
            .collect()
    }

    /// The winning values of a field of the record that it is.
    fn field(&self, name: Name) -> Option<Vec<Source<'a>>> {
        let mut found = Vec::new();
        for record in self.resolved() {
            match (record.expr.as_call(), record.expr.binding()) {
                (Some(call), _) => {
                    let calls = [&[call], record.calls()].concat();
                    found.extend(Source::of_class_field(
                        Holder::Class(call.class()?),
                        name,
                        &calls,
                    ));
                }
                (_, Some(Binding::Def(def))) => found.extend(Source::of_field(
                    Holder::Record(self.expr.code.eval.def(def)?),
                    name,
                )),
                _ => return None,
            }
        }
        (!found.is_empty()).then_some(found)
    }
}
