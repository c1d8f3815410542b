//! From the tables to the C++ that uses their names, or that defines what they name.

use td_checks::GENERATORS;
use td_cpp::{CppSearch, UseInFile, UseRole};
use td_eval::facts::Target;
use td_eval::{File, Location, Record};
use td_project::CutShort;
use td_sema::usages::{CppForm, CppName, CppScope, Usage};
use td_sema::{Analysis, Call, Code, Expression, Fields, OrderedSet, Subject, token_at};
use td_syntax::{TextRange, TextSize};

use crate::dialect::names::records_at;

fn names_of(record: Record) -> impl Iterator<Item = CppName> {
    GENERATORS
        .iter()
        .flat_map(move |generator| generator.cpp_names(record))
}

/// The uses in C++ of the `names` of what is written in `origin`: the certain ones, and those that macros put together.
pub(crate) fn uses(
    analysis: &Analysis,
    origin: File,
    mut names: Vec<CppName>,
) -> Result<Vec<Usage>, CutShort> {
    // Many records may expect one function, such as `printOperand`. One that is named after the def is its own.
    names.retain(|name| {
        name.form == CppForm::Generated
            || (name.form == CppForm::Expected && name.spot.field.is_empty())
    });
    let found = CppSearch {
        analysis,
        origin,
        names: &names,
    }
    .everywhere(GENERATORS)?;
    let usage = |found: &UseInFile| Usage {
        place: found.place(),
        role: td_eval::facts::Role::Reads,
        is_computed: found.usage.role == UseRole::Builds,
    };
    Ok(found
        .iter()
        .filter(|found| found.is_certain() || found.usage.role == UseRole::Builds)
        .map(usage)
        .collect())
}

/// Where C++ defines each of some names, or failing that, declares it or has it from a macro.
fn definitions(
    analysis: &Analysis,
    origin: File,
    names: impl Iterator<Item = CppName>,
) -> Vec<Location> {
    let mut seen = OrderedSet::default();
    let names: Vec<_> = names
        .filter(|name| seen.insert((name.scope.clone(), name.word.clone())))
        .collect();
    let found = CppSearch {
        analysis,
        origin,
        names: &names,
    }
    .nearby();
    let weight = |found: &UseInFile| match found.usage.role {
        UseRole::Defines => 3,
        UseRole::Builds => 2,
        UseRole::Declares => 1,
        _ => 0,
    };
    let mut best = vec![0; names.len()];
    for found in &found {
        best[found.usage.name] = weight(found).max(best[found.usage.name]);
    }
    // A function that is only ever an argument of a macro is defined by one of those.
    let is_best = |found: &&UseInFile| {
        weight(found) == best[found.usage.name]
            && (weight(found) > 0 || names[found.usage.name].scope == CppScope::Includer)
    };
    found.iter().filter(is_best).map(UseInFile::place).collect()
}

/// The functions and enumerators that the word at `offset` in a string is the name of, or a part of the name of.
pub(crate) fn named_in_string(
    analysis: &Analysis,
    string: Code,
    offset: TextSize,
) -> Vec<Location> {
    let word = td_syntax::text::word_at(string.text(), (offset - string.range().start()).into());
    let instances = Call::around(string).filter_map(|call| {
        Expression::at(string.eval, call.code.site())?
            .value()?
            .as_record()
    });
    let mut names = Vec::new();
    for record in instances
        .chain(records_at(string))
        .filter(|_| !word.is_empty())
    {
        let has_it = |name: &CppName| {
            name.word.contains(word) && record.text(&name.spot.field).contains(word)
        };
        names
            .extend(names_of(record).filter(|name| name.form == CppForm::Expected && has_it(name)));
    }
    if names.iter().any(|name| name.word == word) {
        names.retain(|name| name.word == word);
    }
    // A class that nothing uses yet has no record to say so.
    let is_hook = |member: td_sema::Member| {
        member.code.contains(string) && td_llvm::cpp::names_function(member.field())
    };
    if names.is_empty() && !word.is_empty() && string.statement().assignments().any(is_hook) {
        names.push(CppName::new(CppScope::Includer, word).written(CppForm::Expected));
    }
    definitions(analysis, string.unit.file, names.into_iter())
}

/// What C++ writes by hand for the record at a cursor, or for the field that is set there, such as `hasVerifier`.
pub fn implementations(analysis: &Analysis, file: File, offset: TextSize) -> Vec<Location> {
    let eval = &*analysis.snapshot;
    let Some((subject, range)) = token_at(&analysis.tree(file), offset)
        .and_then(|token| Subject::at(eval, file, &token, offset))
    else {
        return Vec::new();
    };
    let Some(token) = Code::token_at(eval, file, range.start()) else {
        return Vec::new();
    };
    let (records, field): (Vec<_>, _) = match subject {
        Subject::Name(_, _, Target::Def(def)) => (Vec::from_iter(eval.def(def)), None),
        Subject::DefiningStatement(_) | Subject::Name(_, _, Target::OwnDef(_)) => {
            (records_at(token).collect(), None)
        }
        Subject::Name(_, _, Target::Field(..)) | Subject::OuterLet(_) => {
            (records_at(token).collect(), Some(token.text()))
        }
        _ => return Vec::new(),
    };
    let Some(origin) = records
        .first()
        .and_then(|record| eval.locate(record.origin().site))
        .map(|place| place.file)
    else {
        return Vec::new();
    };
    let expected = records
        .iter()
        .flat_map(|&record| names_of(record))
        .filter(|name| name.form == CppForm::Expected);
    let mut places = OrderedSet::from_iter(definitions(
        analysis,
        origin,
        expected.filter(|name| field.is_none_or(|field| name.spot.field == field)),
    ));
    if field.is_none() || field == Some("extraClassDeclaration") {
        let classes = records
            .iter()
            .filter_map(|&record| td_mlir::Entity::of(record));
        let names: Vec<_> = classes
            .map(|own| {
                CppName::new(
                    CppScope::Namespace(own.cpp_namespace().into_owned()),
                    own.cpp_class(),
                )
            })
            .collect();
        for found in (CppSearch {
            analysis,
            origin,
            names: &names,
        })
        .nearby()
        .into_iter()
        .filter(UseInFile::is_certain)
        {
            if let UseRole::HasMethod(length, distance) = found.usage.role {
                places.insert(Location {
                    file: found.file,
                    range: TextRange::at(found.usage.range.start() + distance, length),
                });
            }
        }
    }
    let mut places = Vec::from_iter(places);
    places.sort_by_key(|place| (analysis.db.path(place.file), place.range.start()));
    places
}
