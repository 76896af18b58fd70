"""The leakage lab: toggle traces of the RTL, t-tests on them, and the blame for what they find."""
