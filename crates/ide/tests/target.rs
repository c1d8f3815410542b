//! Hover, signature help, completion and references in the parts of a back end, on the example target.

use expect_test::{Expect, expect};
use td_fixture::Fixture;

/// A source below the example target.
fn toy(source: &str) -> Fixture {
    let mut text = format!("include \"Toy.td\"\n{source}\n");
    for (name, file) in td_fixture::texts_in("examples/toy") {
        text += &format!("//- {name}\n{file}");
    }
    Fixture::new(&text)
}

/// What a hover says before the description of the name itself.
fn hover(source: &str, expected: Expect) {
    let fixture = toy(source);
    let (_, mut doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    doc.0.truncate(
        doc.0
            .iter()
            .position(|block| *block == td_ide::doc::Block::Rule)
            .unwrap(),
    );
    expected.assert_eq(&doc.plain(&fixture.db));
}

/// The signature, with the active operand marked.
fn signature(source: &str, expected: Expect) {
    let help = toy(source)
        .at_cursor(td_ide::signature::signature_help)
        .unwrap();
    let mut label = help.label;
    if let Some(active) = help.active.map(|active| help.params[active].clone()) {
        label.replace_range(active.clone(), &format!("«{}»", &label[active]));
    }
    expected.assert_eq(&label);
}

fn complete(source: &str, expected: Expect) {
    let completions = toy(source).at_cursor(td_ide::completion::complete);
    let first: Vec<_> = completions
        .items
        .iter()
        .take(5)
        .map(|item| item.label.as_str())
        .collect();
    expected.assert_eq(&first.join(" | "));
}

#[test]
fn a_node_shows_its_type_and_what_fixed_it() {
    hover(
        "def : Pat<(‸sub GPR:$a, 1), (ADDri $a, -1)>;",
        expect!["the result of sub is i32, because of GPR on $a"],
    );
    hover(
        "def : Pat<(sub GPR:$a, 1), (ADDri $‸a, -1)>;",
        expect!["$a is i32, because of GPR:$rs1 of ADDri"],
    );
    hover(
        "def : Pat<(sub GPR:$a, 1), (ADDri $a, ‸-1)>;",
        expect!["-1 is i32, because of simm12:$imm of ADDri"],
    );
    hover(
        "def : Pat<(f32 (fadd FPR:$‸a, FPR:$a)), (FADDs $a, $a)>;",
        expect!["$a is f32, because of its cast on the result of fadd"],
    );
    hover(
        "def triple : PatFrag<(ops node:$x), (‸mul node:$x, (i32 3))>;",
        expect!["the result of mul is i32, because of its cast on 3"],
    );
}

#[test]
fn a_node_of_a_template_shows_each_type_that_it_takes() {
    hover(
        "multiclass M<ValueType vt, Instruction inst> { def _pat : Pat<(vt (fadd FPR:$‸a, FPR:$a)), (inst $a, $a)>; }
defm S : M<f32, FADDs>;
defm D : M<f64, FADDd>;",
        expect![[r#"
            $a is f32, because of its cast on the result of fadd (main.td:3); in S_pat
            $a is f64, because of its cast on the result of fadd (main.td:4); in D_pat"#]],
    );
}

#[test]
fn types_are_given_for_each_mode() {
    hover(
        "def Wide : HwMode<[]>;
def XLen : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
def X : RegisterClass<\"Toy\", [XLen], 32, (add R0)>;
def : Pat<(‸rotl X:$a, X:$a), (COPY_TO_REGCLASS $a, X)>;",
        expect!["the result of rotl is i64 in Wide, else i32, because of X on $a"],
    );
}

#[test]
fn a_pattern_shows_its_alternatives_its_complexity_and_its_predicates() {
    hover(
        "let Predicates = [HasMul], AddedComplexity = 2 in
def : ‸Pat<(i32 (any_extend (i16 (square Half:$h)))), (ADDri (i32 (COPY_TO_REGCLASS $h, GPR)), 0)>;",
        expect![[r#"
            (i32 (zext (mul Half:$h, Half:$h)))
            (i32 (anyext (mul Half:$h, Half:$h)))
              -> (ADDri (COPY_TO_REGCLASS $h, GPR), 0)

            complexity 8; needs HasMul"#]],
    );
}

#[test]
fn signature_help_in_a_dag_gives_its_operands() {
    signature(
        "def : Pat<(add GPR:$a, GPR:$b), (MAC $a, ‸",
        expect!["(MAC GPR:$rd = $sum, «GPR:$rs1», GPR:$rs2) -> GPR:$sum"],
    );
    signature(
        "def : Pat<(shl GPR:$a, (i32 ‸",
        expect!["(shl integer T, «integer») -> integer T"],
    );
    signature(
        r#"def : InstAlias<"x", (MAC GPR:$a, ‸"#,
        expect!["(MAC GPR:$sum, «GPR:$rs1», GPR:$rs2)"],
    );
    signature("def : Pat<(square ‸", expect!["(square «$x»)"]);
    signature(
        "def : Pat<(add GPR:$a, GPR:$b), (REG_SEQUENCE GPRPair, $a, even, ‸",
        expect!["(REG_SEQUENCE unknown:$class, «...») -> unknown:$result"],
    );
    signature(
        "def : Pat<(add GPR:$a, GPR:$b), ‸",
        expect!["Pat<dag source, «dag result»>"],
    );
}

#[test]
fn completion_offers_first_what_fits_the_place_in_a_dag() {
    complete(
        "def : Pat<(m‸",
        expect!["mul | MnemonicAlias | MUL | MAC | MOVE"],
    );
    complete(
        "def : Pat<(mul GPR:$a, GPR:$b), (m‸",
        expect!["MUL | MAC | MOVE | MULH | MnemonicAlias"],
    );
    complete(
        "def : Pat<(add simm12:$i, GPR:$a), (ADDri ‸",
        expect!["GPR:$a | simm12:$i | GPR | simm12 | i8"],
    );
    complete(
        "def : Pat<(add GPR:$a, simm12:$i), (ADDri $a, ‸",
        expect!["simm12:$i | GPR:$a | simm12 | GPR | i8"],
    );
    complete(
        "def X : RegInst<60, (outs GPR:$rd), (ins GPR:$rs1), \"\", [(‸",
        expect!["set | i8 | or | i16 | i32"],
    );
}

#[test]
fn special_places_offer_their_own_kind_first() {
    complete(
        "def : Pat<(i32 (trunc GPRPair:$p)), (EXTRACT_SUBREG $p, ‸)>;",
        expect!["lo16 | hi16 | even | odd | i32"],
    );
}

#[test]
fn complex_patterns_and_intrinsics_have_signatures() {
    signature(
        "def address : ComplexPattern<i32, 2, \"select\">;\ndef : Pat<(load (address ‸",
        expect!["(address «part 1», part 2) -> i32"],
    );
    signature(
        "class LLVMType<ValueType type> { ValueType VT = type; int Number = 0; }
class LLVMMatchType : LLVMType<i32>;
class Intrinsic { list<LLVMType> RetTypes = [LLVMType<i64>]; list<LLVMType> ParamTypes = [LLVMType<f32>, LLVMMatchType<>]; }
def int_mix : Intrinsic;
def : Pat<(int_mix ‸",
        expect!["(int_mix «f32», like overloaded type 0) -> i64"],
    );
}

#[test]
fn a_string_offers_operands_that_are_declared_elsewhere() {
    let parent =
        "class Binary : RegInst<99, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), \"\", []>;\n";
    complete(
        &format!("{parent}def X : Binary {{ let AsmString = \"x $‸\"; }}"),
        expect!["$rd | $rs1 | $rs2"],
    );
    complete(
        &format!("{parent}let Constraints = \"$rd = $rs‸\" in def X : Binary;"),
        expect!["$rs1 | $rs2"],
    );
    complete(
        &format!("{parent}class Unused : Binary {{ let AsmString = \"x ${{r‸}}\"; }}"),
        expect!["rd | rs1 | rs2"],
    );
}

/// The blocks of a hover from the first that has `start`, without the values of fields.
fn hover_from(source: &str, start: &str, expected: Expect) {
    let fixture = toy(source);
    let (_, mut doc) = fixture.at_cursor(td_ide::hover::hover).unwrap();
    doc.0
        .retain(|block| !matches!(block, td_ide::doc::Block::Source(text) if text.contains(" = ")));
    let text = doc.plain(&fixture.db);
    expected.assert_eq(&text[text.find(start).unwrap()..]);
}

#[test]
fn a_regex_lists_what_it_matches() {
    hover_from(
        "defvar set = (instregex \"^MUL\", \"(AND‸|OR)r\");",
        "matches",
        expect![[r#"
        matches 4 instructions

        ANDri, ANDrr, ORri, ORrr"#]],
    );
    hover_from(
        "defvar set = (inst‸regex \"^MUL\", \"^MAC$\");",
        "matches",
        expect![[r#"
        matches 3 instructions

        MUL, MULH, MAC"#]],
    );
    hover_from(
        "foreach op = [\"ADD\", \"SUB\"] in defvar set = (instregex op # \"v‸v\");",
        "takes",
        expect![[r#"
        takes 2 values

        "ADDvv", "SUBvv"

        matches 2 instructions

        ADDvv, SUBvv"#]],
    );
    hover_from(
        "defvar set = (instregex \"(A‸DD\");",
        "\"",
        expect![[r#""(ADD" is no regular expression: it has a ( without a )"#]],
    );
}

#[test]
fn instructions_writes_and_features_show_what_processors_make_of_them() {
    hover_from(
        "defvar x = SUB‸rr;",
        "latency",
        expect![[r#"
            latency  1 in Small; 0-1 in Fast
            setsCarry, SchedRW = [WriteScalar], TSFlags = 0x20, D = ScalarDomain,
            Form = RegForm

            from def rr at ToyInstructions.td:6
            through defm SUB : Arithmetic at ToyInstructions.td:22"#]],
    );
    hover_from(
        "defvar x = Write‸Vector;",
        "model",
        expect![[r#"
        model  latency  micro-ops  units
        Small  4        4          SmallPipe (4 cycles)
        Fast   2        1          FastAlu (2 cycles), FastMul

        defined at ToyFormats.td:22"#]],
    );
    hover_from(
        "defvar x = Feature‸Mac;",
        "implies",
        expect![[r#"
        implies 1 feature

        mul

        is in 1 processor

        toy-fast

        enables 1 instruction

        MAC

        defined at ToyPatterns.td:4"#]],
    );
}

#[test]
fn references_include_the_regexes_that_match() {
    let fixture = toy("defvar x = FMUL‸d;");
    let (found, _) = td_ide::references::references(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        &|_, _, _| {},
    );
    let computed = found.iter().filter(|usage| usage.is_computed);
    expect![[r#"
        ToyPatterns.td:39: def : Pat<(f64 (node FPR:$a, FPR:$b)), («!cast<Instruction>(NAME # "d")» FPR:$a, FPR:$b)>;
        ToySchedule.td:35: def : InstRW<[FastMultiply], (instregex "^MULH?$", «"^F(ADD|MUL)[sd]"»)>;
    "#]].assert_eq(&fixture.show_all(computed.map(|usage| usage.place)));
}

#[test]
fn a_pattern_in_a_let_at_the_top_has_types() {
    hover(
        "let Pattern = [(set GPR:$d, (‸add GPR:$a, GPR:$a))] in\ndef TWICE : Instruction { let OutOperandList = (outs GPR:$d); let InOperandList = (ins GPR:$a); }",
        expect!["the result of add is i32, because of GPR on $a"],
    );
}

#[test]
fn a_side_that_is_given_by_name_is_that_side() {
    let offered = |source| {
        let items = toy(source).at_cursor(td_ide::completion::complete).items;
        Vec::from_iter(items.into_iter().take(5).map(|item| item.label))
    };
    let result = offered("def : Pat<(add GPR:$a, GPR:$b), (ad‸)>;");
    assert_eq!(
        offered("def : Pat<result = (ad‸), pattern = (add GPR:$a, GPR:$b)>;"),
        result
    );
    assert_ne!(offered("def : Pat<(ad‸), (ADDrr GPR:$a, GPR:$b)>;"), result);
}

#[test]
fn an_operand_is_declared_in_a_let_or_a_variable_too() {
    for (source, expected) in [
        (
            "let InOperandList = (ins GPR:$a) in def X : Instruction { let AsmString = \"x $‸a\"; }",
            2,
        ),
        (
            "def Y;\ndefvar one = (ins GPR:$a);\ndef X : Instruction { let InOperandList = one; let AsmString = \"x $‸a\"; }",
            3,
        ),
    ] {
        let fixture = toy(source);
        let shown = fixture.show_all(fixture.at_cursor(td_ide::definition::definition));
        assert!(
            shown.starts_with(&format!("main.td:{expected}:")) && shown.contains("(ins GPR:«$a»)"),
            "{shown}"
        );
    }
}
