"""Run graphs: the findings that several agents share while they review one codebase."""
