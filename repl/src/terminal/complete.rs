//! What Tab offers. Names and fields come from the editor's own completion.

use td_ide::completion::{self, Completions};

use crate::commands;
use crate::input::{self, Input};
use crate::prompt::Prompt;

/// Where the word at the end of `text` starts, and what it could become.
pub fn at_end_of(prompt: &mut Prompt, text: &str) -> (usize, Vec<String>) {
    let (word, mut labels) = match input::classify(text) {
        Input::Command(name, "") if text.ends_with(name) => (name, command_names()),
        Input::Command("help", _) => (last_word(text), command_names()),
        Input::Command(name, _) => {
            let arguments = &text.trim_start()[1 + name.len()..];
            let contexts = contexts(
                commands::find(name).map_or(name, |command| command.name()),
                arguments,
            );
            let word = typed(text);
            (
                word,
                contexts
                    .iter()
                    .flat_map(|context| offers(prompt, context).1)
                    .collect(),
            )
        }
        _ => {
            let (length, labels) = offers(prompt, text);
            (&text[text.len() - length..], labels)
        }
    };
    // Tab puts in what all offers start with, so a looser match would only be in the way.
    if labels.iter().any(|label| label.starts_with(word)) || text.trim_start().starts_with(':') {
        labels.retain(|label| label.starts_with(word));
    }
    labels.sort();
    labels.dedup();
    (text.len() - word.len(), labels)
}

fn command_names() -> Vec<String> {
    commands::ALL
        .iter()
        .map(|command| command.name().to_owned())
        .collect()
}

fn last_word(text: &str) -> &str {
    td_syntax::text::word_at(text, text.len())
}

/// The last word, with the `!` of an operator.
fn typed(text: &str) -> &str {
    let start = text.len() - last_word(text).len();
    &text[start - usize::from(text[..start].ends_with('!'))..]
}

/// Pieces of TableGen that end where the same names could follow as after a command's arguments.
fn contexts(command: &str, arguments: &str) -> Vec<String> {
    let word = last_word(arguments);
    let words: Vec<_> = arguments[..arguments.len() - word.len()]
        .split_whitespace()
        .collect();
    let class = format!("def : {word}");
    let multiclass = format!("defm : {word}");
    let value = format!("dump {}", arguments.rsplit(' ').next().unwrap_or_default());
    let selected = words
        .iter()
        .skip_while(|&&other| other != "from")
        .nth(1)
        .copied();
    match (command, words.last().copied(), selected) {
        ("derived", ..) | (_, Some("from" | "in"), _) => vec![class],
        ("type" | "watch", ..) => vec![format!("dump {arguments}")],
        ("select", _, Some(class)) => {
            vec![format!(
                "def : {class} {{ dump {}",
                arguments.split_once("where").unwrap_or_default().1
            )]
        }
        _ if arguments.ends_with(&format!(".{word}")) => vec![value],
        _ => vec![value, class, multiclass],
    }
}

/// How much of the end of `text` the offers replace, and the offers.
fn offers(prompt: &mut Prompt, text: &str) -> (usize, Vec<String>) {
    prompt
        .interrupt
        .store(false, std::sync::atomic::Ordering::Relaxed);
    let found = prompt.stoppable(|prompt| {
        prompt.refresh()?;
        Ok(prompt.with_analysis(|analysis| completion::complete_value(analysis, text)))
    });
    let Ok(Completions {
        replaces,
        items,
        incomplete,
    }) = found
    else {
        return (0, Vec::new());
    };
    let mut labels: Vec<_> = items.into_iter().map(|item| item.label).collect();
    // Of a list that was cut short, the common start may be longer than that of all the names.
    if incomplete
        && labels
            .iter()
            .all(|label| label.starts_with(&text[replaces]))
    {
        labels.push(text[replaces].to_owned());
    }
    (replaces.len().into(), labels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn completes_commands_names_and_fields() {
        let mut prompt = Prompt::new(Default::default(), false);
        assert!(
            prompt.answer("class Shape { int Sides = 3; } def Square : Shape; multiclass Shapes { def A; }").is_ok()
        );
        let mut check = |text: &str, expected: &[&str]| {
            let (start, labels) = at_end_of(&mut prompt, text);
            assert_eq!(
                labels
                    .iter()
                    .map(|label| format!("{}{label}", &text[..start]))
                    .collect::<Vec<_>>(),
                expected
            );
        };
        check(":sho", &[":show"]);
        check(":help sel", &[":help select"]);
        check(":show Sha", &[":show Shape", ":show Shapes"]);
        check(":derived S", &[":derived Shape"]);
        check(":why Square.Si", &[":why Square.Sides"]);
        check(":compare Square Sq", &[":compare Square Square"]);
        check(
            ":select Sides from Shape where !eq(Si",
            &[":select Sides from Shape where !eq(Sides"],
        );
        check(":type !strc", &[":type !strconcat"]);
        check("!add(Square.", &["!add(Square.Sides"]);
        check(
            "def B : Shape {\n  let Si",
            &["def B : Shape {\n  let Sides"],
        );
    }
}
