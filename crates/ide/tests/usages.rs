//! References are exactly the places that a rename edits.

use std::collections::BTreeSet;

use fastrand::Rng;
use td_fixture::Fixture;
use td_sema::usages::Symbol;
use td_syntax::{SyntaxKind, TextSize};

/// Statements that each need only those before them. The few names are used for things of every kind.
fn program(rng: &mut Rng) -> String {
    let mut pick = || ["a", "b", "c"][rng.usize(..3)];
    let [field, param, operand, local, suffix] = [(); 5].map(|()| pick());
    format!(
        "def ins; def Reg;
        class Base<int {param}x> {{ int {field} = {param}x; dag Args = (ins); string Asm = \"\"; }}
        deftype Word = int;
        defvar global = 1;
        multiclass Forms<Word {param}> {{
          def _{suffix} : Base<{param}> {{ let Args = (ins Reg:${operand}); let Asm = \"op ${operand}\"; }}
        }}
        defm First : Forms<{param} = global>;
        foreach {local} = [1, 2] in def : Base<{local}>;
        let {field} = 3 in def Plain : Base<!add(global, 1)>;
        def User {{ int n = Plain.{field}; Base other = !cast<Base>(\"Plain\"); Base made = First_{suffix}; }}"
    )
}

#[test]
fn references_are_the_places_that_rename_edits() {
    let mut compared = 0;
    for seed in 0..td_fixture::rounds(6) {
        let source = program(&mut Rng::with_seed(seed));
        let fixture = Fixture::new(&source);
        assert!(!fixture.analysis().snapshot.has_errors(), "{source}");
        for token in td_syntax::tokens(&source)
            .filter(|token| matches!(token.kind, SyntaxKind::Ident | SyntaxKind::DagName))
        {
            let offset = token.range.end() - TextSize::new(1);
            let analysis = &mut fixture.analysis();
            let spelled = Symbol::spelled_at(analysis, fixture.file, offset)
                .unwrap()
                .symbol;
            // On a name that is pasted together, references are to the one record, and a rename is of one piece.
            if Symbol::referred_to_at(analysis, fixture.file, offset) != [spelled] {
                assert!(
                    source[token.range].starts_with("First_"),
                    "{}",
                    &source[token.range]
                );
                continue;
            }
            let edit =
                td_refactor::rename::rename(analysis, fixture.file, offset, "fresh", &|_, _, _| {});
            let edit = edit
                .unwrap_or_else(|reason| panic!("{}: {reason}\n{source}", &source[token.range]));
            let edited: BTreeSet<_> = edit
                .edit
                .replacements(fixture.file)
                .iter()
                .map(|each| each.range.start())
                .collect();
            let (found, _) =
                td_ide::references::references(analysis, fixture.file, offset, &|_, _, _| {});
            let written = found
                .iter()
                .filter(|usage| !usage.is_computed)
                .map(|usage| usage.place.range.start());
            assert_eq!(
                written.collect::<BTreeSet<_>>(),
                edited,
                "{} in {source}",
                &source[token.range]
            );
            compared += 1;
        }
    }
    assert!(compared > 100);
}
