//! `(ins GPR:$a, GPR:$a)`, or something in `ins` that is no operand.

use td_llvm::Rule;
use td_llvm::operands::OperandProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "operand-list",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a malformed `outs` or `ins`",
    details: "Each list begins with its own operator. An operand is a register class, a `RegisterOperand` or an \
              `Operand`, and has a name that no other has. `(mem $base, $offset):$address` names every part of a \
              complex operand, and gives them no classes.",
    example: "def NEG : Op<(outs GPR:$rd), (ins GPR:$rd)>;",
    check: |analysis, _| super::in_part::<OperandProblems>(analysis, Rule::OperandList),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn lists_classes_and_names() {
        check_target(
            &LINT,
            "def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def A : Op<(ins GPR:$rd), (ins)>;
def B : Op<(outs), (ins i32:$a, 5:$b, GPR)>;
def C : Op<(outs), (ins (mem $base):$address)>;
def D : Op<(outs GPR:$base), (ins (mem $base, GPR:$offset):$address)>;
def wrong : Operand<i32> { let MIOperandInfo = (ins GPR); }
def E : Op<(outs), (ins wrong:$a)>;",
            expect![[r#"
    main.td:3: def A : Op<(«ins» GPR:$rd), (ins)>;
      error: `OutOperandList` must begin with `outs`, not `ins`
      Change to `outs` => def A : Op<(outs GPR:$rd), (ins)>;
    main.td:4: def B : Op<(outs), (ins «i32»:$a, 5:$b, GPR)>;
      error: `i32` is of class `ValueType`, and an operand is a register class, a `RegisterOperand` or an `Operand`
      it is defined here: ToyNodes.td:9: def «i32»     : ValueType<32>;
    main.td:4: def B : Op<(outs), (ins i32:$a, «5:$b», GPR)>;
      error: `5` cannot be an operand: an operand is a register class, a `RegisterOperand` or an `Operand`
    main.td:4: def B : Op<(outs), (ins i32:$a, 5:$b, «GPR»)>;
      error: this `GPR` needs a name, as in `:$name`
    main.td:5: def C : Op<(outs), (ins «(mem $base):$address»)>;
      error: `mem` has 2 parts, and is given 1 name
      its parts: main.td:2: def mem : Operand<i32> { let MIOperandInfo = «(ops GPR:$base, i32imm:$offset)»; }
    main.td:6: def D : Op<(outs GPR:$base), (ins (mem «$base», GPR:$offset):$address)>;
      error: two operands are named `$base`; to make them one register, name them apart and tie them in `Constraints`
      the first: main.td:6: def D : Op<(outs «GPR:$base»), (ins (mem $base, GPR:$offset):$address)>;
    main.td:6: def D : Op<(outs GPR:$base), (ins (mem $base, «GPR:$offset»):$address)>;
      error: a part of `mem` takes only a `$name` here; its class is in `MIOperandInfo`
    main.td:7: def wrong : Operand<i32> { let MIOperandInfo = («ins» GPR); }
      error: `MIOperandInfo` must begin with `ops`, not `ins`
      in `E`: main.td:8: def «E» : Op<(outs), (ins wrong:$a)>;
"#]],
        );
    }

    #[test]
    fn parts_and_variadics() {
        check_target_silent(
            "def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def A : Op<(outs variable_ops), (ins (mem $base, $offset):$address, unknown:$any, variable_ops)>;",
        );
    }
}
