"""The steps that build a market's warehouse in a staging file, check it and publish it."""
