# cuBLAS's default FP8 GEMM on Hopper, which adds to an FP32 sum after every 128 products.
# Checked against whole GEMMs recorded on an H200.
# Not checked: other chips, and kernels that split K.
base: hopper
accumulator: {promote_every: 128}
