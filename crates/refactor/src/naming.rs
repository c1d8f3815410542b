//! Names for new classes, multiclasses and arguments.

use rustc_hash::FxHashSet;
use td_syntax::text::words_of;

use crate::request::Request;

/// How many of a file's classes are asked for a prefix that most of them have.
const PREFIXES_TRIED: usize = 20;
const SHORTEST_STEM: usize = 3;
/// How many words of another name one word in lower case may stand for.
const WORDS_IN_A_RUN: usize = 4;

/// The words of the first name that all the others have too, or else the letters that all begin with.
pub(crate) fn common_words<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let Some((first, others)) = names.split_first() else {
        return Vec::new();
    };
    let others: Vec<_> = others.iter().map(|name| words_of(name)).collect();
    let own = words_of(first);
    let mut words = Vec::new();
    let mut is_after_gap = true;
    for (position, &word) in own.iter().enumerate() {
        // A number or a lone letter means something only in its place, as the `5` and the `s` of `uimm5s2` do.
        let is_small = word.bytes().all(|byte| byte.is_ascii_digit())
            || (word.len() == 1 && position > 0 && word != word.to_uppercase());
        let is_shared = if is_small {
            !is_after_gap
                && others
                    .iter()
                    .all(|other| other.get(position) == Some(&word))
        } else {
            word.bytes().all(|byte| byte.is_ascii_alphabetic())
                && others.iter().all(|other| other.contains(&word))
        };
        if is_shared {
            words.push(word);
        }
        is_after_gap = !is_shared;
    }
    let is_start_of_all = |start: &&str| {
        td_syntax::is_identifier(start) && names.iter().all(|name| name.starts_with(start))
    };
    if words.is_empty() {
        words.extend(
            (SHORTEST_STEM..=first.len())
                .rev()
                .filter_map(|length| first.get(..length))
                .find(is_start_of_all),
        );
    }
    words
}

/// A word in lower case with the capitals that it has in a run of `others`: `UImm` for `uimm`, after `decode`, `U`, `Imm`.
pub(crate) fn spelled_as(word: &str, others: &[&str]) -> String {
    let mut runs = (1..=WORDS_IN_A_RUN)
        .rev()
        .flat_map(|length| others.windows(length))
        .map(<[&str]>::concat);
    let is_it = |run: &String| {
        run.eq_ignore_ascii_case(word)
            && run.contains(char::is_uppercase)
            && run.contains(char::is_lowercase)
    };
    runs.find(is_it)
        .filter(|_| !word.contains(char::is_uppercase))
        .unwrap_or_else(|| word.to_owned())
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
        let is_unit = word.len() == 1 && name.ends_with(|c: char| c.is_ascii_digit());
        name += &if is_unit {
            (*word).to_owned()
        } else {
            capitalised(word)
        };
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
