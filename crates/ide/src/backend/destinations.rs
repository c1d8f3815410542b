//! "`TSFlags{18-15} = 8 << 15 = 0x40000`, through `InstTemplate.D`", and the C++ constant that says the same.

use rustc_hash::FxHashSet;
use td_eval::{Evaluation, Field, Holder, Record, RecordId, TypeKind};
use td_llvm::destinations::{
    AllDestinations, BitDestination, BitSource, FieldName, destinations_in,
};
use td_llvm::flags::{FLAGS_FIELD, Flags, FlagsValue, PairedConstant};
use td_sema::Analysis;

use crate::doc::{Block, Inline, Line, code, text};

/// How many places a hover lists.
const MOST_PLACES: usize = 6;

/// A destination with what the value at hand puts there.
struct Filled {
    destination: BitDestination,
    /// What the range holds, if that is known.
    number: Option<u64>,
    /// The def whose own C++ name is wanted, and not the range's.
    source_def: Option<RecordId>,
}

pub(super) fn of_record(analysis: &Analysis, record: Record) -> Option<Block> {
    if !record.fields().any(|(_, val)| val.as_int().is_some()) {
        return None;
    }
    let mut all = Vec::new();
    for &destination in &analysis.snapshot.derived::<AllDestinations>().0 {
        if let Some(number) = destination.number_of(record) {
            all.push(Filled {
                destination,
                number: Some(number),
                source_def: Some(record.id),
            });
        }
    }
    block(analysis, all)
}

pub(super) fn of_field(analysis: &Analysis, holder: Holder, field: Field) -> Option<Block> {
    let kind = holder.eval().type_kind(field.ty);
    if !matches!(
        kind,
        TypeKind::Bit | TypeKind::Bits(_) | TypeKind::Int | TypeKind::Record
    ) {
        return None;
    }
    let (_, val) = holder.field(field.name)?;
    let filled = |destination: BitDestination| match (holder, destination.source) {
        (Holder::Class(_), _) => Filled {
            destination,
            number: (kind == TypeKind::Bit).then_some(1),
            source_def: None,
        },
        (Holder::Record(record), BitSource::Member(..)) => {
            let def = val.as_record().unwrap_or(record);
            let number = destination.number_of(def);
            Filled {
                destination,
                number,
                source_def: number.map(|_| def.id),
            }
        }
        (Holder::Record(_), _) => Filled {
            destination,
            number: val.number_in(destination.taken()),
            source_def: None,
        },
    };
    block(
        analysis,
        destinations_of(analysis, holder, field)
            .into_iter()
            .map(filled)
            .collect(),
    )
}

/// Where the holder itself puts the field, or else where any class does.
fn destinations_of(analysis: &Analysis, holder: Holder, field: Field) -> Vec<BitDestination> {
    let eval = holder.eval();
    let own = BitSource::Field(field.into());
    let parents = holder.as_record().map_or(&[][..], Record::parents);
    let is_record = eval.type_kind(field.ty) == TypeKind::Record;
    let is_from_it = |destination: &BitDestination| {
        if is_record {
            destination.through == Some(own)
        } else {
            destination.source == own
        }
    };
    let classes = parents
        .iter()
        .filter_map(|&parent| eval.class_named(parent))
        .map(Holder::Class);
    let near: Vec<_> = [holder]
        .into_iter()
        .chain(classes)
        .flat_map(destinations_in)
        .filter(is_from_it)
        .collect();
    if !near.is_empty() {
        return near;
    }
    let mut classes = holder.ancestors();
    if let Holder::Class(class) = holder {
        classes.push(class.id());
    }
    let is_member = |destination: &BitDestination| {
        matches!(destination.source, BitSource::Member(ty, member)
            if member == field.name && eval.classes_of(ty).iter().all(|class| classes.contains(class)))
    };
    let all = analysis.snapshot.derived::<AllDestinations>();
    all.0
        .iter()
        .copied()
        .filter(|destination| {
            is_member(destination) || (parents.is_empty() && is_from_it(destination))
        })
        .collect()
}

fn block(analysis: &Analysis, mut all: Vec<Filled>) -> Option<Block> {
    let eval = &*analysis.snapshot;
    let is_flags = |filled: &Filled| eval.text(filled.destination.word.name) == FLAGS_FIELD;
    let mut seen = FxHashSet::default();
    all.retain(
        |Filled {
             destination,
             number,
             ..
         }| {
            seen.insert((
                destination.word.name,
                destination.bits,
                *number,
                destination.from,
            ))
        },
    );
    all.sort_by_key(|filled| (filled.number == Some(0), !is_flags(filled)));
    let flags = all.iter().any(is_flags).then(|| Flags::paired(analysis));
    let mut lines = Vec::new();
    for filled in all.iter().take(MOST_PLACES) {
        lines.push(place(eval, filled));
        lines.extend(
            flags
                .iter()
                .flat_map(|flags| pairs(flags, filled))
                .map(constant),
        );
    }
    if all.len() > MOST_PLACES {
        lines.push(vec![text(format!(
            "and {} more places",
            all.len() - MOST_PLACES
        ))]);
    }
    (!lines.is_empty()).then_some(Block::Lines(lines))
}

/// A def's own constant. A def of several flags has none, and then the flag's is shown.
fn pairs<'f>(flags: &'f Flags, filled: &Filled) -> &'f [PairedConstant] {
    let Some(range) = flags.range_of(&filled.destination) else {
        return &[];
    };
    match range
        .values
        .iter()
        .find(|value| Some(value.record) == filled.source_def)
    {
        Some(FlagsValue {
            constant: Some(pair),
            ..
        }) => std::slice::from_ref(pair),
        _ => &range.constants,
    }
}

fn place(
    eval: &Evaluation,
    Filled {
        destination,
        number,
        ..
    }: &Filled,
) -> Line {
    let bits = destination.bits;
    let mut sum = format!("{}{{{bits}}}", eval.text(destination.word.name));
    let mut line = Vec::new();
    if let Some(number) = *number {
        sum += &format!(" = {}", td_cpp::shifted(number, None));
        if let Some(placed) = bits.place(number).filter(|_| bits.low > 0 && number > 0) {
            sum += &format!(" << {} = {placed:#x}", bits.low);
        }
    } else {
        line.push(text("Fills "));
    }
    line.push(code(sum));
    if destination.from > 0 {
        line.push(text(format!(", from its bits {}", destination.taken())));
    }
    let through = match destination.through {
        Some(BitSource::Field(FieldName {
            owner: Some(owner),
            name,
        })) => {
            format!("{}.{}", eval.text(owner.name()), eval.text(name))
        }
        Some(BitSource::Field(FieldName { name, .. }) | BitSource::Variable(name)) => {
            eval.text(name).into_owned()
        }
        _ => return line,
    };
    line.extend([text(", through "), code(through)]);
    line
}

fn constant(pair: &PairedConstant) -> Line {
    let mut line = vec![
        code(pair.constant.to_string()),
        text("  "),
        Inline::Place(pair.constant.location),
    ];
    if !pair.agrees() {
        line.extend([
            text(" disagrees: the records need "),
            code(pair.expected_text()),
        ]);
    }
    line
}
