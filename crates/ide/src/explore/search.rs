//! Finding records by name and by content.

use globset::{GlobBuilder, GlobMatcher};
use serde::Serialize;
use td_eval::{Class, Evaluation, Fold, Record, Val};
use td_sema::Fields;

/// A pattern for names, in which `*` is any text and `?` any one character.
pub struct Glob(GlobMatcher);

impl Glob {
    /// Reads a pattern. Every other character stands for itself.
    pub fn new(pattern: &str) -> Result<Glob, String> {
        let mut escaped = String::new();
        for c in pattern.chars() {
            match c {
                '*' if escaped.ends_with('*') => {}
                '*' | '?' => escaped.push(c),
                _ => escaped += &globset::escape(&c.to_string()),
            }
        }
        let glob = GlobBuilder::new(&escaped)
            .backslash_escape(false)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(Glob(glob.compile_matcher()))
    }

    /// Whether the whole name fits.
    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// The records whose names fit a [`Glob`]. A word without `*` or `?` is found anywhere, in any case.
/// An instance has only a number for a name, so the name of its class counts too.
pub fn find<'a>(eval: &'a Evaluation, pattern: &str) -> Result<Vec<Record<'a>>, String> {
    let is_glob = pattern.contains(['*', '?']);
    let word = pattern.to_ascii_lowercase();
    let glob = Glob::new(pattern)?;
    let fits = |name: &str| {
        if is_glob {
            glob.matches(name)
        } else {
            name.to_ascii_lowercase().contains(&word)
        }
    };
    let mut found = Vec::new();
    for record in eval.records() {
        if fits(&record.name()) || (record.is_instance() && fits(&record.label())) {
            found.push(record);
        }
    }
    Ok(found)
}

/// A record that mentions something.
#[derive(Clone, Debug, Serialize)]
pub struct RecordUse {
    /// Its name.
    pub record: String,
    /// The fields in which it does.
    pub fields: Vec<String>,
}

/// Those of `records` whose values mention the record `name`, or if it is a class any record of it.
/// An `instregex` mentions what it matches, and a list of traits what is in it.
pub fn uses<'a>(
    eval: &'a td_eval::Snapshot,
    name: &str,
    records: impl Iterator<Item = Record<'a>>,
) -> Vec<RecordUse> {
    let def = eval.record(name).map(Record::def_id);
    let class = eval.class(name).filter(|_| def.is_none()).map(Class::id);
    let is_sought = |record: Record| {
        Some(record.def_id()) == def || class.is_some_and(|class| record.derives_from(class))
    };
    let mut mentions = Fold::new(|val: Val, inside| {
        inside
            || val
                .as_record()
                .is_some_and(|def| is_sought(def) || td_mlir::brings(def, is_sought))
    });
    let by_regex: rustc_hash::FxHashMap<_, _> =
        td_llvm::sched::regexes_matching(eval, |id| is_sought(eval.by_id(id)))
            .into_iter()
            .map(|(record, spot)| (record.id, spot.field))
            .collect();
    let mut found = Vec::new();
    for record in records {
        td_eval::checkpoint();
        let mut fields = Vec::new();
        for ((field, _), has_mention) in record.fields().zip(mentions.of_fields(record)) {
            let has_regex = by_regex
                .get(&record.id)
                .is_some_and(|own| *own == eval.text(field.name));
            if has_mention || has_regex {
                fields.push(eval.text(field.name).into_owned());
            }
        }
        if !fields.is_empty() {
            found.push(RecordUse {
                record: record.name().into_owned(),
                fields,
            });
        }
    }
    found
}
