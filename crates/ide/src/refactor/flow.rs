//! Where a value is written: the expressions of a statement, and what its names stand for.

use td_eval::facts::{Target, Template};
use td_eval::hir::{Arg, Check, ClassRef, Declaration, Expr, ExprKind, Member, Range, Span, Stmt, StmtKind};
use td_eval::{Evaluation, Site, Unit, Value};

use crate::source::{members, statement_at};

/// An expression, with the statement that it stands in.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub unit: &'a Unit,
    pub expr: &'a Expr,
}

/// What a name takes its value from.
pub enum Binding<'a> {
    Value(Written<'a>),
    /// It is each element of this list in turn.
    Element(Written<'a>),
    Param(Template, Value),
    Other(Target),
    /// It is no name, or one that stands for its own text.
    None,
}

impl<'a> Written<'a> {
    /// The outermost expression that is exactly `site`.
    pub fn at(session: &'a Evaluation, site: Site) -> Option<Written<'a>> {
        let (unit, stmt): (&Unit, &Stmt) = statement_at(session, site)?;
        around(stmt, site.span).find(|expr| expr.span == site.span).map(|expr| Written { unit, expr })
    }

    pub fn with(self, expr: &'a Expr) -> Written<'a> {
        Written { expr, ..self }
    }

    pub fn site(self) -> Site {
        self.unit.site(self.expr.span)
    }

    pub fn inner(self) -> impl Iterator<Item = Written<'a>> {
        inside(self.expr).into_iter().map(move |expr| self.with(expr))
    }

    pub fn binding(self, session: &'a Evaluation) -> Binding<'a> {
        let fact = session.facts(self.unit.id).name_at(self.expr.span.start);
        match fact.filter(|_| matches!(self.expr.kind, ExprKind::Name)).map(|fact| fact.target) {
            Some(Target::Param(template, name)) => Binding::Param(template, name),
            Some(target) => variable(session, target).unwrap_or(Binding::Other(target)),
            None => Binding::None,
        }
    }
}

/// What a `defvar` or a `foreach` gives its variable.
pub fn variable(session: &Evaluation, target: Target) -> Option<Binding<'_>> {
    let site: Site = match target {
        Target::Local(site) => site,
        Target::Global(name) => session.global(name)?.site,
        _ => return None,
    };
    let (unit, stmt): (&Unit, &Stmt) = statement_at(session, site)?;
    let name: Option<Span> = Some(site.span);
    match &stmt.kind {
        StmtKind::Defvar(defvar) if defvar.name == name => Some(Binding::Value(Written { unit, expr: &defvar.value })),
        StmtKind::Foreach(each) if each.variable == name => {
            Some(Binding::Element(Written { unit, expr: &each.ranges.first()?.start }))
        }
        _ => members(stmt).iter().find_map(|member| match member {
            Member::Defvar(defvar) if defvar.name == name => {
                Some(Binding::Value(Written { unit, expr: &defvar.value }))
            }
            _ => None,
        }),
    }
}

/// A parent, a `defm`'s multiclass, or a class used as a value.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub unit: &'a Unit,
    /// The statement that it is a parent of. None for a class used as a value.
    pub heir: Option<&'a Stmt>,
    pub written: &'a ClassRef,
}

impl<'a> Call<'a> {
    /// The call whose name is the first token of `site`.
    pub fn at(session: &'a Evaluation, site: Site) -> Option<Call<'a>> {
        let name: Span = Span::token(site.span.start);
        let (unit, stmt): (&Unit, &Stmt) = statement_at(session, Site { span: name, ..site })?;
        let parent = parents(stmt).iter().find(|parent| parent.name() == name);
        parent.map(|written| Call { unit, heir: Some(stmt), written }).or_else(|| {
            around(stmt, name).find_map(|expr| match &expr.kind {
                ExprKind::Instance(written) if written.name() == name => Some(Call { unit, heir: None, written }),
                _ => None,
            })
        })
    }

    pub fn callee(self, session: &Evaluation) -> Option<Template> {
        match session.facts(self.unit.id).name_at(self.written.span.start)?.target {
            Target::Class(name) => Some(Template { name, is_multiclass: false }),
            Target::Multiclass(name) => Some(Template { name, is_multiclass: true }),
            _ => None,
        }
    }

    /// What it gives for a template argument, unless it leaves that to the default.
    pub fn argument(self, session: &Evaluation, param: Value) -> Option<Written<'a>> {
        let position: usize = position_of(session, self.callee(session)?, param)?;
        let is_it = |&(index, arg): &(usize, &Arg)| -> bool {
            arg.name.as_ref().map_or(index == position, |name| {
                self.unit.statement.word(name.span).trim_matches('"') == session.text(param)
            })
        };
        self.written.args.iter().enumerate().find(is_it).map(|(_, arg)| Written { unit: self.unit, expr: &arg.value })
    }
}

fn position_of(session: &Evaluation, template: Template, param: Value) -> Option<usize> {
    session.signature(template)?.params.iter().position(|own| own.name == param)
}

pub fn default_of(session: &Evaluation, template: Template, param: Value) -> Option<Written<'_>> {
    let (unit, stmt): (&Unit, &Stmt) = statement_at(session, session.signature(template)?.site)?;
    Some(Written { unit, expr: params(stmt).get(position_of(session, template, param)?)?.value.as_ref()? })
}

fn params(stmt: &Stmt) -> &[Declaration] {
    match &stmt.kind {
        StmtKind::Class(class) => &class.params,
        StmtKind::Multiclass(multiclass) => &multiclass.params,
        _ => &[],
    }
}

fn parents(stmt: &Stmt) -> &[ClassRef] {
    match &stmt.kind {
        StmtKind::Class(class) => &class.parents,
        StmtKind::Multiclass(multiclass) => &multiclass.parents,
        StmtKind::Def(def) | StmtKind::Defm(def) => &def.parents,
        _ => &[],
    }
}

/// The statement's expressions that hold `span`, outermost first.
pub fn around(stmt: &Stmt, span: Span) -> impl Iterator<Item = &Expr> {
    let holds = move |expr: &&Expr| -> bool { expr.span.contains(span) };
    std::iter::successors(outermost(stmt).into_iter().find(holds), move |outer| inside(outer).into_iter().find(holds))
}

fn outermost(stmt: &Stmt) -> Vec<&Expr> {
    let mut found: Vec<&Expr> = match &stmt.kind {
        StmtKind::Def(def) | StmtKind::Defm(def) => def.name.iter().collect(),
        StmtKind::Defvar(defvar) => vec![&defvar.value],
        StmtKind::Let(items, _) => items.iter().map(|item| &item.value).collect(),
        StmtKind::Foreach(each) => ends(&each.ranges).collect(),
        StmtKind::If(branch) => vec![&branch.condition],
        StmtKind::Check(check) => checked(check).collect(),
        _ => Vec::new(),
    };
    found.extend(params(stmt).iter().flat_map(|param| &param.value));
    found.extend(parents(stmt).iter().flat_map(|parent| &parent.args).map(|arg| &arg.value));
    for member in members(stmt) {
        match member {
            Member::Field(field) => found.extend(&field.value),
            Member::Let(item) => found.extend(ends(&item.bits).chain([&item.value])),
            Member::Defvar(defvar) => found.push(&defvar.value),
            Member::Check(check) => found.extend(checked(check)),
        }
    }
    found
}

fn inside(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Instance(call) => call.args.iter().map(|arg| &arg.value).collect(),
        ExprKind::Bits(parts) | ExprKind::List(parts, _) | ExprKind::Paste(parts, _) => parts.iter().collect(),
        ExprKind::Dag(args) => args.iter().map(|arg| &arg.value).collect(),
        ExprKind::Operation(operation) => operation.operands.iter().collect(),
        ExprKind::Case(case) => case.iter().collect(),
        ExprKind::Field(record, _) => vec![record],
        ExprKind::BitSlice(slice) | ExprKind::ListSlice(slice) => ends(&slice.ranges).chain([&slice.value]).collect(),
        _ => Vec::new(),
    }
}

fn ends(ranges: &[Range]) -> impl Iterator<Item = &Expr> {
    ranges.iter().flat_map(|range| range.end.iter().chain([&range.start]))
}

fn checked(check: &Check) -> impl Iterator<Item = &Expr> {
    check.condition.iter().chain([&check.message])
}
