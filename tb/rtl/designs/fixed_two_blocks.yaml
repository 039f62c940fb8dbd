# Two blocks summed exactly into a fixed accumulator that saturates.
operands:
  format: {element: e2m1, block: 8, scale: e4m3}
datapath: {lanes: 16}
accumulator: {kind: fixed, bits: 20, fraction_bits: 4, rounding: nearest_even}
