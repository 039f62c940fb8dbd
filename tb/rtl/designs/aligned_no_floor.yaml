# Products of two blocks aligned with no floor, so that a sum can lie far below the subnormals.
operands:
  format: {element: e3m2, block: 8, scale: e8m0}
datapath: {lanes: 16, group: 1, align_bits: 25}
accumulator: {mantissa_bits: 17, rounding: nearest_away}
