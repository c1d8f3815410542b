//! References and highlights, with the uses of pasted names and those through `!cast`.

use td_checks::GENERATORS;
use td_eval::{Database, File, Location};
use td_project::CutShort;
use td_sema::usages::{Search, Symbol, Usage};
use td_sema::{Analysis, Code, Progress};
use td_syntax::{TextRange, TextSize};

use crate::dialect::names;

/// The uses in one file, in this root.
pub fn highlights(analysis: &mut Analysis, file: File, offset: TextSize) -> Vec<Usage> {
    let mut found = Vec::new();
    for symbol in &Symbol::referred_to_at(analysis, file, offset) {
        let usages = Search {
            symbol,
            generators: GENERATORS,
            near: Some(Location {
                file,
                range: TextRange::empty(offset),
            }),
        }
        .in_root(analysis);
        found.extend(
            usages
                .all(symbol)
                .into_iter()
                .filter(|usage| usage.place.file == file),
        );
    }
    in_order(analysis.db, found)
}

/// The uses in every root and in C++, and why some may be missing.
pub fn references(
    analysis: &mut Analysis,
    file: File,
    offset: TextSize,
    progress: Progress,
) -> (Vec<Usage>, Option<CutShort>) {
    let mut found = Vec::new();
    let mut cut_short = None;
    let string = Code::token_at(&analysis.snapshot, file, offset);
    let op = string.and_then(|string| names::of_word(string, offset)?.1.places.pop());
    // The op in `HasParent<"LoopOp">` has the references of its def.
    let (file, offset) = op.map_or((file, offset), |place| (place.file, place.range.start()));
    for symbol in &Symbol::referred_to_at(analysis, file, offset) {
        let usages = Search {
            symbol,
            generators: GENERATORS,
            near: None,
        }
        .everywhere(analysis, progress);
        found.extend(usages.all(symbol));
        match crate::cpp::uses(analysis, symbol.seed.file, usages.cpp_names(symbol)) {
            Ok(uses) => found.extend(uses),
            Err(reason) => cut_short = Some(reason),
        }
        cut_short = cut_short.or(usages.cut_short);
    }
    (in_order(analysis.db, found), cut_short)
}

fn in_order(db: &Database, mut found: Vec<Usage>) -> Vec<Usage> {
    found.sort_by_key(|usage| (db.path(usage.place.file), usage.place.range.start()));
    found.dedup_by_key(|usage| usage.place);
    found
}
