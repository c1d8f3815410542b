//! Names for new classes, multiclasses and arguments.

use rustc_hash::FxHashSet;
use td_syntax::text::words_of;

use crate::request::Request;

/// How many of a file's classes are asked for a prefix that most of them have.
const PREFIXES_TRIED: usize = 20;

/// The words of the first name that all the others have too.
pub(crate) fn common_words<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let Some((first, others)) = names.split_first() else {
        return Vec::new();
    };
    let mut words = words_of(first);
    words.retain(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    for name in others {
        let own = words_of(name);
        words.retain(|word| own.contains(word));
    }
    words
}

/// A name of these words that nothing has, in the manner of the file's classes or multiclasses.
pub(crate) fn template_name(request: &Request, words: &[&str], is_multiclass: bool) -> String {
    let eval = request.eval;
    let mut models = Vec::new();
    for unit in eval.units_in(request.file) {
        if eval
            .template_of(unit.id)
            .is_some_and(|template| template.is_multiclass == is_multiclass)
        {
            models.extend(unit.statement.declared_name());
        }
    }
    let base = styled(words, &models);
    let words_in_file = request
        .layout
        .text()
        .split(|c: char| !c.is_alphanumeric() && c != '_');
    let spelled: FxHashSet<_> = words_in_file
        .filter(|word| word.starts_with(&base))
        .collect();
    first_free(&base, |name| {
        eval.class(name).is_some()
            || eval.multiclass(name).is_some()
            || eval.record(name).is_some()
            || spelled.contains(name)
    })
}

fn styled(words: &[&str], models: &[&str]) -> String {
    let most = |test: &dyn Fn(&str) -> bool| {
        2 * models.iter().filter(|name| test(name)).count() > models.len()
    };
    if most(&|name| !name.contains(char::is_uppercase)) {
        return words.join("_").to_lowercase();
    }
    let mut prefixes = models
        .iter()
        .take(PREFIXES_TRIED)
        .filter_map(|name| Some(&name[..=name.find('_')?]));
    let prefix = prefixes
        .find(|prefix| most(&|name| name.starts_with(prefix)))
        .unwrap_or("");
    let mut name = prefix.to_owned();
    for word in words.iter().filter(|word| !words_of(prefix).contains(word)) {
        name += &capitalised(word);
    }
    name
}

fn capitalised(word: &str) -> String {
    word.chars()
        .take(1)
        .flat_map(char::to_uppercase)
        .chain(word.chars().skip(1))
        .collect()
}

/// `base`, or else `base2`, `base3` and so on.
fn first_free(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = base.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{base}{number}");
    }
    name
}

/// A name for the argument that fills `field`: `printMethod` for `PrintMethod`.
pub(crate) fn argument_name(field: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = words_of(field);
    let mut name = words
        .first()
        .map_or("value".to_owned(), |first| first.to_lowercase());
    for word in words.iter().skip(1) {
        name += &capitalised(word);
    }
    if td_syntax::is_identifier(&name) && !is_taken(&name) {
        return name;
    }
    first_free(&format!("the{}", capitalised(&name)), is_taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_follows_the_files_own() {
        let words = common_words(&["Arith_AddIOp", "Arith_MulIOp"]);
        assert_eq!(styled(&words, &["Arith_Op", "Arith_CastOp"]), "Arith_IOp");
        assert_eq!(
            styled(&["Imm", "Operand"], &["uimm_op", "simm_op"]),
            "imm_operand"
        );
        assert_eq!(styled(&["imm", "Operand"], &[]), "ImmOperand");
    }

    #[test]
    fn an_argument_avoids_keywords_and_fields() {
        assert_eq!(argument_name("PrintMethod", |_| false), "printMethod");
        assert_eq!(argument_name("Code", |_| false), "theCode");
        assert_eq!(
            argument_name("isCall", |name| name == "isCall"),
            "theIsCall"
        );
    }
}
