// A user's dot unit: d = c + a . b over eight E4M3 lanes, in the manner of a GPU. Each product and c
// keep 13 bits below the largest exponent, and the sum is truncated to 13 mantissa bits.
// design.yaml describes it to mxtc.
module fp8_dot (
    input  logic        fault_i,  // breaks it on purpose: a zero product may set the exponent
    input  logic [63:0] a_i,
    input  logic [63:0] b_i,
    input  logic [31:0] c_i,
    output logic [31:0] d_o
);

  localparam int Lanes = 8;

  // Exponents have FP32's bias. A magnitude has 13 bits below its exponent, and two above.
  function automatic logic [7:0] exponent_of(logic [3:0] field);
    exponent_of = field == 0 ? 8'd1 : 8'(field);
  endfunction

  function automatic logic [14:0] significand_of(logic [6:0] code);
    significand_of = 15'({code[6:3] != 0, code[2:0]});
  endfunction

  function automatic logic [31:0] dot(logic [63:0] a, logic [63:0] b, logic [31:0] c, logic fault);
    logic [14:0] magnitude;
    logic [8*(Lanes+1)-1:0] exponents;
    logic [15*(Lanes+1)-1:0] magnitudes;
    logic [Lanes:0] signs;
    logic [7:0] largest;
    logic [19:0] sum;
    logic nan, negative;

    signs[Lanes] = c[31];
    exponents[8*Lanes+:8] = c[30:23] == 0 ? 8'd1 : c[30:23];
    magnitudes[15*Lanes+:15] = 15'({c[30:23] != 0, c[22:10]});
    largest = exponents[8*Lanes+:8];
    nan = &c[30:23] && c[22:0] != 0;
    for (int i = 0; i < Lanes; i++) begin
      magnitude = significand_of(a[8*i+:7]) * significand_of(b[8*i+:7]) << 7;
      signs[i] = a[8*i+7] ^ b[8*i+7];
      exponents[8*i+:8] = exponent_of(a[8*i+3+:4]) + exponent_of(b[8*i+3+:4]) + 8'd113;
      magnitudes[15*i+:15] = magnitude;
      if ((magnitude != 0 || fault) && exponents[8*i+:8] > largest) largest = exponents[8*i+:8];
      nan = nan || &a[8*i+:7] || &b[8*i+:7];
    end

    sum = 0;
    for (int i = 0; i <= Lanes; i++) begin
      magnitude = magnitudes[15*i+:15] >> (largest - exponents[8*i+:8]);
      sum = signs[i] ? sum - 20'(magnitude) : sum + 20'(magnitude);
    end

    negative = sum[19];
    if (negative) sum = -sum;
    for (int i = 0; i < 13; i++) begin
      if (sum[19:14] != 0) begin
        sum = sum >> 1;
        largest = largest + 1;
      end else if (!sum[13] && largest > 1) begin
        sum = sum << 1;
        largest = largest - 1;
      end
    end

    if (nan) dot = 32'h7fc00000;  // not the model's NaN, so check with --ignore-nan-payload
    else if (&c[30:23]) dot = c;
    else dot = {negative, sum[13] ? largest : 8'd0, sum[12:0], 10'd0};
  endfunction

  assign d_o = dot(a_i, b_i, c_i, fault_i);

endmodule
