//! Extract class: makes a class of the lines that a def shares with the defs of the same parent.
//! A variant also turns the values that differ into arguments.
//!
//! ```text
//!                                          class SrcOperand<RegisterClass regclass>
//!                                              : RegisterOperand<regclass> { let Kind = "IMM"; }
//! def SSrc : RegisterOperand<S> { let Kind = "IMM"; }   =>   def SSrc : SrcOperand<S>;
//! def VSrc : RegisterOperand<V> { let Kind = "IMM"; }        def VSrc : SrcOperand<V>;
//! ```

use td_eval::{Class, Evaluation, Unit};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::shape::default_of;
use super::kit::{self, Call, Code, Line, Order, Page, Reach, Written};
use super::proof::{Change, Of};
use crate::render::counted;

/// How many different sets of lines are weighed against each other.
const MOST_WEIGHED: usize = 64;
/// In a generated file of thousands of alike defs, only this many on each side are looked at, so that listing stays instant.
const NEAREST: usize = 150;

struct Extraction<'r, 'a> {
    request: &'r Request<'a>,
    parent: Option<Class<'a>>,
    defs: Vec<&'r Written<'a>>,
    /// The parent's arguments, up to the last that one of the defs gives.
    forwarded: Vec<String>,
    /// How many arguments every def gives by position. The new ones follow these.
    fixed: usize,
    rows: Vec<Row<'r, 'a>>,
}

/// A line of the class.
struct Row<'r, 'a> {
    /// As each def has it.
    lines: Vec<&'r Line<'a>>,
    differs: bool,
}

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let chosen: &[Written] = &request.defs()[request.chosen()];
    let model: &Written = chosen.first()?;
    let parent: Option<Class> = match model.parents.first() {
        Some(call) => Some(request.session.class(call.name)?),
        None => None,
    };
    let pool: &[Written] = if chosen.len() > 1 { chosen } else { request.defs() };
    let mut siblings: Vec<&Written> = pool.iter().filter(|def| are_siblings(&request.page, model, def)).collect();
    if chosen.len() == 1 {
        let own: usize = siblings.iter().position(|def| std::ptr::eq(*def, model))?;
        siblings.truncate(own + NEAREST + 1);
        siblings.drain(..own.saturating_sub(NEAREST));
    }
    let group = |alike: fn(&Line, &Line) -> bool| -> Option<Vec<&Written>> {
        if chosen.len() > 1 { Some(siblings.clone()) } else { best_group(model, &siblings, alike) }
    };
    let plain: Option<Extraction> =
        group(|own, other| own.same(other)).and_then(|defs| Extraction::of(request, parent, defs, false));
    let defs: Option<Vec<&Written>> =
        plain.as_ref().map(|plain| plain.defs.clone()).or_else(|| group(|own, other| own.same_place(other)));
    let varied: Option<Extraction> = defs.and_then(|defs| Extraction::of(request, parent, defs, true));
    actions.extend(plain.and_then(|plain| plain.action("")));
    actions.extend(
        varied.filter(|varied| varied.rows.iter().any(|row| row.differs))?.action(", with arguments for what differs"),
    );
    Some(())
}

fn are_siblings(page: &Page, model: &Written, def: &Written) -> bool {
    def.parents.first().map(|call| call.name) == model.parents.first().map(|call| call.name)
        && !def.lines.is_empty()
        && page.region(def.code.range().start()) == page.region(model.code.range().start())
}

/// The lines that can go from a def into a class in the place of its first parent, and that `wanted` picks.
fn movable<'d, 'a>(def: &'d Written<'a>, wanted: impl Fn(&Line) -> bool) -> Vec<&'d Line<'a>> {
    let later: &[Call] = def.parents.get(1..).unwrap_or_default();
    def.leading(&def.outer_lets(), |line| {
        let mut words = line.code.words().filter(|_| !later.is_empty());
        wanted(line) && line.head.reach() == Reach::Anywhere && words.all(|word| def.inherited(later, word).is_none())
    })
}

/// Whether a value means the same in a class as in a def.
fn is_shareable(line: &Line) -> bool {
    line.value.is_none_or(|value| {
        value.tokens().all(|token| matches!(value.reach_of(token), Reach::Anywhere | Reach::Fields))
    })
}

/// The defs to share a class with `model`. A class of more lines beats one of more defs.
fn best_group<'r, 'a>(
    model: &Written,
    siblings: &[&'r Written<'a>],
    alike: fn(&Line, &Line) -> bool,
) -> Option<Vec<&'r Written<'a>>> {
    let own: Vec<&Line> = movable(model, is_shareable);
    let shared = |def: &&Written| -> u128 {
        let lines: Vec<&Line> = movable(def, |line| own.iter().any(|own| alike(own, line)));
        let bit =
            |(own, place): (&&Line, u32)| -> u128 { u128::from(lines.iter().any(|line| alike(own, line))) << place };
        own.iter().zip(0..u128::BITS).map(bit).sum()
    };
    let sets: Vec<u128> = siblings.iter().filter(|_| !own.is_empty()).map(shared).collect();
    let mut distinct: Vec<u128> = sets.iter().copied().filter(|&set| set != 0).collect();
    distinct.sort_by_key(|&set| (std::cmp::Reverse(set.count_ones()), set));
    distinct.dedup();
    let worth = |&set: &u128| -> usize {
        (set.count_ones() as usize).pow(2) * (sets.iter().filter(|&other| other & set == set).count() - 1)
    };
    let best: u128 = distinct.into_iter().take(MOST_WEIGHED).max_by_key(worth)?;
    Some(siblings.iter().zip(sets).filter(|(_, set)| set & best == best).map(|(&def, _)| def).collect())
}

impl<'r, 'a> Extraction<'r, 'a> {
    fn of(
        request: &'r Request<'a>,
        parent: Option<Class<'a>>,
        defs: Vec<&'r Written<'a>>,
        may_differ: bool,
    ) -> Option<Self> {
        let fixed: usize = defs.iter().filter_map(|def| def.parents.first()).map(Call::positional).min().unwrap_or(0);
        let forwarded: Vec<String> =
            parent.map(|parent| given_names(request.session, parent, &defs)).unwrap_or_default();
        let mut extraction: Extraction = Extraction { request, parent, defs, forwarded, fixed, rows: Vec::new() };
        let mut places: Vec<&Line> = extraction.defs.first()?.lines.iter().collect();
        // A line that must stay can hold back the lines after it, so this is repeated until none drops out.
        loop {
            let is_place = |line: &Line| -> bool { places.iter().any(|place| place.same_place(line)) };
            let each: Vec<Vec<&Line>> = extraction.defs.iter().map(|def| movable(def, is_place)).collect();
            let rows = places.iter().filter_map(|place| Row::of(&each, place));
            extraction.rows = rows.filter(|row| extraction.takes(row, may_differ)).collect();
            if extraction.rows.len() == places.len() {
                return (extraction.defs.len() > 1 && !places.is_empty()).then_some(extraction);
            }
            places = extraction.rows.iter().map(|row| row.lines[0]).collect();
        }
    }

    fn takes(&self, row: &Row, may_differ: bool) -> bool {
        if row.differs {
            let is_passable = |line: &&Line| -> bool { line.value.is_some_and(|value| value.reach() <= Reach::Scope) };
            return may_differ && row.lines.iter().all(is_passable);
        }
        self.request.order.can_stand_above(row.lines[0].code, self.anchor())
            && !row.lines[0].code.words().any(|word| self.forwarded.iter().any(|name| name == word))
    }

    fn anchor(&self) -> &'a Unit {
        Order::anchor(self.defs[0].code)
    }

    fn calls(&self) -> impl Iterator<Item = &'r Call<'a>> {
        self.defs.iter().filter_map(|def| def.parents.first())
    }

    fn action(&self, variant: &str) -> Option<Action> {
        let Request { session, page, .. } = self.request;
        let is_operand: bool = self.parent.is_some_and(|parent| td_isa::roles::makes_operands(session, parent));
        let name: String = self.name(is_operand);
        let (class, mut edit): (String, Edit) = (self.class(&name)?, Edit::default());
        self.request
            .order
            .is_before(self.parent.map_or(Default::default(), |parent| parent.signature.site.unit), self.anchor().id)
            .then_some(())?;
        page.insert_above(&mut edit, self.anchor().range(), &class);
        for (index, def) in self.defs.iter().enumerate() {
            self.rewrite_parent(&mut edit, index, &name);
            page.drop_lines(
                &mut edit,
                def,
                &self.rows.iter().map(|row| row.lines[index]).collect::<Vec<&Line>>(),
                &class,
            );
        }
        let own: String = name.clone();
        let plan: Plan = Plan::keeping(edit, move |of: Of, change: Change| match change {
            Change::Added(item) => of == Of::Classes && item.name == own,
            Change::Gained(class, _) => class == own,
            _ => false,
        });
        let what: &str = if is_operand { "operand class" } else { "class" };
        let title: String = format!("Extract {what} from {}{variant}", counted(self.defs.len(), "def"));
        Some(Action::new(title, plan.naming("class", &name)))
    }

    fn name(&self, is_operand: bool) -> String {
        let names: Vec<&str> = self.defs.iter().map(|def| def.name.map_or("", Code::text)).collect();
        let mut words: Vec<&str> = kit::common_words(&names);
        let ending: Vec<&str> = match self.calls().next() {
            _ if is_operand => vec!["Operand"],
            Some(call) if words.is_empty() => [kit::words_of(call.name), vec!["Base"]].concat(),
            _ => vec!["Base"],
        };
        words.retain(|word| !ending.iter().any(|last| last.eq_ignore_ascii_case(word)));
        kit::template_name(self.request.session, &self.request.page, &[words, ending].concat(), false)
    }

    fn class(&self, name: &str) -> Option<String> {
        let (page, forwarded): (&Page, Vec<String>) = (&self.request.page, self.forwarded.clone());
        let (mut taken, mut own, mut body): (Vec<String>, Vec<String>, String) =
            (forwarded.clone(), Vec::new(), String::new());
        for row in &self.rows {
            let mut line: String =
                page.shifted(row.lines[0].code.text(), page.indent(row.lines[0].code.range().start()), page.step());
            if row.differs {
                let argument: String = kit::argument_name(row.lines[0].field, |name| self.is_taken(name, &taken));
                own.push(format!("{} {argument}", self.defs[0].value_type(row.lines[0])?));
                line = format!("{} = {argument};", row.lines[0].head.text());
                taken.push(argument);
            }
            body += &commented(page, row, &line);
        }
        let mut params: Vec<String> = self.forwarded_params(forwarded.len())?;
        let at: usize = self.fixed.min(params.len());
        params.splice(at..at, own);
        Some(format!("{} {{{}{body}}}", self.header(name, &params, &forwarded), page.eol))
    }

    fn is_taken(&self, name: &str, arguments: &[String]) -> bool {
        let model: &Written = self.defs[0];
        arguments.iter().any(|argument| argument == name)
            || model.inherited(&model.parents, name).is_some()
            || self.rows.iter().any(|row| row.lines[0].code.words().any(|word| word == name))
    }

    fn forwarded_params(&self, count: usize) -> Option<Vec<String>> {
        let (session, Some(parent)): (&Evaluation, Option<Class>) = (self.request.session, self.parent) else {
            return Some(Vec::new());
        };
        let written: Written = Written::class(session, parent)?;
        let param = |(index, declared): (usize, &td_eval::hir::Declaration)| -> Option<String> {
            let head: String =
                format!("{} {}", written.code.part(declared.ty.span).text(), written.code.part(declared.name?).text());
            let default: Option<Code> = default_of(session, parent, index).filter(|_| index >= self.fixed);
            Some(default.map_or(head.clone(), |default| format!("{head} = {}", default.text())))
        };
        written.params.iter().take(count).enumerate().map(param).collect()
    }

    fn header(&self, name: &str, params: &[String], forwarded: &[String]) -> String {
        let page: &Page = &self.request.page;
        let own: String = if params.is_empty() {
            format!("class {name}")
        } else {
            page.filled(&format!("class {name}<"), params, ">")
        };
        let Some(parent) = self.calls().next().map(|call| call.name) else { return own };
        match format!("{own} : {}", Call::spell(parent, forwarded)) {
            line if line.len() < 79 || forwarded.is_empty() => line,
            _ => {
                format!("{own}{}{}", page.eol, page.filled(&format!("{0}{0}: {parent}<", page.step()), forwarded, ">"))
            }
        }
    }

    fn rewrite_parent(&self, edit: &mut Edit, index: usize, name: &str) {
        let (def, file): (&Written, td_eval::File) = (self.defs[index], self.request.file);
        let values = self.rows.iter().filter(|row| row.differs).filter_map(|row| row.lines[index].value);
        let values: Vec<&str> = values.map(Code::text).collect();
        match def.parents.first() {
            None => edit.insert(file, def.label().range().end(), format!(" : {}", Call::spell(name, &values))),
            Some(call) if call.args.is_empty() => edit.replace(call.code.location(), Call::spell(name, &values)),
            Some(call) => {
                edit.replace(call.code.first().location(), name);
                let (before, text): (Code, String) = match self.fixed.checked_sub(1) {
                    Some(last) => (call.args[last].1, values.iter().flat_map(|value| [", ", value]).collect()),
                    None => (
                        call.code.token(call.code.span.start + 1),
                        values.iter().flat_map(|value| [value, ", "]).collect(),
                    ),
                };
                edit.insert(file, before.range().end(), text);
            }
        }
    }
}

fn given_names(session: &Evaluation, parent: Class, defs: &[&Written]) -> Vec<String> {
    let calls = defs.iter().filter_map(|def| def.parents.first());
    let lasts = calls.filter_map(|call| call.given(&parent.signature).iter().rposition(Option::is_some));
    let params = parent.signature.params.iter().take(lasts.max().map_or(0, |last| last + 1));
    params.map(|param| session.text(param.name).into_owned()).collect()
}

impl<'r, 'a> Row<'r, 'a> {
    /// None unless each def has exactly one line that sets what `place` sets.
    fn of(each: &[Vec<&'r Line<'a>>], place: &Line) -> Option<Row<'r, 'a>> {
        let only = |lines: &Vec<&'r Line<'a>>| -> Option<&'r Line<'a>> {
            let mut alike = lines.iter().copied().filter(|line| line.same_place(place));
            alike.next().filter(|_| alike.next().is_none())
        };
        let lines: Vec<&Line> = each.iter().map(only).collect::<Option<Vec<&Line>>>()?;
        Some(Row { differs: lines.iter().any(|line| !line.same(lines[0]) || !is_shareable(line)), lines })
    }
}

/// A line of the class. It takes over the first comments that a def has on it, unless its value is each def's own.
fn commented(page: &Page, row: &Row, line: &str) -> String {
    let first = |side: usize| -> &str {
        let mut comments = row.lines.iter().map(|line| page.comments_of(line)[side]);
        comments.find(|comment| !comment.is_empty()).filter(|_| !row.differs).unwrap_or("")
    };
    let (step, eol): (&str, &str) = (page.step(), page.eol);
    let above: String = kit::comments_in(first(0)).map(|comment| format!("{step}{comment}{eol}")).collect();
    format!("{above}{step}{}{eol}", format!("{line} {}", first(1)).trim_end())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{check, check_not_offered};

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
