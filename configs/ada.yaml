# NVIDIA Ada, FP8 through mma.sync.
# Checked against Khattak and Mikaitis's measurements (arXiv 2512.07004) for E4M3 and E5M2.
# Not checked: align_floor, which follows the published parameters.
operands: {a: fp8_e4m3, b: fp8_e4m3}
datapath: {lanes: 16, group: 1, align_bits: 13, align_floor: -132}
accumulator: {mantissa_bits: 13, rounding: toward_zero}
