//! `AllTypesMatch<["lhs", "rsh"]>`.

use td_mlir::{Advice, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "trait-name",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a trait's string that names nothing of its op",
    details: "It covers every trait with a condition in which `$name` stands for a member of the op, such as \
              `AllTypesMatch` and `TypesMatchWith`, and the attribute that a `VariadicOfVariadic` names. The name would stay in the generated C++, which then does not \
              compile.",
    example: "def AddOp : Demo_Op<\"add\", [AllTypesMatch<[\"left\", \"rihgt\"]>]> {
  let arguments = (ins AnyType:$left, AnyType:$right);
}",
    check: |analysis, _| super::in_dialect::<Advice>(analysis, Rule::TraitName),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn a_shared_trait_is_blamed_at_the_op_that_lacks_the_name() {
        check_dialect(
            &LINT,
            r#"class Alike<string name> : Demo_Op<name, [AllTypesMatch<["a", "b"]>]>;
def A : Alike<"a"> { let arguments = (ins I32:$a, I32:$b); }
def B : Alike<"b"> { let arguments = (ins I32:$a, I32:$other); }"#,
            expect![[r#"
    main.td:4: def «B» : Alike<"b"> { let arguments = (ins I32:$a, I32:$other); }
      warning: `AllTypesMatch` names `b`, but `B` has nothing of that name; it has `a`, `other`
      the name is written here: main.td:2: class Alike<string name> : Demo_Op<name, [AllTypesMatch<["a", "«b»"]>]>;
"#]],
        );
    }

    #[test]
    fn results_count_too() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a", [AllTypesMatch<["a", "r"]>]> { let arguments = (ins I32:$a); let results = (outs I32:$r); }"#,
        );
    }

    #[test]
    fn a_dollar_too_many_and_a_segment_attribute() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a", [AllTypesMatch<["$a"]>]> { let arguments = (ins I32:$a); }
def B : Demo_Op<"b"> { let arguments = (ins VariadicOfVariadic<I32, "sizes">:$cases); }"#,
            expect![[r#"
                main.td:2: def A : Demo_Op<"a", [AllTypesMatch<["$«a»"]>]> { let arguments = (ins I32:$a); }
                  warning: `AllTypesMatch` takes names without their `$`; write "a"
                main.td:3: def B : Demo_Op<"b"> { let arguments = (ins VariadicOfVariadic<I32, "«sizes»">:$cases); }
                  warning: the sizes of the operand `$cases` are kept in `$sizes`, but the op has no such attribute; add `DenseI32ArrayAttr:$sizes`
            "#]],
        );
    }

    #[test]
    fn a_dollar_too_many_is_reported_for_that_name_alone() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a", [AllTypesMatch<["a", "$ab"]>]> { let arguments = (ins I32:$a, I32:$ab); }"#,
            expect![[r#"
                main.td:2: def A : Demo_Op<"a", [AllTypesMatch<["a", "$«ab»"]>]> { let arguments = (ins I32:$a, I32:$ab); }
                  warning: `AllTypesMatch` takes names without their `$`; write "ab"
            "#]],
        );
    }
}
