//! The C++ beside the tables, read without a compiler. It knows no class of LLVM or MLIR.
//!
//! Constants are read from a syntax tree. Names are searched for in thousands of files, so for those
//! there are only tokens in brackets, and what the tokens near a word say of it.

mod asked;
mod constants;
mod cursor;
mod declarations;
mod header;
mod lexer;
mod macros;
mod meaning;
mod receivers;
mod scopes;
mod search;
mod source;
mod spelled;
mod strings;
mod uses;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use td_eval::{Database, Db, File};
use td_sema::{Analysis, OrderedSet};
use td_syntax::text_range;

pub use asked::Asked;
pub use constants::{Constant, constants, shifted};
pub use cursor::{Clues, Cursor};
pub use header::Header;
pub use meaning::Certainty;
pub use search::{CppSearch, UseInFile};
pub use spelled::Spelled;
pub use uses::{CppUse, UseRole};

const KEYWORDS: &str = "alignas alignof and asm auto bool break case catch char class const const_cast constexpr continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline \
    int long mutable namespace new noexcept not nullptr operator or private protected public register reinterpret_cast \
    return short signed sizeof static static_assert static_cast struct switch template this throw true try typedef typeid \
    typename union unsigned using virtual void volatile while xor";

/// How many headers in a row may be parsed because the one before uses their constants.
const LONGEST_CHAIN: usize = 3;

/// Whether C++ keeps a word for itself.
pub fn is_keyword(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| KEYWORDS.split_whitespace().collect());
    ALL.contains(word)
}

/// The folders such as `include/mlir` that a root reads files from. Their headers declare what any dialect may call.
pub fn libraries(analysis: &Analysis) -> Vec<File> {
    let db = analysis.db;
    let library = |file: File| {
        db.path(file).ancestors().skip(1).find(|folder| {
            folder
                .parent()
                .is_some_and(|above| above.ends_with("include"))
        })
    };
    let folders: OrderedSet<_> = analysis
        .snapshot
        .walk()
        .files()
        .filter_map(library)
        .collect();
    folders.into_iter().map(|folder| db.file(folder)).collect()
}

/// The definitions of a header.
#[salsa::tracked(no_eq, returns(ref))]
fn definitions(db: &dyn Db, file: File) -> Header {
    Header::parse(db.database().text(file).as_str())
}

/// The constants of those `headers` that may define a name that is `wanted`, and of the ones whose
/// constants they use. The others are not parsed.
pub fn constants_in(
    db: &Database,
    headers: &[File],
    wanted: impl Fn(&str) -> bool,
) -> Vec<Constant> {
    let defines = |file: File, test: &dyn Fn(&str) -> bool| {
        td_eval::checkpoint();
        constants::defined_names(db.borrow_text(file).as_str()).any(test)
    };
    let (mut next, mut rest): (Vec<File>, Vec<File>) =
        headers.iter().partition(|&&file| defines(file, &wanted));
    let mut parsed = Vec::new();
    for _ in 0..LONGEST_CHAIN {
        for file in next {
            td_eval::checkpoint();
            parsed.push((file, definitions(db, file)));
        }
        let missing = constants::missing_names(&parsed);
        (next, rest) = rest.iter().partition(|&&file| {
            !missing.is_empty() && defines(file, &|name| missing.contains(name))
        });
    }
    constants(&parsed)
}
