# The narrowest tree, under a Kulisch accumulator.
operands: {a: mxfp8_e5m2, b: mxfp4}
datapath: {lanes: 1}
accumulator: {kind: exact}
