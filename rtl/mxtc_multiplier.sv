// One lane: the exact product of two codes, in sign and magnitude and not normalised.
module mxtc_multiplier #(
    parameter int ABits = mxtc_cfg::ABits,
    parameter int BBits = mxtc_cfg::BBits,
    parameter int SignificandBits = mxtc_cfg::ProductSignificandBits,
    parameter int ExponentBits = mxtc_cfg::ProductExponentBits
) (
    input  logic [          ABits-1:0] a_i,
    input  logic [          BBits-1:0] b_i,
    output logic                       sign_o,
    output logic [SignificandBits-1:0] significand_o,
    output logic [   ExponentBits-1:0] exponent_o,     // nominal + ProductBias
    output logic                       zero_o,
    output logic [                1:0] special_o
);

  localparam int AExponentBits = mxtc_cfg::AExponentBits;
  localparam int BExponentBits = mxtc_cfg::BExponentBits;
  localparam int AFractionBits = mxtc_cfg::AFractionBits;
  localparam int BFractionBits = mxtc_cfg::BFractionBits;
  localparam bit BothE2M1 = AExponentBits == 2 && ABits == 4 && BExponentBits == 2 && BBits == 4;

  // An integer's significand is its whole magnitude.
  logic [AFractionBits+(AExponentBits == 0 ? 1 : 0):0] a_significand;
  logic [BFractionBits+(BExponentBits == 0 ? 1 : 0):0] b_significand;
  logic [ABits-AFractionBits-2:0] a_exponent;
  logic [BBits-BFractionBits-2:0] b_exponent;
  logic a_sign, a_zero, a_infinite, a_nan;
  logic b_sign, b_zero, b_infinite, b_nan;
  logic infinite, nan;

  mxtc_element_decoder #(
      .ExponentBits(AExponentBits),
      .FractionBits(AFractionBits)
  ) u_a (
      .code_i       (a_i),
      .sign_o       (a_sign),
      .significand_o(a_significand),
      .exponent_o   (a_exponent),
      .zero_o       (a_zero),
      .infinite_o   (a_infinite),
      .nan_o        (a_nan)
  );
  mxtc_element_decoder #(
      .ExponentBits(BExponentBits),
      .FractionBits(BFractionBits)
  ) u_b (
      .code_i       (b_i),
      .sign_o       (b_sign),
      .significand_o(b_significand),
      .exponent_o   (b_exponent),
      .zero_o       (b_zero),
      .infinite_o   (b_infinite),
      .nan_o        (b_nan)
  );

  if (BothE2M1) begin : g_truth_table
    // An E2M1 significand counts halves. Each row is one of A's, and each digit one of B's.
    localparam logic [63:0] Products = {
      //  3210
      16'h9630,  // 3
      16'h6420,  // 2
      16'h3210,  // 1
      16'h0000   // 0
    };

    assign significand_o = Products[{a_significand, b_significand, 2'b00}+:4];
  end else begin : g_multiply
    assign significand_o = SignificandBits'(a_significand) * SignificandBits'(b_significand);
  end

  assign sign_o = a_sign ^ b_sign;
  assign exponent_o = ExponentBits'(a_exponent) + ExponentBits'(b_exponent);
  assign zero_o = a_zero || b_zero;

  assign infinite = a_infinite || b_infinite;
  assign nan = a_nan || b_nan || infinite && zero_o;
  assign special_o = {nan || infinite && sign_o, nan || infinite && !sign_o};

endmodule
