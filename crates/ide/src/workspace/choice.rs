//! The root that each file is shown in. It depends on the files and on which of them are open, and
//! never on what was open before, so that a running server chooses as a fresh one would.

use std::path::{Path, PathBuf};

use td_eval::{Database, File, Root, Unreadable};
use td_project::{Choice, Project, RootReason};

use super::{Language, Workspace};
use crate::terminal::short_path;

impl Workspace {
    /// The root that `file` is shown in, and why.
    pub fn choice(&self, file: File) -> Choice {
        if self.choices.borrow().0 != self.db.revision() {
            self.choices
                .replace((self.db.revision(), Default::default()));
        }
        if let Some(known) = self.choices.borrow().1.get(&file) {
            return known.clone();
        }
        let choice = self.choose(file);
        self.choices.borrow_mut().1.insert(file, choice.clone());
        choice
    }

    fn choose(&self, file: File) -> Choice {
        for path in self
            .preferred
            .iter()
            .rev()
            .filter(|path| self.db.file(path).is_file(&self.db))
        {
            let choice = Choice {
                root: self.project.root(&self.db, path),
                found: RootReason::Chosen,
            };
            if choice.includes(&self.db, file) {
                return choice;
            }
        }
        if let Some(choice) = self.project.fixed_root(&self.db, file) {
            return choice;
        }
        // Someone who comes to a shared file from a back end wants to see it in that back end.
        let open = self
            .open
            .iter()
            .map(|open| open.file)
            .take_while(|&other| other != file);
        let earlier: Vec<_> = open
            .filter(|&other| self.language(other) == Language::TableGen)
            .collect();
        // Asking in this order keeps the recursion one level deep.
        let choices: Vec<_> = earlier
            .into_iter()
            .map(|other| self.choice(other))
            .collect();
        match choices
            .into_iter()
            .rfind(|choice| choice.includes(&self.db, file))
        {
            Some(choice) if self.db.file(&choice.root.path) == file => Choice {
                found: RootReason::Unincluded,
                ..choice
            },
            Some(choice) if choice.found == RootReason::Unincluded => Choice {
                found: RootReason::Includer,
                ..choice
            },
            Some(choice) => choice,
            None => self.project.find_root(&self.db, file),
        }
    }

    /// Takes up the roots that the user had switched to before a restart, the latest last.
    pub fn prefer(&mut self, roots: Vec<PathBuf>) {
        self.preferred = roots;
        self.choices.take();
    }

    /// Shows `file`, and the other files that it includes, in the root at `path`.
    pub fn switch_root(&mut self, file: File, path: &Path) -> Result<(), String> {
        let root = self.project.root(&self.db, self.db.real_path(path));
        if self.db.walk(&root).inclusion_of(file).is_none() {
            return Err(format!(
                "{} does not include {}",
                path.display(),
                self.db.path(file).display()
            ));
        }
        self.preferred.retain(|earlier| *earlier != root.path);
        self.preferred.push(root.path);
        self.choices.take();
        Ok(())
    }
}

/// The root for a file that is named on a command line, and a sentence that says so if it is another file.
pub fn root_for(
    project: &Project,
    db: &Database,
    path: &Path,
) -> Result<(Root, Option<String>), String> {
    db.saved(db.file(path)).map_err(|unreadable| {
        let reason = match &unreadable {
            Unreadable::Absent if db.file(path).is_folder(db) => {
                "it is a folder; name a .td file in it"
            }
            Unreadable::Absent => "there is no such file",
            Unreadable::Refused(reason) => reason,
        };
        format!("cannot read `{}`: {reason}", path.display())
    })?;
    let choice = project.root_to_load(db, db.file(path));
    let part = db.real_path(path);
    let root = db.real_path(&choice.root.path);
    let remark = format!(
        "{} is included by {}, so that root is loaded",
        short_path(part),
        short_path(root)
    );
    Ok((choice.root.clone(), (root != part).then_some(remark)))
}
