//! `"$rd=$rs1"`, or a tie between two inputs.

use td_llvm::Rule;
use td_llvm::operands::OperandProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "operand-constraint",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a constraint that is malformed, or ties what cannot be tied",
    details: "`Constraints` is a list of `$out = $in` and `@earlyclobber $out`. The generators want blanks around \
              the `=` and none before the `@`; the fix sets them. An input is tied to one output and an output to \
              one input, and a complex operand only through a part, as in `$address.base`.",
    example: "let Constraints = \"$rs1 = $rs2\" in
def SWAP : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;",
    check: |analysis, _| super::in_part::<OperandProblems>(analysis, Rule::OperandConstraint),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn forms_and_ties() {
        check_target(
            &LINT,
            r#"def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
class Tied<string text> : Op<(outs GPR:$a, GPR:$b), (ins GPR:$c, GPR:$d, mem:$m)> { let Constraints = text; }
def A : Tied<"$a=$c">;
def B : Tied<"$a = $c, @earlyclobber $b">;
def C : Tied<"$a = $c, $a = $d">;
def D : Tied<"$a = $c, $b = $c">;
def E : Tied<"$a = $m">;
def F : Tied<"$a = $m.index">;
def G : Tied<"$a == $c">;
def H : Tied<"a = $c">;"#,
            expect![[r#"
    main.td:4: def A : Tied<"«$a=$c»">;
      error: the generators mind the blanks in a constraint; write `$a = $c`
      Change to `$a = $c` => def A : Tied<"$a = $c">;
    main.td:5: def B : Tied<"$a = $c,« @earlyclobber $b»">;
      error: the generators mind the blanks in a constraint; write `@earlyclobber $b`
      Change to `@earlyclobber $b` => def B : Tied<"$a = $c,@earlyclobber $b">;
    main.td:6: def C : Tied<"$a = $c,« $a = $d»">;
      error: another input is tied to `$a` already
    main.td:7: def D : Tied<"$a = $c,« $b = $c»">;
      error: `$c` has a constraint already, and can have only one
    main.td:8: def E : Tied<"$a = «$m»">;
      error: `$m` has 2 parts; name one of them, as in `$m.base`
      its `ins`: main.td:3: class Tied<string text> : Op<(outs GPR:$a, GPR:$b), «(ins GPR:$c, GPR:$d, mem:$m)»> { let Constraints = text; }
      its `outs`: main.td:3: class Tied<string text> : Op<«(outs GPR:$a, GPR:$b)», (ins GPR:$c, GPR:$d, mem:$m)> { let Constraints = text; }
    main.td:9: def F : Tied<"$a = «$m.index»">;
      error: `$m` has no part `index`
      its `ins`: main.td:3: class Tied<string text> : Op<(outs GPR:$a, GPR:$b), «(ins GPR:$c, GPR:$d, mem:$m)»> { let Constraints = text; }
      its `outs`: main.td:3: class Tied<string text> : Op<«(outs GPR:$a, GPR:$b)», (ins GPR:$c, GPR:$d, mem:$m)> { let Constraints = text; }
    main.td:10: def G : Tied<"«$a == $c»">;
      error: `$a == $c` is no constraint; write `$out = $in` or `@earlyclobber $out`
    main.td:11: def H : Tied<"«a» = $c">;
      error: `a` is no operand; a name begins with `$`
"#]],
        );
    }

    #[test]
    fn either_way_round() {
        check_target_silent(
            r#"def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
let Constraints = "$c = $a, $b = $m.base,@earlyclobber $a" in
def A : Op<(outs GPR:$a, GPR:$b), (ins GPR:$c, mem:$m)>;"#,
        );
    }
}
