// A user's dot unit: eight MXINT8 products a cycle, into a saturating 32-bit accumulator with 16
// fraction bits. The shift that applies the scales drops what falls off its end.
module int8_dot #(
    parameter bit Fault = 1'b0  // breaks it on purpose: the shift cuts toward zero
) (
    input  logic        clk_i,
    input  logic        valid_i,
    input  logic        first_i,
    input  logic [63:0] a_i,
    input  logic [63:0] b_i,
    input  logic [ 7:0] a_scale_i,
    input  logic [ 7:0] b_scale_i,
    output logic [31:0] sum_o,
    output logic        nan_o
);

  function automatic logic signed [63:0] sum_products(logic [63:0] a, logic [63:0] b);
    sum_products = 0;
    for (int i = 0; i < 8; i++) begin
      sum_products = sum_products + $signed(a[8*i+:8]) * $signed(b[8*i+:8]);
    end
  endfunction

  logic signed [63:0] products, scaled, total;
  logic signed [9:0] shift;
  logic [9:0] distance;

  // A product has 12 fraction bits, and each scale a bias of 127.
  assign products = sum_products(a_i, b_i);
  assign shift = 10'(a_scale_i) + 10'(b_scale_i) - 10'd250;
  assign distance = shift < 0 ? -shift : shift > 40 ? 10'd40 : shift;
  assign scaled = shift >= 0 ? products <<< distance
                : Fault && products < 0 ? -(-products >>> distance) : products >>> distance;
  assign total = scaled + (first_i ? 64'd0 : {{32{sum_o[31]}}, sum_o});

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      sum_o <= total[63:31] == {33{total[63]}} ? total[31:0] : {total[63], {31{!total[63]}}};
      nan_o <= &a_scale_i || &b_scale_i || !first_i && nan_o;
    end
  end

endmodule
