"""Making a fit from a market's tables. A build needs it too, to anchor and to renew a saved fit."""
