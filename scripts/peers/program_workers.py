"""Compiles programs in many processes at once, and then times them one at a time while the others are idle."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from program_files import Program
from program_peers import Record, serve

# The peers' shares of the processes, by how long they take to compile. They are timed in this order,
# since JAX holds its memory until its process ends.
SHARES = {"JAX": 3, "torch.compile": 9, "CuPy": 3, "NumPy": 0}
SECONDS_TO_TIME = 0.4  # about, for one program


@dataclass
class Settings:
    gpu: bool
    size: str
    processes: int
    timeout: float
    deadline: float
    start: float = field(default_factory=time.monotonic)

    def left(self) -> float:
        return self.start + self.deadline - time.monotonic()

    def say(self, text: str) -> None:
        print(f"{time.monotonic() - self.start:4.0f} s: {text}", file=sys.stderr, flush=True)


class Worker:
    """One peer's process, which starts again after it crashes or runs out of time."""

    def __init__(self, peer: str, settings: Settings) -> None:
        self.peer, self.settings = peer, settings
        self.running: tuple[BaseProcess, Connection] | None = None
        self.compiled: list[Program] = []

    def ask(self, program: Program, timed: bool, seconds: float) -> Record:
        if not self.running:
            context = get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(self.peer, self.settings.gpu, self.settings.size, theirs))
            process.start()
            theirs.close()
            self.running = process, ours
        try:
            self.running[1].send((program, timed))
            if self.running[1].poll(max(seconds, 0)):
                record: Record = self.running[1].recv()
                return record
            why = f"no answer within {seconds:.0f} s"
        except (EOFError, OSError):
            why = "the process ended"
        self.stop()
        return {"error": why}

    def stop(self) -> None:
        if self.running:
            self.running[0].kill()
            self.running[0].join()
            self.running = None


def run(wanted: dict[str, list[Program]], settings: Settings, keep: Callable[[str, Program, Record], None]) -> None:
    """Calls keep with each record as it comes. What the deadline leaves no time for has none."""
    waiting = {peer: list(wanted[peer]) for peer in SHARES if wanted.get(peer)}
    total = sum(SHARES[peer] for peer in waiting) or 1
    counts = {peer: min(len(waiting[peer]), max(1, settings.processes * SHARES[peer] // total)) for peer in waiting}
    workers = [Worker(peer, settings) for peer in waiting for _ in range(counts[peer])]

    def spare() -> float:
        return settings.left() - SECONDS_TO_TIME * sum(len(w.compiled) for w in workers)

    def compile_some(worker: Worker) -> None:
        while spare() > 0:
            try:
                program = waiting[worker.peer].pop(0)
            except IndexError:
                return
            record = worker.ask(program, False, min(settings.timeout, settings.left()))
            if "absent" in record:
                settings.say(f"left out {worker.peer}: {record['absent']}")
                waiting[worker.peer].clear()
            elif "error" in record and not any(word in record["error"].lower() for word in ("memory", "alloc")):
                settings.say(f"{worker.peer}, {program.name}: {record['error']}")
                keep(worker.peer, program, record)
            else:  # what lacked memory has it all when it is timed
                worker.compiled.append(program)

    try:
        settings.say("compiling in " + ", ".join(f"{n} for {peer}" for peer, n in counts.items()))
        with ThreadPoolExecutor(max(len(workers), 1)) as threads:
            list(threads.map(compile_some, workers))
        for worker in workers:
            settings.say(f"timing {len(worker.compiled)} under {worker.peer}")
            for program in worker.compiled:
                if settings.left() <= 0:
                    settings.say("the deadline has passed; run again for the rest")
                    return
                keep(worker.peer, program, worker.ask(program, True, min(settings.timeout, settings.left())))
            worker.stop()
    finally:
        for worker in workers:
            worker.stop()
