"""From a folder of pages to a checked skillset."""
