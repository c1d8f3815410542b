//! Picks the best of what is on offer. A root has 200,000 names, so only those get a description.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use td_eval::facts::Template;
use td_eval::{Evaluation, Op, RecordId, Type};
use td_syntax::{SyntaxKind, TextEdit, TextRange, Token};

use super::{Completion, Completions, NameKind};
use crate::render;

const MOST: usize = 100;

/// How well an offer suits the place, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// Declared close by, and of the expected type.
    Near,
    Fitting,
    Possible,
    /// In a file that is not included yet.
    Elsewhere,
    /// Of another type, but it may be the start of a longer value.
    Unlikely,
}

pub(super) enum OfferDetail {
    None,
    Words(String),
    /// The path of the file that has the name.
    Include(String),
    Type(Type),
    Record(RecordId),
    Template(Template),
    Operator(Op),
}

/// Whether it is exact, close or loose, then the tier, the fit, the habit and the length. The lowest comes first.
type RankKey = (u8, Tier, NameMatch, Reverse<u32>, usize);

/// How many bytes on each side of the cursor show what is usually written here.
const NEARBY: usize = 12_000;

struct Offer {
    key: RankKey,
    label: String,
    kind: NameKind,
    detail: OfferDetail,
}

pub(super) struct Offers<'a> {
    typed: &'a str,
    best: Vec<Offer>,
    /// Once some have been dropped, the key that an offer must beat.
    bar: Option<RankKey>,
    habits: FxHashMap<&'a str, u32>,
    is_open: bool,
}

/// How well a name matches what was typed, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameMatch {
    /// It is that.
    Exact,
    /// It begins with that.
    Prefix,
    /// It does so in another case.
    PrefixInOtherCase,
    /// It has that in one piece.
    Part,
    /// It has those letters in order.
    Letters,
}

/// None if `name` lacks the letters that were typed.
pub fn fit_of_name(typed: &str, name: &str) -> Option<NameMatch> {
    let typed = typed.as_bytes();
    let name = name.as_bytes();
    let mut letters = name.iter();
    if !typed
        .iter()
        .all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(wanted)))
    {
        return None;
    }
    Some(match () {
        () if name == typed => NameMatch::Exact,
        () if name.starts_with(typed) => NameMatch::Prefix,
        () if name[..typed.len()].eq_ignore_ascii_case(typed) => NameMatch::PrefixInOtherCase,
        () if name
            .windows(typed.len())
            .any(|part| part.eq_ignore_ascii_case(typed)) =>
        {
            NameMatch::Part
        }
        () => NameMatch::Letters,
    })
}

impl<'a> Offers<'a> {
    pub(super) fn new(typed: &'a str) -> Offers<'a> {
        Offers {
            typed,
            best: Vec::new(),
            bar: None,
            habits: FxHashMap::default(),
            is_open: false,
        }
    }

    /// Favours the names written around `word`, and most those that follow the same token as it does.
    pub(super) fn learn_habits(&mut self, text: &'a str, word: TextRange) {
        let cursor = usize::from(word.start());
        let start = text[..text.floor_char_boundary(cursor.saturating_sub(NEARBY))]
            .rfind('\n')
            .unwrap_or(0);
        let nearby = &text[start..text.floor_char_boundary(cursor + NEARBY)];
        let tokens: Vec<_> = td_syntax::tokens(nearby)
            .filter(|token| !token.kind.is_trivia())
            .collect();
        let is_before = |token: &&Token| start + usize::from(token.range.end()) <= cursor;
        let lead = tokens
            .iter()
            .rfind(is_before)
            .map(|token| &nearby[token.range]);
        for pair in tokens
            .windows(2)
            .filter(|pair| pair[1].kind == SyntaxKind::Ident)
        {
            let weight = if Some(&nearby[pair[0].range]) == lead {
                100
            } else {
                1
            };
            *self.habits.entry(&nearby[pair[1].range]).or_default() += weight;
        }
    }

    /// Notes that a longer word may bring more.
    pub(super) fn leave_open(&mut self) {
        self.is_open = true;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.best.is_empty()
    }

    pub(super) fn matches(&self, label: &str) -> bool {
        fit_of_name(self.typed, label).is_some()
    }

    pub(super) fn add(&mut self, label: &str, tier: Tier, kind: NameKind, detail: OfferDetail) {
        let Some(fit) = fit_of_name(self.typed, label) else {
            return;
        };
        // With nothing typed, near names stay in their own order.
        let (habit, length) = if self.typed.is_empty() && tier == Tier::Near {
            (0, 0)
        } else {
            (self.habits.get(label).copied().unwrap_or(0), label.len())
        };
        // What has been typed in full comes first, so that Enter does not replace it with something else.
        let key = (
            u8::from(fit > NameMatch::Exact) + u8::from(fit >= NameMatch::Part),
            tier,
            fit,
            Reverse(habit),
            length,
        );
        if self.bar.is_none_or(|bar| key < bar) {
            self.best.push(Offer {
                key,
                label: label.to_owned(),
                kind,
                detail,
            });
            if self.best.len() >= 8 * MOST {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        self.best.sort_by_key(|offer| offer.key);
        let mut seen = rustc_hash::FxHashSet::default();
        self.best.retain(|offer| seen.insert(offer.label.clone()));
        self.bar = self.best.get(MOST).map(|offer| offer.key).or(self.bar);
        self.best.truncate(MOST);
    }

    /// The best offers, described from `eval`. Only offers of names need one.
    pub(super) fn finish(mut self, eval: Option<&Evaluation>, replaces: TextRange) -> Completions {
        self.trim();
        let mut items = Vec::new();
        for Offer {
            label,
            kind,
            detail,
            ..
        } in self.best
        {
            let doc = if let OfferDetail::Operator(op) = detail {
                op.info().doc
            } else {
                ""
            };
            let mut include = None;
            let detail = match (detail, eval) {
                (OfferDetail::Words(words), _) => words,
                (OfferDetail::Include(path), _) => {
                    let words = format!("include \"{path}\"");
                    include = Some((path, TextEdit::default()));
                    words
                }
                (OfferDetail::Operator(op), _) => op.info().signature.to_owned(),
                (OfferDetail::None, _) | (_, None) => String::new(),
                (OfferDetail::Type(ty), Some(eval)) => eval.type_name(ty),
                (OfferDetail::Record(id), Some(eval)) => {
                    td_sema::display::class_names(eval, eval.by_id(id).parents())
                }
                (OfferDetail::Template(template), Some(eval)) => {
                    let signature = eval
                        .signature(template)
                        .map(|signature| render::signature(eval, signature));
                    signature.unwrap_or_default().replace("\n    ", " ")
                }
            };
            items.push(Completion {
                label,
                kind,
                detail,
                doc,
                include,
            });
        }
        Completions {
            replaces,
            incomplete: self.bar.is_some() || self.is_open,
            items,
        }
    }
}
