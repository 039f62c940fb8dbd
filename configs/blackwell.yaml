# NVIDIA Blackwell (GeForce), kind::mxf8f6f4.
# Checked against PabloSoage/tensor-mirror's runs on an RTX 5070 Ti: FP8, MXFP8, MXFP6 and mixes.
# Not checked: B200's tcgen05 and its FP8 mma.sync, and MXINT8. The data do not pin down
# align_floor, which follows MMA-Sim (arXiv 2511.10909).
operands: {a: mxfp8_e4m3, b: mxfp8_e4m3}
datapath: {lanes: 32, group: 1, align_bits: 25, align_floor: -133}
accumulator: {mantissa_bits: 23, rounding: toward_zero}
