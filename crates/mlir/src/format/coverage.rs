//! What an op's format must print: every operand, region and successor, and the attributes that it does not name.

use std::ops::Range;

use td_sema::problem::{Mend, TextChange};

use super::Form;
use super::checker::{Checker, spot};
use crate::member::{OdsMember, OdsMemberKind};
use crate::rule::Problem;

/// `dictionary` is the place of the format's `attr-dict`.
pub(super) fn check(checker: &mut Checker, dictionary: Option<&Range<usize>>) {
    if dictionary.is_none() {
        let problem = lack_of_dictionary(checker);
        checker.problems.push(problem);
    }
    for (index, member) in checker.members.iter().enumerate() {
        if matches!(
            member.kind,
            OdsMemberKind::Operand | OdsMemberKind::Region | OdsMemberKind::Successor
        ) && checker.bound[index].is_none()
            && !checker.meant.contains(&index)
        {
            let problem = lack_of_member(checker, member, dictionary);
            checker.problems.push(problem);
        }
    }
}

/// Its fix puts the dictionary before the types.
fn lack_of_dictionary(checker: &Checker) -> Problem {
    let message = "the format lacks `attr-dict`, which prints the attributes that it does not name";
    let mut problem = checker.lack("attr-dict", message.to_owned());
    let colon = checker
        .format
        .elements
        .iter()
        .find(|element| matches!(element.form, Form::Literal(":")));
    let before = colon.map(|colon| &colon.head);
    problem
        .mends
        .extend(insertion(checker, "attr-dict", "attr-dict", before));
    problem
}

/// Its fix puts the member before the dictionary.
fn lack_of_member(
    checker: &Checker,
    member: &OdsMember,
    dictionary: Option<&Range<usize>>,
) -> Problem {
    let message = format!("the format lacks {}", member.subject());
    let mut problem = checker
        .lack(&member.name, message)
        .because(member.spot.clone(), "it is declared here");
    if member.name.is_empty() {
        return problem;
    }
    let mut others = checker.members.iter().zip(&checker.bound);
    let follows_one = member.kind == OdsMemberKind::Operand
        && others.any(|(other, bound)| other.kind == OdsMemberKind::Operand && bound.is_some());
    let name = format!("${}", member.name);
    let text = if !follows_one {
        name.clone()
    } else if member.may_be_absent() {
        format!("(`,` {name}^)?")
    } else {
        format!("`,` {name}")
    };
    problem
        .mends
        .extend(insertion(checker, &name, &text, dictionary));
    problem
}

/// The fix that adds `name`, as `text`, before an element or else at the end. None in an empty format.
fn insertion(
    checker: &Checker,
    name: &str,
    text: &str,
    before: Option<&Range<usize>>,
) -> Option<Mend> {
    let (spot, change) = match before {
        Some(before) => (
            spot(before),
            TextChange::Wrap(format!("{text} "), String::new()),
        ),
        None => (
            checker.end()?,
            TextChange::Wrap(String::new(), format!(" {text}")),
        ),
    };
    Some(Mend {
        title: format!("Add `{name}`"),
        spot,
        change,
    })
}
