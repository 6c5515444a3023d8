"""The methods: data in, tables out. Nothing here reads a file or prints."""
