// Sparx-64/128 (Dinu et al., "Design Strategies for ARX with Provable Bounds: Sparx and LAX"),
// one step a cycle.
//
// A branch is the 16-bit words {right, left}, and a block is {branch 1, branch 0}. Row s of the
// schedule has step s's three round keys for branch 0, then those for branch 1. The row after
// the last step begins with the whitening key.

localparam [3:0] STEPS = 8;

function automatic [15:0] rotate_left(input [15:0] x, input integer n);
  rotate_left = x << n | x >> 16 - n;
endfunction

// The ARX-box A
function automatic [31:0] box(input [31:0] branch);
  reg [15:0] left, right;
  {right, left} = branch;
  left = rotate_left(left, 9) + right;
  box = {rotate_left(right, 2) ^ left, left};
endfunction

function automatic [31:0] inverse_box(input [31:0] branch);
  reg [15:0] left, right;
  {right, left} = branch;
  right = rotate_left(right ^ left, 14);
  inverse_box = {right, rotate_left(left - right, 7)};
endfunction

function automatic [31:0] rounds(input [31:0] branch, input [95:0] k);
  rounds = box(box(box(branch ^ k[31:0]) ^ k[63:32]) ^ k[95:64]);
endfunction

function automatic [31:0] inverse_rounds(input [31:0] branch, input [95:0] k);
  inverse_rounds = inverse_box(inverse_box(inverse_box(branch) ^ k[95:64]) ^ k[63:32]) ^ k[31:0];
endfunction

// The Feistel function L of the linear layer
function automatic [31:0] mix(input [31:0] branch);
  mix = branch ^ {2{rotate_left(branch[31:16] ^ branch[15:0], 8)}};
endfunction

module sparx_expand (
    input wire clk,
    input wire rst,
    output wire done,
    (* per_round *) output wire [191:0] schedule,
    (* secret *) input wire [127:0] key
);
  function automatic [127:0] update(input [127:0] k, input [15:0] counter);
    reg [15:0] k0, k1, k2, k3, k4, k5, k6, k7;
    {k7, k6, k5, k4, k3, k2, k1, k0} = k;
    {k1, k0} = box({k1, k0});
    update = {k5, k4, k3 + k1, k2 + k0, k1, k0, k7 + counter, k6};
  endfunction

  reg [3:0] step = 0;
  reg [127:0] held;

  // Adding an even counter would leave the first carries public, and make a routine for each
  // number of trailing zeros. So both updates add the odd one, and the second then adds 1.
  wire [ 15:0] counter = {11'b0, step, 1'b1};
  wire [127:0] first = rst ? key : held;
  wire [127:0] second = update(first, counter);
  wire [127:0] next = update(second, counter);
  assign schedule = done ? {128'b0, first[63:0]} : {second[95:0], first[95:0]};

  always @(posedge clk) begin
    held <= {next[127:32], next[31:16] + 16'd1, next[15:0]};
    step <= step + 1;
  end
  assign done = step == STEPS;
endmodule

module sparx_encrypt (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [63:0] encrypted,
    (* secret *) input wire [63:0] plaintext,
    (* per_round *) input wire [191:0] schedule
);
  reg [ 3:0] step = 0;
  reg [63:0] held;

  wire [63:0] block = rst ? plaintext : held;
  wire [31:0] x0 = rounds(block[31:0], schedule[95:0]);
  wire [31:0] x1 = rounds(block[63:32], schedule[191:96]);

  always @(posedge clk) begin
    held <= {x0, x1 ^ mix(x0)};
    step <= step + 1;
  end
  assign done = step == STEPS;
  assign encrypted = held ^ schedule[63:0];
endmodule

module sparx_decrypt (
    input wire clk,
    input wire rst,
    output wire done,
    output reg [3:0] step = STEPS,
    (* secret *) output wire [63:0] decrypted,
    (* secret *) input wire [63:0] ciphertext,
    (* per_round = "step" *) input wire [191:0] schedule
);
  reg [63:0] held;

  wire [31:0] x0 = held[63:32];
  wire [31:0] x1 = held[31:0] ^ mix(x0);
  assign decrypted = {inverse_rounds(x1, schedule[191:96]), inverse_rounds(x0, schedule[95:0])};

  always @(posedge clk) begin
    held <= rst ? ciphertext ^ schedule[63:0] : decrypted;
    step <= step - 1;
  end
  assign done = step == 0;
endmodule
