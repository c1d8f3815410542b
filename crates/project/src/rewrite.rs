//! The bytes of an edited file: every byte is kept that the edit does not replace, whatever the encoding.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use td_eval::{Database, File, FileRewrite, Text};
use td_syntax::TextRange;

/// The rewrite that makes these replacements. Their ranges are in the database's text, in order
/// and apart. Fails if the disk does not hold that text.
pub fn rewrite<'a>(
    db: &Database,
    file: File,
    replacements: impl IntoIterator<Item = (TextRange, &'a str)>,
) -> Result<FileRewrite, String> {
    let path = db.path(file).to_owned();
    let text = db.text(file);
    let before = db
        .disk()
        .read(&path)
        .map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
    if Text::decode(&before).ok().as_ref() != Some(&text) {
        return Err(FileRewrite {
            path,
            before: None,
            after: Vec::new(),
        }
        .has_changed());
    }
    let (encoding, mark) = Encoding::for_bom(&before).unwrap_or((UTF_8, 0));
    let mut after = before[..mark].to_vec();
    let mut rest = &before[mark..];
    let mut done = 0;
    for (range, new) in replacements {
        after.extend(take(
            &mut rest,
            &text.as_str()[done..range.start().into()],
            encoding,
        ));
        take(&mut rest, &text.as_str()[range], encoding);
        after.extend(encoded(new, encoding));
        done = range.end().into();
    }
    after.extend(rest);
    Ok(FileRewrite {
        path,
        before: Some(before),
        after,
    })
}

/// Takes from `bytes` those that were decoded as `text`.
fn take<'a>(bytes: &mut &'a [u8], text: &str, encoding: &'static Encoding) -> &'a [u8] {
    let length = if encoding == UTF_8 {
        undecoded_length(bytes, text.len())
    } else {
        2 * text.encode_utf16().count()
    };
    let (taken, rest) = bytes.split_at(length.min(bytes.len()));
    *bytes = rest;
    taken
}

/// Each stretch that is no UTF-8, such as a Latin-1 letter, was decoded as one U+FFFD.
fn undecoded_length(bytes: &[u8], mut decoded: usize) -> usize {
    let mut length = 0;
    for chunk in bytes.utf8_chunks() {
        if decoded <= chunk.valid().len() {
            return length + decoded;
        }
        decoded =
            decoded.saturating_sub(chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8());
        length += chunk.valid().len() + chunk.invalid().len();
    }
    length
}

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let unit = if encoding == UTF_16BE {
        u16::to_be_bytes
    } else {
        u16::to_le_bytes
    };
    if encoding == UTF_8 {
        text.into()
    } else {
        text.encode_utf16().flat_map(unit).collect()
    }
}
