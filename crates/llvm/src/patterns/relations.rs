//! What each relation between two types leaves of their sets.

use super::profile::Relation;
use crate::types::{Mvt, TargetTypes, TypeSet};

/// What each side is at most, before anything else is known of it.
pub(super) fn sorts(machine: &TargetTypes, relation: Relation) -> [TypeSet; 2] {
    let sorts = &machine.sorts;
    match relation {
        Relation::Element => [sorts.scalar, sorts.vector],
        Relation::Subvector => [sorts.vector; 2],
        _ => [sorts.scalar | sorts.vector; 2],
    }
}

/// The types of each side that can stand in the relation. None if that takes a size which a type lacks.
pub(super) fn narrow(
    machine: &TargetTypes,
    relation: Relation,
    sets: [TypeSet; 2],
) -> Option<[TypeSet; 2]> {
    let [left, right] = sets;
    match relation {
        Relation::Same => Some([machine.meet(left, right); 2]),
        Relation::Narrower => narrower(machine, left, right),
        Relation::Element => {
            let element = |vector: Mvt| Some(machine[vector].elements?.0);
            let vectors = right
                .filter(|vector| element(vector).is_some_and(|element| left.contains(element)));
            Some([vectors.iter().filter_map(element).collect(), vectors])
        }
        Relation::Subvector => Some(with_partners(sets, |part, whole| {
            match (machine[part].elements, machine[whole].elements) {
                (Some((element, count)), Some((own_element, own_count))) => {
                    element == own_element
                        && count < own_count
                        && machine[part].is_scalable == machine[whole].is_scalable
                }
                _ => false,
            }
        })),
        Relation::SameLength => {
            let length = |ty: Mvt| {
                machine[ty]
                    .elements
                    .map(|(_, count)| (count, machine[ty].is_scalable))
            };
            Some(with_partners(sets, |left, right| {
                length(left) == length(right)
            }))
        }
        Relation::SameSize => {
            let size = |ty: Mvt| (machine[ty].size, machine[ty].is_scalable);
            have_sizes(machine, left | right)
                .then(|| with_partners(sets, |left, right| size(left) == size(right)))
        }
    }
}

/// The types of each side for which the other has one that `fits`.
fn with_partners([left, right]: [TypeSet; 2], fits: impl Fn(Mvt, Mvt) -> bool) -> [TypeSet; 2] {
    [
        left.filter(|own| right.iter().any(|other| fits(own, other))),
        right.filter(|own| left.iter().any(|other| fits(other, own))),
    ]
}

fn have_sizes(machine: &TargetTypes, types: TypeSet) -> bool {
    !types.overlaps(machine.sorts.integer_pointer | machine.sorts.other)
}

/// Both sides are integers if both can be, and else floating-point; they are vectors only if both
/// can be. Then the narrowest scalar and vector on the left bound the right, and the widest on the
/// right bound the left. A fixed vector and a scalable one are not compared.
fn narrower(machine: &TargetTypes, mut narrow: TypeSet, mut wide: TypeSet) -> Option<[TypeSet; 2]> {
    let sorts = &machine.sorts;
    let shared = [sorts.integer | sorts.integer_pointer, sorts.float]
        .into_iter()
        .find(|&sort| narrow.overlaps(sort) && wide.overlaps(sort));
    let mut sort = shared.unwrap_or_default();
    if !(narrow & sort).overlaps(sorts.vector) || !(wide & sort).overlaps(sorts.vector) {
        sort = sort & sorts.scalar;
    }
    narrow = narrow & sort;
    wide = wide & sort;
    if !have_sizes(machine, narrow | wide) {
        return None;
    }
    let rank = |ty: Mvt| {
        let element = machine[ty].elements.map_or(ty, |(element, _)| element);
        (
            machine[ty].is_scalable,
            machine[element].size,
            machine[ty].size,
        )
    };
    for kind in [sorts.scalar, sorts.vector] {
        if let Some(least) = (narrow & kind).iter().map(rank).min() {
            wide = wide - (wide & kind).filter(|ty| rank(ty).0 == least.0 && rank(ty) <= least);
        }
        if let Some(most) = (wide & kind).iter().map(rank).max() {
            narrow = narrow - (narrow & kind).filter(|ty| rank(ty).0 == most.0 && rank(ty) >= most);
        }
    }
    Some([narrow, wide])
}
