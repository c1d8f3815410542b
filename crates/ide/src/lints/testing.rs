//! Running lints on a piece of source, below a few classes shaped like LLVM's. `‸` marks the file to lint.

use std::fmt::Write;

use expect_test::Expect;

use super::{Finding, Lint};
use crate::refactor::testing::Fixture;
use crate::terminal::severity_name;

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

pub(super) fn fixture(source: &str) -> Fixture {
    Fixture::new(&format!("include \"classes.td\"\n{}\n//- classes.td{CLASSES}", source.trim()))
}

/// None if the root has errors.
pub(super) fn findings(fixture: &mut Fixture) -> Option<Vec<Finding>> {
    let (file, found) = (fixture.file, fixture.workspace.choice(fixture.file).found);
    super::run(&mut fixture.analysis(), found, &[file]).unwrap()
}

/// Each finding with its related places, and the line that each fix makes.
pub(super) fn shown(fixture: &Fixture, findings: &[Finding]) -> String {
    let mut out = String::new();
    for Finding { diagnostic, fixes } in findings {
        let severity = severity_name(diagnostic.severity);
        writeln!(out, "{}\n  {severity}: {}", fixture.show(diagnostic.location), diagnostic.message).unwrap();
        for (place, label) in &diagnostic.related {
            writeln!(out, "  {label}: {}", fixture.show(*place)).unwrap();
        }
        for fix in fixes {
            let edit = fix.edit(fixture.workspace.db());
            let text = td_eval::Text::new(edit.applied(fixture.workspace.db(), fix.location.file).unwrap());
            let line = &text.as_str()[text.line(text.line_of(edit.replacements(fix.location.file)[0].range.start()))];
            writeln!(out, "  {} => {}", fix.title, line.trim()).unwrap();
        }
    }
    out
}

pub(super) fn report(lint: &Lint, source: &str) -> String {
    let mut fixture = fixture(source);
    let mut all = findings(&mut fixture).expect("the source has errors");
    all.retain(|finding| finding.diagnostic.code == lint.code);
    let report = shown(&fixture, &all);
    for fix in all.iter().flat_map(|finding| &finding.fixes) {
        let original = fixture.workspace.db().text(fix.location.file);
        let path = fixture.workspace.db().path(fix.location.file).to_owned();
        let text = fix.edit(fixture.workspace.db()).applied(fixture.workspace.db(), fix.location.file).unwrap();
        fixture.workspace.set_text(&path, text);
        let left = findings(&mut fixture).unwrap_or_else(|| panic!("{} leaves an error", fix.title));
        assert!(
            left.iter().flat_map(|finding| &finding.fixes).all(|other| other != fix),
            "{} mends nothing",
            fix.title
        );
        fixture.workspace.set_text(&path, original.as_str().to_owned());
    }
    report
}

/// Also holds each fix to leaving no error.
pub(super) fn check(lint: &Lint, source: &str, expected: Expect) {
    expected.assert_eq(&report(lint, source));
}

pub(super) fn check_silent(lint: &Lint, source: &str) {
    assert_eq!(report(lint, source), "");
}
