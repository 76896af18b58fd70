// Shares the banks' instruction ports.
//
// A fetch address comes too late in the cycle to arbitrate on. So each hart bids for the bank of its
// next word in sequence, and a bank without a bid stays with its last user, which serves a stall.
// A hart that then addresses another's bank loses a cycle. Alone, hart 0 has them all.
module fetch_switch
  import core_pkg::*;
#(
    parameter int Harts = 4,
    parameter int RamBits = 17,
    localparam int BankBits = $clog2(Harts),
    localparam int RowBits = RamBits - 2 - BankBits
) (
    input logic clk_i,
    input logic rst_i,

    // Harts
    input  logic [   Harts-1:0] fetching_i,
    input  logic [BankBits-1:0] pc_bank_i    [Harts],  // of the word that arrives now
    input  logic [BankBits-1:0] bid_i        [Harts],
    input  logic [ RowBits-1:0] row_i        [Harts],
    output word_t               instruction_o[Harts],
    output logic [   Harts-1:0] lost_o,

    // Banks
    output logic [RowBits-1:0] row_o        [Harts],
    input  word_t              instruction_i[Harts]
);
  logic [Harts-1:0][Harts-1:0] wants;
  logic [Harts-1:0][BankBits-1:0] owner, owner_q;
  logic [Harts-1:0] wins;

  bank_arbiter #(
      .Harts(Harts)
  ) u_arbiter (
      .clk_i,
      .rst_i,
      .paused_i(1'b0),
      .wants_i (wants),
      .wins_o  (wins)
  );

  always_comb begin
    for (int bank = 0; bank < Harts; bank++) begin
      owner[bank] = fetching_i[owner_q[bank]] ? owner_q[bank] : '0;
      for (int hart = 0; hart < Harts; hart++) begin
        if (wins[hart] && wants[hart][bank]) owner[bank] = BankBits'(hart);
      end
    end
  end

  always_ff @(posedge clk_i) owner_q <= rst_i ? '0 : owner;

  for (genvar i = 0; i < Harts; i++) begin : g_port
    assign wants[i] = Harts'(fetching_i[i]) << bid_i[i];
    assign row_o[i] = row_i[owner[i]];

    // SEC: the PC itself chooses the word. It is compared in redundant mode, as no copy would be.
    assign instruction_o[i] = instruction_i[pc_bank_i[i]];
    assign lost_o[i] = owner_q[pc_bank_i[i]] != BankBits'(i);

    `SEC_ASSERT(pc_chooses_the_word, instruction_o[i] == instruction_i[pc_bank_i[i]])
  end
endmodule
