//! What a hover says of a selection pattern: the type of a node, and the pattern in full.

use td_eval::{Location, Record};
use td_llvm::patterns::{self, TypedNode};
use td_sema::words::{counted, some_of};
use td_sema::{Analysis, Code, OrderedMap, Statement};

use crate::doc::{Block, Inline, Line, marked, text};

/// How many of the records that a statement makes are looked at, spread over all of them.
const RECORDS_SAMPLED: usize = 24;
/// How many different types of a node are listed, and how many records are named for each.
const MOST_TYPES: usize = 8;
const NAMES_SHOWN: usize = 2;

/// The records with a pattern that a statement has a part in.
fn records_of(statement: Statement<'_>) -> Vec<Record<'_>> {
    let mut records = statement.affected_records();
    records.retain(|&record| patterns::has_pattern(record));
    records
}

/// The type of the node or name at a token of a dag, and what fixed it. In a template, each type that it takes.
pub(super) fn types_at(analysis: &Analysis, token: Code) -> Block {
    if token
        .expressions_around()
        .all(|outer| outer.dag_parts().len() == 0)
    {
        return Block::Lines(Vec::new());
    }
    let here = token.location();
    let is_here = |place: Location| {
        place.file == here.file && place.range.contains_range(token.letters().range)
    };
    let records = records_of(token.statement());
    let mut by_types = OrderedMap::<String, (TypedNode, Vec<Record>)>::default();
    for &record in records
        .iter()
        .step_by(records.len().div_ceil(RECORDS_SAMPLED).max(1))
    {
        td_eval::checkpoint();
        for node in patterns::typed_nodes(&analysis.snapshot, record) {
            let mut places = node
                .spots
                .iter()
                .filter_map(|spot| spot.place(record))
                .filter(|placed| placed.is_exact);
            if places.any(|placed| is_here(placed.in_place) || is_here(placed.location)) {
                let (_, users) = by_types
                    .entry(node.types.clone())
                    .or_insert((node, Vec::new()));
                users.push(record);
            }
        }
    }
    let mut lines = Vec::new();
    for (node, users) in by_types.values().take(MOST_TYPES) {
        let mut line = marked(&format!("{} is {}", node.subject, node.types));
        for (index, (reason, spot)) in node.reasons.iter().enumerate() {
            line.extend(marked(&format!(
                "{} {reason}",
                if index == 0 { ", because of" } else { " and" }
            )));
            if let Some(placed) = spot.place(users[0]).filter(|placed| {
                token
                    .statement()
                    .code
                    .range()
                    .intersect(placed.location.range)
                    .is_none()
                    || placed.location.file != here.file
            }) {
                line.extend([text(" ("), Inline::Place(placed.location), text(")")]);
            }
        }
        if by_types.len() > 1 {
            line.extend(users_of(users));
        }
        lines.push(line);
    }
    if by_types.len() > MOST_TYPES {
        lines.push(vec![text(format!(
            "and {}",
            counted(by_types.len() - MOST_TYPES, "more type")
        ))]);
    }
    if records.len() > RECORDS_SAMPLED && !lines.is_empty() {
        lines.push(vec![text(format!(
            "from a sample of its {}",
            counted(records.len(), "pattern")
        ))]);
    }
    Block::Lines(lines)
}

/// "; in `ADDW`, `SUBW`", or for nameless records the place of the first one's defm.
fn users_of(users: &[Record]) -> Line {
    let mut names: Vec<_> = users
        .iter()
        .filter(|user| user.name_value().is_some())
        .map(|user| format!("`{}`", td_diff::called(*user)))
        .collect();
    names.dedup();
    if !names.is_empty() {
        return marked(&format!("; in {}", some_of(&names, NAMES_SHOWN)));
    }
    td_sema::declarations::outermost(users[0])
        .map(|name| vec![text("; for "), super::place(name)])
        .unwrap_or_default()
}

/// The first pattern that a statement makes, in full.
pub(super) fn of_statement(analysis: &Analysis, statement: Statement) -> Vec<Block> {
    let records = records_of(statement);
    let in_full = |&record: &Record| {
        Some(crate::backend::pattern_blocks(analysis, record)).filter(|blocks| !blocks.is_empty())
    };
    let mut blocks = records
        .iter()
        .take(RECORDS_SAMPLED)
        .find_map(in_full)
        .unwrap_or_default();
    if records.len() > 1 && !blocks.is_empty() {
        blocks.push(Block::Lines(vec![vec![text(format!(
            "the first of {}",
            counted(records.len(), "pattern")
        ))]]));
    }
    blocks
}
