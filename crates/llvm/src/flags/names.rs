//! How alike two names are, by their words.

/// Words that say what kind of thing a name is, and that one side often leaves out.
const FILLERS: [&str; 9] = [
    "is", "has", "to", "bit", "bits", "value", "val", "flag", "flags",
];

/// The words of a name, in lower case: `VFPNeonA8_x` is `vfp neon a 8 x`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct NameWords(pub Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameLikeness {
    /// They have a word in common.
    Touching,
    /// All the words of one are in the other.
    Within,
    /// The same words, but for their order and fillers.
    Reworded,
    Same,
}

impl NameWords {
    pub fn of(text: &str) -> NameWords {
        NameWords(
            td_syntax::text::words_of(text)
                .into_iter()
                .map(str::to_ascii_lowercase)
                .collect(),
        )
    }

    pub fn without(&self, unwanted: impl Fn(&String) -> bool) -> NameWords {
        NameWords(
            self.0
                .iter()
                .filter(|word| !unwanted(word))
                .cloned()
                .collect(),
        )
    }

    pub fn without_fillers(&self) -> NameWords {
        self.without(|word| FILLERS.contains(&word.as_str()))
    }

    /// The words that could tell it from an unrelated name.
    pub fn telling(&self) -> impl Iterator<Item = &String> {
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        self.0.iter().filter(move |word| {
            word.len() > 1 && !is_number(word) && !FILLERS.contains(&word.as_str())
        })
    }

    /// Equal for names that differ only in case and underscores.
    pub fn spelling(&self) -> String {
        self.0.concat()
    }

    /// Equal for names that differ only in the order of their words. Numbers keep their order.
    pub fn bag(&self) -> String {
        let mut words: Vec<_> = self.0.iter().map(String::as_str).collect();
        words.sort_by_key(|word| {
            if word.starts_with(|c: char| c.is_ascii_digit()) {
                ""
            } else {
                word
            }
        });
        words.join(" ")
    }

    pub fn likeness(&self, other: &NameWords) -> Option<NameLikeness> {
        let left = self.without_fillers();
        let right = other.without_fillers();
        let within = |inner: &NameWords, outer: &NameWords| {
            inner.0.iter().all(|word| outer.0.contains(word))
        };
        if self.spelling() == other.spelling() {
            (!self.0.is_empty()).then_some(NameLikeness::Same)
        } else if !left.0.is_empty()
            && (left.spelling() == right.spelling() || left.bag() == right.bag())
        {
            Some(NameLikeness::Reworded)
        } else if !left.telling().any(|word| right.0.contains(word)) {
            None
        } else {
            Some(if within(&left, &right) || within(&right, &left) {
                NameLikeness::Within
            } else {
                NameLikeness::Touching
            })
        }
    }

    /// Keys of which two names share one if they are at all alike.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let bare = self.without_fillers();
        self.telling()
            .cloned()
            .chain([self.spelling(), bare.spelling(), bare.bag()])
            .filter(|key| !key.is_empty())
    }
}
