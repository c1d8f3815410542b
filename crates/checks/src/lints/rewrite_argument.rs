//! An operand that a rewrite gives for an attribute.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "rewrite-argument",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "an operand given for an attribute in a rewrite, or the other way round",
    details: "So is a `NativeCodeCall` that is given no argument for one of its `$0`, `$1` and so on. \
              mlir-tblgen lets it through, and the C++ that it makes does not compile.",
    example: "def TagOp : Demo_Op<\"tag\"> { let arguments = (ins I32:$input, StrAttr:$label); }
def : Pat<(TagOp $x, $text), (TagOp $x, $x)>;",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::RewriteArgument),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn swapped_arguments() {
        check_dialect(
            &LINT,
            r#"def Neg : Demo_Op<"neg"> { let arguments = (ins I32:$input); let results = (outs I32:$r); }
def Tag : Demo_Op<"tag"> { let arguments = (ins I32:$input, StrAttr:$label); let results = (outs I32:$r); }
def : Pat<(Tag $x, $l), (Tag $l, $x)>;"#,
            expect![[r#"
    main.td:4: def : Pat<(Tag $x, $l), (Tag $«l», $x)>;
      warning: `$l` is an attribute, but is given for the operand `$input` of `Tag`
      it is declared here: main.td:3: def Tag : Demo_Op<"tag"> { let arguments = (ins «I32:$input», StrAttr:$label); let results = (outs I32:$r); }
      it is bound here: main.td:4: def : Pat<(Tag $x, $«l»), (Tag $l, $x)>;
    main.td:4: def : Pat<(Tag $x, $l), (Tag $l, $«x»)>;
      warning: `$x` is an operand, but is given for the attribute `$label` of `Tag`
      it is declared here: main.td:3: def Tag : Demo_Op<"tag"> { let arguments = (ins I32:$input, «StrAttr:$label»); let results = (outs I32:$r); }
      it is bound here: main.td:4: def : Pat<(Tag $«x», $l), (Tag $l, $x)>;
"#]],
        );
    }

    #[test]
    fn what_cpp_makes_may_be_either() {
        check_dialect_silent(
            r#"def Neg : Demo_Op<"neg"> { let arguments = (ins I32:$input); let results = (outs I32:$r); }
def Tag : Demo_Op<"tag"> { let arguments = (ins I32:$input, StrAttr:$label); let results = (outs I32:$r); }
def : Pat<(Tag $x, $l), (Tag (NativeCodeCall<"f($0)"> $l), $l)>;"#,
        );
    }

    #[test]
    fn a_placeholder_without_an_argument() {
        check_dialect(
            &LINT,
            r#"def NegOp : Demo_Op<"neg"> { let arguments = (ins I32:$a); let results = (outs I32:$r); }
def Both : NativeCodeCall<"both($0, $1)">;
def : Pat<(NegOp $x), (Both $x)>;"#,
            expect![[r#"
                main.td:4: def : Pat<(NegOp $x), («Both» $x)>;
                  warning: `Both` uses `$1`, and is given 1 argument
            "#]],
        );
    }
}
