//! From a generated name in C++ to the record that it is made of.

use td_checks::GENERATORS;
use td_cpp::{Certainty, Cursor};
use td_eval::{File, Location, Record, RecordId};
use td_sema::declarations::chain;
use td_sema::usages::{CppForm, CppName, CppScope};
use td_sema::words::counted;
use td_sema::{Analysis, OrderedSet};
use td_syntax::{TextRange, TextSize};

use super::roots::likely_roots;
use crate::Workspace;
use crate::dialect::names;
use crate::doc::{Block, Doc, Inline, code, text};

/// How many of the records that have one name are followed to their source, and how many of their places a hover shows.
const MOST_RECORDS: usize = 200;
const MOST_SHOWN: usize = 6;

/// What a word of C++ is made of.
struct Made<'a> {
    range: TextRange,
    analysis: Analysis<'a>,
    /// Several records can have one name, as instructions have `OpName::x`.
    names: Vec<(RecordId, CppName)>,
}

fn made_at(workspace: &Workspace, file: File, offset: TextSize) -> Option<Made<'_>> {
    let text = workspace.db().text(file);
    let cursor = Cursor::at(text.as_str(), offset)?;
    for clues in cursor.clues(td_mlir::cpp::VIEWS) {
        for root in likely_roots(workspace, file, &clues) {
            let analysis = workspace.view_of(root).analysis();
            let names = names_in(&analysis, file, &cursor);
            if !names.is_empty() {
                return Some(Made {
                    range: cursor.range(),
                    analysis,
                    names,
                });
            }
        }
    }
    None
}

/// The names of one root that the word at the cursor means, or failing any, may mean.
fn names_in(analysis: &Analysis, source: File, cursor: &Cursor) -> Vec<(RecordId, CppName)> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    let is_at_home = |file: File| db.path(source).starts_with(project.cpp_home(db, file));
    // The opcodes of a back end's nodes are written by hand, unless a generator makes them.
    let makes_opcodes = project
        .generators(db, analysis.root_file())
        .is_some_and(|run| run.iter().any(|own| own == td_llvm::generators::NODE_INFO));
    let is_generated = |name: &CppName| match name.form {
        CppForm::Expected => makes_opcodes && name.spot.field == "Opcode",
        form => {
            form == CppForm::Generated
                || (form == CppForm::Loose && name.scope == CppScope::Includer)
        }
    };
    let mut found = Vec::new();
    let stems = super::roots::stems(cursor.word());
    for generator in GENERATORS {
        for record in generator.records_with_cpp_stems(snapshot, &stems) {
            td_eval::checkpoint();
            let names = generator
                .cpp_names(record)
                .into_iter()
                .chain(generator.cpp_names_of_operand(record, cursor.word()));
            for name in names.filter(|name| name.word == cursor.word() && is_generated(name)) {
                let is_home = is_at_home(analysis.root_file())
                    || snapshot
                        .locate(record.origin().site)
                        .is_some_and(|place| is_at_home(place.file));
                found.extend(
                    cursor
                        .means(&name, is_home)
                        .map(|certainty| (certainty, record.id, name)),
                );
            }
            if found.len() >= MOST_RECORDS {
                break;
            }
        }
    }
    let is_any_certain = found
        .iter()
        .any(|(certainty, ..)| *certainty == Certainty::Certain);
    found.retain(|(certainty, ..)| !is_any_certain || *certainty == Certainty::Certain);
    found
        .into_iter()
        .map(|(_, record, name)| (record, name))
        .collect()
}

/// Where a name comes from: the def and its defms, or the part of the record.
fn places(record: Record, name: &CppName) -> Vec<Location> {
    if name.spot.field.is_empty() {
        return chain(record)
            .into_iter()
            .map(|code| code.location())
            .collect();
    }
    Vec::from_iter(name.spot.place(record).map(|placed| placed.location))
}

impl Made<'_> {
    fn places(&self) -> OrderedSet<Location> {
        self.names
            .iter()
            .flat_map(|(record, name)| places(self.analysis.snapshot.by_id(*record), name))
            .collect()
    }
}

/// Where the tables define the word at a cursor in C++.
pub fn definition(workspace: &Workspace, file: File, offset: TextSize) -> Vec<Location> {
    made_at(workspace, file, offset)
        .map(|made| Vec::from_iter(made.places()))
        .unwrap_or_default()
}

/// What the tables say of the word at a cursor in C++.
pub fn hover(workspace: &Workspace, file: File, offset: TextSize) -> Option<(TextRange, Doc)> {
    let made = made_at(workspace, file, offset)?;
    let (record, name) = made.names.first()?;
    let record = name.spot.record(made.analysis.snapshot.by_id(*record))?;
    let mut doc = Doc::default();
    let Some(operand) = &name.operand else {
        crate::hover::records::record(&made.analysis, &mut doc, record);
        return Some((made.range, doc));
    };
    let rows = made
        .names
        .iter()
        .take(MOST_SHOWN)
        .filter_map(|(own, name)| {
            let own = made.analysis.snapshot.by_id(*own);
            let (mut row, _) = names::member_named(own, name.operand.as_ref()?)?;
            row.push(format!("of {}", td_mlir::Entity::of(own)?.ir_name()?));
            Some(row)
        });
    doc.push(Block::Fixed(crate::doc::table(&Vec::from_iter(rows))));
    let places = made.places();
    let mut line = vec![code(format!("${operand}")), text(" is at ")];
    for &place in places.iter().take(MOST_SHOWN) {
        line.extend([Inline::Place(place), text(", ")]);
    }
    line.pop();
    if places.len() > MOST_SHOWN {
        line.push(text(format!(
            " and at least {}",
            counted(places.len() - MOST_SHOWN, "other place")
        )));
    }
    doc.push(Block::Lines(vec![line]));
    Some((made.range, doc))
}
