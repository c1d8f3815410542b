//! A location as a person or a script reads it.

use std::path::PathBuf;

use td_eval::{Database, Location};

/// Lines and columns count from 1, columns in bytes, and the end is just after the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's whole path.
    pub path: PathBuf,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column after the last.
    pub end_column: u32,
}

/// As its [`Place::file`] and its line.
impl serde::Serialize for Place {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("file", &self.file())?;
        map.serialize_entry("line", &self.line)?;
        map.end()
    }
}

impl Place {
    /// Where a location is in the files as they are.
    pub fn of(db: &Database, location: Location) -> Place {
        let text = db.text(location.file);
        let [(line, column), (end_line, end_column)] =
            [location.range.start(), location.range.end()].map(|offset| {
                let line = text.line_of(offset);
                (line + 1, u32::from(offset - text.line(line).start()) + 1)
            });
        Place {
            path: db.path(location.file).to_owned(),
            line,
            column,
            end_line,
            end_column,
        }
    }

    /// Its path, from the working folder if it lies below that.
    pub fn file(&self) -> String {
        td_project::from_here(&self.path)
            .to_string_lossy()
            .into_owned()
    }

    /// `FILE:LINE`, with the file's name alone.
    pub fn label(&self) -> String {
        format!("{}:{}", td_eval::name_of(&self.path), self.line)
    }
}

/// `FILE:LINE`, with the file's name alone.
pub fn place_label(db: &Database, location: Location) -> String {
    Place::of(db, location).label()
}
