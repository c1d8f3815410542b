//! The manual's transcripts, and the examples of `:help`, on the example target.

use crate::{Folder, TOY, project};

const MARK: &str = "end of the answer";

/// The inputs of a transcript, each with its answer. `td> ` starts an input, and `... ` continues it.
fn exchanges(block: &str) -> Vec<(String, String)> {
    let mut exchanges = Vec::new();
    for line in block.lines() {
        match (
            line.strip_prefix("td> "),
            line.strip_prefix("... "),
            exchanges.last_mut(),
        ) {
            (Some(input), ..) => exchanges.push((format!("{input}\n"), String::new())),
            (_, Some(more), Some((input, answer))) if answer.is_empty() => {
                *input += &format!("{more}\n")
            }
            (.., Some((_, answer))) => *answer += &format!("{line}\n"),
            _ => panic!("a transcript starts with `td> `:\n{block}"),
        }
    }
    exchanges
}

/// Spacing does not count, and a line that is only `…` stands for any lines.
fn agrees(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        ([first, rest @ ..], _) if first.trim() == "…" => {
            (0..=actual.len()).any(|skipped| agrees(rest, &actual[skipped..]))
        }
        ([first, rest @ ..], [line, others @ ..]) => {
            first.split_whitespace().eq(line.split_whitespace()) && agrees(rest, others)
        }
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn lines(text: &str) -> Vec<&str> {
    text.lines()
        .filter(|line| !line.trim().is_empty())
        .collect()
}

#[test]
fn transcripts_are_true() {
    let pages = project()
        .join("docs")
        .read_dir()
        .unwrap()
        .chain(project().read_dir().unwrap())
        .map(|entry| entry.unwrap().path());
    let mut count = 0;
    let mut wrong = String::new();
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&page)
            .unwrap()
            .replace("\r\n", "\n");
        for block in text
            .split("```tdrepl\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
        {
            let folder = Folder::new();
            let exchanges = exchanges(block);
            folder.commit();
            let script: String = exchanges
                .iter()
                .map(|(input, _)| format!("{input}\"{MARK}\"\n"))
                .collect();
            let transcript = folder.transcript(&[TOY], &script);
            let mut answers = transcript
                .split(&format!("\"{MARK}\"\n"))
                .map(str::to_owned)
                .collect::<Vec<_>>()
                .into_iter();
            for (input, expected) in &exchanges {
                let actual = answers.next().unwrap_or_default();
                count += 1;
                if !agrees(&lines(expected), &lines(&actual)) {
                    wrong += &format!(
                        "{} says:\ntd> {input}{expected}but the answer is:\n{actual}\n",
                        page.display()
                    );
                }
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{wrong}");
}

#[test]
fn every_example_in_the_help_works() {
    let help = Folder::new().run(&["-e", ":help"], "").out;
    let examples: Vec<_> = help
        .lines()
        .filter(|line| line.starts_with("  "))
        .map(str::trim)
        .filter(|line| line.starts_with(':'))
        .collect();
    assert!(examples.len() > 10, "{help}");
    for example in examples {
        let folder = Folder::new();
        folder.commit();
        folder.commit();
        let ran = folder.run(&[TOY, "-e", example], "");
        // One that applies what another command proposes has nothing to work on here.
        assert!(
            ran.status == 0 || example.starts_with(":apply"),
            "{example}: {}",
            ran.err
        );
    }
}
