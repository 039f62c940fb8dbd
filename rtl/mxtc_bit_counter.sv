// The number of ones in a vector, from about one full adder for each bit.
module mxtc_bit_counter #(
    parameter int Bits = 32,  // a power of two
    // Derived
    parameter int CountBits = $clog2(Bits) + 1
) (
    input  logic [     Bits-1:0] bits_i,
    output logic [CountBits-1:0] count_o
);

  // Level n has Bits >> n numbers of n + 1 bits. Each is a sum of two of the level below, with one
  // more input bit as the carry in; that leaves one input bit over.
  for (genvar level = 0; level < CountBits - 1; level++) begin : g_level
    localparam int Numbers = Bits >> (level + 1);

    for (genvar i = 0; i < Numbers; i++) begin : g_number
      logic [level:0] count;

      if (level == 0) begin : g_leaf
        assign count = bits_i[Numbers+i];
      end else begin : g_sum
        logic [level-1:0] x, y;

        assign x = g_level[level-1].g_number[2*i].count;
        assign y = g_level[level-1].g_number[2*i+1].count;
        assign count = {1'b0, x} + {1'b0, y} + {{level{1'b0}}, bits_i[Numbers+i]};
      end
    end
  end

  if (Bits == 1) begin : g_one
    assign count_o = bits_i;
  end else begin : g_many
    assign count_o = {1'b0, g_level[CountBits-2].g_number[0].count} + CountBits'(bits_i[0]);
  end

endmodule
