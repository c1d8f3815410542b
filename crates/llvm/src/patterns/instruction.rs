//! An instruction as a pattern sees it: its results, the operands that it takes, and its flags.

use rustc_hash::FxHashSet;
use td_eval::{DefId, Name, Record, Val};
use td_sema::Fields;
use td_sema::problem::Spot;

use super::meaning::{PatternContext, is_class, is_switched_off};
use crate::instruction::{Instruction, Operand, OperandList, parts_of};
use crate::registers::REGISTER;
use crate::types::Types;
use crate::values::operator_name;

/// The fields that say what an instruction does besides giving its results, in the order of [`InstructionInfo::flags`].
pub(super) const FLAG_FIELDS: [&str; 3] = ["mayLoad", "mayStore", "hasSideEffects"];

/// What an instruction with `usesCustomInserter` costs, where any other costs 1.
const CUSTOM_INSERTER_COST: i64 = 11;

/// An `Instruction`.
pub struct InstructionInfo {
    /// The outs and then the ins, without `variable_ops`.
    pub operands: Vec<OperandInfo>,
    /// How many of the operands are not given to it in a result: those that its own pattern sets, or else its outs.
    pub written: usize,
    /// How many results it has.
    pub results: usize,
    /// The first register in `Defs`, with its type, if it has just one. It is one more result.
    pub implicit_result: Option<(String, Types)>,
    /// It takes any number of further operands.
    pub is_variadic: bool,
    /// Its `mayLoad`, `mayStore` and `hasSideEffects`, unless they are `?`.
    pub flags: [Option<bool>; 3],
    /// What it counts for when two patterns match equally much, and then its `CodeSize`.
    pub cost: (i64, i64),
}

/// One operand of an instruction.
pub struct OperandInfo {
    /// Without the `$`.
    pub name: Option<Name>,
    /// Its register class or operand type.
    pub class: Option<DefId>,
    /// The same as it is written, with the name: `GPR:$rd`.
    pub label: String,
    /// Its types, unless it takes any.
    pub types: Option<Types>,
    /// The types of its parts, if it has any.
    pub parts: Vec<Option<Types>>,
    /// A pattern may leave it out.
    pub has_default: bool,
    /// Its list.
    pub list: OperandList,
    /// Its place in that list.
    pub position: usize,
}

/// What one operand of a result node is given for.
#[derive(Clone, Copy)]
pub struct ResultOperand {
    /// A place in [`InstructionInfo::operands`].
    pub operand: usize,
    /// Which part of it, if its parts are given one by one.
    pub part: Option<usize>,
}

impl InstructionInfo {
    pub(super) fn of(context: &PatternContext, record: Record) -> InstructionInfo {
        let instruction = Instruction(record);
        let (markers, fixed): (Vec<_>, Vec<_>) = instruction
            .operands()
            .into_iter()
            .partition(Operand::is_variadic);
        let operands: Vec<_> = fixed
            .iter()
            .map(|operand| OperandInfo::of(context, operand))
            .collect();
        let outs = || {
            operands
                .iter()
                .filter(|operand| operand.list == OperandList::Outs)
        };
        let implicit_result = record.records_in("Defs").next().and_then(|register| {
            let types = context.machine.register_types(register.def_id())?;
            let is_value = !context.machine.sorts.other.contains(types.single()?);
            is_value.then(|| (register.label().into_owned(), types.clone()))
        });
        InstructionInfo {
            written: count_set_operands(record)
                .unwrap_or(outs().count())
                .min(operands.len()),
            results: outs().filter(|out| !out.has_default).count()
                + usize::from(implicit_result.is_some()),
            implicit_result,
            is_variadic: !markers.is_empty(),
            flags: FLAG_FIELDS.map(|field| Some(record.number(field)? != 0)),
            cost: (
                if record.flag("usesCustomInserter") {
                    CUSTOM_INSERTER_COST
                } else {
                    1
                },
                record.number("CodeSize").unwrap_or(0),
            ),
            operands,
        }
    }

    /// How many of its results are operands.
    pub fn written_outs(&self) -> usize {
        self.operands[..self.written]
            .iter()
            .filter(|operand| operand.list == OperandList::Outs)
            .count()
    }

    /// What each operand of a result node is given for, as far as the instruction takes them or needs more.
    ///
    /// `fills` says, for each operand that is given, how many parts it fills. An operand with a
    /// default is left out, unless only such operands follow it and the node has more to give.
    pub fn slots(&self, fills: &[usize]) -> Vec<ResultOperand> {
        let optional = self.operands[self.written..]
            .iter()
            .rev()
            .take_while(|operand| operand.has_default)
            .count();
        let mut slots = Vec::new();
        for (index, operand) in self.operands.iter().enumerate().skip(self.written) {
            let given = fills.get(slots.len());
            if operand.has_default && (index < self.operands.len() - optional || given.is_none()) {
                continue;
            }
            if given.is_some_and(|&filled| filled < operand.parts.len()) {
                slots.extend((0..operand.parts.len()).map(|part| ResultOperand {
                    operand: index,
                    part: Some(part),
                }));
            } else {
                slots.push(ResultOperand {
                    operand: index,
                    part: None,
                });
            }
        }
        slots
    }

    /// The types that a slot takes, unless it takes any.
    pub fn types_of(&self, slot: ResultOperand) -> Option<&Types> {
        let operand = &self.operands[slot.operand];
        slot.part
            .map_or(&operand.types, |part| &operand.parts[part])
            .as_ref()
    }
}

impl OperandInfo {
    fn of(context: &PatternContext, operand: &Operand) -> OperandInfo {
        let class = operand.class().as_record();
        let name = operand.name.as_deref().filter(|name| !name.is_empty());
        let types = |class: Val| operand_types(context, class.as_record()?);
        OperandInfo {
            name: name.and_then(|name| context.snapshot.name(name)),
            class: class.map(Record::def_id),
            label: operand.label(),
            types: types(operand.class()),
            parts: class
                .map(parts_of)
                .unwrap_or_default()
                .into_iter()
                .map(|(part, _)| types(part))
                .collect(),
            has_default: operand.has_default(),
            list: operand.list,
            position: operand.position,
        }
    }

    /// Where it is declared in its instruction.
    pub fn spot(&self) -> Spot {
        self.list.spot(self.position)
    }

    /// Its class as it is written.
    pub fn class_name(&self) -> &str {
        self.label.split(':').next().unwrap_or_default()
    }

    /// Its name with the `$`.
    pub fn dollar_name(&self) -> &str {
        &self.label[self.class_name().len() + 1..]
    }
}

fn operand_types(context: &PatternContext, class: Record) -> Option<Types> {
    if class.is_a("Operand") {
        context.types_in(class, "Type")
    } else if is_class(class) {
        Some(context.machine.class_types(class))
    } else {
        class
            .is_a("PointerLikeRegClass")
            .then(|| Types::plain(context.machine.sorts.integer_pointer))
    }
}

/// How many operands an instruction's own pattern sets. None if it has no pattern.
fn count_set_operands(instruction: Record) -> Option<usize> {
    let patterns = instruction.get("Pattern")?;
    if patterns.items().len() == 0 || is_switched_off(patterns) {
        return None;
    }
    let mut names = FxHashSet::default();
    for set in patterns.items().filter_map(Val::as_dag) {
        if operator_name(set) != super::SET {
            continue;
        }
        for (value, name) in set.named_args().take(set.args().len().saturating_sub(1)) {
            let (value, name) = crate::values::without_casts(value, name);
            if !value.as_record().is_some_and(|def| def.is_a(REGISTER)) {
                names.extend(name);
            }
        }
    }
    Some(names.len())
}
