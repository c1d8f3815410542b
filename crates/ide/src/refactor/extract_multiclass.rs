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
use td_eval::{Evaluation, Unit};
use td_syntax::TextRange;

use super::actions::{Action, Plan, Request};
use super::edit::{self, Edit, Replacement};
use super::kit::{self, Call, Code, Line, Order, Page, Reach, Written};
use crate::render::counted;

/// More defs than this share a prefix because they belong to one target, not because they are forms of one thing.
const LARGEST_FAMILY: usize = 48;

struct Family<'r, 'a> {
    stem: &'a str,
    defs: &'r [Written<'a>],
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

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let chosen: Range<usize> = Some(request.chosen()).filter(|chosen| !chosen.is_empty())?;
    let run: Range<usize> = if chosen.len() > 1 { chosen } else { run_around(request, chosen.start)? };
    let defs: &[Written] = Some(&request.defs()[run]).filter(|defs| defs.len() <= LARGEST_FAMILY)?;
    let model: Family = Family::of(request, defs, stem_of(defs)?)?;
    let families: Vec<Family> = model.relatives(request);
    let (first, place): (&Family, &Unit) = families.first().map(|first| (first, Order::anchor(first.defs[0].code)))?;
    let arguments: Vec<Argument> = arguments(&families);
    first.can_be_the_body(request, &arguments, place).then_some(())?;
    let name: String = name_for(request, &families);
    let (page, mut edit): (&Page, Edit) = (&request.page, Edit::default());
    let multiclass: String = first.multiclass(page, &name, &arguments)?;
    page.insert_above(&mut edit, place.range(), &multiclass);
    families.iter().for_each(|family| family.rewrite(page, &mut edit, &name, &arguments, &multiclass));
    let title: String = format!("Extract multiclass from {}", counted(families.len() * defs.len(), "def"));
    actions.push(Action::new(title, Plan::keeping(edit, |_, _| false).naming("multiclass", &name)));
    Some(())
}

fn plain_name<'a>(def: &Written<'a>) -> Option<&'a str> {
    def.name
        .filter(|name| def.is_top_level() && name.reach() == Reach::Anywhere)
        .map(Code::text)
        .filter(|name| td_syntax::is_identifier(name))
}

/// What all the names begin with, up to a place where each of them ends or starts a new part.
fn stem_of<'a>(defs: &[Written<'a>]) -> Option<&'a str> {
    let names: Vec<&str> = defs.iter().map(plain_name).collect::<Option<Vec<&str>>>()?;
    let parts_at = |name: &str, at: usize| -> bool {
        let class =
            |byte: u8| -> (bool, bool, bool) { (byte.is_ascii_uppercase(), byte.is_ascii_digit(), byte == b'_') };
        let (stem, suffix): (&[u8], &[u8]) = name.as_bytes().split_at(at);
        let is_in_a_word: bool = matches!((stem, suffix), ([.., before, last], [next, ..])
            if !before.is_ascii_uppercase() && last.is_ascii_uppercase() && next.is_ascii_lowercase());
        suffix.first().is_none_or(|&next| class(next) != class(stem[at - 1]) && stem[at - 1] != b'_' && !is_in_a_word)
    };
    let stems = (2..=names[0].len()).rev().map(|length| &names[0][..length]);
    stems.into_iter().find(|stem| {
        td_syntax::is_identifier(stem) && names.iter().all(|name| name.starts_with(stem) && parts_at(name, stem.len()))
    })
}

/// The def and the neighbours that share its longest stem.
fn run_around(request: &Request, at: usize) -> Option<Range<usize>> {
    let defs: &[Written] = request.defs();
    let are_adjacent = |upper: usize| -> bool { request.page.are_adjacent(&defs[upper], &defs[upper + 1]) };
    let uppers = (at.saturating_sub(1)..=at).filter(|&upper| upper + 1 < defs.len() && are_adjacent(upper));
    let stem: &str = uppers.filter_map(|upper| stem_of(&defs[upper..upper + 2])).max_by_key(|stem| stem.len())?;
    let joins = |upper: usize| -> bool {
        are_adjacent(upper) && stem_of(&defs[upper..upper + 2]).is_some_and(|shared| shared.starts_with(stem))
    };
    let start: usize =
        (at.saturating_sub(LARGEST_FAMILY)..at).rev().take_while(|&upper| joins(upper)).last().unwrap_or(at);
    Some(
        start
            ..(at..(defs.len() - 1).min(at + LARGEST_FAMILY))
                .take_while(|&upper| joins(upper))
                .last()
                .map_or(at, |upper| upper + 1)
                + 1,
    )
}

impl<'r, 'a> Family<'r, 'a> {
    /// A `let` around a `defm` beats the defs' bodies, where around the defs it lost to them.
    fn of(request: &Request, defs: &'r [Written<'a>], stem: &'a str) -> Option<Family<'r, 'a>> {
        let outer: Vec<Line> = defs[0].outer_lets();
        let is_beaten = |line: &Line| -> bool { outer.iter().any(|item| item.overlaps(line)) };
        let fits: bool = defs.windows(2).all(|pair| request.page.are_adjacent(&pair[0], &pair[1]))
            && !defs.iter().flat_map(|def| &def.lines).any(is_beaten);
        let all = defs.iter().enumerate().flat_map(|(index, def)| slots(def, index));
        // The `defm` cannot be given one of the records that it makes.
        let known = all.filter(|slot| request.order.can_stand_above(slot.value, defs[0].code.unit));
        fits.then(|| Family { stem, defs, slots: known.collect() })
    }

    fn suffixes(&self) -> impl Iterator<Item = &'a str> {
        self.defs.iter().map(|def| &def.label().text()[self.stem.len()..])
    }

    fn range(&self) -> TextRange {
        self.defs[0].code.range().cover(self.defs[self.defs.len() - 1].code.range())
    }

    /// The families of the file that one multiclass can make together with this one, which is among them.
    fn relatives(&self, request: &'r Request<'a>) -> Vec<Family<'r, 'a>> {
        let relative = |defs: &'r [Written<'a>]| -> Option<Family<'r, 'a>> {
            let stem: &str = plain_name(&defs[0])?
                .strip_suffix(self.suffixes().next()?)
                .filter(|stem| td_syntax::is_identifier(stem))?;
            let has_suffix = |(def, suffix): (&Written, &str)| -> bool {
                plain_name(def).and_then(|name| name.strip_prefix(stem)) == Some(suffix)
            };
            let is_read_with_it: bool =
                request.page.region(defs[0].code.range().start()) == request.page.region(self.range().start());
            (is_read_with_it && defs.iter().zip(self.suffixes()).all(has_suffix))
                .then(|| Family::of(request, defs, stem))?
        };
        let form: Vec<&str> = self.form();
        let mut found: Vec<Family> =
            request.defs().windows(self.defs.len()).filter_map(relative).filter(|other| other.form() == form).collect();
        found.dedup_by(|next, last| next.range().start() < last.range().end());
        found
    }

    /// Its words, with a mark in place of each name and slot.
    fn form(&self) -> Vec<&'a str> {
        let mut words: Vec<&str> = Vec::new();
        for (index, def) in self.defs.iter().enumerate() {
            let own: Vec<&Slot> = self.slots.iter().filter(|slot| slot.def == index).collect();
            let word = |token: u32| -> Option<&'a str> {
                match own.iter().find(|slot| slot.value.tokens().contains(&token)) {
                    Some(slot) => (token == slot.value.span.start).then_some(""),
                    None => Some(def.code.word(token)),
                }
            };
            words.extend((def.label().span.end..def.code.span.end).filter_map(word));
        }
        words
    }

    /// Whether what stays in its defs, once the arguments are taken out, is known above `place`.
    fn can_be_the_body(&self, request: &Request, arguments: &[Argument], place: &Unit) -> bool {
        let taken: Vec<&Slot> =
            arguments.iter().flat_map(|argument| &argument.slots).map(|&slot| &self.slots[slot]).collect();
        self.defs.iter().enumerate().all(|(index, def)| {
            let stays = |token: &u32| -> bool {
                !taken.iter().any(|slot| slot.def == index && slot.value.tokens().contains(token))
            };
            (def.label().span.end..def.code.span.end).filter(stays).all(|token| {
                let is_private: bool = def.code.reach_of(token) == Reach::Scope
                    || matches!(def.code.target(token), Some(td_eval::facts::Target::OwnDef(_)));
                !is_private && request.order.can_stand_above(def.code.token(token), place)
            })
        })
    }

    fn multiclass(&self, page: &Page, name: &str, arguments: &[Argument]) -> Option<String> {
        let (range, mut inside): (TextRange, Edit) =
            (self.range().cover_offset(page.annotated(self.range()).end()), Edit::default());
        for (def, suffix) in self.defs.iter().zip(self.suffixes()) {
            let is_bare: bool = td_syntax::is_identifier(suffix)
                && suffix != "NAME"
                && arguments.iter().all(|argument| argument.name != suffix);
            inside.replace(def.label().location(), if is_bare { suffix.to_owned() } else { format!("\"{suffix}\"") });
        }
        for argument in arguments {
            argument.slots.iter().for_each(|&slot| inside.replace(self.slots[slot].value.location(), &argument.name));
        }
        let within = inside
            .replacements(page.file)
            .iter()
            .map(|each| Replacement { range: each.range - range.start(), text: each.text.clone() });
        let body: String = edit::apply(page.slice(range), &within.collect::<Vec<Replacement>>())?;
        let params: Vec<String> = arguments
            .iter()
            .map(|argument| format!("{} {}", self.slots[argument.slots[0]].ty, argument.name))
            .collect();
        let header: String = if params.is_empty() {
            format!("multiclass {name}")
        } else {
            page.filled(&format!("multiclass {name}<"), &params, ">")
        };
        let (eol, step): (&str, &str) = (page.eol, page.step());
        Some(format!("{header} {{{eol}{step}{}{eol}}}", page.shifted(&body, page.indent(range.start()), step)))
    }

    fn rewrite(&self, page: &Page, edit: &mut Edit, name: &str, arguments: &[Argument], multiclass: &str) {
        let values: Vec<&str> = arguments.iter().map(|argument| self.slots[argument.slots[0]].value.text()).collect();
        let text: String = format!("defm {} : {};", self.stem, Call::spell(name, &values));
        let range: TextRange = self.range().cover_offset(page.annotated(self.range()).end());
        page.rescue(edit, range, &format!("{multiclass}{text}"), range.start());
        edit.replace(page.at(range), text);
    }
}

fn slots<'a>(def: &Written<'a>, index: usize) -> Vec<Slot<'a>> {
    let session: &Evaluation = def.code.session;
    let mut slots: Vec<Slot> = Vec::new();
    for (call, class) in def.parents.iter().filter_map(|call| Some((call, session.class(call.name)?))) {
        let slot = |(value, param): (Option<Code<'a>>, &td_eval::Param)| -> Option<Slot<'a>> {
            Some(Slot {
                value: value?,
                ty: session.type_name(param.ty),
                name: session.text(param.name).into_owned(),
                def: index,
            })
        };
        slots.extend(call.given(&class.signature).into_iter().zip(&class.signature.params).filter_map(slot));
    }
    let of_line = |line: &Line<'a>| -> Option<Slot<'a>> {
        Some(Slot { value: line.value?, ty: def.value_type(line)?, name: line.field.to_owned(), def: index })
    };
    slots.extend(def.lines.iter().filter_map(of_line));
    slots.retain(|slot| slot.value.reach() == Reach::Anywhere);
    slots
}

/// What differs between the families. Of a single family, what all its defs repeat.
fn arguments(families: &[Family]) -> Vec<Argument> {
    let first: &Family = &families[0];
    let are_alike = |left: usize, right: usize| -> bool {
        first.slots[left].ty == first.slots[right].ty
            && families.iter().all(|family| family.slots[left].value.same(family.slots[right].value))
    };
    let is_wanted = |&slot: &usize| -> bool {
        let repeats = || -> bool {
            let same = (0..first.slots.len())
                .filter(|&at| first.slots[at].name == first.slots[slot].name && are_alike(slot, at));
            same.map(|at| first.slots[at].def).collect::<FxHashSet<usize>>().len() == first.defs.len()
        };
        match families {
            [_] => repeats(),
            _ => families.iter().any(|family| !family.slots[slot].value.same(first.slots[slot].value)),
        }
    };
    let mut arguments: Vec<Argument> = Vec::new();
    for slot in (0..first.slots.len()).filter(is_wanted) {
        let is_same = |known: &&mut Argument| -> bool {
            are_alike(known.slots[0], slot)
                && (families.len() > 1 || first.slots[known.slots[0]].name == first.slots[slot].name)
        };
        if let Some(known) = arguments.iter_mut().find(is_same) {
            known.slots.push(slot);
            continue;
        }
        let is_taken = |name: &str| -> bool {
            arguments.iter().any(|known| known.name == name)
                || first
                    .defs
                    .iter()
                    .any(|def| def.inherited(&def.parents, name).is_some() || def.code.words().any(|word| word == name))
        };
        arguments.push(Argument { name: kit::argument_name(&first.slots[slot].name, is_taken), slots: vec![slot] });
    }
    arguments
}

fn name_for(request: &Request, families: &[Family]) -> String {
    let stems: Vec<&str> = families.iter().map(|family| family.stem).collect();
    let mut words: Vec<&str> = kit::common_words(&stems);
    if words.is_empty() {
        words = families[0].defs[0].parents.first().map(|call| kit::words_of(call.name)).unwrap_or_default();
    }
    kit::template_name(request.session, &request.page, &[words, vec!["Forms"]].concat(), true)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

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
    fn quotes_suffixes_that_are_no_names() {
        let source = r#"
        class Load<string asm, int size> { string Asm = asm; int Size = size; bit mayLoad = 0; }
        let mayLoad = 1 in {
          def ‸LD : Load<"ld", 8>;
          def LD32 : Load<"ld", 32>;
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
        check_not_offered("Extract multi", &format!("{base}def ‸ADDrr : I; def ADDri : I {{ let Twin = ADDrr; }}"));
        check_not_offered("Extract multi", &format!("{base}def ‸Apple : I; def Apricot : I;"));
    }
}
