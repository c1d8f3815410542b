//! Hover, navigation, colours and completion in a dialect.

use expect_test::{Expect, expect};
use td_fixture::Fixture;

const OPS: &str = r#"def Cost : OpInterface<"Cost"> {
  let cppNamespace = "::demo";
  let methods = [InterfaceMethod<"Cycles.", "unsigned", "getCost", (ins "unsigned":$lanes)>,
                 InterfaceMethod<"No rounding.", "bool", "isExact", (ins), "", "return true;">];
}
def Demo_AddOp : Demo_Op<"add", [Pure, AllTypesMatch<["lhs", "result"]>, DeclareOpInterfaceMethods<Cost>]> {
  let summary = "adds numbers";
  let description = [{
    Adds *all* of them.

        demo.add %a
  }];
  let arguments = (ins AnyType:$lhs, Variadic<I32>:$rest, OptionalAttr<StrAttr>:$label);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$lhs `,` $rest attr-dict `:` type($result)";
  let hasVerifier = 1;
}
"#;

/// A source below [`OPS`], or [`OPS`] with the cursor where the source has it.
fn dialect(source: &str) -> Fixture {
    let plain = source.replace('‸', "");
    Fixture::of_dialect(&if OPS.contains(&plain) {
        OPS.replacen(&plain, source, 1)
    } else {
        format!("{OPS}{source}")
    })
}

fn hover(source: &str, expected: Expect) {
    let fixture = dialect(source);
    let (_, doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    expected.assert_eq(&doc.plain(&fixture.db));
}

fn definition(source: &str, expected: Expect) {
    let fixture = dialect(source);
    expected.assert_eq(&fixture.show_all(fixture.at_cursor(td_ide::definition::definition)));
}

fn complete(source: &str, expected: Expect) {
    let completions = dialect(source).at_cursor(td_ide::completion::complete);
    let first: Vec<_> = completions
        .items
        .iter()
        .take(5)
        .map(|item| item.label.as_str())
        .collect();
    expected.assert_eq(&first.join(" | "));
}

#[test]
fn an_op_is_explained() {
    hover(
        "def Demo_‸AddOp",
        expect![[r#"
        demo.add   ::demo::AddOp   adds numbers

        Adds *all* of them.

            demo.add %a

        operand    lhs     AnyType                getLhs()
        operand    rest    Variadic<I32>          getRest()
        attribute  label   OptionalAttr<StrAttr>  getLabel(), getLabelAttr()
        result     result  AnyType                getResult()
        traits     Pure (AlwaysSpeculatable, NoMemoryEffect), AllTypesMatch<lhs, result>,
                   DeclareOpInterfaceMethods<Cost>
        syntax     demo.add $lhs `,` $rest attr-dict `:` type($result)
        you write  LogicalResult verify(); unsigned getCost(unsigned lanes);

        defined at main.td:7"#]],
    );
}

#[test]
fn so_are_interfaces_enums_passes_and_constraints() {
    hover(
        "def ‸Cost",
        expect![[r#"
        def Cost : OpInterface<"Cost">

        interface   ::demo::Cost

        method  unsigned getCost(unsigned lanes)
        method  bool isExact()                    has a default

        defined at main.td:2"#]],
    );
    hover(
        r#"def ‸Mode : EnumInfo<"Mode", "how to round", [EnumCase<"Up", 0, "up">, EnumCase<"Down", 1, "down">]>;"#,
        expect![[r#"
            def Mode
              : EnumInfo<"Mode", "how to round", [EnumCase<"Up", 0, "up">, EnumCase<"Down", 1, "down">]>

            enum   Mode   how to round

            Up    0  "up"
            Down  1  "down"

            defined at main.td:19"#]],
    );
    hover(
        r#"def ‸Fold : Pass<"demo-fold"> { let options = [Option<"depth", "max-depth", "int", "3", "How deep">]; }"#,
        expect![[r#"
            --demo-fold

            max-depth  int depth = 3  How deep

            defined at main.td:19"#]],
    );
    hover(
        r#"def ‸Small : TypeConstraint<CPred<"$_self.isSmall()">, "a small type">;"#,
        expect![[r#"
            def Small : TypeConstraint<CPred<"$_self.isSmall()">, "a small type">

            a small type

            holds if  ($_self.isSmall())

            defined at main.td:19"#]],
    );
}

#[test]
fn a_name_says_what_it_is() {
    hover(
        ":$la‸bel",
        expect!["attribute  label  OptionalAttr<StrAttr>  getLabel(), getLabelAttr()"],
    );
    hover(
        "$re‸st attr",
        expect!["operand  rest  Variadic<I32>  getRest()"],
    );
    hover(
        r#""res‸ult""#,
        expect!["result  result  AnyType  getResult()"],
    );
    hover(
        "def : Pat<(Demo_AddOp:$sum $a, $b, $l), (Demo_AddOp $‸sum, $b, $l)>;",
        expect!["result  result  AnyType  of demo.add"],
    );
    hover(
        "def : Pat<(Demo_AddOp $a, $b, $l), (Demo_AddOp $a, $b, $‸l)>;",
        expect!["attribute  label  OptionalAttr<StrAttr>  of demo.add"],
    );
}

#[test]
fn names_lead_to_their_declarations() {
    definition(
        r#"["l‸hs""#,
        expect![[r#"
        main.td:14: let arguments = (ins AnyType:$«lhs», Variadic<I32>:$rest, OptionalAttr<StrAttr>:$label);
    "#]],
    );
    definition(
        "type($res‸ult)",
        expect![[r#"
        main.td:15: let results = (outs AnyType:$«result»);
    "#]],
    );
    definition(
        "def : Pat<(Demo_AddOp $a, $b, $l), (Demo_AddOp $‸a, $b, $l)>;",
        expect![[r#"
            main.td:19: def : Pat<(Demo_AddOp $«a», $b, $l), (Demo_AddOp $a, $b, $l)>;
        "#]],
    );
    definition(
        r#"def Y : Demo_Op<"y", [HasParent<"demo::Add‸Op">]>;"#,
        expect![[r#"
            main.td:7: def «Demo_AddOp» : Demo_Op<"add", [Pure, AllTypesMatch<["lhs", "result"]>, DeclareOpInterfaceMethods<Cost>]> {
        "#]],
    );
    definition(
        r#"def Y : Demo_Op<"y", [DeclareOpInterfaceMethods<Cost, ["is‸Exact"]>]>;"#,
        expect![[r#"
            main.td:5: «InterfaceMethod»<"No rounding.", "bool", "isExact", (ins), "", "return true;">];
        "#]],
    );
}

#[test]
fn references_reach_traits_and_formats() {
    let fixture = dialect(r#"["l‸hs""#);
    let (found, _) = td_ide::references::references(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        &|_, _, _| {},
    );
    expect![[r#"
        main.td:7: def Demo_AddOp : Demo_Op<"add", [Pure, AllTypesMatch<["«lhs»", "result"]>, DeclareOpInterfaceMethods<Cost>]> {
        main.td:14: let arguments = (ins AnyType:$«lhs», Variadic<I32>:$rest, OptionalAttr<StrAttr>:$label);
        main.td:16: let assemblyFormat = "$«lhs» `,` $rest attr-dict `:` type($result)";
    "#]].assert_eq(&fixture.show_all(found.iter().map(|usage| usage.place)));
}

#[test]
fn a_format_completes_what_it_lacks_first() {
    complete(
        "attr-dict `:` ‸type",
        expect!["$label | ref | type | custom | oilist"],
    );
    complete(
        r#"def N : Demo_Op<"n"> { let arguments = (ins I32:$a, I32:$b); let assemblyFormat = [{ $a $‸ }]; }"#,
        expect!["$b | $a"],
    );
    complete(
        r#"def N : Demo_Op<"n"> { let assemblyFormat = "attr-d‸"; }"#,
        expect!["attr-dict | attr-dict-with-keyword"],
    );
    complete(
        r#"def N : Demo_Op<"n"> { let assemblyFormat = "`a‸`"; }"#,
        expect![[""]],
    );
    complete(
        r#"def N : Demo_Op<"n", [AllTypesMatch<["‸"]>]> { let arguments = (ins I32:$a, I32:$b); }"#,
        expect!["a | b"],
    );
}

#[test]
fn a_format_completes_before_it_is_closed() {
    for opener in ["\"", "[{"] {
        let source = format!(
            "def N : Demo_Op<\"n\"> {{\n let arguments = (ins I32:$a);\n let assemblyFormat = {opener}$‸\n}}"
        );
        complete(&source, expect!["$a"]);
    }
}

#[test]
fn an_empty_file_is_offered_the_classes_of_the_installed_mlir() {
    let fixture = Fixture::of_files(&[
        ("Poly.td", "def Poly : D‸"),
        (
            "/usr/lib/llvm-22/include/mlir/IR/OpBase.td",
            "class Dialect;\ndef Default;",
        ),
    ]);
    let offers = fixture.at_cursor(td_ide::completion::complete).items;
    let shown: Vec<_> = offers
        .iter()
        .map(|offer| (&*offer.label, &*offer.detail))
        .collect();
    assert_eq!(shown, [("Dialect", "include \"mlir/IR/OpBase.td\"")]);
}

#[test]
fn constraints_and_ops_come_first_where_they_suit() {
    complete(
        r#"def N : Demo_Op<"n"> { let results = (outs A‸); }"#,
        expect!["AnyType | AllTypesMatch | Attr | AnyAttr | AnyRegion"],
    );
    complete(
        "def : Pat<(D‸",
        expect!["Demo_AddOp | Demo_Op | DeclareOpInterfaceMethods | Demo | Dialect"],
    );
}

#[test]
fn a_name_from_another_file_brings_its_include() {
    let fixture = dialect(r#"def N : Demo_Op<"n", [SameOperandsA‸]>;"#);
    let first = fixture
        .at_cursor(td_ide::completion::complete)
        .items
        .remove(0);
    let text = first
        .include
        .unwrap()
        .1
        .apply(fixture.db.text(fixture.file).as_str())
        .unwrap();
    assert_eq!(
        (&*first.label, text.lines().nth(1)),
        (
            "SameOperandsAndResultType",
            Some("include \"mlir/Infer.td\"")
        )
    );
}

#[test]
fn a_rewrite_shows_the_arguments_of_its_op() {
    let help = dialect("def : Pat<(Demo_AddOp $a, ‸")
        .at_cursor(td_ide::signature::signature_help)
        .unwrap();
    expect!["(Demo_AddOp AnyType:$lhs, Variadic<I32>:$rest, OptionalAttr<StrAttr>:$label) -> AnyType:$result"].assert_eq(&help.label);
    assert_eq!(
        &help.label[help.params[help.active.unwrap()].clone()],
        "Variadic<I32>:$rest"
    );
}

#[test]
fn a_format_has_colours_even_as_an_argument() {
    let fixture = Fixture::of_dialect(
        r#"class Unary<string name, string format> : Demo_Op<name> { let assemblyFormat = format # " attr-dict"; }
def A : Unary<"a", "(`(` custom<X>($a)^)?">;"#,
    );
    let text = fixture.db.text(fixture.file);
    let all = td_ide::highlighting::colours(
        &fixture.view(),
        fixture.file,
        td_syntax::TextRange::up_to(td_syntax::TextSize::of(text.as_str())),
        &mut Default::default(),
    );
    let in_string = all.iter().filter(|it| {
        text.as_str()[..it.range.start().into()]
            .matches('"')
            .count()
            % 2
            == 1
    });
    let shown: Vec<_> = in_string
        .map(|it| format!("{} {:?}", &text.as_str()[it.range], it.kind.unwrap()))
        .collect();
    expect!["attr-dict Keyword, ( Operator, `(` Text, custom Keyword, < Operator, X Multiclass, > Operator, ( Operator, $a Operand, ) Operator, ^ Operator, ) Operator, ? Operator"].assert_eq(&shown.join(", "));
}

#[test]
fn the_outline_and_uses_know_ops() {
    let fixture = dialect("def Other;");
    let details: Vec<_> =
        td_ide::structure::outline(&fixture.view(), fixture.file, &mut Default::default())
            .into_iter()
            .map(|item| item.detail)
            .collect();
    assert_eq!(details, ["OpInterface", "demo.add, AddOp", ""]);
    let snapshot = fixture.analysis().snapshot;
    for name in ["NoMemoryEffect", "Cost"] {
        let found = td_ide::explore::uses(&snapshot, name, snapshot.derived_from("Op"));
        assert_eq!(found[0].record, "Demo_AddOp");
    }
}

#[test]
fn what_is_generated_is_not_yours_to_write() {
    hover(
        r#"def Demo_‸CheapOp : Demo_Op<"cheap", [DeclareOpInterfaceMethods<Cost, ["isExact"]>]> {
  string extraClassDefinition = [{ unsigned $cppClass::getCost(unsigned) { return 0; } }];
  let assemblyFormat = "custom<Price>() attr-dict";
}"#,
        expect![[r#"
            demo.cheap   ::demo::CheapOp

            traits     DeclareOpInterfaceMethods<Cost, isExact>
            syntax     demo.cheap custom<Price>() attr-dict
            calls      parsePrice(), printPrice()
            you write  bool isExact();

            defined at main.td:19"#]],
    );
}

#[test]
fn ops_and_methods_complete_in_traits() {
    complete(
        r#"def End : Demo_Op<"end", [HasParent<"A‸">]>;"#,
        expect!["AddOp"],
    );
    complete(
        r#"def End : Demo_Op<"end", [DeclareOpInterfaceMethods<Cost, ["is‸"]>]>;"#,
        expect!["isExact"],
    );
}

#[test]
fn a_summary_is_prose() {
    hover(
        r#"def Demo_‸WebOp : Demo_Op<"web"> { let summary = "see https://example.org /* there */"; }"#,
        expect![[r#"
            demo.web   ::demo::WebOp   see https://example.org /* there */

            defined at main.td:19"#]],
    );
}

#[test]
fn the_placeholders_of_a_parameter_are_offered() {
    complete(
        r#"def P : TypeParameter<"int", ""> { let printer = "$_pr‸"; }"#,
        expect!["$_printer | $_parser"],
    );
    complete(r#"def C : CPred<"$_pr‸">;"#, expect![""]);
}

#[test]
fn the_strings_of_a_trait_keep_their_brackets() {
    hover(
        r#"def Demo_‸PickOp : Demo_Op<"pick", [HasParent<"x[0] // y">]>;"#,
        expect![[r#"
            demo.pick   ::demo::PickOp

            traits  HasParent<x[0] // y>

            defined at main.td:19"#]],
    );
}
