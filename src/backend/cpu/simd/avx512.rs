//! AVX-512: sixteen nodes a vector.

use std::arch::x86_64::*;

use super::{
    VectorKernel, VectorTables,
    lanes::{Lanes, lane_numbers, operators},
    round,
};

/// The AVX-512 kernel, if this processor can run it.
pub(in crate::backend) fn detect<T: VectorTables>() -> Option<VectorKernel<T>> {
    // A closure is compiled with the target features of the function around it.
    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn kernel<T: VectorTables>() -> VectorKernel<T> {
        |tables, nodes, stacks, slices, buffers| {
            round::run(&tables.heuristic::<Avx512Vector>(), nodes, stacks, slices, buffers);
        }
    }
    let supported = is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    // SAFETY: the processor has the features that `kernel` is compiled for.
    supported.then(|| unsafe { kernel() })
}

#[derive(Clone, Copy)]
struct Avx512Vector(__m512i);

operators! { Avx512Vector:
    Add add _mm512_add_epi32,
    Sub sub _mm512_sub_epi32,
    Mul mul _mm512_mullo_epi32,
    BitAnd bitand _mm512_and_si512,
    BitOr bitor _mm512_or_si512,
    BitXor bitxor _mm512_xor_si512,
    Shl shl _mm512_sllv_epi32,
    Shr shr _mm512_srlv_epi32,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "`Lanes` gives the one argument for all")]
impl Lanes for Avx512Vector {
    const WIDTH: usize = 16;
    type Mask = __mmask16;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(unsafe { _mm512_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(unsafe { _mm512_loadu_si512(values[..16].as_ptr().cast()) })
    }

    #[inline(always)]
    fn load_u8(values: &[u8]) -> Self {
        Self(unsafe { _mm512_cvtepu8_epi32(_mm_loadu_si128(values[..16].as_ptr().cast())) })
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        unsafe { _mm512_storeu_si512(values[..16].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_under(self, high: Self, values: &mut [u64]) {
        let (n, lanes) = (Self::splat, lane_numbers::<Self>());
        for first in [0, 8] {
            let indices = lanes >> n(1) | (lanes & n(1)) << n(4) | n(first as u32);
            let at = values[first..first + 8].as_mut_ptr().cast();
            unsafe { _mm512_storeu_si512(at, _mm512_permutex2var_epi32(self.0, indices.0, high.0)) }
        }
    }

    #[inline(always)]
    fn equals(self, other: Self) -> __mmask16 {
        unsafe { _mm512_cmpeq_epi32_mask(self.0, other.0) }
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> __mmask16 {
        unsafe { _mm512_cmplt_epi32_mask(self.0, other.0) }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(unsafe { _mm512_max_epu32(self.0, other.0) })
    }

    #[inline(always)]
    fn select(mask: __mmask16, yes: Self, no: Self) -> Self {
        Self(unsafe { _mm512_mask_blend_epi32(mask, no.0, yes.0) })
    }

    #[inline(always)]
    fn bits(mask: __mmask16) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(unsafe { _mm512_permutexvar_epi32(indices.0, self.0) })
    }

    #[inline(always)]
    fn packing(bits: u32) -> Self {
        let numbers = lane_numbers::<Self>().0;
        Self(unsafe { _mm512_mask_compress_epi32(numbers, bits as u16, numbers) })
    }
}
