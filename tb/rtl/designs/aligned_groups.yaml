# Groups under E4M3 scales, aligned apart from the accumulator; an infinity can meet a zero scale.
operands:
  a: {element: int3, block: 8, scale: e4m3}
  b: {element: e5m2, block: 8, scale: e4m3}
datapath: {lanes: 16, group: 4, align_bits: 6, align_floor: -8, align_accumulator: false}
accumulator: {exponent_bits: 6, mantissa_bits: 10, rounding: to_odd}
