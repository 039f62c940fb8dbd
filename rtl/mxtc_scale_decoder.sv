// Stage 1: the product of each block's two scales. It has no register.
module mxtc_scale_decoder #(
    parameter int Blocks = mxtc_cfg::Blocks,
    parameter int SignificandBits = mxtc_cfg::ScaleSignificandBits,
    parameter int ExponentBits = mxtc_cfg::ScaleExponentBits
) (
    input  logic [              8*Blocks-1:0] a_scales_i,
    input  logic [              8*Blocks-1:0] b_scales_i,
    output logic [SignificandBits*Blocks-1:0] significands_o,
    output logic [   ExponentBits*Blocks-1:0] exponents_o,     // nominal + ScaleBias
    output logic [                Blocks-1:0] zeros_o,
    output logic [                Blocks-1:0] nans_o
);

  for (genvar block = 0; block < Blocks; block++) begin : g_block
    logic [7:0] a, b;
    logic [SignificandBits-1:0] significand;
    logic [ExponentBits-1:0] exponent;

    assign a = a_scales_i[8*block+:8];
    assign b = b_scales_i[8*block+:8];

    if (mxtc_cfg::ScaleType == mxtc_pkg::ScaleE8M0) begin : g_e8m0
      assign significand = 1'b1;
      assign exponent = {1'b0, a} + {1'b0, b};
      assign zeros_o[block] = 1'b0;
      assign nans_o[block] = &a || &b;

    end else if (mxtc_cfg::ScaleType == mxtc_pkg::ScaleE4M3) begin : g_e4m3
      logic [3:0] a_significand, b_significand, a_exponent, b_exponent;
      logic a_zero, b_zero, a_nan, b_nan;
      logic [1:0] unused_signs, unused_infinities;

      mxtc_element_decoder #(
          .ExponentBits(4),
          .FractionBits(3)
      ) u_a (
          .code_i       (a),
          .sign_o       (unused_signs[0]),
          .significand_o(a_significand),
          .exponent_o   (a_exponent),
          .zero_o       (a_zero),
          .infinite_o   (unused_infinities[0]),
          .nan_o        (a_nan)
      );
      mxtc_element_decoder #(
          .ExponentBits(4),
          .FractionBits(3)
      ) u_b (
          .code_i       (b),
          .sign_o       (unused_signs[1]),
          .significand_o(b_significand),
          .exponent_o   (b_exponent),
          .zero_o       (b_zero),
          .infinite_o   (unused_infinities[1]),
          .nan_o        (b_nan)
      );

      assign significand = 8'(a_significand) * 8'(b_significand);
      assign exponent = {1'b0, a_exponent} + {1'b0, b_exponent};
      assign zeros_o[block] = a_zero || b_zero;
      assign nans_o[block] = a_nan || b_nan;

    end else begin : g_no_scale
      logic [15:0] unused_scales;

      assign unused_scales = {a, b};
      assign significand = 1'b1;
      assign exponent = 1'b0;
      assign zeros_o[block] = 1'b0;
      assign nans_o[block] = 1'b0;
    end

    assign significands_o[SignificandBits*block+:SignificandBits] = significand;
    assign exponents_o[ExponentBits*block+:ExponentBits] = exponent;
  end

endmodule
