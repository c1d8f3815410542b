//! Which turn of its loops made a record. That is not stored, but records come in the loops' order.

use td_eval::facts::{LoopFact, Within};
use td_eval::{Evaluation, Origin, Record, Site, Val, Value, View};

/// Each loop variable around the record's def and defms, with its value and the statement in the loop.
/// None unless every loop has a list that is known where it is written.
pub(super) fn loop_values(record: Record) -> Option<Vec<(Value, Val, Site)>> {
    let eval = record.eval();
    let sites = |origin: &Origin| -> Vec<Site> { origin.links().map(|link| link.site).collect() };
    let own = sites(record.origin());
    let siblings: Vec<_> = eval
        .records_of(record.unit())
        .filter(|other| sites(other.origin()) == own)
        .collect();
    let mut turn = siblings.iter().position(|other| other.id == record.id)?;
    let mut turns: usize = 1;
    let mut values = Vec::new();
    for &site in own.iter().rev() {
        for fact in loops_around(eval, site)? {
            let View::List(items @ [_, ..]) = eval.val(fact.list).view() else {
                return None;
            };
            values.push((fact.variable, eval.val(items[turn % items.len()]), site));
            turn /= items.len();
            turns = turns.saturating_mul(items.len());
        }
    }
    (turns == siblings.len()).then_some(values)
}

/// Innermost first.
fn loops_around(eval: &Evaluation, site: Site) -> Option<Vec<LoopFact>> {
    let facts = eval.facts(site.unit);
    let span = td_sema::Statement::around(eval, site)?.code.span;
    let of_calls = facts.calls.iter().map(|call| (call.span, call.within));
    let mut inside = of_calls.chain(facts.values.iter().map(|fact| (fact.span, fact.within)));
    let fact = |within: Within| facts.loops.get(within? as usize).copied();
    let innermost = inside.find(|&(inner, _)| span.contains(inner))?.1;
    Some(std::iter::successors(fact(innermost), |inner| fact(inner.within)).collect())
}
