//! `let Size = 4 in def A { let Size = 2; }`
//!
//! A record's `let`s are those of its def and then of each defm outwards. Each of these statements
//! keeps its `let`s that have not yet won in any record, which after the first are hardly any.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::hir::StmtKind;
use td_eval::{AssignedBits, Evaluation, File, Link, Record, Site};
use td_project::Level;
use td_sema::usages::spelled_elsewhere;
use td_sema::{Analysis, Call, Code, Expression, Member, OrderedMap, OrderedSet, Statement};
use td_syntax::SyntaxToken;

use crate::finding::{LONGEST_QUOTE, MOST_RELATED};
use crate::scope::is_library;
use crate::{Finding, Lint, LintScope, Stage};

pub(crate) const LINT: Lint = Lint {
    code: "overridden-let",
    level: Level::Warning,
    stage: Stage::Advice,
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
enum FieldSetter<'a> {
    Member(Member<'a>),
    /// A class after a defm's multiclasses, which sets all of its fields.
    Class(Call<'a>),
}

/// What sets the fields of a def, a defm or a class.
struct Steps<'a> {
    /// In the order in which they are carried out.
    all: Vec<FieldSetter<'a>>,
    /// The positions of the `let`s that are asked about and have not won yet.
    open: Vec<usize>,
    has_records: bool,
}

/// A `let` that has lost somewhere.
struct Loser<'a> {
    item: Member<'a>,
    winners: OrderedSet<Site>,
    /// The multiclasses at whose uses it loses.
    templates: FxHashSet<&'a str>,
}

struct LetSearch<'a> {
    eval: &'a Evaluation,
    scope: &'a LintScope,
    statements: Vec<Steps<'a>>,
    /// Indices of `statements`, by the sites of statements and of the links in them.
    index_of: FxHashMap<Site, usize>,
    won: FxHashSet<Site>,
    lost: OrderedMap<Site, Loser<'a>>,
}

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let mut search = LetSearch {
        eval: &analysis.snapshot,
        scope,
        statements: Vec::new(),
        index_of: FxHashMap::default(),
        won: FxHashSet::default(),
        lost: OrderedMap::default(),
    };
    search.records();
    search.statements_without_records();
    let mut by_file = OrderedMap::<File, Vec<&Loser>>::default();
    for (site, loser) in &search.lost {
        if !search.won.contains(site) {
            by_file
                .entry(loser.item.code.unit.file)
                .or_default()
                .push(loser);
        }
    }
    by_file
        .into_iter()
        .flat_map(|(file, losers)| report(analysis, file, &losers))
        .collect()
}

/// The findings for the losers that are certain. What loses only at the uses of a multiclass may
/// win at a use in another root.
fn report(analysis: &Analysis, file: File, losers: &[&Loser]) -> Vec<Finding> {
    let mut shared = losers
        .iter()
        .flat_map(|loser| &loser.templates)
        .copied()
        .collect();
    if !is_library(analysis, file) {
        shared = spelled_elsewhere(analysis, file, &shared);
    }
    let mut findings = Vec::new();
    for Loser {
        item,
        winners,
        templates,
    } in losers
    {
        if !templates.is_disjoint(&shared) || holds_a_directive(analysis, item.code) {
            continue;
        }
        let target = item.destination().one_line(LONGEST_QUOTE);
        let value = item
            .value
            .map(|value| value.code.one_line(LONGEST_QUOTE))
            .unwrap_or_default();
        let message = format!(
            "`{target} = {value}` reaches no record, because `{target}` is always set again"
        );
        let mut finding = Finding::new(item.destination().location(), message);
        for &winner in winners {
            finding.relate(analysis.snapshot.locate(winner), "this wins");
        }
        if !templates.is_empty() {
            finding.make_minor();
        }
        findings.push(finding);
    }
    findings
}

/// Whether the statement around some code has a directive in it. With other macros, it then has
/// other records or other `let`s.
fn holds_a_directive(analysis: &Analysis, code: Code) -> bool {
    let token = td_sema::token_at(&analysis.tree(code.unit.file), code.range().start());
    let statement = token
        .iter()
        .flat_map(SyntaxToken::parent_ancestors)
        .find(|node| node.kind().is_statement());
    let text = analysis.db.borrow_text(code.unit.file).as_str();
    statement.is_some_and(|node| td_syntax::preprocess::has_directive(&text[node.text_range()]))
}

impl<'a> LetSearch<'a> {
    fn records(&mut self) {
        let mut chain = Vec::new();
        for record in self.eval.defs() {
            td_eval::checkpoint();
            chain.clear();
            for link in record
                .origin()
                .links()
                .filter(|link| link.link != Link::Inherited)
            {
                let index = self.statement_at(link.site);
                self.statements[index].has_records = true;
                self.judge(index, &chain, Some(record));
                chain.push(index);
            }
        }
    }

    /// Judges classes, and defs that are never made. What is left standing in those is there for later use.
    fn statements_without_records(&mut self) {
        for unit in self.eval.units() {
            td_eval::checkpoint();
            if !self
                .eval
                .outers(unit)
                .chain([unit])
                .any(|unit| self.scope.holds(unit.file))
            {
                continue;
            }
            for statement in Statement::of(self.eval, unit).descendants() {
                if statement.is_class() || statement.syntax.as_def().is_some() {
                    let index = self.statement_at(statement.code.site());
                    if !self.statements[index].has_records {
                        self.judge(index, &[], None);
                    }
                }
            }
        }
    }

    /// The index of the steps of the statement around a site.
    fn statement_at(&mut self, site: Site) -> usize {
        if let Some(&known) = self.index_of.get(&site) {
            return known;
        }
        let statement = Statement::around(self.eval, site);
        let own_site = statement.map_or(site, |statement| statement.code.site());
        let index = *self
            .index_of
            .entry(own_site)
            .or_insert(self.statements.len());
        if index == self.statements.len() {
            let all = statement.map(steps).unwrap_or_default();
            let is_asked = |&position: &usize| match &all[position] {
                FieldSetter::Member(item) => {
                    item.is_let()
                        && item.bits != AssignedBits::Unknown
                        && self.scope.holds(item.code.unit.file)
                }
                FieldSetter::Class(_) => false,
            };
            let open = (0..all.len()).filter(is_asked).collect();
            self.statements.push(Steps {
                all,
                open,
                has_records: false,
            });
        }
        self.index_of.insert(site, index);
        index
    }

    /// Settles the open `let`s of a statement that lies in these defms, the outermost first.
    fn judge(&mut self, own: usize, outers: &[usize], record: Option<Record<'a>>) {
        for position in std::mem::take(&mut self.statements[own].open) {
            if self.loses(own, position, outers, record) {
                self.statements[own].open.push(position);
            }
        }
    }

    /// Notes whether one `let` wins or loses here. Once it has won anywhere, it is settled.
    fn loses(
        &mut self,
        own: usize,
        position: usize,
        outers: &[usize],
        record: Option<Record<'a>>,
    ) -> bool {
        let steps = &self.statements[own].all;
        let FieldSetter::Member(item) = &steps[position] else {
            return false;
        };
        let site = item.code.site();
        if self.won.contains(&site) {
            return false;
        }
        let near = steps[position + 1..]
            .iter()
            .rfind(|step| step.replaces(item));
        let far = outers
            .iter()
            .flat_map(|&outer| self.statements[outer].all.iter().rev())
            .find(|step| step.replaces(item));
        let Some(winner) = far.or(near).filter(|winner| !agrees(item, winner, record)) else {
            self.won.insert(site);
            return false;
        };
        let new = || Loser {
            item: item.clone(),
            winners: OrderedSet::default(),
            templates: FxHashSet::default(),
        };
        let loser = self.lost.entry(site).or_insert_with(new);
        if loser.winners.len() < MOST_RELATED {
            loser.winners.insert(winner.name().site());
        }
        if let (None, Some(record)) = (near, record) {
            for link in record
                .origin()
                .links()
                .filter(|link| link.link != Link::Def)
            {
                loser.templates.insert(self.eval.source(link.site));
            }
        }
        true
    }
}

/// Whether the record ends up with the value of `item` all the same.
fn agrees(item: &Member, winner: &FieldSetter, record: Option<Record>) -> bool {
    let Some(own) = item.value else { return true };
    let is_same = |other: Expression| {
        own.code.reads_like(other.code)
            || own.number().is_some_and(|own| Some(own) == other.number())
    };
    if matches!(winner, FieldSetter::Member(winner) if winner.value.is_some_and(is_same)) {
        return true;
    }
    let Some(last) = record.and_then(|record| record.get(item.field())) else {
        return false;
    };
    item.bits == AssignedBits::Whole
        && (own.number().is_some_and(|own| Some(own) == last.as_int())
            || own.value().is_some_and(|own| own.value == last.value)
            || last.to_string() == own.code.text())
}

fn steps(statement: Statement<'_>) -> Vec<FieldSetter<'_>> {
    let eval = statement.code.eval;
    let mut steps = Vec::new();
    if matches!(statement.syntax.kind, StmtKind::Defm(_)) {
        steps.extend(
            statement
                .parents()
                .filter(|parent| parent.class().is_some())
                .map(FieldSetter::Class),
        );
    }
    let setters = eval.setters(statement.code.site());
    steps.extend(
        setters
            .into_iter()
            .filter_map(|setter| Member::of_setter(eval, setter))
            .map(FieldSetter::Member),
    );
    steps
}

impl<'a> FieldSetter<'a> {
    /// Whether it leaves nothing of what `earlier` has set.
    fn replaces(&self, earlier: &Member) -> bool {
        match self {
            FieldSetter::Member(member) => member.replaces(earlier),
            FieldSetter::Class(call) => {
                let field = call.code.eval.name(earlier.field());
                call.class()
                    .zip(field)
                    .is_some_and(|(class, field)| class.field(field).is_some())
            }
        }
    }

    fn name(&self) -> Code<'a> {
        match self {
            FieldSetter::Member(member) => member.destination(),
            FieldSetter::Class(call) => call.name(),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check, check_silent};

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
        let source = "class B { int x = 0; }\nlet x = 2 in {\ndef p : B { let x = 3; }\n#ifdef FOO\ndef q : B;\n#endif\n}";
        check_silent(&LINT, source);
    }

    #[test]
    fn a_multiclass_is_not_the_class_of_its_name() {
        let source =
            "class M { int A = 0; }\nmulticlass M { def x : M { let A = 1; } }\ndefm P : M;";
        check_silent(&LINT, source);
    }
}
