//! Two `Variadic` operands, and no trait that says where the first ends.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "variadic-segments",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "several variadic operands or results without a segment trait",
    details: "An op with two or more optional or variadic operands has either `AttrSizedOperandSegments` or \
              `SameVariadicOperandSize`, and an op with fewer cannot have the first. Results have their own pair \
              of traits.",
    example: "def CallOp : Demo_Op<\"call\"> {
  let arguments = (ins Variadic<I32>:$inputs, Optional<I32>:$token);
}",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::VariadicSegments),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn the_trait_is_added_to_any_list() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a", [Pure]> { let arguments = (ins Variadic<I32>:$a, Optional<I32>:$b); }
def B : Demo_Op<"b", []> { let arguments = (ins Variadic<I32>:$a, Variadic<I32>:$b); }
def C : Demo_Op<"c", [AttrSizedOperandSegments]> { let arguments = (ins Variadic<I32>:$a); }"#,
            expect![[r#"
    main.td:2: def A : Demo_Op<"a", [Pure]> { let arguments = (ins Variadic<I32>:$a, «Optional<I32>:$b»); }
      error: the operands `$a`, `$b` all vary in length, so the op needs `AttrSizedOperandSegments` or `SameVariadicOperandSize` to tell them apart
      the first: main.td:2: def A : Demo_Op<"a", [Pure]> { let arguments = (ins «Variadic<I32>:$a», Optional<I32>:$b); }
      the op: main.td:2: def «A» : Demo_Op<"a", [Pure]> { let arguments = (ins Variadic<I32>:$a, Optional<I32>:$b); }
      Add `AttrSizedOperandSegments` => def A : Demo_Op<"a", [Pure, AttrSizedOperandSegments]> { let arguments = (ins Variadic<I32>:$a, Optional<I32>:$b); }
      Add `SameVariadicOperandSize` => def A : Demo_Op<"a", [Pure, SameVariadicOperandSize]> { let arguments = (ins Variadic<I32>:$a, Optional<I32>:$b); }
    main.td:3: def B : Demo_Op<"b", []> { let arguments = (ins Variadic<I32>:$a, «Variadic<I32>:$b»); }
      error: the operands `$a`, `$b` all vary in length, so the op needs `AttrSizedOperandSegments` or `SameVariadicOperandSize` to tell them apart
      the first: main.td:3: def B : Demo_Op<"b", []> { let arguments = (ins «Variadic<I32>:$a», Variadic<I32>:$b); }
      the op: main.td:3: def «B» : Demo_Op<"b", []> { let arguments = (ins Variadic<I32>:$a, Variadic<I32>:$b); }
      Add `AttrSizedOperandSegments` => def B : Demo_Op<"b", [AttrSizedOperandSegments]> { let arguments = (ins Variadic<I32>:$a, Variadic<I32>:$b); }
      Add `SameVariadicOperandSize` => def B : Demo_Op<"b", [SameVariadicOperandSize]> { let arguments = (ins Variadic<I32>:$a, Variadic<I32>:$b); }
    main.td:4: def C : Demo_Op<"c", [«AttrSizedOperandSegments»]> { let arguments = (ins Variadic<I32>:$a); }
      error: `AttrSizedOperandSegments` needs at least two optional or variadic operands, and this op has 1
      the operand `$a`: main.td:4: def C : Demo_Op<"c", [AttrSizedOperandSegments]> { let arguments = (ins «Variadic<I32>:$a»); }
"#]],
        );
    }

    #[test]
    fn a_list_of_traits_will_do() {
        check_dialect_silent(
            r#"def Sized : TraitList<[Pure, AttrSizedOperandSegments]>;
def A : Demo_Op<"a", [Sized]> { let arguments = (ins Variadic<I32>:$a, Optional<I32>:$b); }"#,
        );
    }
}
