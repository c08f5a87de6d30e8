//! The partitions of 17 to 25 cells: up to four patterns of up to six tiles, drawn in several ways.
//!
//! Each drawing is of the shape standing upright, with the goal's blank at the top left. Those of
//! 5x5 are Korf and Felner's (2002), and then four of Clausecker and Reinefeld's (2019).

use super::partition::{Cut, Files, MANIFEST, Partition};
use crate::puzzle::Shape;

#[rustfmt::skip]
pub(super) const SIXES: [Partition; 10] = [
    sixes("5x5", 5, 5, &[
        ".ABBB AABBB AAACC DDDCC DDDCC",
        ".AABB AABBB AABCC DDDCC DDDCC",
        ".ABBB AABBB ACCDD ACCDD ACCDD",
        ".AABB AACCB AACCB DDDCB DDDCB",
        ".ABBB AABBB ACCCD ACCCD ADDDD",
    ]),
    sixes("4x6", 4, 6, &[
        ".ABB AABB AABB CCDD CCDD CCDD",
        ".AAA AABB BBBB CCCC CCDD DDDD",
        ".AAA AABB CCBB CCBB CCDD DDDD",
    ]),
    sixes("4x5", 4, 5, &[
        ".DAA BBAA BBAA BBCC CCCC",
        ".AAA DAAA BBCC BBCC BBCC",
        ".DAA AAAA BBBC BBBC CCCC",
    ]),
    sixes("3x8", 3, 8, &[".AA AAA BBB BBB CCC CCC DDD DDD", ".AB AAB AAB BBB CCD CCD CCD DDD"]),
    sixes("3x7", 3, 7, &[".DD AAA AAA BBB BBB CCC CCC", ".AA DAA DAA BBC BBC BBC CCC"]),
    sixes("3x6", 3, 6, &[".AA AAA BBB BBB CCC CCC", ".AB AAB AAB CCB CCB CCB"]),
    sixes("2x12", 2, 12, &[".A AA AA BB BB BB CC CC CC DD DD DD", ".A BA BA BA BA BC BC DC DC DC DC DD"]),
    sixes("2x11", 2, 11, &[".A AA BB BB BB CC CC CC DD DD DD", ".A AA AA BB BB BB CC CC CC DD DD"]),
    sixes("2x10", 2, 10, &[".D AA AA AA BB BB BB CC CC CC", ".A AA AA BB BB BB CC CC CC DD"]),
    sixes("2x9", 2, 9, &[".A AA AA BB BB BB CC CC CC", ".D AA AA AA BB BB BB CC CC"]),
];

const fn sixes(
    name: &'static str,
    width: u8,
    height: u8,
    drawings: &'static [&'static str],
) -> Partition {
    let files = Files { tables: &[], manifest: MANIFEST };
    let (shape, cut) = (Shape::known(width, height), Cut::Sixes(drawings));
    Partition { name, shape, cut, automaton_depth: 12, files: Some(files) }
}

/// The cells of each letter of a drawing, once its blank has slid down and then right to `blank`.
pub(super) fn shifted(drawing: &str, shape: Shape, blank: usize) -> Vec<u32> {
    let mut letters: Vec<u8> = drawing.bytes().filter(|&letter| letter != b' ').collect();
    let mut cell = 0;
    while cell < blank {
        let next = cell + if cell + shape.width() <= blank { shape.width() } else { 1 };
        letters.swap(cell, next);
        cell = next;
    }
    super::partition::lettered(letters.into_iter()).collect()
}
