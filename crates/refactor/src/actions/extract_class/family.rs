//! The defs that are one family with that at the cursor: alike in name and in values.
//!
//! 1. Its relatives join one by one, the most alike first, each if the class is the better for it.
//! 2. One that alone needs an argument leaves again.
//! 3. A small family must not be a part of a larger one, since its class would be in the way of one for all.

use std::cmp::Reverse;

use td_sema::Definition;
use td_syntax::text::{are_akin, differ_only_in_numbers};

use super::extraction::{ClassLine, Differences, Extraction};
use super::{are_siblings, has_more_than_a_parent, name_of};
use crate::request::Request;

/// In a generated file of thousands of alike defs, only this many of the nearest are looked at, so that listing stays instant.
const NEAREST: usize = 48;
/// With how many others a def may share a class, if it is offered one with only the closest.
const MOST_AROUND_A_PAIR: usize = 3;
/// From this many defs on, one that alone needs an argument is not of the family.
const DEFS_FOR_AN_OUTLIER: usize = 5;

/// The extraction for the def at this position in the file. None if it has no family that is worth a class.
pub(super) fn around<'r, 'a>(request: &'r Request<'a>, at: usize) -> Option<Extraction<'r, 'a>> {
    let model = &request.defs()[at];
    if model.statement.record_name().is_none() || !has_more_than_a_parent(model) {
        return None;
    }
    let candidates = candidates(request, at);
    let (&closest, others) = candidates.split_first()?;
    let mut family = joined(&[model], closest)?;
    for &def in others {
        if let Some(larger) = joined(&family.defs, def)
            && gains_by(&family, &larger, def)
        {
            family = larger;
        }
    }
    if let Some(outlier) = outlier(&family) {
        let mut defs = family.defs;
        if defs.remove(outlier).code() == model.code() {
            return None;
        }
        family = Extraction::of(defs, Differences::Evident)?;
    }
    (family.is_worth_it() && !is_part(request, &family, candidates.len())).then_some(family)
}

/// Whether `def` is a sibling of `model` with a like name.
fn are_relatives(request: &Request, model: &Definition, def: &Definition) -> bool {
    are_siblings(request, model, def) && are_akin(name_of(model), name_of(def))
}

/// The relatives of the def at this position that could each share a class with it, the most alike first.
fn candidates<'r, 'a>(request: &'r Request<'a>, at: usize) -> Vec<&'r Definition<'a>> {
    let model = &request.defs()[at];
    let mut relatives = Vec::new();
    for (position, def) in request.defs().iter().enumerate() {
        if position != at && are_relatives(request, model, def) {
            relatives.push((position.abs_diff(at), def));
        }
    }
    relatives.sort_by_key(|&(distance, _)| distance);
    relatives.truncate(NEAREST);
    let mut ranked = Vec::new();
    for (_, def) in relatives {
        if let Some(pair) = joined(&[model], def) {
            let has_other_name = !differ_only_in_numbers(name_of(model), name_of(def));
            let rank = (
                has_other_name,
                Reverse(pair.shared_lines()),
                pair.arguments.all.len(),
            );
            ranked.push((rank, def));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, def)| def).collect()
}

/// The extraction for some defs and one more. None unless its class is most of what each says.
fn joined<'r, 'a>(
    defs: &[&'r Definition<'a>],
    new: &'r Definition<'a>,
) -> Option<Extraction<'r, 'a>> {
    let mut defs = [defs, &[new]].concat();
    defs.sort_by_key(|def| def.code().range().start());
    Extraction::of(defs, Differences::Evident).filter(Extraction::is_what_the_defs_are)
}

/// Whether `larger`, which has the def `new` too, is the better family.
fn gains_by(family: &Extraction, larger: &Extraction, new: &Definition) -> bool {
    // A def with another name must not take a line from the class, nor any def from one that says it all.
    let is_namesake = |own: &&Definition| differ_only_in_numbers(name_of(own), name_of(new));
    let may_take_lines = family.most_left() > 0 && family.defs.iter().all(is_namesake);
    if larger.shared_lines() != family.shared_lines() && !may_take_lines {
        return false;
    }
    larger.saving() > family.saving() || (larger.is_worth_it() && !family.is_worth_it())
}

/// The position of the def for whose sake alone the class has one of its arguments.
fn outlier(family: &Extraction) -> Option<usize> {
    if family.defs.len() < DEFS_FOR_AN_OUTLIER {
        return None;
    }
    for argument in family
        .arguments
        .all
        .iter()
        .filter(|own| own.default.is_none())
    {
        let values = &argument.hole.values;
        let count = |value: &String| values.iter().filter(|&other| other == value).count();
        if values.iter().any(|value| count(value) == values.len() - 1) {
            return values.iter().position(|value| count(value) == 1);
        }
    }
    None
}

/// Whether a family is too small a part of a larger one. `candidates` is how many defs could have joined the first.
fn is_part(request: &Request, family: &Extraction, candidates: usize) -> bool {
    let is_slight = match family.defs.len() {
        2 if candidates > MOST_AROUND_A_PAIR => return true,
        2 => true,
        3 => family.has_cast(),
        _ => false,
    };
    (is_slight || !family.is_of_operands()) && leaves_a_neighbour(request, family)
}

/// Whether a relative right beside one of the defs would still spell out the fields of the class.
fn leaves_a_neighbour(request: &Request, family: &Extraction) -> bool {
    let is_in = |def: &Definition| family.defs.iter().any(|own| own.code() == def.code());
    let is_left = |def: &Definition, own: &Definition| {
        let sets = |row: &ClassLine| {
            def.members
                .iter()
                .any(|member| member.sets_same_place(row.members[0]))
        };
        is_in(own)
            && !is_in(def)
            && are_relatives(request, own, def)
            && family.rows.iter().all(sets)
    };
    request
        .defs()
        .windows(2)
        .any(|pair| is_left(&pair[0], &pair[1]) || is_left(&pair[1], &pair[0]))
}
