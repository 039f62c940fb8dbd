# The ends of the legal ranges: the highest floor, the fewest alignment bits, the smallest float.
operands:
  a: {element: e6m1, block: 128, scale: e8m0}
  b: {element: int2, block: 128, scale: e8m0}
datapath: {lanes: 2, group: 1, align_bits: 1, align_rounding: down, align_floor: 300}
accumulator: {exponent_bits: 4, mantissa_bits: 1}
