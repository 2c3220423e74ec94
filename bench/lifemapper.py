"""Invents the logs of a run like Lifemapper's in the dissertation on TLQ, and knows their truth.

The lines have the shapes that CCTools 7.16 and `ltrace -f -S -ttt` write.
"""
import heapq
import random
import time
from dataclasses import dataclass, field
from pathlib import Path

TASKS = 1887
WORKERS = 30
MACHINES = 7
SHARE_OF_QUICK_TASKS = 0.6
QUICK_SECONDS = 2
SHARE_OF_JAVA_TASKS = 0.43
SHARE_OF_JAVA_FAILURES = 0.17
TRACE_BYTES = (51_000, 60_000)
SHARED_VARIABLES = 92
LIBRARY_FILES = 600
LIBRARY_FILES_OF_A_TASK = 200
OWN_FILES = 40
LAYERS_OF_A_TASK = 4
START = 1_798_189_700.0
MANAGER = "10.32.0.1:9123"
SEARCH_PATH = "/opt/lifemapper/bin:/usr/local/bin:/usr/bin:/bin"
SYLLABLES = [onset + vowel for onset in "b c ch d f g l m n p ph r s t th v x".split()
             for vowel in "a e i o u ia an er is um".split()]

Lines = list[tuple[float, str]]


@dataclass
class Worker:
    name: str
    machine: int
    address: str
    id: str
    pid: int
    variables: dict[str, str]
    lines: Lines = field(default_factory=list)

    @property
    def host(self) -> str:
        return f"node{self.machine}"

    @property
    def workspace(self) -> str:
        return f"/var/condor/execute/dir_{self.pid}/worker-1000-{self.pid}"


@dataclass
class Task:
    id: int
    worker: Worker
    command: str
    inputs: list[str]
    output: str
    files: list[str]
    start: float
    runtime: float
    segfaults: int
    exit: int

    @property
    def pid(self) -> int:
        return 40_000 + 9 * self.id

    @property
    def sandbox(self) -> str:
        return f"{self.worker.workspace}/t.{self.id}"

    @property
    def trace_name(self) -> str:
        return f"task{self.id}.ltrace"

    @property
    def end(self) -> float:
        return self.start + self.runtime + 0.02


def word() -> str:
    return "".join(random.choices(SYLLABLES, k=random.randint(3, 4)))


def digits(count: int) -> str:
    return f"{random.getrandbits(4 * count):0{count}x}"


def invent_workers() -> list[Worker]:
    shared = {f"{word()}_{word()}".upper(): f"/opt/{word()}/{digits(6)}"
              for _ in range(SHARED_VARIABLES)}
    workers = []
    for index in range(WORKERS):
        machine = 1 + index % MACHINES
        pid = random.randrange(2_000, 30_000)
        own = {"PATH": SEARCH_PATH, "HOSTNAME": f"node{machine}", "_CONDOR_SLOT": f"slot1_{index}",
               "_CONDOR_SCRATCH_DIR": f"/var/condor/execute/dir_{pid}",
               "_CONDOR_ANCESTOR": digits(24)}
        workers.append(Worker(f"worker{index}", machine, f"10.32.1.{machine}:{37_000 + index}",
                              f"worker-{digits(32)}", pid, shared | own))
    return workers


def invent_task(number: int, worker: Worker, start: float, library: list[str],
                layers: list[str]) -> Task:
    species = f"{word().title()}_{word()}"
    points = f"points/{species}.csv"
    is_java = random.random() < SHARE_OF_JAVA_TASKS
    if is_java:
        output = f"models/{species}/{digits(8)}.asc"
        command = (f"java -cp ./tools/maxent.jar density.Project {points} layers {output} "
                   f"randomseed={random.getrandbits(24)} nowarnings notooltips autorun -z")
    else:
        output = f"cleaned/{species}_{digits(8)}.csv"
        command = f"python ./tools/process_points.py {points} {output}"

    inputs = [points, *random.sample(layers, LAYERS_OF_A_TASK)]
    half = library[is_java::2]
    chosen = sorted(random.sample(range(len(half)), LIBRARY_FILES_OF_A_TASK))
    own = [f"{worker.workspace}/t.{number}/{word()}_{digits(6)}.tmp" for _ in range(OWN_FILES)]
    is_quick = random.random() < SHARE_OF_QUICK_TASKS
    runtime = random.uniform(0.3, QUICK_SECONDS) if is_quick else random.uniform(QUICK_SECONDS, 60)

    return Task(number, worker, command, inputs, output,
                [half[index] for index in chosen] + inputs + own, start, round(runtime, 6),
                segfaults=random.randint(1, 20) if is_java else 0,
                exit=int(is_java and random.random() < SHARE_OF_JAVA_FAILURES))


def invent_tasks(workers: list[Worker]) -> list[Task]:
    """Each goes to the worker that is free first."""
    homes = ("/usr/lib64/python2.7/site-packages", "/usr/lib/jvm/java-1.8.0-openjdk/jre/lib")
    library = [f"{homes[index % 2]}/{word()}/{word()}.so" for index in range(LIBRARY_FILES)]
    layers = [f"layers/{word()}.mxe" for _ in range(10 * LAYERS_OF_A_TASK)]
    free = [(START + 2 + index / 10, index) for index in range(WORKERS)]
    tasks = []
    for number in range(1, TASKS + 1):
        start, index = heapq.heappop(free)
        tasks.append(invent_task(number, workers[index], start, library, layers))
        heapq.heappush(free, (tasks[-1].end + 0.05, index))
    return tasks


def trace_of(task: Task) -> str:
    variables = task.worker.variables | {"PWD": task.sandbox, "TMPDIR": f"{task.sandbox}/tmp",
                                         "WORK_QUEUE_SANDBOX": task.sandbox}
    calls = [f"SYS_brk(0) = 0x55{digits(7)}000"]
    calls += [f'getenv("{name}") = "{value}"' for name, value in variables.items()]
    opens = [f'SYS_open("{path}", 0, 0666) = 3' for path in task.files]
    others = ["--- SIGSEGV (Segmentation fault) ---"] * task.segfaults

    stamp_bytes = len(f"{task.pid} {task.start:.6f} \n")
    room = random.randint(*TRACE_BYTES) - sum(len(call) + stamp_bytes
                                              for call in calls + opens + others)
    while room > 0:
        others.append(f"SYS_mmap(0, 0x{digits(4)}, 3, 34) = 0x7f{digits(7)}000")
        room -= len(others[-1]) + stamp_bytes
    for call in others:
        opens.insert(random.randrange(len(opens)), call)

    calls += opens
    if task.exit:
        calls.append('SYS_write(2, "java.lang.ArrayIndexOutOfBoundsException\\n", 41) = 41')
    calls.append(f"+++ exited (status {task.exit}) +++")
    moments = [0, *sorted(random.uniform(0, task.runtime) for _ in calls[2:]), task.runtime]
    start = round(task.start + 0.01, 3)
    return "".join(f"{task.pid} {start + moment:.6f} {call}\n"
                   for moment, call in zip(moments, calls))


def connect(worker: Worker, manager: Lines, end: float) -> None:
    peer = f"{worker.host} ({worker.address})"
    reports = [f"workqueue 11 {worker.host} Linux x86_64 7.16.4", f"info worker-id {worker.id}",
               "alive", "resource cores 1 1 1", "info end_of_resource_update 0"]

    worker.lines += [(START + 1, line) for line in (
        "debug: work_queue_worker version 7.16.4 FINAL",
        f"wq: connected to manager {MANAGER} via local address {worker.address}",
        f"wq: preparing workspace {worker.workspace}",
        "wq:    cores      0 inuse      1 total      1 smallest      1 largest",
        *(f"wq: tx: {report}" for report in reports))]
    worker.lines += [(end, f"wq: released by manager {MANAGER}."),
                     (end, f"wq: disconnecting from manager {MANAGER}")]
    manager.append((START + 1, f"wq: worker {worker.address} connected"))
    manager += [(START + 1, f"wq: rx from {peer}: {report}") for report in reports]
    manager += [(end, f"wq: tx to {peer}: release"), (end, f"wq: worker {peer} removed")]


def submit(task: Task, manager: Lines) -> None:
    rule = task.id - 1
    manager.append((START, f"makeflow: node command={task.command}"))
    manager += [(task.start - 0.02, line) for line in (
        f"batch: set option `task-id' to `{rule}'",
        f"wq: Task {task.id} state change: UNKNOWN (0) to WAITING (1)",
        f"makeflow: node {rule} waiting -> running")]


def dispatch(task: Task, manager: Lines) -> None:
    peer = f"{task.worker.host} ({task.worker.address})"
    cached = {name: f"file-0-{digits(32)}-{Path(name).name}"
              for name in (*task.inputs, task.output)}
    opening = [f"put {cached[task.inputs[0]]} {random.randrange(99_999)} 0644", f"task {task.id}",
               f"cmd {len(task.command)}"]
    closing = [f"category {task.command.split()[0]}", "cores 1.000", "memory 2000", "disk 4000",
               *(f"infile {cached[name]} {name} 1" for name in task.inputs),
               f"outfile {cached[task.output]} {task.output} 1", "end"]

    manager += [(task.start, line) for line in (
        *(f"wq: tx to {peer}: {order}" for order in opening), f"wq: {task.command}",
        *(f"wq: tx to {peer}: {order}" for order in closing),
        f"wq: {peer} busy on '{task.command}'",
        f"wq: Task {task.id} state change: WAITING (1) to RUNNING (2)")]
    task.worker.lines += [(task.start, line) for line in (
        *(f"wq: rx: {order}" for order in (*opening, task.command, *closing)),
        f"wq: started process {task.pid - 1}: {task.command}")]


def retrieve(task: Task, manager: Lines) -> None:
    peer = f"{task.worker.host} ({task.worker.address})"
    result = f"result 0 {task.exit} 0 {int((task.end - task.start) * 1e6)} {task.id}"
    change = f"wq: Task {task.id} state change:"

    task.worker.lines += [(task.end, line) for line in (
        f"wq: task {task.id} (pid {task.pid - 1}) exited normally with exit code {task.exit}",
        f"wq: tx: {result}", f"wq: rx: kill {task.id}", f"debug: trashing file {task.sandbox}")]
    manager += [(task.end, line) for line in (
        f"wq: rx from {peer}: {result}",
        f"{change} RUNNING (2) to WAITING_RETRIEVAL (3)",
        f"wq: tx to {peer}: kill {task.id}",
        f"{change} WAITING_RETRIEVAL (3) to RETRIEVED (4)",
        f"{change} RETRIEVED (4) to DONE (5)",
        f"makeflow: node {task.id - 1} running -> {'failed' if task.exit else 'complete'}")]


def debug_log(program: str, lines: Lines) -> str:
    return "".join(f"{time.strftime('%Y/%m/%d %H:%M:%S', time.gmtime(moment))}"
                   f".{int(moment % 1 * 100):02} {program}{line}\n"
                   for moment, line in sorted(lines, key=lambda line: line[0]))


def journal_of(tasks: list[Task], end: float) -> str:
    waiting, running, complete, failed = range(4)
    changes = [(task.start - 0.02, task.id, waiting, running) for task in tasks]
    changes += [(task.end, task.id, running, failed if task.exit else complete) for task in tasks]
    counts = [len(tasks), 0, 0, 0, 0]
    lines = [f"# STARTED {START * 1e6:.0f}"]

    for moment, number, before, state in sorted(changes):
        counts[before] -= 1
        counts[state] += 1
        lines.append(f"# FILE {moment * 1e6:.0f} {tasks[number - 1].output} {state} 1073741824")
        lines.append(f"{moment * 1e6:.0f} {number - 1} {state} {number} "
                     f"{' '.join(map(str, counts))} {len(tasks)}")
    return "\n".join([*lines, f"# FAILED {end * 1e6:.0f}\n"])


def write_run(folder: Path) -> list[Task]:
    """Writes the journal, the manager's log, and a folder for each worker with its traces."""
    random.seed(TASKS)
    workers = invent_workers()
    tasks = invent_tasks(workers)
    end = max(task.end for task in tasks) + 1
    manager = [(START, "makeflow: makeflow version 7.16.4 FINAL"),
               (START, "tcp: listening on port 9123")]

    for worker in workers:
        (folder / worker.name).mkdir(parents=True)
        connect(worker, manager, end)
    for task in tasks:
        submit(task, manager)
        dispatch(task, manager)
        retrieve(task, manager)
        (folder / task.worker.name / task.trace_name).write_text(trace_of(task))

    for worker in workers:
        (folder / worker.name / f"{worker.name}.debug").write_text(
            debug_log(f"work_queue_worker[{worker.pid}]", worker.lines))
    (folder / "manager.debug").write_text(debug_log("makeflow[1801]", manager))
    (folder / "flow.makeflowlog").write_text(journal_of(tasks, end))
    return tasks
