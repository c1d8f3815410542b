//! `let isPseudo = ?;`, or a `?` in `TSFlags`.

use td_llvm::Rule;
use td_llvm::operands::OperandProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unset-field",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a `?` in a field that every instruction needs",
    details: "Of an instruction's flags, only `mayLoad`, `mayStore` and `hasSideEffects` may stay open. Every bit \
              of `TSFlags` needs a value.",
    example: "def NEG : Op<(outs GPR:$rd), (ins GPR:$rs)> {
  bits<2> Kind;
  let TSFlags{5-4} = Kind;
}",
    check: |analysis, _| super::in_part::<OperandProblems>(analysis, Rule::UnsetField),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn flags() {
        check_target(
            &LINT,
            "def A : Op<(outs), (ins)> { let isPseudo = ?; }
def B : Instruction { let InOperandList = (ins); let isCodeGenOnly = true; }",
            expect![[r#"
    main.td:2: def A : Op<(outs), (ins)> { let isPseudo = «?»; }
      error: `isPseudo` is `?`, and every instruction needs a value for it
    main.td:3: def «B» : Instruction { let InOperandList = (ins); let isCodeGenOnly = true; }
      error: `OutOperandList` is `?`, and every instruction needs a value for it
"#]],
        );
    }

    #[test]
    fn inferred_flags() {
        check_target_silent("def A : Op<(outs), (ins)> { let hasSideEffects = ?; }");
    }
}
