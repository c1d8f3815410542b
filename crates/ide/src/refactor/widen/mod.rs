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
mod flows;
mod proof;
mod ranges;

use td_eval::facts::Target;
use td_eval::{Diagnostic, Evaluation};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::Code;
use super::proof::{Change, Of};
use crate::explore::some_of;
use flows::{Flow, Sink};
use ranges::Layouts;

/// The fields and arguments that pass a value on to each other, and so must have one width.
struct Widening<'a> {
    session: &'a Evaluation,
    old: u32,
    new: u32,
    variables: Vec<Target>,
    ranges: Vec<Code<'a>>,
    /// The values that take the new width.
    widened: Vec<Code<'a>>,
    edit: Edit,
}

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    actions.extend(request.errors(&["does-not-fit"]).filter_map(|error| action(request, error)));
    Some(())
}

fn action(request: &Request, error: &Diagnostic) -> Option<Action> {
    let session: &Evaluation = request.session;
    let td_eval::DiagnosticKind::DoesNotFit { number, ref name, width: old } = error.kind else { return None };
    let value = request.code_at(error.location)?;
    let start: Flow =
        flows::in_statement(session, value.unit).into_iter().find(|flow| flow.value.span == value.span)?;
    let new = td_eval::bits_needed(number);
    let mut widening: Widening = Widening {
        session,
        old,
        new,
        variables: Vec::new(),
        ranges: Vec::new(),
        widened: Vec::new(),
        edit: Edit::default(),
    };
    widening.spread(start.sink);
    let title: String = format!("Widen `{}` to {new} bits", name);
    Some(match widening.plan(request) {
        Ok((plan, stale)) if stale.is_empty() => Action::new(title, plan.removing(error)),
        Ok((plan, stale)) => {
            let names: Vec<&str> = stale.iter().map(|each| each.name.as_str()).collect();
            let title: String = format!("{title} (C++ must follow: {})", some_of(&names, 2));
            Action::new(title, plan.removing(error).noting(Some(constants::note(&stale))))
        }
        Err(reason) => Action::withheld(title, reason),
    })
}

impl<'a> Widening<'a> {
    fn spread(&mut self, start: Sink<'a>) {
        self.add(start);
        let (mut next, mut fed): (usize, Vec<Code>) = (0, Vec::new());
        while let Some(&variable) = self.variables.get(next) {
            for flow in flows::touching(self.session, variable) {
                if flow.source(self.old) == Some(variable) {
                    self.add(flow.sink);
                } else if flow.sink.is(variable) && flow.source(self.old).is_some() {
                    self.variables.extend(flow.source(self.old).filter(|source| !self.variables.contains(source)));
                } else if !flow.sink.is(variable) {
                    continue;
                }
                fed.push(flow.value);
            }
            next += 1;
        }
        fed.sort_by_key(|value| value.unit.site(value.span));
        fed.dedup_by_key(|value| value.location());
        for &value in &fed {
            self.pad(value);
        }
        self.widened = fed;
    }

    /// An `int`, or `bits` of another width, takes the wider value as it is.
    fn add(&mut self, sink: Sink<'a>) {
        match sink {
            Sink::Variable(target)
                if flows::width_of(self.session, target) == Some(self.old) && !self.variables.contains(&target) =>
            {
                self.variables.push(target)
            }
            Sink::Range(item) if self.ranges.iter().all(|known| known.location() != item.location()) => {
                self.ranges.push(item)
            }
            _ => {}
        }
    }

    /// Brings a value that has the old width written into it to the new one.
    fn pad(&mut self, value: Code) -> Option<()> {
        let (zeros, text): (usize, &str) = ((self.new - self.old) as usize, value.text());
        let padded: String = match (flows::variable_in(value, self.old), text.strip_prefix("0b")) {
            (Some((_, name)), _) if name.span == value.span => return None,
            (Some((_, name)), _) => name.text().to_owned(),
            (None, Some(digits)) if digits.len() == self.old as usize => format!("0b{}{digits}", "0".repeat(zeros)),
            (None, _) if text.starts_with('{') && text.ends_with('}') => {
                format!("{{{}{}", "0, ".repeat(zeros), text[1..].trim_start())
            }
            (None, _) if flows::width_of_value(value) == Some(self.old) && self.old > 1 => {
                format!("{{{}{text}}}", "0, ".repeat(zeros))
            }
            (None, _) => return None,
        };
        self.edit.replace(value.location(), padded);
        Some(())
    }

    fn plan(mut self, request: &Request) -> Result<(Plan, Vec<constants::Stale>), String> {
        let mut names: Vec<String> = Vec::new();
        for &variable in &self.variables {
            let is_left = |slice: &Code| self.widened.iter().all(|value| value.location() != slice.location());
            if let Some(slice) = flows::slices_with_bit(self.session, variable, self.old - 1).into_iter().find(is_left)
            {
                let place = crate::doc::place_label(request.a.db, slice.location());
                return Err(format!(
                    "`{}` at {place} takes the bits in parts, and the new ones would land nowhere; widen it by hand",
                    slice.text()
                ));
            }
            for (ty, name) in flows::declarations(self.session, variable) {
                self.edit.replace(ty.location(), format!("bits<{}>", self.new));
                names.push(name.text().to_owned());
            }
        }
        let layouts: Layouts = Layouts::widened(self.session, &self.ranges, self.new)?;
        layouts.rewrite(&mut self.edit);
        let stale: Vec<constants::Stale> = constants::stale(request.a, &layouts);
        let moves = layouts.moves(request.a.db);
        let words = moves.words.clone();
        let numbers: Vec<String> = names.clone();
        let intent = move |of: Of, change: Change| -> bool {
            let Change::Value(change) = change else { return false };
            let was_spoilt: bool =
                change.old.as_ref().is_some_and(|old| old.contains("<error>") || old.contains("!cast<bit"));
            of == Of::Classes || was_spoilt || names.contains(&change.field) || words.contains(&change.field)
        };
        let check = move |old: &crate::Analysis, new: &Evaluation| {
            proof::keeps_bits(old.db, old.session, new, &numbers, &moves)
        };
        Ok((Plan::new(self.edit, intent).checked(check), stale))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::check;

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
            expect!["withheld: `Inst` is full: it has 4 bits, and `Inst{3-2}` would become `Inst{4-3}`"],
        );
    }

    #[test]
    fn widens_a_bit_and_a_field() {
        let source =
            "class I { bit Mode = 0; bits<4> W = 0; let W{0} = Mode; let W{1} = 1; }\ndef A : I { let Mode = ‸2; }";
        check(
            "Widen `Mode` to 2 bits",
            source,
            expect![[r#"
            class I { bits<2> Mode = 0; bits<4> W = 0; let W{1-0} = Mode; let W{2} = 1; }
            def A : I { let Mode = 2; }"#]],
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
            The C++ now disagrees: DomainMask must become 7 << 1 (Flags.h:1); IsCall must become 1 << 4 (Flags.h:1)."#]],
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
}
