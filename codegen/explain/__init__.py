"""Worked examples. A scheme computes each topic's numbers, and a template tells the story."""
