//! An expression, and what a name in it stands for.

use td_eval::facts::{Target, Template, ValueFact};
use td_eval::hir::{self, Expr, ExprKind, Span, StmtKind};
use td_eval::{AssignedBits, DefId, Evaluation, Name, Op, Site, Val};

use super::{Call, Code};

/// An expression where it is written.
#[derive(Clone, Copy)]
pub struct Expression<'a> {
    /// Its tokens.
    pub code: Code<'a>,
    /// Its parts.
    pub syntax: &'a Expr,
}

/// What a name takes its value from.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    /// A `defvar` gives it this value.
    Value(Expression<'a>),
    /// It is each element of this list in turn.
    Element(Expression<'a>),
    /// A template argument, or `NAME`.
    Param(Template, Name),
    /// A field of the record that is being made.
    Field(Name),
    /// A record.
    Def(DefId),
    /// Itself as text, as in the name of a def.
    Text,
    /// Something that has no source, such as a defset or the variable of an operator.
    Other,
}

/// The operator of a dag, or one of its arguments.
#[derive(Clone, Copy)]
pub struct DagPart<'a> {
    /// For a lone `$name`, that token.
    pub value: Expression<'a>,
    /// The token `$name`.
    pub name: Option<Code<'a>>,
}

impl<'a> Binding<'a> {
    /// What gives a name its value.
    pub fn of(eval: &'a Evaluation, target: Target) -> Binding<'a> {
        let declared = match target {
            Target::Param(template, name) => return Binding::Param(template, name),
            Target::Field(_, name) => return Binding::Field(name),
            Target::Def(def) => return Binding::Def(def),
            Target::Local(site) => Some(site),
            Target::Global(name) => eval.global(name).map(|global| global.site),
            _ => None,
        };
        let Some(name) = declared.and_then(|site| Code::at(eval, site)) else {
            return Binding::Other;
        };
        let statement = name.statement().syntax;
        let mut defvars = statement
            .members()
            .iter()
            .filter_map(|member| match member {
                hir::Member::Defvar(defvar) => Some(defvar),
                _ => None,
            });
        match &statement.kind {
            StmtKind::Defvar(defvar) if defvar.name == Some(name.span) => {
                Binding::Value(Expression::new(name, &defvar.value))
            }
            StmtKind::Foreach(each) if each.variable == Some(name.span) && !each.braces => {
                match &*each.ranges {
                    [only] if only.end.is_none() => {
                        Binding::Element(Expression::new(name, &only.start))
                    }
                    _ => Binding::Other,
                }
            }
            _ => match defvars.find(|defvar| defvar.name == Some(name.span)) {
                Some(defvar) => Binding::Value(Expression::new(name, &defvar.value)),
                None => Binding::Other,
            },
        }
    }
}

impl<'a> Expression<'a> {
    pub(super) fn new(within: Code<'a>, syntax: &'a Expr) -> Expression<'a> {
        Expression {
            code: within.part(syntax.span),
            syntax,
        }
    }

    /// The outermost expression that is exactly `site`.
    pub fn at(eval: &'a Evaluation, site: Site) -> Option<Expression<'a>> {
        Code::at(eval, site)?
            .expressions_around()
            .find(|expr| expr.code.span == site.span)
    }

    /// The expressions directly inside it, in the order in which they are written.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Expression<'a>> + ExactSizeIterator {
        self.syntax
            .children()
            .into_iter()
            .map(move |child| Expression::new(self.code, child))
    }

    /// Itself and all the expressions inside it, in the order in which they are written.
    pub fn descendants(self) -> impl Iterator<Item = Expression<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().rev());
            Some(next)
        })
    }

    /// The expression directly around it.
    pub fn parent(self) -> Option<Expression<'a>> {
        self.code
            .expressions_around()
            .take_while(|outer| !std::ptr::eq(outer.syntax, self.syntax))
            .last()
    }

    /// What evaluation noted of it. There is nothing for a literal or the name of a def.
    pub fn fact(self) -> Option<ValueFact> {
        self.code
            .eval
            .facts(self.code.unit.id)
            .value_at(self.code.span)
            .copied()
    }

    /// What it evaluates to where it stands, before any argument is put in. None for a literal.
    pub fn value(self) -> Option<Val<'a>> {
        let eval = self.code.eval;
        match self.variable() {
            Some(Target::Def(def)) => eval.def(def).map(|record| record.def()),
            _ => self.fact().map(|fact| eval.val(fact.value)),
        }
    }

    /// The number that it is, wherever it is used.
    pub fn number(self) -> Option<i64> {
        match self.syntax.kind {
            ExprKind::Int(number) | ExprKind::Binary(number) => Some(number),
            _ => self.value()?.as_int(),
        }
    }

    /// What it names, if it is a name or ends in `.field`.
    pub fn variable(self) -> Option<Target> {
        match self.syntax.kind {
            ExprKind::Name | ExprKind::Field(_, Some(_)) => self.code.last().target(),
            _ => None,
        }
    }

    /// What gives it its value, if it is a name.
    pub fn binding(self) -> Option<Binding<'a>> {
        let binding = || {
            self.code
                .target()
                .map_or(Binding::Text, |target| Binding::of(self.code.eval, target))
        };
        matches!(self.syntax.kind, ExprKind::Name).then(binding)
    }

    /// Its operator, if it is an operation.
    pub fn op(self) -> Option<Op> {
        if let ExprKind::Operation(operation) = &self.syntax.kind {
            operation.op
        } else {
            None
        }
    }

    /// The call that it is, if it is a class used as a value.
    pub fn as_call(self) -> Option<Call<'a>> {
        if let ExprKind::Instance(call) = &self.syntax.kind {
            Some(Call::of_instance(self.code, call))
        } else {
            None
        }
    }

    /// The value and the bits of `value{bits}`.
    pub fn as_bit_slice(self) -> Option<(Expression<'a>, AssignedBits)> {
        let ExprKind::BitSlice(slice) = &self.syntax.kind else {
            return None;
        };
        Some((
            Expression::new(self.code, &slice.value),
            self.code.eval.bits_of(self.code.unit, &slice.ranges),
        ))
    }

    /// The operator and then the arguments of a dag, and nothing for any other expression.
    pub fn dag_parts(self) -> impl ExactSizeIterator<Item = DagPart<'a>> {
        let parts = if let ExprKind::Dag(parts) = &self.syntax.kind {
            &parts[..]
        } else {
            &[]
        };
        parts.iter().map(move |part| DagPart {
            value: Expression::new(self.code, &part.value),
            name: part.name.map(|token| self.code.part(Span::token(token))),
        })
    }
}

impl<'a> DagPart<'a> {
    /// Its name without the `$`.
    pub fn name_text(self) -> Option<&'a str> {
        self.name?.text().strip_prefix('$')
    }

    /// The `GPR` of `GPR:$src`.
    pub fn class(self) -> Option<Code<'a>> {
        matches!(self.value.syntax.kind, ExprKind::Name).then_some(self.value.code)
    }
}
