//! Where things are declared.

mod outline;

use td_eval::facts::{FieldOwner, Target, Template};
use td_eval::{Evaluation, Holder, Link, Name, Origin, Record, Signature, Site};

use crate::{Code, Expression, MemberKind, OrderedSet, Reach, Statement};
pub use outline::{DeclaredName, Outlined, declared_names, outline};

/// The name in the one declaration of a target. For a record, that of its `def`.
pub fn declaration(eval: &Evaluation, target: Target) -> Option<Code<'_>> {
    let site = match target {
        Target::Def(def) => return heading_of(eval, eval.def(def)?.origin().outwards().next()?),
        Target::OwnDef(site) | Target::Local(site) => site,
        Target::Class(class) => eval.class_named(class)?.signature.site,
        Target::Multiclass(name) => {
            eval.signature(Template {
                name,
                is_multiclass: true,
            })?
            .site
        }
        Target::Global(name) => eval.global(name)?.site,
        Target::Alias(name) => eval.alias(name)?.0.site,
        Target::Param(template, name) => {
            let signature = eval.signature(template)?;
            signature
                .param(name)
                .map_or(signature.site, |param| param.site)
        }
        Target::Field(FieldOwner::Class(class), name) => {
            return field_in(eval, eval.class_named(class)?.signature.site, name);
        }
        Target::Field(FieldOwner::Body(site), name) => return field_in(eval, site, name),
        Target::Field(FieldOwner::Def(def), name) => {
            return field_in(eval, eval.def(def)?.origin().def_site(), name);
        }
    };
    Code::at(eval, site)
}

fn field_in(eval: &Evaluation, holder: Site, name: Name) -> Option<Code<'_>> {
    let declared = Statement::around(eval, holder)?
        .members()
        .filter(|member| member.kind == MemberKind::Declaration);
    declared
        .filter_map(|member| member.name)
        .find(|own| own.text() == eval.text(name))
}

/// What a name refers to that reads this field of a class or record.
pub fn field_target(holder: Holder, name: Name) -> Option<Target> {
    let owner = match holder.field(name)?.0.owner {
        Some(class) => FieldOwner::Class(class),
        None => FieldOwner::Def(holder.as_record()?.def_id()),
    };
    Some(Target::Field(owner, name))
}

/// The default of an argument of a class or multiclass, as it is written.
pub fn default_of<'a>(
    eval: &'a Evaluation,
    signature: &Signature,
    position: usize,
) -> Option<Expression<'a>> {
    Statement::around(eval, signature.site)?
        .params()
        .nth(position)?
        .value
}

/// The same, if it means the same outside its class.
pub fn movable_default<'a>(
    eval: &'a Evaluation,
    signature: &Signature,
    position: usize,
) -> Option<Expression<'a>> {
    default_of(eval, signature, position).filter(|default| default.code.reach() == Reach::Anywhere)
}

/// What stands for one link of a record's origin: the name or the keyword of its def or defm, or
/// the class of an instance.
pub fn heading_of<'a>(eval: &'a Evaluation, link: &Origin) -> Option<Code<'a>> {
    let code = Code::at(eval, link.site)?;
    let statement = code.statement();
    let is_statement = match link.link {
        Link::Def => statement.is_def() && (code.span.start <= statement.heading().span.start),
        Link::Defm | Link::UnlistedDefm => true,
        Link::Inherited => false,
    };
    Some(if is_statement {
        statement.heading()
    } else {
        code
    })
}

/// The links of a record's origin that are statements: its `def`, then each `defm` outwards.
pub fn defining_links<'a>(record: Record<'a>) -> impl DoubleEndedIterator<Item = &'a Origin> {
    record
        .origin()
        .outwards()
        .filter(|link| link.link != Link::Inherited)
}

/// The name of a record's `def`, then that of each `defm` outwards.
pub fn chain(record: Record<'_>) -> Vec<Code<'_>> {
    defining_links(record)
        .filter_map(|link| heading_of(record.eval(), link))
        .collect()
}

/// The name of a record's outermost `defm` or its `def`, which is what tells it from others of that `def`.
pub fn outermost(record: Record<'_>) -> Option<Code<'_>> {
    heading_of(record.eval(), record.origin())
}

/// The fields that the name in an outer `let` sets. If it reaches no record, every class's field of that name.
pub fn outer_let_targets(name: Code) -> Vec<Target> {
    let eval = name.eval;
    let mut targets = OrderedSet::default();
    for unit in std::iter::once(name.unit).chain(eval.units_inside(name.unit)) {
        let set = eval
            .facts(unit.id)
            .outer_lets
            .iter()
            .filter(|(site, _)| *site == name.site());
        targets.extend(set.map(|&(_, target)| target));
    }
    if targets.is_empty()
        && let Some(field) = eval.name(name.text())
    {
        targets.extend(
            eval.classes()
                .filter_map(|class| field_target(Holder::Class(class), field)),
        );
    }
    targets.into_iter().collect()
}
