//! `(NegOp $x, $y)`, or a `$z` that nothing binds.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "rewrite",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "a rewrite that does not fit its ops, or whose symbols are unbound or bound twice",
    details: "Each op in a `Pat` or `Pattern` is given all its arguments, attributes too. A symbol is bound once, \
              in the source or at an op of a result; only operands can share a name, which asks for equal values. \
              The results give as many values as the matched op has.",
    example: "def NegOp : Demo_Op<\"neg\"> { let arguments = (ins I32:$input); let results = (outs I32); }
def : Pat<(NegOp (NegOp $value)), (replaceWithValue $valeu)>;",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::Rewrite),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn counts_and_symbols() {
        check_dialect(
            &LINT,
            r#"def Neg : Demo_Op<"neg"> { let arguments = (ins I32:$input); let results = (outs I32:$r); }
def Tag : Demo_Op<"tag"> { let arguments = (ins I32:$input, StrAttr:$label); let results = (outs I32:$r); }
def : Pat<(Tag $x), (Neg $x)>;
def : Pat<(Tag (Tag $x, $l), $l), (Neg $x)>;
def : Pattern<(Neg $x), []>;
def : Pat<(Neg StrAttr:$x), (Neg $x)>;"#,
            expect![[r#"
    main.td:4: def : Pat<(«Tag» $x), (Neg $x)>;
      error: `Tag` takes 2 arguments ($input, $label), and is given 1
      the arguments of `Tag`: main.td:3: def Tag : Demo_Op<"tag"> { let arguments = «(ins I32:$input, StrAttr:$label)»; let results = (outs I32:$r); }
    main.td:5: def : Pat<(Tag (Tag $x, $l), $«l»), (Neg $x)>;
      error: `$l` is bound already; only operands can share a name, and the others need a constraint to be equal
      it is bound here: main.td:5: def : Pat<(Tag (Tag $x, $«l»), $l), (Neg $x)>;
    main.td:6: «def» : Pattern<(Neg $x), []>;
      error: `Neg` has 1 result, but the rewrite gives 0 values
    main.td:7: def : Pat<(Neg «StrAttr:$x»), (Neg $x)>;
      error: the operand `$input` of `Neg` can be matched only by a type, and `StrAttr` is none
      it is declared here: main.td:2: def Neg : Demo_Op<"neg"> { let arguments = (ins «I32:$input»); let results = (outs I32:$r); }
"#]],
        );
    }

    #[test]
    fn sound_rewrites() {
        check_dialect_silent(
            r#"def Neg : Demo_Op<"neg"> { let arguments = (ins I32:$input); let results = (outs I32:$r); }
def Tag : Demo_Op<"tag"> { let arguments = (ins I32:$input, StrAttr:$label); let results = (outs I32:$r); }
def Once : Constraint<CPred<"$0.hasOneUse()">>;
def : Pat<(Tag (Neg:$inner $x), $l), (Tag (Neg $x), (NativeCodeCall<"flip($0)"> $l), (location $inner)), [(Once $inner)]>;"#,
        );
    }

    #[test]
    fn a_result_that_the_op_lacks() {
        check_dialect(
            &LINT,
            r#"def NegOp : Demo_Op<"neg"> { let arguments = (ins I32:$a); let results = (outs I32:$r); }
def : Pat<(NegOp (NegOp:$inner $x)), (NegOp $inner__1)>;"#,
            expect![[r#"
                main.td:3: def : Pat<(NegOp (NegOp:$inner $x)), (NegOp $«inner__1»)>;
                  error: `NegOp` has 1 result, and they are counted from 0
            "#]],
        );
    }
}
