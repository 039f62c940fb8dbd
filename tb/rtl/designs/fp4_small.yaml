# The default datapath with few lanes: one exact term under an FP32 accumulator.
datapath: {lanes: 4}
