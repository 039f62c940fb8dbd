// Names that every design shares. The export writes the design's own parameters into mxtc_cfg.
// No one design uses every name.
/* verilator lint_off UNUSED */
package mxtc_pkg;

  // Scale types
  localparam int NoScale = 0;
  localparam int ScaleE8M0 = 1;
  localparam int ScaleE4M3 = 2;

  // Accumulator kinds
  localparam int Float = 0;
  localparam int Fixed = 1;
  localparam int Exact = 2;

  // Rounding modes
  localparam int NearestEven = 0;
  localparam int NearestAway = 1;
  localparam int TowardZero = 2;
  localparam int Down = 3;
  localparam int ToOdd = 4;

  // A special is {minus infinity, plus infinity}, and NaN sets both, so OR adds two of them.
  localparam logic [1:0] Finite = 2'b00;
  localparam logic [1:0] NaN = 2'b11;

endpackage
/* verilator lint_on UNUSED */
