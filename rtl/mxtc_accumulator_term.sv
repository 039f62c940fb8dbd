// A float accumulator as one more term: it may set the alignment exponent, and it is cut to it.
// The result is row_o + carry_o, in two's complement.
module mxtc_accumulator_term #(
    parameter int FieldBits = mxtc_cfg::FieldBits,
    parameter int MantissaBits = mxtc_cfg::MantissaBits,
    parameter int ExponentBits = mxtc_cfg::ExponentBits,
    parameter int SumBits = mxtc_cfg::TreeBits
) (
    input  logic        [FieldBits+MantissaBits:0] old_i,
    input  logic signed [        ExponentBits-1:0] terms_exponent_i,
    output logic signed [        ExponentBits-1:0] exponent_o,
    output logic                                   leads_o,
    output logic        [             SumBits-1:0] row_o,
    output logic                                   carry_o,
    output logic        [                     1:0] special_o
);

  localparam int CutBits = mxtc_cfg::TreeFractionBits + 1;

  logic sign;
  logic [FieldBits-1:0] field;
  logic [MantissaBits:0] significand;
  logic [ExponentBits:0] lag;
  logic [CutBits-1:0] cut;

  mxtc_float_decoder #(
      .FieldBits   (FieldBits),
      .MantissaBits(MantissaBits)
  ) u_decoder (
      .float_i      (old_i),
      .sign_o       (sign),
      .exponent_o   (field),
      .significand_o(significand),
      .special_o    (special_o)
  );

  assign exponent_o = ExponentBits'(field);
  assign lag = {terms_exponent_i[ExponentBits-1], terms_exponent_i} - {1'b0, exponent_o};
  assign leads_o = lag[ExponentBits] && significand != '0;

  mxtc_aligner #(
      .InBits      (MantissaBits + 1),
      .OutBits     (CutBits),
      .DistanceBits(ExponentBits),
      .Down        (mxtc_cfg::AlignDown)
  ) u_aligner (
      .sign_i     (sign),
      .magnitude_i(significand),
      .distance_i (lag[ExponentBits] ? {ExponentBits{1'b0}} : lag[ExponentBits-1:0]),
      .row_o      (cut),
      .carry_o    (carry_o)
  );

  assign row_o = {{SumBits - CutBits{sign}}, cut};

endmodule
