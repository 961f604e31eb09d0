"""Running worlds: the simulation, scenes, brushes, measures, explanations and tests."""
