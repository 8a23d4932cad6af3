//! The floating-point formats, and the exact conversions to and from `double` that their literals
//! need.

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named as its type is written")]
pub enum FloatFormat {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

const DOUBLE_FRACTION: u32 = 52;
const DOUBLE_BIAS: i32 = 1023;
const DOUBLE_INFINITY: u64 = 0x7ff;

impl FloatFormat {
    pub(crate) const ALL: [Self; 7] = [
        Self::Half,
        Self::BFloat,
        Self::Float,
        Self::Double,
        Self::X86Fp80,
        Self::Fp128,
        Self::PpcFp128,
    ];

    /// The keyword, the width, and the letter after `0x` in a literal that gives the format's own
    /// bits.
    const fn row(self) -> (&'static str, u32, Option<u8>) {
        match self {
            Self::Half => ("half", 16, Some(b'H')),
            Self::BFloat => ("bfloat", 16, Some(b'R')),
            Self::Float => ("float", 32, None),
            Self::Double => ("double", 64, None),
            Self::X86Fp80 => ("x86_fp80", 80, Some(b'K')),
            Self::Fp128 => ("fp128", 128, Some(b'L')),
            Self::PpcFp128 => ("ppc_fp128", 128, Some(b'M')),
        }
    }

    pub(crate) const fn keyword(self) -> &'static str {
        self.row().0
    }

    pub(crate) const fn bits(self) -> u32 {
        self.row().1
    }

    pub(crate) const fn hex_letter(self) -> Option<u8> {
        self.row().2
    }

    /// The bits of a `double` in this format, unless that would lose something or the format is a
    /// wider one. It works on bits because the processor's conversion would change a signalling
    /// NaN.
    pub(crate) fn narrow(self, double: u64) -> Option<u64> {
        let fraction_bits = match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Float => 23,
            Self::Double => return Some(double),
            Self::X86Fp80 | Self::Fp128 | Self::PpcFp128 => return None,
        };
        let infinity = (1_i32 << (self.bits() - 1 - fraction_bits)) - 1;
        let mut fraction = double & ((1 << DOUBLE_FRACTION) - 1);
        let mut dropped = DOUBLE_FRACTION - fraction_bits;
        let exponent = match double >> DOUBLE_FRACTION & DOUBLE_INFINITY {
            0 if fraction == 0 => 0,
            DOUBLE_INFINITY => infinity,
            biased => match biased as i32 - DOUBLE_BIAS + infinity / 2 {
                exponent if exponent >= infinity => return None,
                exponent @ 1.. => exponent,
                subnormal => {
                    fraction |= 1 << DOUBLE_FRACTION;
                    dropped = (dropped + (1 - subnormal) as u32).min(63);
                    0
                }
            },
        };
        let sign = double >> 63 << (self.bits() - 1);
        (fraction.trailing_zeros() >= dropped)
            .then(|| sign | (exponent as u64) << fraction_bits | fraction >> dropped)
    }
}

/// The `double` that text writes for the bits of a `float`.
pub(crate) fn widen(float: u32) -> u64 {
    let value = f32::from_bits(float);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(float >> 31) << 63
        | DOUBLE_INFINITY << DOUBLE_FRACTION
        | u64::from(float & 0x7f_ffff) << 29
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_float_survives_being_written_as_a_double() {
        for float in (0..=u32::MAX).step_by(65_521).chain([
            1,
            0x8000_0000,
            0x7f80_0000,
            0x7f80_0001,
            0x007f_ffff,
        ]) {
            assert_eq!(FloatFormat::Float.narrow(widen(float)), Some(float.into()), "{float:#x}");
        }
    }

    #[test]
    fn a_number_that_would_be_rounded_is_refused() {
        let half = |value: f64| FloatFormat::Half.narrow(value.to_bits());
        assert_eq!(
            [1.0, 65504.0, 0.5_f64.powi(24)].map(half),
            [Some(0x3c00), Some(0x7bff), Some(1)]
        );
        assert_eq!([0.1, 65536.0, 0.5_f64.powi(25), 5e-324].map(half), [None; 4]);
    }
}
