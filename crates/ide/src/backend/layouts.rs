//! The table of a `bits` field's ranges, for the field's own value or for any number.

use std::sync::Arc;

use serde::Serialize;
use td_eval::{Holder, Name, Record, Run, Site, WrittenIn};
use td_llvm::destinations::{BitDestination, BitSource, destinations_in};
use td_llvm::flags::{FLAGS_FIELD, Flags, FlagsRange};
use td_llvm::instruction::ENCODING_FIELD;
use td_llvm::layout::{Layout, LayoutPiece, PieceSource};
use td_sema::display::bit_pattern;
use td_sema::words::joined;
use td_sema::{Analysis, Code};
use td_syntax::text::one_line;

use super::diagram;
use crate::doc::{Block, table};

/// How many rows a hover has, how long a source may be in one, and how many defs it names.
const MOST_ROWS: usize = 80;
const SOURCE_LENGTH: usize = 48;
const MOST_DEFS: usize = 4;
/// With up to this many ranges, there is room for those that are 0.
const FEW_RANGES: usize = 8;

/// A row of the table. Whatever does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    /// The range, as it is written.
    pub bits: String,
    /// What is assigned, as it is written. None for a gap.
    pub source: Option<String>,
    /// What the range holds.
    pub value: String,
    /// That as a number, if it is known.
    pub number: Option<u64>,
    /// The defs that stand for this value.
    pub defs: Vec<String>,
    /// The class whose body has the assignment.
    pub class: String,
    /// The C++ constant for the range or its value.
    pub cpp: String,
}

/// The table without the flags and gaps that are 0, and with a mark at the range that is assigned at `cursor`.
pub(super) fn of_field(
    analysis: &Analysis,
    holder: Holder,
    field: Name,
    cursor: Option<Site>,
) -> Option<Block> {
    let layout = Layout::of(holder, field).filter(Layout::is_pieced)?;
    let is_hovered = |piece: &LayoutPiece| {
        piece
            .assignment()
            .is_some_and(|assigned| Some(assigned.name) == cursor)
    };
    let has_mark = layout.pieces.iter().any(is_hovered);
    let mut rows = Vec::new();
    let mut marked = None;
    for (piece, mut row) in layout
        .pieces
        .iter()
        .rev()
        .zip(layout_rows(analysis, &layout))
    {
        let is_flag = piece.bits.width == 1
            && layout.pieces.len() > FEW_RANGES
            && layout.holder.as_record().is_some()
            && !row
                .source
                .as_deref()
                .is_some_and(|own| own.starts_with('0'));
        if row.number == Some(0) && (row.source.is_none() || is_flag) && !is_hovered(piece) {
            continue;
        }
        if has_mark {
            row.bits
                .insert_str(0, if is_hovered(piece) { "> " } else { "  " });
        }
        if is_hovered(piece) {
            marked.get_or_insert(rows.len());
        }
        rows.push(row);
    }

    if let Some(marked) = marked
        && marked > FEW_RANGES
    {
        let above = marked - FEW_RANGES / 2;
        let note = Row {
            bits: "  …".to_owned(),
            source: Some(format!("{above} higher ranges")),
            ..Row::default()
        };
        rows.splice(..above, [note]);
    }
    let mut text = layout_table(&rows[..rows.len().min(MOST_ROWS)]);
    if rows.len() > MOST_ROWS {
        text += &format!("\nand {} more ranges", rows.len() - MOST_ROWS);
    }
    Some(Block::Fixed(text))
}

/// The field that is meant if none is named: the encoding, or else the flags, or else any other of a `bits` type.
/// One that is assigned in pieces comes before all that are not.
pub fn main_layout(holder: Holder<'_>) -> Option<Layout<'_>> {
    let all = holder
        .fields()
        .filter_map(|(field, _)| Layout::of(holder, field.name));
    all.min_by_key(|layout| {
        let name = holder.eval().text(layout.field);
        (
            !layout.is_pieced(),
            name != ENCODING_FIELD,
            name != FLAGS_FIELD,
        )
    })
}

/// The field's own value, from its highest bits down.
pub fn layout_rows(analysis: &Analysis, layout: &Layout) -> Vec<Row> {
    let rows = RowMaker::new(analysis, layout);
    layout
        .pieces
        .iter()
        .rev()
        .map(|piece| rows.row(piece, rows.number(piece), rows.chosen(piece).as_slice()))
        .collect()
}

/// The parts of `word`, from its highest bits down. Gaps and flags that are 0 are left out.
pub fn decode(analysis: &Analysis, layout: &Layout, word: u128) -> Vec<Row> {
    let rows = RowMaker::new(analysis, layout);
    let is_encoding = layout.holder.eval().text(layout.field) == ENCODING_FIELD;
    let mut decoded = Vec::new();
    for piece in layout.pieces.iter().rev() {
        let number = piece
            .written()
            .turn(word.checked_shr(piece.bits.low).unwrap_or(0) as u64 & piece.bits.ones());
        let is_flag = piece.bits.width == 1 && !is_encoding;
        if number != 0 || !(is_flag || matches!(piece.source, PieceSource::Gap)) {
            let sources = rows
                .destinations(piece)
                .flat_map(|destination| destination.source_defs(&analysis.snapshot));
            let defs: Vec<_> = sources
                .filter(|&(_, held)| held == number)
                .map(|(def, _)| def)
                .collect();
            decoded.push(rows.row(piece, Some(number), &defs));
        }
    }
    decoded
}

/// The rows as text. Columns that would be empty, or the same all the way down, are left out.
pub fn layout_table(rows: &[Row]) -> String {
    let mut classes = rows
        .iter()
        .map(|row| &row.class)
        .filter(|class| !class.is_empty());
    let has_classes = classes
        .next()
        .is_some_and(|first| classes.any(|class| class != first));
    let mut lines = vec![Vec::from(
        ["bits", "source", "value", "set in", "C++"].map(String::from),
    )];
    for row in rows {
        let more = if row.defs.len() > MOST_DEFS {
            ", …"
        } else {
            ""
        };
        let value = format!(
            "{} {}{more}",
            row.value,
            joined(row.defs.iter().take(MOST_DEFS))
        );
        let source = row.source.clone().unwrap_or_else(|| "(gap)".to_owned());
        let class = if has_classes {
            row.class.clone()
        } else {
            String::new()
        };
        lines.push(vec![
            row.bits.clone(),
            source,
            value.trim_end().to_owned(),
            class,
            row.cpp.clone(),
        ]);
    }
    for column in (2..lines[0].len()).rev() {
        if lines[1..].iter().all(|line| line[column].is_empty()) {
            for line in &mut lines {
                line.remove(column);
            }
        }
    }
    table(&lines)
}

/// What the rows of one table are made from.
struct RowMaker<'a> {
    layout: &'a Layout<'a>,
    /// What the classes put into the field. In a record, that is no longer to be seen.
    destinations: Vec<BitDestination>,
    flags: Option<Arc<Flags>>,
}

impl<'a> RowMaker<'a> {
    fn new(analysis: &Analysis, layout: &'a Layout<'a>) -> RowMaker<'a> {
        let eval = layout.holder.eval();
        let classes = match layout.holder {
            Holder::Class(class) => vec![class],
            Holder::Record(record) => record
                .parents()
                .iter()
                .filter_map(|&parent| eval.class_named(parent))
                .collect(),
        };
        let all = classes
            .into_iter()
            .flat_map(|class| destinations_in(Holder::Class(class)));
        let destinations = all
            .filter(|destination| destination.word.name == layout.field)
            .collect();
        RowMaker {
            layout,
            destinations,
            flags: (eval.text(layout.field) == FLAGS_FIELD).then(|| Flags::paired(analysis)),
        }
    }

    fn destinations(&self, piece: &LayoutPiece) -> impl Iterator<Item = &BitDestination> {
        let bits = piece.bits;
        self.range(piece)
            .map_or(&self.destinations, |range| &range.destinations)
            .iter()
            .filter(move |destination| destination.bits == bits)
    }

    /// The number that was assigned.
    fn number(&self, piece: &LayoutPiece) -> Option<u64> {
        self.layout
            .value
            .number_in(piece.bits)
            .map(|held| piece.written().turn(held))
    }

    fn range(&self, piece: &LayoutPiece) -> Option<&FlagsRange> {
        self.flags.as_ref()?.range_at(piece.assignment()?.name)
    }

    /// The def in the field that the piece is taken through.
    fn chosen(&self, piece: &LayoutPiece) -> Option<Record<'a>> {
        let held = self.number(piece)?;
        self.destinations(piece).find_map(|destination| {
            let BitSource::Field(through) = destination.through? else {
                return None;
            };
            let def = self.layout.holder.field(through.name)?.1.as_record()?;
            (destination.number_of(def) == Some(held)).then_some(def)
        })
    }

    fn row(&self, piece: &LayoutPiece, number: Option<u64>, defs: &[Record]) -> Row {
        let eval = self.layout.holder.eval();
        let runs = self.runs(piece);
        let starts_with_digits = || {
            matches!(
                self.layout.value.runs_in(piece.bits).last(),
                Some((_, Run::Known { .. }))
            )
        };
        let source = match piece
            .assignment()
            .and_then(|assigned| Code::at(eval, assigned.value?))
        {
            Some(value) => Some(value.one_line(SOURCE_LENGTH)),
            None if matches!(piece.source, PieceSource::Gap) => None,
            None if starts_with_digits() => Some(format!("0b{runs}")),
            None => Some(runs.clone()),
        };
        let value = match number {
            Some(number) if number == 0 || piece.bits.width == 1 => number.to_string(),
            Some(number) => bit_pattern(number, piece.bits.width),
            // The value of an argument has the name of its class before it.
            None if source
                .as_ref()
                .is_some_and(|own| *own == runs || runs.ends_with(&format!(":{own}"))) =>
            {
                String::new()
            }
            None => runs,
        };
        let class = match piece.assignment().map(|assigned| assigned.written_in) {
            Some(WrittenIn::Class(class)) => eval.text(class.name()).into_owned(),
            Some(WrittenIn::Def) => "the def".to_owned(),
            Some(WrittenIn::OuterLet) => "an outer let".to_owned(),
            None => String::new(),
        };
        let cpp = self
            .range(piece)
            .map(|range| cpp_name(range, defs))
            .unwrap_or_default();
        let defs = defs.iter().map(|def| def.name().into_owned()).collect();
        Row {
            bits: piece.written().to_string(),
            source,
            value,
            number,
            defs,
            class,
            cpp,
        }
    }

    /// What the piece holds, in the order in which its range is written.
    fn runs(&self, piece: &LayoutPiece) -> String {
        let placed = self.layout.value.runs_in(piece.bits);
        let runs = match diagram::mirrored(&placed) {
            _ if !piece.written().ascends => placed.iter().rev().map(|&(_, run)| run).collect(),
            Some(whole) => vec![whole],
            None if matches!(placed[..], [(_, Run::Unset { .. })]) => vec![placed[0].1],
            None => placed
                .iter()
                .flat_map(|&(_, run)| (0..run.width()).map(move |bit| run.part(bit, 1)))
                .collect(),
        };
        let label = |run: Run| {
            if matches!(run, Run::Unset { .. }) {
                "?".to_owned()
            } else {
                diagram::label(self.layout.holder.eval(), run)
            }
        };
        one_line(
            &runs.into_iter().map(label).collect::<Vec<_>>().join(" "),
            SOURCE_LENGTH,
        )
    }
}

/// The constant of one of the defs, or else the range's.
fn cpp_name(range: &FlagsRange, defs: &[Record]) -> String {
    let mut values = range
        .values
        .iter()
        .filter(|value| defs.iter().any(|def| def.id == value.record));
    let of_def = values.find_map(|value| value.constant.as_ref());
    match range
        .constants
        .iter()
        .chain(of_def)
        .find(|pair| !pair.agrees())
    {
        Some(pair) => format!("{} (disagrees)", pair.constant),
        None => of_def
            .or(range.constants.last())
            .map(|pair| pair.constant.qualified_name())
            .unwrap_or_default(),
    }
}
