//! Turning a kernel, and every function that it can reach, into a program.
//!
//! Layers, lowest first: `form`, `names`, `registers`, `linker`, `decoder`, `special`, `operands`,
//! then a file for each family of instructions (`integer`, `float`, `compare`, `narrow`, `convert`,
//! `memory`, `synchronize`, `mbarrier`, `copy`, `matrix`, `wmma`, `wgmma`, `control`), then `routine`,
//! which picks the family, and `link`. A file that adds methods to the decoder calls only those of
//! the layers below it.

mod compare;
mod control;
mod convert;
mod copy;
mod decoder;
mod float;
mod form;
mod integer;
pub mod link;
mod linker;
mod matrix;
mod mbarrier;
mod memory;
mod names;
mod narrow;
mod operands;
mod registers;
mod routine;
mod special;
mod synchronize;
mod wgmma;
mod wmma;
