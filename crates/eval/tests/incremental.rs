//! After any edits, a session that has been kept says what a fresh one says.

mod support;

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use td_fixture::generator;

use support::Loaded;
use td_eval::{Purpose, Session, Text, hir::Span};

/// Everything that a session can be asked.
fn everything(loaded: &Loaded, session: &td_eval::Snapshot) -> String {
    let mut out = Vec::new();
    session.print_records(&mut out).unwrap();
    session.dump_json(&mut out).unwrap();
    let mut text = format!(
        "{}{}",
        String::from_utf8_lossy(&out).replace("},", "},\n"),
        loaded.report(session)
    );
    text.extend(session.derived_from("Base").map(|record| record.name()));
    for unit in session.units() {
        for fact in &session.facts(unit.id).values {
            let _ = writeln!(
                text,
                "{:?} {}",
                unit.locate(fact.span).range,
                session.val(fact.value)
            );
        }
        for fact in &session.facts(unit.id).names {
            let _ = writeln!(
                text,
                "{:?} {:?}",
                unit.locate(Span::token(fact.token)).range,
                std::mem::discriminant(&fact.target)
            );
        }
    }
    text
}

fn edit(dice: &mut fastrand::Rng, text: &str, original: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    lines.push(String::new());
    let at = dice.usize(..lines.len());
    let other = dice.usize(..lines.len());
    let place = lines[at].floor_char_boundary(dice.usize(..=lines[at].len()));
    match dice.u8(..12) {
        0 => return original.to_owned(),
        1 => _ = lines.remove(at),
        2 => lines.swap(at, other),
        3 => lines.insert(at, lines[other].clone()),
        4 | 5 => {
            let added = [
                "def;",
                "def : Base<7>;",
                "defvar early = [Base<1>, Sub<1>];",
                "def a;",
                "def anonymous_3;",
                "class Late; def : Late;",
                "let Cost = 9 in",
            ];
            lines.insert(at, dice.choice(added).unwrap().to_owned());
        }
        6 => lines[at].insert_str(
            place,
            dice.choice([" ", "/* */", ";", "{", "}", "<", "\"", "x", "#"])
                .unwrap(),
        ),
        7 => {
            lines[at] = lines[at].replacen(" : Base<!add(n, 1)>", "", 1).replacen(
                ": Root",
                ": Sub<2>, Root",
                1,
            )
        }
        _ => {
            if let Some(digit) = lines[at][place..].find(|c: char| c.is_ascii_digit()) {
                lines[at].replace_range(place + digit..=place + digit, &dice.u8(..4).to_string());
            }
        }
    }
    lines.join("\n")
}

#[test]
fn any_sequence_of_edits_equals_a_fresh_evaluation() {
    let rounds = td_fixture::rounds(40);
    let mut dice = fastrand::Rng::with_seed(7);
    for original in (0..rounds)
        .map(generator::program)
        .chain(support::cases("accept").into_iter().map(|(_, text)| text))
    {
        let mut loaded = Loaded::new(&original);
        let mut text = original.clone();
        let kept = Session::new(Purpose::Interactive);
        let mut held = Some(kept.run(&loaded.db, &loaded.root()));
        for _ in 0..12 {
            let before = text.clone();
            let earlier = held.take().filter(|_| dice.bool()).map(|held| {
                (
                    held.records().map(|it| it.to_string()).collect::<String>(),
                    held,
                )
            });
            text = edit(&mut dice, &text, &original);
            loaded.set(&text);
            // Stopping half way, and probing, must leave no trace either.
            let offset = text.floor_char_boundary(dice.usize(..=text.len())) as u32;
            kept.run_through(&loaded.db, &loaded.root(), loaded.file, offset.into());
            if dice.u8(..4) == 0 {
                kept.scope_at(
                    &loaded.db,
                    &loaded.root(),
                    loaded.file,
                    &Text::new(&*text),
                    offset.into(),
                );
            }
            if dice.u8(..5) > 0 {
                let kept = &*held.insert(kept.run(&loaded.db, &loaded.root()));
                if let Some((records, snapshot)) = earlier {
                    assert_eq!(
                        snapshot
                            .records()
                            .map(|it| it.to_string())
                            .collect::<String>(),
                        records,
                        "a held snapshot changed"
                    );
                }
                let fresh = Loaded::new(&text);
                let kept = everything(&loaded, kept);
                let fresh = everything(&fresh, &fresh.session(Purpose::Interactive));
                let difference = kept
                    .lines()
                    .zip(fresh.lines())
                    .find(|(kept, fresh)| kept != fresh);
                assert!(
                    kept == fresh,
                    "kept and fresh: {difference:?}\nfrom:\n{before}\nto:\n{text}"
                );
            }
        }
    }
}

/// How many statements are evaluated again when `old` becomes `new`.
fn evaluated(text: &str, old: &str, new: &str) -> usize {
    let mut loaded = Loaded::new(text);
    loaded.db.snapshot(&loaded.root());
    loaded.set(&text.replacen(old, new, 1));
    loaded.db.snapshot(&loaded.root()).statement_counts().1
}

const TARGET: &str = "class Set<list<int> l> { list<int> Members = l; }
def GPR : Set<[1, 2]>;
class Inst<Set operand> { Set Operand = operand; }
let Operand = GPR in { def Add : Inst<GPR>; def : Inst<Set<[3]>>; }
def Count { int N = !size(GPR.Members); }
def Twice { int N = !mul(Count.N, 2); }
";

#[test]
fn moving_text_and_editing_comments_evaluates_nothing() {
    assert_eq!(
        evaluated(
            TARGET,
            "class Set<",
            "// Moved.\n\nclass /* and spaced */ Set <"
        ),
        0
    );
}

#[test]
fn naming_a_record_does_not_depend_on_its_fields_and_an_equal_result_stops_the_ripple() {
    assert_eq!(evaluated(TARGET, "[1, 2]", "[1, 5]"), 2);
    assert_eq!(evaluated(TARGET, "[1, 2]", "[1]"), 3);
}

#[test]
fn a_new_anonymous_number_evaluates_only_those_who_spell_one() {
    assert_eq!(evaluated(TARGET, "def GPR", "def; def GPR"), 1);
    assert_eq!(
        evaluated(
            &format!("{TARGET}defvar s = !cast<string>(Set<[3]>);"),
            "def GPR",
            "def; def GPR"
        ),
        2
    );
}

#[test]
fn a_let_inside_a_statement_leaves_the_later_ones_alone() {
    let text = "let Members = []<int> in { defvar local = 1; multiclass M { let Members = [1] in def a : Set<[]>; } def B : Set<[]>; }";
    assert_eq!(
        evaluated(
            &format!("{TARGET}{text}"),
            "def GPR",
            "/* Moved. */ def GPR"
        ),
        0
    );
}

#[test]
fn an_interrupt_keeps_the_statements_that_were_done() {
    let loaded = Loaded::new(TARGET);
    let flag = Arc::new(AtomicBool::new(true));
    loaded.db.session(&loaded.root()).run_through(
        &loaded.db,
        &loaded.root(),
        loaded.file,
        60.into(),
    );
    assert!(td_eval::interruptibly(&flag, || loaded.db.snapshot(&loaded.root())).is_err());
    let session = loaded.db.snapshot(&loaded.root());
    assert_eq!(
        (
            session.statement_counts(),
            session.record("Twice").unwrap().get("N").unwrap().as_int()
        ),
        ((8, 8), Some(4))
    );
}

#[test]
fn a_damaged_statement_follows_a_macro_that_is_defined_outside_it() {
    let text = "#define F\ndef A { int n =\n#ifdef F\n2\n#else\n4\n#endif\n; int }\n";
    assert_eq!(evaluated(text, "#define F", "#define G"), 1);
}

#[test]
fn a_fork_evaluates_only_what_its_edit_touches() {
    let loaded = Loaded::new(TARGET);
    let before = loaded.db.snapshot(&loaded.root());
    let mut fork = loaded.db.fork();
    fork.overlay(
        fork.file("main.td".as_ref()),
        TARGET.replace("[1, 2]", "[1]"),
    );
    let after = fork.snapshot(&loaded.root());
    let twice =
        |snapshot: &td_eval::Snapshot| snapshot.record("Twice").unwrap().get("N").unwrap().as_int();
    assert_eq!(
        (twice(&before), twice(&after), after.statement_counts().1),
        (Some(4), Some(2), 3)
    );
}

#[test]
fn an_appended_file_is_the_only_one_evaluated() {
    let mut loaded = Loaded::new(TARGET);
    let before = loaded.db.snapshot(&loaded.root());
    let file = loaded.db.set_source(
        "/more".as_ref(),
        Ok(Text::new("def More : Set<[Twice.N]>, Nope;").into()),
    );
    let (after, found) = before.append(&loaded.db, file, |_| false);
    assert_eq!((after.statement_counts(), found.len()), ((9, 9), 1));
    assert!(loaded.db.snapshot(&loaded.root()).record("More").is_none());
}

#[test]
fn a_file_that_is_taken_back_leaves_no_trace() {
    for seed in 0..td_fixture::rounds(20) {
        let mut loaded = Loaded::new(TARGET);
        let [refused, kept] = [seed, seed + 1].map(|seed| {
            let text = Text::new(generator::program(seed) + "\n#define SEEN\n");
            loaded
                .db
                .set_source(format!("/{seed}").as_ref(), Ok(text.into()))
        });
        let start = || Session::new(Purpose::Interactive).run(&loaded.db, &loaded.root());
        let (taken_back, _) = start().append(&loaded.db, refused, |_| true);
        assert_eq!(taken_back.walk(), start().walk());
        assert_eq!(
            everything(&loaded, &taken_back),
            everything(&loaded, &start())
        );
        let [after, clean] =
            [taken_back, start()].map(|snapshot| snapshot.append(&loaded.db, kept, |_| false).0);
        assert_eq!(
            everything(&loaded, &after),
            everything(&loaded, &clean),
            "{seed}"
        );
        let again = after.session().run(&loaded.db, &loaded.root());
        assert_eq!(everything(&loaded, &again), everything(&loaded, &start()));
    }
}

#[test]
fn an_answer_is_remembered_until_a_record_that_it_read_changes() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Members(td_eval::Value);
    impl td_eval::Question for Members {
        type Answer = usize;
    }
    let mut loaded = Loaded::new(TARGET);
    let mut ask = |text: &str| {
        loaded.set(text);
        let snapshot = loaded.db.snapshot(&loaded.root());
        let operand = snapshot.record("Add").unwrap().get("Operand").unwrap();
        let mut was_worked_out = false;
        let count = snapshot.remember(Members(operand.value), || {
            was_worked_out = true;
            operand
                .as_record()
                .unwrap()
                .get("Members")
                .unwrap()
                .items()
                .len()
        });
        (count, was_worked_out)
    };
    assert_eq!(ask(TARGET), (2, true));
    assert_eq!(ask(&TARGET.replace("Count.N, 2", "Count.N, 3")), (2, false));
    assert_eq!(ask(&TARGET.replace("[1, 2]", "[1]")), (1, true));
}
