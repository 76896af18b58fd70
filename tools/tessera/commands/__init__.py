"""The commands, one module for each group. They read options and call a job."""
