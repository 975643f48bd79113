"""Figures for one site or scenario: its sales, their origin, its profit and its analogs."""
