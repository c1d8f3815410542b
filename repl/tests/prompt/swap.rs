//! `:swap` and `:apply`.

use crate::{Folder, TOY};

const INSTRUCTIONS: &str = "examples/toy/ToyInstructions.td";
const CLASSES: &str =
    "def ins; def A; def B; def C;\nclass I<dag d> { dag Ins = d; int Size = 2; }\n";

fn swapped(source: &str, swap: &str) -> (String, String) {
    let folder = Folder::new();
    folder.write("a.td", &format!("{CLASSES}{source}"));
    let ran = folder.run(&["a.td", "-e", swap, "-e", ":apply"], "");
    (
        folder.read("a.td")[CLASSES.len()..].to_owned(),
        ran.out + &ran.err,
    )
}

#[test]
fn a_preview_writes_nothing_and_names_the_records_that_share_source() {
    let folder = Folder::new();
    let before = folder.read(INSTRUCTIONS);
    let out = folder
        .run(&[TOY, "-e", ":swap ScalarSrc=GPR in ADDrr"], "")
        .out;
    assert!(
        out.contains("changes 3 other records too: ANDrr, ORrr, SUBrr"),
        "{out}"
    );
    assert_eq!(folder.read(INSTRUCTIONS), before);
}

#[test]
fn a_swap_that_a_generator_would_refuse_is_refused() {
    let ran = Folder::new().run(&[TOY, "-e", ":swap GPR=GPRnoSP in ADDrr"], "");
    assert!(
        ran.err
            .contains("a generator would fail at ToyAssembly.td:4"),
        "{}",
        ran.err
    );
}

#[test]
fn operands_are_followed_through_arguments_and_only_where_they_end_up_in_a_dag() {
    let source = "class K { dag Ins = (ins A:$k); }
        class O; def X : O; def Y : O;
        multiclass M<O used, O tested> { defvar op = used; def r : K, I<!if(!eq(tested, X), (ins op:$x, A:$y), (ins))>; }
        defm m : M<X, X>; defm n : M<Y, Y>;";
    let wanted = source.replace("M<X, X>", "M<Y, X>").replace("A:$y", "B:$y");
    assert_eq!(swapped(source, ":swap X=Y A=B in m*").0, wanted);
}

#[test]
fn pairs_are_swapped_at_once_and_where_chooses() {
    let source = "def x : I<(ins A:$a, B:$b)>; def y : I<(ins A:$a)> { let Size = 4; }";
    assert_eq!(
        swapped(source, ":swap A=B B=A where !eq(Size, 2)").0,
        source.replace("A:$a, B:$b", "B:$a, A:$b")
    );
}

#[test]
fn a_record_that_keeps_an_old_operand_is_named() {
    let (text, said) = swapped(
        "def x : I<(ins A:$a)>; def y : I<!con(!cast<I>(\"x\").Ins, (ins A:$b))>;",
        ":swap A=B in y",
    );
    assert!(
        text.contains("A:$a")
            && text.contains("B:$b")
            && said.contains("Not replaced: an operand of y"),
        "{said}"
    );
}

#[test]
fn an_operand_is_followed_into_the_field_of_another_def() {
    let (text, said) = swapped("def x : I<(ins A:$a)>; def y : I<x.Ins>;", ":swap A=B in y");
    assert_eq!(text, "def x : I<(ins B:$a)>; def y : I<x.Ins>;");
    assert!(said.contains("changes 1 other record too: x"), "{said}");
}

#[test]
fn what_cannot_be_swapped_is_said_and_nothing_is_written() {
    let source = "def x : I<(ins A:$a)>; def y : I<!cast<I>(\"x\").Ins>; def Late;";
    for (swap, reason) in [
        (":swap A=Late in x", "it would add an error at a.td:3"),
        (":swap A=Nothing in x", "Nothing"),
        (":swap C=B in x", "none of these records has `C`"),
        (":swap A=B in z*", "no record is named `z*`"),
        (":swap A=B in y", "is written nowhere"),
        (":swap A=B", "write `:swap OLD=NEW"),
        (":apply", "there is nothing to apply"),
    ] {
        let (text, said) = swapped(source, swap);
        assert!(text == source && said.contains(reason), "{swap}: {said}");
    }
}

#[test]
fn text_that_was_entered_at_the_prompt_is_never_written() {
    let folder = Folder::new();
    let source = format!("{CLASSES}def x : I<(ins A:$a)>;\ndef y : I<(ins)>;\n");
    folder.write("a.td", &source);
    let said = folder.transcript(&["a.td"], "def y : I<(ins C)>;\n:swap A=B in x\n:apply\n");
    assert!(said.contains("has text that was entered here"), "{said}");
    assert_eq!(folder.read("a.td"), source);
}

#[test]
fn an_earlier_input_is_no_reason_to_refuse() {
    let folder = Folder::new();
    folder.write(
        "a.td",
        "def ins; def Old; def New;\ndef X { dag D = (ins Old:$a); }\n",
    );
    let ran = folder.run(&["a.td"], "def Mine;\n:swap Old=New in X\nMine\n");
    assert_eq!((ran.status, &*ran.err), (0, ""));
    assert!(
        ran.out.contains("+def X { dag D = (ins New:$a); }"),
        "{}",
        ran.out
    );
}
