//! Tests of the library and the programs from outside. They are one binary, so that they link once
//! and share one set of tables.

mod astar;
mod beyond;
mod columns;
mod command_line;
mod coursework;
mod daemon;
mod environment;
mod estimates;
mod five;
mod forms;
mod large;
mod library;
mod manual;
mod memory;
mod multi;
mod partial;
mod published;
mod reading;
mod recorded;
mod reviews;
mod scrambles;
mod solving;
mod splits;
mod support;
mod tables;
mod terminal;
mod typescript;
