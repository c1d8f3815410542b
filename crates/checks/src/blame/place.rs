//! Choosing the one place at which a record's problem is shown.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Evaluation, File, Location, Record};
use td_sema::origin::Step;
use td_sema::problem::{Placed, Problem, Spot};
use td_sema::{Analysis, Code, Statement};

use super::contributors::{Tally, route};

/// How many causes of a problem are pointed at.
const CAUSES_SHOWN: usize = 7;
/// Of the records that one `def` makes with one problem, this many are followed to their source.
const MOST_FOLLOWED: usize = 40;
/// If more uses of a template than this have a problem that is written in it, it is shown there.
const MOST_USES: usize = 5;

/// One record's problem, with its places.
pub(super) struct BlamedRecord<'a, Rule> {
    pub record: Record<'a>,
    pub problem: &'a Problem<Rule>,
    /// Where its spot and its causes are written, each with its label.
    pub places: Vec<(Location, &'a str)>,
    /// Where it is shown.
    pub location: Location,
    /// The innermost of its places that the user can edit.
    innermost: Location,
    /// How many more records have it that were not followed.
    pub others: usize,
}

/// Places alike problems. `failing` holds the contributors all of whose records have them.
pub(super) fn cases<'a, Rule>(
    analysis: &Analysis,
    problems: &[(Record<'a>, &'a Problem<Rule>)],
    failing: &Tally,
) -> Vec<BlamedRecord<'a, Rule>> {
    let mut cases = Vec::<BlamedRecord<Rule>>::new();
    let mut followed = FxHashMap::<_, Vec<usize>>::default();
    for &(record, problem) in problems {
        td_eval::checkpoint();
        let spot = &problem.spot.0;
        let of_def = followed
            .entry((
                record.origin().def_site(),
                record.shape_id(),
                spot.def,
                &spot.field,
            ))
            .or_default();
        if of_def.len() == MOST_FOLLOWED {
            cases[of_def[0]].others += 1;
        } else if let Some(case) = place(analysis, record, problem, failing) {
            of_def.push(cases.len());
            cases.push(case);
        }
    }
    let mut uses = FxHashMap::<Location, FxHashSet<Location>>::default();
    for case in &cases {
        uses.entry(case.innermost)
            .or_default()
            .insert(case.location);
    }
    for case in &mut cases {
        if uses[&case.innermost].len() > MOST_USES {
            case.location = case.innermost;
        }
    }
    cases
}

/// Chooses, among the places of a problem in statements that always fail, the one that accounts
/// for the most records. If there is none, it is the first such statement on the way out to the record.
fn place<'a, Rule>(
    analysis: &Analysis,
    record: Record<'a>,
    problem: &'a Problem<Rule>,
    failing: &Tally,
) -> Option<BlamedRecord<'a, Rule>> {
    // In a root that is itself installed, no other place is better.
    let is_installed = |file: File| td_project::is_installed(analysis.db, file);
    let is_editable =
        |place: Location| !is_installed(place.file) || is_installed(analysis.root_file());
    let is_own = |spot: &Spot| spot.def.is_none_or(|def| def == record.def_id());
    let mut places = Vec::new();
    let mut best: Option<(usize, Location)> = None;
    let mut innermost = None;
    let mut way_out = Vec::new();
    let causes = problem.causes.iter().take(CAUSES_SHOWN);
    for (index, (spot, label)) in std::iter::once(&problem.spot).chain(causes).enumerate() {
        let Some(Placed {
            location, in_place, ..
        }) = spot.place(record)
        else {
            continue;
        };
        let in_place = if is_in_dag(spot) && is_editable(in_place) {
            in_place
        } else {
            location
        };
        places.extend([(location, label.as_str()), (in_place, label.as_str())]);
        if !is_own(spot) {
            // A problem that lies in another record is shown there, whatever its causes account for.
            if index == 0 && is_editable(in_place) {
                best = Some((usize::MAX, in_place));
            }
            continue;
        }
        let route = route(record, spot);
        for place in [location, in_place]
            .into_iter()
            .filter(|&place| is_editable(place))
        {
            let statement = statement_at(record.eval(), place);
            let Some(step) = route.iter().position(|(code, _)| {
                statement.is_some_and(|statement| statement.code == code.statement().code)
            }) else {
                continue;
            };
            if index == 0 {
                innermost = Some(place);
                way_out = route[step..].to_vec();
            }
            let count = failing.get(&route[step].1).copied().unwrap_or(0);
            if count > best.map_or(0, |(most, _)| most) {
                best = Some((count, place));
            }
        }
    }
    if way_out.is_empty() {
        way_out = route(record, &Spot::heading());
    }
    way_out.retain(|(code, _)| is_editable(code.location()));
    let outer = way_out
        .iter()
        .find(|(_, contributor)| failing.contains_key(contributor))
        .or(way_out.last());
    let location = best
        .map(|(_, place)| place)
        .or_else(|| Some(heading(outer?.0)))?;
    Some(BlamedRecord {
        record,
        problem,
        places,
        location,
        innermost: innermost.unwrap_or(location),
        others: 0,
    })
}

/// The name of the statement around some code. In a `let`, which has none, it is the code itself.
pub(super) fn heading(code: Code) -> Location {
    let statement = code.statement();
    if statement.syntax.let_items().is_empty() {
        statement.heading().location()
    } else {
        code.location()
    }
}

/// Outside a dag, what stands in a spot's place is only a template handing its argument on.
pub(super) fn is_in_dag(spot: &Spot) -> bool {
    matches!(spot.path.last(), Some(Step::Argument(_) | Step::Operator))
}

pub(super) fn statement_at(eval: &Evaluation, place: Location) -> Option<Statement<'_>> {
    Code::token_at(eval, place.file, place.range.start()).map(Code::statement)
}
