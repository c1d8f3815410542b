//! `let Size = 4 in def A { let Size = 2; }`
//!
//! A record's `let`s are those of its def and then of each defm outwards. Each of these statements
//! keeps its `let`s that have not yet won in any record, which after the first are hardly any.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::hir::{Assignment, ExprKind, LetMode, Member, Span, Stmt, StmtKind};
use td_eval::{Class, Evaluation, File, Interrupted, Link, Record, RecordKind, Site, Unit, Val};
use td_project::Level;
use td_syntax::SyntaxToken;

use super::scope::{bits_of, enclosing, is_library, spelled_elsewhere, target_of};
use super::{Finding, Findings, Lint, MOST_RELATED, Scope};
use crate::Analysis;
use crate::source::{members, one_line, statements_in};

pub(super) const LINT: Lint = Lint {
    code: "overridden-let",
    level: Level::Warning,
    summary: "a `let` whose value reaches no record, because another always wins",
    details: "A def's body beats the `let`s around it, an inner `let` beats an outer one, and the classes and `let`s of a \
              `defm` beat all that its multiclass sets. The related places are the winners. A class's default is not \
              reported, nor is a `let` that loses to the same value. A `let` in a multiclass that each `defm` overrides \
              may be meant as a default, and is only a hint.",
    example: "let Size = 4 in
def NOP : Instruction {
  let Size = 2;
}",
    check,
};

/// Something that sets fields.
enum Step<'a> {
    /// With its bits, unless those depend on a loop or an argument.
    Let(&'a Unit, &'a Assignment, Option<Vec<u32>>),
    Declaration(&'a Unit, Span, Option<Span>),
    /// A class after a defm's multiclasses, which sets all of its fields.
    Class(Site, Class<'a>),
}

/// A def, a defm or a class.
struct Maker<'a> {
    /// In the order in which they are carried out.
    steps: Vec<Step<'a>>,
    /// The places in `steps` of the `let`s that are asked about and have not won yet.
    open: Vec<usize>,
    has_records: bool,
}

/// A `let` that has lost somewhere.
struct Loser<'a> {
    unit: &'a Unit,
    item: &'a Assignment,
    winners: Vec<Site>,
    /// The multiclasses at whose uses it loses.
    templates: FxHashSet<&'a str>,
}

struct Search<'a> {
    session: &'a Evaluation,
    scope: &'a Scope,
    makers: Vec<Maker<'a>>,
    /// By the sites of statements, and of the links in them.
    places: FxHashMap<Site, usize>,
    won: FxHashSet<Site>,
    lost: FxHashMap<Site, Loser<'a>>,
}

fn check(a: &mut Analysis, scope: &Scope) -> Findings {
    let session: &Evaluation = a.session;
    let (places, won, lost) = Default::default();
    let mut search: Search = Search { session, scope, makers: Vec::new(), places, won, lost };
    search.records()?;
    search.statements_without_records()?;
    let losers = search.lost.iter().filter(|(site, _)| !search.won.contains(site)).map(|(_, loser)| loser);
    let mut findings: Vec<Finding> = Vec::new();
    for file in scope.files() {
        findings.extend(report(a, file, losers.clone().filter(|loser| loser.unit.file == file).collect())?);
    }
    Ok(findings)
}

/// What loses only at the uses of a multiclass may win at a use in another root.
fn report(a: &Analysis, file: File, losers: Vec<&Loser>) -> Findings {
    let mut shared: FxHashSet<&str> = losers.iter().flat_map(|loser| &loser.templates).copied().collect();
    if !is_library(a, file) {
        shared = spelled_elsewhere(a, file, &shared)?;
    }
    let describe = |Loser { unit, item, winners, templates }: &Loser| -> Finding {
        let [target, value]: [String; 2] =
            [target_of(item), item.value.span].map(|it| one_line(unit.statement.text(it), 40));
        let message: String = format!("`{target} = {value}` reaches no record, because `{target}` is always set again");
        let finding: Finding = Finding::new(unit.locate(target_of(item)), message);
        let finding: Finding =
            winners.iter().fold(finding, |it, &site| it.related(a.session.locate(site), "this wins"));
        if templates.is_empty() { finding } else { finding.minor() }
    };
    let is_certain =
        |loser: &&Loser| -> bool { loser.templates.is_disjoint(&shared) && !holds_a_conditional(a, loser) };
    Ok(losers.into_iter().filter(is_certain).map(describe).collect())
}

/// With other macros, such a statement has other records or other `let`s.
fn holds_a_conditional(a: &Analysis, loser: &Loser) -> bool {
    let token: Option<SyntaxToken> = a.token_at(loser.unit.file, loser.unit.locate(loser.item.span).range.start());
    let mut around = token.iter().flat_map(SyntaxToken::parent_ancestors);
    around
        .find(|node| node.kind().is_statement())
        .is_some_and(|node| td_syntax::preprocess::directives(&node.to_string()).next().is_some())
}

impl<'a> Search<'a> {
    fn records(&mut self) -> Result<(), Interrupted> {
        let mut chain: Vec<(usize, Site)> = Vec::new();
        for record in self.session.records().filter(|record| record.kind() != RecordKind::Instance) {
            self.session.check_interrupt()?;
            chain.clear();
            for link in record.origin().links().filter(|link| link.link != Link::Inherited) {
                let maker: usize = self.maker(link.site);
                self.makers[maker].has_records = true;
                chain.push((maker, link.site));
            }
            (0..chain.len()).for_each(|depth| self.judge(&chain[..=depth], Some(record)));
        }
        Ok(())
    }

    /// What is left standing in a class, or in a def that is never made, is there for later use.
    fn statements_without_records(&mut self) -> Result<(), Interrupted> {
        for unit in self.session.units() {
            self.session.check_interrupt()?;
            let mut around = std::iter::successors(Some(unit), |inner| self.session.unit(inner.outer?));
            if !around.any(|unit| self.scope.holds(unit.file)) {
                continue;
            }
            for stmt in statements_in(unit) {
                if matches!(stmt.kind, StmtKind::Class(_) | StmtKind::Def(_) | StmtKind::Defm(_)) {
                    let maker: usize = self.maker(unit.site(stmt.span));
                    if !self.makers[maker].has_records {
                        self.judge(&[(maker, unit.site(stmt.span))], None);
                    }
                }
            }
        }
        Ok(())
    }

    fn maker(&mut self, site: Site) -> usize {
        if let Some(&known) = self.places.get(&site) {
            return known;
        }
        let around: Vec<(&Unit, &Stmt)> = enclosing(self.session, site);
        let own: Site = around.last().map_or(site, |(unit, stmt)| unit.site(stmt.span));
        let place: usize = *self.places.entry(own).or_insert(self.makers.len());
        if place == self.makers.len() {
            let steps: Vec<Step> = steps(self.session, &around);
            let is_asked =
                |&step: &usize| -> bool { matches!(steps[step], Step::Let(unit, ..) if self.scope.holds(unit.file)) };
            self.makers.push(Maker { open: (0..steps.len()).filter(is_asked).collect(), steps, has_records: false });
        }
        self.places.insert(site, place);
        place
    }

    /// Settles the open `let`s of the last maker in `chain`, which runs from the outermost defm in.
    fn judge(&mut self, chain: &[(usize, Site)], record: Option<Record<'a>>) {
        let Some((&(own, _), outers)) = chain.split_last() else { return };
        let mut open: Vec<usize> = std::mem::take(&mut self.makers[own].open);
        open.retain(|&position| {
            let steps: &[Step<'a>] = &self.makers[own].steps;
            let Step::Let(unit, item, bits) = &steps[position] else { return false };
            let site: Site = unit.site(item.span);
            let Some(bits) = bits.as_ref().filter(|_| !self.won.contains(&site)) else { return false };
            let field: &str = unit.statement.word(target_of(item));
            let beats = |step: &Step<'a>| -> Option<(Site, Option<Site>)> { step.replaces(self.session, field, bits) };
            let near: Option<(Site, Option<Site>)> = steps[position + 1..].iter().rev().find_map(beats);
            let far = outers.iter().flat_map(|&(outer, _)| self.makers[outer].steps.iter().rev()).find_map(beats);
            let winner: Option<(Site, Option<Site>)> = far.or(near);
            let Some((winner, _)) = winner.filter(|&(_, value)| !agrees(self.session, unit, item, value, record))
            else {
                self.won.insert(site);
                return false;
            };
            let new = || -> Loser { Loser { unit, item, winners: Vec::new(), templates: FxHashSet::default() } };
            let loser: &mut Loser = self.lost.entry(site).or_insert_with(new);
            loser
                .winners
                .extend((loser.winners.len() < MOST_RELATED && !loser.winners.contains(&winner)).then_some(winner));
            let links = record.iter().filter(|_| near.is_none()).flat_map(|record| record.origin().links());
            let templates = links.filter(|link| link.link != Link::Def);
            loser.templates.extend(templates.map(|link| self.session.source(link.site)));
            true
        });
        self.makers[own].open = open;
    }
}

/// Whether the record ends up with the value of `item` all the same.
fn agrees(session: &Evaluation, unit: &Unit, item: &Assignment, winner: Option<Site>, record: Option<Record>) -> bool {
    let written: Site = unit.site(item.value.span);
    let evaluated = || -> Option<Val> { Some(session.val(session.facts(unit.id).value_at(written.span)?.value)) };
    let number = |site: Site| -> Option<i64> {
        match session.source(site) {
            "true" | "0b1" => Some(1),
            "false" | "0b0" => Some(0),
            text => text.parse().ok(),
        }
    };
    let is_final = |last: Val| -> bool {
        match item.value.kind {
            ExprKind::Int(own) | ExprKind::Binary(own) => last.as_int() == Some(own),
            _ => evaluated().is_some_and(|own| own.value == last.value) || last.to_string() == session.source(written),
        }
    };
    let is_same = |winner: Site| -> bool {
        let [own, other]: [String; 2] =
            [written, winner].map(|site| one_line(session.source(site), 400).replace(' ', ""));
        own == other || number(written).is_some_and(|own| Some(own) == number(winner))
    };
    let last: Option<Val> =
        record.filter(|_| item.bits.is_empty()).and_then(|it| it.get(unit.statement.word(target_of(item))));
    winner.is_some_and(is_same) || last.is_some_and(is_final)
}

fn steps<'a>(session: &'a Evaluation, around: &[(&'a Unit, &'a Stmt)]) -> Vec<Step<'a>> {
    let Some(&(unit, own)) = around.last() else { return Vec::new() };
    let set =
        |unit: &'a Unit, item: &'a Assignment| -> Step<'a> { Step::Let(unit, item, bits_of(session, unit, item)) };
    let mut steps: Vec<Step> = Vec::new();
    if let StmtKind::Defm(defm) = &own.kind {
        let names = defm.parents.iter().skip(1).map(|parent| parent.name());
        steps.extend(
            names.filter_map(|name| Some(Step::Class(unit.site(name), session.class(unit.statement.word(name))?))),
        );
    }
    for &(unit, stmt) in around {
        if let StmtKind::Let(items, _) = &stmt.kind {
            steps.extend(items.iter().map(|item| set(unit, item)));
        }
    }
    steps.extend(members(own).iter().filter_map(|member| match member {
        Member::Let(item) => Some(set(unit, item)),
        Member::Field(field) => Some(Step::Declaration(unit, field.name?, field.value.as_ref().map(|it| it.span))),
        _ => None,
    }));
    steps
}

impl Step<'_> {
    /// Its place and its value, if it leaves nothing of these bits of the field. No bits are all of it.
    fn replaces(&self, session: &Evaluation, field: &str, bits: &[u32]) -> Option<(Site, Option<Site>)> {
        match self {
            Step::Let(unit, item, own) => {
                let own: &[u32] = own.as_ref().filter(|_| unit.statement.word(target_of(item)) == field)?;
                let covers: bool =
                    own.is_empty() || (!bits.is_empty() && bits.iter().all(|bit| own.binary_search(bit).is_ok()));
                (covers && item.mode == LetMode::Replace)
                    .then(|| (unit.site(target_of(item)), Some(unit.site(item.value.span))))
            }
            Step::Declaration(unit, name, value) => {
                (unit.statement.word(*name) == field).then(|| (unit.site(*name), value.map(|value| unit.site(value))))
            }
            Step::Class(site, class) => session.class_field(*class, session.name(field)?).map(|_| (*site, None)),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::lints::testing::{check, check_silent};

    #[test]
    fn the_body_beats_an_outer_let() {
        check(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:2: let «Size» = 4 in
              warning: `Size = 4` reaches no record, because `Size` is always set again
              this wins: main.td:4: let «Size» = 2;
        "#]],
        );
    }

    #[test]
    fn inner_lets_later_lets_and_ranges() {
        check(
            &LINT,
            r#"
            class C { int A = 0; bits<4> B; }
            let A = 1 in {
              let A = 2 in def X : C;
              foreach i = [3, 4] in def Y#i : C { let A = i; }
            }
            class D : C { let B{1-0} = 1; let B{2-0} = 6; }
            "#,
            expect![[r#"
                main.td:3: let «A» = 1 in {
                  warning: `A = 1` reaches no record, because `A` is always set again
                  this wins: main.td:4: let «A» = 2 in def X : C;
                  this wins: main.td:5: foreach i = [3, 4] in def Y#i : C { let «A» = i; }
                main.td:7: class D : C { let «B{1-0}» = 1; let B{2-0} = 6; }
                  warning: `B{1-0} = 1` reaches no record, because `B{1-0}` is always set again
                  this wins: main.td:7: class D : C { let B{1-0} = 1; let «B{2-0}» = 6; }
            "#]],
        );
    }

    #[test]
    fn a_multiclass_that_every_defm_overrides() {
        check(
            &LINT,
            r#"
            class C { int A = 0; }
            class Five { int A = 5; }
            multiclass M { def x : C { let A = 1; } }
            let A = 2 in defm P : M;
            defm Q : M, Five;
            "#,
            expect![[r#"
                main.td:4: multiclass M { def x : C { let «A» = 1; } }
                  hint: `A = 1` reaches no record, because `A` is always set again
                  this wins: main.td:5: let «A» = 2 in defm P : M;
                  this wins: main.td:6: defm Q : M, «Five»;
            "#]],
        );
    }

    #[test]
    fn defaults_equal_values_and_one_winner_are_fine() {
        check_silent(
            &LINT,
            r#"
            class C { int A = 0; bit B = 0; bits<4> W; }
            class Default : C { let A = 1; let W = 0; let W{3-2} = 1; let W{1-0} = 1; }
            def X : Default { let A = 2; }
            let B = true in def Y : C { let B = 1; }
            let A = 1 in { def Z : C { let A = 2; } def Kept : C; }
            let A = 1 in { def V : C { let A = 2; } multiclass Later { def x : C; } }
            "#,
        );
    }

    #[test]
    fn another_root_may_keep_it() {
        check_silent(
            &LINT,
            r#"
            include "shared.td"
            let A = 2 in defm P : M;
            //- other.td
            include "shared.td"
            defm Q : M;
            //- shared.td
            ‸class C { int A = 0; }
            multiclass M { def x : C { let A = 1; } }
            "#,
        );
    }

    #[test]
    fn a_let_that_another_macro_may_give_records_is_left_alone() {
        let source =
            "class B { int x = 0; }\nlet x = 2 in {\ndef p : B { let x = 3; }\n#ifdef FOO\ndef q : B;\n#endif\n}";
        check_silent(&LINT, source);
    }
}
