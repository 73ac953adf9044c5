"""Users' own belief problems, with every state and outcome listed."""
