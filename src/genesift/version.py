__version__ = "0.4.1"

# The layout of result folders and study files. Raising it needs a migration and a test of that migration.
FORMAT_VERSION = 2
