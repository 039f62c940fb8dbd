// Splits an eXmY or intN code into sign and magnitude. A subnormal's exponent field, and an
// integer's, counts as 1. The significand and exponent of a special mean nothing.
module mxtc_element_decoder #(
    parameter int ExponentBits = 2,  // 0 for an integer
    parameter int FractionBits = 1,
    // Derived
    parameter int FieldBits = ExponentBits == 0 ? 1 : ExponentBits,
    parameter int SignificandBits = FractionBits + (ExponentBits == 0 ? 2 : 1)
) (
    input  logic [FieldBits+FractionBits:0] code_i,
    output logic                            sign_o,
    output logic [     SignificandBits-1:0] significand_o,
    output logic [           FieldBits-1:0] exponent_o,
    output logic                            zero_o,
    output logic                            infinite_o,
    output logic                            nan_o
);

  localparam bit IsE4M3 = ExponentBits == 4 && FractionBits == 3;
  localparam bit IsE5M2 = ExponentBits == 5 && FractionBits == 2;

  assign sign_o = code_i[FieldBits+FractionBits];

  if (ExponentBits == 0) begin : g_integer
    assign significand_o = sign_o ? -code_i : code_i;
    assign exponent_o = 1'b1;
    assign zero_o = code_i == '0;
    assign infinite_o = 1'b0;
    assign nan_o = 1'b0;
  end else begin : g_float
    logic [ExponentBits-1:0] field;
    logic [FractionBits-1:0] fraction;
    logic normal;

    assign {field, fraction} = code_i[ExponentBits+FractionBits-1:0];
    assign normal = field != '0;
    assign significand_o = {normal, fraction};
    assign exponent_o = {field[ExponentBits-1:1], field[0] || !normal};
    assign zero_o = significand_o == '0;
    assign infinite_o = IsE5M2 && &field && fraction == '0;
    assign nan_o = &field && (IsE4M3 && &fraction || IsE5M2 && fraction != '0);
  end

endmodule
