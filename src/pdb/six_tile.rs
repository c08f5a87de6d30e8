//! The partitions for 14 to 25 cells except 4x4, each into at most four patterns of at most six tiles.
//!
//! A *drawing* gives each cell's pattern as a letter, row by row, with the goal's blank at the top
//! left. The first 5x5 drawing is Korf and Felner's (2002), and the other four are Clausecker and
//! Reinefeld's (2019).

use crate::puzzle::Shape;

/// Each shape's name, width, height and alternative partitions, drawn with a letter per pattern.
#[rustfmt::skip]
pub(super) const SIX_TILE_PARTITIONS: [(&str, u8, u8, &[&str]); 16] = [
    ("5x5", 5, 5, &[
        ".ABBB AABBB AAACC DDDCC DDDCC",
        ".AABB AABBB AABCC DDDCC DDDCC",
        ".ABBB AABBB ACCDD ACCDD ACCDD",
        ".AABB AACCB AACCB DDDCB DDDCB",
        ".ABBB AABBB ACCCD ACCCD ADDDD",
    ]),
    ("4x6", 4, 6, &[
        ".ABB AABB AABB CCDD CCDD CCDD",
        ".AAA AABB BBBB CCCC CCDD DDDD",
        ".AAA AABB CCBB CCBB CCDD DDDD",
    ]),
    ("4x5", 4, 5, &[
        ".DAA BBAA BBAA BBCC CCCC",
        ".AAA DAAA BBCC BBCC BBCC",
        ".DAA AAAA BBBC BBBC CCCC",
    ]),
    ("3x8", 3, 8, &[".AA AAA BBB BBB CCC CCC DDD DDD", ".AB AAB AAB BBB CCD CCD CCD DDD"]),
    ("3x7", 3, 7, &[".DD AAA AAA BBB BBB CCC CCC", ".AA DAA DAA BBC BBC BBC CCC"]),
    ("3x6", 3, 6, &[".AA AAA BBB BBB CCC CCC", ".AB AAB AAB CCB CCB CCB"]),
    ("2x12", 2, 12, &[".A AA AA BB BB BB CC CC CC DD DD DD", ".A BA BA BA BA BC BC DC DC DC DC DD"]),
    ("2x11", 2, 11, &[".A AA BB BB BB CC CC CC DD DD DD", ".A AA AA BB BB BB CC CC CC DD DD"]),
    ("2x10", 2, 10, &[".D AA AA AA BB BB BB CC CC CC", ".A AA AA BB BB BB CC CC CC DD"]),
    ("2x9", 2, 9, &[".A AA AA BB BB BB CC CC CC", ".D AA AA AA BB BB BB CC CC"]),
    // Up to 16 cells a solution must be the alphabetically first, which a transposed automaton would
    // not keep. So these shapes are drawn both ways.
    ("3x5", 3, 5, &[".CC AAA AAA BBB BBB", ".AA AAA ABB CBB CBB"]),
    ("5x3", 5, 3, &[".AABB CAABB CAABB", ".AACC AABBB AABBB"]),
    ("2x8", 2, 8, &[
        ".C CC AA AA AA BB BB BB",
        ".A AA AA BB BB BB CC CC",
        ".A AA AA AC CC BB BB BB",
    ]),
    ("8x2", 8, 2, &[".CAAABBB CCAAABBB", ".AABBBCC AAABBBCC", ".AAACBBB AAACCBBB"]),
    ("2x7", 2, 7, &[".C AA AA AA BB BB BB", ".A AA AA AC BB BB BB"]),
    ("7x2", 7, 2, &[".AAABBB CAAABBB", ".AAABBB AAACBBB"]),
];

/// Each pattern's cell mask, after the blank of `drawing` has slid down and then right to `blank`.
pub(super) fn shifted(drawing: &str, shape: Shape, blank: usize) -> Vec<u32> {
    let mut letters: Vec<u8> = drawing.bytes().filter(|&letter| letter != b' ').collect();
    let mut cell = 0;
    while cell < blank {
        let next = cell + if cell + shape.width() <= blank { shape.width() } else { 1 };
        letters.swap(cell, next);
        cell = next;
    }
    lettered(letters.into_iter()).collect()
}

/// For each letter from `A` on, the mask of the cells where `letters` has it.
pub(super) fn lettered(letters: impl Iterator<Item = u8> + Clone) -> impl Iterator<Item = u32> {
    let cells_of = move |letter| {
        letters.clone().enumerate().map(|(cell, found)| u32::from(found == letter) << cell).sum()
    };
    (b'A'..).map(cells_of).take_while(|&cells| cells != 0)
}
