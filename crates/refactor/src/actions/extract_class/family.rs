//! The defs that are one family with that at the cursor: alike in name and in values.

use td_sema::Definition;
use td_syntax::TextEdit;
use td_syntax::text::{are_akin, differ_only_in_numbers};

use super::extraction::{Differences, Extraction, Row};
use crate::request::Request;

/// In a generated file of thousands of alike defs, only this many of the nearest are looked at, so that listing stays instant.
const NEAREST: usize = 48;
/// With how many others a def may share a class, if it is offered one with only the closest.
const MOST_AROUND_A_PAIR: usize = 3;

/// How many lines a class that is not plain must save, since a pasted text is harder to read than the one it stands for.
const LINES_FOR_A_PASTE: isize = 4;
/// From this many defs on, one that alone needs an argument is not of the family.
const DEFS_FOR_AN_OUTLIER: usize = 5;

/// The extraction for the def at this position in the file. None unless its result is shorter and clearer.
pub(super) fn around<'r, 'a>(request: &'r Request<'a>, at: usize) -> Option<Extraction<'r, 'a>> {
    let model = &request.defs()[at];
    if model.statement.record_name().is_none()
        || (model.members.is_empty() && model.parents.len() < 2)
    {
        return None;
    }
    let mut relatives: Vec<_> = request
        .defs()
        .iter()
        .enumerate()
        .filter(|&(position, def)| {
            position != at
                && super::are_siblings(request, model, def)
                && are_akin(name(model), name(def))
        })
        .collect();
    relatives.sort_by_key(|&(position, _)| position.abs_diff(at));
    relatives.truncate(NEAREST);
    // Each is tried alone with the model, and the most alike join first.
    let mut pairs: Vec<_> = relatives
        .into_iter()
        .filter_map(|(_, def)| Some((joined(&[model], def)?, def)))
        .collect();
    pairs.sort_by_cached_key(|(pair, def)| {
        (
            !differ_only_in_numbers(name(model), name(def)),
            std::cmp::Reverse(pair.shared_lines()),
            pair.arguments.all.len(),
        )
    });
    let relatives_in_all = pairs.len();
    let mut pairs = pairs.into_iter();
    let (mut family, _) = pairs.next()?;
    for (_, def) in pairs {
        let Some(larger) = joined(&family.defs, def) else {
            continue;
        };
        // A def with another name must not take a line from the class, nor any def from one that says it all.
        let fits = larger.shared_lines() == family.shared_lines();
        let is_closest = family
            .defs
            .iter()
            .all(|own| differ_only_in_numbers(name(own), name(def)));
        let is_better =
            larger.saving() > family.saving() || (is_worth_it(&larger) && !is_worth_it(&family));
        if (fits || (is_closest && family.most_left() > 0)) && is_better {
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
    let is_slight = family.defs.len() == 2
        || (family.defs.len() == 3 && family.casts() > 0)
        || !family.is_of_operands();
    // A class for two of a larger family would only be in the way of one for all.
    let is_part = (family.defs.len() == 2 && relatives_in_all > MOST_AROUND_A_PAIR)
        || (is_slight && leaves_a_neighbour(request, &family));
    (is_worth_it(&family) && !is_part).then_some(family)
}

/// Whether a relative right beside one of the defs would still spell out the fields of the class.
fn leaves_a_neighbour(request: &Request, family: &Extraction) -> bool {
    let is_in = |def: &Definition| family.defs.iter().any(|own| own.code() == def.code());
    let is_left = |def: &Definition, own: &Definition| {
        let sets = |row: &Row| {
            def.members
                .iter()
                .any(|member| member.sets_same_place(row.members[0]))
        };
        is_in(own)
            && !is_in(def)
            && super::are_siblings(request, own, def)
            && are_akin(name(own), name(def))
            && family.rows.iter().all(sets)
    };
    request
        .defs()
        .windows(2)
        .any(|pair| is_left(&pair[0], &pair[1]) || is_left(&pair[1], &pair[0]))
}

/// The position of the def for whose sake alone the class has one of its arguments.
fn outlier(family: &Extraction) -> Option<usize> {
    if family.defs.len() < DEFS_FOR_AN_OUTLIER {
        return None;
    }
    let required = family
        .arguments
        .all
        .iter()
        .filter(|own| own.default.is_none());
    required.map(|own| &own.hole.values).find_map(|values| {
        let count = |value: &String| values.iter().filter(|&other| other == value).count();
        let odd = values.iter().position(|value| count(value) == 1)?;
        values
            .iter()
            .any(|value| count(value) == values.len() - 1)
            .then_some(odd)
    })
}

/// Whether the edit, once it is laid out, gives what a reviewer would rather read than the defs.
pub(super) fn reads_better(request: &Request, family: &Extraction, edit: &TextEdit) -> bool {
    let layout = &request.layout;
    let fitted = layout.fitted(edit);
    let mut lines = fitted
        .replacements()
        .iter()
        .flat_map(|each| each.text.lines());
    let is_torn = lines.any(|line| line.ends_with('#') && line.contains("}]"));
    // A comment that one def has on a line would lose that line.
    let strands_comment = family.rows.iter().any(|row| {
        let above = |member: &&td_sema::Member| layout.comments_of(member.code.range())[0];
        row.members
            .iter()
            .any(|member| above(member) != above(&row.members[0]))
    });
    let pays = if family.is_plain() {
        request.is_no_longer(edit, family.defs.iter().copied())
    } else {
        request.lines_saved(edit) >= LINES_FOR_A_PASTE
    };
    pays && !is_torn && !strands_comment
}

fn name<'a>(def: &Definition<'a>) -> &'a str {
    def.statement.heading().text()
}

fn is_worth_it(family: &Extraction) -> bool {
    // Two defs may share some lines by chance.
    let is_chance = matches!(family.defs[..], [first, second] if family.most_left() > 0 && !differ_only_in_numbers(name(first), name(second)));
    family.is_shorter() && family.is_clearer() && !is_chance
}

fn joined<'r, 'a>(
    defs: &[&'r Definition<'a>],
    new: &'r Definition<'a>,
) -> Option<Extraction<'r, 'a>> {
    let mut defs = [defs, &[new]].concat();
    defs.sort_by_key(|def| def.code().range().start());
    Extraction::of(defs, Differences::Evident).filter(Extraction::is_what_the_defs_are)
}
