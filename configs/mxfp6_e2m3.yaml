# OCP MXFP6: E2M3 elements, with an E8M0 scale for every 32.
operands: {a: mxfp6_e2m3, b: mxfp6_e2m3}
