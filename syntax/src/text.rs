//! Source and names as plain text.

/// Whether a character can be part of a name.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name that `offset` is in or beside. It is empty if there is none.
pub fn word_at(text: &str, offset: usize) -> &str {
    let Some((before, after)) = text.split_at_checked(offset) else {
        return "";
    };
    let end = text.len() - after.trim_start_matches(is_word).len();
    &text[before.trim_end_matches(is_word).len()..end]
}

/// Source on one line, without comments, and cut to about `limit` bytes.
pub fn one_line(source: &str, limit: usize) -> String {
    let mut line = String::new();
    for token in crate::tokens(source) {
        if line.trim_end().len() > limit {
            break;
        }
        if !token.kind.is_trivia() {
            line += &source[token.range]
                .lines()
                .enumerate()
                .map(|(index, part)| if index == 0 { part } else { part.trim() })
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(" ");
        } else if !line.is_empty() && !line.ends_with([' ', '<', '(', '[']) {
            line.push(' ');
        }
    }
    shortened(line.trim_end(), limit)
}

/// The words of any text, with one space between them. Unlike [`one_line`], it takes `//` for text.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text`, or its first `limit` bytes and `…`.
pub fn shortened(text: &str, limit: usize) -> String {
    if text.len() > limit {
        format!("{}…", &text[..text.floor_char_boundary(limit)])
    } else {
        text.to_owned()
    }
}

/// Whether a new word starts at this byte of a name: after `_`, at a hump, or between a letter and a digit.
pub fn starts_word(name: &str, at: usize) -> bool {
    let bytes = name.as_bytes();
    let (Some(before), Some(here)) = (
        at.checked_sub(1).and_then(|before| bytes.get(before)),
        bytes.get(at),
    ) else {
        return true;
    };
    let is_before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    let is_hump = here.is_ascii_uppercase() && (before.is_ascii_lowercase() || is_before_lower);
    is_hump || *before == b'_' || before.is_ascii_digit() != here.is_ascii_digit()
}

/// The words of a name: `VSrc_32Op` is `V`, `Src`, `32` and `Op`.
pub fn words_of(name: &str) -> Vec<&str> {
    let cuts: Vec<_> = (0..=name.len())
        .filter(|&at| starts_word(name, at))
        .collect();
    let words = cuts
        .windows(2)
        .filter_map(|cut| name.get(cut[0]..cut[1]))
        .map(|word| word.trim_matches('_'));
    words.filter(|word| !word.is_empty()).collect()
}

/// A name in lower case, without underscores, and with one `#` for each number.
fn outline(name: &str) -> Vec<u8> {
    let letter = |byte: u8| {
        if byte.is_ascii_digit() {
            b'#'
        } else {
            byte.to_ascii_lowercase()
        }
    };
    let mut outline: Vec<_> = name.bytes().map(letter).collect();
    outline.dedup_by(|next, last| (*next, *last) == (b'#', b'#'));
    outline.retain(|&byte| byte != b'_');
    outline
}

/// Whether two names are alike as `uimm4` and `uimm12` are.
pub fn differ_only_in_numbers(left: &str, right: &str) -> bool {
    outline(left) == outline(right)
}

/// Whether two names are of one family: what they begin and end with alike is about half of them.
pub fn are_akin(left: &str, right: &str) -> bool {
    let left = outline(left);
    let right = outline(right);
    let start = left
        .iter()
        .zip(&right)
        .take_while(|(own, other)| own == other)
        .count();
    let ends = left[start..].iter().rev().zip(right[start..].iter().rev());
    let shared = start + ends.take_while(|(own, other)| own == other).count();
    left == right || (shared >= 3 && 9 * shared >= 2 * (left.len() + right.len()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_of_one_family() {
        for (left, right) in [
            ("uimm4", "uimm12"),
            ("ScalarConst", "VectorConst"),
            ("VSrc_32", "SSrc_64"),
        ] {
            assert!(super::are_akin(left, right), "{left}");
        }
        for (left, right) in [
            ("uimm4", "reglist"),
            ("imm0_7", "shift_imm"),
            ("InRegister", "NeverNull"),
        ] {
            assert!(!super::are_akin(left, right), "{left}");
        }
    }

    #[test]
    fn a_line_that_is_cut_at_a_space_says_so() {
        assert_eq!(super::one_line("first,\n  second", 6), "first,…");
        assert_eq!(super::one_line("[{a\n\n  b}]", 20), "[{a b}]");
    }
}
