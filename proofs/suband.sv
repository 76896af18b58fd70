// suband and its fault flag, in every layout. The unit starts in any state, so the instruction of
// cycle 0 stands for all: its product is checked in cycle 1, and the flag in cycle 2.
module suband
  import core_pkg::*;
  import mask_pkg::*;
(
    input logic         clk_i,
    input logic         rst_i,
    input logic         clear_i,
    input word_t        word_i,
    input word_t        a_i,
    input word_t        b_i,
    input share_t [2:0] random_i
);
  decoded_t d;
  word_t immediate, z;
  share_t random[RandomWords];
  logic flag;

  assign random = '{random_i[0], random_i[1], random_i[2], '0};

  lone_decoder u_decoder (
      .word_i,
      .decoded_o  (d),
      .immediate_o(immediate)
  );

  fused_and u_fused_and (
      .clk_i,
      .rst_i,
      .enable_i      (d.op.fused),
      .op_i          (immediate[11:5]),
      .a_i,
      .b_i,
      .late_result_o (z),
      .clear_i,
      .flag_o        (flag),
      .random_i      (random),
      .random_words_o()
  );

  logic named, specified;
  assign named = word_i[6:0] == 7'h0b && word_i[14:12] == 6;
  assign specified = named && word_i[27:26] != 2'b11 && word_i[28:26] != 3'b100;

  // The instruction in the memory stage, and the flag that the one before it should have left
  logic [1:0] age_q = '0;
  logic active_q, wanted_flag_q;
  logic invert_z, invert_b, invert_a, complementary, four_copies, two_copies, four_shares;
  word_t a_q, b_q, odd_copies, a, b, direct_z;

  assign odd_copies = !complementary ? '0 : four_copies ? 32'hff00ff00 : 32'hffff0000;
  assign {a, b, direct_z} = {a_q, b_q, z} ^ {3{odd_copies}};

  function automatic logic agree(word_t word);
    return word == (four_copies ? {4{word[7:0]}} : two_copies ? {2{word[15:0]}} : word);
  endfunction

  function automatic logic conjunction(logic left, logic right);
    return ((left ^ invert_a) && (right ^ invert_b)) ^ invert_z;
  endfunction

  logic computing, withheld;
  assign computing = age_q == 2'b01 && active_q;
  assign withheld = flag && (two_copies || four_copies);

  always_ff @(posedge clk_i) begin
    age_q <= {age_q[0], 1'b1};
    {active_q, a_q, b_q} <= {specified, a_i, b_i};
    {invert_z, invert_b, invert_a, complementary, four_copies, two_copies, four_shares} <=
        word_i[31:25];
    wanted_flag_q <= !rst_i && !clear_i && (flag || (active_q && !(agree(a) && agree(b))));
  end

  // Bit 4i + d of each word belongs to domain d. term[k] is what it computed with partner d ^ k.
  word_t x, y, term[1:3], crossed[1:3], paired_up[1:3];

  assign x = a ^ ({32{invert_a}} & (four_shares ? 32'h11111111 : 32'h55555555));
  assign y = b ^ ({32{invert_b}} & (four_shares ? 32'h11111111 : 32'h55555555));

  for (genvar i = 0; i < 32; i++) begin : g_bit
    for (genvar k = 1; k <= 3; k++) begin : g_partner
      assign term[k][i] = u_fused_and.g_domain[i%4].u_domain.term[k][i/4];
      assign paired_up[k][i] = term[k][i] ^ term[k][i^k];
      assign crossed[k][i] = k == 1 ? (x[i] ^ x[i^k]) && (y[i] ^ y[i^k])
          : four_shares && ((x[i] && y[i^k]) ^ (x[i^k] && y[i]));
    end
  end

  // Each claim may use those before it, which keeps the solver's XORs short.
  for (genvar i = 0; i < 32; i += 4) begin : g_group
    logic [5:0] sums, products;
    logic cancels, expands, adds_up;

    assign sums = {paired_up[1][i], paired_up[1][i+2], paired_up[2][i+:2], paired_up[3][i+:2]};
    assign products = {crossed[1][i], crossed[1][i+2], crossed[2][i+:2], crossed[3][i+:2]};
    assign cancels = sums == products;
    assign expands = ^products == (^x[i+:4] && ^y[i+:4]);
    assign adds_up = ^direct_z[i+:4] == (^sums ^ invert_z);

    always_comb begin
      if (computing && withheld) begin
        nothing : assert (direct_z[i+:4] == {1'b0, invert_z && !four_shares, 1'b0, invert_z});
      end else if (computing && four_shares) begin
        masks_cancel : assert (cancels);
        expansion : assert (expands);
        total : assert (adds_up);
        if (cancels && expands && adds_up) begin
          four : assert (^direct_z[i+:4] == conjunction(^a[i+:4], ^b[i+:4]));
        end
      end else if (computing) begin
        low_two : assert (^direct_z[i+:2] == conjunction(^a[i+:2], ^b[i+:2]));
        high_two : assert (^direct_z[i+2+:2] == conjunction(^a[i+2+:2], ^b[i+2+:2]));
      end
    end
  end

  logic terms_agree;
  assign terms_agree = agree(term[1]) && agree(term[2]) && agree(term[3]);

  always_comb begin
    enabled : assert (d.op.fused == specified);
    if (named) trap : assert (d.flow.trap == !specified);
    if (specified) begin
      sources : assert (d.rs1 == single(word_i[19:15]) && d.rs2 == single(word_i[24:20]));
      unit : assert (!d.route.x);
      destination : assert (d.rd == single(word_i[11:7]) && d.flow.late);
    end
    if (computing && agree(a) && agree(b)) equal_terms : assert (terms_agree);
    if (computing && terms_agree) copies : assert (agree(direct_z));
    if (age_q == 2'b11) fault_flag : assert (flag == wanted_flag_q);
  end
endmodule
