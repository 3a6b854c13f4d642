"""The steps from each stored format to the next.

A released step never changes, so it calls no rule and none of today's statements. Whatever takes
today's rules is only marked here, and done once the store is of today's format.
"""

from collections.abc import Callable
from typing import Any

from faultgraph_cypher.transaction import Transaction

# Runs some work as one transaction.
Write = Callable[[Callable[[Transaction], Any]], Any]
