"""Works through many jobs, so that one that fails does not cost the results of the others."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tessera.support.errors import FatalError, TesseraError

Outcome = TypeVar("Outcome")


def attempt_all(jobs: Sequence[tuple[str, Callable[[], Iterable[Outcome]]]]) -> list[Outcome]:
    """Return the results of named jobs, or raise one error that has them and every failure."""
    results: list[Outcome] = []
    failures: dict[str, Exception] = {}
    for done, (name, job) in enumerate(jobs, start=1):
        try:
            results += job()
        except FatalError as error:
            untried = f"\nstopped with {len(jobs) - done} of {len(jobs)} not tried"
            failures[f"{error}{untried if done < len(jobs) else ''}"] = error
            break
        except (TesseraError, ChildProcessError) as error:
            named = name.split()[0] in str(error)
            failures[str(error) if named else f"{name}: {error}"] = error
    if failures:
        failure = TesseraError("\n".join(failures))
        failure.results = results
        raise failure from next(iter(failures.values()))
    return results
