// A Wallace tree: full adders reduce `Rows` numbers to `Kept` with the same sum, modulo 2^Bits.
// The rows form a queue. Each adder takes three from its front and puts two at its back.
module mxtc_compressor #(
    parameter int Rows = 4,
    parameter int Kept = 2,  // at least 2, or all
    parameter int Bits = 8
) (
    input  logic [Bits*Rows-1:0] rows_i,
    output logic [Bits*Kept-1:0] rows_o
);

  localparam int Adders = Rows - Kept;

  for (genvar i = 0; i < Rows + 2 * Adders; i++) begin : g_queue
    logic [Bits-1:0] row;

    if (i < Rows) begin : g_input
      assign row = rows_i[Bits*i+:Bits];
    end else begin : g_adder
      localparam int Front = (i - Rows) / 2 * 3;
      logic [Bits-1:0] x, y, z;

      assign x   = g_queue[Front].row;
      assign y   = g_queue[Front+1].row;
      assign z   = g_queue[Front+2].row;
      assign row = (i - Rows) % 2 == 0 ? x ^ y ^ z : (x & y | (x ^ y) & z) << 1;
    end

    if (i >= 3 * Adders) begin : g_output
      assign rows_o[Bits*(i-3*Adders)+:Bits] = row;
    end
  end

endmodule
