//! What mlir-tblgen lets through, and only the C++ compiler or nobody would find.

use rustc_hash::FxHashMap;
use td_eval::{Derived, Record, Snapshot, Val};
use td_sema::Fields;
use td_sema::operands::names_in;
use td_sema::origin::Step;
use td_sema::problem::{Change, Spot};
use td_sema::words::some_of;

use crate::entity::{Entity, Sort, Trait, class_of_op};
use crate::rule::{Problem, Report, Rule, doubted};
use crate::{Kind, PASS, enums, methods_of, predicate};

/// The classes with C++ in which the generators fill in placeholders, each with those fields and placeholders.
const PLACEHOLDERS: [(&str, &[&str], &[&str]); 7] = [
    ("OpBuilder", &["body"], &["builder", "state"]),
    ("AttrOrTypeBuilder", &["body"], &["ctxt", "get"]),
    (
        "InterfaceMethod",
        &["body", "defaultBody"],
        &["op", "type", "attr", "self"],
    ),
    (
        "NativeCodeCall",
        &["expression"],
        &["builder", "self", "loc"],
    ),
    (
        "Attr",
        &["constBuilderCall", "convertFromStorage"],
        &["builder", "self", "ctxt"],
    ),
    ("TypeConstraint", &["builderCall"], &["builder", "ctxt"]),
    (
        "AttrOrTypeParameter",
        &["parser", "printer", "allocator", "comparator"],
        &[
            "parser",
            "printer",
            "self",
            "ctxt",
            "dst",
            "allocator",
            "lhs",
            "rhs",
        ],
    ),
];
/// The op that any dialect can name without including it.
const MODULE: &str = "ModuleOp";
/// How many names a message lists.
const LISTED: usize = 12;

/// The likely mistakes in a root's dialects.
pub struct Advice(pub Report);

impl AsRef<Report> for Advice {
    fn as_ref(&self) -> &Report {
        &self.0
    }
}

impl Derived for Advice {
    fn derive(snapshot: &Snapshot) -> Advice {
        let mut report = Report::default();
        if snapshot.class("Dialect").is_none() && snapshot.class(PASS).is_none() {
            return Advice(report);
        }
        let entities: Vec<_> = Entity::all(snapshot).collect();
        let classes: Vec<_> = entities
            .iter()
            .filter(|entity| entity.sort == Sort::Op)
            .map(|op| op.cpp_class())
            .collect();
        let mut mnemonics = FxHashMap::default();
        for &entity in &entities {
            td_eval::checkpoint();
            let mut problems = unknown_segments(entity);
            for own in entity.traits() {
                problems.extend(unknown_methods(own));
                if entity.sort == Sort::Op {
                    problems.extend(unknown_names(entity, own));
                    problems.extend(unknown_ops(entity, own, &classes));
                }
            }
            if let Some(name) = entity.ir_name()
                && !has_other_name(entity, &name)
                && let Some(first) = mnemonics.insert(name.clone(), entity.record)
            {
                problems.push(
                    repeated(
                        Spot::field(entity.mnemonic_field()),
                        &format!("`{name}` is the name of `{}` already", first.label()),
                        Spot::name_of(first),
                    )
                    .about_word(&name),
                );
            }
            report.add(entity.record.id, &problems);
        }
        for record in enums(snapshot) {
            let fields: &[&str] = if record.is_a("BitEnumAttr") || record.is_a("BitEnumBase") {
                &["symbol", "str"]
            } else {
                &["symbol", "str", "value"]
            };
            report.add(record.id, &repeats(record, "enumerants", fields));
        }
        let mut flags = FxHashMap::default();
        for pass in snapshot.derived_from(PASS) {
            let mut problems = repeats(pass, "options", &["cppName", "argument"]);
            if let Some(first) = flags.insert(pass.text("argument"), pass) {
                problems.push(repeated(
                    Spot::field("argument"),
                    &format!(
                        "`-{}` is the flag of `{}` already",
                        pass.text("argument"),
                        first.label()
                    ),
                    Spot::name_of(first),
                ));
            }
            report.add(pass.id, &problems);
        }
        for (class, fields, placeholders) in PLACEHOLDERS {
            for record in snapshot.derived_from(class) {
                report.add(
                    record.id,
                    &fields
                        .iter()
                        .flat_map(|field| lost_underscores(record, field, placeholders))
                        .collect::<Vec<_>>(),
                );
            }
        }
        for record in snapshot.derived_from("Constraint") {
            if let Some(test) = record.record_in("predicate") {
                report.add(
                    test.id,
                    &lost_underscores(test, "predExpr", &["self", "builder"]),
                );
            }
        }
        Advice(report)
    }
}

/// Whether a type or an attribute is registered under another name, as one is that shares its mnemonic on purpose.
fn has_other_name(entity: Entity, name: &str) -> bool {
    ["typeName", "attrName"]
        .iter()
        .filter_map(|field| entity.record.get(field)?.as_str())
        .any(|own| name.get(1..) != Some(&own))
}

fn repeated(spot: Spot, message: &str, first: Spot) -> Problem {
    doubted(Rule::RepeatedSpelling, spot, message).because(first, "the first")
}

/// The defs in a list that have the same value as an earlier one in one of some fields.
fn repeats(record: Record, list: &'static str, fields: &[&str]) -> Vec<Problem> {
    let spot = |index: usize| Spot::field(list).then(Step::Item(index));
    let mut seen = FxHashMap::default();
    let mut problems = Vec::new();
    for (index, item) in record.records_in(list).enumerate() {
        let values = fields
            .iter()
            .filter_map(|&field| Some((field, item.get(field)?)));
        let clashes: Vec<_> = values
            .filter_map(|(field, value)| {
                Some((
                    field,
                    value,
                    seen.insert((field, value.value), (index, item))?,
                ))
            })
            .collect();
        if let Some((field, value, (first, other))) = clashes.first() {
            let name = |def: Record| {
                def.get(fields[0])
                    .and_then(Val::as_str)
                    .unwrap_or_default()
                    .into_owned()
            };
            let message = if *field == fields[0] {
                format!("`{}` is in the list already", name(item))
            } else {
                format!(
                    "`{}` has the same `{field}` as `{}`, {value:.60}",
                    name(item),
                    name(*other)
                )
            };
            let problem = repeated(spot(index), &message, spot(*first)).about_word(&name(item));
            problems.push(if item.name_value().is_some() {
                problem.because(Spot::name_of(item), "it is defined here")
            } else {
                problem
            });
        }
    }
    problems
}

/// Adds the fix that makes `$name` a placeholder.
fn with_underscore(problem: Problem, letters: Spot, name: &str) -> Problem {
    problem.mended_by(
        format!("Change to `$_{name}`"),
        letters,
        Change::Replace(name.to_owned(), format!("_{name}")),
    )
}

fn lost_underscores(record: Record, field: &'static str, placeholders: &[&str]) -> Vec<Problem> {
    let text = record.text(field);
    let lost = names_in(&text)
        .into_iter()
        .filter(|(_, name)| placeholders.contains(name));
    let problem = |(start, name): (usize, &str)| {
        let letters = Spot::text(field, start..start + name.len());
        with_underscore(
            doubted(
                Rule::Placeholder,
                letters.clone(),
                format!("nothing is put in for `${name}`; did you mean `$_{name}`?"),
            )
            .about(name),
            letters,
            name,
        )
    };
    lost.map(problem).collect()
}

/// The `$name`s in the condition of a trait that are no member of its op.
fn unknown_names(op: Entity, own: Trait) -> Vec<Problem> {
    let Some(condition) = predicate::condition(own.record).filter(|_| own.record.is_a("PredTrait"))
    else {
        return Vec::new();
    };
    let members = op.members();
    let known = || {
        members
            .iter()
            .map(|member| &*member.name)
            .filter(|name| !name.is_empty())
    };
    let is_open = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic()) && known().all(|known| known != *name)
    };
    let unknown: td_sema::OrderedSet<_> = names_in(&condition)
        .into_iter()
        .map(|(_, name)| name)
        .filter(is_open)
        .collect();
    let problem = |name: &str| {
        let letters = own.spot().naming(name);
        if ["self", "op", "ctxt"].contains(&name) {
            return with_underscore(
                doubted(
                    Rule::Placeholder,
                    letters.clone(),
                    format!("nothing is put in for `${name}`; did you mean `$_{name}`?"),
                )
                .about(name),
                letters,
                name,
            );
        }
        let message = format!(
            "`{}` names `{name}`, but `{}` has nothing of that name",
            own.record.label(),
            op.record.label()
        );
        let listed = format!(
            "; it has {}",
            some_of(
                &known().map(|name| format!("`{name}`")).collect::<Vec<_>>(),
                LISTED
            )
        );
        doubted(Rule::TraitName, letters.clone(), message)
            .about_word(name)
            .suggesting(
                letters,
                known(),
                if known().next().is_some() {
                    &listed
                } else {
                    ""
                },
            )
    };
    let mut problems: Vec<_> = unknown.into_iter().map(problem).collect();
    // The trait puts a `$` before each name itself.
    for name in known().filter(|name| condition.contains(&format!("$${name}"))) {
        let message = format!(
            "`{}` takes names without their `$`; write \"{name}\"",
            own.record.label()
        );
        problems.push(doubted(Rule::TraitName, own.spot().naming(name), message).about(name));
    }
    problems
}

/// The `VariadicOfVariadic`s whose sizes are in an attribute that the op lacks.
fn unknown_segments(op: Entity) -> Vec<Problem> {
    let members = op.members();
    let attributes = || {
        members
            .iter()
            .filter(|member| matches!(member.kind, Kind::Attribute | Kind::Property))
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
        classes.extend(
            inner
                .into_iter()
                .flat_map(|names| names.split(','))
                .map(|name| name.trim().to_owned()),
        );
    }
    classes
}

/// Whether a text, of TableGen or of C++, declares an op or a class whose C++ name is `class`.
pub fn declares_class(text: &str, class: &str) -> bool {
    let mut words = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .peekable();
    while let Some(word) = words.next() {
        if matches!(word, "def" | "class" | "using")
            && words
                .peek()
                .is_some_and(|name| *name == class || class_of_op(name) == class)
        {
            return true;
        }
    }
    false
}

/// Those of them that should be of the op's own dialect, and are no op of the root.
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
