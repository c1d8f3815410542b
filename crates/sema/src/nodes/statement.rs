//! A statement, at the top or inside another.

use rustc_hash::FxHashSet;
use td_eval::facts::Template;
use td_eval::hir::{Stmt, StmtKind};
use td_eval::{Class, Evaluation, File, Link, Record, Setter, Site, Unit, UnitId};

use super::{Call, Code, Expression, Member};
use crate::OrderedSet;

/// A statement. Of a top-level `let` or defset it is only the header.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    /// Its tokens.
    pub code: Code<'a>,
    /// Its parts.
    pub syntax: &'a Stmt,
}

impl<'a> Statement<'a> {
    pub(super) fn new(within: Code<'a>, syntax: &'a Stmt) -> Statement<'a> {
        Statement {
            code: within.part(syntax.span),
            syntax,
        }
    }

    /// The top-level statement that a unit is.
    pub fn of(eval: &'a Evaluation, unit: &'a Unit) -> Statement<'a> {
        let syntax = &unit.statement.stmt;
        Statement {
            code: Code {
                eval,
                unit,
                span: syntax.span,
            },
            syntax,
        }
    }

    /// The innermost statement around a site.
    pub fn around(eval: &'a Evaluation, site: Site) -> Option<Statement<'a>> {
        Code::at(eval, site).map(Code::statement)
    }

    /// Every statement of a file in order, also the nested ones.
    pub fn all_in(eval: &'a Evaluation, file: File) -> impl Iterator<Item = Statement<'a>> {
        eval.units_in(file).flat_map(move |unit| {
            td_eval::checkpoint();
            Statement::of(eval, unit).descendants()
        })
    }

    /// The statements directly inside it.
    pub fn nested(self) -> impl Iterator<Item = Statement<'a>> {
        self.syntax
            .nested()
            .map(move |inner| Statement::new(self.code, inner))
    }

    /// Itself and all the statements inside it, in order.
    pub fn descendants(self) -> impl Iterator<Item = Statement<'a>> {
        self.syntax
            .descendants()
            .map(move |inner| Statement::new(self.code, inner))
    }

    /// The statements around it from the outermost `let` or defset in, and last itself.
    pub fn enclosing(self) -> Vec<Statement<'a>> {
        let eval = self.code.eval;
        let all = eval.enclosing(self.code.site()).into_iter();
        all.map(|(unit, syntax)| Statement {
            code: Code {
                eval,
                unit,
                span: syntax.span,
            },
            syntax,
        })
        .collect()
    }

    /// Whether no loop, `if` or multiclass is around it.
    pub fn is_top_level(self) -> bool {
        self.code.span == self.code.unit.statement.stmt.span
    }

    /// Whether it is a `def`.
    pub fn is_def(self) -> bool {
        matches!(self.syntax.kind, StmtKind::Def(_))
    }

    /// Whether it is a `class`.
    pub fn is_class(self) -> bool {
        matches!(self.syntax.kind, StmtKind::Class(_))
    }

    /// The class that it declares.
    pub fn class(self) -> Option<Class<'a>> {
        self.code
            .eval
            .class_named(self.template().filter(|_| self.is_class())?.class()?)
    }

    /// The class or multiclass that it is, or stands in.
    pub fn template(self) -> Option<Template> {
        self.code.eval.template_of(self.code.unit.id)
    }

    /// `def`, `class` and so on.
    pub fn keyword(self) -> &'a str {
        self.code.first().text()
    }

    /// Its name, or else its keyword.
    pub fn heading(self) -> Code<'a> {
        self.code.part(self.syntax.heading())
    }

    /// Its tokens without those of the statements inside it.
    pub fn header(self) -> Code<'a> {
        self.code.part(self.syntax.header())
    }

    /// The name of a def or defm, which may be computed.
    pub fn record_name(self) -> Option<Expression<'a>> {
        Some(Expression::new(
            self.code,
            self.syntax.as_def()?.name.as_ref()?,
        ))
    }

    /// The template arguments of a class or multiclass.
    pub fn params(self) -> impl ExactSizeIterator<Item = Member<'a>> {
        self.syntax
            .params()
            .iter()
            .map(move |param| Member::of_declaration(self.code, param))
    }

    /// What stands after its `:`.
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Call<'a>> + ExactSizeIterator {
        (0..self.syntax.parents().len()).map(move |position| Call::of_parent(self, position))
    }

    /// What the body of a class or def holds.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        self.syntax
            .members()
            .iter()
            .map(move |member| Member::of(self.code, member))
    }

    /// Whatever in it declares or sets a name: its arguments, its members, or the items of a `let ... in`.
    pub fn assignments(self) -> impl Iterator<Item = Member<'a>> {
        let items = self
            .syntax
            .let_items()
            .iter()
            .map(move |item| Member::of_let(self.code, item));
        self.params()
            .chain(items)
            .chain(self.members())
            .filter(|member| member.name.is_some())
    }

    /// The items of the `let`s around it, outermost first. They beat its parents, and its body beats them.
    pub fn outer_lets(self) -> Vec<Member<'a>> {
        let eval = self.code.eval;
        let setters = eval.setters(self.code.site()).into_iter();
        setters
            .filter(|setter| matches!(setter, Setter::OuterLet(..)))
            .filter_map(|setter| Member::of_setter(eval, setter))
            .collect()
    }

    /// Its outermost expressions, without those of the statements inside it.
    pub fn expressions(self) -> impl Iterator<Item = Expression<'a>> {
        self.syntax
            .expressions()
            .into_iter()
            .map(move |expr| Expression::new(self.code, expr))
    }

    /// Its parents and the classes that it uses as values, without those of the statements inside it.
    pub fn calls(self) -> impl Iterator<Item = Call<'a>> {
        self.parents().chain(
            self.expressions()
                .flat_map(Expression::descendants)
                .filter_map(Expression::as_call),
        )
    }

    /// The records that it has a part in: those of the classes that it is or holds, and those that come from it.
    pub fn affected_records(self) -> Vec<Record<'a>> {
        let eval = self.code.eval;
        if let Some(class) = self.template().and_then(|template| template.class()) {
            return eval.derived_from(&eval.text(class.name())).collect();
        }
        let mut records = OrderedSet::from_iter(self.records().into_iter().map(|record| record.id));
        let classes: FxHashSet<_> = self
            .units_below()
            .filter_map(|unit| eval.template_of(unit)?.class())
            .collect();
        if !classes.is_empty() {
            let heirs = eval
                .records()
                .filter(|record| record.ancestors().any(|class| classes.contains(&class)));
            records.extend(heirs.map(|record| record.id));
        }
        records.into_iter().map(|id| eval.by_id(id)).collect()
    }

    /// The defs that come from it, or from a statement inside it, directly or through any `defm`.
    pub fn records(self) -> Vec<Record<'a>> {
        let Code { eval, unit, span } = self.code;
        let below: FxHashSet<_> = self.units_below().collect();
        let holds = |site: Site| {
            (site.unit == unit.id && span.contains(site.span)) || below.contains(&site.unit)
        };
        let comes_from_it = |record: &Record| {
            let mut links = record.origin().links();
            !record.is_instance()
                && links.any(|link| link.link != Link::Inherited && holds(link.site))
        };
        if self.template().is_none()
            && below.is_empty()
            && eval.records_of(unit.id).next().is_some()
        {
            eval.records_of(unit.id).filter(comes_from_it).collect()
        } else {
            eval.records().filter(comes_from_it).collect()
        }
    }

    /// The statements under a top-level `let` or defset, which stand apart from it.
    fn units_below(self) -> impl Iterator<Item = UnitId> {
        self.code
            .eval
            .units_inside(self.code.unit)
            .map(|unit| unit.id)
    }
}
