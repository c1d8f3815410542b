//! What has a part in making a record, and how many of some records each has a part in.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{ClassId, Evaluation, How, Link, Record, RecordId, Site};
use td_sema::problem::{Aspect, Spot};
use td_sema::{Code, Statement};

/// How often each contributor has a part in some records.
pub(super) type Tally = FxHashMap<Contributor, usize>;

/// Something that has a part in making records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Contributor {
    Class(ClassId),
    Statement(Site),
    /// A digest of a def and some defms outwards from it. The other defs of those defms have no part in it.
    Chain(u64),
}

impl Contributor {
    pub fn of(statement: Statement) -> Contributor {
        if let Some(class) = statement.class() {
            return Contributor::Class(class.id());
        }
        Contributor::Statement(statement.code.site())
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
pub(super) fn tally(eval: &Evaluation, records: &[RecordId], defs: &FxHashSet<Site>) -> Tally {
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

/// The code through which a spot's field reaches the record, from the innermost out.
pub(super) fn route<'a>(record: Record<'a>, spot: &Spot) -> Vec<(Code<'a>, Contributor)> {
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
            let code = if link.link == Link::Inherited {
                code
            } else {
                code.statement().code
            };
            route.push((code, chain));
        }
    }
    route
}
