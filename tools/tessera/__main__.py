"""Lets `python -m tessera` stand for `tessera`."""

from tessera.cli import main

main()
