//! The regular expressions of `instregex`: POSIX's extended ones, matched against the start of a name.
//!
//! A back end has thousands of them and tens of thousands of instructions, so they are not tried name
//! by name. The sorted names are a tree of prefixes, and each part of an expression takes a set of
//! prefixes to the set of those that it can extend them to.

use std::ops::Range;

/// How deep groups may nest, and the highest count in `{n,m}`.
const DEEPEST: usize = 64;
const MOST_REPEATS: u32 = 255;

type Bytes = [bool; 256];

enum RegexNode {
    Byte(u8),
    AnyOf(Box<Bytes>),
    Start,
    End,
    Sequence(Vec<RegexNode>),
    Choice(Vec<RegexNode>),
    /// At least so often, and at most.
    Repeat(Box<RegexNode>, u32, Option<u32>),
}

/// The names that begin with one text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Prefix {
    first: usize,
    end: usize,
    length: usize,
}

/// The stretches of the sorted `names` that an expression matches, or why it is none.
pub(super) fn matches(regex: &str, names: &[String]) -> Result<Vec<Range<usize>>, String> {
    let mut parser = RegexParser {
        rest: regex.as_bytes(),
        depth: 0,
    };
    let mut branches = if regex.is_empty() {
        vec![Vec::new()]
    } else {
        parser.branches()?
    };
    if !parser.rest.is_empty() {
        return Err("it has a `)` without a `(`".to_owned());
    }
    for (index, branch) in branches.iter_mut().enumerate() {
        // After `^A|`, the generator lets the other branches match anywhere in a name.
        if index > 0 && regex.starts_with('^') {
            branch.insert(
                0,
                RegexNode::Repeat(Box::new(RegexNode::AnyOf(Box::new([true; 256]))), 0, None),
            );
        }
        while matches!(branch.last(), Some(RegexNode::Repeat(_, 0, _))) {
            branch.pop();
        }
    }
    let whole = RegexNode::Choice(branches.into_iter().map(RegexNode::Sequence).collect());
    let mut ranges = Vec::<Range<usize>>::new();
    for prefix in extend(
        &whole,
        vec![Prefix {
            first: 0,
            end: names.len(),
            length: 0,
        }],
        names,
    ) {
        match ranges.last_mut() {
            Some(last) if last.end >= prefix.first => last.end = last.end.max(prefix.end),
            _ if prefix.first < prefix.end => ranges.push(prefix.first..prefix.end),
            _ => {}
        }
    }
    Ok(ranges)
}

impl Prefix {
    /// The names whose next byte is this one, or with None that end here.
    fn then(self, byte: Option<u8>, names: &[String]) -> Option<Prefix> {
        let own = &names[self.first..self.end];
        let next = |name: &String| name.as_bytes().get(self.length).copied();
        let first = self.first + own.partition_point(|name| next(name) < byte);
        let end = self.first + own.partition_point(|name| next(name) <= byte);
        (first < end).then_some(Prefix {
            first,
            end,
            length: self.length + usize::from(byte.is_some()),
        })
    }
}

/// The prefixes that a node makes of some others, in order.
fn extend(node: &RegexNode, mut prefixes: Vec<Prefix>, names: &[String]) -> Vec<Prefix> {
    if prefixes.is_empty() {
        return prefixes;
    }
    td_eval::checkpoint();
    let mut longer = Vec::new();
    match node {
        RegexNode::Byte(byte) => longer.extend(
            prefixes
                .iter()
                .filter_map(|prefix| prefix.then(Some(*byte), names)),
        ),
        RegexNode::End => longer.extend(
            prefixes
                .iter()
                .filter_map(|prefix| prefix.then(None, names)),
        ),
        RegexNode::Start => longer.extend(prefixes.iter().filter(|prefix| prefix.length == 0)),
        RegexNode::AnyOf(bytes) => {
            for mut rest in prefixes {
                while let Some(name) = names[rest.first..rest.end].first() {
                    let byte = name.as_bytes().get(rest.length).copied();
                    let Some(next) = rest.then(byte, names) else {
                        break;
                    };
                    if byte.is_some_and(|byte| bytes[usize::from(byte)]) {
                        longer.push(next);
                    }
                    rest.first = next.end;
                }
            }
        }
        RegexNode::Sequence(parts) => {
            return parts
                .iter()
                .fold(prefixes, |prefixes, part| extend(part, prefixes, names));
        }
        RegexNode::Choice(branches) => longer.extend(
            branches
                .iter()
                .flat_map(|branch| extend(branch, prefixes.clone(), names)),
        ),
        RegexNode::Repeat(inner, least, most) => {
            for _ in 0..*least {
                let next = extend(inner, prefixes.clone(), names);
                if std::mem::replace(&mut prefixes, next) == prefixes {
                    break;
                }
            }
            let mut seen: rustc_hash::FxHashSet<_> = prefixes.iter().copied().collect();
            for _ in *least..most.unwrap_or(u32::MAX) {
                prefixes = extend(inner, prefixes, names);
                prefixes.retain(|&prefix| seen.insert(prefix));
                if prefixes.is_empty() {
                    break;
                }
            }
            longer.extend(seen);
        }
    }
    longer.sort_unstable();
    longer.dedup();
    longer
}

struct RegexParser<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> RegexParser<'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.rest
            .strip_prefix(&[byte])
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    /// The text before the next `end`, which is passed too.
    fn until(&mut self, end: &[u8]) -> Option<&'a str> {
        let length = self
            .rest
            .windows(end.len())
            .position(|window| window == end)?;
        let text = self.rest.split_off(..length + end.len())?;
        std::str::from_utf8(&text[..length]).ok()
    }

    fn branches(&mut self) -> Result<Vec<Vec<RegexNode>>, String> {
        let mut branches = Vec::new();
        loop {
            let mut branch = Vec::new();
            while self.rest.first().is_some_and(|byte| !b"|)".contains(byte)) {
                let atom = self.atom()?;
                branch.push(self.repeated(atom)?);
            }
            if branch.is_empty() {
                return Err("one of its choices is empty; write `(A)?` for `(A|)`".to_owned());
            }
            branches.push(branch);
            if !self.eat(b'|') {
                return Ok(branches);
            }
        }
    }

    fn atom(&mut self) -> Result<RegexNode, String> {
        Ok(match self.next().unwrap_or_default() {
            b'(' if self.eat(b')') => RegexNode::Sequence(Vec::new()),
            b'(' if self.depth == DEEPEST => {
                return Err(format!("its groups are nested more than {DEEPEST} deep"));
            }
            b'(' => {
                self.depth += 1;
                let branches = self.branches()?;
                self.depth -= 1;
                if !self.eat(b')') {
                    return Err("it has a `(` without a `)`".to_owned());
                }
                RegexNode::Choice(branches.into_iter().map(RegexNode::Sequence).collect())
            }
            b'[' => RegexNode::AnyOf(
                self.bracket()
                    .ok_or("it has a `[` without a `]`, or a wrong range in that")?,
            ),
            b'.' => RegexNode::AnyOf(Box::new([true; 256])),
            b'^' => RegexNode::Start,
            b'$' => RegexNode::End,
            b'\\' => RegexNode::Byte(self.next().ok_or("it ends in a `\\`")?),
            byte @ (b'*' | b'+' | b'?') => {
                return Err(format!(
                    "its `{}` follows nothing that can be repeated",
                    char::from(byte)
                ));
            }
            byte => RegexNode::Byte(byte),
        })
    }

    fn repeated(&mut self, atom: RegexNode) -> Result<RegexNode, String> {
        let (least, most) = match self.rest {
            [b'*', ..] => (0, None),
            [b'+', ..] => (1, None),
            [b'?', ..] => (0, Some(1)),
            [b'{', b'0'..=b'9', ..] => {
                self.next();
                let (least, most) = self.counts().ok_or("it has a wrong count in `{}`")?;
                return Ok(RegexNode::Repeat(Box::new(atom), least, most));
            }
            _ => return Ok(atom),
        };
        self.next();
        Ok(RegexNode::Repeat(Box::new(atom), least, most))
    }

    /// `2}`, `2,}` or `2,4}`.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let text = self.until(b"}")?;
        let (least, most) = text.split_once(',').unwrap_or((text, text));
        let count = |digits: &str| digits.parse().ok().filter(|&count| count <= MOST_REPEATS);
        let least = count(least)?;
        Some((
            least,
            if most.is_empty() {
                None
            } else {
                Some(count(most).filter(|&most| most >= least)?)
            },
        ))
    }

    /// What follows a `[`. A `\` is itself there, and so is a `]` at the start.
    fn bracket(&mut self) -> Option<Box<Bytes>> {
        let is_negated = self.eat(b'^');
        let mut bytes = [false; 256];
        loop {
            let first = self.next()?;
            if first == b'[' && self.eat(b':') {
                let is_member = match self.until(b":]")? {
                    "digit" => u8::is_ascii_digit,
                    "xdigit" => u8::is_ascii_hexdigit,
                    "alpha" => u8::is_ascii_alphabetic,
                    "alnum" => u8::is_ascii_alphanumeric,
                    "upper" => u8::is_ascii_uppercase,
                    "lower" => u8::is_ascii_lowercase,
                    "punct" => u8::is_ascii_punctuation,
                    "graph" | "print" => u8::is_ascii_graphic,
                    "space" | "blank" | "cntrl" => u8::is_ascii_control,
                    _ => return None,
                };
                for byte in (0..=u8::MAX).filter(is_member) {
                    bytes[usize::from(byte)] = true;
                }
            } else if let &[b'-', last, ref rest @ ..] = self.rest
                && last != b']'
            {
                self.rest = rest;
                bytes
                    .get_mut(usize::from(first)..=usize::from(last))
                    .filter(|range| !range.is_empty())?
                    .fill(true);
            } else {
                bytes[usize::from(first)] = true;
            }
            if self.eat(b']') {
                return Some(Box::new(bytes.map(|is_in| is_in != is_negated)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    fn matched(regex: &str) -> String {
        let names = ["ADD", "ADD8", "ADDW", "ADDi16", "MADD", "SUB", "SUBW"].map(String::from);
        match super::matches(regex, &names) {
            Ok(ranges) => ranges
                .into_iter()
                .flat_map(|range| &names[range])
                .cloned()
                .collect::<Vec<_>>()
                .join(" "),
            Err(why) => why,
        }
    }

    #[test]
    fn matches_the_start_of_names() {
        for (regex, wanted) in [
            ("ADD", "ADD ADD8 ADDW ADDi16"),
            ("^ADD$", "ADD"),
            ("(ADD|SUB)W?$", "ADD ADDW SUB SUBW"),
            ("M?ADD$|SUBW", "ADD MADD SUBW"),
            ("ADD[^A-Z]", "ADD8 ADDi16"),
            ("ADD.*[[:digit:]]{2}", "ADDi16"),
            ("(.*)*W", "ADDW SUBW"),
            ("DD", ""),
            ("^SUBW|DD$", "ADD MADD SUBW"),
            ("ADD\\d", ""),
        ] {
            assert_eq!(matched(regex), wanted, "{regex}");
        }
    }

    #[test]
    fn refuses_what_posix_does() {
        for regex in [
            "(ADD", "ADD)", "ADD(W|)", "A**", "[z-a]", "[A", "A{3,1}", "A\\",
        ] {
            assert!(super::matches(regex, &[]).is_err(), "{regex}");
        }
    }
}
