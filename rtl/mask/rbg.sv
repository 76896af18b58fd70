// The random bit generator: Trivium, unrolled to `Words` words a cycle, with the seed as key.
//
// SEC: it steps whenever its words may be used, so no bit is used twice, and they come from
// flip-flops, so they carry no glitches into a gadget.
module rbg
  import mask_pkg::*;
#(
    parameter int Words = RandomWords,
    parameter logic [79:0] Iv = '0
) (
    input logic clk_i,
    input logic rst_i,

    // Entropy source; bit i of the seed is key bit K(80 - i).
    input logic        seed_valid_i,
    input logic [79:0] seed_i,

    // A word to add to the state, after which it warms up again
    input logic   mix_valid_i,
    input share_t mix_i,

    // User; bit 0 of word 0 is the earliest keystream bit.
    input  logic   step_i,
    input  logic   masks_off_i,
    output logic   ready_o,
    output share_t random_o   [Words]
);
  // Trivium discards 1,152 bits, and one more cycle fills the output register.
  localparam int WarmUp = 1152 / (32 * Words) + 1;
  localparam int WarmUpBits = $clog2(WarmUp + 1);

  // The three shift registers, with their oldest bit at index 0
  logic [92:0] a_q;
  logic [83:0] b_q;
  logic [110:0] c_q;
  logic [WarmUpBits-1:0] warm_up_q;
  logic seeded_q, advance;

  assign advance = step_i || mix_valid_i || warm_up_q != 0;

  for (genvar step = 0; step < Words; step++) begin : g_step
    logic [92:0] a, a_next;
    logic [83:0] b, b_next;
    logic [110:0] c, c_next;
    share_t t1, t2, t3, keystream, random_q;

    if (step == 0) begin : g_first
      assign a = a_q;
      assign b = b_q;
      assign c = c_q;
    end else begin : g_later
      assign a = g_step[step-1].a_next;
      assign b = g_step[step-1].b_next;
      assign c = g_step[step-1].c_next;
    end

    // Over 32 rounds, the specification's s(n) is the 32 bits from index (last - n) upwards.
    always_comb begin
      {t1, t2, t3} = '0;
      a_next = '0;
      b_next = '0;
      c_next = '0;
      if (advance) begin
        t1 = a[93-66+:32] ^ a[0+:32];
        t2 = b[177-162+:32] ^ b[0+:32];
        t3 = c[288-243+:32] ^ c[0+:32];
        a_next = {t3 ^ (c[2+:32] & c[1+:32]) ^ a[93-69+:32], a[92:32]};
        b_next = {t1 ^ (a[2+:32] & a[1+:32]) ^ b[177-171+:32], b[83:32]};
        c_next = {t2 ^ (b[2+:32] & b[1+:32]) ^ c[288-264+:32], c[110:32]};
      end
    end

    assign keystream = t1 ^ t2 ^ t3;
    always_ff @(posedge clk_i) if (advance) random_q <= masks_off_i ? '0 : keystream;
    assign random_o[step] = random_q;
  end

  always_ff @(posedge clk_i) begin
    if (seed_valid_i) begin
      a_q <= {seed_i, 13'b0};
      b_q <= {Iv, 4'b0};
      c_q <= 111'b111;
      warm_up_q <= WarmUpBits'(WarmUp);
    end else if (advance) begin
      a_q <= g_step[Words-1].a_next ^ {mix_i, 61'b0};
      b_q <= g_step[Words-1].b_next;
      c_q <= g_step[Words-1].c_next;
      if (mix_valid_i) warm_up_q <= WarmUpBits'(WarmUp);
      else if (warm_up_q != 0) warm_up_q <= warm_up_q - 1;
    end
    seeded_q <= !rst_i && (seeded_q || seed_valid_i);
  end

  assign ready_o = seeded_q && warm_up_q == 0;

  `SEC_ASSERT(generator_steps_when_used,
              $past(step_i && ready_o && !seed_valid_i) -> c_q[63:0] != $past(c_q[63:0]))
endmodule
