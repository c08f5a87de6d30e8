//! NEON: eight nodes in a pair of vectors, since the heuristics permute tables of eight values.

use std::arch::aarch64::*;

use super::{
    VectorKernel, VectorTables,
    lanes::{Lanes, lane_numbers, operators},
    round,
};

/// The NEON kernel, if this processor can run it.
pub(in crate::backend) fn detect<T: VectorTables>() -> Option<VectorKernel<T>> {
    cfg!(target_feature = "neon").then_some(|tables, nodes, stacks, slices, buffers| {
        round::run(&tables.heuristic::<NeonVector>(), nodes, stacks, slices, buffers);
    })
}

type Halves = [uint32x4_t; 2];

#[derive(Clone, Copy)]
struct NeonVector(Halves);

/// Defines binary functions on pairs of vectors, each of which applies `$operation` to both halves.
macro_rules! on_pairs {
    ($($name:ident $operation:expr,)*) => {$(
        #[inline(always)]
        unsafe fn $name(a: Halves, b: Halves) -> Halves {
            // SAFETY: see `Lanes`.
            unsafe { [$operation(a[0], b[0]), $operation(a[1], b[1])] }
        }
    )*};
}

// NEON shifts by the low byte of a count, and to the right if that is negative.
on_pairs! {
    add vaddq_u32,
    sub vsubq_u32,
    mul vmulq_u32,
    and vandq_u32,
    or vorrq_u32,
    xor veorq_u32,
    shl |a, by| vshlq_u32(a, vreinterpretq_s32_u32(vminq_u32(by, vdupq_n_u32(32)))),
    shr |a, by| vshlq_u32(a, vnegq_s32(vreinterpretq_s32_u32(vminq_u32(by, vdupq_n_u32(32))))),
    equals vceqq_u32,
    less_than |a, b| vcltq_s32(vreinterpretq_s32_u32(a), vreinterpretq_s32_u32(b)),
    max vmaxq_u32,
}

operators! { NeonVector:
    Add add add,
    Sub sub sub,
    Mul mul mul,
    BitAnd bitand and,
    BitOr bitor or,
    BitXor bitxor xor,
    Shl shl shl,
    Shr shr shr,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "`Lanes` gives the one argument for all")]
impl Lanes for NeonVector {
    const WIDTH: usize = 8;
    type Mask = Halves;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self([unsafe { vdupq_n_u32(value) }; 2])
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(unsafe { [vld1q_u32(values[..4].as_ptr()), vld1q_u32(values[4..8].as_ptr())] })
    }

    #[inline(always)]
    fn load_u8(values: &[u8]) -> Self {
        unsafe {
            let halves = vmovl_u8(vld1_u8(values[..8].as_ptr()));
            Self([vmovl_u16(vget_low_u16(halves)), vmovl_high_u16(halves)])
        }
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        unsafe {
            vst1q_u32(values[..4].as_mut_ptr(), self.0[0]);
            vst1q_u32(values[4..8].as_mut_ptr(), self.0[1]);
        }
    }

    #[inline(always)]
    fn store_under(self, high: Self, values: &mut [u64]) {
        unsafe {
            vst2q_u32(values[..4].as_mut_ptr().cast(), uint32x4x2_t(self.0[0], high.0[0]));
            vst2q_u32(values[4..8].as_mut_ptr().cast(), uint32x4x2_t(self.0[1], high.0[1]));
        }
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Halves {
        unsafe { equals(self.0, other.0) }
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> Halves {
        unsafe { less_than(self.0, other.0) }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(unsafe { max(self.0, other.0) })
    }

    #[inline(always)]
    fn select(mask: Halves, Self(yes): Self, Self(no): Self) -> Self {
        Self(unsafe { [vbslq_u32(mask[0], yes[0], no[0]), vbslq_u32(mask[1], yes[1], no[1])] })
    }

    #[inline(always)]
    fn bits(mask: Halves) -> u32 {
        let Self([low, high]) = Self(mask) & Self::splat(1) << lane_numbers();
        unsafe { vaddvq_u32(vorrq_u32(low, high)) }
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        let n = Self::splat;
        let Self([low, high]) = (indices & n(7)) * n(0x0404_0404) + n(0x0302_0100);
        unsafe {
            let all =
                uint8x16x2_t(vreinterpretq_u8_u32(self.0[0]), vreinterpretq_u8_u32(self.0[1]));
            let picked = |bytes| vreinterpretq_u32_u8(vqtbl2q_u8(all, vreinterpretq_u8_u32(bytes)));
            Self([picked(low), picked(high)])
        }
    }
}
