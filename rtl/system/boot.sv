// The SoC's reset, the boot ROM, and the registers and store that only the ROM can reach.
// bsp/boot/boot.h describes them.
module boot
  import core_pkg::*;
#(
    parameter word_t Base = 32'h0001_0000,
    parameter int ClockHz = 35_000_000,
    parameter int ClocksPerBit = 4,
    parameter int RamBits = 17
) (
    input logic clk_i,

    // Reset
    input  logic       power_on_i,
    input  logic       button_i,
    input  logic       debug_reset_i,
    input  logic       uart_rx_i,
    input  logic       exited_i,
    input  logic [7:0] exit_code_i,
    output logic       rst_o,

    // Entropy source
    input logic seed_valid_i,
    input logic seed_failed_i,

    // Framed UART
    output logic frame_input_o,
    output logic frame_output_o,

    // Instruction port
    input  word_t fetch_address_i,
    output logic  fetched_o,
    output word_t instruction_o,

    // Data port
    input  access_t access_i,
    input  word_t   address_i,
    input  word_t   write_data_i,
    output logic    claimed_o,
    output word_t   read_data_o
);
  localparam word_t Registers = Base + 32'h1000;
  localparam word_t Store = Base + 32'h2000;

  typedef enum logic [3:0] {
    Cause,
    Detail,
    State,
    Entropy,
    ClockRate,
    RamBytes,
    BitClocks,
    Crc,
    CrcByte,
    Framed
  } register_e;

  function automatic word_t crc_step(word_t crc, logic [7:0] data);
    word_t next = crc ^ 32'(data);
    for (int i = 0; i < 8; i++) next = (next >> 1) ^ (next[0] ? 32'hedb8_8320 : '0);
    return next;
  endfunction

  word_t store_q[1024];
  word_t instruction, rom_data, stored_q, register_q, crc_q;
  logic [7:0] tag, detail;
  logic [3:0] selected;
  logic [2:0] cause, state_q;
  logic attention, seeded_q, left_q, to_rom, to_registers, to_store, write;
  logic rom_read_q, register_read_q, store_read_q, unused_bits;

  boot_attention #(
      .ClocksPerBit(ClocksPerBit)
  ) u_attention (
      .clk_i,
      .rst_i   (power_on_i),
      .rx_i    (uart_rx_i),
      .called_o(attention),
      .tag_o   (tag)
  );

  boot_reset #(
      .ClocksPerBit(ClocksPerBit)
  ) u_reset (
      .clk_i,
      .power_on_i,
      .button_i,
      .debugger_i (debug_reset_i),
      .attention_i(attention),
      .tag_i      (tag),
      .exited_i,
      .exit_code_i,
      .rst_o,
      .cause_o    (cause),
      .detail_o   (detail)
  );

  boot_contents u_contents (
      .clk_i,
      .fetch_address_i(fetch_address_i[10:2]),
      .instruction_o  (instruction),
      .address_i      (address_i[10:2]),
      .read_data_o    (rom_data)
  );

  // The first fetch from RAM unmaps all of this until the next reset. A program's stray access
  // therefore traps as it does on the simulator, and cannot spoil the record of the image. The ROM
  // can be read for the sake of a debugger that halts in it.
  assign to_rom = !left_q && address_i[31:11] == Base[31:11];
  assign to_registers = !left_q && address_i[31:6] == Registers[31:6];
  assign to_store = !left_q && address_i[31:12] == Store[31:12];
  assign claimed_o = to_rom || to_registers || to_store;
  assign selected = address_i[5:2];
  assign write = &access_i.write && !rst_o;
  assign unused_bits = ^{fetch_address_i[1:0], address_i[1:0]};

  always_ff @(posedge clk_i) begin
    left_q <= !rst_o && (left_q || fetch_address_i[31]);
    seeded_q <= !rst_o && (seeded_q || seed_valid_i);
    fetched_o <= !left_q && fetch_address_i[31:11] == Base[31:11];
    {rom_read_q, register_read_q, store_read_q} <=
        access_i.read ? {to_rom, to_registers, to_store} : '0;

    if (to_registers && write) begin
      if (selected == State) state_q <= write_data_i[2:0];
      if (selected == Crc) crc_q <= '1;
      if (selected == CrcByte) crc_q <= crc_step(crc_q, write_data_i[7:0]);
      if (selected == Framed) frame_input_o <= 1;
    end
    if (rst_o) frame_input_o <= 0;
    // SEC: the old image's saved data must not be restored into a debugger's program.
    if (debug_reset_i) state_q[0] <= 0;
    if (power_on_i) state_q <= '0;

    case (selected)
      Cause: register_q <= 32'(cause);
      Detail: register_q <= 32'(detail);
      State: register_q <= 32'(state_q);
      Entropy: register_q <= 32'({seed_failed_i, seeded_q});
      ClockRate: register_q <= ClockHz;
      RamBytes: register_q <= 2 ** RamBits;
      BitClocks: register_q <= ClocksPerBit;
      Crc: register_q <= ~crc_q;
      default: register_q <= '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (to_store && write) store_q[address_i[11:2]] <= write_data_i;
    else stored_q <= store_q[address_i[11:2]];
  end

  assign frame_output_o = frame_input_o && left_q;
  assign instruction_o = fetched_o ? instruction : '0;
  assign read_data_o = (rom_read_q ? rom_data : '0) | (register_read_q ? register_q : '0)
      | (store_read_q ? stored_q : '0);
endmodule
