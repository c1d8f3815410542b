//! Fitting a reply on the screen.

use td_ide::terminal::printable;
use td_sema::words::counted;
use td_syntax::text::shortened;

use super::paint;
use crate::prompt::Prompt;
use crate::reply::Reply;

const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 400;

fn fits(text: &str) -> bool {
    text.lines().nth(MOST_LINES).is_none() && text.lines().all(|line| line.len() <= LONGEST_LINE)
}

/// The reply as the terminal shows it. One that is cut short is kept for `:all`.
pub fn fit(prompt: &mut Prompt, reply: Reply) -> String {
    if prompt.wants_json {
        return format!("{}\n", printable(&reply.into_json().to_string()));
    }
    let is_cut = !reply.is_whole && !fits(&reply.text);
    let shown = if is_cut {
        start_of(reply.brief.as_ref().unwrap_or(&reply.text))
    } else {
        reply.text.clone()
    };
    let mut text = printable(shown.trim_end_matches('\n')).into_owned();
    if reply.is_source && crate::report::colourful() {
        text = paint::source(&text, &[]);
    }
    if is_cut {
        text += &format!(
            "\n… cut short; `:all` shows all {}",
            counted(reply.text.lines().count(), "line")
        );
        prompt.shortened = Some(reply);
    }
    if text.is_empty() { text } else { text + "\n" }
}

fn start_of(text: &str) -> String {
    text.lines()
        .take(MOST_LINES)
        .map(|line| shortened(line, LONGEST_LINE) + "\n")
        .collect()
}
