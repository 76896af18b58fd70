// PicoRV32 with its defaults, on memory that answers in a cycle. That is RV32I, with a shifter that
// moves four bits or one at a time.
module wrapper (
    input logic clk_i,
    input logic rst_i,

    output logic [31:0] fetch_address_o,
    input  logic [31:0] instruction_i,

    output logic        read_o,
    output logic [ 3:0] write_o,
    output logic [31:0] address_o,
    output logic [31:0] write_data_o,
    input  logic [31:0] read_data_i,

    output logic [31:0] pc_o,
    output logic        retire_o,
    output logic [31:0] result_o,
    output logic        trap_o
);
  logic reading, writing, fetching, fetched_q, in_fetch, was_in_fetch_q, jumped_q;
  logic [3:0] bytes;

  // Its look-ahead port has one address for both ports of RAM.
  assign fetching = u_picorv32.mem_do_prefetch || u_picorv32.mem_do_rinst;
  assign fetch_address_o = address_o & {32{fetching}};
  assign read_o = reading && !fetching;
  assign write_o = bytes & {4{writing}};

  // An instruction writes its result in the first cycle of the next one's fetch state.
  assign in_fetch = u_picorv32.cpu_state == 8'b0100_0000;
  assign pc_o = u_picorv32.reg_pc;
  assign retire_o = in_fetch && (!was_in_fetch_q || jumped_q);
  assign result_o = u_picorv32.cpuregs_wrdata;

  always_ff @(posedge clk_i) begin
    fetched_q <= reading && fetching;
    was_in_fetch_q <= in_fetch || rst_i;
    // A jal never leaves that state.
    jumped_q <= u_picorv32.launch_next_insn;
  end

  picorv32 #(
      .PROGADDR_RESET(32'h8000_0000)
  ) u_picorv32 (
      .clk         (clk_i),
      .resetn      (!rst_i),
      .trap        (trap_o),
      .mem_ready   (1'b1),
      .mem_rdata   (fetched_q ? instruction_i : read_data_i),
      .mem_la_read (reading),
      .mem_la_write(writing),
      .mem_la_addr (address_o),
      .mem_la_wdata(write_data_o),
      .mem_la_wstrb(bytes),
      .pcpi_wr     (1'b0),
      .pcpi_rd     ('0),
      .pcpi_wait   (1'b0),
      .pcpi_ready  (1'b0),
      .irq         ('0)
  );
endmodule
