# OCP MXFP8: E5M2 elements, with an E8M0 scale for every 32.
operands: {a: mxfp8_e5m2, b: mxfp8_e5m2}
