"""What agents may not do, and what may not be stored. Imports nothing heavy."""
