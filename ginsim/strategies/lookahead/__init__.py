"""How `search` and `advise` look ahead: likely hidden cards, and rounds played out."""
