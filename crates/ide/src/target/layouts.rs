//! The table of a `bits` field's ranges, for the field's own value or for any number.

use std::sync::Arc;

use serde::Serialize;
use td_eval::{Assigned, Evaluation, Interrupted, Record, Run, Val, Value};
use td_isa::flow::{Feed, Source, feeds_of};
use td_isa::layout::{Layout, Origin, Piece};
use td_isa::pairing::{Flags, FlagsRange, Pair};
use td_isa::{BitRange, FLAGS_FIELD, Holder, number_in, runs_in};

use super::{derived, diagram};
use crate::Analysis;
use crate::doc::{Block, table};

/// How many rows a hover has, and how long a source may be in one.
const ROWS: usize = 80;
const SOURCE_LENGTH: usize = 48;

/// A row of the table. Whatever does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    pub bits: String,
    /// What is assigned, as it is written. None for a gap.
    pub source: Option<String>,
    pub value: String,
    pub number: Option<u64>,
    /// The defs that stand for this value.
    pub defs: Vec<String>,
    /// The class whose body has the assignment.
    pub class: String,
    pub cpp: String,
}

pub(super) fn of_field(a: &Analysis, holder: Holder, field: Value) -> Result<Vec<Block>, Interrupted> {
    let Some(layout) = Layout::of(a.session, holder, field).filter(Layout::is_pieced) else { return Ok(Vec::new()) };
    let rows: Vec<Row> = layout_rows(a, holder, &layout)?;
    let rest: String =
        if rows.len() > ROWS { format!("\nand {} more ranges", rows.len() - ROWS) } else { String::new() };
    Ok(vec![Block::Fixed(layout_table(&rows[..rows.len().min(ROWS)]) + &rest)])
}

/// The field's own value, from its highest bits down.
pub fn layout_rows(a: &Analysis, holder: Holder, layout: &Layout) -> Result<Vec<Row>, Interrupted> {
    let sheet: Sheet = Sheet::new(a, holder, layout)?;
    let row =
        |&piece: &Piece| -> Row { sheet.row(piece, sheet.number(piece), sheet.chosen(piece).into_iter().collect()) };
    Ok(layout.pieces.iter().rev().map(row).collect())
}

/// The parts of `word`, from its highest bits down. Gaps and flags that are 0 are left out.
pub fn decode(a: &Analysis, holder: Holder, layout: &Layout, word: u128) -> Result<Vec<Row>, Interrupted> {
    let sheet: Sheet = Sheet::new(a, holder, layout)?;
    let row = |&piece: &Piece| -> Option<Row> {
        let number: u64 = sheet.read(piece, word.checked_shr(piece.bits.low).unwrap_or(0) as u64 & piece.bits.ones());
        let carriers = sheet.feeds(piece).flat_map(|feed| feed.carriers(a.session));
        let defs: Vec<Record> = carriers.filter(|&(_, held)| held == number).map(|(def, _)| def).collect();
        (number != 0 || (piece.origin != Origin::Gap && piece.bits.width > 1))
            .then(|| sheet.row(piece, Some(number), defs))
    };
    Ok(layout.pieces.iter().rev().filter_map(row).collect())
}

/// Columns that would be empty, or the same all the way down, are left out.
pub fn layout_table(rows: &[Row]) -> String {
    let mut classes = rows.iter().map(|row| &row.class).filter(|class| !class.is_empty());
    let has_classes: bool = classes.next().is_some_and(|first| classes.any(|class| class != first));
    let cells = |row: &Row| -> Vec<String> {
        let defs: String = row.defs.iter().take(4).map(String::as_str).collect::<Vec<&str>>().join(", ");
        let value: String = format!("{} {defs}{}", row.value, if row.defs.len() > 4 { ", …" } else { "" });
        let source: String = row.source.clone().unwrap_or_else(|| "(gap)".to_owned());
        let class: String = if has_classes { row.class.clone() } else { String::new() };
        vec![row.bits.clone(), source, value.trim_end().to_owned(), class, row.cpp.clone()]
    };
    let mut lines: Vec<Vec<String>> = rows.iter().map(cells).collect();
    lines.insert(0, ["bits", "source", "value", "set in", "C++"].map(String::from).into());
    for column in (2..lines[0].len()).rev() {
        if lines[1..].iter().all(|line| line[column].is_empty()) {
            lines.iter_mut().for_each(|line| _ = line.remove(column));
        }
    }
    table(&lines)
}

/// What the rows of one table are made from.
struct Sheet<'a> {
    session: &'a Evaluation,
    holder: Holder,
    layout: &'a Layout,
    /// What the classes put into the field. In a record, that is no longer to be seen.
    feeds: Vec<Feed>,
    flags: Option<Arc<Flags>>,
}

impl<'a> Sheet<'a> {
    fn new(a: &'a Analysis, holder: Holder, layout: &'a Layout) -> Result<Sheet<'a>, Interrupted> {
        let classes: Vec<Value> = match holder {
            Holder::Class(class) => vec![class],
            Holder::Record(record) => a.session.by_id(record).parents().to_vec(),
        };
        let feeds = classes.into_iter().flat_map(|class| feeds_of(a.session, Holder::Class(class)));
        let flags: Option<Arc<Flags>> =
            (a.session.text(layout.field) == FLAGS_FIELD).then(|| derived::flags(a)).transpose()?;
        Ok(Sheet {
            session: a.session,
            holder,
            layout,
            feeds: feeds.filter(|feed| feed.word.name == layout.field).collect(),
            flags,
        })
    }

    fn feeds(&self, piece: Piece) -> impl Iterator<Item = &Feed> {
        let own: &[Feed] = self.range(piece).map_or(&self.feeds, |range| &range.feeds);
        own.iter().filter(move |feed| feed.bits == piece.bits)
    }

    fn ascends(&self, piece: Piece) -> bool {
        piece.bits.width > 1
            && self.layout.assignment(piece).is_some_and(|assigned| assigned.bits.written().is_sorted())
    }

    /// The number that was assigned, given the one that the bits hold.
    fn read(&self, piece: Piece, held: u64) -> u64 {
        if self.ascends(piece) { piece.bits.mirror(held) } else { held }
    }

    fn number(&self, piece: Piece) -> Option<u64> {
        number_in(self.session.val(self.layout.value), piece.bits).map(|held| self.read(piece, held))
    }

    fn range(&self, piece: Piece) -> Option<&FlagsRange> {
        self.flags.as_ref()?.range_at(self.layout.assignment(piece)?.name)
    }

    /// The def in the field that the piece is taken through.
    fn chosen(&self, piece: Piece) -> Option<Record<'a>> {
        let held: u64 = self.number(piece)?;
        self.feeds(piece).find_map(|feed| {
            let Source::Field(through) = feed.through? else { return None };
            let def: Record = self.holder.field(self.session, through.name)?.1.as_record()?;
            (feed.number_of(def) == Some(held)).then_some(def)
        })
    }

    fn row(&self, piece: Piece, number: Option<u64>, defs: Vec<Record>) -> Row {
        let assigned: Option<&Assigned> = self.layout.assignment(piece);
        let (ascends, runs): (bool, String) = (self.ascends(piece), self.runs(piece));
        let source: Option<String> = match assigned.and_then(|assigned| assigned.value) {
            Some(site) => Some(one_line(self.session.source(site))),
            None if piece.origin == Origin::Gap => None,
            None => Some(if runs.starts_with(['0', '1']) { format!("0b{runs}") } else { runs.clone() }),
        };
        let symbolic: String = if source.as_ref() == Some(&runs) { String::new() } else { runs };
        let class: String = match assigned.map(|assigned| assigned.written_in) {
            Some(td_eval::WrittenIn::Class(class)) => self.session.text(class).into_owned(),
            Some(td_eval::WrittenIn::Def) => "the def".to_owned(),
            Some(td_eval::WrittenIn::OuterLet) => "an outer let".to_owned(),
            None => String::new(),
        };
        Row {
            bits: if ascends { format!("{}-{}", piece.bits.low, piece.bits.high()) } else { piece.bits.to_string() },
            value: number.map_or(symbolic, |number| in_binary(number, piece.bits.width)),
            cpp: self.range(piece).map(|range| cpp_name(range, &defs)).unwrap_or_default(),
            defs: defs.iter().map(|def| def.name().into_owned()).collect(),
            source,
            number,
            class,
        }
    }

    /// In the order in which the range is written.
    fn runs(&self, piece: Piece) -> String {
        let value: Val = self.session.val(self.layout.value);
        let placed: Vec<(BitRange, Run)> = runs_in(value, piece.bits).collect();
        let each_bit = |&(_, run): &(BitRange, Run)| (0..run.width()).map(move |bit| run.part(bit, 1));
        let runs: Vec<Run> = match diagram::mirrored(&placed) {
            _ if !self.ascends(piece) => placed.iter().rev().map(|&(_, run)| run).collect(),
            Some(whole) => vec![whole],
            None if matches!(placed[..], [(_, Run::Unset { .. })]) => vec![placed[0].1],
            None => placed.iter().flat_map(each_bit).collect(),
        };
        let label = |&run: &Run| -> String {
            if matches!(run, Run::Unset { .. }) { "?".to_owned() } else { diagram::label(self.session, run) }
        };
        one_line(&runs.iter().map(label).collect::<Vec<String>>().join(" "))
    }
}

/// The constant of one of the defs, or else the range's.
fn cpp_name(range: &FlagsRange, defs: &[Record]) -> String {
    let values = range.values.iter().filter(|value| defs.iter().any(|def| def.id == value.record));
    let of_def: Option<&Pair> = values.filter_map(|value| value.constant.as_ref()).next();
    match range.constants.iter().chain(of_def).find(|pair| !pair.agrees()) {
        Some(pair) => format!("{} (disagrees)", pair.constant),
        None => of_def.or(range.constants.last()).map(|pair| pair.constant.qualified_name()).unwrap_or_default(),
    }
}

fn in_binary(number: u64, width: u32) -> String {
    match (number, width as usize) {
        (0, _) | (_, 1) => number.to_string(),
        (_, width @ ..=16) => format!("0b{number:0width$b} ({number})"),
        _ => format!("{number:#x} ({number})"),
    }
}

fn one_line(text: &str) -> String {
    let line: String = text.split_whitespace().collect::<Vec<&str>>().join(" ");
    match line.char_indices().nth(SOURCE_LENGTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
