# The simulator. It has no settings, and sim/soc/soc.mk builds it.
