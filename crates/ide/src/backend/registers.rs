//! Registers, their sets and their lanes, in words.

use td_eval::{Evaluation, Record, RecordId, Val};
use td_llvm::registers::{
    IndexBits, LANE_BUDGET, LaneFamily, Lanes, LanesOfRoot, REGISTER, Reg, Registers, Set, wrappers,
};
use td_sema::words::counted;
use td_sema::{Analysis, OrderedSet};

use crate::doc::{Block, Line, code, table, text};

/// How many members, how many other names, and how many bytes of them a hover lists.
const MOST_MEMBERS: usize = 130;
const MOST_NAMES: usize = 24;
const MOST_BYTES: usize = 1500;

/// The names of some registers.
pub fn member_names(registers: &Registers, members: &[Reg]) -> Vec<String> {
    members
        .iter()
        .map(|&reg| registers[reg].name.clone())
        .collect()
}

pub(super) fn of_record(analysis: &Analysis, record: Record) -> Block {
    let eval = record.eval();
    let registers = analysis.snapshot.derived::<Registers>();
    let defs = |label: &str, defs: Vec<RecordId>| {
        listed(
            label,
            defs.into_iter()
                .map(|def| eval.by_id(def).name().into_owned())
                .collect(),
            MOST_NAMES,
        )
    };
    let mut lines = Vec::from_iter(
        registers
            .members(record.id)
            .map(|set| members(&registers, set)),
    );
    for (mode, class) in wrappers::classes_by_mode(record) {
        let mut line = vec![
            text("In "),
            code(mode.name()),
            text(" it is "),
            code(class.name()),
            text(". "),
        ];
        if let Some(set) = registers.members(class.id) {
            line.extend(members(&registers, set));
        }
        lines.push(line);
    }
    if let Some(class) = registers.class(record.id) {
        lines.extend(defs("The same registers as", registers.equals(class)));
        lines.extend(defs("Superclasses:", registers.superclasses(class)));
        lines.extend(defs("Subclasses:", registers.subclasses(class)));
    }
    if let Some(reg) = registers.register(record.id) {
        let holders: Vec<_> = registers.holders_of(reg).collect();
        lines.extend(listed(
            "Sub-registers:",
            sub_registers(eval, &registers, reg),
            MOST_NAMES,
        ));
        lines.extend(listed(
            "Part of",
            member_names(&registers, &holders),
            MOST_NAMES / 4,
        ));
        lines.push(
            defs("Classes:", registers.classes_of(reg))
                .unwrap_or_else(|| vec![text("It is in no register class.")]),
        );
    }
    Block::Lines(lines)
}

/// None for a dag that is no set of registers, since other dags use the same operators.
pub(super) fn of_expression(analysis: &Analysis, val: Val) -> Option<Block> {
    analysis.snapshot.class(REGISTER)?;
    let registers = analysis.snapshot.derived::<Registers>();
    let set = registers.evaluate(val);
    set.is_ok()
        .then(|| Block::Lines(vec![members(&registers, &set)]))
}

fn members(registers: &Registers, set: &Set) -> Line {
    match set {
        Ok(set) => listed(
            &format!("{}:", counted(set.len(), "register")),
            member_names(registers, set),
            MOST_MEMBERS,
        )
        .unwrap_or_else(|| vec![text("It has no registers.")]),
        Err(problem) => vec![text(format!(
            "Its members are unknown: {}.",
            problem.replace('`', "")
        ))],
    }
}

/// Its parts with their indices, then the parts of those.
fn sub_registers(eval: &Evaluation, registers: &Registers, reg: Reg) -> Vec<String> {
    let mut found = OrderedSet::from_iter([reg]);
    let mut names = Vec::new();
    let mut next = 0;
    while let Some(&outer) = found.get_index(next) {
        for &(index, part) in &registers[outer].parts {
            if found.insert(part) {
                let of = if outer == reg {
                    String::new()
                } else {
                    format!(" of {}", registers[outer].name)
                };
                names.push(format!(
                    "{} ({}{of})",
                    registers[part].name,
                    eval.by_id(index).name()
                ));
            }
        }
        next += 1;
    }
    names
}

fn listed(label: &str, names: Vec<String>, most: usize) -> Option<Line> {
    let mut shown = 0;
    let mut bytes = 0;
    while shown < names.len().min(most) && bytes < MOST_BYTES {
        bytes += names[shown].len();
        shown += 1;
    }
    let mut line = vec![text(format!("{label} ")), code(names[..shown].join(", "))];
    if shown < names.len() {
        line.push(text(format!(" and {} more", names.len() - shown)));
    }
    (shown > 0).then_some(line)
}

pub(super) fn of_index(analysis: &Analysis, record: Record) -> Block {
    let found = analysis.snapshot.derived::<LanesOfRoot>();
    let lanes = match &found.0 {
        Ok(lanes) => lanes,
        Err(problem) => {
            return Block::Lines(vec![vec![text(format!(
                "Its lanes are unknown: {}.",
                problem.replace('`', "")
            ))]]);
        }
    };
    let Some(index) = lanes.of_def(record.id) else {
        return Block::Lines(Vec::new());
    };
    let count = format!(", {}", counted(index.mask.count() as usize, "lane"));
    let mask = vec![
        text("Lane mask "),
        code(index.mask.to_string()),
        text(count),
    ];
    Block::Lines(vec![
        vec![text(extent(index.extent))],
        mask,
        vec![text(budget(lanes))],
    ])
}

fn extent(IndexBits { size, offset }: IndexBits) -> String {
    let size = size.map_or("unknown size".to_owned(), |size| {
        counted(size as usize, "bit")
    });
    format!(
        "{size}, {}",
        offset.map_or("no fixed offset".to_owned(), |offset| format!(
            "offset {offset}"
        ))
    )
}

fn budget(lanes: &Lanes) -> String {
    match lanes.ran_out_at() {
        None => format!("The target uses {} of the {LANE_BUDGET} lanes.", lanes.used),
        Some(index) => format!(
            "The target needs {} lanes, but LLVM has {LANE_BUDGET}: they run out at {}.",
            lanes.used, index.name
        ),
    }
}

/// A line for each index, then what the lanes are spent on.
pub fn lane_report(lanes: &Lanes) -> String {
    let mut indices = Vec::new();
    for index in &lanes.indices {
        let inferred = if index.inferred { ", inferred" } else { "" };
        indices.push(vec![
            index.name.clone(),
            index.mask.to_string(),
            extent(index.extent) + inferred,
        ]);
    }
    let mut families = Vec::new();
    for LaneFamily { heads, spenders } in lanes.families() {
        let inferred = spenders
            .iter()
            .filter(|&&spender| lanes.indices[spender].inferred)
            .count();
        let heads = match &heads[..] {
            [first, _, _, .., last] => format!("{first} … {last} ({} indices)", heads.len()),
            few => few.join(", "),
        };
        let how = if inferred > 0 {
            format!("{inferred} for the parts inside")
        } else {
            String::new()
        };
        let count = counted(spenders.len(), "lane") + if spenders.len() == 1 { " " } else { "" };
        families.push(vec![format!("{count:>9}"), heads, how]);
    }
    format!(
        "{}\n\n{}\n{}",
        table(&indices),
        budget(lanes),
        table(&families)
    )
    .trim()
    .to_owned()
}
