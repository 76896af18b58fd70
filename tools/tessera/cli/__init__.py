"""The `tessera` command: options in, tables out. Nothing else prints or exits."""
