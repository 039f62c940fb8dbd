// Stage 2: a multiplier for each lane, with lane 0 in the low bits. It has no register.
module mxtc_multiplier_array #(
    parameter int Lanes = mxtc_cfg::Lanes,
    parameter int ABits = mxtc_cfg::ABits,
    parameter int BBits = mxtc_cfg::BBits,
    parameter int SignificandBits = mxtc_cfg::ProductSignificandBits,
    parameter int ExponentBits = mxtc_cfg::ProductExponentBits
) (
    input  logic [          ABits*Lanes-1:0] a_i,
    input  logic [          BBits*Lanes-1:0] b_i,
    output logic [                Lanes-1:0] signs_o,
    output logic [SignificandBits*Lanes-1:0] significands_o,
    output logic [   ExponentBits*Lanes-1:0] exponents_o,
    output logic [                Lanes-1:0] zeros_o,
    output logic [                Lanes-1:0] plus_infinities_o,  // a NaN is in both
    output logic [                Lanes-1:0] minus_infinities_o
);

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    mxtc_multiplier u_multiplier (
        .a_i          (a_i[ABits*lane+:ABits]),
        .b_i          (b_i[BBits*lane+:BBits]),
        .sign_o       (signs_o[lane]),
        .significand_o(significands_o[SignificandBits*lane+:SignificandBits]),
        .exponent_o   (exponents_o[ExponentBits*lane+:ExponentBits]),
        .zero_o       (zeros_o[lane]),
        .special_o    ({minus_infinities_o[lane], plus_infinities_o[lane]})
    );
  end

endmodule
