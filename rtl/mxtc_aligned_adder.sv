// Adds the tree's sum to a float that is aligned and cut with the terms. Its three registers
// follow these steps, the first of them beside the tree's own alignment:
//
//   0  take old_i, and cut it
//   1  add
//   2  normalise and round
module mxtc_aligned_adder #(
    parameter int FieldBits = mxtc_cfg::FieldBits,
    parameter int MantissaBits = mxtc_cfg::MantissaBits,
    parameter int TreeBits = mxtc_cfg::TreeBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits
) (
    input  logic                                   clk_i,
    input  logic        [                     2:0] load_i,
    // Before the first register
    input  logic        [FieldBits+MantissaBits:0] old_i,
    output logic                                   old_live_o,
    output logic signed [        ExponentBits-1:0] old_exponent_o,
    input  logic signed [        ExponentBits-1:0] align_exponent_i,
    // After it
    input  logic        [            TreeBits-1:0] tree_sum_i,
    input  logic signed [        ExponentBits-1:0] exponent_i,
    input  logic        [                     1:0] special_i,
    output logic        [FieldBits+MantissaBits:0] sum_o
);

  localparam int FractionBits = mxtc_cfg::TreeFractionBits;
  localparam int SumBits = mxtc_cfg::SumBits;

  logic old_sign, old_sign_q, carry_d, carry_q;
  logic [FieldBits-1:0] old_field;
  logic [MantissaBits:0] old_significand;
  logic [1:0] old_special, old_special_q;
  logic [FractionBits:0] row_d, row_q;

  mxtc_float_decoder #(
      .FieldBits   (FieldBits),
      .MantissaBits(MantissaBits)
  ) u_old (
      .float_i      (old_i),
      .sign_o       (old_sign),
      .exponent_o   (old_field),
      .significand_o(old_significand),
      .special_o    (old_special)
  );

  assign old_live_o = old_significand != '0;
  assign old_exponent_o = ExponentBits'(old_field);

  mxtc_aligner #(
      .InBits      (MantissaBits + 1),
      .OutBits     (FractionBits + 1),
      .DistanceBits(ExponentBits),
      .Down        (mxtc_cfg::AlignDown)
  ) u_aligner (
      .sign_i     (old_sign),
      .magnitude_i(old_significand),
      .distance_i (align_exponent_i - old_exponent_o),
      .row_o      (row_d),
      .carry_o    (carry_d)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[0]) begin
      old_sign_q    <= old_sign;
      row_q         <= row_d;
      carry_q       <= carry_d;
      old_special_q <= old_special;
    end
  end

  logic [SumBits:0] total;
  logic [SumBits-1:0] magnitude_q;
  logic signed [ExponentBits-1:0] exponent_q;
  logic sign_q;
  logic [1:0] special_q;

  assign total = {tree_sum_i[TreeBits-1], tree_sum_i} +
                 {{SumBits - FractionBits{old_sign_q}}, row_q} + {{SumBits{1'b0}}, carry_q};

  always_ff @(posedge clk_i) begin
    if (load_i[1]) begin
      sign_q      <= total[SumBits];
      magnitude_q <= total[SumBits] ? -total[SumBits-1:0] : total[SumBits-1:0];
      exponent_q  <= exponent_i;
      special_q   <= special_i | old_special_q;
    end
  end

  logic [FieldBits+MantissaBits:0] rounded;

  mxtc_float_rounder #(
      .FieldBits     (FieldBits),
      .MantissaBits  (MantissaBits),
      .Rounding      (mxtc_cfg::Rounding),
      .Subnormals    (mxtc_cfg::Subnormals),
      .Saturates     (mxtc_cfg::Saturates),
      .SumBits       (SumBits),
      .ExponentBits  (ExponentBits),
      .TopOffset     (SumBits - 1 - FractionBits),
      .LowestExponent(mxtc_cfg::LowestExponent)
  ) u_rounder (
      .sign_i     (sign_q),
      .magnitude_i(magnitude_q),
      .exponent_i (exponent_q),
      .special_i  (special_q),
      .float_o    (rounded)
  );

  always_ff @(posedge clk_i) begin
    if (load_i[2]) sum_o <= rounded;
  end

endmodule
