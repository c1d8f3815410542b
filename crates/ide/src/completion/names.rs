//! The names that can stand in each kind of place.

use rustc_hash::FxHashMap;
use td_eval::facts::{CompletionScope, Target};
use td_eval::{Class, Evaluation, Record, RecordKind, Signature, Type, TypeKind, Value};
use td_syntax::ast::{self, AstNode};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use super::Kind;
use super::ranking::{Detail, Offers, Tier};
use crate::signature::callee;

pub(super) fn visible(session: &Evaluation, offers: &mut Offers, sight: &CompletionScope) {
    for &(name, ty, target) in &sight.visible {
        let fits: bool = sight.fits(ty);
        let (kind, tier): (Kind, Tier) = match target {
            Target::Field(..) if sight.expected.is_some() => (Kind::Field, Tier::Possible),
            Target::Field(..) => (Kind::Field, Tier::Near),
            Target::Param(..) => (Kind::Argument, Tier::Near),
            _ => (Kind::Variable, Tier::Near),
        };
        offers.add(&session.text(name), if fits { tier } else { Tier::Unlikely }, kind, Detail::Type(ty));
    }
}

/// Defs, global variables, and classes to make instances of.
pub(super) fn globals(session: &Evaluation, offers: &mut Offers, sight: &CompletionScope) {
    let expected = sight.expected;
    let variables: Vec<(Value, Type)> =
        session.globals().map(|global| (global.name, session.val(global.value).ty())).collect();
    for (name, ty) in variables {
        let fits: bool = sight.fits(ty);
        offers.add(
            &session.text(name),
            if fits { Tier::Fitting } else { Tier::Unlikely },
            Kind::Variable,
            Detail::Type(ty),
        );
    }
    let wants_record: bool = expected.is_none_or(|expected| session.type_kind(expected) == TypeKind::Record);
    let wanted: &[Value] = expected.map_or(&[], |expected| session.classes_of(expected));
    let mut by_shape: FxHashMap<usize, bool> = FxHashMap::default();
    for record in session.records().filter(|record| record.kind() == RecordKind::Named) {
        let derives = |record: Record| -> bool {
            wants_record && wanted.iter().all(|&class| record.ancestors().any(|ancestor| ancestor == class))
        };
        let name: std::borrow::Cow<str> = record.name();
        if offers.matches(&name) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            let fits: bool = *by_shape.entry(record.shape_id()).or_insert_with(|| derives(record));
            offers.add(
                &name,
                if fits { Tier::Fitting } else { Tier::Unlikely },
                Kind::Record,
                Detail::Record(record.id),
            );
        }
    }
    for class in session.classes() {
        let fits: bool = wants_record
            && wanted.iter().all(|wanted| *wanted == class.signature.name || class.ancestors().contains(wanted));
        template(session, offers, &class.signature, if fits { Tier::Possible } else { Tier::Unlikely });
    }
    let is_number: bool = expected.is_some_and(|expected| matches!(expected, Type::BIT | Type::INT));
    ["true", "false"].iter().for_each(|word| {
        offers.add(word, if is_number { Tier::Fitting } else { Tier::Unlikely }, Kind::Keyword, Detail::None)
    });
}

fn template(session: &Evaluation, offers: &mut Offers, signature: &Signature, tier: Tier) {
    let kind: Kind = if signature.is_multiclass { Kind::Multiclass } else { Kind::Class };
    offers.add(&session.text(signature.name), tier, kind, Detail::Template(signature.template()));
}

pub(super) fn templates(session: &Evaluation, offers: &mut Offers, multiclasses: bool, classes: bool) {
    session
        .multiclasses()
        .filter(|_| multiclasses)
        .for_each(|multiclass| template(session, offers, &multiclass, Tier::Fitting));
    session.classes().filter(|_| classes).for_each(|class| template(session, offers, &class.signature, Tier::Fitting));
}

pub(super) fn types(session: &Evaluation, offers: &mut Offers) {
    super::keywords(offers, SyntaxKind::is_type_keyword);
    session
        .aliases()
        .for_each(|(alias, ty)| offers.add(&session.text(alias.name), Tier::Fitting, Kind::Type, Detail::Type(ty)));
    session.classes().for_each(|class| template(session, offers, &class.signature, Tier::Possible));
}

/// `name = ` for each argument that has not been given.
pub(super) fn named_arguments(session: &Evaluation, offers: &mut Offers, arg: &SyntaxNode) -> Option<()> {
    let list: ast::ArgList = ast::ArgList::cast(arg.parent()?)?;
    let signature: &Signature = callee(session, &list.syntax().parent()?)?;
    let positional: usize = list.args().take_while(|other| other.syntax() != arg && other.name().is_none()).count();
    let given: Vec<String> =
        list.args().filter_map(|other| other.name()).map(|name| name.syntax().to_string()).collect();
    let ending: &str = if ast::Arg::cast(arg.clone())?.name().is_some() { "" } else { " = " };
    let tier: Tier = if given.is_empty() { Tier::Possible } else { Tier::Near };
    for param in signature
        .params
        .iter()
        .skip(positional)
        .filter(|param| !given.iter().any(|name| *name == session.text(param.name)))
    {
        offers.add(&format!("{}{ending}", session.text(param.name)), tier, Kind::Argument, Detail::Type(param.ty));
    }
    Some(())
}

/// The fields of the classes that the statements under an outer `let` use, then those of any class.
pub(super) fn outer_let_fields(session: &Evaluation, offers: &mut Offers, statement: &SyntaxNode) {
    // While its `in` has not been typed, the statement that it is meant for follows it.
    let nodes = statement
        .descendants()
        .chain(statement.next_sibling().into_iter().flat_map(|next| next.descendants()))
        .take(400);
    let parents = nodes.filter(|node| {
        node.kind() == SyntaxKind::ClassRef && node.parent().is_some_and(|list| list.kind() == SyntaxKind::ParentList)
    });
    let mut used: Vec<&Signature> = parents.filter_map(|parent| callee(session, &parent)).take(8).collect();
    for next in 0..40 {
        let calls = used
            .get(next)
            .filter(|signature| signature.is_multiclass)
            .into_iter()
            .flat_map(|signature| &session.facts(signature.site.unit).calls);
        used.extend(calls.filter_map(|call| session.signature(call.callee)).take(8).collect::<Vec<&Signature>>());
    }
    let near = used
        .iter()
        .filter(|signature| !signature.is_multiclass)
        .filter_map(|signature| session.class_named(signature.name));
    let mut offer = |class: Class, tier: Tier| {
        let fields = session
            .class_fields(class)
            .filter(|(field, _)| tier == Tier::Fitting || field.owner == Some(class.signature.name));
        fields.for_each(|(field, _)| offers.add(&session.text(field.name), tier, Kind::Field, Detail::Type(field.ty)));
    };
    near.take(12).for_each(|class| offer(class, Tier::Fitting));
    session.classes().for_each(|class| offer(class, Tier::Unlikely));
}

/// The other `$name`s of the statement.
pub(super) fn operands(offers: &mut Offers, token: &SyntaxToken) {
    let statement: Option<SyntaxNode> = token.parent_ancestors().find(|node| node.kind().is_statement());
    let tokens =
        statement.iter().flat_map(SyntaxNode::descendants_with_tokens).filter_map(|element| element.into_token());
    tokens
        .filter(|other| other.kind() == SyntaxKind::DagName && other != token)
        .for_each(|other| offers.add(other.text(), Tier::Near, Kind::Operand, Detail::None));
}
