// SERV, which computes one bit in a cycle. Each of its two buses gets its answer a cycle later.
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
  logic fetch, fetched_q, access, accessed_q, writing, started_q;
  logic [3:0] bytes;
  logic [31:0] pc_q;

  always_ff @(posedge clk_i) begin
    fetched_q <= !rst_i && fetch && !fetched_q;
    accessed_q <= !rst_i && access && !accessed_q;
    started_q <= !rst_i && (started_q || fetched_q);
    if (fetched_q) pc_q <= fetch_address_o;
  end

  assign read_o = access && !accessed_q && !writing;
  assign write_o = bytes & {4{access && !accessed_q && writing}};

  // An instruction is over when the next one arrives. Its result is never on 32 wires at once.
  assign pc_o = pc_q;
  assign retire_o = fetched_q && started_q;
  assign result_o = '0;
  assign trap_o = 1'b0;

  serv_rf_top #(
      .RESET_PC(32'h8000_0000),
      .WITH_CSR(0)
  ) u_serv (
      .clk        (clk_i),
      .i_rst      (rst_i),
      .i_timer_irq(1'b0),
      .o_ibus_adr (fetch_address_o),
      .o_ibus_cyc (fetch),
      .i_ibus_rdt (instruction_i),
      .i_ibus_ack (fetched_q),
      .o_dbus_adr (address_o),
      .o_dbus_dat (write_data_o),
      .o_dbus_sel (bytes),
      .o_dbus_we  (writing),
      .o_dbus_cyc (access),
      .i_dbus_rdt (read_data_i),
      .i_dbus_ack (accessed_q),
      .i_ext_rd   ('0),
      .i_ext_ready(1'b0)
  );
endmodule
