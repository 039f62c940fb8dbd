# NVIDIA Hopper, FP8 through wgmma; also cuBLAS with fast accumulation.
# Checked against single steps and whole cuBLAS GEMMs recorded on an H200, and against Khattak and
# Mikaitis's measurements (arXiv 2512.07004).
# Not modelled: FP8 through mma.sync on H100, which takes another path.
operands: {a: fp8_e4m3, b: fp8_e4m3}
datapath: {lanes: 32, group: 1, align_bits: 13, align_floor: -133}
accumulator: {mantissa_bits: 13, rounding: toward_zero}
