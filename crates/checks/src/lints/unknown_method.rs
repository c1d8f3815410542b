//! `DeclareOpInterfaceMethods<Cost, ["getCots"]>`.

use td_mlir::{Advice, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "unknown-method",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "an unknown method in `DeclareOpInterfaceMethods`",
    details: "mlir-tblgen skips such a name, so the op keeps the interface's default, and a definition of the \
              method in C++ does not compile.",
    example: "def Cost : OpInterface<\"Cost\"> {
  let methods = [InterfaceMethod<\"Cycles.\", \"int\", \"getCost\", (ins), \"\", \"return 1;\">];
}
def MulOp : Demo_Op<\"mul\", [DeclareOpInterfaceMethods<Cost, [\"getCots\"]>]>;",
    check: |analysis, _| super::in_dialect::<Advice>(analysis, Rule::UnknownMethod),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn a_name_that_is_like_none() {
        check_dialect(
            &LINT,
            r#"def Cost : OpInterface<"Cost"> {
  let methods = [InterfaceMethod<"Cycles.", "int", "getCost", (ins), "", "return 1;">];
}
def A : Demo_Op<"a", [DeclareOpInterfaceMethods<Cost, ["getCost", "fold"]>]>;"#,
            expect![[r#"
    main.td:5: def A : Demo_Op<"a", [DeclareOpInterfaceMethods<Cost, ["getCost", "«fold»"]>]>;
      warning: `Cost` has no method `fold`, so none is declared for it
"#]],
        );
    }

    #[test]
    fn a_known_method() {
        check_dialect_silent(
            r#"def Cost : OpInterface<"Cost"> {
  let methods = [InterfaceMethod<"Cycles.", "int", "getCost", (ins), "", "return 1;">];
}
def A : Demo_Op<"a", [DeclareOpInterfaceMethods<Cost, ["getCost"]>]>;"#,
        );
    }
}
