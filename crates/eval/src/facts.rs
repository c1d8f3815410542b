//! What evaluating a statement found out about its own source, kept for the editor.

use crate::hir::Span;
use crate::value::{Type, Value};
use crate::{ClassId, DefId, Name, Site, Unit};

/// What a name refers to. It names things, and holds no place outside its own statement that
/// could move without the statement being evaluated again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A record.
    Def(DefId),
    /// A def's own name in its body.
    OwnDef(Site),
    /// A class.
    Class(ClassId),
    /// A multiclass.
    Multiclass(Name),
    /// A global `defvar` or a `defset`.
    Global(Name),
    /// A `deftype`.
    Alias(Name),
    /// A local `defvar`, or the variable of a loop or an operator.
    Local(Site),
    /// A template argument, or `NAME`.
    Param(Template, Name),
    /// A field, told from its namesakes by what declares it.
    Field(FieldOwner, Name),
}

/// A class or a multiclass, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    /// Its name.
    pub name: Name,
    /// If not, it is a class.
    pub is_multiclass: bool,
}

impl Template {
    /// The class that it is, unless it is a multiclass.
    pub fn class(self) -> Option<ClassId> {
        (!self.is_multiclass).then_some(ClassId(self.name.0))
    }
}

impl From<ClassId> for Template {
    fn from(class: ClassId) -> Template {
        Template {
            name: class.name(),
            is_multiclass: false,
        }
    }
}

/// Where a field was first declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldOwner {
    /// A class.
    Class(ClassId),
    /// The body of the `def` here.
    Body(Site),
    /// The body of the `def` that made this def.
    Def(DefId),
}

/// What a name does with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It brings it into being.
    Declares,
    /// The field of a `let`, or the name of a named argument.
    Sets,
    /// It uses it.
    Reads,
}

/// What one name turned out to mean.
#[derive(Clone, Copy, Debug)]
pub struct NameFact {
    /// Its index among the statement's tokens.
    pub token: u32,
    /// What it does.
    pub role: Role,
    /// What it means.
    pub target: Target,
}

/// A place in [`Facts::loops`]: the innermost loop or `if` around something.
pub type Within = Option<u32>;

/// What an expression evaluated to where it stands, before any argument was put in.
#[derive(Clone, Copy, Debug)]
pub struct ValueFact {
    /// The expression.
    pub span: Span,
    /// Its value, which in a template may be open.
    pub value: Value,
    /// The loop around it.
    pub within: Within,
}

/// A parent, a `defm`'s multiclass, or a class used as a value.
#[derive(Clone, Debug)]
pub struct CallFact {
    /// The call.
    pub span: Span,
    /// What is called.
    pub callee: Template,
    /// Each qualified argument with its value or default, and `NAME` where that is bound.
    pub bindings: Box<[(Name, Value)]>,
    /// The loop around it.
    pub within: Within,
}

/// One `foreach`.
#[derive(Clone, Copy, Debug)]
pub struct LoopFact {
    /// None for a branch of an `if`, whose list has one element if it is taken.
    pub variable: Value,
    /// What it runs over.
    pub list: Value,
    /// The loop around it.
    pub within: Within,
}

/// What evaluating one statement found out about its source.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// In the order of their tokens.
    pub names: Vec<NameFact>,
    /// For every expression that is neither a literal nor a def's name, and for the name of every
    /// `def` and `defm`. Inner ones come before outer ones.
    pub values: Vec<ValueFact>,
    /// Each use of a class or multiclass.
    pub calls: Vec<CallFact>,
    /// Each loop.
    pub loops: Vec<LoopFact>,
    /// The fields that outer `let`s set in this statement's records, each with that `let`'s name.
    pub outer_lets: Vec<(Site, Target)>,
}

impl Facts {
    pub(crate) fn finish(mut self) -> Box<Facts> {
        self.names.sort_by_key(|name| name.token);
        self.names.shrink_to_fit();
        self.values.shrink_to_fit();
        self.calls.shrink_to_fit();
        Box::new(self)
    }

    /// The fact of the name at a token.
    pub fn name_at(&self, token: u32) -> Option<&NameFact> {
        self.names
            .binary_search_by_key(&token, |name| name.token)
            .ok()
            .map(|index| &self.names[index])
    }

    /// The names in a run of tokens.
    pub fn names_in(&self, span: Span) -> &[NameFact] {
        let from = &self.names[self.names.partition_point(|name| name.token < span.start)..];
        &from[..from.partition_point(|name| name.token < span.end)]
    }

    /// The fact of the expression with just these tokens.
    pub fn value_at(&self, span: Span) -> Option<&ValueFact> {
        self.values.iter().rfind(|fact| fact.span == span)
    }
}

/// What can be named at one token, for completion.
#[derive(Clone, Debug, Default)]
pub struct CompletionScope {
    /// The type that the place wants, if it wants one.
    pub expected: Option<Type>,
    /// Variables, arguments and fields, innermost first. After `.` or `let`, only the fields.
    pub visible: Vec<(Name, Type, Target)>,
    /// The types of those, and of the global variables, that can be given where `expected` is wanted.
    pub fitting_types: Vec<Type>,
    /// The statement that the token is in, as it would be. It has no facts.
    pub statement: Option<Unit>,
}

impl CompletionScope {
    /// Whether a variable of this type can stand here.
    pub fn fits(&self, ty: Type) -> bool {
        self.expected.is_none() || self.fitting_types.contains(&ty)
    }
}

impl From<Template> for Target {
    fn from(template: Template) -> Target {
        match template.class() {
            Some(class) => Target::Class(class),
            None => Target::Multiclass(template.name),
        }
    }
}
