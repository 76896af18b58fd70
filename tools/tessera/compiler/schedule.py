"""Orders steps so that few values are live at once. Each order takes time linear in the steps."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tessera.compiler.lower import Step, Value

_SMALL, _SHUFFLES = 400, 60


def orders(steps: Sequence[Step]) -> Iterator[list[Step]]:
    """Yield orders to choose from. Small routines, which run most often, get many."""
    numbers = range(len(steps))
    calls = [number for number in numbers if steps[number].callee]
    stores = [number for number in numbers if steps[number].op == "store"]
    yield _Order(steps).follow(numbers)
    yield _Order(steps).follow(stores)
    if calls:
        yield _Order(steps).follow([*calls, *stores])
    if len(steps) <= _SMALL:
        rng = random.Random(0)
        for _ in range(_SHUFFLES):
            spread = rng.choice((2, 8, 32))
            yield _Order(steps).follow(sorted(numbers, key=lambda n: n + rng.gauss(0, spread)))


class _Order:
    """Takes steps as asked, each after what it needs, and at once any that frees a register."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._producer = {value: n for n, step in enumerate(steps) for value in step.results}
        self._users: dict[Value, list[int]] = defaultdict(list)
        for number, step in enumerate(steps):
            for value in dict.fromkeys(step.sources):
                self._users[value].append(number)
        self._left = Counter({value: len(users) for value, users in self._users.items()})
        self._present: set[Value] = set()
        self._taken: dict[int, None] = {}

    def follow(self, wishes: Sequence[int]) -> list[Step]:
        for wish in wishes:
            stack = [wish]
            while stack:
                needs = [self._producer.get(value) for value in self._steps[stack[-1]].sources]
                missing = [n for n in needs if n is not None and n not in self._taken]
                if missing:
                    stack += reversed(missing)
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
            step = self._steps[number]
            for value in dict.fromkeys((*step.sources, *step.results)):
                self._left[value] -= value in step.sources
                if value not in self._present or self._left[value] == 1:
                    waiting += reversed(self._users[value])
                self._present.add(value)

    def _pays(self, number: int) -> bool:
        """Say whether a step is ready and frees as many registers as it fills."""
        step = self._steps[number]
        sources = set(step.sources)
        if any(value in self._producer and value not in self._present for value in sources):
            return False
        freed = sum((self._left[value] == 1) - (value not in self._present) for value in sources)
        return freed >= len(step.results)
