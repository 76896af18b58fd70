"""The leakage lab: t-tests on the gates of the SoC, and the blame for what they find."""
