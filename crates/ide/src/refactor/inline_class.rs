//! Inline class: writes a class's parents and body where it is a parent. On the class's own name,
//! it does so for every use and removes the class.
//!
//! ```text
//! class Imm<int w> : Op<w> { let Kind = "imm"; }
//! def A : Imm<8>;                                   =>   def A : Op<8> { let Kind = "imm"; }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Target, Template};
use td_eval::hir::StmtKind;
use td_eval::{Class, Evaluation, File, Location, Param, TypeKind};
use td_syntax::{TextRange, TextSize};

use super::actions::{Action, Plan, Request};
use super::edit::Edit;
use super::kit::shape::default_of;
use super::kit::{self, Call, Code, Line, LineKind, Page, Reach, Written};
use super::proof::{Change, Of};
use crate::doc::place_label;
use crate::lints::scope::spelled_elsewhere;
use crate::render::counted;

/// One place where the class is a parent.
struct Use<'r, 'a> {
    class: &'r Written<'a>,
    params: &'a [Param],
    heir: Written<'a>,
    /// Its place among the heir's parents.
    index: usize,
    /// The text for each argument.
    args: Vec<String>,
}

pub(super) fn offer(request: &Request, actions: &mut Vec<Action>) -> Option<()> {
    let (session, statement): (&Evaluation, Code) = (request.session, request.statement()?);
    let name: Code = (statement.names().iter().map(|name| statement.token(name.token)))
        .find(|name| name.range().contains_range(request.range))?;
    let class: Class = match statement.target(name.span.start)? {
        Target::Class(class) => session.class_named(class)?,
        _ => return None,
    };
    let (written, everywhere): (Written, bool) =
        (Written::class(session, class)?, class.signature.site == statement.unit.site(name.span));
    let callee: Template = Template { name: class.signature.name, is_multiclass: false };
    let calls =
        session.calls_of(callee).filter_map(|(unit, call)| Code::at(session, session.unit(unit)?.site(call.span)));
    let mut calls: Vec<Code> = calls.filter(|call| everywhere || call.first().location() == name.location()).collect();
    calls.dedup_by_key(|call| call.location());
    (!calls.is_empty() && (everywhere || heir_of(calls[0]).is_some())).then_some(())?;
    let title: String = match everywhere {
        true => format!("Inline class `{}` in its {} and remove it", name.text(), counted(calls.len(), "use")),
        false => format!("Inline class `{}`", name.text()),
    };
    actions.push(Action { title, plan: plan(request, class, &written, &calls, everywhere) });
    Some(())
}

fn plan(request: &Request, class: Class, written: &Written, calls: &[Code], removes: bool) -> Result<Plan, String> {
    let (db, name): (&td_eval::Database, String) = (request.a.db, written.label().text().to_owned());
    let home: Page = Page::new(db, written.code.unit.file);
    let (mut edit, mut pages): (Edit, FxHashMap<File, Page>) = Default::default();
    for &call in calls {
        let place = |reason: String| -> String { format!("at {}, {reason}", place_label(db, call.location())) };
        if db.path(call.unit.file).parent() != db.path(home.file).parent() {
            return Err(format!(
                "`{name}` is shared beyond its folder, and a back end may look for its defs by that name"
            ));
        }
        let page: &Page = pages.entry(call.unit.file).or_insert_with(|| Page::new(db, call.unit.file));
        Use::of(class, written, call).and_then(|each| each.rewrite(&home, page, &mut edit, removes)).map_err(place)?;
    }
    if removes {
        let names: FxHashSet<&str> = FxHashSet::from_iter([name.as_str()]);
        if !spelled_elsewhere(request.a, home.file, &names).is_ok_and(|spelled| spelled.is_empty()) {
            return Err(format!("`{name}` is also spelled in an inactive `#ifdef` region or in another root"));
        }
        written.code.unit.outer.is_none().then_some(()).ok_or("the class stands in a `let`; move it out first")?;
        home.remove_statement(&mut edit, written.code.range());
    }
    Ok(Plan::keeping(edit, move |of: Of, change: Change| match change {
        Change::Lost(class, _) => class == name,
        // An operation that waits in a class for its arguments is folded further once its constants are written out.
        Change::Value(change) if of == Of::Classes => {
            [&change.old, &change.new].iter().all(|side| side.as_ref().is_some_and(|text| text.contains('!')))
        }
        Change::Removed(item) => removes && of == Of::Classes && item.name == name,
        _ => false,
    }))
}

/// The def or class that has this call as a parent, and its place there.
fn heir_of(call: Code<'_>) -> Option<(Written<'_>, usize)> {
    let heir: Written = Written::around(call)?;
    heir.parents.iter().position(|parent| parent.code.span == call.span).map(|index| (heir, index))
}

impl<'r, 'a> Use<'r, 'a> {
    fn of(class: Class<'a>, written: &'r Written<'a>, call: Code<'a>) -> Result<Use<'r, 'a>, String> {
        let (heir, index): (Written, usize) = heir_of(call).ok_or("it is used where there is no body to write into")?;
        let mut each: Use = Use { class: written, params: &class.signature.params, heir, index, args: Vec::new() };
        for (position, given) in call.as_call().given(&class.signature).into_iter().enumerate() {
            let default = || -> Result<String, String> {
                each.substituted(default_of(call.session, class, position).ok_or("an argument is missing")?)
            };
            let text: String = given.map_or_else(default, |given| Ok(given.text().to_owned()))?;
            each.args.push(text);
        }
        Ok(each)
    }

    /// A piece of the class, as the heir must write it.
    fn substituted(&self, code: Code) -> Result<String, String> {
        let mut fault: Option<String> = None;
        let text: String =
            code.rewritten(|token| self.instead(code, token).unwrap_or_else(|reason| fault.replace(reason)));
        fault.map_or(Ok(text), Err)
    }

    fn instead(&self, code: Code, token: u32) -> Result<Option<String>, String> {
        let word: &str = code.word(token);
        match (code.reach_of(token), code.target(token)) {
            (Reach::Scope, Some(Target::Param(_, name))) => {
                match self.params.iter().position(|param| param.name == name) {
                    Some(position) => {
                        Ok(self.args.get(position).map(|text| typed(code, token, text, &self.params[position])))
                    }
                    None => self.own_name().map(Some),
                }
            }
            (Reach::Anywhere, Some(Target::Def(_) | Target::Global(_))) if self.hides(word) => {
                Err(format!("`{word}` would come to mean something else"))
            }
            _ => Ok(None),
        }
    }

    /// Whether an argument of the heir would capture a name of the class.
    fn hides(&self, word: &str) -> bool {
        let mut params = self.heir.params.iter().filter_map(|param| param.name);
        params.any(|name| self.heir.code.part(name).text() == word)
    }

    /// What the class's `NAME` is in the heir.
    fn own_name(&self) -> Result<String, String> {
        let in_multiclass: bool = matches!(self.heir.code.unit.statement.stmt.kind, StmtKind::Multiclass(_));
        let plain: Option<&str> =
            (self.heir.name.filter(|name| name.tokens().len() == 1 && name.reach() == Reach::Anywhere))
                .map(|name| name.text().trim_matches('"'));
        match plain {
            _ if self.heir.is_class || self.heir.name.is_some_and(|name| name.text() == "NAME") => {
                Ok("NAME".to_owned())
            }
            Some(suffix) if in_multiclass => Ok(format!("!strconcat(NAME, \"{suffix}\")")),
            Some(name) => Ok(format!("\"{name}\"")),
            None => Err("the class uses `NAME`, and this def's name is not written out".to_owned()),
        }
    }

    fn rewrite(&self, home: &Page, page: &Page, edit: &mut Edit, with_comments: bool) -> Result<(), String> {
        let indent: &str = page.indent(self.heir.code.range().start());
        let parents = self.class.parents.iter().map(|parent| self.substituted(parent.code));
        let parents: String = parents.collect::<Result<Vec<String>, String>>()?.join(", ");
        let parents: String = page.shifted(&parents, home.indent(self.class.code.range().start()), indent);
        let lines: Vec<String> = self.lines(home, page, with_comments)?;
        let call: Code = self.heir.parents[self.index].code;
        page.rescue(edit, call.range(), &format!("{parents}{}", lines.concat()), self.heir.code.range().start());
        edit.replace(if parents.is_empty() { self.with_separator(call) } else { call.location() }, parents);
        if !lines.is_empty() {
            self.prepend(page, edit, &lines);
        }
        Ok(())
    }

    fn with_separator(&self, call: Code) -> Location {
        let range: TextRange = match self.heir.parents.get(self.index + 1) {
            Some(next) => call.range().cover_offset(next.code.range().start()),
            None => call.range().cover_offset(call.token(call.span.start - 2).range().end()),
        };
        Location { range, ..call.location() }
    }

    /// The lines of the class that still count in the heir, without indentation.
    fn lines(&self, home: &Page, page: &Page, with_comments: bool) -> Result<Vec<String>, String> {
        let mut lines: Vec<String> = Vec::new();
        for item in self.class.outer_lets() {
            if self.counts(&item)? {
                lines.push(format!("let {};", self.substituted(item.code)?));
            }
        }
        for line in &self.class.lines {
            if self.counts(line)? {
                let [above, after]: [&str; 2] = if with_comments { home.comments_of(line) } else { ["", ""] };
                let text: String =
                    page.shifted(&self.substituted(line.code)?, home.indent(line.code.range().start()), "");
                lines.extend(kit::comments_in(above).map(str::to_owned));
                lines.push(format!("{text} {after}").trim_end().to_owned());
            }
        }
        Ok(lines)
    }

    /// In the body a line would beat the later parents and the outer lets, which used to beat it.
    fn counts(&self, line: &Line) -> Result<bool, String> {
        let later: &[Call] = &self.heir.parents[self.index + 1..];
        let (outer, is_declared): (Vec<Line>, bool) = (self.heir.outer_lets(), line.kind == LineKind::Declaration);
        let replaces = |other: &Line| -> bool {
            other.kind == LineKind::Let
                && other.field == line.field
                && (other.bits.is_empty() || other.bits == line.bits)
        };
        if self.heir.inherited(later, line.field).is_some() {
            return Ok(false);
        }
        match outer.iter().find(|item| item.overlaps(line)) {
            Some(item) if replaces(item) && !is_declared => Ok(false),
            Some(_) => Err(format!("an outer `let` sets `{}`, which would then come from the body", line.field)),
            None => Ok(is_declared || !self.heir.lines.iter().any(replaces)),
        }
    }

    fn prepend(&self, page: &Page, edit: &mut Edit, lines: &[String]) {
        let (body, eol, indent): (Code, &str, &str) =
            (self.heir.body, page.eol, page.indent(self.heir.code.range().start()));
        let first: Option<TextSize> =
            self.heir.lines.first().map(|line| line.code.range().start()).filter(|&start| page.starts_line(start));
        let inner: String = first.map_or(format!("{indent}{}", page.step()), |start| page.indent(start).to_owned());
        let text: String = lines.iter().map(|line| format!("{eol}{inner}{}", page.shifted(line, "", &inner))).collect();
        let open: TextRange = body.first().range();
        match first {
            _ if self.heir.lines.is_empty() && kit::comments_in(body.text()).next().is_none() => {
                let space: &str =
                    if page.text()[..open.start().into()].ends_with([' ', '\t', '\n']) { "" } else { " " };
                edit.replace(body.location(), format!("{space}{{{text}{eol}{indent}}}"))
            }
            Some(_) => edit.insert(page.file, page.annotated(open).end(), text),
            None => {
                edit.insert(page.file, open.end(), format!("{text}{eol}{}", inner.strip_suffix(' ').unwrap_or(&inner)))
            }
        }
    }
}

/// An argument's text, with its type where the place would no longer give it one.
fn typed(code: Code, token: u32, text: &str, param: &Param) -> String {
    let session: &Evaluation = code.session;
    let (before, after): (&str, &str) = (code.word(token.saturating_sub(1)), code.word(token + 1));
    let is_whole: bool = matches!((before, after), ("=", ";") | ("<" | ",", ">" | ",")) && !is_in_operator(code, token);
    let is_number: bool = text.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    match session.type_kind(param.ty) {
        _ if is_whole => text.to_owned(),
        TypeKind::List(element) if text == "[]" => format!("[]<{}>", session.type_name(element)),
        TypeKind::Bits(width) if is_number && after != "{" && !text.starts_with("0b") && width > 1 => {
            format!("!cast<bits<{width}>>({text})")
        }
        _ if text.contains('#') && matches!(after, "." | "{" | "[") => {
            format!("!cast<{}>({text})", session.type_name(param.ty))
        }
        _ => text.to_owned(),
    }
}

/// Whether the nearest open bracket before the token is another than that of a class's arguments.
fn is_in_operator(code: Code, token: u32) -> bool {
    let mut depth: i32 = 0;
    let open: Option<&str> =
        code.between(code.span.start, token).tokens().rev().map(|index| code.word(index)).find(|word| {
            depth +=
                i32::from(matches!(*word, ">" | ")" | "]" | "}")) - i32::from(matches!(*word, "<" | "(" | "[" | "{"));
            depth < 0
        });
    open.is_some_and(|open| open != "<")
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::refactor::testing::check;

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
            expect!["refused: it would add an error at main.td:4: the field `Kept` is a `C`, but `A` is a `B`"],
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
        let source =
            "//- main.td\ninclude \"lib/t.td\"\ndef R0 : ‸Register;\n//- lib/t.td\nclass Register { int Size = 0; }";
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
            expect!["withheld: `C` is also spelled in an inactive `#ifdef` region or in another root"],
        );
    }
}
