// SM4 (GB/T 32907-2016), one round a cycle. The schedule has 32 rows, the round keys as words.
// Four words are held as the standard writes them, the oldest in the highest bits.

// A port has its first byte in the lowest bits, and the standard in the highest.
function automatic [127:0] reverse_bytes(input [127:0] block);
  for (integer i = 0; i < 16; i = i + 1) reverse_bytes[8*i+:8] = block[8*(15-i)+:8];
endfunction

function automatic [31:0] rotate(input [31:0] word, input integer left);
  rotate = word << left | word >> (32 - left);
endfunction

// L adds up the rotations by 0, 2, 10, 18 and 24. Those by 10 and 18 are a rotation of the sum of
// those by 0 and 24, which saves a quarter of the XORs.
function automatic [31:0] linear(input [31:0] word);
  reg [31:0] pair;
  begin
    pair = word ^ rotate(word, 24);
    linear = pair ^ rotate(pair, 18) ^ rotate(word, 2);
  end
endfunction

module sm4_expand (
    input clk,
    output done,
    (* per_round *) output [31:0] schedule,
    (* secret *) input [127:0] key
);
  localparam [127:0] FK = 128'ha3b1bac6_56aa3350_677d9197_b27022dc;

  reg [4:0] round = 0;
  reg [127:0] state;
  wire [31:0] k0, k1, k2, k3, ck, b;

  for (genvar j = 0; j < 4; j = j + 1) begin : constant_bytes
    assign ck[31-8*j-:8] = 8'd7 * {1'b0, round, 2'(j)};
  end
  assign {k0, k1, k2, k3} = round == 0 ? reverse_bytes(key) ^ FK : state;
  sm4_sbox tau[3:0] (.y(b), .x(k1 ^ k2 ^ k3 ^ ck));
  assign schedule = k0 ^ b ^ rotate(b, 13) ^ rotate(b, 23);
  assign done = round == 31;

  always @(posedge clk) begin
    round <= round + 1;
    state <= {k1, k2, k3, schedule};
  end
endmodule

module sm4_encrypt (
    input clk,
    output done,
    (* secret *) output [127:0] encrypted,
    (* secret *) input [127:0] plaintext,
    (* per_round *) input [31:0] schedule
);
  reg [4:0] round = 0;
  reg [127:0] state;
  wire [31:0] x0, x1, x2, x3, x4, b;

  assign {x0, x1, x2, x3} = round == 0 ? reverse_bytes(plaintext) : state;
  sm4_sbox tau[3:0] (.y(b), .x(x1 ^ x2 ^ x3 ^ schedule));
  assign x4 = x0 ^ linear(b);
  assign encrypted = reverse_bytes({x4, x3, x2, x1});
  assign done = round == 31;

  always @(posedge clk) begin
    round <= round + 1;
    state <= {x1, x2, x3, x4};
  end
endmodule

// Encryption with the round keys in reverse order
module sm4_decrypt (
    input clk,
    output done,
    output reg [4:0] round = 31,
    (* secret *) output [127:0] decrypted,
    (* secret *) input [127:0] ciphertext,
    (* per_round = "round" *) input [31:0] schedule
);
  reg [127:0] state;
  wire [31:0] x0, x1, x2, x3, x4, b;

  assign {x0, x1, x2, x3} = round == 31 ? reverse_bytes(ciphertext) : state;
  sm4_sbox tau[3:0] (.y(b), .x(x1 ^ x2 ^ x3 ^ schedule));
  assign x4 = x0 ^ linear(b);
  assign decrypted = reverse_bytes({x4, x3, x2, x1});
  assign done = round == 0;

  always @(posedge clk) begin
    round <= round - 1;
    state <= {x1, x2, x3, x4};
  end
endmodule

// S(x) = from_aes inv(to_aes (x + {75})) + {d3}, with the matrices of constants.inc. The linear
// layers are those of the AES S-box without its affine map, multiplied by to_aes and from_aes and
// then factored into XORs with Boyar and Peralta's heuristic.
module sm4_sbox (
    output [7:0] y,
    input  [7:0] x
);
  `include "../inversion.vh"

  wire [7:0] u = x ^ 8'h75;
  wire a7 = u[4] ^ u[3], q1 = u[7] ^ u[2], b0 = u[4] ^ u[1], b4 = b0 ^ u[2];
  wire a8 = q1 ^ u[5], b2 = a8 ^ u[7], b1 = b2 ^ b0, a6 = a8 ^ a7;
  wire a4 = b1 ^ u[3], a1 = a4 ^ a8, t0 = u[6] ^ u[1], t1 = t0 ^ u[0];
  wire b3 = t1 ^ b1, b7 = b3 ^ b0, b6 = b7 ^ u[5], q0 = b6 ^ a6;
  wire q2 = q0 ^ u[6], a3 = q2 ^ b3, a0 = a3 ^ a7, a5 = a3 ^ a4;
  wire a2 = a5 ^ a6, b5 = b6 ^ b2, q3 = b5 ^ a5;

  reg [17:0] p;
  always_comb p = inversion(
      {a8, a7, a6, a5, a4, a3, a2, a1, a0}, {u[5], b7, b6, b5, b4, b3, b2, b1, b0}, {q3, q2, q1, q0}
  );

  wire t2 = p[7] ^ p[0], t3 = p[14] ^ p[11], t4 = p[4] ^ p[2], t5 = t4 ^ t2;
  wire t6 = p[16] ^ p[3], t7 = p[15] ^ p[9], t8 = p[10] ^ p[8], t9 = t8 ^ t5;
  wire t10 = t7 ^ t6, y7 = t10 ^ t9, t11 = p[12] ^ p[9], t12 = t5 ^ p[5];
  wire y0 = t12 ^ p[6], t13 = t11 ^ t3, t14 = t3 ^ p[13], t15 = t13 ^ p[1];
  wire t16 = t14 ^ p[11], t17 = t15 ^ t2, y3 = t17 ^ p[6], t18 = t16 ^ p[17];
  wire t19 = t13 ^ y0, y2 = t19 ^ y7, t20 = t14 ^ p[3], y5 = t20 ^ t9;
  wire t21 = t14 ^ t10, t22 = t18 ^ t7, y6 = t22 ^ p[10], t23 = t21 ^ p[4];
  wire t24 = t23 ^ p[1], y1 = t24 ^ p[0], t25 = t18 ^ t12, t26 = t25 ^ t17;
  wire y4 = t26 ^ p[16];
  assign y = {y7, y6, y5, y4, y3, y2, y1, y0} ^ 8'hd3;
endmodule
