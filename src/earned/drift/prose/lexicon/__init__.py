"""The words, code names and regex helpers that all steps share."""
