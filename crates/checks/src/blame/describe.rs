//! One finding for all the cases that are shown at one place.

use rustc_hash::FxHashSet;
use td_eval::Link;
use td_sema::words::counted;
use td_sema::{Analysis, Code};

use super::fixes;
use super::place::{BlamedRecord, heading, statement_at};
use crate::{Finding, build};

/// How many of the other records that have a problem are pointed at.
const RECORDS_SHOWN: usize = 2;

pub(super) fn describe<Rule>(analysis: &Analysis, cases: &[BlamedRecord<Rule>]) -> Finding {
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
    finding.fixes = fixes::for_all(analysis, cases);
    finding
}
