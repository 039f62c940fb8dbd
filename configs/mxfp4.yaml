# OCP MXFP4: E2M1 elements, with an E8M0 scale for every 32. The default.
operands: {a: mxfp4, b: mxfp4}
