//! Navigation and rename between the tables and C++.

use expect_test::{Expect, expect};
use td_eval::Location;
use td_fixture::Fixture;
use td_ide::Workspace;

const OPS: &str = r#"def Demo_AddOp : Demo_Op<"add"> {
  let arguments = (ins AnyType:$lhs, StrAttr:$label);
  let assemblyFormat = [{$lhs custom<Label>($label) attr-dict `:` type($lhs)}];
  let builders = [OpBuilder<(ins), [{ AddOp::check(); }]>];
  let hasVerifier = 1;
}
def Demo_SubOp : Demo_Op<"sub", [HasParent<"AddOp">]> { let arguments = (ins AnyType:$lhs); }
//- Ops.cpp
#include "Ops.cpp.inc"
using namespace demo;
LogicalResult AddOp::verify() { return check(getLhs()); } // getLhs() of AddOp
LogicalResult SubOp::verify() { return check(getLhs()); }
static void printLabel(Printer &p) {}
void lower(AddOp add, AddOp::Adaptor adaptor, Operation *any) {
  use(add.getLhs(), adaptor.getLhs(), cast<SubOp>(any).getLhs(), unknown().getLhs());
}
auto find = [](Value value) -> AddOp { return {}; };
void other() { arith::AddOp foreign; foreign.getLhs(); }
"#;

const USES: &str = "namespace llvm {
void pick() { use(Toy::ADDri, Toy::GPRRegClass, Other::ADDri); } // Toy::ADDri
#define BOTH(Name) case Toy::Name##rr: case Toy::Name##ri:
void all() { switch (op) { BOTH(ADD) BOTH(SUB) } }
void Printer::printSource(unsigned index) {}
}
";

/// Puts the cursor of `piece` into the first text that has the rest of it.
fn marked(text: &str, piece: &str) -> String {
    text.replacen(&piece.replace('‸', ""), piece, 1)
}

fn dialect(piece: &str) -> Fixture {
    Fixture::of_dialect(&marked(OPS, piece))
}

/// The example target with [`USES`], and more files.
fn target(piece: &str, more: &[(&str, &str)]) -> Fixture {
    let mut files = td_fixture::texts_in("examples/toy");
    files.push(("Uses.cpp".to_owned(), USES.to_owned()));
    files.extend(
        more.iter()
            .map(|&(name, text)| (name.to_owned(), text.to_owned())),
    );
    let holder = files
        .iter_mut()
        .find(|(_, text)| text.contains(&piece.replace('‸', "")))
        .unwrap();
    holder.1 = marked(&holder.1, piece);
    Fixture::of_files(&files)
}

fn from_cpp(fixture: Fixture, expected: Expect) {
    let workspace = Workspace::new(fixture.db.clone(), fixture.project.clone());
    expected.assert_eq(&fixture.show_all(td_ide::cpp::definition(
        &workspace,
        fixture.file,
        fixture.offset,
    )));
}

fn definition(fixture: Fixture, expected: Expect) {
    expected.assert_eq(&fixture.show_all(fixture.at_cursor(td_ide::definition::definition)));
}

fn rename(fixture: Fixture, new: &str, expected: Expect) {
    let renamed = td_refactor::rename::rename(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        new,
        &|_, _, _| (),
    );
    let renamed = match renamed {
        Ok(renamed) => renamed,
        Err(refused) => return expected.assert_eq(&refused.0),
    };
    let mut shown = String::new();
    for (kind, edit) in [("", &renamed.edit), ("possible ", &renamed.possible)] {
        for file in edit.files() {
            for each in edit.replacements(file) {
                shown += &format!(
                    "{kind}{} at {}\n",
                    each.text,
                    fixture.show(Location {
                        file,
                        range: each.range
                    })
                );
            }
        }
    }
    for place in renamed.unfollowed {
        shown += &format!("left {}\n", fixture.show(place));
    }
    shown.extend(renamed.note);
    expected.assert_eq(&shown);
}

#[test]
fn a_generated_name_leads_to_its_source() {
    from_cpp(
        target("use(Toy::AD‸Dri", &[]),
        expect![[r#"
        ToyInstructions.td:10: def «ri» : ImmInst<{0, opcode}, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm),
        ToyInstructions.td:21: defm «ADD» : Arithmetic<1, "add", add>;
    "#]],
    );
    from_cpp(
        target("GPRReg‸Class,", &[]),
        expect![[r#"
        ToyRegisters.td:29: def «GPR» : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 15)>;
    "#]],
    );
    from_cpp(
        dialect("cast<Sub‸Op>"),
        expect![[r#"
        main.td:8: def «Demo_SubOp» : Demo_Op<"sub", [HasParent<"AddOp">]> { let arguments = (ins AnyType:$lhs); }
    "#]],
    );
}

#[test]
fn a_getter_leads_to_the_member_of_its_own_op() {
    from_cpp(
        dialect("adaptor.get‸Lhs"),
        expect![[r#"
        main.td:3: let arguments = (ins AnyType:$«lhs», StrAttr:$label);
    "#]],
    );
    from_cpp(
        dialect("(any).get‸Lhs"),
        expect![[r#"
        main.td:8: def Demo_SubOp : Demo_Op<"sub", [HasParent<"AddOp">]> { let arguments = (ins AnyType:$«lhs»); }
    "#]],
    );
}

#[test]
fn other_words_are_left_to_the_cpp_server() {
    for piece in ["Other::AD‸Dri", "// Toy::AD‸Dri", "void pi‸ck"] {
        from_cpp(target(piece, &[]), expect![[""]]);
    }
    from_cpp(dialect("foreign.get‸Lhs"), expect![[""]]);
}

#[test]
fn a_string_leads_to_the_function_that_it_names() {
    definition(
        target("\"print‸Source\"", &[]),
        expect![[r#"
        Uses.cpp:5: void Printer::«printSource»(unsigned index) {}
    "#]],
    );
    definition(
        dialect("custom<La‸bel>"),
        expect![[r#"
        Ops.cpp:5: static void «printLabel»(Printer &p) {}
    "#]],
    );
}

#[test]
fn an_op_leads_to_its_written_methods() {
    let fixture = dialect("let has‸Verifier");
    let found = td_ide::cpp::implementations(&fixture.analysis(), fixture.file, fixture.offset);
    expect![[r#"
        Ops.cpp:3: LogicalResult AddOp::«verify»() { return check(getLhs()); } // getLhs() of AddOp
    "#]]
    .assert_eq(&fixture.show_all(found));
}

#[test]
fn references_include_the_certain_uses() {
    let fixture = dialect("AnyType:$l‸hs, Str");
    let (found, _) = td_ide::references::references(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        &|_, _, _| (),
    );
    expect![[r#"
        Ops.cpp:3: LogicalResult AddOp::verify() { return check(«getLhs»()); } // getLhs() of AddOp
        Ops.cpp:7: use(add.«getLhs»(), adaptor.getLhs(), cast<SubOp>(any).getLhs(), unknown().getLhs());
        Ops.cpp:7: use(add.getLhs(), adaptor.«getLhs»(), cast<SubOp>(any).getLhs(), unknown().getLhs());
        main.td:3: let arguments = (ins AnyType:$«lhs», StrAttr:$label);
        main.td:4: let assemblyFormat = [{$«lhs» custom<Label>($label) attr-dict `:` type($lhs)}];
        main.td:4: let assemblyFormat = [{$lhs custom<Label>($label) attr-dict `:` type($«lhs»)}];
    "#]].assert_eq(&fixture.show_all(found.iter().map(|usage| usage.place)));
}

#[test]
fn renaming_an_operand_spares_the_getter_of_another_op() {
    rename(
        dialect("AnyType:$l‸hs, Str"),
        "first_term",
        expect![[r#"
            first_term at main.td:3: let arguments = (ins AnyType:$«lhs», StrAttr:$label);
            first_term at main.td:4: let assemblyFormat = [{$«lhs» custom<Label>($label) attr-dict `:` type($lhs)}];
            first_term at main.td:4: let assemblyFormat = [{$lhs custom<Label>($label) attr-dict `:` type($«lhs»)}];
            getFirstTerm at Ops.cpp:3: LogicalResult AddOp::verify() { return check(«getLhs»()); } // getLhs() of AddOp
            getFirstTerm at Ops.cpp:7: use(add.«getLhs»(), adaptor.getLhs(), cast<SubOp>(any).getLhs(), unknown().getLhs());
            getFirstTerm at Ops.cpp:7: use(add.getLhs(), adaptor.«getLhs»(), cast<SubOp>(any).getLhs(), unknown().getLhs());
            possible getFirstTerm at Ops.cpp:7: use(add.getLhs(), adaptor.getLhs(), cast<SubOp>(any).getLhs(), unknown().«getLhs»());
        "#]],
    );
}

#[test]
fn renaming_an_op_reaches_traits_and_code_blocks() {
    rename(
        dialect("def Demo_Add‸Op"),
        "Demo_SumOp",
        expect![[r#"
            Demo_SumOp at main.td:2: def «Demo_AddOp» : Demo_Op<"add"> {
            SumOp at main.td:5: let builders = [OpBuilder<(ins), [{ «AddOp»::check(); }]>];
            SumOp at main.td:8: def Demo_SubOp : Demo_Op<"sub", [HasParent<"«AddOp»">]> { let arguments = (ins AnyType:$lhs); }
            SumOp at Ops.cpp:3: LogicalResult «AddOp»::verify() { return check(getLhs()); } // getLhs() of AddOp
            SumOp at Ops.cpp:6: void lower(«AddOp» add, AddOp::Adaptor adaptor, Operation *any) {
            SumOp at Ops.cpp:6: void lower(AddOp add, «AddOp»::Adaptor adaptor, Operation *any) {
            SumOp at Ops.cpp:9: auto find = [](Value value) -> «AddOp» { return {}; };
        "#]],
    );
}

#[test]
fn a_name_that_a_macro_builds_is_a_possible_use() {
    rename(
        target("defm SU‸B", &[]),
        "MINUS",
        expect![[r#"
        MINUS at ToyInstructions.td:22: defm «SUB» : Arithmetic<2, "sub", sub, false>;
        MINUS at ToySchedule.td:44: def : InstRW<[FastSubtract], (instrs «SUB»rr)>;
        MINUS at ToyPatterns.td:48: def : Pat<(i64 (any_extend GPR:$x)), (REG_SEQUENCE GPRPair, GPR:$x, even, («SUB»rr GPR:$x, GPR:$x), odd)>;
        possible MINUS at Uses.cpp:4: void all() { switch (op) { BOTH(ADD) BOTH(«SUB») } }
    "#]],
    );
}

#[test]
fn a_bare_name_in_an_included_list_is_a_possible_use() {
    rename(
        target("def MO‸VE", &[("Fused.def", "FUSED(MOVE,\n  LOAD)")]),
        "COPIED",
        expect![[r#"
            COPIED at ToyAssembly.td:14: def : CompressPat<(ADDri LowGPR:$rd, LowGPR:$rs, 0), («MOVE» LowGPR:$rd, LowGPR:$rs)>;
            COPIED at ToyInstructions.td:39: def «MOVE» : ShortInst<16, (outs LowGPR:$rd), (ins LowGPR:$rs), "move $rd, $rs", []>;
            possible COPIED at Fused.def:1: FUSED(«MOVE»,
        "#]],
    );
}

#[test]
fn a_feature_takes_along_what_is_built_from_its_name() {
    let root = r#"include "Toy.td"
class Extension : SubtargetFeature<!tolower(NAME), "Has" # NAME, "true", "">;
def Zap : Extension;
def NeedsIt : Predicate<"Subtarget->hasZap()">;"#;
    let uses = "bool f() { return STI.hasZap(); }\nvoid g() { bool HasZap = true; use(HasZap); }";
    rename(
        target("def ‸Zap", &[("More.td", root), ("More.cpp", uses)]),
        "Zip",
        expect![[r#"
            Zip at More.td:3: def «Zap» : Extension;
            hasZip at More.td:4: def NeedsIt : Predicate<"Subtarget->«hasZap»()">;
            hasZip at More.cpp:1: bool f() { return STI.«hasZap»(); }
            possible HasZip at More.cpp:2: void g() { bool «HasZap» = true; use(HasZap); }
            possible HasZip at More.cpp:2: void g() { bool HasZap = true; use(«HasZap»); }
            The feature's name in `-mattr` changes too, as it is built from the def's."#]],
    );
}

#[test]
fn a_variable_in_a_list_is_no_use() {
    let locals = [(
        "Locals.cpp",
        "namespace llvm::Toy { void f() { int a, MOVE, b = 1; use(MOVE); } }",
    )];
    rename(
        target("def MO‸VE", &locals),
        "COPIED",
        expect![[r#"
        COPIED at ToyAssembly.td:14: def : CompressPat<(ADDri LowGPR:$rd, LowGPR:$rs, 0), («MOVE» LowGPR:$rd, LowGPR:$rs)>;
        COPIED at ToyInstructions.td:39: def «MOVE» : ShortInst<16, (outs LowGPR:$rd), (ins LowGPR:$rs), "move $rd, $rs", []>;
    "#]],
    );
}

#[test]
fn a_pass_keeps_its_inherited_constructor() {
    let pass = "def Sim‸plify : Pass<\"simplify\">;\n//- Pass.cpp\nstruct Own : impl::SimplifyBase<Own> { using SimplifyBase::SimplifyBase; };";
    rename(
        Fixture::of_dialect(pass),
        "Fold",
        expect![[r#"
        Fold at main.td:2: def «Simplify» : Pass<"simplify">;
        FoldBase at Pass.cpp:1: struct Own : impl::«SimplifyBase»<Own> { using SimplifyBase::SimplifyBase; };
        FoldBase at Pass.cpp:1: struct Own : impl::SimplifyBase<Own> { using «SimplifyBase»::SimplifyBase; };
        FoldBase at Pass.cpp:1: struct Own : impl::SimplifyBase<Own> { using SimplifyBase::«SimplifyBase»; };
    "#]],
    );
}

#[test]
fn a_def_that_hand_written_code_or_the_build_names_is_refused() {
    rename(
        target("def T‸oy : Target", &[]),
        "Game",
        expect!["a generator asks for the def `Toy` by its name"],
    );
    let build = "def Com‸biner;\n//- CMakeLists.txt\nset(LLVM_TARGET_DEFINITIONS main.td)\ntablegen(LLVM a.inc -gen-x -combiners=\"Combiner\")";
    rename(
        Fixture::new(build),
        "Other",
        expect!["a generator asks for the def `Combiner` by its name, at CMakeLists.txt:2"],
    );
    rename(
        dialect("StrAttr:$la‸bel"),
        "class",
        expect!["`class` is a keyword of C++, and the generated code would have it as a name"],
    );
}

#[test]
fn a_regex_goes_on_matching_the_same_instructions() {
    rename(
        target("def MUL‸H", &[]),
        "HIGH",
        expect![[r#"
            HIGH at ToySchedule.td:17: def : InstRW<[SmallMultiply], (instrs MUL, «MULH», MAC)>;
            $|^HIGH$ at ToySchedule.td:35: def : InstRW<[FastMultiply], (instregex "^MULH?«$»", "^F(ADD|MUL)[sd]")>;
            HIGH at ToyPatterns.td:21: def «MULH» : RegInst<25, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "mulh $rd, $rs1, $rs2",
        "#]],
    );
}

#[test]
fn a_regex_in_several_strings_follows_a_name_inside_a_group() {
    let mut files = td_fixture::texts_in("examples/toy");
    for (_, text) in &mut files {
        *text = marked(text, "def MUL‸H").replace("\"^MULH?$\"", "\"^M(UL|\" \"ULH)$\"");
    }
    rename(
        Fixture::of_files(&files),
        "MHIGH",
        expect![[r#"
        MHIGH at ToySchedule.td:17: def : InstRW<[SmallMultiply], (instrs MUL, «MULH», MAC)>;
        HIGH at ToySchedule.td:35: def : InstRW<[FastMultiply], (instregex "^M(UL|" "«ULH»)$", "^F(ADD|MUL)[sd]")>;
        MHIGH at ToyPatterns.td:21: def «MULH» : RegInst<25, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "mulh $rd, $rs1, $rs2",
    "#]],
    );
}

#[test]
fn a_name_that_cpp_has_or_keeps_is_refused() {
    let taken = [("Taken.h", "namespace llvm::Toy { enum { COPIED }; }")];
    rename(
        target("def MO‸VE", &taken),
        "COPIED",
        expect!["C++ has a `llvm::Toy::COPIED` already, at Taken.h:1"],
    );
    rename(
        target("def MO‸VE", &[]),
        "delete",
        expect!["`delete` is a keyword of C++, and would be the name of `llvm::Toy::MOVE`"],
    );
    rename(
        target("def MO‸VE", &[]),
        "let",
        expect!["`let` is a keyword of TableGen"],
    );
}

#[test]
fn what_a_generator_asks_for_is_refused() {
    rename(
        target("let may‸Load = true", &[]),
        "loads",
        expect!["a generator asks for the field `mayLoad` by its name"],
    );
    let generator = [(
        "utils/TableGen/Emitter.cpp",
        "auto all = Records.getAllDerivedDefinitions(\"RegInst\");",
    )];
    rename(
        target("class Reg‸Inst", &generator),
        "Plain",
        expect!["a generator asks for the class `RegInst` by its name, at Emitter.cpp:1"],
    );
}

#[test]
fn code_in_an_outer_let_or_after_a_summary_follows_a_rename() {
    let source = r#"let extraClassDeclaration = [{ Value first() { return getLhs(); } }] in
def Demo_AddOp : Demo_Op<"add"> { let arguments = (ins AnyType:$‸lhs); }"#;
    rename(
        Fixture::of_dialect(source),
        "left",
        expect![[r#"
        getLeft at main.td:2: let extraClassDeclaration = [{ Value first() { return «getLhs»(); } }] in
        left at main.td:3: def Demo_AddOp : Demo_Op<"add"> { let arguments = (ins AnyType:$«lhs»); }
    "#]],
    );
    let source = r#"def Demo_‸AddOp : Demo_Op<"add"> { let summary = "like demo::AddOp::build()"; }
class Both<string summary, string test>;
class Is<string summary> : Both<summary, "isa<::demo::AddOp>($_self)">;"#;
    rename(
        Fixture::of_dialect(source),
        "Demo_SumOp",
        expect![[r#"
        Demo_SumOp at main.td:2: def «Demo_AddOp» : Demo_Op<"add"> { let summary = "like demo::AddOp::build()"; }
        SumOp at main.td:4: class Is<string summary> : Both<summary, "isa<::demo::«AddOp»>($_self)">;
    "#]],
    );
}

#[test]
fn an_unknown_generator_may_use_the_prefix_of_a_known_one() {
    let source = "def ‸Shiny;
//- CMakeLists.txt
set(LLVM_TARGET_DEFINITIONS main.td)
tablegen(OWN Things.inc -gen-things)
//- Use.cpp
#include \"Things.inc\"
int id = OPT_Shiny;
";
    rename(
        Fixture::new(source),
        "Dull",
        expect![[r#"
            Dull at main.td:1: def «Shiny»;
            possible Dull at Use.cpp:2: int id = OPT_«Shiny»;
            It is not known which names this file's generators make of a def, so C++ may have others with the old one in them."#]],
    );
}
