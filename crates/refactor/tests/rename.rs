//! Rename. In a source, `«old»` marks each place that must change, and `‸` the cursor.

use td_fixture::Fixture;
use td_refactor::rename::{prepare, rename};

fn renamed(source: &str, new: &str) -> Result<String, String> {
    let fixture = Fixture::new(&source.replace(['«', '»'], ""));
    let edit = rename(
        &mut fixture.analysis(),
        fixture.file,
        fixture.offset,
        new,
        &|_, _, _| (),
    )
    .map_err(|refused| refused.0)?
    .edit;
    let text = |name: &str| edit.applied(&fixture.db, fixture.file_named(name)).unwrap();
    Ok(if !source.contains("//- ") {
        text("main.td")
    } else {
        td_fixture::files(source)
            .iter()
            .map(|(name, _)| format!("//- {name}\n{}", text(name)))
            .collect()
    })
}

#[track_caller]
fn check(new: &str, source: &str) {
    let pieces = source.split('«').map(|piece| {
        piece
            .split_once('»')
            .map_or(piece.to_owned(), |(_, rest)| format!("{new}{rest}"))
    });
    assert_eq!(
        renamed(source, new),
        Ok(pieces.collect::<String>().replace('‸', ""))
    );
}

#[track_caller]
fn refused(new: &str, source: &str, reason: &str) {
    let given = renamed(source, new).unwrap_err();
    assert!(given.contains(reason), "{given}");
}

const INSTRUCTION: &str = "def ins; def outs; def set; def GPR;
class Instruction<dag o, dag i, string asm> { dag Outs = o; dag Ins = i; string Asm = asm; string Ties = \"\"; list<dag> Pattern = []; }\n";

#[test]
fn a_class_with_its_forward_declaration_types_and_instances() {
    check(
        "Base",
        "class «C»; class «‸C»<int n = 0> { list<«C»> all = []; } // C\r\ndef C : «C»<1> { «C» x = «C»<2>; bit b = !isa<«C»>(x); string s = \"C\"; }",
    );
}

#[test]
fn multiclasses_types_and_variables() {
    check(
        "N",
        "multiclass «M» { def a; } multiclass O : «‸M»; defm x : «M»; class M;",
    );
    check(
        "Word",
        "deftype «‸T» = int; class C<«T» t> { list<«T»> l = [t]; }",
    );
    check(
        "all",
        "class C; defset list<C> «‸s» = { def a : C; } def b { list<C> l = «s»; }",
    );
    check(
        "j",
        "foreach «‸i» = [1] in def a#«i» { int x = «i»; } foreach i = [2] in def b#i;",
    );
    check(
        "e",
        "def a { list<int> l = !foreach(«x», [1], !add(«‸x», 1)); }",
    );
}

#[test]
fn an_argument_with_its_named_uses() {
    check(
        "size",
        "class C<int «‸n», int m = «n»> { int x = «n»; } def a : C<«n» = 1>; def b : C<\"«n»\" = 2>; class D<int n> : C<n>;",
    );
}

#[test]
fn a_field_with_those_that_it_merges_with_or_shares_a_let_with() {
    check(
        "y",
        "class A { int «‸x» = 1; } class B { int «x» = 2; } def d : A, B; def e : B { int z = d.«x»; } class Other { int x; }",
    );
    check(
        "y",
        "class A { int «x» = 1; } class B { int «x» = 2; } let «‸x» = 3 in { def a : A; def b : B; }",
    );
    check(
        "y",
        "class A { int «x» = 1; } def a : A { int «‸x» = 2; } multiclass M { def b { int x = 0; } } defm m : M;",
    );
}

#[test]
fn every_root_that_includes_the_file() {
    check(
        "Needs",
        "//- base.td\nclass «Requires»;\n//- a.td\ninclude \"base.td\"\ndef a : «‸Requires»;\n\
         //- b.td\ninclude \"base.td\"\ndef b : «Requires»;\n//- c.td\nclass Requires; def c : Requires;\n",
    );
    let clash = "//- base.td\nclass ‸A;\n//- a.td\ninclude \"base.td\"\n//- b.td\ninclude \"base.td\"\nclass B;\n";
    refused("B", clash, "there is already a class `B`, at b.td:2");
}

#[test]
fn a_root_that_includes_the_own_one_is_judged_for_itself() {
    let build = "//- CMakeLists.txt\nset(LLVM_TARGET_DEFINITIONS a.td)\ntablegen(LLVM A.inc -gen-x)\n\
                 set(LLVM_TARGET_DEFINITIONS b.td)\ntablegen(LLVM B.inc -gen-x)\n";
    let roots = "//- a.td\ndef ‸Old;\n//- b.td\ninclude \"a.td\"\ndef B { int n = !size(!cast<string>(Old)); }\n";
    assert!(renamed(&format!("{roots}{build}"), "New").is_ok());
    refused(
        "Longer",
        &format!("{roots}{build}"),
        "in the root b.td, it would change `n`",
    );
}

#[test]
fn a_defm_with_its_pasted_names_and_cast_strings() {
    check(
        "SUB",
        "class I { string n = !tolower(NAME); } class P<I i> { I inst = i; }
         multiclass M { def rr : I; def X#NAME : I; def : P<!cast<I>(NAME#\"rr\")>; }
         multiclass Pats<string name> { def : P<!cast<I>(name # \"rr\")>; }
         defm «‸ADD» : M; defm ADDS : M; defm : Pats<\"«ADD»\">; defm : Pats<\"ADDS\">;
         def : P<«ADD»rr>; def : P<X«ADD»>; def : P<!cast<I>(\"«ADD»rr\")>; def b { bit e = !exists<I>(\"«ADD»rr\"); }
         foreach n = [\"«ADD»\", \"ADDS\"] in def : P<!cast<I>(n # rr)>;",
    );
}

#[test]
fn a_def_in_a_multiclass_from_its_name_a_use_or_a_cast() {
    let source = "class I; class P<I i> { I inst = i; }
        multiclass M { def «1r» : I; def : P<!cast<I>(NAME#\"«2r»\")>; } multiclass N { def r : I; }
        multiclass O<int n> { defm r#n : M; } defm r : O<8>; defm s : N; def : P<rr8«3r»>; def : P<sr>;";
    for cursor in ["«1", "«2", "«3"] {
        check(
            "Reg",
            &source
                .replace(cursor, "«‸")
                .replace("«1", "«")
                .replace("«2", "«")
                .replace("«3", "«"),
        );
    }
}

#[test]
fn a_defm_that_looks_another_up_by_its_own_name_goes_with_it() {
    check(
        "V_SUB",
        "class I; multiclass Pseudo { def _e32 : I; } multiclass Real { def _vi { I of = !cast<I>(NAME#\"_e32\"); } }
         defm «‸V_ADD» : Pseudo; defm «V_ADD» : Real; def u { I i = «V_ADD»_vi.of; }",
    );
}

#[test]
fn prepare_gives_the_piece_under_the_cursor() {
    for (usage, piece) in [("A‸DDrr", "ADD"), ("ADD‸rr", "rr"), ("ADDrr‸", "rr")] {
        let source = format!(
            "class I; multiclass M {{ def rr : I; }} defm ADD : M; def u {{ I i = {usage}; }}"
        );
        let fixture = Fixture::new(&source);
        assert_eq!(
            prepare(&mut fixture.analysis(), fixture.file, fixture.offset)
                .unwrap()
                .symbol
                .name,
            piece
        );
    }
}

#[test]
fn a_clash_is_refused() {
    refused(
        "B",
        "class ‸A;\nclass B;",
        "there is already a class `B`, at main.td:2",
    );
    refused(
        "S",
        "multiclass M { def r; } defm ‸A : M;\ndef Sr;",
        "there is already a record `Sr`, at main.td:2",
    );
    refused(
        "y",
        "class A { int ‸x = 0; }\ndef d : A { int y = 0; }",
        "there is already a field `y`, at main.td:2",
    );
    refused(
        "y",
        "class A { int ‸x = 0; }\nclass B : A { int y = 0; }",
        "there is already a field `y`, at main.td:2",
    );
    refused("def", "class ‸A;", "`def` is a keyword");
    refused("a b", "def ‸A;", "`a b` is not a name");
    refused("X", "class C { string s = ‸NAME; }", "`NAME` is built in");
}

#[test]
fn a_capture_is_refused_even_if_no_value_changes() {
    refused(
        "g",
        "defvar g = 1;\nclass C<int ‸n> {\nint x = g; } def d : C<1>;",
        "`g` at main.td:3 would come to mean the one declared at main.td:2",
    );
    refused(
        "R",
        "foreach ‸i = [1] in def R#i;",
        "`R` at main.td:1 would come to mean",
    );
    refused(
        "n",
        "class C; def ‸a : C; class D<C n> { C c = a; }",
        "`n` at main.td:1 would come to mean",
    );
}

#[test]
fn a_use_that_cannot_be_followed_is_refused() {
    refused(
        "B",
        "class I; def ‸AB : I;\ndef u { I i = !cast<I>(!toupper(\"ab\")); }",
        "main.td:2",
    );
    refused(
        "B",
        "class I {\nbit b = !eq(NAME, \"A\"); } def ‸A : I;",
        "it would change `b` of `A` (main.td:2) from 1 to 0",
    );
    refused(
        "B",
        "class ‸A;\n#ifdef X\ndef a : A;\n#endif\n",
        "the use of `A` at main.td:3 cannot be followed",
    );
    refused(
        "SUB",
        "class I; def ‸ADD : I; class Alias<string n> { I i = !cast<I>(n); string asm = n # \" $a\"; }\ndef : Alias<\"ADD\">;",
        "the record at main.td:2 would get \"SUB $a\"",
    );
}

#[test]
fn a_region_that_another_root_switches_on_is_followed() {
    check(
        "B",
        "//- base.td\nclass «‸A»;\n#ifdef X\ndef a : «A»;\n#endif\n//- a.td\ninclude \"base.td\"\n//- b.td\n#define X\ninclude \"base.td\"\n",
    );
}

#[test]
fn an_operand_in_lists_strings_patterns_and_the_encoding() {
    let source = format!(
        "{INSTRUCTION} class Format {{ bits<4> «src»; bits<8> Inst; let Inst{{3-0}} = «src»; }}
         let Ties = \"$«src» = $dst\" in
         def A : Instruction<(outs GPR:$dst), (ins GPR:$«1src», GPR:$src2), \"a ${{«src»:x}}, $src2 src\">, Format {{ let Pattern = [(set $dst, $«src»)]; }}
         def B : Instruction<(outs), (ins GPR:$«src»), \"b $«src»\">, Format;
         def C : Instruction<(outs), (ins GPR:$src), \"c $src\">;"
    );
    check("Rn", &source.replace("«1", "«‸"));
    check(
        "Rn",
        &source.replace("«1", "«").replace("bits<4> «", "bits<4> «‸"),
    );
    refused(
        "dst",
        &source.replace("«1", "«‸"),
        "already has an operand `$dst`",
    );
}

#[test]
fn an_operand_that_also_comes_from_elsewhere_is_refused() {
    let source = format!(
        "{INSTRUCTION} def P {{ dag Ins = (ins GPR:$a); }} def A : Instruction<(outs), P.Ins, \"a $‸a\">;"
    );
    refused(
        "b",
        &source,
        "`A` (main.td:3) also has `$a` from a place that cannot be followed",
    );
}

#[test]
fn an_operand_that_a_trait_names_but_not_a_builders_own() {
    let classes =
        "def ins; class Same<string n> { string p = \"$\" # n # \".type\"; } class Doc<string d> { string text = d; }
        class Builder<dag d, code c> { dag params = d; code body = c; }\n";
    let op = "def Op { dag args = (ins Doc<\"lhs\">:$«‸lhs»); Same s = Same<\"«lhs»\">; Builder b = Builder<(ins \"int\":$lhs), [{ f(lhs); }]>; }";
    check("left", &format!("{classes}{op}"));
    refused(
        "left",
        &format!(
            "{classes}{}",
            op.replace('‸', "").replace(":$lhs", ":$‸lhs")
        ),
        "at main.td:3 cannot be followed",
    );
}

#[test]
fn an_instance_that_two_defs_share_may_be_split() {
    check(
        "left",
        "def ins; class Same<string n> { string p = \"$\" # n; } class Op<dag d, Same s> { dag args = d; Same same = s; }
         def A : Op<(ins $«‸lhs»), Same<\"«lhs»\">>; def B : Op<(ins $lhs), Same<\"lhs\">>;
         multiclass M { def x { string n = NAME; } } defm : M;",
    );
}

#[test]
fn a_named_builders_argument_that_its_body_uses_is_refused() {
    let source =
        "def ins; class Builder<dag d, code c>;\ndef B : Builder<(ins \"int\":$‸n),\n[{ f(n); }]>;";
    refused("m", source, "at main.td:3 cannot be followed");
}

#[test]
fn names_that_only_a_back_end_looks_up() {
    let mapping = "class InstrMapping { string FilterClass; list<string> RowFields; } class «Rel» { string ‹Base›; } def a : «Rel»;
        def m : InstrMapping { let FilterClass = \"«Rel»\"; let RowFields = [\"‹Base›\"]; }";
    check(
        "New",
        &mapping.replace(['‹', '›'], "").replacen('«', "«‸", 1),
    );
    check(
        "New",
        &mapping
            .replace(['«', '»'], "")
            .replace('‹', "«")
            .replace('›', "»")
            .replacen('«', "«‸", 1),
    );
    let registers =
        "def sequence; class Register; class RegisterClass<dag d> { dag MemberList = d; }\n";
    check(
        "X",
        &format!(
            "{registers}foreach i = 0...1 in def «‸R»#i : Register; def G : RegisterClass<(sequence \"«R»%u\", 0, 1)>;"
        ),
    );
    let single =
        format!("{registers}def ‸R0 : Register; def G : RegisterClass<(sequence \"R%u\", 0, 0)>;");
    refused("ZERO", &single, "a `sequence` or a tuple computes its name");
}
