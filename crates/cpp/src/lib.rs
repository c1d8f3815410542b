//! The C++ beside the tables, read without a compiler. It knows no class of LLVM or MLIR.

mod constants;
mod header;

use td_eval::{Database, Db, File};

pub use constants::{Constant, constants, shifted};
pub use header::Header;

/// How many headers in a row may be parsed because the one before uses their constants.
const LONGEST_CHAIN: usize = 3;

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
