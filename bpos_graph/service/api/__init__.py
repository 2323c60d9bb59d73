"""The endpoints. A function's name and docstring are its entry in the OpenAPI document."""
