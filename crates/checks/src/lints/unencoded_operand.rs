//! An operand whose field `Inst` never reads.

use td_llvm::Rule;
use td_llvm::encoding::EncodingAdvice;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unencoded-operand",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "an operand that is printed, but never encoded",
    details: "It is reported if the instruction has a field of the operand's name that waits for a value. An \
              operand that is tied to an encoded one, a class of one register, and an instruction with a \
              `PostEncoderMethod` or a `DecoderMethod` are left alone.",
    example: "def INC : Op<(outs GPR:$rd), (ins), \"inc $rd\"> {
  bits<2> rd;
  bits<8> Inst;
  let Size = 1;
  let Inst = 0b01100000;
}",
    check: |analysis, _| super::in_part::<EncodingAdvice>(analysis, Rule::UnencodedOperand),
};
