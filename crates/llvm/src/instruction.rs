//! What an instruction looks like to the assembler and the encoder.

use std::borrow::Cow;

use td_eval::{Dag, Evaluation, Location, Record, Val, View};
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::{Expression, Fields};

/// The class of all instructions.
pub const INSTRUCTION: &str = "Instruction";
/// The field that holds an instruction's encoding.
pub const ENCODING_FIELD: &str = "Inst";
/// The field with the number of its bytes.
pub const SIZE_FIELD: &str = "Size";
const PREDICATES_FIELD: &str = "Predicates";
/// The fields with its text, its operands, its patterns, its predicates and its back end.
pub const DESCRIBING_FIELDS: [&str; 6] = [
    "AsmString",
    "OutOperandList",
    "InOperandList",
    "Pattern",
    PREDICATES_FIELD,
    "Namespace",
];
/// The last version whose encoder matches fields with operands by their position.
const POSITIONAL_UNTIL: u32 = 15;

/// One of an instruction's two lists of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandList {
    /// What it writes.
    Outs,
    /// What it reads.
    Ins,
}

/// One named or nameless operand.
#[derive(Clone)]
pub struct Operand<'a> {
    /// Without the `$`.
    pub name: Option<Cow<'a, str>>,
    /// What stands before the name: a def, or for `(mem $base, $offset):$addr` that dag.
    pub value: Val<'a>,
    /// The list that it is in.
    pub list: OperandList,
    /// Its place in that list.
    pub position: usize,
}

/// A record that derives from `Instruction`.
#[derive(Clone, Copy)]
pub struct Instruction<'a>(pub Record<'a>);

impl OperandList {
    /// Both, in the order in which the generators number their operands.
    pub const ALL: [OperandList; 2] = [OperandList::Outs, OperandList::Ins];

    /// The field that holds it.
    pub fn field(self) -> &'static str {
        match self {
            OperandList::Outs => "OutOperandList",
            OperandList::Ins => "InOperandList",
        }
    }

    /// The operator of its dag.
    pub fn operator(self) -> &'static str {
        match self {
            OperandList::Outs => "outs",
            OperandList::Ins => "ins",
        }
    }

    /// The operand at a place in it.
    pub fn spot(self, position: usize) -> Spot {
        Spot::field(self.field()).then(Step::Argument(position))
    }

    /// The list that a dag is written as. MLIR uses the same two operators.
    pub fn written_as(dag: Expression) -> Option<OperandList> {
        let operator = dag.dag_parts().next()?.value.code.text();
        OperandList::ALL
            .into_iter()
            .find(|list| list.operator() == operator)
    }
}

impl<'a> Operand<'a> {
    /// Its register class or operand type.
    pub fn class(&self) -> Val<'a> {
        self.value.as_dag().map_or(self.value, Dag::operator)
    }

    /// Whether it is `variable_ops`, which stands for any number of operands.
    pub fn is_variadic(&self) -> bool {
        self.class()
            .as_record()
            .is_some_and(|class| class.label() == "variable_ops")
    }

    /// The number that its first part has by default. A register counts as 0.
    pub fn default_number(&self) -> Option<i64> {
        let (first, _) = self.class().as_record()?.dag("DefaultOps")?.args().next()?;
        let (plain, _) = crate::values::without_casts(first, None);
        Some(plain.as_int().unwrap_or(0))
    }

    /// Whether a pattern may leave it out.
    pub fn has_default(&self) -> bool {
        let class = self
            .class()
            .as_record()
            .filter(|class| class.is_a("OperandWithDefaultOps"));
        class
            .and_then(|class| class.dag("DefaultOps"))
            .is_some_and(|default| default.args().len() > 0)
    }

    /// Where it is written.
    pub fn spot(&self) -> Spot {
        self.list.spot(self.position)
    }

    /// The parts of its class, each with its name. A plain operand has none.
    pub fn parts(&self) -> Vec<(Val<'a>, Option<Cow<'a, str>>)> {
        self.class().as_record().map(parts_of).unwrap_or_default()
    }

    /// How many operands of a machine instruction it makes.
    pub fn width(&self) -> usize {
        self.parts().len().max(1)
    }

    /// Whether it has this name, which is given without the `$`.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    /// Its class and its name, as in `GPR:$rd`.
    pub(crate) fn label(&self) -> String {
        let class = self.class().as_record().map_or("?".into(), Fields::label);
        format!("{class}:${}", self.name.as_deref().unwrap_or_default())
    }

    /// Its name with the `$`.
    pub fn dollar_name(&self) -> String {
        format!("${}", self.name.as_deref().unwrap_or_default())
    }

    /// The names that it gives its parts.
    pub fn part_names(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.value
            .as_dag()
            .into_iter()
            .flat_map(Dag::args)
            .filter_map(|(_, name)| name)
    }
}

impl<'a> Instruction<'a> {
    /// None for any other record.
    pub fn of(record: Record<'a>) -> Option<Instruction<'a>> {
        record.is_a(INSTRUCTION).then_some(Instruction(record))
    }

    /// Where the class of all instructions is declared.
    pub fn class_location(eval: &Evaluation) -> Option<Location> {
        eval.locate(eval.class(INSTRUCTION)?.signature.site)
    }

    /// Its assembly string, unless that is empty.
    pub fn asm_string(self) -> Option<Cow<'a, str>> {
        self.0
            .get("AsmString")?
            .as_str()
            .filter(|text| !text.is_empty())
    }

    /// Its encoding, if that is a fixed number of bits.
    pub fn encoding(self) -> Option<Val<'a>> {
        self.0
            .get(ENCODING_FIELD)
            .filter(|bits| matches!(bits.view(), View::Bits))
    }

    /// The predicates that a processor needs for it.
    pub fn predicates(self) -> impl Iterator<Item = Record<'a>> {
        self.0.records_in(PREDICATES_FIELD)
    }

    /// The outs, then the ins.
    pub fn operands(self) -> Vec<Operand<'a>> {
        let mut operands = Vec::new();
        for list in OperandList::ALL {
            let args = self
                .0
                .get(list.field())
                .and_then(Val::as_dag)
                .into_iter()
                .flat_map(Dag::args);
            operands.extend(args.enumerate().map(|(position, (value, name))| Operand {
                name,
                value,
                list,
                position,
            }));
        }
        operands
    }

    /// The operands that the generators number: all but `variable_ops`.
    pub fn fixed_operands(self) -> Vec<Operand<'a>> {
        let mut operands = self.operands();
        operands.retain(|operand| !operand.is_variadic());
        operands
    }

    /// The names of its operands and of their parts.
    pub fn operand_names(self) -> Vec<Cow<'a, str>> {
        self.operands()
            .iter()
            .flat_map(|operand| operand.name.clone().into_iter().chain(operand.part_names()))
            .collect()
    }

    /// Whether every back end has it, as it has `COPY`.
    pub fn is_built_in(self) -> bool {
        self.0.text("Namespace") == "TargetOpcode"
    }

    /// Whether the encoder reads it.
    pub fn is_encoded(self) -> bool {
        !self.0.flag("isPseudo") && !self.is_built_in()
    }

    /// Whether the disassembler reads it.
    pub fn is_decoded(self) -> bool {
        self.is_encoded() && !self.0.flag("isCodeGenOnly") && !self.0.flag("isAsmParserOnly")
    }
}

/// How many bytes an instruction or one of its encodings has. It is 0 if that is not told.
pub fn size_in_bytes(holder: Record) -> u32 {
    holder
        .number(SIZE_FIELD)
        .and_then(|size| u32::try_from(size).ok())
        .unwrap_or(0)
}

/// The instructions that get an opcode. From LLVM 22, a def that only gives a built-in other operands gets none.
pub fn all(eval: &Evaluation) -> impl Iterator<Item = Record<'_>> {
    let variation = eval
        .class("TargetSpecializedStandardPseudoInstruction")
        .map(|class| class.id());
    eval.derived_from(INSTRUCTION)
        .filter(move |record| variation.is_none_or(|class| !record.derives_from(class)))
}

/// The `InstrInfo` of the root's target.
pub(crate) fn instruction_set(eval: &Evaluation) -> Option<Record<'_>> {
    crate::target(eval)?.record_in("InstructionSet")
}

/// The parts of a complex operand, each with its name. Any other has none.
pub fn parts_of(class: Record<'_>) -> Vec<(Val<'_>, Option<Cow<'_, str>>)> {
    let parts = class.dag("MIOperandInfo").filter(|_| class.is_a("Operand"));
    parts.into_iter().flat_map(Dag::args).collect()
}

/// Whether the encoder gives a field without a namesake the next operand, as it did up to LLVM 15.
pub fn encodes_by_position(eval: &Evaluation, llvm_version: Option<u32>) -> bool {
    let asks_for_it = |info: Record| info.flag("useDeprecatedPositionallyEncodedOperands");
    llvm_version.is_some_and(|version| version <= POSITIONAL_UNTIL)
        || eval.derived_from("InstrInfo").any(asks_for_it)
}
