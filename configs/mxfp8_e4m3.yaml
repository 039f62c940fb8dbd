# OCP MXFP8: E4M3 elements, with an E8M0 scale for every 32.
operands: {a: mxfp8_e4m3, b: mxfp8_e4m3}
