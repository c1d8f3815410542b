//! Writes a class out in one def or class that has it as a parent.

use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_eval::{Class, Name, Param, TypeKind};
use td_sema::declarations::default_of;
use td_sema::words::joined;
use td_sema::{Call, Code, Definition, Expression, Member, MemberKind, Reach};
use td_syntax::{FileLayout, TextEdit, TextRange, comments};

/// One place where the class is a parent.
pub(super) struct ClassUse<'r, 'a> {
    class: &'r Definition<'a>,
    params: &'a [Param],
    heir: Definition<'a>,
    /// Its position among the heir's parents.
    position: usize,
    arguments: Vec<InlinedArgument<'a>>,
}

/// What one argument of the class is in the heir.
struct InlinedArgument<'a> {
    /// As the heir must write it.
    text: String,
    /// The expression that the text has the form of.
    value: Expression<'a>,
}

impl<'r, 'a> ClassUse<'r, 'a> {
    pub fn of(
        class: Class<'a>,
        written: &'r Definition<'a>,
        call: Call<'a>,
    ) -> Result<ClassUse<'r, 'a>, String> {
        let heir = call
            .heir
            .and_then(|(heir, position)| Some((Definition::of(heir)?, position)));
        let (heir, position) = heir.ok_or("it is used where there is no body to write into")?;
        let mut each = ClassUse {
            class: written,
            params: &class.signature.params,
            heir,
            position,
            arguments: Vec::new(),
        };
        for (position, given) in call.given().into_iter().enumerate() {
            let argument = match given {
                Some(value) => InlinedArgument {
                    text: value.code.text().to_owned(),
                    value,
                },
                None => {
                    let default = default_of(class.eval(), class.signature, position);
                    each.defaulted(default.ok_or("an argument is missing")?)?
                }
            };
            each.arguments.push(argument);
        }
        Ok(each)
    }

    fn position_of(&self, name: Name) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// An argument that is left to its default, which may be an earlier argument.
    fn defaulted(&self, default: Expression<'a>) -> Result<InlinedArgument<'a>, String> {
        let mut value = default;
        if let Some(Target::Param(_, name)) = default.variable()
            && let Some(position) = self.position_of(name)
            && let Some(earlier) = self.arguments.get(position)
        {
            value = earlier.value;
        }
        let text = self.substituted(default.code)?;
        Ok(InlinedArgument { text, value })
    }

    /// A piece of the class, as the heir must write it.
    fn substituted(&self, code: Code) -> Result<String, String> {
        code.rewritten(|token| match (code.reach_of(token), token.target()) {
            (Reach::Scope, Some(Target::Param(_, name))) => match self.position_of(name) {
                Some(position) => Ok(self
                    .arguments
                    .get(position)
                    .map(|argument| typed(token, argument, &self.params[position]))),
                None => self.own_name().map(Some),
            },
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

    /// Adds the edit of the heir. `from` is the layout of the class's file, and `to` that of the heir's.
    pub fn rewrite(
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
fn typed(token: Code, argument: &InlinedArgument, param: &Param) -> String {
    let text = &argument.text;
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
    match (&argument.value.syntax.kind, eval.type_kind(param.ty)) {
        (ExprKind::List(items, None), TypeKind::List(element)) if items.is_empty() => {
            format!("{text}<{}>", eval.type_name(element))
        }
        (ExprKind::Int(_), TypeKind::Bits(width)) if !has_suffix && width > 1 => {
            format!("!cast<bits<{width}>>({text})")
        }
        // The suffix would belong to the last piece alone.
        (ExprKind::Paste(..), _) if has_suffix => {
            format!("!cast<{}>({text})", eval.type_name(param.ty))
        }
        _ => text.to_owned(),
    }
}
