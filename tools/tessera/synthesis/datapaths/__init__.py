"""Runs Pi-Cipher's star on the RTL of the ARX element and of the fixed datapaths."""
