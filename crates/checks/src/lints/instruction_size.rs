//! `let Size = 2;` with 32 bits of `Inst`.

use td_llvm::Rule;
use td_llvm::encoding::EncodingAdvice;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "instruction-size",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a `Size` that cuts `Inst` short, or is longer than it",
    details: "The disassembler reads only `Size` bytes, and branch distances are worked out from it. Zeros and `?` \
              may lie beyond it, as they do where one class serves instructions of several lengths.",
    example: "def INC : Op<(outs GPR:$rd), (ins), \"inc $rd\"> {
  bits<2> rd;
  bits<16> Inst = {0b01100000000000, rd};
  let Size = 1;
}",
    check: |analysis, _| super::in_part::<EncodingAdvice>(analysis, Rule::InstructionSize),
};
