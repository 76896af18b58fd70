// Powers a system on, sends it request.bin, resets it as a debugger does, and prints its bytes.
module boot_debugger;
  debug_pkg::dmi_request_t dmi = '0;
  logic clk = 0, power_on = 1, rx = 1, tx, arrived;
  logic [7:0] received;

  localparam config_pkg::config_t Config = '{Harts: 1, RamBits: 17, Debug: 1, default: 0};

  // verilator lint_off PINMISSING
  system #(
      .Config(Config),
      .ClockHz(4),
      .Baud(1)
  ) u_system (
      .clk_i     (clk),
      .power_on_i(power_on),
      .button_i  (1'b0),
      .uart_rx_i (rx),
      .uart_tx_o (tx),
      .dmi_i     (dmi)
  );
  // verilator lint_on PINMISSING

  uart_rx u_host (
      .clk_i  (clk),
      .rst_i  (power_on),
      .slow_i (1'b0),
      .rx_i   (tx),
      .valid_o(arrived),
      .data_o (received)
  );

  initial forever #1 clk = !clk;
  always_ff @(posedge clk) if (arrived) $display("byte %h", received);

  task automatic cycles(int count);
    repeat (count) @(negedge clk);
  endtask

  task automatic write_dmcontrol(logic [31:0] value);
    dmi = '{read: 0, write: 1, address: 'h10, data: value};
    cycles(1);
    dmi = '0;
    cycles(20);
  endtask

  initial begin
    int file;
    file = $fopen("request.bin", "rb");
    cycles(8);
    power_on = 0;
    cycles(30_000);
    for (int next = $fgetc(file); next >= 0; next = $fgetc(file)) begin
      for (int i = 0; i < 10; i++) begin
        rx = i == 9 || (i != 0 && next[i-1]);
        cycles(4);
      end
    end
    cycles(90_000);
    write_dmcontrol(1);
    write_dmcontrol(3);
    write_dmcontrol(1);
    cycles(60_000);
    $finish;
  end
endmodule
