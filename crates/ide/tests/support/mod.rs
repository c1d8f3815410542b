//! A workspace in a temporary folder, made from one piece of text.
//!
//! A line `//- path` starts a file; text before the first is `main.td`. `‸` marks the cursor.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::path::PathBuf;

use td_eval::{File, Location};
use td_ide::{Analysis, Workspace};
use td_project::{Overrides, Project, RealDisk};
use td_syntax::TextSize;

pub struct Fixture {
    pub workspace: Workspace,
    /// The file with the cursor, or else the first. It is open.
    pub file: File,
    pub offset: TextSize,
    pub folder: PathBuf,
    _guard: tempfile::TempDir,
}

impl Fixture {
    pub fn new(source: &str) -> Fixture {
        let guard = tempfile::tempdir().unwrap();
        let db = RealDisk::database();
        let folder = guard.path().canonicalize().unwrap();
        let project = Project::new(std::slice::from_ref(&folder), Overrides::default());
        let source = if source.trim_start().starts_with("//- ") {
            source.trim_start().to_owned()
        } else {
            format!("//- main.td\n{source}")
        };
        let files: Vec<(&str, &str)> =
            source.split("//- ").skip(1).map(|part| part.split_once('\n').unwrap()).collect();
        for (name, text) in &files {
            std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.join(name), text.replace('‸', "")).unwrap();
        }
        let (name, text) = files.iter().find(|(_, text)| text.contains('‸')).unwrap_or(&files[0]);
        let mut workspace = Workspace::new(db, project, Default::default());
        let file = workspace.set_text(&folder.join(name), text.replace('‸', ""));
        Fixture { workspace, file, offset: TextSize::new(text.find('‸').unwrap_or(0) as u32), folder, _guard: guard }
    }

    pub fn analysis(&mut self) -> Analysis<'_> {
        self.workspace.analysis(self.file)
    }

    /// Calls a feature at the cursor.
    pub fn at_cursor<T, E: std::fmt::Debug>(
        &mut self,
        feature: impl FnOnce(&mut Analysis, File, TextSize) -> Result<T, E>,
    ) -> T {
        let (file, offset) = (self.file, self.offset);
        feature(&mut self.analysis(), file, offset).unwrap()
    }

    /// `main.td:3: def «A» : C;`
    pub fn show(&self, place: Location) -> String {
        let db = self.workspace.db();
        let text = db.text(place.file);
        let line = text.line(text.line_of(place.range.start()));
        let (start, end) = (usize::from(place.range.start()), usize::from(place.range.end().min(line.end())));
        let (before, after) = (&text.as_str()[line.start().into()..start], &text.as_str()[end..line.end().into()]);
        format!(
            "{}: {}«{}»{after}",
            td_ide::doc::place_label(db, place),
            before.trim_start(),
            &text.as_str()[start..end]
        )
    }

    pub fn show_all(&self, places: impl IntoIterator<Item = Location>) -> String {
        places.into_iter().map(|place| self.show(place) + "\n").collect()
    }
}
