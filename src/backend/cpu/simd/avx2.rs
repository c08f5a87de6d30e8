//! AVX2: eight nodes a vector.

use std::arch::x86_64::*;

use super::{
    VectorKernel, VectorTables,
    lanes::{Lanes, operators},
    round,
};

/// The AVX2 kernel, if this processor can run it.
pub(in crate::backend) fn detect<T: VectorTables>() -> Option<VectorKernel<T>> {
    // A closure is compiled with the target features of the function around it.
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    fn kernel<T: VectorTables>() -> VectorKernel<T> {
        |tables, nodes, stacks, slices, buffers| {
            round::run(&tables.heuristic::<Avx2Vector>(), nodes, stacks, slices, buffers);
        }
    }
    let supported = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    // SAFETY: the processor has the features that `kernel` is compiled for.
    supported.then(|| unsafe { kernel() })
}

#[derive(Clone, Copy)]
struct Avx2Vector(__m256i);

operators! { Avx2Vector:
    Add add _mm256_add_epi32,
    Sub sub _mm256_sub_epi32,
    Mul mul _mm256_mullo_epi32,
    BitAnd bitand _mm256_and_si256,
    BitOr bitor _mm256_or_si256,
    BitXor bitxor _mm256_xor_si256,
    Shl shl _mm256_sllv_epi32,
    Shr shr _mm256_srlv_epi32,
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "`Lanes` gives the one argument for all")]
impl Lanes for Avx2Vector {
    const WIDTH: usize = 8;
    type Mask = __m256i;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn load(values: &[u32]) -> Self {
        Self(unsafe { _mm256_loadu_si256(values[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn load_u8(values: &[u8]) -> Self {
        Self(unsafe { _mm256_cvtepu8_epi32(_mm_loadl_epi64(values[..8].as_ptr().cast())) })
    }

    #[inline(always)]
    fn store(self, values: &mut [u32]) {
        unsafe { _mm256_storeu_si256(values[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn store_under(self, high: Self, values: &mut [u64]) {
        let at = values[..8].as_mut_ptr().cast::<__m128i>();
        unsafe {
            _mm256_storeu2_m128i(at.add(2), at, _mm256_unpacklo_epi32(self.0, high.0));
            _mm256_storeu2_m128i(at.add(3), at.add(1), _mm256_unpackhi_epi32(self.0, high.0));
        }
    }

    #[inline(always)]
    fn equals(self, other: Self) -> __m256i {
        unsafe { _mm256_cmpeq_epi32(self.0, other.0) }
    }

    #[inline(always)]
    fn less_than(self, other: Self) -> __m256i {
        unsafe { _mm256_cmpgt_epi32(other.0, self.0) }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(unsafe { _mm256_max_epu32(self.0, other.0) })
    }

    #[inline(always)]
    fn select(mask: __m256i, yes: Self, no: Self) -> Self {
        Self(unsafe { _mm256_blendv_epi8(no.0, yes.0, mask) })
    }

    #[inline(always)]
    fn bits(mask: __m256i) -> u32 {
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(mask)) as u32 }
    }

    #[inline(always)]
    fn permute(self, indices: Self) -> Self {
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, indices.0) })
    }
}
