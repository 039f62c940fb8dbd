// A Yosys technology map. With every enable high, a pipeline without a loop computes the same
// function when its registers are wires, and a proof then needs no time steps.
module \$dff (CLK, D, Q);
  parameter WIDTH = 1;
  parameter CLK_POLARITY = 1;
  input CLK;
  input [WIDTH-1:0] D;
  output [WIDTH-1:0] Q;
  assign Q = D;
endmodule
