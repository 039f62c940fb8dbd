# How narrow can the accumulator be? Float and fixed ones, side by side.
# A fixed accumulator's range must suit the data, so several binary points are tried.
grids:
  - accumulator.kind: float
    accumulator.exponent_bits: [5, 8]
    accumulator.mantissa_bits: [3..16, 19, 23]
  - accumulator.kind: fixed
    accumulator.bits: 12..32:2
    accumulator.fraction_bits: 0..16:4
