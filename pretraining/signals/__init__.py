"""Generated signals, the only thing that the prior learns from.

The numbers here are the ranges of random draws. They are meant to be broad, and none was fitted to a
recording.
"""
