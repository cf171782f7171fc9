//! Tests of warpwise through its public API and its binary. Those that need a GPU are ignored
//! unless asked for.

mod aborts;
mod alignment;
mod arguments;
mod arrays;
mod axis;
mod binary;
mod binning;
mod blocks;
mod calls;
mod cases;
mod casts;
mod check;
mod check_launch;
mod check_report;
mod command;
mod custom;
mod device_lengths;
mod devices;
#[cfg(target_os = "linux")]
mod driver;
mod emulator;
#[cfg(target_os = "linux")]
mod fake;
mod float_order;
mod graphs;
#[cfg(target_os = "linux")]
mod guest;
mod histogram;
mod huge;
mod instructions;
mod jobs;
mod kth;
mod language;
mod launches;
mod line_sorts;
#[cfg(target_os = "linux")]
mod link;
mod long_jobs;
mod maps;
mod merge;
mod module;
mod narrow;
mod permute;
mod pieces;
mod ptx;
mod reduce;
mod reference;
mod rules;
#[cfg(target_os = "linux")]
mod saving;
mod scan;
mod scratch;
mod search;
mod segments;
mod select;
mod sort;
mod sort_bits;
mod sort_by;
mod sort_check;
mod sort_mixtures;
mod sort_routes;
mod stamps;
mod streams;
mod support;
mod tables;
mod tiles;
mod top;
