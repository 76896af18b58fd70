// AES-128 (FIPS 197), one round a cycle. Byte i of a block, bits 8i and up, is in row i % 4 of
// column i / 4. The schedule has eleven rows, the round keys.

// Multiplication by {02}
function automatic [7:0] xtime(input [7:0] a);
  xtime = {a[6:4], a[3:2] ^ {2{a[7]}}, a[1], a[0] ^ a[7], a[7]};
endfunction

// b[i] = {02} a[i] + {03} a[i+1] + a[i+2] + a[i+3], in 97 XORs: an odd row is the row before it
// plus their difference, and the two differences share a product.
function automatic [31:0] mix_column(input [31:0] column);
  reg [7:0] a0, a1, a2, a3, a01, a23, product, b0, b1, b2, b3;
  begin
    {a3, a2, a1, a0} = column;
    a01 = a0 ^ a1;
    a23 = a2 ^ a3;
    product = xtime(a0 ^ a2);
    b0 = a1 ^ a23 ^ xtime(a01);
    b2 = a3 ^ a01 ^ xtime(a23);
    b1 = b0 ^ a01 ^ product;
    b3 = b2 ^ a23 ^ product;
    mix_column = {b3, b2, b1, b0};
  end
endfunction

// The inverse polynomial is the forward one times {04} x^2 + {05} (Daemen and Rijmen, "The Design
// of Rijndael").
function automatic [31:0] inv_mix_column(input [31:0] column);
  reg [7:0] even, odd;
  begin
    {odd, even} = column[31:16] ^ column[15:0];
    inv_mix_column = mix_column(column ^ {2{xtime(xtime(odd)), xtime(xtime(even))}});
  end
endfunction

module aes_expand (
    input clk,
    output done,
    (* per_round *) output [127:0] schedule,
    (* secret *) input [127:0] key
);
  reg [3:0] round = 0;
  reg [7:0] rcon = 8'h8d;  // x^(round - 1)
  reg [127:0] previous;

  wire [31:0] rotated = {previous[103:96], previous[127:104]};
  wire [31:0] substituted;
  aes_sbox sub_word[3:0] (.y(substituted), .x(rotated));

  wire [31:0] w0 = previous[31:0] ^ substituted ^ {24'b0, rcon};
  wire [31:0] w1 = previous[63:32] ^ w0;
  wire [31:0] w2 = previous[95:64] ^ w1;
  wire [31:0] w3 = previous[127:96] ^ w2;

  assign schedule = round == 0 ? key : {w3, w2, w1, w0};
  assign done = round == 10;

  always @(posedge clk) begin
    round <= round + 1;
    rcon <= xtime(rcon);
    previous <= schedule;
  end
endmodule

module aes_encrypt (
    input clk,
    output done,
    (* secret *) output [127:0] encrypted,
    (* secret *) input [127:0] plaintext,
    (* per_round *) input [127:0] schedule
);
  reg [3:0] round = 0;
  reg [127:0] state;
  wire [127:0] shifted, substituted, mixed;

  for (genvar i = 0; i < 16; i = i + 1) begin : shift_rows
    assign shifted[8*i+:8] = state[8*((i+4*(i%4))%16)+:8];
  end
  aes_sbox sub_bytes[15:0] (.y(substituted), .x(shifted));
  for (genvar c = 0; c < 4; c = c + 1) begin : mix_columns
    assign mixed[32*c+:32] = mix_column(substituted[32*c+:32]);
  end

  assign encrypted = substituted ^ schedule;
  assign done = round == 10;

  always @(posedge clk) begin
    round <= round + 1;
    state <= (round == 0 ? plaintext : mixed) ^ schedule;
  end
endmodule

module aes_decrypt (
    input clk,
    output done,
    output reg [3:0] round = 10,
    (* secret *) output [127:0] decrypted,
    (* secret *) input [127:0] ciphertext,
    (* per_round = "round" *) input [127:0] schedule
);
  reg [127:0] state;
  wire [127:0] shifted, substituted, mixed;

  for (genvar i = 0; i < 16; i = i + 1) begin : inv_shift_rows
    assign shifted[8*((i+4*(i%4))%16)+:8] = state[8*i+:8];
  end
  aes_inv_sbox inv_sub_bytes[15:0] (.y(substituted), .x(shifted));
  assign decrypted = substituted ^ schedule;
  for (genvar c = 0; c < 4; c = c + 1) begin : inv_mix_columns
    assign mixed[32*c+:32] = inv_mix_column(decrypted[32*c+:32]);
  end

  assign done = round == 0;

  always @(posedge clk) begin
    round <= round - 1;
    state <= round == 10 ? ciphertext ^ schedule : mixed;
  end
endmodule

// S(x) = M inv(x) + {63}, in Boyar and Peralta's circuit as Calik shortened it to 113 gates
module aes_sbox (
    output [7:0] y,
    input  [7:0] x
);
  `include "../inversion.vh"

  wire b7 = x[4] ^ x[2], b3 = x[7] ^ x[1], b6 = x[7] ^ x[4], b8 = x[7] ^ x[2];
  wire t0 = x[6] ^ x[5], a4 = t0 ^ x[0], b2 = a4 ^ x[4], b0 = b3 ^ b7;
  wire b5 = a4 ^ x[7], b4 = a4 ^ x[1], b1 = b4 ^ b8, t1 = x[3] ^ b0;
  wire a0 = t1 ^ x[2], q0 = t1 ^ x[6], a1 = a0 ^ x[0], a8 = a0 ^ t0;
  wire a6 = q0 ^ b6, a5 = x[0] ^ a6, a7 = a8 ^ a6, q1 = a8 ^ b8;
  wire a3 = t0 ^ a6, q2 = b3 ^ a3, q3 = x[7] ^ a3;

  reg [17:0] p;
  always_comb p = inversion(
      {a8, a7, a6, a5, a4, a3, x[0], a1, a0}, {b8, b7, b6, b5, b4, b3, b2, b1, b0}, {q3, q2, q1, q0}
  );

  wire t2 = p[3] ^ p[4], t3 = p[3] ^ p[5], t4 = p[1] ^ p[0], t5 = p[0] ^ p[2];
  wire t6 = t2 ^ t4, t7 = t5 ^ t3, t8 = p[7] ^ t2, t9 = p[6] ^ t8;
  wire t10 = p[12] ^ t5, t11 = p[8] ^ t10, t12 = t8 ^ t11, t13 = p[14] ^ t12;
  wire t14 = p[15] ^ p[16], t15 = p[15] ^ t9, t16 = t13 ^ t15, y5 = t16 ^ p[17];
  wire t17 = p[13] ^ t14, t18 = t17 ^ t7, y0 = p[12] ^ t18, y1 = t12 ^ t18;
  wire t19 = p[10] ^ t14, t20 = t19 ^ p[11], y2 = t20 ^ t13, t21 = p[9] ^ t19;
  wire y7 = t21 ^ t9, y4 = t21 ^ t6, y3 = t7 ^ y4, y6 = y4 ^ t9;
  assign y = {y7, y6, y5, y4, y3, y2, y1, y0} ^ 8'h63;
endmodule

// inv(M^-1 (x + {63})). The linear layers are those of aes_sbox, each multiplied by M^-1 on its
// outer side and then factored into XORs with Boyar and Peralta's heuristic.
module aes_inv_sbox (
    output [7:0] y,
    input  [7:0] x
);
  `include "../inversion.vh"

  wire [7:0] u = x ^ 8'h63;
  wire b4 = u[6] ^ u[4], q1 = u[3] ^ u[0], a1 = b4 ^ u[7], b6 = u[4] ^ u[3];
  wire a4 = b6 ^ u[0], b7 = a1 ^ u[3], b8 = b7 ^ b6, q3 = b6 ^ u[5];
  wire b3 = a4 ^ u[1], b5 = b3 ^ b4, a8 = b8 ^ q1, a5 = b5 ^ q3;
  wire b2 = a5 ^ u[5], a3 = a5 ^ a4, b1 = b8 ^ b4, q2 = a3 ^ b3;
  wire b0 = b1 ^ b2, t0 = u[7] ^ u[2], q0 = t0 ^ b5, a2 = t0 ^ u[5];
  wire a0 = a2 ^ a1, a7 = a0 ^ a3, a6 = a7 ^ a8;

  reg [17:0] p;
  always_comb p = inversion(
      {a8, a7, a6, a5, a4, a3, a2, a1, a0}, {b8, b7, b6, b5, b4, b3, b2, b1, b0}, {q3, q2, q1, q0}
  );

  wire t1 = p[15] ^ p[6], t2 = t1 ^ p[12], t3 = t2 ^ p[16], t4 = t3 ^ p[13];
  wire t5 = p[4] ^ p[3], t6 = t4 ^ p[8], t7 = t6 ^ p[2], y4 = t7 ^ p[0];
  wire t8 = t7 ^ p[1], t9 = t6 ^ p[5], y7 = t9 ^ p[3], t10 = t5 ^ p[10];
  wire t11 = p[17] ^ p[9], t12 = t4 ^ p[7], y1 = t12 ^ t5, t13 = t10 ^ p[14];
  wire t14 = t13 ^ t8, t15 = y7 ^ y4, t16 = t11 ^ p[11], y0 = t16 ^ p[15];
  wire t17 = t14 ^ p[11], y5 = t17 ^ p[13], t18 = t16 ^ p[16], t19 = t17 ^ p[12];
  wire y6 = t19 ^ t18, t20 = t8 ^ t5, y2 = t20 ^ t15, t21 = t18 ^ t15;
  wire t22 = p[10] ^ p[9], t23 = t21 ^ y1, y3 = t23 ^ t22;
  assign y = {y7, y6, y5, y4, y3, y2, y1, y0};
endmodule
