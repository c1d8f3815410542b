//! What an instruction looks like to the assembler and the encoder.

use td_eval::{Record, Val, Value, View};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub asm_string: Option<Value>,
    pub outs: Vec<Operand>,
    pub ins: Vec<Operand>,
    /// The name of the field that holds its encoding, if that is a fixed number of bits.
    pub encoding: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub class: Value,
    /// Without the `$`.
    pub name: Option<String>,
}

impl Instruction {
    pub fn of(record: Record) -> Option<Instruction> {
        let operands = |list: &str| -> Vec<Operand> {
            let args = record.get(list).and_then(Val::as_dag).into_iter().flat_map(|dag| dag.args());
            args.map(|(class, name)| Operand { class: class.value, name: name.map(String::from) }).collect()
        };
        let has_bits: bool = record.get("Inst").is_some_and(|inst| matches!(inst.view(), View::Bits));
        record.is_a("Instruction").then(|| Instruction {
            asm_string: record
                .get("AsmString")
                .filter(|asm| asm.as_str().is_some_and(|text| !text.is_empty()))
                .map(|asm| asm.value),
            outs: operands("OutOperandList"),
            ins: operands("InOperandList"),
            encoding: record.session().name("Inst").filter(|_| has_bits),
        })
    }
}
