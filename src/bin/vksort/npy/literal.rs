//! The Python literal that a header holds.
//!
//! `py_literal` reads the strings and numbers. The brackets are matched here, because its time doubles with each level
//! of them, and because it rejects line breaks, comments and Python 2's spellings, all of which `numpy.load` takes.

use py_literal::Value;
use regex_lite::{Match, Regex};
use std::iter::Peekable;
use std::sync::LazyLock;

/// Python's own limit.
const MAX_NESTING: u32 = 200;
const QUOTES: [char; 2] = ['\'', '"'];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comment_or_joined_line = r"#[^\r\n]*|\\\r?\n";
    let long_string = r#"'''(\\.|[^\\])*?'''|"""(\\.|[^\\])*?""""#;
    let string = r#"'(\\.|[^\\'])*'|"(\\.|[^\\"])*""#;
    Regex::new(&format!(r"(?s){comment_or_joined_line}|[bBrRuU]{{0,2}}({long_string}|{string})|[-+\w.]+|\S"))
        .expect("the pattern is valid")
});

pub struct Literal<'a> {
    /// As the header spells it.
    pub source: &'a str,
    node: Node<'a>,
}

enum Node<'a> {
    /// Python joins strings that follow one another.
    Strings(Vec<&'a str>),
    /// A number, `True`, `False` or `None`.
    Word(&'a str),
    Tuple(Vec<Literal<'a>>),
    List(Vec<Literal<'a>>),
    /// Keys and values by turns.
    Dict(Vec<Literal<'a>>),
}

impl<'a> Literal<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_blank = |token: &str| token.starts_with('#') || token.starts_with('\\') && token.ends_with('\n');
        let mut tokens = TOKEN.find_iter(text).filter(|token| !is_blank(token.as_str())).peekable();
        Self::read(text, &mut tokens, 0).filter(|_| tokens.next().is_none())
    }

    fn read(text: &'a str, tokens: &mut Peekable<impl Iterator<Item = Match<'a>>>, depth: u32) -> Option<Self> {
        let is_string = |token: &Match| token.len() > 1 && token.as_str().ends_with(QUOTES);
        let first = tokens.next()?;
        let spanning = |last: Match, node| Some(Self { source: &text[first.start()..last.end()], node });
        let closer = match first.as_str() {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            _ if is_string(&first) => {
                let parts: Vec<_> = std::iter::successors(Some(first), |_| tokens.next_if(is_string)).collect();
                return spanning(*parts.last()?, Node::Strings(parts.iter().map(Match::as_str).collect()));
            }
            word if word.ends_with(char::is_alphanumeric) || word.ends_with('.') => {
                return spanning(first, Node::Word(word));
            }
            _ => return None,
        };
        let (mut items, mut is_open) = (Vec::new(), true);
        let last = loop {
            if let Some(last) = tokens.next_if(|token| token.as_str() == closer) {
                break last;
            }
            if !is_open || depth == MAX_NESTING {
                return None;
            }
            items.push(Self::read(text, tokens, depth + 1)?);
            let separator = if closer == "}" && items.len() % 2 == 1 { ":" } else { "," };
            is_open = tokens.next_if(|token| token.as_str() == separator).is_some();
        };
        match closer {
            // Without a comma, parentheses make no tuple.
            ")" if items.len() == 1 && !is_open => spanning(last, items.pop()?.node),
            ")" => spanning(last, Node::Tuple(items)),
            "]" => spanning(last, Node::List(items)),
            _ => spanning(last, Node::Dict(items)),
        }
    }

    /// Looks a key up in a dictionary. If it is there twice, the last one counts.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Node::Dict(items) = &self.node else { return None };
        let entry = items.as_chunks().0.iter().rfind(|[name, _]| name.as_string().is_some_and(|name| name == key));
        entry.map(|[_, value]| value)
    }

    /// The items of a tuple or a list.
    pub fn as_sequence(&self) -> Option<&[Self]> {
        let (Node::Tuple(items) | Node::List(items)) = &self.node else { return None };
        Some(items)
    }

    pub fn is_tuple(&self) -> bool {
        matches!(self.node, Node::Tuple(_))
    }

    pub fn as_string(&self) -> Option<String> {
        let Node::Strings(parts) = &self.node else { return None };
        let unescape = |part: &&str| {
            let body = part.trim_start_matches(['u', 'U', 'r', 'R']).strip_prefix(QUOTES)?.trim_matches(QUOTES);
            format!("'{body}'").parse::<Value>().ok()?.as_string().cloned()
        };
        parts.iter().map(unescape).collect()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.word()?.as_boolean()
    }

    pub fn as_count(&self) -> Option<u64> {
        self.word()?.as_integer()?.try_into().ok()
    }

    pub fn as_shape(&self) -> Option<Vec<u64>> {
        self.as_sequence()?.iter().map(Self::as_count).collect()
    }

    /// Python 2 wrote an `L` after long integers.
    fn word(&self) -> Option<Value> {
        let Node::Word(word) = self.node else { return None };
        word.strip_suffix('L').unwrap_or(word).parse().ok()
    }
}
