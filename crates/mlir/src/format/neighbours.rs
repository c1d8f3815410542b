//! Elements of an op's format that cannot follow each other, since the parser would take the second for a part of the first.

use td_sema::Fields;
use td_sema::problem::TextChange;

use super::checker::{Checker, spot};
use super::{Element, Form};
use crate::member::OdsMemberKind;
use crate::rule::Problem;

pub(super) fn check(checker: &mut Checker) {
    let problems = [
        colons_after_attributes(checker),
        regions_after_dictionaries(checker),
        keywords_after_clauses(checker),
    ];
    checker.problems.extend(problems.into_iter().flatten());
}

/// Whether an element is an attribute that can end in a `:` and a type.
fn takes_type(checker: &Checker, element: &Element) -> bool {
    let Some(index) = checker.member_of(element) else {
        return false;
    };
    let member = &checker.members[index];
    let Some(attribute) = member
        .constraint()
        .filter(|_| member.kind == OdsMemberKind::Attribute)
    else {
        return false;
    };
    let has_one_type = attribute
        .record_in("valueType")
        .is_some_and(|ty| !ty.text("builderCall").is_empty());
    let is_any = matches!(
        attribute.text("storageType").trim(),
        "" | "::mlir::Attribute"
    );
    !has_one_type && (is_any || matches!(element.form, Form::Directive("qualified", _)))
}

fn colons_after_attributes(checker: &Checker) -> Vec<Problem> {
    let is_attribute = |element: &Element| takes_type(checker, element);
    let is_colon = |element: &Element| matches!(element.form, Form::Literal(":"));
    let (found, _) = pairs(checker, &checker.format.elements, &is_attribute, &is_colon);
    let mut problems = Vec::new();
    for (attribute, colon) in found {
        let variable = &attribute.plain().head;
        let message = format!(
            "`{}` can end in a `:` and a type of its own, so no `:` can follow it",
            &checker.format.text[variable.clone()]
        );
        problems.push(
            checker
                .problem(&colon.head, message)
                .because(spot(variable), "the attribute"),
        );
    }
    problems
}

fn regions_after_dictionaries(checker: &Checker) -> Vec<Problem> {
    let is_dictionary = |element: &Element| matches!(element.form, Form::Directive("attr-dict", _));
    let is_region = |element: &Element| {
        checker
            .member_of(element)
            .is_some_and(|index| checker.members[index].kind == OdsMemberKind::Region)
    };
    let (found, _) = pairs(
        checker,
        &checker.format.elements,
        &is_dictionary,
        &is_region,
    );
    let mut problems = Vec::new();
    for (dictionary, region) in found {
        let message = "a region can follow this `attr-dict`, and both begin with `{`; write `attr-dict-with-keyword`";
        let title = "Change to `attr-dict-with-keyword`".to_owned();
        let change =
            TextChange::Replace("attr-dict".to_owned(), "attr-dict-with-keyword".to_owned());
        let problem = checker
            .problem(&dictionary.head, message)
            .because(spot(&region.head), "the region");
        problems.push(problem.mended_by(title, spot(&dictionary.head), change));
    }
    problems
}

fn keywords_after_clauses(checker: &Checker) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut keywords: Vec<&Element> = Vec::new();
    for element in &checker.format.elements {
        let own: Vec<_> = match &element.form {
            Form::Clauses(clauses) => clauses.iter().filter_map(|clause| clause.first()).collect(),
            Form::Literal(_) => vec![element],
            _ => Vec::new(),
        };
        let text = |literal: &Element| &checker.format.text[literal.head.clone()];
        if let Some((first, again)) = own.iter().find_map(|&again| {
            Some((
                *keywords.iter().find(|first| text(first) == text(again))?,
                again,
            ))
        }) {
            let message = format!(
                "{} begins a clause of the `oilist` just before, so it cannot follow that",
                text(again)
            );
            problems.push(
                checker
                    .problem(&again.head, message)
                    .because(spot(&first.head), "the clause"),
            );
        }
        if matches!(element.form, Form::Clauses(_)) {
            keywords.extend(own);
        } else {
            keywords.clear();
        }
    }
    problems
}

type Test<'t> = &'t dyn Fn(&Element) -> bool;
type Pair<'e, 't> = (&'e Element<'t>, &'e Element<'t>);

/// Each `is_first` element with an `is_second` one that can come right after it, and a first one that nothing certain follows.
fn pairs<'e, 't>(
    checker: &Checker,
    elements: &'e [Element<'t>],
    is_first: Test,
    is_second: Test,
) -> (Vec<Pair<'e, 't>>, Option<&'e Element<'t>>) {
    let mut found = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        let mut first = is_first(element).then_some(element);
        if let Form::Group(then, otherwise) = &element.form {
            for branch in [then, otherwise] {
                let (inner, open) = pairs(checker, branch, is_first, is_second);
                found.extend(inner);
                first = first.or(open);
            }
        }
        let Some(first) = first else { continue };
        match follower(checker, &elements[index + 1..], false, is_second) {
            Some(second) => found.extend(second.map(|second| (first, second))),
            None => return (found, Some(first)),
        }
    }
    (found, None)
}

/// The `is_second` element that some elements can begin with. None if all of them may be absent.
/// In a group, which `has_guard`, the first is there if any is.
fn follower<'e, 't>(
    checker: &Checker,
    elements: &'e [Element<'t>],
    has_guard: bool,
    is_second: Test,
) -> Option<Option<&'e Element<'t>>> {
    for (index, element) in elements.iter().enumerate() {
        if is_second(element) {
            return Some(Some(element));
        }
        if let Form::Group(then, otherwise) = &element.form {
            let inside = follower(checker, then, true, is_second)
                .flatten()
                .or_else(|| follower(checker, otherwise, false, is_second).flatten());
            if inside.is_some() {
                return Some(inside);
            }
            continue;
        }
        let member = checker
            .member_of(element)
            .map(|index| &checker.members[index]);
        let may_be_absent = member.is_some_and(|member| member.may_be_absent())
            || element.is_blank()
            || matches!(
                element.form,
                Form::Directive("attr-dict" | "attr-dict-with-keyword", _)
            );
        if !may_be_absent || (has_guard && index == 0) {
            return Some(None);
        }
    }
    None
}
