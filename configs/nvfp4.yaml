# NVFP4: E2M1 elements, with an E4M3 scale for every 16 and a float32 tensor factor.
operands: {a: nvfp4, b: nvfp4}
