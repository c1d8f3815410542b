//! Selection patterns in full, and the list of those that make or match something.

use serde::Serialize;
use td_eval::Record;
use td_llvm::patterns::{self, Candidate};
use td_sema::words::counted;
use td_sema::{Analysis, Place};

use crate::doc::{Block, marked};

/// How many alternatives of a pattern a hover shows.
const MOST_ALTERNATIVES: usize = 6;

/// One alternative of a pattern, as the prompt lists it.
#[derive(Serialize)]
pub struct PatternRow {
    /// The `Pat`, or the instruction whose pattern it is.
    pub record: String,
    /// Its def, or its outermost defm.
    pub place: Place,
    /// How much it matches, with `AddedComplexity`.
    pub complexity: i64,
    /// What it matches.
    pub input: String,
    /// What it makes.
    pub result: String,
    /// What the processor must satisfy.
    pub predicates: Vec<String>,
    /// The hardware modes that it is for, unless that is all.
    pub modes: Vec<String>,
}

/// The patterns that make an instruction or match a node, in the order in which selection tries them.
pub fn pattern_rows(analysis: &Analysis, def: Record) -> Vec<PatternRow> {
    let row = |candidate: Candidate| {
        let Candidate {
            record,
            input,
            result,
            complexity,
            predicates,
            modes,
        } = candidate;
        let record = analysis.snapshot.by_id(record);
        let place = Place::of(
            analysis.db,
            td_sema::declarations::outermost(record)?.location(),
        );
        Some(PatternRow {
            record: record.name().into_owned(),
            place,
            complexity,
            input,
            result,
            predicates,
            modes,
        })
    };
    patterns::patterns_with(&analysis.snapshot, def)
        .into_iter()
        .filter_map(row)
        .collect()
}

/// A record's pattern with its fragments expanded, its complexity and its predicates.
pub fn pattern_blocks(analysis: &Analysis, record: Record) -> Vec<Block> {
    let all = patterns::alternatives(&analysis.snapshot, record);
    let Some(first) = all.first() else {
        return Vec::new();
    };
    let mut source: Vec<_> = all
        .iter()
        .take(MOST_ALTERNATIVES)
        .map(|alternative| alternative.input.clone())
        .collect();
    if all.len() > MOST_ALTERNATIVES {
        source.push(format!(
            "// and {}",
            counted(all.len() - MOST_ALTERNATIVES, "more alternative")
        ));
    }
    source.push(format!("  -> {}", first.result));
    let mut complexities: Vec<_> = all
        .iter()
        .map(|alternative| alternative.complexity.to_string())
        .collect();
    if complexities
        .iter()
        .all(|complexity| *complexity == complexities[0])
    {
        complexities.truncate(1);
    }
    complexities.truncate(MOST_ALTERNATIVES);
    let mut facts = format!("complexity {}", complexities.join(", "));
    for (lead, names) in [("needs", &first.predicates), ("only in", &first.modes)] {
        if !names.is_empty() {
            facts += &format!("; {lead} `{}`", names.join("`, `"));
        }
    }
    vec![
        Block::Source(source.join("\n")),
        Block::Lines(vec![marked(&facts)]),
    ]
}
