//! Numbering the placements of the multi-tile table's eight tiles within a class.
//!
//! ```text
//! b . . .     The *small group* (`few`) is five tiles: b, c, d and the two o, not told apart.
//! o . . .     The *large group* (`many`) is the other ten. Only x, y and z are told apart.
//! o c . d     Of about 330 choices that were tried, this gave the fewest nodes.
//! x y z
//! ```
//!
//! A *block* is the entries that share the blank's line and the small group's set of places. In it,
//! the large group has one of 720 orders and the small group one of 60. An order says where a
//! group's three distinguished tiles stand among the group's places.

use std::array::from_fn;

use bytemuck::cast;
use wide::i8x16;

use super::{ByteShuffle, Shuffle};
use crate::{puzzle::ones, runtime::sync::Lazy};

/// The goal places of the eight tiles that the table follows: o, o, b, c, d, x, y and z above.
pub(crate) const FOLLOWED: Shuffle = Shuffle([4, 8, 0, 9, 11, 12, 13, 14, 0, 0, 0, 0, 0, 0, 0, 0]);
/// The number of ways to choose the small group's five places out of 15.
pub(super) const SETS: usize = 3003;
pub(super) const BLOCKS: usize = 4 * SETS;
pub(super) const ORDERS_OF_MANY: usize = 720;
pub(super) const ORDERS_OF_FEW: usize = 60;
pub(super) const ENTRIES: usize = BLOCKS * ORDERS_OF_MANY * ORDERS_OF_FEW;

pub(crate) struct Numbering {
    /// Every set of places that the small group can hold, as a bit mask.
    pub(super) sets: Vec<u16>,
    /// What each value of a set's low and high byte says about it. Tables by whole sets would not
    /// stay in the nearest cache.
    halves: Box<[[HalfSet; 256]; 2]>,
    pub(super) few: GroupOrders,
    pub(super) many: GroupOrders,
}

/// What a set says of places 0 to 7, or of 8 to 15. Every set has five members, so either half
/// implies how many are in the other.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct HalfSet {
    /// For each of the half's eight places, its index within its group.
    within: [u8; 8],
    /// This half's term of the set's index in [`Numbering::sets`].
    number: u16,
}

/// Every choice of places for a group's three distinguished tiles, and the number of each choice.
pub(super) struct GroupOrders {
    pub all: Vec<[u8; 3]>,
    numbers: Box<[u16; 1 << 12]>,
}

impl GroupOrders {
    fn of(tiles: u8) -> GroupOrders {
        let triples = (0..u32::from(tiles).pow(3)).map(|at| {
            [2, 1, 0].map(|digit| (at / u32::from(tiles).pow(digit) % u32::from(tiles)) as u8)
        });
        let all: Vec<_> = triples.filter(|[a, b, c]| a != b && b != c && a != c).collect();
        let mut numbers = Box::new([0; _]);
        (0..).zip(&all).for_each(|(number, &order)| numbers[key(word(order))] = number);
        GroupOrders { all, numbers }
    }

    pub fn number(&self, order: [u8; 3]) -> usize {
        self.numbers[key(word(order))].into()
    }
}

fn word([a, b, c]: [u8; 3]) -> u64 {
    u32::from_le_bytes([a, b, c, 0]).into()
}

/// Packs the three places in the low bytes of `places` into 12 bits.
#[inline(always)]
fn key(places: u64) -> usize {
    (places | places >> 12) as usize & 0xfff
}

/// A byte mask of the small group's places, given the `places` of the [`FOLLOWED`] tiles.
pub(crate) fn small_group_mask(places: Shuffle) -> Shuffle {
    Shuffle(from_fn(|place| if places.0[..5].contains(&(place as u8)) { 0xff } else { 0 }))
}

impl Numbering {
    pub fn get() -> &'static Numbering {
        static NUMBERING: Lazy<Numbering> = Lazy::new(|| {
            let sets: Vec<u16> = (0..1 << 15).filter(|set: &u16| set.count_ones() == 5).collect();
            let mut halves = Box::new([[HalfSet::default(); 256]; 2]);
            for (number, &set) in (0..).zip(&sets) {
                let mut within = [0; 16];
                for group in [set, !set] {
                    (0..).zip(ones(group)).for_each(|(before, place)| within[place] = before);
                }
                // The sets are in ascending order, so those with one high byte are consecutive.
                let first = sets.partition_point(|other| other >> 8 < set >> 8) as u16;
                let terms = [number - first, first];
                for (half, byte) in set.to_le_bytes().into_iter().enumerate() {
                    let within = from_fn(|place| within[8 * half + place]);
                    halves[half][usize::from(byte)] = HalfSet { within, number: terms[half] };
                }
            }
            let [few, many] = [5, 10].map(GroupOrders::of);
            Numbering { sets, halves, few, many }
        });
        &NUMBERING
    }

    /// The index of `set` in [`Numbering::sets`], and each place's index within its group.
    #[inline(always)]
    pub(super) fn describe(&self, set: u16) -> (usize, Shuffle) {
        let low = &self.halves[0][usize::from(set & 0xff)];
        let high = &self.halves[1][usize::from(set >> 8)];
        (usize::from(low.number + high.number), cast([low.within, high.within]))
    }

    /// The table index for the boards whose blank is anywhere in row or column number `line`, and
    /// whose [`FOLLOWED`] tiles have the indices `places` when the tiles are read line by line.
    /// `few` must be `small_group_mask(places)`.
    #[inline(always)]
    pub fn index<P: ByteShuffle>(&self, line: u8, few: Shuffle, places: Shuffle) -> u32 {
        let (set, within) = self.describe(cast::<_, i8x16>(few).to_bitmask() as u16);
        let within = cast::<_, [u64; 2]>(P::pick(within, places))[0].to_le();
        let few = usize::from(self.few.numbers[key(within >> 16)]);
        let many = usize::from(self.many.numbers[key(within >> 40)]);
        (((usize::from(line) * SETS + set) * ORDERS_OF_MANY + many) * ORDERS_OF_FEW + few) as u32
    }
}
