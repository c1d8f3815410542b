//! A root made from a fixture's source, without a project around it.

#![allow(dead_code, reason = "each test program uses its own part")]

use td_eval::{Database, File, Location, Purpose, Root, Session, Snapshot};

pub struct Loaded {
    pub db: Database,
    pub file: File,
    pub llvm_version: u32,
}

impl Loaded {
    pub fn new(source: &str) -> Loaded {
        let mut db = Database::in_memory();
        for (name, text) in td_fixture::files(source) {
            db.overlay(db.file(name.as_ref()), text);
        }
        Loaded {
            file: db.file("main.td".as_ref()),
            db,
            llvm_version: Root::DEFAULT_LLVM_VERSION,
        }
    }

    pub fn set(&mut self, text: &str) {
        self.db.overlay(self.file, text);
    }

    pub fn root(&self) -> Root {
        Root {
            include_dirs: vec!["".into()],
            llvm_version: self.llvm_version,
            ..Root::new("main.td")
        }
    }

    pub fn session(&self, purpose: Purpose) -> Snapshot {
        Session::new(purpose).run(&self.db, &self.root())
    }

    /// `3 `Foo`: message`, with the related places indented below.
    pub fn report(&self, session: &Snapshot) -> String {
        let place = |place: Location| {
            let text = self.db.text(place.file);
            format!(
                "{} `{:.40}`",
                text.line_of(place.range.start()) + 1,
                &text.as_str()[place.range]
            )
        };
        let related = |(at, label): &(Location, String)| format!("  {}: {label}\n", place(*at));
        session
            .diagnostics()
            .iter()
            .map(|found| {
                format!(
                    "{}: {}\n{}",
                    place(found.location),
                    found.message,
                    found.related.iter().map(related).collect::<String>()
                )
            })
            .collect()
    }
}

/// The name and text of each file in a folder of `tests/cases`.
pub fn cases(folder: &str) -> Vec<(String, String)> {
    td_fixture::texts_in(&format!("tests/cases/{folder}"))
}
