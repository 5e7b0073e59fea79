"""Delimited tables as people save them: from lines of text to typed columns."""
