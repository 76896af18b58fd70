// GIFT-128 in GIFT-COFB's bit order (Banik et al., "GIFT-COFB v1.1"), one round a cycle.
//
// A state is the rows {S0, S1, S2, S3}. Row r of the schedule is the round key {U, V}.

localparam [5:0] LAST_ROUND = 39;

// Converts between a buffer and a big-endian number, either way.
function automatic [127:0] swap_bytes(input [127:0] x);
  for (integer i = 0; i < 16; i++) swap_bytes[8*i+:8] = x[8*(15-i)+:8];
endfunction

// Where a state keeps bit j of a row, and where PermBits sends that bit.
function automatic integer place(input integer row, input integer j);
  place = 32 * (3 - row) + j;
endfunction

function automatic integer permuted_place(input integer row, input integer j);
  permuted_place = place(row, j / 4 + 8 * ((32 + row - j) % 4));
endfunction

function automatic [127:0] add_round_key(input [127:0] s, input [63:0] uv, input [5:0] c);
  add_round_key = s ^ {32'b0, uv[31:0], uv[63:32], 1'b1, 25'b0, c};
endfunction

// Four ANDs, seven XORs and one NOT: the specification's OR is t ^ (y[3] & ~t), and its inverter
// serves y[0] too. Bit i belongs to row i.
module gift_sbox (
    output wire [3:0] y,
    input  wire [3:0] x
);
  wire t = x[1] ^ (x[0] & x[2]);
  wire y3 = x[0] ^ (t & x[3]);
  wire y1 = x[3] ^ x[2] ^ (y3 & ~t);
  wire y0 = y1 ^ ~t;
  wire y2 = x[2] ^ t ^ (y3 & y0);
  assign y = {y3, y2, y1, y0};
endmodule

module gift_inverse_sbox (
    output wire [3:0] x,
    input  wire [3:0] y
);
  wire t = ~(y[0] ^ y[1]);
  wire x2 = y[2] ^ t ^ (y[3] & y[0]);
  wire x3 = y[1] ^ x2 ^ (y[3] & ~t);
  wire x0 = y[3] ^ (t & x3);
  wire x1 = t ^ (x0 & x2);
  assign x = {x3, x2, x1, x0};
endmodule

module gift_expand (
    input wire clk,
    input wire rst,
    output wire done,
    (* per_round *) output wire [63:0] schedule,
    (* secret *) input wire [127:0] key
);
  reg [5:0] round = 0;
  reg [127:0] held;

  wire [15:0] w0, w1, w2, w3, w4, w5, w6, w7;
  assign {w0, w1, w2, w3, w4, w5, w6, w7} = rst ? swap_bytes(key) : held;
  assign schedule = {w2, w3, w6, w7};

  always @(posedge clk) begin
    held  <= {{w6[1:0], w6[15:2]}, {w7[11:0], w7[15:12]}, w0, w1, w2, w3, w4, w5};
    round <= round + 1;
  end
  assign done = round == LAST_ROUND;
endmodule

module gift_encrypt (
    input wire clk,
    input wire rst,
    output wire done,
    (* secret *) output wire [127:0] encrypted,
    (* secret *) input wire [127:0] plaintext,
    (* per_round *) input wire [63:0] schedule
);
  reg [5:0] round = 0;
  reg [5:0] c = 6'h01;
  reg [127:0] held;

  wire [127:0] s = rst ? swap_bytes(plaintext) : held;
  wire [127:0] permuted;
  for (genvar j = 0; j < 32; j++) begin : column
    wire [3:0] x, y;
    gift_sbox sbox (.y(y), .x(x));
    for (genvar i = 0; i < 4; i++) begin : row
      localparam FROM = place(i, j), TO = permuted_place(i, j);
      assign x[i] = s[FROM];
      assign permuted[TO] = y[i];
    end
  end
  wire [127:0] next = add_round_key(permuted, schedule, c);

  always @(posedge clk) begin
    held <= next;
    c <= {c[4:0], ~(c[5] ^ c[4])};
    round <= round + 1;
  end
  assign done = round == LAST_ROUND;
  assign encrypted = swap_bytes(next);
endmodule

module gift_decrypt (
    input wire clk,
    input wire rst,
    output wire done,
    output reg [5:0] round = LAST_ROUND,
    (* secret *) output wire [127:0] decrypted,
    (* secret *) input wire [127:0] ciphertext,
    (* per_round = "round" *) input wire [63:0] schedule
);
  reg [5:0] c = 6'h1a;  // the last round's constant, from which the LFSR runs backwards
  reg [127:0] held;

  wire [127:0] permuted = add_round_key(rst ? swap_bytes(ciphertext) : held, schedule, c);
  wire [127:0] previous;
  for (genvar j = 0; j < 32; j++) begin : column
    wire [3:0] x, y;
    gift_inverse_sbox sbox (.x(x), .y(y));
    for (genvar i = 0; i < 4; i++) begin : row
      localparam FROM = permuted_place(i, j), TO = place(i, j);
      assign y[i] = permuted[FROM];
      assign previous[TO] = x[i];
    end
  end

  always @(posedge clk) begin
    held <= previous;
    c <= {~(c[5] ^ c[0]), c[5:1]};
    round <= round - 1;
  end
  assign done = round == 0;
  assign decrypted = swap_bytes(previous);
endmodule
