// Shifts a sign-magnitude number to the right and cuts it. At distance 0 the top bits of the
// magnitude and the row line up. The result is row_o + carry_o - sign_i * 2^OutBits.
module mxtc_aligner #(
    parameter int InBits = 8,
    parameter int OutBits = 16,
    parameter int DistanceBits = 5,
    parameter bit Down = 1'b0  // cut toward minus infinity, not toward zero
) (
    input  logic                    sign_i,
    input  logic [      InBits-1:0] magnitude_i,
    input  logic [DistanceBits-1:0] distance_i,
    output logic [     OutBits-1:0] row_o,
    output logic                    carry_o
);

  localparam int Bits = InBits > OutBits ? InBits : OutBits;
  localparam int ShiftBits = $clog2(OutBits + 1);

  logic [ShiftBits-1:0] shift;
  logic [Bits-1:0] placed, surviving;
  logic signed [Bits:0] flipped, shifted;

  mxtc_clamp #(
      .InBits (DistanceBits + 1),
      .OutBits(ShiftBits)
  ) u_shift (
      .value_i({1'b0, distance_i}),
      .value_o(shift)
  );

  // Inverting comes first, while most bits are copies of the sign.
  assign placed = Bits'(magnitude_i) << (Bits - InBits);
  assign flipped = {sign_i, sign_i ? ~placed : placed};
  assign shifted = flipped >>> shift;
  assign row_o = OutBits'(shifted >> (Bits - OutBits));

  // Leaving out the carry that completes a negation takes the number one further down.
  assign surviving = {Bits{1'b1}} << (Bits - OutBits) << shift;
  assign carry_o = sign_i && !(Down && (placed & ~surviving) != '0);

endmodule
