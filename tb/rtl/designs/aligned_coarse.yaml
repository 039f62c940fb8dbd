# An alignment that keeps fewer bits than a product or the accumulator has.
operands: {a: mxfp6_e2m3, b: mxfp6_e2m3}
datapath: {lanes: 2, group: 1, align_bits: 3, align_rounding: down, align_floor: -120}
