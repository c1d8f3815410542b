//! The classes, defs and fields that a generator asks for by name, and that no edit may take from it.

use td_cpp::Asked;
use td_eval::ClassId;
use td_eval::facts::{FieldOwner, Target};
use td_sema::{Analysis, place_label};

use crate::GENERATORS;
use crate::scope::is_library;

/// Tells which names a root's generators ask for: from our own models, and from their source if the checkout has it.
pub struct Askers<'a> {
    analysis: &'a Analysis<'a>,
    strings: Asked<'a>,
}

impl<'a> Askers<'a> {
    /// For one root.
    pub fn new(analysis: &'a Analysis<'a>) -> Askers<'a> {
        Askers {
            analysis,
            strings: Asked::new(analysis),
        }
    }

    /// Says that a generator asks for it, if one does.
    pub fn reason(&self, target: Target) -> Option<String> {
        let snapshot = &self.analysis.snapshot;
        let (what, name, place) = match target {
            Target::Class(class) => {
                let name = snapshot.text(class.name());
                ("class", name.clone(), self.strings.class(&name))
            }
            Target::Def(def) => {
                let name = snapshot.def(def)?.name();
                (
                    "def",
                    name.clone(),
                    self.strings
                        .def(&name)
                        .or_else(|| self.strings.in_build(&name)),
                )
            }
            Target::Field(owner, name) => {
                let owners = match owner {
                    FieldOwner::Class(class) => vec![class],
                    FieldOwner::Def(def) => snapshot.def(def)?.parents().to_vec(),
                    FieldOwner::Body(_) => Vec::new(),
                };
                (
                    "field",
                    snapshot.text(name),
                    self.strings.field(name, &owners),
                )
            }
            _ => return None,
        };
        let reason = format!("a generator asks for the {what} `{name}` by its name");
        match place {
            Some(place) => Some(format!(
                "{reason}, at {}",
                place_label(self.analysis.db, place)
            )),
            None => GENERATORS
                .iter()
                .any(|generator| generator.asks_for(snapshot, target))
                .then_some(reason),
        }
    }

    /// Says why a def cannot join or leave a class without a change that no field shows, if it cannot.
    pub fn reason_for_members(&self, class: &str) -> Option<String> {
        let snapshot = &self.analysis.snapshot;
        if let Some(reason) = self.reason(Target::Class(snapshot.class(class)?.id())) {
            return Some(format!(
                "it would change which defs are a `{class}`, and {reason}"
            ));
        }
        let mut mentions = GENERATORS
            .iter()
            .flat_map(|generators| generators.mentions(snapshot, class));
        let table = mentions.find(|mention| {
            mention
                .targets
                .iter()
                .any(|target| matches!(target, Target::Class(_)))
        })?;
        Some(format!(
            "it would change the rows of `{}`, which are the defs of `{class}`",
            table.record.name()
        ))
    }

    /// Whether a generator may come upon the defs of a class: it is one of a library, or is asked for by name.
    pub fn may_list(&self, class: ClassId) -> bool {
        let snapshot = &self.analysis.snapshot;
        let place = snapshot
            .class_named(class)
            .and_then(|class| snapshot.locate(class.signature.site));
        place.is_none_or(|place| is_library(self.analysis, place.file))
            || self
                .reason_for_members(&snapshot.text(class.name()))
                .is_some()
    }

    /// Whether the root is of a project that has generators of its own, whose source the checkout lacks.
    pub fn is_unsure(&self) -> bool {
        let db = self.analysis.db;
        let is_of_llvm = |&folder: &td_eval::File| {
            ["llvm", "clang"]
                .iter()
                .any(|project| db.path(folder).ends_with(project))
                && !td_project::is_installed(db, folder)
        };
        self.strings.is_unknown() && td_cpp::libraries(self.analysis).iter().any(is_of_llvm)
    }
}
