#!/usr/bin/env python3
"""Statements and requests against what Java programs really logged. Takes the build folder."""
import csv
import json
import lzma
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHAPES = ROOT / "tests/java/shapes"
BUILD = Path(sys.argv.pop(1)).resolve()
ZOOKEEPER = "/usr/share/java/zookeeper.jar"


def items(*arguments):
    output = subprocess.run([BUILD / "lagstitch", *arguments, "--json"], check=True,
                            stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def source_place(item):
    """The file and line that give the message."""
    name, line = (item["caller"] or item["site"]).rsplit(":", 1)
    return name.split(".")[-1].split("$")[0], int(line)


def expected_statements():
    """Each logging call of the shapes says in a comment what it prints."""
    expected = {}
    for source in SHAPES.rglob("*.java"):
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if comment := re.search(r"; // ([A-Z]{4,5} .*)", line):
                expected[source.stem, number] = comment[1].replace("\\u0001", "\x01")
    return expected


def score(jar, logs, truth_lines):
    """The shares of records at their true statement, and in the right request."""
    records = items("requests", "--jar", jar, "--per-record", logs)
    found = {(Path(r["file"]).name.removesuffix(".gz"), r["line"]): r for r in records}
    truth = {(row["file"], int(row["line"])): row for row in csv.DictReader(truth_lines)}
    overlaps = defaultdict(Counter)
    for place, row in truth.items():
        if row["request"] and found[place]["request"]:
            overlaps[found[place]["request"]][row["request"]] += 1

    best = Counter()
    for members in overlaps.values():
        request, count = members.most_common(1)[0]
        best[request] = max(best[request], count)
    placed = sum(found[place]["site"] == row["site"] for place, row in truth.items())
    return placed / len(truth), best.total() / sum(bool(row["request"]) for row in truth.values())


class Bytecode(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_shape_gives_its_template(self):
        expected = expected_statements()
        found = {source_place(item): f"{item['level']} {item['template'].rstrip(chr(10))}"
                 for item in items("statements", BUILD / "shapes.jar")}

        self.assertGreater(len(expected), 90)
        self.assertEqual({place: found.get(place) for place in expected}, expected)

    def test_what_the_shapes_print_is_placed_at_them(self):
        expected = expected_statements()
        names = sorted({name for name, _ in expected})
        runs = []
        for name in names:
            with open(self.folder / f"{name}.log", "w") as log:
                runs.append(subprocess.Popen(["java", "-Dfile.encoding=UTF-8", "-cp",
                                              BUILD / "shapes.jar", f"shapes.{name}"], stdout=log))
        self.assertEqual({run.wait() for run in runs}, {0})

        records = items("requests", "--jar", BUILD / "shapes.jar", "--per-record", self.folder)
        self.assertEqual([r for r in records if not r["site"]], [])
        self.assertEqual({source_place(r) for r in records}, set(expected))

    def test_a_running_system_is_stitched(self):
        subprocess.run(["java", "-cp", BUILD / "shop.jar", "shop.Shop", self.folder, "200",
                        "repeat"], check=True)
        truth = (self.folder / "truth.csv").read_text().splitlines()

        self.assertEqual(score(BUILD / "shop.jar", self.folder / "logs", truth), (1, 1))

    def test_zookeeper_is_stitched(self):
        truth = lzma.decompress((ROOT / "tests/data/zookeeper-truth.csv.xz").read_bytes())
        placed, right = score(ZOOKEEPER, ROOT / "examples/zookeeper", truth.decode().splitlines())

        self.assertGreater(placed, 0.99)
        self.assertGreater(right, 0.97)

    def test_zookeepers_paused_follower_is_found(self):
        first = items("diagnose", "--jar", ZOOKEEPER, ROOT / "examples/zookeeper")[1]

        self.assertEqual(first["title"], "zk1 stood still 3 times, for 3.5 s in all")
        self.assertTrue(all(place["site"] for place in first["evidence"]))


if __name__ == "__main__":
    unittest.main()
