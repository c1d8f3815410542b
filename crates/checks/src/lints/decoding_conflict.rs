//! Two instructions with the same fixed bits.

use td_llvm::Rule;
use td_llvm::encoding::EncodingProblems;
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "decoding-conflict",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "instructions that the disassembler cannot tell apart",
    details: "It is shown at the later one, or at one that overlaps many. \
              Encodings conflict only within one `DecoderNamespace`, `Size` and \
              hardware mode, and the bits of `SoftFail` do not count. A special case such as `0110` beside `01__` \
              is fine. Up to LLVM 20 the generator leaves both instructions out and succeeds, so there it is a \
              warning.",
    example:
        "class Byte<bits<8> word> : Op<(outs), (ins), \"op\"> { bits<8> Inst = word; let Size = 1; }
def FLIP : Byte<0b01100000>;
def SPIN : Byte<0b01100000>;",
    check: |analysis, _| super::in_part::<EncodingProblems>(analysis, Rule::DecodingConflict),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_target, check_target_silent};

    #[test]
    fn neither_is_a_special_case() {
        check_target(
            &LINT,
            r#"class Byte<bits<8> word> : Op<(outs), (ins), "op"> { bits<8> Inst = word; let Size = 1; }
def A : Byte<{1, ?, 0, 0, 0, 0, 0, 0}>;
def B : Byte<{?, 1, 0, 0, 0, 0, 0, 0}>;
def C : Byte<0b00000011> { bits<8> SoftFail = 1; }
def D : Byte<0b00000010> { bits<8> SoftFail = 1; }"#,
            expect![[r#"
    main.td:4: def «B» : Byte<{?, 1, 0, 0, 0, 0, 0, 0}>;
      error: the disassembler cannot tell `B`, `_1000000`, from `A`, `1_000000`: they agree in every bit that both fix
      `A`: main.td:3: def «A» : Byte<{1, ?, 0, 0, 0, 0, 0, 0}>;
    main.td:6: def «D» : Byte<0b00000010> { bits<8> SoftFail = 1; }
      error: `D` has the same fixed bits as `C`, `0000001_`; change its encoding or its `DecoderNamespace`, or set `isCodeGenOnly`
      `C`: main.td:5: def «C» : Byte<0b00000011> { bits<8> SoftFail = 1; }
"#]],
        );
    }

    #[test]
    fn special_cases_and_other_tables() {
        check_target_silent(
            r#"class Byte<bits<8> word> : Op<(outs), (ins), "op"> { bits<8> Inst = word; let Size = 1; }
def A : Byte<{0, 1, ?, ?, ?, ?, ?, ?}>;
def B : Byte<0b01100000>;
def C : Byte<0b01100000> { let DecoderNamespace = "Other"; }
def D : Byte<0b01100000> { let isCodeGenOnly = true; }"#,
        );
    }

    #[test]
    fn one_that_overlaps_many_is_the_only_one_blamed() {
        check_target(
            &LINT,
            r#"class Byte<bits<8> word> : Op<(outs), (ins), "op"> { bits<8> Inst = word; let Size = 1; }
def NEW : Byte<{?, ?, ?, 0, 0, 0, 0, 0}>;
def A : Byte<{0, 0, 1, ?, 0, 0, 0, 0}>;
def B : Byte<{0, 1, ?, ?, 0, 0, 0, 0}>;
def C : Byte<{1, ?, ?, ?, 0, 0, 0, 0}>;
def D : Byte<{0, 0, 0, ?, 0, 0, 0, 0}>;"#,
            expect![[r#"
    main.td:3: def «NEW» : Byte<{?, ?, ?, 0, 0, 0, 0, 0}>;
      error: the disassembler cannot tell `NEW`, `___00000`, from `A`, `001_0000`: it agrees with that and 3 others in every bit that both fix
      `A`: main.td:4: def «A» : Byte<{0, 0, 1, ?, 0, 0, 0, 0}>;
"#]],
        );
    }
}
