# OCP MXFP6: E3M2 elements, with an E8M0 scale for every 32.
operands: {a: mxfp6_e3m2, b: mxfp6_e3m2}
