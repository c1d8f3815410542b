//! Counts and lists in sentences.

/// `1,204`.
pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// `1 record`, `1,204 records`.
pub fn counted(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// `A, B and 7 more`.
pub fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = joined(names.iter().take(most));
    if names.len() > most {
        format!("{shown} and {} more", grouped(names.len() - most))
    } else {
        shown
    }
}

/// `A, B, C`.
pub fn joined(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            text += ", ";
        }
        text += item.as_ref();
    }
    text
}

/// "`add` takes 2 operands, and is given 3". `names` are those of the operands, if they have any.
pub fn wrong_count(operator: &str, takes: &str, names: &[impl AsRef<str>], given: usize) -> String {
    let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
    let names = if names.is_empty() {
        String::new()
    } else {
        format!(" ({})", names.join(", "))
    };
    format!("`{operator}` takes {takes}{names}, and is given {given}")
}

/// Whether a list of names between blanks has a name. One that ends in `*` stands for all that begin so.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|own| {
        own.strip_suffix('*')
            .map_or(own == name, |start| name.starts_with(start))
    })
}

/// Reads a number as a debugger or a generated file has it: `0x1F`, `0b101`, `31ULL`.
pub fn parse_number(text: &str) -> Option<u128> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    match digits.split_at_checked(2) {
        Some(("0x", digits)) => u128::from_str_radix(digits, 16).ok(),
        Some(("0b", digits)) => u128::from_str_radix(digits, 2).ok(),
        _ => digits.parse().ok(),
    }
}
