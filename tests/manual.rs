//! Runs the examples of the manual.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/checker.md")]
#[doc = include_str!("../docs/own-code.md")]
struct Manual;
