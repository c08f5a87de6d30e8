//! Building the multi-tile table, by breadth-first search on bitsets.
//!
//! A [block](super::numbering) has a word for each order of the large group, with a bit for each
//! order of the small. Two steps lead from a row class to a row class, by sliding one column. That
//! maps a whole block to one other, and only permutes its words and their bits. So the classes
//! within `d` steps are those within `d - 1`, and the column slides of those within `d - 2`.

use std::{
    array::from_fn,
    collections::HashMap,
    io,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use super::{
    BAND_LIMITS, BYTES, ByteShuffle, FOLLOWED, Numbering, PortableShuffle, STEPS, Shuffle,
    numbering::{BLOCKS, GroupOrders, ORDERS_OF_FEW, ORDERS_OF_MANY, SETS},
    small_group_mask,
};
use crate::{
    pdb::{BuildContext, reorder::byte_tables},
    puzzle::ones,
    runtime::{Arena, for_each_parallel, sync::Lazy},
};

/// One bit for each entry that has a given blank line and set of places for the small group.
type BitBlock = [u64; ORDERS_OF_MANY];

/// The peak memory of [`generate`]: the table, three bitsets of all its entries, and the maps.
pub(crate) const BUILD_BYTES: usize = BYTES + 3 * BLOCKS * size_of::<BitBlock>() + (20 << 20);

/// Four blocks that sliding one column connects, with their maps to and from the block of line 1.
struct ColumnSlides {
    blocks: [usize; 4],
    inward: [BlockMap; 4],
    outward: [BlockMap; 4],
}

/// A permutation of a block.
struct BlockMap {
    /// The new index of each word.
    words: Arc<[u16]>,
    /// The permutation of each word's bits as [`byte_tables`], or `None` if no bit moves.
    bits: Option<Arc<[[u64; 256]; 8]>>,
}

/// The parts that [`BlockMap`]s share, keyed by each tile's new place within its group.
#[derive(Default)]
struct BlockMaps {
    words: HashMap<Vec<u8>, Arc<[u16]>>,
    bits: HashMap<Vec<u8>, Arc<[[u64; 256]; 8]>>,
}

/// Returns the multi-tile table, after `prefix` spare bytes.
pub(crate) fn generate(prefix: usize, build: BuildContext) -> io::Result<Arena<u8>> {
    let mut maps = BlockMaps::default();
    let columns: [Vec<ColumnSlides>; 4] = from_fn(|column| maps.columns(column));
    let mut image = Arena::<u8>::new(prefix + BYTES)?;
    let blocks = || Arena::<BitBlock>::new(BLOCKS);
    // For depths `d - 2`, `d - 1` and `d`: the entries within that depth, and which blocks grew.
    let mut within = [blocks()?, blocks()?, blocks()?];
    let mut grew = [[false; BLOCKS]; 3];
    let deepest = BAND_LIMITS[BAND_LIMITS.len() - 1];
    for depth in 0..=deepest {
        let ([older, old, new], [grew_before, _, grows]) = (&mut within, &mut grew);
        for_each_parallel(build.threads, new.chunks_mut(64).zip(old.chunks(64)), |(new, old)| {
            new.copy_from_slice(old)
        });
        for index in seeds(depth) {
            let word = index / ORDERS_OF_FEW;
            new.as_flattened_mut()[word] |= 1 << (index % ORDERS_OF_FEW);
        }
        for columns in &columns {
            // The slides of one column share no block, so threads can take them in any order.
            let mut untaken: Vec<_> = new.iter_mut().map(Some).collect();
            let live = columns.iter().filter(|it| it.blocks.iter().any(|&at| grew_before[at]));
            let live = live.map(|it| (it, it.blocks.map(|at| untaken[at].take())));
            for_each_parallel(build.threads, live, |(column, targets)| {
                let mut merged = [0; _];
                for (&at, map) in column.blocks.iter().zip(&column.inward) {
                    if grew_before[at] {
                        map.add(&older[at], &mut merged);
                    }
                }
                for (target, map) in targets.into_iter().flatten().zip(&column.outward) {
                    map.add(&merged, target);
                }
            });
        }
        let entries = image[prefix..].chunks_mut(BYTES / BLOCKS);
        let blocks = new.iter().zip(old.iter()).zip(grows.iter_mut().zip(entries));
        for_each_parallel(build.threads, blocks, |((new, old), (grows, entries))| {
            *grows = new != old;
            if BAND_LIMITS.contains(&depth) {
                increment_entries(new, entries);
            }
        });
        within.rotate_left(1);
        grew.rotate_left(1);
        (build.progress)(depth.into(), deepest.into());
        if build.cancelled.load(Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
    }
    Ok(image)
}

/// The start entries at `depth`: the goal's row class at 0, its column class's neighbours at 1.
fn seeds(depth: u8) -> Vec<usize> {
    let index = |line: usize, places| {
        Numbering::get().index::<PortableShuffle>(line as u8, small_group_mask(places), places)
            as usize
    };
    let in_columns = PortableShuffle::pick(STEPS[3][3], FOLLOWED);
    match depth {
        0 => vec![index(3, FOLLOWED)],
        1 => {
            (0..4).map(|row| index(row, PortableShuffle::pick(STEPS[row][3], in_columns))).collect()
        }
        _ => Vec::new(),
    }
}

/// Adds 1 to each four-bit entry in `entries` whose bit is set in `block`.
fn increment_entries(block: &BitBlock, entries: &mut [u8]) {
    /// Maps a byte to a word in which each of its bits is the low bit of a nibble.
    static SPREAD: Lazy<[[u32; 256]; 1]> =
        Lazy::new(|| byte_tables(&[0, 4, 8, 12, 16, 20, 24, 28]));
    let [spread] = &*SPREAD;
    let rows = entries.as_chunks_mut::<{ ORDERS_OF_FEW / 2 }>().0;
    for (word, row) in block.iter().zip(rows).filter(|(word, _)| **word != 0) {
        let ones = word.to_le_bytes().map(|byte| spread[usize::from(byte)].to_le_bytes());
        row.iter_mut().zip(ones.as_flattened()).for_each(|(pair, ones)| *pair += ones);
    }
}

impl BlockMaps {
    fn columns(&mut self, column: usize) -> Vec<ColumnSlides> {
        // For each row, the new place of each tile when the blank goes there from row 1.
        let slides: [Shuffle; 4] =
            from_fn(|row| PortableShuffle::pick(STEPS[row][column], STEPS[column][1]));
        let of_set = |set| {
            let outward = slides.map(|slide| self.map(set, slide));
            ColumnSlides {
                blocks: from_fn(|row| row * SETS + outward[row].0),
                inward: from_fn(|row| self.map(outward[row].0, slides[row].inverse()).1),
                outward: outward.map(|(_, map)| map),
            }
        };
        (0..SETS).map(of_set).collect()
    }

    /// When the tiles move as `to` says, returns the set that `set` becomes, and its block's map.
    fn map(&mut self, set: usize, to: Shuffle) -> (usize, BlockMap) {
        let numbering @ Numbering { sets, few, many, .. } = Numbering::get();
        let (after, within) = numbering.describe(ones(sets[set]).map(|at| 1 << to.0[at]).sum());
        let moved = PortableShuffle::pick(within, to);
        let [of_few, of_many] = [sets[set], !sets[set] & 0x7fff]
            .map(|group| ones(group).map(|place| moved.0[place]).collect::<Vec<_>>());
        let indices = |to: &Vec<u8>| reordered(many, to).map(|order| order as u16).collect();
        let words = self.words.entry(of_many).or_insert_with_key(indices).clone();
        let tables = |to: &Vec<u8>| Arc::new(byte_tables(&Vec::from_iter(reordered(few, to))));
        let bits = (!of_few.is_sorted())
            .then(|| self.bits.entry(of_few).or_insert_with_key(tables).clone());
        (after, BlockMap { words, bits })
    }
}

impl BlockMap {
    /// Permutes the block `from`, and ORs the result into `to`.
    fn add(&self, from: &BitBlock, to: &mut BitBlock) {
        let words = from.iter().zip(&*self.words);
        let Some(bits) = self.bits.as_deref() else {
            return words.for_each(|(word, &at)| to[usize::from(at)] |= word);
        };
        for (word, &at) in words {
            let bytes = word.to_le_bytes().into_iter().zip(bits);
            to[usize::from(at)] |= bytes.fold(0, |all, (byte, bits)| all | bits[usize::from(byte)]);
        }
    }
}

/// The new number of each of `orders`, after the tile at each place `p` has moved to `to[p]`.
fn reordered(orders: &GroupOrders, to: &[u8]) -> impl Iterator<Item = usize> {
    orders.all.iter().map(|order| orders.number(order.map(|place| to[usize::from(place)])))
}
