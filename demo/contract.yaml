objective: Implement postage() in postage.py
criteria:
  - postage() returns 0 for an order total of 50 or more, and 5 below that
  - postage() raises ValueError for a negative order total
test: python3 -m unittest
