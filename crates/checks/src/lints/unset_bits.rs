//! `let Inst{7-4} = opcode; let Inst{1-0} = rd;` and nothing for bits 3 and 2.

use td_llvm::Rule;
use td_llvm::encoding::EncodingAdvice;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unset-bits",
    level: Level::Hint,
    stage: Stage::Advice,
    summary: "bits of `Inst` that nothing sets",
    details: "The encoder writes 0 there, and the disassembler accepts anything. A `?` that is written out is \
              taken as meant, and so is any bit of an instruction that has a `PostEncoderMethod` or a \
              `DecoderMethod`.",
    example: "def INC : Op<(outs GPR:$rd), (ins), \"inc $rd\"> {
  bits<2> rd;
  bits<8> Inst;
  let Size = 1;
  let Inst{7-4} = 0b0110;
  let Inst{1-0} = rd;
}",
    check: |analysis, _| super::in_part::<EncodingAdvice>(analysis, Rule::UnsetBits),
};
