//! An attribute without a name, or a builder without `ins`.

use td_mlir::{Problems, Rule};
use td_project::Level;

use crate::{Lint, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "ods-definition",
    level: Level::Error,
    stage: Stage::Generators,
    summary: "another mistake in an op, a type, an attribute or an interface",
    details: "Arguments are types, attributes or properties, and results are types. Attributes and parameters have \
              names. Only the last region or successor is variadic. A builder's parameters are C++ types, those \
              with defaults last. A trait comes after those that it depends on. A type or an attribute with a \
              mnemonic and parameters has either a format or `hasCustomAssemblyFormat`.",
    example: "def LabelOp : Demo_Op<\"label\"> {
  let arguments = (ins StrAttr);
}",
    check: |analysis, _| super::in_dialect::<Problems>(analysis, Rule::Definition),
};

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_dialect_silent};

    #[test]
    fn members_builders_and_types() {
        check_dialect(
            &LINT,
            r#"def A : Demo_Op<"a"> { let arguments = (ins StrAttr, Pure:$p); }
def B : Demo_Op<"b"> { let results = (ins I32:$r); let builders = [OpBuilder<(ins I32:$a)>]; }
def T : TypeDef<Demo, "T"> { let mnemonic = "t"; let parameters = (ins "int":$a); }"#,
            expect![[r#"
    main.td:2: def A : Demo_Op<"a"> { let arguments = (ins «StrAttr», Pure:$p); }
      error: every attribute needs a name, as in `:$name`
    main.td:2: def A : Demo_Op<"a"> { let arguments = (ins StrAttr, «Pure:$p»); }
      error: `Pure` is no type, attribute or property, so it cannot be an argument
    main.td:3: def B : Demo_Op<"b"> { let results = («ins» I32:$r); let builders = [OpBuilder<(ins I32:$a)>]; }
      error: `results` must begin with `outs`, not `ins`
      Change to `outs` => def B : Demo_Op<"b"> { let results = (outs I32:$r); let builders = [OpBuilder<(ins I32:$a)>]; }
    main.td:3: def B : Demo_Op<"b"> { let results = (ins I32:$r); let builders = [«OpBuilder<(ins I32:$a)>»]; }
      error: a parameter of a builder is a C++ type in a string, or a `CArg`
    main.td:4: def «T» : TypeDef<Demo, "T"> { let mnemonic = "t"; let parameters = (ins "int":$a); }
      error: `T` has a mnemonic and parameters, so it needs an `assemblyFormat` or `hasCustomAssemblyFormat`
"#]],
        );
    }

    #[test]
    fn a_type_without_syntax() {
        check_dialect_silent(r#"def T : TypeDef<Demo, "T"> { let parameters = (ins "int":$a); }"#);
    }
}
