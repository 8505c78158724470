//! Walks a crate once, collecting its definitions and declarations with their conditions.

mod bodies;
mod call_sites;
mod cfg_macros;
mod constness;
mod constraints;
mod context;
mod deferred;
mod defined_names;
mod definitions;
mod doubts;
mod expansion;
mod expressions;
mod foreign;
mod functions;
mod gates;
mod hygiene;
mod imports;
mod items;
mod locals;
mod macro_calls;
mod macro_paths;
mod macro_table;
mod macro_walk;
mod modules;
mod prefetch;
mod reach;
mod reader;
mod root;
mod run_time;
mod search;
mod strings;
mod unexpanded;
mod unreadable;
mod walk;

pub(crate) use reader::ReadMode;
pub(crate) use root::{read, read_file};
