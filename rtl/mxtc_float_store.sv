// Rounds the tree's sum to a float, for a design in which that sum includes the accumulator. Its
// three registers follow these steps:
//
//   0  take the sum
//   1  take its magnitude
//   2  normalise and round
module mxtc_float_store #(
    parameter int FieldBits = mxtc_cfg::FieldBits,
    parameter int MantissaBits = mxtc_cfg::MantissaBits,
    parameter int SumBits = mxtc_cfg::SumBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits
) (
    input  logic                                   clk_i,
    input  logic        [                     2:0] load_i,
    input  logic        [               SumBits:0] sum_i,
    input  logic signed [        ExponentBits-1:0] exponent_i,
    input  logic        [                     1:0] special_i,
    output logic        [FieldBits+MantissaBits:0] float_o
);

  logic [SumBits:0] sum_q;
  logic [SumBits-1:0] magnitude_d, magnitude_q;
  logic signed [ExponentBits-1:0] exponent;
  logic [1:0] special;
  logic sign_q;
  logic [MantissaBits+2:0] normal;
  logic [ExponentBits-1:0] normal_exponent;
  logic [FieldBits+MantissaBits:0] rounded;

  mxtc_delay #(
      .Bits     (ExponentBits + 2),
      .Registers(2)
  ) u_exponent (
      .clk_i  (clk_i),
      .load_i (load_i[1:0]),
      .value_i({special_i, exponent_i}),
      .value_o({special, exponent})
  );

  assign magnitude_d = sum_q[SumBits] ? -sum_q[SumBits-1:0] : sum_q[SumBits-1:0];

  mxtc_float_normalizer #(
      .MantissaBits  (MantissaBits),
      .SumBits       (SumBits),
      .ExponentBits  (ExponentBits),
      .TopOffset     (SumBits - 1 - mxtc_cfg::TreeFractionBits),
      .LowestExponent(mxtc_cfg::LowestExponent)
  ) u_normalizer (
      .magnitude_i  (magnitude_q),
      .exponent_i   (exponent),
      .significand_o(normal),
      .exponent_o   (normal_exponent)
  );

  mxtc_float_rounder #(
      .FieldBits   (FieldBits),
      .MantissaBits(MantissaBits),
      .Rounding    (mxtc_cfg::Rounding),
      .Subnormals  (mxtc_cfg::Subnormals),
      .Saturates   (mxtc_cfg::Saturates),
      .ExponentBits(ExponentBits)
  ) u_rounder (
      .sign_i       (sign_q),
      .significand_i(normal),
      .exponent_i   (normal_exponent),
      .special_i    (special),
      .float_o      (rounded)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[0]) sum_q <= sum_i;
    if (load_i[1]) {sign_q, magnitude_q} <= {sum_q[SumBits], magnitude_d};
    if (load_i[2]) float_o <= rounded;
  end

endmodule
