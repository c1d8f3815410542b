//! Running lints on a piece of source, below a few classes shaped like LLVM's. `‸` marks the file to lint.

use std::fmt::Write;

use expect_test::Expect;
use td_fixture::Fixture;

use crate::{Finding, Lint};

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

/// None if the root has errors.
pub(crate) fn findings(fixture: &Fixture) -> Option<Vec<Finding>> {
    let found = fixture.project.find_root(&fixture.db, fixture.file).found;
    crate::lint(&fixture.analysis(), found, &[fixture.file])
}

/// Each finding with its related places, and the line that each fix makes.
pub(crate) fn shown(fixture: &Fixture, findings: &[Finding]) -> String {
    let mut out = String::new();
    for Finding { diagnostic, fixes } in findings {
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
            let line = &text.as_str()
                [text.line(text.line_of(edit.replacements(fix.location.file)[0].range.start()))];
            writeln!(out, "  {} => {}", fix.title, line.trim()).unwrap();
        }
    }
    out
}

pub(crate) fn report(lint: &Lint, source: &str) -> String {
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
