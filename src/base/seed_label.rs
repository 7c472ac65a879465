//! The byte encoding of the labels from which seeds are derived.
//!
//! The bytes that `std::hash::Hash` feeds to a hasher may change between compilers, so they cannot
//! determine a seed. Changing an encoding here changes every generated level and every recording.

use std::sync::Arc;

use super::geometry::{AtomRect, Point};
use super::ids::{ActorId, KindId, WeaponId};
use super::units::Ticks;

/// Ends a string. The byte does not occur in UTF-8, so `("ab", "c")` and `("a", "bc")` differ.
const STRING_TERMINATOR: u8 = 0xff;

/// A value that selects one of the random sequences of a seed, in
/// [`SeededRng::new`](super::SeededRng::new). Strings, integers, ids, points, and tuples and lists
/// of those are labels.
pub trait SeedLabel {
    /// Appends an encoding of the value that is the same on every platform and compiler.
    fn write_bytes(&self, bytes: &mut impl Extend<u8>);
}

/// Implements [`SeedLabel`] for integers, as little-endian bytes.
macro_rules! impl_for_integers {
    ($($integer:ty),*) => {$(
        impl SeedLabel for $integer {
            fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
                bytes.extend(self.to_le_bytes());
            }
        }
    )*};
}

impl_for_integers!(u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);

/// Implements [`SeedLabel`] for types that are encoded as another label.
macro_rules! impl_by_conversion {
    ($($label:ty: |$value:ident| $converted:expr,)*) => {$(
        impl SeedLabel for $label {
            fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
                let $value = self;
                $converted.write_bytes(bytes);
            }
        }
    )*};
}

impl_by_conversion! {
    usize: |value| *value as u64,
    isize: |value| *value as i64,
    bool: |value| u8::from(*value),
    char: |value| u32::from(*value),
    String: |text| text.as_str(),
    ActorId: |id| id.0,
    KindId: |id| id.0,
    WeaponId: |id| id.0,
    Ticks: |ticks| ticks.0,
    Point: |point| (point.x, point.y),
    AtomRect: |rect| (rect.left, rect.top, rect.right, rect.bottom),
}

/// Implements [`SeedLabel`] for a tuple, as the concatenation of its elements.
macro_rules! impl_for_tuple {
    ($($element:ident $index:tt),*) => {
        impl<$($element: SeedLabel),*> SeedLabel for ($($element,)*) {
            fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
                $(self.$index.write_bytes(bytes);)*
            }
        }
    };
}

impl_for_tuple!(A 0, B 1);
impl_for_tuple!(A 0, B 1, C 2);
impl_for_tuple!(A 0, B 1, C 2, D 3);
impl_for_tuple!(A 0, B 1, C 2, D 3, E 4);

impl SeedLabel for () {
    fn write_bytes(&self, _bytes: &mut impl Extend<u8>) {}
}

impl SeedLabel for str {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        bytes.extend(self.bytes());
        bytes.extend([STRING_TERMINATOR]);
    }
}

impl<T: SeedLabel> SeedLabel for [T] {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        self.len().write_bytes(bytes);
        for element in self {
            element.write_bytes(bytes);
        }
    }
}

impl<T: SeedLabel, const N: usize> SeedLabel for [T; N] {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        self.as_slice().write_bytes(bytes);
    }
}

impl<T: SeedLabel> SeedLabel for Vec<T> {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        self.as_slice().write_bytes(bytes);
    }
}

impl<T: SeedLabel + ?Sized> SeedLabel for &T {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        T::write_bytes(self, bytes);
    }
}

impl<T: SeedLabel + ?Sized> SeedLabel for Arc<T> {
    fn write_bytes(&self, bytes: &mut impl Extend<u8>) {
        T::write_bytes(self, bytes);
    }
}
