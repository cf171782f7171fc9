//! Splitting PTX into tokens, with one token of lookahead.

use logos::{Lexer, Logos};

use crate::error::{Error, Result};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Logos)]
// A byte order mark and a C string's terminator are both common in saved PTX.
#[logos(skip r"[ \t\r\n\f\x00\u{feff}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token<'a> {
    #[regex(r"[A-Za-z_$%][A-Za-z0-9_$]*")]
    Name(&'a str),
    /// A directive or a modifier, without its dot.
    #[regex(r"\.[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*", |lexer| &lexer.slice()[1..])]
    Dotted(&'a str),
    #[regex(r"[0-9][0-9A-Za-z]*")]
    #[regex(r"[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
    #[regex(r"[0-9]+[eE][-+][0-9]+")]
    Number(&'a str),
    /// A string, without its quotes.
    #[regex(r#""([^"\\\n]|\\.)*""#, |lexer| &lexer.slice()[1..lexer.slice().len() - 1])]
    Text(&'a str),
    #[regex(r"[-+*/&|^~!@=<>(){}\[\],:;]|<<|>>")]
    Sign(&'a str),
    Invalid,
    End,
}

/// A place in the text.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    offset: usize,
    line: u32,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1 };
}

/// The tokens of a text from some position on.
pub struct Tokens<'a> {
    lexer: Lexer<'a, Token<'a>>,
    next: Token<'a>,
    /// Where `next` starts.
    position: Position,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, position: Position) -> Self {
        let mut lexer = Token::lexer(text);
        lexer.bump(position.offset);
        let mut tokens = Self { lexer, next: Token::End, position };
        tokens.advance();
        tokens
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// The line of the next token, or of the last one at the end.
    pub fn line(&self) -> u32 {
        self.position.line
    }

    pub fn advance(&mut self) {
        let Some(token) = self.lexer.next() else {
            self.next = Token::End;
            return;
        };
        self.next = token.unwrap_or(Token::Invalid);
        let offset = self.lexer.span().start;
        let passed = &self.lexer.source().as_bytes()[self.position.offset..offset];
        let newlines = passed.iter().filter(|&&byte| byte == b'\n').count();
        self.position = Position { offset, line: self.position.line + newlines as u32 };
    }

    /// Takes the next token if `accept` makes something of it.
    pub fn take<T>(&mut self, accept: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        accept(self.next).inspect(|_| self.advance())
    }

    /// Takes the next token if it is this sign.
    pub fn eat(&mut self, sign: &str) -> bool {
        self.take(|token| (token == Token::Sign(sign)).then_some(())).is_some()
    }

    pub fn dotted(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Dotted(word) = token { Some(word) } else { None })
    }

    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        self.take(|token| if let Token::Name(name) = token { Some(name) } else { None })
            .ok_or_else(|| self.expected("a name"))
    }

    pub fn text(&mut self) -> Result<&'a str> {
        self.take(|token| if let Token::Text(text) = token { Some(text) } else { None })
            .ok_or_else(|| self.expected("a string"))
    }

    /// Items with commas between them, up to and including the sign `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            if items.len() == limits::LIST_ITEMS {
                return Err(Error::malformed(self.line(), "the list is too long"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips up to and including the sign `close`.
    pub fn skip_past(&mut self, close: &str) -> Result<()> {
        while !self.eat(close) {
            if matches!(self.next, Token::End | Token::Invalid) {
                return Err(self.expected(&format!("`{close}`")));
            }
            self.advance();
        }
        Ok(())
    }

    /// The error for a next token that is not `what`.
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.next {
            Token::End => "the end of the text".to_owned(),
            _ => {
                let rest = self.lexer.source()[self.position.offset..].chars();
                let shown = rest.take(self.lexer.span().len().clamp(1, 40)).collect::<String>();
                format!("`{}`", shown.escape_debug())
            }
        };
        Error::malformed(self.line(), format!("expected {what}, found {found}"))
    }
}
