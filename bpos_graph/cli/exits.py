"""The command's exit codes, beside 0 and click's 2 for bad usage."""

FAILED = 1
NEEDS_ATTENTION = 3
"""Nothing broke, but a job wasn't accepted, a sprint isn't finished or a check has a warning."""
INTERRUPTED = 130
