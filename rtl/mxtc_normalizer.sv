// Shifts a number left until its top bit is set, but by no more than a limit.
module mxtc_normalizer #(
    parameter int Bits = 16,  // at least 2
    // Derived
    parameter int ShiftBits = $clog2(Bits)
) (
    input  logic [     Bits-1:0] value_i,
    input  logic [ShiftBits-1:0] limit_i,
    output logic [     Bits-1:0] value_o,
    output logic [ShiftBits-1:0] shift_o
);

  // Each level settles one bit of the shift, from the top.
  for (genvar level = 0; level < ShiftBits; level++) begin : g_level
    localparam int Bit = ShiftBits - 1 - level;
    logic [Bits-1:0] given, shifted;
    logic below_limit;  // the higher bits of the shift are already less than the limit's
    logic moves;

    if (level == 0) begin : g_first
      assign given = value_i;
      assign below_limit = 1'b0;
    end else begin : g_later
      assign given = g_level[level-1].shifted;
      assign below_limit =
          g_level[level-1].below_limit || limit_i[Bit+1] && !g_level[level-1].moves;
    end

    assign moves = given[Bits-1-:2**Bit] == '0 && (below_limit || limit_i[Bit]);
    assign shifted = moves ? given << 2 ** Bit : given;
    assign shift_o[Bit] = moves;
  end

  assign value_o = g_level[ShiftBits-1].shifted;

endmodule
