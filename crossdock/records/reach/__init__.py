"""The records as a user sees them who is limited to some partners.

No query knows of the limit. On such a user's connection, each statement is given a WITH clause in which every table's
name stands for the rows that the user may see. `rules` says which those are, and a table with no rule is refused.
"""
