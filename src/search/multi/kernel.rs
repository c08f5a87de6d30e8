//! The inner loop of the multi-tile search: a batch of children, sifted in two rounds.
//!
//! A round starts all its reads of the table before it waits for any, and the wait is most of its
//! cost. The first makes one lookup for each child, which rules out nearly half of them. The second
//! makes the other three at once: a round for each would save a tenth of the reads, and take longer.

use std::{cell::RefCell, sync::Arc};

use super::{
    pair::Pair,
    sieve::{Candidate, Sieve},
};
use crate::{
    backend::{BatchSizes, Kernel, KernelFn, Node, PathPrefix, TimeSlice},
    pdb::{
        AutomatonState,
        multi::{ByteShuffle, PortableShuffle, STEPS},
    },
    puzzle::Move,
};

/// Room for a batch's children, each at `4 * parent + number`. With a power of two, no index needs a
/// check.
const ROOM: usize = (4 * BatchSizes::NARROW.most).next_power_of_two();

/// The loop for a kernel. Either vector kernel only brings the instruction that shuffles.
pub(super) fn for_processor(sieve: Sieve, kernel: Kernel) -> KernelFn<Pair> {
    thread_local!(static BATCH: RefCell<Box<Batch>> = RefCell::new(bytemuck::zeroed_box()));
    let run = match kernel {
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx2 | Kernel::Avx512 if let Some(run) = x86::detect() => run,
        _ => Batch::run::<PortableShuffle>,
    };
    Arc::new(move |stack, slice| BATCH.with_borrow_mut(|batch| run(batch, &sieve, stack, slice)))
}

type Children = [Candidate; ROOM];

#[derive(bytemuck::Zeroable)]
struct Batch {
    parents: [PathPrefix; ROOM / 4],
    children: Children,
    /// The children that are not ruled out.
    alive: List,
    /// Those that can be looked up from each end.
    looking: [List; 2],
    /// The entries that a round is reading.
    indices: [[u32; ROOM]; 3],
}

impl Batch {
    #[inline(always)]
    fn run<P: ByteShuffle>(
        &mut self,
        sieve: &Sieve,
        stack: &mut Vec<Node<Pair>>,
        slice: &mut TimeSlice,
    ) {
        while let Some(size) = slice.next_batch(stack.len(), BatchSizes::NARROW) {
            slice.counts.expanded += size as u64;
            slice.counts.generated += 3 * size as u64;
            let first = stack.len() - size;
            self.expand::<P>(&stack[first..]);
            stack.truncate(first);
            self.sift::<P>(sieve);
            for at in self.alive.iter() {
                let Candidate { pair: state, left, .. } = self.children[at];
                let depth = slice.iteration.bound - left - 1;
                let prefix = self.parents[at / 4].then(depth, Move::from_bits(at % 4));
                match left {
                    0 => slice.finds.extend(state.is_joined().then_some(prefix)),
                    _ => {
                        stack.push(Node { state, prefix, handle: AutomatonState::default(), left })
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn expand<P: ByteShuffle>(&mut self, parents: &[Node<Pair>]) {
        let steps = &*STEPS;
        let mut alive = self.alive.refill();
        let mut near = self.looking[0].refill();
        for (at, (parent, prefix)) in parents.iter().zip(&mut self.parents).enumerate() {
            let (pair, left) = (parent.state, parent.left - 1);
            *prefix = parent.prefix;
            for number in [3, 2, 1] {
                let child = Candidate::new(pair.child::<P>(steps, number), left);
                let at = 4 * at + usize::from(number);
                self.children[at] = child;
                alive(at, true);
                near(at, child.can_look_from(0));
            }
        }
    }

    #[inline(always)]
    fn sift<P: ByteShuffle>(&mut self, sieve: &Sieve) {
        let Batch { children, alive, looking: [near, far], indices: [a, b, c], .. } = self;
        near.ask::<P>(sieve, children, (0, 0), a);
        near.read(sieve, children, 0, a);
        alive.drop_ruled_out(children);
        {
            let (mut near, mut far) = (near.refill(), far.refill());
            for at in alive.iter() {
                near(at, children[at].can_look_from(0));
                far(at, children[at].can_look_from(1));
            }
        }
        near.ask::<P>(sieve, children, (0, 1), a);
        far.ask::<P>(sieve, children, (1, 0), b);
        far.ask::<P>(sieve, children, (1, 1), c);
        near.read(sieve, children, 0, a);
        far.read(sieve, children, 1, b);
        far.read(sieve, children, 1, c);
        alive.drop_ruled_out(children);
    }
}

/// Some of a batch's children. Which ones belong is too hard to predict for a branch, so a list
/// grows by writing each child's place, and counting only those that do.
#[derive(bytemuck::Zeroable)]
struct List {
    places: [u16; ROOM],
    len: usize,
}

impl List {
    /// Empties it, and returns what takes a place and whether that belongs.
    #[inline(always)]
    fn refill(&mut self) -> impl FnMut(usize, bool) {
        self.len = 0;
        |place, belongs| {
            self.places[self.len % ROOM] = place as u16;
            self.len += usize::from(belongs);
        }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.places[..self.len].iter().map(|&place| usize::from(place) % ROOM)
    }

    #[inline(always)]
    fn drop_ruled_out(&mut self, children: &Children) {
        let mut kept = 0;
        for at in 0..self.len.min(ROOM) {
            let place = self.places[at];
            self.places[kept % ROOM] = place;
            kept += usize::from(!children[usize::from(place) % ROOM].is_out);
        }
        self.len = kept;
    }

    /// Starts a lookup for each. A loop that does nothing else has the most reads under way.
    #[inline(always)]
    fn ask<P: ByteShuffle>(
        &self,
        sieve: &Sieve,
        children: &Children,
        (end, mirrored): (usize, usize),
        indices: &mut [u32],
    ) {
        for (at, index) in self.iter().zip(&mut *indices) {
            *index = sieve.index::<P>(&children[at], end, mirrored);
        }
        indices[..self.len].iter().for_each(|&index| sieve.table.prefetch(index));
    }

    #[inline(always)]
    fn read(&self, sieve: &Sieve, children: &mut Children, end: usize, indices: &[u32]) {
        for (at, &index) in self.iter().zip(indices) {
            sieve.weigh(index, &mut children[at], end);
        }
    }
}

/// The first x86-64 processors had no byte shuffle, so it is looked for when the program runs.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::_mm_shuffle_epi8;

    use bytemuck::cast;

    use super::*;
    use crate::pdb::multi::Shuffle;

    type Run = fn(&mut Batch, &Sieve, &mut Vec<Node<Pair>>, &mut TimeSlice);

    struct Vector;

    impl ByteShuffle for Vector {
        #[inline(always)]
        fn pick(from: Shuffle, by: Shuffle) -> Shuffle {
            // SAFETY: only `kernel` below names this type, and AVX2 includes SSSE3.
            cast(unsafe { _mm_shuffle_epi8(cast(from), cast(by)) })
        }
    }

    pub fn detect() -> Option<Run> {
        // A closure is compiled with the target features of the function around it.
        #[target_feature(enable = "avx2,bmi2")]
        fn kernel() -> Run {
            |batch, sieve, stack, slice| batch.run::<Vector>(sieve, stack, slice)
        }
        let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        // SAFETY: the processor has the features that `kernel` is compiled for.
        supported.then(|| unsafe { kernel() })
    }
}
