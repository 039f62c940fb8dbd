// The largest of the unsigned numbers that are live; 0 if none is. From the top bit down, those
// with a 0 drop out whenever another has a 1, which takes no comparator.
module mxtc_largest #(
    parameter int Count = 2,
    parameter int Bits  = 4
) (
    input  logic [Bits*Count-1:0] values_i,
    input  logic [     Count-1:0] live_i,
    output logic [      Bits-1:0] largest_o
);

  for (genvar rank = 0; rank < Bits; rank++) begin : g_bit
    localparam int Bit = Bits - 1 - rank;
    logic [Count-1:0] running, ones;
    logic any;

    if (rank == 0) begin : g_top
      assign running = live_i;
    end else begin : g_lower
      assign running = g_bit[rank-1].any ? g_bit[rank-1].running & g_bit[rank-1].ones
                                         : g_bit[rank-1].running;
    end

    for (genvar i = 0; i < Count; i++) begin : g_value
      assign ones[i] = values_i[Bits*i+Bit];
    end

    assign any = (running & ones) != '0;
    assign largest_o[Bit] = any;
  end

endmodule
