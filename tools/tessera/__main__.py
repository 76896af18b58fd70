"""Lets `python -m tessera` stand for `tessera`."""

from tessera.cli.app import main

main()
