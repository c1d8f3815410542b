//! The types of an op's operands and results: each must be printed, follow from a trait, or be the only one possible.

use std::ops::Range;

use td_eval::Val;
use td_sema::problem::{Mend, Spot, TextChange};
use td_sema::words::joined;
use td_sema::{Fields, OrderedMap};

use super::checker::{Checker, spot};
use super::op::kind_of;
use super::{Element, Form};
use crate::entity::Trait;
use crate::member::{OdsMember, OdsMemberKind};
use crate::rule::Problem;

/// The trait that gives all operands and results one type.
const ALL_ALIKE: &str = "SameOperandsAndResultType";

/// The types that a format prints.
pub(super) struct PrintedTypes {
    /// For each member, the element that prints its type.
    printed: Vec<Option<Range<usize>>>,
    /// The kinds all of whose types one directive prints.
    whole: Vec<OdsMemberKind>,
}

impl PrintedTypes {
    pub fn new(checker: &Checker) -> PrintedTypes {
        PrintedTypes {
            printed: vec![None; checker.members.len()],
            whole: Vec::new(),
        }
    }

    /// Notes an argument of `type` or `functional-type`. Inside `ref`, it must have been noted before.
    pub fn bind(&mut self, checker: &mut Checker, argument: &Element, is_ref: bool) {
        let all_of = if let Form::Directive(name, _) = argument.form {
            kind_of(name)
        } else {
            None
        };
        let one = checker.member_of(argument);
        if all_of.is_none() && one.is_none() {
            return checker.refuse(
                argument,
                "a type is that of an operand, a result, `operands` or `results`",
            );
        }
        let is_meant =
            |index: usize| Some(index) == one || Some(checker.members[index].kind) == all_of;
        let earlier = (0..self.printed.len())
            .filter(|&index| is_meant(index))
            .find_map(|index| self.printed[index].clone());
        let is_known = all_of.map_or(earlier.is_some(), |kind| self.whole.contains(&kind));
        let written = &checker.format.text[argument.head.clone()];
        if is_ref {
            if !is_known {
                checker.refuse(argument, format!("`ref` passes on what has been parsed, and `type({written})` does not come before it"));
            }
            return;
        }
        for index in (0..self.printed.len()).filter(|&index| is_meant(index)) {
            self.printed[index] = Some(argument.head.clone());
        }
        self.whole.extend(all_of);
        if is_known || earlier.is_some() {
            let mut problem = checker.problem(
                &argument.head,
                format!("the type of `{written}` is in the format already"),
            );
            if let Some(first) = &earlier {
                problem = problem.because(spot(first), "the first");
            }
            checker.problems.push(problem);
        }
    }

    /// Whether the type of some member of this kind is printed.
    fn prints_any(&self, checker: &Checker, kind: OdsMemberKind) -> bool {
        checker
            .members
            .iter()
            .zip(&self.printed)
            .any(|(member, printed)| member.kind == kind && printed.is_some())
    }

    /// The names whose types follow, through one trait, from a type or an attribute that is printed.
    fn implied(&self, checker: &Checker, traits: &[Trait]) -> Vec<String> {
        let members = checker.members;
        let is_printed = |name: &str| {
            let index = members.iter().position(|member| member.name == name);
            index.is_some_and(|index| {
                self.printed[index].is_some()
                    || checker.meant.contains(&index)
                    || (members[index].kind == OdsMemberKind::Attribute
                        && checker.bound[index].is_some())
            })
        };
        let mut implied = Vec::new();
        for record in traits.iter().map(|own| own.record) {
            let kinds: &[OdsMemberKind] = match &*record.label() {
                "SameTypeOperands" => &[OdsMemberKind::Operand],
                ALL_ALIKE => &[OdsMemberKind::Operand, OdsMemberKind::Result],
                _ => &[],
            };
            let alike = || {
                members
                    .iter()
                    .enumerate()
                    .filter(|(_, member)| kinds.contains(&member.kind))
            };
            if alike()
                .any(|(index, _)| self.printed[index].is_some() || checker.meant.contains(&index))
            {
                implied.extend(alike().map(|(_, member)| member.name.to_string()));
            }
            let names: Vec<_> = record
                .items("values")
                .filter_map(Val::as_str)
                .filter(|_| record.is_a("AllTypesMatch"))
                .collect();
            if names.iter().any(|name| is_printed(name)) {
                implied.extend(names.into_iter().map(String::from));
            }
            for (class, from, to) in [
                ("TypesMatchWith", "lhs", "rhs"),
                (
                    "ShapedTypeMatchesElementCountAndTypes",
                    "shaped",
                    "elements",
                ),
            ] {
                if record.is_a(class) && is_printed(&record.text(from)) {
                    implied.push(record.text(to).into_owned());
                }
            }
        }
        implied
    }

    /// `has_all_operands` says whether `operands` prints them, which leaves open how many each is.
    pub fn check_coverage(&self, checker: &mut Checker, traits: &[Trait], has_all_operands: bool) {
        let members = checker.members;
        let implied = self.implied(checker, traits);
        let infers = |own: &Trait| {
            own.record.text("cppInterfaceName") == "InferTypeOpInterface"
                && own.record.text("cppNamespace") == "::mlir"
        };
        let are_results_inferred =
            !self.prints_any(checker, OdsMemberKind::Result) && traits.iter().any(infers);
        let mut lacking = Vec::new();
        for (index, member) in members.iter().enumerate() {
            let is_built = match member.kind {
                OdsMemberKind::Operand => {
                    member.is_buildable() && !(has_all_operands && member.may_be_absent())
                }
                OdsMemberKind::Result => {
                    are_results_inferred || (member.is_buildable() && !member.may_be_absent())
                }
                _ => true,
            };
            // An operand that is missing altogether has been reported.
            let is_reported = checker.meant.contains(&index)
                || (member.kind == OdsMemberKind::Operand && checker.bound[index].is_none());
            if !is_built
                && !is_reported
                && self.printed[index].is_none()
                && !implied.iter().any(|name| *name == member.name)
            {
                lacking.push(member);
            }
        }
        if !lacking.is_empty() {
            let problem = self.lack_of(checker, traits, &lacking);
            checker.problems.push(problem);
        }
    }

    /// The one problem for all the operands and results whose types are `lacking`.
    fn lack_of(&self, checker: &Checker, traits: &[Trait], lacking: &[&OdsMember]) -> Problem {
        let message = format!(
            "the format lacks the type of {}, which neither its constraint nor a trait fixes",
            lacking
                .iter()
                .map(|member| member.subject())
                .collect::<Vec<_>>()
                .join(" and of ")
        );
        let mut problem = checker.lack(&lacking[0].name, message);
        for member in lacking {
            problem = problem.because(member.spot.clone(), "it is declared here");
        }
        problem = problem.because(Spot::heading(), "the op");
        for own in traits
            .iter()
            .filter(|own| own.record.is_a("AllTypesMatch") || own.record.is_a("TypesMatchWith"))
        {
            problem = problem.because(
                own.spot(),
                "this trait does not give it from a type that is printed",
            );
        }
        problem.mends.extend(self.addition(checker, lacking));
        let mut values = checker
            .members
            .iter()
            .filter(|other| matches!(other.kind, OdsMemberKind::Operand | OdsMemberKind::Result));
        if self.printed.iter().any(Option::is_some)
            && values.all(|other| other.value.value == lacking[0].value.value)
        {
            problem = problem.mended_by(
                format!("Add `{ALL_ALIKE}`"),
                Spot::heading(),
                TextChange::AddArgument("Trait", ALL_ALIKE.to_owned()),
            );
        }
        problem
    }

    /// The fix that prints the `lacking` types: those of the operands, then `->` and those of the results.
    fn addition(&self, checker: &Checker, lacking: &[&OdsMember]) -> Option<Mend> {
        let directive = |member: &OdsMember| match &*member.name {
            "" => format!("type({}s)", member.kind.noun()),
            name => format!("type(${name})"),
        };
        let is_printed = |kind: OdsMemberKind| self.prints_any(checker, kind);
        let directives: OrderedMap<_, _> = lacking
            .iter()
            .map(|member| (directive(member), member.kind))
            .collect();
        let title = format!(
            "Add {}",
            joined(directives.keys().map(|directive| format!("`{directive}`")))
        );
        let first_type = checker
            .format
            .elements
            .iter()
            .find(|element| matches!(element.plain().form, Form::Directive("type", _)));
        if let Some(first) = first_type.filter(|_| {
            !is_printed(OdsMemberKind::Operand)
                && directives
                    .values()
                    .all(|&kind| kind == OdsMemberKind::Operand)
        }) {
            let all = Vec::from_iter(directives.into_keys()).join(" `,` ");
            return Some(Mend {
                title,
                spot: spot(&first.head),
                change: TextChange::Wrap(format!("{all} `->` "), String::new()),
            });
        }
        let mut last_kind = [OdsMemberKind::Result, OdsMemberKind::Operand]
            .into_iter()
            .find(|&kind| is_printed(kind));
        let mut text = String::new();
        for (directive, kind) in directives {
            let lead = match (last_kind.replace(kind), kind) {
                (None, _) => ":",
                (Some(OdsMemberKind::Operand), OdsMemberKind::Result) => "->",
                _ => ",",
            };
            text += &format!(" `{lead}` {directive}");
        }
        Some(Mend {
            title,
            spot: checker.end()?,
            change: TextChange::Wrap(String::new(), text),
        })
    }
}
