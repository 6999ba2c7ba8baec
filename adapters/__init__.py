"""One module for each spine: find its plan, and read it into one NativePlan."""
