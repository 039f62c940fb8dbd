# An example of a custom format, after MSFP12: sixteen 4-bit integers share an 8-bit exponent.
# The elements are two's complement here. Not checked against any hardware.
operands:
  format: {element: int4, block: 16, scale: e8m0}
