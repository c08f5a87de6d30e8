//! Tests of the library and the programs from outside. They are one binary, so that they link once
//! and share one set of tables.

mod astar;
mod beyond;
mod command_line;
mod daemon;
mod forms;
mod manual;
mod reading;
mod solving;
mod support;
mod tables;
