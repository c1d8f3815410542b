//! Inline class: writes a class's parents and body where it is a parent. On the class's own name,
//! it does so for every use and removes the class.
//!
//! ```text
//! class Imm<int w> : Op<w> { let Kind = "imm"; }
//! def A : Imm<8>;                                   =>   def A : Op<8> { let Kind = "imm"; }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use td_diff::Change;
use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_eval::{Class, Param, TypeKind, Val, View};
use td_sema::declarations::default_of;
use td_sema::usages::{calls_of, spelled_elsewhere};
use td_sema::words::{counted, joined};
use td_sema::{Call, Code, Definition, Edit, Expression, Member, MemberKind, Reach};
use td_syntax::{FileLayout, TextEdit, TextRange, comments};

use super::Action;
use crate::Plan;
use crate::request::Request;

/// One place where the class is a parent.
struct Use<'r, 'a> {
    class: &'r Definition<'a>,
    params: &'a [Param],
    heir: Definition<'a>,
    /// Its position among the heir's parents.
    position: usize,
    /// The text for each argument.
    arguments: Vec<String>,
}

pub(super) fn offer(request: &Request) -> Vec<Action> {
    Vec::from_iter(action(request))
}

fn action(request: &Request) -> Option<Action> {
    let name = request
        .token()
        .filter(|name| name.range().contains_range(request.range))?;
    let Target::Class(class) = name.target()? else {
        return None;
    };
    let class = request.eval.class_named(class)?;
    let written = Definition::of_class(class)?;
    if class.signature.site != name.site() {
        let call = name
            .statement()
            .parents()
            .find(|parent| parent.name() == name)?;
        Definition::of(call.heir?.0)?;
        let title = format!("Inline class `{}`", name.text());
        return Some(Action {
            title,
            plan: plan(request, class, &written, &[call], false),
        });
    }
    let mut calls: Vec<_> =
        calls_of(&request.analysis.snapshot, class.signature.template()).collect();
    calls.dedup_by_key(|call| call.code.location());
    let title = format!(
        "Inline class `{}` in its {} and remove it",
        name.text(),
        counted(calls.len(), "use")
    );
    (!calls.is_empty()).then(|| Action {
        title,
        plan: plan(request, class, &written, &calls, true),
    })
}

fn plan(
    request: &Request,
    class: Class,
    written: &Definition,
    calls: &[Call],
    removes: bool,
) -> Result<Plan, String> {
    let analysis = request.analysis;
    let name = class.name().into_owned();
    if let Some(reason) = td_checks::Askers::new(analysis).reason(Target::Class(class.id())) {
        return Err(reason);
    }
    let class_file = written.code().unit.file;
    let class_layout = analysis.layout(class_file);
    let mut layouts = FxHashMap::default();
    let mut edit = Edit::default();
    for &call in calls {
        td_eval::checkpoint();
        let file = call.code.unit.file;
        if analysis.db.path(file).parent() != analysis.db.path(class_file).parent() {
            return Err(format!(
                "`{name}` is shared beyond its folder, and a back end may look for its defs by that name"
            ));
        }
        let layout = layouts.entry(file).or_insert_with(|| analysis.layout(file));
        Use::of(class, written, call)
            .and_then(|each| each.rewrite(&class_layout, layout, edit.in_file(file), removes))
            .map_err(|reason| format!("at {}, {reason}", analysis.label(call.code)))?;
    }
    if removes {
        if !spelled_elsewhere(analysis, class_file, &FxHashSet::from_iter([name.as_str()]))
            .is_empty()
        {
            return Err(format!(
                "`{name}` is also spelled in an inactive `#ifdef` region or in another root"
            ));
        }
        if written.code().unit.outer.is_some() {
            return Err("the class stands in a `let`; move it out first".to_owned());
        }
        class_layout.remove_statement(edit.in_file(class_file), written.code().range());
    }
    Ok(Plan::keeping(edit, move |change| match change {
        Change::Lost(pair, class) => pair.old.eval().text(class.name()) == name,
        // An operation that waits in a class for its arguments is folded further once its constants are written out.
        Change::Field(field) => {
            change.is_of_class()
                && field
                    .values()
                    .is_some_and(|(old, new)| waits(old) && waits(new))
        }
        Change::Removed(item) => removes && change.is_of_class() && item.holder.name() == name,
        _ => false,
    }))
}

fn waits(val: Val) -> bool {
    val.descendants()
        .any(|part| matches!(part.view(), View::Operation(..)))
}

impl<'r, 'a> Use<'r, 'a> {
    fn of(
        class: Class<'a>,
        written: &'r Definition<'a>,
        call: Call<'a>,
    ) -> Result<Use<'r, 'a>, String> {
        let heir = call
            .heir
            .and_then(|(heir, position)| Some((Definition::of(heir)?, position)));
        let (heir, position) = heir.ok_or("it is used where there is no body to write into")?;
        let mut each = Use {
            class: written,
            params: &class.signature.params,
            heir,
            position,
            arguments: Vec::new(),
        };
        for (position, given) in call.given().into_iter().enumerate() {
            let text = match given {
                Some(given) => given.code.text().to_owned(),
                None => each.substituted(
                    default_of(class.eval(), class.signature, position)
                        .ok_or("an argument is missing")?
                        .code,
                )?,
            };
            each.arguments.push(text);
        }
        Ok(each)
    }

    /// A piece of the class, as the heir must write it.
    fn substituted(&self, code: Code) -> Result<String, String> {
        code.rewritten(|token| match (code.reach_of(token), token.target()) {
            (Reach::Scope, Some(Target::Param(_, name))) => {
                match self.params.iter().position(|param| param.name == name) {
                    Some(position) => Ok(self
                        .arguments
                        .get(position)
                        .map(|text| typed(token, text, &self.params[position]))),
                    None => self.own_name().map(Some),
                }
            }
            (Reach::Anywhere, Some(Target::Def(_) | Target::Global(_)))
                if self
                    .heir
                    .statement
                    .params()
                    .any(|param| param.field() == token.text()) =>
            {
                Err(format!(
                    "`{}` would come to mean something else",
                    token.text()
                ))
            }
            _ => Ok(None),
        })
    }

    /// What the class's `NAME` is in the heir.
    fn own_name(&self) -> Result<String, String> {
        let heir = self.heir.statement;
        let name = heir.record_name().map(|name| name.code);
        if heir.is_class() || name.is_some_and(|name| name.text() == "NAME") {
            return Ok("NAME".to_owned());
        }
        let name = name.filter(|name| name.tokens().len() == 1 && name.reach() == Reach::Anywhere);
        let name = name
            .ok_or("the class uses `NAME`, and this def's name is not written out")?
            .text()
            .trim_matches('"');
        Ok(if heir.template().is_some() {
            format!("!strconcat(NAME, \"{name}\")")
        } else {
            format!("\"{name}\"")
        })
    }

    fn rewrite(
        &self,
        from: &FileLayout,
        to: &FileLayout,
        edit: &mut TextEdit,
        with_comments: bool,
    ) -> Result<(), String> {
        let start = self.heir.code().range().start();
        let parents = self
            .class
            .parents
            .iter()
            .map(|parent| self.substituted(parent.code))
            .collect::<Result<Vec<_>, _>>()?;
        let parents = to.shifted(
            &joined(parents),
            from.indent(self.class.code().range().start()),
            to.indent(start),
        );
        let lines = self.lines(from, to, with_comments)?;
        let call = self.heir.parents[self.position].code;
        to.keep_comments(
            edit,
            call.range(),
            &format!("{parents}{}", lines.concat()),
            start,
        );
        edit.replace(
            if parents.is_empty() {
                self.with_separator(call)
            } else {
                call.range()
            },
            parents,
        );
        if !lines.is_empty() {
            self.prepend(to, edit, &lines);
        }
        Ok(())
    }

    /// A parent with the `,` after it, or else with the `,` or `:` before it.
    fn with_separator(&self, call: Code) -> TextRange {
        match self.heir.parents.get(self.position + 1) {
            Some(next) => call.range().cover_offset(next.code.range().start()),
            None => call
                .range()
                .cover_offset(call.previous().previous().range().end()),
        }
    }

    /// The lines of the class that still count in the heir, without indentation.
    fn lines(
        &self,
        from: &FileLayout,
        to: &FileLayout,
        with_comments: bool,
    ) -> Result<Vec<String>, String> {
        let mut lines = Vec::new();
        for item in self.class.statement.outer_lets() {
            if self.counts(&item)? {
                lines.push(format!("let {};", self.substituted(item.code)?));
            }
        }
        for member in &self.class.members {
            if self.counts(member)? {
                let range = member.code.range();
                let [above, after] = if with_comments {
                    from.comments_of(range)
                } else {
                    ["", ""]
                };
                let text = to.shifted(
                    &self.substituted(member.code)?,
                    from.indent(range.start()),
                    "",
                );
                lines.extend(comments::in_text(above).map(str::to_owned));
                lines.push(format!("{text} {after}").trim_end().to_owned());
            }
        }
        Ok(lines)
    }

    /// Whether a member of the class has an effect on the heir. In the body it would beat the later
    /// parents and the outer lets, which used to beat it.
    fn counts(&self, member: &Member) -> Result<bool, String> {
        if Definition::inherited(&self.heir.parents[self.position + 1..], member.field()).is_some()
        {
            return Ok(false);
        }
        let is_declared = member.kind == MemberKind::Declaration;
        let replaces = |other: &Member| other.is_let() && other.replaces(member);
        match self
            .heir
            .statement
            .outer_lets()
            .iter()
            .find(|item| item.overlaps(member))
        {
            Some(item) if replaces(item) && !is_declared => Ok(false),
            Some(_) => Err(format!(
                "an outer `let` sets `{}`, which would then come from the body",
                member.field()
            )),
            None => Ok(is_declared || !self.heir.members.iter().any(replaces)),
        }
    }

    /// Writes lines at the start of the heir's body.
    fn prepend(&self, layout: &FileLayout, edit: &mut TextEdit, lines: &[String]) {
        let body = self.heir.body;
        let eol = layout.eol;
        let indent = layout.indent(self.heir.code().range().start());
        let first = self
            .heir
            .members
            .first()
            .map(|member| member.code.range().start())
            .filter(|&start| layout.starts_line(start));
        let inner = first.map_or(format!("{indent}{}", layout.step()), |start| {
            layout.indent(start).to_owned()
        });
        let text: String = lines
            .iter()
            .map(|line| format!("{eol}{inner}{}", layout.shifted(line, "", &inner)))
            .collect();
        let open = body.first().range();
        if self.heir.members.is_empty() && comments::in_text(body.text()).next().is_none() {
            let space = if body.previous().range().end() < open.start() {
                ""
            } else {
                " "
            };
            edit.replace(body.range(), format!("{space}{{{text}{eol}{indent}}}"));
        } else if first.is_some() {
            edit.insert(layout.with_comments(open).end(), text);
        } else {
            edit.insert(
                open.end(),
                format!("{text}{eol}{}", inner.strip_suffix(' ').unwrap_or(&inner)),
            );
        }
    }
}

/// The text for one use of an argument, with its type where the place would no longer give it one.
fn typed(token: Code, text: &str, param: &Param) -> String {
    let eval = token.eval;
    let outer = Expression::at(eval, token.site()).and_then(Expression::parent);
    // A member and an argument of a class convert what they are given.
    let Some(outer) = outer.filter(|outer| outer.as_call().is_none()) else {
        return text.to_owned();
    };
    let has_suffix = outer.code.first() == token
        && matches!(
            outer.syntax.kind,
            ExprKind::Field(..) | ExprKind::BitSlice(_) | ExprKind::ListSlice(_)
        );
    let is_number =
        text.starts_with(|c: char| c.is_ascii_digit() || c == '-') && !text.starts_with("0b");
    match eval.type_kind(param.ty) {
        TypeKind::List(element) if text == "[]" => format!("[]<{}>", eval.type_name(element)),
        TypeKind::Bits(width) if is_number && !has_suffix && width > 1 => {
            format!("!cast<bits<{width}>>({text})")
        }
        _ if has_suffix && text.contains('#') => {
            format!("!cast<{}>({text})", eval.type_name(param.ty))
        }
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::testing::check;

    #[test]
    fn puts_in_arguments_defaults_and_the_name() {
        let source = r#"
        class Op<int w> { int W = w; string Kind = ""; bit Signed = 0; int Cost = 0; bits<4> Code; }
        class Imm<bits<3> w, list<int> more = []> : Op<w> {
          let Kind = NAME # "Imm";
          let Signed = 1;
          let Cost = 7;
          let Code = {1, w};
          int Count = !size(more);
        }
        let Cost = 2 in
        def A : ‸Imm<5> {
          let Signed = 0;
        }
        "#;
        check(
            "Inline class `Imm`",
            source,
            expect![[r#"
            class Op<int w> { int W = w; string Kind = ""; bit Signed = 0; int Cost = 0; bits<4> Code; }
            class Imm<bits<3> w, list<int> more = []> : Op<w> {
              let Kind = NAME # "Imm";
              let Signed = 1;
              let Cost = 7;
              let Code = {1, w};
              int Count = !size(more);
            }
            let Cost = 2 in
            def A : Op<5> {
              let Kind = "A" # "Imm";
              let Code = {1, !cast<bits<3>>(5)};
              int Count = !size([]<int>);
              let Signed = 0;
            }
        "#]],
        );
    }

    #[test]
    fn inlines_every_use_and_removes_the_class() {
        let source = r#"
        //- main.td
        class Op;

        class ‸Sized<int n> {
          int Size = n; // In bytes.
        }

        class Word : Sized<4>, Op;
        include "more.td"
        //- more.td
        def A : Op, Sized<1> { int B = 2; }
        def W : Word;
        "#;
        check(
            "Inline class `Sized` in its 2 uses and remove it",
            source,
            expect![[r#"
            class Op;

            class Word : Op {
              int Size = 4; // In bytes.
            }
            include "more.td"
            //- more.td
            def A : Op {
              int Size = 1; // In bytes.
              int B = 2; }
            def W : Word;
        "#]],
        );
    }

    #[test]
    fn is_refused_where_the_class_is_needed() {
        let source = "class B;\nclass C : B { int X = 1; }\ndef A : ‸C;\ndef User { C Kept = A; }";
        check(
            "Inline class `C`",
            source,
            expect![
                "refused: it would add an error at main.td:4: the field `Kept` is a `C`, but `A` is a `B`"
            ],
        );
        let source = "class ‸C { int X = 1; }\ndef User { int X = C<>.X; }";
        check(
            "Inline class `C` in its 1 use and remove it",
            source,
            expect!["withheld: at main.td:2, it is used where there is no body to write into"],
        );
    }

    #[test]
    fn leaves_a_class_that_a_back_end_may_know() {
        let source = "//- main.td\ninclude \"lib/t.td\"\ndef R0 : ‸Register;\n//- lib/t.td\nclass Register { int Size = 0; }";
        check(
            "Inline class `Register`",
            source,
            expect![
                "withheld: `Register` is shared beyond its folder, and a back end may look for its defs by that name"
            ],
        );
    }

    #[test]
    fn keeps_a_class_that_inactive_text_uses() {
        check(
            "Inline class `C` in its 1 use and remove it",
            "class ‸C { int X = 1; }\ndef A : C;\n#ifdef FOO\ndef Z : C;\n#endif\n",
            expect![
                "withheld: `C` is also spelled in an inactive `#ifdef` region or in another root"
            ],
        );
    }
}
