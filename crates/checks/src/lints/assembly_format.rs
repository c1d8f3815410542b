//! An `assemblyFormat` that names `$rsh`, or lacks `attr-dict`.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "assembly-format",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "an `assemblyFormat` that is malformed, or does not fit what it prints",
    details: "The format of an op has `attr-dict`, and each operand, region and successor once. The type of each \
              operand and result is printed, or is the only one possible, or follows from a trait. The format of a \
              type or an attribute has each parameter that lacks a default.\n\n\
              An optional group has one anchor, and holds only what can be absent; so do the clauses of `oilist`. \
              A literal is one keyword or one punctuation mark. `ref` passes on only what comes before it.",
    example: "def NegOp : Demo_Op<\"neg\"> {
  let arguments = (ins I32:$input);
  let assemblyFormat = \"$inptu attr-dict\";
}",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::AssemblyFormat),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn what_is_lacking_can_be_added() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins I32:$a, I32:$b);
  let assemblyFormat = "$a attr-dict"; }
def B : Demo_Op<"b"> { let arguments = (ins I32:$a);
  let assemblyFormat = "$a"; }
def C : Demo_Op<"c"> { let arguments = (ins AnyType:$a); let results = (outs AnyType:$r);
  let assemblyFormat = "$a attr-dict `:` type($a)"; }"#,
            expect![[r#"
                main.td:3: let assemblyFormat = «"$a attr-dict"»; }
                  error: the format lacks the operand `$b`
                  the format ends here: main.td:3: let assemblyFormat = "$a «attr-dict»"; }
                  it is declared here: main.td:2: def A : Demo_Op<"a"> { let arguments = (ins I32:$a, «I32:$b»);
                  Add `$b` => let assemblyFormat = "$a `,` $b attr-dict"; }
                main.td:5: let assemblyFormat = «"$a"»; }
                  error: the format lacks `attr-dict`, which prints the attributes that it does not name
                  the format ends here: main.td:5: let assemblyFormat = "«$a»"; }
                  Add `attr-dict` => let assemblyFormat = "$a attr-dict"; }
                main.td:7: let assemblyFormat = «"$a attr-dict `:` type($a)"»; }
                  error: the format lacks the type of the result `$r`, which neither its constraint nor a trait fixes
                  the format ends here: main.td:7: let assemblyFormat = "$a attr-dict `:` type($a«)»"; }
                  it is declared here: main.td:6: def C : Demo_Op<"c"> { let arguments = (ins AnyType:$a); let results = (outs «AnyType:$r»);
                  the op: main.td:6: def «C» : Demo_Op<"c"> { let arguments = (ins AnyType:$a); let results = (outs AnyType:$r);
                  Add `type($r)` => let assemblyFormat = "$a attr-dict `:` type($a) `->` type($r)"; }
                  Add `SameOperandsAndResultType` => include "mlir/Infer.td" … def C : Demo_Op<"c", [SameOperandsAndResultType]> { let arguments = (ins AnyType:$a); let results = (outs AnyType:$r);
            "#]],
        );
    }

    #[test]
    fn mistakes_in_the_syntax() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins I32:$a);
  let assemblyFormat = "$a atr-dict"; }
def B : Demo_Op<"b"> { let arguments = (ins I32:$a);
  let assemblyFormat = "$a , attr-dict"; }
def C : Demo_Op<"c"> { let arguments = (ins I32:$a);
  let assemblyFormat = "$a `=>` attr-dict"; }
def D : Demo_Op<"d"> { let arguments = (ins Optional<I32>:$a);
  let assemblyFormat = "($a^ attr-dict"; }"#,
            expect![[r#"
                main.td:3: let assemblyFormat = "$a «atr-dict»"; }
                  error: there is no directive `atr-dict`; did you mean `attr-dict`?
                  Change to `attr-dict` => let assemblyFormat = "$a attr-dict"; }
                main.td:5: let assemblyFormat = "$a «,» attr-dict"; }
                  error: `,` is no directive; to print it, put it between backticks
                  Put it between backticks => let assemblyFormat = "$a `,` attr-dict"; }
                main.td:7: let assemblyFormat = "$a «`=>`» attr-dict"; }
                  error: a literal is one keyword, or one of `: , = < > ( ) [ ] { } ? + * - -> ...`
                main.td:9: let assemblyFormat = "«(»$a^ attr-dict"; }
                  error: this `(` is never closed
                main.td:9: let assemblyFormat = "($a^ «attr-dict»"; }
                  error: an optional group can hold only literals, variables, their types, `custom` and other groups
            "#]],
        );
    }

    #[test]
    fn groups_and_clauses() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins Optional<I32>:$a);
  let assemblyFormat = "(`of` $a)? attr-dict"; }
def B : Demo_Op<"b"> { let arguments = (ins I32:$a);
  let assemblyFormat = "($a^)? attr-dict"; }
def C : Demo_Op<"c"> { let arguments = (ins I32:$a);
  let assemblyFormat = "oilist(`of` $a) attr-dict"; }
def D : Demo_Op<"d"> { let arguments = (ins I32:$a);
  let assemblyFormat = "custom<X>(ref($a)) $a $a attr-dict"; }
def E : Demo_Op<"e"> { let arguments = (ins AnyAttr:$a);
  let assemblyFormat = "$a `:` attr-dict"; }"#,
            expect![[r#"
      main.td:3: let assemblyFormat = "«(»`of` $a)? attr-dict"; }
        error: this optional group has no anchor; put a `^` after the element whose presence decides it
        Make `$a` the anchor => let assemblyFormat = "(`of` $a^)? attr-dict"; }
      main.td:5: let assemblyFormat = "(«$a»^)? attr-dict"; }
        error: the operand `$a` is always there, so it cannot be in an optional group; make it `Optional` or `Variadic`
        it is declared here: main.td:4: def B : Demo_Op<"b"> { let arguments = (ins «I32:$a»);
      main.td:7: let assemblyFormat = "oilist(`of` «$a») attr-dict"; }
        error: a clause of `oilist` may be left out, but the operand `$a` is always there
        it is declared here: main.td:6: def C : Demo_Op<"c"> { let arguments = (ins «I32:$a»);
      main.td:9: let assemblyFormat = "custom<X>(ref(«$a»)) $a $a attr-dict"; }
        error: `ref` passes on what has been parsed, and the operand `$a` does not come before it
        it is declared here: main.td:8: def D : Demo_Op<"d"> { let arguments = (ins «I32:$a»);
      main.td:9: let assemblyFormat = "custom<X>(ref($a)) $a «$a» attr-dict"; }
        error: the operand `$a` is in the format already; to pass it to `custom` again, write `ref(…)`
        the first: main.td:9: let assemblyFormat = "custom<X>(ref($a)) «$a» $a attr-dict"; }
      main.td:11: let assemblyFormat = "$a «`:`» attr-dict"; }
        error: `$a` can end in a `:` and a type of its own, so no `:` can follow it
        the attribute: main.td:11: let assemblyFormat = "«$a» `:` attr-dict"; }
  "#]],
        );
    }

    #[test]
    fn a_pasted_format_is_blamed_at_the_piece() {
        check_dialect(
            &LINT,
            r#"class Unary<string name, string tail> : Demo_Op<name> {
  let arguments = (ins I32:$input);
  let assemblyFormat = "$input attr-dict " # tail;
}
def A : Unary<"a", "`a`">;
def B : Unary<"b", "`b` $other">;"#,
            expect![[r#"
    main.td:7: def B : Unary<"b", "`b` $«other»">;
      error: `B` has nothing named `$other`; it has `$input`
"#]],
        );
    }

    #[test]
    fn the_format_of_a_type() {
        check_dialect(
            &LINT,
            r#"def A : TypeDef<Demo, "A"> { let mnemonic = "a"; let parameters = (ins "int":$width, "int":$scale);
  let assemblyFormat = "`<` $width `>`"; }
def B : TypeDef<Demo, "B"> { let mnemonic = "b"; let parameters = (ins "int":$width);
  let assemblyFormat = "(`<` $width^ `>`)? attr-dict"; }"#,
            expect![[r#"
      main.td:3: let assemblyFormat = «"`<` $width `>`"»; }
        error: the format lacks the parameter `$scale`
        the format ends here: main.td:3: let assemblyFormat = "`<` $width «`>`»"; }
        it is declared here: main.td:2: def A : TypeDef<Demo, "A"> { let mnemonic = "a"; let parameters = (ins "int":$width, «"int":$scale»);
      main.td:5: let assemblyFormat = "(`<` «$width»^ `>`)? attr-dict"; }
        error: the parameter `$width` has no default, so it cannot be in an optional group; make it an `OptionalParameter`
        it is declared here: main.td:4: def B : TypeDef<Demo, "B"> { let mnemonic = "b"; let parameters = (ins «"int":$width»);
      main.td:5: let assemblyFormat = "(`<` $width^ `>`)? «attr-dict»"; }
        error: only the formats of ops have `attr-dict`
  "#]],
        );
    }

    #[test]
    fn sound_formats() {
        check_dialect_silent(
            r#"def A : Demo_Op<"a", [AllTypesMatch<["a", "r"]>]> { let arguments = (ins AnyType:$a, Variadic<I32>:$b, OptionalAttr<StrAttr>:$c); let results = (outs AnyType:$r);
  let assemblyFormat = "$a (`[` $b^ `]`)? oilist(`as` $c) attr-dict `:` type($r)"; }
def B : Demo_Op<"b"> { let arguments = (ins AnyType:$a); let results = (outs AnyType); let regions = (region AnyRegion:$body);
  let assemblyFormat = "operands attr-dict-with-keyword $body `:` functional-type(operands, results)"; }
def T : TypeDef<Demo, "T"> { let mnemonic = "t"; let parameters = (ins "int":$a, OptionalParameter<"int">:$b); let assemblyFormat = "`<` struct(params) `>`"; }"#,
        );
    }

    #[test]
    fn a_minus_is_a_literal() {
        crate::testing::check_dialect_silent(
            r#"def A : Demo_Op<"a"> { let arguments = (ins I32:$a, I32:$b); let assemblyFormat = "$a `-` $b attr-dict"; }"#,
        );
    }

    #[test]
    fn one_slip_is_one_error_with_one_fix() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins I32:$lhs);
  let assemblyFormat = "lhs attr-dict"; }
def B : Demo_Op<"b"> { let arguments = (ins I32:$a);
  let assemblyFormat = "custom<ns::Foo>($a) attr-dict"; }
def C : Demo_Op<"c"> { let arguments = (ins AnyType:$x, AnyType:$y); let results = (outs I32:$r);
  let assemblyFormat = "$x $y attr-dict `:` type($r)"; }
def D : Demo_Op<"d"> { let arguments = (ins I32:$a, Optional<I32>:$o);
  let assemblyFormat = "$a attr-dict"; }"#,
            expect![[r#"
                main.td:3: let assemblyFormat = "«lhs» attr-dict"; }
                  error: `lhs` is no directive; did you mean `$lhs`?
                  Change to `$lhs` => let assemblyFormat = "$lhs attr-dict"; }
                main.td:5: let assemblyFormat = "custom<«ns»::Foo>($a) attr-dict"; }
                  error: a `>` must follow here, after the name of the custom directive, which is one word
                main.td:7: let assemblyFormat = «"$x $y attr-dict `:` type($r)"»; }
                  error: the format lacks the type of the operand `$x` and of the operand `$y`, which neither its constraint nor a trait fixes
                  the format ends here: main.td:7: let assemblyFormat = "$x $y attr-dict `:` type($r«)»"; }
                  it is declared here: main.td:6: def C : Demo_Op<"c"> { let arguments = (ins «AnyType:$x», AnyType:$y); let results = (outs I32:$r);
                  it is declared here: main.td:6: def C : Demo_Op<"c"> { let arguments = (ins AnyType:$x, «AnyType:$y»); let results = (outs I32:$r);
                  the op: main.td:6: def «C» : Demo_Op<"c"> { let arguments = (ins AnyType:$x, AnyType:$y); let results = (outs I32:$r);
                  Add `type($x)`, `type($y)` => let assemblyFormat = "$x $y attr-dict `:` type($x) `,` type($y) `->` type($r)"; }
                main.td:9: let assemblyFormat = «"$a attr-dict"»; }
                  error: the format lacks the operand `$o`
                  the format ends here: main.td:9: let assemblyFormat = "$a «attr-dict»"; }
                  it is declared here: main.td:8: def D : Demo_Op<"d"> { let arguments = (ins I32:$a, «Optional<I32>:$o»);
                  Add `$o` => let assemblyFormat = "$a (`,` $o^)? attr-dict"; }
            "#]],
        );
    }
}
