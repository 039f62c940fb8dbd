// A carry-select adder. Synthesis for area turns a plain sum into one ripple chain, so a wide one
// is cut into chunks that each work out both cases before their carry arrives.
module mxtc_adder #(
    parameter int Bits = 64
) (
    input  logic [Bits-1:0] a_i,
    input  logic [Bits-1:0] b_i,
    input  logic            carry_i,
    output logic [Bits-1:0] sum_o
);

  localparam int ChunkBits = Bits <= 32 ? Bits : Bits <= 256 ? 16 : 32;
  localparam int Chunks = (Bits + ChunkBits - 1) / ChunkBits;

  for (genvar i = 0; i < Chunks; i++) begin : g_chunk
    localparam int Low = ChunkBits * i;
    localparam int Size = i == Chunks - 1 ? Bits - Low : ChunkBits;
    logic [Size-1:0] plain;
    logic carry_in, generates, carry_out;

    if (i == 0) begin : g_first
      assign carry_in = carry_i;
    end else begin : g_later
      assign carry_in = g_chunk[i-1].carry_out;
    end

    if (i == Chunks - 1) begin : g_last
      logic unused_carry;

      assign unused_carry = carry_out;
    end

    assign {generates, plain} = {1'b0, a_i[Low+:Size]} + {1'b0, b_i[Low+:Size]};
    assign sum_o[Low+:Size] = carry_in ? plain + 1'b1 : plain;
    assign carry_out = generates || carry_in && &(a_i[Low+:Size] ^ b_i[Low+:Size]);
  end

endmodule
