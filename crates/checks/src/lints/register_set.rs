//! `(sra R0, R1)` as the members of a class.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "register-set",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an expression that is no set of registers",
    details: "It reads the members of classes, tuples and lists of callee-saved registers, and `AltOrders`, which \
              may hold only members of their class.",
    example: "def Upper : RegisterClass<\"T\", [i32], 32, (sequence \"R%u\", 2, 4)>;",
    check: |analysis, _| super::in_registers(analysis, Rule::RegisterSet),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn the_innermost_part_is_shown_and_only_in_its_own_set() {
        check_target(
            &LINT,
            r#"def A : RegisterClass<"T", [i32], 32, (add R0, (mul R1, R2))>;
def B : RegisterClass<"T", [i32], 32, (add A, R3)>;
def C : RegisterClass<"T", [i32], 32, (add R0, i32)>;"#,
            expect![[r#"
                main.td:2: def A : RegisterClass<"T", [i32], 32, (add R0, («mul» R1, R2))>;
                  error: `mul` is not an operator on sets
                main.td:4: def C : RegisterClass<"T", [i32], 32, (add R0, «i32»)>;
                  error: `i32` is not a register or a set of them
            "#]],
        );
    }

    #[test]
    fn an_order_holds_only_members() {
        check_target(
            &LINT,
            r#"def A : RegisterClass<"T", [i32], 32, (add R0, R1)> { list<dag> AltOrders = [(add R1, R2)]; }"#,
            expect![[r#"
                main.td:2: def A : RegisterClass<"T", [i32], 32, (add R0, R1)> { list<dag> AltOrders = [«(add R1, R2)»]; }
                  error: `R2` is in this order, but is no member of `A`
                  its members: main.td:2: def A : RegisterClass<"T", [i32], 32, «(add R0, R1)»> { list<dag> AltOrders = [(add R1, R2)]; }
            "#]],
        );
    }

    #[test]
    fn any_def_can_be_taken_out() {
        check_target_silent(r#"def A : RegisterClass<"T", [i32], 32, (sub GPR, i32)>;"#);
    }
}
