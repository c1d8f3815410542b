//! The accepted inputs, and the texts that put them into the root.
//!
//! Each input is a file of its own. One that defines a name again is included in the place of the
//! old statement, so that what used the name comes after it, and no line of any file moves.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use td_eval::{Content, Database, File, Text};
use td_sema::declarations::{Outlined, outline};
use td_syntax::{SyntaxKind, TextEdit, TextRange, TextSize, literal};

/// The root when no file is loaded.
pub const NO_FILE: &str = "<no file>";
/// The file after the root, which includes the inputs.
pub const INPUTS: &str = "<inputs>";

#[derive(Clone, Default, PartialEq)]
pub struct Program {
    pub root: Option<PathBuf>,
    /// The inputs by their numbers.
    pub entries: BTreeMap<usize, Arc<str>>,
    /// The last number given out.
    pub count: usize,
    /// The inputs that follow the root, in order.
    pub tail: Vec<usize>,
    pub cuts: Vec<Cut>,
}

/// A statement that was defined again. It is known by its words, since its file may be edited.
#[derive(Clone, PartialEq)]
pub struct Cut {
    pub file: File,
    pub key: String,
    /// Which of the file's statements with that key it is.
    pub nth: usize,
    /// The inputs that stand in its place.
    pub fill: Vec<usize>,
}

impl Program {
    pub fn of(root: Option<PathBuf>) -> Program {
        Program {
            root,
            ..Program::default()
        }
    }

    pub fn last_entry(&self) -> Option<&Arc<str>> {
        self.entries.get(&self.count)
    }

    /// The same with one more input at its end, whose number is then `count`.
    pub fn with(&self, text: &str) -> Program {
        let mut longer = self.clone();
        longer.push(text);
        longer
    }

    /// Adds an input at its end.
    pub fn push(&mut self, text: &str) {
        self.count += 1;
        self.entries.insert(self.count, text.into());
        self.tail.push(self.count);
    }

    /// What it was before the last [`Program::push`].
    pub fn without_last(&self) -> Program {
        let mut shorter = self.clone();
        shorter.entries.remove(&self.count);
        shorter.tail.pop();
        shorter.count -= 1;
        shorter
    }

    /// Every list of inputs that stand somewhere.
    pub fn lists(&mut self) -> impl Iterator<Item = &mut Vec<usize>> {
        self.cuts
            .iter_mut()
            .map(|cut| &mut cut.fill)
            .chain([&mut self.tail])
    }

    pub fn number_of(&self, db: &Database, file: File) -> Option<usize> {
        let name = db.path(file).file_name()?.to_str()?;
        let number = name
            .strip_prefix("<input ")?
            .strip_suffix('>')?
            .parse()
            .ok()?;
        (self.entries.contains_key(&number) && entry_file(db, number) == file).then_some(number)
    }

    /// A file's text without any cut.
    pub fn original(&self, db: &Database, file: File) -> Content {
        match self.number_of(db, file) {
            Some(number) => Ok(Arc::new(Text::new(&*self.entries[&number]))),
            None => db.saved(file),
        }
    }
}

/// The file of an input that has been given a text.
pub fn entry_file(db: &Database, number: usize) -> File {
    db.file(&entry_path(number))
}

/// Gives an input its text.
pub fn set_entry(db: &mut Database, number: usize, text: &str) -> File {
    db.set_source(&entry_path(number), Ok(Arc::new(Text::new(text))))
}

/// Where an input is taken to be: in the working folder, so that an include
/// looks there, unless that has a name which no `include` can spell.
fn entry_path(number: usize) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let can_be_spelled = |folder: &PathBuf| {
            folder
                .to_str()
                .is_some_and(|text| !text.contains(char::is_control))
        };
        std::env::current_dir()
            .ok()
            .filter(can_be_spelled)
            .unwrap_or_else(|| "/".into())
    });
    FOLDER.join(format!("<input {number}>"))
}

pub fn include_of(path: &Path) -> String {
    format!("include {}", literal::quote(&path.to_string_lossy()))
}

fn includes(db: &Database, numbers: &[usize]) -> String {
    numbers
        .iter()
        .map(|&number| include_of(db.path(entry_file(db, number))) + " ")
        .collect()
}

/// A statement of a file, looking through `let`s and defsets.
pub struct KeyedStatement {
    /// Its keyword and name, or all its tokens if it has no name.
    pub key: String,
    pub own: TextRange,
    /// With the `let`s that hold nothing else, and go when it goes.
    pub range: TextRange,
}

pub fn pieces(text: &str) -> Vec<KeyedStatement> {
    let mut pieces = Vec::new();
    for Outlined {
        kind,
        name,
        range,
        range_with_lets,
    } in outline(text)
    {
        let end = name
            .filter(|_| kind != SyntaxKind::If)
            .unwrap_or(range)
            .end();
        let head = &text[TextRange::new(range.start(), end)];
        let words: Vec<_> = td_syntax::tokens(head)
            .filter(|token| !token.kind.is_trivia())
            .map(|token| &head[token.range])
            .collect();
        pieces.push(KeyedStatement {
            key: words.join(" "),
            own: range,
            range: range_with_lets,
        });
    }
    pieces
}

/// The files that are laid over because of a cut, each with the text that it was made from.
#[derive(Default)]
pub struct Overlays(HashMap<File, Content>);

impl Overlays {
    /// Makes the database hold `program`.
    pub fn lay(&mut self, db: &mut Database, program: &Program) {
        let cut_files: HashMap<_, _> = program
            .cuts
            .iter()
            .map(|cut| (cut.file, program.original(db, cut.file)))
            .collect();
        for &file in self.0.keys().filter(|file| !cut_files.contains_key(file)) {
            if file.overlaid(db) {
                db.remove_overlay(file);
            }
        }
        self.0 = cut_files;
        for (&number, text) in &program.entries {
            set_entry(db, number, text);
        }
        let mut last = Vec::new();
        for (&file, original) in &self.0 {
            let cuts: Vec<_> = program.cuts.iter().filter(|cut| cut.file == file).collect();
            let text = original.clone().unwrap_or_default();
            let edited = Text::decoded(
                with_cuts(db, text.as_str(), &cuts, &mut last),
                text.decoding,
            );
            match program.number_of(db, file) {
                Some(number) => _ = set_entry(db, number, edited.as_str()),
                None => db.overlay_content(file, original.clone().map(|_| Arc::new(edited))),
            }
        }
        last.sort_unstable();
        last.extend(&program.tail);
        db.overlay(db.file(INPUTS.as_ref()), includes(db, &last));
    }

    pub fn holds(&self, file: File) -> bool {
        self.0.contains_key(&file)
    }

    /// Those of the files that have been saved since, which the database cannot see.
    pub fn saved(&self, db: &Database, program: &Program) -> Vec<File> {
        self.0
            .iter()
            .filter(|&(&file, old)| program.original(db, file) != *old)
            .map(|(&file, _)| file)
            .collect()
    }
}

/// The inputs of a cut whose statement is gone are added to `displaced`.
fn with_cuts(db: &Database, text: &str, cuts: &[&Cut], displaced: &mut Vec<usize>) -> String {
    let pieces = pieces(text);
    let mut places = Vec::new();
    for cut in cuts {
        match pieces
            .iter()
            .filter(|piece| piece.key == cut.key)
            .nth(cut.nth)
        {
            Some(piece) => places.push((piece.range, &cut.fill)),
            None => displaced.extend(&cut.fill),
        }
    }
    places.sort_by_key(|(range, _)| range.start());
    let mut edit = TextEdit::default();
    let mut done = TextSize::default();
    for (range, fill) in places {
        // A cut inside a defset went with that defset.
        if range.start() >= done {
            let line_ends: String = text[range].matches(['\n', '\r']).collect();
            edit.replace(range, includes(db, fill) + &line_ends);
            done = range.end();
        }
    }
    edit.apply(text)
        .unwrap_or_else(|| unreachable!("no two cuts overlap"))
}
