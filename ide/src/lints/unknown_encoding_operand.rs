//! `let Inst{3-0} = dest;` in an instruction that has no `$dest`.

use td_isa::operands::Place;
use td_project::Level;

use super::blame::{self, Blamed};
use super::{Finding, Findings, Lint, Scope};
use crate::Analysis;

pub(super) const LINT: Lint = Lint {
    code: "unknown-encoding-operand",
    level: Level::Warning,
    summary: "`Inst` bits taken from a field that names no operand",
    details: "The encoder fills a field that has no value from the operand of the same name, and `-gen-emitter` fails if \
              there is none. Pseudo-instructions, fields declared with `field`, and trees up to LLVM 15, which match by \
              position, are left alone.",
    example: "def INC : Instruction {
  let OutOperandList = (outs GPR:$target);
  let InOperandList = (ins);
  bits<4> dest;
  bits<8> Inst = {1, 0, 0, 1, dest};
}",
    check,
};

fn check(a: &mut Analysis, _: &Scope) -> Findings {
    blame::report(a, Place::Encoding, |_| true, |blamed| Some(describe(blamed)))
}

fn describe(blamed: &Blamed) -> Finding {
    let (name, subject, operands): (&str, String, String) = (&blamed.slip.name, blamed.subject(), blamed.operands());
    let message: String =
        format!("`Inst` takes bits from `{name}`, which has no value and is no operand of {subject}; {operands}");
    blamed.with_uses(Finding::new(blamed.location, message))
}
