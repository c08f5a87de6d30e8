//! The vector operations that the kernel is written in.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

/// A vector of 32-bit lanes. Arithmetic wraps, and a shift by 32 or more gives 0.
///
/// Implementations are private to their kernel's entry point, which runs only where the processor
/// has their instructions. That is what lets these methods be safe.
pub(in crate::search::ida) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<Output = Self>
    + Shr<Output = Self>
{
    const WIDTH: usize;
    /// A truth value for each lane.
    type Mask: Copy;

    fn splat(value: u32) -> Self;
    /// The first `WIDTH` values.
    fn load(values: &[u32]) -> Self;
    fn load_u16(values: &[u16]) -> Self;
    fn store(self, values: &mut [u32]);

    fn equals(self, other: Self) -> Self::Mask;
    /// Compares as signed numbers.
    fn less_than(self, other: Self) -> Self::Mask;
    fn max(self, other: Self) -> Self;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The mask with one bit a lane.
    fn bits(mask: Self::Mask) -> u32;

    /// Lane `i` is lane `indices[i] % WIDTH` of `self`.
    fn permute(self, indices: Self) -> Self;
    /// The indices that bring the lanes in `bits` to the front, in order.
    fn packing(bits: u32) -> Self;
}

/// Implements the arithmetic operators of a vector type with one intrinsic each.
macro_rules! operators {
    ($vector:ident: $($trait:ident $method:ident $intrinsic:ident,)*) => {$(
        impl std::ops::$trait for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: see `Lanes`.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}
pub(super) use operators;
