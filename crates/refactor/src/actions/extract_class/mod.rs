//! Extract class: makes a class of what a family of defs shares, with arguments for what tells them apart.
//!
//! ```text
//!                                                   class UImmOperand<int n> : Operand<i32> {
//! def uimm4 : Operand<i32> {                          let DecoderMethod = "decodeUImm<" # n # ">";
//!   let DecoderMethod = "decodeUImm<4>"; }     =>   }
//! def uimm7 : Operand<i32> {                        def uimm4 : UImmOperand<4>;
//!   let DecoderMethod = "decodeUImm<7>"; }          def uimm7 : UImmOperand<7>;
//! ```

mod arguments;
mod extraction;
mod family;
mod merit;
mod names;
mod template;
mod text;

use extraction::{Differences, Extraction};
use td_diff::Change;
use td_sema::Definition;
use td_sema::words::counted;

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let chosen = request.chosen();
    let selected = &request.defs()[chosen.clone()];
    let model = match selected {
        [] => return Vec::new(),
        [_] => {
            return Vec::from_iter(
                family::around(request, chosen.start)
                    .and_then(|family| action(request, family, "")),
            );
        }
        [model, ..] => model,
    };
    let defs: Vec<_> = selected
        .iter()
        .filter(|def| are_siblings(request, model, def))
        .collect();
    let evident = Extraction::of(defs.clone(), Differences::Evident);
    let shared = evident.as_ref().map_or(0, Extraction::shared_lines);
    let all = Extraction::of(defs, Differences::All).filter(|all| all.shared_lines() > shared);
    let variants = [(evident, ""), (all, ", with arguments for what differs")];
    variants
        .into_iter()
        .filter_map(|(extraction, variant)| action(request, extraction?, variant))
        .collect()
}

/// Whether `def` has the first parent of `model` and something to give to a class, under the same directives.
fn are_siblings(request: &Request, model: &Definition, def: &Definition) -> bool {
    first_parent_of(def) == first_parent_of(model)
        && has_more_than_a_parent(def)
        && request.are_read_together(model, def)
}

fn has_more_than_a_parent(def: &Definition) -> bool {
    !def.members.is_empty() || def.parents.len() > 1
}

fn first_parent_of<'a>(def: &Definition<'a>) -> Option<&'a str> {
    Some(def.parents.first()?.name().text())
}

fn name_of<'a>(def: &Definition<'a>) -> &'a str {
    def.statement.heading().text()
}

fn action<'a>(
    request: &Request<'a>,
    mut extraction: Extraction<'_, 'a>,
    variant: &str,
) -> Option<Action> {
    let is_operand = extraction.is_of_operands();
    let name = extraction.name(request, is_operand);
    let edit = extraction.edit(request, &name)?;
    if request.chosen().len() == 1 && !extraction.reads_better(request, &edit) {
        return None;
    }
    let own = name.clone();
    let plan = Plan::keeping(request.edit(edit), move |change| match change {
        Change::Added(item) => change.is_of_class() && item.holder.name() == own,
        Change::Gained(pair, class) => pair.new.eval().text(class.name()) == own,
        _ => false,
    });
    let what = if is_operand { "operand class" } else { "class" };
    let title = format!(
        "Extract {what} from {}{variant}",
        counted(extraction.defs.len(), "def")
    );
    Some(Action::new(title, plan.naming("class", &name)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::{check, check_not_offered};

    const OPERANDS: &str = r#"
        class Operand<int width, string print = "p"> { string Space = ""; string Kind = ""; string Parser = ""; }

        def Other : Operand<1> { let Space = "Gpu"; }

        // Scalars.
        def ‸ScalarConst : Operand<32> {
          let Space = "Gpu";
          let Kind = "inline";
          let Parser = "s";
        }
        def VectorConst : Operand<64, "v"> {
          let Kind = "inline"; // No literal follows.
          let Space = "Gpu";
          let Parser = "v";
        }
        def EitherConst : Operand<8> { let Space = "Gpu"; let Kind = "inline"; let Parser = "e"; }
        "#;

    #[test]
    fn shares_the_most_lines_and_forwards_arguments() {
        check(
            "Extract operand class from 3 defs",
            OPERANDS,
            expect![[r#"
                class Operand<int width, string print = "p"> { string Space = ""; string Kind = ""; string Parser = ""; }

                def Other : Operand<1> { let Space = "Gpu"; }

                class ‸ConstOperand<int width, string print = "p"> : Operand<width, print> {
                  let Space = "Gpu";
                  let Kind = "inline"; // No literal follows.
                }

                // Scalars.
                def ScalarConst : ConstOperand<32> {
                  let Parser = "s";
                }
                def VectorConst : ConstOperand<64, "v"> {
                  let Parser = "v";
                }
                def EitherConst : ConstOperand<8> { let Parser = "e"; }
            "#]],
        );
    }

    #[test]
    fn makes_arguments_of_what_differs_in_a_selection() {
        let selected = format!("{}»\n", OPERANDS.trim_end());
        check(
            "Extract operand class from 3 defs, with arguments for what differs",
            &selected,
            expect![[r#"
                class Operand<int width, string print = "p"> { string Space = ""; string Kind = ""; string Parser = ""; }

                def Other : Operand<1> { let Space = "Gpu"; }

                class ‸ConstOperand<int width, string parser, string print = "p">
                    : Operand<width, print> {
                  let Space = "Gpu";
                  let Kind = "inline"; // No literal follows.
                  let Parser = parser;
                }

                // Scalars.
                def ScalarConst : ConstOperand<32, "s">;
                def VectorConst : ConstOperand<64, "v", "v">;
                def EitherConst : ConstOperand<8, "e">;
            "#]],
        );
    }

    const BASE: &str = r#"
        //- base.td
        class Type; def i32 : Type; class Match<int width, string suffix = ""> { string Name = "M" # width # suffix; }
        class Operand<Type type> { Type T = type; string Decoder = ""; string Kind = ""; Match Class = ?; code Test = ""; }
        class Leaf<code test> { code Code = test; }
        def Imm7Match : Match<7>; def Imm15Match : Match<15>; def Imm31Match : Match<31>;
        def Imm63Match : Match<63>; def Imm127Match : Match<127>;
        //- main.td
        include "base.td"
"#;

    /// A def for each number, from a text with `N` for it and `M` for the next.
    fn family(def: &str, numbers: &[u32]) -> String {
        let one = |number: &u32| {
            def.replace('N', &number.to_string())
                .replace("<M", &format!("<{}", number + 1))
        };
        let defs: Vec<_> = numbers.iter().map(one).collect();
        td_fixture::unindented(BASE) + &defs.join("\n").replacen("def ", "def ‸", 1)
    }

    #[test]
    fn finds_the_number_in_strings_and_instances_and_leaves_unlike_defs() {
        let def = "def uimmN : Operand<i32> {\n  let Decoder = \"decodeUImm<N>\";\n  let Kind = \"UIMMN\";\n  let Class = Match<N, \"u\">;\n}\n";
        let unlike = "\ndef reglist : Operand<i32> {\n  let Decoder = \"decodeList\";\n  let Kind = \"LIST\";\n}\n";
        check(
            "Extract operand class from 3 defs",
            &(family(def, &[4, 7, 12]) + unlike),
            expect![[r#"
                include "base.td"
                class ‸UImmOperand<int width> : Operand<i32> {
                  let Decoder = "decodeUImm<" # width # ">";
                  let Kind = "UIMM" # width;
                  let Class = Match<width, "u">;
                }

                def uimm4 : UImmOperand<4>;
                def uimm7 : UImmOperand<7>;
                def uimm12 : UImmOperand<12>;

                def reglist : Operand<i32> {
                  let Decoder = "decodeList";
                  let Kind = "LIST";
                }
            "#]],
        );
    }

    #[test]
    fn a_string_that_spells_the_def_becomes_its_name() {
        let def = "def regN : Operand<i32> {\n  let Kind = \"REG\";\n  let Class = Match<1, \"regN\">;\n}\n";
        check(
            "Extract operand class from 3 defs",
            &family(def, &[1, 2, 3]),
            expect![[r#"
                include "base.td"
                class ‸RegOperand : Operand<i32> {
                  let Kind = "REG";
                  let Class = Match<1, NAME>;
                }

                def reg1 : RegOperand;
                def reg2 : RegOperand;
                def reg3 : RegOperand;
            "#]],
        );
    }

    #[test]
    fn finds_the_number_in_code_and_in_names() {
        let def = "def immN : Operand<i32>, Leaf<[{ return Value >= 0 && Value <M && isFine(Value); }]> {\n  let Class = ImmNMatch;\n}\n";
        check(
            "Extract operand class from 5 defs",
            &family(def, &[7, 15, 31, 63, 127]),
            expect![[r#"
                include "base.td"
                class ‸ImmOperand<int width>
                    : Operand<i32>,
                      Leaf<[{ return Value >= 0 && Value <}] # !add(width, 1) # [{ && isFine(Value); }]> {
                  let Class = !cast<Match>("Imm" # width # "Match");
                }

                def imm7 : ImmOperand<7>;
                def imm15 : ImmOperand<15>;
                def imm31 : ImmOperand<31>;
                def imm63 : ImmOperand<63>;
                def imm127 : ImmOperand<127>;
            "#]],
        );
    }

    #[test]
    fn is_not_offered_for_a_line_or_two_that_defs_happen_to_share() {
        check_not_offered(
            "Extract",
            &family(
                "def immN : Operand<i32> { let Class = ImmNMatch; }\n",
                &[7, 15, 31],
            ),
        );
        let unlike = "def ‸offset : Operand<i32> { let Decoder = \"d\"; let Kind = \"k\"; }\ndef mask : Operand<i32> { let Decoder = \"d\"; let Kind = \"k\"; }";
        check_not_offered("Extract", &(td_fixture::unindented(BASE) + unlike));
    }

    #[test]
    fn is_not_offered_if_it_cuts_a_name_in_code_or_saves_too_little() {
        for def in [
            "def fpN : Operand<i32> {\n  let Test = [{\n    return getFPNImm(x);\n  }];\n  let Kind = \"FP\";\n}\n",
            "def fpN : Operand<i32> { let Test = [{ return is<N>(x); }]; let Kind = \"FPN\"; }",
        ] {
            check_not_offered("Extract", &family(def, &[16, 32, 64]));
        }
    }

    #[test]
    fn takes_a_selection_and_stands_outside_its_lets() {
        let source = r#"
        class inst { bits<8> Inst; bit isCall = 0; int Size = 0; }
        let isCall = 1 in {
          ‸def call_a : inst { bits<4> rd; let Inst{3-0} = rd; let isCall = 0; }
          def call_b : inst { bits<4> rd; let Inst{3...0} = rd; let isCall = 0; }»
        }
        def call_c : inst { bits<4> rd; let Inst{3-0} = rd; }
        "#;
        check(
            "Extract class from 2 defs",
            source,
            expect![[r#"
            class inst { bits<8> Inst; bit isCall = 0; int Size = 0; }

            class ‸call_base : inst {
              bits<4> rd;
              let Inst{3-0} = rd;
            }

            let isCall = 1 in {
              def call_a : call_base { let isCall = 0; }
              def call_b : call_base { let isCall = 0; }
            }
            def call_c : inst { bits<4> rd; let Inst{3-0} = rd; }
        "#]],
        );
    }

    #[test]
    fn leaves_what_a_class_cannot_see() {
        let base = "class C { int X = 0; C Next = ?; }\n";
        for defs in [
            "multiclass M<int n> { def ‸a : C { let X = n; } def b : C { let X = n; } }",
            "let X = 1 in { def Z : C; def ‸A : C { let Next = Z; } def B : C { let Next = Z; } }",
            "def ‸A : C { let X = 1; }\n#ifndef F\ndef B : C { let X = 1; }\n#endif\n",
        ] {
            check_not_offered("Extract class from 2 defs", &format!("{base}{defs}"));
        }
    }
}
