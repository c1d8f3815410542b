//! The names that can stand in each kind of place.

use rustc_hash::FxHashMap;
use td_eval::facts::Target;
use td_eval::{
    Class, ClassId, CompletionScope, Evaluation, Record, RecordKind, Signature, Type, TypeKind,
};
use td_llvm::patterns::PatternPlace;
use td_sema::OrderedMap;
use td_syntax::ast::{self, AstNode};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

use super::NameKind;
use super::ranking::{OfferDetail, Offers, Tier};
use crate::calls::{call_of, callee};
use crate::dags::PatternSlot;

/// To guess which classes an outer `let` is for, this many nodes under it are looked at, this many
/// parents are taken from them or from a multiclass, and this many templates are followed.
const NODES_UNDER_A_LET: usize = 400;
const PARENTS_TAKEN: usize = 8;
const TEMPLATES_FOLLOWED: usize = 40;
/// The fields of this many of those classes are favoured.
const CLASSES_FAVOURED: usize = 12;

fn tier_if(fits: bool, tier: Tier) -> Tier {
    if fits { tier } else { Tier::Unlikely }
}

/// The fields, arguments and variables that are in scope.
pub(super) fn visible(
    eval: &Evaluation,
    offers: &mut Offers,
    scope: &CompletionScope,
    fields_suit: bool,
) {
    for &(name, ty, target) in &scope.visible {
        let (kind, tier) = match target {
            Target::Field(..) if !fields_suit => (NameKind::Field, Tier::Unlikely),
            Target::Field(..) if scope.expected.is_some() => (NameKind::Field, Tier::Possible),
            Target::Field(..) => (NameKind::Field, Tier::Near),
            Target::Param(..) => (NameKind::Argument, Tier::Near),
            _ => (NameKind::Variable, Tier::Near),
        };
        offers.add(
            &eval.text(name),
            tier_if(scope.fits(ty), tier),
            kind,
            OfferDetail::Type(ty),
        );
    }
}

/// The defs of a class, for a string that looks one up.
pub(super) fn records_of(eval: &Evaluation, offers: &mut Offers, class: &str) {
    for record in eval
        .derived_from(class)
        .filter(|record| record.kind() == RecordKind::Named)
    {
        offers.add(
            &record.name(),
            Tier::Fitting,
            NameKind::Record,
            OfferDetail::Record(record.id),
        );
    }
}

/// Defs, global variables, and classes to make instances of. In a pattern, the defs that suit the `slot` come first,
/// and in a dialect those of `any_of` some classes.
pub(super) fn globals(
    eval: &Evaluation,
    offers: &mut Offers,
    scope: &CompletionScope,
    slot: Option<&PatternSlot>,
    any_of: &[ClassId],
) {
    for global in eval.globals() {
        let ty = eval.val(global.value).ty();
        offers.add(
            &eval.text(global.name),
            tier_if(scope.fits(ty) && any_of.is_empty(), Tier::Fitting),
            NameKind::Variable,
            OfferDetail::Type(ty),
        );
    }
    let wanted = match scope.expected {
        None => Some(&[][..]),
        Some(ty) if eval.type_kind(ty) == TypeKind::Record => Some(eval.classes_of(ty)),
        Some(_) => None,
    };
    defs(eval, offers, wanted, slot, any_of);
    instances(eval, offers, wanted, any_of);
    let is_number = matches!(scope.expected, Some(Type::BIT | Type::INT));
    for word in ["true", "false"] {
        offers.add(
            word,
            tier_if(is_number, Tier::Fitting),
            NameKind::Keyword,
            OfferDetail::None,
        );
    }
}

/// The named defs. `wanted` are the classes that the place needs, or None if it takes no record.
fn defs(
    eval: &Evaluation,
    offers: &mut Offers,
    wanted: Option<&[ClassId]>,
    slot: Option<&PatternSlot>,
    any_of: &[ClassId],
) {
    let mut by_shape = FxHashMap::default();
    for record in eval
        .records()
        .filter(|record| record.kind() == RecordKind::Named)
    {
        let name = record.name();
        if offers.matches(&name) && name.chars().all(super::is_word) {
            let derives = || match slot {
                Some(slot) => slot.place.takes(record),
                None if !any_of.is_empty() => {
                    any_of.iter().any(|&class| record.derives_from(class))
                }
                None => {
                    wanted.is_some_and(|all| all.iter().all(|&class| record.derives_from(class)))
                }
            };
            let fits = *by_shape.entry(record.shape_id()).or_insert_with(derives);
            offers.add(
                &name,
                if is_best(record, slot) {
                    Tier::Near
                } else {
                    tier_if(fits, Tier::Fitting)
                },
                NameKind::Record,
                OfferDetail::Record(record.id),
            );
        }
    }
}

/// The classes, to make instances of.
fn instances(
    eval: &Evaluation,
    offers: &mut Offers,
    wanted: Option<&[ClassId]>,
    any_of: &[ClassId],
) {
    for class in eval.classes() {
        let fits =
            wanted.is_some_and(|all| all.iter().all(|&wanted| class.is_or_derives_from(wanted)));
        let tier = match any_of {
            [] => tier_if(fits, Tier::Possible),
            // An op is never used as an instance.
            _ if eval
                .class(td_mlir::OP)
                .is_some_and(|op| class.is_or_derives_from(op.id())) =>
            {
                Tier::Unlikely
            }
            _ => tier_if(
                any_of
                    .iter()
                    .any(|&wanted| class.is_or_derives_from(wanted)),
                if td_mlir::WRAPPERS.contains(&&*class.name()) {
                    Tier::Near
                } else {
                    Tier::Possible
                },
            ),
        };
        template(eval, offers, class.signature, tier);
    }
}

fn is_best(record: Record, slot: Option<&PatternSlot>) -> bool {
    slot.is_some_and(|slot| {
        slot.class == Some(record.id)
            || slot.kind.is_some_and(|kind| record.is_a(kind))
            || (slot.is_top && record.name() == td_llvm::patterns::SET)
    })
}

/// For a leaf of a pattern, each `Class:$name` of the statement. Those of the class that it wants come first.
pub(super) fn named_operands(
    eval: &Evaluation,
    offers: &mut Offers,
    token: &SyntaxToken,
    slot: &PatternSlot,
) {
    let statement = token
        .parent_ancestors()
        .find(|node| node.kind().is_statement());
    if !matches!(
        slot.place,
        PatternPlace::InputLeaf | PatternPlace::ResultLeaf
    ) || slot.kind.is_some()
    {
        return;
    }
    let mut written = Vec::new();
    for part in statement
        .iter()
        .flat_map(SyntaxNode::descendants)
        .filter(|node| !node.text_range().contains_range(token.text_range()))
        .filter_map(ast::DagArg::cast)
    {
        if let Some((class, name)) = part.class_and_name() {
            let is_wanted = slot
                .class
                .is_some_and(|wanted| eval.by_id(wanted).name() == class.text());
            written.push((!is_wanted, format!("{class}:{name}")));
        }
    }
    written.sort_by_key(|&(is_other, _)| is_other);
    for (_, label) in written {
        offers.add(&label, Tier::Near, NameKind::Operand, OfferDetail::None);
    }
}

fn template(eval: &Evaluation, offers: &mut Offers, signature: &Signature, tier: Tier) {
    let kind = if signature.is_multiclass {
        NameKind::Multiclass
    } else {
        NameKind::Class
    };
    offers.add(
        &eval.text(signature.name),
        tier,
        kind,
        OfferDetail::Template(signature.template()),
    );
}

/// What a `ClassRef` node may name.
pub(super) fn templates(eval: &Evaluation, offers: &mut Offers, reference: &SyntaxNode) {
    let Some(call) = ast::ClassRef::cast(reference.clone()) else {
        return;
    };
    if call.may_name_multiclass() {
        for multiclass in eval.multiclasses() {
            template(eval, offers, multiclass, Tier::Fitting);
        }
    }
    if call.may_name_class() {
        for class in eval.classes() {
            template(eval, offers, class.signature, Tier::Fitting);
        }
    }
}

pub(super) fn types(eval: &Evaluation, offers: &mut Offers) {
    super::keywords(offers, SyntaxKind::is_type_keyword);
    for (alias, ty) in eval.aliases() {
        offers.add(
            &eval.text(alias.name),
            Tier::Fitting,
            NameKind::Type,
            OfferDetail::Type(ty),
        );
    }
    for class in eval.classes() {
        template(eval, offers, class.signature, Tier::Possible);
    }
}

/// `name = ` for each argument that has not been given.
pub(super) fn named_arguments(eval: &Evaluation, offers: &mut Offers, arg: &SyntaxNode) {
    let Some(arg) = ast::Arg::cast(arg.clone()) else {
        return;
    };
    let Some(call) = call_of(&arg) else { return };
    let Some((signature, list)) = callee(eval, &call).zip(call.args()) else {
        return;
    };
    let positional = list
        .args()
        .take_while(|other| *other != arg && other.name().is_none())
        .count();
    let given: Vec<_> = list.args().filter_map(|other| other.name_text()).collect();
    let ending = if arg.name().is_some() { "" } else { " = " };
    let tier = if given.is_empty() {
        Tier::Possible
    } else {
        Tier::Near
    };
    for param in signature.params.iter().skip(positional) {
        let name = eval.text(param.name);
        if !given.iter().any(|given| *given == name) {
            offers.add(
                &format!("{name}{ending}"),
                tier,
                NameKind::Argument,
                OfferDetail::Type(param.ty),
            );
        }
    }
}

/// For an item of an outer `let`: the fields of the classes that the statements under it use, then those of any class.
pub(super) fn outer_let_fields(eval: &Evaluation, offers: &mut Offers, item: &SyntaxNode) {
    let Some(statement) = item.parent() else {
        return;
    };
    for class in classes_under(eval, &statement)
        .into_iter()
        .take(CLASSES_FAVOURED)
    {
        for (field, _) in class.fields() {
            offers.add(
                &eval.text(field.name),
                Tier::Fitting,
                NameKind::Field,
                OfferDetail::Type(field.ty),
            );
        }
    }
    for class in eval.classes() {
        for (field, _) in class
            .fields()
            .filter(|(field, _)| field.owner == Some(class.id()))
        {
            offers.add(
                &eval.text(field.name),
                Tier::Unlikely,
                NameKind::Field,
                OfferDetail::Type(field.ty),
            );
        }
    }
}

fn classes_under<'a>(eval: &'a Evaluation, outer_let: &SyntaxNode) -> Vec<Class<'a>> {
    // While its `in` has not been typed, the statement that it is meant for follows it.
    let nodes = outer_let.descendants().chain(
        outer_let
            .next_sibling()
            .into_iter()
            .flat_map(|next| next.descendants()),
    );
    let is_parent = |node: &SyntaxNode| {
        node.parent()
            .is_some_and(|list| list.kind() == SyntaxKind::ParentList)
    };
    let parents = nodes
        .take(NODES_UNDER_A_LET)
        .filter(is_parent)
        .filter_map(|parent| callee(eval, &ast::ClassRef::cast(parent)?));
    let mut used: OrderedMap<_, _> = parents
        .take(PARENTS_TAKEN)
        .map(|signature| (signature.template(), signature))
        .collect();
    for next in 0..TEMPLATES_FOLLOWED {
        let Some((_, &signature)) = used.get_index(next) else {
            break;
        };
        if signature.is_multiclass {
            let calls = eval
                .facts(signature.site.unit)
                .calls
                .iter()
                .take(PARENTS_TAKEN);
            used.extend(calls.filter_map(|call| Some((call.callee, eval.signature(call.callee)?))));
        }
    }
    used.keys()
        .filter_map(|template| eval.class_named(template.class()?))
        .collect()
}
