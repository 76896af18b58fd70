"""Orders steps so that few values are live at once. Each order takes time linear in the steps."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tessera.compiler.lower import Step, Value

_SMALL, _SHUFFLES = 400, 60


def orders(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Yield orders to choose from. Small routines, which run most often, get many."""
    numbers = range(len(steps))
    calls = [number for number in numbers if steps[number].callee]
    stores = [number for number in numbers if steps[number].op == "store"]
    scheduler = _Scheduler(steps)
    yield scheduler.follow(numbers)
    yield scheduler.follow(stores)
    if calls:
        yield scheduler.follow([*calls, *stores])
    if len(steps) <= _SMALL:
        rng = random.Random(0)
        for _ in range(_SHUFFLES):
            spread = rng.choice((2, 8, 32))
            yield scheduler.follow(sorted(numbers, key=lambda n: n + rng.gauss(0, spread)))


class _Scheduler:
    """Takes steps as asked, each after what it needs, and at once any that frees a register."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._sources = [tuple(dict.fromkeys(step.sources)) for step in steps]
        self._producer = {value: n for n, step in enumerate(steps) for value in step.results}
        self._users: dict[Value, list[int]] = defaultdict(list)
        for number, sources in enumerate(self._sources):
            for value in sources:
                self._users[value].append(number)

    def follow(self, wishes: Sequence[int]) -> list[Step]:
        self._uses_left = {value: len(users) for value, users in self._users.items()}
        self._present: set[Value] = set()
        self._taken: dict[int, None] = {}
        stack = list(reversed(wishes))
        while stack:
            if stack[-1] in self._taken:
                stack.pop()
                continue
            needs = map(self._producer.get, reversed(self._steps[stack[-1]].sources))
            if missing := [n for n in needs if n is not None and n not in self._taken]:
                stack += missing
            else:
                self._take(stack.pop())
        return [self._steps[number] for number in self._taken]

    def _take(self, first: int) -> None:
        waiting = [first]
        while waiting:
            number = waiting.pop()
            if number in self._taken or (number != first and not self._pays(number)):
                continue
            self._taken[number] = None
            for value in self._sources[number]:
                self._uses_left[value] -= 1
            for value in (*self._sources[number], *self._steps[number].results):
                if value not in self._present or self._uses_left[value] == 1:
                    waiting += reversed(self._users[value])
                self._present.add(value)

    def _pays(self, number: int) -> bool:
        """Say whether a step is ready and frees as many registers as it fills."""
        freed = 0
        for value in self._sources[number]:
            if value not in self._present:
                if value in self._producer:
                    return False
                freed -= 1
            if self._uses_left[value] == 1:
                freed += 1
        return freed >= len(self._steps[number].results)
