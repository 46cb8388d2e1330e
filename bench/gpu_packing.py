"""How much of a production cluster's GPU `stowage schedule --preset gpu-packing` allocates.

The method is that of Weng et al., "Beware of Fragmentation" (USENIX ATC 2023). A trace is shuffled, and cut or padded
with random copies to 130% of the cluster's GPU. Its pods arrive one by one and never leave. Every placement and every
refusal is checked here, card by card.
"""

import argparse
import random
import statistics
import sys
from pathlib import Path

from gpu_trace import Machine, Task, read_machines, read_tasks
from harness.api import Object
from measuring import print_head, print_row, schedule

# What the paper's Fragmentation Gradient Descent allocates at 100% and at 130% demand, in percent of all GPU.
FGD = {
    "default": (95.23, 95.39),
    "cpu250": (93.20, 93.41),
    "gpushare100": (86.64, 86.90),
    "gpuspec33": (87.84, 94.55),
    "multigpu50": (97.09, 97.18),
}


def arrivals(tasks: list[Task], demand: float, seed: int) -> list[Task]:
    if not any(task.demand for task in tasks):
        sys.exit("no pod of the trace asks for a GPU")
    chance = random.Random(seed)
    queue = chance.sample(tasks, len(tasks))
    total = sum(task.demand for task in queue)
    while total > demand:
        total -= queue.pop().demand
    while total + (extra := chance.choice(tasks)).demand <= demand:
        queue.append(extra)
        total += extra.demand
    return queue


def fits(task: Task, machine: Machine) -> bool:
    return (
        machine.millicores >= task.millicores
        and machine.memory_mib >= task.memory_mib
        and (not task.models or machine.model in task.models)
        and sum(free >= task.share for free in machine.cards) >= task.cards
    )


def replay(task: Task, placement: Object | None, machines: dict[str, Machine]) -> None:
    """Takes the task's room, or ends the program if Stowage's answer for it is wrong."""
    if not placement:
        if any(fits(task, machine) for machine in machines.values()):
            sys.exit(f"{task} was refused, though it fitted when its turn came")
        return
    machine, cards = machines[placement["node"]], set(placement.get("gpus", []))
    if not fits(task, machine) or len(cards) != task.cards or any(machine.cards[card] < task.share for card in cards):
        sys.exit(f"{task} does not fit as placed: {placement}")
    machine.millicores -= task.millicores
    machine.memory_mib -= task.memory_mib
    for card in cards:
        machine.cards[card] -= task.share


def percent_allocated(folder: Path, trace: str, seed: int) -> tuple[float, float]:
    """At 100% and at 130% demand."""
    machines = {machine.name: machine for machine in read_machines(folder, "gpu_node")}
    capacity = sum(sum(machine.cards) for machine in machines.values())
    queue = {f"pod-{i:05}": task for i, task in enumerate(arrivals(read_tasks(folder, trace), 1.3 * capacity, seed))}
    objects = [machine.as_node() for machine in machines.values()]
    objects += [task.as_pod(name, whole_cards=False) for name, task in queue.items()]
    placements = {each["pod"]: each for each in schedule(objects, "--preset=gpu-packing")["placements"]}
    arrived = allocated = at_full_demand = 0
    for name, task in queue.items():
        placement = placements.get(f"default/{name}")
        replay(task, placement, machines)
        arrived += task.demand
        allocated += task.demand if placement else 0
        if arrived <= capacity:
            at_full_demand = allocated
    return 100 * at_full_demand / capacity, 100 * allocated / capacity


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the CSV files of Alibaba's cluster-trace-gpu-v2023 are")
    parser.add_argument("--traces", nargs="+", choices=FGD, default=list(FGD))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()
    print_head("Trace", "At 100% demand", "FGD", "At 130% demand", "FGD")
    for trace in args.traces:
        runs = [percent_allocated(args.folder, trace, seed) for seed in args.seeds]
        ours = [statistics.mean(column) for column in zip(*runs)]
        print_row(trace, *(f"{figure:.2f}" for pair in zip(ours, FGD[trace]) for figure in pair))


if __name__ == "__main__":
    main()
