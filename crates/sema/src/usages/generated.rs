//! The names by which C++ and the records know each other.

use crate::problem::Spot;

/// A name that a generator makes of a record for C++ to use, or that its code expects C++ to define.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CppName {
    /// Without a qualifier, as in `GPRRegClass`.
    pub word: String,
    /// What it is declared in.
    pub scope: CppScope,
    /// How C++ writes it.
    pub form: CppForm,
    /// What it is made of.
    pub spot: Spot,
    /// The `$name` that it is made of, if it is of one.
    pub operand: Option<String>,
}

/// What a [`CppName`] is declared in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CppScope {
    /// As in `llvm::RISCV`.
    Namespace(String),
    /// A class with its namespace, and what the names of classes end in that offer its methods too.
    Class(String, &'static [&'static str]),
    /// Wherever C++ includes the generated file.
    Includer,
}

/// How C++ writes a [`CppName`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CppForm {
    /// As a word, which the generator defines.
    Generated,
    /// As a member of a class, which the generator defines unless the C++ does.
    Member,
    /// As a word, which the C++ has to define.
    Expected,
    /// Between underscores in a longer word, as the names of a register's tuples have it.
    Joined,
    /// In a string, or as a field of any object.
    Loose,
}

/// What stands before and after the name of a def, or a string, in a [`CppName`].
pub type Affixes = (&'static str, &'static str);

impl CppName {
    /// A generated name that is made of the name of its def.
    pub fn new(scope: CppScope, word: impl Into<String>) -> CppName {
        CppName {
            word: word.into(),
            scope,
            form: CppForm::Generated,
            spot: Spot::heading(),
            operand: None,
        }
    }

    /// Says that it is made of another part of the record.
    pub fn made_of(self, spot: Spot) -> CppName {
        CppName { spot, ..self }
    }

    /// Says that C++ writes it in another way.
    pub fn written(self, form: CppForm) -> CppName {
        CppName { form, ..self }
    }

    /// Says that it is made of a `$name`.
    pub fn of_operand(self, name: &str, spot: Spot) -> CppName {
        CppName {
            operand: Some(name.to_owned()),
            spot,
            ..self
        }
    }

    /// What it has in common with the same name of another record.
    pub fn key(&self) -> (&CppScope, &str, CppForm) {
        (&self.scope, &self.word, self.form)
    }
}

impl std::fmt::Display for CppName {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.scope {
            CppScope::Namespace(outer) | CppScope::Class(outer, _) if !outer.is_empty() => {
                write!(out, "{}::{}", outer.trim_start_matches("::"), self.word)
            }
            _ => out.write_str(&self.word),
        }
    }
}
