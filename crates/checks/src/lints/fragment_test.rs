//! `IsSignExtLoad` beside `IsZeroExtLoad`.

use td_llvm::Rule;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "fragment-test",
    level: Level::Error,
    stage: Stage::Patterns,
    summary: "flags of a fragment that cannot be tested together",
    details: "A fragment tests one kind of access, and one way to extend a load. Only `-gen-dag-isel` refuses \
              others, and only if a pattern uses the fragment.",
    example: "def both : PatFrag<(ops node:$at), (load node:$at)> {
  bit IsLoad = true;
  bit IsStore = true;
}
def : Pat<(i32 (both GPR:$a)), (ADD $a, $a)>;",
    check: |analysis, _| super::in_patterns(analysis, Rule::FragmentTest),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn an_extension_is_for_loads() {
        check_target(
            &LINT,
            r#"def st : PatFrag<(ops node:$v, node:$at), (store node:$v, node:$at)> { bit IsStore = 1; bit IsSignExtLoad = 1; }
def ST : Op<(outs), (ins GPR:$v, GPR:$at), "", [(st GPR:$v, GPR:$at)]>;"#,
            expect![[r#"
                main.td:2: def st : PatFrag<(ops node:$v, node:$at), (store node:$v, node:$at)> { bit IsStore = 1; bit IsSignExtLoad = «1»; }
                  error: `IsSignExtLoad` does not go with `IsStore`
                  in `ST`: main.td:3: def «ST» : Op<(outs), (ins GPR:$v, GPR:$at), "", [(st GPR:$v, GPR:$at)]>;
            "#]],
        );
    }

    #[test]
    fn an_unused_fragment_is_left_alone() {
        check_target_silent(
            "def both : PatFrag<(ops node:$at), (load node:$at)> { bit IsLoad = 1; bit IsStore = 1; }",
        );
    }

    #[test]
    fn a_cast_that_changes_nothing_has_no_test() {
        check_target(
            &LINT,
            r#"def bitconvert : SDNode<"ISD::BITCAST", SDTypeProfile<1, 1, []>>;
def odd : PatFrag<(ops node:$v), (bitconvert node:$v), [{ return isOdd(N); }]>;
def : Pat<(add GPR:$a, (odd GPR:$b)), (ADD $a, $b)>;"#,
            expect![[r#"
    main.td:4: def : Pat<(add GPR:$a, («odd» GPR:$b)), (ADD $a, $b)>;
      error: this fragment is a `bitconvert` to the type that its operand has already, so the generator cannot keep its test
"#]],
        );
    }
}
