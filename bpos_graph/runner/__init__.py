"""The runner: it walks a job through its stages, has it judged, and commits it or holds it for a person."""
