//! The members, ops and methods that traits and constraints name in strings, and that do not exist.

use td_eval::{Record, Val};
use td_sema::operands::names_in;
use td_sema::words::some_of;
use td_sema::{Fields, OrderedSet};
use td_syntax::text::word_at;

use super::placeholders::lost_underscore;
use crate::entity::{Entity, Sort, Trait};
use crate::rule::{Problem, Rule, doubted};
use crate::{OdsMemberKind, methods_of, predicate};

/// The op that any dialect can name without including it.
const MODULE: &str = "ModuleOp";
/// How many names a message lists.
const LISTED: usize = 12;

/// `classes` are the C++ classes of the root's ops.
pub(super) fn problems(entity: Entity, classes: &[String]) -> Vec<Problem> {
    let mut problems = unknown_segments(entity);
    for own in entity.traits() {
        problems.extend(unknown_methods(own));
        if entity.sort == Sort::Op {
            problems.extend(unknown_names(entity, own));
            problems.extend(unknown_ops(entity, own, classes));
        }
    }
    problems
}

/// The `$name`s in the condition of a trait that are no member of its op.
fn unknown_names(op: Entity, own: Trait) -> Vec<Problem> {
    if !own.record.is_a("PredTrait") {
        return Vec::new();
    }
    let Some(condition) = predicate::condition(own.record) else {
        return Vec::new();
    };
    let members = op.members();
    let known: Vec<_> = members
        .iter()
        .map(|member| &*member.name)
        .filter(|name| !name.is_empty())
        .collect();
    let used: OrderedSet<_> = names_in(&condition)
        .into_iter()
        .map(|(_, name)| name)
        .collect();
    let mut problems = Vec::new();
    for name in used {
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) && !known.contains(&name) {
            problems.push(unknown_name(op, own, name, &known));
        }
    }
    // The trait puts a `$` before each name itself.
    let doubled: Vec<_> = condition
        .match_indices("$$")
        .map(|(at, _)| word_at(&condition, at + "$$".len()))
        .collect();
    for name in known.iter().filter(|name| doubled.contains(name)) {
        let message = format!(
            "`{}` takes names without their `$`; write \"{name}\"",
            own.record.label()
        );
        problems.push(doubted(Rule::TraitName, own.spot().naming(name), message).about(name));
    }
    problems
}

/// The problem of one such name. `known` are those of the members.
fn unknown_name(op: Entity, own: Trait, name: &str, known: &[&str]) -> Problem {
    let letters = own.spot().naming(name);
    if ["self", "op", "ctxt"].contains(&name) {
        return lost_underscore(letters, name);
    }
    let message = format!(
        "`{}` names `{name}`, but `{}` has nothing of that name",
        own.record.label(),
        op.record.label()
    );
    let quoted: Vec<_> = known.iter().map(|name| format!("`{name}`")).collect();
    let listed = if known.is_empty() {
        String::new()
    } else {
        format!("; it has {}", some_of(&quoted, LISTED))
    };
    doubted(Rule::TraitName, letters.clone(), message)
        .about_word(name)
        .suggesting(letters, known.iter().copied(), &listed)
}

/// The `VariadicOfVariadic`s whose sizes are in an attribute that the op lacks.
fn unknown_segments(op: Entity) -> Vec<Problem> {
    let members = op.members();
    let attributes = || {
        members
            .iter()
            .filter(|member| {
                matches!(
                    member.kind,
                    OdsMemberKind::Attribute | OdsMemberKind::Property
                )
            })
            .map(|member| &*member.name)
    };
    let mut problems = Vec::new();
    for member in &members {
        let Some(name) = member
            .segment_attribute()
            .filter(|name| attributes().all(|known| known != name))
        else {
            continue;
        };
        let letters = member.spot.clone().naming(&name);
        let message = format!(
            "the sizes of {} are kept in `${name}`, but the op has no such attribute",
            member.subject()
        );
        let advice = format!("; add `DenseI32ArrayAttr:${name}`");
        problems.push(
            doubted(Rule::TraitName, letters.clone(), message)
                .about_word(&name)
                .suggesting(letters, attributes(), &advice),
        );
    }
    problems
}

/// The C++ classes that `HasParent` or `SingleBlockImplicitTerminator` names.
pub fn ops_named_by(record: Record) -> Vec<String> {
    let mut classes = Vec::new();
    for own in crate::traits_in(record) {
        let text = own.text("trait");
        let inner = ["HasParent<", "SingleBlockImplicitTerminator<"]
            .iter()
            .find_map(|start| text.strip_prefix(start)?.strip_suffix(">::Impl"));
        if let Some(names) = inner {
            classes.extend(names.split(',').map(|name| name.trim().to_owned()));
        }
    }
    classes
}

/// The classes in a trait that should be of the op's own dialect, and are no op of the root.
fn unknown_ops(op: Entity, own: Trait, classes: &[String]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for written in ops_named_by(own.record) {
        let (namespace, name) = written.rsplit_once("::").unwrap_or(("", &written));
        if !op
            .cpp_namespace()
            .ends_with(namespace.trim_start_matches("::"))
            || name == MODULE
            || classes.iter().any(|class| class == name)
        {
            continue;
        }
        let letters = own.spot().naming(name);
        let dialect = op
            .dialect()
            .map(|dialect| dialect.text("name"))
            .unwrap_or_default();
        let problem = doubted(
            Rule::UnknownOp,
            letters.clone(),
            format!("the dialect `{dialect}` has no op whose C++ class is `{name}`"),
        )
        .about_word(name);
        problems.push(problem.suggesting(letters, classes.iter().map(String::as_str), ""));
    }
    problems
}

fn unknown_methods(own: Trait) -> Vec<Problem> {
    let mut problems = Vec::new();
    for name in own
        .record
        .items("alwaysOverriddenMethods")
        .filter_map(Val::as_str)
    {
        let known: Vec<_> = methods_of(own.record)
            .into_iter()
            .map(|method| method.text("name"))
            .collect();
        if !known.contains(&name) {
            let letters = own.spot().naming(&name);
            let message = format!(
                "`{}` has no method `{name}`, so none is declared for it",
                own.record.text("cppInterfaceName")
            );
            problems.push(
                doubted(Rule::UnknownMethod, letters.clone(), message)
                    .about_word(&name)
                    .suggesting(letters, known.iter().map(AsRef::as_ref), ""),
            );
        }
    }
    problems
}
