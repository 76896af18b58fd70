// What a SoC is built with. rtl/configs.toml names the configurations that the tools know.
package config_pkg;
  typedef struct packed {
    int Harts;       // 1, 2 or 4
    int RamBits;     // of a byte address
    bit Xmask;
    bit XmaskField;  // mask.f.mul, mask.f.sqr and mask.f.aff
    bit Xmask2;      // the second generation, for a single hart
    bit Xskiva;
    bit Tdma;
    bit Arx;
    bit Fused;       // suband, which needs Xmask and Xskiva
    bit Blinding;    // 0 removes a countermeasure, to show the leak that it stops
    bit Debug;       // debug mode, on hart 0
    bit Eval;        // the masks-off switch
  } config_t;

  localparam config_t DefaultConfig = '{
      Harts: 1,
      RamBits: 17,
      Xmask: 1,
      XmaskField: 1,
      Xmask2: 1,
      Xskiva: 1,
      Tdma: 1,
      Arx: 0,
      Fused: 0,
      Blinding: 1,
      Debug: 0,
      Eval: 0
  };

  // A lane's slots; see core/selects.sv. Without masks it needs no second one, and four harts with
  // two would not fit the largest board.
  function automatic int slots(config_t soc);
    logic unused = ^soc;
    return soc.Xmask && soc.Harts < 4 ? 2 : 1;
  endfunction
endpackage

// Not every tool can set a struct from its command line. A top therefore declares the fields as
// parameters with the first macro, and gathers them with the second.
`define CONFIG_PARAMETERS \
    parameter int Harts = config_pkg::DefaultConfig.Harts, \
    parameter int RamBits = config_pkg::DefaultConfig.RamBits, \
    parameter bit Xmask = config_pkg::DefaultConfig.Xmask, \
    parameter bit XmaskField = config_pkg::DefaultConfig.XmaskField, \
    parameter bit Xmask2 = config_pkg::DefaultConfig.Xmask2, \
    parameter bit Xskiva = config_pkg::DefaultConfig.Xskiva, \
    parameter bit Tdma = config_pkg::DefaultConfig.Tdma, \
    parameter bit Arx = config_pkg::DefaultConfig.Arx, \
    parameter bit Fused = config_pkg::DefaultConfig.Fused, \
    parameter bit Blinding = config_pkg::DefaultConfig.Blinding

`define CONFIG_FROM_PARAMETERS(debug, eval) '{ \
    Harts: int'(Harts), \
    RamBits: int'(RamBits), \
    Xmask: Xmask, \
    XmaskField: XmaskField, \
    Xmask2: Xmask && Xmask2 && Harts == 1, \
    Xskiva: Xskiva, \
    Tdma: Tdma, \
    Arx: Arx, \
    Fused: Fused, \
    Blinding: Blinding, \
    Debug: debug, \
    Eval: eval \
}
