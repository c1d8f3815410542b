//! An operand and a result that are both `$value`.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "member-name",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a name that an op has twice, or whose accessor every op has",
    details: "Operands, attributes, results, regions and successors share one set of names. `$in_bounds` and \
              `$inBounds` count as one, since both are read by `getInBounds()`. Every op has `getOperation()` and \
              `getAttributes()`, and most have `getOperands()`, `getRegions()` and `getType()`.",
    example: "def CopyOp : Demo_Op<\"copy\"> {
  let arguments = (ins I32:$value);
  let results = (outs I32:$value);
}",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::MemberName),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn accessors_clash() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins I32:$in_bounds, I32:$inBounds); }
def B : Demo_Op<"b"> { let arguments = (ins I32:$operands, I32:$other); }"#,
            expect![[r#"
    main.td:2: def A : Demo_Op<"a"> { let arguments = (ins I32:$in_bounds, I32:$«inBounds»); }
      error: `$inBounds` and `$in_bounds` would both be read by `getInBounds()`
      the first: main.td:2: def A : Demo_Op<"a"> { let arguments = (ins «I32:$in_bounds», I32:$inBounds); }
    main.td:3: def B : Demo_Op<"b"> { let arguments = (ins I32:$«operands», I32:$other); }
      error: `$operands` would be read by `getOperands()`, which every op has already; give it another name
"#]],
        );
    }

    #[test]
    fn one_list_may_be_the_operands() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a"> { let arguments = (ins Variadic<I32>:$operands); }"#,
        );
    }
}
