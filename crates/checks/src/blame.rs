//! Where to show a problem of a record: in the innermost class, def, `let` or defm all of whose
//! records have it. So an error in a template is shown once, and an error in one use of a sound
//! template at that use.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::hir::ExprKind;
use td_eval::{ClassId, Evaluation, File, How, Link, Location, Record, RecordId, Site};
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Change, Mend, Placed, Problem, Report, Spot};
use td_sema::words::counted;
use td_sema::{Analysis, Code, OrderedMap, OrderedSet, Statement};
use td_syntax::TextEdit;

use crate::{Finding, Fix, build};

/// How many of the other records that have a problem are pointed at.
const RECORDS_SHOWN: usize = 2;
/// How many causes of a problem are pointed at.
const CAUSES_SHOWN: usize = 7;
/// Of the records that one `def` makes with one problem, this many are followed to their source.
const MOST_FOLLOWED: usize = 40;
/// If more uses of a template than this have a problem that is written in it, it is shown there.
const MOST_USES: usize = 5;

/// How often each contributor has a part in some records.
type Tally = FxHashMap<Contributor, usize>;

/// One record's problem, with its places.
struct Case<'a, Rule> {
    record: Record<'a>,
    problem: &'a Problem<Rule>,
    /// Where its spot and its causes are written, each with its label.
    places: Vec<(Location, &'a str)>,
    /// Where it is shown.
    location: Location,
    /// The innermost of its places that the user can edit.
    innermost: Location,
    /// How many more records have it that were not followed.
    others: usize,
}

/// The findings for the problems of one rule. Each is an error if the root's build would stop at it.
pub(crate) fn findings<Rule: Copy + Eq + Hash>(
    analysis: &Analysis,
    report: &Report<Rule>,
    rule: Rule,
) -> Vec<Finding> {
    findings_where(analysis, report, |problem| problem.rule == rule)
}

/// The same, without the problems that matter only to generators which the build does not run.
pub(crate) fn findings_for_build<Rule: Copy + Eq + Hash>(
    analysis: &Analysis,
    report: &Report<Rule>,
    rule: Rule,
) -> Vec<Finding> {
    let mut known = FxHashMap::default();
    let mut matters = |refused_by: &'static [&'static str]| {
        *known
            .entry(refused_by)
            .or_insert_with(|| refused_by.is_empty() || build::runs_any(analysis, refused_by))
    };
    findings_where(analysis, report, |problem| {
        problem.rule == rule && matters(problem.refused_by)
    })
}

/// The findings for the problems that `is_wanted` picks.
pub(crate) fn findings_where<Rule>(
    analysis: &Analysis,
    report: &Report<Rule>,
    mut is_wanted: impl FnMut(&Problem<Rule>) -> bool,
) -> Vec<Finding> {
    let eval = &*analysis.snapshot;
    let mut alike = OrderedMap::<_, Vec<_>>::default();
    for (record, problem) in report
        .problems
        .iter()
        .filter(|(_, problem)| is_wanted(problem))
    {
        alike
            .entry(&problem.name)
            .or_default()
            .push((eval.by_id(*record), problem));
    }
    if alike.is_empty() {
        return Vec::new();
    }
    let defs = alike
        .values()
        .flatten()
        .map(|(record, _)| record.origin().def_site())
        .collect();
    // A class that an op uses as a value is a record of the op's statement too, and cannot have the op's problem.
    let has_instance = alike
        .values()
        .flatten()
        .any(|(record, _)| record.is_instance());
    let checked: OrderedSet<_> = report
        .checked
        .iter()
        .copied()
        .filter(|&id| has_instance || !eval.by_id(id).is_instance())
        .collect();
    let all = tally(eval, &Vec::from_iter(checked), &defs);
    let mut by_location = OrderedMap::<Location, Vec<Case<Rule>>>::default();
    for problems in alike.values() {
        let mut ids: Vec<_> = problems.iter().map(|(record, _)| record.id).collect();
        ids.dedup();
        let mut failing = tally(eval, &ids, &defs);
        failing.retain(|contributor, count| all.get(contributor).is_none_or(|all| all <= count));
        for case in cases(analysis, problems, &failing) {
            let known = by_location.entry(case.location).or_default();
            if known
                .first()
                .is_none_or(|first| first.problem.name == case.problem.name)
            {
                known.push(case);
            }
        }
    }
    by_location
        .values()
        .map(|cases| describe(analysis, cases))
        .collect()
}

/// Places alike problems. `failing` holds the contributors all of whose records have them.
fn cases<'a, Rule>(
    analysis: &Analysis,
    problems: &[(Record<'a>, &'a Problem<Rule>)],
    failing: &Tally,
) -> Vec<Case<'a, Rule>> {
    let mut cases = Vec::<Case<Rule>>::new();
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
    for case in cases
        .iter_mut()
        .filter(|case| uses[&case.innermost].len() > MOST_USES)
    {
        case.location = case.innermost;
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
) -> Option<Case<'a, Rule>> {
    // In a root that is itself installed, no other place is better.
    let is_installed = |file: File| td_project::is_installed(analysis.db, file);
    let is_editable =
        |place: Location| !is_installed(place.file) || is_installed(analysis.root_file());
    let is_own = |spot: &Spot| spot.def.is_none_or(|def| def == record.def_id());
    let mut places = Vec::new();
    let mut best: Option<(usize, Location)> = None;
    let mut innermost = None;
    let mut way_out = Vec::new();
    for (index, (spot, label)) in [&problem.spot]
        .into_iter()
        .chain(problem.causes.iter().take(CAUSES_SHOWN))
        .enumerate()
    {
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
        if index == 0 && !is_own(spot) && is_editable(in_place) {
            best = Some((usize::MAX, in_place));
        }
        if !is_own(spot) {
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
    Some(Case {
        record,
        problem,
        places,
        location,
        innermost: innermost.unwrap_or(location),
        others: 0,
    })
}

fn describe<Rule>(analysis: &Analysis, cases: &[Case<Rule>]) -> Finding {
    let first = &cases[0];
    let eval = first.record.eval();
    let others: FxHashSet<_> = cases
        .iter()
        .map(|case| case.record.id)
        .filter(|&id| id != first.record.id)
        .collect();
    let mut message = first.problem.message.clone();
    let more = others.len() + cases.iter().map(|case| case.others).sum::<usize>();
    if more > 0 {
        message += &format!(" (and in {})", counted(more, "more record"));
    }
    let mut finding = Finding::new(first.location, message);
    finding.is_refused = build::runs_any(analysis, first.problem.refused_by);
    if first.problem.is_minor {
        finding.make_minor();
    }
    for &(place, label) in &first.places {
        if place.file != first.location.file || !place.range.contains_range(first.location.range) {
            finding.relate(place, label);
        }
    }
    let defms = first
        .record
        .origin()
        .outwards()
        .filter(|link| link.link != Link::Def)
        .map(|link| link.site);
    let records = cases
        .iter()
        .take(1 + RECORDS_SHOWN)
        .map(|case| (case.record, case.record.origin().site));
    for (record, site) in defms.map(|site| (first.record, site)).chain(records) {
        let is_elsewhere = |code: &Code| {
            statement_at(eval, first.location).is_none_or(|own| own.code != code.statement().code)
        };
        if let Some(code) = Code::at(eval, site).filter(is_elsewhere) {
            let label = record.name_value().map_or_else(
                || "used here".to_owned(),
                |name| format!("in `{}`", eval.text(name)),
            );
            finding.relate(heading(code), label);
        }
    }
    for mend in &first.problem.mends {
        let suits_all = cases
            .iter()
            .all(|case| case.problem.mends.iter().any(|own| own.title == mend.title));
        if let Some((location, text)) = edit(analysis, first, mend).filter(|_| suits_all) {
            let needs = match &mend.change {
                Change::AddArgument(_, name) => Some(name.clone()),
                _ => None,
            };
            finding.fixes.push(Fix {
                title: mend.title.clone(),
                location,
                text: Some(text),
                needs,
            });
        }
    }
    finding
}

/// The replacement that a mend stands for, if it is in the statement that is blamed. There it harms no sound record.
fn edit<Rule>(analysis: &Analysis, case: &Case<Rule>, mend: &Mend) -> Option<(Location, String)> {
    if let Change::AddArgument(class, name) = &mend.change {
        return add_to_list(
            analysis,
            statement_at(case.record.eval(), case.location)?,
            class,
            name,
        );
    }
    let placed = mend
        .spot
        .place(case.record)
        .filter(|placed| placed.is_exact)?;
    let contributor =
        |place: Location| Some(Contributor::of(statement_at(case.record.eval(), place)?));
    let mut near = [placed.in_place, placed.location]
        .into_iter()
        .filter(|&place| contributor(place) == contributor(case.location));
    match &mend.change {
        Change::Replace(old, new) => Some((
            near.find(|&place| analysis.text_at(place) == old)?,
            new.clone(),
        )),
        Change::Wrap(before, after) => {
            // Inside a dag, wrapping what a variable stands for would change its other uses too.
            let place = near
                .next()
                .filter(|&place| place == placed.in_place || !is_in_dag(&mend.spot))?;
            Some((place, format!("{before}{}{after}", analysis.text_at(place))))
        }
        Change::AddArgument(..) => None,
    }
}

/// The replacement that adds `name` to the list of `class` which a statement gives one of its parents.
fn add_to_list(
    analysis: &Analysis,
    statement: Statement,
    class: &str,
    name: &str,
) -> Option<(Location, String)> {
    let wanted = format!("list<{class}>");
    let (call, position) = statement.parents().find_map(|call| {
        let mut params = call.callee()?.params.iter();
        Some((
            call,
            params.position(|param| statement.code.eval.type_name(param.ty) == wanted)?,
        ))
    })?;
    let Some(given) = call.given()[position] else {
        if call.positional().count() != position || call.arguments().count() != position {
            return None;
        }
        let mut edit = TextEdit::default();
        call.append(&mut edit, &[format!("[{name}]")]);
        let added = edit.replacements().first()?;
        return Some((
            Location {
                range: added.range,
                ..call.code.location()
            },
            added.text.clone(),
        ));
    };
    let list = given
        .descendants()
        .find(|expr| matches!(expr.syntax.kind, ExprKind::List(..)));
    Some(match (list, list.and_then(|list| list.children().last())) {
        (_, Some(last)) => (
            last.code.location(),
            format!("{}, {name}", analysis.text_at(last.code.location())),
        ),
        (Some(empty), None) => (empty.code.first().location(), format!("[{name}")),
        (None, None) => (
            given.code.location(),
            format!("{} # [{name}]", analysis.text_at(given.code.location())),
        ),
    })
}

/// Outside a dag, what stands in a spot's place is only a template handing its argument on.
fn is_in_dag(spot: &Spot) -> bool {
    matches!(spot.path.last(), Some(Step::Argument(_) | Step::Operator))
}

fn statement_at(eval: &Evaluation, place: Location) -> Option<Statement<'_>> {
    Code::token_at(eval, place.file, place.range.start()).map(Code::statement)
}

/// The code through which a spot's field reaches the record, from the innermost out.
fn route<'a>(record: Record<'a>, spot: &Spot) -> Vec<(Code<'a>, Contributor)> {
    let eval = record.eval();
    let declared = spot.aspect == Aspect::Declaration;
    let mut route = Vec::new();
    let history = eval
        .name(&spot.field)
        .map(|field| record.history(field))
        .unwrap_or_default();
    if let Some(last) = history
        .iter()
        .rfind(|step| !declared || step.how == How::Declaration)
    {
        let start = last.value.filter(|_| !declared).unwrap_or(last.name);
        for code in [start]
            .iter()
            .chain(last.through.iter().rev())
            .filter_map(|&site| Code::at(eval, site))
        {
            route.push((code, Contributor::of(code.statement())));
        }
    }
    for (link, chain) in record.origin().outwards().zip(chains(record)) {
        if let Some(code) = Code::at(eval, link.site) {
            route.push((
                if link.link == Link::Inherited {
                    code
                } else {
                    code.statement().code
                },
                chain,
            ));
        }
    }
    route
}

/// The name of the statement around some code. In a `let`, which has none, it is the code itself.
fn heading(code: Code) -> Location {
    let statement = code.statement();
    if statement.syntax.let_items().is_empty() {
        statement.heading().location()
    } else {
        code.location()
    }
}

/// Something that has a part in making records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Contributor {
    Class(ClassId),
    Statement(Site),
    /// A digest of a def and some defms outwards from it. The other defs of those defms have no part in it.
    Chain(u64),
}

impl Contributor {
    fn of(statement: Statement) -> Contributor {
        let class = statement
            .is_class()
            .then(|| statement.code.eval.class(statement.heading().text()))
            .flatten();
        class.map_or(Contributor::Statement(statement.code.site()), |class| {
            Contributor::Class(class.id())
        })
    }
}

/// One for each link of the record's origin, from its def outwards.
fn chains(record: Record) -> impl Iterator<Item = Contributor> {
    record.origin().outwards().scan(0, |digest, link| {
        *digest = td_eval::digest(&(*digest, link.site));
        Some(Contributor::Chain(*digest))
    })
}

/// Counts the contributors of some records. Chains are counted only if they start at one of `defs`.
fn tally(eval: &Evaluation, records: &[RecordId], defs: &FxHashSet<Site>) -> Tally {
    let mut tally = FxHashMap::default();
    let mut links = FxHashMap::<Site, usize>::default();
    let mut shapes = FxHashMap::default();
    for record in records.iter().map(|&id| eval.by_id(id)) {
        td_eval::checkpoint();
        for link in record.origin().links() {
            *links.entry(link.site).or_default() += 1;
        }
        if defs.contains(&record.origin().def_site()) {
            for chain in chains(record) {
                *tally.entry(chain).or_default() += 1;
            }
        }
        shapes.entry(record.shape_id()).or_insert((record, 0)).1 += 1;
    }
    for (record, count) in shapes.into_values() {
        for class in record.ancestors() {
            *tally.entry(Contributor::Class(class)).or_default() += count;
        }
    }
    for (site, count) in links {
        td_eval::checkpoint();
        for (unit, stmt) in eval.enclosing(site) {
            *tally
                .entry(Contributor::Statement(unit.site(stmt.span)))
                .or_default() += count;
        }
    }
    tally
}
