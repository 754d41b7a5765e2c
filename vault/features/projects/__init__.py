"""The reviewer's say over projects, and what an agent is told about its own."""
