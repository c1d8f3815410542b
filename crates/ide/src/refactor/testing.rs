//! Running an action on a piece of source. `‸` is the cursor, and a selection runs from it to `»`.

use expect_test::Expect;
use td_syntax::{TextRange, TextSize};

use super::actions::{self, Action};
use super::proof::Refused;

#[path = "../../tests/support/mod.rs"]
mod support;
pub(crate) use support::Fixture;

fn listed(source: &str) -> (Fixture, Vec<Action>) {
    let mut fixture = Fixture::new(&source.replace('»', ""));
    let length = source.find('»').zip(source.find('‸')).map_or(0, |(end, start)| end - start - '‸'.len_utf8());
    let (file, range) = (fixture.file, TextRange::at(fixture.offset, TextSize::new(length as u32)));
    let all = actions::list(&mut fixture.analysis(), file, range, |_| true).unwrap();
    (fixture, all.into_iter().map(|(_, action)| action).collect())
}

/// The edited files and the note, or the reason for a refusal.
fn outcome(title: &str, source: &str) -> String {
    let (mut fixture, all) = listed(source);
    let titles: Vec<&str> = all.iter().map(|action| action.title.as_str()).collect();
    let action = all.iter().find(|action| action.title == title).unwrap_or_else(|| panic!("only {titles:?}"));
    let plan = match &action.plan {
        Ok(plan) => plan,
        Err(reason) => return format!("withheld: {reason}"),
    };
    if let Err(Refused::Because(reason)) = plan.prove(&mut fixture.workspace, fixture.file, &|_, _, _| {}) {
        return format!("refused: {reason}");
    }
    let db = fixture.workspace.db();
    let edited = |file| {
        let mut text = plan.edit.applied(db, file).unwrap();
        plan.new_name(file).into_iter().for_each(|name| text.insert(name.start().into(), '‸'));
        let name = db.path(file).file_name().unwrap().display();
        if file == fixture.file { text } else { format!("//- {name}\n{text}") }
    };
    let mut files: Vec<_> = plan.edit.files().collect();
    files.sort_by_key(|&file| file != fixture.file);
    files.into_iter().map(edited).chain(plan.note.clone()).collect()
}

/// Also holds the action to the same result with Windows line ends.
pub(super) fn check(title: &str, source: &str, expected: Expect) {
    let source = unindented(source);
    let result = outcome(title, &source);
    expected.assert_eq(&result);
    let windows = |text: &str| {
        let line = |line: &str| if line.starts_with("//- ") { line.to_owned() } else { line.replace('\n', "\r\n") };
        text.split_inclusive('\n').map(line).collect::<String>()
    };
    assert_eq!(outcome(title, &windows(&source)), windows(&result));
}

pub(super) fn check_not_offered(start_of_title: &str, source: &str) {
    let (_fixture, all) = listed(&unindented(source));
    assert_eq!(all.iter().map(|action| &action.title).find(|title| title.starts_with(start_of_title)), None);
}

fn unindented(source: &str) -> String {
    let source = source.trim_start_matches('\n').trim_end_matches(' ');
    let indent = &source[..source.len() - source.trim_start().len()];
    source.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect()
}
