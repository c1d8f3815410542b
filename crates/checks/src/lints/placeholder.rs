//! `$builder` for `$_builder`.

use td_mlir::{Advice, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "placeholder",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a placeholder that lacks its underscore",
    details: "The generators fill in `$_builder`, `$_state`, `$_self`, `$_op`, `$_ctxt` and their kin. Without the \
              underscore the word stays in the C++, which then does not compile.",
    example: "def ZeroOp : Demo_Op<\"zero\"> {
  let builders = [OpBuilder<(ins), [{ build($builder, $_state, 0); }]>];
}",
    check: |analysis, _| super::in_dialect::<Advice>(analysis, Rule::Placeholder),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn in_a_condition_and_a_call() {
        check_dialect(
            &LINT,
            r#"def Small : TypeConstraint<CPred<"$self.isSmall()">>;
def Here : NativeCodeCall<"$builder.at($loc)">;"#,
            expect![[r#"
    main.td:2: def Small : TypeConstraint<CPred<"$«self».isSmall()">>;
      warning: nothing is put in for `$self`; did you mean `$_self`?
      Change to `$_self` => def Small : TypeConstraint<CPred<"$_self.isSmall()">>;
    main.td:3: def Here : NativeCodeCall<"$«builder».at($loc)">;
      warning: nothing is put in for `$builder`; did you mean `$_builder`?
      Change to `$_builder` => def Here : NativeCodeCall<"$_builder.at($loc)">;
    main.td:3: def Here : NativeCodeCall<"$builder.at($«loc»)">;
      warning: nothing is put in for `$loc`; did you mean `$_loc`?
      Change to `$_loc` => def Here : NativeCodeCall<"$builder.at($_loc)">;
"#]],
        );
    }

    #[test]
    fn a_member_may_have_such_a_name() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a", [AllTypesMatch<["self", "b"]>]> { let arguments = (ins I32:$self, I32:$b); }"#,
        );
    }
}
