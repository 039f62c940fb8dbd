# FP8 E4M3 with no block scale. Its float32 factor covers the tensor, or a row with operands.factor.
operands: {a: fp8_e4m3, b: fp8_e4m3}
