//! An `InstAlias` that does not fit its instruction.

use td_llvm::Rule;
use td_llvm::assembly::AssemblyProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "instruction-alias",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an `InstAlias` or `MnemonicAlias` that the parser or the printer refuses",
    details: "The result gives each operand of its instruction a class, a register or a number; an input that is \
              tied to an output of its own class takes none. A class must lie within the operand's, and up to LLVM 21 an \
              `Operand` must have its type. From LLVM 22 the parts of an operand \
              are a dag of their own. The text and the result name the same operands.\n\n\
              A `MnemonicAlias` can test only assembler predicates, and without one a mnemonic has one meaning.",
    example: "def : InstAlias<\"double $rd, $rs\", (ADD GPR:$rd, GPR:$rs)>;",
    check: |analysis, _| super::in_part::<AssemblyProblems>(analysis, Rule::InstructionAlias),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn results_and_texts() {
        check_target(
            &LINT,
            r#"def LOW : Op<(outs LowGPR:$rd), (ins i32imm:$n), "low $rd, $n">;
def : InstAlias<"a $rd", (LOW GPR:$rd, 0)>;
def : InstAlias<"b", (LOW R3, 0)>;
def : InstAlias<"c $rd", (LOW LowGPR:$rd, R0)>;
def : InstAlias<"d $rd", (ADD GPR:$rd, LowGPR:$rd, R0)>;
def : InstAlias<"e $rd, $sorce", (ADD GPR:$rd, GPR:$source, R0)>;
def : InstAlias<"f $rd", (ADD GPR:$rd, GPR:$rs, R0)>;
def : InstAlias<"g $rd, $rd", (ADD GPR:$rd, R0, R0)>;
def : InstAlias<"h", (ADD R0, R0, R0, 1)>;
def : InstAlias<"i", (add R0, R0)>;
def : MnemonicAlias<"plus", "add">;
def : MnemonicAlias<"PLUS", "low">;"#,
            expect![[r#"
    main.td:3: def : InstAlias<"a $rd", (LOW «GPR:$rd», 0)>;
      error: `$rd` of `LOW` takes `LowGPR`, but `GPR` is not within that
      the operand: main.td:2: def LOW : Op<(outs «LowGPR:$rd»), (ins i32imm:$n), "low $rd, $n">;
      the instruction: main.td:3: def : InstAlias<"a $rd", («LOW» GPR:$rd, 0)>;
      Change to `LowGPR` => def : InstAlias<"a $rd", (LOW LowGPR:$rd, 0)>;
    main.td:4: def : InstAlias<"b", (LOW «R3», 0)>;
      error: `$rd` of `LOW` takes `LowGPR`, but `R3` is no member of that
      the operand: main.td:2: def LOW : Op<(outs «LowGPR:$rd»), (ins i32imm:$n), "low $rd, $n">;
      the instruction: main.td:4: def : InstAlias<"b", («LOW» R3, 0)>;
    main.td:5: def : InstAlias<"c $rd", (LOW LowGPR:$rd, «R0»)>;
      error: `$n` of `LOW` takes `i32imm`, but `R0` is a register
      the operand: main.td:2: def LOW : Op<(outs LowGPR:$rd), (ins «i32imm:$n»), "low $rd, $n">;
      the instruction: main.td:5: def : InstAlias<"c $rd", («LOW» LowGPR:$rd, R0)>;
    main.td:6: def : InstAlias<"d $rd", (ADD GPR:$rd, «LowGPR:$rd», R0)>;
      error: `$rd` is a `LowGPR` here, but a `GPR` elsewhere
      the other: main.td:6: def : InstAlias<"d $rd", (ADD «GPR:$rd», LowGPR:$rd, R0)>;
    main.td:7: def : InstAlias<"e $rd, $«sorce»", (ADD GPR:$rd, GPR:$source, R0)>;
      error: the alias has `$sorce` in its text, but not in its result; did you mean `$source`?
      its result: main.td:7: def : InstAlias<"e $rd, $sorce", «(ADD GPR:$rd, GPR:$source, R0)»>;
      Change to `$source` => def : InstAlias<"e $rd, $source", (ADD GPR:$rd, GPR:$source, R0)>;
    main.td:8: def : InstAlias<"f $rd", (ADD GPR:$rd, «GPR:$rs», R0)>;
      error: the alias has `$rs` in its result, but not in its text; give it a fixed value
      its text: main.td:8: def : InstAlias<«"f $rd"», (ADD GPR:$rd, GPR:$rs, R0)>;
    main.td:9: def : InstAlias<"g $rd, $«rd»", (ADD GPR:$rd, R0, R0)>;
      error: `$rd` is in the text again, and only a tied operand can be
    main.td:10: def : InstAlias<"h", (ADD R0, R0, R0, «1»)>;
      error: `ADD` takes 3 operands ($rd, $rs1, $rs2), and is given 4
      the `ins` of `ADD`: target.td:19: def ADD : Op<(outs GPR:$rd), «(ins GPR:$rs1, GPR:$rs2)», "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
      the `outs` of `ADD`: target.td:19: def ADD : Op<«(outs GPR:$rd)», (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
    main.td:11: def : InstAlias<"i", («add» R0, R0)>;
      error: `add` is no instruction
    main.td:13: def : MnemonicAlias<«"PLUS"», "low">;
      error: `plus` is an alias of `add` already, and no predicate tells the two apart
      the other alias: main.td:12: «def» : MnemonicAlias<"plus", "add">;
"#]],
        );
    }

    #[test]
    fn ties_and_parts() {
        check_target_silent(
            r#"def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
let Constraints = "$rd = $old" in
def LOAD : Op<(outs GPR:$rd), (ins GPR:$old, mem:$m), "load $rd, $m">;
def : InstAlias<"a $rd, $base", (LOAD LowGPR:$rd, (mem GPR:$base, 0))>;
def : InstAlias<"b $rd, $rd, $m", (LOAD GPR:$rd, mem:$m)>;"#,
        );
    }

    #[test]
    fn a_deep_result_does_not_overflow_the_stack() {
        check_target_silent(
            r#"defvar deep = !foldl((ops R0), !range(10000), all, i, (ops all));
def : InstAlias<"a", (ADD deep, R0, R0)>;"#,
        );
    }
}
