import unittest

from postage import postage


class PostageTest(unittest.TestCase):
    def test_small_order(self):
        self.assertEqual(postage(20), 5)

    def test_large_order(self):
        self.assertEqual(postage(50), 0)

    def test_negative_total(self):
        with self.assertRaises(ValueError):
            postage(-1)
