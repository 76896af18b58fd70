"""What every layer needs: errors, files, processes, patterns and progress."""
