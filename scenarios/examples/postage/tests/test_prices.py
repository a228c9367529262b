import unittest

from postage import postage


class Prices(unittest.TestCase):
    def test_light(self) -> None:
        self.assertEqual(postage(10, False), 400)

    def test_at_the_border(self) -> None:
        self.assertEqual(postage(25, False), 400)

    def test_heavy(self) -> None:
        self.assertEqual(postage(26, False), 700)

    def test_abroad(self) -> None:
        self.assertEqual(postage(80, True), 1400)


class Refusals(unittest.TestCase):
    def test_no_weight(self) -> None:
        for grams in (0, -17):
            with self.subTest(grams), self.assertRaises(ValueError):
                postage(grams, False)
