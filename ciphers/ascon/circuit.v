// The Ascon permutation with twelve rounds (NIST SP 800-232), one round a cycle.
//
// The register holds the output of the substitution layer. Each S-box then gathers its inputs
// through the linear layer, and the state passes through memory only once a round.

// Five ANDs. Bit i belongs to word i of the state.
module ascon_sbox (
    output wire [4:0] y,
    input  wire [4:0] x
);
  wire [4:0] a = {x[4] ^ x[3], x[3], x[2] ^ x[1], x[1], x[0] ^ x[4]};

  // Chi. Two of its inverters go, because ~p & (p ^ q) is q & (p ^ q).
  wire [4:0] b = a ^ {~a[0] & a[1], ~a[4] & a[0], x[4] & a[4], ~a[2] & a[3], x[2] & a[2]};

  assign y = {b[4], b[3] ^ b[2], ~b[2], b[1] ^ b[0], b[0] ^ b[4]};
endmodule

// Both states are bit-interleaved, as `ascon_state` is in ascon.h.
module ascon_permute (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [319:0] permuted,
    (* secret *) input wire [319:0] state
);
  function automatic [63:0] sigma(input [63:0] x, input integer m, input integer n);
    sigma = x ^ (x >> m | x << 64 - m) ^ (x >> n | x << 64 - n);
  endfunction

  reg [3:0] round = 0;
  reg [4:0][63:0] held;
  wire [4:0][63:0] initial_state, diffused, substituted;

  wire [63:0] round_constant = {56'b0, ~round, round};
  wire [4:0][63:0] s = (rst ? initial_state : diffused) ^ {128'b0, round_constant, 128'b0};

  for (genvar j = 0; j < 64; j++) begin : column
    ascon_sbox sbox (
        .y({substituted[4][j], substituted[3][j], substituted[2][j], substituted[1][j],
            substituted[0][j]}),
        .x({s[4][j], s[3][j], s[2][j], s[1][j], s[0][j]})
    );
    for (genvar i = 0; i < 5; i++) begin : word
      localparam INTERLEAVED = 64 * i + 32 * (j % 2) + j / 2;
      assign initial_state[i][j] = state[INTERLEAVED];
      assign permuted[INTERLEAVED] = diffused[i][j];
    end
  end

  assign diffused[0] = sigma(held[0], 19, 28);
  assign diffused[1] = sigma(held[1], 61, 39);
  assign diffused[2] = sigma(held[2], 1, 6);
  assign diffused[3] = sigma(held[3], 10, 17);
  assign diffused[4] = sigma(held[4], 7, 41);

  always @(posedge clk) begin
    held  <= substituted;
    round <= round + 1;
  end
  assign done = round == 12;
endmodule
