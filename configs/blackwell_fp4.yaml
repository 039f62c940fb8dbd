# NVIDIA Blackwell (GeForce), kind::mxf4; with operands.format=nvfp4, kind::mxf4nvf4.
# Checked against PabloSoage/tensor-mirror's runs on an RTX 5070 Ti.
# Not checked: B200's tcgen05. The data do not pin down align_floor or the dropping of all-zero
# groups, which follow MMA-Sim (arXiv 2511.10909).
operands: {a: mxfp4, b: mxfp4}
datapath: {lanes: 64, group: 16, align_bits: 35, align_floor: -139}
accumulator: {mantissa_bits: 23, rounding: toward_zero}
