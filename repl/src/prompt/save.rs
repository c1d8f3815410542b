//! The inputs as one `.td` file that gives the same records.

use std::path::Path;

use td_eval::{File, Inclusion};

use super::Prompt;
use super::program::include_of;

impl Prompt {
    /// The text for a file in `folder`, and whether it had to copy loaded files, in which a
    /// statement was replaced.
    pub fn as_source(&self, folder: &Path) -> (String, bool) {
        let walk = self.snapshot.walk();
        let root = self.snapshot.root();
        let mut text = String::new();
        if walk
            .inclusions
            .iter()
            .any(|inclusion| self.is_loaded(inclusion.variant.file))
        {
            let flags: String = root
                .include_dirs
                .iter()
                .map(|folder| format!(" -I {folder:?}"))
                .collect();
            text += &format!("// Include folders:{flags}\n");
        }
        for name in root.defines.iter() {
            text += &format!("#ifndef {name}\n#define {name}\n#endif\n");
        }
        let copies = walk
            .tops
            .first()
            .is_some_and(|&top| self.loaded().is_some() && self.differs(&walk.inclusions[top]));
        if let Some(path) = self.loaded().filter(|_| !copies) {
            text += &(include_of(path.strip_prefix(folder).unwrap_or(path)) + "\n");
        }
        for &top in walk.tops.iter().skip(usize::from(!copies)) {
            self.write_out(&walk.inclusions[top], &mut text);
        }
        (text, copies)
    }

    /// Whether the root reads this file from the disk.
    pub fn is_loaded(&self, file: File) -> bool {
        self.snapshot.walk().inclusion_of(file).is_some() && file.is_on_disk(self.db())
    }

    /// Whether an `include` of it would read something other than what is evaluated.
    fn differs(&self, inclusion: &Inclusion) -> bool {
        let file = inclusion.variant.file;
        let mut inner = inclusion
            .includes
            .iter()
            .filter_map(|include| include.inclusion);
        self.overlays.holds(file)
            || self.program.number_of(self.db(), file).is_some()
            || inner.any(|index| self.differs(&self.snapshot.walk().inclusions[index]))
    }

    fn write_out(&self, inclusion: &Inclusion, out: &mut String) {
        let text = inclusion.text.as_str();
        let mut done = 0;
        for include in &inclusion.includes {
            let inner = include
                .inclusion
                .map(|index| &self.snapshot.walk().inclusions[index]);
            if let Some(inner) = inner.filter(|inner| self.differs(inner)) {
                push_lines(out, &text[done..include.range.start().into()]);
                self.write_out(inner, out);
                done = include.range.end().into();
            }
        }
        push_lines(out, &text[done..]);
    }
}

/// Each piece gets lines of its own, since it may start with a directive or end in a comment.
fn push_lines(out: &mut String, piece: &str) {
    if !piece.trim().is_empty() {
        *out += piece.trim();
        out.push('\n');
    }
}
