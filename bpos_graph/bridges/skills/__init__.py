"""SKILL.md, both ways."""
