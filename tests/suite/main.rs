//! Tests of warpwise through its public API and its binary. Those that need a GPU are ignored
//! unless asked for.

mod aborts;
mod alignment;
mod arguments;
mod binary;
mod binning;
mod blocks;
mod calls;
mod cases;
mod check;
mod check_launch;
mod check_report;
mod command;
mod custom;
mod devices;
#[cfg(target_os = "linux")]
mod driver;
mod emulator;
#[cfg(target_os = "linux")]
mod fake;
mod graphs;
#[cfg(target_os = "linux")]
mod guest;
mod histogram;
mod huge;
mod instructions;
mod jobs;
mod launches;
mod module;
mod ptx;
mod reduce;
mod reference;
mod rules;
#[cfg(target_os = "linux")]
mod saving;
mod scan;
mod scratch;
mod segments;
mod select;
mod sort;
mod sort_bits;
mod sort_check;
mod sort_mixtures;
mod sort_routes;
mod stamps;
mod streams;
mod support;
mod tables;
