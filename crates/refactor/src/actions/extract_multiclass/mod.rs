//! Extract multiclass: from neighbouring defs whose names differ by a suffix. Each other family of
//! the file with the same suffixes and the same form becomes a `defm` too.
//!
//! ```text
//! def ADDrr : RR<"add">;        multiclass Alu<string asm> {
//! def ADDri : RI<"add">;   =>     def rr : RR<asm>;
//! def SUBrr : RR<"sub">;          def ri : RI<asm>;
//! def SUBri : RI<"sub">;        }
//!                               defm ADD : Alu<"add">;
//!                               defm SUB : Alu<"sub">;
//! ```

mod arguments;
mod family;
mod stems;

use td_sema::order;
use td_sema::words::counted;
use td_syntax::TextEdit;
use td_syntax::text::words_of;

use super::Action;
use crate::request::Request;
use crate::{Plan, naming};
use arguments::arguments;
use family::Family;
use stems::{run_around, stem_of};

/// More defs than this share a prefix because they belong to one target, not because they are forms of one thing.
const LARGEST_FAMILY: usize = 48;

/// Without a selection, a `defm` may have this many arguments, each of this length. More is less clear than the defs.
const MOST_ARGUMENTS: usize = 5;
const LONGEST_ARGUMENT: usize = 32;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    Vec::from_iter(action(request))
}

fn action(request: &Request) -> Option<Action> {
    let chosen = request.chosen();
    let defs = match chosen.len() {
        1 => &request.defs()[run_around(request, chosen.start)?],
        _ => &request.defs()[chosen],
    };
    if defs.is_empty() || defs.len() > LARGEST_FAMILY {
        return None;
    }
    let families = Family::of(request, defs, stem_of(defs)?)?.relatives(request);
    // The multiclass of one family is longer than its defs.
    let first = families
        .first()
        .filter(|_| families.len() > 1 || request.has_selection())?;
    let place = order::outermost_in_file(first.defs[0].code());
    let arguments = arguments(&families);
    if !first.can_be_the_body(&arguments, place) {
        return None;
    }
    let name = name_for(request, &families);
    let multiclass = first.multiclass(&request.layout, &name, &arguments)?;
    let mut edit = TextEdit::default();
    request
        .layout
        .insert_above(&mut edit, place.range(), &multiclass);
    for family in &families {
        family.rewrite(&request.layout, &mut edit, &name, &arguments, &multiclass);
    }
    let is_clearer = || {
        arguments.len() <= MOST_ARGUMENTS
            && families
                .iter()
                .all(|family| family.reads_as_a_defm(&request.layout, &arguments))
            && request.is_no_longer(&request.layout.fitted(&edit), first.defs)
    };
    if !request.has_selection() && !is_clearer() {
        return None;
    }
    let title = format!(
        "Extract multiclass from {}",
        counted(families.len() * defs.len(), "def")
    );
    Some(Action::new(
        title,
        Plan::keeping(request.edit(edit), |_| false).naming("multiclass", &name),
    ))
}

fn name_for(request: &Request, families: &[Family]) -> String {
    let stems: Vec<_> = families.iter().map(|family| family.stem).collect();
    let mut words = naming::common_words(&stems);
    if let Some(parent) = families[0].defs[0].parents.first()
        && words.is_empty()
    {
        words = words_of(parent.name().text());
    }
    words.push("Forms");
    naming::template_name(request, &words, true)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    #[test]
    fn makes_a_defm_of_each_family() {
        let source = r#"
        class Alu<bits<4> op, string asm, bit imm> { bits<4> Op = op; string Asm = asm; bit Imm = imm; int Cost = 0; }

        // Addition.
        def ‸ADDrr : Alu<1, "add", 0>;
        def ADDri : Alu<1, "add", 1> { let Cost = 1; } // With an immediate.

        def MULrr : Alu<3, "mul", 0>;

        def SUBrr : Alu<2, "sub", 0>; // Borrows.
        def SUBri : Alu<2, "sub", 1> { let Cost = 2; }
        "#;
        check(
            "Extract multiclass from 4 defs",
            source,
            expect![[r#"
            class Alu<bits<4> op, string asm, bit imm> { bits<4> Op = op; string Asm = asm; bit Imm = imm; int Cost = 0; }

            multiclass ‸AluForms<bits<4> op, string asm, int cost> {
              def rr : Alu<op, asm, 0>;
              def ri : Alu<op, asm, 1> { let Cost = cost; } // With an immediate.
            }

            // Addition.
            defm ADD : AluForms<1, "add", 1>;

            def MULrr : Alu<3, "mul", 0>;

            // Borrows.
            defm SUB : AluForms<2, "sub", 2>;
        "#]],
        );
    }

    #[test]
    fn one_family_is_not_wrapped_without_a_selection() {
        check_not_offered(
            "Extract multiclass",
            "class Op<string s>;\ndef Demo_‸AddOp : Op<\"add\">;\ndef Demo_CallOp : Op<\"call\">;",
        );
    }

    #[test]
    fn no_word_is_cut_and_no_prose_is_passed() {
        let class = "class Op<string s>;\n";
        let families = |names: [&str; 4], text: &str| {
            let defs = names.map(|name| format!("def {name} : Op<\"{text}{}\">;\n", &name[..1]));
            format!("{class}{}", defs.concat().replacen("def ", "def ‸", 1))
        };
        check_not_offered(
            "Extract multi",
            &families(["SMaxOp", "SMinOp", "UMaxOp", "UMinOp"], ""),
        );
        check_not_offered(
            "Extract multi",
            &families(["ADDrr", "ADDri", "SUBrr", "SUBri"], &"word ".repeat(9)),
        );
    }

    #[test]
    fn quotes_suffixes_that_are_no_names() {
        let source = r#"
        class Load<string asm, int size> { string Asm = asm; int Size = size; bit mayLoad = 0; }
        let mayLoad = 1 in {
          def ‸LD : Load<"ld", 8>;
          def LD32 : Load<"ld", 32>;»
        }
        "#;
        check(
            "Extract multiclass from 2 defs",
            source,
            expect![[r#"
            class Load<string asm, int size> { string Asm = asm; int Size = size; bit mayLoad = 0; }

            multiclass ‸LDForms<string asm> {
              def "" : Load<asm, 8>;
              def "32" : Load<asm, 32>;
            }

            let mayLoad = 1 in {
              defm LD : LDForms<"ld">;
            }
        "#]],
        );
    }

    #[test]
    fn is_not_offered_where_the_meaning_would_change() {
        let base = "class I { int X = 0; I Twin = ?; }\n";
        check_not_offered(
            "Extract multi",
            &format!("{base}let X = 1 in {{ def ‸ADDrr : I {{ let X = 2; }} def ADDri : I; }}"),
        );
        check_not_offered(
            "Extract multi",
            &format!("{base}def ‸ADDrr : I; def ADDri : I {{ let Twin = ADDrr; }}"),
        );
        check_not_offered(
            "Extract multi",
            &format!("{base}def ‸Apple : I; def Apricot : I;"),
        );
    }
}
