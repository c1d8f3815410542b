//! "Did you mean".

/// A shorter word begins too many names.
const SHORTEST_BEGINNING: usize = 8;

/// The candidate whose name is closest to `word`, if one is close enough to be a likely slip.
pub fn closest<'a, T>(word: &str, candidates: impl Iterator<Item = (&'a [u8], T)>) -> Option<T> {
    let allowed = (word.len() / 3).min(3);
    let lower = word.to_ascii_lowercase();
    let letters = |name: &[u8]| {
        name.iter().fold(0, |set, letter| {
            set | 1 << (letter.to_ascii_lowercase() % 64)
        })
    };
    let own: u64 = letters(word.as_bytes());
    let is_near = |name: &[u8]| {
        name.len().abs_diff(word.len()) <= allowed
            && (letters(name) ^ own).count_ones() as usize <= 2 * allowed
    };
    // A long name is often written without its last word, as `Demo_Fixed` for `Demo_FixedType`.
    let lacks_its_end = |name: &[u8]| {
        word.len() >= SHORTEST_BEGINNING
            && name.len() <= word.len() * 3 / 2
            && name.starts_with(word.as_bytes())
    };
    let plausible = |name: &[u8]| {
        word.len() < 200 && name != word.as_bytes() && (is_near(name) || lacks_its_end(name))
    };
    let scored = candidates
        .filter(|(name, _)| plausible(name))
        .filter_map(|(name, item)| {
            let name = std::str::from_utf8(name).ok()?;
            let distance = strsim::osa_distance(&lower, &name.to_ascii_lowercase());
            (distance <= allowed || lacks_its_end(name.as_bytes()))
                .then(|| ((distance, strsim::osa_distance(word, name), name), item))
        });
    scored.min_by_key(|&(score, _)| score).map(|(_, item)| item)
}
