// One domain of suband. With d this domain and e each of its partners, it computes
//
//   z_d = x_d y_d + the sum of [x_d] [y_e + r] + [x_d r + s]        where [ ] is a register
//
// and x_d y_d joins the first partner's last term. Two partners use the same r and the same s.
//
// SEC: each partner's term has its own register. A glitch in their sum would show every r at once.
(* keep_hierarchy *)
module fused_domain
  import skiva_pkg::*;
(
    input logic clk_i,

    // Execute stage
    input logic    four_shares_i,
    input column_t x_i,
    input column_t y_i,
    input column_t blind_i      [1:3],  // r
    input column_t fresh_i      [1:3],  // s

    // Memory stage
    output column_t blinded_o[1:3],
    input  column_t blinded_i[1:3],
    output column_t product_o,

    input  logic two_copies_i,
    input  logic four_copies_i,
    input  logic clear_i,
    output logic differed_o
);
  column_t x_q, term[1:3];

  always_ff @(posedge clk_i) x_q <= x_i;

  for (genvar k = 1; k <= 3; k++) begin : g_partner
    column_t blinded, inner, outer, blinded_q, inner_q;

    assign blinded = (y_i & {8{k == 1 || four_shares_i}}) ^ blind_i[k];
    assign inner = x_i & (k == 1 ? blinded : blind_i[k]);

    always_ff @(posedge clk_i) begin
      blinded_q <= blinded;
      inner_q   <= inner ^ fresh_i[k];
    end

    assign blinded_o[k] = blinded_q;
    assign outer = x_q & blinded_i[k];
    assign term[k] = outer ^ inner_q;
  end

  assign product_o = term[1] ^ term[2] ^ term[3];

  // SEC: the comparison gathers all lanes, so it reads only what the product itself is made of, and
  // has a flag for each domain. The copies of y are compared as the first partner blinded them.
  column_t compared[3];
  logic [2:0] differs;
  logic differed_q;

  assign compared = '{x_q, blinded_i[1], product_o};

  for (genvar i = 0; i < 3; i++) begin : g_compare
    logic [3:0] halves;
    logic [5:0] quarters;

    assign halves = (compared[i][3:0] ^ compared[i][7:4]) & {4{two_copies_i}};
    assign quarters = (compared[i][5:0] ^ compared[i][7:2]) & {6{four_copies_i}};
    assign differs[i] = halves != 0 || quarters != 0;
  end

  always_ff @(posedge clk_i) differed_q <= !clear_i && (differed_q || differs != 0);
  assign differed_o = differed_q;
endmodule
