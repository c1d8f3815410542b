//! `(REG_SEQUENCE Pair, $a, odd)` for a class without `odd`.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-sub-register",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a sub-register index that no register of the class has",
    details: "It reads `REG_SEQUENCE`, and `EXTRACT_SUBREG` and `INSERT_SUBREG` of a value whose class the result \
              gives. Indices that follow from others count.",
    example: "def top : SubRegIndex<32, 64>;
def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE Pair, $a, lo, $a, top)>;",
    check: |analysis, _| super::in_advice(analysis, Rule::UnknownSubRegister),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn the_class_of_an_instructions_result_counts() {
        check_target(
            &LINT,
            "def : Pat<(sub GPR:$a, GPR:$b), (EXTRACT_SUBREG (ADD $a, $b), lo)>;",
            expect![[r#"
                main.td:2: def : Pat<(sub GPR:$a, GPR:$b), (EXTRACT_SUBREG (ADD $a, $b), «lo»)>;
                  warning: `GPR` has no sub-register `lo`; it has none
                  the class: target.td:5: def «GPR» : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 3)>;
            "#]],
        );
    }

    #[test]
    fn an_index_of_the_class_is_sound() {
        check_target_silent("def : Pat<(i64 (zext GPR:$a)), (REG_SEQUENCE Pair, $a, lo, $a, hi)>;");
    }
}
