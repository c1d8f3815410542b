//! The format of a type or an attribute.

use super::checker::{Checker, ElementContext};
use super::{Element, Form};

/// Since this version, `struct` takes a `custom` with one parameter.
const CUSTOM_IN_STRUCT_SINCE: u32 = 21;

pub(super) fn check(checker: &mut Checker) {
    let elements = &checker.format.elements;
    checker.refuse_carets(elements);
    for inner in elements {
        element(checker, inner, ElementContext::Top);
    }
    for pair in elements.windows(2) {
        let has_optional = || {
            captured(checker, &pair[0])
                .into_iter()
                .any(|index| checker.members[index].may_be_absent())
        };
        if matches!(
            (&pair[0].form, &pair[1].form),
            (Form::Directive("struct", _), Form::Literal(","))
        ) && has_optional()
        {
            checker.refuse(&pair[1], "no `,` can follow a `struct` with optional parameters, since that would take it for its own");
        }
    }
    for (index, parameter) in checker
        .members
        .iter()
        .enumerate()
        .filter(|(_, parameter)| !parameter.may_be_absent())
    {
        let problem = match &checker.bound[index] {
            Some(place) if parameter.is_self_type() => checker.problem(
                place,
                format!(
                    "{} is the attribute's own type, which is printed after the format",
                    parameter.subject()
                ),
            ),
            None if !parameter.is_self_type()
                && checker.is_whole()
                && !checker.meant.contains(&index) =>
            {
                checker.lack(
                    &parameter.name,
                    format!("the format lacks {}", parameter.subject()),
                )
            }
            _ => continue,
        };
        checker
            .problems
            .push(problem.because(parameter.spot.clone(), "it is declared here"));
    }
}

/// The parameters that an element parses itself.
fn captured(checker: &Checker, element: &Element) -> Vec<usize> {
    match &element.plain().form {
        Form::Variable(_) => Vec::from_iter(checker.member_of(element)),
        Form::Directive("params", _) => (0..checker.members.len())
            .filter(|&index| !checker.members[index].is_self_type())
            .collect(),
        Form::Directive("struct", inner) | Form::Custom(_, inner) => inner
            .iter()
            .flat_map(|inner| captured(checker, inner))
            .collect(),
        _ => Vec::new(),
    }
}

fn element(checker: &mut Checker, own: &Element, context: ElementContext) {
    if !checker.check_place(own, context) {
        return;
    }
    let inside = |checker: &mut Checker, arguments: &[Element], context: ElementContext| {
        checker.refuse_carets(arguments);
        for inner in arguments {
            element(checker, inner, context);
        }
    };
    match (&own.form, context) {
        (Form::Variable(_), _) => variable(checker, own, context),
        (Form::Directive("qualified", arguments), _) => {
            inside(checker, arguments, context);
            if arguments
                .iter()
                .any(|inner| !matches!(inner.plain().form, Form::Variable(_)))
            {
                checker.refuse(own, "`qualified` takes a parameter");
            }
        }
        (Form::Directive("ref", arguments), _) => inside(checker, arguments, ElementContext::Ref),
        (Form::Directive("params", _), ElementContext::Top | ElementContext::Struct) => {
            let earlier = checker.problems.len();
            for index in captured(checker, own) {
                checker.bind(own, index);
            }
            checker.problems.truncate(earlier + 1);
        }
        (Form::Directive("struct", arguments), ElementContext::Top) => {
            inside(checker, arguments, ElementContext::Struct);
            if let Some(all) = arguments
                .iter()
                .find(|inner| matches!(inner.form, Form::Directive("params", _)))
                .filter(|_| arguments.len() > 1)
            {
                checker.refuse(all, "`params` must be the only argument of `struct`");
            }
        }
        (Form::Custom(_, arguments), ElementContext::Top) => {
            inside(checker, arguments, ElementContext::Custom)
        }
        (Form::Custom(_, arguments), ElementContext::Struct)
            if checker.version() >= CUSTOM_IN_STRUCT_SINCE =>
        {
            inside(checker, arguments, ElementContext::Custom);
            if !matches!(&arguments[..], [only] if matches!(only.plain().form, Form::Variable(_))) {
                checker.refuse(own, "inside `struct`, a `custom` takes just one parameter");
            }
        }
        (Form::Group(then, otherwise), _) => {
            for inner in then.iter().chain(otherwise) {
                element(checker, inner, ElementContext::Top);
            }
            checker.check_group(own, then, otherwise);
            for inner in then.iter().chain(otherwise) {
                check_optional(checker, inner);
            }
        }
        (Form::Literal(_) | Form::String, _) => {}
        _ => {
            // It has been read, so that its parameters do not count as missing too.
            checker.meant.extend(captured(checker, own));
            checker.refuse(own, "this cannot be an argument of that directive");
        }
    }
}

fn variable(checker: &mut Checker, own: &Element, context: ElementContext) {
    let members = checker.members;
    let Some(index) = checker.resolve(own, |index| !members[index].is_self_type()) else {
        return;
    };
    if context != ElementContext::Ref {
        checker.bind(own, index);
    } else if checker.bound[index].is_none() && !members[index].is_self_type() {
        checker.refuse_member(
            own,
            index,
            format!(
                "`ref` passes on what has been parsed, and {} does not come before it",
                members[index].subject()
            ),
        );
    }
}

/// What a group parses must have a default, and its anchor must parse something.
fn check_optional(checker: &mut Checker, inner: &Element) {
    let parameters = captured(checker, inner);
    if let Some(&index) = parameters
        .iter()
        .find(|&&index| !checker.members[index].may_be_absent())
    {
        let message = format!(
            "{} has no default, so it cannot be in an optional group; make it an `OptionalParameter`",
            checker.members[index].subject()
        );
        checker.refuse_member(inner.plain(), index, message);
    }
    let parses_nothing = match &inner.plain().form {
        Form::Variable(_) | Form::Directive("params" | "struct", _) => false,
        Form::Custom(_, arguments) => arguments
            .iter()
            .all(|argument| !matches!(argument.plain().form, Form::Variable(_))),
        _ => true,
    };
    if inner.caret.is_some() && parses_nothing {
        checker.refuse(
            inner,
            "an anchor is a parameter, or a directive that parses one",
        );
    }
}
