# Infinities, products cut toward minus infinity, and a narrow accumulator that saturates and flushes.
operands: {a: fp8_e5m2, b: fp8_e4m3}
datapath: {lanes: 4, group: 1, align_bits: 9, align_rounding: down, align_floor: -18}
accumulator: {exponent_bits: 5, mantissa_bits: 7, rounding: down, subnormals: false, overflow: saturate, promote_every: 8}
