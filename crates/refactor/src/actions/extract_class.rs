//! Extract class: makes a class of the lines that a def shares with the defs of the same parent.
//! A variant also turns the values that differ into arguments.
//!
//! ```text
//!                                          class SrcOperand<RegisterClass regclass>
//!                                              : RegisterOperand<regclass> { let Kind = "IMM"; }
//! def SSrc : RegisterOperand<S> { let Kind = "IMM"; }   =>   def SSrc : SrcOperand<S>;
//! def VSrc : RegisterOperand<V> { let Kind = "IMM"; }        def VSrc : SrcOperand<V>;
//! ```

use std::cmp::Reverse;

use td_diff::Change;
use td_eval::Class;
use td_sema::words::{counted, joined};
use td_sema::{Call, Definition, Member, Reach, order};
use td_syntax::text::words_of;
use td_syntax::{FileLayout, TextEdit, comments};

use super::Action;
use crate::request::Request;
use crate::writing::drop_members;
use crate::{Plan, naming};

/// How many different sets of lines are weighed against each other.
const MOST_WEIGHED: usize = 64;
/// In a generated file of thousands of alike defs, only this many on each side are looked at, so that listing stays instant.
const NEAREST: usize = 150;
/// A longer header is broken before its parent.
const LONGEST_HEADER: usize = 78;

struct Extraction<'r, 'a> {
    request: &'r Request<'a>,
    parent: Option<Class<'a>>,
    defs: Vec<&'r Definition<'a>>,
    /// The parent's arguments, up to the last that one of the defs gives.
    forwarded: Vec<String>,
    /// How many arguments every def gives by position. The new ones follow these.
    fixed: usize,
    rows: Vec<Row<'r, 'a>>,
}

/// A member of the class.
struct Row<'r, 'a> {
    /// As each def has it.
    members: Vec<&'r Member<'a>>,
    differs: bool,
}

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let chosen = &request.defs()[request.chosen()];
    let Some(model) = chosen.first() else {
        return Vec::new();
    };
    let parent = model.parents.first().and_then(|call| call.class());
    if parent.is_none() && !model.parents.is_empty() {
        return Vec::new();
    }
    let pool = if chosen.len() > 1 {
        chosen
    } else {
        request.defs()
    };
    let mut siblings: Vec<_> = pool
        .iter()
        .filter(|def| are_siblings(request, model, def))
        .collect();
    if chosen.len() == 1 {
        let Some(own) = siblings.iter().position(|def| std::ptr::eq(*def, model)) else {
            return Vec::new();
        };
        siblings.truncate(own + NEAREST + 1);
        siblings.drain(..own.saturating_sub(NEAREST));
    }
    let group = |alike: fn(&Member, &Member) -> bool| {
        if chosen.len() > 1 {
            Some(siblings.clone())
        } else {
            best_group(model, &siblings, alike)
        }
    };
    let mut actions = Vec::new();
    let plain = group(|own, other| own.reads_like(other))
        .and_then(|defs| Extraction::of(request, parent, defs, false));
    let defs = match plain {
        Some(plain) => {
            actions.extend(plain.action(""));
            Some(plain.defs)
        }
        None => group(|own, other| own.sets_same_place(other)),
    };
    if let Some(varied) = defs.and_then(|defs| Extraction::of(request, parent, defs, true))
        && varied.rows.iter().any(|row| row.differs)
    {
        actions.extend(varied.action(", with arguments for what differs"));
    }
    actions
}

fn are_siblings(request: &Request, model: &Definition, def: &Definition) -> bool {
    def.parents.first().map(|call| call.name().text())
        == model.parents.first().map(|call| call.name().text())
        && !def.members.is_empty()
        && request.are_read_together(model, def)
}

/// The members that can go from a def into a class in the place of its first parent, and that `wanted` picks.
fn movable<'d, 'a>(
    def: &'d Definition<'a>,
    wanted: impl Fn(&Member) -> bool,
) -> Vec<&'d Member<'a>> {
    let later = def.parents.get(1..).unwrap_or_default();
    def.leading(&def.statement.outer_lets(), |member| {
        wanted(member)
            && member.head().reach() == Reach::Anywhere
            && (later.is_empty()
                || member
                    .code
                    .words()
                    .all(|word| Definition::inherited(later, word).is_none()))
    })
}

/// Whether a member's value means the same in a class as in a def.
fn is_shareable(member: &Member) -> bool {
    let Some(value) = member.value else {
        return true;
    };
    value
        .code
        .names()
        .all(|(name, _)| matches!(value.code.reach_of(name), Reach::Anywhere | Reach::Fields))
}

/// The defs to share a class with `model`. A class of more lines beats one of more defs.
fn best_group<'r, 'a>(
    model: &Definition,
    siblings: &[&'r Definition<'a>],
    alike: fn(&Member, &Member) -> bool,
) -> Option<Vec<&'r Definition<'a>>> {
    let own = movable(model, is_shareable);
    if own.is_empty() {
        return None;
    }
    // For each sibling, a bit for each of the model's members that it has too.
    let mut sets = Vec::new();
    for def in siblings {
        let members = movable(def, |member| own.iter().any(|own| alike(own, member)));
        let mut set = 0u128;
        for (own, bit) in own.iter().zip(0..u128::BITS) {
            set |= u128::from(members.iter().any(|member| alike(own, member))) << bit;
        }
        sets.push(set);
    }
    let mut distinct: Vec<_> = sets.iter().copied().filter(|&set| set != 0).collect();
    distinct.sort_by_key(|&set| (Reverse(set.count_ones()), set));
    distinct.dedup();
    let worth = |&set: &u128| {
        (set.count_ones() as usize).pow(2)
            * (sets.iter().filter(|&other| other & set == set).count() - 1)
    };
    let best = distinct.into_iter().take(MOST_WEIGHED).max_by_key(worth)?;
    Some(
        siblings
            .iter()
            .zip(sets)
            .filter(|(_, set)| set & best == best)
            .map(|(&def, _)| def)
            .collect(),
    )
}

impl<'r, 'a> Extraction<'r, 'a> {
    fn of(
        request: &'r Request<'a>,
        parent: Option<Class<'a>>,
        defs: Vec<&'r Definition<'a>>,
        may_differ: bool,
    ) -> Option<Self> {
        let calls = || defs.iter().filter_map(|def| def.parents.first());
        let fixed = calls()
            .map(|call| call.positional().count())
            .min()
            .unwrap_or(0);
        let given = calls()
            .filter_map(|call| call.given().iter().rposition(Option::is_some))
            .max()
            .map_or(0, |last| last + 1);
        let params = parent
            .iter()
            .flat_map(|parent| &parent.signature.params)
            .take(given);
        let forwarded = params
            .map(|param| request.eval.text(param.name).into_owned())
            .collect();
        let mut places: Vec<_> = defs.first()?.members.iter().collect();
        let mut extraction = Extraction {
            request,
            parent,
            defs,
            forwarded,
            fixed,
            rows: Vec::new(),
        };
        // A member that must stay can hold back those after it, so this is repeated until none drops out.
        loop {
            td_eval::checkpoint();
            let is_place =
                |member: &Member| places.iter().any(|place| place.sets_same_place(member));
            let each: Vec<_> = extraction
                .defs
                .iter()
                .map(|def| movable(def, is_place))
                .collect();
            let rows = places.iter().filter_map(|place| Row::of(&each, place));
            extraction.rows = rows
                .filter(|row| extraction.takes(row, may_differ))
                .collect();
            if extraction.rows.len() == places.len() {
                return (extraction.defs.len() > 1 && !places.is_empty()).then_some(extraction);
            }
            places = extraction.rows.iter().map(|row| row.members[0]).collect();
        }
    }

    fn takes(&self, row: &Row, may_differ: bool) -> bool {
        if row.differs {
            let is_passable = |member: &&Member| {
                member
                    .value
                    .is_some_and(|value| value.code.reach() <= Reach::Scope)
            };
            return may_differ && row.members.iter().all(is_passable);
        }
        let code = row.members[0].code;
        order::can_stand_above(code, order::outermost_in_file(self.defs[0].code()))
            && !code
                .words()
                .any(|word| self.forwarded.iter().any(|name| name == word))
    }

    fn action(&self, variant: &str) -> Option<Action> {
        let Request { eval, layout, .. } = self.request;
        let place = order::outermost_in_file(self.defs[0].code());
        if self
            .parent
            .is_some_and(|parent| !eval.is_before(parent.signature.site.unit, place.id))
        {
            return None;
        }
        let is_operand = self.parent.is_some_and(td_llvm::roles::makes_operands);
        let name = self.name(is_operand);
        let class = self.class(&name)?;
        let mut edit = TextEdit::default();
        layout.insert_above(&mut edit, place.range(), &class);
        for (index, def) in self.defs.iter().enumerate() {
            self.rewrite_parent(&mut edit, index, &name);
            let members: Vec<_> = self.rows.iter().map(|row| row.members[index]).collect();
            drop_members(layout, &mut edit, def, &members, &class);
        }
        let own = name.clone();
        let plan = Plan::keeping(self.request.edit(edit), move |change| match change {
            Change::Added(item) => change.is_of_class() && item.holder.name() == own,
            Change::Gained(pair, class) => pair.new.eval().text(class.name()) == own,
            _ => false,
        });
        let what = if is_operand { "operand class" } else { "class" };
        let title = format!(
            "Extract {what} from {}{variant}",
            counted(self.defs.len(), "def")
        );
        Some(Action::new(title, plan.naming("class", &name)))
    }

    fn name(&self, is_operand: bool) -> String {
        let names: Vec<_> = self
            .defs
            .iter()
            .map(|def| {
                def.statement
                    .record_name()
                    .map_or("", |name| name.code.text())
            })
            .collect();
        let mut words = naming::common_words(&names);
        let mut ending = vec![if is_operand { "Operand" } else { "Base" }];
        if let Some(call) = self.defs[0].parents.first()
            && !is_operand
            && words.is_empty()
        {
            ending.splice(0..0, words_of(call.name().text()));
        }
        words.retain(|word| !ending.iter().any(|last| last.eq_ignore_ascii_case(word)));
        naming::template_name(self.request, &[words, ending].concat(), false)
    }

    /// The text of the new class.
    fn class(&self, name: &str) -> Option<String> {
        let layout = &self.request.layout;
        let mut taken = self.forwarded.clone();
        let mut own_params = Vec::new();
        let mut body = String::new();
        for row in &self.rows {
            let member = row.members[0];
            let line = if row.differs {
                let argument =
                    naming::argument_name(member.field(), |name| self.is_taken(name, &taken));
                own_params.push(format!("{} {argument}", self.defs[0].value_type(member)?));
                taken.push(argument.clone());
                format!("{} = {argument};", member.head().text())
            } else {
                layout.shifted(
                    member.code.text(),
                    layout.indent(member.code.range().start()),
                    layout.step(),
                )
            };
            body += &row.commented(layout, &line);
        }
        let mut params = self.forwarded_params()?;
        let at = self.fixed.min(params.len());
        params.splice(at..at, own_params);
        Some(format!(
            "{} {{{}{body}}}",
            self.header(name, &params),
            layout.eol
        ))
    }

    fn is_taken(&self, name: &str, arguments: &[String]) -> bool {
        arguments.iter().any(|argument| argument == name)
            || Definition::inherited(&self.defs[0].parents, name).is_some()
            || self
                .rows
                .iter()
                .any(|row| row.members[0].code.words().any(|word| word == name))
    }

    /// The declarations of the arguments that the class passes on to its parent.
    fn forwarded_params(&self) -> Option<Vec<String>> {
        let Some(parent) = self.parent else {
            return Some(Vec::new());
        };
        let mut params = Vec::new();
        for (position, param) in Definition::of_class(parent)?
            .statement
            .params()
            .take(self.forwarded.len())
            .enumerate()
        {
            let mut text = format!("{} {}", param.ty?.text(), param.field());
            if let Some(default) = param.value.filter(|_| position >= self.fixed) {
                text += &format!(" = {}", default.code.text());
            }
            params.push(text);
        }
        Some(params)
    }

    fn header(&self, name: &str, params: &[String]) -> String {
        let layout = &self.request.layout;
        let own = if params.is_empty() {
            format!("class {name}")
        } else {
            layout.filled(&format!("class {name}<"), params, ">")
        };
        let Some(parent) = self.parent.map(Class::name) else {
            return own;
        };
        let line = format!("{own} : {}", Call::spell(&parent, &self.forwarded));
        if line.len() <= LONGEST_HEADER || self.forwarded.is_empty() {
            return line;
        }
        format!(
            "{own}{}{}",
            layout.eol,
            layout.filled(
                &format!("{0}{0}: {parent}<", layout.step()),
                &self.forwarded,
                ">"
            )
        )
    }

    /// Puts the new class in the place of one def's first parent.
    fn rewrite_parent(&self, edit: &mut TextEdit, index: usize, name: &str) {
        let def = self.defs[index];
        let values = self
            .rows
            .iter()
            .filter(|row| row.differs)
            .filter_map(|row| row.members[index].value);
        let values: Vec<_> = values.map(|value| value.code.text()).collect();
        let Some(call) = def.parents.first() else {
            return edit.insert(
                def.statement.heading().range().end(),
                format!(" : {}", Call::spell(name, &values)),
            );
        };
        if call.arguments().len() == 0 {
            return edit.replace(call.code.range(), Call::spell(name, &values));
        }
        edit.replace(call.name().range(), name);
        if values.is_empty() {
            return;
        }
        match call.positional().take(self.fixed).last() {
            Some(last) => edit.insert(last.code.range().end(), format!(", {}", joined(values))),
            None => edit.insert(
                call.name().next().range().end(),
                format!("{}, ", joined(values)),
            ),
        }
    }
}

impl<'r, 'a> Row<'r, 'a> {
    /// None unless each def has exactly one member that sets what `place` sets.
    fn of(each: &[Vec<&'r Member<'a>>], place: &Member) -> Option<Row<'r, 'a>> {
        let mut members = Vec::new();
        for own in each {
            let mut alike = own.iter().filter(|member| member.sets_same_place(place));
            let (Some(&only), None) = (alike.next(), alike.next()) else {
                return None;
            };
            members.push(only);
        }
        let differs = members
            .iter()
            .any(|member| !member.reads_like(members[0]) || !is_shareable(member));
        Some(Row { members, differs })
    }

    /// A line of the class. It takes over the first comments that a def has on it, unless its value is each def's own.
    fn commented(&self, layout: &FileLayout, line: &str) -> String {
        let first = |side: usize| {
            let mut comments = self
                .members
                .iter()
                .map(|member| layout.comments_of(member.code.range())[side]);
            comments.find(|comment| !comment.is_empty()).unwrap_or("")
        };
        let [above, after] = if self.differs {
            ["", ""]
        } else {
            [first(0), first(1)]
        };
        let mut text = String::new();
        for line in comments::in_text(above).chain([format!("{line} {after}").trim_end()]) {
            text += &format!("{}{line}{}", layout.step(), layout.eol);
        }
        text
    }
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
        "#;

    #[test]
    fn shares_the_most_lines_and_forwards_arguments() {
        check(
            "Extract operand class from 2 defs",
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
        "#]],
        );
    }

    #[test]
    fn makes_arguments_of_what_differs() {
        check(
            "Extract operand class from 2 defs, with arguments for what differs",
            OPERANDS,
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
        "#]],
        );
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
