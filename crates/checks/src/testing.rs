//! Running lints on a piece of source, below a few classes shaped like LLVM's. `‸` marks the file to lint.

use std::fmt::Write;

use expect_test::Expect;
use td_fixture::Fixture;

use crate::{Finding, Lint, Stage};

const CLASSES: &str = r#"
def outs; def ins; def set; def null_frag;
class SDNode; def ineg : SDNode; def imm : SDNode;
class ValueType<int n> { int Size = n; int Value = n; } def i32 : ValueType<32>; def i64 : ValueType<64>;
class ComplexPattern; def addr : ComplexPattern;
class RegisterClass { list<ValueType> RegTypes = [i32]; } def GPR : RegisterClass; def LowGPR : RegisterClass;
class SubRegIndex<int size> { int Size = size; }
class Instruction {
  dag OutOperandList; dag InOperandList; list<dag> Pattern;
  string AsmString = ""; string Constraints = "";
  int Size = 0; bit isPseudo = 0; bits<64> TSFlags = 0;
}
class Op<dag o, dag i, string asm = "", list<dag> pattern = []> : Instruction {
  let OutOperandList = o; let InOperandList = i; let AsmString = asm; let Pattern = pattern;
}
"#;

pub(crate) fn fixture(source: &str) -> Fixture {
    Fixture::new(&format!(
        "include \"classes.td\"\n{}\n//- classes.td{CLASSES}",
        source.trim()
    ))
}

/// A small target on the example's stand-ins for LLVM's classes.
const TARGET: &str = r#"include "ToyCore.td"
foreach i = 0...3 in { def R#i : Register<"r" # i>; def F#i : Register<"f" # i>; def V#i : Register<"v" # i>; }
def CARRY : Register<"carry">;
def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;
def GPR : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 3)>;
def LowGPR : RegisterClass<"T", [i32], 32, (add R0, R1)>;
def FPR : RegisterClass<"T", [f32, f64], 64, (sequence "F%u", 0, 3)>;
def VR : RegisterClass<"T", [v4i32], 128, (sequence "V%u", 0, 3)>;
def Flag : RegisterClass<"T", [i8], 8, (add CARRY)>;
def Pairs : RegisterTuples<[lo, hi], [(add R0, R2), (add R1, R3)]>;
def Pair : RegisterClass<"T", [i64], 64, (add Pairs)>;
def i32imm : Operand<i32>;
def FeatureMac : SubtargetFeature<"mac", "HasMac", "true", "">;
def HasMac : Predicate<"hasMac()">, AssemblerPredicate<(all_of FeatureMac)>;
class Op<dag o, dag i, string asm = "", list<dag> pattern = []> : Instruction {
  let OutOperandList = o; let InOperandList = i; let AsmString = asm; let Pattern = pattern; let mayLoad = ?; let mayStore = ?;
  let isCodeGenOnly = !empty(asm);
}
def ADD : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add $rd, $rs1, $rs2", [(set GPR:$rd, (add GPR:$rs1, GPR:$rs2))]> {
  field bits<16> Inst;
}
def Info : InstrInfo;
def T : Target { let InstructionSet = Info; }
"#;

/// A source below [`TARGET`].
pub(crate) fn target_fixture(source: &str) -> Fixture {
    let mut text = format!(
        "include \"target.td\"\n{}\n//- target.td\n{TARGET}",
        source.trim()
    );
    for (name, stand_ins) in td_fixture::texts_in("examples/toy") {
        text += &format!("//- {name}\n{stand_ins}");
    }
    Fixture::new(&text)
}

/// None if the root has errors.
pub(crate) fn findings(fixture: &Fixture) -> Option<Vec<Finding>> {
    let found = fixture.project.find_root(&fixture.db, fixture.file).found;
    crate::lint_all(&fixture.analysis(), found, &[fixture.file])
}

/// Each finding with its related places, and the line that each fix makes.
pub(crate) fn shown(fixture: &Fixture, findings: &[Finding]) -> String {
    let mut out = String::new();
    for Finding {
        diagnostic, fixes, ..
    } in findings
    {
        writeln!(
            out,
            "{}\n  {}: {}",
            fixture.show(diagnostic.location),
            diagnostic.severity,
            diagnostic.message
        )
        .unwrap();
        for (place, label) in &diagnostic.related {
            writeln!(out, "  {label}: {}", fixture.show(*place)).unwrap();
        }
        for fix in fixes {
            let edit = fix.edit(&fixture.analysis());
            let text = td_eval::Text::new(edit.applied(&fixture.db, fix.location.file).unwrap());
            let changed = edit
                .get(fix.location.file)
                .unwrap()
                .new_ranges()
                .map(|(_, range)| text.as_str()[text.line(text.line_of(range.end()))].trim());
            let line = changed.collect::<Vec<_>>().join(" … ");
            writeln!(out, "  {} => {}", fix.title, line.trim()).unwrap();
        }
    }
    out
}

/// What a lint says of its own example.
pub(crate) fn report_of_example(lint: &Lint) -> String {
    if lint.example.contains("Demo") {
        return report_in(lint, lint.example, Fixture::of_dialect);
    }
    let is_for_targets = lint.stage != Stage::Advice
        || [
            "Pat<",
            "Op<(outs GPR:$rd)",
            "Feature",
            "GenericEnum",
            "PrintMethod",
        ]
        .iter()
        .any(|word| lint.example.contains(word));
    report_in(
        lint,
        lint.example,
        if is_for_targets {
            target_fixture
        } else {
            fixture
        },
    )
}

pub(crate) fn report(lint: &Lint, source: &str) -> String {
    report_in(lint, source, fixture)
}

fn report_in(lint: &Lint, source: &str, fixture: fn(&str) -> Fixture) -> String {
    let original = fixture(source);
    let mut all = findings(&original).expect("the source has errors");
    all.retain(|finding| finding.diagnostic.code == lint.code);
    for fix in all.iter().flat_map(|finding| &finding.fixes) {
        let text = fix
            .edit(&original.analysis())
            .applied(&original.db, fix.location.file)
            .unwrap();
        let mut fixed = fixture(source);
        let file = fixed.db.file(original.db.path(fix.location.file));
        fixed.db.overlay(file, text);
        let left = findings(&fixed).unwrap_or_else(|| panic!("{} leaves an error", fix.title));
        let is_same = |other: &crate::Fix| {
            (&other.title, other.location.range) == (&fix.title, fix.location.range)
        };
        assert!(
            !left.iter().flat_map(|finding| &finding.fixes).any(is_same),
            "{} mends nothing",
            fix.title
        );
    }
    shown(&original, &all)
}

/// Also holds each fix to leaving no error.
pub(crate) fn check(lint: &Lint, source: &str, expected: Expect) {
    expected.assert_eq(&report(lint, source));
}

pub(crate) fn check_silent(lint: &Lint, source: &str) {
    assert_eq!(report(lint, source), "");
}

/// Like [`check`], below [`TARGET`].
pub(crate) fn check_target(lint: &Lint, source: &str, expected: Expect) {
    expected.assert_eq(&report_in(lint, source, target_fixture));
}

/// No check of the generators finds anything below [`TARGET`], and none of patterns.
pub(crate) fn check_target_silent(source: &str) {
    check_no_warning(target_fixture(source));
}

/// Like [`check`], in a dialect.
pub(crate) fn check_dialect(lint: &Lint, source: &str, expected: Expect) {
    expected.assert_eq(&report_in(lint, source, Fixture::of_dialect));
}

/// No check finds anything in a dialect.
pub(crate) fn check_dialect_silent(source: &str) {
    check_no_warning(Fixture::of_dialect(source));
}

fn check_no_warning(fixture: Fixture) {
    let mut all = findings(&fixture).expect("the source has errors");
    all.retain(|finding| finding.diagnostic.severity <= td_eval::Severity::Warning);
    assert_eq!(shown(&fixture, &all), "");
}
