//! The format of an op: what each element may be where it stands, and whether everything is printed once.

use std::ops::Range;

use super::checker::{Checker, ElementContext, spot};
use super::types::PrintedTypes;
use super::{Element, Form, coverage, neighbours};
use crate::entity::Trait;
use crate::member::{OdsMember, OdsMemberKind};

/// Since this version, `ref` takes a region or a successor, and `prop-dict`.
const REF_OF_REGIONS_SINCE: u32 = 20;

/// The walk over one op's format.
struct FormatWalk<'w, 'c> {
    checker: &'w mut Checker<'c>,
    types: PrintedTypes,
    /// The directives such as `attr-dict` and `operands` that have been met, each with its place.
    met: Vec<(&'c str, Range<usize>)>,
}

/// The members that a directive stands for.
pub(super) fn kind_of(directive: &str) -> Option<OdsMemberKind> {
    let kinds = [
        ("operands", OdsMemberKind::Operand),
        ("results", OdsMemberKind::Result),
        ("regions", OdsMemberKind::Region),
        ("successors", OdsMemberKind::Successor),
    ];
    kinds
        .into_iter()
        .find(|(name, _)| *name == directive)
        .map(|(_, kind)| kind)
}

pub(super) fn check(checker: &mut Checker, traits: &[Trait]) {
    let format = checker.format;
    let mut walk = FormatWalk {
        types: PrintedTypes::new(checker),
        checker,
        met: Vec::new(),
    };
    walk.checker.refuse_carets(&format.elements);
    for element in &format.elements {
        walk.element(element, ElementContext::Top);
    }
    if walk.checker.is_whole() {
        let dictionary = walk.place_of("attr-dict");
        coverage::check(walk.checker, dictionary.as_ref());
        walk.types.check_coverage(
            walk.checker,
            traits,
            walk.met.iter().any(|(name, _)| *name == "operands"),
        );
        neighbours::check(walk.checker);
    }
}

/// Whether a property has a syntax of its own, as they have from MLIR 20.
fn has_parser(property: &OdsMember) -> bool {
    property
        .constraint()
        .is_some_and(|constraint| constraint.get("parser").is_some())
}

impl<'c> FormatWalk<'_, 'c> {
    fn place_of(&self, directive: &str) -> Option<Range<usize>> {
        self.met
            .iter()
            .find(|(name, _)| *name == directive)
            .map(|(_, place)| place.clone())
    }

    fn element(&mut self, element: &'c Element<'c>, context: ElementContext) {
        if !self.checker.check_place(element, context) {
            return;
        }
        match &element.form {
            Form::Variable(_) => self.variable(element, context),
            Form::Directive(name, arguments) => {
                self.checker.refuse_carets(arguments);
                self.directive(element, name, arguments, context);
            }
            Form::Custom(..) | Form::Clauses(_) if context != ElementContext::Top => self
                .checker
                .refuse(element, "this cannot be an argument of a directive"),
            Form::Custom(_, arguments) => {
                self.checker.refuse_carets(arguments);
                for argument in arguments {
                    self.element(argument, ElementContext::Custom);
                    self.check_custom_argument(argument.plain());
                }
            }
            Form::Group(then, otherwise) => {
                for inner in then.iter().chain(otherwise) {
                    self.element(inner, ElementContext::Top);
                }
                self.checker.check_group(element, then, otherwise);
                for (index, inner) in then.iter().chain(otherwise).enumerate() {
                    self.check_optional(inner, inner.caret.is_some() && index < then.len());
                }
            }
            Form::Clauses(clauses) => {
                for clause in clauses {
                    self.clause(element, clause);
                }
            }
            Form::Literal(_) | Form::String => {}
        }
    }

    fn variable(&mut self, element: &Element, context: ElementContext) {
        let members = self.checker.members;
        let is_wanted = |index: usize| match members[index].kind {
            OdsMemberKind::Operand => true,
            OdsMemberKind::Result => context == ElementContext::Type,
            _ => context != ElementContext::Type,
        };
        let Some(index) = self.checker.resolve(element, is_wanted) else {
            return;
        };
        let member = &members[index];
        let subject = member.subject();
        let message = match (member.kind, context) {
            (OdsMemberKind::Operand | OdsMemberKind::Result, ElementContext::Type)
            | (OdsMemberKind::Other, _) => return,
            (_, ElementContext::Type) => {
                format!("only an operand or a result has a `type`, and this is {subject}")
            }
            (OdsMemberKind::Result, _) => format!(
                "only the type of {subject} can be printed, as in `type(${})`",
                member.name
            ),
            (OdsMemberKind::Property, ElementContext::Top) if !has_parser(member) => {
                format!("in this MLIR, {subject} can only be an argument of `custom`")
            }
            (OdsMemberKind::Region | OdsMemberKind::Successor, ElementContext::Ref)
                if self.checker.version() < REF_OF_REGIONS_SINCE =>
            {
                format!("in this MLIR, `ref` cannot take {subject}")
            }
            (_, ElementContext::Ref)
                if self.checker.bound[index].as_ref().is_none_or(|first| {
                    !self.checker.format.text[first.clone()].starts_with('$')
                }) =>
            {
                format!(
                    "`ref` passes on what has been parsed, and {subject} does not come before it"
                )
            }
            (_, ElementContext::Ref) => return,
            _ => return self.checker.bind(element, index),
        };
        self.checker.meant.push(index);
        self.checker.refuse_member(element, index, message);
    }

    fn directive(
        &mut self,
        element: &'c Element<'c>,
        name: &'c str,
        arguments: &'c [Element<'c>],
        context: ElementContext,
    ) {
        let message = match (name, context) {
            ("qualified", _) => {
                for inner in arguments {
                    self.element(inner, context);
                    let is_attribute = |member: usize| {
                        self.checker.members[member].kind == OdsMemberKind::Attribute
                    };
                    let is_unknown = matches!(inner.plain().form, Form::Variable(_))
                        && self.checker.member_of(inner).is_none();
                    if !matches!(inner.plain().form, Form::Directive("type", _))
                        && !self.checker.member_of(inner).is_some_and(is_attribute)
                        && !is_unknown
                    {
                        self.checker
                            .refuse(element, "`qualified` takes an attribute or a `type(…)`");
                    }
                }
                return;
            }
            ("ref", _) => {
                for inner in arguments {
                    self.element(inner, ElementContext::Ref);
                }
                return;
            }
            ("type", ElementContext::Top | ElementContext::Custom | ElementContext::Ref)
            | ("functional-type", ElementContext::Top) => {
                for inner in arguments {
                    let before = self.checker.problems.len();
                    self.element(inner, ElementContext::Type);
                    if self.checker.problems.len() == before {
                        self.types
                            .bind(self.checker, inner, context == ElementContext::Ref);
                    }
                }
                return;
            }
            ("operands" | "results", ElementContext::Type) => return,
            ("results", _) => {
                "only the types of the results can be printed, as in `type(results)`".to_owned()
            }
            ("functional-type", _) => {
                "`functional-type` cannot be an argument of a directive".to_owned()
            }
            (_, ElementContext::Type) => format!("`{name}` has no type"),
            ("prop-dict", ElementContext::Ref) if self.checker.version() < REF_OF_REGIONS_SINCE => {
                "in this MLIR, `ref` cannot take `prop-dict`".to_owned()
            }
            (_, ElementContext::Ref)
                if self
                    .place_of(name.trim_end_matches("-with-keyword"))
                    .is_none() =>
            {
                format!(
                    "`ref` passes on what has been parsed, and `{name}` does not come before it"
                )
            }
            (_, ElementContext::Ref) => return,
            _ => return self.bind_all(element, name.trim_end_matches("-with-keyword")),
        };
        self.checker.refuse(element, message);
    }

    /// Notes a directive that prints all of something.
    fn bind_all(&mut self, element: &Element, name: &'c str) {
        let mut earlier = self.place_of(name);
        for (member, bound) in self.checker.members.iter().zip(&mut self.checker.bound) {
            if Some(member.kind) == kind_of(name) {
                earlier = earlier.or(bound.replace(element.head.clone()));
            }
        }
        self.met.push((name, element.head.clone()));
        if let Some(earlier) = earlier {
            let problem = self.checker.problem(
                &element.head,
                format!("what `{name}` prints is in the format already"),
            );
            self.checker
                .problems
                .push(problem.because(spot(&earlier), "the first"));
        }
    }

    fn check_custom_argument(&mut self, argument: &Element) {
        let refused = match &argument.form {
            Form::Directive("type", inner) => inner
                .first()
                .filter(|inner| matches!(inner.form, Form::Directive("operands" | "results", _))),
            Form::Directive("operands" | "regions" | "successors", _) => Some(argument),
            _ => None,
        };
        if let Some(refused) = refused {
            self.checker.refuse(
                refused,
                "`custom` takes these only one by one, by their names",
            );
        }
    }

    /// What is in an optional group must be able to be absent.
    fn check_optional(&mut self, element: &Element, is_anchor: bool) {
        let element = element.plain();
        let message = match &element.form {
            Form::Variable(_) => {
                let Some(index) = self.checker.member_of(element) else {
                    return;
                };
                let member = &self.checker.members[index];
                let subject = member.subject();
                let message = match member.kind {
                    OdsMemberKind::Operand | OdsMemberKind::Result if !member.may_be_absent() => {
                        format!(
                            "{subject} is always there, so it cannot be in an optional group; make it `Optional` or `Variadic`"
                        )
                    }
                    OdsMemberKind::Attribute if is_anchor && !member.may_be_absent() => format!(
                        "{subject} is always there, so it cannot be an anchor; make it an `OptionalAttr`, or give it a default"
                    ),
                    OdsMemberKind::Property
                        if is_anchor
                            && !(member.may_be_absent() && member.has_text("optionalParser")) =>
                    {
                        format!("as an anchor, {subject} needs a default and an `optionalParser`")
                    }
                    OdsMemberKind::Property if !has_parser(member) => {
                        format!("in this MLIR, {subject} cannot be an anchor")
                    }
                    OdsMemberKind::Successor => format!("{subject} cannot be in an optional group"),
                    _ => return,
                };
                return self.checker.refuse_member(element, index, message);
            }
            Form::Directive("type" | "functional-type", arguments) => {
                for inner in arguments {
                    self.check_optional(inner, false);
                }
                return;
            }
            Form::Custom(_, arguments) => {
                for inner in arguments
                    .iter()
                    .filter(|inner| is_anchor && !matches!(inner.form, Form::Directive("ref", _)))
                {
                    self.check_optional(inner, true);
                }
                return;
            }
            Form::Literal(_) | Form::Group(..) if !is_anchor => return,
            Form::Literal(_) | Form::Group(..) => "an anchor is a variable, a type or `custom`",
            _ => {
                "an optional group can hold only literals, variables, their types, `custom` and other groups"
            }
        };
        self.checker.refuse(element, message);
    }

    /// A clause is a keyword, and then only what can be absent.
    fn clause(&mut self, list: &Element, clause: &'c [Element<'c>]) {
        self.checker.refuse_carets(clause);
        if clause
            .first()
            .is_none_or(|first| !matches!(first.form, Form::Literal(_)))
        {
            self.checker.refuse(
                clause.first().unwrap_or(list),
                "each clause of `oilist` begins with a literal",
            );
        }
        for element in clause {
            self.element(element, ElementContext::Top);
            for inner in parsed_variables(element) {
                let Some(index) = self.checker.member_of(inner) else {
                    continue;
                };
                let member = &self.checker.members[index];
                let is_allowed = match member.kind {
                    OdsMemberKind::Region | OdsMemberKind::Other => true,
                    OdsMemberKind::Successor => false,
                    _ => member.may_be_absent(),
                };
                if !is_allowed {
                    self.checker.refuse_member(
                        inner,
                        index,
                        format!(
                            "a clause of `oilist` may be left out, but {} is always there",
                            member.subject()
                        ),
                    );
                }
            }
        }
    }
}

/// The variables that an element parses, other than through their types.
fn parsed_variables<'e, 't>(element: &'e Element<'t>) -> Vec<&'e Element<'t>> {
    let element = element.plain();
    match element.form {
        Form::Variable(_) => vec![element],
        Form::Directive("ref", _) => Vec::new(),
        _ => element
            .children()
            .into_iter()
            .flat_map(parsed_variables)
            .collect(),
    }
}
