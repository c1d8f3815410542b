//! What mlir-tblgen refuses in an op, a type, an attribute or an interface, other than in a format.

use rustc_hash::FxHashMap;
use td_eval::{Record, View};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot, TextChange};
use td_sema::words::joined;

use crate::LABEL_WIDTH;
use crate::entity::{Entity, Sort, Trait};
use crate::format::FORMAT_FIELD;
use crate::member::{OdsMember, OdsMemberKind, camel_case};
use crate::rule::{Problem, Rule, doubted, refused};

/// Since this version, an `APInt` parameter needs a comparator of its own.
const APINT_COMPARATOR_SINCE: u32 = 21;

fn wrong(spot: Spot, message: impl Into<String>) -> Problem {
    refused(Rule::Definition, spot, message)
}

/// What is wrong in an entity's members, traits and builders.
pub(crate) fn problems(entity: Entity, members: &[OdsMember], traits: &[Trait]) -> Vec<Problem> {
    let record = entity.record;
    let mut problems = Vec::new();
    for (index, builder) in record.records_in("builders").enumerate() {
        problems.extend(
            builder_problem(entity, builder)
                .map(|message| wrong(Spot::field("builders").then(Step::Item(index)), message)),
        );
    }
    if entity.sort != Sort::Op {
        problems.extend(members.iter().filter_map(parameter_problem));
        problems.extend(syntax_problem(entity, members));
        // Without accessors that have a body, only the C++ compiler minds.
        let lacks_accessors = ["genAccessors", "genStorageClass"]
            .iter()
            .any(|flag| record.number(flag) == Some(0));
        for mut problem in name_problems(members) {
            if lacks_accessors {
                problem.refused_by = &[];
            }
            problems.push(problem);
        }
        return problems;
    }
    problems.extend(operator_problem(record, "results", "outs"));
    problems.extend(operator_problem(record, "regions", "region"));
    problems.extend(operator_problem(record, "successors", "successor"));
    problems.extend(member_problems(members));
    problems.extend(name_problems(members));
    problems.extend(segments_problem(OdsMemberKind::Operand, members, traits));
    problems.extend(segments_problem(OdsMemberKind::Result, members, traits));
    for (index, &own) in traits.iter().enumerate() {
        problems.extend(dependency_problem(own, &traits[..=index]));
    }
    if record.flag("skipDefaultBuilders") && record.items("builders").next().is_none() {
        problems.push(wrong(
            Spot::field("skipDefaultBuilders"),
            "an op that skips the default builders needs `builders` of its own",
        ));
    }
    problems
}

/// The dag in a field of an op begins with the operator that is `wanted` there.
fn operator_problem(op: Record, field: &'static str, wanted: &str) -> Option<Problem> {
    let written = format!("{:.LABEL_WIDTH$}", op.dag(field)?.operator());
    if written == wanted {
        return None;
    }
    let spot = Spot::field(field).then(Step::Operator);
    let message = format!("`{field}` must begin with `{wanted}`, not `{written}`");
    let change = TextChange::Replace(written, wanted.to_owned());
    Some(wrong(spot.clone(), message).mended_by(format!("Change to `{wanted}`"), spot, change))
}

/// What a trait depends on is among the traits up to it.
fn dependency_problem(own: Trait, so_far: &[Trait]) -> Option<Problem> {
    let is_missing = |needed: &Record| so_far.iter().all(|other| other.record.id != needed.id);
    let needed = own.record.records_in("dependentTraits").find(is_missing)?;
    let name = needed.label();
    let message = format!(
        "`{}` needs `{name}` before it in the list of traits",
        own.record.label()
    );
    let mut problem = wrong(own.spot(), message);
    if needed.name_value().is_some() {
        let change = TextChange::Wrap(format!("{name}, "), String::new());
        problem = problem.mended_by(format!("Add `{name}`"), own.spot(), change);
    }
    Some(problem)
}

fn member_problems(members: &[OdsMember]) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let is_last = members
            .get(index + 1)
            .is_none_or(|next| next.kind != member.kind);
        let Some(message) = member_problem(member, is_last) else {
            continue;
        };
        let mut problem = wrong(member.spot.clone(), message).about(&member.name);
        // The generator takes any constraint for a result, and the verifier that it writes does not compile.
        let is_no_type = |own: Record| own.is_a("Constraint") && !own.is_a("TypeConstraint");
        if member.kind == OdsMemberKind::Result && member.constraint().is_some_and(is_no_type) {
            problem.refused_by = &[];
        }
        problems.push(problem);
    }
    problems
}

fn member_problem(member: &OdsMember, is_last: bool) -> Option<String> {
    let noun = member.kind.noun();
    let Some(constraint) = member.constraint() else {
        return Some(format!(
            "{} needs a constraint before its name, such as `AnyType`",
            member.subject()
        ));
    };
    Some(match member.kind {
        OdsMemberKind::Other => format!(
            "`{}` is no type, attribute or property, so it cannot be an argument",
            constraint.label()
        ),
        OdsMemberKind::Attribute | OdsMemberKind::Property if member.name.is_empty() => {
            format!("every {noun} needs a name, as in `:$name`")
        }
        OdsMemberKind::Attribute
            if member.is_derived() && member.spot.aspect != Aspect::Declaration =>
        {
            "a derived attribute is a field of the op, and no argument".to_owned()
        }
        OdsMemberKind::Attribute
            if constraint.flag("isOptional")
                && member.has_text("defaultValue")
                && !member.has_text("constBuilderCall") =>
        {
            format!(
                "{} has a default, but its constraint has no `constBuilderCall` to make that",
                member.subject()
            )
        }
        OdsMemberKind::Result if constraint.is_a("VariadicOfVariadic") => {
            "a result cannot be a `VariadicOfVariadic`".to_owned()
        }
        OdsMemberKind::Result if !constraint.is_a("TypeConstraint") => format!(
            "`{}` is no type, so it cannot be a result",
            constraint.label()
        ),
        OdsMemberKind::Region | OdsMemberKind::Successor if !constraint.is_a("Constraint") => {
            format!(
                "`{}` is no constraint, so it cannot be a {noun}",
                constraint.label()
            )
        }
        OdsMemberKind::Region | OdsMemberKind::Successor if member.is_variadic() && !is_last => {
            format!("only the last {noun} can be variadic")
        }
        OdsMemberKind::Region if member.is_variadic() && member.name.is_empty() => {
            "a variadic region needs a name".to_owned()
        }
        _ => return None,
    })
}

/// Whether every op has a getter of its name already, which the generator does not let it hide.
fn is_taken(own: &OdsMember, members: &[OdsMember]) -> bool {
    let of_kind = |kind: OdsMemberKind| members.iter().filter(move |member| member.kind == kind);
    let is_one_list = |kind: OdsMemberKind| {
        of_kind(kind).count() == 1 && of_kind(kind).all(OdsMember::may_be_absent)
    };
    match &*camel_case(&own.name) {
        _ if matches!(own.kind, OdsMemberKind::Property | OdsMemberKind::Parameter) => false,
        "AttributeNames" | "Attributes" | "OperationName" => true,
        "Properties" => own.kind == OdsMemberKind::Attribute,
        _ if own.kind == OdsMemberKind::Attribute => false,
        "Operation" => true,
        "Operands" => !is_one_list(OdsMemberKind::Operand),
        "Regions" => !is_one_list(OdsMemberKind::Region),
        "Type" => of_kind(OdsMemberKind::Result).count() != 1,
        _ => false,
    }
}

fn name_problems(members: &[OdsMember]) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut by_getter = FxHashMap::<String, &OdsMember>::default();
    for member in members {
        let name = &member.name;
        let clash = member
            .getters()
            .into_iter()
            .find_map(|getter| Some((by_getter.insert(getter.clone(), member)?, getter)));
        let problem = match clash {
            Some((first, getter)) => {
                let message = if first.name == *name {
                    format!("`${name}` is the name of {} already", first.kind.one())
                } else {
                    format!(
                        "`${name}` and `${}` would both be read by `{getter}()`",
                        first.name
                    )
                };
                // It does not compare the names of properties.
                let report = if first.kind == OdsMemberKind::Property
                    || member.kind == OdsMemberKind::Property
                {
                    doubted
                } else {
                    refused
                };
                report(Rule::MemberName, member.letters(), message)
                    .because(first.spot.clone(), "the first")
            }
            None if is_taken(member, members) => refused(
                Rule::MemberName,
                member.letters(),
                format!(
                    "`${name}` would be read by `get{}()`, which every op has already; give it another name",
                    camel_case(name)
                ),
            ),
            None => continue,
        };
        problems.push(problem.about(name));
    }
    problems
}

/// With several operands of variable length, a trait must say where each ends. So too with results.
fn segments_problem(
    kind: OdsMemberKind,
    members: &[OdsMember],
    traits: &[Trait],
) -> Option<Problem> {
    let noun = kind.noun();
    let sized = format!("AttrSized{}Segments", camel_case(noun));
    let same = format!("SameVariadic{}Size", camel_case(noun));
    let find = |name: &str| traits.iter().find(|own| own.is_named(name));
    let open: Vec<_> = members
        .iter()
        .filter(|member| member.kind == kind && member.may_be_absent())
        .collect();
    match (find(&sized), find(&same), &open[..]) {
        (Some(_), Some(both), _) => Some(refused(
            Rule::VariadicSegments,
            both.spot(),
            format!("an op has either `{sized}` or `{same}`, not both"),
        )),
        (Some(needless), None, [] | [_]) => {
            let message = format!(
                "`{sized}` needs at least two optional or variadic {noun}s, and this op has {}",
                open.len()
            );
            let mut problem = refused(Rule::VariadicSegments, needless.spot(), message);
            for member in members.iter().filter(|member| member.kind == kind) {
                problem = problem.because(member.spot.clone(), member.subject());
            }
            Some(problem)
        }
        (None, None, [first, second, ..]) => {
            let names = joined(open.iter().map(|member| format!("`${}`", member.name)));
            let message = format!(
                "the {noun}s {names} all vary in length, so the op needs `{sized}` or `{same}` to tell them apart"
            );
            let mut problem = refused(Rule::VariadicSegments, second.spot.clone(), message)
                .because(first.spot.clone(), "the first")
                .because(Spot::heading(), "the op");
            for name in [sized, same] {
                problem = problem.mended_by(
                    format!("Add `{name}`"),
                    Spot::heading(),
                    TextChange::AddArgument("Trait", name),
                );
            }
            Some(problem)
        }
        _ => None,
    }
}

fn builder_problem(entity: Entity, builder: Record) -> Option<&'static str> {
    let parameters = builder.dag("dagParams")?;
    if parameters
        .operator()
        .as_record()
        .is_none_or(|operator| operator.label() != "ins")
    {
        return Some("the parameters of a builder must begin with `ins`");
    }
    let mut has_default = false;
    for (value, name) in parameters.args() {
        let described = value.as_record().filter(|def| def.get("type").is_some());
        if described.is_none() && value.as_str().is_none() {
            return Some("a parameter of a builder is a C++ type in a string, or a `CArg`");
        }
        if name.is_none() && entity.sort != Sort::Op {
            return Some("every parameter of this builder needs a name");
        }
        let own_default = described.is_some_and(|def| !def.text("defaultValue").is_empty());
        if has_default && !own_default {
            return Some("after a parameter with a default, every other needs one too");
        }
        has_default = own_default;
    }
    None
}

fn parameter_problem(parameter: &OdsMember) -> Option<Problem> {
    let cpp_type = parameter
        .value
        .as_str()
        .or_else(|| parameter.constraint()?.get("cppType")?.as_str());
    let message = match cpp_type.as_deref() {
        _ if parameter.name.is_empty() => "every parameter needs a name, as in `:$name`".to_owned(),
        None => format!(
            "{} needs a C++ type in a string, or a def with a `cppType`",
            parameter.subject()
        ),
        Some("APInt" | "llvm::APInt" | "::llvm::APInt")
            if !parameter.has_text("comparator")
                && parameter.value.eval().root().llvm_version >= APINT_COMPARATOR_SINCE =>
        {
            "an `APInt` cannot be compared with one of another width; write `APIntParameter<\"…\">`"
                .to_owned()
        }
        Some(_) => return None,
    };
    Some(wrong(parameter.spot.clone(), message).about(&parameter.name))
}

/// A type or an attribute with a mnemonic and parameters has just one way to be printed.
fn syntax_problem(entity: Entity, parameters: &[OdsMember]) -> Option<Problem> {
    let record = entity.record;
    let is_set = |field: &str| {
        record
            .get(field)
            .is_some_and(|value| !matches!(value.view(), View::Unset))
    };
    let custom = "hasCustomAssemblyFormat";
    let (field, message) = match (
        is_set("mnemonic"),
        is_set(FORMAT_FIELD),
        record.flag(custom),
    ) {
        (true, true, true) => (
            custom,
            format!("set either `{FORMAT_FIELD}` or `{custom}`, not both"),
        ),
        (true, false, false) if !parameters.is_empty() => (
            "",
            format!(
                "`{}` has a mnemonic and parameters, so it needs an `{FORMAT_FIELD}` or `{custom}`",
                record.label()
            ),
        ),
        (false, true, _) => (
            FORMAT_FIELD,
            format!("an `{FORMAT_FIELD}` needs a `mnemonic`"),
        ),
        (false, _, true) => (custom, format!("`{custom}` needs a `mnemonic`")),
        (_, true, _) if record.number("genAccessors") == Some(0) => (
            "genAccessors",
            format!("an `{FORMAT_FIELD}` needs the accessors"),
        ),
        _ => return None,
    };
    Some(wrong(Spot::field(field), message))
}

/// What is wrong in the methods of an interface.
pub(crate) fn interface_problem(interface: Record) -> Option<Problem> {
    for (index, method) in interface.records_in("methods").enumerate() {
        let spot = || Spot::field("methods").then(Step::Item(index));
        if method.text("name") == "verifyTrait" {
            let message =
                "no method can be named `verifyTrait`; put the check in the interface's `verify`";
            return Some(wrong(spot(), message));
        }
        if let Some(arguments) = method.dag("arguments")
            && arguments.args().any(|(value, _)| value.as_str().is_none())
        {
            // The generator takes anything for the type of an argument, and writes C++ that does not compile.
            let message =
                "an argument of a method is a C++ type in a string, as in `\"unsigned\":$index`";
            return Some(doubted(Rule::Definition, spot(), message));
        }
    }
    None
}
