# A fixed accumulator that wraps, and is promoted.
operands: {a: mxint8, b: mxfp6_e2m3}
datapath: {lanes: 2}
accumulator: {kind: fixed, bits: 40, fraction_bits: 9, rounding: toward_zero, overflow: wrap, promote_every: 6}
