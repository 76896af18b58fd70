# For ../stream.S
CPPFLAGS := -DXMASK
