// Defines the macros of rtl/assertions.sv so that a failure calls assertion_failed of checks.h.
// An `assert` statement would end the process that has loaded the simulator.
`define SEC_CHECK(name, condition) if (!(condition)) $c(`"assertion_failed(`\`"name`\`");`");
`define SEC_ASSERT(name, condition) always_ff @(posedge clk_i) `SEC_CHECK(name, condition)
`define SEC_ASSERT_COMB(name, condition) always_comb `SEC_CHECK(name, condition)
