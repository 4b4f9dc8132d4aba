# The code generator.
