// The ChaCha20 block function (RFC 8439): a cycle to load, one for each round, and one to add.
//
// The first and the last cycle hold no round, so the code has only one copy of it.

// `keystream` overlaps no input, because the last cycle reads them again.
module chacha20_block (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [511:0] keystream,
    (* public *) input wire [31:0] counter,
    (* secret *) input wire [95:0] nonce,
    (* secret *) input wire [255:0] key
);
  localparam [4:0] ROUNDS = 20;
  localparam [127:0] CONSTANTS = {32'h6b206574, 32'h79622d32, 32'h3320646e, 32'h61707865};

  function automatic [31:0] rotate_left(input [31:0] x, input integer n);
    rotate_left = x << n | x >> 32 - n;
  endfunction

  function automatic [127:0] quarter_round(input [127:0] words);
    reg [31:0] a, b, c, d;
    {d, c, b, a} = words;
    a = a + b;
    d = rotate_left(d ^ a, 16);
    c = c + d;
    b = rotate_left(b ^ c, 12);
    a = a + b;
    d = rotate_left(d ^ a, 8);
    c = c + d;
    b = rotate_left(b ^ c, 7);
    quarter_round = {d, c, b, a};
  endfunction

  reg [4:0] cycle = 0;
  reg [15:0][31:0] x;
  wire [15:0][31:0] next;
  wire [15:0][31:0] initial_state = {nonce, counter, key, CONSTANTS};

  // Moving row i's word from column j to column i - j turns diagonals into columns. Doing it twice
  // restores the order, so column rounds and diagonal rounds are the same logic.
  for (genvar j = 0; j < 4; j++) begin : column
    wire [127:0] mixed = quarter_round({x[12+j], x[8+j], x[4+j], x[j]});
    for (genvar i = 0; i < 4; i++) begin : row
      assign next[4*i+(4+i-j)%4] = mixed[32*i+:32];
    end
  end

  for (genvar i = 0; i < 16; i++) begin : word
    assign keystream[32*i+:32] = x[i] + initial_state[i];
  end

  always @(posedge clk) begin
    x <= rst ? initial_state : next;
    cycle <= cycle + 1;
  end
  assign done = cycle == ROUNDS + 1;
endmodule
