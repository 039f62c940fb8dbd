# OCP MXINT8: 8-bit integers with six fraction bits, and an E8M0 scale for every 32.
operands: {a: mxint8, b: mxint8}
