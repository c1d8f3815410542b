use expect_test::{expect, expect_file};

use super::levels::LEVELS;
use super::testing::{findings, fixture, report_of_example, shown};
use super::{LINTS, Lint};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/lints.md");
const MARK: &str = "<!-- Made from crates/checks/src/lints by `UPDATE_EXPECT=1 cargo test -p td-checks manual`. -->\n";

fn entry(lint: &&Lint) -> String {
    let (source, header) = lint
        .example
        .split_once("\n//- ")
        .unwrap_or((lint.example, ""));
    let header = if header.is_empty() {
        String::new()
    } else {
        format!("```cpp\n// {header}\n```\n\n")
    };
    let report = report_of_example(lint);
    let message = report
        .lines()
        .nth(1)
        .unwrap_or_else(|| panic!("the example of {} is not reported", lint.code));
    format!(
        "\n### {}\n\n```tablegen\n{source}\n```\n\n{header}> {}\n\n{}\n",
        lint.code,
        message.trim(),
        lint.details
    )
}

#[test]
fn the_manual_is_made_from_the_declarations() {
    let row = |lint: &&Lint| {
        let level = LEVELS
            .iter()
            .find(|(_, level)| *level == lint.level)
            .unwrap()
            .0;
        format!(
            "| [`{0}`](#{0}) | {level} | {1} |\n",
            lint.code, lint.summary
        )
    };
    let manual = std::fs::read_to_string(MANUAL)
        .unwrap()
        .replace("\r\n", "\n");
    let (head, _) = manual.split_once(MARK).unwrap();
    let rows: String = LINTS.iter().map(row).collect();
    let entries: String = LINTS.iter().map(entry).collect();
    expect_file![MANUAL].assert_eq(&format!(
        "{head}{MARK}\n| code | level | reports |\n|---|---|---|\n{rows}{entries}"
    ));
}

fn levels(source: &str) -> Vec<String> {
    let fixture = fixture(source);
    let all = findings(&fixture).unwrap();
    let word =
        |range| fixture.db.text(fixture.file).as_str()[range as td_syntax::TextRange].to_owned();
    all.iter()
        .map(|it| {
            format!(
                "{} {:?}",
                word(it.diagnostic.location.range),
                it.diagnostic.severity
            )
        })
        .collect()
}

#[test]
fn comments_beat_the_settings() {
    let source = "
def A { int a = 1; int a = 2; }
// tdlsp: off duplicate-field -- it is meant
def B {
  int b = 1; int b = 2;
  int c = 1;
  // tdlsp: hint unused-class, duplicate-field
  int c = 2;
}
def D { int d = 1; int d = 2; } // tdlsp: warning duplicate-field
def E { int e = 1; int e = 2; }
class Spare;
// tdlsp-file: warning unused-class
//- tablegen.toml
[lints]
duplicate-field = 'error'
unused-class = 'off'";
    let wanted = ["a Error", "c Hint", "d Warning", "e Error", "Spare Warning"];
    assert_eq!(levels(source), wanted);
    let (text, settings) = source.split_once("//- ").unwrap();
    assert_eq!(
        levels(&format!("{}//- {settings}", text.replace('\n', "\r\n"))),
        wanted
    );
}

#[test]
fn unknown_codes_and_levels_are_reported_at_their_place() {
    let fixture = fixture(
        "// tdlsp: off overriden-let\n// tdlsp: allow unused-class\ndef A;\n//- tablegen.toml\n[lints]\nnonsense = 'off'",
    );
    let mut all = findings(&fixture).unwrap();
    let of_settings = crate::settings_problems(fixture.project.settings(&fixture.db, fixture.file));
    all.extend(of_settings.into_iter().map(|diagnostic| super::Finding {
        diagnostic,
        fixes: Vec::new(),
        is_refused: false,
    }));
    expect![[r#"
        main.td:2: // tdlsp: off «overriden-let»
          warning: there is no lint `overriden-let`; did you mean `overridden-let`?
          Change to `overridden-let` => // tdlsp: off overridden-let
        main.td:3: // tdlsp: «allow» unused-class
          warning: `tdlsp:` needs a level (`off`, `hint`, `warning` or `error`) and then the codes of lints
        tablegen.toml:2: «nonsense» = 'off'
          warning: there is no lint `nonsense`; `tdlsp check --help` lists them
    "#]]
    .assert_eq(&shown(&fixture, &all));
}

#[test]
fn a_root_with_errors_has_no_lints() {
    assert_eq!(findings(&fixture("class Spare;\ndef A : Missing;")), None);
}

#[test]
fn findings_move_with_their_statements() {
    let mut fixture = fixture("def A { int a = 1; int a = 2; }\ndef B { int b = 1; int b = 2; }");
    let latest = crate::Latest::new(&fixture.analysis().view(), findings(&fixture).unwrap());
    let text = fixture
        .db
        .text(fixture.file)
        .as_str()
        .replace("def A { int a = 1;", "def New : Missing;\ndef A {");
    fixture.db.overlay(fixture.file, text);
    let kept = latest.followed(&fixture.analysis().view(), |_| true);
    expect![[r#"
        main.td:4: def B { int b = 1; int «b» = 2; }
          warning: `b` is declared twice in this body; the last value wins, and the first type
          first declared here: main.td:4: def B { int «b» = 1; int b = 2; }
          Set `b` with `let` => def B { int b = 1; let b = 2; }
    "#]]
    .assert_eq(&shown(&fixture, &kept));
}
