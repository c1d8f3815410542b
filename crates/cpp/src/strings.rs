//! The C++ in the strings and code blocks of `.td` files.

use rustc_hash::FxHashMap;
use td_eval::{Evaluation, File};
use td_sema::usages::{CppScope, Generators};
use td_sema::{Analysis, Code, OrderedSet};
use td_syntax::{SyntaxKind, TextRange, literal};

use crate::meaning::{Certainty, Setting};
use crate::search::{CppSearch, UseInFile};
use crate::uses::{CppUse, Sought};

/// The fields whose strings are for people.
const PROSE_FIELDS: [&str; 2] = ["description", "summary"];

/// The `.td` files of the checkout that spell one of the names.
pub(crate) fn files_spelling(search: &CppSearch, sought: &Sought) -> Vec<File> {
    let Analysis { db, project, .. } = *search.analysis;
    let spells = |file: &File| {
        td_eval::checkpoint();
        file.skim(db)
            .is_ok_and(|text| sought.is_spelled_in(text.as_str().as_bytes()))
    };
    project
        .files_around(db, Some(search.origin))
        .iter()
        .copied()
        .filter(spells)
        .collect()
}

/// The uses in some files. What a string's C++ is put into is known only from its records, so a
/// file that may be evaluated with the names is evaluated, if one of its strings has a word.
pub(crate) fn uses(
    search: &CppSearch,
    sought: &Sought,
    setting: Setting,
    files: &[File],
    generators: &[&dyn Generators],
) -> Vec<UseInFile> {
    let Analysis { db, project, .. } = *search.analysis;
    let mut found = Vec::new();
    for &file in files {
        let Ok(text) = file.skim(db) else { continue };
        let strings = strings_with(text.as_str(), sought);
        if strings.is_empty() {
            continue;
        }
        let judge = |eval: Option<&Evaluation>| -> Vec<UseInFile> {
            let uses = strings.iter().flat_map(|&range| {
                let scopes = eval.and_then(|eval| {
                    Some(scopes_of(
                        Code::token_at(eval, file, range.start())?,
                        generators,
                    ))
                });
                in_string(sought, setting, &text.as_str()[range], scopes)
                    .into_iter()
                    .map(move |usage| usage.moved_by(range.start()))
            });
            uses.map(|usage| UseInFile { file, usage }).collect()
        };
        if search.analysis.snapshot.walk().inclusion_of(file).is_some() {
            found.extend(judge(Some(&search.analysis.snapshot)));
            continue;
        }
        let is_worth_a_root = strings
            .iter()
            .any(|&range| may_have_doubt(sought, &text.as_str()[range]))
            && project
                .relatives(db, search.origin)
                .is_ok_and(|all| all.contains(&file));
        if is_worth_a_root
            && let choice = project.find_root(db, file)
            && choice.includes(db, search.origin)
        {
            let was_loaded = db.is_loaded(&choice.root);
            found.extend(judge(Some(&db.snapshot(&choice.root))));
            if !was_loaded {
                db.unload(&choice.root);
            }
        } else {
            found.extend(judge(None));
        }
    }
    found
}

/// Whether some code has a use that its records could settle. A word that is certain as it stands, or that no C++ could hold, is none.
fn may_have_doubt(sought: &Sought, code: &str) -> bool {
    let hopeful = Setting {
        is_related: true,
        is_home: true,
        ..Setting::default()
    };
    sought
        .uses_in(code, hopeful)
        .iter()
        .any(|usage| usage.certainty == Certainty::Possible)
}

/// The insides of the strings and code blocks that have one of the words, and are no prose.
fn strings_with(text: &str, sought: &Sought) -> Vec<TextRange> {
    let mut strings = Vec::new();
    let mut last_word = "";
    let mut field = "";
    for token in td_syntax::tokens(text) {
        let own = &text[token.range];
        match token.kind {
            SyntaxKind::Ident => last_word = own,
            SyntaxKind::Equal => field = last_word,
            SyntaxKind::Semi | SyntaxKind::InKw | SyntaxKind::Colon | SyntaxKind::LBrace => {
                field = ""
            }
            SyntaxKind::String | SyntaxKind::Code
                if !PROSE_FIELDS.contains(&field) && sought.is_spelled_in(own.as_bytes()) =>
            {
                strings.push(crate::text_range(literal::inside(own)) + token.range.start());
            }
            _ => {}
        }
    }
    strings
}

/// What the generators put a string into, for each record that it has a part in.
fn scopes_of(string: Code, generators: &[&dyn Generators]) -> Vec<CppScope> {
    let letters = string.text().trim_matches('"');
    let records = string.statement().affected_records();
    let scopes = records.into_iter().flat_map(|record| {
        generators
            .iter()
            .filter_map(move |generator| generator.cpp_scope(record, letters))
    });
    scopes.collect::<OrderedSet<_>>().into_iter().collect()
}

/// A use is certain if it is so in each of the `scopes`, which are None if the file is not evaluated with the names.
fn in_string(
    sought: &Sought,
    setting: Setting,
    code: &str,
    scopes: Option<Vec<CppScope>>,
) -> Vec<CppUse> {
    let is_regex = code.starts_with('^');
    let is_code = !is_regex && (code.contains(['(', ';']) || code.contains("::"));
    let is_related = scopes
        .as_ref()
        .is_some_and(|scopes| is_code || !scopes.is_empty());
    let setting = Setting {
        is_related,
        is_home: is_related,
        ..setting
    };
    let Some(scopes) = scopes.filter(|scopes| !scopes.is_empty()) else {
        let mut uses = sought.uses_in(code, setting);
        uses.retain(|usage| is_related || (usage.certainty == Certainty::Certain && is_code));
        return uses;
    };
    let mut by_place = FxHashMap::<TextRange, (CppUse, usize)>::default();
    for scope in &scopes {
        for usage in sought.uses_in(
            code,
            Setting {
                outer: Some(scope),
                ..setting
            },
        ) {
            let is_certain = usage.certainty == Certainty::Certain;
            by_place.entry(usage.range).or_insert((usage, 0)).1 += usize::from(is_certain);
        }
    }
    let settle = |(mut usage, certain): (CppUse, usize)| {
        usage.certainty = if certain == scopes.len() {
            Certainty::Certain
        } else {
            Certainty::Possible
        };
        usage
    };
    by_place.into_values().map(settle).collect()
}
