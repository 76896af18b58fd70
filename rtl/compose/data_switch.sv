// Shares the banks' data ports among the harts and the T-DMA, which takes them all.
//
// A wide or SIMD access is hart 0's request for several banks at once, with each lane's own data.
module data_switch
  import core_pkg::*;
  import compose_pkg::*;
#(
    parameter int Harts = 4,
    parameter word_t RamBase = 32'h8000_0000,
    parameter int RamBits = 17,
    localparam int WordBits = RamBits - 2,
    localparam int BankBits = $clog2(Harts),
    localparam int RowBits = WordBits - BankBits
) (
    input logic clk_i,
    input logic rst_i,

    // Harts; a follower makes no request of its own.
    input  group_t             group_i,
    input  logic               blocked_i,            // hart 0's access is dropped
    input  access_t            access_i    [Harts],
    input  word_t              address_i   [Harts],
    input  word_t              write_data_i[Harts],
    output logic   [Harts-1:0] grant_o,
    output logic   [Harts-1:0] fault_o,
    output word_t              read_data_o [Harts],

    // T-DMA
    input  access_t                tdma_access_i,
    input  logic    [WordBits-1:0] tdma_address_i,
    input  word_t                  tdma_write_data_i,
    output word_t                  tdma_read_data_o,

    // Banks
    output access_t               access_o    [Harts],
    output logic    [RowBits-1:0] row_o       [Harts],
    output word_t                 write_data_o[Harts],
    input  word_t                 read_data_i [Harts]
);
  logic [Harts-1:0][Harts-1:0] wants;
  logic [Harts-1:0] wins, in_ram;
  logic taken, spread, overruns;

  assign taken = tdma_access_i != 0;
  assign spread = is_driven(group_i);
  assign overruns = spread && &address_i[0][RamBits-1:4]
      && (group_i.size == 1 ? &address_i[0][3:2] : address_i[0][3:2] != 0);

  bank_arbiter #(
      .Harts(Harts)
  ) u_arbiter (
      .clk_i,
      .rst_i,
      .paused_i(taken),
      .wants_i (wants),
      .wins_o  (wins)
  );

  // One port for each hart, and the last for the T-DMA. `banks` is the one that it has, if any.
  access_t access[Harts+1];
  logic [WordBits-1:0] word[Harts+1];
  logic [Harts-1:0] banks[Harts+1];
  word_t write_data[Harts+1], read_data[Harts+1];

  for (genvar hart = 0; hart < Harts; hart++) begin : g_hart
    logic [Harts-1:0] own, lanes;
    logic follows, served;

    assign own = Harts'(access_i[hart] != 0) << address_i[hart][2+:BankBits];
    assign lanes = group_i.size == 1 ? own | {own[Harts-2:0], own[Harts-1]} : {Harts{own != 0}};
    assign wants[hart] = hart == 0 && spread ? lanes : own;
    assign in_ram[hart] = address_i[hart][31:RamBits] == RamBase[31:RamBits]
        && !(hart == 0 && overruns);
    assign grant_o[hart] = wins[hart] && !taken;
    assign fault_o[hart] = access_i[hart] != 0 && grant_o[hart] && !in_ram[hart];

    assign follows = hart == 0 || (spread && covers(group_i.size, hart));
    assign word[hart] = follows ? address_i[0][RamBits-1:2] + WordBits'(hart) : address_i[hart][RamBits-1:2];
    assign access[hart] = follows ? (in_ram[0] && !blocked_i ? access_i[0] : '0)
        : in_ram[hart] ? access_i[hart] : '0;
    assign served = follows ? access_i[0] != 0 && grant_o[0] : access_i[hart] != 0 && grant_o[hart];
    assign banks[hart] = Harts'(served) << word[hart][BankBits-1:0];
    assign write_data[hart] = write_data_i[hart];
    assign read_data_o[hart] = read_data[hart];
  end

  assign access[Harts] = tdma_access_i;
  assign word[Harts] = tdma_address_i;
  assign banks[Harts] = Harts'(taken) << tdma_address_i[BankBits-1:0];
  assign write_data[Harts] = tdma_write_data_i;
  assign tdma_read_data_o = read_data[Harts];

  // SEC: gates and an OR in both directions, so that a bank or a port sees only its own words.
  for (genvar bank = 0; bank < Harts; bank++) begin : g_bank
    always_comb begin
      {access_o[bank], row_o[bank], write_data_o[bank]} = '0;
      for (int port = 0; port <= Harts; port++) begin
        if (banks[port][bank]) begin
          access_o[bank] |= access[port];
          row_o[bank] |= word[port][WordBits-1:BankBits];
          write_data_o[bank] |= write_data[port];
        end
      end
    end
  end

  for (genvar port = 0; port <= Harts; port++) begin : g_port
    logic [Harts-1:0] banks_q;

    always_ff @(posedge clk_i) banks_q <= banks[port];
    always_comb begin
      read_data[port] = '0;
      for (int bank = 0; bank < Harts; bank++) if (banks_q[bank]) read_data[port] |= read_data_i[bank];
    end

    `SEC_ASSERT(unserved_port_reads_zero, banks_q == 0 -> read_data[port] == 0)
    // Of five ports at most, any two are within two steps of each other, round a ring.
    `SEC_ASSERT(bank_serves_one_port,
                (banks[port] & (banks[(port+1)%(Harts+1)] | banks[(port+2)%(Harts+1)])) == 0)
  end
endmodule
