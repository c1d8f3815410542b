//! Names for new classes, multiclasses and arguments.

use td_eval::Evaluation;
use td_eval::hir::StmtKind;

use super::Page;

/// `VSrc_32Op` is `V`, `Src`, `32` and `Op`.
pub fn words_of(name: &str) -> Vec<&str> {
    let bytes: &[u8] = name.as_bytes();
    let starts_word = |at: usize| -> bool {
        let (before, here): (u8, u8) = (bytes[at - 1], bytes[at]);
        let opens_capitalised: bool =
            here.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        before == b'_'
            || before.is_ascii_digit() != here.is_ascii_digit()
            || (before.is_ascii_lowercase() && here.is_ascii_uppercase())
            || opens_capitalised
    };
    let cuts: Vec<usize> = (0..=name.len()).filter(|&at| at == 0 || at == name.len() || starts_word(at)).collect();
    let words = cuts.windows(2).filter_map(|cut| name.get(cut[0]..cut[1])).map(|word| word.trim_matches('_'));
    words.filter(|word| !word.is_empty()).collect()
}

/// The words of the first name that all the others have too.
pub fn common_words<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let mut words: Vec<&str> = names.first().map(|first| words_of(first)).unwrap_or_default();
    names.iter().for_each(|name| words.retain(|word| words_of(name).contains(word)));
    words.retain(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    words
}

/// A name of these words that nothing has, in the manner of the file's classes or multiclasses.
pub fn template_name(session: &Evaluation, page: &Page, words: &[&str], is_multiclass: bool) -> String {
    let alike = session.units_in(page.file).filter(|unit| match unit.statement.stmt.kind {
        StmtKind::Class(_) => !is_multiclass,
        StmtKind::Multiclass(_) => is_multiclass,
        _ => false,
    });
    let models: Vec<&str> = alike.filter_map(|unit| unit.statement.declared_name()).collect();
    let is_free = |name: &String| -> bool {
        session.class(name).is_none()
            && session.multiclass(name).is_none()
            && session.record(name).is_none()
            && !page.text().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    numbered(styled(words, &models)).find(is_free).unwrap_or_default()
}

fn styled(words: &[&str], models: &[&str]) -> String {
    let most =
        |test: &dyn Fn(&str) -> bool| -> bool { 2 * models.iter().filter(|name| test(name)).count() > models.len() };
    if most(&|name| !name.contains(char::is_uppercase)) {
        return words.join("_").to_lowercase();
    }
    let prefixes = models.iter().take(20).filter_map(|name| Some(&name[..=name.find('_')?]));
    let prefix: &str = prefixes.into_iter().find(|prefix| most(&|name| name.starts_with(prefix))).unwrap_or("");
    let rest = words.iter().filter(|word| !words_of(prefix).contains(word));
    rest.fold(prefix.to_owned(), |name, word| name + &capitalised(word))
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

fn numbered(base: String) -> impl Iterator<Item = String> {
    (1..).map(move |number: u32| if number == 1 { base.clone() } else { format!("{base}{number}") })
}

/// A name for the argument that fills `field`: `printMethod` for `PrintMethod`.
pub fn argument_name(field: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words: Vec<&str> = words_of(field);
    let first: String = words.first().map_or("value".to_owned(), |first| first.to_lowercase());
    let plain: String = words.iter().skip(1).fold(first, |name, word| name + &capitalised(word));
    let mut candidates = std::iter::once(plain.clone()).chain(numbered(format!("the{}", capitalised(&plain))));
    candidates.find(|name| td_syntax::is_identifier(name) && !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_follows_the_files_own() {
        let words = common_words(&["Arith_AddIOp", "Arith_MulIOp"]);
        assert_eq!(styled(&words, &["Arith_Op", "Arith_CastOp"]), "Arith_IOp");
        assert_eq!(styled(&["Imm", "Operand"], &["uimm_op", "simm_op"]), "imm_operand");
        assert_eq!(styled(&["imm", "Operand"], &[]), "ImmOperand");
    }

    #[test]
    fn an_argument_avoids_keywords_and_fields() {
        assert_eq!(argument_name("PrintMethod", |_| false), "printMethod");
        assert_eq!(argument_name("Code", |_| false), "theCode");
        assert_eq!(argument_name("isCall", |name| name == "isCall"), "theIsCall");
    }
}
