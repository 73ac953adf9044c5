"""Users' definition files: PSVN, KPuzzle JSON and ksolve."""
