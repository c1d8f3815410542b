//! Use class: derives a def from an existing class that gives what the def spells out.
//!
//! ```text
//! def VSrc : RegisterOperand<VS> {      def VSrc : RegImmOperand<VS> {
//!   let OperandType = "IMM";        =>    let Matcher = VSrcMatcher;
//!   let Matcher = VSrcMatcher;          }
//! }
//! ```

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use td_eval::hir::StmtKind;
use td_eval::{Class, Evaluation, File, Interrupted, Location, Unit, Value};
use td_syntax::TextRange;

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::shape::{Filling, Fillings, Pattern, Shape, Word, default_of};
use super::kit::{Call, Code, Line, LineKind, Order, Page, Reach, Written};
use super::proof::{Change, Of};
use crate::Analysis;

const MOST_OFFERED: usize = 3;

/// A def that spells out an existing class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repetition {
    /// The def's name, or its keyword if it has none.
    pub def: Location,
    pub class: String,
    /// How many lines of its body the class gives. With none, the class stands for several of its parents.
    pub lines: usize,
}

/// How one def can be written with one class.
struct Fit<'d, 'a> {
    def: &'d Written<'a>,
    class: Class<'a>,
    parents: Range<usize>,
    args: Vec<String>,
    covered: Vec<&'d Line<'a>>,
}

/// Finds the classes that fit defs, and remembers what serves the next def too.
struct Finder<'a> {
    session: &'a Evaluation,
    /// For each class, those that name it as a parent.
    children: FxHashMap<Value, Vec<Class<'a>>>,
    /// For a def's parents, the classes that can stand for a run of them.
    candidates: FxHashMap<Vec<Value>, Rc<[Candidate<'a>]>>,
    /// By the class and that run.
    shapes: FxHashMap<(Value, Vec<Value>), Option<Rc<Shape<'a>>>>,
}

struct Candidate<'a> {
    class: Class<'a>,
    parents: Range<usize>,
    shape: Rc<Shape<'a>>,
}

/// The defs of some files that spell out a class, each with the class that fits best. Nothing is
/// proved. The session's pass must be complete.
pub fn repetitions(a: &Analysis, files: &[File]) -> Result<Vec<Repetition>, Interrupted> {
    let order: std::sync::Arc<Order> = Order::of(a)?;
    let (mut finder, mut found): (Finder, Vec<Repetition>) = (Finder::new(a.session), Vec::new());
    for &file in files {
        let page: Page = Page::new(a.db, file);
        for def in a.session.units_in(file).flat_map(|unit| Written::defs_of(a.session, unit)) {
            let best: Option<Fit> =
                finder.fits(&def).into_iter().find(|fit| fit.is_harmless(a.db) && fit.movers(&order, &page).is_some());
            a.session.check_interrupt()?;
            found.extend(best.map(|fit| Repetition {
                def: def.label().location(),
                class: fit.name(),
                lines: fit.covered.len(),
            }));
        }
    }
    Ok(found)
}

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let def: &Written = request.defs()[request.chosen()].first()?;
    let mut finder: Finder = Finder::new(request.session);
    let can_reach =
        |fit: &Fit| -> bool { fit.is_harmless(request.a.db) && fit.movers(&request.order, &request.page).is_some() };
    for fit in finder.fits(def).into_iter().filter(can_reach).take(MOST_OFFERED) {
        let name: String = fit.name();
        let all: Vec<Fit> =
            request.defs().iter().filter_map(|def| finder.fit(def, fit.class)).filter(can_reach).collect();
        actions.extend(plan(request, &[fit]).map(|plan| Action::new(format!("Use class `{name}`"), plan)));
        if all.len() > 1 {
            let title: String = format!("Use class `{name}` in all {} defs of this file that spell it out", all.len());
            actions.extend(plan(request, &all).map(|plan| Action::new(title, plan)));
        }
    }
    Some(())
}

fn plan(request: &Request, fits: &[Fit]) -> Option<Plan> {
    let (page, first): (&Page, &Fit) = (&request.page, fits.first()?);
    let (mut edit, movers): (Edit, Vec<&Unit>) = (Edit::default(), first.movers(&request.order, page)?);
    if !movers.is_empty() {
        Order::move_above(request.a.db, &mut edit, &movers, Order::anchor(first.def.code))?;
    }
    let class_text: &str = Written::class(request.session, first.class)?.code.text();
    for fit in fits {
        fit.rewrite_parents(page, &mut edit);
        page.drop_lines(&mut edit, fit.def, &fit.covered, class_text);
    }
    Some(Plan::keeping(edit, |of: Of, change: Change| of == Of::Records && matches!(change, Change::Gained(..))))
}

/// Whether each `#ifdef` around the class is around the def as well.
fn is_there_for(db: &td_eval::Database, class: Location, def: Location) -> bool {
    let conditions =
        |place: Location| td_syntax::preprocess::conditions_at(db.text(place.file).as_str(), place.range.start());
    let own = conditions(class);
    own.is_empty() || (class.file == def.file && conditions(def).starts_with(&own))
}

impl<'a> Finder<'a> {
    fn new(session: &'a Evaluation) -> Finder<'a> {
        let mut children: FxHashMap<Value, Vec<Class>> = FxHashMap::default();
        for class in session.classes() {
            session.class_parents(class).iter().for_each(|&parent| children.entry(parent).or_default().push(class));
        }
        Finder { session, children, candidates: FxHashMap::default(), shapes: FxHashMap::default() }
    }

    /// Those that save most come first.
    fn fits<'d>(&mut self, def: &'d Written<'a>) -> Vec<Fit<'d, 'a>> {
        let may_save: bool = def.parents.len() > 1 || !def.lines.is_empty();
        let candidates: Rc<[Candidate]> = if may_save { self.candidates(def) } else { Rc::default() };
        let mut fits: Vec<Fit> = candidates.iter().filter_map(|candidate| candidate.fit(def)).collect();
        fits.sort_by_cached_key(|fit| {
            let saved: usize = fit.covered.len() + fit.parents.len();
            (std::cmp::Reverse(saved), fit.args.len(), fit.class.ancestors().len(), fit.name())
        });
        fits
    }

    fn fit<'d>(&mut self, def: &'d Written<'a>, class: Class<'a>) -> Option<Fit<'d, 'a>> {
        self.candidates(def).iter().find(|candidate| candidate.class.id() == class.id())?.fit(def)
    }

    /// None if the session is interrupted, which the callers look at afterwards.
    fn candidates(&mut self, def: &Written) -> Rc<[Candidate<'a>]> {
        let parents: Vec<Value> =
            def.parents.iter().map(|call| self.session.name(call.name).unwrap_or_default()).collect();
        if let Some(known) = self.candidates.get(&parents) {
            return known.clone();
        }
        let mut found: Vec<Candidate> = Vec::new();
        for (class, run) in self.descents(&parents) {
            if self.session.check_interrupt().is_err() {
                return Rc::default();
            }
            let Some(start) = parents.windows(run.len()).position(|own| own == run) else { continue };
            let span: Range<usize> = start..start + run.len();
            let names: Vec<&str> = def.parents[span.clone()].iter().map(|call| call.name).collect();
            let shape = self.shapes.entry((class.signature.name, run));
            let shape: &Option<Rc<Shape>> =
                shape.or_insert_with(|| Shape::of(self.session, class, &names).map(Rc::new));
            found.extend(shape.clone().map(|shape| Candidate { class, parents: span, shape }));
        }
        self.candidates.entry(parents).or_insert(found.into()).clone()
    }

    /// The classes that derive from nothing but `parents`, each with those in the order in which it reaches them.
    fn descents(&self, parents: &[Value]) -> Vec<(Class<'a>, Vec<Value>)> {
        let mut runs: FxHashMap<Value, Vec<Value>> = parents.iter().map(|&parent| (parent, vec![parent])).collect();
        let (mut pending, mut found): (Vec<Value>, Vec<(Class, Vec<Value>)>) = (parents.to_vec(), Vec::new());
        while let Some(parent) = pending.pop() {
            for &class in self.children.get(&parent).into_iter().flatten() {
                let (name, own): (Value, &[Value]) = (class.signature.name, self.session.class_parents(class));
                if own.iter().rev().all(|parent| runs.contains_key(parent)) && !runs.contains_key(&name) {
                    let run: Vec<Value> =
                        own.iter().flat_map(|parent| &runs[parent]).take(parents.len() + 1).copied().collect();
                    runs.insert(name, run.clone());
                    pending.push(name);
                    found.push((class, run));
                }
            }
        }
        found
    }
}

impl<'a> Candidate<'a> {
    fn fit<'d>(&self, def: &'d Written<'a>) -> Option<Fit<'d, 'a>> {
        let Candidate { class, parents, shape } = self;
        let is_spelled = |(line, _): &(Line, _)| -> bool { def.lines.iter().any(|own| own.same_place(line)) };
        let mut declarations = shape.lines.iter().filter(|(line, _)| line.kind == LineKind::Declaration);
        if !declarations.all(is_spelled)
            || !(shape.lines.iter().any(is_spelled) || (parents.len() > 1 && shape.lines.is_empty()))
        {
            return None;
        }
        let mut fit: Fit = Fit { def, class: *class, parents: parents.clone(), args: Vec::new(), covered: Vec::new() };
        let mut fillings: Fillings = Fillings(vec![None; class.signature.params.len()]);
        fit.match_parents(shape, &mut fillings)?;
        fit.match_lines(shape, &mut fillings)?;
        fit.args = arguments(def.code.session, *class, &fillings)?;
        (fit.covered.len() + fit.parents.len() > 1).then_some(fit)
    }
}

impl<'d, 'a> Fit<'d, 'a> {
    fn name(&self) -> String {
        self.def.code.session.text(self.class.signature.name).into_owned()
    }

    fn match_parents(&self, shape: &Shape<'a>, fillings: &mut Fillings<'a>) -> Option<()> {
        for (call, (parent, patterns)) in self.def.parents[self.parents.clone()].iter().zip(&shape.parents) {
            for (index, (given, pattern)) in call.given(&parent.signature).into_iter().zip(patterns).enumerate() {
                let default = || -> Option<Code<'a>> {
                    default_of(call.code.session, *parent, index).filter(|code| code.reach() == Reach::Anywhere)
                };
                match (pattern, given) {
                    (Some(pattern), given) => fillings.fit(pattern, given.or_else(default)?)?,
                    (None, Some(given)) => Filling::Code(given).is(default()?).then_some(())?,
                    (None, None) => {}
                }
            }
        }
        Some(())
    }

    fn match_lines(&mut self, shape: &Shape<'a>, fillings: &mut Fillings<'a>) -> Option<()> {
        let def: &'d Written<'a> = self.def;
        let later: &[Call] = &def.parents[self.parents.end..];
        let in_class = |own: &Line| -> bool {
            shape.lines.iter().any(|(line, _)| line.same_place(own)) && def.inherited(later, own.field).is_none()
        };
        let leading: Vec<&Line> = def.leading(&def.outer_lets(), in_class);
        for (line, pattern) in &shape.lines {
            match leading.iter().find(|own| own.same_place(line)) {
                Some(own) if pattern.is_some() != own.value.is_some() => return None,
                Some(own) => {
                    pattern.iter().zip(own.value).try_for_each(|(pattern, value)| fillings.fit(pattern, value))?;
                    self.covered.push(own);
                }
                None => self.is_already_so(line, pattern.as_ref()?, fillings).then_some(())?,
            }
        }
        Some(())
    }

    /// Whether a `let` that the def lacks gives what the def's parents give anyway.
    fn is_already_so(&self, line: &Line, pattern: &Pattern, fillings: &mut Fillings<'a>) -> bool {
        let session: &Evaluation = self.def.code.session;
        let Some((field, inherited)) = self.def.inherited(&self.def.parents[..self.parents.end], line.field) else {
            return false;
        };
        let given: Option<Value> = match pattern[..] {
            [Word::Hole(hole)] => default_of(session, self.class, hole)
                .filter(|&default| fillings.fit(pattern, default).is_some())
                .map(|_| self.class.signature.params[hole].default),
            _ => session.class_field(self.class, field.name).map(|(_, val)| val.value),
        };
        line.kind == LineKind::Let
            && line.bits.is_empty()
            && given == Some(inherited)
            && session.val(inherited).is_concrete()
    }

    /// A class of another folder that only joins parents exists for its name, which may mean something to a back end.
    /// One under an `#ifdef` is not there in every configuration.
    fn is_harmless(&self, db: &td_eval::Database) -> bool {
        if !self
            .def
            .code
            .session
            .locate(self.class.signature.site)
            .is_some_and(|class| is_there_for(db, class, self.def.code.location()))
        {
            return false;
        }
        let home: Option<&Unit> = self.def.code.session.unit(self.class.signature.site.unit);
        !self.covered.is_empty()
            || home.is_some_and(|home| db.path(home.file).parent() == db.path(self.def.code.unit.file).parent())
    }

    /// The classes that must move up for the def to see this one. None if that is not safe.
    fn movers(&self, order: &Order, page: &Page) -> Option<Vec<&'a Unit>> {
        let (class, place): (td_eval::UnitId, &Unit) = (self.class.signature.site.unit, Order::anchor(self.def.code));
        if order.is_before(class, self.def.code.unit.id) {
            return Some(Vec::new());
        }
        let is_movable = |unit: &&Unit| -> bool {
            matches!(unit.statement.stmt.kind, StmtKind::Class(_))
                && unit.file == page.file
                && page.region(unit.offset) == page.region(place.offset)
        };
        order.movers(self.def.code.session, class, place).filter(|movers| movers.iter().all(is_movable))
    }

    /// Where the arguments only grow at the end, those that are there keep their layout.
    fn rewrite_parents(&self, page: &Page, edit: &mut Edit) {
        let (calls, name): (&[Call], String) = (&self.def.parents[self.parents.clone()], self.name());
        if let [only] = calls
            && let Some((_, last)) = only.args.last()
            && let Some((same, more)) = self.args.split_at_checked(only.args.len())
            && only.args.iter().zip(same).all(|(old, new)| old.0.is_none() && old.1.labelled() == new)
        {
            edit.replace(only.code.first().location(), name);
            return edit.insert(
                page.file,
                last.range().end(),
                more.iter().flat_map(|arg| [", ", arg]).collect::<String>(),
            );
        }
        let range: TextRange = calls[0].code.range().cover(calls[calls.len() - 1].code.range());
        let text: String = Call::spell(&name, &self.args);
        page.rescue(edit, range, &text, self.def.code.range().start());
        edit.replace(page.at(range), text);
    }
}

/// Without the defaults at the end.
fn arguments(session: &Evaluation, class: Class, Fillings(fillings): &Fillings) -> Option<Vec<String>> {
    let is_default = |index: usize| -> bool {
        !class.signature.params[index].required
            && default_of(session, class, index).is_some_and(|default| {
                fillings[index].as_ref().is_none_or(|filling| filling.is(default) && default.reach() == Reach::Anywhere)
            })
    };
    let count: usize = (0..fillings.len()).rfind(|&index| !is_default(index)).map_or(0, |last| last + 1);
    let text = |index: usize| -> Option<String> {
        let default = || -> Option<&str> {
            default_of(session, class, index).filter(|default| default.reach() == Reach::Anywhere).map(Code::text)
        };
        fillings[index].as_ref().map(Filling::labelled).or_else(default).map(str::to_owned)
    };
    (0..count).map(text).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::{Fixture, check, check_not_offered};

    const BASE: &str = r#"
        //- base.td
        class Op<int width, string print = "p"> { int W = width; string P = print; string Kind = ""; bit Signed = 0; }
        class Needs<int n> { int N = n; }
        //- main.td
        include "base.td"
"#;

    fn with_base(source: &str) -> String {
        BASE.to_owned() + source.trim_start_matches('\n')
    }

    #[test]
    fn drops_what_the_class_covers_and_keeps_comments() {
        let source = with_base(
            r#"
        class Imm<int w> : Op<w> { let Kind = "imm"; }
        def ‸A : Op<8> {
          let Kind = "imm"; // Why.
          let Signed = 1;
        }
        "#,
        );
        check(
            "Use class `Imm`",
            &source,
            expect![[r#"
                include "base.td"
                class Imm<int w> : Op<w> { let Kind = "imm"; }
                // Why.
                def A : Imm<8> {
                  let Signed = 1;
                }
            "#]],
        );
    }

    #[test]
    fn works_out_arguments_through_classes_and_pastes() {
        let source = with_base(
            r#"
        class Named<string name, int w> : Op<w> { let Kind = "OPERAND_" # name; }
        class Signed<int w, string name, bit s = true> : Named<name, w>, Needs<w> { let Signed = s; }
        def ‸A : Op</*width=*/8, "p">, Needs<8> { let Signed = 1; let Kind = "OPERAND_S8"; }
        "#,
        );
        check(
            "Use class `Signed`",
            &source,
            expect![[r#"
                include "base.td"
                class Named<string name, int w> : Op<w> { let Kind = "OPERAND_" # name; }
                class Signed<int w, string name, bit s = true> : Named<name, w>, Needs<w> { let Signed = s; }
                def A : Signed</*width=*/8, "S8">;
            "#]],
        );
    }

    #[test]
    fn does_every_def_and_moves_the_class_up() {
        let source = with_base(
            r#"

        // The first.
        def A : Op<1> { let Kind = "imm"; }

        // Immediates.
        class Imm<int w> : Op<w> { let Kind = "imm"; }

        multiclass M<int w> {
          def ‸i : Op<w> {
            let Kind = "imm";
          }
        }
        defm B : M<2>;
        "#,
        );
        check(
            "Use class `Imm` in all 2 defs of this file that spell it out",
            &source,
            expect![[r#"
            include "base.td"
            // Immediates.
            class Imm<int w> : Op<w> { let Kind = "imm"; }

            // The first.
            def A : Imm<1>;

            multiclass M<int w> {
              def i : Imm<w>;
            }
            defm B : M<2>;
        "#]],
        );
    }

    #[test]
    fn is_not_offered_where_a_field_would_change() {
        let class = r#"class Imm<int w> : Op<w> { let Kind = "imm"; let Signed = 1; }"#;
        for def in [
            r#"def ‸A : Op<8> { let Kind = "imm"; }"#,
            r#"def ‸A : Op<8, "q"> { let Kind = "imm"; let Signed = 1; }"#,
            r#"let Signed = 0 in def ‸A : Op<8> { let Kind = "imm"; let Signed = 1; }"#,
        ] {
            check_not_offered("Use class", &with_base(&format!("{class}\n{def}")));
        }
    }

    #[test]
    fn is_refused_where_a_table_would_gain_a_row() {
        let source = with_base(
            r#"
        class Imm<int w> : Op<w> { let Kind = "imm"; }
        def Table { string FilterClass = "Imm"; }
        def ‸A : Op<8> { let Kind = "imm"; }
        "#,
        );
        check(
            "Use class `Imm`",
            &source,
            expect!["refused: it would change the rows of `Table`, which are the defs of `Imm`"],
        );
    }

    #[test]
    fn is_refused_for_another_root() {
        let source = r#"
        //- a.td
        class Op { int X = 0; }
        class One : Op { let X = 1; }
        include "shared.td"
        //- b.td
        class Op { int X = 0; int Y = 0; }
        class One : Op { let X = 1; let Y = 5; }
        include "shared.td"
        //- shared.td
        def ‸A : Op { let X = 1; }
        "#;
        check("Use class `One`", source, expect!["refused: in the root b.td, it would change `Y` of A from 0 to 5"]);
    }

    #[test]
    fn lists_the_repetitions_of_a_file() {
        let mut fixture =
            Fixture::new("class C { int X = 0; }\nclass D : C { let X = 1; }\ndef A : C { let X = 1; }\ndef B : C;");
        let found = fixture.at_cursor(|a, file, _| a.session.run(a.db).and_then(|()| super::repetitions(a, &[file])));
        let shown: Vec<_> =
            found.iter().map(|each| (fixture.show(each.def), each.class.as_str(), each.lines)).collect();
        assert_eq!(shown, [("main.td:3: def «A» : C { let X = 1; }".to_owned(), "D", 1)]);
    }

    #[test]
    fn sees_a_directive_after_a_comment() {
        let source = "/* optional */ #ifndef X\nclass Imm<int w> : Op<w> { let Kind = \"imm\"; }\n#endif\ndef ‸A : Op<8> { let Kind = \"imm\"; }";
        check_not_offered("Use class", &with_base(source));
    }
}
