//! What a processor or a feature brings with it, and who has a feature.

use serde::Serialize;
use td_eval::{Record, RecordId};
use td_llvm::features::{FEATURE, Features, PROCESSOR, typed_name};
use td_sema::Analysis;
use td_sema::words::counted;

use crate::doc::{Block, marked};
use crate::render;

/// How many names of a list a hover shows.
const MOST_NAMES: usize = 40;

/// A feature that a processor or another feature has.
#[derive(Serialize)]
pub struct FeatureRow {
    /// As users type it.
    pub name: String,
    /// Its def.
    pub record: String,
    /// The feature that brings it, unless it is listed itself.
    pub implied_by: Option<String>,
    /// It comes only through `TuneFeatures`.
    pub is_tuning: bool,
}

/// Every feature of a processor, or every one that a feature implies: the listed ones, and then what those bring.
pub fn feature_rows(analysis: &Analysis, record: Record) -> Vec<FeatureRow> {
    let eval = &*analysis.snapshot;
    let features = analysis.snapshot.derived::<Features>();
    let own = features.of(record);
    let row = |(&id, implied_by): (&RecordId, &Option<RecordId>)| FeatureRow {
        name: typed_name(eval.by_id(id)),
        record: eval.by_id(id).name().into_owned(),
        implied_by: implied_by.map(|by| typed_name(eval.by_id(by))),
        is_tuning: !own.contains_key(&id),
    };
    own.iter()
        .chain(
            features
                .tuning_of(record)
                .iter()
                .filter(|(id, _)| !own.contains_key(*id)),
        )
        .map(row)
        .collect()
}

/// The processors that have a feature, as users name them.
pub fn processors_with(analysis: &Analysis, feature: Record) -> Vec<String> {
    let features = analysis.snapshot.derived::<Features>();
    features
        .processors_with(feature)
        .into_iter()
        .map(typed_name)
        .collect()
}

/// For a processor its features, and for a feature what it implies, who has it and what it enables.
pub(super) fn blocks(analysis: &Analysis, record: Record) -> Vec<Block> {
    let is_feature = record.is_a(FEATURE);
    if !is_feature && !record.is_a(PROCESSOR) {
        return Vec::new();
    }
    let implied: Vec<_> = feature_rows(analysis, record)
        .into_iter()
        .map(|row| row.name)
        .collect();
    let mut lists = vec![(
        if is_feature { "implies" } else { "has" },
        "feature",
        implied,
    )];
    if is_feature {
        let enabled = td_llvm::features::enabled_by(&analysis.snapshot, record);
        lists.push(("is in", "processor", processors_with(analysis, record)));
        lists.push((
            "enables",
            "instruction",
            enabled.iter().map(|own| own.name().into_owned()).collect(),
        ));
    }
    let mut blocks = Vec::new();
    for (verb, noun, names) in lists {
        if names.is_empty() {
            continue;
        }
        blocks.push(Block::Lines(vec![marked(&format!(
            "{verb} {}",
            counted(names.len(), noun)
        ))]));
        blocks.push(Block::Fixed(render::wrapped(names.into_iter(), MOST_NAMES)));
    }
    blocks
}
