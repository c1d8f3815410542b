//! Two sub-registers with one index.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "register-definition",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a register, tuple or class that is defined wrongly",
    details: "Each sub-register needs an index of its own, a tuple has at least two, a class has a type, and its \
              `AllocationPriority` is from 0 to 31.",
    example: "def D0 : Register<\"d0\"> {
  let SubRegs = [R0, R1];
  let SubRegIndices = [lo];
}",
    check: |analysis, _| super::in_registers(analysis, Rule::RegisterDefinition),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn an_index_names_one_part() {
        check_target(
            &LINT,
            r#"def D0 : Register<"d0"> { let SubRegs = [R0, R1]; let SubRegIndices = [lo, lo]; }
def None : RegisterClass<"T", [], 32, (add R0)>;"#,
            expect![[r#"
                main.td:2: def D0 : Register<"d0"> { let SubRegs = [R0, R1]; let SubRegIndices = [lo, «lo»]; }
                  error: `lo` names two parts of `D0`
                main.td:3: def None : RegisterClass<"T", «[]», 32, (add R0)>;
                  error: `None` needs at least one type
            "#]],
        );
    }

    #[test]
    fn a_sound_pair() {
        check_target_silent(
            r#"def D0 : Register<"d0"> { let SubRegs = [F0, F1]; let SubRegIndices = [lo, hi]; }"#,
        );
    }
}
