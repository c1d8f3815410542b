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

use std::ops::Range;

use rustc_hash::FxHashSet;
use td_eval::Unit;
use td_eval::facts::Target;
use td_sema::words::counted;
use td_sema::{Call, Code, Definition, Member, Reach, order};
use td_syntax::text::words_of;
use td_syntax::{FileLayout, TextEdit, TextRange};

use super::Action;
use crate::request::Request;
use crate::{Plan, naming};

/// More defs than this share a prefix because they belong to one target, not because they are forms of one thing.
const LARGEST_FAMILY: usize = 48;

/// Without a selection, a `defm` may have this many arguments, each of this length. More is less clear than the defs.
const MOST_ARGUMENTS: usize = 5;
const LONGEST_ARGUMENT: usize = 32;

struct Family<'r, 'a> {
    stem: &'a str,
    defs: &'r [Definition<'a>],
    slots: Vec<Slot<'a>>,
}

/// A value that can become an argument: one given to a parent, or to a field.
struct Slot<'a> {
    value: Code<'a>,
    ty: String,
    name: String,
    /// Which def of the family has it.
    def: usize,
}

/// An argument of the multiclass, and the slots that it fills.
struct Argument {
    name: String,
    slots: Vec<usize>,
}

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

/// What all the names begin with, up to a place where each of them ends or starts a new part.
fn stem_of<'a>(defs: &[Definition<'a>]) -> Option<&'a str> {
    let names = defs
        .iter()
        .map(Definition::plain_name)
        .collect::<Option<Vec<_>>>()?;
    let mut stems = (2..=names[0].len()).rev().map(|length| &names[0][..length]);
    stems.find(|stem| {
        td_syntax::is_identifier(stem)
            && names.iter().all(|name| {
                name.strip_prefix(stem)
                    .is_some_and(|suffix| can_part(stem, suffix))
            })
    })
}

/// Whether a name can be parted into a stem and a suffix. Unlike words, `ADDrr` parts after its last capital.
fn can_part(stem: &str, suffix: &str) -> bool {
    let (&[.., before, last], Some(next)) = (stem.as_bytes(), suffix.bytes().next()) else {
        return true;
    };
    let sort = |byte: u8| {
        (
            byte.is_ascii_uppercase(),
            byte.is_ascii_digit(),
            byte == b'_',
        )
    };
    let is_camel_case = !before.is_ascii_uppercase() || suffix.contains(char::is_uppercase);
    let is_in_a_word = is_camel_case && last.is_ascii_uppercase() && next.is_ascii_lowercase();
    sort(next) != sort(last) && last != b'_' && !is_in_a_word
}

/// The def and the neighbours that share its longest stem.
fn run_around(request: &Request, at: usize) -> Option<Range<usize>> {
    let defs = request.defs();
    let stem_below = |upper: usize| {
        stem_of(
            defs.get(upper..upper + 2)
                .filter(|pair| request.are_adjacent(pair))?,
        )
    };
    let stem = (at.saturating_sub(1)..=at)
        .filter_map(stem_below)
        .max_by_key(|stem| stem.len())?;
    Some(request.run_around(at, LARGEST_FAMILY, |upper| {
        stem_below(upper).is_some_and(|shared| shared.starts_with(stem))
    }))
}

/// The tokens of a def after its name.
fn after_name<'a>(def: &Definition<'a>) -> impl Iterator<Item = Code<'a>> {
    let name_end = def.statement.heading().span.end;
    def.code()
        .tokens()
        .skip_while(move |token| token.span.start < name_end)
}

impl<'r, 'a> Family<'r, 'a> {
    fn of(request: &Request, defs: &'r [Definition<'a>], stem: &'a str) -> Option<Family<'r, 'a>> {
        // A `let` around a `defm` beats the defs' bodies, where around the defs it lost to them.
        let outer = defs[0].statement.outer_lets();
        let is_beaten = |member: &Member| outer.iter().any(|item| item.overlaps(member));
        if !request.are_adjacent(defs) || defs.iter().flat_map(|def| &def.members).any(is_beaten) {
            return None;
        }
        let all = defs
            .iter()
            .enumerate()
            .flat_map(|(index, def)| slots(def, index));
        // The `defm` cannot be given one of the records that it makes.
        let slots = all
            .filter(|slot| order::can_stand_above(slot.value, defs[0].code().unit))
            .collect();
        Some(Family { stem, defs, slots })
    }

    fn suffixes(&self) -> impl Iterator<Item = &'a str> {
        self.defs
            .iter()
            .map(|def| &def.statement.heading().text()[self.stem.len()..])
    }

    fn range(&self) -> TextRange {
        self.defs[0]
            .code()
            .range()
            .cover(self.defs[self.defs.len() - 1].code().range())
    }

    /// Its range, with the comment after its last def.
    fn replaced_range(&self, layout: &FileLayout) -> TextRange {
        self.range()
            .cover_offset(layout.with_comments(self.range()).end())
    }

    /// The families of the file that one multiclass can make together with this one, which is among them.
    fn relatives(&self, request: &'r Request<'a>) -> Vec<Family<'r, 'a>> {
        let relative = |defs: &'r [Definition<'a>]| {
            let stem = defs[0]
                .plain_name()?
                .strip_suffix(self.suffixes().next()?)?;
            let has_suffix = |(def, suffix): (&Definition, &str)| {
                def.plain_name().and_then(|name| name.strip_prefix(stem)) == Some(suffix)
            };
            let is_alike = td_syntax::is_identifier(stem)
                && request.are_read_together(&defs[0], &self.defs[0])
                && defs.iter().zip(self.suffixes()).all(has_suffix);
            if is_alike {
                Family::of(request, defs, stem)
            } else {
                None
            }
        };
        let form = self.form();
        let mut found: Vec<_> = request
            .defs()
            .windows(self.defs.len())
            .filter_map(relative)
            .filter(|other| other.form() == form)
            .collect();
        found.dedup_by(|next, last| next.range().start() < last.range().end());
        found
    }

    /// Its words without the names, and with an empty word in place of each slot.
    fn form(&self) -> Vec<&'a str> {
        let mut words = Vec::new();
        for (index, def) in self.defs.iter().enumerate() {
            let own: Vec<_> = self.slots.iter().filter(|slot| slot.def == index).collect();
            for token in after_name(def) {
                match own.iter().find(|slot| slot.value.contains(token)) {
                    Some(slot) if slot.value.first() == token => words.push(""),
                    Some(_) => {}
                    None => words.push(token.text()),
                }
            }
        }
        words
    }

    /// Whether what stays in its defs, once the arguments are taken out, is known above `place`.
    fn can_be_the_body(&self, arguments: &[Argument], place: &Unit) -> bool {
        let taken: Vec<_> = arguments
            .iter()
            .flat_map(|argument| &argument.slots)
            .map(|&slot| self.slots[slot].value)
            .collect();
        self.defs.iter().all(|def| {
            after_name(def)
                .filter(|&token| !taken.iter().any(|value| value.contains(token)))
                .all(|token| {
                    let is_private = def.code().reach_of(token) == Reach::Scope
                        || matches!(token.target(), Some(Target::OwnDef(_)));
                    !is_private && order::can_stand_above(token, place)
                })
        })
    }

    /// Whether its arguments are short, and no comment on one of its defs would come to stand for other families.
    /// A dialect spells each name out, since C++ and its manual do.
    fn reads_as_a_defm(&self, layout: &FileLayout, arguments: &[Argument]) -> bool {
        let is_short = |argument: &Argument| {
            self.slots[argument.slots[0]].value.text().len() <= LONGEST_ARGUMENT
        };
        let has_comment = |def: &Definition| !layout.comments_of(def.code().range())[0].is_empty();
        arguments.iter().all(is_short)
            && !self.defs[1..].iter().any(has_comment)
            && !super::is_in_dialect(&self.defs[0])
    }

    /// The text of the new multiclass.
    fn multiclass(
        &self,
        layout: &FileLayout,
        name: &str,
        arguments: &[Argument],
    ) -> Option<String> {
        let mut inside = TextEdit::default();
        for (def, suffix) in self.defs.iter().zip(self.suffixes()) {
            let is_bare = td_syntax::is_identifier(suffix)
                && suffix != "NAME"
                && arguments.iter().all(|argument| argument.name != suffix);
            inside.replace(
                def.statement.heading().range(),
                if is_bare {
                    suffix.to_owned()
                } else {
                    format!("\"{suffix}\"")
                },
            );
        }
        let mut params = Vec::new();
        for argument in arguments {
            params.push(format!(
                "{} {}",
                self.slots[argument.slots[0]].ty, argument.name
            ));
            for &slot in &argument.slots {
                inside.replace(self.slots[slot].value.range(), &argument.name);
            }
        }
        let header = format!("multiclass {}", Call::spell(name, &params));
        let range = self.replaced_range(layout);
        let eol = layout.eol;
        let step = layout.step();
        let body = layout.shifted(
            &inside.apply_within(layout.text(), range)?,
            layout.indent(range.start()),
            step,
        );
        Some(format!("{header} {{{eol}{step}{body}{eol}}}"))
    }

    /// Replaces its defs with a `defm`.
    fn rewrite(
        &self,
        layout: &FileLayout,
        edit: &mut TextEdit,
        name: &str,
        arguments: &[Argument],
        multiclass: &str,
    ) {
        let values: Vec<_> = arguments
            .iter()
            .map(|argument| self.slots[argument.slots[0]].value.text())
            .collect();
        let text = format!("defm {} : {};", self.stem, Call::spell(name, &values));
        let range = self.replaced_range(layout);
        layout.keep_comments(edit, range, &format!("{multiclass}{text}"), range.start());
        edit.replace(range, text);
    }
}

fn slots<'a>(def: &Definition<'a>, index: usize) -> Vec<Slot<'a>> {
    let eval = def.code().eval;
    let mut slots = Vec::new();
    for call in &def.parents {
        let Some(callee) = call.callee() else {
            continue;
        };
        for (value, param) in call.given().into_iter().zip(&callee.params) {
            if let Some(value) = value {
                slots.push(Slot {
                    value: value.code,
                    ty: eval.type_name(param.ty),
                    name: eval.text(param.name).into_owned(),
                    def: index,
                });
            }
        }
    }
    for member in &def.members {
        if let (Some(value), Some(ty)) = (member.value, def.value_type(member)) {
            slots.push(Slot {
                value: value.code,
                ty,
                name: member.field().to_owned(),
                def: index,
            });
        }
    }
    slots.retain(|slot| slot.value.reach() == Reach::Anywhere);
    slots
}

/// What differs between the families. Of a single family, what all its defs repeat.
fn arguments(families: &[Family]) -> Vec<Argument> {
    let first = &families[0];
    let slots = &first.slots;
    let share_an_argument = |left: usize, right: usize| {
        slots[left].ty == slots[right].ty
            && (families.len() > 1 || slots[left].name == slots[right].name)
            && families.iter().all(|family| {
                family.slots[left]
                    .value
                    .reads_like(family.slots[right].value)
            })
    };
    let is_wanted = |&slot: &usize| {
        if families.len() > 1 {
            return families
                .iter()
                .any(|family| !family.slots[slot].value.reads_like(slots[slot].value));
        }
        let defs: FxHashSet<_> = (0..slots.len())
            .filter(|&other| share_an_argument(slot, other))
            .map(|other| slots[other].def)
            .collect();
        defs.len() == first.defs.len()
    };
    let mut arguments: Vec<Argument> = Vec::new();
    for slot in (0..slots.len()).filter(is_wanted) {
        if let Some(known) = arguments
            .iter_mut()
            .find(|known| share_an_argument(known.slots[0], slot))
        {
            known.slots.push(slot);
            continue;
        }
        let has = |def: &Definition, name: &str| {
            Definition::inherited(&def.parents, name).is_some()
                || def.code().words().any(|word| word == name)
        };
        let is_taken = |name: &str| {
            arguments.iter().any(|known| known.name == name)
                || first.defs.iter().any(|def| has(def, name))
        };
        arguments.push(Argument {
            name: naming::argument_name(&slots[slot].name, is_taken),
            slots: vec![slot],
        });
    }
    arguments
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
