"""Host tools of Tessera: they build firmware, run it on a board and analyse what comes back."""
