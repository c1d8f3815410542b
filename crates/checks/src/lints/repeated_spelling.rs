//! Two ops that are both `demo.add`.

use td_mlir::{Advice, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "repeated-spelling",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a mnemonic, a case of an enum, a pass or an option that is there twice",
    details: "Two ops, types or attributes with one mnemonic abort the program when the dialect is loaded, or one \
              is never parsed. Two cases of an enum with one value or name do not compile, and with one string \
              only the first is ever parsed. The cases of a bit enum may share a value.",
    example: "def AddOp : Demo_Op<\"add\">;
def SubOp : Demo_Op<\"add\">;",
    check: |analysis, _| super::in_dialect::<Advice>(analysis, Rule::RepeatedSpelling),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn cases_and_options() {
        check_dialect(
            &LINT,
            r#"def Mode : EnumInfo<"Mode", "", [EnumCase<"Up", 0, "up">, EnumCase<"Down", 0, "down">, EnumCase<"Near", 2, "up">]>;
def Fold : Pass<"fold"> { let options = [Option<"a", "depth", "int", "1", "">, Option<"b", "depth", "int", "1", "">]; }"#,
            expect![[r#"
                main.td:2: def Mode : EnumInfo<"Mode", "", [EnumCase<"Up", 0, "up">, «EnumCase<"Down", 0, "down">», EnumCase<"Near", 2, "up">]>;
                  warning: `Down` has the same `value` as `Up`, 0
                  the first: main.td:2: def Mode : EnumInfo<"Mode", "", [«EnumCase<"Up", 0, "up">», EnumCase<"Down", 0, "down">, EnumCase<"Near", 2, "up">]>;
                main.td:2: def Mode : EnumInfo<"Mode", "", [EnumCase<"Up", 0, "up">, EnumCase<"Down", 0, "down">, «EnumCase<"Near", 2, "up">»]>;
                  warning: `Near` has the same `str` as `Up`, "up"
                  the first: main.td:2: def Mode : EnumInfo<"Mode", "", [«EnumCase<"Up", 0, "up">», EnumCase<"Down", 0, "down">, EnumCase<"Near", 2, "up">]>;
                main.td:3: def Fold : Pass<"fold"> { let options = [Option<"a", "depth", "int", "1", "">, «Option<"b", "depth", "int", "1", "">»]; }
                  warning: `b` has the same `argument` as `a`, "depth"
                  the first: main.td:3: def Fold : Pass<"fold"> { let options = [«Option<"a", "depth", "int", "1", "">», Option<"b", "depth", "int", "1", "">]; }
            "#]],
        );
    }

    #[test]
    fn an_op_and_a_type_may_share_a_mnemonic() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a">;
def T : TypeDef<Demo, "T"> { let mnemonic = "a"; }"#,
        );
    }
}
