import unittest

from postage import postage


class Postage(unittest.TestCase):
    def test_the_border(self) -> None:
        self.assertEqual([postage(25, False), postage(26, True)], [400, 1400])

    def test_no_weight(self) -> None:
        self.assertRaises(ValueError, postage, 0, False)
