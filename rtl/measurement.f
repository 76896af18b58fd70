arx/fixed/pi_star_pkg.sv
arx/fixed/arx_fit_top.sv
arx/fixed/fit_chain.sv
arx/fixed/pi_star.sv
arx/fixed/pi_star_fit_top.sv
arx/fixed/pi_star_side.sv
fit_top.sv
