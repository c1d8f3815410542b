//! Widen: makes room for a value that does not fit. It widens the argument, the fields and each
//! range that the value fills, and moves the ranges above them up.
//!
//! ```text
//! class Domain<bits<3> v> { bits<3> Value = v; }   =>   class Domain<bits<4> v> { bits<4> Value = v; }
//! def MVE : Domain<8>;
//! let TSFlags{17-15} = D.Value;                         let TSFlags{18-15} = D.Value;
//! let TSFlags{18} = setsFlags;                          let TSFlags{19} = setsFlags;
//! ```

mod constants;
mod proof;
mod ranges;

use td_diff::Change;
use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_eval::{
    AssignedBits, BitRange, Diagnostic, DiagnosticKind, Location, Op, Snapshot, Val, View,
    WrittenRange,
};
use td_sema::flow::{self, Sink};
use td_sema::usages::statements_naming;
use td_sema::words::some_of;
use td_sema::{Code, Edit, Expression, Member, OrderedMap, OrderedSet, Statement};

use super::Action;
use crate::Plan;
use crate::request::Request;
use ranges::Layouts;

/// How many of the constants that must follow the title names.
const CONSTANTS_IN_TITLE: usize = 2;

/// The fields and arguments that pass a value on to each other, and so must have one width.
struct Widening<'a> {
    snapshot: &'a Snapshot,
    old: u32,
    new: u32,
    variables: OrderedSet<Target>,
    /// The `let`s of the ranges that they fill.
    ranges: OrderedMap<Location, Member<'a>>,
    /// The values that take the new width.
    values: OrderedMap<Location, Expression<'a>>,
}

pub(super) fn offer(request: &Request) -> Vec<Action> {
    request
        .errors
        .iter()
        .filter_map(|error| action(request, error))
        .collect()
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let DiagnosticKind::DoesNotFit {
        number,
        ref name,
        width,
    } = error.kind
    else {
        return None;
    };
    let value = Code::inside(request.eval, error.location)?;
    let start = flow::in_statement(value.statement())
        .into_iter()
        .find(|flow| flow.value.code == value)?;
    let mut widening = Widening {
        snapshot: &request.analysis.snapshot,
        old: width,
        new: td_eval::bits_needed(number),
        variables: OrderedSet::default(),
        ranges: OrderedMap::default(),
        values: OrderedMap::default(),
    };
    widening.spread(start.sink);
    let mut title = format!("Widen `{name}` to {} bits", widening.new);
    let plan = widening.plan(request).map(|(mut plan, stale)| {
        if !stale.is_empty() {
            title += &format!(
                " (C++ must follow: {})",
                some_of(&Vec::from_iter(stale.keys()), CONSTANTS_IN_TITLE)
            );
            plan.note = Some(constants::note(&stale));
        }
        plan.removing(error)
    });
    Some(Action { title, plan })
}

fn width_of(snapshot: &Snapshot, variable: Target) -> Option<u32> {
    snapshot.width_of(flow::type_of(snapshot, variable)?)
}

impl<'a> Widening<'a> {
    fn spread(&mut self, start: Sink<'a>) {
        self.add(start);
        let mut next = 0;
        while let Some(&variable) = self.variables.get_index(next) {
            for flow in flow::near(self.snapshot, variable) {
                let source = self.whole_variable(flow.value).map(|(source, _)| source);
                if source == Some(variable) {
                    self.add(flow.sink);
                } else if flow.sink.is(variable) {
                    self.variables.extend(source);
                } else {
                    continue;
                }
                self.values.insert(flow.value.code.location(), flow.value);
            }
            next += 1;
        }
    }

    fn add(&mut self, sink: Sink<'a>) {
        match sink {
            Sink::Variable(target) => {
                // An `int`, or `bits` of another width, takes the wider value as it is.
                if width_of(self.snapshot, target) == Some(self.old) {
                    self.variables.insert(target);
                }
            }
            Sink::Bits(item) => {
                // A wider range is an error of its own, and would be cut down.
                if item
                    .bits
                    .range()
                    .is_none_or(|range| range.bits.width <= self.new)
                {
                    self.ranges.insert(item.code.location(), item);
                }
            }
        }
    }

    /// The `v` or `r.v` of the old width that a value is, also where a slice takes all its bits.
    fn whole_variable(&self, value: Expression<'a>) -> Option<(Target, Expression<'a>)> {
        let all = WrittenRange {
            bits: BitRange {
                low: 0,
                width: self.old,
            },
            ascends: false,
        };
        let name = match value.as_bit_slice() {
            Some((name, bits)) if bits.range() == Some(all) => name,
            _ => value,
        };
        let target = name.variable()?;
        (width_of(self.snapshot, target) == Some(self.old)).then_some((target, name))
    }

    /// The new text of a value that has the old width written into it.
    fn padded(&self, value: Expression<'a>) -> Option<String> {
        if let Some((_, name)) = self.whole_variable(value) {
            return (name.code != value.code).then(|| name.code.text().to_owned());
        }
        let zeros = (self.new - self.old) as usize;
        let text = value.code.text();
        let has_old_width = || {
            value
                .value()
                .and_then(|val| self.snapshot.width_of(val.ty()))
                == Some(self.old)
        };
        match value.syntax.kind {
            ExprKind::Binary(_) if text.len() - 2 == self.old as usize => {
                Some(format!("0b{}{}", "0".repeat(zeros), &text[2..]))
            }
            ExprKind::Bits(_) => Some(format!(
                "{{{}{}",
                "0, ".repeat(zeros),
                text[1..].trim_start()
            )),
            _ if self.old > 1 && has_old_width() => {
                Some(format!("{{{}{text}}}", "0, ".repeat(zeros)))
            }
            _ => None,
        }
    }

    /// A slice that takes the variable's highest bit, and is not widened with it.
    fn partial_slice(&self, variable: Target) -> Option<Expression<'a>> {
        let statements = statements_naming(self.snapshot, variable)
            .into_iter()
            .flat_map(Statement::descendants);
        let highest = AssignedBits::Known(vec![self.old - 1]);
        statements
            .flat_map(Statement::expressions)
            .flat_map(Expression::descendants)
            .find(|slice| {
                slice.as_bit_slice().is_some_and(|(name, bits)| {
                    name.variable() == Some(variable) && bits.overlaps(&highest)
                }) && !self.values.contains_key(&slice.code.location())
            })
    }

    fn plan(&self, request: &Request) -> Result<(Plan, constants::Stale), String> {
        let mut edit = Edit::default();
        for (&place, &value) in &self.values {
            if let Some(text) = self.padded(value) {
                edit.replace(place, text);
            }
        }
        let mut names = Vec::new();
        for &variable in &self.variables {
            if let Some(slice) = self.partial_slice(variable) {
                return Err(format!(
                    "`{}` at {} takes the bits in parts, and the new ones would land nowhere; widen it by hand",
                    slice.code.text(),
                    request.analysis.label(slice.code)
                ));
            }
            for (_, member) in flow::assignments_to(self.snapshot, variable) {
                if let Some(ty) = member.ty {
                    edit.replace(ty.location(), format!("bits<{}>", self.new));
                    names.push(member.field().to_owned());
                }
            }
        }
        let layouts = Layouts::widened(
            self.snapshot,
            &Vec::from_iter(self.ranges.values()),
            self.new,
        )?;
        layouts.rewrite(&mut edit);
        let moves = layouts.moves();
        let changing: Vec<_> = names.iter().chain(&moves.words).cloned().collect();
        let intent = move |change: Change| {
            let Change::Field(field) = change else {
                return false;
            };
            change.is_of_class()
                || changing.iter().any(|name| *name == field.name())
                || field.old.is_some_and(|(_, old)| is_spoilt(old))
        };
        let plan = Plan::new(edit, intent).checked(move |before, after, _| {
            proof::keeps_bits(&before.snapshot, after, &names, &moves)
        });
        Ok((plan, constants::stale(request.analysis, &layouts)))
    }
}

/// Whether a value holds what a number that did not fit has left: an error, or a conversion to bits that waits.
fn is_spoilt(val: Val) -> bool {
    val.descendants().any(|part| match part.view() {
        View::Failed => true,
        View::Operation(Op::Cast, _) => val.eval().width_of(part.ty()).is_some(),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

    #[test]
    fn widens_the_whole_path_and_moves_ranges_as_far_as_a_gap() {
        let source = r#"
        class Domain<bits<2> val> { bits<2> Value = val; }
        class Alias<bits<2> v> : Domain<v>;
        def Int : Domain<0b01>;
        def Vec : Alias<{1, 0}>;
        def Mve : Domain<‸4>;
        class Inst<Domain d> {
          bits<12> Flags = 0;
          bits<2> Bits = d.Value;
          let Flags{0} = 1;
          let Flags{2-1} = Bits{1-0};
          let Flags{3} = 1;
          let Flags{11...10} = 3;
        }
        class Load<Domain d> : Inst<d> { let Flags{5...4} = 2; }
        def A : Load<Vec>;
        def B : Inst<Mve>;
        "#;
        check(
            "Widen `val` to 3 bits",
            source,
            expect![[r#"
            class Domain<bits<3> val> { bits<3> Value = val; }
            class Alias<bits<3> v> : Domain<v>;
            def Int : Domain<0b001>;
            def Vec : Alias<{0, 1, 0}>;
            def Mve : Domain<4>;
            class Inst<Domain d> {
              bits<12> Flags = 0;
              bits<3> Bits = d.Value;
              let Flags{0} = 1;
              let Flags{3-1} = Bits;
              let Flags{4} = 1;
              let Flags{11...10} = 3;
            }
            class Load<Domain d> : Inst<d> { let Flags{6...5} = 2; }
            def A : Load<Vec>;
            def B : Inst<Mve>;
        "#]],
        );
    }

    #[test]
    fn says_that_the_word_is_full() {
        let source = "class I<bits<2> op> { bits<4> Inst; let Inst{1-0} = op; let Inst{3-2} = 0; }\ndef A : I<‸5>;";
        check(
            "Widen `op` to 3 bits",
            source,
            expect![
                "withheld: `Inst` is full: it has 4 bits, and `Inst{3-2}` would become `Inst{4-3}`"
            ],
        );
    }

    #[test]
    fn widens_a_bit_and_a_field() {
        let source = "class I { bit Mode = 0; bits<4> W = 0; let W{0} = Mode; let W{1} = 1; }\ndef A : I { let Mode = ‸2; }";
        check(
            "Widen `Mode` to 2 bits",
            source,
            expect![[r#"
            class I { bits<2> Mode = 0; bits<4> W = 0; let W{1-0} = Mode; let W{2} = 1; }
            def A : I { let Mode = 2; }"#]],
        );
    }

    #[test]
    fn leaves_a_range_that_is_too_wide_already() {
        check(
            "Widen `op` to 4 bits",
            "class I<bits<3> op> { bits<8> W = 0; let W{7-0} = op; bits<3> X = op; }\ndef A : I<0>;\ndef B : I<‸8>;",
            expect![[r#"
            class I<bits<4> op> { bits<8> W = 0; let W{7-0} = op; bits<4> X = op; }
            def A : I<0>;
            def B : I<8>;"#]],
        );
    }

    #[test]
    fn names_the_constants_that_must_follow() {
        let source = r#"
        //- main.td
        class Domain<bits<2> val> { bits<2> Value = val; }
        def Mve : Domain<‸4>;
        class Inst<Domain D, bit isCall> {
          bits<64> TSFlags = 0;
          let TSFlags{2-1} = D.Value;
          let TSFlags{3} = isCall;
        }
        //- Flags.h
        enum { DomainShift = 1, DomainMask = 3 << DomainShift, IsCall = 1 << 3 };
        "#;
        check(
            "Widen `val` to 3 bits (C++ must follow: DomainMask, IsCall)",
            source,
            expect![[r#"
                class Domain<bits<3> val> { bits<3> Value = val; }
                def Mve : Domain<4>;
                class Inst<Domain D, bit isCall> {
                  bits<64> TSFlags = 0;
                  let TSFlags{3-1} = D.Value;
                  let TSFlags{4} = isCall;
                }
                The C++ now disagrees in 2 constants:
                DomainMask must become 7 << 1 (Flags.h:1)
                IsCall must become 1 << 4 (Flags.h:1)"#]],
        );
    }

    #[test]
    fn spares_a_range_that_is_written_another_way() {
        let source = |range: &str| {
            format!(
                "defvar Hi = 4; defvar Lo = 3;\nclass I<bits<3> f> {{ bits<8> W = 0; let W{{{range}}} = 0; let W{{2-0}} = f; }}\ndef A : I<0>;\ndef B : I<‸8>;"
            )
        };
        check(
            "Widen `f` to 4 bits",
            &source("3-4"),
            expect![[r#"
            defvar Hi = 4; defvar Lo = 3;
            class I<bits<4> f> { bits<8> W = 0; let W{4-5} = 0; let W{3-0} = f; }
            def A : I<0>;
            def B : I<8>;"#]],
        );
        check(
            "Widen `f` to 4 bits",
            &source("Hi...Lo"),
            expect!["refused: `W{2-0}` would overwrite `W{4-3}` in A; move that range first"],
        );
        check(
            "Widen `f` to 4 bits",
            "class I<bits<3> f> { bits<8> W = 8; let W{2-0} = f; }\ndef A : I<0>;\ndef B : I<‸8>;",
            expect!["refused: it would overwrite `W{3}` of A, which is set with the whole of `W`"],
        );
    }

    #[test]
    fn is_withheld_where_slices_would_lose_the_new_bit() {
        check(
            "Widen `f` to 4 bits",
            "
            class I<bits<3> f> {
              bits<8> Flags = 0;
              bits<3> Form = f;
              let Flags{1-0} = Form{1-0};
              let Flags{5} = Form{2};
            }
            def B : I<‸8>;
            ",
            expect![
                "withheld: `Form{2}` at main.td:5 takes the bits in parts, and the new ones would land nowhere; widen it by hand"
            ],
        );
    }

    #[test]
    fn a_def_without_a_name_is_held_to_its_bits_too() {
        let source = r#"
        class Inst<bits<2> op, bits<8> rest> { bits<8> Word = rest; let Word{1-0} = op; }
        def A : Inst<‸4, 0>;
        def : Inst<1, 4>;
        "#;
        check(
            "Widen `op` to 3 bits",
            source,
            expect![
                "refused: it would overwrite `Word{2}` of Inst<1, 4>, which is set with the whole of `Word`"
            ],
        );
    }
}
