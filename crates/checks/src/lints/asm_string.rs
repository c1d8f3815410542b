//! `"neg $rd, ${rs"`, or a text that the assembly parser cannot match.

use td_llvm::Rule;
use td_llvm::assembly::AssemblyProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "asm-string",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an asm string that the printer or the parser cannot read",
    details: "It is read in each syntax that the target prints or parses. The printer refuses a `$` without a \
              name, an open brace and an unknown escape. The parser, which skips what is `isCodeGenOnly`, also \
              refuses an empty string, several lines, a comment, a modifier, and an operand in the place of the \
              mnemonic. It ends a name only at a separator, so `$rd.w` needs braces. `TwoOperandAliasConstraint` \
              must name two operands of the text.",
    example: "def NEG : Op<(outs GPR:$rd), (ins GPR:$rs), \"neg $rd.w, $rs\">;",
    check: |analysis, _| super::in_part::<AssemblyProblems>(analysis, Rule::AsmString),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn printer_and_parser() {
        check_target(
            &LINT,
            r#"class One<string text> : Op<(outs GPR:$rd), (ins), text>;
def A : One<"a $ rd">;
def B : One<"b ${rd">;
def C : One<"c{.w $rd">;
def D : One<"d \\q $rd">;
def E : One<"e ${rd:low}">;
def F : One<"$rd f">;
def G : One<"g\n$rd">;
def H : One<""> { let isCodeGenOnly = false; }
def I : One<"i $rd"> { string TwoOperandAliasConstraint = "$rs = $rd"; }"#,
            expect![[r#"
                main.td:3: def A : One<"a «$» rd">;
                  error: this `$` names no operand; write `$$` for a dollar sign
                main.td:4: def B : One<"b «${rd»">;
                  error: a `}` or a `:` must follow `${rd`
                main.td:5: def C : One<"c«{».w $rd">;
                  error: this `{` opens a choice between syntaxes, and is never closed; write `\\{` for a brace
                main.td:6: def D : One<«"d \\q $rd"»>;
                  error: `\q` is no escape; `\` goes before `n`, `t`, `$`, `{`, `|`, `}` or `\`
                main.td:7: def E : One<"e «${rd:low}»">;
                  error: the assembly parser cannot read the modifier in `${rd:low}`; if it is never parsed, set `isCodeGenOnly`
                main.td:8: def F : One<"«$rd» f">;
                  error: the assembly parser cannot read an operand in the place of the mnemonic; if it is never parsed, set `isCodeGenOnly`
                main.td:9: def G : One<«"g\n$rd"»>;
                  error: the assembly parser cannot read an asm string of several lines; if it is never parsed, set `isCodeGenOnly`
                main.td:10: def H : One<«""»> { let isCodeGenOnly = false; }
                  error: the assembly parser cannot read an empty asm string; if it is never parsed, set `isCodeGenOnly`
                main.td:11: def I : One<"i $rd"> { string TwoOperandAliasConstraint = "$«rs» = $rd"; }
                  error: `TwoOperandAliasConstraint` names `$rs`, which the parser does not find in the asm string
                  the asm string: main.td:11: def I : One<«"i $rd"»> { string TwoOperandAliasConstraint = "$rs = $rd"; }
            "#]],
        );
    }

    #[test]
    fn escapes_and_other_syntaxes() {
        check_target_silent(
            r#"def A : Op<(outs GPR:$rd), (ins), "a{.w|$other} ${rd}.x, $$1, \\{[$rd]\\}">;
def B : Op<(outs GPR:$rd), (ins), "${rd:low}\n${:comment}"> { let isCodeGenOnly = true; }"#,
        );
    }
}
