"""Turns a rule's Python functions into the text of a C++ rule.

A function is run once, on symbolic cells. What is known by then, such as a loop's offsets, is worked out by Python
itself. What depends on a cell is written out as C++ with Python's meaning.
"""
