//! Where to show a slip in an instruction's operands: at the innermost class, def, `let` or defm all
//! of whose instructions have it. So a slip in a template is shown once, and a slip in one use of
//! a sound template at that use.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use td_eval::hir::{Span, Stmt, StmtKind};
use td_eval::{
    Assigned, Evaluation, How, Interrupted, Location, Origin, Record, RecordId, Site, Unit, Value, spelling,
};
use td_isa::operands::{OPERAND_LISTS, Place, Review, Slip, names_in, operands_of, review};
use td_syntax::{SyntaxKind, TextRange, TextSize};

use super::{Finding, Findings};
use crate::Analysis;
use crate::source::statement_at;

/// One slip, with the instructions that have it for the same reason.
pub(super) struct Blamed<'a> {
    pub slip: Slip,
    pub location: Location,
    /// Where the name is written, if that was found.
    pub mention: Option<Mention>,
    pub records: Vec<Record<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mention {
    /// Without the `$`.
    pub name: Location,
    /// The word before it, in `Class:$name`.
    pub class: Option<Location>,
}

impl Mention {
    pub fn whole(self) -> Location {
        Location { range: self.class.map_or(self.name.range, |class| class.range.cover(self.name.range)), ..self.name }
    }
}

impl Blamed<'_> {
    /// "`ADD`", or "`ADD` (and 3 more)".
    pub fn subject(&self) -> String {
        let more: String = format!(" (and {} more)", self.records.len() - 1);
        format!("`{}`{}", self.records[0].name(), if self.records.len() > 1 { &more } else { "" })
    }

    /// Whether `place` is in the statement that is blamed, so that a change there harms no sound instruction.
    pub fn is_near(&self, place: Location) -> bool {
        let session: &Evaluation = self.records[0].session();
        let maker = |Location { file, range }: Location| -> Option<Maker> {
            let unit: &Unit = session.unit_at(file, range.start())?;
            Maker::at(session, unit.site(unit.statement.token_at(range.start() - unit.offset)?))
        };
        maker(place) == maker(self.location)
    }

    /// Adds where the name is used, and the first instructions.
    pub fn with_uses(&self, finding: Finding) -> Finding {
        let finding: Finding = finding.related(self.mention.map(Mention::whole), "the name is written here");
        self.records.iter().take(4).fold(finding, |finding, record| {
            let place: Option<Location> = record.session().locate(record.origin().site);
            finding.related(place, format!("in `{}`", record.name()))
        })
    }

    /// "it has `$a`, `$b`"
    pub fn operands(&self) -> String {
        let names: Vec<String> = operands_of(self.records[0]).iter().map(|it| format!("`${}`", it.name)).collect();
        if names.is_empty() { "it has no operands".to_owned() } else { format!("it has {}", names.join(", ")) }
    }

    /// The operand that the name is a misspelling of.
    pub fn meant(&self) -> Option<String> {
        let names: Vec<Cow<str>> = operands_of(self.records[0]).into_iter().map(|operand| operand.name).collect();
        spelling::closest(&self.slip.name, names.iter().map(|name| (name.as_bytes(), name))).map(Cow::to_string)
    }
}

/// The review of the patterns, which two lints read.
struct Patterns(Review);

/// The findings for the `wanted` slips in one place of all instructions.
pub(super) fn report(
    a: &Analysis,
    place: Place,
    wanted: fn(&Slip) -> bool,
    describe: impl Fn(&Blamed) -> Option<Finding>,
) -> Findings {
    let session: &Evaluation = a.session;
    let blamed: Vec<Blamed> = if place == Place::Pattern {
        let patterns: Arc<Patterns> = a.cache.per_pass(session, || review(session, place).map(Patterns))?;
        blame(session, place, &patterns.0, wanted)?
    } else {
        blame(session, place, &review(session, place)?, wanted)?
    };
    Ok(blamed.iter().filter_map(describe).collect())
}

fn blame<'a>(
    session: &'a Evaluation,
    place: Place,
    review: &Review,
    wanted: fn(&Slip) -> bool,
) -> Result<Vec<Blamed<'a>>, Interrupted> {
    let slips = review.slips.iter().filter(|(_, slip)| wanted(slip));
    let mut by_name: FxHashMap<&str, Vec<RecordId>> = FxHashMap::default();
    slips.clone().for_each(|(record, slip)| by_name.entry(&slip.name).or_default().push(*record));
    let all: Tally = tally(session, if by_name.is_empty() { &[] } else { &review.checked })?;
    let failing = by_name.into_iter().map(|(name, records)| Ok((name, tally(session, &records)?)));
    let failing: FxHashMap<&str, Tally> = failing.collect::<Result<_, Interrupted>>()?;
    let mut blamed: Vec<Blamed> = Vec::new();
    let mut known: FxHashMap<Location, usize> = FxHashMap::default();
    for (record, slip) in slips {
        session.check_interrupt()?;
        let record: Record = session.by_id(*record);
        let always_fails = |maker: Maker| -> bool { failing[&*slip.name].get(&maker) >= all.get(&maker) };
        let Some((location, mention)) = culprit(record, place, &slip.name, always_fails) else { continue };
        let index: usize = *known.entry(location).or_insert(blamed.len());
        match blamed.get_mut(index) {
            Some(earlier) if earlier.slip.name == slip.name => earlier.records.push(record),
            Some(_) => {}
            None => blamed.push(Blamed { slip: slip.clone(), location, mention, records: vec![record] }),
        }
    }
    Ok(blamed)
}

fn culprit(
    record: Record,
    place: Place,
    name: &str,
    always_fails: impl Fn(Maker) -> bool,
) -> Option<(Location, Option<Mention>)> {
    let session: &Evaluation = record.session();
    let route: Vec<Site> =
        if place == Place::Encoding { route(record, name, true) } else { route(record, place.field(), false) };
    let spelling: Spelling = if place == Place::Pattern { Spelling::Pattern } else { Spelling::Text };
    let written: Option<(usize, Mention)> = match place {
        Place::Encoding => session.locate(*route.first()?).map(|name| (0, Mention { name, class: None })),
        _ => route.iter().enumerate().find_map(|(step, &site)| Some((step, find(session, site, name, spelling)?))),
    };
    let first: usize = written.map_or(0, |(step, _)| step);
    let chains: Vec<Maker> = chains(record).collect();
    let maker = |step: usize| -> Option<Maker> {
        (step + chains.len())
            .checked_sub(route.len())
            .map(|link| chains[link])
            .or_else(|| Maker::at(session, route[step]))
    };
    let is_culprit = |&step: &usize| -> bool { maker(step).is_some_and(&always_fails) };
    let step: usize = (first..route.len()).find(is_culprit).unwrap_or(route.len() - 1);
    let here: Option<Location> = written.filter(|_| step == first).map(|(_, mention)| mention.whole());
    Some((here.or_else(|| heading(session, route[step]))?, written.map(|(_, mention)| mention)))
}

/// Where an operand is declared.
pub(super) fn declaration(record: Record, list: &str, name: &str) -> Option<Mention> {
    let spelling: Spelling = Spelling::List(if list == OPERAND_LISTS[0] { "outs" } else { "ins" });
    route(record, list, false).into_iter().find_map(|site| find(record.session(), site, name, spelling))
}

/// The sites through which a field's value, or else its declaration, reaches the record, from the innermost out.
fn route(record: Record, field: &str, declared: bool) -> Vec<Site> {
    let session: &Evaluation = record.session();
    let history: Vec<Assigned> = session.name(field).map(|field| record.history(field)).unwrap_or_default();
    let last: Option<&Assigned> = history.iter().rfind(|step| !declared || step.how == How::Declaration);
    let start: Option<Site> = last.map(|last| last.value.filter(|_| !declared).unwrap_or(last.name));
    let through = last.into_iter().flat_map(|last| last.through.iter().rev().copied());
    let links: Vec<&Origin> = record.origin().links().collect();
    let statements = links.into_iter().rev().filter_map(|link| {
        let (unit, stmt): (&Unit, &Stmt) = statement_at(session, link.site)?;
        Some(if link.link == td_eval::Link::Inherited { link.site } else { unit.site(stmt.span) })
    });
    start.into_iter().chain(through).chain(statements).collect()
}

/// The name of the statement around a site, or its keyword.
fn heading(session: &Evaluation, site: Site) -> Option<Location> {
    let (unit, stmt): (&Unit, &Stmt) = statement_at(session, site)?;
    Some(unit.locate(match &stmt.kind {
        StmtKind::Def(def) | StmtKind::Defm(def) => {
            def.name.as_ref().map_or(Span::token(stmt.span.start), |name| name.span)
        }
        _ => stmt.name().unwrap_or(site.span),
    }))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    /// In a string.
    Text,
    /// In a dag that is no operand list.
    Pattern,
    /// In a dag with this operator.
    List(&'static str),
}

fn find(session: &Evaluation, site: Site, name: &str, spelling: Spelling) -> Option<Mention> {
    let (whole, source): (Location, &str) = (session.locate(site)?, session.source(site));
    let place = |range: TextRange| -> Location { Location { range: range + whole.range.start(), ..whole } };
    let named = |start: TextSize| -> Location { place(TextRange::at(start, TextSize::of(name))) };
    let tokens: Vec<td_syntax::Token> = td_syntax::tokens(source).filter(|token| !token.kind.is_trivia()).collect();
    let word = |index: usize| -> &str { tokens.get(index).map_or("", |token| &source[token.range]) };
    let mut open: Vec<Spelling> = vec![Spelling::Pattern];
    for (index, token) in tokens.iter().enumerate() {
        match (token.kind, word(index)) {
            (_, "(") => {
                let list: Option<&str> = ["ins", "outs"].into_iter().find(|&list| list == word(index + 1));
                open.push(list.map_or(*open.last()?, Spelling::List));
            }
            (_, ")") => _ = open.pop(),
            (SyntaxKind::DagName, text) if text[1..] == *name && open.last() == Some(&spelling) => {
                let class =
                    index.checked_sub(2).filter(|&at| tokens[at].kind == SyntaxKind::Ident && word(at + 1) == ":");
                let class: Option<Location> = class.map(|at| place(tokens[at].range));
                return Some(Mention { name: named(token.range.start() + TextSize::new(1)), class });
            }
            (SyntaxKind::String | SyntaxKind::Code, text) if spelling == Spelling::Text => {
                if let Some((offset, _)) = names_in(text).find(|found| found.1 == name) {
                    return Some(Mention {
                        name: named(token.range.start() + TextSize::new(offset as u32)),
                        class: None,
                    });
                }
            }
            _ => {}
        }
    }
    None
}

/// Something that has a part in making instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Maker {
    Class(Value),
    Statement(Site),
    /// A digest of a def and some defms outwards from it. The other defs of those defms have no part in it.
    Chain(u64),
}

/// One for each link of the record's origin, from its def outwards.
fn chains(record: Record) -> impl Iterator<Item = Maker> {
    let sites: Vec<Site> = record.origin().links().map(|link| link.site).collect();
    sites.into_iter().rev().scan(0, |digest: &mut u64, site: Site| {
        *digest = foldhash::quality::FixedState::default().hash_one((*digest, site));
        Some(Maker::Chain(*digest))
    })
}

impl Maker {
    fn at(session: &Evaluation, site: Site) -> Option<Maker> {
        let (unit, stmt): (&Unit, &Stmt) = statement_at(session, site)?;
        let class: Option<td_eval::facts::Template> = session.template_of(unit.id).filter(|it| !it.is_multiclass);
        Some(class.map_or(Maker::Statement(unit.site(stmt.span)), |class| Maker::Class(class.name)))
    }
}

/// How often each maker has a part in some instructions.
type Tally = FxHashMap<Maker, usize>;

fn tally(session: &Evaluation, records: &[RecordId]) -> Result<Tally, Interrupted> {
    let mut tally: Tally = Tally::default();
    let mut links: FxHashMap<Site, usize> = FxHashMap::default();
    let mut parents: FxHashMap<usize, (Record, usize)> = FxHashMap::default();
    for record in records.iter().map(|&id| session.by_id(id)) {
        session.check_interrupt()?;
        record.origin().links().for_each(|link| *links.entry(link.site).or_default() += 1);
        chains(record).for_each(|chain| *tally.entry(chain).or_default() += 1);
        parents.entry(record.shape_id()).or_insert((record, 0)).1 += 1;
    }
    for (record, count) in parents.into_values() {
        record.ancestors().for_each(|class| *tally.entry(Maker::Class(class)).or_default() += count);
    }
    for (site, count) in links {
        session.check_interrupt()?;
        for (unit, stmt) in super::scope::enclosing(session, site) {
            *tally.entry(Maker::Statement(unit.site(stmt.span))).or_default() += count;
        }
    }
    Ok(tally)
}
