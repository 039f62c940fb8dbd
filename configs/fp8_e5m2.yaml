# FP8 E5M2 with no block scale. Its float32 factor covers the tensor, or a row with operands.factor.
operands: {a: fp8_e5m2, b: fp8_e5m2}
