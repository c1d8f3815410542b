//! Where values are written, and into what: arguments, fields and ranges of bits.

use td_eval::facts::{Facts, FieldOwner, Role, Target, Template};
use td_eval::hir::{Assignment, Declaration, Member, Stmt, StmtKind};
use td_eval::{Evaluation, Type, TypeKind, Unit};

use crate::definition::outer_let_targets;
use crate::refactor::kit::Code;
use crate::source::members;

#[derive(Clone, Copy)]
pub enum Sink<'a> {
    Variable(Target),
    /// The `let` of some bits.
    Range(Code<'a>),
}

#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub value: Code<'a>,
    pub sink: Sink<'a>,
}

impl Sink<'_> {
    pub fn is(self, variable: Target) -> bool {
        matches!(self, Sink::Variable(own) if own == variable)
    }
}

impl Flow<'_> {
    /// The variable of this width that the value is all of.
    pub fn source(self, width: u32) -> Option<Target> {
        variable_in(self.value, width).map(|(target, _)| target)
    }
}

/// The `v` or `r.v` that a value consists of, also where a slice takes all its `width` bits.
pub fn variable_in(value: Code<'_>, width: u32) -> Option<(Target, Code<'_>)> {
    let words: Vec<&str> = value.words().collect();
    let length: usize =
        words.iter().rposition(|&word| word == "{").filter(|_| words.last() == Some(&"}")).unwrap_or(words.len());
    let slice: String = words[length..].concat().replace("...", "-");
    let name: Code = value.between(value.span.start, value.span.start + length as u32);
    let is_path: bool = length == 1 || (length > 2 && words[length - 2] == "." && name.split("#").len() == 1);
    let target: Target = name.target(name.span.end.checked_sub(1)?).filter(|_| is_path)?;
    let is_whole: bool = slice.is_empty() || slice == format!("{{{}-0}}", width - 1);
    (is_whole && width_of(value.session, target) == Some(width)).then_some((target, name))
}

fn width(session: &Evaluation, ty: Type) -> Option<u32> {
    match session.type_kind(ty) {
        TypeKind::Bit => Some(1),
        TypeKind::Bits(width) => Some(width),
        _ => None,
    }
}

pub fn width_of(session: &Evaluation, variable: Target) -> Option<u32> {
    let ty: Type = match variable {
        Target::Param(template, name) => {
            session.signature(template)?.params.iter().find(|param| param.name == name)?.ty
        }
        Target::Field(FieldOwner::Class(class), name) => session.class_field(session.class_named(class)?, name)?.0.ty,
        Target::Field(..) => {
            let written: String = declarations(session, variable).first()?.0.words().collect();
            return if written == "bit" {
                Some(1)
            } else {
                written.strip_prefix("bits<")?.strip_suffix('>')?.parse().ok()
            };
        }
        _ => return None,
    };
    width(session, ty)
}

pub fn width_of_value(value: Code) -> Option<u32> {
    width(value.session, value.session.val(value.session.facts(value.unit.id).value_at(value.span)?.value).ty())
}

/// The statements that name a variable, or that may give it a value without naming it.
pub fn units_with(session: &Evaluation, variable: Target) -> impl Iterator<Item = &Unit> {
    let callee: Option<Template> = if let Target::Param(template, _) = variable { Some(template) } else { None };
    let field: Option<std::borrow::Cow<str>> =
        if let Target::Field(_, name) = variable { Some(session.text(name)) } else { None };
    session.units().filter(move |unit| {
        let facts: &Facts = session.facts(unit.id);
        let may_set = |field: &str| -> bool {
            matches!(unit.statement.stmt.kind, StmtKind::Let(..)) && Code::whole(session, unit).text().contains(field)
        };
        facts.names.iter().any(|name| name.target == variable)
            || facts.calls.iter().any(|call| Some(call.callee) == callee)
            || facts.outer_lets.iter().any(|&(site, target)| site.unit == unit.id && target == variable)
            || field.as_deref().is_some_and(may_set)
    })
}

pub fn touching(session: &Evaluation, variable: Target) -> Vec<Flow<'_>> {
    units_with(session, variable).flat_map(|unit| in_statement(session, unit)).collect()
}

pub fn statements(unit: &Unit) -> Vec<&Stmt> {
    let mut all: Vec<&Stmt> = vec![&unit.statement.stmt];
    let mut next: usize = 0;
    while let Some(&stmt) = all.get(next) {
        all.extend(stmt.nested());
        next += 1;
    }
    all
}

/// The `let`s of a body, or the items of an outer `let`.
pub fn lets(stmt: &Stmt) -> impl Iterator<Item = &Assignment> {
    let items: &[Assignment] = if let StmtKind::Let(items, _) = &stmt.kind { items } else { &[] };
    items
        .iter()
        .chain(members(stmt).iter().filter_map(|member| if let Member::Let(item) = member { Some(item) } else { None }))
}

fn declared(stmt: &Stmt) -> impl Iterator<Item = &Declaration> {
    let params: &[Declaration] = match &stmt.kind {
        StmtKind::Class(class) => &class.params,
        StmtKind::Multiclass(multiclass) => &multiclass.params,
        _ => &[],
    };
    params.iter().chain(
        members(stmt).iter().filter_map(|member| if let Member::Field(field) = member { Some(field) } else { None }),
    )
}

/// The fields that a `let` sets. An outer one can set several of one name.
pub fn fields_set(code: Code, item: &Assignment) -> Vec<Target> {
    let own = |name: td_eval::hir::Name| -> Vec<Target> {
        code.target(name.start)
            .map_or_else(|| outer_let_targets(code.session, code.unit.site(name)), |target| vec![target])
    };
    item.field.map(own).unwrap_or_default()
}

pub fn in_statement<'a>(session: &'a Evaluation, unit: &'a Unit) -> Vec<Flow<'a>> {
    let (code, mut flows): (Code, Vec<Flow>) = (Code::whole(session, unit), Vec::new());
    for (call, callee) in code.calls() {
        let template: Template = Template { name: callee.name, is_multiclass: callee.is_multiclass };
        let given = call.as_call().given(callee).into_iter().zip(&callee.params);
        flows.extend(given.filter_map(|(value, param)| {
            Some(Flow { value: value?, sink: Sink::Variable(Target::Param(template, param.name)) })
        }));
    }
    for stmt in statements(unit) {
        let initial = |each: &Declaration| -> Option<Flow<'a>> {
            Some(Flow {
                value: code.part(each.value.as_ref()?.span),
                sink: Sink::Variable(code.target(each.name?.start)?),
            })
        };
        flows.extend(declared(stmt).filter_map(initial));
        for item in lets(stmt) {
            let sinks: Vec<Sink> = match item.bits.is_empty() {
                true => fields_set(code, item).into_iter().map(Sink::Variable).collect(),
                false => vec![Sink::Range(code.part(item.span))],
            };
            flows.extend(sinks.into_iter().map(|sink| Flow { value: code.part(item.value.span), sink }));
        }
    }
    flows.retain(|flow| !flow.value.is_empty());
    flows
}

/// The type and the name of each declaration of a variable.
pub fn declarations(session: &Evaluation, variable: Target) -> Vec<(Code<'_>, Code<'_>)> {
    let mut found: Vec<(Code, Code)> = Vec::new();
    for code in units_with(session, variable).map(|unit| Code::whole(session, unit)) {
        let declares = |name: &td_eval::hir::Name| -> bool {
            session
                .facts(code.unit.id)
                .name_at(name.start)
                .is_some_and(|fact| fact.role == Role::Declares && fact.target == variable)
        };
        let all = statements(code.unit).into_iter().flat_map(declared);
        found.extend(all.filter_map(|each| Some((code.part(each.ty.span), code.part(each.name.filter(declares)?)))));
    }
    found
}

/// The slices of a variable that take this bit of it, or may.
pub fn slices_with_bit(session: &Evaluation, variable: Target, bit: u32) -> Vec<Code<'_>> {
    let mut slices = Vec::new();
    for unit in units_with(session, variable) {
        for name in session.facts(unit.id).names.iter().filter(|name| name.target == variable) {
            let token = td_eval::hir::Span::token(name.token);
            let Some(stmt) = unit.statement.stmt.around(token).last() else { continue };
            for expr in crate::refactor::flow::around(stmt, token) {
                if let td_eval::hir::ExprKind::BitSlice(slice) = &expr.kind
                    && slice.value.span.end == token.end
                {
                    let bits = session.range_numbers(unit, &slice.ranges);
                    if bits.is_empty() || bits.contains(&bit) {
                        slices.push(Code { session, unit, span: expr.span });
                    }
                }
            }
        }
    }
    slices
}
