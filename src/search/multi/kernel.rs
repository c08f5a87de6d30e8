//! The inner loop of the multi-tile search: a batch of children, pruned in two rounds of lookups.
//!
//! A round starts all its reads of the table before it waits for any, and the wait is most of its
//! cost. The first makes one lookup for each child, which rules out nearly half of them. The second
//! makes the other three at once: a round for each would save a tenth of the reads, and take longer.
//! Children stay in a fixed order, since trying the one with the lowest bounds first saves only 3%.

use std::{cell::RefCell, sync::Arc};

use super::{
    heuristic::{Candidate, MultiHeuristic},
    pair::ClassPair,
};
use crate::{
    backend::{BatchSizes, Kernel, KernelFn, Node, PathPrefix, TimeSlice},
    pdb::{
        AutomatonState,
        multi::{ByteShuffle, PortableShuffle, STEPS},
    },
    puzzle::Move,
};

/// The slots for a batch's children, each at `4 * parent + number`. The count is a power of two, so
/// that no index needs a bounds check.
const SLOTS: usize = (4 * BatchSizes::SCALAR.most).next_power_of_two();

/// The multi-tile search's inner loop for `kernel`. AVX2 and AVX-512 only add a byte shuffle.
pub(super) fn for_processor(heuristic: MultiHeuristic, kernel: Kernel) -> KernelFn<ClassPair> {
    thread_local!(static BATCH: RefCell<Box<MultiBatch>> = RefCell::new(bytemuck::zeroed_box()));
    let run = match kernel {
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx2 | Kernel::Avx512 if let Some(run) = x86::detect() => run,
        _ => MultiBatch::run::<PortableShuffle>,
    };
    Arc::new(move |stack, slice| {
        BATCH.with_borrow_mut(|batch| run(batch, &heuristic, stack, slice))
    })
}

type Children = [Candidate; SLOTS];

#[derive(bytemuck::Zeroable)]
struct MultiBatch {
    parents: [PathPrefix; SLOTS / 4],
    children: Children,
    /// The children that are not ruled out.
    alive: ChildList,
    /// For each end of a pair, the children that can be looked up from that end.
    looking: [ChildList; 2],
    /// The table indices that a round is reading, for each of up to three lookups a child.
    indices: [[u32; SLOTS]; 3],
}

impl MultiBatch {
    #[inline(always)]
    fn run<P: ByteShuffle>(
        &mut self,
        heuristic: &MultiHeuristic,
        stack: &mut Vec<Node<ClassPair>>,
        slice: &mut TimeSlice,
    ) {
        let automaton_state = AutomatonState::default();
        while let Some(size) = slice.next_batch(stack.len(), BatchSizes::SCALAR) {
            slice.counts.expanded += size as u64;
            slice.counts.generated += 3 * size as u64;
            let first = stack.len() - size;
            self.expand::<P>(&stack[first..]);
            stack.truncate(first);
            self.prune::<P>(heuristic);
            for at in self.alive.iter() {
                let Candidate { pair: state, left, .. } = self.children[at];
                let depth = slice.iteration.bound - left - 1;
                let prefix = self.parents[at / 4].then(depth, Move::from_bits(at % 4));
                match left {
                    0 => slice.solutions.extend(state.is_joined().then_some(prefix)),
                    _ => stack.push(Node { state, prefix, automaton_state, left }),
                }
            }
        }
    }

    #[inline(always)]
    fn expand<P: ByteShuffle>(&mut self, parents: &[Node<ClassPair>]) {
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
    fn prune<P: ByteShuffle>(&mut self, heuristic: &MultiHeuristic) {
        let MultiBatch { children, alive, looking: [near, far], indices: [a, b, c], .. } = self;
        near.start_lookups::<P>(heuristic, children, (0, 0), a);
        near.read(heuristic, children, 0, a);
        alive.drop_ruled_out(children);
        {
            let (mut near, mut far) = (near.refill(), far.refill());
            for at in alive.iter() {
                near(at, children[at].can_look_from(0));
                far(at, children[at].can_look_from(1));
            }
        }
        near.start_lookups::<P>(heuristic, children, (0, 1), a);
        far.start_lookups::<P>(heuristic, children, (1, 0), b);
        far.start_lookups::<P>(heuristic, children, (1, 1), c);
        near.read(heuristic, children, 0, a);
        far.read(heuristic, children, 1, b);
        far.read(heuristic, children, 1, c);
        alive.drop_ruled_out(children);
    }
}

/// A list of indices into a batch's children. A branch on membership would be mispredicted, so the
/// list grows by writing every index and counting only those that belong.
#[derive(bytemuck::Zeroable)]
struct ChildList {
    indices: [u16; SLOTS],
    len: usize,
}

impl ChildList {
    /// Empties the list, and returns a function that appends an index if its flag is true.
    #[inline(always)]
    fn refill(&mut self) -> impl FnMut(usize, bool) {
        self.len = 0;
        |index, belongs| {
            self.indices[self.len % SLOTS] = index as u16;
            self.len += usize::from(belongs);
        }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.len].iter().map(|&index| usize::from(index) % SLOTS)
    }

    #[inline(always)]
    fn drop_ruled_out(&mut self, children: &Children) {
        let mut kept = 0;
        for at in 0..self.len.min(SLOTS) {
            let index = self.indices[at];
            self.indices[kept % SLOTS] = index;
            kept += usize::from(!children[usize::from(index) % SLOTS].is_out);
        }
        self.len = kept;
    }

    /// Writes each listed child's table index to `indices`, and prefetches the entries. The
    /// prefetch loop does nothing else, so that the most reads are in flight at once.
    #[inline(always)]
    fn start_lookups<P: ByteShuffle>(
        &self,
        heuristic: &MultiHeuristic,
        children: &Children,
        (end, mirrored): (usize, usize),
        indices: &mut [u32],
    ) {
        for (at, index) in self.iter().zip(&mut *indices) {
            *index = heuristic.index::<P>(&children[at], end, mirrored);
        }
        indices[..self.len].iter().for_each(|&index| heuristic.table.prefetch(index));
    }

    #[inline(always)]
    fn read(
        &self,
        heuristic: &MultiHeuristic,
        children: &mut Children,
        end: usize,
        indices: &[u32],
    ) {
        for (at, &index) in self.iter().zip(indices) {
            heuristic.read_bound(index, &mut children[at], end);
        }
    }
}

/// The kernel with a vector byte shuffle. The first x86-64 processors had none, so it is detected.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::_mm_shuffle_epi8;

    use bytemuck::cast;

    use super::*;
    use crate::pdb::multi::Shuffle;

    type BatchFn = fn(&mut MultiBatch, &MultiHeuristic, &mut Vec<Node<ClassPair>>, &mut TimeSlice);

    struct VectorShuffle;

    impl ByteShuffle for VectorShuffle {
        #[inline(always)]
        fn pick(from: Shuffle, by: Shuffle) -> Shuffle {
            // SAFETY: only `kernel` below names this type, and AVX2 includes SSSE3.
            cast(unsafe { _mm_shuffle_epi8(cast(from), cast(by)) })
        }
    }

    pub fn detect() -> Option<BatchFn> {
        // A closure is compiled with the target features of the function around it.
        #[target_feature(enable = "avx2,bmi2")]
        fn kernel() -> BatchFn {
            |batch, heuristic, stack, slice| batch.run::<VectorShuffle>(heuristic, stack, slice)
        }
        let supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2");
        // SAFETY: the processor has the features that `kernel` is compiled for.
        supported.then(|| unsafe { kernel() })
    }
}
