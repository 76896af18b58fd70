// Speck-64/128 (Beaulieu et al., "The SIMON and SPECK Families of Lightweight Block Ciphers"),
// one round a cycle.
//
// A block is {x, y} and a key is {l2, l1, l0, k0}. Row r of the schedule is round key r.

localparam [4:0] LAST_ROUND = 26;

function automatic [31:0] rotate_left(input [31:0] x, input integer n);
  rotate_left = x << n | x >> 32 - n;
endfunction

function automatic [31:0] rotate_right(input [31:0] x, input integer n);
  rotate_right = rotate_left(x, 32 - n);
endfunction

function automatic [63:0] round_function(input [63:0] block, input [31:0] k);
  reg [31:0] x, y;
  {x, y} = block;
  x = (rotate_right(x, 8) + y) ^ k;
  y = rotate_left(y, 3) ^ x;
  round_function = {x, y};
endfunction

function automatic [63:0] inverse_round_function(input [63:0] block, input [31:0] k);
  reg [31:0] x, y;
  {x, y} = block;
  y = rotate_right(y ^ x, 3);
  x = rotate_left((x ^ k) - y, 8);
  inverse_round_function = {x, y};
endfunction

module speck_expand (
    input wire clk,
    input wire rst,
    output wire done,
    (* per_round *) output wire [31:0] schedule,
    (* secret *) input wire [127:0] key
);
  reg [4:0] round = 0;
  reg [127:0] held;

  wire [31:0] l3, l2, l1, l0, k, next_k;
  assign {l2, l1, l0, k} = rst ? key : held;
  assign {l3, next_k} = round_function({l0, k}, {27'b0, round});
  assign schedule = k;

  always @(posedge clk) begin
    held  <= {l3, l2, l1, next_k};
    round <= round + 1;
  end
  assign done = round == LAST_ROUND;
endmodule

module speck_encrypt (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [63:0] encrypted,
    (* secret *) input wire [63:0] plaintext,
    (* per_round *) input wire [31:0] schedule
);
  reg [ 4:0] round = 0;
  reg [63:0] held;

  assign encrypted = round_function(rst ? plaintext : held, schedule);

  always @(posedge clk) begin
    held  <= encrypted;
    round <= round + 1;
  end
  assign done = round == LAST_ROUND;
endmodule

module speck_decrypt (
    input wire clk,
    input wire rst,
    output wire done,
    output reg [4:0] round = LAST_ROUND,
    (* secret *) output wire [63:0] decrypted,
    (* secret *) input wire [63:0] ciphertext,
    (* per_round = "round" *) input wire [31:0] schedule
);
  reg [63:0] held;

  assign decrypted = inverse_round_function(rst ? ciphertext : held, schedule);

  always @(posedge clk) begin
    held  <= decrypted;
    round <= round - 1;
  end
  assign done = round == 0;
endmodule
