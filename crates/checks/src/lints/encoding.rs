//! An instruction without an `Inst`, or an operand that cannot be decoded.

use td_llvm::Rule;
use td_llvm::encoding::EncodingProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "encoding",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an encoding that the encoder or the disassembler cannot use",
    details: "In a target that has encodings, every instruction but a pseudo-instruction needs an `Inst`. That \
              cannot take bits from what `DisableEncoding` names. An operand of several parts needs either a \
              `DecoderMethod` or names for its parts. In an encoding of variable length, every part needs a width, \
              and every name must be an operand.",
    example: "def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def LOAD : Op<(outs), (ins mem:$address), \"load $address\"> {
  bits<4> address;
  bits<8> Inst = {0, 1, 1, 0, address};
  let Size = 1;
}",
    check: |analysis, _| super::in_part::<EncodingProblems>(analysis, Rule::Encoding),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn missing_disabled_and_variable() {
        check_target(
            &LINT,
            r#"def A : Op<(outs GPR:$rd), (ins), "a $rd"> { bits<2> rd; bits<3> Inst = {1, rd}; string DisableEncoding = "$rd"; }
def B : Op<(outs), (ins), "b"> { let Namespace = "T"; }
def descend; def operand;
def C : Op<(outs GPR:$dest), (ins), "c $dest"> { dag Inst = (descend 0b01, (operand "$dst", 2)); }
def D : Op<(outs), (ins), "d"> { dag Inst = (descend 0b10, 5); }"#,
            expect![[r#"
    main.td:2: def A : Op<(outs GPR:$rd), (ins), "a $rd"> { bits<2> rd; bits<3> Inst = {1, rd}; string DisableEncoding = «"$rd"»; }
      error: `DisableEncoding` leaves `$rd` out, but `Inst` takes bits from it
      its field: main.td:2: def A : Op<(outs GPR:$rd), (ins), "a $rd"> { bits<2> «rd»; bits<3> Inst = {1, rd}; string DisableEncoding = "$rd"; }
    main.td:3: def «B» : Op<(outs), (ins), "b"> { let Namespace = "T"; }
      error: `B` has no encoding in `Inst`; give it one, or set `isPseudo`
    main.td:5: def C : Op<(outs GPR:$dest), (ins), "c $dest"> { dag Inst = (descend 0b01, (operand "$«dst»", 2)); }
      error: `Inst` names `$dst`, which is no operand of `C`; did you mean `$dest`?
      its `ins`: main.td:5: def C : Op<(outs GPR:$dest), «(ins)», "c $dest"> { dag Inst = (descend 0b01, (operand "$dst", 2)); }
      its `outs`: main.td:5: def C : Op<«(outs GPR:$dest)», (ins), "c $dest"> { dag Inst = (descend 0b01, (operand "$dst", 2)); }
      Change to `$dest` => def C : Op<(outs GPR:$dest), (ins), "c $dest"> { dag Inst = (descend 0b01, (operand "$dest", 2)); }
    main.td:6: def D : Op<(outs), (ins), "d"> { dag Inst = (descend 0b10, «5»); }
      error: `5` has no width; write it as bits, as in `0b0101`
"#]],
        );
    }

    #[test]
    fn named_parts() {
        check_target_silent(
            r#"def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def A : Op<(outs), (ins (mem $base, $offset):$m), "a $m"> { bits<2> base; bits<4> offset; bits<8> Inst = {0, 1, base, offset}; let Size = 1; }"#,
        );
    }

    #[test]
    fn the_decoder_of_one_mode_does_not_serve_another() {
        check_target(
            &LINT,
            r#"def Wide : HwMode<[]>;
def mem : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
class Form<string decoder> { bits<8> Inst = 1; int Size = 1; string DecoderMethod = decoder; }
def Forms : HwModeSelect<[DefaultMode, Wide]> { list<Form> Objects = [Form<"decodeLoad">, Form<"">]; }
def LOAD : Op<(outs), (ins mem:$at), "load $at"> { HwModeSelect EncodingInfos = Forms; }"#,
            expect![[r#"
                main.td:6: def LOAD : Op<(outs), (ins «mem:$at»), "load $at"> { HwModeSelect EncodingInfos = Forms; }
                  error: `mem` has 2 parts, so the disassembler needs a `DecoderMethod` for it, or names for them, as in `(mem $a, $b):$at`
                  its class: main.td:3: def «mem» : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
            "#]],
        );
    }
}
