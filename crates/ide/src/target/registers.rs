//! Registers, their sets and their lanes, in words.

use std::sync::Arc;

use td_eval::{Evaluation, Interrupted, Record, RecordId, Val};
use td_isa::registers::{Extent, Family, Index, LANE_BUDGET, Lanes, Reg, Registers, Set};

use super::derived;
use crate::Analysis;
use crate::doc::{Block, Line, code, table, text};
use crate::render::counted;

/// How many members, how many other names, and how many bytes of them a hover lists.
const MEMBERS: usize = 130;
const NAMES: usize = 24;
const BYTES: usize = 1500;

pub fn member_names(registers: &Registers, members: &[Reg]) -> Vec<String> {
    members.iter().map(|&reg| registers[reg].name.clone()).collect()
}

pub(super) fn of_record(a: &Analysis, record: Record) -> Result<Vec<Block>, Interrupted> {
    let registers: Arc<Registers> = derived::registers(a)?;
    let defs = |label: &str, defs: Vec<RecordId>| -> Option<Line> {
        listed(label, defs.into_iter().map(|def| a.session.by_id(def).name().into_owned()).collect(), NAMES)
    };
    let mut lines: Vec<Option<Line>> = vec![registers.members(record.id).map(|set| members(&registers, set))];
    for (mode, class) in td_isa::registers::wrappers::classes_by_mode(record) {
        let mut line = vec![text("In "), code(mode.name()), text(" it is "), code(class.name()), text(". ")];
        line.extend(registers.members(class.id).map(|set| members(&registers, set)).unwrap_or_default());
        lines.push(Some(line));
    }
    if let Some(class) = registers.class(record.id) {
        lines.push(defs("Superclasses:", registers.superclasses(class)));
        lines.push(defs("Subclasses:", registers.subclasses(class)));
    }
    if let Some(reg) = registers.register(record.id) {
        let holders: Vec<Reg> = registers.holders_of(reg).collect();
        lines.push(listed("Sub-registers:", sub_registers(a.session, &registers, reg), NAMES));
        lines.push(listed("Part of", member_names(&registers, &holders), NAMES / 4));
        lines.push(defs("Classes:", registers.classes_of(reg)).or(Some(vec![text("It is in no register class.")])));
    }
    Ok(vec![Block::Lines(lines.into_iter().flatten().collect())])
}

/// Says nothing of a dag that is no set of registers, since other dags use the same operators.
pub(super) fn of_expression(a: &Analysis, value: Val) -> Result<Vec<Block>, Interrupted> {
    if a.session.class("Register").is_none() {
        return Ok(Vec::new());
    }
    let registers: Arc<Registers> = derived::registers(a)?;
    let set: Set = registers.evaluate(a.session, value);
    Ok(set.is_ok().then(|| Block::Lines(vec![members(&registers, &set)])).into_iter().collect())
}

fn members(registers: &Registers, set: &Set) -> Line {
    match set {
        Ok(set) => listed(&format!("{}:", counted(set.len(), "register")), member_names(registers, set), MEMBERS)
            .unwrap_or_else(|| vec![text("It has no registers.")]),
        Err(problem) => vec![text(format!("Its members are unknown: {}.", problem.replace('`', "")))],
    }
}

/// Its parts with their indices, then the parts of those.
fn sub_registers(session: &Evaluation, registers: &Registers, reg: Reg) -> Vec<String> {
    let (mut found, mut names, mut next): (Vec<Reg>, Vec<String>, usize) = (vec![reg], Vec::new(), 0);
    let mut seen: rustc_hash::FxHashSet<Reg> = found.iter().copied().collect();
    while let Some(&outer) = found.get(next) {
        for &(index, part) in registers[outer].parts.iter().filter(|part| seen.insert(part.1)) {
            let of: String = if outer == reg { String::new() } else { format!(" of {}", registers[outer].name) };
            names.push(format!("{} ({}{of})", registers[part].name, session.by_id(index).name()));
            found.push(part);
        }
        next += 1;
    }
    names
}

fn listed(label: &str, names: Vec<String>, most: usize) -> Option<Line> {
    let lengths =
        names.iter().take(most).scan(0, |sum: &mut usize, name| Some(std::mem::replace(sum, *sum + name.len())));
    let shown: usize = lengths.take_while(|&before| before < BYTES).count();
    let mut line: Line = vec![text(format!("{label} ")), code(names[..shown].join(", "))];
    line.extend((shown < names.len()).then(|| text(format!(" and {} more", names.len() - shown))));
    (shown > 0).then_some(line)
}

pub(super) fn of_index(a: &Analysis, record: Record) -> Result<Vec<Block>, Interrupted> {
    let lines = |lanes: &Lanes, index: &Index| -> Vec<Line> {
        let lane_count: String = format!(", {}", counted(index.mask.count() as usize, "lane"));
        let mask: Line = vec![text("Lane mask "), code(index.mask.to_string()), text(lane_count)];
        vec![vec![text(extent(index.extent))], mask, vec![text(budget(lanes))]]
    };
    Ok(vec![Block::Lines(match &*derived::lanes(a)? {
        Ok(lanes) => lanes.of_def(record.id).map(|index| lines(lanes, index)).unwrap_or_default(),
        Err(problem) => vec![vec![text(format!("Its lanes are unknown: {}.", problem.replace('`', "")))]],
    })])
}

fn extent(Extent { size, offset }: Extent) -> String {
    let size: String = size.map_or("unknown size".to_owned(), |size| counted(size as usize, "bit"));
    format!("{size}, {}", offset.map_or("no fixed offset".to_owned(), |offset| format!("offset {offset}")))
}

fn budget(lanes: &Lanes) -> String {
    match lanes.ran_out_at() {
        None => format!("The target uses {} of the {LANE_BUDGET} lanes.", lanes.used),
        Some(index) => {
            format!(
                "The target needs {} lanes, but LLVM has {LANE_BUDGET}: they run out at {}.",
                lanes.used, index.name
            )
        }
    }
}

/// A line for each index, then what the lanes are spent on.
pub fn lane_report(lanes: &Lanes) -> String {
    let index = |index: &Index| -> Vec<String> {
        let inferred: &str = if index.inferred { ", inferred" } else { "" };
        vec![index.name.clone(), index.mask.to_string(), extent(index.extent) + inferred]
    };
    let family = |Family { heads, spenders }: Family| -> Vec<String> {
        let inferred: usize = spenders.iter().filter(|&&spender| lanes.indices[spender].inferred).count();
        let heads: String = match &heads[..] {
            [first, _, _, .., last] => format!("{first} … {last} ({} indices)", heads.len()),
            few => few.join(", "),
        };
        let how: String = if inferred > 0 { format!("{inferred} for the parts inside") } else { String::new() };
        vec![format!("{:>9}", counted(spenders.len(), "lane") + if spenders.len() == 1 { " " } else { "" }), heads, how]
    };
    let indices: String = table(&lanes.indices.iter().map(index).collect::<Vec<Vec<String>>>());
    let families: String = table(&lanes.families().into_iter().map(family).collect::<Vec<Vec<String>>>());
    format!("{indices}\n\n{}\n{families}", budget(lanes)).trim().to_owned()
}
