//! Markdown that stays harmless whatever a user's file holds.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// More backticks than any run of them in `text`.
fn fence_for(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(at_least, usize::max),
    )
}

/// A block of code.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Code inside a line.
pub(crate) fn code_span(code: &str) -> String {
    let fence = fence_for(code, 1);
    let code = code.replace(['\n', '\r'], " ");
    let pad = if code.is_empty() || code.starts_with('`') || code.ends_with('`') {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{code}{pad}{fence}")
}

/// Plain words. Only what could start markup is escaped, since Neovim shows the backslashes.
pub(crate) fn escaped(text: &str) -> String {
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let in_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        let starts_block = at == 0 && "#+-=".contains(c);
        if "\\`*[]<>|~&$".contains(c) || (c == '_' && !in_word) || starts_block {
            out.push('\\');
        }
        out.push(if c.is_control() { ' ' } else { c });
    }
    out
}

/// A link with a label that is Markdown already.
pub(crate) fn link(label: &str, address: &str) -> String {
    format!(
        "[{label}]({})",
        address.replace('(', "%28").replace(')', "%29")
    )
}

/// A user's Markdown, written anew from its parts. HTML becomes text, and an image or a link
/// that is not to the web becomes its label.
pub(crate) fn rewritten(source: &str) -> String {
    let mut out = String::new();
    // For each open list its next number, and for each open link where its label begins.
    let mut lists = Vec::new();
    let mut links = Vec::new();
    let mut events = Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = match &kind {
                    CodeBlockKind::Fenced(name)
                        if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '+') =>
                    {
                        name
                    }
                    _ => "",
                };
                let lines = events.by_ref().map_while(|(event, _)| {
                    if let Event::Text(line) = event {
                        Some(line.into_string())
                    } else {
                        None
                    }
                });
                add_block(&mut out, &fenced(language, &lines.collect::<String>()));
            }
            Event::Start(Tag::Table(_)) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::Table));
                add_block(&mut out, &fenced("text", &source[range]));
            }
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => {
                lists.pop();
                out += if lists.is_empty() { "\n\n" } else { "" };
            }
            Event::Start(Tag::Item) => {
                let number = lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                let mark = number.map_or("-".to_owned(), |number| format!("{number}."));
                if !out.ends_with('\n') {
                    out += "\n";
                }
                out += &format!("{}{mark} ", "   ".repeat(lists.len() - 1));
            }
            Event::Start(Tag::Link { dest_url, .. }) => links.push((out.len(), dest_url)),
            Event::End(TagEnd::Link) => {
                let is_web = |address: &str| {
                    address.starts_with("http")
                        && address.contains("://")
                        && address
                            .chars()
                            .all(|c| c.is_ascii_graphic() && !"<>\\".contains(c))
                };
                if let Some((start, address)) = links
                    .pop()
                    .filter(|(start, address)| is_web(address) && !out[..*start].ends_with('!'))
                {
                    let label = out.split_off(start);
                    out += &link(&label, &address);
                }
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => out += "*",
            Event::Start(Tag::Strong | Tag::Heading { .. }) | Event::End(TagEnd::Strong) => {
                out += "**"
            }
            Event::End(TagEnd::Heading(_)) => out += "**\n\n",
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) => out += "\n\n",
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                out += &escaped(&text)
            }
            // Two spans that touched would be read as one with other ends.
            Event::Code(code) if out.ends_with('`') => out += &format!(" {}", code_span(&code)),
            Event::Code(code) => out += &code_span(&code),
            Event::SoftBreak | Event::HardBreak => out += " ",
            _ => {}
        }
    }
    out.trim().to_owned()
}

fn add_block(out: &mut String, block: &str) {
    out.truncate(out.trim_end().len());
    *out += &format!("\n\n{block}\n\n");
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    #[test]
    fn structure_stays_and_nothing_else() {
        let source = "# Title\nAdds *two* `a<b>`\nnumbers, <b>really</b>.\n\n* one\n  1. inner\n* two\n\n\
                      ![a cat](https://example.org/cat.png) [run](command:quit) [docs](https://example.org/a) <command:x> \\![x](https://example.org)\n\n\
                      | a | b |\n|---|---|\n| 1 | <i> |\n\n<script>\nrun()\n</script>\n\n```mlir\n%0 = demo.add";
        expect![[r#"
            **Title**

            Adds *two* `a<b>` numbers, \<b\>really\</b\>.

            - one
               1. inner
            - two

            a cat run [docs](https://example.org/a) command:x !x

            ```text
            | a | b |
            |---|---|
            | 1 | <i> |
            ```

            \<script\> run() \</script\>

            ```mlir
            %0 = demo.add
            ```"#]]
        .assert_eq(&super::rewritten(source));
    }
}
