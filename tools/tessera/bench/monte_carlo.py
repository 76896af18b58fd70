"""Has the target repeat a block function on its own output, as NIST's Monte Carlo tests ask."""

from dataclasses import replace

from tessera.firmware.implementation import Implementation
from tessera.firmware.shares import scheme
from tessera.spec import Address, Answer, Call, Constant, Input, Operation, Output, State, Values


def operation_for(implementation: Implementation, answer: Answer) -> Operation:
    """Return the operation that gives an answer."""
    once = implementation.cipher.operation(answer.operation)
    if answer.times == 1:
        return once
    result, given, schedule = once.call.arguments
    assert isinstance(result, Output)
    assert isinstance(given, Input)

    def model(**inputs: object) -> Values:
        for _ in range(answer.times):
            outputs = once.model(**inputs)
            inputs[given.name] = outputs[result.name]
        return outputs

    size = scheme(result.sharing).stored_size(result.size, implementation.shares)
    more = State("scratch", size), Address(once.call.function), Constant(answer.times)
    return replace(once, call=Call("harness_repeat", [result, given, schedule, *more]), model=model)
