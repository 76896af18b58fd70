// suband: the masked AND of two slice words, as the HPC3 gadget of Knichel and Moradi.
//
// Domain d has bit d of every group of four, and its partners are the domains d ^ 1, d ^ 2 and
// d ^ 3. With two shares a group is two lanes, and only the first partner takes part.
module fused_and
  import skiva_pkg::*;
  import mask_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // Execute stage
    input logic      enable_i,
    input fused_op_t op_i,
    input share_t    a_i,
    input share_t    b_i,

    // Memory stage
    output share_t late_result_o,

    // Whether the copies of an operand or a result have differed
    input  logic clear_i,
    output logic flag_o,

    // Random generator
    input  share_t      random_i      [RandomWords],
    output word_count_t random_words_o
);
  // Bit 4i + d of a word is bit i of column d. Both directions are only wires.
  function automatic column_t column(share_t word, int d);
    word = word >> d & 32'h11111111;
    word = (word | word >> 3) & 32'h03030303;
    word = (word | word >> 6) & 32'h000f000f;
    return 8'(word | word >> 12);
  endfunction

  function automatic share_t placed(column_t bits, int d);
    placed = (32'(bits) | 32'(bits) << 12) & 32'h000f000f;
    placed = (placed | placed << 6) & 32'h03030303;
    placed = ((placed | placed << 3) & 32'h11111111) << d;
  endfunction

  fused_op_t op;
  logic two_copies_q, four_copies_q;

  assign op = enable_i ? op_i : '0;
  assign random_words_o = {1'b0, op.four_shares, enable_i};
  always_ff @(posedge clk_i) {two_copies_q, four_copies_q} <= {op.two_copies, op.four_copies};

  // What turns complementary copies into direct ones, and what inverts share 0
  share_t odd_copies, first_shares, result_flips, result_flips_q, x, y;

  assign odd_copies = !op.complementary ? '0 : op.four_copies ? 32'hff00ff00 : 32'hffff0000;
  assign first_shares = op.four_shares ? 32'h11111111 : 32'h55555555;
  assign x = (a_i & {32{enable_i}}) ^ odd_copies ^ (first_shares & {32{op.invert_a}});
  assign y = (b_i & {32{enable_i}}) ^ odd_copies ^ (first_shares & {32{op.invert_b}});
  assign result_flips = odd_copies ^ (first_shares & {32{op.invert_result}});
  always_ff @(posedge clk_i) result_flips_q <= result_flips;

  // Word k - 1 serves the partners d and d ^ k. It has a byte for each of them, one to blind with
  // and one as the fresh mask. SEC: copies get the same bits, so that they stay equal.
  logic [3:0][7:0] random[1:3];

  for (genvar k = 1; k <= 3; k++) begin : g_word
    share_t drawn, halves, quarters;

    assign drawn = random_i[k-1] & {32{k == 1 ? enable_i : op.four_shares}};
    assign halves = drawn & 32'h0f0f0f0f & {32{op.two_copies}};
    assign quarters = drawn & 32'h03030303 & {32{op.four_copies}};
    assign random[k] = (drawn & {32{!op.two_copies && !op.four_copies}}) | halves | halves << 4
        | quarters | quarters << 2 | quarters << 4 | quarters << 6;

    `SEC_ASSERT(two_copies_get_the_same_bits,
                op.two_copies -> ((random[k] ^ random[k] >> 4) & 32'h0f0f0f0f) == 0)
    `SEC_ASSERT(four_copies_get_the_same_bits,
                op.four_copies -> ((random[k] ^ random[k] >> 2) & 32'h3f3f3f3f) == 0)
  end

  logic [3:0][7:0] blinded[1:3], product;
  logic [3:0] differed;

  for (genvar d = 0; d < 4; d++) begin : g_domain
    column_t blind[1:3], fresh[1:3], sent[1:3], received[1:3];

    for (genvar k = 1; k <= 3; k++) begin : g_partner
      localparam int Other = d ^ k;

      assign blind[k] = random[k][d<Other ? d : Other];
      assign fresh[k] = random[k][d<Other ? Other : d];
      assign blinded[k][d] = sent[k];
      assign received[k] = blinded[k][Other];
    end

    fused_domain u_domain (
        .clk_i,
        .four_shares_i(op.four_shares),
        .x_i          (column(x, d)),
        .y_i          (column(y, d)),
        .blind_i      (blind),
        .fresh_i      (fresh),
        .blinded_o    (sent),
        .blinded_i    (received),
        .product_o    (product[d]),
        .two_copies_i (two_copies_q),
        .four_copies_i(four_copies_q),
        .clear_i      (clear_i || rst_i),
        .differed_o   (differed[d])
    );
  end

  // SEC: once a fault is flagged, redundant products are zero, so it spreads no further.
  logic withheld;
  share_t z;

  assign flag_o = differed != 0;
  assign withheld = flag_o && (two_copies_q || four_copies_q);
  assign z = placed(product[0], 0) | placed(product[1], 1) | placed(product[2], 2)
      | placed(product[3], 3);
  assign late_result_o = (z & {32{!withheld}}) ^ result_flips_q;

  `SEC_ASSERT(idle_suband_sees_zero, !enable_i -> {x, y} == 0)
  `SEC_ASSERT(flagged_product_is_withheld,
              flag_o && $past(op.two_copies || op.four_copies) -> late_result_o == result_flips_q)
endmodule
