// Adds the accumulator to the outer FP32 sum and clears it. A step that is not promoted goes
// through the same five registers and adds zero. outer_i is taken with the second of them.
module mxtc_promotion #(
    parameter int InnerBits = mxtc_cfg::InnerBits
) (
    input  logic                 clk_i,
    input  logic [          4:0] load_i,
    input  logic                 promote_i,
    input  logic [InnerBits-1:0] inner_i,
    input  logic [         31:0] outer_i,
    output logic [InnerBits-1:0] inner_o,
    output logic [         31:0] outer_o
);

  localparam bit IsFloat = mxtc_cfg::AccumulatorKind == mxtc_pkg::Float;
  localparam int ExponentBits = mxtc_cfg::ExponentBits;
  localparam int TermBits = IsFloat ? mxtc_cfg::MantissaBits + 1 : mxtc_cfg::AccumulatorBits;
  localparam int Fp32Bias = 127;
  localparam int TopOffset =
      Fp32Bias + (IsFloat ? -mxtc_cfg::ExponentBias : TermBits - 1 - mxtc_cfg::FractionBits);

  logic [InnerBits-1:0] promoted;
  logic sign;
  logic [TermBits-1:0] magnitude;
  logic [ExponentBits-1:0] exponent;
  logic [1:0] special;

  assign promoted = promote_i ? inner_i : '0;

  if (IsFloat) begin : g_float
    logic [mxtc_cfg::FieldBits-1:0] field;

    mxtc_float_decoder #(
        .FieldBits   (mxtc_cfg::FieldBits),
        .MantissaBits(mxtc_cfg::MantissaBits)
    ) u_decoder (
        .float_i      (promoted),
        .sign_o       (sign),
        .exponent_o   (field),
        .significand_o(magnitude),
        .special_o    (special)
    );

    assign exponent = ExponentBits'(field);
  end else begin : g_fixed
    assign sign = promoted[TermBits-1];
    assign magnitude = sign ? -promoted[TermBits-1:0] : promoted[TermBits-1:0];
    assign exponent = '0;
    // A fixed accumulator's one flag is both bits.
    assign special = {promoted[InnerBits-1], promoted[TermBits]};
  end

  mxtc_float_adder #(
      .TermBits    (TermBits),
      .ExponentBits(ExponentBits),
      .TopOffset   (TopOffset)
  ) u_adder (
      .clk_i      (clk_i),
      .load_i     (load_i),
      .sign_i     (sign),
      .magnitude_i(magnitude),
      .exponent_i (exponent),
      .special_i  (special),
      .old_i      (outer_i),
      .sum_o      (outer_o)
  );

  mxtc_delay #(
      .Bits     (InnerBits),
      .Registers(5)
  ) u_inner (
      .clk_i  (clk_i),
      .load_i (load_i),
      .value_i(promote_i ? '0 : inner_i),
      .value_o(inner_o)
  );

endmodule
