"""Compares every edge's score with a calculation that shares nothing with the program."""
import json
import random
import subprocess
import sys
import unittest
from collections import namedtuple
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np

PROGRAM = sys.argv.pop(1)
CASES = Path(__file__).parents[1] / "data/participation"
SEEDS = range(40)
WINDOW = 40

Edge = namedtuple("Edge", "worker to start end type")


def random_records(seed):
    rng = random.Random(seed)
    workers = "abcde"[:rng.randint(2, 5)]
    records = []
    for _ in range(rng.randint(10, 40)):
        start = rng.randrange(100)
        records.append({"worker": rng.choice(workers), "start": start,
                        "end": start + rng.randint(1, 30),
                        "type": rng.choice(["map", "map", "fold", "fold", "sort", "waiting"])})
    for _ in range(rng.randint(5, 30)):
        sent = rng.randrange(120)
        sender, receiver = sorted(rng.sample(workers, 2))
        delay = rng.randrange(12)
        # Instant messages all go one way, and so close no circle.
        if delay and rng.random() < 0.5:
            sender, receiver = receiver, sender
        records.append({"from": sender, "to": receiver, "sent": sent, "received": sent + delay,
                        "type": "data"})
    return records


def whole_graph(records):
    messages = [Edge(r["from"], r["to"], r["sent"], r["received"], r["type"])
                for r in records if "from" in r]
    local = [Edge(r["worker"], None, r["start"], r["end"], r["type"])
             for r in records if "worker" in r]
    origin = min(e.start for e in messages + local)
    edges = list(messages)
    for worker in {e.worker for e in messages + local} | {e.to for e in messages}:
        own = [e for e in local if e.worker == worker]
        receives = {e.end for e in messages if e.to == worker}
        cuts = sorted({origin, *receives, *(e.end for e in own),
                       *(e.start for e in messages + own if e.worker == worker)})
        for start, end in zip(cuts, cuts[1:]):
            covering = [(e.start, -e.end, i, e.type) for i, e in enumerate(own)
                        if e.start <= start and e.end >= end]
            gap = "waiting" if end in receives else "unknown"
            edges.append(Edge(worker, None, start, end, max(covering)[3] if covering else gap))
    return edges


def windows(edges):
    first, last = min(e.start for e in edges), max(e.end for e in edges)
    bounds = sorted({first, last, *(t for t in range(0, last, WINDOW) if t > first)})
    for low, high in zip(bounds, bounds[1:]):
        yield low, high, [e._replace(start=max(e.start, low), end=min(e.end, high))
                          for e in edges if e.start < high and e.end > low]


def head(edge):
    return edge.to or edge.worker, edge.end


def live_graph(low, high, edges):
    """Each edge is a node of its own, since edges may be parallel."""
    graph = nx.DiGraph()
    graph.add_nodes_from("ST")
    for index, edge in enumerate(edges):
        if edge.type == "waiting":
            continue
        nx.add_path(graph, [(edge.worker, edge.start), index, head(edge)])
        if edge.start == low:
            graph.add_edge("S", (edge.worker, low))
        if edge.end == high:
            graph.add_edge(head(edge), "T")
    live = nx.descendants(graph, "S") & nx.ancestors(graph, "T")
    return graph.subgraph({"S", "T", *live}).copy()


def count_paths(graph):
    counts = {}
    for node in nx.topological_sort(graph):
        counts[node] = sum(counts[before] for before in graph.predecessors(node)) or 1
    return counts


def participation(graph, low, high, edges):
    before, after = count_paths(graph), count_paths(graph.reverse())
    return {node: Fraction(before[node] * after[node], before["T"]) for node in graph}


def load(graph, low, high, edges):
    """Solves for the expected visits of a walk that ends at the sink."""
    nodes = list(graph)
    steps = nx.to_numpy_array(graph, nodes)
    steps /= np.maximum(steps.sum(axis=1, keepdims=True), 1)
    visits = np.linalg.inv(np.eye(len(nodes)) - steps)[nodes.index("S")]
    return dict(zip(nodes, visits))


def walk_betweenness(graph, low, high, edges):
    """An edge's two halves get half of its resistance each."""
    circuit = graph.to_undirected()
    for one, other, data in circuit.edges(data=True):
        data["weight"] = 2 if isinstance(one, int) or isinstance(other, int) else 1
    flows = nx.edge_current_flow_betweenness_centrality_subset(
        circuit, ["S"], ["T"], normalized=False, weight="weight")

    # NetworkX's scale differs between versions.
    unit = sum(flow for ends, flow in flows.items() if "S" in ends)
    return {node: flow / unit for ends, flow in flows.items() for node in ends}


def walk_closeness(graph, low, high, edges):
    """Solves for the mean time of first passage."""
    graph.add_edge("T", "S")
    nodes = list(graph)
    steps = nx.to_numpy_array(graph, nodes)
    steps /= steps.sum(axis=1, keepdims=True)
    costs = np.array([edges[n].end - edges[n].start if isinstance(n, int) else 0.0 for n in nodes])

    def closeness(target):
        moves = steps.copy()
        moves[nodes.index(target)] = 0
        times = np.linalg.solve(np.eye(len(nodes)) - moves, costs)
        return (high - low) / times[nodes.index("S")]

    return {node: closeness(head(edges[node])) for node in nodes if isinstance(node, int)}


def ask(text, *options):
    output = subprocess.run([PROGRAM, "bottlenecks", "--json", "--edges", *options, "-"],
                            input=text, text=True, check=True, stdout=subprocess.PIPE).stdout
    return [json.loads(line) for line in output.splitlines()]


def scored_edges(window, low):
    def row(edge):
        start = low + round(edge["offset_s"] * 1e9)
        end = start + round(edge["duration_s"] * 1e9)
        return edge["worker"], edge["to"] or "", start, end, edge["type"], edge["score"]

    return sorted(map(row, window["edges"]))


class Centralities(unittest.TestCase):
    def compare(self, metric, oracle):
        with_paths = 0
        for seed in SEEDS:
            records = random_records(seed)
            # As one array, the input is not taken for a stream.
            got = ask("[\n" + ",\n".join(map(json.dumps, records)) + "]",
                      "--metric", metric, "--window", f"{WINDOW}ns")
            wanted = list(windows(whole_graph(records)))
            self.assertEqual(len(got), len(wanted), f"seed {seed}")

            for window, (low, high, edges) in zip(got, wanted):
                graph = live_graph(low, high, edges)
                scores = oracle(graph, low, high, edges) if graph.edges else {}
                with_paths += bool(scores)
                rows = sorted((e.worker, e.to or "", e.start, e.end, e.type, scores.get(i, 0))
                              for i, e in enumerate(edges))
                self.same_rows(scored_edges(window, low), rows, f"seed {seed} at {low}")
        self.assertGreater(with_paths, len(SEEDS) * 2)

    def same_rows(self, got, wanted, where):
        self.assertEqual([row[:-1] for row in got], [row[:-1] for row in wanted], where)
        for one, other in zip(got, wanted):
            self.assertAlmostEqual(one[-1], float(other[-1]), 7, f"{where}: {one}")

    def test_participation(self):
        self.compare("participation", participation)

    def test_load(self):
        self.compare("load", load)

    def test_walk_betweenness(self):
        self.compare("walk-betweenness", walk_betweenness)

    def test_walk_closeness(self):
        self.compare("walk-closeness", walk_closeness)

    def test_worked_cases(self):
        traces = sorted(CASES.glob("*.jsonl"))
        self.assertEqual(len(traces), 5)
        for trace in traces:
            case = json.loads(trace.with_suffix(".expected.json").read_text())
            width = ["--window", f"{case['window']}ns"] if case["window"] else []
            got = ask(trace.read_text(), *width)
            self.assertEqual(len(got), len(case["windows"]))
            for window, wanted in zip(got, case["windows"]):
                self.same_rows(summaries(window), summaries(wanted), trace.name)


def summaries(window):
    rows = [(kind, name, cp) for kind in ("activity", "straggler")
            for name, cp in window[kind].items()]
    rows += [("operator", f"{name} {key}", entry[key]) for name, entry in window["operator"].items()
             for key in ("cp", "workers", "cp_per_worker")]
    rows += [("channel", f"{c['from']} {c['to']}", c["cp"]) for c in window["communication"]]
    return sorted((kind, name, float(Fraction(cp))) for kind, name, cp in rows)


if __name__ == "__main__":
    unittest.main()
