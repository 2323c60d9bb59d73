"""Memory and Job: the calls that every runner, command and service goes through."""
