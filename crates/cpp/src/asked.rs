//! The names that the generators in a checkout ask for, as far as their strings tell.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Class, ClassId, Db, File, Location, Name, Type};
use td_sema::Analysis;
use td_syntax::TextRange;

use crate::lexer::{CppTokenKind, Lexer, is_word_byte};
use crate::text_range;

/// The strings of the generators that read a root.
pub struct Asked<'a> {
    analysis: &'a Analysis<'a>,
    sources: Vec<File>,
}

/// The strings of a file that are one word, each with its first place. Those that only go into its output are left out.
#[salsa::tracked(returns(ref))]
fn quoted_words(db: &dyn Db, file: File) -> FxHashMap<String, TextRange> {
    let text = file.skim(db).unwrap_or_default();
    let mut words = FxHashMap::default();
    for (_, range) in Lexer::new(text.as_str()).filter(|(kind, _)| *kind == CppTokenKind::String) {
        let before = text
            .as_str()
            .get(..range.start)
            .unwrap_or_default()
            .trim_end();
        if before.ends_with("<<") || before.ends_with("+=") {
            continue;
        }
        let word = text
            .as_str()
            .get(range.clone())
            .unwrap_or_default()
            .trim_matches('"');
        if word.bytes().all(is_word_byte) {
            words.entry(word.to_owned()).or_insert(text_range(range));
        }
    }
    words
}

impl<'a> Asked<'a> {
    /// For the generators of the projects whose files the root reads.
    pub fn new(analysis: &'a Analysis<'a>) -> Asked<'a> {
        let files: Vec<_> = analysis.snapshot.walk().files().collect();
        Asked {
            analysis,
            sources: analysis
                .project
                .generator_sources(analysis.db, analysis.root_file(), &files),
        }
    }

    /// Whether the checkout lacks the source of those generators.
    pub fn is_unknown(&self) -> bool {
        self.sources.is_empty()
    }

    fn places(&self, name: &str) -> impl Iterator<Item = Location> {
        self.sources.iter().filter_map(move |&file| {
            Some(Location {
                file,
                range: *quoted_words(self.analysis.db, file).get(name)?,
            })
        })
    }

    /// Where a generator spells the name of a class.
    pub fn class(&self, name: &str) -> Option<Location> {
        self.places(name).next()
    }

    /// Where a build file gives the name of a def to a generator, as in `-combiners="Name"`.
    pub fn in_build(&self, name: &str) -> Option<Location> {
        let Analysis { db, project, .. } = *self.analysis;
        let &file = project
            .build_files_near(db, self.analysis.root_file())
            .first()?;
        let text = db.borrow_text(file).as_str();
        let is_given = |&(start, _): &(usize, &str)| {
            let flag = text[..start]
                .rsplit(char::is_whitespace)
                .next()
                .unwrap_or_default();
            flag.starts_with('-')
                && flag.ends_with(['=', '"', ','])
                && !text
                    .as_bytes()
                    .get(start + name.len())
                    .is_some_and(|&byte| is_word_byte(byte))
        };
        let (start, _) = text.match_indices(name).find(is_given)?;
        Some(Location {
            file,
            range: text_range(start..start + name.len()),
        })
    }

    /// Where one spells the name of a def. A file that is named after another back end is about that one's defs.
    pub fn def(&self, name: &str) -> Option<Location> {
        let db = self.analysis.db;
        let own = db.path(self.analysis.root_file()).parent()?;
        let siblings = db.file(own.parent()?).entries(db).unwrap_or_default();
        let is_back_end = own.parent()?.ends_with("Target");
        let is_for_another = |place: &Location| {
            let file = db
                .path(place.file)
                .file_name()
                .unwrap_or_default()
                .as_encoded_bytes();
            is_back_end
                && siblings.iter().any(|other| {
                    Some(&*other.name) != own.file_name()
                        && file.starts_with(other.name.as_encoded_bytes())
                })
        };
        self.places(name).find(|place| !is_for_another(place))
    }

    /// Where one spells the name of a field that some classes declare, if it can come to a def of those.
    pub fn field(&self, name: Name, owners: &[ClassId]) -> Option<Location> {
        let eval = &*self.analysis.snapshot;
        let place = self.class(&eval.text(name))?;
        let read = self.classes_read();
        let has_it = |class: &Class| owners.iter().any(|&owner| class.is_or_derives_from(owner));
        let is_mixed_in = || {
            eval.defs().any(|def| {
                owners.iter().any(|&owner| def.derives_from(owner))
                    && def.ancestors().any(|ancestor| read.contains(&ancestor))
            })
        };
        (owners.is_empty()
            || eval
                .classes()
                .filter(has_it)
                .any(|class| is_among(class, &read))
            || is_mixed_in())
        .then_some(place)
    }

    /// The classes that a generator names, and those that it comes to through the fields that it names.
    fn classes_read(&self) -> FxHashSet<ClassId> {
        let eval = &*self.analysis.snapshot;
        let mut asked = FxHashMap::default();
        let mut is_asked = |name: Name| {
            *asked
                .entry(name)
                .or_insert_with(|| self.class(&eval.text(name)).is_some())
        };
        let mut read: FxHashSet<_> = eval
            .classes()
            .map(Class::id)
            .filter(|class| is_asked(class.name()))
            .collect();
        let element = |ty: Type| match eval.type_kind(ty) {
            td_eval::TypeKind::List(inner) => inner,
            _ => ty,
        };
        loop {
            td_eval::checkpoint();
            let before = read.len();
            for class in eval.classes() {
                if is_among(class, &read) {
                    for (field, _) in class.fields().filter(|(field, _)| is_asked(field.name)) {
                        read.extend(eval.classes_of(element(field.ty)));
                    }
                }
            }
            if read.len() == before {
                return read;
            }
        }
    }
}

/// Whether a class is one of `classes`, or derives from one.
fn is_among(class: Class, classes: &FxHashSet<ClassId>) -> bool {
    classes.contains(&class.id())
        || class
            .ancestors()
            .iter()
            .any(|ancestor| classes.contains(ancestor))
}
