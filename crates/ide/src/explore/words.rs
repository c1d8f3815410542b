//! Counts and lists in sentences.

/// `1,204`.
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// `A, B and 7 more`.
pub fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: String = names.iter().take(most).map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", grouped(names.len() - most)) } else { shown }
}

/// Source on one line, of at most about `most` bytes.
pub fn one_line(text: &str, most: usize) -> String {
    let line: String = text.lines().map(str::trim).collect::<Vec<&str>>().join(" ");
    if line.len() > most { format!("{}…", &line[..line.floor_char_boundary(most)]) } else { line }
}
