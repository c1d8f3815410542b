//! Seeded properties over the language cases and random edits of them.

use td_syntax::preprocess::{Directive, Host, Scanner};
use td_syntax::{Parse, SyntaxKind, TextRange};

#[derive(Default)]
struct Macros(Vec<String>);

impl Host for Macros {
    fn is_defined(&mut self, name: &str) -> bool {
        self.0.iter().any(|defined| defined == name)
    }
    fn define(&mut self, name: &str, _: Directive) {
        self.0.push(name.to_owned());
    }
    fn include(&mut self, _: &str, _: Directive) {}
}

fn inactive(text: &str) -> Vec<TextRange> {
    Scanner::default()
        .run(text, &mut Macros::default())
        .inactive
}

fn cases() -> Vec<String> {
    td_fixture::texts_in("tests/cases/accept")
        .into_iter()
        .map(|(_, text)| text)
        .collect()
}

const TYPED: &[&str] = &[
    "",
    "",
    "",
    "x",
    " ",
    "\n",
    ";",
    "{",
    "}",
    "<",
    ">",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "#",
    ",",
    ":",
    "=",
    ".",
    "é",
    "“",
    "/*",
    "*/",
    "//",
    "[{",
    "}]",
    "let ",
    " in ",
    "def ",
    "def X;",
    "defm ",
    "class ",
    "else ",
    "if 1 then ",
    "multiclass M {",
    "!add(",
    "include ",
    "\n#ifdef A\n",
    "\n#else\n",
    "\n#endif\n",
    "\n=======\n",
    "\n>>>>>>> b\n",
    "\r",
    "\u{a0}",
    "\\",
];

#[test]
fn accepted_cases_have_no_syntax_errors() {
    for text in cases() {
        assert_eq!(Parse::new(&text, &inactive(&text)).errors(), [], "{text}");
    }
}

#[test]
fn any_edit_keeps_the_text_and_reparses_as_a_fresh_parse() {
    let rounds = td_fixture::rounds(25);
    let mut dice = fastrand::Rng::with_seed(1);
    for original in cases()
        .iter()
        .flat_map(|text| std::iter::repeat_n(text, rounds as usize))
    {
        let mut text = original.clone();
        let mut parse = Parse::new(&text, &inactive(&text));
        for _ in 0..6 {
            let start = text.floor_char_boundary(dice.usize(..=text.len()));
            let end = text.floor_char_boundary(start + dice.choice([0, 0, 0, 1, 4, 30]).unwrap());
            let edited = format!(
                "{}{}{}",
                &text[..start],
                dice.choice(TYPED).unwrap(),
                &text[end..]
            );
            let fresh = Parse::new(&edited, &inactive(&edited));
            assert_eq!(fresh.syntax().to_string(), edited);
            parse = parse.reparse(&text, &edited, &inactive(&edited));
            assert_eq!(
                parse.errors(),
                fresh.errors(),
                "from:\n{text}\nto:\n{edited}"
            );
            assert!(parse == fresh, "from:\n{text}\nto:\n{edited}");
            text = edited;
        }
    }
}

#[test]
fn an_edit_shares_every_other_statement() {
    let before = "def A;\nlet x = 1 in {\n  def B : C<1>;\n  def D;\n}\ndef E;\n";
    let old = Parse::new(before, &[]);
    let new = old.reparse(before, &before.replace("C<1>", "C<12>"), &[]);
    let defs = |parse: &Parse| -> Vec<_> {
        let nodes = parse
            .syntax()
            .descendants()
            .filter(|node| node.kind() == SyntaxKind::Def);
        nodes
            .map(|node| std::ptr::from_ref::<td_syntax::GreenNodeData>(node.green()))
            .collect()
    };
    let shared: Vec<_> = defs(&old)
        .iter()
        .zip(defs(&new))
        .map(|(old, new)| *old == new)
        .collect();
    assert_eq!(shared, [true, false, true, true]);
}

#[test]
fn a_multiclass_gains_and_loses_its_error_with_its_only_statement() {
    let empty = "multiclass M {  }\ndef A;\n";
    let full = "multiclass M { def a; }\ndef A;\n";
    assert_eq!(
        Parse::new(empty, &[]).reparse(empty, full, &[]).errors(),
        []
    );
    assert_eq!(
        Parse::new(full, &[])
            .reparse(full, empty, &[])
            .errors()
            .len(),
        1
    );
}
