//! A def or a class whose body can be rearranged.

use td_eval::{AssignedBits, Class, Evaluation, Field, File, TypeKind, Val};
use td_syntax::{comments, preprocess};

use super::{Call, Code, Member, MemberKind, Reach, Statement};

/// A def or a class without a syntax error or a directive in it.
#[derive(Clone)]
pub struct Definition<'a> {
    /// The statement.
    pub statement: Statement<'a>,
    /// Its parents.
    pub parents: Vec<Call<'a>>,
    /// Its body with the braces, or the `;` in their place.
    pub body: Code<'a>,
    /// What the body holds.
    pub members: Vec<Member<'a>>,
}

impl<'a> Definition<'a> {
    /// None for any other statement.
    pub fn of(statement: Statement<'a>) -> Option<Definition<'a>> {
        let code = statement.code;
        let body = code.part(statement.syntax.body()?);
        if code.unit.statement.damaged || preprocess::has_directive(code.text()) {
            return None;
        }
        Some(Definition {
            statement,
            parents: statement.parents().collect(),
            body,
            members: statement.members().collect(),
        })
    }

    /// The definition of a class.
    pub fn of_class(class: Class<'a>) -> Option<Definition<'a>> {
        Definition::of(Statement::around(class.eval(), class.signature.site)?)
    }

    /// Every def of a file, in order.
    pub fn defs_in(eval: &'a Evaluation, file: File) -> Vec<Definition<'a>> {
        let mut defs: Vec<_> = Statement::all_in(eval, file)
            .filter(|statement| statement.is_def())
            .filter_map(Definition::of)
            .collect();
        // A file may be included twice.
        defs.sort_by_key(|def| def.code().range().start());
        defs.dedup_by_key(|def| def.code().range());
        defs
    }

    /// Its tokens.
    pub fn code(&self) -> Code<'a> {
        self.statement.code
    }

    /// The name of a def that is written out, and that no loop or multiclass is around.
    pub fn plain_name(&self) -> Option<&'a str> {
        let name = self.statement.record_name()?.code;
        let is_plain = self.statement.is_top_level()
            && name.reach() == Reach::Anywhere
            && td_syntax::is_identifier(name.text());
        is_plain.then(|| name.text())
    }

    /// The field as the last of these parents to have it gives it.
    pub fn inherited(parents: &[Call<'a>], field: &str) -> Option<(Field, Val<'a>)> {
        parents
            .iter()
            .rev()
            .find_map(|parent| parent.class()?.field(parent.code.eval.name(field)?))
    }

    /// Of the members that `wanted` picks, those that can be carried out before the body begins,
    /// given that those of `between` then come after them.
    pub fn leading(
        &self,
        between: &[Member],
        wanted: impl Fn(&Member) -> bool,
    ) -> Vec<&Member<'a>> {
        let mut leaving = Vec::new();
        let mut staying = Vec::new();
        for member in &self.members {
            let is_needed = |earlier: &&Member| {
                earlier.kind == MemberKind::Declaration
                    && member.code.words().any(|word| word == earlier.field())
            };
            let can_leave = member.kind != MemberKind::Other
                && wanted(member)
                && comments::in_text(member.code.text()).next().is_none()
                && !between
                    .iter()
                    .chain(staying.iter().copied())
                    .any(|other| other.overlaps(member))
                && !staying.iter().any(is_needed);
            if can_leave {
                leaving.push(member)
            } else {
                staying.push(member)
            }
        }
        leaving
    }

    /// The type that a member's value has, as it is written.
    pub fn value_type(&self, member: &Member) -> Option<String> {
        match &member.bits {
            AssignedBits::Known(bits) if bits.len() == 1 => return Some("bit".to_owned()),
            AssignedBits::Known(bits) => return Some(format!("bits<{}>", bits.len())),
            AssignedBits::Unknown => return None,
            AssignedBits::Whole => {}
        }
        if let Some(ty) = self
            .members
            .iter()
            .filter(|other| other.field() == member.field())
            .find_map(|other| other.ty)
        {
            return Some(ty.text().to_owned());
        }
        let eval = self.code().eval;
        let (field, _) = Definition::inherited(&self.parents, member.field())?;
        (eval.type_kind(field.ty) != TypeKind::Bits(0)).then(|| eval.type_name(field.ty))
    }

    /// Whether only blanks and comments stand between it and the next def of the same block.
    pub fn is_followed_by(&self, next: &Definition, file_text: &str) -> bool {
        let gap = &file_text[self.code().range().end().into()..next.code().range().start().into()];
        let block = |def: &Definition| {
            def.statement
                .enclosing()
                .into_iter()
                .nth_back(1)
                .map(|outer| outer.code.site())
        };
        td_syntax::tokens(gap)
            .all(|token| token.kind == td_syntax::SyntaxKind::Whitespace || token.kind.is_comment())
            && block(self) == block(next)
    }
}
